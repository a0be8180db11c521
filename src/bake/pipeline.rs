//! Runs the stages in order, between two buffers or through a stream.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::audit::{Audit, Findings};
use super::auto_loop;
use super::clear;
use super::fit::Fit;
use super::meet::{self, BakedEnds, Recorder};
use super::progress::Progress;
use super::recipe::Recipe;
use super::reduce::{self, Reduced};
use super::report::{LoopReport, Report};
use super::solve::Solve;
use super::stream::Port;
use crate::error::try_filled;
use crate::{Loop, Matrix, Result};

/// The most matrices in a block of a stream, which must hold two buffers of them.
const STREAM_MATRICES: usize = 32 * 1024;
/// The shares of the progress bar at which a whole range has been solved, and fitted.
const SOLVED: f64 = 0.8;
const FITTED: f64 = 0.95;
/// Where skin is cleared, that takes most of the solving.
const BEFORE_CLEARING: f64 = 0.1;
/// Where keys are reduced, the stages before that get this much of their shares.
const BEFORE_REDUCING: f64 = 0.25;

/// A finished bake: its report, its ends with the rig that it compiled, and any sparse keys.
pub(crate) type Baked = (Report, BakedEnds, Reduced);

/// Bakes between two buffers that each hold every pose of the timeline.
pub(crate) fn between_buffers(
    recipe: Recipe,
    input: &[Matrix],
    solved: &mut [Matrix],
    fit: &mut dyn Fit,
    listener: &mut dyn FnMut(f64) -> bool,
) -> Result<Baked> {
    if recipe.clock.awaits_judgement {
        return auto_loop::bake(recipe, input, solved, fit, listener);
    }
    let mut pipeline = Pipeline::new(recipe, input)?;
    let progress = &mut Progress::new(listener);
    if needs_whole_range(recipe, fit) {
        let findings = pipeline.run_whole_range(input, solved, fit, progress)?;
        return Ok(pipeline.finish(findings));
    }
    let mut audit = pipeline.new_audit(input);
    for frames in pipeline.blocks(0..recipe.clock.timeline.frames, input.len()) {
        let span = pipeline.solve.span(&frames);
        let poses = (&input[span.clone()], &mut solved[span]);
        pipeline.run_block(frames, poses, fit, &mut audit, progress)?;
    }
    Ok(pipeline.finish(audit.into_findings()))
}

/// Bakes block by block: reads one, runs it through the stages, and writes it.
pub(crate) fn through_stream<P: Port + ?Sized>(
    recipe: Recipe,
    port: &mut P,
    fit: &mut P::Fit,
) -> Result<Baked> {
    let (count, size) = (recipe.clock.timeline.frames, recipe.layout.nodes.len());
    let buffer = |frames: usize| try_filled([0.0; 16], frames.saturating_mul(size), "the poses");
    if needs_whole_range(recipe, fit) {
        let (mut input, mut solved) = (buffer(count)?, buffer(count)?);
        port.read(0, &mut input, fit)?;
        let baked = between_buffers(recipe, &input, &mut solved, fit, &mut |at| port.progress(at))?;
        port.write(0, &input, &solved, fit)?;
        return Ok(baked);
    }

    // The first pose decides the rig, and with that the length of the later blocks.
    let opening = meet::windows(recipe.clock).into_iter().find(|window| window.start == 0);
    let first = opening.unwrap_or(0..1);
    let (mut input, mut solved) = (buffer(first.len())?, buffer(first.len())?);
    port.read(0, &mut input, fit)?;
    let mut pipeline = Pipeline::new(recipe, &input)?;
    let mut audit = pipeline.new_audit(&input);
    let later = pipeline.blocks(first.end..count, STREAM_MATRICES);

    for frames in std::iter::once(first).chain(later) {
        let (start, length) = (frames.start, frames.len() * size);
        if length > input.len() {
            (input, solved) = (buffer(frames.len())?, buffer(frames.len())?);
        }
        let (input, solved) = (&mut input[..length], &mut solved[..length]);
        if start > 0 {
            port.read(start, input, fit)?;
        }
        let listener = &mut |done| port.progress(done);
        let progress = &mut Progress::new(listener);
        pipeline.run_block(frames, (input, solved), fit, &mut audit, progress)?;
        port.write(start, input, solved, fit)?;
    }
    Ok(pipeline.finish(audit.into_findings()))
}

