//! A picture, and the anti-aliased marks that go on it. X runs right and Y down, in pixels.

use glam::{Vec2, Vec3};
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use springchain::raster::span;

use super::theme::Colour;

/// The hull of two discs, which is how a line, a dot and a capsule all look. Z is depth.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stroke {
    pub ends: [Vec3; 2],
    pub radii: [f32; 2],
}

impl Stroke {
    pub(super) fn line(start: Vec3, end: Vec3, radius: f32) -> Self {
        Self { ends: [start, end], radii: [radius; 2] }
    }

    pub(super) fn dot(centre: Vec3, radius: f32) -> Self {
        Self::line(centre, centre, radius)
    }

    pub(super) fn widened(self, by: f32) -> Self {
        Self { radii: self.radii.map(|radius| radius + by), ..self }
    }

    /// The signed distance from the edge to `point`, and the place of the nearest disc, from 0
    /// at the start to 1 at the end.
    fn distance(&self, point: Vec2) -> (f32, f32) {
        let [start, end] = self.ends.map(Vec3::truncate);
        let (axis, offset, growth) = (end - start, point - start, self.radii[1] - self.radii[0]);
        let side = axis.length_squared() - growth * growth;
        let t = if side > 1e-6 {
            let slant = axis.perp_dot(offset).abs() * growth / side.sqrt();
            ((axis.dot(offset) + slant) / axis.length_squared()).clamp(0.0, 1.0)
        } else {
            // One disc holds the other.
            f32::from(growth > 0.0)
        };
        ((offset - axis * t).length() - self.radii[0] - growth * t, t)
    }
}

/// A pixel near a stroke.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fragment {
    /// The pixel's index, row by row.
    pub pixel: usize,
    /// How far it is outside the stroke.
    pub distance: f32,
    /// From 0 at the stroke's start to 1 at its end.
    pub along: f32,
    /// The depth of the stroke's axis there.
    pub depth: f32,
}

impl Fragment {
    /// How much of the pixel the stroke covers.
    pub(super) fn fill(&self) -> f32 {
        (0.5 - self.distance).clamp(0.0, 1.0)
    }

    /// How much of the pixel a thin line along the stroke's edge covers.
    pub(super) fn edge(&self) -> f32 {
        (1.1 - self.distance.abs()).clamp(0.0, 1.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Font {
    Title,
    Note,
}

impl Font {
    fn style(self) -> (FontWeight, RasterHeight) {
        match self {
            Self::Title => (FontWeight::Bold, RasterHeight::Size24),
            Self::Note => (FontWeight::Regular, RasterHeight::Size20),
        }
    }

    /// The width of every character.
    pub(super) fn advance(self) -> usize {
        let (weight, height) = self.style();
        get_raster_width(weight, height)
    }

    pub(super) fn has(self, character: char) -> bool {
        let (weight, height) = self.style();
        get_raster(character, weight, height).is_some()
    }
}

#[derive(Debug)]
pub(super) struct Canvas {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<Colour>,
    /// The opacity of the marks that wait to be painted. Marks that overlap take the larger, so
    /// a translucent line shows no beads at its joints.
    stencil: Vec<f32>,
    /// The pixels whose stencil is not 0.
    marked: Vec<usize>,
}

impl Canvas {
    pub(super) fn new(width: usize, height: usize) -> Self {
        let (pixels, stencil) = (vec![Colour::ZERO; width * height], vec![0.0; width * height]);
        Self { width, height, pixels, stencil, marked: Vec::new() }
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = &[Colour]> {
        self.pixels.chunks(self.width)
    }

    /// Adds a stroke to the marks that the next [`paint`](Self::paint) colours.
    pub(super) fn mark(&mut self, stroke: Stroke, opacity: impl Fn(Fragment) -> f32) {
        let [start, end] = stroke.ends;
        if !(start.is_finite() && end.is_finite()) {
            return;
        }
        let reach = stroke.radii[0].max(stroke.radii[1]) + 1.5;
        let (low, high) = (start.min(end) - reach, start.max(end) + reach);
        for y in span(low.y, high.y, self.height) {
            for x in span(low.x, high.x, self.width) {
                let (distance, along) = stroke.distance(Vec2::new(x as f32, y as f32) + 0.5);
                if distance < 1.5 {
                    let (pixel, depth) = (y * self.width + x, start.z + (end.z - start.z) * along);
                    self.mark_pixel(pixel, opacity(Fragment { pixel, distance, along, depth }));
                }
            }
        }
    }

    fn mark_pixel(&mut self, pixel: usize, opacity: f32) {
        if opacity > self.stencil[pixel] {
            if self.stencil[pixel] == 0.0 {
                self.marked.push(pixel);
            }
            self.stencil[pixel] = opacity;
        }
    }

    pub(super) fn paint(&mut self, colour: Colour) {
        for pixel in self.marked.drain(..) {
            let opacity = std::mem::take(&mut self.stencil[pixel]);
            self.pixels[pixel] = self.pixels[pixel].lerp(colour, opacity);
        }
    }

    /// Writes a line of text from its top left corner, as far as it fits.
    pub(super) fn write(
        &mut self,
        text: &str,
        [left, top]: [usize; 2],
        font: Font,
        colour: Colour,
    ) {
        let (weight, height) = font.style();
        let starts = (left..self.width - font.advance()).step_by(font.advance());
        for (character, left) in text.chars().zip(starts) {
            let Some(glyph) = get_raster(character, weight, height) else { continue };
            for (row, y) in glyph.rows().zip(top..self.height) {
                for (&opacity, x) in row.iter().zip(left..) {
                    self.mark_pixel(y * self.width + x, f32::from(opacity) / 255.0);
                }
            }
        }
        self.paint(colour);
    }
}
