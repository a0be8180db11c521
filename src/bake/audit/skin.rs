//! Where the body shows through the mesh that chains carry.

use super::Findings;
use super::findings::Cause;
use super::tuning::*;
use crate::engine::Context;
use crate::rig::{Exposure, PosedSkin};
use crate::{ConflictKind, Matrix};

/// Measures pose after pose.
#[derive(Default)]
pub(super) struct Exposures(PosedSkin);

impl Exposures {
    pub(super) fn measure(
        &mut self,
        context: &Context,
        (frame, time): (i64, f64),
        pose: &[Matrix],
        findings: &mut [Findings],
    ) {
        let Some(skin) = context.rig.skin() else { return };
        skin.measure(&context.rig, time, pose, &mut self.0, |exposure| {
            let Exposure { bone: (chain, bone), is_fixed, obstacle, depth, .. } = exposure;
            let findings = &mut findings[chain];
            findings.skin_depth = findings.skin_depth.max(depth);
            if is_conflict(context, &exposure) {
                let cause =
                    Cause { bone, kind: ConflictKind::Skin, obstacle: Some(obstacle), is_fixed };
                findings.note(cause, frame, depth);
            }
        });
    }
}

/// Whether enough skin shows to report it, and to mark it in a preview.
pub(crate) fn is_conflict(context: &Context, exposure: &Exposure) -> bool {
    let length = context.rig.chains[exposure.bone.0].length;
    exposure.depth > (CONFLICT_METRES / context.unit).max(CONFLICT_SHARE * length)
}
