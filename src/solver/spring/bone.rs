//! One step of one spring bone, in three parts: find the target, trail it, and twist.

use super::flip::Swings;
use super::inertia::Inertia;
use super::swing::{flexed_length, limit, swing};
use crate::lanes::{Frame, Lanes, Mask, V3, wide};
use crate::setup::plan::Param;
use crate::solver::delay::{Delay, REFERENCE_RATE};
use crate::solver::twist::Roll;
use crate::solver::{Bone, Forces, Pack, Params, Quantity, Target, Visitor};

/// What a row of bones aims at in one step. It is of no use once the next row begins.
#[derive(Clone, Copy, Debug)]
pub(super) struct Aim<L> {
    /// O, the joint under its solved parent.
    pub origin: V3<L>,
    /// The keyed frame under the solved parent.
    pub keyed: Frame<L>,
    /// The keyed length.
    pub length: L,
    /// T − O. Every effect is an offset of this, so effects add up.
    pub target: V3<L>,
    /// The direction after the swing.
    axis: V3<L>,
}

impl<L: Lanes> Aim<L> {
    /// Hangs a bone under its solved parent, and aims it at its keyed tip.
    #[inline(always)]
    pub(super) fn new(keyed: &Target<L>, parent: Option<&Bone<L>>) -> Self {
        let (Bone { origin, frame, .. }, length) = (keyed.under(parent), keyed.length);
        Self { origin, keyed: frame, length, target: frame.axis * length, axis: frame.axis }
    }

    /// As if it had been `keyed` so.
    #[inline(always)]
    pub(super) fn along(self, keyed: Frame<L>) -> Self {
        Self { keyed, ..self }
    }

    #[inline(always)]
    pub(super) fn blow(&mut self, forces: &Forces) {
        self.target += forces.at(self.origin + self.target) * self.length;
    }

    /// Takes the nearest direction that a row's hinges and its `limit` allow.
    ///
    /// A swing across the hinge comes off first, so that it uses up none of the limit.
    #[cold]
    #[inline(never)]
    fn restrain(&mut self, pack: &Pack<L>, row: usize) {
        self.hinge(pack, row);
        if pack.features.limit {
            wide!(pack, self.axis = limit(self.axis, self.keyed.axis, pack.params[row].limit_cos));
            self.hinge(pack, row);
        }
    }

    fn hinge(&mut self, pack: &Pack<L>, row: usize) {
        for (lane, restraint) in pack.restraints_in(row) {
            let held = restraint.hold_direction(self.keyed.lane(lane), self.axis.lane(lane));
            self.axis.set_lane(lane, held);
        }
    }
}

/// What a row of spring bones hands from one step to the next.
#[derive(Clone, Copy, Debug)]
pub(super) struct SpringBone<L> {
    /// The solved tip.
    pub tip: V3<L>,
    /// P, the solved tip 1/30 s ago.
    delayed_tip: V3<L>,
    roll: Roll<L>,
    stretch: L,
    inertia: Inertia<L>,
}

impl<L: Lanes> SpringBone<L> {
    #[inline(always)]
    pub(super) fn at_rest(aim: &Aim<L>) -> Self {
        let tip = aim.keyed.axis.madd(aim.length, aim.origin);
        Self {
            tip,
            delayed_tip: tip,
            roll: Roll::at_rest(aim.keyed),
            stretch: aim.length.splat(1.0),
            inertia: Inertia::at_rest(aim.length),
        }
    }

    /// Gives a bone that has its origin the rest of its pose.
    #[inline(always)]
    pub(super) fn pose(&self, bone: &mut Bone<L>) {
        (bone.frame, bone.stretch) = (self.roll.frame, self.stretch);
    }

    /// The tip's mean velocity over the last 1/30 s.
    pub(super) fn velocity(&self) -> V3<L> {
        (self.tip - self.delayed_tip).scale(REFERENCE_RATE)
    }

    /// Moves the bone's history, so that it does not feel that much of its parent's travel.
    #[inline(always)]
    pub(super) fn drift(&mut self, shift: V3<L>) {
        self.tip += shift;
        self.delayed_tip += shift;
    }

    /// Swings and flexes toward the target.
    #[inline(always)]
    pub(super) fn trail(
        &mut self,
        aim: &mut Aim<L>,
        (pack, row): (&Pack<L>, usize),
        delay: Delay<L>,
        swings: Swings<L>,
    ) {
        let (params, features) = (&pack.params[row], pack.features);
        let spring = params[Param::Spring];
        let past = delay.past(self.tip - aim.origin, self.delayed_tip - aim.origin);

        let mut target = aim.target;
        if features.inertia {
            // The new tip's share of the stride lies along the aim, so it can be left out here.
            target += self.inertia.after(-past, params[Param::Inertia], spring, delay).offset();
        }
        let (swung, last) = (swing(target, past, spring), self.roll.frame.axis);
        aim.axis = swings.direction(aim, swung, (past, spring), last, (pack, row));
        if features.restraints {
            aim.restrain(pack, row);
        } else if features.limit {
            aim.axis = limit(aim.axis, aim.keyed.axis, params.limit_cos);
        }
        let axis = aim.axis;

        self.stretch = spring.splat(1.0);
        if features.flex {
            let flex = params[Param::Flex];
            let length = flexed_length(aim.length, axis, past, flex, delay);
            let is_flexing = flex.above(0.0) & aim.length.above(0.0);
            self.stretch = L::select(is_flexing, length / aim.length, self.stretch);
        }
        let bone = axis * (aim.length * self.stretch);
        let delayed = delay.delayed(bone, past);
        (self.tip, self.delayed_tip) = (aim.origin + bone, aim.origin + delayed);
        if features.inertia {
            self.inertia =
                self.inertia.after(bone - delayed, params[Param::Inertia], spring, delay);
        }
    }

    #[inline(always)]
    pub(super) fn twist(&mut self, aim: &Aim<L>, params: &Params<L>, delay: Delay<L>) {
        self.roll.step(aim.axis, aim.keyed, params[Param::Twist], delay);
    }

    /// Takes back as much of the twist as the bone's hinge or locks forbid.
    #[cold]
    #[inline(never)]
    pub(super) fn restrain(&mut self, aim: &Aim<L>, pack: &Pack<L>, row: usize) {
        pack.hold(row, aim.keyed, &mut self.roll.frame);
    }

    /// Puts the masked lanes at rest on their keyed pose.
    #[inline(always)]
    pub(super) fn settle(&mut self, aim: &Aim<L>, mask: L::Mask) {
        if mask.any() {
            let rest = Self::at_rest(aim);
            self.tip = V3::select(mask, rest.tip, self.tip);
            self.delayed_tip = V3::select(mask, rest.tip, self.delayed_tip);
            self.roll = Roll::select(mask, rest.roll, self.roll);
            self.stretch = L::select(mask, rest.stretch, self.stretch);
            self.inertia.stop(mask);
        }
    }

    pub(super) fn visit(&mut self, pack: &Pack<L>, row: usize, visitor: &mut Visitor) {
        visitor.lanes(pack, row, Quantity::Point, &mut self.tip);
        visitor.lanes(pack, row, Quantity::Point, &mut self.delayed_tip);
        visitor.number(pack, row, &mut self.stretch);
        self.roll.visit(pack, row, visitor);
        self.inertia.visit(pack, row, visitor);
    }
}

/// The bones of each pack, by row.
pub(super) type Chains<L> = [Vec<SpringBone<L>>];
