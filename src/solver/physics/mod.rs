//! The physics solver: position-based dynamics (Müller et al. 2007) with compliance (Macklin et
//! al. 2016), in which a whole chain is projected at once.
//!
//! Each substep applies the forces and predicts positions, finds contacts, projects the
//! constraints, and takes velocities from the corrected positions. The projection is Newton's
//! method. It turns bones where the papers move particles, so no error ever stretches one.
//! Free motion needs one Newton step; cracks and contacts take more, chain by chain.

mod assemble;
mod body;
mod collisions;
mod constraints;
mod contact;
mod cushion;
mod group;
mod joints;
mod links;
mod material;
mod matrix;
mod motion;
mod obstacles;
mod pin;
mod roll;
mod substep;
#[cfg(test)]
mod tests;
mod tree;
mod tuning;

use self::group::Group;
use self::links::Links;
use self::obstacles::{Obstacles, Situation};
use self::substep::Substep;
use self::tuning::{
    BDF2_MEMORY, MOST_NEWTON_STEPS, SETTLING_SECONDS, SETTLING_SUBSTEPS, SUBSTEP_HZ, SUBSTEP_SLACK,
};
use super::{Pack, Quantity, Solver, Surroundings, Visitor};

use crate::heartbeat::Heartbeat;
use crate::lanes::{Lanes, Mask, Vec3, WIDTH, wide};

/// The physics solver.
pub(crate) struct Physics<L: Lanes> {
    groups: Vec<Group<L>>,
    links: Links,
    obstacles: Obstacles,
    /// How many bones a substep moves, with those that pad a pack.
    bones: usize,
}

impl<L: Lanes> Physics<L> {
    pub(crate) fn new(packs: &[Pack<L>], around: &Surroundings) -> Self {
        let group = |(index, pack)| Group::new(pack, index, around);
        Self {
            groups: packs.iter().enumerate().map(group).collect(),
            links: Links::new(packs, around),
            obstacles: Obstacles::new(around),
            bones: WIDTH * packs.iter().map(Pack::rows).sum::<usize>(),
        }
    }

    fn advance(&mut self, packs: &[Pack<L>], around: &Surroundings, substep: &Substep) {
        for (pack, group) in packs.iter().zip(&mut self.groups) {
            group.predict(pack, around, substep);
        }
        if around.has_cloth() {
            self.pose_obstacles(packs, around, substep);
        }
        for step in 0.. {
            if !self.inspect(packs, around, step, substep) || step == MOST_NEWTON_STEPS {
                break;
            }
            self.project(packs, around, step, substep);
        }
        let is_linked = !self.links.is_empty();
        let is_island_touched =
            is_linked && self.groups.iter().any(|group| group.body.touching.any());
        for (pack, Group { body, .. }) in packs.iter().zip(&mut self.groups) {
            let touched = if is_island_touched { pack.zero.all_lanes() } else { body.touching };
            wide!(pack, body.finish(pack, touched, substep));
        }
    }

    fn pose_obstacles(&mut self, packs: &[Pack<L>], around: &Surroundings, substep: &Substep) {
        let (mut shift, mut chains) = (Vec3::ZERO, 0.0);
        for pack in packs {
            for path in (0..pack.members.len()).map(|lane| pack.root_path().lane(lane)) {
                (shift, chains) = (shift + (path.end - path.start), chains + 1.0);
            }
        }
        let has_jumped = self.groups.iter().any(|group| group.body.jumped.any());
        self.obstacles.pose(around, substep, shift * f64::recip(chains), |collider| {
            has_jumped || packs.iter().any(|pack| pack.teleported[collider].any())
        });
    }

    /// Finds the contacts, and returns whether any chain needs Newton step `step`.
    fn inspect(
        &mut self,
        packs: &[Pack<L>],
        around: &Surroundings,
        step: usize,
        substep: &Substep,
    ) -> bool {
        let situation = Situation { around, obstacles: &self.obstacles, substep };
        let mut is_needed = false;
        for (pack, group) in busy(packs, &mut self.groups) {
            group.inspect(pack, situation, step);
            is_needed |= group.unsettled.any();
            // Linked chains all stay busy until the last is done.
            if self.links.is_empty() {
                group.body.busy = group.unsettled;
            }
        }
        if !self.links.is_empty() {
            is_needed |= self.links.update(packs, &mut self.groups, situation, step);
        }
        is_needed
    }

    /// Takes one Newton step.
    fn project(
        &mut self,
        packs: &[Pack<L>],
        around: &Surroundings,
        step: usize,
        substep: &Substep,
    ) {
        if self.links.is_empty() {
            for (pack, group) in busy(packs, &mut self.groups) {
                group.assemble(pack, step, substep);
                group.factor(pack);
                group.solve(pack);
                group.correct(pack, step, substep);
            }
            return;
        }
        busy(packs, &mut self.groups).for_each(|(pack, group)| group.assemble(pack, step, substep));
        self.links.assemble(packs, &mut self.groups, &around.links, substep);
        busy(packs, &mut self.groups).for_each(|(pack, group)| group.factor(pack));
        self.links.solve(packs, &mut self.groups);
        busy(packs, &mut self.groups).for_each(|(pack, group)| group.correct(pack, step, substep));
    }

