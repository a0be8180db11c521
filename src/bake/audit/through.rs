//! Limbs that are outside their ring.

use crate::Matrix;
use crate::collide::{Bounds, Face, Sides, Solid};
use crate::rig::{Rig, RingRig};

/// A limb whose axis passes through the cloth beside a bone.
#[derive(Clone, Copy, Debug)]
pub(super) struct Breach {
    pub chain: usize,
    pub bone: usize,
    /// An index into the plan's colliders.
    pub collider: usize,
    /// The share of the limb's length that lies beyond the cloth.
    pub share: f64,
}

/// One ring, and the limbs that belong inside it.
pub(super) struct Enclosure {
    sides: Sides,
    /// The chain and the row of the bones on both sides of each face.
    faces: Vec<[(usize, usize); 2]>,
    /// Working memory: the faces in the pose at hand.
    posed: Vec<(Face, Bounds<f64>)>,
}

impl Enclosure {
    /// The rings of a rig that have limbs. `pose` is the one that it was compiled with.
    pub(super) fn all(rig: &Rig, pose: &[Matrix]) -> Vec<Self> {
        let enclosure = |(ring, sides): (RingRig, Sides)| {
            let in_ring = |tip: Option<(usize, usize)>| tip.filter(|&tip| ring.tip(tip).is_some());
            let ends = rig.links.iter().map(|link| link.ends);
            let faces =
                ends.filter_map(|[a, b]| Some([in_ring(a.tip)?, in_ring(b.tip)?])).collect();
            Self { sides, faces, posed: Vec::new() }
        };
        RingRig::all(rig, pose).into_iter().map(enclosure).collect()
    }

    /// Tells `found` of each limb that is through the cloth of `pose`, where it first leaves.
    pub(super) fn measure(
        &mut self,
        rig: &Rig,
        pose: &[Matrix],
        solids: &[Solid],
        mut found: impl FnMut(Breach),
    ) {
        let Self { sides, faces, posed } = self;
        let segment = |(chain, row): (usize, usize)| rig.chains[chain].bones[row].segment(pose);
        posed.clear();
        let face = |&[from, to]: &[(usize, usize); 2]| Face([segment(from), segment(to)]);
        posed.extend(faces.iter().map(face).map(|face| (face, face.bounds())));
        for (collider, axis) in sides.limbs(solids) {
            let bounds = axis.bounds();
            let near =
                posed.iter().zip(&*faces).filter(|((_, own), _)| own.squared_gap(&bounds) == 0.0);
            let crossings =
                near.filter_map(|((face, _), bones)| Some((face.crossing(axis)?, bones[0])));
            if let Some((along, (chain, bone))) = crossings.min_by(|a, b| a.0.total_cmp(&b.0)) {
                found(Breach { chain, bone, collider, share: 1.0 - along });
            }
        }
    }
}
