//! From a setup to a plan: names become nodes, frames become seconds, and defaults are filled in.

mod chains;
mod fields;
mod joins;
mod joints;
mod locks;
mod names;
mod poses;
mod surroundings;

use std::collections::HashSet;

use self::chains::ColliderNames;
use self::fields::Fields;
use self::joints::Strands;
pub(crate) use self::names::Names;
use super::entry::Entry;
use super::plan::{Joins, Loop, Plan};
use super::{Facts, Scope, Setup};
use crate::channels::Interpolation;
use crate::{Body, Error, Result, Scene, Skeleton, UpAxis};

/// The lists whose entries stand on a `node`, which may be an object that holds their settings.
const OBJECT_SCOPES: [Scope; 3] = [Scope::Collider, Scope::Wind, Scope::Explosion];

/// A node that a host may have [`Facts`] about: a chain's joint, or the node of a collider, wind
/// or explosion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NamedNode {
    /// The node's index in the skeleton.
    pub node: usize,
    /// The list that names it.
    pub scope: Scope,
    /// The index of the entry in that list.
    pub entry: usize,
    /// For a joint, its chain, as an index into [`Report::chains`](crate::Report).
    pub chain: Option<usize>,
}

impl Setup {
    /// Looks up the joints of each chain, root first, and then the nodes of colliders and forces.
    ///
    /// Only a fault in the chains' joints is an error here. A [`World`](crate::World) finds others.
    pub fn named_nodes(&self, skeleton: &Skeleton) -> Result<Vec<NamedNode>> {
        let names = self.names(skeleton);
        let lookup = Lookup { setup: self, names: &names, fps: 1.0 };
        let mut named = Vec::new();
        let entries = lookup.strands()?.into_iter().enumerate();
        let chains =
            entries.flat_map(|(entry, all)| all.chains.into_iter().map(move |c| (entry, c)));
        for (chain, (entry, joints)) in chains.enumerate() {
            let (scope, chain) = (Scope::Chain, Some(chain));
            named.extend(joints.iter().map(|j| NamedNode { node: j.node, scope, entry, chain }));
        }
        for scope in OBJECT_SCOPES {
            let on_node = |(entry, node)| NamedNode { node, scope, entry, chain: None };
            named.extend(lookup.nodes(scope, "node").map(on_node));
        }
        Ok(named)
    }

    /// The plan's top level alone, for which no name is looked up.
    pub(crate) fn plan_times(&self, scene: &Scene, facts: &Facts) -> Result<Plan> {
        let skeleton = Skeleton::new();
        let lookup = Lookup { setup: self, names: &Names::new(&skeleton, ""), fps: scene.fps };
        lookup.top_level(scene, Some(facts))
    }

    /// Looks up every name, and fills in presets, defaults and what follows from any `facts`.
    pub(crate) fn plan(
        &self,
        skeleton: &Skeleton,
        scene: &Scene,
        facts: Option<&Facts>,
    ) -> Result<Plan> {
        if self.count(Scope::Chain) == 0 {
            return Err(Error::setup("the setup has no chains"));
        }
        let names = self.names(skeleton);
        let given = Lookup { setup: self, names: &names, fps: scene.fps };
        let setup = facts.map_or_else(|| Ok(self.clone()), |facts| given.with_objects(facts))?;
        let lookup = Lookup { setup: &setup.resolved(), ..given };

        let mut plan = given.top_level(scene, facts)?;
        let up = plan.up.unwrap_or(scene.up);
        let colliders = lookup.fields(Scope::Collider);
        plan.colliders = each(&colliders, |entry| surroundings::collider(entry, up))?;
        plan.winds = each(&lookup.fields(Scope::Wind), surroundings::wind)?;
        plan.explosions = each(&lookup.fields(Scope::Explosion), surroundings::explosion)?;

        let collider_names = ColliderNames::new(&colliders, &plan.colliders);
        let unit = plan.unit.unwrap_or(scene.unit);
        let no_facts = Facts::new();
        let curves = facts.unwrap_or(&no_facts);
        for (entry, strands) in lookup.fields(Scope::Chain).iter().zip(lookup.strands()?) {
            let roots: Vec<_> = strands.chains.iter().map(|joints| joints[0].node).collect();
            let animated = curves.animated(entry.entry.clone(), entry.index, &roots)?;
            let entry = &lookup.read(&animated, entry.index);
            plan.linked_chains.extend(chains::linked_chains(entry, &strands, plan.chains.len())?);
            for mut chain in chains::chains(entry, strands, &collider_names)? {
                if let Some(facts) = facts {
                    chains::add_facts(&mut chain, entry, facts, unit)?;
                    locks::add(&mut chain, facts);
                }
                chains::spare_lone_joint(&mut chain);
                plan.chains.push(chain);
            }
        }
        if let Some(body) = &mut plan.body {
            *body = Body::around(skeleton, plan.chains.iter().map(|chain| chain.joints[0].node));
        }
        plan.linked_nodes = chains::links(&lookup.fields(Scope::Link), &plan.chains, curves)?;
        if facts.is_some() {
            joins::fade_by_poses(&mut plan, scene);
        }
        Ok(plan)
    }

