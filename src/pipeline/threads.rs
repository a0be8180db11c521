//! Shares a block's jobs among threads, which end with the block.

use std::cmp::Reverse;
use std::io;
use std::panic::resume_unwind;
use std::thread::{self, ScopedJoinHandle};

use parking_lot::Mutex;

use super::job::Job;
use super::{Block, Engine};
use crate::error::try_filled;
use crate::{Matrix, Result};

/// A thread must get this many nanoseconds of work to repay its start.
const MIN_SHARE: usize = 1_000_000;

/// A thread's poses are copied once more, so a job must cost this much per matrix to gain.
const MIN_COST_PER_MATRIX: usize = 60;

/// One thread's jobs, and the poses that it writes to.
struct Share<'a> {
    jobs: Vec<&'a mut Job>,
    solved: &'a mut [Matrix],
}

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
        self.spare_poses.resize_with(self.spare_poses.len().max(threads - 1), Vec::new);
        for poses in self.spare_poses[..threads - 1].iter_mut().filter(|p| p.len() < solved.len()) {
            *poses = try_filled([0.0; 16], solved.len(), "a thread's poses")?;
        }

        let context = &*self.context;
        let length = solved.len();
        let spares = self.spare_poses[..threads - 1].iter_mut().map(|poses| &mut poses[..length]);
        let shares = share_out(&mut self.jobs, std::iter::once(solved).chain(spares));
        let work = |share: &Mutex<Share>| {
            let Share { jobs, solved } = &mut *share.lock();
            context.solve(jobs.iter_mut().map(|job| &mut **job), block, solved)
        };
        thread::scope(|scope| {
            let start = |share| thread::Builder::new().spawn_scoped(scope, move || work(share));
            let workers: Vec<_> = shares[1..].iter().map(|share| (share, start(share))).collect();
            let finish = |(share, worker): (_, io::Result<ScopedJoinHandle<_>>)| match worker {
                // Joining by hand waits until the thread is gone, so the library can unload.
                Ok(worker) => worker.join().unwrap_or_else(|panic| resume_unwind(panic)),
                Err(_) => work(share),
            };
            let own = work(&shares[0]);
            workers.into_iter().map(finish).fold(own, Result::and)
        })?;

        let mut shares = shares.into_iter().map(Mutex::into_inner);
        let own = shares.next().expect("the caller has a share").solved;
        for share in shares {
            for (own, theirs) in own.chunks_exact_mut(size).zip(share.solved.chunks_exact(size)) {
                for &slot in share.jobs.iter().flat_map(|job| &job.slots) {
                    own[slot] = theirs[slot];
                }
            }
        }
        Ok(())
    }
}

/// Gives each active job, the dearest first, to the share with the least work so far.
fn share_out<'a>(
    jobs: &'a mut [Job],
    outputs: impl Iterator<Item = &'a mut [Matrix]>,
) -> Vec<Mutex<Share<'a>>> {
    let mut shares: Vec<_> =
        outputs.map(|solved| (0, Share { jobs: Vec::new(), solved })).collect();
    let mut jobs: Vec<&mut Job> = jobs.iter_mut().filter(|job| job.is_active).collect();
    jobs.sort_by_key(|job| Reverse(job.cost));
    for job in jobs {
        let (load, share) =
            shares.iter_mut().min_by_key(|(load, _)| *load).expect("a share exists");
        *load += job.cost;
        share.jobs.push(job);
    }
    shares.into_iter().map(|(_, share)| Mutex::new(share)).collect()
}
