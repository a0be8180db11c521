//! The two ends of a finished bake, and how another clip takes them over.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use super::join::Side;
use super::local::{Joint, Local, Offset};
use crate::affine::{Affine, matrix_at};
use crate::engine::{Context, State};
use crate::rig::{ChainRig, Layout, Rig};
use crate::{Error, ErrorKind, Loop, Matrix, Result};

/// A solver's state suits a chain whose bones differ by less than this, in length and direction.
const LIKE_BONES: f64 = 0.02;

/// How a clip's chains start and end, as its final keys play them, from
/// [`World::baked_ends`](crate::World::baked_ends).
///
/// Each joint is seen from the one before it, so another clip may meet these anywhere in the
/// world, at any frame rate, and in another file. Joints go by their names.
#[derive(Clone)]
pub struct BakedEnds(Arc<Ends>);

struct Ends {
    context: Arc<Context>,
    /// The first two keyed poses and the last two.
    poses: [Vec<Matrix>; 4],
    /// The solvers' own state at the end, which for a loop is on its first frame.
    state: Option<State>,
}

impl fmt::Debug for BakedEnds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BakedEnds").finish_non_exhaustive()
    }
}

/// Keeps the ends of the poses that pass by.
pub(in crate::bake) struct Recorder {
    /// Which of the keyed frames to keep. A range of one frame has that frame in all four places.
    wanted: [usize; 4],
    poses: [Vec<Matrix>; 4],
    seen: usize,
}

impl Recorder {
    /// For a bake that keys so many `frames`.
    pub(in crate::bake) fn new(frames: usize) -> Self {
        let last = frames.saturating_sub(1);
        let wanted = [0, last.min(1), last.saturating_sub(1), last];
        Self { wanted, poses: Default::default(), seen: 0 }
    }

    /// Takes the next poses that the keys will play, each of `size` matrices.
    pub(in crate::bake) fn record(&mut self, played: &[Matrix], size: usize) {
        for pose in played.chunks_exact(size) {
            for (kept, wanted) in self.poses.iter_mut().zip(self.wanted) {
                if wanted == self.seen {
                    pose.clone_into(kept);
                }
            }
            self.seen += 1;
        }
    }

    pub(in crate::bake) fn finish(self, context: Arc<Context>, state: Option<State>) -> BakedEnds {
        BakedEnds(Arc::new(Ends { context, poses: self.poses, state }))
    }
}

/// A joint where two clips meet.
#[derive(Clone, Copy, Debug)]
pub(super) struct Passage {
    pub local: Local,
    /// Per second.
    pub velocity: Offset,
}

impl BakedEnds {
    pub(crate) fn context(&self) -> Arc<Context> {
        Arc::clone(&self.0.context)
    }

    /// By slot of `layout`, how each joint that both clips bake passes this clip's `side`.
    pub(super) fn passages(&self, side: Side, layout: &Layout) -> Vec<Option<Passage>> {
        let Ends { context, poses: [first, second, before, last], .. } = &*self.0;
        let (at, [from, to]) = match (side, context.clock.looping()) {
            (Side::Start, _) => (first, [first, second]),
            (Side::End, Loop::Open) => (first, [last, first]),
            (Side::End, _) => (last, [before, last]),
        };
        let mut passages = vec![None; layout.nodes.len()];
        for (own, joint) in shared_joints(layout, &context.rig.layout) {
            let step = joint.local(from).zip(joint.local(to)).map(|(from, to)| from.offset_to(&to));
            let velocity = step.unwrap_or(Offset::ZERO) * context.clock.fps;
            passages[own.slot] = joint.local(at).map(|local| Passage { local, velocity });
        }
        passages
    }

    /// Puts the solvers' state at this clip's end into `state`, which is that of `rig` in `pose`.
    /// A chain that this clip bakes in another way keeps its own.
    pub(in crate::bake) fn hand_over(&self, rig: &Rig, pose: &[Matrix], state: &mut State) {
        let Ends { context, poses, state: Some(handed) } = &*self.0 else { return };
        let (source, end) =
            (&context.rig, &poses[if context.clock.cycle.is_some() { 0 } else { 3 }]);
        for (root, twin) in shared_joints(&rig.layout, &source.layout) {
            let (Some(chain), Some(other)) = (rooted_at(rig, root), rooted_at(source, twin)) else {
                continue;
            };
            let (own_values, values) = (&state.0[chain], &handed.0[other]);
            let is_alike = own_values.iter().map(|own| own.0).eq(values.iter().map(|own| own.0))
                && are_alike(&rig.chains[chain], &source.chains[other]);
            if is_alike {
                state.0[chain].clone_from(values);
                let parent = |pose, joint: Joint| Affine::new(matrix_at(pose, joint.base)).rigid();
                state.carry(chain, &parent(end, twin), &parent(pose, root));
            }
        }
    }
}

fn rooted_at(rig: &Rig, joint: Joint) -> Option<usize> {
    rig.layout.nodes[joint.slot].chain.filter(|&chain| rig.layout.root(chain) == joint.slot)
}

fn are_alike(a: &ChainRig, b: &ChainRig) -> bool {
    a.bones.len() == b.bones.len()
        && a.bones.iter().zip(&b.bones).all(|(a, b)| {
            a.parent == b.parent
                && (a.axis - b.axis).length() < LIKE_BONES
                && (a.length - b.length).abs() < LIKE_BONES * a.length
        })
}

/// Each joint of `own` that `other` has too, beside that twin. Joints that share a name are paired
/// in the skeleton's order.
fn shared_joints(own: &Layout, other: &Layout) -> Vec<(Joint, Joint)> {
    fn joints(layout: &Layout) -> Vec<Joint> {
        let chains = 0..layout.plan.chains.len();
        let mut joints: Vec<_> = chains.flat_map(|chain| Joint::all(layout, chain)).collect();
        joints.sort_by_key(|joint| joint.slot);
        joints
    }
    let mut twins: HashMap<&str, Vec<Joint>> = HashMap::new();
    for joint in joints(other).into_iter().rev() {
        twins.entry(&other.names[joint.slot]).or_default().push(joint);
    }
    let pair = |joint: Joint| Some((joint, twins.get_mut(&*own.names[joint.slot])?.pop()?));
    joints(own).into_iter().filter_map(pair).collect()
}

/// The ends of the clips that a world's `from` and `to` name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Handovers {
    /// Indexed by the [`Side`] of this clip.
    ends: [Option<BakedEnds>; 2],
}

impl Handovers {
    pub(crate) fn set(&mut self, layout: &Layout, side: Side, ends: &BakedEnds) -> Result<()> {
        let key = side.key();
        let Some(name) = &layout.plan.handovers[side as usize] else {
            return Err(Error::new(ErrorKind::State, format!("the setup has no \"{key}\"")));
        };
        if shared_joints(layout, &ends.0.context.rig.layout).is_empty() {
            let fault = format!("clip \"{name}\" bakes none of this clip's joints");
            return Err(Error::setup(fault).at(key));
        }
        self.ends[side as usize] = Some(ends.clone());
        Ok(())
    }

    /// The clip that this one meets at a `side`, if the plan names one.
    pub(in crate::bake) fn get(&self, layout: &Layout, side: Side) -> Result<Option<&BakedEnds>> {
        let Some(name) = &layout.plan.handovers[side as usize] else { return Ok(None) };
        let missing = || {
            let fault = format!("clip \"{name}\" must be baked first, and its ends handed over");
            Error::new(ErrorKind::State, fault).at(side.key())
        };
        self.ends[side as usize].as_ref().map(Some).ok_or_else(missing)
    }
}
