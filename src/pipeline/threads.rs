//! Shares a block's jobs among threads, which end with the block.

use std::panic::resume_unwind;
use std::thread::{self, ScopedJoinHandle};
use std::{io, iter};

use parking_lot::Mutex;

use super::job::Job;
use super::{Block, Engine};
use crate::error::try_filled;
use crate::{Matrix, Result};

/// A thread must get this many nanoseconds of work to repay its start.
const MIN_SHARE: usize = 1_000_000;

/// A thread's poses are copied once more, so a job must cost this much per matrix to gain.
const MIN_COST_PER_MATRIX: usize = 60;

impl Engine {
    /// A guess at the nanoseconds that a frame takes on one thread.
    pub(crate) fn cost(&self) -> usize {
        self.jobs.iter().filter(|job| job.is_active).map(|job| job.cost).sum()
    }

    /// How many of `threads` would pay their way on a block of `frames`.
    pub(crate) fn useful_threads(&self, threads: usize, frames: usize) -> usize {
        if self.cost() < MIN_COST_PER_MATRIX * self.context.pose_size() {
            return 1;
        }
        let jobs = self.jobs.iter().filter(|job| job.is_active).count();
        threads.min(jobs).min(self.cost().saturating_mul(frames) / MIN_SHARE).max(1)
    }

    /// [`solve`](Self::solve) on up to `threads` threads. Jobs share nothing, so the bits are
    /// the same at any count.
    pub(crate) fn solve_on(
        &mut self,
        threads: usize,
        block: Block,
        solved: &mut [Matrix],
    ) -> Result<()> {
        let size = self.context.pose_size().max(1);
        let threads = self.useful_threads(threads, block.poses.len() / size);
        if threads == 1 {
            return self.solve(block, solved);
        }
        let Self { context, jobs, spare_poses } = self;
        let length = solved.len();
        spare_poses.resize_with(spare_poses.len().max(threads - 1), Vec::new);
        let spares = &mut spare_poses[..threads - 1];
        for poses in spares.iter_mut().filter(|poses| poses.len() < length) {
            *poses = try_filled([0.0; 16], length, "a thread's poses")?;
        }

        // A thread takes the dearest job that is left, so a slow core or a hard contact holds up
        // no other. It returns the slots that it wrote.
        let mut jobs: Vec<&mut Job> = jobs.iter_mut().filter(|job| job.is_active).collect();
        jobs.sort_by_key(|job| job.cost);
        let jobs = Mutex::new(jobs);
        let work = |solved: &mut [Matrix]| -> Result<Vec<usize>> {
            let mut slots: Vec<usize> = Vec::new();
            let taken = iter::from_fn(|| jobs.lock().pop());
            context.solve(taken.inspect(|job| slots.extend(&job.slots)), block, solved)?;
            Ok(slots)
        };

        let written = thread::scope(|scope| {
            let start = |poses| thread::Builder::new().spawn_scoped(scope, move || work(poses));
            let workers: Vec<_> = spares.iter_mut().map(|p| start(&mut p[..length])).collect();
            let own = work(solved);
            let finish = |worker: io::Result<ScopedJoinHandle<_>>| match worker {
                // Joining by hand waits until the thread is gone, so the library can unload.
                Ok(worker) => worker.join().unwrap_or_else(|panic| resume_unwind(panic)),
                // A thread that could not start has left its work to the others.
                Err(_) => Ok(Vec::new()),
            };
            let theirs: Vec<_> = workers.into_iter().map(finish).collect();
            own.map(|_| theirs)
        })?;
        for (slots, poses) in written.into_iter().zip(spares) {
            copy_slots(&slots?, poses, solved, size);
        }
        Ok(())
    }
}

/// Copies some slots of each pose of `size` matrices.
fn copy_slots(slots: &[usize], from: &[Matrix], to: &mut [Matrix], size: usize) {
    for (from, to) in from.chunks_exact(size).zip(to.chunks_exact_mut(size)) {
        slots.iter().for_each(|&slot| to[slot] = from[slot]);
    }
}
