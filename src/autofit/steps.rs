//! One fit, from a measured figure to a setup.

use std::collections::HashSet;

use serde_json::Value;

use super::anatomy::Anatomy;
use super::colliders::{self, Collider};
use super::draft::Draft;
use super::drape::Drape;
use super::figure::Figure;
use super::garments::{self, Garment, Link};
use super::parts::BodyParts;
use super::strands::{self, Strand};
use super::tuning::{IMPLAUSIBLE_SIZE, LONG_HAIR, MOST_CENTIMETRES};
use super::{Fitted, floor};
use crate::{NamedNode, Result, Scope, Setup};

const NO_SKIN: &str = "there is no skin, so no capsules or radii were fitted";
const NO_CHAINS: &str = "no chain was found: no joints are named or shaped like a tail, hair or \
    cloth; name the first joint of each chain";

/// `unit` is the scene's.
pub(super) fn run(figure: &Figure, given: &Setup, unit: f64) -> Result<Fitted> {
    let (anatomy, mut draft) = (Anatomy::new(figure), Draft::new(figure, given));
    let named = given.named_nodes(figure.skeleton)?;
    draft.notes.extend((!figure.has_skin()).then(|| NO_SKIN.to_owned()));
    let found = find_garments(&anatomy);
    // One for each chain entry of the draft.
    let mut garments = given_garments(&anatomy, &named, &draft);
    if garments.is_empty() {
        for garment in &found {
            garments.extend(draft.add_chain(garment)?.then(|| garment.clone()));
        }
    }
    let Some(root) = garments.first().map(|garment| garment.strands[0].root()) else {
        draft.notes.push(NO_CHAINS.to_owned());
        return Ok(Fitted { setup: draft.setup, notes: draft.notes });
    };

    let drape = |(index, garment)| {
        let [tip, radius] = ["tip", "radius"].map(|key| draft.get(Scope::Chain, index, key));
        let ramp = radius.as_array().map_or(std::slice::from_ref(&radius), Vec::as_slice);
        let ramp: Vec<f64> = ramp.iter().filter_map(Value::as_f64).collect();
        Drape::new(figure, garment, tip.as_f64(), &ramp)
    };
    let mut drapes: Vec<Drape> = garments.iter().enumerate().map(drape).collect();
    // Cloth that is not to be baked is still no body.
    let body = BodyParts::new(&anatomy, joints(&garments).chain(joints(&found)));
    let on_colliders = named.iter().filter(|named| named.scope == Scope::Collider);
    let covered: Vec<usize> = on_colliders.map(|named| body.part(named.node)).collect();
    let colliders = colliders::choose(&anatomy, &body, &mut drapes, &covered);

    for (index, (garment, drape)) in garments.iter().zip(&drapes).enumerate() {
        let preset = preset(&anatomy, garment);
        let is_taken = draft.offer_preset(index, preset)?;
        if is_taken && preset == "hair" && reaches_below_neck(&anatomy, drape, &colliders) {
            for (key, value) in LONG_HAIR {
                draft.offer(Scope::Chain, index, key, value)?;
            }
        }
        if figure.has_skin() {
            draft.offer(Scope::Chain, index, "collision", "skin")?;
        }
        draft.offer_link(index, garment)?;
        draft.offer_shape(index, garment, drape)?;
        draft.offer_hinge(index, drape)?;
    }
    let size = figure.extent(root).size;
    add_colliders(&mut draft, &colliders, floor::find(&anatomy, &body, root), size)?;
    draft.offer(Scope::Top, 0, "loop", "auto")?;
    offer_unit(&mut draft, size, unit)?;
    Ok(Fitted { setup: draft.setup, notes: draft.notes })
}

pub(super) fn find_garments(anatomy: &Anatomy) -> Vec<Garment> {
    let figure = anatomy.figure;
    let mut garments = garments::gather(figure, anatomy, &strands::find(figure, anatomy));
    garments.retain(|garment| garments::is_convincing(figure, garment));
    garments
}

