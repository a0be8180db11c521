//! δ for the chains of one pack, and all that can be done to it across lanes: letting it decay,
//! ruling out contacts, and turning the free pose by it.

use super::bend::Bend;
use super::free::Free;
use crate::collide::{Bounds, Segment};
use crate::lanes::{Frame, Lanes, Mask, V3, Vec3, cold_path, wide};
use crate::setup::plan::Param;
use crate::solver::delay::REFERENCE_RATE;
use crate::solver::spring::carry::Carry;
use crate::solver::spring::tuning::{DECAY_SPRINGS, NEGLIGIBLE_BEND, ROLL_RATE, SPIN_SECONDS};
use crate::solver::twist::restrained;
use crate::solver::{Pack, Quantity, Surroundings, Visitor};

pub(super) struct Layer<L: Lanes> {
    pub rows: Vec<BentBone<L>>,
    /// At the start of the frame and at its end.
    pub free: [FreePose<L>; 2],
    pub decay: Decay<L>,
    /// The lanes that have any δ.
    bent: L::Mask,
    /// Whether δ may change in this frame. While it cannot, `rows` is not touched.
    is_awake: bool,
}

/// How fast δ decays. All bones of a chain share this, which makes the decay the slope of an
/// energy.
pub(super) struct Decay<L> {
    /// The chain's mean `spring`, which the rest is for.
    spring: L,
    /// ω, and e^(−ω·dt).
    pub rate: L,
    pub fall: L,
}

/// The chains as the spring alone poses them.
pub(super) struct FreePose<L> {
    pub bones: Vec<Free<L>>,
    /// Round the bones' centre lines.
    bounds: Bounds<L>,
    /// The largest radius.
    thickest: L,
}

#[derive(Clone, Copy)]
pub(super) struct BentBone<L> {
    pub bend: Bend<L>,
    /// The last final frame, within the free one.
    turn: Frame<L>,
    /// The bone at the start of the frame, and at its end if nothing touches it.
    path: [Segment<L>; 2],
    axes: [V3<L>; 2],
}

impl<L: Lanes> Layer<L> {
    pub(super) fn new(pack: &Pack<L>) -> Self {
        let (zero, origin) = (pack.zero, Vec3::ZERO.splat(pack.zero));
        let row = BentBone {
            bend: Bend { offset: origin, spin: origin },
            turn: Frame::identity(zero),
            path: [Segment { start: origin, end: origin }; 2],
            axes: [origin; 2],
        };
        let free = [(); 2].map(|()| FreePose {
            bones: vec![Free::empty(zero); pack.rows()],
            bounds: Bounds::of(origin),
            thickest: zero,
        });
        let decay = Decay { spring: zero - 1.0, rate: zero, fall: zero };
        Self { rows: vec![row; pack.rows()], free, decay, bent: zero.no_lanes(), is_awake: false }
    }

    /// Takes the free pose of a frame that has none before it.
    pub(super) fn start(&mut self, pack: &mut Pack<L>, dt: f64) {
        // Once for each end of the frame.
        self.record(pack);
        self.record(pack);
        self.wake(pack, dt);
        pack.clear = pack.zero.no_lanes();
    }

    /// Takes the free pose at the end of a frame. The last one is its start.
    pub(super) fn record(&mut self, pack: &Pack<L>) {
        self.free.swap(0, 1);
        let pose = &mut self.free[1];
        wide!(pack, {
            let root = pack.solved[0].origin;
            let (mut bounds, mut thickest) = (Bounds::of(root), pack.zero);
            for (row, (bone, &live)) in pose.bones.iter_mut().zip(&pack.live).enumerate() {
                bone.read(pack, row);
                bounds.include(V3::select(live, bone.origin, root));
                bounds.include(V3::select(live, bone.tip(), root));
                thickest = thickest.max(L::select(live, bone.radius, pack.zero));
            }
            (pose.bounds, pose.thickest) = (bounds, thickest);
        });
    }

