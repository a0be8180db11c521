//! The colliders over one substep, as cloth meets them.

use super::substep::Substep;
use super::tuning::{MOST_PADDING, PADDING, STRAY_MARGIN};
use crate::collide::{Collider, Contact, Guard, Home, Segment, Solid};
use crate::lanes::Vec3;
use crate::solver::Surroundings;

/// What the chains meet in one substep.
#[derive(Clone, Copy)]
pub(super) struct Situation<'a> {
    pub around: &'a Surroundings,
    pub obstacles: &'a Obstacles,
    pub substep: &'a Substep,
}

/// One collider.
pub(super) struct Obstacle {
    pub collider: Collider,
    /// If it has sides: at the start of the substep, and at its end.
    guards: Option<[Guard; 2]>,
    /// If it rests outside a ring: the way from the ring's waist to its hem.
    ring_axis: Option<Vec3>,
}

/// The end of a collider, which could pass between two chains and two links.
#[derive(Clone, Copy)]
pub(super) struct Ball {
    /// The index of the collider.
    pub owner: usize,
    /// Its centre and radius: at the start of the substep, and at its end.
    pub path: [(Vec3, f64); 2],
    /// The way that the collider points at this end. It is zero for a sphere.
    pub heading: Vec3,
}

impl Ball {
    #[inline(always)]
    pub(super) fn collider(&self) -> Collider {
        Collider { before: Solid::ball(self.path[0]), now: Solid::ball(self.path[1]) }
    }
}

/// The space behind a collider, out of which one part of the cloth is pushed back home.
#[derive(Clone, Copy)]
pub(super) struct Wedge<'a> {
    guards: &'a [Guard; 2],
    home: Home,
    ring_axis: Option<Vec3>,
}

impl Wedge<'_> {
    /// The contact at the start of the substep, if its gap is under `within`.
    pub(super) fn before(
        self,
        line: Segment<f64>,
        radius: f64,
        within: f64,
    ) -> Option<Contact<f64>> {
        self.guards[0].nearest(self.home, line, radius, within)
    }

    /// The same at its end.
    pub(super) fn now(self, line: Segment<f64>, radius: f64, within: f64) -> Option<Contact<f64>> {
        self.guards[1].nearest(self.home, line, radius, within)
    }

    /// The way to push cloth whose contact has this `normal`, if that is another. What a hand
    /// would lift, it presses in instead.
    pub(super) fn redirected(self, normal: Vec3) -> Option<Vec3> {
        let (down, inward) = (self.ring_axis?, self.guards[1].heading());
        let lift = -normal.dot(down);
        (lift > 0.0).then(|| (normal + (down + inward) * lift).unit_or(inward))
    }
}

/// It stays empty for chains that are not linked.
pub(super) struct Obstacles {
    pub all: Vec<Obstacle>,
    pub balls: Vec<Ball>,
}

impl Obstacles {
    pub(super) fn new(around: &Surroundings) -> Self {
        let count = if around.has_cloth() { around.colliders.len() } else { 0 };
        Self { all: Vec::with_capacity(count), balls: Vec::with_capacity(2 * count) }
    }

    /// Moves on to a substep of a frame in which the chains' roots move by `shift`. A collider that
    /// `has_teleported` is at the frame's end already.
    pub(super) fn pose(
        &mut self,
        around: &Surroundings,
        substep: &Substep,
        shift: Vec3,
        has_teleported: impl Fn(usize) -> bool,
    ) {
        self.all.clear();
        self.balls.clear();
        for (index, whole) in around.colliders.iter().enumerate() {
            let has_teleported = has_teleported(index);
            let ring_axis = around.sides.axis().filter(|_| around.sides.is_outsider(index));
            let is_padded = !has_teleported && ring_axis.is_none();
            let padding = if is_padded { padding(whole, shift) } else { [0.0; 2] };
            let shares = substep.shares(has_teleported);
            let [before, now] = shares.map(|share| whole.turned(share).padded(padding));
            let [was, is] = shares.map(|share| around.sides.guard(index, share));
            let guards = was.zip(is).map(Into::into);
            let obstacle = Obstacle { collider: Collider { before, now }, guards, ring_axis };
            // What a ring holds without sides, such as a pelvis, lies against its waistband.
            if guards.is_some() || around.sides.is_empty() {
                self.add_balls(index, &obstacle);
            }
            self.all.push(obstacle);
        }
    }

    /// An outsider has one ball, a limb that at its lower end, and any other capsule both.
    fn add_balls(&mut self, owner: usize, obstacle: &Obstacle) {
        let Obstacle { collider, guards, ring_axis } = obstacle;
        if let (Some([before, now]), Some(_)) = (guards, ring_axis) {
            self.balls.push(Ball {
                owner,
                path: [before.ball(), now.ball()],
                heading: now.heading(),
            });
        } else if let Some((before, now)) = collider.before.ends().zip(collider.now.ends()) {
            let forward = (now[1].0 - now[0].0).unit_or(Vec3::ZERO);
            let ends = [(1, forward), (0, -forward)];
            for (end, heading) in ends.into_iter().take(if forward == Vec3::ZERO { 1 } else { 2 }) {
                if guards.as_ref().is_none_or(|[_, now]| heading.dot(now.heading()) > 0.0) {
                    self.balls.push(Ball { owner, path: [before[end], now[end]], heading });
                }
            }
        }
    }

    /// The wedge behind a collider, for cloth that has a `home` beside it.
    pub(super) fn wedge(&self, collider: usize, home: Option<Home>) -> Option<Wedge<'_>> {
        let (home, obstacle) = (home?, &self.all[collider]);
        Some(Wedge { guards: obstacle.guards.as_ref()?, home, ring_axis: obstacle.ring_axis })
    }

    /// Whether a line of cloth starts the substep behind a collider, or near to that.
    pub(super) fn is_astray(
        &self,
        collider: usize,
        home: Option<Home>,
        line: Segment<f64>,
        radius: f64,
    ) -> bool {
        self.wedge(collider, home).is_some_and(|wedge| {
            let margin = STRAY_MARGIN * self.all[collider].collider.now.radius();
            wedge.before(line, radius, radius + margin).is_some()
        })
    }
}

/// How much wider each end of a collider counts as in a frame. Cloth may slip round a fast heel
/// between two keys, and what is played between them cuts the corner.
fn padding(collider: &Collider, shift: Vec3) -> [f64; 2] {
    let Some((before, now)) = collider.before.ends().zip(collider.now.ends()) else {
        return [0.0; 2];
    };
    [0, 1].map(|end| {
        let ((from, _), (to, radius)) = (before[end], now[end]);
        (PADDING * (to - from - shift).length()).min(MOST_PADDING * radius)
    })
}
