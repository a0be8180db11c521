//! What a bake, or a run of steps, needs of its world.

use std::sync::Arc;

use super::meet::Handovers;
use crate::clock::Clock;
use crate::lanes::InstructionSet;
use crate::rig::Layout;
use crate::{Matrix, Scene};

#[derive(Clone, Copy)]
pub(crate) struct Recipe<'a> {
    pub layout: &'a Arc<Layout>,
    pub clock: &'a Clock,
    pub scene: &'a Scene,
    /// The poses that the scene plays on the joined frames. If there are none, it plays the input.
    pub neighbours: &'a [Matrix],
    pub handovers: &'a Handovers,
    /// 0 is one per core.
    pub threads: usize,
    pub instructions: InstructionSet,
    /// Whether every input pose is known to be sound.
    pub is_checked: bool,
}
