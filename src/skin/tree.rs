//! A hierarchy of boxes that is built once, at rest, and fitted to each pose.

use glam::DVec3;

use crate::collide::Bounds;
use crate::lanes::Vec3;

/// A balanced binary tree with an item at each leaf. It is implicit: a node's left child follows
/// it, and the right child follows the left one's descendants.
#[derive(Clone, Debug, Default)]
pub(crate) struct BoxTree {
    /// In the order of the leaves.
    items: Vec<usize>,
    /// The node of each item.
    leaves: Vec<usize>,
    /// Every other node, after its descendants, with its right child.
    forks: Vec<[usize; 2]>,
}

/// A tree in one pose, or one of its branches.
#[derive(Clone, Copy)]
pub(super) struct Branch<'a> {
    items: &'a [usize],
    /// One for each node, its own first.
    boxes: &'a [Bounds<f64>],
}

impl BoxTree {
    /// Item `i` has its middle at `centres[i]`.
    pub(super) fn new(centres: &[DVec3]) -> Self {
        let mut items: Vec<usize> = (0..centres.len()).collect();
        sort(&mut items, centres);
        let mut tree = Self { items: Vec::new(), leaves: vec![0; items.len()], forks: Vec::new() };
        tree.number(0, &items);
        Self { items, ..tree }
    }

    /// Fills `boxes` for a pose in which each item has these `bounds`.
    pub(super) fn fit(&self, bounds: impl Fn(usize) -> Bounds<f64>, boxes: &mut Vec<Bounds<f64>>) {
        boxes.resize(self.leaves.len() + self.forks.len(), Bounds::of(Vec3::ZERO));
        for (item, &leaf) in self.leaves.iter().enumerate() {
            boxes[leaf] = bounds(item);
        }
        for &[node, right] in &self.forks {
            boxes[node] = boxes[node + 1].union(boxes[right]);
        }
    }

    /// The whole tree, with the `boxes` that were [fitted](Self::fit), unless it is empty.
    pub(super) fn root<'a>(&'a self, boxes: &'a [Bounds<f64>]) -> Option<Branch<'a>> {
        (!boxes.is_empty()).then_some(Branch { items: &self.items, boxes })
    }

    /// Notes the nodes of the branch at `node`, which holds `items`.
    fn number(&mut self, node: usize, items: &[usize]) {
        match items {
            [] => {}
            &[item] => self.leaves[item] = node,
            _ => {
                let (left, right) = items.split_at(items.len() / 2);
                let right_child = node + 2 * left.len();
                self.number(node + 1, left);
                self.number(right_child, right);
                self.forks.push([node, right_child]);
            }
        }
    }
}

impl Branch<'_> {
    #[inline(always)]
    pub(super) fn bounds(&self) -> &Bounds<f64> {
        &self.boxes[0]
    }

    /// Tells `found` of each item of this branch and of the `other` whose boxes meet.
    #[inline(always)]
    pub(super) fn overlaps(self, other: Self, found: &mut impl FnMut(usize, usize)) {
        if self.bounds().meets(other.bounds()) {
            self.descend(other, found);
        }
    }

    /// [`overlaps`](Self::overlaps), for two branches whose own boxes meet.
    fn descend(self, other: Self, found: &mut impl FnMut(usize, usize)) {
        match (self.items, other.items) {
            (&[own], &[others]) => found(own, others),
            (own, others) if own.len() >= others.len() => {
                let [left, right] = self.halves();
                left.overlaps(other, found);
                right.overlaps(other, found);
            }
            _ => {
                let [left, right] = other.halves();
                self.overlaps(left, found);
                self.overlaps(right, found);
            }
        }
    }

    #[inline(always)]
    fn halves(self) -> [Self; 2] {
        let (left, right) = self.items.split_at(self.items.len() / 2);
        let (left_boxes, right_boxes) = self.boxes[1..].split_at(2 * left.len() - 1);
        [Self { items: left, boxes: left_boxes }, Self { items: right, boxes: right_boxes }]
    }
}

/// Splits `items` at the median of their longest extent, and each half likewise.
fn sort(items: &mut [usize], centres: &[DVec3]) {
    if items.len() < 2 {
        return;
    }
    let all = || items.iter().map(|&item| centres[item]);
    let extent =
        all().fold(DVec3::NEG_INFINITY, DVec3::max) - all().fold(DVec3::INFINITY, DVec3::min);
    let (axis, middle) = (extent.max_position(), items.len() / 2);
    items.select_nth_unstable_by(middle, |&a, &b| centres[a][axis].total_cmp(&centres[b][axis]));
    let (left, right) = items.split_at_mut(middle);
    sort(left, centres);
    sort(right, centres);
}