pub(super) fn joints(garments: &[Garment]) -> impl Iterator<Item = usize> {
    let strands = garments.iter().flat_map(|garment| &garment.strands);
    strands.flat_map(|strand| &strand.joints).map(|joint| joint.node)
}

/// The user's chain entries. One is linked if its preset is cloth, or if all of its strands make
/// one ring or row.
fn given_garments(anatomy: &Anatomy, named: &[NamedNode], draft: &Draft) -> Vec<Garment> {
    let figure = anatomy.figure;
    let joints: Vec<_> = named.iter().filter(|named| named.scope == Scope::Chain).collect();
    let strand = |chain: &[&NamedNode]| {
        Strand::new(figure, &chain.iter().map(|named| named.node).collect::<Vec<_>>())
    };
    let garment = |entry: &[&NamedNode]| {
        let strands: Vec<_> = entry.chunk_by(|a, b| a.chain == b.chain).map(strand).collect();
        match draft.get(Scope::Chain, entry[0].entry, "preset").as_str() {
            Some("skirt" | "dress") => return garments::as_cloth(figure, &strands, Link::Ring),
            Some("cape") => return garments::as_cloth(figure, &strands, Link::Row),
            _ => {}
        }
        let gathered = (strands.len() > 1).then(|| garments::gather(figure, anatomy, &strands));
        let whole = gathered.filter(|all| all.len() == 1).and_then(|mut all| all.pop());
        whole.unwrap_or(Garment { strands, link: Link::None })
    };
    joints.chunk_by(|a, b| a.entry == b.entry).map(garment).collect()
}

fn preset(anatomy: &Anatomy, garment: &Garment) -> &'static str {
    match garments::preset(anatomy.figure, anatomy, &garment.strands) {
        "hair" => "hair",
        _ if garment.link == Link::Ring => "dress",
        preset => preset,
    }
}

fn reaches_below_neck(anatomy: &Anatomy, drape: &Drape, colliders: &[Collider]) -> bool {
    let mut below = colliders.iter().filter(|own| !anatomy.roles[own.node].is_above_neck);
    below.any(|own| drape.reaches(anatomy.figure, own.node, &own.capsule, 0.0))
}

/// Adds the capsules and the floor, and lists the others for a chain that one swallows.
fn add_colliders(
    draft: &mut Draft,
    colliders: &[Collider],
    floor: Option<f64>,
    size: f64,
) -> Result<()> {
    let is_plane = |index| draft.get(Scope::Collider, index, "shape") == "plane";
    let has_floor = (0..draft.setup.count(Scope::Collider)).any(is_plane);
    let mut taken: HashSet<String> = draft.collider_names().into_iter().collect();
    let mut added = Vec::new();
    for collider in colliders {
        added.extend(draft.add_capsule(collider, &mut taken)?.map(|index| (index, collider)));
    }
    if let Some(height) = floor.filter(|_| !has_floor) {
        draft.add_floor(height, size, &mut taken)?;
    }
    let names = draft.collider_names();
    for chain in 0..draft.setup.count(Scope::Chain) {
        let mut hit = names.clone();
        for (index, _) in added.iter().rev().filter(|(_, collider)| collider.is_left_out[chain]) {
            hit.remove(*index);
        }
        if hit.len() < names.len() {
            draft.offer(Scope::Chain, chain, "colliders", hit)?;
        }
    }
    Ok(())
}

/// Gravity needs the true unit, and a file that claims metres may not have it.
fn offer_unit(draft: &mut Draft, size: f64, unit: f64) -> Result<()> {
    if unit != 1.0 || size <= IMPLAUSIBLE_SIZE || !draft.get(Scope::Top, 0, "unit").is_null() {
        return Ok(());
    }
    let is_centimetres = size <= MOST_CENTIMETRES;
    let (unit, name) = if is_centimetres { (0.01, "centimetres") } else { (0.001, "millimetres") };
    draft.notes.push(format!(
        "the character is {size:.0} units across, which are taken for {name}; if they are not, set \
         \"unit\""
    ));
    draft.offer(Scope::Top, 0, "unit", unit)
}
