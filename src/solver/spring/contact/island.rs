//! One frame of an *island*: a single chain, or chains that are linked.
//!
//! Each substep lets δ decay, finds what then penetrates, and turns the bones until nothing
//! does. What the contacts turned is added to δ and to its rate.

use super::detect::Detector;
use super::layer::{Bend, Layer};
use super::push::Pusher;
use super::rows::{self, Row};
use super::strand::{Bone, Strand, Strands, Tie};
use crate::collide::Segment;
use crate::lanes::{Lanes, Mask, Vec3, wide};
use crate::setup::plan::{Collision, Dial};
use crate::solver::{Pack, Place, Rung, RungEnd, Surroundings};

/// Most substeps need one or two rounds. A chain that starts deep inside needs a dozen.
const MAX_ROUNDS: usize = 24;
/// Limits take part in this many rounds. The rest are for contacts alone, so that those win.
const LIMIT_ROUNDS: usize = 6;
/// A round must leave less than this share of the squared depths, or the contacts conflict.
const PROGRESS: f64 = 0.98;
/// How long δ decays between two pushes on a first frame. Over a whole frame, a skirt would fall so
/// far back into a leg that is swinging up that it could leave by the far side.
const SETTLING_SECONDS: f64 = 1.0 / 120.0;
/// A bone follows at most this many linked ones, which bounds the work for a hub of links.
pub(super) const MAX_PARTNERS: usize = 4;

pub(super) struct Island<L: Lanes> {
    shape: Strands,
    /// For each collider, then each run of lanes of the segments: which of them may hit it.
    hits: Vec<Vec<L::Mask>>,
    has_limits: bool,
    /// Whether any bone has a δ.
    is_bent: bool,
}

/// Working memory, which the islands of a solver share.
pub(super) struct Scratch<L: Lanes> {
    detector: Detector<L>,
    rows: Vec<Row>,
    pusher: Pusher,
    /// The directions before the last round.
    undo: Vec<Vec3>,
}

impl<L: Lanes> Scratch<L> {
    pub(super) fn new(islands: &[Island<L>], around: &Surroundings, zero: L) -> Self {
        let most = |size: &dyn Fn(&Strands) -> usize| {
            islands.iter().map(|i| size(&i.shape)).max().unwrap_or(0)
        };
        let (bones, segments) = (most(&|s| s.bones.len()), most(&|s| s.segments.len()));
        let longest = most(&|s| s.strands.iter().map(|s| s.bones.len()).max().unwrap_or(0));
        let rows = rows::capacity(segments);
        Self {
            detector: Detector::new(zero, segments, around.colliders.len(), rows),
            rows: Vec::with_capacity(rows),
            pusher: Pusher::new(rows, bones, longest),
            undo: Vec::with_capacity(bones),
        }
    }
}

impl<L: Lanes> Island<L> {
    /// The island of the chains in some packs and lanes, with every rung of the surroundings.
    pub(super) fn new(packs: &[Pack<L>], around: &Surroundings, lanes: &[(usize, usize)]) -> Self {
        let (mut strands, mut bones) = (Vec::new(), Vec::new());
        for (strand, &(pack, lane)) in lanes.iter().enumerate() {
            let (member, first) = (packs[pack].members[lane], bones.len());
            let parents = packs[pack].parents[..member.bones].iter();
            bones.extend(parents.map(|p| Bone {
                strand,
                parent: p.map(|p| first + p),
                ..Bone::default()
            }));
            strands.push(Strand { pack, lane, bones: first..bones.len(), gain: 1.0 });
        }
        let bone = |place: Place| {
            let strand =
                lanes.binary_search(&(place.pack, place.lane)).expect("a rung ties its own island");
            strands[strand].bones.start + place.row
        };
        let tie = |rung: &Rung| {
            let to = if let RungEnd::Tip(place) = rung.to { Some(bone(place)) } else { None };
            Tie { from: bone(rung.from), to, fixed: [Vec3::ZERO; 2], strength: 0.0 }
        };
        let ties: Vec<Tie> = around.rungs.iter().map(tie).collect();
        let segments = vec![Segment::default(); bones.len() + ties.len()];
        let mut shape = Strands { strands, bones, ties, segments };
        find_partners(&mut shape);

        let bone_hits = |bone: usize, collider: usize| {
            let Strand { pack, lane, .. } = shape.strands[shape.bones[bone].strand];
            packs[pack].members[lane].collision == Collision::Bone
                && packs[pack].hits[collider].has(lane)
        };
        // Only its ends can be deepest in a plane, and those belong to bones.
        let hits = |segment: usize, collider: usize| match shape.tie(segment) {
            Some(_) if around.colliders[collider].now.is_plane() => false,
            Some(tie) => {
                [Some(tie.from), tie.to].into_iter().flatten().all(|b| bone_hits(b, collider))
            }
            None => segment < shape.bones.len() && bone_hits(segment, collider),
        };
        let masks =
            |collider| Detector::masks(packs[0].zero, shape.segments.len(), |s| hits(s, collider));
        let hits = (0..around.colliders.len()).map(masks).collect();
        Self { shape, hits, has_limits: packs[0].features.limit, is_bent: false }
    }

