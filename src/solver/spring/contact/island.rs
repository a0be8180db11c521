//! One frame of an *island*: a single chain, or chains that are linked.
//!
//! The frame is cut into as many substeps as its colliders need. In each, the free pose and the
//! colliders move on, and the bones take one step of [descent](super::descent).

use super::bend::Bend;
use super::descent::Descent;
use super::detect::Detector;
use super::layer::Layer;
use super::linkage::{IslandChain, Linkage};
use super::stiffness;
use crate::lanes::{Lanes, Mask, TINY, Vec3};
use crate::setup::plan::Param;
use crate::solver::spring::tuning::{MIN_RATE, MOST_PAIRS, SETTLED_TURN, SETTLING_FALL};
use crate::solver::{LinkEnd, Pack, Surroundings};

pub(super) struct Island {
    linkage: Linkage,
}

/// Working memory, which the islands of a solver share.
pub(super) struct Scratch<L: Lanes> {
    detector: Detector<L>,
    descent: Descent,
}

impl<L: Lanes> Scratch<L> {
    pub(super) fn new(islands: &[Island], around: &Surroundings, zero: L) -> Self {
        let (mut bones, mut segments, mut longest, mut joints) = (0, 0, 0, 0);
        for Island { linkage } in islands {
            bones = bones.max(linkage.bones.len());
            joints = joints.max(linkage.joints.len());
            segments = segments.max(linkage.segments.len());
            longest =
                linkage.chains.iter().map(|chain| chain.bones.len()).fold(longest, usize::max);
        }
        let colliders = around.colliders.len();
        let pairs = segments * (2 * colliders).min(MOST_PAIRS);
        Self {
            detector: Detector::new(zero, segments, &around.colliders, pairs),
            descent: Descent::new(segments, bones, joints, longest, colliders),
        }
    }
}

impl Island {
    /// The island of the chains in some packs and lanes, with every link of the surroundings.
    pub(super) fn new<L: Lanes>(
        packs: &[Pack<L>],
        around: &Surroundings,
        lanes: &[(usize, usize)],
    ) -> Self {
        Self { linkage: Linkage::new(packs, around, lanes) }
    }

    /// The pack and the lane of the first chain.
    pub(super) fn first_lane(&self) -> (usize, usize) {
        (self.linkage.chains[0].pack, self.linkage.chains[0].lane)
    }

    /// Pushes the bones out of the colliders of a first frame, and takes up to `most` steps to
    /// rest.
    pub(super) fn settle<L: Lanes>(
        &mut self,
        packs: &[Pack<L>],
        layers: &mut [Layer<L>],
        around: &Surroundings,
        Scratch { detector, descent }: &mut Scratch<L>,
        most: usize,
    ) {
        self.load(packs, layers, around);
        self.linkage.chains.iter_mut().for_each(|chain| chain.fall = SETTLING_FALL);
        self.linkage.pose(1.0);
        descent.halfway().begin(&self.linkage);
        detector.begin(&self.linkage);
        detector.plan(&self.linkage, around, |_| true);
        self.set_stiffness(packs);
        detector.advance(around, 1.0);
        for _ in 0..most {
            if !descent.step(&mut self.linkage, detector, 1.0) || self.commit(0.0) < SETTLED_TURN {
                break;
            }
        }
        self.store(layers);
    }

    /// Advances δ over the frame.
    pub(super) fn step<L: Lanes>(
        &mut self,
        packs: &[Pack<L>],
        layers: &mut [Layer<L>],
        around: &Surroundings,
        Scratch { detector, descent }: &mut Scratch<L>,
    ) {
        self.load(packs, layers, around);
        self.linkage.pose(0.0);
        descent.halfway().begin(&self.linkage);
        detector.begin(&self.linkage);
        self.linkage.foresee(around.dt);
        let needed =
            detector.plan(&self.linkage, around, |collider| self.has_teleported(packs, collider));
        if needed.is_none() && self.linkage.links.is_empty() && !self.linkage.has_limits {
            return self.coast(layers, around.dt);
        }
        let Some(count) = needed.or(self.linkage.is_bent.then_some(1)) else { return };

        let count = count.max((around.dt * MIN_RATE - 1e-6).ceil() as usize);
        let seconds = around.dt / count as f64;
        for chain in self.linkage.chains.iter_mut().filter(|_| count > 1) {
            chain.fall = (-chain.rate * seconds).exp();
        }
        self.set_stiffness(packs);
        for substep in 1..=count {
            let share = substep as f64 / count as f64;
            self.linkage.pose(share);
            detector.advance(around, share);
            if descent.step(&mut self.linkage, detector, seconds) {
                self.commit(if detector.met_a_jumper() { 0.0 } else { seconds.recip() });
            }
            detector.begin(&self.linkage);
        }
        descent.halfway().watch(detector.fast_colliders(around));
        if descent.clear_halfway(&mut self.linkage, detector) {
            for bone in &mut self.linkage.bones {
                bone.bend.offset = bone.axis - bone.free_axis;
            }
            self.linkage.is_bent = true;
        }
        self.store(layers);
    }

