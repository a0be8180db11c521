//! Links between spring chains: each pulls a target toward its first offset from its neighbour's.

use super::bone::Aim;
use crate::lanes::{Lanes, Vec3, WIDTH};
use crate::solver::{Pack, Place, Quantity, Rung, RungEnd, Visitor};

/// The pulls of a solver's rungs, sorted by the row that they act on.
pub(super) struct Links {
    ties: Vec<Tie>,
    /// For each row, the ties that it holds, as indices.
    rows: Vec<Vec<usize>>,
    /// For each pack and lane, its index into the plan's chains.
    chains: Vec<[usize; WIDTH]>,
}

/// A bone whose tip holds one or more rungs.
struct Tie {
    place: Place,
    pulls: Vec<Pull>,
    /// The bone's own target before any pull, from its chain's root. A neighbour in an earlier
    /// row reads this a step late, and measuring from the root keeps travel out of that error.
    target: Vec3,
    /// The target before a frame that may be taken back.
    kept: Vec3,
}

struct Pull {
    rung: usize,
    /// The tie at the other end, unless that end is fixed.
    other: Option<usize>,
    /// 1 if the rung ends at this tie, and −1 if it starts here.
    sign: f64,
}

impl Links {
    pub(super) fn new<L: Lanes>(packs: &[Pack<L>], rungs: &[Rung]) -> Self {
        let rows = vec![Vec::new(); packs.iter().map(Pack::rows).max().unwrap_or(0)];
        let chain = |pack: &Pack<L>, lane: usize| pack.members.get(lane).map_or(0, |m| m.chain);
        let chains = packs.iter().map(|p| std::array::from_fn(|lane| chain(p, lane))).collect();
        let mut links = Self { ties: Vec::new(), rows, chains };
        for (index, rung) in rungs.iter().enumerate() {
            let from = links.tie(rung.from);
            let to = match rung.to {
                RungEnd::Tip(place) => Some(links.tie(place)),
                RungEnd::Fixed(_) => None,
            };
            links.ties[from].pulls.push(Pull { rung: index, other: to, sign: -1.0 });
            if let Some(to) = to {
                links.ties[to].pulls.push(Pull { rung: index, other: Some(from), sign: 1.0 });
            }
        }
        links
    }

    fn tie(&mut self, place: Place) -> usize {
        let row = &mut self.rows[place.row];
        row.iter().copied().find(|&tie| self.ties[tie].place == place).unwrap_or_else(|| {
            row.push(self.ties.len());
            self.ties.push(Tie { place, pulls: Vec::new(), target: Vec3::ZERO, kept: Vec3::ZERO });
            self.ties.len() - 1
        })
    }

    /// Notes the targets of `row`, before any is pulled.
    pub(super) fn record<L: Lanes>(&mut self, packs: &[Pack<L>], aims: &[Aim<L>], row: usize) {
        for &tie in &self.rows[row] {
            let tie = &mut self.ties[tie];
            let (aim, lane) = (&aims[tie.place.pack], tie.place.lane);
            tie.target = aim.origin.lane(lane) - root(packs, tie.place) + aim.target.lane(lane);
        }
    }

    /// Pulls the targets of `row`, `share` of the way through the frame.
    ///
    /// At strength 1 two tied targets meet halfway, and a target tied to a fixed point goes all
    /// the way. Several pulls on one target are averaged, which keeps any mesh of links stable.
    pub(super) fn pull<L: Lanes>(
        &mut self,
        packs: &[Pack<L>],
        aims: &mut [Aim<L>],
        rungs: &[Rung],
        row: usize,
        share: f64,
    ) {
        self.record(packs, aims, row);
        let world = |tie: &Tie| root(packs, tie.place) + tie.target;
        for tie in self.rows[row].iter().map(|&tie| &self.ties[tie]) {
            let own = world(tie);
            let mut sum = Vec3::ZERO;
            for pull in &tie.pulls {
                let rung = &rungs[pull.rung];
                let (other, weight) = match (pull.other, rung.to) {
                    (Some(other), _) => (world(&self.ties[other]), 0.5),
                    (None, RungEnd::Fixed([before, now])) => (before.lerp(now, share), 1.0),
                    (None, RungEnd::Tip(_)) => unreachable!("a rung to a tip has a tie there"),
                };
                let wanted = other + rung.rest[0].lerp(rung.rest[1], share) * pull.sign;
                sum += (wanted - own) * (weight * rung.strength);
            }
            let target = &mut aims[tie.place.pack].target;
            let pulled = target.lane(tie.place.lane) + sum * (1.0 / tie.pulls.len() as f64);
            target.set_lane(tie.place.lane, pulled);
        }
    }

    pub(super) fn keep(&mut self) {
        self.ties.iter_mut().for_each(|tie| tie.kept = tie.target);
    }

    /// Returns to the last [`keep`](Self::keep).
    pub(super) fn take_back(&mut self) {
        self.ties.iter_mut().for_each(|tie| tie.target = tie.kept);
    }

    pub(super) fn visit(&mut self, visitor: &mut Visitor) {
        for tie in &mut self.ties {
            let chain = self.chains[tie.place.pack][tie.place.lane];
            visitor.one(chain, Quantity::Offset, &mut tie.target);
        }
    }
}

/// The first joint of the chain that a bone is in.
fn root<L: Lanes>(packs: &[Pack<L>], bone: Place) -> Vec3 {
    packs[bone.pack].solved[0].origin.lane(bone.lane)
}