    /// The pack and the lane of the first chain.
    pub(super) fn first_lane(&self) -> (usize, usize) {
        (self.shape.strands[0].pack, self.shape.strands[0].lane)
    }

    /// Advances δ over the frame. Unless the island `is_moving`, it is only pushed out.
    pub(super) fn step(
        &mut self,
        packs: &[Pack<L>],
        layers: &mut [Layer<L>],
        around: &Surroundings,
        scratch: &mut Scratch<L>,
        is_moving: bool,
    ) {
        let dt = if is_moving { around.dt } else { SETTLING_SECONDS };
        wide!(packs[0], {
            self.load(packs, layers, around);
            self.pose(0.0, 0.0, false);
            scratch.detector.begin(&self.shape);
            self.pose(1.0, dt, false);
            let needed = scratch.detector.plan(&self.shape, &self.hits, around, is_moving);
            let Some(count) = needed.or(self.is_bent.then_some(1)) else { return };

            Pusher::factor(&mut self.shape, |strand, row| {
                packs[strand.pack].dials[row][Dial::Tension].lane(strand.lane)
            });
            let seconds = dt / count as f64;
            for substep in 1..=count {
                let share = substep as f64 / count as f64;
                self.pose(share, seconds, true);
                scratch.detector.advance(around, share);
                if self.resolve(scratch) || self.is_bent {
                    self.commit(seconds, is_moving && !scratch.detector.met_a_jumper());
                    self.is_bent = true;
                }
                scratch.detector.begin(&self.shape);
            }
            self.store(layers);
        });
    }

    /// Puts δ back into the lanes.
    #[inline(always)]
    fn store(&self, layers: &mut [Layer<L>]) {
        for strand in self.shape.strands.iter().filter(|_| self.is_bent) {
            let bones = &self.shape.bones[strand.bones.clone()];
            for (row, bone) in layers[strand.pack].rows.iter_mut().zip(bones) {
                row.bend.offset.set_lane(strand.lane, bone.bend.offset);
                row.bend.spin.set_lane(strand.lane, bone.bend.spin);
            }
        }
    }

    /// Reads δ, the frame's free poses and the settings out of the lanes.
    #[inline(always)]
    fn load(&mut self, packs: &[Pack<L>], layers: &[Layer<L>], around: &Surroundings) {
        let bones = &mut self.shape.bones;
        self.is_bent = false;
        for &Strand { pack, lane, bones: ref range, .. } in &self.shape.strands {
            for (row, index) in range.clone().enumerate() {
                let (source, [before, now]) = (&layers[pack].rows[row], &layers[pack].free);
                let ends = [before.bones[row].lane(lane), now.bones[row].lane(lane)];
                let (mut fork, mut distance) = (None, 0.0);
                if let Some(parent) = bones[index].parent.map(|parent| &bones[parent]) {
                    let gap = |end: usize| ends[end].origin - parent.ends[end].tip();
                    fork = parent.ends[1].is_fork(gap(1)).then(|| [gap(0), gap(1)]);
                    distance = parent.distance + parent.ends[1].length;
                }
                let bone = &mut bones[index];
                (bone.ends, bone.fork, bone.distance) = (ends, fork, distance);
                bone.bend = Bend {
                    offset: source.bend.offset.lane(lane),
                    spin: source.bend.spin.lane(lane),
                };
                bone.rate = source.rate.lane(lane);
                self.is_bent |= bone.bend.offset != Vec3::ZERO || bone.bend.spin != Vec3::ZERO;
                bone.limit_cos = packs[pack].dials[row].limit_cos.lane(lane);
            }
        }
        for (tie, rung) in self.shape.ties.iter_mut().zip(&around.rungs) {
            tie.strength = rung.strength;
            if let RungEnd::Fixed(points) = rung.to {
                tie.fixed = points;
            }
        }
    }

