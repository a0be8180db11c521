//! Where Spring Magic's formula has no sound answer.
//!
//! A joint that falls faster than a bone's length a frame overtakes its own tip. P is then behind
//! it, and the blend turns the bone inside out in one step. Motion that is only brisk never comes
//! near these rules, and keeps its very bits.

use super::bone::Aim;
use super::swing::limit;
use super::tuning::{
    KEYED_SNAP, LEAST_LEAD, MOST_SWINGS, OPPOSITE_COS, OPPOSITE_NUDGE, STRAIGHT_FALL,
};
use crate::lanes::{Frame, Lanes, Mask, Real, V3, cold_path};
use crate::solver::Pack;
use crate::solver::delay::REFERENCE_RATE;

/// The cosines of the most that a bone swings in one step: any bone, and one that is overtaken.
#[derive(Clone, Copy, Debug)]
pub(super) struct Swings<L>([L; 2]);

impl<L: Lanes> Swings<L> {
    /// `step` is in seconds.
    #[inline(always)]
    pub(super) fn new(step: f64, like: L) -> Self {
        let share = (step * REFERENCE_RATE).min(1.0);
        let [any, overtaken] = MOST_SWINGS.map(|degrees| (degrees * share).to_radians().cos());
        Self([like.splat(any), like.splat(overtaken)])
    }

    /// The unit direction of a bone's `aim`, given the `past` in it and the `last` direction.
    ///
    /// P may draw the aim back along the bone only to a share of its length, and hardly draws it
    /// aside if the bone falls end on. Otherwise the bone turns over in several steps, unless its
    /// keys snap. A bone of no length is left alone, since it settles anyway.
    #[inline(always)]
    pub(super) fn direction(
        self,
        &Aim { keyed, length, .. }: &Aim<L>,
        mut aim: V3<L>,
        (past, spring): (V3<L>, L),
        last: V3<L>,
        (pack, row): (&Pack<L>, usize),
    ) -> V3<L> {
        let is_shown = length.above(0.0);
        let pull = past * spring;
        let (behind, Self([mut least_cos, overtaken_cos])) = (-pull.dot(last), self);
        // With little spring the target outweighs P, and the aim keeps its lead anyway.
        let lift = (length * LEAST_LEAD - aim.dot(last)).min(behind);
        let is_overtaken = is_shown & lift.above(0.0);
        if is_overtaken.any() {
            cold_path();
            let (sideways, travel) = (last.madd(behind, pull), behind + spring * length);
            let slope_squared = sideways.length_squared() / (travel * travel);
            let straightness = (slope_squared * STRAIGHT_FALL.powi(-2)).complement().at_least(0.0);
            aim = V3::select(is_overtaken, last.madd(lift, aim) - sideways * straightness, aim);
            least_cos = L::select(is_overtaken, overtaken_cos, least_cos);
        }
        let mut axis = aim.unit_or(keyed.axis);
        let is_too_far = is_shown & axis.dot(last).less(least_cos);
        if is_too_far.any() {
            cold_path();
            // The next step is limited by this one, so an error of length would grow.
            let limited = limit(axis, last, least_cos).unit_or(last);
            axis = V3::select(is_too_far & !keys_snap(pack, row), limited, axis);
        }
        unbalanced(axis, keyed)
    }
}

/// The lanes whose keys turn sharply in this frame, down to a `row`. Such a pose is meant.
#[inline(always)]
fn keys_snap<L: Lanes>(pack: &Pack<L>, row: usize) -> L::Mask {
    let mut turn = pack.zero;
    for (before, now) in pack.before[..=row].iter().zip(&pack.now) {
        let (before, now) = (before.frame, now.frame);
        turn += (now.axis - before.axis).length().max((now.side - before.side).length());
    }
    turn.above(KEYED_SNAP)
}

/// Tips over a unit `axis` that points straight away from its `keyed` one. Above a `spring` of 0.5
/// it would balance there for good.
#[inline(always)]
fn unbalanced<R: Real>(axis: V3<R>, keyed: Frame<R>) -> V3<R> {
    let is_opposite = axis.dot(keyed.axis).below(OPPOSITE_COS);
    if !is_opposite.any() {
        return axis;
    }
    cold_path();
    V3::select(is_opposite, (axis + keyed.side.scale(OPPOSITE_NUDGE)).unit_or(axis), axis)
}
