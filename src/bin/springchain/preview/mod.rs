//! The GIF that shows a clip before and after its bake.
//!
//! [`schedule`] picks the frames and [`camera`] the view. Each [`panel`] is a [`figure`] over its
//! [`shadow`] and under an [`overlay`], on a [`canvas`]. All frames share one [`palette`].

mod camera;
mod canvas;
mod figure;
mod overlay;
mod palette;
mod panel;
mod schedule;
mod shadow;
#[cfg(test)]
mod tests;
mod theme;

use std::borrow::Cow;
use std::{panic, thread};

use anyhow::Result;

use self::camera::Camera;
use self::figure::Figure;
use self::palette::Palette;
use self::panel::{Panel, Side};
use self::schedule::Schedule;
pub(crate) use self::theme::linear_from_srgb;
use crate::playback::Playback;

/// How many frames the palette is fitted to, besides the one that penetrates deepest.
const PALETTE_FRAMES: usize = 4;

/// Draws the GIF. `progress` hears how much is done, from 0 to 1.
pub(crate) fn render(playback: &Playback, progress: &(dyn Fn(f64) + Sync)) -> Result<Vec<u8>> {
    let schedule = Schedule::new(playback);
    let figure = Figure::new(playback);
    let camera = Camera::new(playback, &schedule, &figure);
    let mut panels = [Side::Input, Side::Baked]
        .map(|side| Panel::new(side, playback, &schedule, &figure, &camera));

    let step = schedule.pictures.len().div_ceil(PALETTE_FRAMES);
    let samples = schedule.pictures.iter().step_by(step).map(|picture| picture.frame);
    let samples = samples.chain(panels[0].deepest_frame());
    let mut palette = Palette::fit(samples.flat_map(|frame| draw(&mut panels, frame)));

    let [width, height] = [2 * camera.width, camera.height].map(|pixels| pixels as u16);
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, palette.as_bytes())?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    for (done, picture) in schedule.pictures.iter().enumerate() {
        let pixels = draw(&mut panels, picture.frame);
        let buffer = Cow::Owned(pixels.into_iter().map(|pixel| palette.index(pixel)).collect());
        let delay = picture.centiseconds;
        encoder.write_frame(&gif::Frame { width, height, delay, buffer, ..Default::default() })?;
        progress((done + 1) as f64 / schedule.pictures.len() as f64);
    }
    Ok(encoder.into_inner()?)
}

/// Both panels side by side, row by row.
fn draw([left, right]: &mut [Panel; 2], frame: usize) -> Vec<[u8; 3]> {
    let (left, right) = thread::scope(|scope| {
        let left = scope.spawn(|| left.draw(frame));
        let right = right.draw(frame);
        (left.join().unwrap_or_else(|cause| panic::resume_unwind(cause)), right)
    });
    let mut pixels = Vec::new();
    for (left, right) in left.rows().zip(right.rows()) {
        pixels.extend(left.iter().chain(right).map(|&colour| theme::to_bytes(colour)));
    }
    pixels
}
