//! A setup bound to a skeleton: the object that steps and bakes.

use std::fmt;
use std::sync::Arc;

use crate::bake::{self, Baked, ChannelFit, Fit, Handovers, NoFit, Recipe, Reduced, Side, TrsFit};
use crate::channels::{self, CURVES, SparseKeys};
use crate::clock::Clock;
use crate::engine::Context;
use crate::lanes::InstructionSet;
use crate::rig::Layout;
use crate::scene::check_frame;
use crate::stepper::{Snapshot, Stepper};
use crate::{
    BakedEnds, Error, ErrorKind, Facts, Loop, Matrix, Outline, PoseNode, Report, Result, Scene,
    Setup, Skeleton, Stream, Timeline, TrsStream, poses,
};

/// A setup bound to a skeleton, ready to step or bake.
///
/// A *pose* is one world matrix for each of [`nodes`](Self::nodes), in that order. Input and
/// output have the same layout: the output holds solved joints, nodes that they carry, and a
/// copy of everything else.
pub struct World {
    /// Snapshots share this, which is how the world knows its own.
    skeleton: Arc<Skeleton>,
    scene: Scene,
    facts: Option<Facts>,
    layout: Arc<Layout>,
    clock: Clock,
    /// What the scene plays on the timeline's joined frames, or nothing if that is the input.
    neighbours: Vec<Matrix>,
    pub(crate) handovers: Handovers,
    /// Those of the last bake.
    ends: Option<BakedEnds>,
    threads: usize,
    instructions: InstructionSet,
    stepper: Option<Stepper>,
    /// The rig of the last start or bake.
    context: Option<Arc<Context>>,
    /// The sparse keys of the last bake.
    reduced: Reduced,
}

impl World {
    /// Looks up the setup's names in the skeleton, and solves just the bones and frames they give.
    pub fn new(setup: &Setup, skeleton: &Skeleton, scene: &Scene) -> Result<Self> {
        Self::bind(setup, skeleton, scene, None)
    }

    /// Like [`new`](Self::new), and fills in what an animator expects, as the hosts and the
    /// command line do:
    ///
    /// - a part of the scene's range gets a lead-in, and is joined to the animation beside it;
    /// - a chain of one joint gets a bone;
    /// - objects and curves in the scene supply settings.
    ///
    /// ```
    /// use springchain::{Facts, Scene, Setup, Skeleton, World};
    ///
    /// let mut skeleton = Skeleton::new();
    /// let head = skeleton.add_joint("Head", None)?;
    /// skeleton.add_joint("Ear", Some(head))?;
    /// let setup = Setup::from_json(r#"{"range": ["30f", "60f"], "chains": [{"root": "E*"}]}"#)?;
    ///
    /// let mut facts = Facts::new();
    /// for named in setup.named_nodes(&skeleton)? {
    ///     facts.set_tip(named.node, [0.0, 0.1, 0.0])?;
    /// }
    /// let world = World::with_facts(&setup, &skeleton, &Scene::new(30.0, 0.0, 100.0), facts)?;
    ///
    /// assert!(world.nodes()[1].rotates);
    /// assert_eq!((world.timeline().first_frame, world.timeline().keyed()), (0.0, 30..61));
    /// # Ok::<(), springchain::Error>(())
    /// ```
    pub fn with_facts(
        setup: &Setup,
        skeleton: &Skeleton,
        scene: &Scene,
        facts: Facts,
    ) -> Result<Self> {
        Self::bind(setup, skeleton, scene, Some(facts))
    }

    pub(crate) fn bind(
        setup: &Setup,
        skeleton: &Skeleton,
        scene: &Scene,
        facts: Option<Facts>,
    ) -> Result<Self> {
        scene.check()?;
        let (layout, clock) = compile(setup, skeleton, scene, facts.as_ref())?;
        Ok(Self {
            skeleton: Arc::new(skeleton.clone()),
            scene: *scene,
            facts,
            layout,
            clock,
            neighbours: Vec::new(),
            handovers: Handovers::default(),
            ends: None,
            threads: 0,
            instructions: InstructionSet::Best,
            stepper: None,
            context: None,
            reduced: Reduced::new(),
        })
    }

    /// Takes a changed setup. Motion carries on if only values changed; otherwise the world
    /// must be started again. An error changes nothing.
    pub fn update(&mut self, setup: &Setup) -> Result<()> {
        let motion = self.snapshot().ok();
        let (layout, clock) = compile(setup, &self.skeleton, &self.scene, self.facts.as_ref())?;
        let sampled = |layout: &Layout| layout.nodes.iter().map(|n| n.node).collect::<Vec<_>>();
        if clock.timeline != self.clock.timeline || sampled(&layout) != sampled(&self.layout) {
            self.neighbours.clear();
        }
        (self.layout, self.clock) = (layout, clock);
        self.reduced.clear();
        self.stepper = motion.and_then(|motion| Stepper::resume(self.recipe(), &motion).ok());
        self.context = self.stepper.as_ref().map(Stepper::context);
        Ok(())
    }

