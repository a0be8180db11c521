//! Finds where a garment is in its colliders, or in the skin that they stand for.
//!
//! Colliders are smooth and have sides, so they bring the cloth round from any depth. The skin is
//! what shows, so it has the last word.

use std::collections::BTreeSet;

use super::Take;
use super::cloth::Cloth;
use super::demands::Demands;
use super::garment::Garment;
use super::habit::Habit;
use super::posture::Posture;
use super::solids::SolidContacts;
use super::tuning::*;
use crate::rig::{Panel, Rig};
use crate::skin::{Crossing, Flesh, PosedFlesh, PosedSheet, Sheet};

pub(super) struct Contacts<'a> {
    garment: &'a Garment,
    solids: SolidContacts<'a>,
    mesh: Sheet,
    /// The skin of the joints that carry the garment or its colliders.
    body: Vec<BodyPart<'a>>,
    posed: (PosedSheet, PosedFlesh),
}

struct BodyPart<'a> {
    flesh: &'a Flesh,
    /// For each triangle, whether it is [set into](Panel::is_set_in) the flesh.
    is_set_in: Vec<bool>,
    /// For each spoke, the room that the keys leave, if they are [taken at their word](Habit).
    rooms: Option<Vec<f64>>,
}

/// What the cloth is kept out of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Obstacles {
    Colliders,
    AndSkin,
}

impl<'a> Contacts<'a> {
    pub(super) fn new(take: Take, garment: &'a Garment, rig: &'a Rig) -> Self {
        let listed = garment.chains.iter().flat_map(|&chain| rig.schedule.pairs.listed(chain));
        let (colliders, shown) = (BTreeSet::from_iter(listed.copied()), take.at(garment.shown));
        let radii =
            colliders.iter().map(|&c| rig.colliders[c].place(shown.input, shown.time).radius());
        let thinnest = radii.filter(|&radius| radius > 0.0).fold(garment.length, f64::min);
        let Cloth { mesh, patches } = Cloth::new(rig, garment, shown.input, thinnest);
        let mut solids = SolidContacts::new(rig, garment, patches, take.at(0).input);

        // A hand yields to the legs, so its skin cannot be kept out.
        let limbs = colliders.into_iter().filter(|&collider| !solids.is_outsider(collider));
        let mut body: Vec<&Flesh> = limbs.filter_map(|collider| rig.flesh_of(collider)).collect();
        let anchors = garment.chains.iter().filter_map(|&chain| rig.chains[chain].anchor);
        body.extend(anchors.filter_map(|anchor| rig.skin()?.flesh(anchor)));
        body.sort_by_key(|flesh| flesh.node);
        body.dedup_by_key(|flesh| flesh.node);
        let panels: Vec<_> =
            mesh.surface.triangles.iter().map(|own| Panel::new(rig, &mesh.surface, own)).collect();
        let habit = Habit::new(take, garment);
        let part = |flesh| {
            let set_in = |own: &Option<Panel>| own.is_some_and(|own| own.is_set_in(rig, flesh));
            let is_set_in: Vec<bool> = panels.iter().map(set_in).collect();
            let rooms = habit.as_ref().and_then(|own| own.rooms(flesh, &mesh, |t| !is_set_in[t]));
            BodyPart { flesh, is_set_in, rooms }
        };
        let body: Vec<_> = body.into_iter().map(part).collect();
        if let Some(habit) = &habit {
            let is_hidden = |node| body.iter().any(|p| p.flesh.node == node && p.rooms.is_some());
            solids.allow(habit, |own| rig.flesh_of(own).is_some_and(|flesh| is_hidden(flesh.node)));
        }
        Self { garment, solids, mesh, body, posed: Default::default() }
    }

    /// Adds a demand for each contact that is near.
    pub(super) fn find(
        &mut self,
        posture: &Posture,
        time: f64,
        obstacles: Obstacles,
        demands: &mut Demands,
    ) {
        self.solids.find(posture, time, demands);
        let Self { garment, mesh, body, posed: (cloth, scratch), .. } = self;
        if obstacles == Obstacles::Colliders || body.is_empty() {
            return;
        }
        let within = (SKIN_MARGIN + 0.5 * LOOK_AHEAD) * garment.length;
        mesh.pose(&posture.pose, cloth);
        for BodyPart { flesh, is_set_in, rooms } in body {
            let demand = |mut crossing: Crossing| {
                if let Some(rooms) = rooms {
                    crossing.room = crossing.room.min(rooms[crossing.spoke]);
                }
                if !is_set_in[crossing.triangle] {
                    cover(garment, posture, mesh, crossing, demands);
                }
            };
            flesh.crossings(&posture.pose, (mesh, cloth), within, scratch, demand);
        }
    }
}

/// Demands that a triangle cross a spoke outside the skin.
fn cover(
    garment: &Garment,
    posture: &Posture,
    mesh: &Sheet,
    crossing: Crossing,
    demands: &mut Demands,
) {
    let Crossing { triangle, corners, normal, outward, gap, room, .. } = crossing;
    let normal = normal.normalize_or(outward);
    let way = (normal * normal.dot(outward) + outward * GRAZING_COS).normalize_or(normal);
    for (&corner, share) in mesh.surface.triangles[triangle].iter().zip(corners) {
        demands.push_vertex(
            (garment, posture),
            mesh.surface.influences(corner as usize),
            way * share,
        );
    }
    let gap = gap / garment.length - SKIN_MARGIN.min(room / garment.length);
    demands.end_contact(posture, gap * way.dot(outward), SKIN_STIFFNESS);
}
