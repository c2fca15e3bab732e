//! One step of everyone on a map.

use bevy::math::Vec2;
use fixedbitset::{Block, FixedBitSet};

use super::Scene;
use crate::{
    agent::{Walker, gatherings::Gatherings, queue::Lane, step::Step, walker::Phase},
    crowd::{Arrivals, BATCH, Body, Stance, Wish, in_parallel},
};

/// What the work on one batch of agents leaves for the scene, which takes the batches in order.
#[derive(Debug, Default)]
pub(super) struct Task {
    gatherings: Gatherings,
    arrivals: Arrivals,
    tile_locked: Vec<usize>,
    /// Those that wait in a siding, or hold tiles that they have left.
    to_see_to: Vec<usize>,
    to_plan: Vec<(usize, Lane, i8)>,
}

impl Scene {
    /// Moves everyone on by `seconds`, which is more than zero.
    pub(crate) fn step(&mut self, seconds: f32) {
        self.steps = self.steps.wrapping_add(1);
        self.wake_for_openings();
        self.call_up_queues();
        self.put_drowsy_to_sleep();
        self.gatherings.commit();
        self.tasks.iter_mut().for_each(|task| self.gatherings.lend(&mut task.gatherings));
        self.gather_bodies(seconds);
        self.move_bodies(seconds);
        self.tasks.iter_mut().for_each(|task| self.gatherings.take_back(&mut task.gatherings));
        self.wake_listed();
        self.last_step_revision = self.edits.revision;
    }

    /// Hands each agent that is awake to the crowd, or to the tile-locked traffic.
    fn gather_bodies(&mut self, seconds: f32) {
        let has_map_changed = self.last_step_revision != self.edits.revision;
        self.crowd.begin_step();
        self.traffic.agents.clear();
        for (number, obstacle) in self.obstacles.iter().enumerate() {
            self.arrivals.add_obstacle(obstacle.body(number));
        }
        self.crowd.add(&mut self.arrivals);

        let batches = self
            .walkers
            .batches_mut()
            .iter_mut()
            .zip(self.crowd.wishes())
            .zip(&mut self.tasks)
            .enumerate();
        in_parallel(
            batches.filter(|&(batch, _)| awake_in(batch, &self.awake).next().is_some()),
            |(batch, ((walkers, wishes), task))| {
                let mut step = Step::new(&self.map, &mut task.gatherings, seconds, self.steps);
                task.to_see_to.reserve(walkers.capacity());
                for agent in awake_in(batch, &self.awake) {
                    let walker = &mut walkers[agent % BATCH];
                    walker.join_crowd(
                        agent,
                        has_map_changed,
                        &mut step,
                        &mut task.arrivals,
                        &mut wishes[agent % BATCH],
                    );
                    if walker.is_in_crowd && walker.is_tile_locked() {
                        task.tile_locked.push(agent);
                    }
                    if matches!(walker.phase, Phase::Aside(_))
                        || !walker.is_in_crowd && walker.foothold.is_some()
                    {
                        task.to_see_to.push(agent);
                    }
                }
            },
        );

        for task in &mut self.tasks {
            self.crowd.add(&mut task.arrivals);
            self.traffic.agents.append(&mut task.tile_locked);
            for agent in task.to_see_to.drain(..) {
                let Phase::Aside(mut siding) = self.walkers[agent].phase else {
                    self.traffic.release(agent, &mut self.walkers[agent]);
                    continue;
                };
                let is_over =
                    siding.wait(&self.walkers[agent], self.walkers.get(siding.passer), seconds);
                self.walkers[agent].phase = Phase::Aside(siding);
                if is_over {
                    self.walkers[agent].get_up(&mut self.gatherings);
                }
            }
        }
    }

    fn move_bodies(&mut self, seconds: f32) {
        let step = Step::new(&self.map, &mut self.gatherings, seconds, self.steps);
        self.traffic.step(&mut self.walkers, &self.obstacles, &self.awake, &step);
        self.listed
            .extend(self.traffic.agents.iter().filter(|&&agent| !self.awake.contains(agent)));
        self.crowd.steer(&self.map, seconds, |agent| self.listed.push(agent));

        let batches = self.walkers.batches_mut().iter_mut().zip(&mut self.tasks).enumerate();
        in_parallel(
            batches.filter(|&(batch, _)| awake_in(batch, &self.awake).next().is_some()),
            |(batch, (walkers, task))| {
                let mut step = Step::new(&self.map, &mut task.gatherings, seconds, self.steps);
                task.to_plan.reserve(walkers.capacity());
                for agent in awake_in(batch, &self.awake) {
                    let walker = &mut walkers[agent % BATCH];
                    let lane = match walker.traits.neighbours {
                        _ if !walker.is_in_crowd => None,
                        None => walker.step(agent, self.crowd.steering(agent), &mut step),
                        Some(_) => walker.after_steps(agent, &self.traffic, &mut step),
                    };
                    if walker.errand.is_some() && walker.is_in_crowd {
                        walker.run_errand(self.edits.revision, &mut step);
                    }
                    if let Some(lane) = lane.or_else(|| walker.need(self.edits.revision)) {
                        task.to_plan.push((agent, lane, walker.order.priority));
                    }
                }
            },
        );
        for (agent, lane, priority) in self.tasks.iter_mut().flat_map(|task| task.to_plan.drain(..))
        {
            self.queue.push(agent, lane, priority);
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

impl Walker {
    #[inline]
    fn join_crowd(
        &mut self,
        agent: usize,
        has_map_changed: bool,
        step: &mut Step,
        arrivals: &mut Arrivals,
        wish: &mut Wish,
    ) {
        if !self.is_in_crowd && !step.map.is_read(self.chart) {
            // It can't tell floor from wall yet.
            self.velocity = Vec2::ZERO;
            return arrivals.add_obstacle(Body {
                stance: Stance::Firm,
                is_steered: false,
                ..self.body(agent)
            });
        }
        self.is_in_crowd = self.is_in_crowd && !has_map_changed || !self.escape(step);
        if self.is_in_crowd && self.is_tile_locked() {
            arrivals.add_obstacle(self.body(agent));
        } else if self.is_in_crowd {
            *wish = self.wish(agent, step);
            arrivals.add(self.body(agent), wish.top_speed);
        }
    }
}

/// The agents of one batch that are awake.
#[inline]
fn awake_in(batch: usize, awake: &FixedBitSet) -> impl Iterator<Item = usize> {
    const BITS: usize = Block::BITS as usize;
    let words = awake.as_slice().iter().enumerate().skip(batch * BATCH / BITS).take(BATCH / BITS);
    words.flat_map(|(index, &word)| {
        let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
        rests
            .take_while(|&rest| rest != 0)
            .map(move |rest| index * BITS + rest.trailing_zeros() as usize)
    })
}
