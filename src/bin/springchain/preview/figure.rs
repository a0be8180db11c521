//! The file's meshes, coloured and ready to skin.

use std::collections::HashMap;

use glam::{Affine3A, DAffine3, DVec3, Vec3};
use springchain::raster::Vertex;

use super::theme::{self, Colour};
use crate::asset::Mesh;
use crate::playback::{Playback, Pose};

/// A file with more is drawn as a skeleton, to bound the time.
const MAX_TRIANGLES: usize = 600_000;
/// How many vertices stand for the figure while the camera is placed.
const PROBES: usize = 2_000;
/// Faces whose normals agree to this cosine are shaded as one smooth surface.
const CREASE: f32 = 0.5;

/// A mesh with a normal and a colour for each vertex.
struct ShadedMesh<'a> {
    mesh: &'a Mesh,
    normals: Vec<Vec3>,
    colours: Vec<Colour>,
}

/// Every mesh as one list of triangles, which may be empty.
pub(super) struct Figure<'a> {
    meshes: Vec<ShadedMesh<'a>>,
    /// Indices into what [`pose`](Self::pose) returns.
    pub triangles: Vec<[u32; 3]>,
}

impl<'a> Figure<'a> {
    pub(super) fn new(playback: &'a Playback) -> Self {
        let mut figure = Self { meshes: Vec::new(), triangles: Vec::new() };
        if playback.meshes.iter().map(|mesh| mesh.triangles.len()).sum::<usize>() > MAX_TRIANGLES {
            return figure;
        }
        // Textures are not read. A model with only those, or one flat colour, gets the theme's.
        let is_painted = playback.meshes.iter().any(|mesh| {
            mesh.colour != playback.meshes[0].colour
                || mesh.vertex_colours.iter().any(|&colour| colour != mesh.vertex_colours[0])
        });
        let moved = moved_nodes(playback);
        let mut first = 0;
        for mesh in &playback.meshes {
            let colour =
                |v| if is_painted { own_colour(mesh, v) } else { default_colour(mesh, v, &moved) };
            let colours = (0..mesh.positions.len()).map(colour).collect();
            figure.meshes.push(ShadedMesh { mesh, normals: normals(mesh), colours });
            figure.triangles.extend(mesh.triangles.iter().map(|t| t.map(|corner| corner + first)));
            first += mesh.positions.len() as u32;
        }
        figure
    }

    /// The skinned vertices, taken from the world to the picture by `view`.
    pub(super) fn pose(&self, pose: &Pose, view: DAffine3) -> Vec<Vertex> {
        let mut vertices = Vec::new();
        for ShadedMesh { mesh, normals, colours } in &self.meshes {
            // Only the product is narrowed, so a figure far from the origin keeps its detail.
            let matrices: Vec<Affine3A> = (mesh.bindings.iter())
                .map(|binding| {
                    (view * pose.world[binding.node] * binding.inverse_bind).as_affine3a()
                })
                .collect();
            vertices.extend((0..mesh.positions.len()).map(|vertex| {
                let (mut position, mut normal) = (Vec3::ZERO, Vec3::ZERO);
                for (binding, weight) in influences(mesh, vertex) {
                    position += weight * matrices[binding].transform_point3(mesh.positions[vertex]);
                    normal += weight * matrices[binding].transform_vector3(normals[vertex]);
                }
                Vertex { position, normal: normal.normalize_or_zero(), colour: colours[vertex] }
            }));
        }
        vertices
    }

    /// An even sample of the skinned vertices, in world space.
    pub(super) fn probes(&self, pose: &Pose) -> impl Iterator<Item = DVec3> {
        let count: usize = self.meshes.iter().map(|shaded| shaded.colours.len()).sum();
        let stride = count.div_ceil(PROBES).max(1);
        self.meshes.iter().flat_map(move |&ShadedMesh { mesh, .. }| {
            let vertices = (0..mesh.positions.len()).step_by(stride);
            vertices.map(move |vertex| skinned_position(mesh, vertex, pose))
        })
    }
}

fn skinned_position(mesh: &Mesh, vertex: usize, pose: &Pose) -> DVec3 {
    let mut position = DVec3::ZERO;
    for (binding, weight) in influences(mesh, vertex) {
        let binding = mesh.bindings[binding];
        let local = binding.inverse_bind.transform_point3(mesh.positions[vertex].into());
        position += pose.world[binding.node].transform_point3(local) * f64::from(weight);
    }
    position
}

/// A vertex's bindings with their weights. These sum to 1 even if the file's do not, since the
/// view is part of each matrix.
fn influences(mesh: &Mesh, vertex: usize) -> impl Iterator<Item = (usize, f32)> {
    let total: f32 = mesh.weights_of(vertex).map(|weight| weight.share).sum();
    mesh.weights_of(vertex).map(move |weight| (weight.binding as usize, weight.share / total))
}

/// For each node, whether the bake ever turns it.
fn moved_nodes(playback: &Playback) -> Vec<bool> {
    let moves = |node: usize| {
        playback.frames.iter().any(|frame| {
            let [input, baked] = [&frame.input, &frame.baked].map(|p| p.world[node].matrix3);
            !input.abs_diff_eq(baked, 1e-3 * input.x_axis.length())
        })
    };
    (0..playback.nodes.len()).map(moves).collect()
}

fn own_colour(mesh: &Mesh, vertex: usize) -> Colour {
    let factor = mesh.vertex_colours.get(vertex).map_or(Vec3::ONE, |&colour| colour.into());
    theme::from_linear(Vec3::from(mesh.colour) * factor)
}

fn default_colour(mesh: &Mesh, vertex: usize, moved: &[bool]) -> Colour {
    let on_chain = influences(mesh, vertex).filter(|&(joint, _)| moved[mesh.bindings[joint].node]);
    theme::BODY.lerp(theme::CHAIN, on_chain.map(|(_, weight)| weight).sum())
}

/// Normals at rest. Exporters split vertices along texture seams, so those are joined again.
fn normals(mesh: &Mesh) -> Vec<Vec3> {
    /// No real seam joins more vertices, and the work grows with the square.
    const MAX_COINCIDENT: usize = 16;
    let mut own = vec![Vec3::ZERO; mesh.positions.len()];
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.map(|corner| mesh.positions[corner as usize]);
        for &corner in triangle {
            own[corner as usize] += (b - a).cross(c - a);
        }
    }
    let key = |position: &Vec3| position.to_array().map(f32::to_bits);
    let mut coincident: HashMap<_, Vec<Vec3>> = HashMap::new();
    for (position, normal) in mesh.positions.iter().zip(&mut own) {
        *normal = normal.normalize_or_zero();
        coincident.entry(key(position)).or_default().push(*normal);
    }
    let smooth = |(position, &normal): (&Vec3, &Vec3)| {
        let coincident = coincident[&key(position)].iter().take(MAX_COINCIDENT);
        coincident.filter(|other| other.dot(normal) > CREASE).sum::<Vec3>().normalize_or(normal)
    };
    mesh.positions.iter().zip(&own).map(smooth).collect()
}
