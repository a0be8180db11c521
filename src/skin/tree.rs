//! A hierarchy of boxes that is built once, at rest, and fitted to each pose.

use glam::DVec3;

use crate::collide::Bounds;
use crate::lanes::Vec3;

/// A balanced binary tree with an item at each leaf. A node's left child follows it, and the right
/// child follows the left one's descendants.
#[derive(Clone, Debug, Default)]
pub(crate) struct BoxTree {
    nodes: Vec<Node>,
    /// The node of each item.
    leaves: Vec<usize>,
    /// Every other node, after its descendants.
    forks: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    /// How many items it holds, and the first of them.
    count: usize,
    item: usize,
}

impl Node {
    /// The places of its children, given its own.
    #[inline(always)]
    fn children(self, place: usize) -> [usize; 2] {
        [place + 1, place + 2 * (self.count / 2)]
    }
}

/// A tree in one pose.
pub(super) struct PosedTree<'a> {
    nodes: &'a [Node],
    /// One for each node.
    boxes: &'a [Bounds<f64>],
}

impl BoxTree {
    /// Item `i` has its middle at `centres[i]`.
    pub(super) fn new(centres: &[DVec3]) -> Self {
        let mut items: Vec<usize> = (0..centres.len()).collect();
        sort(&mut items, centres);
        let mut tree = Self { leaves: vec![0; items.len()], ..Self::default() };
        tree.grow(&items);
        tree
    }

    /// Fills `boxes` for a pose in which each item has these `bounds`.
    pub(super) fn fit(&self, bounds: impl Fn(usize) -> Bounds<f64>, boxes: &mut Vec<Bounds<f64>>) {
        boxes.resize(self.nodes.len(), Bounds::of(Vec3::ZERO));
        for (item, &leaf) in self.leaves.iter().enumerate() {
            boxes[leaf] = bounds(item);
        }
        for &fork in &self.forks {
            let [left, right] = self.nodes[fork].children(fork);
            boxes[fork] = boxes[left].union(boxes[right]);
        }
    }

    /// The tree with the `boxes` that were [fitted](Self::fit), unless it is empty.
    pub(super) fn posed<'a>(&'a self, boxes: &'a [Bounds<f64>]) -> Option<PosedTree<'a>> {
        (!boxes.is_empty()).then_some(PosedTree { nodes: &self.nodes, boxes })
    }

    /// Appends the branch that holds `items`.
    fn grow(&mut self, items: &[usize]) {
        let Some(&item) = items.first() else { return };
        let place = self.nodes.len();
        self.nodes.push(Node { count: items.len(), item });
        if items.len() == 1 {
            self.leaves[item] = place;
        } else {
            let (left, right) = items.split_at(items.len() / 2);
            self.grow(left);
            self.grow(right);
            self.forks.push(place);
        }
    }
}

impl PosedTree<'_> {
    pub(super) fn bounds(&self) -> &Bounds<f64> {
        &self.boxes[0]
    }

    /// Tells `found` of each item of this tree and of the `other` whose boxes meet.
    pub(super) fn overlaps(&self, other: &Self, found: &mut impl FnMut(usize, usize)) {
        if self.bounds().meets(other.bounds()) {
            self.descend(other, (0, 0), found);
        }
    }

    /// The same below a node of each, whose own boxes meet.
    fn descend(
        &self,
        other: &Self,
        (place, other_place): (usize, usize),
        found: &mut impl FnMut(usize, usize),
    ) {
        let (node, other_node) = (self.nodes[place], other.nodes[other_place]);
        if node.count < other_node.count {
            for child in other_node.children(other_place) {
                if self.boxes[place].meets(&other.boxes[child]) {
                    self.descend(other, (place, child), found);
                }
            }
        } else if node.count > 1 {
            for child in node.children(place) {
                if self.boxes[child].meets(&other.boxes[other_place]) {
                    self.descend(other, (child, other_place), found);
                }
            }
        } else {
            found(node.item, other_node.item);
        }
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
