//! Writes what was fitted into the user's setup, wherever that leaves a key out.

use std::collections::HashSet;

use glam::DVec3;
use serde_json::Value;

use super::FittedCapsule;
use super::colliders::Collider;
use super::drape::Drape;
use super::figure::Figure;
use super::garments::{Garment, Link};
use super::tuning::{FLAP_PLAY, SAME_AXIS};
use crate::setup::Names;
use crate::{Result, Scope, Setup, settings};

/// A setup that is being filled in, and what the user should hear about it.
pub(super) struct Draft<'a> {
    figure: &'a Figure<'a>,
    names: Names<'a>,
    pub setup: Setup,
    pub notes: Vec<String>,
}

impl<'a> Draft<'a> {
    pub(super) fn new(figure: &'a Figure<'a>, given: &Setup) -> Self {
        let names = given.names(figure.skeleton);
        Self { figure, names, setup: given.clone(), notes: Vec::new() }
    }

    /// The value of a key, or null.
    pub(super) fn get(&self, scope: Scope, index: usize, key: &str) -> Value {
        let json = self.setup.get_json(scope, index, key).ok().flatten();
        json.and_then(|json| json.parse().ok()).unwrap_or_default()
    }

    /// Sets a key, unless the user has.
    pub(super) fn offer(
        &mut self,
        scope: Scope,
        index: usize,
        key: &str,
        value: impl Into<Value>,
    ) -> Result<()> {
        if !self.get(scope, index, key).is_null() {
            return Ok(());
        }
        self.setup.set_json(scope, index, key, &value.into().to_string())
    }

    /// A name or path that finds `node` alone. If there is none, a note says so.
    fn name(&mut self, node: usize) -> Option<String> {
        let path = self.names.unique_path(node);
        let is_unique = self.names.find(&path).is_ok_and(|found| found == [node]);
        if !is_unique || path.is_empty() {
            let note = format!("{path:?} is left out, as no name finds it alone; rename it");
            self.notes.extend((!self.notes.contains(&note)).then_some(note));
            return None;
        }
        Some(path)
    }

    /// Adds an entry for a garment, unless one of its roots cannot be named.
    pub(super) fn add_chain(&mut self, garment: &Garment) -> Result<bool> {
        let roots = garment.strands.iter().map(|strand| self.name(strand.root()));
        let Some(roots) = roots.collect::<Option<Vec<_>>>() else { return Ok(false) };
        let index = self.setup.add(Scope::Chain)?;
        match &roots[..] {
            [root] => self.offer(Scope::Chain, index, "root", root.as_str())?,
            _ => self.offer(Scope::Chain, index, "root", roots)?,
        }
        Ok(true)
    }

    /// Gives an entry a preset, unless the user typed one, or a key of the other solver. Says if it did.
    pub(super) fn offer_preset(&mut self, index: usize, preset: &str) -> Result<bool> {
        let mut alone = Setup::new();
        alone.add(Scope::Chain)?;
        alone.set_text(Scope::Chain, 0, "preset", preset)?;
        let solver = alone.resolved().get_json(Scope::Chain, 0, "solver")?.unwrap_or_default();
        let solver = solver.trim_matches('"');
        let typed = |key| self.get(Scope::Chain, index, key);
        let mut rows = settings().iter().filter(|row| row.scope == Scope::Chain);
        let clashes = rows
            .any(|r| r.solver.is_some_and(|s| s != solver) && !typed(r.name).is_null())
            || typed("solver").as_str().is_some_and(|typed| typed != solver)
            || (typed("collision") == "tip" && solver != "spring");
        if clashes || !typed("preset").is_null() {
            return Ok(false);
        }
        self.offer(Scope::Chain, index, "preset", preset).map(|()| true)
    }

    /// Links an entry's chains. A list of roots is linked in its order, so that is put right.
    pub(super) fn offer_link(&mut self, index: usize, garment: &Garment) -> Result<()> {
        let is_typed =
            !self.get(Scope::Chain, index, "link").is_null() || self.setup.count(Scope::Link) > 0;
        let link = match garment.link {
            Link::Row if !is_typed => "row",
            Link::Ring if !is_typed => "ring",
            _ => return Ok(()),
        };
        let listed = self.get(Scope::Chain, index, "root").as_array().map_or(0, Vec::len);
        if listed == garment.strands.len() {
            let roots = garment.strands.iter().map(|strand| self.name(strand.root()));
            let Some(roots) = roots.collect::<Option<Vec<_>>>() else { return Ok(()) };
            self.setup.set_json(Scope::Chain, index, "root", &Value::from(roots).to_string())?;
        }
        self.offer(Scope::Chain, index, "link", link)
    }

