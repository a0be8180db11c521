//! A supersampled z-buffer for shaded triangles, which both previews draw with.
//!
//! X runs right, Y down and Z away from the viewer, all in pixels. Colours are sRGB from 0 to 1.
//! It is public for the command line alone, and is no part of the Rust API.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec4, vec3};

/// Toward the light: from above, the right and the front.
const LIGHT: Vec3 = vec3(0.42, -0.52, -0.744);
/// What multiplies a surface along its contour.
const CONTOUR: Vec3 = vec3(0.5, 0.42, 0.48);
/// The step in depth, in pixels, that counts as a contour.
const CONTOUR_STEP: f32 = 4.0;

/// A corner of triangles.
#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    /// In the picture's space.
    pub position: Vec3,
    /// A unit vector, or zero.
    pub normal: Vec3,
    /// In full light.
    pub colour: Vec3,
}

/// A pixel that a surface covers, wholly or in part.
#[derive(Clone, Copy, Debug)]
pub struct Covered {
    /// Its index, row by row.
    pub pixel: usize,
    /// Premultiplied by W, the share that is covered.
    pub colour: Vec4,
    /// The depth at its centre, or infinity.
    pub depth: f32,
}

/// Visits each pixel that the triangles cover in a picture of a width and a height. It takes
/// `SAMPLES` samples along each side of a pixel.
///
/// `shadow` multiplies what faces away from the light.
pub fn draw<const SAMPLES: usize>(
    vertices: &[Vertex],
    triangles: &[[u32; 3]],
    size: [usize; 2],
    shadow: Vec3,
    mut visit: impl FnMut(Covered),
) {
    let buffer = DepthBuffer::<SAMPLES>::new(vertices, triangles, size);
    let [left, top] = buffer.origin;
    for y in 0..buffer.size[1] / SAMPLES {
        for x in 0..buffer.size[0] / SAMPLES {
            if buffer.is_covered([x, y]) {
                let colour = buffer.resolve([x, y], shadow);
                let centre = [x, y].map(|pixels| pixels * SAMPLES + SAMPLES / 2);
                let depth = buffer.depths[centre[1] * buffer.size[0] + centre[0]];
                visit(Covered { pixel: (top + y) * size[0] + left + x, colour, depth });
            }
        }
    }
}

/// The nearest triangle at each sample, in just the part of a picture that the vertices span.
struct DepthBuffer<'a, const SAMPLES: usize> {
    vertices: &'a [Vertex],
    triangles: &'a [[u32; 3]],
    /// The part's first pixel.
    origin: [usize; 2],
    /// In samples.
    size: [usize; 2],
    /// For each sample, the depth of the nearest surface, or infinity.
    depths: Vec<f32>,
    /// For each sample that has a depth, its triangle.
    owners: Vec<u32>,
}

impl<'a, const SAMPLES: usize> DepthBuffer<'a, SAMPLES> {
    fn new(vertices: &'a [Vertex], triangles: &'a [[u32; 3]], picture: [usize; 2]) -> Self {
        // A contour is found from the empty samples beside it.
        const MARGIN: f32 = 2.0;
        let points = || vertices.iter().map(|vertex| vertex.position.truncate());
        let finite = || points().filter(|point| point.is_finite());
        let low = finite().fold(Vec2::INFINITY, Vec2::min) - MARGIN;
        let high = finite().fold(Vec2::NEG_INFINITY, Vec2::max) + MARGIN;
        let spans = [0, 1].map(|axis| span(low[axis], high[axis], picture[axis]));
        let origin = spans.each_ref().map(|span| span.start);
        let size = spans.map(|span| span.len() * SAMPLES);

        let shift = Vec2::from(origin.map(|pixels| pixels as f32));
        let mut depths = vec![f32::INFINITY; size[0] * size[1]];
        let mut owners = vec![0; depths.len()];
        for (index, triangle) in triangles.iter().enumerate() {
            let corners = triangle.map(|corner| vertices[corner as usize].position);
            let own = Vec3::from(corners.map(|corner| corner.z));
            let corners = corners.map(|corner| (corner.truncate() - shift) * SAMPLES as f32);
            scan(corners, size, |sample, shares| {
                let depth = shares.dot(own);
                if depth < depths[sample] {
                    (depths[sample], owners[sample]) = (depth, index as u32);
                }
            });
        }
        Self { vertices, triangles, origin, size, depths, owners }
    }

    #[inline]
    fn is_covered(&self, [x, y]: [usize; 2]) -> bool {
        (y * SAMPLES..(y + 1) * SAMPLES).any(|y| {
            self.depths[y * self.size[0] + x * SAMPLES..][..SAMPLES] != [f32::INFINITY; SAMPLES]
        })
    }

