//! Finds the ring among a unit's chains, and the [`Sides`] of its colliders.

use std::collections::{BTreeMap, BTreeSet};

use super::links::goes_round;
use super::{RestMatrices, Rig, UnitRig};
use crate::Matrix;
use crate::affine::{Affine, matrix_at, position};
use crate::collide::{Cut, RestChain, RestPose, RestSolid, Sides, Stance, Tip};
use crate::lanes::{Frame, Vec3};
use crate::solver::Place;

/// The chains whose links close round something or nearly do, or that hang over a pair of legs.
pub(crate) struct RingRig {
    pub chains: Vec<RingChain>,
}

pub(crate) struct RingChain {
    pub chain: usize,
    /// Its first bone, in the unit's packs.
    pub place: Place,
    /// The slot of its root's parent, and the ring's frame in that node's space.
    anchor: Option<usize>,
    frame: Frame<f64>,
}

impl RingRig {
    /// The sides know each of the rig's `colliders` by its place in that list, and leave out those
    /// that no chain `meets`. `pose` is the first one.
    pub(crate) fn find(
        rig: &Rig,
        unit: &UnitRig,
        colliders: &[usize],
        meets: impl Fn(usize, usize) -> bool,
        pose: &[Matrix],
    ) -> Option<(Self, Sides)> {
        let (cut, own) = cloth(rig, unit, pose)?;
        let mut members = Vec::new();
        for (pack, chains) in unit.packs.iter().enumerate() {
            let lanes = chains.iter().enumerate().filter(|(_, chain)| own.contains(chain));
            members.extend(lanes.map(|(lane, &chain)| (chain, Place { pack, lane, row: 0 })));
        }
        let rest = RestMatrices::new(rig, rig.chains[*own.first()?].anchor, pose);
        let numbered = Vec::from_iter(members.iter().map(|(chain, place)| (*chain, place.tip().0)));
        let rest = rest_pose(rig, &numbered, colliders, meets, (&rest, pose));

        let Frame { axis, side } = rest.frame();
        let carried = |&(chain, place): &(usize, Place)| {
            let anchor = rig.chains[chain].anchor;
            let space = Affine::new(matrix_at(pose, anchor));
            let frame = Frame { axis: space.to_local(axis)?, side: space.to_local(side)? };
            Some(RingChain { chain, place, anchor, frame })
        };
        let (chains, sides) =
            (members.iter().map(carried).collect::<Option<_>>()?, Sides::new(&rest, cut));
        (!sides.is_empty()).then_some((Self { chains }, sides))
    }

    /// Every ring of a rig that has sides, with each collider known by its index in the plan.
    pub(crate) fn all(rig: &Rig, pose: &[Matrix]) -> Vec<(Self, Sides)> {
        let colliders: Vec<usize> = (0..rig.colliders.len()).collect();
        let lists = |chain, collider| rig.schedule.pairs.listed(chain).contains(&collider);
        let units = rig.schedule.jobs.iter().flatten();
        units.filter_map(|unit| Self::find(rig, unit, &colliders, lists, pose)).collect()
    }

    /// What the sides call the tip of a chain's bone, if the chain is in the ring.
    pub(crate) fn tip(&self, (chain, row): (usize, usize)) -> Option<Tip> {
        let own = self.chains.iter().find(|own| own.chain == chain)?;
        Some(Place { row, ..own.place }.tip())
    }

    /// The ring in a `pose` at `time`.
    pub(crate) fn stance(&self, rig: &Rig, pose: &[Matrix], time: f64) -> Stance {
        let bones = |own: &RingChain| rig.chains[own.chain].bones.iter().enumerate();
        let radii = self
            .chains
            .iter()
            .flat_map(|own| bones(own).map(|(row, _)| rig.radius((own.chain, row), pose, time)));
        let root = |own: &RingChain| position(&pose[rig.chains[own.chain].bones[0].slot]);
        Stance::new(self.frame(pose), self.chains.iter().map(root), radii)
    }