    /// Poses the island `share` of the way through the frame, after `seconds` of decay. Unless
    /// that `is_kept`, δ stays as it was.
    #[inline(always)]
    fn pose(&mut self, share: f64, seconds: f64, is_kept: bool) {
        let mut fall = (f64::NAN, 1.0);
        for bone in &mut self.shape.bones {
            if self.is_bent && seconds > 0.0 && bone.rate != fall.0 {
                fall = (bone.rate, (-bone.rate * seconds).exp());
            }
            let bend = bone.bend.decayed(bone.rate, seconds, fall.1);
            bone.predict(share, bend);
            if is_kept {
                bone.bend = bend;
            }
        }
        self.shape.place();
    }

    /// Turns the bones until nothing penetrates, or until that stops helping. Returns whether
    /// there was anything to do.
    #[inline(always)]
    fn resolve(&mut self, scratch: &mut Scratch<L>) -> bool {
        let Scratch { detector, rows, pusher, undo } = scratch;
        let mut last_error = f64::INFINITY;
        for round in 0..MAX_ROUNDS {
            rows.clear();
            detector.detect(&self.shape, &self.hits);
            rows::of_contacts(&self.shape, detector.contacts(), detector.solids(), rows);
            let error: f64 = rows.iter().map(|row| row.depth.max(0.0).powi(2)).sum();
            let has_limits = self.has_limits && round < LIMIT_ROUNDS;
            if has_limits {
                rows::of_limits(&self.shape, rows);
            }
            // The first round takes any depth at all. Waiting for the tolerance would let a
            // resting chain sink and hop.
            if rows.iter().all(|row| row.depth <= if round == 0 { 0.0 } else { row.tolerance }) {
                return round > 0;
            }
            if !has_limits && !detector.found_more() && error > PROGRESS * last_error {
                if error > last_error {
                    self.shape
                        .bones
                        .iter_mut()
                        .zip(&*undo)
                        .for_each(|(bone, &axis)| bone.axis = axis);
                    self.shape.place();
                }
                break;
            }
            last_error = if has_limits { f64::INFINITY } else { error };
            undo.clear();
            undo.extend(self.shape.bones.iter().map(|bone| bone.axis));
            pusher.push(&mut self.shape, rows);
            self.shape.place();
        }
        true
    }

    /// Stores the final directions as δ. A push that `is_felt` adds to δ's rate, up to ω.
    #[inline(always)]
    fn commit(&mut self, seconds: f64, is_felt: bool) {
        let per_second = if is_felt { seconds.recip() } else { 0.0 };
        for bone in &mut self.shape.bones {
            let mut spin = bone.bend.spin + (bone.axis - bone.predicted) * per_second;
            if spin.length_squared() > bone.rate * bone.rate {
                spin = spin * (bone.rate / spin.length());
            }
            bone.bend = Bend { offset: bone.axis - bone.free_axis, spin };
        }
    }
}

/// Gives each bone the bones that face it across the nearest tie to each linked chain.
fn find_partners(shape: &mut Strands) {
    // For each bone: how far off the tie is, the facing bone, and the tie.
    let mut found: Vec<Vec<(usize, usize, usize)>> = vec![Vec::new(); shape.bones.len()];
    for (index, tie) in shape.ties.iter().enumerate() {
        let Some(to) = tie.to.filter(|&to| shape.bones[to].strand != shape.bones[tie.from].strand)
        else {
            continue;
        };
        for (own, other) in [(tie.from, to), (to, tie.from)] {
            let above = shape.upward(own).zip(shape.upward(other));
            let below =
                (own + 1..shape.strands[shape.bones[own].strand].bones.end).map(|b| (b, other));
            for (bone, facing) in above.chain(below) {
                let entry = (bone.abs_diff(own), facing, index);
                let strand = shape.bones[facing].strand;
                match found[bone].iter_mut().find(|known| shape.bones[known.1].strand == strand) {
                    Some(known) => *known = entry.min(*known),
                    None => found[bone].push(entry),
                }
            }
        }
    }
    for (bone, mut found) in shape.bones.iter_mut().zip(found) {
        found.sort_unstable();
        bone.partners =
            found.into_iter().take(MAX_PARTNERS).map(|(_, bone, tie)| (bone, tie)).collect();
    }
}
