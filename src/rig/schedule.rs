//! Sorts chains into packs for the vector lanes, units for the solvers and jobs for the threads.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::graph::{Graph, Sets};
use super::{Rig, flap};
use crate::collide::PairFilter;
use crate::lanes::WIDTH;
use crate::setup::plan::{Collision, Curve, SolverKind};
use crate::solver::Features;
use crate::{Error, Matrix, Result};

/// A spring bone waits for its parent, so the CPU is only kept busy by several packs at a time.
const SPRING_PACKS: usize = 4;

#[derive(Debug, Default)]
pub(crate) struct Schedule {
    /// Lists of units in solving order. No job reads what another writes.
    pub jobs: Vec<Vec<UnitRig>>,
    /// For each chain, what it reads besides its own joints.
    pub inputs: Vec<Inputs>,
    /// For each chain, the lowest chain that it affects or is affected by, however remotely.
    pub families: Vec<usize>,
    /// What meets which collider. That depends on the order, since a chain may carry one.
    pub pairs: PairFilter,
    /// The lone chains that have sides.
    pub flaps: Vec<usize>,
}

/// The chains that one solver steps.
#[derive(Debug)]
pub(crate) struct UnitRig {
    pub solver: SolverKind,
    pub features: Features,
    /// The chains of each pack, the longest first.
    pub packs: Vec<Vec<usize>>,
    pub links: Vec<LinkUse>,
    /// Whether it holds only one chain, or only linked ones, whatever else is baked.
    pub is_island: bool,
    stage: usize,
}

/// A link, as the unit that feels it sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LinkUse {
    /// An index into the rig's links.
    pub link: usize,
    /// The end that is a tip in this unit.
    pub own_end: usize,
    /// Where the other end is, unless it is a tip in this unit too.
    pub fixed: Option<Source>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Inputs {
    pub reference: Option<Source>,
    pub pin: Option<Source>,
}

/// A node that a chain reads.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Source {
    pub slot: usize,
    /// If not, the node is moved by a chain that cannot come first, and is read as keyed.
    pub is_solved: bool,
}

impl Schedule {
    /// Where demands on the order are circular, the first one wins: hanging from a chain, then
    /// links, then pins and colliders in the setup's order.
    pub(super) fn new(rig: &Rig, pose: &[Matrix]) -> Result<Self> {
        let count = rig.chains.len();
        let mut graph = Graph::new(count);
        for chain in (0..count).filter(|&chain| !rig.chains[chain].bones.is_empty()) {
            if rig.chains[chain]
                .anchor
                .is_some_and(|a| !source(rig, &mut graph, chain, a).is_solved)
            {
                let root = &rig.layout.names[rig.layout.root(chain)];
                return Err(Error::setup(format!(
                    "chain \"{root}\" hangs from a joint that it moves"
                )));
            }
        }
        let links: Vec<_> =
            (0..rig.links.len()).filter_map(|r| assign_link(rig, &mut graph, r)).collect();
        let mut inputs = vec![Inputs::default(); count];
        let mut listed = vec![Vec::new(); count];
        // Going backward lets an earlier chain keep its way, and a later one yield to it.
        for chain in (0..count).rev().filter(|&chain| !rig.chains[chain].bones.is_empty()) {
            inputs[chain] = Inputs::new(rig, &mut graph, chain);
            listed[chain] = colliders(rig, &mut graph, chain);
        }
        let pairs = PairFilter::new(&rig.layout.plan.chains, listed);
        let solids: Vec<_> =
            rig.colliders.iter().map(|collider| collider.place(pose, 0.0)).collect();
        let starts_through_a_box = |chain: usize| {
            let comes_in = |&index: &usize| {
                rig.entrance(&pairs, &[chain], (index, &solids[index]), (pose, 0.0)).is_some()
            };
            pairs.listed(chain).iter().any(comes_in)
        };
        let flaps = flap::find(rig, &pairs, pose);
        let stands_alone = |chain: usize| flaps.contains(&chain) || starts_through_a_box(chain);
        let units = units(rig, &mut graph, links, stands_alone);

        let mut sets = Sets::new(count);
        graph.relations().into_iter().for_each(|(a, b)| sets.join(a, b));
        let families = (0..count).map(|chain| sets.find(chain)).collect();
        for unit in &units {
            unit.chains().for_each(|chain| sets.join(chain, unit.packs[0][0]));
        }
        let mut jobs: BTreeMap<usize, Vec<UnitRig>> = BTreeMap::new();
        for unit in units {
            jobs.entry(sets.find(unit.packs[0][0])).or_default().push(unit);
        }
        Ok(Self { jobs: jobs.into_values().collect(), inputs, families, pairs, flaps })
    }
}

impl UnitRig {
    pub(crate) fn chains(&self) -> impl Iterator<Item = usize> {
        self.packs.iter().flatten().copied()
    }
}

impl Inputs {
    fn new(rig: &Rig, graph: &mut Graph, chain: usize) -> Self {
        let plan = &rig.layout.plan.chains[chain];
        let slot = |node: usize| rig.layout.slot(node);
        let mut read = |slot: usize| source(rig, graph, chain, slot);
        let reference = plan.reference.map(slot).or(rig.chains[chain].anchor).map(&mut read);
        let pin = plan.pin.map(slot).map(&mut read);
        Self { reference, pin }
    }
}