    /// The nodes that make up a pose, parents first.
    pub fn nodes(&self) -> &[PoseNode] {
        &self.layout.nodes
    }

    /// The frames that a bake needs.
    pub fn timeline(&self) -> Timeline {
        self.clock.timeline
    }

    /// Sets the most threads that a bake may use; 0, the default, is one per core. The result
    /// is the same at any count.
    pub fn set_threads(&mut self, threads: usize) {
        self.threads = threads;
    }

    /// Gives what the scene plays on the timeline's [`joined`](Timeline::joined) frames, a pose
    /// for each, where an earlier bake makes that differ from the input.
    ///
    /// They are kept until an [`update`](Self::update) changes the pose's nodes or the timeline.
    pub fn set_neighbours(&mut self, poses: &[Matrix]) -> Result<()> {
        let joined = self.timeline().joined();
        poses::check_length(
            &self.layout,
            "the neighbours",
            poses,
            self.timeline().joined().count(),
        )?;
        for (index, pose) in joined.zip(poses.chunks_exact(self.nodes().len())) {
            poses::check(&self.layout, self.clock.frame(index), pose)?;
        }
        self.neighbours = poses.to_vec();
        Ok(())
    }

    pub(crate) fn has_neighbours(&self) -> bool {
        !self.neighbours.is_empty()
    }

    /// How the last bake starts and ends, for the clips that meet it.
    pub fn baked_ends(&self) -> Result<BakedEnds> {
        self.ends.clone().ok_or_else(|| Error::new(ErrorKind::State, "no bake has finished"))
    }

    /// Gives the ends of the clip that the setup's `from` names, which a bake then needs.
    /// [`Setup::order_clips`] says which clip to bake first.
    pub fn set_from(&mut self, ends: &BakedEnds) -> Result<()> {
        self.handovers.set(&self.layout, Side::Start, ends)
    }

    /// Like [`set_from`](Self::set_from), for the clip that the setup's `to` names.
    pub fn set_to(&mut self, ends: &BakedEnds) -> Result<()> {
        self.handovers.set(&self.layout, Side::End, ends)
    }

    /// For each node of a `pose`, the rotation that an entry of `poses` would store: x, y, z and w.
    /// A node that is no joint of a chain has none, and nor has one that is scaled to nothing.
    pub fn rotations(&self, pose: &[Matrix]) -> Result<Vec<Option<[f64; 4]>>> {
        poses::check_length(&self.layout, "the pose", pose, 1)?;
        poses::check(&self.layout, self.clock.frame(0), pose)?;
        Ok(bake::rotations(&self.layout, pose))
    }

    /// Checks poses, the first of which is at `first_frame`, for values that cannot be solved.
    pub fn check_poses(&self, first_frame: f64, poses: &[Matrix]) -> Result<()> {
        let count = poses.len().checked_div(self.nodes().len()).unwrap_or(0);
        poses::check_length(&self.layout, "the input", poses, count)?;
        poses::check(&self.layout, first_frame, poses)
    }

    /// The loop that suits the `poses` of the [`timeline`](Self::timeline), as `"auto"` would
    /// choose it. Only that setting puts the whole body in a pose.
    pub fn suggested_loop(&self, poses: &[Matrix]) -> Result<Loop> {
        poses::check_length(&self.layout, "the input", poses, self.timeline().frames)?;
        poses::check(&self.layout, self.clock.frame(0), poses)?;
        Ok(bake::judge(self.recipe(), poses))
    }

    /// Starts the chains afresh on `pose` at `frame`, pre-roll included. This may allocate.
    pub fn start(&mut self, frame: f64, pose: &[Matrix], solved: &mut [Matrix]) -> Result<()> {
        check_frame(frame)?;
        self.check_buffers(pose, solved, 1)?;
        poses::check(&self.layout, frame, pose)?;
        let stepper = Stepper::start(self.recipe(), frame, pose, solved)?;
        self.context = Some(self.stepper.insert(stepper).context());
        Ok(())
    }

    /// Advances one frame, to `pose`. This allocates nothing, and an error changes nothing.
    pub fn step(&mut self, pose: &[Matrix], solved: &mut [Matrix]) -> Result<()> {
        self.check_buffers(pose, solved, 1)?;
        let stepper = self.stepper.as_mut().ok_or_else(not_started)?;
        poses::check(&self.layout, stepper.frame() + 1.0, pose)?;
        stepper.step(pose, solved);
        Ok(())
    }

