//! Reads a pack's joints out of a pose, as keyed targets for its solver.

use std::array::from_fn;

use super::block::Advance;
use super::context::Context;
use super::joint::Joint;
use super::moment::{Moment, Poses};
use crate::Matrix;
use crate::affine::{Affine, matrix_at};
use crate::lanes::{Frame, Lanes, Mask, V3, WIDTH, cold_path, wide};
use crate::setup::plan::Param;
use crate::solver::{Bone, Pack};

/// Where a pack's bones are in a pose, and what was last read there.
pub(super) struct Joints<L> {
    pub rows: Vec<Joint<L>>,
    /// Each bone in the input, in the world.
    pub keyed: Vec<Bone<L>>,
    /// Each joint's axes in its bone's frame. A solved frame times these is the solved matrix.
    pub axes: Vec<[V3<L>; 3]>,
    /// The slot of each lane's root's parent.
    anchors: [Option<usize>; WIDTH],
    /// Whether a chain moves any of those.
    is_carried: bool,
    /// The anchors in the input.
    pub keyed_anchor: Bone<L>,
    /// The anchors after any chain above them was solved.
    pub anchor: Bone<L>,
    /// Each bone's frame in its parent's in the first pose, if the pack uses pose match.
    rest: Vec<Frame<L>>,
    /// In a loop, the turn in each bone's frame from its target at the end to that at the start.
    gaps: Vec<Frame<L>>,
}

impl<L: Lanes> Joints<L> {
    /// `pose` is the first one.
    pub(super) fn new(pack: &mut Pack<L>, context: &Context, pose: &[Matrix]) -> Self {
        let (rig, blank) = (&context.rig, Bone::empty(pack.zero));
        let chains: [_; WIDTH] = from_fn(|lane| &rig.chains[pack.member(lane).chain]);
        let anchors = chains.map(|chain| chain.anchor);
        let mut joints = Self {
            rows: (0..pack.rows()).map(|row| Joint::new(pack.zero, chains, row)).collect(),
            keyed: vec![blank; pack.rows()],
            axes: vec![[blank.origin; 3]; pack.rows()],
            anchors,
            is_carried: anchors.iter().flatten().any(|&slot| rig.owner(slot).is_some()),
            keyed_anchor: blank,
            anchor: blank,
            rest: Vec::new(),
            gaps: Vec::new(),
        };
        if pack.features.pose_match {
            joints.read(pack, Poses::of(pose));
            joints.rest = pack.now.iter().map(|target| target.frame).collect();
        }
        joints
    }

    /// Moves the pack's targets on to a new frame.
    pub(super) fn gather(&mut self, pack: &mut Pack<L>, moment: Moment, poses: Poses) {
        std::mem::swap(&mut pack.before, &mut pack.now);
        self.read(pack, poses);
        wide!(pack, {
            self.match_pose(pack);
            let (identity, phase) = (Frame::identity(pack.zero), pack.zero.splat(moment.phase));
            for (target, &gap) in pack.now.iter_mut().zip(&self.gaps) {
                target.frame = target.frame.then(identity.blend(gap, phase));
            }
            self.anchor = match self.is_carried {
                true => self.anchor_in(pack.zero, poses.solved),
                false => self.keyed_anchor,
            };
            for (target, parent) in pack.now.iter_mut().zip(&pack.parents) {
                if parent.is_none() {
                    let root = target.under(Some(&self.anchor));
                    (target.offset, target.frame) = (root.origin, root.frame);
                }
            }
        });
        if moment.advance != Advance::Step {
            pack.before.copy_from_slice(&pack.now);
        }
    }

    /// Notes each bone's gap between two poses. The pack's params must be set for each in turn by
    /// `set_params`, which is given the pose's index.
    pub(super) fn close_loop(
        &mut self,
        pack: &mut Pack<L>,
        poses: [&[Matrix]; 2],
        mut set_params: impl FnMut(&mut Pack<L>, usize),
    ) {
        for (end, pose) in poses.into_iter().enumerate() {
            std::mem::swap(&mut pack.before, &mut pack.now);
            set_params(pack, end);
            self.read(pack, Poses::of(pose));
            self.match_pose(pack);
        }
        let ends = pack.before.iter().zip(&pack.now);
        self.gaps = ends.map(|(first, last)| last.frame.relative(first.frame)).collect();
    }

    /// The keyed bone, or the anchor, that a row with this `parent` hangs from.
    #[inline(always)]
    pub(super) fn keyed_parent(&self, parent: Option<usize>) -> &Bone<L> {
        parent.map_or(&self.keyed_anchor, |parent| &self.keyed[parent])
    }

    /// Fills [`Pack::now`] with each bone as keyed under its parent, or under the anchor.
    ///
    /// It takes three short loops, not one long one, so that the CPU can overlap the rows' square
    /// roots.
    fn read(&mut self, pack: &mut Pack<L>, poses: Poses) {
        let (zero, count) = (pack.zero, self.rows.len());
        wide!(pack, {
            self.keyed_anchor = self.anchor_in(zero, poses.input);
            let (keyed, axes) = (&mut self.keyed[..count], &mut self.axes[..count]);
            let (now, parents) = (&mut pack.now[..count], &pack.parents[..count]);
            for (row, joint) in self.rows.iter().enumerate() {
                poses.prefetch.request(zero, &joint.slots, 0);
                let (matrix, vectors) = joint.read(poses.input);
                (axes[row], keyed[row].origin, keyed[row].frame) =
                    (matrix.axes, matrix.origin, vectors);
                now[row].length = joint.shown(vectors.axis.length());
                if pack.features.radius {
                    now[row].radius = pack.params[row][Param::Radius] * matrix.largest_scale();
                }
            }
            for (row, joint) in self.rows.iter().enumerate() {
                poses.prefetch.request(zero, &joint.slots, 1);
                keyed[row].frame = joint.frame(keyed[row].frame, now[row].length, &axes[row]);
            }
            for (row, joint) in self.rows.iter().enumerate() {
                poses.prefetch.request(zero, &joint.slots, 2);
                let (above, [bone, ..]) = keyed.split_at_mut(row) else { unreachable!() };
                let parent = parents[row].map_or(&self.keyed_anchor, |parent| &above[parent]);
                let is_hidden = !now[row].length.above(0.0);
                if is_hidden.any() {
                    cold_path();
                    bone.frame = Frame::select(is_hidden, parent.frame, bone.frame);
                }
                let (frame, [x, y, z]) = (bone.frame, axes[row]);
                axes[row] = [frame.to_local(x), frame.to_local(y), frame.to_local(z)];
                now[row].frame = parent.frame.relative(frame);
                now[row].offset = parent.frame.to_local(bone.origin - parent.origin);
            }
        });
    }

    #[inline(always)]
    fn match_pose(&self, pack: &mut Pack<L>) {
        for ((target, params), rest) in pack.now.iter_mut().zip(&pack.params).zip(&self.rest) {
            target.frame = rest.blend(target.frame, params[Param::PoseMatch]);
        }
    }

    #[inline(always)]
    fn anchor_in(&self, zero: L, pose: &[Matrix]) -> Bone<L> {
        let at = |lane: usize| matrix_at(pose, self.anchors[lane]);
        let matrix = Affine::gather(zero, [at(0), at(1), at(2), at(3)]);
        Bone { origin: matrix.origin, frame: matrix.frame(), stretch: zero.splat(1.0) }
    }
}
