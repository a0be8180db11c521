//! Rungs: distance constraints between chains, and their contacts.
//!
//! They close loops, so the leaf-to-root solve cannot hold them. Their multipliers λ solve
//! (α + J·H⁻¹·Jᵀ)·λ = −C (Baraff 1996, "Linear-Time Dynamics using Lagrange Multipliers",
//! section 8) by conjugate gradients, in which each product with H⁻¹ is one such solve.

use std::f64::consts::TAU;

use super::collisions::{MOST_COLLIDERS, Met, subject};
use super::constraints::{Row, distance};
use super::contact::{Contact, Subject, margin, size};
use super::{Group, Substep};
use crate::collide::Segment;
use crate::lanes::{Lanes, Mask, Real, Vec3, wide};
use crate::setup::plan::{Collision, Dial};
use crate::solver::{Pack, Place, Quantity, Rung, RungEnd, Surroundings, Visitor};

/// Between the masses at its ends, a rung of strength s rings at LINK_HZ·s/(1 − STIFFENING·s):
/// 3.6 Hz at 0.5 and 40 Hz at 1. A ring of rungs any harder would jam on the legs inside it.
const LINK_HZ: f64 = 4.0;
const STIFFENING: f64 = 0.9;

/// Conjugate gradients stop when no row is off by more than this many chain lengths.
const TOLERANCE: f64 = 2e-7;
const MOST_ITERATIONS: usize = 60;

/// One row of the coupled system.
#[derive(Clone, Copy, Debug)]
struct Tie {
    rung: usize,
    /// The row acts on the sum of the rung's ends, weighted by these.
    weights: [f64; 2],
    row: Row,
    /// λ.
    force: f64,
    /// An estimate of 1 over the row's diagonal entry.
    scale: f64,
    residual: f64,
    search: f64,
    product: f64,
}

struct RungContact {
    rung: usize,
    contact: Contact,
    /// Its normal row among the ties.
    tie: usize,
}

pub(super) struct Rungs {
    /// The force along each rung. This is state: it starts the next solve.
    tensions: Vec<f64>,
    ties: Vec<Tie>,
    contacts: Vec<RungContact>,
    met: Vec<Met>,
}