    /// The mean of a pixel's samples, premultiplied.
    #[inline]
    fn resolve(&self, [x, y]: [usize; 2], shadow: Vec3) -> Vec4 {
        let mut sum = Vec4::ZERO;
        // Shading is slow and smooth, so samples of one triangle share it.
        let mut shaded = (u32::MAX, Vec3::ZERO);
        for y in y * SAMPLES..(y + 1) * SAMPLES {
            for x in x * SAMPLES..(x + 1) * SAMPLES {
                let sample = y * self.size[0] + x;
                if self.depths[sample] == f32::INFINITY {
                    continue;
                }
                let owner = self.owners[sample];
                if owner != shaded.0 {
                    let corners =
                        self.triangles[owner as usize].map(|i| &self.vertices[i as usize]);
                    let point = (Vec2::new(x as f32, y as f32) + 0.5) / SAMPLES as f32;
                    let origin = Vec2::new(self.origin[0] as f32, self.origin[1] as f32);
                    shaded = (owner, shade(corners, origin + point, shadow));
                }
                let tint = if self.is_contour(sample) { CONTOUR } else { Vec3::ONE };
                sum += (shaded.1 * tint).extend(1.0);
            }
        }
        sum / (SAMPLES * SAMPLES) as f32
    }

    /// Whether the surface ends within a pixel of a sample. The second difference of depth tells
    /// a step from a slope.
    #[inline]
    fn is_contour(&self, sample: usize) -> bool {
        let here = self.depths[sample];
        let depth = |sample: usize| self.depths.get(sample).copied().unwrap_or(here);
        let steps = |step: usize| {
            depth(sample + step) + depth(sample.wrapping_sub(step)) - 2.0 * here > CONTOUR_STEP
        };
        steps(SAMPLES) || steps(SAMPLES * self.size[0])
    }
}

/// Two tones with a soft border, over a gentle gradient that keeps large forms round.
fn shade(corners: [&Vertex; 3], point: Vec2, shadow: Vec3) -> Vec3 {
    let shares = Barycentric::new(corners.map(|corner| corner.position.truncate())).at(point);
    let mix = |[a, b, c]: [Vec3; 3]| a * shares.x + b * shares.y + c * shares.z;
    let normal = mix(corners.map(|corner| corner.normal)).normalize_or_zero();
    // The inside of a skirt, or a mirrored mesh. The margin spares smooth contours.
    let light = LIGHT.dot(if normal.z > 0.3 { -normal } else { normal });
    let lit = 0.42 * ease(0.1, 0.34, light) + 0.62 * (0.5 + 0.5 * light).powi(2);
    mix(corners.map(|corner| corner.colour)) * shadow.lerp(Vec3::ONE, lit)
}

/// 0 at `from` and 1 at `to`, easing in and out.
#[inline]
pub fn ease(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Each corner's share of a point, as a linear function of the point.
struct Barycentric {
    origin: Vec2,
    per_x: Vec3,
    per_y: Vec3,
}

impl Barycentric {
    #[inline]
    fn new([a, b, c]: [Vec2; 3]) -> Self {
        let scale = 1.0 / (b - a).perp_dot(c - a);
        let per_x = vec3(b.y - c.y, c.y - a.y, a.y - b.y) * scale;
        Self { origin: a, per_x, per_y: vec3(c.x - b.x, a.x - c.x, b.x - a.x) * scale }
    }

    #[inline]
    fn at(&self, point: Vec2) -> Vec3 {
        Vec3::X + self.per_x * (point.x - self.origin.x) + self.per_y * (point.y - self.origin.y)
    }
}

/// Visits the cells of a grid whose centres a triangle covers, with its corners' shares.
pub fn scan(corners: [Vec2; 3], [width, height]: [usize; 2], mut visit: impl FnMut(usize, Vec3)) {
    let [a, b, c] = corners;
    let (low, high) = (a.min(b).min(c), a.max(b).max(c));
    let shares = Barycentric::new(corners);
    // A triangle with no area, or with a corner that is not a number.
    if !(shares.per_x.is_finite() && shares.per_y.is_finite()) {
        return;
    }
    // Along a row each share is linear, and so bounds the row on one side.
    let (rises, falls) = (shares.per_x.cmpgt(Vec3::ZERO), shares.per_x.cmplt(Vec3::ZERO));
    let run = shares.per_x.recip();
    for y in span(low.y, high.y, height) {
        let first = shares.at(Vec2::new(low.x, y as f32 + 0.5));
        // The slack closes cracks that rounding would open along shared edges.
        let edges = low.x - (first + 1e-4) * run;
        let left = Vec3::select(rises, edges, Vec3::splat(low.x)).max_element();
        let right = Vec3::select(falls, edges, Vec3::splat(high.x)).min_element();
        let cells = span(left, right, width);
        let mut here = first + shares.per_x * (cells.start as f32 + 0.5 - low.x);
        for x in cells {
            visit(y * width + x, here);
            here += shares.per_x;
        }
    }
}

/// The pixels below `limit` whose centres lie from `low` to `high`.
#[inline]
pub fn span(low: f32, high: f32, limit: usize) -> Range<usize> {
    let end = ((high + 0.5) as usize).min(limit);
    ((low + 0.499) as usize).min(end)..end
}