    /// Takes the last free pose along in the lanes whose root teleported.
    pub(super) fn carry(&mut self, pack: &Pack<L>) {
        let (carry, pose) = (Carry::of_pack(pack), &mut self.free[1]);
        for bone in &mut pose.bones {
            bone.origin = V3::select(pack.jumped, carry.point(bone.origin), bone.origin);
            bone.axis = V3::select(pack.jumped, carry.vector(bone.axis), bone.axis);
            bone.keyed = V3::select(pack.jumped, carry.vector(bone.keyed), bone.keyed);
            bone.side = V3::select(pack.jumped, carry.vector(bone.side), bone.side);
        }
        let root = pose.bones[0].origin;
        pose.bounds = Bounds::of(root);
        for (bone, &live) in pose.bones.iter().zip(&pack.live) {
            pose.bounds.include(V3::select(live, bone.origin, root));
            pose.bounds.include(V3::select(live, bone.tip(), root));
        }
    }

    /// Readies δ to change in this frame.
    pub(super) fn wake(&mut self, pack: &Pack<L>, dt: f64) {
        if std::mem::replace(&mut self.is_awake, true) {
            return;
        }
        let (mut sum, mut count) = (pack.zero, pack.zero);
        for (params, &live) in pack.params.iter().zip(&pack.live) {
            sum += L::select(live, params[Param::Spring], pack.zero);
            count += L::select(live, pack.zero + 1.0, pack.zero);
        }
        let spring = sum / count.at_least(1.0);
        if spring.to_array() != self.decay.spring.to_array() {
            // δ lasts as long as the spring's own lag, but a stiff chain must not snap back.
            let rate = |spring: f64| {
                -REFERENCE_RATE * spring.clamp(DECAY_SPRINGS[0], DECAY_SPRINGS[1]).ln()
            };
            let rates = spring.to_array().map(rate);
            let falls = rates.map(|rate| (-rate * dt).exp());
            self.decay =
                Decay { spring, rate: pack.zero.load(&rates), fall: pack.zero.load(&falls) };
        }
    }

    /// Takes the lanes that touch no collider through the frame, and returns them.
    #[inline(always)]
    pub(super) fn coast(&mut self, pack: &Pack<L>, around: &Surroundings) -> L::Mask {
        // Seen from the root, a body that only travels stands still.
        let root = pack.root_path();
        let shift = root.end - root.start;
        let mut bounds = self.free[1].bounds.union(self.free[0].bounds.moved(shift));
        if self.bent.any() {
            self.wake(pack, around.dt);
            self.trace(pack, around.dt);
            for (BentBone { path: [before, now], .. }, &live) in self.rows.iter().zip(&pack.live) {
                for point in [before.end + shift, now.start, now.end] {
                    bounds.include(V3::select(live & self.bent, point, root.end));
                }
            }
        }
        let threatened = self.threatened(pack, around, bounds);
        if threatened.any() {
            self.wake(pack, around.dt);
        }

        let decaying = self.bent & !threatened;
        if decaying.any() {
            for (row, free) in self.rows.iter_mut().zip(&self.free[1].bones) {
                let spin = row.bend.decayed(self.decay.fall, around.dt).spin;
                row.bend = Bend {
                    offset: V3::select(decaying, row.axes[1] - free.axis, row.bend.offset),
                    spin: V3::select(decaying, spin, row.bend.spin),
                };
            }
        }
        !threatened
    }

    /// The lanes that may touch a collider during the frame, which they spend within `bounds`.
    #[inline(always)]
    fn threatened(&self, pack: &Pack<L>, around: &Surroundings, bounds: Bounds<L>) -> L::Mask {
        let ([before, now], root, reach) = (&self.free, pack.root_path(), bounds.diagonal());
        let mut threatened = pack.zero.no_lanes();
        for (collider, &hits) in around.colliders.iter().zip(&pack.hits) {
            let margin = now.thickest + collider.travel(root, reach);
            let near = hits & bounds.gap(&collider.now).less(margin);
            for (row, bone) in now.bones.iter().enumerate().rev() {
                if !(near & !threatened).any() {
                    break;
                }
                let [from, to] = match self.bent.any() {
                    true => self.rows[row].path,
                    false => [before.bones[row].segment(), bone.segment()],
                };
                let may_touch = collider.approach(from, to).least_gap().less(bone.radius);
                threatened = threatened | (near & pack.live[row] & may_touch);
            }
        }
        threatened
    }

