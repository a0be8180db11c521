//! Sorts strands into rings and rows, and picks a preset for each.

use std::collections::{BTreeSet, HashMap};

use glam::DVec3;

use super::anatomy::Anatomy;
use super::cloud::{Islands, greatest, mean, quantile};
use super::figure::Figure;
use super::hints::Hint;
use super::strands::Strand;
use super::tuning::*;
use crate::rig::order::by_position;

/// The strands of one entry of the setup.
#[derive(Clone, Debug)]
pub(super) struct Garment {
    /// If they are linked, each is beside the next.
    pub strands: Vec<Strand>,
    pub link: Link,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Link {
    None,
    Row,
    Ring,
}

/// Pairs of strands that skin joins, the lesser first.
type Seams = BTreeSet<(usize, usize)>;

/// Every strand, in a garment with those that it is sewn to or hangs beside.
pub(super) fn gather(figure: &Figure, anatomy: &Anatomy, strands: &[Strand]) -> Vec<Garment> {
    let seams = seams(figure, strands);
    let mut islands = Islands::new(strands.len());
    seams.iter().for_each(|&(a, b)| islands.join(a, b));
    let sewn: BTreeSet<usize> = seams.iter().flat_map(|&(a, b)| [a, b]).collect();
    let is_panel = |index: &usize| {
        let root = strands[*index].root();
        let branch = figure.joints[root].branch;
        let is_round = branch.has_shape() && !branch.is_flat();
        let is_cloth =
            !matches!(preset(figure, anatomy, &strands[*index..=*index]), "hair" | "rope");
        !sewn.contains(index) && !is_round && is_cloth && figure.hangs(root)
    };
    let panels: Vec<usize> = (0..strands.len()).filter(is_panel).take(MAX_LINKED).collect();
    for (place, &a) in panels.iter().enumerate() {
        let is_beside = |&&b: &&usize| hang_together(figure, strands[a].root(), strands[b].root());
        panels[..place].iter().filter(is_beside).for_each(|&b| islands.join(a, b));
    }

    let mut garments = Vec::new();
    for set in islands.into_sets() {
        let (order, link) = arrange(figure, strands, &set, &seams, None);
        let strands = order.into_iter().map(|index| strands[index].clone());
        match link {
            Link::None => garments.extend(strands.map(|own| Garment { strands: vec![own], link })),
            _ => garments.push(Garment { strands: strands.collect(), link }),
        }
    }
    garments
}

/// Strands that the user's preset calls one piece of cloth, whatever their skin and names suggest.
/// `most` is a ring for a skirt, which may still have a slit, and a row for a cape.
pub(super) fn as_cloth(figure: &Figure, strands: &[Strand], most: Link) -> Garment {
    let (mut seams, mut islands) = (seams(figure, strands), Islands::new(strands.len()));
    seams.iter().for_each(|&(a, b)| islands.join(a, b));
    // Loose panels are open on every side, so only their places tell where the cloth is.
    if islands.into_sets().len() > 1 {
        seams.clear();
    }
    let set: Vec<usize> = (0..strands.len()).collect();
    let (order, link) = arrange(figure, strands, &set, &seams, Some(most));
    Garment { strands: order.into_iter().map(|index| strands[index].clone()).collect(), link }
}

/// Whether a garment is more than a patch of skin on a helper joint, such as a belly's.
pub(super) fn is_convincing(figure: &Figure, garment: &Garment) -> bool {
    let is_sure = |strand: &Strand| {
        let root = &figure.joints[strand.root()];
        root.branch.bones > 1 || matches!(root.hint, Some(Hint::Dangling(_) | Hint::Feather))
    };
    garment.strands.len() >= 4 || garment.strands.iter().any(is_sure)
}

fn seams(figure: &Figure, strands: &[Strand]) -> Seams {
    let mut strand_of = HashMap::new();
    for (index, strand) in strands.iter().enumerate() {
        strand_of.extend(strand.joints.iter().map(|joint| (joint.node, index)));
    }
    let (surface, mut seams) = (figure.surface, Seams::new());
    // The strand of a node, if `vertex` is far enough down it.
    let lower = |node: usize, vertex: usize| {
        let index = *strand_of.get(&figure.holder(node))?;
        let root = &figure.joints[strands[index].root()];
        let way = root.branch.end - root.position;
        let along = (surface.vertices[vertex].rest - root.position).dot(way);
        // The first joints of two ears may share the top of the skull.
        let is_base = node == strands[index].root() && root.branch.bones > 1;
        (!is_base && along > SEAM_FROM * way.length_squared()).then_some(index)
    };
    let mut sew = |a: Option<usize>, b: Option<usize>| {
        seams.extend(a.zip(b).filter(|(a, b)| a != b).map(|(a, b)| (a.min(b), a.max(b))));
    };
    let owners: Vec<_> =
        surface.vertices.iter().enumerate().map(|(index, own)| lower(own.owner, index)).collect();
    for triangle in &surface.triangles {
        let [a, b, c] = triangle.map(|corner| owners[corner as usize]);
        [(a, b), (b, c), (c, a)].into_iter().for_each(|(from, to)| sew(from, to));
    }
    // Panels that are meshes of their own still share weights along their edges.
    for (vertex, &owner) in owners.iter().enumerate() {
        for own in surface.influences(vertex).iter().filter(|own| own.weight >= CLOTH_WEIGHT) {
            sew(owner, lower(own.node, vertex));
        }
    }
    seams
}

/// Whether two strands with no skin between them start side by side, and look alike.
fn hang_together(figure: &Figure, a: usize, b: usize) -> bool {
    let (a, b) = (&figure.joints[a], &figure.joints[b]);
    let (gap, length) = (a.position - b.position, a.branch.length.max(b.branch.length));
    a.top == b.top
        && a.hint == b.hint
        && gap.length() < 0.75 * length
        && gap.dot(figure.up).abs() < 0.1 * length
}

/// Puts a set of strands in order, and says whether the last is beside the first.
fn arrange(
    figure: &Figure,
    strands: &[Strand],
    set: &[usize],
    seams: &Seams,
    asked: Option<Link>,
) -> (Vec<usize>, Link) {
    let are_sewn = |a: usize, b: usize| seams.contains(&(a.min(b), a.max(b)));
    let has_seams = set.len() <= MAX_LINKED && set.iter().any(|&other| are_sewn(set[0], other));
    if set.len() > MAX_LINKED || set.len() < if has_seams || asked.is_some() { 2 } else { 3 } {
        return (set.to_vec(), Link::None);
    }
    // Strands may share their root and differ in length, so each is met at one depth.
    let roots = || set.iter().map(|&index| &figure.joints[strands[index].root()]);
    let depth = 0.5 * roots().map(|root| root.branch.length).fold(f64::MAX, f64::min);
    let places: Vec<DVec3> = roots()
        .map(|root| root.position + (root.branch.end - root.position).normalize_or_zero() * depth)
        .collect();
    let points: Vec<_> = places.iter().map(|&place| place.into()).collect();
    let mut order = by_position(&points, true);
    let pair = |place: usize| (order[place], order[(place + 1) % order.len()]);
    let gap = |place: usize| places[pair(place).0].distance(places[pair(place).1]);
    let usual = quantile((0..set.len()).map(gap), 0.5);
    let is_open = |&place: &usize| match pair(place) {
        (a, b) if has_seams => !are_sewn(set[a], set[b]),
        _ => gap(place) > OPEN_GAP * usual,
    };
    let link = match (0..set.len()).filter(is_open).collect::<Vec<_>>()[..] {
        [] if asked != Some(Link::Row) && is_round(&places, &order) => Link::Ring,
        [opening] => {
            order.rotate_left(opening + 1);
            Link::Row
        }
        _ => {
            order = by_position(&points, false);
            Link::Row
        }
    };
    (order.into_iter().map(|place| set[place]).collect(), link)
}

/// Whether a closed path has room inside: a third of what a circle of its length has.
fn is_round(places: &[DVec3], order: &[usize]) -> bool {
    let (middle, next) = (mean(places), order.iter().cycle().skip(1));
    let edges = order.iter().zip(next).map(|(&a, &b)| (places[a] - middle, places[b] - middle));
    let area = 0.5 * edges.clone().map(|(a, b)| a.cross(b)).sum::<DVec3>().length();
    let length: f64 = edges.map(|(a, b)| a.distance(b)).sum();
    3.0 * area > length * length / (4.0 * std::f64::consts::PI)
}

/// The preset for some strands that belong together. There is one at least.
pub(super) fn preset(figure: &Figure, anatomy: &Anatomy, strands: &[Strand]) -> &'static str {
    let named = |strand: &Strand| match figure.joints[strand.root()].hint {
        Some(Hint::Dangling(preset)) => preset,
        _ => None,
    };
    let node = strands[0].root();
    let (root, extent) = (&figure.joints[node], figure.extent(node));
    let is_on_head = anatomy.is_on_head(node);
    let is_sheet = strands.len() > 1 && figure.hangs(node);
    match strands.iter().find_map(named) {
        // A coat has tails too, and so has a head of hair.
        Some("tail") if is_sheet && root.branch.is_flat() => {}
        Some("tail") if is_on_head && figure.hangs(node) && root.branch.bones > 3 => {}
        Some(preset) => return preset,
        None => {}
    }
    let sections = strands[0].joints.iter().filter_map(|joint| figure.joints[joint.node].section);
    let width = greatest(sections, |section| section.width).map_or(0.0, |section| section.width);
    let is_wide = root.branch.is_flat() && width > WIDE_STRAND * root.branch.length;
    let height = root.position.dot(figure.up) - extent.ground;
    if root.branch.is_keyed && !root.branch.is_flat() {
        "tail"
    } else if figure.slope(root.branch.end - root.position) > STEEP {
        if is_on_head || root.branch.thickness < THICKEST_CORD * extent.size {
            "antenna"
        } else {
            "tail"
        }
    } else if is_on_head {
        "hair"
    } else if is_sheet || is_wide {
        if height < WAIST * (extent.crown - extent.ground) { "dress" } else { "cape" }
    } else if root.branch.is_flat() || anatomy.roles[node].limb.is_some() {
        "ribbon"
    } else {
        "tail"
    }
}
