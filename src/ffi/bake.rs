//! Baking a range, and its report.

use libc::{c_char, c_void};

use super::guard::{Outcome, guard};
use super::pointers::{ArrayOut, Out, SizedStruct, TextOut, to_c_index};
use super::poses::{Buffers, Matrices};
use super::registry::{WORLDS, with_world};
use super::state::Bound;
use super::{spc_status, spc_world};
use crate::channels::Interpolation;
use crate::{ChainReport, Matrix, Report, Result, Stream};

/// Hears how much of a bake is done, from 0 to 1, on the thread that called it. Returns nonzero
/// to go on, or 0 to cancel. It must not throw, jump out, or touch the bake's buffers.
pub type spc_progress_fn = Option<unsafe extern "C" fn(user: *mut c_void, done: f64) -> i32>;

/// What the last bake found.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct spc_report {
    /// `sizeof(spc_report)`.
    pub size: u32,
    /// How many frames are keyed.
    pub frames: i32,
    /// How many chains there are: one per root, in the setup's order.
    pub chains: i32,
    /// How many demands could not be met, over all chains. The JSON report names them.
    pub conflicts: i32,
    /// The time from input poses to output poses.
    pub solve_seconds: f64,
}

// SAFETY: it is `repr(C)`, begins with its size, and holds only numbers.
unsafe impl SizedStruct for spc_report {
    const NAME: &str = "spc_report";
}

/// What the last bake found for one chain. Fields about the loop are 0 if there was none, and
/// their distances are shares of the chain's length.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct spc_chain_report {
    /// `sizeof(spc_chain_report)`.
    pub size: u32,
    /// How many bones swing.
    pub bones: i32,
    /// How many demands could not be met.
    pub conflicts: i32,
    /// How many times the loop's cycle was solved.
    pub loop_passes: i32,
    /// The distance along the chain from its root to its farthest tip, in scene units.
    pub length: f64,
    /// The deepest penetration of the final keys, as a share of the collider's radius.
    pub penetration: f64,
    /// What is left between the two ends of the loop.
    pub loop_seam: f64,
    /// What was spread over the cycle, because the motion never repeated exactly.
    pub loop_spread: f64,
    /// How far the input's own last pose is from its first.
    pub input_gap: f64,
    /// How far the body shows through the chain's mesh, in scene units, or -1 if it carries none.
    pub skin_depth: f64,
    /// How many frames have keys, which all of its joints share.
    pub keys: i32,
    /// 1 if those are a spline's, and 0 if they are linear.
    pub is_spline: i32,
}

// SAFETY: it is `repr(C)`, begins with its size, and holds only numbers.
unsafe impl SizedStruct for spc_chain_report {
    const NAME: &str = "spc_chain_report";
    const OLDER_SIZES: &[u32] = &[std::mem::offset_of!(Self, skin_depth) as u32];
}

impl From<&ChainReport> for spc_chain_report {
    fn from(chain: &ChainReport) -> Self {
        Self {
            size: Self::SIZE,
            bones: to_c_index(chain.bones),
            conflicts: to_c_index(chain.conflicts.len()),
            loop_passes: chain.looping.map_or(0, |looping| to_c_index(looping.loop_passes)),
            length: chain.length,
            penetration: chain.penetration,
            loop_seam: chain.looping.map_or(0.0, |looping| looping.loop_seam),
            loop_spread: chain.looping.map_or(0.0, |looping| looping.loop_spread),
            input_gap: chain.looping.map_or(0.0, |looping| looping.input_gap),
            skin_depth: chain.skin_depth.unwrap_or(-1.0),
            keys: to_c_index(chain.keys),
            is_spline: (chain.interpolation == Interpolation::Spline).into(),
        }
    }
}

/// Sets the most threads that a bake may use. 0, the default, is one per core. The result is the
/// same at any count.
#[unsafe(no_mangle)]
pub extern "C" fn spc_world_set_threads(world: spc_world, threads: u32) -> spc_status {
    guard(|| {
        with_world(world, |state| {
            state.set_threads(threads as usize);
            Ok(())
        })
    })
}

