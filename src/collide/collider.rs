//! A solid in motion.

use super::contact::Contact;
use super::segment::Segment;
use super::solid::Solid;
use crate::lanes::{Outlined, Real, Vec3};

/// A solid over one frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Collider {
    pub before: Solid,
    pub now: Solid,
}

impl Collider {
    /// Starts the next frame, or substep, where this one ends.
    #[inline(always)]
    pub(crate) fn move_to(&mut self, solid: Solid) {
        self.before = self.now;
        self.now = solid;
    }

    /// The solid `share` of the way through the frame.
    #[inline(always)]
    pub(crate) fn at(&self, share: f64) -> Solid {
        if share < 1.0 { self.before.lerp(&self.now, share) } else { self.now }
    }

    /// The same as keys play it: a limb turns about its start, and keeps its length.
    pub(crate) fn turned(&self, share: f64) -> Solid {
        let straight = self.at(share);
        let [Some(before), Some(axis), Some(now)] =
            [self.before, straight, self.now].map(|s| s.axis())
        else {
            return straight;
        };
        let [from, to] = [before, now].map(|axis| (axis.end - axis.start).length());
        let length = Real::lerp(from, to, share);
        let end = axis.start + (axis.end - axis.start).unit_or(Vec3::ZERO) * length;
        straight.with_axis(Segment { end, ..axis })
    }

    /// An upper bound on how far the surface moves in the frame, as seen by a chain whose root
    /// goes along `root` and whose bones stay within `reach` of it.
    #[inline(always)]
    pub(crate) fn travel<R: Outlined>(&self, root: Segment<R>, reach: R) -> R {
        match (&self.before, &self.now) {
            (
                Solid::Capsule { axis: from, radius, end_radius }
                | Solid::HollowCapsule { axis: from, radius, end_radius },
                Solid::Capsule { axis: to, radius: to_radius, end_radius: to_end_radius }
                | Solid::HollowCapsule { axis: to, radius: to_radius, end_radius: to_end_radius },
            ) => {
                let shift = root.end - root.start;
                let start = ((to.start - from.start).splat(reach) - shift).length_squared();
                let end = ((to.end - from.end).splat(reach) - shift).length_squared();
                let growth = (to_radius - radius).abs().max((to_end_radius - end_radius).abs());
                start.max(end).sqrt() + growth
            }
            (&Solid::Plane { normal: from, .. }, &Solid::Plane { normal: to, .. }) => {
                let rise = self.now.gap_to_point(root.end) - self.before.gap_to_point(root.start);
                rise.abs() + reach * (to - from).length()
            }
            (Solid::Box(from) | Solid::HollowBox(from), Solid::Box(to) | Solid::HollowBox(to)) => {
                let shift = (to.centre - from.centre).splat(reach) - (root.end - root.start);
                shift.length() + from.corner_travel(to)
            }
            _ => reach.splat(0.0),
        }
    }

    /// How far the surface carries a contact along, leaving out a round one's spin.
    #[inline(always)]
    pub(crate) fn carry(&self, contact: &Contact<f64>) -> Vec3 {
        self.now.point_at(contact.site) - self.before.point_at(contact.site)
    }
}
