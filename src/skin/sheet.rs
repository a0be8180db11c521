//! Cloth, hair or a tail: triangles that the body may show through.

use glam::DVec3;

use super::Surface;
use super::tree::{BoxTree, PosedTree};
use crate::Matrix;
use crate::collide::Bounds;

#[derive(Clone, Debug, Default)]
pub(crate) struct Sheet {
    pub surface: Surface,
    tree: BoxTree,
}

/// A sheet in one pose. It is kept from pose to pose, for its memory.
#[derive(Default)]
pub(crate) struct PosedSheet {
    pub points: Vec<DVec3>,
    boxes: Vec<Bounds<f64>>,
}

impl Sheet {
    pub(crate) fn new(surface: Surface) -> Self {
        let rest = |&corner: &u32| surface.vertices[corner as usize].rest;
        let centre = |triangle: &[u32; 3]| triangle.iter().map(rest).sum::<DVec3>() / 3.0;
        let tree = BoxTree::new(&surface.triangles.iter().map(centre).collect::<Vec<_>>());
        Self { surface, tree }
    }

    pub(crate) fn pose(&self, pose: &[Matrix], PosedSheet { points, boxes }: &mut PosedSheet) {
        self.surface.pose(pose, points);
        let bounds = |triangle: usize| {
            let corners = self.surface.triangles[triangle];
            let [a, b, c] = corners.map(|corner| Bounds::of(points[corner as usize].into()));
            a.union(b).union(c)
        };
        self.tree.fit(bounds, boxes);
    }

    pub(super) fn tree<'a>(&'a self, posed: &'a PosedSheet) -> Option<PosedTree<'a>> {
        self.tree.posed(&posed.boxes)
    }

    pub(super) fn corners(&self, triangle: usize, posed: &PosedSheet) -> [DVec3; 3] {
        self.surface.triangles[triangle].map(|corner| posed.points[corner as usize])
    }
}
