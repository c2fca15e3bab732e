//! Gathers the bodies that take part in a tick. Most were entered for it by the tick before.

use bevy::math::Vec2;
use fixedbitset::Block;

use super::NavWorld;
use crate::{
    agent::{AHEAD, Agent, AgentId, AgentState, Input},
    crowd::{BATCH, Body, BodyBatch, BodyId, Presence, Stance},
    locomotion::{FORESIGHT, Tick, body, escape, free},
    util::{in_parallel, prefetch},
};

const BITS: usize = Block::BITS as usize;

impl NavWorld {
    /// Hands each agent that is awake to the crowd, and to the traffic if it is tile-locked.
    pub(super) fn gather_bodies(&mut self, seconds: f32) {
        let has_map_changed = self.last_tick_revision != self.edits.revisions.latest;
        let is_foreseen = !has_map_changed && seconds <= FORESIGHT * self.last_tick_seconds;
        let tick = Tick::new(&self.map, &self.clusters, seconds, self.ticks);
        self.batches.iter_mut().for_each(BodyBatch::begin_step);
        self.tasks.iter_mut().for_each(|task| task.awake.clear());
        let awake = self.awake.as_slice().chunks(BATCH / BITS).zip((0..).step_by(BATCH));
        let batches = self.agents.batches_mut().iter_mut().zip(&mut self.batches);
        let batches = awake.zip(batches.zip(&mut self.tasks));
        let batches = batches.filter(|((words, _), _)| words.iter().any(|&word| word != 0));
        in_parallel(batches, |((words, first), ((batch, bodies), task))| {
            task.reserve(batch.agents.capacity());
            list_ones(words, first, &mut task.awake);
            for (index, &id) in task.awake.iter().enumerate() {
                if let Some(summary) = batch.summary(id)
                    && let Some(presence) = summary.presence.filter(|_| is_foreseen)
                {
                    bodies.mark_present(BodyId::of_agent(id), summary.position, presence);
                    if summary.is_tile_locked {
                        task.tile_locked.push(id);
                    }
                    continue;
                }
                // Where one agent has been changed, mostly all have.
                task.awake
                    .get(index + AHEAD)
                    .inspect(|&next| prefetch(&batch.agents[next % BATCH]));
                let Some(agent) = &mut batch.agents[id % BATCH] else { continue };
                if let Some(presence) = join_crowd(agent, id, has_map_changed, &tick, bodies) {
                    bodies.mark_present(BodyId::of_agent(id), agent.motion.position, presence);
                }
                if agent.motion.is_in_crowd && agent.is_tile_locked() {
                    task.tile_locked.push(id);
                }
                if matches!(agent.state(), AgentState::Yielding(_)) || agent.is_tile_locked() {
                    task.serial.push(id);
                }
            }
        });
    }

    /// Does for some agents what concerns agents in other batches.
    pub(super) fn prepare_serially(&mut self) {
        for id in self.tasks.iter_mut().flat_map(|task| task.serial.drain(..)) {
            let cells = &self.map.profile_map(self.agents[id].class()).cells;
            if let &AgentState::Yielding(to) = self.agents[id].state() {
                let passer = self.agents.get(to.passer).filter(|passer| {
                    passer.generation() == to.generation
                        && passer.is_following()
                        && passer.remaining_distance() >= to.passed_at
                });
                let is_coming = passer.map(|passer| !passer.monitor().is_held_up());
                self.agents[id].apply(Input::Passer { is_coming }, cells);
                continue;
            }
            let agent = &mut self.agents[id];
            if !agent.motion.is_in_crowd {
                self.traffic.release(id, agent);
            }
            self.traffic.reserve(self.attachments.len());
            self.traffic.steppers[id].prepare(agent, cells);
        }
    }
}

/// `None` if the agent is in a wall, and so no part of the crowd.
fn join_crowd(
    agent: &mut Agent,
    id: AgentId,
    has_map_changed: bool,
    tick: &Tick,
    bodies: &mut BodyBatch,
) -> Option<Presence> {
    if !agent.motion.is_in_crowd && !tick.map.is_read(agent.class()) {
        // The agent can't tell floor from wall yet.
        agent.motion.velocity = Vec2::ZERO;
        *bodies.body(id) =
            Body { stance: Stance::Firm, is_steered: false, ..body(agent, id, tick.clusters) };
        return Some(Presence::of_obstacle(bodies.body(id)));
    }
    agent.motion.is_in_crowd = agent.motion.is_in_crowd && !has_map_changed || !escape(agent, tick);
    agent.motion.is_in_crowd.then(|| enter(agent, id, tick, bodies))
}

/// Enters an agent for the `next` tick ahead of time, unless there is more to do for it by then.
#[inline(always)]
pub(super) fn enter_ahead(
    agent: &Agent,
    id: AgentId,
    next: &Tick,
    bodies: &mut BodyBatch,
) -> Option<Presence> {
    if !agent.motion.is_in_crowd || matches!(agent.state(), AgentState::Yielding(_)) {
        return None;
    }
    let presence = enter(agent, id, next, bodies);
    // How much an agent must brake depends on the length of the tick.
    let is_braking = |speed: f32| speed > 0.0 && speed < presence.top_speed;
    (agent.is_tile_locked() || !is_braking(bodies.desired(id).speed)).then_some(presence)
}

#[inline(always)]
fn enter(agent: &Agent, id: AgentId, tick: &Tick, bodies: &mut BodyBatch) -> Presence {
    *bodies.body(id) = body(agent, id, tick.clusters);
    if agent.is_tile_locked() {
        return Presence::of_obstacle(bodies.body(id));
    }
    *bodies.desired(id) = free::desired_motion(agent, id, tick);
    Presence { radius: agent.params().radius, top_speed: agent.params().top_speed() }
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