    /// The ring's own frame in a `pose`, with its axis from the waist to the hem.
    pub(crate) fn frame(&self, pose: &[Matrix]) -> Frame<f64> {
        let (mut axis, mut side) = (Vec3::ZERO, Vec3::ZERO);
        for RingChain { anchor, frame, .. } in &self.chains {
            let space = Affine::new(matrix_at(pose, *anchor));
            axis += space.vector(frame.axis);
            side += space.vector(frame.side);
        }
        Frame::along(axis.unit_or(Vec3::X), side)
    }
}

/// Some `chains` at rest, each with its number, and those of the `colliders` that any of them `meets`.
pub(super) fn rest_pose(
    rig: &Rig,
    chains: &[(usize, usize)],
    colliders: &[usize],
    meets: impl Fn(usize, usize) -> bool,
    (rest, first): (&RestMatrices, &[Matrix]),
) -> RestPose {
    let is_cloth_at_rest = chains.iter().all(|&(chain, _)| rest.has(rig.chains[chain].slots()));
    let cloth = if is_cloth_at_rest { &rest.pose } else { first };
    let rest_chain = |&(chain, number): &(usize, usize)| RestChain {
        number,
        bones: rig.chains[chain].bones.iter().map(|bone| bone.segment(cloth)).collect(),
    };
    let rest_solid = |&index: &usize| {
        let collider = &rig.colliders[index];
        let is_at_rest = rest.holds(collider);
        let solid = collider.place(if is_at_rest { &rest.pose } else { first }, 0.0);
        let is_hit = chains.iter().any(|&(chain, _)| meets(chain, index));
        is_hit.then_some(RestSolid { solid, is_at_rest })
    };
    RestPose {
        chains: chains.iter().map(rest_chain).collect(),
        solids: colliders.iter().map(rest_solid).collect(),
    }
}

/// The chains of a unit that may have sides.
fn cloth(rig: &Rig, unit: &UnitRig, pose: &[Matrix]) -> Option<(Cut, BTreeSet<usize>)> {
    if !unit.is_island || unit.chains().all(|chain| rig.schedule.pairs.listed(chain).is_empty()) {
        return None;
    }
    let ring = Some(closed_chains(rig, unit)).filter(|chains| !chains.is_empty());
    let ring = ring.unwrap_or_else(|| slit_chains(rig, unit, pose));
    let all: BTreeSet<usize> = unit.chains().collect();
    if !ring.is_empty() {
        Some((Cut::Ring, ring))
    } else if all.len() > 1 {
        Some((Cut::Panel, all))
    } else {
        rig.schedule.flaps.contains(all.first()?).then_some((Cut::Flap, all))
    }
}

/// The chains that are left once loose ends of a unit's links are cut away.
fn closed_chains(rig: &Rig, unit: &UnitRig) -> BTreeSet<usize> {
    let mut neighbours: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for used in unit.links.iter().filter(|used| used.fixed.is_none()) {
        if let [Some((from, _)), Some((to, _))] = rig.links[used.link].ends.map(|end| end.tip)
            && from != to
        {
            neighbours.entry(from).or_default().insert(to);
            neighbours.entry(to).or_default().insert(from);
        }
    }
    let mut suspects: Vec<_> = neighbours.keys().copied().collect();
    while let Some(chain) = suspects.pop() {
        if neighbours.get(&chain).is_some_and(|others| others.len() < 2) {
            for other in neighbours.remove(&chain).into_iter().flatten() {
                neighbours.entry(other).and_modify(|others| _ = others.remove(&chain));
                suspects.push(other);
            }
        }
    }
    neighbours.into_keys().collect()
}

/// The chains of a unit's row that is nearly a ring, if it has one.
fn slit_chains(rig: &Rig, unit: &UnitRig, pose: &[Matrix]) -> BTreeSet<usize> {
    let own: BTreeSet<usize> = unit.chains().collect();
    let groups = rig.layout.plan.linked_chains.iter();
    let mut within = groups.filter(|group| group.chains.iter().all(|chain| own.contains(chain)));
    let row = within.find(|group| !group.closed && goes_round(group, &rig.chains, pose));
    let chains = row.into_iter().flat_map(|row| &row.chains).copied();
    chains.filter(|&chain| !rig.chains[chain].bones.is_empty()).collect()
}