impl Rungs {
    pub(super) fn new(around: &Surroundings) -> Self {
        let rungs = around.rungs.len();
        let contacts = rungs * around.colliders.len().min(MOST_COLLIDERS);
        Self {
            tensions: vec![0.0; rungs],
            ties: Vec::with_capacity(rungs + 3 * contacts),
            contacts: Vec::with_capacity(contacts),
            met: vec![Met::default(); rungs],
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.tensions.is_empty()
    }

    pub(super) fn rest(&mut self) {
        self.tensions.fill(0.0);
    }

    pub(super) fn visit(&mut self, chain: usize, visitor: &mut Visitor) {
        for tension in &mut self.tensions {
            let mut value = Vec3::X * *tension;
            visitor.one(chain, Quantity::Numbers, &mut value);
            *tension = value.x;
        }
    }

    /// Forgets the contacts of the last substep.
    pub(super) fn clear(&mut self) {
        for RungContact { rung, .. } in self.contacts.drain(..) {
            self.met[rung] = Met::default();
        }
    }

    /// Brings the contacts up to date before Newton step `step`, and returns whether it is needed.
    pub(super) fn update<L: Lanes>(
        &mut self,
        packs: &[Pack<L>],
        groups: &mut [Group<L>],
        around: &Surroundings,
        step: usize,
        substep: &Substep,
    ) -> bool {
        for (index, rung) in around.rungs.iter().enumerate() {
            self.find(packs, groups, around, (index, rung), substep);
        }
        let mut is_needed = false;
        for RungContact { rung, contact, .. } in &mut self.contacts {
            let rung = &around.rungs[*rung];
            is_needed |= contact.update(lines(rung, groups, substep)[1], step, substep);
            for place in ends(rung).into_iter().flatten().filter(|_| contact.is_active()) {
                let touching = &mut groups[place.pack].body.touching;
                *touching = *touching | packs[place.pack].zero.mask(|lane| lane == place.lane);
            }
        }
        is_needed
    }

    /// Adds a contact wherever a rung is at a capsule that its chains collide with. A plane
    /// cannot reach a rung without reaching one of its ends.
    fn find<L: Lanes>(
        &mut self,
        packs: &[Pack<L>],
        groups: &[Group<L>],
        around: &Surroundings,
        (index, rung): (usize, &Rung),
        substep: &Substep,
    ) {
        if around.colliders.is_empty() {
            return;
        }
        let [start, line] = lines(rung, groups, substep);
        let [from, to] = ends(rung).map(|end| end.unwrap_or(rung.from));
        let bone = |at: Place| subject(&packs[at.pack], &groups[at.pack].body, at.row, at.lane);
        let (first, second) = (bone(from), bone(to));
        let radius = first.radius.max(second.radius);
        let distances = [first.distances[1], second.distances[1]];
        let (reach, jumped) = (first.bulk.reach, groups[from.pack].body.jumped.has(from.lane));
        for (which, whole) in around.colliders.iter().enumerate() {
            let hits = |at: Place| {
                let pack = &packs[at.pack];
                pack.members[at.lane].collision != Collision::None && pack.hits[which].has(at.lane)
            };
            if whole.now.is_plane() || !(hits(from) || hits(to)) {
                continue;
            }
            let travel = whole.travel(packs[from.pack].root_path().lane(from.lane), reach);
            let teleported = jumped || whole.is_teleport(travel, reach, around.dt);
            let collider = substep.version(whole, teleported);
            let travel = collider
                .travel(Segment { start: start.start, end: line.start }, reach)
                .max(collider.travel(Segment { start: start.end, end: line.end }, reach));
            let within = radius + margin(size(&collider.now, radius, &first.bulk), travel);
            if collider.now.nearest_to_segment(line).gap < within && self.met[index].insert(which) {
                // The deeper root decides what the rung is allowed.
                let depth = |bone: &Subject| collider.now.gap_to_point(bone.root.end);
                let root = if depth(&first) < depth(&second) { first.root } else { second.root };
                let subject = Subject { start, radius, root, distances, ..first };
                let contact = Contact::new(collider, subject, substep);
                self.contacts.push(RungContact { rung: index, contact, tie: 0 });
            }
        }
    }

    /// Lists the rows, and gives the chains the geometric stiffness of the taut rungs.
    pub(super) fn assemble<L: Lanes>(
        &mut self,
        packs: &[Pack<L>],
        groups: &mut [Group<L>],
        rungs: &[Rung],
        substep: &Substep,
    ) {
        self.ties.clear();
        for (index, rung) in rungs.iter().enumerate() {
            let (row, length) = link(rung, packs, groups, substep);
            if row.stiffness > 0.0 {
                self.ties.push(Tie::new(index, [-1.0, 1.0], row, -self.tensions[index]));
            }
            // Each end takes twice the term, which bounds the coupling that is left out.
            let taut = (2.0 * self.tensions[index] / length).min(row.stiffness);
            for place in ends(rung).into_iter().flatten().filter(|_| taut > 0.0) {
                groups[place.pack].body.tree.nodes[place.row].steady(place.lane, taut);
            }
        }
        for RungContact { rung, contact, tie } in &mut self.contacts {
            if contact.is_active() {
                let weights = [1.0 - contact.along(), contact.along()];
                *tie = self.ties.len();
                self.ties.push(Tie::new(*rung, weights, contact.row(), contact.force));
                self.ties
                    .extend(contact.friction_rows().map(|row| Tie::new(*rung, weights, row, 0.0)));
            }
        }
        for tie in &mut self.ties {
            let mut diagonal = tie.row.stiffness.recip();
            for (place, weight) in tie.ends(rungs) {
                let inertia = groups[place.pack].body.trials[place.row].inertia.lane(place.lane);
                diagonal += weight * weight / inertia.max(f64::MIN_POSITIVE);
            }
            tie.scale = diagonal.recip();
        }
    }

    /// Finds the multipliers, and leaves the corrections that follow in the factored trees.
    pub(super) fn solve<L: Lanes>(
        &mut self,
        packs: &[Pack<L>],
        groups: &mut [Group<L>],
        rungs: &[Rung],
    ) {
        let tolerance = TOLERANCE * groups[0].body.materials.bulk.reach.lane(0);
        self.respond(packs, groups, rungs, true);
        for tie in &mut self.ties {
            tie.residual = -tie.row.value - tie.product;
        }
        let (mut last, mut iterations) = (f64::INFINITY, 0);
        while iterations < MOST_ITERATIONS
            && self.ties.iter().any(|tie| tie.residual.abs() > tolerance)
        {
            let size: f64 =
                self.ties.iter().map(|tie| tie.scale * tie.residual * tie.residual).sum();
            for tie in &mut self.ties {
                tie.search = tie.scale * tie.residual + size / last * tie.search;
            }
            self.respond(packs, groups, rungs, false);
            let curvature: f64 = self.ties.iter().map(|tie| tie.search * tie.product).sum();
            (last, iterations) = (size, iterations + 1);
            if curvature <= 0.0 {
                break;
            }
            for tie in &mut self.ties {
                tie.force += size / curvature * tie.search;
                tie.residual -= size / curvature * tie.product;
            }
        }
        if iterations > 0 {
            self.respond(packs, groups, rungs, true);
        }

        self.tensions.fill(0.0);
        for tie in self.ties.iter().take_while(|tie| tie.weights[0] < 0.0) {
            self.tensions[tie.rung] = -tie.force;
        }
        for RungContact { contact, tie, .. } in &mut self.contacts {
            if contact.is_active() {
                contact.force = self.ties[*tie].force;
            }
        }
    }

    /// Sets each tie's product to α·λ + J·δ. If `is_whole`, λ is the forces and δ includes the
    /// chains' own loads. Otherwise λ is the search direction, alone.
    fn respond<L: Lanes>(
        &mut self,
        packs: &[Pack<L>],
        groups: &mut [Group<L>],
        rungs: &[Rung],
        is_whole: bool,
    ) {
        let multiplier = |tie: &Tie| if is_whole { tie.force } else { tie.search };
        for (pack, Group { body, .. }) in packs.iter().zip(groups.iter_mut()) {
            wide!(pack, if is_whole { body.tree.load() } else { body.tree.unload(pack.zero) });
        }
        for tie in &self.ties {
            for (Place { pack, lane, row }, weight) in tie.ends(rungs) {
                let force = &mut groups[pack].body.tree.loads[row].force;
                force.set_lane(
                    lane,
                    force.lane(lane) + tie.row.gradient * (weight * multiplier(tie)),
                );
            }
        }
        for (pack, group) in packs.iter().zip(groups.iter_mut()) {
            group.solve(pack);
        }
        for tie in &mut self.ties {
            let mut shift = Vec3::ZERO;
            for (Place { pack, lane, row }, weight) in tie.ends(rungs) {
                shift += groups[pack].body.tree.corrections[row].tip.lane(lane) * weight;
            }
            tie.product = multiplier(tie) / tie.row.stiffness + shift.dot(tie.row.gradient);
        }
    }
}

impl Tie {
    fn new(rung: usize, weights: [f64; 2], row: Row, force: f64) -> Self {
        Self { rung, weights, row, force, scale: 0.0, residual: 0.0, search: 0.0, product: 0.0 }
    }

