//! What a host knows of its scene, besides names and parents.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec3;
use serde_json::{Map, Value as Json};

use super::entry::Entry;
use super::suggest::quoted;
use super::table::COORDINATE;
use super::value::{Sampled, must_be};
use super::{Scope, limits, syntax, table};
use crate::channels::{LockedNode, Locks, Node};
use crate::scene::check_frame;
use crate::{Error, Result};

/// The curve of `blend` for one root's chain alone. That of the table is for all of its entry.
const OWN_BLEND: &str = "blend";

/// What a host knows of its scene, for [`World::with_facts`](crate::World::with_facts).
///
/// [`Setup::named_nodes`](crate::Setup::named_nodes) says which nodes are worth asking about, and
/// [`Setup::timeline`](crate::Setup::timeline) which frames. A node is an index into the skeleton.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub(super) tips: HashMap<usize, DVec3>,
    pub(super) locks: HashMap<usize, LockedNode>,
    objects: HashMap<usize, Object>,
    curves: HashMap<usize, Vec<(&'static str, Sampled)>>,
    /// The first and last frame of each earlier bake.
    pub(super) baked: Vec<[f64; 2]>,
}

impl Facts {
    /// No facts yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says where a node's own bone ends, in its space. Zero says that it has none.
    ///
    /// A chain of one joint takes this bone, and so does a leaf whose `tip` is `"own"`. With no
    /// word, the bone carries on from the joint's parent.
    pub fn set_tip(&mut self, node: usize, tip: [f64; 3]) -> Result<()> {
        if !tip.iter().all(|value| (COORDINATE[0]..=COORDINATE[1]).contains(value)) {
            return Err(Error::argument(format!("the tip of node {node} cannot be {tip:?}")));
        }
        self.tips.insert(node, tip.into());
        Ok(())
    }

    /// Says which of a joint's channels are locked. They keep their values, and the rest is baked.
    ///
    /// `channels` says how the node is keyed, as for [`World::bake_keys`](crate::World::bake_keys).
    /// Its place in the pose is not read. Where one axis is free, give the joint's
    /// [tip](Self::set_tip) too, which tells a hinge from a control that only twists and moves.
    pub fn set_locks(&mut self, node: usize, locks: Locks, channels: &Node) -> Result<()> {
        let locked = LockedNode::new(locks, channels);
        if !locked.is_finite() {
            return Err(Error::argument(format!("the channels of node {node} are not finite")));
        }
        if locks == Locks::default() {
            self.locks.remove(&node);
        } else {
            self.locks.insert(node, locked);
        }
        Ok(())
    }

    /// Gives the settings that an object holds itself, such as `{"shape": "sphere", "radius": 2}`.
    ///
    /// They fill in what a collider, wind or explosion on that node leaves out.
    pub fn set_object(&mut self, node: usize, json: &str) -> Result<()> {
        self.objects.insert(node, Object::from_json(json)?);
        Ok(())
    }

    /// Gives a setting that is animated on a node, with a value for each frame from `first_frame`.
    ///
    /// `key` is the setting's [`curve`](crate::Setting::curve). It overrides the setup for a
    /// collider, wind or explosion on the node, and for a link whose first joint the node is.
    /// On a chain's root it does for every chain of that entry whose root has no such curve itself.
    /// `"blend"` is for the root's own chain alone.
    pub fn set_curve(
        &mut self,
        node: usize,
        key: &str,
        first_frame: f64,
        values: &[f64],
    ) -> Result<()> {
        let mut names = table::settings().iter().filter_map(|row| row.curve).chain([OWN_BLEND]);
        let Some(key) = names.find(|&name| name == key) else {
            return Err(Error::argument(format!(
                "{} is no setting that takes a curve",
                quoted(key)
            )));
        };
        check_frame(first_frame)?;
        if !(1..=limits::KEYS).contains(&values.len()) || !values.iter().all(|v| v.is_finite()) {
            return Err(Error::argument(format!(
                "the curve of \"{key}\" on node {node} needs 1 to {} finite values",
                limits::KEYS
            )));
        }
        let curves = self.curves.entry(node).or_default();
        curves.retain(|&(name, _)| name != key);
        curves.push((key, Sampled { first_frame, values: Arc::from(values) }));
        Ok(())
    }

