//! All the skins of a skeleton as one mesh, with no seams and of a bounded size.

use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, DVec3};

use super::thin::{Clusters, Point};
use super::{Skin, SkinWeight};
use crate::Matrix;
use crate::affine::affine;
use crate::lanes::{InstructionSet, Lanes, WIDTH, WithLanes};

/// A character with more vertices is thinned. This leaves about a centimetre between a person's.
const MAX_VERTICES: usize = 24_000;
/// The most joints that move one vertex. Smaller weights than the sixteenth show nothing.
const MAX_INFLUENCES: usize = 16;

/// A triangle mesh whose vertices are fixed in the spaces of nodes. It needs no bind matrices.
#[derive(Clone, Debug, Default)]
pub(crate) struct Surface {
    pub vertices: Vec<Vertex>,
    /// Each has three different corners, and an area at rest.
    pub triangles: Vec<[u32; 3]>,
    influences: Vec<Influence>,
}

#[derive(Clone, Debug)]
pub(crate) struct Vertex {
    /// In the world, in the rest pose.
    pub rest: DVec3,
    /// The node with the largest weight.
    pub owner: usize,
    influences: Range<usize>,
}

/// One node's part in a vertex.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Influence {
    pub node: usize,
    /// A vertex's weights sum to 1.
    pub weight: f64,
    /// The vertex in the node's space.
    pub point: DVec3,
}

/// A vertex of a skin that some joint moves.
struct Bound<'a> {
    skin: usize,
    weights: &'a [SkinWeight],
}

impl Surface {
    /// `rest` gives a node's world matrix in the rest pose.
    pub(crate) fn merge(skins: &[Arc<Skin>], rest: impl Fn(usize) -> Matrix) -> Self {
        let (mut bound, mut points, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
        let mut inverse_binds: Vec<Vec<DAffine3>> = Vec::new();
        for (number, skin) in skins.iter().enumerate() {
            let binds: Vec<_> = skin.joints.iter().map(|j| affine(&j.inverse_bind)).collect();
            let at_rest = skin.joints.iter().zip(&binds).map(|(j, b)| affine(&rest(j.node)) * *b);
            let at_rest: Vec<DAffine3> = at_rest.collect();
            let mut places = vec![None; skin.vertices.len()];
            let is_used = used_vertices(skin);
            let by_vertex = skin.weights.chunk_by(|a, b| a.vertex == b.vertex);
            for weights in by_vertex.filter(|weights| is_used[weights[0].vertex as usize]) {
                let Some(point) = rest_point(skin, number, weights, &at_rest) else { continue };
                places[weights[0].vertex as usize] = Some(points.len() as u32);
                points.push(point);
                bound.push(Bound { skin: number, weights });
            }
            let placed = |&[a, b, c]: &[u32; 3]| {
                Some([places[a as usize]?, places[b as usize]?, places[c as usize]?])
            };
            triangles.extend(skin.triangles.iter().filter_map(placed));
            inverse_binds.push(binds);
        }

        let clusters = Clusters::at_most(MAX_VERTICES, &points, &triangles);
        let mut surface = Self { triangles: clusters.triangles, ..Self::default() };
        for &kept in &clusters.kept {
            let Bound { skin, weights } = bound[kept];
            let influences = influences(&skins[skin], weights, &inverse_binds[skin]);
            surface.push(points[kept].position, points[kept].owner, influences);
        }
        surface
    }

    pub(crate) fn push(
        &mut self,
        rest: DVec3,
        owner: usize,
        own: impl IntoIterator<Item = Influence>,
    ) {
        let start = self.influences.len();
        self.influences.extend(own);
        self.vertices.push(Vertex { rest, owner, influences: start..self.influences.len() });
    }

    /// The nodes that move a vertex, the largest weight first.
    #[inline]
    pub(crate) fn influences(&self, vertex: usize) -> &[Influence] {
        &self.influences[self.vertices[vertex].influences.clone()]
    }

    /// The sum of a vertex's weights for the nodes that `count`.
    pub(crate) fn share(&self, vertex: usize, counts: impl Fn(usize) -> bool) -> f64 {
        self.influences(vertex).iter().filter(|own| counts(own.node)).map(|own| own.weight).sum()
    }

    /// Each node that moves a vertex, many times over.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = usize> {
        self.influences.iter().map(|own| own.node)
    }