    fn write(&self, packs: &mut [Pack<L>]) {
        for (pack, group) in packs.iter_mut().zip(&self.groups) {
            group.rolls.write(pack, &group.body);
        }
    }
}

/// The packs with a chain that needs another Newton step.
fn busy<'a, L: Lanes>(
    packs: &'a [Pack<L>],
    groups: &'a mut [Group<L>],
) -> impl Iterator<Item = (&'a Pack<L>, &'a mut Group<L>)> {
    packs.iter().zip(groups).filter(|(_, group)| group.body.busy.any())
}

impl<L: Lanes> Solver<L> for Physics<L> {
    fn reset(
        &mut self,
        packs: &mut [Pack<L>],
        around: &mut Surroundings,
        heartbeat: &mut Heartbeat,
    ) {
        let substep =
            Substep { seconds: SETTLING_SECONDS, share_step: 0.0, share: 1.0, is_settling: true };
        let mut is_needed = false;
        self.links.rest();
        for (pack, group) in packs.iter().zip(&mut self.groups) {
            group.body.rest(pack, pack.zero.no_lanes());
            group.begin(pack, around, &substep);
            group.displaced = pack.members_where(|member| member.pinned.is_some())
                | joints::held_off_target(pack);
        }
        self.links.begin(packs, &self.groups, &around.links, &substep);
        for index in 0..SETTLING_SUBSTEPS {
            around.sides.swing(index, &mut around.colliders);
            self.advance(packs, around, &substep);
            if !heartbeat.beat(self.bones) {
                return;
            }
            for group in &mut self.groups {
                group.displaced = group.displaced | group.body.touching;
                is_needed |= group.displaced.any();
            }
            if !is_needed && index >= around.sides.swinging_steps() {
                break;
            }
        }
        // A chain that nothing displaced keeps the very bits of its keys.
        let is_all_kept = is_needed && !self.links.is_empty();
        for (pack, group) in packs.iter().zip(&mut self.groups) {
            group.body.rest(pack, group.displaced | pack.zero.mask(|_| is_all_kept));
            group.rolls.step(pack, &group.body, pack.zero.all_lanes(), around.dt);
        }
        self.links.rest();
        self.write(packs);
    }

    fn step(
        &mut self,
        packs: &mut [Pack<L>],
        around: &mut Surroundings,
        heartbeat: &mut Heartbeat,
    ) {
        let count =
            ((SUBSTEP_HZ * around.dt - SUBSTEP_SLACK).ceil() as usize).max(around.substeps).max(1);
        let share_step = 1.0 / count as f64;
        let mut substep =
            Substep { seconds: around.dt * share_step, share_step, share: 0.0, is_settling: false };
        for (pack, group) in packs.iter().zip(&mut self.groups) {
            group.begin(pack, around, &substep);
        }
        self.links.begin(packs, &self.groups, &around.links, &substep);
        for index in 1..=count {
            substep.share = index as f64 / count as f64;
            around.forces.set_time(around.time - (1.0 - substep.share) * around.dt, substep.share);
            self.advance(packs, around, &substep);
            if !heartbeat.beat(self.bones) {
                return;
            }
        }
        for (pack, Group { body, rolls, .. }) in packs.iter().zip(&mut self.groups) {
            wide!(pack, rolls.step(pack, body, body.jumped, around.dt));
        }
        self.write(packs);
    }

    fn resume(&mut self, packs: &mut [Pack<L>], _: &mut Surroundings) {
        for group in &mut self.groups {
            group.body.motions.iter_mut().for_each(|motion| motion::mend(&mut motion.frame));
            group.rolls.mend();
            group.body.freedom = group.body.freedom.saturate();
            group.body.memory = group.body.memory.at_least(0.0).at_most(BDF2_MEMORY);
        }
        self.write(packs);
    }

    fn visit(&mut self, packs: &[Pack<L>], visitor: &mut Visitor) {
        for (pack, Group { body, rolls, .. }) in packs.iter().zip(&mut self.groups) {
            rolls.visit(pack, visitor);
            visitor.number(pack, 0, &mut body.memory);
            visitor.number(pack, 0, &mut body.freedom);
            visitor.lanes(pack, 0, Quantity::Offset, &mut body.pace);
            for (row, motion) in body.motions.iter_mut().enumerate() {
                motion.visit(pack, row, visitor);
            }
        }
        if let Some(first) = packs.first().and_then(|pack| pack.members.first()) {
            self.links.visit(first.chain, visitor);
        }
    }
}
