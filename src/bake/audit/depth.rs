//! How deep the bones and links of a pose are in their colliders.

use std::array::from_fn;
use std::collections::BTreeSet;

use crate::Matrix;
use crate::affine::{Affine, position, positions};
use crate::collide::{Bounds, Part, Segment, Solid, allowance};
use crate::lanes::{InstructionSet, Lanes, Mask, Vec3, WIDTH, WithLanes};
use crate::rig::{BoneRig, Rig};
use crate::setup::plan::Param;

/// Something that can be inside a collider.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Element {
    Bone {
        chain: usize,
        bone: usize,
    },
    /// An index into the rig's links.
    Link(usize),
}

impl Element {
    /// The chain and the row of the bone that answers for it.
    pub(crate) fn bone(self, rig: &Rig) -> (usize, usize) {
        match self {
            Self::Bone { chain, bone } => (chain, bone),
            Self::Link(link) => {
                let [from, to] = rig.links[link].ends;
                from.tip.or(to.tip).expect("a link holds a bone's tip")
            }
        }
    }
}

/// An element that is inside a collider.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Depth {
    pub element: Element,
    /// An index into the plan's colliders.
    pub collider: usize,
    /// In the unit of [`ChainReport::penetration`](crate::ChainReport).
    pub share: f64,
    /// The chain's root is so deep in the collider that no pose could free this bone.
    pub holds_root: bool,
}

/// Measures pose after pose, and allocates only for the first few.
pub(crate) struct Depths {
    instructions: InstructionSet,
    /// The solvers' packs that list a collider.
    packs: Vec<Pack>,
    /// The colliders that come near the pack at hand.
    near: Vec<usize>,
    /// For each chain, whether any came near its pack.
    in_reach: Vec<bool>,
}

/// Chains of like shape, one in each lane. Spare lanes repeat the last chain, and spare rows a
/// chain's last bone.
struct Pack {
    chains: Vec<usize>,
    /// The colliders that any of them lists.
    colliders: Vec<usize>,
    rows: Vec<Row>,
    has_radius: bool,
}

/// The same bone of each chain of a pack.
struct Row {
    joints: [usize; WIDTH],
    ends: Ends,
}

/// Where a row's bones end.
enum Ends {
    /// On these joints of the next row.
    Children([usize; WIDTH]),
    /// Where a [`BoneRig`] with one aim does. One with none aims at its own joint.
    Aimed { aims: [usize; WIDTH], gains: [f64; WIDTH], offsets: [Vec3; WIDTH] },
    /// Some lane aims at several joints, so each is read alone.
    Forked,
}

impl Depths {
    pub(crate) fn new(rig: &Rig, instructions: InstructionSet) -> Self {
        let packs = rig.schedule.jobs.iter().flatten().flat_map(|unit| &unit.packs);
        let packs = packs.filter_map(|chains| Pack::new(rig, chains)).collect();
        let in_reach = vec![false; rig.chains.len()];
        Self { instructions, packs, near: Vec::new(), in_reach }
    }

    /// For each chain, whether a collider may have touched it in the last pose.
    pub(super) fn chains_in_reach(&self) -> &[bool] {
        &self.in_reach
    }

    /// Tells `found` of each element of `pose` that is inside one of its `solids` at `time`.
    pub(crate) fn measure(
        &mut self,
        rig: &Rig,
        time: f64,
        pose: &[Matrix],
        solids: &[Solid],
        found: &mut dyn FnMut(Depth),
    ) {
        if self.packs.is_empty() {
            return;
        }
        let Self { instructions, packs, near, in_reach } = self;
        let posed = Posed { rig, time, pose, solids };
        instructions.run(MeasureBones { posed, packs, near, in_reach, found });
        (0..rig.links.len()).for_each(|link| measure_link(posed, link, found));
    }
}

/// A rig in one pose.
#[derive(Clone, Copy)]
struct Posed<'a> {
    rig: &'a Rig,
    time: f64,
    pose: &'a [Matrix],
    solids: &'a [Solid],
}