    /// Sets `points` to where all the vertices are in a `pose`.
    pub(crate) fn pose(&self, pose: &[Matrix], points: &mut Vec<DVec3>) {
        points.resize(self.vertices.len(), DVec3::ZERO);
        InstructionSet::Best.run(Skinning { surface: self, pose, points });
    }

    /// Where a vertex is in a `pose`, which has a world matrix for each node.
    #[inline]
    pub(crate) fn position(&self, vertex: usize, pose: &[Matrix]) -> DVec3 {
        let moved = |own: &Influence| affine(&pose[own.node]).transform_point3(own.point);
        self.influences(vertex).iter().map(|own| moved(own) * own.weight).sum()
    }
}

/// [`Surface::position`] for every vertex, with a matrix's column in the lanes. Nothing is fused,
/// so the bits are the same.
struct Skinning<'a> {
    surface: &'a Surface,
    pose: &'a [Matrix],
    points: &'a mut [DVec3],
}

impl WithLanes for Skinning<'_> {
    type Output = ();

    fn run<L: Lanes>(self, zero: L) {
        let Self { surface, pose, points } = self;
        zero.vectorize(
            #[inline(always)]
            || {
                for (vertex, position) in points.iter_mut().enumerate() {
                    let mut sum = zero.splat(0.0);
                    for &Influence { node, weight, point } in surface.influences(vertex) {
                        let columns = pose[node].as_chunks::<WIDTH>().0;
                        let turned = zero.load(&columns[0]) * point.x
                            + zero.load(&columns[1]) * point.y
                            + zero.load(&columns[2]) * point.z;
                        sum += (turned + zero.load(&columns[3])) * weight;
                    }
                    *position = DVec3::from_slice(&sum.to_array());
                }
            },
        );
    }
}

/// Whether each vertex is a triangle's corner. A loose one does not show, unless all are loose.
fn used_vertices(skin: &Skin) -> Vec<bool> {
    let mut is_used = vec![skin.triangles.is_empty(); skin.vertices.len()];
    skin.triangles.as_flattened().iter().for_each(|&corner| is_used[corner as usize] = true);
    is_used
}

/// A vertex in the rest pose, unless its weights cancel.
fn rest_point(
    skin: &Skin,
    layer: usize,
    weights: &[SkinWeight],
    at_rest: &[DAffine3],
) -> Option<Point> {
    let largest = weights.iter().reduce(|a, b| if b.weight > a.weight { b } else { a })?;
    let total: f64 = weights.iter().map(|own| own.weight).sum();
    let vertex = skin.vertices[largest.vertex as usize];
    let moved =
        |own: &SkinWeight| at_rest[own.joint as usize].transform_point3(vertex) * own.weight;
    (total > 0.5 * largest.weight.abs()).then(|| Point {
        position: weights.iter().map(moved).sum::<DVec3>() / total,
        owner: skin.joints[largest.joint as usize].node,
        layer,
    })
}

fn influences(
    skin: &Skin,
    weights: &[SkinWeight],
    inverse_binds: &[DAffine3],
) -> impl Iterator<Item = Influence> {
    let mut weights = weights.to_vec();
    weights.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    weights.truncate(MAX_INFLUENCES);
    let total: f64 = weights.iter().map(|own| own.weight).sum();
    weights.into_iter().map(move |SkinWeight { vertex, joint, weight }| Influence {
        node: skin.joints[joint as usize].node,
        weight: weight / total,
        point: inverse_binds[joint as usize].transform_point3(skin.vertices[vertex as usize]),
    })
}
