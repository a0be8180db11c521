//! A skinned model that is built in metres with Y up, and handed over in any style.

use std::f64::consts::TAU;

use glam::{DMat4, DQuat, DVec3};
use serde_json::Value;
use springchain::{
    Fitted, Fitter, Matrix, Scene, Setup, Skeleton, Skin, SkinJoint, SkinWeight, UpAxis,
};

const SIDES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Names {
    English,
    Numbered,
    /// Chinese and Japanese, in a namespace.
    Eastern,
}

/// How a model is handed over.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    pub names: Names,
    pub unit: f64,
    pub up: UpAxis,
    /// Whether every other joint is bound mirrored and scaled.
    pub is_mirrored: bool,
    pub poses: usize,
}

pub(crate) const PLAIN: Style =
    Style { names: Names::English, unit: 1.0, up: UpAxis::Y, is_mirrored: false, poses: 12 };
pub(crate) const STYLES: [Style; 5] = [
    PLAIN,
    Style { names: Names::Numbered, ..PLAIN },
    Style { names: Names::Numbered, poses: 0, ..PLAIN },
    Style { names: Names::Numbered, unit: 0.01, up: UpAxis::Z, is_mirrored: true, poses: 5 },
    Style { names: Names::Eastern, unit: 0.01, up: UpAxis::Z, ..PLAIN },
];

#[derive(Clone)]
pub(crate) struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    pub position: DVec3,
    /// The axis that clips swing it about, times the angle.
    pub swing: DVec3,
    /// The turn from rest that they swing round.
    pub posed: DVec3,
}

#[derive(Clone, Default)]
pub(crate) struct Model {
    pub joints: Vec<Joint>,
    /// Each with the joint that it belongs to.
    pub vertices: Vec<(DVec3, usize)>,
    pub triangles: Vec<[u32; 3]>,
    /// How far the whole model is raised in a pose, for each pose before it.
    pub climb: f64,
    /// Whether all joints are turned the same way.
    pub is_aligned: bool,
}

impl Model {
    pub(crate) fn node(&self, name: &str) -> usize {
        self.joints.iter().position(|joint| joint.name == name).expect(name)
    }

    pub(crate) fn joint(&mut self, name: &str, parent: &str, position: DVec3) -> usize {
        let parent = (!parent.is_empty()).then(|| self.node(parent));
        let [swing, posed] = [DVec3::ZERO; 2];
        self.joints.push(Joint { name: name.into(), parent, position, swing, posed });
        self.joints.len() - 1
    }

    /// Joints `name_0`, `name_1` and so on, each under the one before.
    pub(crate) fn run(&mut self, name: &str, parent: &str, points: &[DVec3]) -> Vec<usize> {
        let add = |(index, &point): (usize, _)| {
            let parent = if index == 0 { parent.into() } else { format!("{name}_{}", index - 1) };
            self.joint(&format!("{name}_{index}"), &parent, point)
        };
        points.iter().enumerate().map(add).collect()
    }

    /// Joins rows of vertices, and the last of each row to the first if it is `closed`.
    pub(crate) fn grid(&mut self, rows: &[Vec<(DVec3, usize)>], closed: bool) {
        let (first, width) = (self.vertices.len(), rows[0].len());
        self.vertices.extend(rows.iter().flatten());
        let at = |row: usize, column: usize| (first + row * width + column % width) as u32;
        for row in 1..rows.len() {
            for column in 0..width - usize::from(!closed) {
                let [a, b] = [at(row - 1, column), at(row - 1, column + 1)];
                let [c, d] = [at(row, column), at(row, column + 1)];
                self.triangles.extend([[a, b, c], [b, d, c]]);
            }
        }
    }

    /// A tapered tube, which is `widening` times as wide along X.
    pub(crate) fn tube(&mut self, node: usize, ends: [DVec3; 2], radii: [f64; 2], widening: f64) {
        let (u, v) = (ends[1] - ends[0]).normalize().any_orthonormal_pair();
        let ring = |row: usize| {
            let along = (row as f64 + 0.5) / 4.0;
            let radius = radii[0] + (radii[1] - radii[0]) * along;
            let point = |side: usize| {
                let (sin, cos) = (TAU * side as f64 / SIDES as f64).sin_cos();
                let out = (u * cos + v * sin) * radius * DVec3::new(widening, 1.0, 1.0);
                (ends[0].lerp(ends[1], along) + out, node)
            };
            (0..SIDES).map(point).collect()
        };
        self.grid(&(0..4).map(ring).collect::<Vec<_>>(), true);
    }

    /// A run whose bones are tubes, and whose last joint carries nothing.
    pub(crate) fn cord(&mut self, name: &str, parent: &str, points: &[DVec3], radius: f64) {
        for (node, ends) in self.run(name, parent, points).into_iter().zip(points.windows(2)) {
            self.tube(node, [ends[0], ends[1]], [radius; 2], 1.0);
        }
    }