    /// The frame that was last solved, or `None` before a start.
    pub fn frame(&self) -> Option<f64> {
        self.stepper.as_ref().map(Stepper::frame)
    }

    /// Saves the state of the motion.
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        Ok(self.stepper.as_mut().ok_or_else(not_started)?.snapshot(&self.skeleton))
    }

    /// Returns to a snapshot of this world, so that the next step solves the frame after it.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        if !snapshot.is_of(&self.skeleton) {
            return Err(Error::argument("the snapshot is of another world"));
        }
        if !self.stepper.as_mut().is_some_and(|stepper| stepper.rewind(snapshot)) {
            self.stepper = Some(Stepper::resume(self.recipe(), snapshot)?);
        }
        self.context = self.stepper.as_ref().map(Stepper::context);
        Ok(())
    }

    /// Solves the whole [`timeline`](Self::timeline), and leaves the stepping state alone.
    ///
    /// Both buffers hold one pose per frame. `progress` hears how much is done, from 0 to 1, on
    /// the calling thread, and cancels the bake by returning `false`. After an error `solved`
    /// holds nothing of use.
    pub fn bake(
        &mut self,
        poses: &[Matrix],
        solved: &mut [Matrix],
        mut progress: impl FnMut(f64) -> bool,
    ) -> Result<Report> {
        self.bake_buffers(poses, solved, &mut NoFit, &mut progress)
    }

    /// Like [`bake`](Self::bake), but checks every pose before it writes any.
    pub(crate) fn check_and_bake(
        &mut self,
        poses: &[Matrix],
        solved: &mut [Matrix],
        mut progress: impl FnMut(f64) -> bool,
    ) -> Result<Report> {
        self.check_buffers(poses, solved, self.timeline().frames)?;
        self.check_poses(self.timeline().first_frame, poses)?;
        let recipe = Recipe { is_checked: true, ..self.recipe() };
        let baked = bake::between_buffers(recipe, poses, solved, &mut NoFit, &mut progress)?;
        Ok(self.keep(baked))
    }

    /// Like [`bake`](Self::bake), and fits the keyed frames to a host's channels.
    ///
    /// `channels` describes each node of the pose, and `keys` hears their curves over the keyed
    /// frames, both as for [`channels::convert`]. `solved` and the report are what those will play.
    ///
    /// If the nodes [take](channels::Node::takes) them, `reduce` and `interpolation` make
    /// [`sparse_keys`](Self::sparse_keys), and `keys` hears what those play.
    pub fn bake_keys(
        &mut self,
        channels: &[channels::Node],
        poses: &[Matrix],
        solved: &mut [Matrix],
        keys: &mut [f64],
        mut progress: impl FnMut(f64) -> bool,
    ) -> Result<Report> {
        let (nodes, frames) = (self.nodes().len(), self.timeline().keyed().len());
        if channels.len() != nodes {
            let given = channels.len();
            return Err(Error::argument(format!(
                "{nodes} nodes need as many channels, not {given}"
            )));
        }
        channels::check_nodes(channels, frames)?;
        let needed = nodes * frames * CURVES;
        if keys.len() != needed {
            return Err(Error::argument(format!("keys has {} values, not {needed}", keys.len())));
        }
        self.bake_buffers(poses, solved, &mut ChannelFit { nodes: channels, keys }, &mut progress)
    }

    /// Like [`bake`](Self::bake), in blocks that stay in cache. Only a loop holds every pose.
    pub fn bake_stream(&mut self, stream: &mut dyn Stream) -> Result<Report> {
        let baked = bake::through_stream(self.recipe(), stream, &mut NoFit)?;
        Ok(self.keep(baked))
    }

    /// Like [`bake_stream`](Self::bake_stream), and fits the keyed frames to plain translation,
    /// rotation and scale. The report is what those will play.
    pub fn bake_trs(&mut self, stream: &mut dyn TrsStream) -> Result<Report> {
        let fit = &mut TrsFit::new(self.nodes(), stream.takes());
        let baked = bake::through_stream(self.recipe(), stream, fit)?;
        Ok(self.keep(baked))
    }

    /// The keys that the last bake kept for the node at `place` in the pose, by the setup's
    /// `reduce` and `interpolation`. With `None`, a keyed node needs a linear key on every frame.
    ///
    /// Only [`bake_keys`](Self::bake_keys) and [`bake_trs`](Self::bake_trs) make any, and only
    /// for a caller that says it takes them. An [`update`](Self::update) drops them.
    pub fn sparse_keys(&self, place: usize) -> Option<&SparseKeys> {
        self.reduced.get(place)?.as_ref()
    }

    /// The bones, links and colliders of an input or solved pose at `frame`. The world must
    /// have been started or baked.
    pub fn outline(&self, frame: f64, pose: &[Matrix]) -> Result<Outline> {
        self.draw(frame, pose, None)
    }

    /// The [`outline`](Self::outline) of a solved pose, with the range of each hinge, which starts
    /// from the keys in the `input`.
    pub fn solved_outline(
        &self,
        frame: f64,
        input: &[Matrix],
        solved: &[Matrix],
    ) -> Result<Outline> {
        self.draw(frame, solved, Some(input))
    }

    fn draw(&self, frame: f64, pose: &[Matrix], input: Option<&[Matrix]>) -> Result<Outline> {
        let context = self.context.as_ref().ok_or_else(not_started)?;
        check_frame(frame)?;
        for pose in input.into_iter().chain([pose]) {
            poses::check_length(&self.layout, "the pose", pose, 1)?;
            poses::check(&self.layout, frame, pose)?;
        }
        Ok(Outline::new(context, frame / self.clock.fps, pose, input))
    }

    fn recipe(&self) -> Recipe<'_> {
        let Self { layout, clock, scene, neighbours, handovers, .. } = self;
        let Self { threads, instructions, .. } = *self;
        Recipe {
            layout,
            clock,
            scene,
            neighbours,
            handovers,
            threads,
            instructions,
            is_checked: false,
        }
    }

    fn bake_buffers(
        &mut self,
        poses: &[Matrix],
        solved: &mut [Matrix],
        fit: &mut dyn Fit,
        progress: &mut dyn FnMut(f64) -> bool,
    ) -> Result<Report> {
        self.check_buffers(poses, solved, self.timeline().frames)?;
        let baked = bake::between_buffers(self.recipe(), poses, solved, fit, progress)?;
        Ok(self.keep(baked))
    }

    fn keep(&mut self, (report, ends, reduced): Baked) -> Report {
        (self.context, self.reduced) = (Some(ends.context()), reduced);
        self.ends = Some(ends);
        report
    }

    fn check_buffers(&self, input: &[Matrix], solved: &[Matrix], count: usize) -> Result<()> {
        poses::check_length(&self.layout, "the input", input, count)?;
        poses::check_length(&self.layout, "the output", solved, count)
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("nodes", &self.nodes().len())
            .field("timeline", &self.timeline())
            .field("frame", &self.frame())
            .finish_non_exhaustive()
    }
}

