//! Finds the pairs of an island that are near, and how many substeps they need. Here each lane is
//! one segment.

use super::linkage::{IslandBone, IslandChain, Linkage, run};
use crate::collide::{Bounds, Collider, Face, Guard, Home, Segment, Solid, first_touch};
use crate::lanes::{Lanes, Mask, Vec3, WIDTH, wide};
use crate::solver::Surroundings;
use crate::solver::spring::tuning::{
    CONTACT_MARGIN, ENDLESS_SIZE, HALFWAY_TRAVEL, SAFE_TRAVEL, SEARCH_MARGIN, STILL_SPEED,
    most_substeps,
};

/// A segment and a collider that are near in this substep.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pair {
    pub segment: usize,
    pub collider: usize,
    pub touch: Touch,
}

/// Which side of its collider a pair belongs on.
#[derive(Clone, Copy, Debug)]
pub(super) enum Touch {
    /// Whichever is nearest.
    Nearest,
    /// The one that it came from, which had this normal.
    From(Vec3),
    /// Its home, wherever it came from.
    Home(Home),
    /// The pair is the face above a link, and the ball of the collider's guard.
    Face,
}

/// A collider, as an island sees it in a substep.
#[derive(Debug)]
pub(super) struct Obstacle {
    /// How far it moves in the frame, the bones' own travel included. `None` if it has jumped, and
    /// so has no path.
    travel: Option<f64>,
    /// Whether it may touch a segment in the frame.
    may_touch: bool,
    /// Over the substep.
    pub path: Collider,
    pub guard: Option<Guard>,
    /// Whether the root of some chain is inside it.
    pub holds_a_root: bool,
}

impl Obstacle {
    fn new(&path: &Collider) -> Self {
        Self { travel: None, may_touch: false, path, guard: None, holds_a_root: false }
    }
}

pub(super) struct Detector<L: Lanes> {
    pub zero: L,
    /// The segments when the substep began.
    previous: Vec<Segment<f64>>,
    /// The segments and their radii, in runs of lanes.
    runs: Vec<(Segment<L>, L)>,
    /// For the last runs, which hold a ring's links: the box round each face, and which have one.
    faces: Vec<(Bounds<L>, L::Mask)>,
    obstacles: Vec<Obstacle>,
    /// A substep's share of the frame, if that is too long to trust its end alone. Otherwise 0.
    stride_share: f64,
    is_still: bool,
    is_hectic: bool,
    pairs: Vec<Pair>,
    /// The bones' tips when the pairs were found, and how far they may move before more are near.
    searched: Vec<Vec3>,
    slack: f64,
}

impl<L: Lanes> Detector<L> {
    /// Room for islands of up to `segments`, of which up to `pairs` may hit a collider.
    pub(super) fn new(zero: L, segments: usize, colliders: &[Collider], pairs: usize) -> Self {
        Self {
            zero,
            previous: Vec::with_capacity(segments),
            runs: Vec::with_capacity(segments.div_ceil(WIDTH)),
            faces: Vec::with_capacity(segments.div_ceil(WIDTH)),
            obstacles: colliders.iter().map(Obstacle::new).collect(),
            stride_share: 0.0,
            is_still: false,
            is_hectic: false,
            pairs: Vec::with_capacity(pairs),
            searched: Vec::with_capacity(segments),
            slack: 0.0,
        }
    }

    pub(super) fn pairs(&self) -> &[Pair] {
        &self.pairs
    }

    pub(super) fn collider(&self, index: usize) -> &Obstacle {
        &self.obstacles[index]
    }

    /// The colliders that move fast enough to pass through a bone between two keys, as they are
    /// halfway through the frame.
    pub(super) fn fast_colliders(
        &self,
        around: &Surroundings,
    ) -> impl Iterator<Item = (usize, Solid)> {
        let all = self.obstacles.iter().zip(&around.colliders).enumerate();
        all.filter_map(|(index, (obstacle, collider))| {
            let is_fast = obstacle.travel? > HALFWAY_TRAVEL * collider.now.radius();
            (is_fast && obstacle.may_touch && collider.now.can_be_crossed())
                .then(|| (index, collider.turned(0.5)))
        })
    }

    /// Whether the free pose and the colliders near it stand still in this frame, seen from the
    /// root.
    pub(super) fn is_still(&self) -> bool {
        self.is_still
    }

    /// Whether a collider in reach moves so far in this frame that a link could cross it.
    pub(super) fn is_hectic(&self) -> bool {
        self.is_hectic
    }

    pub(super) fn met_a_jumper(&self) -> bool {
        self.pairs.iter().any(|pair| self.obstacles[pair.collider].travel.is_none())
    }