/// The colliders that a chain lists, less those that cannot be placed before it is solved.
fn colliders(rig: &Rig, graph: &mut Graph, chain: usize) -> Vec<usize> {
    let mut listed = rig.layout.plan.chains[chain].colliders.clone();
    listed.retain(|&collider| {
        let mut slots = rig.colliders[collider].slots.iter().flatten();
        slots.all(|&slot| source(rig, graph, chain, slot).is_solved)
    });
    listed
}

fn source(rig: &Rig, graph: &mut Graph, chain: usize, slot: usize) -> Source {
    Source { slot, is_solved: rig.owner(slot).is_none_or(|owner| graph.order(owner, chain)) }
}

/// Decides which chain feels a link. Both do if they can be solved together. Otherwise the one
/// that comes later is linked to the other's result, and physics comes after spring.
fn assign_link(rig: &Rig, graph: &mut Graph, link: usize) -> Option<(usize, LinkUse)> {
    let ends = rig.links[link].ends;
    let chain_at = |end: usize| ends[end].tip.map(|(chain, _)| chain);
    let solver_at = |end| chain_at(end).map(|chain| rig.layout.plan.chains[chain].solver);
    if let (Some(a), Some(b)) = (chain_at(0), chain_at(1))
        && solver_at(0) == solver_at(1)
        && graph.unite(a, b)
    {
        return Some((a, LinkUse { link, own_end: 0, fixed: None }));
    }
    let mut feel = |own_end: usize| {
        let chain = chain_at(own_end)?;
        let fixed = source(rig, graph, chain, ends[1 - own_end].slot?);
        Some((fixed.is_solved, (chain, LinkUse { link, own_end, fixed: Some(fixed) })))
    };
    let first = usize::from(solver_at(1) > solver_at(0));
    match feel(first) {
        Some((true, felt)) => Some(felt),
        fallback => feel(1 - first).or(fallback).map(|(_, felt)| felt),
    }
}

/// What chains must agree on to share a unit, since `root_turn` turns all that is round them.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Heading {
    Felt,
    /// The reference node's slot, and the bits of `root_turn`.
    Constant(Option<usize>, u64),
    /// The chain's own index.
    Keyed(usize),
}

impl Heading {
    fn of(rig: &Rig, chain: usize) -> Self {
        let plan = &rig.layout.plan.chains[chain];
        let reference =
            plan.reference.map(|node| rig.layout.slot(node)).or(rig.chains[chain].anchor);
        match plan.root_turn {
            _ if !plan.is_steered() => Self::Felt,
            Curve::Constant(share) => Self::Constant(reference, share.to_bits()),
            _ => Self::Keyed(chain),
        }
    }
}

/// The units, in solving order.
fn units(
    rig: &Rig,
    graph: &mut Graph,
    links: Vec<(usize, LinkUse)>,
    stands_alone: impl Fn(usize) -> bool,
) -> Vec<UnitRig> {
    let stages = graph.stages();
    let mut linked: BTreeMap<usize, Vec<LinkUse>> = BTreeMap::new();
    for (chain, link) in links {
        linked.entry(graph.island(chain)).or_default().push(link);
    }

    // Linked chains need a unit to themselves, and so does the tip method, whose count of
    // substeps would leak into the lanes beside it, a flap, and a chain for which a box must come
    // in. The rest share with their own kind.
    let mut islands: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    let mut kinds: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, chain) in rig.chains.iter().enumerate().filter(|(_, c)| !c.bones.is_empty()) {
        let (plan, island) = (&rig.layout.plan.chains[index], graph.island(index));
        if linked.contains_key(&island)
            || matches!(plan.collision, Collision::Tip { .. })
            || stands_alone(index)
        {
            islands.entry(island).or_default().push(index);
        } else {
            let kind = (stages[index], plan.solver, chain.features, Heading::of(rig, index));
            kinds.entry(kind).or_default().push(index);
        }
    }

    let unit = |packs: Vec<Vec<usize>>, links| {
        let features = packs.iter().flatten().map(|&chain| rig.chains[chain].features);
        UnitRig {
            solver: rig.layout.plan.chains[packs[0][0]].solver,
            features: features.fold(Features::default(), Features::union),
            is_island: false,
            stage: stages[packs[0][0]],
            packs,
            links,
        }
    };
    let mut units = Vec::new();
    for (island, chains) in islands {
        let unit = unit(packs(rig, chains), linked.remove(&island).unwrap_or_default());
        units.push(UnitRig { is_island: true, ..unit });
    }
    for ((_, solver, ..), chains) in kinds {
        let size = if solver == SolverKind::Spring { SPRING_PACKS } else { 1 };
        units.extend(packs(rig, chains).chunks(size).map(|packs| unit(packs.to_vec(), Vec::new())));
    }
    units.sort_by_key(|unit| unit.stage);
    units
}

/// Fills packs with chains of like length, so that few lanes idle.
fn packs(rig: &Rig, mut chains: Vec<usize>) -> Vec<Vec<usize>> {
    chains.sort_by_key(|&chain| Reverse(rig.chains[chain].bones.len()));
    let (mut full, mut open): (Vec<Vec<usize>>, Vec<Vec<usize>>) = Default::default();
    for chain in chains {
        match open.iter().position(|pack| rig.chains[chain].fits_under(&rig.chains[pack[0]])) {
            Some(pack) if open[pack].len() + 1 == WIDTH => {
                open[pack].push(chain);
                full.push(open.remove(pack));
            }
            Some(pack) => open[pack].push(chain),
            None => open.push(vec![chain]),
        }
    }
    full.append(&mut open);
    full
}