fn needs_whole_range(recipe: Recipe, fit: &dyn Fit) -> bool {
    let is_judged = recipe.layout.plan.body.is_some();
    is_judged
        || meet::has_goals(recipe)
        || recipe.clock.cycle.is_some()
        || clear::is_on(&recipe.layout.plan)
        || fit.needs_whole_range()
        || reduce::is_on(&recipe.layout.plan, fit)
}

/// A bake under way.
struct Pipeline<'a> {
    recipe: Recipe<'a>,
    solve: Solve,
    ends: Recorder,
    loops: Option<Vec<LoopReport>>,
    reduced: Reduced,
    /// For a loop, what its input suggests.
    suggested_loop: Option<Loop>,
    /// The time from input poses to solved ones: without the fit, and the caller's own code.
    spent: Duration,
}

impl<'a> Pipeline<'a> {
    /// Compiles the rig with the first of `poses`.
    fn new(recipe: Recipe<'a>, poses: &[Matrix]) -> Result<Self> {
        let began = Instant::now();
        let pose = &poses[..recipe.layout.nodes.len()];
        let solve = Solve::new(recipe, pose)?;
        Ok(Self {
            recipe,
            solve,
            ends: Recorder::new(recipe.clock.timeline.keyed().len()),
            loops: None,
            reduced: Reduced::new(),
            suggested_loop: None,
            spent: began.elapsed(),
        })
    }

    /// An audit that has seen nothing. `input` begins with the timeline's first pose.
    fn new_audit(&self, input: &[Matrix]) -> Audit {
        Audit::new(self.solve.context(), &input[self.solve.span(&(0..1))], self.recipe.instructions)
    }

    /// Cuts the last `frames` of the timeline into blocks, each of which a stage can finish.
    fn blocks(&self, frames: Range<usize>, most: usize) -> Vec<Range<usize>> {
        let (mut blocks, mut next) = (Vec::new(), frames.start);
        for window in meet::windows(self.recipe.clock) {
            if window.start >= next {
                blocks.extend(self.solve.blocks(next..window.start, most));
                next = window.end;
                blocks.push(window);
            }
        }
        blocks.extend(self.solve.blocks(next..frames.end, most));
        blocks
    }

    /// Runs the next `frames` of the timeline through the stages, if none needs the whole range.
    fn run_block(
        &mut self,
        frames: Range<usize>,
        (input, solved): (&[Matrix], &mut [Matrix]),
        fit: &mut dyn Fit,
        audit: &mut Audit,
        progress: &mut Progress,
    ) -> Result<()> {
        let count = self.recipe.clock.timeline.frames as f64;
        progress.note(frames.start as f64 / count);
        self.timed(progress, |this, progress| {
            this.solve.advance(frames.start, input, solved, progress)?;
            meet::ease_ends(this.recipe, this.solve.context(), &frames, input, solved)
        })?;
        let keyed = self.keyed(&frames);
        let span = self.span_within(&frames, &keyed);
        self.fit(fit, span.clone(), input, solved, progress)?;
        self.timed(progress, |this, _| {
            this.ends.record(&solved[span.clone()], this.recipe.layout.nodes.len());
            audit.measure(keyed.start, &input[span.clone()], &solved[span]);
            Ok(())
        })?;
        progress.tell(frames.end as f64 / count)
    }

