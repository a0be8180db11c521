//! The lines over a figure: its skeleton, chains, links and colliders, and where they penetrate.

use glam::{DAffine3, DVec3, Vec3};
use springchain::raster::ease;
use springchain::{Outline, Shape};

use super::camera::Camera;
use super::canvas::{Canvas, Fragment, Stroke};
use super::theme;
use crate::playback::{Node, Pose};

/// Penetration beyond this share of a collider's radius is marked.
pub(super) const MARKED_PENETRATION: f64 = 0.01;

/// The deepest penetration of any bone or link. Any skin that shows is deep enough to mark.
pub(super) fn penetration(outline: &Outline) -> f64 {
    let skin = outline.marks.iter().map(|mark| MARKED_PENETRATION + mark.depth);
    let links = outline.rungs.iter().map(|link| link.penetration);
    outline.bones.iter().map(|bone| bone.penetration).chain(links).chain(skin).fold(0.0, f64::max)
}

pub(super) struct Overlay<'a> {
    pub canvas: &'a mut Canvas,
    /// For each pixel, the depth of the figure's surface.
    pub surface: &'a [f32],
    pub camera: &'a Camera,
    pub frame: usize,
}

impl Overlay<'_> {
    /// Stands in for the meshes where there are none.
    pub(super) fn draw_skeleton(&mut self, nodes: &[Node], pose: &Pose) {
        let place = self.projection();
        let place = |node: usize| place(pose.world[node].translation.into());
        for (index, node) in nodes.iter().enumerate().filter(|(_, node)| node.is_joint) {
            let start = node.parent.filter(|&parent| nodes[parent].is_joint).unwrap_or(index);
            let bone = Stroke { ends: [place(start), place(index)], radii: [3.0, 1.2] };
            self.canvas.mark(bone, |fragment| fragment.fill());
        }
        self.canvas.paint(theme::FAINT_TEXT.lerp(theme::BACKGROUND, 0.35));
    }

    pub(super) fn draw_colliders(&mut self, outline: &Outline) {
        let (place, width) = (self.projection(), self.canvas.width);
        for collider in &outline.colliders {
            // A hollow is dashed.
            let dash = |fragment: Fragment| f32::from(!collider.inside || is_dash(fragment, width));
            let seen = visibility(self.surface, self.camera, 0.25);
            match collider.shape {
                Shape::Capsule { start, end, radius, end_radius, .. } => {
                    let radii = [radius, end_radius].map(|r| (r * self.camera.scale) as f32);
                    let stroke = Stroke { ends: [start, end].map(&place), radii };
                    self.canvas.mark(stroke, |at| 0.6 * at.edge() * seen(at) * dash(at));
                }
                Shape::Box { centre, half_axes, .. } => {
                    for [start, end] in box_edges(centre.into(), half_axes.map(DVec3::from)) {
                        let stroke = Stroke::line(place(start.into()), place(end.into()), 0.5);
                        self.canvas.mark(stroke, |at| 0.6 * at.fill() * seen(at) * dash(at));
                    }
                }
                Shape::Plane { point, normal, .. } => self.mark_plane(point.into(), normal.into()),
                _ => {}
            }
        }
        self.canvas.paint(theme::COLLIDER);
    }

    /// A square of grid, centred on the point of the plane that is nearest the figure.
    fn mark_plane(&mut self, point: DVec3, normal: DVec3) {
        let place = self.projection();
        let figure = self.camera.path[self.frame] + self.camera.ground.with_y(0.0);
        let centre = point + (figure - point).reject_from_normalized(normal);
        let (across, along) = normal.any_orthonormal_pair();
        let half = 0.3 * self.camera.size;
        for (across, along) in [(across * half, along * half), (along * half, across * half)] {
            for line in [-1.0, -0.5, 0.0, 0.5, 1.0] {
                let [start, end] = [-along, along].map(|end| centre + across * line + end);
                let stroke = Stroke::line(place(start.into()), place(end.into()), 0.5);
                let is_seen = |fragment: Fragment| fragment.depth < self.surface[fragment.pixel];
                self.canvas
                    .mark(stroke, |fragment| 0.4 * fragment.fill() * f32::from(is_seen(fragment)));
            }
        }
    }

    /// Each hinge's pin, and the fan between its stops.
    pub(super) fn draw_hinges(&mut self, outline: &Outline) {
        let (place, seen) = (self.projection(), visibility(self.surface, self.camera, 0.0));
        for hinge in &outline.hinges {
            let fan = hinge.fan.windows(2).map(|ends| (ends, 0.5, 0.6));
            for (ends, radius, opacity) in fan.chain([(&hinge.pin[..], 1.0, 0.9)]) {
                let stroke = Stroke::line(place(ends[0]), place(ends[1]), radius);
                self.canvas.mark(stroke, |fragment| opacity * fragment.fill() * seen(fragment));
            }
        }
        self.canvas.paint(theme::HINGE);
    }

    /// `linked` says of each bone whether its chain is part of a sheet. Those are many, so they
    /// are drawn as lightly as their links.
    pub(super) fn draw_chains(&mut self, outline: &Outline, linked: &[bool]) {
        let place = self.projection();
        let line = |start, end| Stroke::line(place(start), place(end), 0.5);
        let (mut sheets, mut loose, mut penetrating) = (Vec::new(), Vec::new(), Vec::new());
        for (bone, &is_linked) in outline.bones.iter().zip(linked) {
            let stroke = line(bone.start, bone.end);
            if is_linked {
                sheets.push(stroke);
            } else {
                // Joints shrink with their bones, so that a dense chain stays a line.
                let radius = (0.07 * stroke.ends[0].distance(stroke.ends[1])).clamp(1.2, 3.0);
                loose.extend([stroke.widened(0.3), Stroke::dot(stroke.ends[1], radius)]);
            }
            if bone.penetration > MARKED_PENETRATION {
                penetrating.push(stroke);
            }
        }
        for link in &outline.rungs {
            let stroke = line(link.start, link.end);
            sheets.push(stroke);
            if link.penetration > MARKED_PENETRATION {
                penetrating.push(stroke);
            }
        }
        self.draw_bones(&sheets, 0.45);
        self.draw_bones(&loose, 0.9);
        let seen = visibility(self.surface, self.camera, 0.4);
        for stroke in penetrating {
            self.canvas.mark(stroke.widened(1.2), |fragment| fragment.fill() * seen(fragment));
        }
        self.canvas.paint(theme::PENETRATION);
    }

    /// A dot wherever skin shows, in another colour where no bone can mend it.
    pub(super) fn draw_marks(&mut self, outline: &Outline) {
        let (place, seen) = (self.projection(), visibility(self.surface, self.camera, 0.25));
        for (is_fixed, colour) in [(true, theme::FIXED_SKIN), (false, theme::PENETRATION)] {
            for mark in outline.marks.iter().filter(|mark| mark.fixed == is_fixed) {
                let dot = Stroke::dot(place(mark.position), 1.6);
                self.canvas.mark(dot, |fragment| fragment.fill() * seen(fragment));
            }
            self.canvas.paint(colour);
        }
    }

    /// Pale over the figure, and strong over the background.
    fn draw_bones(&mut self, strokes: &[Stroke], opacity: f32) {
        let seen = visibility(self.surface, self.camera, 0.0);
        let over_figure: fn(f32) -> bool = f32::is_finite;
        let over_background: fn(f32) -> bool = f32::is_infinite;
        for (is_over, colour) in [(over_figure, theme::BONE), (over_background, theme::TRAIL)] {
            for &stroke in strokes {
                self.canvas.mark(stroke, |fragment| {
                    let is_due = is_over(self.surface[fragment.pixel]);
                    f32::from(is_due) * opacity * fragment.fill() * seen(fragment)
                });
            }
            self.canvas.paint(colour);
        }
    }

    fn projection(&self) -> impl Fn([f64; 3]) -> Vec3 + use<> {
        let view: DAffine3 = self.camera.view(self.frame);
        move |point| view.transform_point3(point.into()).as_vec3()
    }
}

fn box_edges(centre: DVec3, [x, y, z]: [DVec3; 3]) -> impl Iterator<Item = [DVec3; 2]> {
    [[x, y, z], [y, z, x], [z, x, y]].into_iter().flat_map(move |[along, a, b]| {
        [a + b, a - b, b - a, -a - b].map(|side| [centre + side - along, centre + side + along])
    })
}

/// Whether a pixel is on a dark square of a fine chessboard, which dashes a line of any slope.
fn is_dash(fragment: Fragment, width: usize) -> bool {
    const DASH: usize = 4;
    (fragment.pixel % width / DASH + fragment.pixel / width / DASH).is_multiple_of(2)
}

/// Bones lie under the skin, so lines show through a limb's thickness, and fade to `hidden`
/// behind anything thicker.
fn visibility(surface: &[f32], camera: &Camera, hidden: f32) -> impl Fn(Fragment) -> f32 {
    let limb = (0.055 * camera.size * camera.scale) as f32 + 1.0;
    move |fragment| {
        1.0 - (1.0 - hidden) * ease(limb, 1.5 * limb, fragment.depth - surface[fragment.pixel])
    }
}
