//! The bones, links, colliders and hinges of one pose, for drawing.

use glam::{DQuat, DVec3};

use crate::Matrix;
use crate::bake::{Depths, Element, is_skin_conflict};
use crate::collide::Solid;
use crate::engine::Context;
use crate::lanes::InstructionSet;
use crate::rig::{Exposure, PosedSkin, Rig};

/// What a preview draws for one pose, in world space.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Outline {
    /// Every bone that swings, leaf bones included, chain by chain from the root.
    pub bones: Vec<OutlineBone>,
    /// Every link between two joints.
    pub rungs: Vec<OutlineRung>,
    /// Every collider, in the setup's order.
    pub colliders: Vec<OutlineCollider>,
    /// Every hinge, be it the setup's or one that locks make.
    pub hinges: Vec<OutlineHinge>,
    /// Every place where skin shows enough to be a [conflict](crate::ConflictKind::Skin).
    pub marks: Vec<OutlineMark>,
}

/// One hinge of an [`Outline`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OutlineHinge {
    /// The chain, as an index into [`Report::chains`](crate::Report).
    pub chain: usize,
    /// A short line through the joint, along the axis.
    pub pin: [[f64; 3]; 2],
    /// A line round the fan that the bone may sweep: from the joint to one stop, on to the other,
    /// and back. It is empty if the hinge has no stops, or the outline was not given the keys.
    pub fan: Vec<[f64; 3]>,
}

/// A place in an [`Outline`] where skin shows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OutlineMark {
    /// The chain whose mesh it shows through, as an index into [`Report::chains`](crate::Report).
    pub chain: usize,
    /// A point on the skin.
    pub position: [f64; 3],
    /// How far behind it the mesh is.
    pub depth: f64,
    /// As [`Conflict::fixed`](crate::Conflict).
    pub fixed: bool,
}

/// One bone of an [`Outline`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OutlineBone {
    /// The chain, as an index into [`Report::chains`](crate::Report).
    pub chain: usize,
    /// The joint's position.
    pub start: [f64; 3],
    /// The tip's position.
    pub end: [f64; 3],
    /// The bone's thickness.
    pub radius: f64,
    /// Whether no bone follows this one.
    pub is_leaf: bool,
    /// How deep it is in a collider, as in [`ChainReport::penetration`](crate::ChainReport).
    pub penetration: f64,
}

/// One link of an [`Outline`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OutlineRung {
    /// One end.
    pub start: [f64; 3],
    /// The other end.
    pub end: [f64; 3],
    /// The link's thickness.
    pub radius: f64,
    /// How deep it is in a collider, as in [`ChainReport::penetration`](crate::ChainReport).
    pub penetration: f64,
}

/// One collider of an [`Outline`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OutlineCollider {
    /// Its shape and place.
    pub shape: Shape,
    /// Whether chains are kept in the shape, and not out of it.
    pub inside: bool,
}

/// A collider's shape in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// The hull of two spheres. A sphere has both ends in one place.
    #[non_exhaustive]
    Capsule {
        /// The centre of the first sphere.
        start: [f64; 3],
        /// The centre of the second.
        end: [f64; 3],
        /// The radius of the first.
        radius: f64,
        /// The radius of the second.
        end_radius: f64,
    },
    /// Everything behind a plane.
    #[non_exhaustive]
    Plane {
        /// A point on the plane.
        point: [f64; 3],
        /// The unit normal, which points to the free side.
        normal: [f64; 3],
    },
    /// A box with right angles.
    #[non_exhaustive]
    Box {
        /// Its middle.
        centre: [f64; 3],
        /// From there to the middle of three faces. A corner adds or takes away each of them.
        half_axes: [[f64; 3]; 3],
    },
}