    /// Keeps the pose that was foreseen, in which δ has only decayed.
    fn coast<L: Lanes>(&mut self, layers: &mut [Layer<L>], seconds: f64) {
        for bone in &mut self.linkage.bones {
            let spin = bone.bend.decayed(self.linkage.chains[bone.chain].fall, seconds).spin;
            bone.bend = Bend { offset: bone.axis - bone.free_axis, spin };
        }
        self.store(layers);
    }

    fn set_stiffness<L: Lanes>(&mut self, packs: &[Pack<L>]) {
        stiffness::set(&mut self.linkage, |chain, row| {
            packs[chain.pack].params[row][Param::Tension].lane(chain.lane)
        });
    }

    /// Stores the final directions as δ, and returns its largest change. δ's rate becomes
    /// `per_second` of that change, up to ω.
    fn commit(&mut self, per_second: f64) -> f64 {
        let mut largest: f64 = 0.0;
        for bone in &mut self.linkage.bones {
            let (offset, rate) = (bone.axis - bone.free_axis, self.linkage.chains[bone.chain].rate);
            let change = offset - bone.bend.offset;
            let mut spin = change * per_second;
            if spin.length_squared() > rate * rate {
                spin = spin * (rate / spin.length());
            }
            bone.bend = Bend { offset, spin };
            largest = largest.max(change.length_squared());
        }
        self.linkage.is_bent = true;
        largest.sqrt()
    }

    /// Puts δ back into the lanes.
    fn store<L: Lanes>(&self, layers: &mut [Layer<L>]) {
        for chain in self.linkage.chains.iter().filter(|_| self.linkage.is_bent) {
            let bones = &self.linkage.bones[chain.bones.clone()];
            for (row, bone) in layers[chain.pack].rows.iter_mut().zip(bones) {
                row.bend.offset.set_lane(chain.lane, bone.bend.offset);
                row.bend.spin.set_lane(chain.lane, bone.bend.spin);
            }
        }
    }

    /// Reads δ, the frame's free poses and the settings out of the lanes.
    fn load<L: Lanes>(&mut self, packs: &[Pack<L>], layers: &[Layer<L>], around: &Surroundings) {
        let Linkage { chains, bones, joints, links, is_bent, reach, .. } = &mut self.linkage;
        (*is_bent, *reach) = (false, TINY);
        for IslandChain { pack, lane, bones: range, rate, fall } in chains {
            let (pack, layer, lane) = (&packs[*pack], &layers[*pack], *lane);
            (*rate, *fall) = (layer.decay.rate.lane(lane), layer.decay.fall.lane(lane));
            for (row, index) in range.clone().enumerate() {
                let (source, [before, now]) = (&layer.rows[row].bend, &layer.free);
                let ends = [before.bones[row].lane(lane), now.bones[row].lane(lane)];
                let (mut fork, mut distance) = (None, 0.0);
                if let Some(parent) = bones[index].parent.map(|parent| &bones[parent]) {
                    let gap = |end: usize| ends[end].origin - parent.ends[end].tip();
                    fork = parent.ends[1].is_fork(gap(1)).then(|| [gap(0), gap(1)]);
                    distance = parent.distance + parent.ends[1].length;
                }
                let bone = &mut bones[index];
                (bone.ends, bone.fork, bone.distance) = (ends, fork, distance);
                bone.bend = Bend { offset: source.offset.lane(lane), spin: source.spin.lane(lane) };
                bone.limit_cos = pack.params[row].limit_cos.lane(lane);
                if let Some(joint) = joints.get_mut(index) {
                    joint.restraint = pack.restraint(row, lane).copied();
                    joint.targets = [&pack.before, &pack.now].map(|all| all[row].frame.lane(lane));
                }
                *is_bent |= bone.bend.offset != Vec3::ZERO || bone.bend.spin != Vec3::ZERO;
                *reach = reach.max(distance + ends[1].length);
            }
        }
        for (own, link) in links.iter_mut().zip(&around.links) {
            own.strength = link.strength;
            if let LinkEnd::Fixed(points) = link.to {
                own.fixed = points;
            }
        }
    }

    fn has_teleported<L: Lanes>(&self, packs: &[Pack<L>], collider: usize) -> bool {
        self.linkage
            .chains
            .iter()
            .all(|chain| packs[chain.pack].teleported[collider].has(chain.lane))
    }
}