    /// Runs every frame through each stage in turn, and returns what the audit found.
    fn run_whole_range(
        &mut self,
        input: &[Matrix],
        solved: &mut [Matrix],
        fit: &mut dyn Fit,
        progress: &mut Progress,
    ) -> Result<Vec<Findings>> {
        let Recipe { layout, clock, .. } = self.recipe;
        let keyed = clock.timeline.keyed();
        let reduces = reduce::is_on(&layout.plan, fit);
        let share = if reduces { BEFORE_REDUCING } else { 1.0 };
        let clears = clear::is_on(&layout.plan);
        let solving = if clears { BEFORE_CLEARING } else { SOLVED };

        progress.begin(0.0..solving * share);
        self.timed(progress, |this, progress| {
            this.loops = this.solve.whole_range(input, solved, progress)?;
            let context = this.solve.context();
            meet::ease_ends(this.recipe, context, &(0..clock.timeline.frames), input, solved)?;
            meet::reach_goals(this.recipe, context, input, solved)
        })?;

        if clears {
            progress.begin(solving * share..SOLVED * share);
            self.timed(progress, |this, progress| {
                clear::clear(this.recipe, this.solve.context(), input, solved, progress)
            })?;
        }

        progress.begin(SOLVED * share..FITTED * share);
        self.fit(fit, self.solve.span(&keyed), input, solved, progress)?;

        if reduces {
            progress.begin(FITTED * share..FITTED);
            self.reduced =
                self.reduce(input, &mut solved[self.solve.span(&keyed)], fit, progress)?;
        }

        progress.begin(FITTED..1.0);
        self.timed(progress, |this, progress| {
            if clock.cycle.is_some() {
                this.suggested_loop = Some(auto_loop::judge(this.recipe, input));
            }
            let played = &solved[this.solve.span(&keyed)];
            this.ends.record(played, layout.nodes.len());
            this.audit_whole_range(input, played, &mut |done| progress.tell(done))
        })
    }

    /// Reduces the keys of the keyed poses, `played`.
    fn reduce(
        &self,
        input: &[Matrix],
        played: &mut [Matrix],
        fit: &mut dyn Fit,
        progress: &mut Progress,
    ) -> Result<Reduced> {
        let audit = &mut |played: &[Matrix], progress: &mut Progress| {
            self.audit_whole_range(input, played, &mut |_| progress.ask())
        };
        reduce::reduce(self.recipe, self.solve.context(), fit, played, audit, progress)
    }

    /// A fresh audit of the keyed poses, `played`. `input` has every pose of the timeline.
    fn audit_whole_range(
        &self,
        input: &[Matrix],
        played: &[Matrix],
        tell: &mut dyn FnMut(f64) -> Result<()>,
    ) -> Result<Vec<Findings>> {
        let Recipe { layout, clock, .. } = self.recipe;
        let (keyed, size) = (clock.timeline.keyed(), layout.nodes.len());
        let mut audit = self.new_audit(input);
        if clock.cycle.is_some() {
            audit.allow_for_loop(&input[input.len() - size..]);
        }
        for frames in self.solve.blocks(keyed.clone(), input.len()) {
            let played = &played[self.span_within(&keyed, &frames)];
            audit.measure(frames.start, &input[self.solve.span(&frames)], played);
            tell((frames.end - keyed.start) as f64 / keyed.len() as f64)?;
        }
        Ok(audit.into_findings())
    }

    /// Fits the matrices `keyed`, once they are back on the hinges and locks that any stage since
    /// the solver took them off.
    fn fit(
        &self,
        fit: &mut dyn Fit,
        keyed: Range<usize>,
        input: &[Matrix],
        solved: &mut [Matrix],
        progress: &mut Progress,
    ) -> Result<()> {
        let rig = &self.solve.context().rig;
        rig.hold(&input[keyed.clone()], &mut solved[keyed.clone()]);
        fit.fit(rig, keyed, input, solved, progress)
    }

    /// Those of some frames that get keys.
    fn keyed(&self, frames: &Range<usize>) -> Range<usize> {
        let keyed = self.recipe.clock.timeline.keyed();
        let within = |index: usize| index.clamp(frames.start, frames.end);
        within(keyed.start)..within(keyed.end)
    }

    /// Where `part` of a block's frames is in its buffers.
    fn span_within(&self, block: &Range<usize>, part: &Range<usize>) -> Range<usize> {
        self.solve.span(&(part.start - block.start..part.end - block.start))
    }

    fn timed<T>(
        &mut self,
        progress: &mut Progress,
        work: impl FnOnce(&mut Self, &mut Progress) -> Result<T>,
    ) -> Result<T> {
        let (began, waited) = (Instant::now(), progress.waited);
        let result = work(self, progress)?;
        self.spent += began.elapsed().saturating_sub(progress.waited - waited);
        Ok(result)
    }

    fn finish(self, findings: Vec<Findings>) -> Baked {
        let context = Arc::clone(self.solve.context());
        let report = Report::new(&context, findings, self.loops, &self.reduced, self.spent);
        let ends = self.ends.finish(context, self.solve.into_end());
        (Report { suggested_loop: self.suggested_loop, ..report }, ends, self.reduced)
    }
}
