//! One half of the picture: the ground, the figure, its trails and its labels.

use std::collections::HashSet;
use std::iter;

use glam::{DAffine3, DVec3, Vec2, Vec3};
use springchain::raster::{self, Covered, ease};
use springchain::{Outline, OutlineBone};

use super::camera::Camera;
use super::canvas::{Canvas, Font, Stroke};
use super::figure::Figure;
use super::overlay::{self, MARKED_PENETRATION, Overlay};
use super::schedule::Schedule;
use super::{shadow, theme};
use crate::playback::{Playback, Pose};
use crate::spline;

/// Samples along each side of a pixel.
const SAMPLES: usize = 3;
const TRAIL_SECONDS: f64 = 0.36;
/// More trails than this would hide the figure.
const MAX_TRAILS: usize = 16;
/// Pixels between the labels and the panel's sides.
const INSET: usize = 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Input,
    Baked,
}

pub(super) struct Panel<'a> {
    side: Side,
    playback: &'a Playback,
    /// This side's pose at each frame that the GIF spans.
    poses: Vec<&'a Pose>,
    schedule: &'a Schedule,
    figure: &'a Figure<'a>,
    camera: &'a Camera,
    /// For each bone of an outline, whether its chain has links.
    linked: Vec<bool>,
    /// The bones whose tips leave trails, as indices into an outline.
    trailing: Vec<usize>,
    canvas: Canvas,
    /// For each pixel, the depth of the figure at its centre, or infinity.
    surface: Vec<f32>,
}

impl<'a> Panel<'a> {
    pub(super) fn new(
        side: Side,
        playback: &'a Playback,
        schedule: &'a Schedule,
        figure: &'a Figure<'a>,
        camera: &'a Camera,
    ) -> Self {
        let poses: Vec<_> = (playback.frames[..schedule.frames].iter())
            .map(|frame| if side == Side::Input { &frame.input } else { &frame.baked })
            .collect();
        let linked = linked_bones(&poses[0].outline);
        let trailing = trailing_bones(&poses[0].outline, &linked);
        let canvas = Canvas::new(camera.width, camera.height);
        let surface = vec![f32::INFINITY; canvas.pixels.len()];
        Self { side, playback, poses, schedule, figure, camera, linked, trailing, canvas, surface }
    }

    /// The frame on which this side penetrates deepest.
    pub(super) fn deepest_frame(&self) -> Option<usize> {
        let depth = |frame: &usize| overlay::penetration(&self.poses[*frame].outline);
        (0..self.poses.len()).max_by(|a, b| depth(a).total_cmp(&depth(b)))
    }

    pub(super) fn draw(&mut self, frame: usize) -> &Canvas {
        let (pose, view) = (self.poses[frame], self.camera.view(frame));
        let triangles = &self.figure.triangles;
        let vertices = self.figure.pose(pose, view);
        self.canvas.pixels.fill(theme::BACKGROUND);
        let drop = self.drop_to_ground(view);
        let shadow: Vec<_> = vertices.iter().map(|vertex| drop(vertex.position)).collect();
        shadow::cast(&mut self.canvas, &shadow, triangles);
        self.draw_ground(frame);
        self.surface.fill(f32::INFINITY);
        let size = [self.canvas.width, self.canvas.height];
        let put = |Covered { pixel, colour, depth }| {
            let under = &mut self.canvas.pixels[pixel];
            *under = *under * (1.0 - colour.w) + colour.truncate();
            self.surface[pixel] = depth;
        };
        raster::draw::<SAMPLES>(&vertices, triangles, size, theme::SHADE, put);
        self.draw_trails(frame);

        let (canvas, surface) = (&mut self.canvas, &self.surface);
        let mut overlay = Overlay { canvas, surface, camera: self.camera, frame };
        if triangles.is_empty() {
            overlay.draw_skeleton(&self.playback.nodes, pose);
        }
        overlay.draw_colliders(&pose.outline);
        overlay.draw_hinges(&pose.outline);
        overlay.draw_chains(&pose.outline, &self.linked);
        overlay.draw_marks(&pose.outline);
        self.draw_labels();
        &self.canvas
    }

    fn ground_origin(&self) -> DVec3 {
        self.camera.path[0] + self.camera.ground
    }

    /// Takes a point of the picture straight down to the ground.
    fn drop_to_ground(&self, view: DAffine3) -> impl Fn(Vec3) -> Vec2 + use<> {
        let up = view.transform_vector3(self.camera.up).normalize();
        let level = up.dot(view.transform_point3(self.ground_origin())) as f32;
        let up = up.as_vec3();
        move |point| (point - up * (up.dot(point) - level)).truncate()
    }