fn compile(
    setup: &Setup,
    skeleton: &Skeleton,
    scene: &Scene,
    facts: Option<&Facts>,
) -> Result<(Arc<Layout>, Clock)> {
    let plan = setup.plan(skeleton, scene, facts)?;
    let clock = Clock::new(&plan, scene)?;
    Ok((Arc::new(Layout::new(plan, skeleton)), clock))
}

fn not_started() -> Error {
    Error::new(ErrorKind::State, "the world has not been started since its chains last changed")
}

#[cfg(test)]
mod tests {
    use glam::{DMat4, DVec3};

    use super::*;

    #[test]
    fn portable_instructions_differ_only_by_rounding() {
        let mut skeleton = Skeleton::new();
        for joint in 0..6_usize {
            skeleton.add_joint(&format!("J{joint}"), joint.checked_sub(1)).unwrap();
        }
        let matrix = |frame: u32, joint: u32| {
            let turn = DMat4::from_rotation_z((f64::from(frame) * 0.2).sin());
            (turn * DMat4::from_translation(DVec3::new(0.01, -0.2, 0.0) * f64::from(joint)))
                .to_cols_array()
        };
        let input: Vec<_> =
            (0..40).flat_map(|frame| (0..6).map(move |j| matrix(frame, j))).collect();
        for solver in ["spring", "physics"] {
            let setup = serde_json::json!({
                "chains": [{"root": "J1", "solver": solver, "flex": 0.2, "inertia": 0.4}],
                "colliders": [{"shape": "sphere", "offset": [0.4, -0.7, 0.02], "radius": 0.2}],
            });
            let setup = Setup::from_json(setup.to_string()).unwrap();
            let [best, portable] = [InstructionSet::Best, InstructionSet::Portable].map(|set| {
                let mut world =
                    World::new(&setup, &skeleton, &Scene::new(30.0, 0.0, 39.0)).unwrap();
                world.instructions = set;
                let mut solved = input.clone();
                world.bake(&input, &mut solved, |_| true).unwrap();
                solved
            });
            let pairs = best.as_flattened().iter().zip(portable.as_flattened());
            let worst = pairs.map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
            assert!(worst < 1e-9 && best != input, "{solver} differs by {worst}");
        }
    }
}
