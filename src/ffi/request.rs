//! A bake as the hosts ask for it: a setup, and then the facts that only a host knows.

use libc::c_char;

use super::channel_types::{spc_channel_node, spc_transform};
use super::channels::read_nodes;
use super::entries::to_c_scope;
use super::guard::{Failure, Outcome, guard};
use super::names::to_node;
use super::pointers::{
    ArrayOut, Out, SizedStruct, array, document, json_text, text, to_c_index, value,
};
use super::poses::Matrices;
use super::registry::with_world;
use super::{spc_status, spc_world};
use crate::channels::Locks;
use crate::{Facts, NamedNode, Result, Setup};

/// The channels that `spc_world_set_locks` can lock.
///
/// A rotation's are Euler angles, or components of a quaternion or an axis. A quaternion's keys are
/// of unit length, and hold the locked components only in proportion to each other.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum spc_lock {
    /// The translation along X.
    SPC_LOCK_TRANSLATE_X = 1,
    /// The translation along Y.
    SPC_LOCK_TRANSLATE_Y = 2,
    /// The translation along Z.
    SPC_LOCK_TRANSLATE_Z = 4,
    /// The rotation about X.
    SPC_LOCK_ROTATE_X = 8,
    /// The rotation about Y.
    SPC_LOCK_ROTATE_Y = 16,
    /// The rotation about Z.
    SPC_LOCK_ROTATE_Z = 32,
}

/// A chain's joint, or the node of a collider, wind or explosion.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct spc_named_node {
    /// `sizeof(spc_named_node)`.
    pub size: u32,
    /// The node's index, as it was added.
    pub node: i32,
    /// The `spc_scope` of the entry that names it.
    pub scope: i32,
    /// The index of that entry.
    pub entry: i32,
    /// The chain that it is a joint of, counted as in the report, or SPC_NONE.
    pub chain: i32,
}

// SAFETY: it is `repr(C)`, begins with its size, and holds only numbers.
unsafe impl SizedStruct for spc_named_node {
    const NAME: &str = "spc_named_node";
}

impl From<NamedNode> for spc_named_node {
    fn from(named: NamedNode) -> Self {
        Self {
            size: Self::SIZE,
            node: to_c_index(named.node),
            scope: to_c_scope(named.scope),
            entry: to_c_index(named.entry),
            chain: to_c_index(named.chain),
        }
    }
}

/// The frames that a request needs. Pose i belongs to frame `first_frame + i` of the scene.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct spc_range {
    /// `sizeof(spc_range)`.
    pub size: u32,
    /// How many frames to sample.
    pub frames: i32,
    /// How many of those, at the start, are solved but not keyed.
    pub lead_in: i32,
    /// How many frames after the lead-in get keys.
    pub keyed: i32,
    /// How many frames just before the keyed ones those are joined to.
    pub joined_before: i32,
    /// How many frames just after the keyed ones those are joined to.
    pub joined_after: i32,
    /// The first frame to sample.
    pub first_frame: f64,
}

// SAFETY: it is `repr(C)`, begins with its size, and holds only numbers.
unsafe impl SizedStruct for spc_range {
    const NAME: &str = "spc_range";
}

/// Replaces the world's setup, to be baked as the hosts and the command line would.
///
/// A part of the scene's range then gets a lead-in and is joined to the animation beside it, and
/// a chain of one joint gets a bone. Earlier facts are dropped. Names are looked up at first use,
/// so give the new facts before that. `spc_world_load_setup` keeps them for a changed setup.
///
/// `json` is `size` bytes of UTF-8 or UTF-16, with no closing zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spc_world_request(
    world: spc_world,
    json: *const c_char,
    size: usize,
) -> spc_status {
    guard(|| {
        // SAFETY: the pointer rule.
        let setup = Setup::from_json(unsafe { document(json, size, "json") }?)?;
        with_world(world, |state| {
            state.request(setup);
            Ok(())
        })
    })
}

/// Copies the nodes that facts can be about: the joints of each chain, root first, and then the
/// nodes of colliders and forces. It needs no facts, and fails only for a fault in the joints.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spc_world_get_named_nodes(
    world: spc_world,
    nodes: *mut spc_named_node,
    capacity: usize,
    count: *mut usize,
) -> spc_status {
    guard(|| {
        // SAFETY: the pointer rule.
        let out = unsafe { ArrayOut::sized(nodes, capacity, count, "nodes") }?;
        with_world(world, |state| {
            out.write(state.setup().named_nodes(state.skeleton())?.into_iter().map(Into::into))
        })
    })
}

fn add_fact(
    world: spc_world,
    node: i32,
    add: impl FnOnce(&mut Facts, usize) -> Result<()>,
) -> Outcome {
    with_world(world, |state| {
        let node = to_node(state.skeleton(), node)?;
        Ok(state.add_fact(|facts| add(facts, node))?)
    })
}