    /// Takes the island's pose as the start of the next substep.
    pub(super) fn begin(&mut self, linkage: &Linkage) {
        self.previous.clear();
        self.previous.extend_from_slice(&linkage.segments);
    }

    /// How many substeps the frame needs, given its first pose and a guess at its last. `None`
    /// means that nothing touches on the way.
    pub(super) fn plan(
        &mut self,
        linkage: &Linkage,
        around: &Surroundings,
        has_teleported: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        debug_assert_eq!(self.previous.len(), linkage.segments.len(), "`begin` comes first");
        let (mut bounds, thickest) = wide!(self, self.load(linkage));
        let root = Segment { start: self.previous[0].start, end: linkage.segments[0].start };
        let shift = root.end - root.start;
        let mut fastest: f64 = 0.0;
        for (before, now) in self.previous.iter().zip(&linkage.segments) {
            bounds.include(before.end + shift);
            fastest = fastest.max((now.end - before.end - shift).length_squared());
        }

        let still = STILL_SPEED * around.dt * linkage.reach;
        let stands = |bone: &IslandBone| {
            (bone.ends[1].tip() - bone.ends[0].tip() - shift).length_squared() <= still * still
        };
        self.is_still = linkage.bones.iter().all(stands);

        self.is_hectic = false;
        let mut needed: Option<f64> = None;
        for (index, collider) in around.colliders.iter().enumerate() {
            let travel = (!has_teleported(index)).then(|| collider.travel(root, linkage.reach));
            let obstacle = &mut self.obstacles[index];
            obstacle.travel = travel.map(|travel| travel + fastest.sqrt());
            (obstacle.may_touch, obstacle.holds_a_root) = (false, false);
            obstacle.path.now = *if travel.is_some() { &collider.before } else { &collider.now };
            if bounds.gap(&collider.now) < thickest + travel.unwrap_or(0.0) {
                self.is_still &= travel.is_none_or(|travel| travel <= still);
                self.is_hectic |= collider.now.can_be_crossed()
                    && travel > Some(HALFWAY_TRAVEL * collider.now.radius());
                let count = wide!(self, self.substeps_for_segments(linkage, index, collider));
                self.obstacles[index].may_touch = count.is_some();
                needed = larger(needed, count);
            }
            if !around.sides.is_empty()
                && let Some(before) = around.sides.guard(index, 0.0)
            {
                self.obstacles[index].guard = around.sides.guard(index, 1.0);
                let count = wide!(self, self.substeps_for_faces(linkage, index, &before));
                needed = larger(needed, Some(count));
            }
        }
        let most = most_substeps(around.dt);
        self.stride_share = if needed > Some(most as f64) { 1.0 / most as f64 } else { 0.0 };
        needed.map(|count| (count.ceil() as usize).clamp(1, most))
    }

    #[inline(always)]
    fn substeps_for_segments(
        &self,
        linkage: &Linkage,
        index: usize,
        collider: &Collider,
    ) -> Option<f64> {
        let mut needed = None;
        for (run_index, &(now, radius)) in self.runs.iter().enumerate() {
            let hits = linkage.hits(self.zero, index, run_index);
            if self.obstacles[index].travel.is_none() || !collider.now.can_be_crossed() {
                if (hits & collider.now.nearest_to_segment(now).gap.less(radius)).any() {
                    return Some(1.0);
                }
                continue;
            }
            let margin = radius + self.obstacles[index].travel.unwrap_or(0.0);
            if !(hits & now.bounds().may_reach(&collider.now, margin)).any() {
                continue;
            }
            let approach = collider.approach(run(self.zero, &self.previous, run_index), now);
            let thickness = approach.radius + radius;
            let may_meet = hits & approach.least_gap().less(radius) & thickness.above(0.0);
            if may_meet.any() {
                // Sliding along a surface needs no substeps, and nor does a shallow dip.
                let safe = thickness * SAFE_TRAVEL;
                let is_shallow = (radius - approach.gaps[1]).less(safe);
                let closing = (approach.gaps[0] - approach.gaps[1]) / safe;
                let counts = L::select(is_shallow, self.zero, closing);
                needed =
                    may_meet.lanes().map(|lane| counts.lane(lane)).chain(needed).reduce(f64::max);
            }
        }
        needed
    }