    /// Fills each row's path.
    #[inline(always)]
    fn trace(&mut self, pack: &Pack<L>, dt: f64) {
        for (index, &parent) in pack.parents.iter().enumerate() {
            let row = &self.rows[index];
            let bends = [row.bend, row.bend.decayed(self.decay.fall, dt)];
            for (end, FreePose { bones, .. }) in self.free.iter().enumerate() {
                let free = &bones[index];
                let (axis, mut start) = (bends[end].axis(free.axis), free.origin);
                if let Some(parent) = parent {
                    let (row, parent) = (&self.rows[parent], &bones[parent]);
                    start = row.path[end].end;
                    let fork = free.origin - parent.tip();
                    let is_fork = parent.is_fork(fork);
                    if is_fork.any() {
                        let carried = start + fork.swung(parent.axis, row.axes[end]);
                        start = V3::select(is_fork, carried, start);
                    }
                }
                let origin = V3::select(self.bent, start, free.origin);
                let axis = V3::select(self.bent, axis, free.axis);
                self.rows[index].axes[end] = axis;
                self.rows[index].path[end] = Free { origin, axis, ..*free }.segment();
            }
        }
    }

    /// Ends the frame: turns the free pose in [`Pack::solved`] by δ.
    ///
    /// Each bone takes the shortest arc, which rolls wildly near a half turn. So it rolls only so
    /// far in the `seconds` since the last frame, and the less the farther it is turned. They are
    /// infinite on a first frame, and 0 on one that is only resumed.
    pub(super) fn publish(&mut self, pack: &mut Pack<L>, seconds: f64) {
        if !std::mem::take(&mut self.is_awake) {
            return;
        }
        wide!(pack, {
            let mut size = pack.zero;
            for (BentBone { bend, .. }, &live) in self.rows.iter().zip(&pack.live) {
                let own = bend.offset.length_squared()
                    + bend.spin.length_squared() * (SPIN_SECONDS * SPIN_SECONDS);
                size = size.max(L::select(live, own, pack.zero));
            }
            self.bent = size.above(NEGLIGIBLE_BEND * NEGLIGIBLE_BEND);
            self.straighten(!self.bent);
            if self.bent.any() {
                let most = ROLL_RATE * seconds;
                for (solved, row) in pack.solved.iter_mut().zip(&mut self.rows) {
                    let axis = solved.frame.to_local(row.bend.axis(solved.frame.axis));
                    let shortest = Frame::identity(pack.zero).aimed(axis);
                    let most = (axis.x + 1.0).at_most(1.0) * most;
                    let (moved, mut turn) = (shortest.side - row.turn.side, shortest);
                    // A side that has moved by under half of that cannot have rolled too far.
                    let is_far = (most * most * 0.25).less(moved.length_squared());
                    if is_far.any() {
                        cold_path();
                        turn = Frame::select(is_far, restrained(row.turn, shortest, most).0, turn);
                    }
                    solved.frame = Frame::select(self.bent, solved.frame.then(turn), solved.frame);
                    if seconds > 0.0 {
                        row.turn = Frame::select(self.bent, turn, row.turn);
                    }
                }
                pack.hold_solved(self.bent);
                pack.place_joints();
            }
        });
    }

    #[inline(always)]
    pub(super) fn straighten(&mut self, lanes: L::Mask) {
        let zero = Vec3::ZERO.splat(self.decay.rate);
        for BentBone { bend, turn, .. } in &mut self.rows {
            *turn = Frame::select(lanes, Frame::identity(self.decay.rate), *turn);
            bend.offset = V3::select(lanes, zero, bend.offset);
            bend.spin = V3::select(lanes, zero, bend.spin);
        }
    }

    pub(super) fn visit(&mut self, pack: &Pack<L>, visitor: &mut Visitor) {
        for (index, row) in self.rows.iter_mut().enumerate() {
            visitor.lanes(pack, index, Quantity::Direction, &mut row.bend.offset);
            visitor.lanes(pack, index, Quantity::Spin, &mut row.bend.spin);
            visitor.lanes(pack, index, Quantity::Numbers, &mut row.turn.axis);
            visitor.lanes(pack, index, Quantity::Numbers, &mut row.turn.side);
        }
    }
}
