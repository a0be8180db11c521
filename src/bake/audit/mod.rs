//! The audit stage: measures what the written keys will play, for the report.
//!
//! It reads only poses, and trusts nothing that a solver found, because later stages move bones.

mod depth;
mod findings;
mod limit;
mod pop;
mod skin;
mod through;
mod tuning;

use std::sync::Arc;

pub(crate) use depth::{Depths, Element};
pub(super) use findings::Findings;
pub(super) use limit::{Limits, Swing};
pub(super) use pop::HISTORY as POP_HISTORY;
pub(crate) use skin::is_conflict as is_skin_conflict;
pub(super) use tuning::CONFLICT_DEGREES;

use self::depth::Depth;
use self::findings::Cause;
use self::pop::{Pop, Pops};
use self::skin::Exposures;
use self::through::{Breach, Enclosure};
use self::tuning::*;
use crate::affine::position;
use crate::collide::Solid;
use crate::engine::Context;
use crate::lanes::InstructionSet;
use crate::rig::Rig;
use crate::{ConflictKind, Matrix};

pub(super) struct Audit {
    context: Arc<Context>,
    /// Each collider in the pose at hand.
    solids: Vec<Solid>,
    depths: Depths,
    limits: Vec<Limits>,
    enclosures: Vec<Enclosure>,
    /// The chains that have a pin.
    pinned: Vec<usize>,
    pops: Pops,
    exposures: Exposures,
    /// One for each chain.
    findings: Vec<Findings>,
}

impl Audit {
    /// `pose` is the one that the rig was compiled with.
    pub(super) fn new(
        context: &Arc<Context>,
        pose: &[Matrix],
        instructions: InstructionSet,
    ) -> Self {
        let (rig, chains) = (&context.rig, 0..context.rig.chains.len());
        Self {
            context: Arc::clone(context),
            solids: Vec::new(),
            depths: Depths::new(rig, instructions),
            limits: chains.clone().filter_map(|chain| Limits::new(rig, chain, pose)).collect(),
            enclosures: Enclosure::all(rig, pose),
            pinned: chains.filter(|&chain| rig.chains[chain].pinned.is_some()).collect(),
            pops: Pops::new(rig),
            exposures: Exposures::default(),
            findings: vec![Findings::default(); rig.chains.len()],
        }
    }

    /// Hears the last input pose of a loop, whose solver closes any gap in the chains' own keys.
    pub(super) fn allow_for_loop(&mut self, last: &[Matrix]) {
        self.limits.iter_mut().for_each(|limits| limits.allow_for_loop(&self.context.rig, last));
    }

    /// Measures the next poses that the keys will play, from the timeline's frame `first`.
    pub(super) fn measure(&mut self, first: usize, input: &[Matrix], played: &[Matrix]) {
        let Self { context, solids, depths, limits, enclosures, pinned, pops, exposures, findings } =
            self;
        let (Context { rig, clock, .. }, size) = (&**context, context.pose_size());
        let poses = input.chunks_exact(size).zip(played.chunks_exact(size));
        for (index, (input, played)) in (first..).zip(poses) {
            let (frame, time) = (clock.frame(index).round() as i64, clock.frame(index) / clock.fps);
            solids.clear();
            solids.extend(rig.solids(played, time));
            depths.measure(rig, time, played, solids, &mut |depth| {
                note_depth(findings, rig, frame, depth)
            });
            for limits in &*limits {
                for (bone, degrees) in limits.excesses(rig, time, input, played) {
                    if degrees > CONFLICT_DEGREES {
                        let cause = Cause::new(bone, ConflictKind::Limit, None);
                        findings[limits.chain].note(cause, frame, degrees);
                    }
                }
            }
            if !rig.mobilities.is_empty() {
                note_hinges(findings, rig, frame, input, played);
            }
            for enclosure in &mut *enclosures {
                enclosure.measure(
                    rig,
                    played,
                    solids,
                    |Breach { chain, bone, collider, share }| {
                        let cause = Cause::new(bone, ConflictKind::Through, Some(collider));
                        findings[chain].note(cause, frame, share);
                    },
                );
            }
            for &chain in &*pinned {
                if let Some((bone, miss)) = missed_pin(rig, chain, input, played) {
                    let cause = Cause::new(bone, ConflictKind::Pin, None);
                    findings[chain].note(cause, frame, miss);
                }
            }
            exposures.measure(context, (frame, time), played, findings);
            let (poses, in_reach) = ([input, played], depths.chains_in_reach());
            pops.measure(
                context,
                clock.frame(index),
                poses,
                solids,
                in_reach,
                |Pop { chain, bone, share }| {
                    let cause = Cause::new(bone, ConflictKind::Pop, None);
                    findings[chain].note(cause, frame, share);
                },
            );
        }
    }

    /// What was found, for each chain.
    pub(super) fn into_findings(self) -> Vec<Findings> {
        self.findings
    }
}

fn note_depth(findings: &mut [Findings], rig: &Rig, frame: i64, depth: Depth) {
    let (chain, bone) = depth.element.bone(rig);
    let kind = match depth.element {
        Element::Bone { .. } if depth.holds_root => ConflictKind::RootInside,
        Element::Bone { .. } => ConflictKind::Penetration,
        Element::Link(_) => ConflictKind::Link,
    };
    let findings = &mut findings[chain];
    findings.penetration = findings.penetration.max(depth.share);
    if depth.share > CONFLICT_DEPTH && !rig.is_judged_by_skin(chain) {
        findings.note(Cause::new(bone, kind, Some(depth.collider)), frame, depth.share);
    }
}

fn note_hinges(
    findings: &mut [Findings],
    rig: &Rig,
    frame: i64,
    input: &[Matrix],
    played: &[Matrix],
) {
    for (chain, own) in rig.chains.iter().enumerate().filter(|(_, own)| own.features.restraints) {
        for bone in 0..own.bones.len() {
            let degrees = rig.excess((chain, bone), input, played).to_degrees();
            if degrees > CONFLICT_HINGE_DEGREES {
                let cause = Cause::new(bone, ConflictKind::Hinge, None);
                findings[chain].note(cause, frame, degrees);
            }
        }
    }
}

/// A chain's pinned bone, and the share of the chain's length by which it misses, if it does.
fn missed_pin(
    rig: &Rig,
    chain: usize,
    input: &[Matrix],
    played: &[Matrix],
) -> Option<(usize, f64)> {
    let (pin, chain) = (rig.schedule.inputs[chain].pin?, &rig.chains[chain]);
    let (bone, goal) = (chain.pinned?, if pin.is_solved { played } else { input });
    let miss = (chain.bones[bone].segment(played).end - position(&goal[pin.slot])).length();
    let miss = miss / chain.length;
    (miss > CONFLICT_PIN && miss.is_finite()).then_some((bone, miss))
}
