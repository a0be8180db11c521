//! Jolts and shakes that the input does not explain.
//!
//! Motion is seen from the chain's root, in chain lengths and frames. A chain may move as sharply
//! as a few times what has lately moved it: its own keys, its root, and the colliders in reach.
//!
//! A free spring is a filter of its input, and cannot pop. So it is watched only near a collider.

use super::tuning::*;
use crate::Matrix;
use crate::affine::position;
use crate::collide::{Collider, Segment, Solid};
use crate::engine::Context;
use crate::lanes::Vec3;
use crate::rig::{ChainRig, Rig};
use crate::setup::plan::{Plan, SolverKind};

/// It takes this many poses to see an acceleration reverse.
pub(crate) const HISTORY: usize = 4;

/// A bone whose tip jumps or shakes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pop {
    pub chain: usize,
    pub bone: usize,
    /// Its change of velocity in the frame, as a share of the chain's length.
    pub share: f64,
}

/// Watches consecutive poses.
pub(super) struct Pops {
    chains: Vec<Watch>,
    /// The colliders in the last [`HISTORY`] poses, the latest first.
    solids: [Vec<Solid>; HISTORY],
    can_shake: bool,
}

impl Pops {
    pub(super) fn new(rig: &Rig) -> Self {
        let swings = |&chain: &usize| rig.chains[chain].length > 0.0;
        let watches = (0..rig.chains.len()).filter(swings).map(|chain| Watch::new(rig, chain));
        let may_pop = |watch: &Watch| watch.left > 0.0 || !rig.colliders.is_empty();
        Self {
            chains: watches.filter(may_pop).collect(),
            solids: Default::default(),
            can_shake: !flutters(&rig.layout.plan),
        }
    }

    /// Takes the pose of the scene's next `frame`, and tells `found` of each chain's worst pop.
    pub(super) fn measure(
        &mut self,
        context: &Context,
        frame: f64,
        [input, played]: [&[Matrix]; 2],
        solids: &[Solid],
        in_reach: &[bool],
        mut found: impl FnMut(Pop),
    ) {
        if self.chains.is_empty() {
            return;
        }
        let Context { rig, clock, .. } = context;
        let seconds = clock.fps.recip();
        let is_cut = clock.is_reset(frame) || explodes(&rig.layout.plan, frame * seconds, seconds);
        self.solids.rotate_right(1);
        solids.clone_into(&mut self.solids[0]);

        let step = Step {
            decay: (-seconds / MEMORY).exp(),
            coarseness: (JUDGED_FPS * seconds).max(1.0),
            fall: context.gravity.length() * seconds * seconds,
            can_shake: self.can_shake,
        };
        for watch in &mut self.chains {
            watch.left = if in_reach[watch.chain] {
                watch.left.max(AFTERMATH)
            } else {
                watch.left - seconds
            };
            if is_cut || watch.left <= 0.0 {
                watch.seen = 0;
            }
            if watch.left > 0.0 {
                watch.advance(&rig.chains[watch.chain], input, played, &step);
            }
            if watch.seen >= HISTORY {
                watch.judge(rig, &self.solids, &step).map(&mut found);
            }
        }
    }
}

fn flutters(plan: &Plan) -> bool {
    let winds = plan.winds.iter().map(|wind| &wind.gust);
    winds.chain(plan.explosions.iter().map(|own| &own.gust)).any(|gust| gust.frequency > FLUTTER)
}

/// Whether an explosion has gone off in the `seconds` up to `time`.
fn explodes(plan: &Plan, time: f64, seconds: f64) -> bool {
    let mut starts = plan.explosions.iter().filter_map(|explosion| explosion.start);
    starts.any(|start| (time - seconds..=time).contains(&start))
}

/// What all chains share in a frame.
struct Step {
    /// What a memory keeps.
    decay: f64,
    /// A frame's length in those of [`JUDGED_FPS`], or 1 if it is shorter.
    coarseness: f64,
    /// The speed that gravity adds, in scene units a frame.
    fall: f64,
    can_shake: bool,
}

/// A point's position, and its first two differences, in scene units.
#[derive(Clone, Copy)]
struct Track {
    at: Vec3,
    velocity: Vec3,
    acceleration: Vec3,
}

impl Track {
    const STILL: Self = Self { at: Vec3::ZERO, velocity: Vec3::ZERO, acceleration: Vec3::ZERO };

    /// Moves on to the `seen`th position.
    #[inline]
    fn advance(&mut self, at: Vec3, seen: usize) {
        let velocity = if seen > 1 { at - self.at } else { Vec3::ZERO };
        let acceleration = if seen > 2 { velocity - self.velocity } else { Vec3::ZERO };
        *self = Self { at, velocity, acceleration };
    }
}

/// The tip of one bone.
struct Probe {
    bone: usize,
    keyed: Track,
    played: Track,
    /// The played track a frame earlier.
    before: Track,
    reversals: f64,
}

struct Watch {
    chain: usize,
    /// For how many more seconds it is watched.
    left: f64,
    /// How many poses it has seen in a row. A reset or an explosion starts the count again.
    seen: usize,
    /// What happens anywhere on a chain shows at its ends or halfway down.
    probes: Vec<Probe>,
    root: Track,
    /// Where that was on the last frames, the latest first.
    roots: [Vec3; HISTORY],
    /// The input's greatest speed and acceleration of late, squared.
    speed: f64,
    acceleration: f64,
}

