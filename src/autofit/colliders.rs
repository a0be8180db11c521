//! Chooses the body's capsules that chains can reach, and keeps them off the chains, both at rest
//! and where their keys usually hold them.

use super::anatomy::Anatomy;
use super::capsule::Capsule;
use super::drape::{Drape, Points};
use super::garments::Link;
use super::parts::BodyParts;
use super::tuning::*;

/// A capsule for the setup.
pub(super) struct Collider {
    /// The joint whose skin it stands for.
    pub node: usize,
    /// Its place among that joint's capsules, if there are several.
    pub abreast: Option<usize>,
    pub capsule: Capsule,
    /// By drape: whether that leaves it out, as one does that rests too deep inside it.
    pub is_left_out: Vec<bool>,
    /// By drape: where its keys usually hold it, if the capsule has made room for that.
    usual: Vec<Option<Points>>,
}

/// The colliders for `drapes`, whose radii are thinned where they rest on one. Parts that are
/// `covered` get none.
pub(super) fn choose(
    anatomy: &Anatomy,
    body: &BodyParts,
    drapes: &mut [Drape],
    covered: &[usize],
) -> Vec<Collider> {
    let figure = anatomy.figure;
    let is_part = |&node: &usize| !body.is_loose[node] && body.part(node) == node;
    let mut parts: Vec<usize> = figure.nodes().filter(is_part).collect();
    let thickness = |node: usize| figure.joints[node].section.map_or(0.0, |own| own.thickness);
    parts.sort_by(|&a, &b| thickness(b).total_cmp(&thickness(a)));
    parts.truncate(MAX_CAPSULES);
    parts.sort_unstable();

    let mut parts: Vec<_> = parts.into_iter().map(|node| (node, body.capsules(node))).collect();
    let inside: Vec<_> = drapes.iter().map(|drape| limbs_under(anatomy, drape, &parts)).collect();
    for (drape, limbs) in drapes.iter_mut().zip(&inside) {
        if let (Link::None, &[left, right]) = (drape.link, &limbs[..]) {
            drape.across = Some(figure.joints[right].position - figure.joints[left].position);
        }
    }

    parts.retain(|(node, _)| !covered.contains(node));

    let mut colliders = Vec::new();
    for (node, capsules) in parts {
        let limb = anatomy.roles[node].limb;
        let is_reached = |drape: &Drape| {
            capsules.iter().any(|capsule| {
                // With no poses to go by, a limb may be anywhere round its first joint. So may one
                // inside a ring, which the next clip's foot would kick through.
                let is_inside = |limb: &usize| inside.iter().any(|limbs| limbs.contains(limb));
                let first = limb.filter(|limb| figure.motion.poses() < 2 || is_inside(limb));
                let slack = first.map(|n| figure.joints[n].position.distance(capsule.ends[1]));
                drape.reaches(figure, node, capsule, slack.unwrap_or(0.0))
            })
        };
        let reached: Vec<bool> = drapes.iter().map(is_reached).collect();
        // The trunk that a drape lies on, but does not hang from.
        let lies_on = |drape: &Drape| {
            let mut anchors = drape.roots().filter_map(|root| figure.joints[root].parent);
            limb.is_none() && anchors.all(|anchor| body.part(anchor) != node)
        };
        // Cloth over limbs meets only those, and the trunk that it covers. A hand or a belly
        // would press it into them.
        let is_apart = |(drape, limbs): (&Drape, &Vec<usize>)| match limb {
            _ if limbs.is_empty() => false,
            Some(limb) => !limbs.contains(&limb),
            None => !(lies_on(drape) && capsules.iter().any(|own| is_under(drape, own))),
        };
        let is_apart: Vec<bool> = drapes.iter().zip(&inside).map(is_apart).collect();
        let is_head = anatomy.roles[node].is_above_neck;
        let most_shrink = |drape: &Drape| {
            if is_head || lies_on(drape) || (limb.is_some() && drape.link != Link::None) {
                MOST_LIMB_SHRINK
            } else {
                MOST_SHRINK
            }
        };
        for (index, &fitted) in capsules.iter().enumerate() {
            let mut capsule = fitted;
            let swallows = |(drape, &is_apart): (&Drape, &bool)| {
                let least = fitted.radii.map(|radius| (1.0 - most_shrink(drape)) * radius);
                is_apart || !make_room(&mut capsule, least, drape, &drape.points)
            };
            let swallows: Vec<bool> = drapes.iter().zip(&is_apart).map(swallows).collect();
            if reached.iter().zip(&swallows).any(|(&reached, &swallows)| reached && !swallows) {
                let abreast = (capsules.len() > 1).then_some(index);
                // Keys that go deeper than a capsule's slack are in the body, and are to be mended.
                let least = fitted.radii.map(|radius| (1.0 - MOST_SHRINK) * radius);
                let usual = |(index, drape): (usize, &Drape)| {
                    let is_hit = reached[index] && !swallows[index];
                    let points = is_hit.then(|| drape.usual_points(figure, node, &capsule))??;
                    make_room(&mut capsule, least, drape, &points).then_some(points)
                };
                let usual = drapes.iter().enumerate().map(usual).collect();
                colliders.push(Collider { node, abreast, capsule, is_left_out: swallows, usual });
            }
        }
    }
    for Collider { capsule, is_left_out, usual, .. } in &colliders {
        for (index, drape) in drapes.iter_mut().enumerate().filter(|(i, _)| !is_left_out[*i]) {
            drape.lie_on(capsule, usual[index].as_ref());
        }
    }
    colliders
}

/// The first joint of each limb that has one of its `parts` inside a ring, or under a panel.
fn limbs_under(anatomy: &Anatomy, drape: &Drape, parts: &[(usize, Vec<Capsule>)]) -> Vec<usize> {
    let of_limb =
        |(node, own): &(usize, Vec<Capsule>)| anatomy.roles[*node].limb.zip(own.first().copied());
    let (limbs, capsules): (Vec<usize>, Vec<Capsule>) = parts.iter().filter_map(of_limb).unzip();
    let places: Vec<usize> = match drape.is_ring() {
        true => (0..limbs.len()).filter(|&place| is_under(drape, &capsules[place])).collect(),
        false => drape.thighs(anatomy.figure, &capsules).into_iter().flatten().collect(),
    };
    places.into_iter().map(|place| limbs[place]).collect()
}

fn is_under(drape: &Drape, capsule: &Capsule) -> bool {
    drape.covers(capsule.ends[0].midpoint(capsule.ends[1]))
}

/// Shrinks a capsule off some `points` of a drape, if it keeps the `least` radii, and says if it did.
fn make_room(capsule: &mut Capsule, least: [f64; 2], drape: &Drape, points: &Points) -> bool {
    let radii = drape.room_for(capsule, points);
    let is_little = (0..2).all(|end| radii[end] >= least[end]);
    if is_little {
        capsule.radii = radii;
    }
    is_little
}
