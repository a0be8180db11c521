//! A surface as a shaded picture, for the hosts' preview.

use glam::{Vec3, Vec4};

use super::Surface;
use crate::Matrix;
use crate::raster::{self, Covered, Vertex};

/// Samples along each side of a pixel. More would cost a moving picture its frame rate.
const SAMPLES: usize = 2;
/// What multiplies a surface that faces away from the light. It suits the dark panels of hosts.
const SHADOW: Vec3 = Vec3::new(0.42, 0.4, 0.47);

impl Surface {
    /// Draws over `pixels`, which are rows of `width` as premultiplied 0xAARRGGBB.
    ///
    /// For each node, `pose` has a matrix into the [picture's space](raster), and `colours` has
    /// 0xRRGGBB. A vertex mixes the colours of its nodes as it does their matrices.
    pub(crate) fn draw(&self, pose: &[Matrix], colours: &[u32], width: usize, pixels: &mut [u32]) {
        let colours: Vec<Vec3> = colours.iter().map(|&colour| unpack(colour)).collect();
        let vertex = |index: usize| Vertex {
            position: self.position(index, pose).as_vec3(),
            normal: Vec3::ZERO,
            colour: self.influences(index).iter().map(|i| colours[i.node] * i.weight as f32).sum(),
        };
        let mut vertices: Vec<Vertex> = (0..self.vertices.len()).map(vertex).collect();
        set_normals(&mut vertices, &self.triangles);
        let size = [width, pixels.len().checked_div(width).unwrap_or(0)];
        let put = |Covered { pixel, colour, .. }| pixels[pixel] = pack(colour);
        raster::draw::<SAMPLES>(&vertices, &self.triangles, size, SHADOW, put);
    }
}

/// Turns zero normals into the mean of the triangles' around each vertex, by area.
fn set_normals(vertices: &mut [Vertex], triangles: &[[u32; 3]]) {
    for triangle in triangles {
        let [a, b, c] = triangle.map(|corner| vertices[corner as usize].position);
        let normal = (b - a).cross(c - a);
        for &corner in triangle {
            vertices[corner as usize].normal += normal;
        }
    }
    for vertex in vertices {
        vertex.normal = vertex.normal.normalize_or_zero();
    }
}

fn unpack(colour: u32) -> Vec3 {
    let [_, red, green, blue] = colour.to_be_bytes();
    Vec3::from([red, green, blue].map(f32::from)) / 255.0
}

/// No channel of a premultiplied colour may exceed its alpha, as a highlight would.
fn pack(colour: Vec4) -> u32 {
    let bytes = colour.min(Vec4::splat(colour.w)) * 255.0 + 0.5;
    u32::from_be_bytes([bytes.w as u8, bytes.x as u8, bytes.y as u8, bytes.z as u8])
}
