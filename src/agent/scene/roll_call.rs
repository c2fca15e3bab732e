//! Who takes part in a step, and as what. Most were entered for it by the step before.

use bevy::math::Vec2;
use fixedbitset::Block;

use super::NavWorld;
use crate::{
    agent::{
        Walker,
        step::{FORESIGHT, Step},
        walker::Phase,
        walkers::AHEAD,
    },
    crowd::{BATCH, Body, BodyBatch, BodyId, Presence, Stance},
    util::{in_parallel, prefetch},
};

const BITS: usize = Block::BITS as usize;

impl NavWorld {
    /// Hands each agent that is awake to the crowd, and to the traffic if it is tile-locked.
    pub(super) fn call_rolls(&mut self, seconds: f32) {
        let has_map_changed = self.last_step_revision != self.edits.revision;
        let is_foreseen = !has_map_changed && seconds <= FORESIGHT * self.last_step_seconds;
        self.rolls.iter_mut().for_each(BodyBatch::begin_step);
        self.tasks.iter_mut().for_each(|task| task.awake.clear());
        let awake = self.awake.as_slice().chunks(BATCH / BITS).zip((0..).step_by(BATCH));
        let batches = self.walkers.batches_mut().iter_mut().zip(&mut self.rolls);
        let batches = awake.zip(batches.zip(&mut self.tasks));
        let batches = batches.filter(|((words, _), _)| words.iter().any(|&word| word != 0));
        in_parallel(batches, |((words, first), ((batch, roll), task))| {
            let mut step = Step::new(&self.map, &mut task.gatherings, seconds, self.steps);
            for list in [&mut task.awake, &mut task.to_see_to, &mut task.drowsy] {
                list.reserve(batch.walkers.capacity());
            }
            list_ones(words, first, &mut task.awake);
            for (index, &agent) in task.awake.iter().enumerate() {
                let id = BodyId::of_agent(agent);
                if let Some(summary) = batch.summary(agent)
                    && let Some(presence) = summary.presence.filter(|_| is_foreseen)
                {
                    roll.mark_present(id, summary.position, presence);
                    if summary.is_tile_locked {
                        task.tile_locked.push(agent);
                    }
                    continue;
                }
                // Where one has been changed, mostly all have.
                task.awake
                    .get(index + AHEAD)
                    .inspect(|&next| prefetch(&batch.walkers[next % BATCH]));
                let Some(walker) = &mut batch.walkers[agent % BATCH] else { continue };
                if let Some(presence) = walker.join_crowd(agent, has_map_changed, &mut step, roll) {
                    roll.mark_present(id, walker.position, presence);
                }
                if walker.is_in_crowd && walker.is_tile_locked() {
                    task.tile_locked.push(agent);
                }
                if matches!(walker.phase, Phase::Aside(_)) || walker.is_tile_locked() {
                    task.to_see_to.push(agent);
                }
            }
        });
    }

    /// Does what concerns agents in other batches.
    pub(super) fn see_to_exceptions(&mut self, seconds: f32) {
        for agent in self.tasks.iter_mut().flat_map(|task| task.to_see_to.drain(..)) {
            let walker = &mut self.walkers[agent];
            if let Phase::Aside(mut siding) = walker.phase {
                let is_over =
                    siding.wait(&self.walkers[agent], self.walkers.get(siding.passer), seconds);
                self.walkers[agent].phase = Phase::Aside(siding);
                if is_over {
                    self.walkers[agent].get_up(&mut self.gatherings);
                }
            } else if !walker.is_in_crowd && walker.foothold.is_some() {
                self.traffic.release(agent, walker);
            }
            let walker = &self.walkers[agent];
            if walker.is_tile_locked() {
                self.traffic.reserve(self.room);
                self.traffic.steppers[agent]
                    .prepare(walker, &self.map.profile_map(walker.profile_map).cells);
            }
        }
    }
}

impl Walker {
    /// `None` if it is in a wall, and no part of the crowd.
    fn join_crowd(
        &mut self,
        agent: usize,
        has_map_changed: bool,
        step: &mut Step,
        roll: &mut BodyBatch,
    ) -> Option<Presence> {
        if !self.is_in_crowd && !step.map.is_read(self.profile_map) {
            // It can't tell floor from wall yet.
            self.velocity = Vec2::ZERO;
            *roll.body(agent) =
                Body { stance: Stance::Firm, is_steered: false, ..self.body(agent) };
            return Some(Presence::of_obstacle(roll.body(agent)));
        }
        self.is_in_crowd = self.is_in_crowd && !has_map_changed || !self.escape(step);
        self.is_in_crowd.then(|| self.enter(agent, step, roll))
    }

    /// Joins the crowd for the `next` step ahead of time, unless there is more to do by then.
    #[inline(always)]
    pub(super) fn prepare(
        &self,
        agent: usize,
        next: &Step,
        roll: &mut BodyBatch,
    ) -> Option<Presence> {
        if !self.is_in_crowd || matches!(self.phase, Phase::Aside(_)) {
            return None;
        }
        let presence = self.enter(agent, next, roll);
        // How much it must brake depends on the length of the step.
        let is_braking = |speed: f32| speed > 0.0 && speed < presence.top_speed;
        (self.is_tile_locked() || !is_braking(roll.desired(agent).speed)).then_some(presence)
    }

    #[inline(always)]
    fn enter(&self, agent: usize, step: &Step, roll: &mut BodyBatch) -> Presence {
        *roll.body(agent) = self.body(agent);
        if self.is_tile_locked() {
            return Presence::of_obstacle(roll.body(agent));
        }
        *roll.desired(agent) = self.desired(agent, step);
        Presence { radius: self.traits.radius, top_speed: self.traits.top_speed() }
    }
}

/// Lists the bits that are set in `words`, whose first bit has the number `first`.
/// `FixedBitSet::ones` can't begin in the middle of a set.
fn list_ones(words: &[Block], first: usize, list: &mut Vec<usize>) {
    for (&word, first) in words.iter().zip((first..).step_by(BITS)) {
        let mut rest = word;
        list.extend((0..word.count_ones()).map(|_| {
            let lowest = rest.trailing_zeros() as usize;
            rest &= rest - 1;
            first + lowest
        }));
    }
}
