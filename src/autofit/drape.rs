//! A garment's bones at rest: how thick they are, what they can reach, and what they lie inside.

use glam::DVec3;

use super::capsule::Capsule;
use super::cloud::{greatest, quantile};
use super::figure::Figure;
use super::garments::{Garment, Link};
use super::strands::Bone;
use super::tuning::*;
use crate::collide::{RestChain, RestPose, RestSolid, Segment, Solid};
use crate::rig::nearly_closes;
use crate::setup::plan::Curve;

/// How many pieces a bone or a link is tested in.
const PIECES: usize = 8;

pub(super) struct Drape {
    /// The setup's `tip`.
    pub tip: f64,
    /// A ramp in the world's units. It is empty if the bones have no skin.
    pub radii: Vec<f64>,
    pub link: Link,
    /// The radius that the user gave, in the world's units, which cannot be thinned.
    given_radius: Curve,
    /// By strand.
    bones: Vec<Vec<Bone>>,
    /// If it is a flap: the way from one hip to the other.
    pub across: Option<DVec3>,
    /// At rest.
    pub points: Points,
    /// Whether it is unlinked, and its keys turn it from rest.
    is_posed: bool,
}

/// Points along every bone and link, each with its place on the ramp.
pub(super) type Points = Vec<(DVec3, f64)>;

impl Drape {
    /// A `tip` that the user gave wins over the one that the skin suggests, as does a `radius`.
    pub(super) fn new(
        figure: &Figure,
        garment: &Garment,
        tip: Option<f64>,
        radius: &[f64],
    ) -> Self {
        let strands = &garment.strands;
        let fitted = || quantile(strands.iter().flat_map(|strand| strand.tips(figure)), 0.5);
        let is_skinned = strands.iter().any(|s| figure.joints[s.root()].branch.has_shape());
        let tip =
            tip.unwrap_or_else(|| if is_skinned { fitted() } else { bare_tip(figure, garment) });
        let tip = (tip * 100.0).round() / 100.0;
        let bones: Vec<_> = strands.iter().map(|strand| strand.bones(figure, tip)).collect();
        let least = LEAST_RADIUS * figure.extent(strands[0].root()).size;
        let radii = ramp(figure, &bones).into_iter().map(|radius| radius.max(least)).collect();
        let scale = figure.motion.scale(strands[0].root());
        let given_radius = match radius {
            [] | [_] => Curve::Constant(radius.first().map_or(0.0, |own| own * scale)),
            ramp => Curve::Ramp(ramp.iter().map(|own| own * scale).collect()),
        };
        let link = garment.link;
        let is_posed =
            link == Link::None && bones.iter().flatten().any(|own| is_posed(figure, own));
        Self {
            tip,
            radii,
            link,
            across: None,
            given_radius,
            points: points(&bones, link),
            bones,
            is_posed,
        }
    }

    /// Whether the chains can swing to a capsule on `node`, at rest or in any pose. They may also
    /// fall straight down. `slack` is how far the capsule may move beyond that.
    pub(super) fn reaches(
        &self,
        figure: &Figure,
        node: usize,
        capsule: &Capsule,
        slack: f64,
    ) -> bool {
        let room = slack + self.radii.iter().copied().fold(0.0, f64::max);
        let reaches_in = |pose: Option<usize>| {
            let moved = |node: usize, point: DVec3| {
                pose.map_or(point, |pose| figure.motion.of(pose, node).transform_point3(point))
            };
            let capsule = Capsule { ends: capsule.ends.map(|end| moved(node, end)), ..*capsule };
            self.bones.iter().filter(|bones| !bones.is_empty()).any(|bones| {
                let root = moved(bones[0].node, bones[0].start);
                let gap = capsule.nearest(root).gap;
                bones.iter().any(|bone| {
                    let length = bone.distance + bone.start.distance(bone.end);
                    let is_near = |tip: DVec3| capsule.nearest(tip).gap < SWING * length + room;
                    gap < length + room
                        && (is_near(moved(bone.node, bone.end))
                            || is_near(root - figure.up * length))
                })
            })
        };
        reaches_in(None) || (0..figure.motion.poses()).map(Some).any(reaches_in)
    }

