//! Finds the lone chains that each carry a sheet across both legs, as that of an apron does.

use std::collections::BTreeMap;

use super::ring::rest_pose;
use super::{RestMatrices, Rig};
use crate::Matrix;
use crate::collide::{PairFilter, Part};
use crate::lanes::Vec3;
use crate::skin::Surface;

/// The chains that are [flaps](crate::collide::Cut::Flap), ascending. `first` is the first pose.
pub(super) fn find(rig: &Rig, pairs: &PairFilter, first: &[Matrix]) -> Vec<usize> {
    let Some(surface) = &rig.layout.surface else { return Vec::new() };
    let colliders: Vec<usize> = (0..rig.colliders.len()).collect();
    let solids: Vec<_> = rig.colliders.iter().map(|own| own.place(first, 0.0)).collect();
    let meets = |chain, index| pairs.collides(Part::Link([Some(chain); 2]), index, &solids[index]);
    let mut rests = BTreeMap::new();
    let is_flap = |(chain, vertices): &(usize, Vec<usize>)| {
        if pairs.listed(*chain).len() < 2 {
            return false;
        }
        let anchor = rig.chains[*chain].anchor;
        let rest = rests.entry(anchor).or_insert_with(|| RestMatrices::new(rig, anchor, first));
        let point = |&vertex: &usize| Vec3::from(surface.position(vertex, &rest.pose));
        rest_pose(rig, &[(*chain, 0)], &colliders, meets, (rest, first))
            .is_flap(vertices.iter().map(point))
    };
    lone_meshes(rig, surface).into_iter().filter(is_flap).map(|(chain, _)| chain).collect()
}

/// The vertices of each chain that is neither linked nor sewn to another.
fn lone_meshes(rig: &Rig, surface: &Surface) -> BTreeMap<usize, Vec<usize>> {
    let owner = |vertex: usize| Some(rig.bone_of(surface.vertices[vertex].owner)?.0);
    let mut meshes: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (vertex, chain) in (0..surface.vertices.len()).filter_map(|v| Some((v, owner(v)?))) {
        meshes.entry(chain).or_default().push(vertex);
    }
    let owners = surface.triangles.iter().map(|corners| corners.map(|c| owner(c as usize)));
    let edges = owners.flat_map(|[a, b, c]| [a.zip(b), b.zip(c), c.zip(a)]).flatten();
    let sewn = edges.filter(|(a, b)| a != b).flat_map(<[usize; 2]>::from);
    let linked = rig.links.iter().flat_map(|link| link.ends).filter_map(|end| Some(end.tip?.0));
    sewn.chain(linked).for_each(|chain| _ = meshes.remove(&chain));
    meshes
}
