//! Agents with nothing to do sleep, and cost nothing until something concerns them.

use super::Scene;
use crate::{
    agent::Walker,
    crowd::{Body, Claim, Stance},
};

/// Agents fall asleep together, once in this many steps, since sleepers are binned anew each time.
const STEPS_PER_BEDTIME: usize = 16;
/// Fewer newcomers than one for this many agents wait sixteen times as long.
const SLEEPERS_PER_NEWCOMER: usize = 256;

impl Scene {
    pub(crate) fn wake(&mut self, agent: usize) {
        if !self.awake.put(agent) {
            self.crowd.wake(agent);
            self.blocked_sleepers.remove(agent);
        }
        // Even one that was awake must not fall asleep before it has seen what changed.
        self.walkers[agent].calm = f32::MIN_POSITIVE;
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

    pub(super) fn put_drowsy_to_sleep(&mut self) {
        if !self.steps.is_multiple_of(STEPS_PER_BEDTIME) {
            return;
        }
        let is_drowsy = |walker: &Walker| {
            walker.is_drowsy()
                && walker.need(self.edits.revision).is_none()
                && walker.turns.is_none_or(|turns| turns == 0)
        };
        self.listed.extend(self.awake.ones().filter(|&agent| is_drowsy(&self.walkers[agent])));
        let is_overdue = self.steps.is_multiple_of(STEPS_PER_BEDTIME * STEPS_PER_BEDTIME);
        if self.listed.len() * SLEEPERS_PER_NEWCOMER < self.walkers.len() && !is_overdue {
            return self.listed.clear();
        }
        self.crowd.put_to_sleep(self.listed.drain(..).map(|agent| {
            self.awake.remove(agent);
            self.blocked_sleepers.set(agent, self.walkers[agent].route.is_partial);
            let body = self.walkers[agent].body(agent);
            let stance = if body.stance == Stance::Firm { Stance::Firm } else { Stance::Asleep };
            Body { stance, claim: Claim::default(), ..body }
        }));
    }
}
