//! Whole-bone collision: keeps every bone and link outside, on its home side or the one that it was
//! on.
//!
//! This is a layer over the free spring pose, and is never fed back into it. Feeding it back makes
//! chains kink, knot or writhe, because the spring amplifies every correction. Each bone keeps δ,
//! its final direction less its free one. δ decays across lanes in a [`layer`], and only a chain
//! that may touch something in a frame is taken out of its lane, as an [`island`].

mod bend;
mod constraints;
mod descent;
mod detect;
mod free;
mod halfway;
mod island;
mod joints;
mod layer;
mod lcp;
mod linkage;
mod push;
mod stiffness;

use self::island::{Island, Scratch};
use self::layer::Layer;
use super::tuning::SETTLING_STEPS;
use crate::lanes::{Lanes, Mask, wide};
use crate::setup::plan::Collision;
use crate::solver::{Pack, Surroundings, Visitor};

pub(super) struct Contacts<L: Lanes> {
    /// One for each pack.
    layers: Vec<Layer<L>>,
    islands: Vec<Island>,
    scratch: Scratch<L>,
}

impl<L: Lanes> Contacts<L> {
    /// `None` if no chain has a collider to keep out of.
    pub(super) fn new(packs: &[Pack<L>], around: &Surroundings) -> Option<Self> {
        let lanes =
            |(index, pack): (usize, &Pack<L>)| (0..pack.members.len()).map(move |l| (index, l));
        let all: Vec<(usize, usize)> = packs.iter().enumerate().flat_map(lanes).collect();
        let collides = |&(pack, lane): &(usize, usize)| {
            packs[pack].members[lane].collision == Collision::Bone
                && packs[pack].hits.iter().any(|hits| hits.has(lane))
        };
        let mut colliding = all.iter().copied().filter(collides).peekable();
        colliding.peek()?;
        let islands: Vec<_> = if around.links.is_empty() {
            colliding.map(|place| Island::new(packs, around, &[place])).collect()
        } else {
            vec![Island::new(packs, around, &all)]
        };
        Some(Self {
            layers: packs.iter().map(Layer::new).collect(),
            scratch: Scratch::new(&islands, around, packs[0].zero),
            islands,
        })
    }

    /// Pushes chains that start inside a collider out of it, and leaves them at rest there.
    pub(super) fn reset(&mut self, packs: &mut [Pack<L>], around: &mut Surroundings) {
        for (layer, pack) in self.layers.iter_mut().zip(&mut *packs) {
            layer.start(pack, around.dt);
            layer.straighten(pack.zero.all_lanes());
        }
        let last = around.sides.swinging_steps();
        for step in 0..=last {
            around.sides.swing(step, &mut around.colliders);
            let most = if step < last { 1 } else { SETTLING_STEPS };
            for island in &mut self.islands {
                island.settle(packs, &mut self.layers, around, &mut self.scratch, most);
            }
        }
        self.publish(packs, f64::INFINITY);
    }

    pub(super) fn resume(&mut self, packs: &mut [Pack<L>], around: &Surroundings) {
        for (layer, pack) in self.layers.iter_mut().zip(&mut *packs) {
            layer.start(pack, around.dt);
        }
        self.publish(packs, 0.0);
    }

    /// Takes the last free pose along where a root teleported.
    pub(super) fn carry(&mut self, packs: &[Pack<L>]) {
        self.layers.iter_mut().zip(packs).for_each(|(layer, pack)| layer.carry(pack));
    }

    /// Corrects [`Pack::solved`], which holds the free pose at the end of the frame.
    pub(super) fn step(&mut self, packs: &mut [Pack<L>], around: &Surroundings) {
        for (layer, pack) in self.layers.iter_mut().zip(&mut *packs) {
            layer.record(pack);
            if !around.has_cloth() && !pack.features.restraints {
                pack.clear = wide!(pack, layer.coast(pack, around));
            } else {
                // A collider between two linked chains may miss both, and still hit their link. And
                // only an island knows where δ takes a bone that is hinged to another.
                layer.wake(pack, around.dt);
            }
        }
        for island in &mut self.islands {
            let (pack, lane) = island.first_lane();
            if !packs[pack].clear.has(lane) {
                island.step(packs, &mut self.layers, around, &mut self.scratch);
            }
        }
        self.publish(packs, around.dt);
    }

    pub(super) fn visit(&mut self, packs: &[Pack<L>], visitor: &mut Visitor) {
        self.layers.iter_mut().zip(packs).for_each(|(layer, pack)| layer.visit(pack, visitor));
    }

    fn publish(&mut self, packs: &mut [Pack<L>], seconds: f64) {
        self.layers.iter_mut().zip(packs).for_each(|(layer, pack)| layer.publish(pack, seconds));
    }
}
