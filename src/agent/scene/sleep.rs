//! Agents with nothing to do sleep, and cost nothing until something concerns them.

use bevy::math::Vec2;

use super::NavWorld;
use crate::{
    agent::{Walker, walker::Phase},
    crowd::{BATCH, Body, Claim, Stance},
    map::NavMap,
};

/// Agents fall asleep together, once in this many steps, since sleepers are binned anew each time.
const STEPS_PER_BEDTIME: usize = 16;
/// Fewer newcomers than one for this many agents wait sixteen times as long.
const SLEEPERS_PER_NEWCOMER: usize = 256;
/// Seconds of calm after which one that waits for the planner falls asleep.
const SLEEP_IN_LINE_AFTER: f32 = 0.2;

impl NavWorld {
    pub(crate) fn wake(&mut self, agent: usize) {
        if !self.awake.put(agent) {
            self.crowd.wake(agent);
            self.blocked_sleepers.remove(agent);
            self.sleepers_in_line.remove(agent);
        }
        // Even one that was awake must not fall asleep before it has seen what changed.
        self.walkers[agent].calm = f32::MIN_POSITIVE;
    }

    /// Whether it sleeps until its turn with the planner.
    #[inline]
    pub(crate) fn is_asleep_in_line(&self, agent: usize) -> bool {
        self.sleepers_in_line.contains(agent)
    }

    /// The planner has come to it. If it can't be served now, it asks again in its next step.
    pub(in crate::agent) fn call_from_line(&mut self, agent: usize) {
        if self.is_asleep_in_line(agent) || self.walkers[agent].is_in_line() {
            self.wake(agent);
        }
    }

    /// As [`attend_to`](Self::attend_to), for one whose goal has moved. That is nothing to one in line.
    pub(super) fn attend_to_goal(&mut self, agent: usize) {
        if self.walkers[agent].is_in_line()
            && (self.is_awake(agent) || self.is_asleep_in_line(agent))
        {
            self.queue_if_needed(agent);
        } else {
            self.attend_to(agent);
        }
    }

    pub(super) fn wake_listed(&mut self) {
        while let Some(agent) = self.listed.pop() {
            if self.walkers.get(agent).is_some() {
                self.wake(agent);
            }
        }
    }

    /// A way may have opened for those that sleep as near their goal as they could get.
    pub(super) fn wake_for_openings(&mut self) {
        if self.edits.last_opening > self.last_step_revision {
            self.listed.extend(self.blocked_sleepers.ones());
            self.wake_listed();
        }
    }

    pub(super) fn is_bedtime_next(&self) -> bool {
        self.steps.wrapping_add(1).is_multiple_of(STEPS_PER_BEDTIME)
    }

    pub(super) fn put_drowsy_to_sleep(&mut self) {
        let drowsy = self.tasks.iter_mut().flat_map(|task| task.drowsy.drain(..));
        self.listed.extend(drowsy.filter(|&agent| {
            self.walkers
                .get(agent)
                .is_some_and(|walker| walker.may_sleep(self.edits.revision, &self.map))
        }));
        let is_overdue = self.steps.is_multiple_of(STEPS_PER_BEDTIME * STEPS_PER_BEDTIME);
        if self.listed.len() * SLEEPERS_PER_NEWCOMER < self.walkers.len() && !is_overdue {
            return self.listed.clear();
        }
        for &agent in &self.listed {
            self.awake.remove(agent);
            self.blocked_sleepers.set(agent, self.walkers[agent].route.is_partial);
            self.sleepers_in_line.set(agent, self.walkers[agent].is_in_line());
            let body = self.walkers[agent].body(agent);
            let stance = if body.stance == Stance::Firm { Stance::Firm } else { Stance::Asleep };
            *self.rolls[agent / BATCH].body(agent) =
                Body { stance, claim: Claim::default(), ..body };
        }
        self.crowd.put_to_sleep(&self.listed, &self.rolls);
        self.listed.clear();
    }
}

impl Walker {
    pub(super) fn may_sleep(&self, revision: u64, map: &NavMap) -> bool {
        if self.is_in_line() {
            return self.calm > SLEEP_IN_LINE_AFTER
                && self.velocity == Vec2::ZERO
                && self.news.is_none()
                && self.is_tile_locked() == self.foothold.is_some()
                && map.profile_map(self.profile_map).index.is_built();
        }
        self.is_drowsy()
            && self.need(revision).is_none()
            && self.turns.is_none_or(|turns| turns == 0)
    }

    /// It stands and waits for a route, and has nothing to watch for meanwhile.
    fn is_in_line(&self) -> bool {
        self.phase == Phase::Walking
            && self.route.is_empty()
            && self.is_in_crowd
            && self.turns.is_none()
            && !self.is_fleeing()
    }
}
