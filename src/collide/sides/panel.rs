//! Cloth that hangs before, behind or beside a pair of legs without closing round them.
//!
//! Such a panel encloses nothing, so its limbs are known by their looks: two long capsules that
//! hang side by side from just below its waist. A cape's arms are too far apart for that, and the
//! capsules of its trunk too close together.

use super::roles::{HANGING_COS, RestPose, RestSolid};
use crate::collide::segment::Segment;
use crate::lanes::Vec3;

/// A thigh is at least this many times as long as its radius.
const SLENDER: f64 = 2.5;
/// A hip lies between these depths below the waist, and this near the waist's axis. All three are
/// shares of the thigh's length.
const HIP_DEPTHS: [f64; 2] = [-0.25, 0.75];
const HIP_REACH: f64 = 1.0;
/// The hips are at most this many times as far apart as they would be if the thighs touched.
const WIDEST_STANCE: f64 = 2.0;
/// A flap reaches this share of the way from the middle to each hip.
const FLAP_REACH: f64 = 0.8;
/// It is this many times as wide as it is deep, which a bushy tail is not.
const FLAP_FLATNESS: f64 = 1.5;

/// A capsule that hangs from near the waist.
#[derive(Clone, Copy)]
struct Thigh {
    collider: usize,
    hip: Vec3,
    knee: Vec3,
    radii: [f64; 2],
}

impl Thigh {
    fn length(&self) -> f64 {
        (self.knee - self.hip).length()
    }

    fn is_paired_with(&self, other: &Self) -> bool {
        let [hips, knees] = [self.hip - other.hip, self.knee - other.knee].map(Vec3::length);
        let touching = |end: usize| self.radii[end] + other.radii[end];
        hips < self.length().min(other.length()).min(WIDEST_STANCE * touching(0))
            && knees > touching(1)
    }
}

impl RestPose {
    /// The colliders of the two thighs that the chains hang over, if there are such.
    pub(crate) fn thighs(&self) -> Option<[usize; 2]> {
        Some(self.pair()?.map(|thigh| thigh.collider))
    }

    /// Whether the mesh of a lone chain, at these `points`, is a sheet across both thighs.
    pub(crate) fn is_flap(&self, points: impl Iterator<Item = Vec3> + Clone) -> bool {
        let Some([left, right]) = self.pair() else { return false };
        let (middle, half) = (left.hip.lerp(right.hip, 0.5), (right.hip - left.hip) * 0.5);
        let extent = |way: Vec3| {
            let along = points.clone().map(|point| (point - middle).dot(way.unit_or(Vec3::ZERO)));
            along.fold([f64::MAX, f64::MIN], |[least, most], at| [least.min(at), most.max(at)])
        };
        let ([from, to], [back, front]) = (extent(half), extent(half.cross(self.frame().axis)));
        (-from).min(to) > FLAP_REACH * half.length() && to - from > FLAP_FLATNESS * (front - back)
    }

    fn pair(&self) -> Option<[Thigh; 2]> {
        let (waist, down) = (self.waist(), self.frame().axis);
        let thigh = |(collider, solid): (usize, &Option<RestSolid>)| {
            let solid = solid.as_ref()?.solid;
            let (Segment { start, end }, [first, second]) = (solid.axis()?, solid.end_radii());
            let thigh = if (end - start).dot(down) > 0.0 {
                Thigh { collider, hip: start, knee: end, radii: [first, second] }
            } else {
                Thigh { collider, hip: end, knee: start, radii: [second, first] }
            };
            let (length, offset) = (thigh.length(), thigh.hip - waist);
            let is_thigh = (thigh.knee - thigh.hip).dot(down) > HANGING_COS * length
                && length > SLENDER * solid.radius()
                && (HIP_DEPTHS[0]..HIP_DEPTHS[1]).contains(&(offset.dot(down) / length))
                && offset.reject(down).length() < HIP_REACH * length;
            is_thigh.then_some(thigh)
        };
        let thighs: Vec<Thigh> = self.solids.iter().enumerate().filter_map(thigh).collect();
        thighs.iter().enumerate().find_map(|(index, &first)| {
            Some([first, *thighs[index + 1..].iter().find(|other| first.is_paired_with(other))?])
        })
    }
}