    /// The substeps in which a guard's ball cannot pass through a face unseen.
    #[inline(always)]
    fn substeps_for_faces(&self, linkage: &Linkage, index: usize, before: &Guard) -> f64 {
        let Obstacle { travel: Some(travel), guard: Some(now), .. } = &self.obstacles[index] else {
            return 1.0;
        };
        let (centre, size) = now.ball();
        let count = |segment: usize| {
            let (link, radius) = (linkage.link(segment)?, linkage.radius(segment));
            let start = link.face(&self.previous)?.nearest(before.ball(), radius + travel)?;
            let offset = link.face(&linkage.segments)?.at(start.along, start.across) - centre;
            let (gap, safe) = (offset.dot(start.normal) - size, SAFE_TRAVEL * (size + radius));
            (radius - gap > safe && safe > 0.0).then(|| (start.gap - gap) / safe)
        };
        // A ball that ends that deep has come within what it travels of the face.
        let (mut most, margin) = (1.0, travel - size);
        for run in (0..self.runs.len()).filter(|_| *travel > SAFE_TRAVEL * size) {
            for lane in self.faces_near(run, now, margin.max(0.0)).lanes() {
                most = count(run * WIDTH + lane).map_or(most, |count| count.max(most));
            }
        }
        most
    }

    /// Moves the colliders on to `share` of the frame, for a new substep.
    pub(super) fn advance(&mut self, around: &Surroundings, share: f64) {
        for (index, (obstacle, collider)) in
            self.obstacles.iter_mut().zip(&around.colliders).enumerate()
        {
            let share = if obstacle.travel.is_some() { share } else { 1.0 };
            obstacle.path.move_to(collider.at(share));
            if !around.sides.is_empty() {
                obstacle.guard = around.sides.guard(index, share);
            }
        }
        self.searched.clear();
    }

    /// Makes sure that the pairs hold all that are near in the island's present pose.
    pub(super) fn detect(&mut self, linkage: &Linkage) {
        let tips = linkage.segments[..linkage.bones.len()].iter().map(|bone| bone.end);
        let is_near = |(tip, &searched): (Vec3, &Vec3)| {
            (tip - searched).length_squared() <= self.slack * self.slack
        };
        if !self.searched.is_empty() && tips.clone().zip(&self.searched).all(is_near) {
            return;
        }
        self.searched.clear();
        self.searched.extend(tips);
        wide!(self, self.search_all(linkage));
    }

    #[inline(always)]
    fn search_all(&mut self, linkage: &Linkage) {
        let mut pairs = std::mem::take(&mut self.pairs);
        pairs.clear();
        self.slack = f64::INFINITY;
        let (bounds, thickest) = self.load(linkage);
        for index in 0..self.obstacles.len() {
            let Obstacle { travel, path: Collider { now: solid, .. }, guard, .. } =
                &self.obstacles[index];
            let size = if solid.has_size() {
                solid.radius() + thickest
            } else {
                ENDLESS_SIZE * linkage.bones[0].length
            };
            let stride = travel
                .filter(|_| solid.can_be_crossed())
                .map_or(0.0, |travel| travel * self.stride_share);
            let margin = SEARCH_MARGIN * size;
            let distance = bounds.gap(solid) - thickest - stride;
            self.slack = self.slack.min(
                if guard.is_some() { margin } else { margin.max(distance) } - CONTACT_MARGIN * size,
            );
            if distance < margin || guard.is_some() {
                let holds =
                    |chain: &IslandChain| linkage.root_depth(solid, chain.bones.start) > 0.0;
                self.obstacles[index].holds_a_root = linkage.chains.iter().any(holds);
                self.search(linkage, index, margin, stride, &mut pairs);
            }
        }
        self.pairs = pairs;
    }

    /// Adds the pairs of one collider that are within `margin`, or that it passed in its `stride`.
    #[inline(always)]
    fn search(
        &self,
        linkage: &Linkage,
        collider: usize,
        margin: f64,
        stride: f64,
        pairs: &mut Vec<Pair>,
    ) {
        let Obstacle { path, guard, .. } = &self.obstacles[collider];
        for index in 0..self.runs.len() {
            let (segments, radius) = self.runs[index];
            let hits = linkage.hits(self.zero, collider, index);
            let (mut is_fast, mut is_near) = (self.zero.no_lanes(), self.zero.no_lanes());
            if (hits & segments.bounds().may_reach(&path.now, radius + (stride + margin))).any() {
                let nearest = path.now.nearest_to_segment(segments);
                // A stride longer than the thickness may have carried a segment right through.
                is_fast = (nearest.radius + radius).below(stride);
                is_near = nearest.gap.less(L::select(is_fast, radius + stride, radius) + margin);
            }
            let mut is_suspect = is_near;
            if let Some(guard) = guard {
                let home @ [u, v] = linkage.homes(self.zero, collider, index);
                is_suspect =
                    is_near | ((u * u + v * v).above(0.0) & !guard.is_clear(home, segments));
            }
            for lane in (hits & is_suspect).lanes() {
                let (segment, radius) = (index * WIDTH + lane, radius.lane(lane));
                let line = linkage.segments[segment];
                let touch = match guard.as_ref().zip(linkage.home(collider, segment)) {
                    Some((_, home)) if is_near.has(lane) => Touch::Home(home),
                    Some((guard, home)) => match guard.nearest(home, line, radius, radius + margin)
                    {
                        Some(_) => Touch::Home(home),
                        None => continue,
                    },
                    None => self.origin(linkage, segment, collider, is_fast.has(lane)),
                };
                add(pairs, linkage, Pair { segment, collider, touch });
            }
            if let Some(guard) = guard {
                for lane in (hits & self.faces_near(index, guard, margin)).lanes() {
                    let segment = index * WIDTH + lane;
                    add(pairs, linkage, Pair { segment, collider, touch: Touch::Face });
                }
            }
        }
    }

