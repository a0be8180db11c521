//! The host's node hierarchy: names, parents, and the rest pose and skins if it has them.

use std::sync::Arc;

use glam::DMat4;

use crate::affine::IDENTITY;
use crate::skin::{SkinCache, Surface};
use crate::{Error, Matrix, Result, Skin, poses};

/// The nodes that a setup may name, parents first.
#[derive(Clone, Debug, Default)]
pub struct Skeleton {
    nodes: Vec<Node>,
    skins: Vec<Arc<Skin>>,
    /// Replaced when a skin or the rest pose changes.
    skin_cache: Arc<SkinCache>,
}

#[derive(Clone, Debug)]
struct Node {
    name: String,
    parent: Option<usize>,
    depth: usize,
    is_joint: bool,
    rest: Option<Box<Matrix>>,
}

impl Skeleton {
    /// The most nodes that a skeleton may hold.
    pub const MAX_NODES: usize = 200_000;
    /// The most ancestors that a node may have.
    pub const MAX_DEPTH: usize = 2_000;

    /// An empty skeleton.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a joint under `parent` and returns its index. Indices count up from 0, and names
    /// may repeat.
    pub fn add_joint(&mut self, name: &str, parent: Option<usize>) -> Result<usize> {
        self.add(name, parent, true)
    }

    /// Adds a node that is not a bone, such as a group, a mesh or a collider.
    ///
    /// A chain given by its `root` carries such a node along and never turns it. A chain that
    /// names the node in `joints` does turn it.
    pub fn add_prop(&mut self, name: &str, parent: Option<usize>) -> Result<usize> {
        self.add(name, parent, false)
    }

    fn add(&mut self, name: &str, parent: Option<usize>, is_joint: bool) -> Result<usize> {
        if self.len() == Self::MAX_NODES {
            let limit = Self::MAX_NODES;
            return Err(Error::limit(format!(
                "node \"{name}\" exceeds the limit of {limit} nodes"
            )));
        }
        let depth = match parent {
            None => 0,
            Some(parent) if parent < self.len() => self.nodes[parent].depth + 1,
            Some(parent) => {
                return Err(Error::argument(format!(
                    "node \"{name}\" has parent {parent}, which has not been added"
                )));
            }
        };
        if depth > Self::MAX_DEPTH {
            let limit = Self::MAX_DEPTH;
            return Err(Error::limit(format!(
                "node \"{name}\" exceeds the depth limit of {limit}"
            )));
        }
        self.nodes.push(Node { name: name.to_owned(), parent, depth, is_joint, rest: None });
        Ok(self.len() - 1)
    }

    /// Gives a node its world matrix in the rest pose, such as the bind pose or a T-pose.
    ///
    /// That pose tells which colliders belong inside a ring of chains, and which outside. It is
    /// optional, also for single nodes: a prop rides on its parent, which then joins the pose, and
    /// what else is missing is worked out from the first pose.
    pub fn set_rest(&mut self, node: usize, matrix: &Matrix) -> Result<()> {
        let Some(Node { name, rest, .. }) = self.nodes.get_mut(node) else {
            return Err(Error::argument(format!("node {node} has not been added")));
        };
        poses::check_rest(name, matrix)?;
        *rest = Some(Box::new(*matrix));
        self.skin_cache = Arc::default();
        Ok(())
    }

    /// Adds a mesh whose joints have been added: a body, a garment, or both in one.
    ///
    /// A joint that has no [rest matrix](Self::set_rest) takes the one that it was bound in.
    pub fn add_skin(&mut self, skin: Skin) -> Result<()> {
        let (name, limit) = (skin.name(), Skin::MAX_VERTICES);
        if let Some(joint) = skin.joints().iter().find(|joint| joint.node >= self.len()) {
            let node = joint.node;
            let message =
                format!("mesh \"{name}\" is bound to node {node}, which has not been added");
            return Err(Error::argument(message));
        }
        let before: usize = self.skins.iter().map(|skin| skin.vertex_count()).sum();
        if before + skin.vertex_count() > limit {
            let message =
                format!("with mesh \"{name}\", the skins exceed the limit of {limit} vertices");
            return Err(Error::limit(message));
        }
        for joint in skin.joints() {
            let inverse = DMat4::from_cols_array(&joint.inverse_bind);
            if self.rest(joint.node).is_none() && inverse.determinant() != 0.0 {
                // A joint that was bound at next to no scale does without.
                self.set_rest(joint.node, &inverse.inverse().to_cols_array()).ok();
            }
        }
        self.skins.push(Arc::new(skin));
        self.skin_cache = Arc::default();
        Ok(())
    }

    /// All the skins as one mesh, which is empty if there are none.
    pub(crate) fn surface(&self) -> &Surface {
        let rest = |node: usize| *self.rest(node).unwrap_or(&IDENTITY);
        self.skin_cache.merged.get_or_init(|| Surface::merge(&self.skins, rest))
    }

    pub(crate) fn skin_cache(&self) -> &Arc<SkinCache> {
        &self.skin_cache
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// The name of a node. Panics if there is no such node.
    pub fn name(&self, node: usize) -> &str {
        &self.nodes[node].name
    }

    /// The parent of a node. Panics if there is no such node.
    pub fn parent(&self, node: usize) -> Option<usize> {
        self.nodes[node].parent
    }

    /// Drops the nodes from index `len` on.
    pub(crate) fn truncate(&mut self, len: usize) {
        self.nodes.truncate(len);
    }

    pub(crate) fn rest(&self, node: usize) -> Option<&Matrix> {
        self.nodes[node].rest.as_deref()
    }

    pub(crate) fn is_joint(&self, node: usize) -> bool {
        self.nodes[node].is_joint
    }

    /// The parent of a node, then its parent, and so on.
    pub(crate) fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parent(node), |&node| self.parent(node))
    }
}
