//! Chains and the links between them.

use std::collections::HashSet;

use wildmatch::WildMatch;

use super::fields::Fields;
use super::joints::Strands;
use crate::freedom::Hinge;
use crate::setup::plan::{
    Chain, Collider, Collision, Curve, Jiggle, LinkedChains, LinkedNodes, Param, SolverKind, Tip,
};
use crate::setup::suggest::{did_you_mean, quoted};
use crate::setup::value::Value;
use crate::setup::{Facts, limits};
use crate::{Error, Result};

/// The length in metres of a lone joint's bone, when nothing suggests another.
const LAST_RESORT_BONE: f64 = 0.1;

/// The names by which chains choose colliders, each with its collider's index.
pub(super) struct ColliderNames<'a> {
    names: Vec<(&'a str, usize)>,
    count: usize,
}

impl<'a> ColliderNames<'a> {
    /// A collider with no name answers to its node's, both as written and as in the scene.
    pub(super) fn new(entries: &[Fields<'a>], colliders: &'a [Collider]) -> Self {
        let mut names = Vec::new();
        for (entry, collider) in entries.iter().zip(colliders) {
            let written = entry.text("node").filter(|_| entry.text("name").is_none());
            names.extend(written.into_iter().chain([&*collider.name]).map(|n| (n, entry.index)));
        }
        Self { names, count: colliders.len() }
    }

    fn chosen(&self, chain: &Fields) -> Result<Vec<usize>> {
        let mut is_chosen = vec![chain.get("colliders").is_none(); self.count];
        for text in chain.texts("colliders") {
            let found =
                self.find(chain, text).map_err(|error| chain.locate("colliders", &error))?;
            found.into_iter().for_each(|index| is_chosen[index] = true);
        }
        Ok((0..self.count).filter(|&index| is_chosen[index]).collect())
    }

    fn find(&self, chain: &Fields, text: &str) -> Result<Vec<usize>> {
        chain.names.spend(self.names.len())?;
        let exact = self.names.iter().filter(|&&(name, _)| name == text);
        let mut found: Vec<_> = exact.map(|&(_, index)| index).collect();
        if found.is_empty() {
            let pattern = WildMatch::new(text);
            for &(name, index) in &self.names {
                found.extend(chain.names.is_match(&pattern, name)?.then_some(index));
            }
        }
        if found.is_empty() {
            let hint = did_you_mean(text, self.names.iter().map(|&(name, _)| name));
            return Err(Error::setup(format!("no collider is named {}{hint}", quoted(text))));
        }
        Ok(found)
    }
}

/// The chains of one entry.
pub(super) fn chains(
    entry: &Fields,
    strands: Strands,
    colliders: &ColliderNames,
) -> Result<Vec<Chain>> {
    let solver = match entry.choice("solver") {
        "physics" => SolverKind::Physics,
        _ => SolverKind::Spring,
    };
    let shared = Chain {
        clears_skin: entry.choice("collision") == "skin",
        joints: Vec::new(),
        solver,
        collision: collision(entry, solver)?,
        params: params(entry)?,
        spring_bones: Some(entry.number("spring_bones") as usize).filter(|&bones| bones > 0),
        tips: Vec::new(),
        hinge: hinge(entry),
        locks: Vec::new(),
        towed: Vec::new(),
        pin: entry.node("pin")?,
        reference: entry.node("reference")?,
        root_turn: entry.curve("root_turn")?,
        jiggle: jiggle(entry)?,
        colliders: colliders.chosen(entry)?,
        poses: Vec::new(),
    };
    if shared.pin.is_some() && solver == SolverKind::Spring {
        return Err(entry.error("pin", "only a chain with \"solver\": \"physics\" can be pinned"));
    }
    if strands.chains.iter().flatten().any(|joint| Some(joint.node) == shared.pin) {
        return Err(entry.error("pin", "a chain cannot be pinned to one of its own joints"));
    }
    let tip = tip(entry);
    let chain = |joints: Vec<_>| Chain { tips: vec![tip; joints.len()], joints, ..shared.clone() };
    let mut chains: Vec<Chain> = strands.chains.into_iter().map(chain).collect();
    super::poses::add(entry, &mut chains)?;
    Ok(chains)
}

fn hinge(entry: &Fields) -> Option<Hinge> {
    let Some(&Value::Interval(range)) = entry.get("hinge_range") else { return None };
    Some(Hinge {
        axis: entry.vector("hinge").try_normalize()?,
        range: range.map(f64::to_radians),
        play: entry.number("hinge_play").to_radians(),
    })
}

fn jiggle(entry: &Fields) -> Result<Option<Jiggle>> {
    let jiggle = Jiggle {
        share: entry.curve("jiggle")?,
        frequency: entry.curve("jiggle_frequency")?,
        damping: entry.curve("jiggle_damping")?,
        limit: entry.get("jiggle_limit").map(|_| entry.curve("jiggle_limit")).transpose()?,
    };
    Ok((!jiggle.share.is_always(0.0)).then_some(jiggle))
}

/// A lone joint that only jiggles has nothing to simulate, and the spring solver leaves it as keyed.
pub(super) fn spare_lone_joint(chain: &mut Chain) {
    if chain.jiggle.is_some() && matches!(chain.tips[..], [Tip::Extend(_)]) {
        (chain.solver, chain.pin) = (SolverKind::Spring, None);
    }
}

/// A leaf's bone, as far as the setup says.
fn tip(entry: &Fields) -> Tip {
    match entry.get("tip") {
        Some(&Value::TipOffset(offset)) if offset.length() > 0.0 => Tip::Offset(offset),
        Some(&Value::OwnTip) => Tip::Extend(1.0),
        _ => Tip::Extend(entry.number("tip")),
    }
}

/// Gives a chain of `entry` the curves on its root, and the host's own tips where it asks for them
/// or is a lone joint. `unit` is metres per scene unit.
pub(super) fn add_facts(chain: &mut Chain, entry: &Fields, facts: &Facts, unit: f64) -> Result<()> {
    let root = chain.joints[0].node;
    if facts.has_curves(root) {
        let own = &Fields { entry: &facts.for_root(entry.entry, entry.index, root)?, ..*entry };
        chain.params = params(own)?;
        chain.root_turn = own.curve("root_turn")?;
        chain.jiggle = jiggle(own)?;
    }
    // A belly is a lone joint too. It swings as well only if `tip` asks for a bone.
    let only_jiggles = chain.jiggle.is_some() && entry.get("tip") == Some(&Value::Number(1.0));
    if let [Tip::Extend(multiple)] = chain.tips[..]
        && multiple > 0.0
        && !only_jiggles
    {
        chain.tips[0] = match facts.tips.get(&root) {
            Some(&tip) => Tip::Offset(tip * multiple),
            None => Tip::Onward { multiple, fallback: LAST_RESORT_BONE / unit },
        };
    } else if entry.get("tip") == Some(&Value::OwnTip) {
        for (joint, tip) in chain.joints.iter().zip(&mut chain.tips) {
            let own = facts.tips.get(&joint.node).filter(|own| own.length() > 0.0);
            *tip = own.map_or(*tip, |&own| Tip::Offset(own));
        }
    }
    Ok(())
}

fn params(entry: &Fields) -> Result<[Curve; Param::ALL.len()]> {
    let mut params = Param::ALL.map(|_| Curve::Constant(0.0));
    for param in Param::ALL {
        params[param as usize] = entry.curve(param_key(param))?;
    }
    Ok(params)
}

fn collision(entry: &Fields, solver: SolverKind) -> Result<Collision> {
    match (entry.choice("collision"), solver) {
        ("none", _) => Ok(Collision::None),
        ("tip", SolverKind::Spring) => Ok(Collision::Tip { snap: entry.flag("snap") }),
        ("tip", SolverKind::Physics) => {
            Err(entry.error("collision", "\"tip\" is for spring chains; physics takes \"bone\""))
        }
        _ => Ok(Collision::Bone),
    }
}

fn param_key(param: Param) -> &'static str {
    match param {
        Param::Spring => "spring",
        Param::Twist => "twist",
        Param::Inertia => "inertia",
        Param::Flex => "flex",
        Param::Tension => "tension",
        Param::PoseMatch => "pose_match",
        Param::Stiffness => "stiffness",
        Param::Damping => "damping",
        Param::Drag => "drag",
        Param::Gravity => "gravity",
        Param::Hold => "hold",
        Param::Friction => "friction",
        Param::Limit => "limit",
        Param::RootMotion => "root_motion",
        Param::Radius => "radius",
        Param::Blend => "blend",
    }
}

