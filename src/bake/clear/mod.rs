//! The clear stage: takes the skin that chains carry out of the body. It sees the whole range.
//!
//! A bake knows the future, so it need not wait to be hit. The unknowns are a turn ω for each bone
//! and frame, on top of the solver's pose. They minimise the sum of:
//!
//! | Cost | Keeps | In |
//! |---|---|---|
//! | ω², and its difference from the parent's and a linked neighbour's | the cloth's shape | `window.rs` |
//! | the square of ω's second difference in time, and of the solver's own jolts | the motion calm | `window.rs`, `jolts.rs` |
//! | the squared depth of the cloth in colliders, and in the skin that they stand for | the body covered | `contacts.rs`, `solids.rs` |
//! | the squared miss of limits, hinges and pins | the setup's word | `restraints.rs` |
//!
//! `search.rs` makes the last two linear, round after round, and `descent.rs` solves that.

mod banded;
mod blend;
mod cloth;
mod contacts;
mod demands;
mod descent;
mod garment;
mod habit;
mod jolts;
mod posture;
mod preconditioner;
mod restraints;
mod search;
mod solids;
mod sweep;
mod tuning;
mod window;

use self::garment::Garment;
use self::posture::Posture;
use self::search::Search;
use self::sweep::Sweep;
use super::progress::Progress;
use super::recipe::Recipe;
use crate::engine::Context;
use crate::setup::plan::Plan;
use crate::{Matrix, Result};

pub(super) fn is_on(plan: &Plan) -> bool {
    plan.chains.iter().any(|chain| chain.clears_skin)
}

/// Clears each garment in turn. Both buffers have every pose of the timeline.
pub(super) fn clear(
    recipe: Recipe,
    context: &Context,
    input: &[Matrix],
    solved: &mut [Matrix],
    progress: &mut Progress,
) -> Result<()> {
    let groups = Garment::groups(&context.rig);
    let count = groups.len() as f64;
    for (index, chains) in groups.into_iter().enumerate() {
        let tell = &mut |done: f64| progress.tell((index as f64 + done) / count);
        if let Some(garment) = Garment::new(context, chains, input) {
            clear_garment(recipe, context, &garment, input, solved, tell)?;
        }
    }
    Ok(())
}

/// Every pose of the timeline, as it came in and as the stages before this one left it.
#[derive(Clone, Copy)]
struct Take<'a> {
    context: &'a Context,
    input: &'a [Matrix],
    solved: &'a [Matrix],
}

/// One frame of a [`Take`].
#[derive(Clone, Copy)]
struct Moment<'a> {
    time: f64,
    input: &'a [Matrix],
    solved: &'a [Matrix],
}

impl<'a> Take<'a> {
    fn at(&self, frame: usize) -> Moment<'a> {
        let (clock, size) = (&self.context.clock, self.context.pose_size());
        let [input, solved] = [self.input, self.solved].map(|poses| &poses[frame * size..][..size]);
        Moment { time: clock.frame(frame) / clock.fps, input, solved }
    }
}

fn clear_garment(
    recipe: Recipe,
    context: &Context,
    garment: &Garment,
    input: &[Matrix],
    solved: &mut [Matrix],
    tell: &mut dyn FnMut(f64) -> Result<()>,
) -> Result<()> {
    let (rig, sweep) = (&context.rig, Sweep::new(recipe, garment));
    let unblended = blend::undone(Take { context, input, solved }, garment)?;
    let take = Take { context, input, solved: unblended.as_deref().unwrap_or(solved) };
    let mut search = Search::new(take, garment, rig);
    if !search.touches_anything(take, sweep.frames(), &mut || tell(0.0))? {
        return Ok(());
    }
    let turns = sweep.run(|window, turns, done| {
        search.run(take, window, turns, &mut |share| {
            tell(done.start + share * (done.end - done.start))
        })
    })?;

    let (mut posture, size, bones) = (Posture::default(), context.pose_size(), garment.bones.len());
    for frame in context.clock.timeline.keyed() {
        let take = Take { context, input, solved: unblended.as_deref().unwrap_or(solved) };
        let mut own = turns[sweep.place(frame) * bones..][..bones].to_vec();
        search.restraints.enforce(take.at(frame), &mut own, |bone| sweep.is_held(frame, bone));
        blend::apply(context, garment, frame, &mut own);
        let pose = &mut solved[frame * size..][..size];
        posture.set(rig, garment, pose, &own);
        pose.copy_from_slice(&posture.pose);
    }
    Ok(())
}