impl Outline {
    /// `input` is the pose that `pose` was solved from, if that is known.
    pub(crate) fn new(
        context: &Context,
        time: f64,
        pose: &[Matrix],
        input: Option<&[Matrix]>,
    ) -> Self {
        let (rig, mut outline) = (&context.rig, Self::default());
        let mut first_bones = Vec::with_capacity(rig.chains.len());
        for (index, chain) in rig.chains.iter().enumerate() {
            let first = outline.bones.len();
            first_bones.push(first);
            for (place, bone) in chain.bones.iter().enumerate() {
                let segment = bone.segment(pose);
                outline.bones.push(OutlineBone {
                    chain: index,
                    start: segment.start.into(),
                    end: segment.end.into(),
                    radius: rig.radius((index, place), pose, time),
                    is_leaf: true,
                    penetration: 0.0,
                });
                outline.hinges.extend(OutlineHinge::new(rig, (index, place), pose, input));
                if let Some(parent) = bone.parent {
                    outline.bones[first + parent].is_leaf = false;
                }
            }
        }
        for (index, link) in rig.links.iter().enumerate() {
            let [start, end] = link.ends.map(|end| end.position(&rig.chains, pose).into());
            let radius = rig.link_radius(index, pose, time);
            outline.rungs.push(OutlineRung { start, end, radius, penetration: 0.0 });
        }
        let solids: Vec<Solid> = rig.solids(pose, time).collect();
        for solid in &solids {
            outline
                .colliders
                .push(OutlineCollider { shape: Shape::new(solid), inside: solid.is_hollow() });
        }

        Depths::new(rig, InstructionSet::Best).measure(rig, time, pose, &solids, &mut |depth| {
            if rig.is_judged_by_skin(depth.element.bone(rig).0) {
                return;
            }
            let deepest = match depth.element {
                Element::Bone { chain, bone } => {
                    &mut outline.bones[first_bones[chain] + bone].penetration
                }
                Element::Link(link) => &mut outline.rungs[link].penetration,
            };
            *deepest = deepest.max(depth.share);
        });
        if let Some(skin) = rig.skin() {
            skin.measure(rig, time, pose, &mut PosedSkin::default(), |exposure| {
                let Exposure { bone: (chain, _), is_fixed: fixed, point, depth, .. } = exposure;
                if is_skin_conflict(context, &exposure) {
                    outline.marks.push(OutlineMark { chain, position: point.into(), depth, fixed });
                }
            });
        }
        outline
    }
}

impl OutlineHinge {
    /// Half a pin, and the radius of a fan, as shares of the bone.
    const PIN: f64 = 0.2;
    const FAN: f64 = 0.5;
    /// The most radians between two points of a fan.
    const STEP: f64 = 0.25;

    fn new(
        rig: &Rig,
        bone: (usize, usize),
        pose: &[Matrix],
        input: Option<&[Matrix]>,
    ) -> Option<Self> {
        let (own, keys) = (&rig.chains[bone.0].bones[bone.1], input.unwrap_or(pose));
        let freedom = rig.freedom(bone, keys)?;
        let hinge = freedom.hinge().filter(|hinge| !hinge.is_rigid())?;
        let carried = rig.turn_above(bone, keys, pose);
        let (axis, keyed) = (carried * hinge.axis, carried * DVec3::from(own.vector(keys)));
        let joint = DVec3::from(own.segment(pose).start);
        let half_pin = axis * (Self::PIN * keyed.length());

        let mut fan = Vec::new();
        if input.is_some() && hinge.has_stops() {
            let [least, most] = hinge.range;
            let steps = ((most - least) / Self::STEP).ceil().max(1.0);
            let rim = (0..=steps as usize).map(|step| {
                let angle = least + (most - least) * step as f64 / steps;
                joint + DQuat::from_axis_angle(axis, angle) * keyed * Self::FAN
            });
            fan.extend([joint].into_iter().chain(rim).chain([joint]).map(<[f64; 3]>::from));
        }
        Some(Self { chain: bone.0, pin: [joint - half_pin, joint + half_pin].map(Into::into), fan })
    }
}

impl Shape {
    fn new(solid: &Solid) -> Self {
        match *solid {
            Solid::Box(cuboid) | Solid::HollowBox(cuboid) => Self::Box {
                centre: cuboid.centre.into(),
                half_axes: cuboid.half_axes().map(Into::into),
            },
            Solid::Capsule { axis, radius, end_radius }
            | Solid::HollowCapsule { axis, radius, end_radius } => {
                Self::Capsule { start: axis.start.into(), end: axis.end.into(), radius, end_radius }
            }
            Solid::Plane { point, normal } => {
                Self::Plane { point: point.into(), normal: normal.into() }
            }
        }
    }
}