    /// Says that the chains hold an earlier bake on these frames, which a range beside it joins.
    pub fn add_baked(&mut self, first_frame: f64, last_frame: f64) -> Result<()> {
        check_frame(first_frame).and(check_frame(last_frame))?;
        if last_frame < first_frame {
            let message = format!("a bake cannot run from frame {first_frame} to {last_frame}");
            return Err(Error::argument(message));
        }
        self.baked.push([first_frame, last_frame]);
        Ok(())
    }

    /// Entry `index` of its list, with what the scene adds because it is on `node`.
    pub(super) fn apply(&self, entry: &Entry, index: usize, node: usize) -> Result<Entry> {
        let mut entry = entry.clone();
        if let Some(object) = self.objects.get(&node) {
            object.fill_in(&mut entry, index)?;
        }
        self.animated(entry, index, &[node])
    }

    /// Entry `index` of its list, with each setting's curve from the first of `nodes` that has it.
    pub(super) fn animated(
        &self,
        mut entry: Entry,
        index: usize,
        nodes: &[usize],
    ) -> Result<Entry> {
        let nodes: Vec<_> = nodes.iter().filter(|&&node| self.has_curves(node)).collect();
        for row in table::rows(entry.scope()) {
            if let Some(curve) = nodes.iter().find_map(|&&node| self.curve(node, row.curve?)) {
                entry.animate(index, row.name, curve)?;
            }
        }
        Ok(entry)
    }

    /// A chain's entry, as it is for the chain of `root` alone.
    pub(super) fn for_root(&self, entry: &Entry, index: usize, root: usize) -> Result<Entry> {
        let mut entry = self.animated(entry.clone(), index, &[root])?;
        if let Some(curve) = self.curve(root, OWN_BLEND) {
            entry.animate(index, "blend", curve)?;
        }
        Ok(entry)
    }

    pub(super) fn has_curves(&self, node: usize) -> bool {
        self.curves.contains_key(&node)
    }

    fn curve(&self, node: usize, key: &str) -> Option<&Sampled> {
        self.curves.get(&node)?.iter().find(|&&(name, _)| name == key).map(|(_, curve)| curve)
    }
}

/// The settings that an object in a scene holds itself.
#[derive(Clone, Debug)]
pub(super) struct Object(Map<String, Json>);

impl Object {
    pub(super) fn from_json(json: &str) -> Result<Self> {
        match syntax::parse(json).map_err(Error::setup)? {
            Json::Object(fields) => Ok(Self(fields)),
            other => {
                Err(Error::setup(format!("an object's keys {}", must_be("an object", &other))))
            }
        }
    }

    /// Sets the keys that entry `index` of its list leaves out, if the object is of its kind.
    pub(super) fn fill_in(&self, entry: &mut Entry, index: usize) -> Result<()> {
        if !self.suits(entry) {
            return Ok(());
        }
        let left_out: Vec<_> = self.0.iter().filter(|(key, _)| entry.get(key).is_none()).collect();
        entry.read(index, left_out.into_iter())
    }

    /// A sphere may carry a wind, or a collider of another shape, and then says nothing of it.
    fn suits(&self, entry: &Entry) -> bool {
        let shape = self.0.get("shape");
        match entry.scope() {
            Scope::Collider => {
                let asked = entry.choice("shape").or(entry.get("to").map(|_| "capsule"));
                // Many a bone is a box, and what gives a radius on one means a capsule.
                let is_round = entry.get("radius").is_some();
                shape.is_some_and(|shape| {
                    asked.map_or(shape != "box" || !is_round, |asked| shape == asked)
                })
            }
            Scope::Wind => shape.is_none(),
            Scope::Explosion => shape.is_none() && !self.0.contains_key("direction"),
            Scope::Top | Scope::Chain | Scope::Link => false,
        }
    }
}
