//! The room that a chain's own keys usually leave round its mesh.
//!
//! A fox may be bound with its tail straight out, and keyed with it on its haunch. If no skin shows
//! there, that pose is as good as the rest pose, and the tail is asked for no more room than it has.

use super::garment::Garment;
use super::tuning::*;
use super::{Moment, Take};
use crate::rig::{ColliderRig, RestMatrices};
use crate::skin::{Crossing, Flesh, PosedFlesh, PosedSheet, Sheet, Surface};

pub(super) struct Habit<'a> {
    /// Spread evenly over the timeline.
    moments: Vec<Moment<'a>>,
    length: f64,
}

impl<'a> Habit<'a> {
    /// `None` for cloth, and for chains whose keys leave them at rest.
    pub(super) fn new(take: Take<'a>, garment: &Garment) -> Option<Self> {
        let (rig, first) = (&take.context.rig, take.at(garment.shown).input);
        let linked = rig.links.iter().flat_map(|link| link.ends).filter_map(|end| Some(end.tip?.0));
        let mut cloth = linked.chain(rig.schedule.flaps.iter().copied());
        if cloth.any(|chain| garment.chains.contains(&chain)) {
            return None;
        }
        let rest = RestMatrices::new(rig, garment.anchor, first);
        let is_posed = garment.bones.iter().map(|bone| bone.rig(rig)).any(|bone| {
            (bone.vector(first) - bone.vector(&rest.pose)).length()
                > POSED_TURN * bone.vector(first).length()
        });
        let last = take.context.clock.timeline.frames - 1;
        let moments = (0..HABIT_POSES).map(|index| take.at(index * last / (HABIT_POSES - 1)));
        is_posed.then(|| Self { moments: moments.collect(), length: garment.length })
    }

    /// For each spoke of some flesh, the usual gap to the triangles that `count`. It is `None` if
    /// that skin usually shows, since the keys are then at fault.
    pub(super) fn rooms(
        &self,
        flesh: &Flesh,
        mesh: &Sheet,
        counts: impl Fn(usize) -> bool,
    ) -> Option<Vec<f64>> {
        let mut gaps = vec![[f64::INFINITY; HABIT_POSES]; flesh.spoke_count()];
        let (mut posed, mut scratch) = (PosedSheet::default(), PosedFlesh::default());
        for (index, Moment { input, .. }) in self.moments.iter().enumerate() {
            mesh.pose(input, &mut posed);
            let note = |Crossing { spoke, triangle, gap, .. }| {
                if counts(triangle) {
                    gaps[spoke][index] = gap.min(gaps[spoke][index]);
                }
            };
            flesh.crossings(input, (mesh, &posed), SKIN_MARGIN * self.length, &mut scratch, note);
        }
        let rooms: Vec<f64> = gaps.into_iter().map(median).collect();
        rooms.iter().all(|&room| room > -UNSEEN_DEPTH * self.length).then_some(rooms)
    }

    /// The usual gap from a collider to a vertex of some `points`.
    pub(super) fn gap(&self, collider: &ColliderRig, points: &Surface, vertex: usize) -> f64 {
        median(std::array::from_fn(|index| {
            let Moment { time, input, .. } = self.moments[index];
            collider.place(input, time).gap_to_point(points.position(vertex, input).into())
        }))
    }
}

fn median(mut values: [f64; HABIT_POSES]) -> f64 {
    *values.select_nth_unstable_by(HABIT_POSES / 2, f64::total_cmp).1
}
