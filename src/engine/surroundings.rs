//! Reads what surrounds a unit's chains out of a pose: colliders, forces, links and pins.

use std::collections::{BTreeSet, HashMap};

use super::block::Advance;
use super::context::Context;
use super::moment::{Moment, Poses};
use super::steering::Turn;
use super::teleports::Teleports;
use crate::Matrix;
use crate::affine::{Affine, matrix_at};
use crate::collide::{Collider, Part, Solid, Stance};
use crate::lanes::{Lanes, V3, Vec3, WIDTH};
use crate::rig::{RingChain, RingRig, Source, UnitRig};
use crate::solver::{Forces, Link, LinkEnd, Pack, Place, Surroundings};

/// Where a unit's surroundings are in a pose.
pub(super) struct SurroundingsReader<L> {
    /// For each collider of the surroundings, its index in the rig, and which piece of that it is.
    colliders: Vec<usize>,
    pieces: Vec<usize>,
    ring: Option<RingRig>,
    /// The chains for which boxes may come in on a first frame, and where each collider then starts.
    island: Vec<usize>,
    entrances: Vec<Vec3>,
    /// Working memory: the colliders in the pose at hand.
    solids: Vec<Solid>,
    links: Vec<LinkSource>,
    winds: Vec<Option<usize>>,
    explosions: Vec<Option<usize>>,
    /// For each pack, where its reference nodes last were.
    references: Vec<V3<L>>,
    pub teleports: Vec<Teleports<L>>,
}

struct LinkSource {
    link: usize,
    /// −1 if the unit sees the link from its second end.
    sign: f64,
    fixed: Option<Source>,
}

impl<L: Lanes> SurroundingsReader<L> {
    /// Also gives each pack its [`Pack::hits`].
    pub(super) fn new(
        context: &Context,
        unit: &UnitRig,
        packs: &mut [Pack<L>],
        pose: &[Matrix],
    ) -> (Self, Surroundings) {
        let (rig, clock) = (&context.rig, &context.clock);
        let plan = &rig.layout.plan;
        let pairs = &rig.schedule.pairs;
        let listed: BTreeSet<usize> =
            unit.chains().flat_map(|chain| pairs.listed(chain)).copied().collect();
        let pieces_of = |index: usize| {
            let solid = rig.colliders[index].place(pose, 0.0);
            (0..solid.pieces()).map(move |piece| (index, piece, solid.piece(piece)))
        };
        let (colliders, pieces, solids): (Vec<usize>, Vec<usize>, Vec<Solid>) =
            listed.into_iter().flat_map(pieces_of).collect();
        let collides =
            |part: Part, place: usize| pairs.collides(part, colliders[place], &solids[place]);
        for pack in packs.iter_mut() {
            let hits =
                |place| pack.members_where(|member| collides(Part::Bone(member.chain), place));
            pack.hits = (0..colliders.len()).map(hits).collect();
            pack.teleported = vec![pack.zero.no_lanes(); colliders.len()];
        }

        let mut lanes = HashMap::new();
        for (pack, chains) in unit.packs.iter().enumerate() {
            lanes.extend(chains.iter().enumerate().map(|(lane, &chain)| (chain, (pack, lane))));
        }
        let (mut links, mut sources) = (Vec::new(), Vec::new());
        for used in &unit.links {
            let place = |end: usize| {
                let (chain, row) = rig.links[used.link].ends[end].tip.expect("the end is a tip");
                Place { pack: lanes[&chain].0, lane: lanes[&chain].1, row }
            };
            let to = match used.fixed {
                Some(_) => LinkEnd::Fixed([Vec3::ZERO; 2]),
                None => LinkEnd::Tip(place(1 - used.own_end)),
            };
            links.push(Link {
                from: place(used.own_end),
                to,
                strength: 0.0,
                rest: [Vec3::ZERO; 2],
                hits: (0..colliders.len())
                    .map(|c| collides(rig.links[used.link].part(), c))
                    .collect(),
            });
            let sign = if used.own_end == 0 { 1.0 } else { -1.0 };
            sources.push(LinkSource { link: used.link, sign, fixed: used.fixed });
        }

        // Sides need whole bones and their links to collide.
        let meets = |chain: usize, collider: usize| {
            let solid = rig.colliders[collider].place(pose, 0.0);
            pairs.collides(Part::Link([Some(chain); 2]), collider, &solid)
        };
        let (ring, sides) = RingRig::find(rig, unit, &colliders, meets, pose).unzip();
        let period = clock.cycle.map(|steps| steps as f64 / clock.fps);
        let around = Surroundings {
            time: 0.0,
            dt: 1.0 / clock.fps,
            substeps: plan.substeps,
            gravity: context.gravity,
            colliders: solids.iter().map(|&solid| Collider { before: solid, now: solid }).collect(),
            sides: sides.unwrap_or_default(),
            links,
            forces: Forces::new(&plan.winds, &plan.explosions, period, context.unit),
        };
        let slot = |node: Option<usize>| node.map(|node| rig.layout.slot(node));
        let reader = Self {
            island: unit.chains().filter(|_| unit.is_island).collect(),
            entrances: vec![Vec3::ZERO; colliders.len()],
            colliders,
            pieces,
            ring,
            solids,
            links: sources,
            teleports: packs.iter().map(Teleports::new).collect(),
            winds: plan.winds.iter().map(|wind| slot(wind.node)).collect(),
            explosions: plan.explosions.iter().map(|explosion| slot(explosion.node)).collect(),
            references: packs.iter().map(|pack| pack.travel).collect(),
        };
        (reader, around)
    }

