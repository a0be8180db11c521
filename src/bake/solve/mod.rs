//! The solve stage: the spring or physics motion, with its contacts and loops. It sees the past.

mod anderson;
mod cycle;
mod seam;

use std::ops::Range;
use std::sync::Arc;

use super::meet::{BakedEnds, Side};
use super::progress::Progress;
use super::recipe::Recipe;
use super::report::LoopReport;
use crate::engine::{Advance, Block, Context, Engine, State};
use crate::{Matrix, Result, poses};

/// A block holds about this many matrices, so that it stays in cache for the later stages.
const BLOCK_MATRICES: usize = 16 * 1024;
/// Threads start and meet once a block, which can take milliseconds on a busy machine. So their
/// blocks are long enough to hold this many nanoseconds of work.
const THREADED_BLOCK_COST: usize = 100_000_000;
/// But progress still comes in this many steps.
const MIN_BLOCKS: usize = 4;
/// Each unit must fetch its own state once a block, so a large rig takes this many frames even so.
const MIN_BLOCK_FRAMES: usize = 16;
/// A small rig still reports progress, and can be cancelled, this often.
const MAX_BLOCK_FRAMES: usize = 256;

/// The engine, driven over a timeline.
pub(super) struct Solve {
    engine: Engine,
    threads: usize,
    /// Whether the engine may trust its input.
    is_checked: bool,
    /// The clip in whose end the chains start, if not at rest.
    from: Option<BakedEnds>,
    /// Once a loop is solved, the state on its first frame.
    seam: Option<State>,
}

impl Solve {
    /// Compiles the rig with the timeline's first `pose`.
    pub(super) fn new(recipe: Recipe, pose: &[Matrix]) -> Result<Self> {
        poses::check(recipe.layout, recipe.clock.frame(0), pose)?;
        let context = Context::new(recipe.layout, recipe.clock, recipe.scene, pose)?;
        let engine = Engine::new(context, pose, recipe.instructions);
        let mut threads = recipe.threads;
        if threads == 0 && engine.useful_threads(2, MAX_BLOCK_FRAMES) > 1 {
            threads = std::thread::available_parallelism().map_or(1, usize::from);
        }
        let from = recipe.handovers.get(recipe.layout, Side::Start)?.cloned();
        // A loop checks all its poses before its first pass.
        let is_checked = recipe.is_checked || recipe.clock.cycle.is_some();
        Ok(Self { engine, threads: threads.max(1), is_checked, from, seam: None })
    }

    /// The state in which the keyed frames end, if the engine has not gone on beyond them.
    pub(super) fn into_end(mut self) -> Option<State> {
        let is_there = self.engine.context.clock.timeline.joined_after == 0;
        self.seam.or_else(|| is_there.then(|| self.engine.save()))
    }

    pub(super) fn context(&self) -> &Arc<Context> {
        &self.engine.context
    }

    /// Cuts a run of frames into blocks. Those for threads hold up to `most` matrices.
    pub(super) fn blocks(
        &self,
        frames: Range<usize>,
        most: usize,
    ) -> impl Iterator<Item = Range<usize>> + use<> {
        let size = self.engine.context.pose_size().max(1);
        let threaded = (THREADED_BLOCK_COST / self.engine.cost().max(1))
            .min(self.engine.context.clock.timeline.frames / MIN_BLOCKS)
            .min(most / size);
        let [single, threaded] = [BLOCK_MATRICES / size, threaded]
            .map(|frames| frames.clamp(MIN_BLOCK_FRAMES, MAX_BLOCK_FRAMES));
        let is_threaded = self.engine.useful_threads(self.threads, threaded.min(frames.len())) > 1;
        let length = if is_threaded { threaded } else { single };
        frames.clone().step_by(length).map(move |first| first..(first + length).min(frames.end))
    }

    /// Where a run of frames is in a buffer of poses.
    pub(super) fn span(&self, frames: &Range<usize>) -> Range<usize> {
        let size = self.engine.context.pose_size();
        frames.start * size..frames.end * size
    }

    /// Checks and solves the next poses of a bake that is no loop, from the timeline's `first`.
    pub(super) fn advance(
        &mut self,
        first: usize,
        poses: &[Matrix],
        solved: &mut [Matrix],
        progress: &mut Progress,
    ) -> Result<()> {
        let mut advance = if first == 0 { Advance::Reset } else { Advance::Step };
        if let Some(from) = self.from.take() {
            let pose = self.span(&(0..1));
            self.solve(0, advance, &poses[pose.clone()], &mut solved[pose.clone()], progress)?;
            let mut state = self.engine.save();
            from.hand_over(&self.engine.context.rig, &solved[pose], &mut state);
            self.engine.load(&state);
            advance = Advance::Resume;
        }
        self.solve(first, advance, poses, solved, progress)
    }

    /// Solves every pose of the timeline. A loop gives a report on each chain.
    pub(super) fn whole_range(
        &mut self,
        input: &[Matrix],
        solved: &mut [Matrix],
        progress: &mut Progress,
    ) -> Result<Option<Vec<LoopReport>>> {
        let clock = &self.engine.context.clock;
        if clock.cycle.is_some() {
            return cycle::solve(self, input, solved, progress).map(Some);
        }
        let count = clock.timeline.frames;
        for frames in self.blocks(0..count, input.len()) {
            let span = self.span(&frames);
            self.advance(frames.start, &input[span.clone()], &mut solved[span], progress)?;
            progress.tell(frames.end as f64 / count as f64)?;
        }
        Ok(None)
    }

    fn solve(
        &mut self,
        first: usize,
        advance: Advance,
        poses: &[Matrix],
        solved: &mut [Matrix],
        progress: &mut Progress,
    ) -> Result<()> {
        let (origin, is_checked) = (self.engine.context.clock.frame(0), self.is_checked);
        let block = Block { origin, first, advance, poses, is_checked };
        self.engine.solve_on(self.threads, block, solved, &mut || progress.is_wanted())
    }
}