impl Watch {
    fn new(rig: &Rig, chain: usize) -> Self {
        let (solver, rig) = (rig.layout.plan.chains[chain].solver, &rig.chains[chain]);
        let is_filter = solver == SolverKind::Spring && !rig.features.blend;
        let left = if is_filter { 0.0 } else { f64::INFINITY };
        let mut is_probed = vec![true; rig.bones.len()];
        rig.bones.iter().filter_map(|bone| bone.parent).for_each(|up| is_probed[up] = false);
        is_probed[(rig.bones.len() - 1) / 2] = true;
        let [keyed, played, before] = [Track::STILL; 3];
        let probe = |bone| Probe { bone, keyed, played, before, reversals: 0.0 };
        let probes = (0..rig.bones.len()).filter(|&bone| is_probed[bone]).map(probe).collect();
        Self {
            chain,
            left,
            seen: 0,
            probes,
            root: Track::STILL,
            roots: [Vec3::ZERO; HISTORY],
            speed: 0.0,
            acceleration: 0.0,
        }
    }

    #[inline]
    fn advance(&mut self, rig: &ChainRig, input: &[Matrix], played: &[Matrix], step: &Step) {
        let [keyed_root, root] = [input, played].map(|pose| position(&pose[rig.bones[0].slot]));
        self.seen += 1;
        self.roots.copy_within(..HISTORY - 1, 1);
        self.roots[0] = root;
        self.root.advance(root, self.seen);
        // A root that changes its pace leaves the chain moving at the difference.
        let (push, kept) = (self.root.acceleration.length_squared(), step.decay * step.decay);
        self.speed = push.max(self.speed * kept);
        self.acceleration = push.max(self.acceleration * kept);
        for probe in &mut self.probes {
            let bone = &rig.bones[probe.bone];
            probe.before = probe.played;
            probe.keyed.advance(bone.segment(input).end - keyed_root, self.seen);
            probe.played.advance(bone.segment(played).end - root, self.seen);
            self.speed = self.speed.max(probe.keyed.velocity.length_squared());
            self.acceleration = self.acceleration.max(probe.keyed.acceleration.length_squared());
        }
    }

    #[inline]
    fn judge(&mut self, rig: &Rig, solids: &[Vec<Solid>], step: &Step) -> Option<Pop> {
        let length = rig.chains[self.chain].length;
        let [jolt, shake] = [JOLT, SHAKE].map(|share| share * length * step.coarseness);
        let mut worst: Option<Pop> = None;
        for index in 0..self.probes.len() {
            let Probe { bone, played, before, .. } = self.probes[index];
            let reverses = step.can_shake
                && played.acceleration.dot(before.acceleration) < -shake * shake
                && self.is_unexplained_reversal(index, rig, solids, shake);
            let count = &mut self.probes[index].reversals;
            *count = *count * REVERSALS_KEPT + f64::from(reverses);
            let shakes = reverses && *count > SHAKING;
            let jolts = played.velocity.length_squared() > jolt * jolt
                && self.is_unexplained_gain(index, rig, solids, jolt + GAIN * step.fall);
            if shakes || jolts {
                let share = played.acceleration.length() / length;
                if worst.is_none_or(|worst| share > worst.share) {
                    worst = Some(Pop { chain: self.chain, bone, share });
                }
            }
        }
        worst
    }

    fn is_unexplained_gain(
        &self,
        probe: usize,
        rig: &Rig,
        solids: &[Vec<Solid>],
        least: f64,
    ) -> bool {
        let own =
            self.probes.iter().map(|probe| probe.before.velocity.length()).fold(0.0, f64::max);
        let left = self.probes[probe].played.velocity.length() - least - CRACK * own;
        left > GAIN * self.speed.sqrt() && left > GAIN * self.collider_speed(rig, solids)
    }

    fn is_unexplained_reversal(
        &self,
        probe: usize,
        rig: &Rig,
        solids: &[Vec<Solid>],
        least: f64,
    ) -> bool {
        let Probe { played, before, .. } = self.probes[probe];
        let left = played.acceleration.length().min(before.acceleration.length()) - least;
        // A limb's velocity changes in a frame by far less than itself, which allows for the gain.
        left > GAIN * self.acceleration.sqrt() && left > self.collider_speed(rig, solids)
    }

    /// The greatest speed of a collider in reach, over the last frames.
    fn collider_speed(&self, rig: &Rig, solids: &[Vec<Solid>]) -> f64 {
        let reach = REACH * rig.chains[self.chain].length;
        let mut fastest: f64 = 0.0;
        for &collider in rig.schedule.pairs.listed(self.chain) {
            for (solids, roots) in solids.windows(2).zip(self.roots.windows(2)) {
                let path = Collider { before: solids[1][collider], now: solids[0][collider] };
                let travel = path.travel(Segment { start: roots[1], end: roots[0] }, reach);
                if path.now.gap_to_point(roots[0]) < reach + travel {
                    fastest = fastest.max(travel);
                }
            }
        }
        fastest
    }
}