/// What an entry's `link` asks for. Its chains are numbered from `first`.
pub(super) fn linked_chains(
    entry: &Fields,
    strands: &Strands,
    first: usize,
) -> Result<Option<LinkedChains>> {
    let count = strands.chains.len();
    match entry.choice("link") {
        "none" => Ok(None),
        _ if count < 2 => Err(entry.error("link", "needs two or more roots, but there is one")),
        link => Ok(Some(LinkedChains {
            chains: (first..first + count).collect(),
            closed: link == "ring" && count > 2,
            by_position: strands.by_wildcard,
            strength: entry.curve("link_strength")?,
        })),
    }
}

pub(super) fn links(
    entries: &[Fields],
    chains: &[Chain],
    facts: &Facts,
) -> Result<Vec<LinkedNodes>> {
    let joints: HashSet<_> = chains.iter().flat_map(|c| &c.joints).map(|j| j.node).collect();
    let mut total = 0;
    let link = |entry: &Fields| {
        let nodes = entry.ordered_nodes("joints")?;
        if nodes.len() < 2 {
            return Err(entry.error("joints", "a link needs two or more joints"));
        }
        if !nodes.iter().any(|node| joints.contains(node)) {
            return Err(entry.error("", "none of its joints is in a chain"));
        }
        total += nodes.len();
        if total > limits::LINKED_NODES {
            let limit = limits::LINKED_NODES;
            return Err(Error::limit(format!("links: more joints than the limit of {limit}")));
        }
        let closed = entry.flag("closed") && nodes.len() > 2;
        let animated = facts.animated(entry.entry.clone(), entry.index, &nodes[..1])?;
        let strength = Fields { entry: &animated, ..*entry }.curve("strength")?;
        Ok(LinkedNodes { nodes, closed, strength })
    };
    entries.iter().map(link).collect()
}
