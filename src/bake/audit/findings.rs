//! What the audit has found for one chain.

use std::collections::BTreeMap;

use crate::ConflictKind;
use crate::rig::Obstacle;

#[derive(Clone, Debug, Default)]
pub(crate) struct Findings {
    /// The deepest, in the unit of [`ChainReport::penetration`](crate::ChainReport).
    pub penetration: f64,
    /// The deepest skin that shows, in scene units.
    pub skin_depth: f64,
    pub conflicts: BTreeMap<Cause, Cases>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cause {
    /// An index into the chain's bones.
    pub bone: usize,
    pub kind: ConflictKind,
    pub obstacle: Option<Obstacle>,
    /// As [`Conflict::fixed`](crate::Conflict).
    pub is_fixed: bool,
}

impl Cause {
    /// `collider` is an index into the plan's.
    pub(super) fn new(bone: usize, kind: ConflictKind, collider: Option<usize>) -> Self {
        let is_fixed = kind == ConflictKind::RootInside;
        Self { bone, kind, obstacle: collider.map(Obstacle::Collider), is_fixed }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Cases {
    /// The scene's frames, ascending.
    pub frames: Vec<i64>,
    /// The worst on each of those.
    pub amounts: Vec<f64>,
    pub worst: f64,
}

impl Cases {
    pub(crate) fn worst_frame(&self) -> i64 {
        self.frames[self.amounts.iter().position(|&amount| amount >= self.worst).unwrap_or(0)]
    }
}

impl Findings {
    pub(super) fn note(&mut self, cause: Cause, frame: i64, amount: f64) {
        let cases = self.conflicts.entry(cause).or_default();
        debug_assert!(cases.frames.last().is_none_or(|&last| last <= frame));
        cases.worst = cases.worst.max(amount);
        match cases.amounts.last_mut().filter(|_| cases.frames.last() == Some(&frame)) {
            Some(known) => *known = known.max(amount),
            None => {
                cases.frames.push(frame);
                cases.amounts.push(amount);
            }
        }
    }
}