    pub(crate) fn name(&self, node: usize, style: Style) -> String {
        let words = [
            ("Skirt", "スカート"),
            ("Cape", "披风"),
            ("Hair", "髪"),
            ("Tail", "尾巴"),
            ("Thigh", "大腿"),
            ("Head", "頭"),
            ("Finger", "指"),
        ];
        let name = &self.joints[node].name;
        match style.names {
            Names::English => name.clone(),
            Names::Numbered => format!("joint{node}"),
            Names::Eastern => match words.iter().find(|(word, _)| name.starts_with(word)) {
                Some((_, word)) => format!("角色:{word}{node}"),
                None => format!("角色:骨{node}"),
            },
        }
    }

    /// The English name of the node that a setup calls `name`.
    pub(crate) fn english(&self, name: &Value, style: Style) -> &str {
        let node = (0..self.joints.len()).find(|&node| *name == self.name(node, style));
        &self.joints[node.unwrap()].name
    }

    /// From metres with Y up to the style's space.
    pub(crate) fn space(style: Style) -> DMat4 {
        let turn = if style.up == UpAxis::Z { 0.25 * TAU } else { 0.0 };
        DMat4::from_rotation_x(turn) * DMat4::from_scale(DVec3::splat(style.unit.recip()))
    }

    /// Each joint is turned its own way, unless they are aligned.
    pub(crate) fn rest(&self, node: usize, style: Style) -> DMat4 {
        let is_mirrored = style.is_mirrored && node % 2 == 1;
        let turns = if self.is_aligned { 1.0 } else { node as f64 };
        DMat4::from_scale_rotation_translation(
            if is_mirrored { DVec3::new(-2.0, 2.0, 2.0) } else { DVec3::ONE },
            DQuat::from_scaled_axis(DVec3::new(0.3, 0.7, 0.2) * turns),
            Self::space(style).transform_point3(self.joints[node].position),
        )
    }

    pub(crate) fn pose(&self, index: usize, style: Style) -> Vec<Matrix> {
        self.swung((index as f64).sin(), self.climb * index as f64, style)
    }

    /// With each joint at this `share` of its swing.
    pub(crate) fn swung(&self, share: f64, height: f64, style: Style) -> Vec<Matrix> {
        let (mut moves, space) = (Vec::<DMat4>::new(), Self::space(style));
        let lift = DMat4::from_translation(DVec3::Y * height);
        for Joint { parent, position, swing, posed, .. } in &self.joints {
            let turn = DMat4::from_quat(DQuat::from_scaled_axis(*posed + *swing * share));
            let [to, from] = [*position, -*position].map(DMat4::from_translation);
            moves.push(parent.map_or(lift, |parent| moves[parent]) * to * turn * from);
        }
        let world = |node: usize| space * moves[node] * space.inverse() * self.rest(node, style);
        (0..moves.len()).map(|node| world(node).to_cols_array()).collect()
    }

    pub(crate) fn skeleton(&self, style: Style) -> Skeleton {
        let (mut skeleton, mut joints) = (Skeleton::new(), Vec::new());
        for (node, joint) in self.joints.iter().enumerate() {
            let rest = self.rest(node, style);
            skeleton.add_joint(&self.name(node, style), joint.parent).unwrap();
            skeleton.set_rest(node, &rest.to_cols_array()).unwrap();
            joints.push(SkinJoint { node, inverse_bind: rest.inverse().to_cols_array() });
        }
        let (mut vertices, mut weights) = (Vec::new(), Vec::new());
        for (vertex, &(point, node)) in (0..).zip(&self.vertices) {
            vertices.push(Self::space(style).transform_point3(point).to_array());
            weights.push(SkinWeight { vertex, joint: node as u32, weight: 0.8 });
        }
        if !vertices.is_empty() {
            let skin = Skin::new("Model", &vertices, &self.triangles, &joints, &weights);
            skeleton.add_skin(skin.unwrap()).unwrap();
        }
        skeleton
    }

    pub(crate) fn fit_from(&self, given: &str, style: Style) -> Fitted {
        let skeleton = self.skeleton(style);
        let mut fitter = Fitter::new(&skeleton, &scene(style)).unwrap();
        assert_eq!(fitter.nodes().len(), self.joints.len());
        (0..style.poses).for_each(|index| fitter.add_poses(&self.pose(index, style)).unwrap());
        fitter.fit(&Setup::from_json(given).unwrap()).unwrap()
    }

    pub(crate) fn fit(&self, style: Style) -> Value {
        json(&self.fit_from("{}", style))
    }
}

pub(crate) fn scene(style: Style) -> Scene {
    let mut scene = Scene::new(30.0, 0.0, 2.0);
    (scene.unit, scene.up) = (style.unit, style.up);
    scene
}

pub(crate) fn json(fitted: &Fitted) -> Value {
    fitted.setup.to_json().parse().unwrap()
}

/// The items of a list, a lone value as one item, or none for a key that is left out.
pub(crate) fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

/// `bones` + 1 points in a line.
pub(crate) fn line(from: DVec3, to: DVec3, bones: usize) -> Vec<DVec3> {
    (0..=bones).map(|index| from.lerp(to, index as f64 / bones as f64)).collect()
}