    /// Moves the surroundings on to a new frame, for which the packs have their targets already.
    pub(super) fn read(
        &mut self,
        context: &Context,
        moment: Moment,
        poses: Poses,
        packs: &mut [Pack<L>],
        around: &mut Surroundings,
    ) {
        around.time = moment.time;
        self.place_solids(context, moment, poses);
        self.take_solids(moment, poses, packs, around);
        self.read_links(context, moment, poses, around);
        self.read_forces(context, moment, poses, around);
        self.read_references(context, moment, poses, packs);
        for (pack, teleports) in packs.iter_mut().zip(&mut self.teleports) {
            match moment.advance {
                Advance::Reset => teleports.rest(pack),
                Advance::Step => teleports.find(pack, around, context.unit.recip()),
                Advance::Resume => {}
            }
        }
    }

    /// Turns what the next frame will take as its start: the roots' targets, and all round them.
    pub(super) fn turn(&mut self, turn: &Turn, packs: &mut [Pack<L>], around: &mut Surroundings) {
        let (point, vector) = (|point| turn.point(point), |vector| turn.vector(vector));
        for (pack, references) in packs.iter_mut().zip(&mut self.references) {
            for lane in 0..WIDTH {
                references.set_lane(lane, point(references.lane(lane)));
                pack.pin.end.set_lane(lane, point(pack.pin.end.lane(lane)));
                for (root, _) in
                    pack.now.iter_mut().zip(&pack.parents).filter(|(_, up)| up.is_none())
                {
                    root.offset.set_lane(lane, point(root.offset.lane(lane)));
                    root.frame.set_lane(lane, turn.frame(root.frame.lane(lane)));
                }
            }
        }
        for collider in &mut around.colliders {
            collider.now = collider.now.carried(point, vector);
        }
        around.sides.carry(point, vector);
        for link in &mut around.links {
            link.rest[1] = vector(link.rest[1]);
            if let LinkEnd::Fixed([_, now]) = &mut link.to {
                *now = point(*now);
            }
        }
    }

    /// On a first frame, finds whether any box must [come in](crate::rig::Rig::entrance).
    pub(super) fn find_entrances(
        &mut self,
        context: &Context,
        moment: Moment,
        poses: Poses,
    ) -> bool {
        let (rig, keyed) = (&context.rig, (poses.input, moment.time));
        for ((entrance, &index), solid) in
            self.entrances.iter_mut().zip(&self.colliders).zip(&self.solids)
        {
            let found = rig.entrance(&rig.schedule.pairs, &self.island, (index, solid), keyed);
            *entrance = found.unwrap_or(Vec3::ZERO);
        }
        // A seat brings its back along, or cloth would slip between the two.
        for leader in 0..self.solids.len() {
            let (entrance, solid) = (self.entrances[leader], self.solids[leader]);
            for (own, other) in
                self.entrances.iter_mut().zip(&self.solids).filter(|_| entrance != Vec3::ZERO)
            {
                if *own == Vec3::ZERO && solid.adjoins(other) {
                    *own = entrance;
                }
            }
        }
        self.entrances.iter().any(|&entrance| entrance != Vec3::ZERO)
    }

    /// Moves those boxes on, to where they have a share of their way `left`.
    pub(super) fn bring_in(
        &mut self,
        context: &Context,
        (moment, left): (Moment, f64),
        poses: Poses,
        packs: &[Pack<L>],
        around: &mut Surroundings,
    ) {
        self.place_solids(context, moment, poses);
        for (solid, &entrance) in self.solids.iter_mut().zip(&self.entrances) {
            *solid = solid.moved(entrance * left);
        }
        self.take_solids(moment, poses, packs, around);
    }