impl Pack {
    /// `None` if the chains list no collider.
    fn new(rig: &Rig, chains: &[usize]) -> Option<Self> {
        let listed = chains.iter().flat_map(|&chain| rig.schedule.pairs.listed(chain));
        let colliders = Vec::from_iter(listed.copied().collect::<BTreeSet<_>>());
        let has_radius = chains.iter().any(|&chain| rig.chains[chain].features.radius);
        let mut pack = Self { chains: chains.to_vec(), colliders, rows: Vec::new(), has_radius };
        let count = chains.iter().map(|&chain| rig.chains[chain].bones.len()).max()?;
        pack.rows = (0..count).map(|row| pack.compile_row(rig, row)).collect();
        (!pack.colliders.is_empty()).then_some(pack)
    }

    fn compile_row(&self, rig: &Rig, row: usize) -> Row {
        let [bones, next] = [row, row + 1].map(|row| self.bones(rig, row));
        let ends = if (0..WIDTH).all(|lane| bones[lane].child() == Some(next[lane].slot)) {
            Ends::Children(next.map(|bone| bone.slot))
        } else if bones.iter().all(|bone| bone.aims.len() <= 1) {
            Ends::Aimed {
                aims: bones.map(|bone| bone.aims.first().copied().unwrap_or(bone.slot)),
                gains: bones.map(|bone| bone.gain),
                offsets: bones.map(|bone| bone.offset),
            }
        } else {
            Ends::Forked
        };
        Row { joints: bones.map(|bone| bone.slot), ends }
    }

    #[inline(always)]
    fn bones<'a>(&self, rig: &'a Rig, row: usize) -> [&'a BoneRig; WIDTH] {
        from_fn(|lane| {
            let bones = &rig.chains[self.chains[lane.min(self.chains.len() - 1)]].bones;
            &bones[row.min(bones.len() - 1)]
        })
    }

    #[inline(always)]
    fn segments<L: Lanes>(
        &self,
        zero: L,
        Posed { rig, pose, .. }: Posed,
        row: usize,
    ) -> Segment<L> {
        let Row { joints, ends } = &self.rows[row];
        let joints = matrices(pose, joints);
        let start = positions(zero, joints);
        let end = match ends {
            Ends::Children(children) => positions(zero, matrices(pose, children)),
            Ends::Aimed { aims, gains, offsets } => {
                let tip = Affine::gather(zero, joints).point(Vec3::gather(zero, *offsets));
                (positions(zero, matrices(pose, aims)) - start).madd(zero.load(gains), tip)
            }
            Ends::Forked => {
                Vec3::gather(zero, self.bones(rig, row).map(|own| own.segment(pose).end))
            }
        };
        Segment { start, end }
    }

    #[inline(always)]
    fn bounds<L: Lanes>(&self, zero: L, posed: Posed) -> Bounds<L> {
        let mut bounds = Bounds::of(positions(zero, matrices(posed.pose, &self.rows[0].joints)));
        for (row, Row { joints, ends }) in self.rows.iter().enumerate() {
            bounds.include(positions(zero, matrices(posed.pose, joints)));
            if !matches!(ends, Ends::Children(_)) {
                bounds.include(self.segments(zero, posed, row).end);
            }
        }
        bounds
    }

    /// No bone's radius is larger.
    #[inline(always)]
    fn thickest<L: Lanes>(&self, zero: L, Posed { rig, time, pose, .. }: Posed) -> f64 {
        if !self.has_radius {
            return 0.0;
        }
        let mut scale = zero;
        for row in &self.rows {
            let [x, y, z] = Affine::gather(zero, matrices(pose, &row.joints)).axes;
            scale = scale.max(x.length_squared()).max(y.length_squared().max(z.length_squared()));
        }
        let (scale, mut thickest) = (scale.sqrt().to_array(), 0.0);
        for (&chain, scale) in self.chains.iter().zip(scale) {
            let radius = rig.layout.plan.chains[chain].param(Param::Radius).largest_at(time);
            thickest = f64::max(thickest, radius * scale);
        }
        thickest
    }
}