    /// Dots that are fixed in the world, so that travel shows. A loop's travel spans a whole
    /// number of them.
    fn draw_ground(&mut self, frame: usize) {
        const REACH: i32 = 7;
        let camera = self.camera;
        let travel = camera.travel.reject_from_normalized(camera.up);
        let natural = camera.size / 16.0;
        let forward = match (travel.length() / natural).round() {
            0.0 => natural * camera.front,
            count => travel / count,
        };
        let (sideways, view) = (forward.cross(camera.up), camera.view(frame));
        let moved = (camera.path[frame] - camera.path[0]).reject_from_normalized(camera.up);
        let steps = |axis: DVec3| (moved.dot(axis) / axis.length_squared()).round();
        for (row, column) in (-REACH..=REACH).flat_map(|r| (-REACH..=REACH).map(move |c| (r, c))) {
            let offset = forward * (steps(forward) + f64::from(row))
                + sideways * (steps(sideways) + f64::from(column));
            let distance = (offset.distance(moved) / forward.length()) as f32;
            let opacity = 0.5 * ease(REACH as f32 - 0.5, 2.0, distance);
            let centre = view.transform_point3(self.ground_origin() + offset).as_vec3();
            self.canvas.mark(Stroke::dot(centre, 1.1), |fragment| opacity * fragment.fill());
        }
        self.canvas.paint(theme::FAINT_TEXT);
    }

    /// Trails are fixed to the camera, so they show the swing and not the travel.
    fn draw_trails(&mut self, frame: usize) {
        let back = ((TRAIL_SECONDS * self.playback.fps).round() as isize).max(2);
        let pieces = 4 * back as usize;
        for &bone in &self.trailing {
            let tip = |age: isize| {
                let frame = self.schedule.step(frame, -age);
                let tip = self.poses[frame].outline.bones[bone].end;
                self.camera.view(frame).transform_point3(tip.into()).as_vec3()
            };
            let tips: Vec<_> = (0..=back).map(tip).collect();
            for piece in 0..pieces {
                let ages = [piece, piece + 1].map(|piece| piece as f32 / pieces as f32);
                let ends = ages.map(|age| spline::open(&tips, age));
                let radii = ages.map(|age| 1.9 - 1.5 * age);
                self.canvas.mark(Stroke { ends, radii }, |fragment| {
                    let age = ages[0] + fragment.along / pieces as f32;
                    let is_seen = fragment.depth < self.surface[fragment.pixel];
                    fragment.fill() * (1.0 - age) * if is_seen { 0.9 } else { 0.25 }
                });
            }
        }
        self.canvas.paint(theme::TRAIL);
    }

    fn draw_labels(&mut self) {
        let (width, height) = (self.canvas.width, self.canvas.height);
        // The camera may crop the figure, which must not run through the text.
        self.canvas.pixels[..width * 44].fill(theme::BACKGROUND);
        if self.side == Side::Baked {
            (0..height).for_each(|row| self.canvas.pixels[row * width] = theme::DIVIDER);
        }
        let title = if self.side == Side::Input { "Input" } else { "Baked" };
        self.canvas.write(title, [INSET, 13], Font::Title, theme::TEXT);

        let mut right = width - INSET;
        if !self.poses[0].outline.colliders.is_empty() {
            let depths = self.poses.iter().map(|pose| overlay::penetration(&pose.outline));
            let (note, colour) = match depths.filter(|&depth| depth > MARKED_PENETRATION).count() {
                0 => ("no clipping".to_owned(), theme::CLEAR),
                count => {
                    (format!("clips in {count}/{} frames", self.poses.len()), theme::PENETRATION)
                }
            };
            right -= note.len() * Font::Note.advance();
            self.canvas.write(&note, [right, 16], Font::Note, colour);
        }
        // A name with holes in it would mislead, so one that the font cannot spell is left out.
        if self.playback.name.chars().all(|character| Font::Note.has(character)) {
            let left = INSET + (title.len() + 1) * Font::Title.advance();
            let room = (right - left) / Font::Note.advance() - 1;
            let name: String = self.playback.name.chars().take(room).collect();
            self.canvas.write(&name, [left, 16], Font::Note, theme::FAINT_TEXT);
        }
    }
}

/// For each bone, whether a link ends on its chain.
fn linked_bones(outline: &Outline) -> Vec<bool> {
    let key = |point: [f64; 3]| point.map(f64::to_bits);
    let ends: HashSet<_> = outline.rungs.iter().flat_map(|r| [r.start, r.end]).map(key).collect();
    let is_linked =
        |bone: &OutlineBone| ends.contains(&key(bone.start)) || ends.contains(&key(bone.end));
    let chains = outline.bones.chunk_by(|a, b| a.chain == b.chain);
    chains.flat_map(|chain| iter::repeat_n(chain.iter().any(is_linked), chain.len())).collect()
}

/// The leaves of the loose chains. Linked ones move as a sheet, and trail only if all are linked.
fn trailing_bones(outline: &Outline, linked: &[bool]) -> Vec<usize> {
    let leaves = (0..outline.bones.len()).filter(|&bone| outline.bones[bone].is_leaf);
    let (linked, loose): (Vec<_>, Vec<_>) = leaves.partition(|&bone| linked[bone]);
    let chosen = if loose.is_empty() { linked } else { loose };
    chosen.iter().copied().step_by(chosen.len().div_ceil(MAX_TRAILS).max(1)).collect()
}