    /// Gives an entry its `tip` and `radius`.
    pub(super) fn offer_shape(
        &mut self,
        index: usize,
        garment: &Garment,
        drape: &Drape,
    ) -> Result<()> {
        let (figure, root) = (self.figure, garment.strands[0].root());
        let scale = figure.motion.scale(root);
        let step = precision(figure.extent(root).size / scale);
        if garment.strands.iter().any(|strand| strand.joints.len() > 1) {
            self.offer(Scope::Chain, index, "tip", drape.tip)?;
        } else if let Some(tip) = self.shared_bone(garment) {
            let offset = tip.to_array().map(|value| rounded(value, step));
            self.offer(Scope::Chain, index, "tip", serde_json::json!({ "offset": offset }))?;
        }
        let radii: Vec<f64> = drape.radii.iter().map(|own| rounded(own / scale, step)).collect();
        match radii[..] {
            _ if !radii.iter().all(|&radius| is_writable(radius)) => Ok(()),
            [] => Ok(()),
            [first, ..] if radii.iter().all(|&radius| radius == first) => {
                self.offer(Scope::Chain, index, "radius", first)
            }
            _ => self.offer(Scope::Chain, index, "radius", radii),
        }
    }

    /// Hinges a flap, whose one chain would else slide off the side of a raised thigh. That takes an
    /// axis that is the same in each of its joints' own spaces.
    pub(super) fn offer_hinge(&mut self, index: usize, drape: &Drape) -> Result<()> {
        let local = |node: usize| {
            let tip = self.figure.joints[node].position + drape.across?;
            self.figure.motion.to_local(node, tip)?.try_normalize()
        };
        let Some(axis) = drape.nodes().next().and_then(local) else { return Ok(()) };
        let agrees = |node| local(node).is_some_and(|own| own.dot(axis).abs() > SAME_AXIS);
        if !drape.nodes().all(agrees) || !self.get(Scope::Chain, index, "hinge").is_null() {
            return Ok(());
        }
        self.offer(Scope::Chain, index, "hinge", axis.to_array().map(|part| rounded(part, 3)))?;
        self.offer(Scope::Chain, index, "hinge_play", FLAP_PLAY)
    }

    /// The bone of strands of one joint each, if they have about the same in their own spaces.
    fn shared_bone(&self, garment: &Garment) -> Option<DVec3> {
        let local = |node: usize| {
            let joint = &self.figure.joints[node];
            self.figure.motion.to_local(node, joint.position + joint.bone)
        };
        let first = local(garment.strands[0].root()).filter(|bone| is_writable(bone.length()))?;
        let agrees = |bone: DVec3| bone.distance(first) < 0.3 * first.length();
        garment.strands.iter().all(|s| local(s.root()).is_some_and(agrees)).then_some(first)
    }

    /// What chains call each collider so far.
    pub(super) fn collider_names(&self) -> Vec<String> {
        let name = |index: usize| {
            let text = |key| self.get(Scope::Collider, index, key).as_str().map(str::to_owned);
            let shape = text("shape").unwrap_or_else(|| "capsule".into());
            text("name").or(text("node")).unwrap_or_else(|| format!("{shape} {index}"))
        };
        (0..self.setup.count(Scope::Collider)).map(name).collect()
    }

    /// Adds a capsule, unless it cannot be written, and returns its index.
    pub(super) fn add_capsule(
        &mut self,
        collider: &Collider,
        taken: &mut HashSet<String>,
    ) -> Result<Option<usize>> {
        let local = FittedCapsule::new(self.figure, collider.node, &collider.capsule);
        let Some((capsule, node)) = local.zip(self.name(collider.node)) else { return Ok(None) };
        let name = collider.abreast.map_or(node.clone(), |place| format!("{node} {}", place + 1));
        let index = self.setup.add(Scope::Collider)?;
        let keys: [(_, Value); _] = [
            ("name", unused(&name, taken).into()),
            ("shape", "capsule".into()),
            ("node", node.into()),
            ("start", capsule.start.into()),
            ("offset", capsule.end.into()),
            ("radius", capsule.radius.into()),
            ("end_radius", capsule.end_radius.into()),
        ];
        for (key, value) in keys {
            self.offer(Scope::Collider, index, key, value)?;
        }
        Ok(Some(index))
    }

    pub(super) fn add_floor(
        &mut self,
        height: f64,
        size: f64,
        taken: &mut HashSet<String>,
    ) -> Result<()> {
        let height = rounded(height, precision(size));
        if is_writable(height) {
            let index = self.setup.add(Scope::Collider)?;
            self.offer(Scope::Collider, index, "name", unused("Floor", taken))?;
            self.offer(Scope::Collider, index, "shape", "plane")?;
            self.offer(Scope::Collider, index, "offset", height)?;
        }
        Ok(())
    }
}

/// `name`, with a number after it if it is taken.
fn unused(name: &str, taken: &mut HashSet<String>) -> String {
    let mut unused = name.to_owned();
    for number in 2.. {
        if taken.insert(unused.clone()) {
            break;
        }
        unused = format!("{name} ({number})");
    }
    unused
}

/// The decimals that are worth writing for a character of this size: 4 for a person in metres.
pub(super) fn precision(size: f64) -> i32 {
    (4.0 - size.log10().round()).clamp(0.0, 15.0) as i32
}

pub(super) fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    // Adding 0 turns −0 into 0.
    (value * scale).round() / scale + 0.0
}

/// Whether a setup takes this coordinate.
pub(super) fn is_writable(value: f64) -> bool {
    value.abs() <= 1e9
}