    /// The joint of each bone.
    pub(super) fn nodes(&self) -> impl Iterator<Item = usize> {
        self.bones.iter().flatten().map(|bone| bone.node)
    }

    /// The first joint of each strand.
    pub(super) fn roots(&self) -> impl Iterator<Item = usize> {
        self.bones.iter().filter_map(|bones| Some(bones.first()?.node))
    }

    /// Whether it is a ring, or a row that nearly is.
    pub(super) fn is_ring(&self) -> bool {
        let places: Vec<_> =
            self.bones.iter().filter_map(|own| Some(own.first()?.end.into())).collect();
        match self.link {
            Link::None => false,
            Link::Row => nearly_closes(&places),
            Link::Ring => places.len() >= 3,
        }
    }

    /// Whether a point is inside it if it is a ring, and else between its waist and its hem.
    pub(super) fn covers(&self, point: DVec3) -> bool {
        self.rest_pose(&[]).is_some_and(|rest| match self.is_ring() {
            true => rest.surrounds(point.into()),
            false => rest.is_level_with(point.into()),
        })
    }

    /// If it is a panel or a flap over a pair of thighs, their places among some `capsules`.
    pub(super) fn thighs(&self, figure: &Figure, capsules: &[Capsule]) -> Option<[usize; 2]> {
        let rest = self.rest_pose(capsules)?;
        let skin = self.bones.iter().flatten().flat_map(|bone| &figure.joints[bone.node].skin);
        let is_sheet = match self.link {
            Link::None => self.bones.len() == 1 && rest.is_flap(skin.map(|&point| point.into())),
            _ => true,
        };
        rest.thighs().filter(|_| is_sheet)
    }

    fn rest_pose(&self, capsules: &[Capsule]) -> Option<RestPose> {
        let segment = |start: DVec3, end: DVec3| Segment { start: start.into(), end: end.into() };
        let chain = |(number, bones): (usize, &Vec<Bone>)| {
            let bones: Vec<_> = bones.iter().map(|bone| segment(bone.start, bone.end)).collect();
            (!bones.is_empty()).then_some(RestChain { number, bones })
        };
        let solid = |&Capsule { ends: [start, end], radii: [radius, end_radius] }: &Capsule| {
            let solid = Solid::Capsule { axis: segment(start, end), radius, end_radius };
            Some(RestSolid { solid, is_at_rest: true })
        };
        let chains: Vec<_> = self.bones.iter().enumerate().filter_map(chain).collect();
        (!chains.is_empty())
            .then(|| RestPose { chains, solids: capsules.iter().map(solid).collect() })
    }

    /// If its keys pose it: its points at their median distance from a capsule on `node`, as they
    /// lie to that capsule at rest.
    pub(super) fn usual_points(
        &self,
        figure: &Figure,
        node: usize,
        capsule: &Capsule,
    ) -> Option<Points> {
        let posed = |pose: usize| {
            let bone = |bone: &Bone| {
                let moved = figure.motion.against(pose, bone.node, node)?;
                let [start, end] = [bone.start, bone.end].map(|at| moved.transform_point3(at));
                Some(Bone { start, end, ..*bone })
            };
            let bones: Vec<Bone> = self.bones.iter().flatten().map(bone).collect::<Option<_>>()?;
            let gap = bones.iter().map(|own| capsule.nearest(own.end).gap).fold(f64::MAX, f64::min);
            Some((gap, bones))
        };
        let count = self.is_posed.then_some(figure.motion.poses())?;
        let mut poses: Vec<_> =
            (0..count).step_by(count.div_ceil(USUAL_POSES)).filter_map(posed).collect();
        poses.sort_by(|a, b| a.0.total_cmp(&b.0));
        Some(points(&[poses.get(poses.len() / 2)?.1.clone()], Link::None))
    }

