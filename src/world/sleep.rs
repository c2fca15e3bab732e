//! Agents with nothing to do sleep, and cost nothing until something concerns them.

use bevy::math::Vec2;
use fixedbitset::FixedBitSet;

use super::{Attachments, Edits, NavWorld};
use crate::{
    agent::{Agent, AgentId, AgentState, Outcome, SlotChange, StepReport, WayAhead},
    crowd::{BATCH, Body, Claim, Stance},
    locomotion::body,
    map::NavMap,
};

/// Agents fall asleep together, once in this many ticks, since the sleepers are sorted anew each time.
const TICKS_PER_BEDTIME: usize = 16;
/// Fewer newcomers than one for this many agents wait sixteen times as long.
const SLEEPERS_PER_NEWCOMER: usize = 256;
/// Seconds after making room before an agent may sleep.
const SLEEP_AFTER: f32 = 0.5;
/// An agent that leaves its place wakes the sleepers within this many tiles, beyond the widest core.
const NEIGHBOURHOOD: f32 = 2.0;

#[derive(Debug, Default)]
pub(super) struct Sleep {
    /// Agents that were woken since the last bedtime. They must first see what has changed.
    restless: FixedBitSet,
    /// Sleepers that a new opening may help.
    blocked: FixedBitSet,
    /// Sleepers that wait for the planner.
    queued: FixedBitSet,
}

impl Sleep {
    pub(super) fn reserve(&mut self, agents: usize) {
        [&mut self.restless, &mut self.blocked, &mut self.queued]
            .into_iter()
            .for_each(|set| set.grow(agents));
    }
}

impl NavWorld {
    pub(crate) fn wake(&mut self, id: AgentId) {
        if !self.awake.put(id) {
            self.crowd.wake(id);
            self.sleep.blocked.remove(id);
            self.sleep.queued.remove(id);
        }
        self.sleep.restless.insert(id);
        self.agents.void_summary(id);
    }

    /// Whether the agent sleeps until its turn with the planner.
    #[inline]
    pub(crate) fn is_asleep_in_queue(&self, id: AgentId) -> bool {
        self.sleep.queued.contains(id)
    }

    /// The planner has come to the agent. If that can't be served now, it asks again in its next step.
    pub(crate) fn call_from_queue(&mut self, id: AgentId) {
        if self.is_asleep_in_queue(id) || only_waits(&self.agents[id]) {
            self.wake(id);
        }
    }

    /// As [`attend_to`](Self::attend_to), but a goal that moves does not wake an agent that waits for a path.
    pub(super) fn attend_to_goal(&mut self, id: AgentId) {
        if only_waits(&self.agents[id]) && (self.awake.contains(id) || self.is_asleep_in_queue(id))
        {
            self.queue_if_needed(id);
        } else {
            self.attend_to(id);
        }
    }

    /// The neighbours of a place that has been left may be able to close up.
    pub(super) fn change_slot(&mut self, change @ [left, _]: SlotChange) {
        self.clusters.apply(change);
        if let Some(slot) = left {
            self.crowd.sleepers_near(slot.position, NEIGHBOURHOOD + 2.0 * self.widest_core, |body| {
                let is_in_crowd = |&id: &AgentId| matches!(self.agents[id].state(), AgentState::Settled(rest) if rest.heading.is_some());
                self.listed.extend(body.id.agent().filter(is_in_crowd));
            });
            self.wake_listed();
        }
    }

    pub(super) fn wake_listed(&mut self) {
        while let Some(id) = self.listed.pop() {
            if self.agents.get(id).is_some() {
                self.wake(id);
            }
        }
    }

    pub(super) fn wake_for_openings(&mut self) {
        if self.edits.revisions.last_opening > self.last_tick_revision {
            self.listed.extend(self.sleep.blocked.ones());
            self.wake_listed();
        }
    }

    pub(super) fn is_bedtime(&self, ticks_ahead: usize) -> bool {
        self.ticks.wrapping_add(ticks_ahead).is_multiple_of(TICKS_PER_BEDTIME)
    }

    pub(super) fn put_drowsy_to_sleep(&mut self) {
        let drowsy = self.tasks.iter_mut().flat_map(|task| task.drowsy.drain(..));
        let is_unchanged =
            |&id: &AgentId| self.agents.summary(id).is_some_and(|summary| !summary.is_eventful);
        self.listed
            .extend(drowsy.filter(|&id| !self.sleep.restless.contains(id)).filter(is_unchanged));
        self.sleep.restless.clear();
        let is_overdue = self.ticks.is_multiple_of(TICKS_PER_BEDTIME * TICKS_PER_BEDTIME);
        if self.listed.len() * SLEEPERS_PER_NEWCOMER < self.agents.len() && !is_overdue {
            return self.listed.clear();
        }
        for &id in &self.listed {
            let agent = &self.agents[id];
            self.awake.remove(id);
            self.sleep
                .blocked
                .set(id, agent.is_settled() && !agent.is_settled_as(Outcome::Arrived));
            self.sleep.queued.set(id, only_waits(agent));
            let body = body(agent, id, &self.clusters);
            let stance = if body.stance == Stance::Firm { Stance::Firm } else { Stance::Asleep };
            *self.batches[id / BATCH].body(id) = Body { stance, claim: Claim::default(), ..body };
        }
        self.crowd.put_to_sleep(&self.listed, &self.batches);
        self.listed.clear();
    }
}

/// Whether nothing will change for an agent until the game, the planner or another body changes it.
pub(super) fn is_drowsy(
    agent: &Agent,
    attachments: &Attachments,
    report: &StepReport,
    (map, edits): (&NavMap, &Edits),
) -> bool {
    let motion = &agent.motion;
    let has_nothing_to_do = match agent.state() {
        AgentState::Settled(rest) => {
            // A wall may come between a chaser and a target that it caught from afar.
            let is_watching = agent.order().is_chase()
                && agent.order().stopping_distance > agent.touching_range()
                && rest.outcome == Outcome::Arrived;
            !(is_watching || rest.heading.is_some() && report.way_ahead == WayAhead::Crossed)
                && attachments.queue_class(agent, edits).is_none()
                && !attachments
                    .behavior
                    .as_ref()
                    .is_some_and(|behavior| !agent.order().is_home() && behavior.keeps_awake(agent))
        }
        _ => only_waits(agent) && map.profile_map(agent.class()).index.is_built(),
    };
    has_nothing_to_do
        && motion
            .turns
            .map_or(agent.monitor().calm() > SLEEP_AFTER || agent.params().is_paused, |turns| {
                turns == 0
            })
        && motion.velocity == Vec2::ZERO
        && !report.is_mid_step
        && agent.is_tile_locked() == motion.reserved_cell.is_some()
}

/// Whether an agent stands and waits for a route, and has nothing to watch for meanwhile.
fn only_waits(agent: &Agent) -> bool {
    agent.is_waiting()
        && agent.motion.is_in_crowd
        && agent.motion.turns.is_none()
        && !agent.order().is_flight()
}
