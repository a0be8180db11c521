//! Meshes that joints deform.
//!
//! A host hands over each as a [`Skin`]. The skeleton merges them into one [`Surface`], which is
//! all that the rest of the library sees. The part of it that chains carry is a [`Sheet`], and the
//! part that belongs to one of the body's joints is its [`Flesh`].

mod flesh;
mod memo;
mod parts;
mod picture;
mod reshape;
mod sheet;
mod surface;
mod thin;
mod tree;

use std::fmt;
use std::sync::OnceLock;

use glam::DVec3;

pub(crate) use self::flesh::{Crossing, Flesh, PosedFlesh};
use self::memo::Memo;
pub(crate) use self::parts::{CLOTH_SHARE, PartedNode, Parts};
pub(crate) use self::sheet::{PosedSheet, Sheet};
pub(crate) use self::surface::{Influence, Surface, Vertex};
use crate::{Error, Matrix, Result};

/// A coordinate, a weight or a value of a matrix beyond this is a fault, and no model's.
const MAX_VALUE: f64 = 1e15;

/// What has been made of a skeleton's skins. Its copies and their worlds share this, so that many
/// clips, or many solves of one, pay for it once.
#[derive(Debug, Default)]
pub(crate) struct SkinCache {
    pub merged: OnceLock<Surface>,
    /// That surface on the slots of a pose, given the node in each slot.
    pub on_slots: Memo<Vec<usize>, Surface>,
    pub parts: Memo<Vec<PartedNode>, Parts>,
}

/// A mesh that joints deform, for [`Skeleton::add_skin`](crate::Skeleton::add_skin).
///
/// A vertex is at Σ weight · joint's world matrix · inverse bind matrix · vertex ÷ Σ weight.
#[derive(Clone)]
pub struct Skin {
    name: String,
    vertices: Vec<DVec3>,
    triangles: Vec<[u32; 3]>,
    joints: Vec<SkinJoint>,
    /// By vertex, and none is zero.
    weights: Vec<SkinWeight>,
}

/// A node that deforms a [`Skin`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SkinJoint {
    /// An index into the skeleton.
    pub node: usize,
    /// From the space of the vertices to the node's own. It may scale and mirror.
    pub inverse_bind: Matrix,
}

/// How much one joint moves one vertex of a [`Skin`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SkinWeight {
    /// An index into the skin's vertices.
    pub vertex: u32,
    /// An index into the skin's joints.
    pub joint: u32,
    /// A vertex's weights need not sum to 1.
    pub weight: f64,
}

impl Skin {
    /// The most vertices of all the skins of a skeleton.
    pub const MAX_VERTICES: usize = 4_000_000;
    /// The most triangles of one skin.
    pub const MAX_TRIANGLES: usize = 8_000_000;
    /// The most weights of one skin.
    pub const MAX_WEIGHTS: usize = 32_000_000;

    /// Checks a mesh and copies it. `name` is for messages.
    ///
    /// The weights may come in any order, and any number to a vertex. A vertex with none is left
    /// out, and so are a loose vertex among triangles and a triangle with no area.
    pub fn new(
        name: &str,
        vertices: &[[f64; 3]],
        triangles: &[[u32; 3]],
        joints: &[SkinJoint],
        weights: &[SkinWeight],
    ) -> Result<Self> {
        Self::check_size(name, vertices.len(), triangles.len(), joints.len(), weights.len())?;
        check_values(vertices, triangles, joints, weights)
            .map_err(|fault| Error::argument(format!("mesh \"{name}\": {fault}")))?;
        let mut weights: Vec<_> = weights.iter().filter(|w| w.weight != 0.0).copied().collect();
        weights.sort_by_key(|weight| weight.vertex);
        Ok(Self {
            name: name.to_owned(),
            vertices: vertices.iter().copied().map(DVec3::from).collect(),
            triangles: triangles.to_vec(),
            joints: joints.to_vec(),
            weights,
        })
    }

    pub(crate) fn check_size(
        name: &str,
        vertices: usize,
        triangles: usize,
        joints: usize,
        weights: usize,
    ) -> Result<()> {
        let sizes = [
            ("vertices", vertices, Self::MAX_VERTICES),
            ("triangles", triangles, Self::MAX_TRIANGLES),
            ("joints", joints, crate::Skeleton::MAX_NODES),
            ("weights", weights, Self::MAX_WEIGHTS),
        ];
        match sizes.into_iter().find(|(_, count, limit)| count > limit) {
            Some((what, count, limit)) => Err(Error::limit(format!(
                "mesh \"{name}\" has {count} {what}, which exceeds the limit of {limit}"
            ))),
            None => Ok(()),
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn vertex_count(&self) -> usize {
        self.vertices.len()
    }

    pub(crate) fn joints(&self) -> &[SkinJoint] {
        &self.joints
    }
}

impl fmt::Debug for Skin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Skin")
            .field("name", &self.name)
            .field("vertices", &self.vertices.len())
            .field("triangles", &self.triangles.len())
            .field("joints", &self.joints.len())
            .finish_non_exhaustive()
    }
}

fn check_values(
    vertices: &[[f64; 3]],
    triangles: &[[u32; 3]],
    joints: &[SkinJoint],
    weights: &[SkinWeight],
) -> Result<(), String> {
    let unsound =
        |values: &[f64]| values.iter().copied().find(|v| v.is_nan() || v.abs() > MAX_VALUE);
    let (vertex_count, joint_count) = (vertices.len(), joints.len());
    for (index, vertex) in vertices.iter().enumerate() {
        if let Some(value) = unsound(vertex) {
            return Err(format!("vertex {index} holds {value:e}"));
        }
    }
    for (index, triangle) in triangles.iter().enumerate() {
        if let Some(corner) = triangle.iter().find(|&&corner| corner as usize >= vertex_count) {
            return Err(format!("triangle {index} uses vertex {corner}, of {vertex_count}"));
        }
    }
    for (index, joint) in joints.iter().enumerate() {
        if let Some(value) = unsound(&joint.inverse_bind) {
            return Err(format!("the bind matrix of joint {index} holds {value:e}"));
        }
    }
    for &SkinWeight { vertex, joint, weight } in weights {
        if vertex as usize >= vertex_count {
            return Err(format!("a weight is for vertex {vertex}, of {vertex_count}"));
        }
        if joint as usize >= joint_count {
            return Err(format!(
                "vertex {vertex} has a weight for joint {joint}, of {joint_count}"
            ));
        }
        if unsound(&[weight]).is_some() {
            return Err(format!("vertex {vertex} has a weight of {weight:e}"));
        }
    }
    Ok(())
}