    /// The radii with which a capsule would leave some of its `points` outside, once thinned.
    pub(super) fn room_for(&self, capsule: &Capsule, points: &Points) -> [f64; 2] {
        let (mut shrunk, room) = (*capsule, REST_ROOM * capsule.radius());
        for &(point, along) in points {
            let nearest = shrunk.nearest(point);
            let depth = (room + self.given_radius.at(along, 0.0) - nearest.gap).max(0.0);
            // The least change of both radii that takes the surface in by that depth.
            let norm: f64 = nearest.shares.iter().map(|share| share * share).sum();
            (0..2).for_each(|end| shrunk.radii[end] -= depth * nearest.shares[end] / norm);
        }
        shrunk.radii
    }

    /// Thins the ramp where the chains are closer to a capsule than their radius, at rest or at
    /// their `usual` points.
    pub(super) fn lie_on(&mut self, capsule: &Capsule, usual: Option<&Points>) {
        let Some(last) = self.radii.len().checked_sub(1) else { return };
        for &(point, along) in self.points.iter().chain(usual.into_iter().flatten()) {
            let room = (capsule.nearest(point).gap - 0.5 * REST_ROOM * capsule.radius()).max(0.0);
            let place = along * last as f64;
            // A bone within rounding of one value of the ramp takes nothing from the next.
            for index in [(place + 0.01).floor(), (place - 0.01).ceil()] {
                let radius = &mut self.radii[(index as usize).min(last)];
                *radius = radius.min(room);
            }
        }
    }
}

/// Whether the first pose turns a bone from rest.
fn is_posed(figure: &Figure, bone: &Bone) -> bool {
    let parent = figure.joints[bone.node].parent.filter(|_| figure.motion.poses() > 0);
    let moved = parent.and_then(|parent| figure.motion.against(0, bone.node, parent));
    let way = bone.end - bone.start;
    moved.is_some_and(|moved| moved.transform_vector3(way).angle_between(way) > KEYED_TURN)
}

/// With no skin to ask, a leaf is the end of the last bone if its name says so.
fn bare_tip(figure: &Figure, garment: &Garment) -> f64 {
    let leaf = garment.strands[0].joints.iter().rfind(|joint| joint.aim.is_none());
    let is_end = |node| super::hints::is_end(figure.skeleton.name(node));
    if leaf.is_some_and(|leaf| is_end(leaf.node)) { 0.0 } else { 1.0 }
}

/// At even steps from root to tip, the median over the strands of the nearest bone's radius.
fn ramp(figure: &Figure, strands: &[Vec<Bone>]) -> Vec<f64> {
    let measure = |bones: &Vec<Bone>| -> Vec<(f64, f64)> {
        bones.iter().filter_map(|bone| Some((bone.along, bone.radius(figure)?))).collect()
    };
    let measured: Vec<_> = strands.iter().map(measure).filter(|own| !own.is_empty()).collect();
    if measured.is_empty() {
        return Vec::new();
    }
    let count = strands.iter().map(Vec::len).max().unwrap_or(0).min(MAX_RAMP);
    let radius = |index: usize| {
        let along = index as f64 / (count - 1).max(1) as f64;
        let nearest = |own: &Vec<(f64, f64)>| {
            greatest(own, |(place, _)| -(place - along).abs()).map(|&(_, radius)| radius)
        };
        quantile(measured.iter().filter_map(nearest), 0.5)
    };
    (0..count).map(radius).collect()
}

fn points(strands: &[Vec<Bone>], link: Link) -> Points {
    let mut lines: Vec<_> = strands.iter().flatten().map(|b| (b.start, b.end, b.along)).collect();
    let links = match link {
        Link::None => 0,
        Link::Row => strands.len() - 1,
        Link::Ring => strands.len(),
    };
    for (own, next) in strands.iter().zip(strands.iter().cycle().skip(1)).take(links) {
        let (more, fewer) = if own.len() >= next.len() { (own, next) } else { (next, own) };
        for (row, bone) in more.iter().enumerate() {
            let facing = match fewer.len() == more.len() {
                true => fewer.get(row),
                false => greatest(fewer, |other| -(other.distance - bone.distance).abs()),
            };
            lines.extend(facing.map(|other| (bone.end, other.end, bone.along)));
        }
    }
    let cut = |(from, to, along): (DVec3, DVec3, f64)| {
        (0..=PIECES).map(move |piece| (from.lerp(to, piece as f64 / PIECES as f64), along))
    };
    lines.into_iter().flat_map(cut).collect()
}
