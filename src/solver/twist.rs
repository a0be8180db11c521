//! Twist: the lag of a bone's roll about its own axis. Both solvers use it.

use super::delay::Delay;
use super::{Pack, Quantity, Visitor};
use crate::lanes::{Frame, Lanes, Mask, Real, V3, cold_path};

/// The most that a folded bone rolls in 1/30 s, in radians. Its parent may roll too, and together
/// they must not look like a flip.
const FOLDED_ROLL: f64 = 0.4;

/// A bone's solved frame, and what it remembers of its roll.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Roll<R> {
    pub frame: Frame<R>,
    /// The side 1/30 s ago, carried onto the present axis.
    delayed_side: V3<R>,
    /// 1 while it is catching up after a fold, and otherwise 0.
    is_late: R,
}

impl<R: Real> Roll<R> {
    #[inline(always)]
    pub(crate) fn at_rest(frame: Frame<R>) -> Self {
        Self { frame, delayed_side: frame.side, is_late: frame.side.x.splat(0.0) }
    }

    /// Moves the bone onto the unit vector `axis`.
    ///
    /// ```text
    /// side = unit((1 − twist)·target's side + twist·side 1/30 s ago)
    /// ```
    ///
    /// Both sides are first carried onto the new axis by the shortest arc, so only roll is left
    /// between them, and no axis of the joint or the world is special. That arc swings right round
    /// as a bone passes the opposite of its target, as the end of a rope does when it folds. So a
    /// bone that is over a right angle from its target rolls slowly, until it has caught up.
    #[inline(always)]
    pub(crate) fn step(&mut self, axis: V3<R>, target: Frame<R>, twist: R, delay: Delay<R>) {
        let past = delay.past(self.frame.side, self.delayed_side).carried(self.frame.axis, axis);
        let wanted = target.side.carried(target.axis, axis);
        let mut next = Frame::along(axis, wanted.lerp(past, twist));
        let is_folded = axis.dot(target.axis).below(0.0) | self.is_late.above(0.5);
        if is_folded.any() {
            cold_path();
            let most = delay.share().at_most(1.0) * FOLDED_ROLL;
            let (restrained, is_late) = restrained(self.frame, next, most);
            next = Frame::select(is_folded, restrained, next);
            self.is_late = R::select(is_folded & is_late, most.splat(1.0), most.splat(0.0));
        }
        self.frame = next;
        self.delayed_side = delay.delayed(self.frame.side, past);
    }

    #[inline(always)]
    pub(crate) fn select(mask: R::Mask, if_set: Self, otherwise: Self) -> Self {
        Self {
            frame: Frame::select(mask, if_set.frame, otherwise.frame),
            delayed_side: V3::select(mask, if_set.delayed_side, otherwise.delayed_side),
            is_late: R::select(mask, if_set.is_late, otherwise.is_late),
        }
    }
}

impl<L: Lanes> Roll<L> {
    pub(crate) fn visit(&mut self, pack: &Pack<L>, row: usize, visitor: &mut Visitor) {
        visitor.frame(pack, row, &mut self.frame);
        visitor.lanes(pack, row, Quantity::Direction, &mut self.delayed_side);
        visitor.number(pack, row, &mut self.is_late);
    }
}

/// The `next` frame, rolled from the `last` one by about `most` radians at most, and whether that
/// held it back.
#[inline(always)]
pub(super) fn restrained<R: Real>(last: Frame<R>, next: Frame<R>, most: R) -> (Frame<R>, R::Mask) {
    let carried = last.aimed(next.axis);
    let cos = (most * most + 1.0).inverse_sqrt();
    let is_held = next.side.dot(carried.side).less(cos);
    let tan = R::select(next.side.dot(carried.normal()).below(0.0), -most, most);
    let held = carried.normal().madd(tan, carried.side) * cos;
    (Frame { axis: next.axis, side: V3::select(is_held, held, next.side) }, is_held)
}
