//! What a garment keeps out of the body: its mesh, or with none its bones and the faces between.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::iter::successors;

use glam::DVec3;

use super::garment::Garment;
use super::tuning::*;
use crate::Matrix;
use crate::affine::Affine;
use crate::rig::Rig;
use crate::skin::{CLOTH_SHARE, Influence, Sheet, Surface, Vertex};

pub(super) struct Cloth {
    /// It may be empty.
    pub mesh: Sheet,
    pub patches: Vec<Patch>,
}

/// The points of the cloth that belong most to one bone.
pub(super) struct Patch {
    pub bone: usize,
    pub points: Surface,
    pub origin: Origin,
}

/// Where a patch's points come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Mesh,
    /// Where the mesh joins a limb. It meets only what is no part of the body, such as a floor: a
    /// tail would twist itself in vain to get its base out of a haunch.
    Seam,
    /// With no mesh, the points have the bone's radius.
    Bones,
}

impl Cloth {
    /// `thinnest` is the radius of the thinnest collider, in `pose`.
    pub(super) fn new(rig: &Rig, garment: &Garment, pose: &[Matrix], thinnest: f64) -> Self {
        let most = LEAST_VERTICES + VERTICES_PER_BONE * garment.bones.len();
        let parts = rig.layout.surface.as_ref().map(|all| mesh_and_seam(rig, garment, all));
        let [mesh, seam] = parts.unwrap_or_default().map(|part| part.thinned(2 * most));
        let bones = bare_bones(rig, garment, pose);
        let sources = [
            (Origin::Mesh, mesh.sampled(MESH_SPACING * thinnest, most)),
            (Origin::Seam, seam),
            (Origin::Bones, bones.sampled(BARE_SPACING * thinnest, most)),
        ];
        let mut patches = Vec::new();
        for (origin, points) in sources {
            let mut owned: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
            for vertex in 0..points.vertices.len() {
                let mut nodes = points.influences(vertex).iter().map(|own| own.node);
                if let Some(bone) = nodes.find_map(|slot| garment.carriers[slot]) {
                    owned.entry(bone).or_default().push(vertex);
                }
            }
            let patch = |(bone, own)| Patch { bone, points: points.points(own), origin };
            patches.extend(owned.into_iter().map(patch));
        }
        Self { mesh: Sheet::new(mesh), patches }
    }
}

/// The triangles that the garment carries, and apart from them the vertices that join it to a limb.
fn mesh_and_seam(rig: &Rig, garment: &Garment, all: &Surface) -> [Surface; 2] {
    let is_carried = |slot: usize| garment.carriers[slot].is_some();
    let anchors = garment.chains.iter().map(|&chain| rig.chains[chain].anchor);
    let above = |slot: &usize| rig.layout.nodes[*slot].parent;
    let bases: HashSet<usize> = anchors.flat_map(|own| successors(own, above)).collect();
    let is_limb = |vertex: &Vertex| !is_carried(vertex.owner) && !bases.contains(&vertex.owner);

    let mut mesh = all.part(|vertex| all.share(vertex, is_carried) >= CLOTH_SHARE);
    let mut is_joined = vec![false; mesh.vertices.len()];
    for corners in mesh.triangles.iter().map(|own| own.map(|corner| corner as usize)) {
        if corners.iter().any(|&corner| is_limb(&mesh.vertices[corner])) {
            corners.iter().for_each(|&corner| is_joined[corner] = true);
        }
    }
    let is_seam = |&vertex: &usize| is_joined[vertex] && is_carried(mesh.vertices[vertex].owner);
    let seam = mesh.points((0..is_joined.len()).filter(is_seam));
    mesh.triangles.retain(|own| own.iter().all(|&corner| !is_joined[corner as usize]));
    [mesh.part(|_| true), seam]
}

/// A line along each bone of the chains that carry no mesh, and two triangles under each link.
fn bare_bones(rig: &Rig, garment: &Garment, pose: &[Matrix]) -> Surface {
    let mut surface = Surface::default();
    let mut starts = HashMap::new();
    for bone in garment.bones.iter().filter(|bone| !rig.is_clothed(bone.chain)) {
        let (own, start) = (bone.rig(rig), surface.vertices.len() as u32);
        let Some(tip) = Affine::new(&pose[own.slot]).to_local(own.vector(pose)) else { continue };
        let ends = own.segment(pose);
        for (point, at) in [(DVec3::ZERO, ends.start), (tip.into(), ends.end)] {
            surface.push(at.into(), own.slot, [Influence { node: own.slot, weight: 1.0, point }]);
        }
        surface.triangles.push([start, start + 1, start + 1]);
        starts.insert((bone.chain, bone.row), start);
    }
    for link in &rig.links {
        if let [Some(&a), Some(&b)] = link.ends.map(|end| starts.get(&end.tip?)) {
            surface.triangles.extend([[a, a + 1, b + 1], [a, b + 1, b]]);
        }
    }
    surface
}
