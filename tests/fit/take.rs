//! A model in motion, baked, and measured by brute force.

use std::f64::consts::TAU;

use glam::{DMat4, DQuat, DVec3};
use serde_json::Value;
use springchain::{Matrix, Report, Scene, Setup, World};

use crate::model::{Model, PLAIN, Style};

/// The model's joints swing to and fro once a second.
#[derive(Clone, Copy)]
pub(crate) struct Take {
    pub style: Style,
    pub fps: f64,
    pub seconds: f64,
    pub threads: usize,
    /// The share of a cycle at which it starts.
    pub phase: f64,
}

pub(crate) const TAKE: Take =
    Take { style: PLAIN, fps: 30.0, seconds: 1.0, threads: 1, phase: 0.0 };

pub(crate) struct Played {
    pub world: World,
    pub report: Report,
    /// The world's own poses.
    pub input: Vec<Matrix>,
    pub solved: Vec<Matrix>,
    /// By frame and joint: how it has moved from rest, in metres with Y up.
    pub moves: Vec<Vec<DMat4>>,
}

impl Take {
    pub(crate) fn bake(self, model: &Model, setup: &Value) -> Played {
        self.bake_with(model, setup, |time| (TAU * (self.phase + time)).sin())
    }

    /// With each joint at the `share` of its swing that goes with a time in seconds.
    pub(crate) fn bake_with(
        self,
        model: &Model,
        setup: &Value,
        share: impl Fn(f64) -> f64,
    ) -> Played {
        let Self { style, fps, seconds, threads, .. } = self;
        let mut scene = Scene::new(fps, 0.0, seconds * fps);
        (scene.unit, scene.up) = (style.unit, style.up);
        let setup = Setup::from_json(setup.to_string()).unwrap();
        let mut world = World::new(&setup, &model.skeleton(style), &scene).unwrap();
        world.set_threads(threads);
        let nodes: Vec<usize> = world.nodes().iter().map(|node| node.node).collect();
        let pose = |frame: usize| model.swung(share(frame as f64 / fps), 0.0, style);
        let mut poses: Vec<_> = (0..world.timeline().frames).map(pose).collect();
        let input: Vec<_> = poses.iter().flat_map(|pose| nodes.iter().map(|&n| pose[n])).collect();
        let mut solved = input.clone();
        let report = world.bake(&input, &mut solved, |_| true).unwrap();

        for (pose, solved) in poses.iter_mut().zip(solved.chunks(nodes.len())) {
            nodes.iter().zip(solved).for_each(|(&node, matrix)| pose[node] = *matrix);
        }
        let space = Model::space(style);
        let moved = |(node, matrix): (usize, &Matrix)| {
            space.inverse()
                * DMat4::from_cols_array(matrix)
                * model.rest(node, style).inverse()
                * space
        };
        let moves = poses.iter().map(|pose| pose.iter().enumerate().map(moved).collect()).collect();
        Played { world, report, input, solved, moves }
    }
}

impl Played {
    pub(crate) fn joint(&self, model: &Model, frame: usize, node: usize) -> DVec3 {
        self.moves[frame][node].transform_point3(model.joints[node].position)
    }

    /// A joint's turn against its parent, from rest.
    pub(crate) fn turn(&self, model: &Model, frame: usize, node: usize) -> DQuat {
        let (moves, parent) = (&self.moves[frame], model.joints[node].parent.unwrap());
        DQuat::from_mat4(&(moves[parent].inverse() * moves[node])).normalize()
    }

    /// Fifteen points on each triangle of the joints whose names begin with `cloth`.
    pub(crate) fn cloth(&self, model: &Model, frame: usize, cloth: &str) -> Vec<DVec3> {
        let is_cloth =
            |c: &u32| model.joints[model.vertices[*c as usize].1].name.starts_with(cloth);
        let mut points = Vec::new();
        for triangle in model.triangles.iter().filter(|triangle| triangle.iter().all(is_cloth)) {
            let [a, b, c] = triangle.map(|corner| {
                let (point, node) = model.vertices[corner as usize];
                self.moves[frame][node].transform_point3(point)
            });
            for (u, v) in (0..=4).flat_map(|u| (0..=4 - u).map(move |v| (u, v))) {
                points.push(a + (b - a) * f64::from(u) / 4.0 + (c - a) * f64::from(v) / 4.0);
            }
        }
        points
    }

    /// The largest change in a frame of any turn per frame, in degrees, also round a loop's seam.
    pub(crate) fn jerk(&self, model: &Model, joints: &[usize]) -> f64 {
        let count = self.moves.len() - 1;
        let jerk = |(frame, &node): (usize, &usize)| {
            let [a, b, c] = [0, 1, 2].map(|step| self.turn(model, (frame + step) % count, node));
            (c * b.inverse()).angle_between(b * a.inverse()).to_degrees()
        };
        (0..count)
            .flat_map(|f| joints.iter().map(move |node| (f, node)))
            .map(jerk)
            .fold(0.0, f64::max)
    }
}

/// How deep the deepest of some points is in a tube of sixteen sides, between its first ring and its last.
pub(crate) fn depth_in_cone(points: &[DVec3], [start, end]: [DVec3; 2], radii: [f64; 2]) -> f64 {
    let depth = |point: &DVec3| {
        let along = (point - start).dot(end - start) / start.distance_squared(end);
        let radius = (radii[0] + (radii[1] - radii[0]) * along) * (TAU / 32.0).cos();
        (0.0625..=0.9375).contains(&along).then(|| radius - point.distance(start.lerp(end, along)))
    };
    points.iter().filter_map(depth).fold(f64::NEG_INFINITY, f64::max)
}
