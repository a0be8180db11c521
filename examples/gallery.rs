//! Draws the manual's gallery: each preset on 4 bones and on 16, as a looping GIF.
//!
//! ```text
//! cargo run --example gallery -- docs/images/presets
//! ```

use std::f64::consts::PI;
use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::{Context, Result};
use glam::{DMat4, DVec2, DVec3};
use serde_json::json;
use springchain::{Matrix, Scene, Setup, Skeleton, World};

const FPS: f64 = 25.0;
const FRAMES: usize = 60;
/// The side of one chain's square, in pixels.
const CELL: u16 = 180;
/// The palette runs from white to `INK` in this many shades.
const SHADES: u8 = 8;
const INK: [u8; 3] = [190, 70, 20];

/// A chain's keyed pose: its length in metres, and its first direction and its curl in radians.
#[derive(Clone, Copy)]
struct Shape {
    length: f64,
    direction: f64,
    curl: f64,
}

fn shape_for(preset: &str) -> Shape {
    let (length, direction, curl) = match preset {
        "tail" => (0.8, 0.3, -0.6),
        "hair" => (0.4, -0.4, -1.2),
        "ribbon" => (0.8, -0.5, -0.3),
        "skirt" => (0.45, -1.1, -0.3),
        "dress" => (0.7, -1.15, -0.25),
        "cape" => (1.0, -1.3, -0.2),
        "antenna" => (0.4, 1.6, -0.4),
        _ => (1.0, -0.5 * PI, 0.0),
    };
    Shape { length, direction, curl }
}

/// The chain's parent hops to the left, waits, hops back and waits.
fn hop(time: f64, length: f64) -> DMat4 {
    let ease = |from: f64| {
        let x = ((time - from) / 0.4).clamp(0.0, 1.0);
        x * x * (3.0 - 2.0 * x)
    };
    let left = ease(0.1) - ease(1.3);
    let place = DVec3::new(0.4 * (0.5 - left), 0.12 * (PI * left).sin(), 0.0);
    DMat4::from_translation(place * length) * DMat4::from_rotation_z(0.35 * (left - 0.5))
}

/// The joints at each frame, in chain lengths.
type Clip = Vec<Vec<DVec2>>;

/// The keyed clip, then the solved one.
fn bake(preset: &str, bones: usize) -> Result<[Clip; 2]> {
    let Shape { length, direction, curl } = shape_for(preset);
    let mut skeleton = Skeleton::new();
    skeleton.add_joint("Parent", None)?;
    for joint in 0..=bones {
        skeleton.add_joint(&format!("Joint{joint}"), Some(joint))?;
    }
    let setup = json!({"loop": true, "chains": [{"root": "Joint0", "preset": preset, "tip": 0}]});
    let scene = Scene::new(FPS, 0.0, FRAMES as f64);
    let mut world = World::new(&Setup::from_json(setup.to_string())?, &skeleton, &scene)?;

    let turn = curl / bones as f64;
    let step =
        DMat4::from_translation(DVec3::X * length / bones as f64) * DMat4::from_rotation_z(turn);
    let mut keyed: Vec<Matrix> = Vec::new();
    for frame in 0..=FRAMES {
        let parent = hop(frame as f64 / FPS, length);
        let root = parent * DMat4::from_rotation_z(direction + 0.5 * turn);
        let joints = std::iter::successors(Some(root), |joint| Some(*joint * step));
        let nodes: Vec<DMat4> = [parent].into_iter().chain(joints.take(bones + 1)).collect();
        keyed.extend(world.nodes().iter().map(|node| nodes[node.node].to_cols_array()));
    }
    let mut solved = keyed.clone();
    world.bake(&keyed, &mut solved, |_| true)?;

    let joints =
        |pose: &[Matrix]| pose[1..].iter().map(|m| DVec2::new(m[12], m[13]) / length).collect();
    Ok([keyed, solved].map(|poses| poses.chunks(bones + 2).map(joints).collect()))
}

/// Inks the pixels within `radius` of a line through `points`, with a soft edge.
fn draw_line(picture: &mut [u8], points: &[DVec2], radius: f64, darkness: f64) {
    for (&from, &to) in points.iter().zip(&points[1..]) {
        let (low, high) = (from.min(to) - radius - 1.0, from.max(to) + radius + 1.0);
        let span = to - from;
        for y in low.y as u16..(high.y as u16).min(CELL) {
            for x in low.x as u16..(high.x as u16).min(2 * CELL) {
                let pixel = DVec2::new(x.into(), y.into());
                let along = (pixel - from).dot(span) / span.length_squared().max(1e-9);
                let distance = pixel.distance(from + span * along.clamp(0.0, 1.0));
                let cover = (radius + 0.5 - distance).clamp(0.0, 1.0);
                let shade = &mut picture[usize::from(y) * usize::from(2 * CELL) + usize::from(x)];
                *shade = (*shade).max((cover * darkness * f64::from(SHADES - 1)).round() as u8);
            }
        }
    }
}

fn write_gif(file: File, chains: &[[Clip; 2]; 2]) -> Result<()> {
    let points = || chains.iter().flatten().flatten().flatten().copied();
    let (low, high) =
        (points().fold(DVec2::MAX, DVec2::min), points().fold(DVec2::MIN, DVec2::max));
    let (cell, middle) = (f64::from(CELL), low.midpoint(high));
    let zoom = DVec2::new(0.9, -0.9) * cell / (high - low).max_element();

    let last = u32::from(SHADES - 1);
    let shade = |step: u32| INK.map(|ink| (255 - (255 - u32::from(ink)) * step / last) as u8);
    let palette: Vec<u8> = (0..=last).flat_map(shade).collect();
    let mut encoder = gif::Encoder::new(file, 2 * CELL, CELL, &palette)?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    for frame in 0..FRAMES {
        let mut picture = vec![0; 2 * usize::from(CELL).pow(2)];
        for ([keyed, solved], column) in chains.iter().zip([0.5, 1.5]) {
            let on_screen = |joints: &[DVec2]| -> Vec<DVec2> {
                joints
                    .iter()
                    .map(|&p| (p - middle) * zoom + DVec2::new(column, 0.5) * cell)
                    .collect()
            };
            draw_line(&mut picture, &on_screen(&keyed[frame]), 0.75, 0.3);
            let joints = on_screen(&solved[frame]);
            draw_line(&mut picture, &joints, 1.0, 1.0);
            for joint in joints {
                draw_line(&mut picture, &[joint; 2], 2.5, 1.0);
            }
        }
        let mut image = gif::Frame::from_indexed_pixels(2 * CELL, CELL, picture, None);
        image.delay = (100.0 / FPS) as u16;
        encoder.write_frame(&image)?;
    }
    Ok(())
}

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).context("name the folder to write to")?);
    fs::create_dir_all(&folder)?;
    for preset in springchain::presets() {
        let chains = [bake(preset.name, 4)?, bake(preset.name, 16)?];
        write_gif(File::create(folder.join(format!("{}.gif", preset.name)))?, &chains)?;
    }
    Ok(())
}