#[inline(always)]
fn matrices<'a>(pose: &'a [Matrix], &[a, b, c, d]: &[usize; WIDTH]) -> [&'a Matrix; WIDTH] {
    [&pose[a], &pose[b], &pose[c], &pose[d]]
}

/// Finds the bones that may be inside in lanes, and measures those one by one.
struct MeasureBones<'a> {
    posed: Posed<'a>,
    packs: &'a [Pack],
    near: &'a mut Vec<usize>,
    in_reach: &'a mut [bool],
    found: &'a mut dyn FnMut(Depth),
}

impl WithLanes for MeasureBones<'_> {
    type Output = ();

    fn run<L: Lanes>(mut self, zero: L) {
        zero.vectorize(
            #[inline(always)]
            || {
                for pack in self.packs {
                    self.measure(zero, pack);
                }
            },
        );
    }
}

impl MeasureBones<'_> {
    #[inline(always)]
    fn measure<L: Lanes>(&mut self, zero: L, pack: &Pack) {
        let (posed, solids) = (self.posed, self.posed.solids);
        let (bounds, thickest) = (pack.bounds(zero, posed), pack.thickest(zero, posed));
        self.near.clear();
        for &collider in &pack.colliders {
            if bounds.gap(&solids[collider]).below(thickest).any() {
                self.near.push(collider);
            }
        }
        pack.chains.iter().for_each(|&chain| self.in_reach[chain] = !self.near.is_empty());
        if self.near.is_empty() {
            return;
        }
        for row in 0..pack.rows.len() {
            let segments = pack.segments(zero, posed, row);
            let bounds = segments.bounds();
            for &collider in &*self.near {
                let solid = &solids[collider];
                if !bounds.gap(solid).below(thickest).any() {
                    continue;
                }
                let lanes = solid.nearest_to_segment(segments).gap.below(thickest).lanes();
                for &chain in lanes.filter_map(|lane| pack.chains.get(lane)) {
                    depth_of_bone(posed, chain, row, collider).map(&mut *self.found);
                }
            }
        }
    }
}

/// `None` if the chain has no such bone, does not list the collider, or is outside it there.
fn depth_of_bone(posed: Posed, chain: usize, bone: usize, collider: usize) -> Option<Depth> {
    let Posed { rig, time, pose, solids } = posed;
    let (bones, solid) = (&rig.chains[chain].bones, &solids[collider]);
    let own =
        bones.get(bone).filter(|_| rig.schedule.pairs.measures(Part::Bone(chain), collider))?;
    let (segment, radius) = (own.segment(pose), rig.radius((chain, bone), pose, time));
    let length = if own.is_point() { radius } else { (segment.end - segment.start).length() };
    let share = solid.deepest_on(segment).penetration(radius, length, solid);
    (share > 0.0 && (own.is_point() || length >= own.hidden_below())).then(|| {
        let root_gap = solid.gap_to_point(position(&pose[bones[0].slot]));
        let root_depth = rig.radius((chain, 0), pose, time) - root_gap;
        let holds_root = allowance(root_depth, own.distance) > 0.0;
        Depth { element: Element::Bone { chain, bone }, collider, share, holds_root }
    })
}

fn measure_link(
    Posed { rig, time, pose, solids }: Posed,
    link: usize,
    found: &mut dyn FnMut(Depth),
) {
    let (part, radius) = (rig.links[link].part(), rig.link_radius(link, pose, time));
    let [start, end] = rig.links[link].ends.map(|end| end.position(&rig.chains, pose));
    let bounds = Bounds::of(start).union(Bounds::of(end));
    for (collider, solid) in solids.iter().enumerate() {
        // What cannot be crossed is deepest at the link's ends, and those belong to bones.
        let is_near = solid.can_be_crossed() && bounds.gap(solid) < radius;
        if !is_near || !rig.schedule.pairs.measures(part, collider) {
            continue;
        }
        let share = solid.deepest_on(Segment { start, end }).penetration(radius, 0.0, solid);
        if share > 0.0 {
            found(Depth { element: Element::Link(link), collider, share, holds_root: false });
        }
    }
}
