//! One step of everyone on a map.

use bevy::math::Vec2;

use super::Scene;
use crate::{
    agent::{Walker, step::Step, walker::Phase},
    crowd::{Body, Stance},
};

impl Scene {
    /// Moves everyone on by `seconds`, which is more than zero.
    pub(crate) fn step(&mut self, seconds: f32) {
        self.steps = self.steps.wrapping_add(1);
        self.wake_for_openings();
        self.call_up_queues();
        self.put_drowsy_to_sleep();
        self.gather_bodies(seconds);
        self.move_bodies(seconds);
        self.wake_listed();
        self.last_step_revision = self.edits.revision;
    }

    /// Hands each agent that is awake to the crowd, or to the tile-locked traffic.
    fn gather_bodies(&mut self, seconds: f32) {
        let has_map_changed = self.last_step_revision != self.edits.revision;
        let mut step = Step::new(&self.map, &mut self.gatherings, seconds, self.steps);
        self.crowd.begin_step();
        self.traffic.agents.clear();
        for (number, obstacle) in self.obstacles.iter().enumerate() {
            self.crowd.add_obstacle(obstacle.body(number));
        }
        for agent in self.awake.ones() {
            if let Phase::Aside(mut siding) = self.walkers[agent].phase {
                let is_over =
                    siding.wait(&self.walkers[agent], self.walkers.get(siding.passer), seconds);
                self.walkers[agent].phase = Phase::Aside(siding);
                if is_over {
                    self.walkers[agent].get_up(step.gatherings);
                }
            }
            let walker = &mut self.walkers[agent];
            if !walker.is_in_crowd && !self.map.is_read(walker.chart) {
                // It can't tell floor from wall yet.
                walker.velocity = Vec2::ZERO;
                self.crowd.add_obstacle(Body {
                    stance: Stance::Firm,
                    is_steered: false,
                    ..walker.body(agent)
                });
                continue;
            }
            walker.is_in_crowd =
                walker.is_in_crowd && !has_map_changed || !walker.escape(&mut step);
            match (walker.is_in_crowd, walker.traits.neighbours) {
                (true, None) => {
                    self.crowd.add_agent(agent, walker.body(agent), walker.wish(agent, &step))
                }
                (true, Some(_)) => {
                    self.crowd.add_obstacle(walker.body(agent));
                    self.traffic.agents.push(agent);
                }
                (false, _) if walker.foothold.is_some() => self.traffic.release(agent, walker),
                (false, _) => {}
            }
        }
    }

    fn move_bodies(&mut self, seconds: f32) {
        let mut step = Step::new(&self.map, &mut self.gatherings, seconds, self.steps);
        self.traffic.step(&mut self.walkers, &self.obstacles, &self.awake, &step);
        self.listed
            .extend(self.traffic.agents.iter().filter(|&&agent| !self.awake.contains(agent)));
        let (steerings, listed) = (&mut self.steerings, &mut self.listed);
        self.crowd.steer(
            step.map,
            seconds,
            |agent, steering| steerings[agent] = steering,
            |agent| listed.push(agent),
        );
        for agent in self.awake.ones() {
            let walker = &mut self.walkers[agent];
            let lane = match walker.traits.neighbours {
                _ if !walker.is_in_crowd => None,
                None => walker.step(agent, &self.steerings[agent], &mut step),
                Some(_) => walker.after_steps(agent, &self.traffic, &mut step),
            };
            if walker.errand.is_some() && walker.is_in_crowd {
                walker.run_errand(self.edits.revision, &mut step);
            }
            if let Some(lane) = lane.or_else(|| walker.need(self.edits.revision)) {
                self.queue.push(agent, lane, walker.order.priority);
            }
        }
    }

    /// Lets the chasers that wait behind others close up, once one has left their target.
    fn call_up_queues(&mut self) {
        if self.vacated.is_empty() {
            return;
        }
        self.vacated.sort_unstable();
        let is_called = |walker: &Walker| {
            walker.is_queueing() && self.vacated.binary_search(&walker.key).is_ok()
        };
        self.listed.extend(
            self.walkers.iter().filter(|(_, walker)| is_called(walker)).map(|(agent, _)| agent),
        );
        self.vacated.clear();
        while let Some(agent) = self.listed.pop() {
            self.walkers[agent].get_up(&mut self.gatherings);
            self.attend_to(agent);
        }
    }
}