/// Solves the whole timeline, and leaves the stepping state alone.
///
/// Both buffers hold one pose for each frame of the timeline, frame after frame. Every input is
/// checked before anything is written, but a bake that is cancelled or runs out of memory leaves
/// `solved` partly written. `progress` is optional, and `user` is passed on to it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spc_world_bake(
    world: spc_world,
    poses: *const f64,
    poses_count: usize,
    poses_stride: usize,
    solved: *mut f64,
    solved_count: usize,
    solved_stride: usize,
    progress: spc_progress_fn,
    user: *mut c_void,
) -> spc_status {
    guard(|| {
        // SAFETY: the pointer rule.
        let buffers = unsafe {
            let poses = Matrices::new(poses, poses_count, poses_stride, "poses")?;
            Buffers::new(poses, solved, solved_count, solved_stride)?
        };
        // SAFETY: the caller promises that the function can be called with its own pointer.
        unsafe { run_bake(world, progress, user, |bound, go_on| bake(bound, buffers, go_on)) }
    })
}

/// Lends a world to a bake, and keeps its report. `progress` must be safe to call with `user`.
pub(super) unsafe fn run_bake(
    world: spc_world,
    progress: spc_progress_fn,
    user: *mut c_void,
    bake: impl FnOnce(&mut Bound, &mut dyn FnMut(f64) -> bool) -> Outcome<Report>,
) -> Outcome {
    let shared = WORLDS.get(world)?;
    let mut go_on = |done| {
        // SAFETY: the caller's promise is the same.
        let wanted = progress.is_none_or(|progress| unsafe { progress(user, done) } != 0);
        wanted && !shared.is_destroyed()
    };
    shared.lend(|state| {
        state.report = Some(bake(state.bound()?, &mut go_on)?);
        Ok(())
    })
}

fn bake(
    bound: &mut Bound,
    mut buffers: Buffers,
    progress: impl FnMut(f64) -> bool,
) -> Outcome<Report> {
    let Bound { world, pose, .. } = bound;
    let (timeline, nodes) = (world.timeline(), world.nodes().len());
    buffers.check(timeline.frames, nodes)?;
    if let Some((poses, solved)) = buffers.slices() {
        return Ok(world.check_and_bake(poses, solved, progress)?);
    }
    for frame in 0..timeline.frames {
        buffers.input.read(frame * nodes, pose);
        world.check_poses(timeline.first_frame + frame as f64, pose)?;
    }
    Ok(world.bake_stream(&mut Copying { buffers, nodes, progress })?)
}

/// Bakes through small blocks, for buffers that are strided, misaligned or one and the same.
struct Copying<P> {
    buffers: Buffers,
    nodes: usize,
    progress: P,
}

impl<P: FnMut(f64) -> bool> Stream for Copying<P> {
    fn read(&mut self, first: usize, poses: &mut [Matrix]) -> Result<()> {
        self.buffers.input.read(first * self.nodes, poses);
        Ok(())
    }

    fn write(&mut self, first: usize, _input: &[Matrix], solved: &[Matrix]) -> Result<()> {
        self.buffers.write(first * self.nodes, solved);
        Ok(())
    }

    fn progress(&mut self, done: f64) -> bool {
        (self.progress)(done)
    }
}

/// Gives the totals of the last bake that finished.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spc_world_get_report(
    world: spc_world,
    report: *mut spc_report,
) -> spc_status {
    guard(|| {
        // SAFETY: the pointer rule.
        let out = unsafe { Out::sized(report, "report") }?;
        with_world(world, |state| {
            let report = state.last_report()?;
            let conflicts: usize = report.chains.iter().map(|chain| chain.conflicts.len()).sum();
            out.write(spc_report {
                size: spc_report::SIZE,
                frames: to_c_index(report.frames),
                chains: to_c_index(report.chains.len()),
                conflicts: to_c_index(conflicts),
                solve_seconds: report.solve_seconds,
            });
            Ok(())
        })
    })
}

/// Copies the figures of each chain, from the last bake that finished.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spc_world_get_chain_reports(
    world: spc_world,
    chains: *mut spc_chain_report,
    capacity: usize,
    count: *mut usize,
) -> spc_status {
    guard(|| {
        // SAFETY: the pointer rule.
        let out = unsafe { ArrayOut::sized(chains, capacity, count, "chains") }?;
        with_world(world, |state| out.write(state.last_report()?.chains.iter().map(Into::into)))
    })
}

/// Copies the whole report of the last bake that finished, as a JSON object with `solve_seconds`,
/// `frames` and `chains`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spc_world_get_report_json(
    world: spc_world,
    buffer: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> spc_status {
    guard(|| {
        // SAFETY: the pointer rule.
        let out = unsafe { TextOut::new(buffer, capacity, length) }?;
        with_world(world, |state| out.write(&state.last_report()?.to_json()))
    })
}