    pub(crate) fn names<'a>(&self, skeleton: &'a Skeleton) -> Names<'a> {
        let namespace = self.entries(Scope::Top)[0].get("namespace");
        Names::new(skeleton, namespace.map_or("", |name| &name.texts()[0]))
    }
}

/// A setup, with what it takes to read its names and times.
#[derive(Clone, Copy)]
struct Lookup<'a> {
    setup: &'a Setup,
    names: &'a Names<'a>,
    fps: f64,
}

impl<'a> Lookup<'a> {
    fn fields(self, scope: Scope) -> Vec<Fields<'a>> {
        let entries = self.setup.entries(scope).iter().enumerate();
        entries.map(|(index, entry)| self.read(entry, index)).collect()
    }

    fn read(self, entry: &'a Entry, index: usize) -> Fields<'a> {
        Fields { entry, index, names: self.names, fps: self.fps }
    }

    /// The index of each entry whose `key` names one node, and that node. Reading the entry
    /// itself reports any other name.
    fn nodes(self, scope: Scope, key: &str) -> impl Iterator<Item = (usize, usize)> {
        let node = move |entry: Fields| Some((entry.index, self.names.only(entry.text(key)?)?));
        self.fields(scope).into_iter().filter_map(node)
    }

    /// The joints of each chain entry.
    fn strands(self) -> Result<Vec<Strands>> {
        let keys = OBJECT_SCOPES.map(|scope| (scope, "node")).into_iter();
        let keys = keys.chain([(Scope::Collider, "to"), (Scope::Chain, "pin")]);
        let helpers: HashSet<usize> =
            keys.flat_map(|(scope, key)| self.nodes(scope, key)).map(|(_, node)| node).collect();
        joints::find(&self.fields(Scope::Chain), self.names, &helpers)
    }

    /// The setup with the settings that the scene holds for its colliders and forces.
    fn with_objects(self, facts: &Facts) -> Result<Setup> {
        let mut setup = self.setup.clone();
        for scope in OBJECT_SCOPES {
            for (index, node) in self.nodes(scope, "node") {
                let entry = setup.entry_mut(scope, index)?;
                *entry = facts.apply(entry, index, node)?;
            }
        }
        Ok(setup)
    }

    /// A plan with its timing and units, and nothing in it yet.
    fn top_level(self, scene: &Scene, facts: Option<&Facts>) -> Result<Plan> {
        let entry = self.setup.entries(Scope::Top)[0].resolved();
        let top = self.read(&entry, 0);
        let mut resets = top.times("resets")?;
        resets.sort_by(f64::total_cmp);
        resets.dedup();
        let mut plan = Plan {
            range: top.range("range")?,
            looping: match top.choice("loop") {
                "open" => Loop::Open,
                _ if top.flag("loop") => Loop::Closed,
                _ => Loop::Off,
            },
            body: (top.choice("loop") == "auto").then(Body::default),
            preroll: top.time("preroll")?.unwrap_or_default(),
            lead_in: top.time("lead_in")?.unwrap_or_default(),
            fade: top.time("fade")?.unwrap_or_default(),
            joins: Joins::default(),
            handovers: ["from", "to"].map(|key| top.text(key).map(str::to_owned)),
            handover_ease: joins::FADE,
            resets,
            substeps: (top.number("substeps") as usize).max(1),
            reduce: top.number("reduce"),
            interpolation: match top.choice("interpolation") {
                "spline" => Interpolation::Spline,
                _ => Interpolation::Linear,
            },
            unit: top.get("unit").map(|_| top.number("unit")),
            up: match top.choice("up") {
                "x" => Some(UpAxis::X),
                "y" => Some(UpAxis::Y),
                "z" => Some(UpAxis::Z),
                _ => None,
            },
            chains: Vec::new(),
            linked_chains: Vec::new(),
            linked_nodes: Vec::new(),
            colliders: Vec::new(),
            winds: Vec::new(),
            explosions: Vec::new(),
        };
        joins::allow_for_handovers(&mut plan);
        if let Some(facts) = facts {
            joins::fill_in(&mut plan, &top, scene, &facts.baked);
        }
        Ok(plan)
    }
}

fn each<T>(entries: &[Fields], read: impl Fn(&Fields) -> Result<T>) -> Result<Vec<T>> {
    entries.iter().map(read).collect()
}