/// A fact: the X, Y and Z of the end of a node's own bone, in its space. Zero says it has none.
///
/// A chain of one joint takes this bone, and so does a leaf whose `tip` is "own". With no word,
/// the bone carries on from the joint's parent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spc_world_set_tip(
    world: spc_world,
    node: i32,
    tip: *const f64,
) -> spc_status {
    guard(|| {
        // SAFETY: the pointer rule.
        let tip = unsafe { value(tip.cast(), "tip") }?;
        add_fact(world, node, |facts, node| facts.set_tip(node, tip))
    })
}

/// A fact: a joint's locked channels, which keep their values while the rest is baked.
///
/// `locks` is a sum of `spc_lock` bits. `channels` and its `transforms` say how the node is keyed, as
/// for `spc_world_bake_keys`; its place in the pose is not read. Where one axis is free, give the
/// joint's tip too, which tells a hinge from a control that only twists and moves.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spc_world_set_locks(
    world: spc_world,
    node: i32,
    locks: i32,
    channels: *const spc_channel_node,
    transforms: *const spc_transform,
    transform_count: usize,
) -> spc_status {
    guard(|| {
        // SAFETY: the pointer rule.
        let channels = unsafe { read_nodes(channels, 1, transforms, transform_count) }?;
        if !(0..2 * spc_lock::SPC_LOCK_ROTATE_Z as i32).contains(&locks) {
            return Err(Failure::argument(format!("locks cannot be {locks}")));
        }
        let axes = |x: spc_lock| [0, 1, 2].map(|axis| locks & (x as i32) << axis != 0);
        let locks =
            Locks::new(axes(spc_lock::SPC_LOCK_TRANSLATE_X), axes(spc_lock::SPC_LOCK_ROTATE_X));
        add_fact(world, node, |facts, node| facts.set_locks(node, locks, &channels[0]))
    })
}

/// A fact: the settings that an object holds itself, such as `{"shape": "sphere", "radius": 2}`.
///
/// They fill in what a collider, wind or explosion on that node leaves out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spc_world_set_object(
    world: spc_world,
    node: i32,
    json: *const c_char,
) -> spc_status {
    guard(|| {
        // SAFETY: the pointer rule.
        let json = unsafe { json_text(json, "json") }?;
        add_fact(world, node, |facts, node| facts.set_object(node, json))
    })
}

/// A fact: a setting that is animated on a node, with a value for each frame from `first_frame`.
///
/// `key` is the setting's `curve` in the settings table. It overrides the setup for a collider,
/// wind or explosion on the node, and for a link whose first joint the node is. On a chain's root
/// it does for every chain of that entry whose root has no such curve itself. `"blend"` is for the
/// root's own chain alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spc_world_set_curve(
    world: spc_world,
    node: i32,
    key: *const c_char,
    first_frame: f64,
    values: *const f64,
    count: usize,
) -> spc_status {
    guard(|| {
        // SAFETY: the pointer rule.
        let (key, values) = unsafe { (text(key, "key")?, array(values, count, "values")?) };
        add_fact(world, node, |facts, node| facts.set_curve(node, key, first_frame, &values))
    })
}

/// A fact: the chains hold an earlier bake on these frames, which a range beside it joins.
#[unsafe(no_mangle)]
pub extern "C" fn spc_world_add_baked(
    world: spc_world,
    first_frame: f64,
    last_frame: f64,
) -> spc_status {
    guard(|| {
        let add = |facts: &mut Facts| facts.add_baked(first_frame, last_frame);
        with_world(world, |state| Ok(state.add_fact(add)?))
    })
}

/// Gives the frames that a bake needs. Of all facts, only `spc_world_add_baked` changes them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spc_world_get_range(
    world: spc_world,
    range: *mut spc_range,
) -> spc_status {
    guard(|| {
        // SAFETY: the pointer rule.
        let out = unsafe { Out::sized(range, "range") }?;
        let timeline = with_world(world, |state| Ok(state.timeline()?))?;
        out.write(spc_range {
            size: spc_range::SIZE,
            frames: to_c_index(timeline.frames),
            lead_in: to_c_index(timeline.lead_in),
            keyed: to_c_index(timeline.keyed().len()),
            joined_before: to_c_index(timeline.joined_before),
            joined_after: to_c_index(timeline.joined_after),
            first_frame: timeline.first_frame,
        });
        Ok(())
    })
}

/// Gives what the scene plays on the joined frames, a pose for each, where an earlier bake makes
/// that differ from the input.
///
/// Call it after the last fact. They are kept until the pose's nodes or the range change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spc_world_set_neighbours(
    world: spc_world,
    poses: *const f64,
    poses_count: usize,
    poses_stride: usize,
) -> spc_status {
    guard(|| {
        // SAFETY: the pointer rule.
        let poses = unsafe { Matrices::new(poses, poses_count, poses_stride, "poses") }?;
        with_world(world, |state| {
            let world = &mut state.bound()?.world;
            poses.check_count(world.timeline().joined().count(), world.nodes().len())?;
            Ok(world.set_neighbours(&poses.to_vec()?)?)
        })
    })
}
