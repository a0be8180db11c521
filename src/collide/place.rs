//! A collider's shape, from its nodes' space to the world.

use super::cuboid::Cuboid;
use super::segment::Segment;
use super::solid::Solid;
use crate::Matrix;
use crate::affine::Affine;
use crate::lanes::Vec3;
use crate::setup::plan::ColliderShape;

impl Solid {
    /// A shape at `time`, given the world matrices of its own node and of the one at its far end.
    #[inline(always)]
    pub(crate) fn place(shape: &ColliderShape, [node, to]: [&Matrix; 2], time: f64) -> Self {
        let node = Affine::new(node);
        match shape {
            ColliderShape::Capsule { start, end, radius, end_radius, .. } => {
                let scale = node.largest_scale();
                Self::Capsule {
                    axis: Segment {
                        start: node.point((*start).into()),
                        end: Affine::new(to).point((*end).into()),
                    },
                    radius: radius.at(0.0, time) * scale,
                    end_radius: end_radius.at(0.0, time) * scale,
                }
            }
            ColliderShape::Box { centre, size } => {
                Self::Box(Cuboid::place(&node, (*centre).into(), (*size).into()))
            }
            ColliderShape::Plane { normal, point } => {
                // Two directions in the plane stay in it under any scale, which its normal does
                // not. The carried normal still tells the free side, also in a mirror.
                let normal = Vec3::from(*normal);
                let tangent = normal.perpendicular();
                let across = node.vector(tangent).cross(node.vector(normal.cross(tangent)));
                let outward = node.vector(normal);
                let across = if across.dot(outward) < 0.0 { -across } else { across };
                Self::Plane {
                    point: node.point((*point).into()),
                    normal: across.unit_or(outward.unit_or(normal)),
                }
            }
        }
    }

    /// All that is outside this shape.
    pub(crate) fn hollowed(self) -> Self {
        match self {
            Self::Capsule { axis, radius, end_radius } => {
                Self::HollowCapsule { axis, radius, end_radius }
            }
            Self::Box(cuboid) => Self::HollowBox(cuboid),
            _ => unreachable!("only a capsule or a box takes \"inside\""),
        }
    }
}