    /// The links of a run whose faces may be within `margin` of a guard's ball.
    #[inline(always)]
    fn faces_near(&self, run: usize, guard: &Guard, margin: f64) -> L::Mask {
        let Some(bounds) = (run + self.faces.len()).checked_sub(self.runs.len()) else {
            return self.zero.no_lanes();
        };
        let ((bounds, is_face), (centre, size)) = (self.faces[bounds], guard.ball());
        let reach = self.runs[run].1 + (size + margin);
        is_face & bounds.squared_gap(&Bounds::of(centre.splat(self.zero))).less(reach * reach)
    }

    /// The side of a collider that a segment came from.
    fn origin(&self, linkage: &Linkage, segment: usize, collider: usize, is_fast: bool) -> Touch {
        let (Obstacle { travel, path, .. }, before) =
            (&self.obstacles[collider], self.previous[segment]);
        let contact = if is_fast {
            first_touch(before, linkage.segments[segment], linkage.radius(segment), path)
        } else {
            (travel.is_some() && path.now.can_be_crossed())
                .then(|| path.before.nearest_to_segment(before))
        };
        contact.map_or(Touch::Nearest, |contact| Touch::From(contact.normal))
    }

    /// Fills the runs. Returns the island's bounds and its largest radius.
    #[inline(always)]
    fn load(&mut self, linkage: &Linkage) -> (Bounds<f64>, f64) {
        self.runs.clear();
        let mut bounds = Bounds::of(linkage.segments[0].start.splat(self.zero));
        let mut thickest = self.zero;
        for index in 0..linkage.segments.len().div_ceil(WIDTH) {
            let segments = run(self.zero, &linkage.segments, index);
            let radii = linkage.radii(self.zero, index);
            bounds.include(segments.start);
            bounds.include(segments.end);
            thickest = thickest.max(radii);
            self.runs.push((segments, radii));
        }
        self.faces.clear();
        if linkage.has_sides() {
            for index in linkage.bones.len() / WIDTH..self.runs.len() {
                self.faces.push(face_bounds(self.zero, linkage, index, self.runs[index].0));
            }
        }
        (bounds.across_lanes(), thickest.to_array().into_iter().fold(0.0, f64::max))
    }
}

/// Keeps a pair, if its segment is shown and there is room.
#[inline(always)]
fn add(pairs: &mut Vec<Pair>, linkage: &Linkage, pair: Pair) {
    let is_hidden = linkage.bones.get(pair.segment).is_some_and(|bone| bone.length == 0.0);
    if !is_hidden && pairs.len() < pairs.capacity() {
        pairs.push(pair);
    }
}

/// The box round the face above each of a run's `lines`, and the lanes that have a face.
#[inline(always)]
fn face_bounds<L: Lanes>(
    zero: L,
    linkage: &Linkage,
    run: usize,
    lines: Segment<L>,
) -> (Bounds<L>, L::Mask) {
    let (mut corners, mut is_face) = ([[Vec3::ZERO; WIDTH]; 2], [0.0; WIDTH]);
    for lane in 0..WIDTH {
        let link = linkage.link(run * WIDTH + lane);
        if let Some(Face([from, to])) = link.and_then(|link| link.face(&linkage.segments)) {
            (corners[0][lane], corners[1][lane], is_face[lane]) = (from.start, to.start, 1.0);
        }
    }
    let mut bounds = lines.bounds();
    bounds.include(Vec3::gather(zero, corners[0]));
    bounds.include(Vec3::gather(zero, corners[1]));
    (bounds, zero.load(&is_face).above(0.0))
}

#[inline(always)]
fn larger(a: Option<f64>, b: Option<f64>) -> Option<f64> {
    if b > a { b } else { a }
}