    /// The tips that the row moves, with their weights.
    fn ends(&self, rungs: &[Rung]) -> impl Iterator<Item = (Place, f64)> + use<> {
        let places = ends(&rungs[self.rung]).into_iter();
        places.zip(self.weights).filter_map(|(place, weight)| Some((place?, weight)))
    }
}

/// A rung's damped distance constraint, with its gradient at the far end, and its length.
fn link<L: Lanes>(
    rung: &Rung,
    packs: &[Pack<L>],
    groups: &[Group<L>],
    substep: &Substep,
) -> (Row, f64) {
    let [start, line] = lines(rung, groups, substep);
    let shares = substep.shares(groups[rung.from.pack].body.jumped.has(rung.from.lane));
    let [was, is] =
        shares.map(|share| Real::lerp(rung.rest[0].length(), rung.rest[1].length(), share));
    let along = rung.rest[1].unit_or(Vec3::X);
    let (before, now) =
        (distance(start.end, start.start, was, along), distance(line.end, line.start, is, along));

    let (mut mobility, mut damping) = (0.0, 0.0_f64);
    for Place { pack, lane, row } in ends(rung).into_iter().flatten() {
        mobility += groups[pack].body.materials.bones[row].mass.lane(lane).recip();
        damping = damping.max(packs[pack].dials[row][Dial::Damping].lane(lane));
    }
    let frequency = TAU * LINK_HZ * rung.strength / (1.0 - STIFFENING * rung.strength);
    let (spring, damper) = (frequency * frequency, 2.0 * damping * frequency / substep.seconds);
    let row = Row {
        value: now.value - before.value * damper / (spring + damper),
        gradient: now.gradient,
        stiffness: (spring + damper) / mobility,
    };
    (row, now.value + is)
}

/// The bones at whose tips a rung ends.
fn ends(rung: &Rung) -> [Option<Place>; 2] {
    match rung.to {
        RungEnd::Tip(to) => [Some(rung.from), Some(to)],
        RungEnd::Fixed(_) => [Some(rung.from), None],
    }
}

/// A rung at the start of the substep, then as it now stands.
fn lines<L: Lanes>(rung: &Rung, groups: &[Group<L>], substep: &Substep) -> [Segment<f64>; 2] {
    let tip = |Place { pack, lane, row }: Place| {
        let trial = &groups[pack].body.trials[row];
        [trial.start.end.lane(lane), trial.line.end.lane(lane)]
    };
    let from = tip(rung.from);
    let to = match rung.to {
        RungEnd::Tip(place) => tip(place),
        RungEnd::Fixed([before, now]) => {
            let jumped = groups[rung.from.pack].body.jumped.has(rung.from.lane);
            substep.shares(jumped).map(|share| before.lerp(now, share))
        }
    };
    [0, 1].map(|when| Segment { start: from[when], end: to[when] })
}
