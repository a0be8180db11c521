//! The figure's shadow on the ground.

use glam::Vec2;
use springchain::raster::scan;

use super::canvas::Canvas;
use super::theme;

/// The blur's radius in pixels.
const BLUR: usize = 4;

/// Darkens the canvas softly under the triangles, whose corners lie at `points`.
pub(super) fn cast(canvas: &mut Canvas, points: &[Vec2], triangles: &[[u32; 3]]) {
    let (width, height) = (canvas.width, canvas.height);
    let mut cover = vec![0.0; width * height];
    for triangle in triangles {
        let corners = triangle.map(|corner| points[corner as usize]);
        scan(corners, [width, height], |pixel, _| cover[pixel] = 1.0);
    }
    let across = blur_rows(&cover, width, BLUR);
    for (pixel, colour) in canvas.pixels.iter_mut().enumerate() {
        let rows = [pixel.saturating_sub(width), pixel, (pixel + width).min(across.len() - 1)];
        let amount = rows.map(|pixel| across[pixel]).iter().sum::<f32>() / 3.0;
        *colour = colour.lerp(theme::SHADOW, amount);
    }
}

fn blur_rows(values: &[f32], width: usize, radius: usize) -> Vec<f32> {
    let mut blurred = vec![0.0; values.len()];
    for (row, out) in values.chunks(width).zip(blurred.chunks_mut(width)) {
        if row.iter().any(|&value| value > 0.0) {
            for (x, out) in out.iter_mut().enumerate() {
                let window = &row[x.saturating_sub(radius)..(x + radius + 1).min(width)];
                *out = window.iter().sum::<f32>() / window.len() as f32;
            }
        }
    }
    blurred
}
