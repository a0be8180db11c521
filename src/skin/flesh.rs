//! The body's own skin, and where it shows through a sheet.
//!
//! A *spoke* runs from a bone out to one of its vertices. Where a triangle crosses a spoke, the
//! skin shows, by the distance from there to the vertex. That needs no closed mesh and no normals.

use std::collections::BTreeMap;

use glam::DVec3;

use super::sheet::{PosedSheet, Sheet};
use super::surface::Surface;
use super::tree::BoxTree;
use crate::Matrix;
use crate::affine::affine;
use crate::collide::Bounds;

/// The vertices that belong most to one node.
#[derive(Clone, Debug)]
pub(crate) struct Flesh {
    pub node: usize,
    points: Surface,
    spokes: Vec<Spoke>,
    tree: BoxTree,
    /// A ball in the space of each node that moves a spoke. All spokes lie in the hull of these.
    hull: Vec<(usize, DVec3, f64)>,
    /// Whether any of it shows through the sheet even at rest.
    pub is_pierced: bool,
}

#[derive(Clone, Copy, Debug)]
struct Spoke {
    /// Its end on the bone, in the node's space.
    core: DVec3,
    /// How far beyond the skin the sheet is at rest.
    room: f64,
}

/// A triangle across a spoke, or across its line just beyond the skin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crossing {
    pub spoke: usize,
    pub triangle: usize,
    /// The crossing, as a weight for each of the triangle's corners.
    pub corners: [f64; 3],
    /// The triangle's normal, on the side of `outward`. It is not of unit length.
    pub normal: DVec3,
    /// The vertex, and the spoke's unit direction.
    pub skin: DVec3,
    pub outward: DVec3,
    /// From the vertex out to the crossing. It is negative where the skin shows.
    pub gap: f64,
    /// The gap in the rest pose, which may be infinite.
    pub room: f64,
}

/// Working memory for [`Flesh::crossings`].
#[derive(Default)]
pub(crate) struct PosedFlesh {
    points: Vec<DVec3>,
    rays: Vec<Ray>,
    boxes: Vec<Bounds<f64>>,
}

#[derive(Clone, Copy)]
struct Ray {
    origin: DVec3,
    direction: DVec3,
    length: f64,
}

impl Flesh {
    /// `ends` are where the node's bone may end, in the `rest` pose. Vertices that show through
    /// the sheet even then are left out.
    pub(crate) fn new(
        node: usize,
        points: Surface,
        ends: &[DVec3],
        rest: &[Matrix],
        sheet: (&Sheet, &PosedSheet),
    ) -> Self {
        let space = affine(&rest[node]);
        let (start, to_node) = (space.translation, space.inverse());
        let positions = || points.vertices.iter().map(|vertex| vertex.rest);
        let mean = positions().sum::<DVec3>() / points.vertices.len() as f64;
        let miss = |end: &DVec3| start.midpoint(*end).distance(mean);
        let end = ends.iter().copied().min_by(|a, b| miss(a).total_cmp(&miss(b)));
        let bone = end.unwrap_or(mean) - start;
        let spoke = |vertex: DVec3| {
            let along = (vertex - start).dot(bone) / bone.length_squared().max(f64::MIN_POSITIVE);
            let core = to_node.transform_point3(start + bone * along.clamp(0.0, 1.0));
            Spoke { core: if core.is_finite() { core } else { DVec3::ZERO }, room: f64::INFINITY }
        };
        let mut spokes: Vec<Spoke> = positions().map(spoke).collect();
        let girth = positions().map(|vertex| vertex.distance(mean)).fold(0.0, f64::max);

        let all = Self::of_spokes(node, points, spokes.clone());
        all.crossings(rest, sheet, girth, &mut PosedFlesh::default(), |crossing| {
            let room = &mut spokes[crossing.spoke].room;
            *room = room.min(crossing.gap);
        });
        let covered = || (0..spokes.len()).filter(|&spoke| spokes[spoke].room >= 0.0);
        let kept = covered().map(|spoke| spokes[spoke]).collect();
        let mut flesh = Self::of_spokes(node, all.points.points(covered()), kept);
        flesh.is_pierced = flesh.spokes.len() < spokes.len();
        flesh
    }

