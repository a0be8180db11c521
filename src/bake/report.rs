//! What a bake found.

use std::time::Duration;

use serde::Serialize;

use super::audit::Findings;
use super::reduce::Reduced;
use crate::Loop;
use crate::channels::Interpolation;
use crate::engine::Context;
use crate::rig::Obstacle;

/// What a bake found. Its JSON form has the same fields.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The time from input poses to output poses, without reading or writing them, or fitting keys.
    pub solve_seconds: f64,
    /// How many frames are keyed.
    pub frames: usize,
    /// The loop that was baked, which `"auto"` has chosen.
    #[serde(rename = "loop")]
    pub looping: Loop,
    /// What the input's own ends suggest, if the setup asks for a loop or for `"auto"`. A loop
    /// over what is [no cycle](Loop::Off) starts the chains as they end, which is out of place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggested_loop: Option<Loop>,
    /// One entry per root, in the setup's order.
    pub chains: Vec<ChainReport>,
}

/// What a bake found for one chain.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ChainReport {
    /// The name of the root joint.
    pub root: String,
    /// How many bones swing. A one-joint chain with no `tip` offset has none, unless it jiggles.
    pub bones: usize,
    /// The distance along the chain from its root to its farthest tip, in scene units.
    pub length: f64,
    /// How many frames have keys, which all of its joints share.
    pub keys: usize,
    /// What those are. They are linear, whatever the setup says, where a host can take no other.
    pub interpolation: Interpolation,
    /// How the loop closed, if the bake is one.
    #[serde(flatten)]
    pub looping: Option<LoopReport>,
    /// The deepest penetration of the final keys, as a share of the collider's radius. For a
    /// plane it is a share of the bone's length.
    pub penetration: f64,
    /// How far the body's skin shows through the mesh that the chain carries, at worst, in scene
    /// units. It is `None` if the chain carries no [`Skin`](crate::Skin).
    pub skin_depth: Option<f64>,
    /// The demands that could not be met, worst first.
    pub conflicts: Vec<Conflict>,
}

/// How a loop closed. Distances are the largest of any joint, seen from the chain's parent,
/// as a share of the chain's length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LoopReport {
    /// What is left between the two ends of the final keys.
    pub loop_seam: f64,
    /// What was spread over the cycle, because the motion never repeated exactly.
    pub loop_spread: f64,
    /// How many times the cycle was solved.
    pub loop_passes: usize,
    /// How far the input's own last pose is from its first.
    pub input_gap: f64,
    /// The input stops about a frame short of its first pose, so `"loop": "open"` fits better.
    pub suggest_open_loop: bool,
}

/// A demand that could not be met.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Conflict {
    /// What went unmet.
    pub kind: ConflictKind,
    /// The name of the joint at the start of the bone.
    pub bone: String,
    /// The name of the collider, if one took part, or of the joint whose skin shows.
    pub collider: Option<String>,
    /// The scene's frames on which it happened, ascending.
    pub frames: Vec<i64>,
    /// The first of those on which it was worst.
    pub worst_frame: i64,
    /// The worst case, in the unit that [`ConflictKind`] gives.
    pub amount: f64,
    /// The amount on a scale that all kinds share, to sort by. A depth of one radius is 1.
    pub severity: f64,
    /// No turn of a bone can mend it: it is at the root, or where the mesh is tied to the body, as
    /// a waistband is, or where a skirt is folded against the belly above that.
    pub fixed: bool,
}

/// The kinds of [`Conflict`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ConflictKind {
    /// The bone is inside the collider, by a share as in [`ChainReport::penetration`].
    Penetration,
    /// The chain's root is inside the collider, so no pose can clear it. The same unit.
    RootInside,
    /// A link at the bone's tip is inside the collider. The same unit.
    Link,
    /// A collider turned the bone past its `limit`, by this many degrees.
    Limit,
    /// The pin is out of reach, by this share of the chain's length.
    Pin,
    /// A limb has left its ring through the cloth beside the bone, by this share of its own length.
    Through,
    /// The bone's tip jolts or shakes, and the input does not explain it. Its velocity changes by
    /// this share of the chain's length in one frame.
    Pop,
    /// The body's skin shows through the mesh that the bone carries, by this many scene units.
    /// With `"collision": "skin"`, so may a collider that is no part of the body.
    Skin,
    /// The bone is this many degrees off its hinge, or off what its locks allow.
    Hinge,
}

impl ConflictKind {
    /// `length` is the chain's.
    fn severity(self, amount: f64, length: f64) -> f64 {
        match self {
            Self::Penetration | Self::RootInside | Self::Link | Self::Pin | Self::Pop => amount,
            // A right angle shows about as much as a bone that is sunk to a limb's axis.
            Self::Limit | Self::Hinge => amount / 90.0,
            // The whole thickness of the limb shows.
            Self::Through => 1.0 + amount,
            // A limb's radius is about a fifth of the garment that covers it.
            Self::Skin => 5.0 * amount / length.max(amount),
        }
    }
}

impl Report {
    /// `findings` and `loops` have an entry for each chain.
    pub(super) fn new(
        context: &Context,
        findings: Vec<Findings>,
        loops: Option<Vec<LoopReport>>,
        reduced: &Reduced,
        spent: Duration,
    ) -> Self {
        let Context { rig, clock, .. } = context;
        let layout = &rig.layout;
        let chain = |(index, findings): (usize, Findings)| {
            let chain = &rig.chains[index];
            let conflicts = findings.conflicts.into_iter().map(|(cause, cases)| Conflict {
                kind: cause.kind,
                bone: layout.names[chain.bones[cause.bone].slot].clone(),
                collider: cause.obstacle.map(|obstacle| match obstacle {
                    Obstacle::Collider(index) => layout.plan.colliders[index].name.clone(),
                    Obstacle::Flesh(slot) => layout.names[slot].clone(),
                }),
                worst_frame: cases.worst_frame(),
                frames: cases.frames,
                amount: cases.worst,
                severity: cause.kind.severity(cases.worst, chain.length),
                fixed: cause.is_fixed,
            });
            let mut conflicts: Vec<Conflict> = conflicts.collect();
            conflicts.sort_by(|a, b| b.severity.total_cmp(&a.severity));
            let mut joints = layout.plan.chains[index].joints.iter();
            let sparse = joints.find_map(|joint| reduced.get(layout.slot(joint.node))?.as_ref());
            ChainReport {
                root: layout.names[layout.root(index)].clone(),
                bones: chain.bones.len(),
                length: chain.length,
                keys: sparse.map_or(clock.timeline.keyed().len(), |sparse| sparse.keys.len()),
                interpolation: sparse.map_or(Interpolation::Linear, |sparse| sparse.interpolation),
                looping: loops.as_ref().map(|loops| loops[index]),
                penetration: findings.penetration,
                skin_depth: rig.is_clothed(index).then_some(findings.skin_depth),
                conflicts,
            }
        };
        Self {
            solve_seconds: spent.as_secs_f64(),
            frames: clock.timeline.keyed().len(),
            looping: clock.looping(),
            suggested_loop: None,
            chains: findings.into_iter().enumerate().map(chain).collect(),
        }
    }

    /// The JSON form.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report holds only strings and numbers")
    }
}