    fn place_solids(&mut self, context: &Context, moment: Moment, poses: Poses) {
        for ((solid, &index), &piece) in
            self.solids.iter_mut().zip(&self.colliders).zip(&self.pieces)
        {
            *solid = context.rig.colliders[index].place(poses.solved, moment.time);
            if solid.pieces() > 1 {
                *solid = solid.piece(piece);
            }
        }
    }

    /// Ends the colliders' paths at the solids.
    fn take_solids(
        &mut self,
        moment: Moment,
        poses: Poses,
        packs: &[Pack<L>],
        around: &mut Surroundings,
    ) {
        if let Some(ring) = &self.ring {
            around.sides.pose(stance(ring, packs, poses.solved), &mut self.solids);
            if moment.advance != Advance::Step {
                around.sides.hold_still();
            }
        }
        for (collider, &now) in around.colliders.iter_mut().zip(&self.solids) {
            collider.move_to(now);
            if moment.advance != Advance::Step {
                collider.before = now;
            }
        }
    }

    fn read_links(
        &self,
        context: &Context,
        moment: Moment,
        poses: Poses,
        around: &mut Surroundings,
    ) {
        for (link, source) in around.links.iter_mut().zip(&self.links) {
            let compiled = &context.rig.links[source.link];
            let rest = compiled.rest(poses.solved);
            link.strength = rest.map_or(0.0, |_| compiled.strength.at(0.0, moment.time));
            link.rest = moment.path(link.rest[1], rest.unwrap_or(Vec3::ZERO) * source.sign);
            if let LinkEnd::Fixed(points) = &mut link.to {
                *points = moment.path(points[1], poses.position(source.fixed));
            }
        }
    }

    /// Forces act on every chain, so none could wait for them. They follow their nodes' keys.
    fn read_forces(
        &self,
        context: &Context,
        moment: Moment,
        poses: Poses,
        around: &mut Surroundings,
    ) {
        let plan = &context.rig.layout.plan;
        for (index, (wind, &slot)) in plan.winds.iter().zip(&self.winds).enumerate() {
            let direction = Affine::new(matrix_at(poses.input, slot)).vector(wind.direction.into());
            around.forces.aim_wind(index, direction.unit_or(Vec3::ZERO));
        }
        for (index, (explosion, &slot)) in plan.explosions.iter().zip(&self.explosions).enumerate()
        {
            let node = Affine::new(matrix_at(poses.input, slot));
            let centre = node.point(explosion.offset.into());
            around.forces.place_explosion(index, centre, node.largest_scale());
        }
        if moment.advance != Advance::Step {
            around.forces.hold_still();
        }
    }

    /// Reads how far each chain's `reference` node travelled, and where its pin went.
    fn read_references(
        &mut self,
        context: &Context,
        moment: Moment,
        poses: Poses,
        packs: &mut [Pack<L>],
    ) {
        for (pack, references) in packs.iter_mut().zip(&mut self.references) {
            if !(pack.features.root_motion || pack.features.pin) {
                continue;
            }
            for lane in 0..WIDTH {
                let inputs = &context.rig.schedule.inputs[pack.member(lane).chain];
                let [from, to] =
                    moment.path(references.lane(lane), poses.position(inputs.reference));
                references.set_lane(lane, to);
                pack.travel.set_lane(lane, to - from);
                if pack.features.pin {
                    let [from, to] =
                        moment.path(pack.pin.end.lane(lane), poses.position(inputs.pin));
                    pack.pin.start.set_lane(lane, from);
                    pack.pin.end.set_lane(lane, to);
                }
            }
        }
    }
}

/// A ring on a frame for which the packs have their targets already.
fn stance<L: Lanes>(ring: &RingRig, packs: &[Pack<L>], pose: &[Matrix]) -> Stance {
    let bones = |&RingChain { place: Place { pack, lane, .. }, .. }: &RingChain| {
        let rows = packs[pack].now[..packs[pack].members[lane].bones].iter();
        rows.map(move |bone| (bone.offset.lane(lane), bone.radius.lane(lane)))
    };
    let roots = ring.chains.iter().filter_map(|chain| Some(bones(chain).next()?.0));
    let radii = ring.chains.iter().flat_map(bones).map(|(_, radius)| radius);
    Stance::new(ring.frame(pose), roots, radii)
}