    fn of_spokes(node: usize, points: Surface, spokes: Vec<Spoke>) -> Self {
        let mut spaces: BTreeMap<usize, Vec<DVec3>> = BTreeMap::new();
        for (vertex, spoke) in spokes.iter().enumerate() {
            spaces.entry(node).or_default().push(spoke.core);
            for own in points.influences(vertex) {
                spaces.entry(own.node).or_default().push(own.point);
            }
        }
        let ball = |(node, points): (usize, Vec<DVec3>)| {
            let centre = points.iter().sum::<DVec3>() / points.len() as f64;
            (node, centre, points.iter().map(|point| point.distance(centre)).fold(0.0, f64::max))
        };
        let tree = BoxTree::new(&points.vertices.iter().map(|own| own.rest).collect::<Vec<_>>());
        Self {
            node,
            hull: spaces.into_iter().map(ball).collect(),
            tree,
            points,
            spokes,
            is_pierced: false,
        }
    }

    pub(crate) fn spoke_count(&self) -> usize {
        self.spokes.len()
    }

    /// The mean of its vertices at rest.
    pub(crate) fn middle(&self) -> DVec3 {
        let vertices = &self.points.vertices;
        vertices.iter().map(|own| own.rest).sum::<DVec3>() / vertices.len().max(1) as f64
    }

    /// The share of its vertices that the sheet covers at rest.
    pub(crate) fn covered_share(&self) -> f64 {
        let covered = self.spokes.iter().filter(|spoke| spoke.room.is_finite());
        covered.count() as f64 / self.spokes.len().max(1) as f64
    }

    /// Tells `found` of each crossing in `pose` whose gap is under `within`.
    pub(crate) fn crossings(
        &self,
        pose: &[Matrix],
        (sheet, posed): (&Sheet, &PosedSheet),
        within: f64,
        PosedFlesh { points, rays, boxes }: &mut PosedFlesh,
        mut found: impl FnMut(Crossing),
    ) {
        let is_near = |bounds: &_| self.bounds(pose, within).is_some_and(|own| own.meets(bounds));
        let Some(triangles) = sheet.tree(posed).filter(|tree| is_near(tree.bounds())) else {
            return;
        };
        let space = affine(&pose[self.node]);
        self.points.pose(pose, points);
        rays.clear();
        rays.extend(self.spokes.iter().zip(&*points).map(|(spoke, &skin)| {
            let origin = space.transform_point3(spoke.core);
            let (direction, length) = (skin - origin).normalize_and_length();
            Ray { origin, direction, length }
        }));
        self.tree.fit(|spoke| rays[spoke].bounds(within), boxes);
        let Some(spokes) = self.tree.posed(boxes) else { return };
        spokes.overlaps(&triangles, &mut |spoke, triangle| {
            let Ray { direction: outward, length, .. } = rays[spoke];
            let Some((distance, corners, normal)) = rays[spoke].hit(sheet.corners(triangle, posed))
            else {
                return;
            };
            let (gap, skin, room) = (distance - length, points[spoke], self.spokes[spoke].room);
            if gap < within {
                found(Crossing { spoke, triangle, corners, normal, skin, outward, gap, room });
            }
        });
    }

    fn bounds(&self, pose: &[Matrix], margin: f64) -> Option<Bounds<f64>> {
        let bounds = |&(node, centre, radius): &(usize, DVec3, f64)| {
            let space = affine(&pose[node]);
            let rows = space.matrix3.transpose();
            let reach =
                DVec3::new(rows.x_axis.length(), rows.y_axis.length(), rows.z_axis.length());
            let (centre, reach) = (space.transform_point3(centre), reach * radius + margin);
            Bounds::of((centre - reach).into()).union(Bounds::of((centre + reach).into()))
        };
        self.hull.iter().map(bounds).reduce(Bounds::union)
    }
}

impl Ray {
    fn bounds(&self, beyond: f64) -> Bounds<f64> {
        let end = self.origin + self.direction * (self.length + beyond);
        Bounds::of(self.origin.into()).union(Bounds::of(end.into()))
    }

    /// The distance to a triangle ahead, its corners' weights there, and its normal on the far
    /// side (Möller and Trumbore 1997).
    #[inline]
    fn hit(&self, [a, b, c]: [DVec3; 3]) -> Option<(f64, [f64; 3], DVec3)> {
        let (first, second, offset) = (b - a, c - a, self.origin - a);
        let (normal, moment) = (first.cross(second), offset.cross(self.direction));
        let scale = -normal.dot(self.direction).recip();
        let (u, v) = (second.dot(moment) * scale, -first.dot(moment) * scale);
        let distance = offset.dot(normal) * scale;
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0 && self.length > 0.0)
            .then(|| (distance, [1.0 - u - v, u, v], normal * -scale.signum()))
    }
}
