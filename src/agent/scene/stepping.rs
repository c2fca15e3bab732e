//! One step of everyone on a map.

use std::iter::repeat_with;

use bevy::math::Vec2;
use fixedbitset::Block;

use super::Scene;
use crate::{
    agent::{
        Summary, Walker,
        gatherings::Gatherings,
        queue::Lane,
        step::{FORESIGHT, Step},
        walker::Phase,
    },
    crowd::{BATCH, Body, BodyId, Presence, Roll, Stance, prefetch},
    tasks::in_parallel,
};

/// An agent is fetched this many before its turn.
pub(super) const AHEAD: usize = 6;
const BITS: usize = Block::BITS as usize;

/// What the work on one batch of agents leaves for the scene, which takes the batches in order.
#[derive(Debug, Default)]
pub(super) struct Task {
    gatherings: Gatherings,
    /// Those that take part in this step.
    awake: Vec<usize>,
    tile_locked: Vec<usize>,
    /// Those that wait in a siding, or are tile-locked and have been changed.
    to_see_to: Vec<usize>,
    to_plan: Vec<(usize, Lane, i8)>,
    pub(super) drowsy: Vec<usize>,
}

impl Scene {
    /// Moves everyone on by `seconds`, which is more than zero.
    pub(crate) fn step(&mut self, seconds: f32) {
        self.steps = self.steps.wrapping_add(1);
        self.crowd.make_room(self.room);
        self.wake_for_openings();
        self.call_up_queues();
        self.put_drowsy_to_sleep();
        self.gatherings.commit();
        self.tasks.iter_mut().for_each(|task| self.gatherings.lend(&mut task.gatherings));
        self.call_rolls(seconds);
        self.see_to_exceptions(seconds);
        self.choose_moves(seconds);
        self.make_moves(seconds);
        self.tasks.iter_mut().for_each(|task| self.gatherings.take_back(&mut task.gatherings));
        self.wake_listed();
        (self.last_step_revision, self.last_step_seconds) = (self.edits.revision, seconds);
    }

    /// Hands each agent that is awake to the crowd. Most were prepared by the last step.
    fn call_rolls(&mut self, seconds: f32) {
        let has_map_changed = self.last_step_revision != self.edits.revision;
        let is_foreseen = !has_map_changed && seconds <= FORESIGHT * self.last_step_seconds;
        self.rolls.iter_mut().for_each(Roll::begin_step);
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
                if let Some(summary) = &batch.summaries[agent % BATCH]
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
    fn see_to_exceptions(&mut self, seconds: f32) {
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
                self.traffic.make_room(self.room);
                self.traffic.steppers[agent].prepare(walker, &self.map.chart(walker.chart).cells);
            }
        }
    }

    fn choose_moves(&mut self, seconds: f32) {
        self.traffic.agents.clear();
        self.tasks.iter_mut().for_each(|task| self.traffic.agents.append(&mut task.tile_locked));
        let step = Step::new(&self.map, &mut self.gatherings, seconds, self.steps);
        let roused = self.traffic.step(&mut self.walkers, &self.obstacles, &self.awake, &step);
        self.listed.extend(roused);

        let obstacles = self.obstacles.iter().enumerate();
        self.crowd.set_obstacles(obstacles.map(|(number, obstacle)| obstacle.body(number)));
        self.crowd.steer(&self.rolls, &self.map, seconds, |agent| self.listed.push(agent));
    }

    /// The one pass over all of each agent: it moves, takes stock, and prepares for the next step.
    fn make_moves(&mut self, seconds: f32) {
        let (revision, is_bedtime) = (self.edits.revision, self.is_bedtime_next());
        let steppers = self.traffic.steppers.chunks_mut(BATCH).chain(repeat_with(Default::default));
        let batches = self.walkers.batches_mut().iter_mut().zip(&mut self.rolls);
        let batches = self.tasks.iter_mut().zip(batches.zip(steppers));
        let batches = batches.filter(|(task, _)| !task.awake.is_empty());
        in_parallel(batches, |(task, ((batch, roll), steppers))| {
            let mut step = Step::new(&self.map, &mut task.gatherings, seconds, self.steps);
            task.to_plan.reserve(batch.walkers.capacity());
            for (index, &agent) in task.awake.iter().enumerate() {
                if let Some(&next) = task.awake.get(index + AHEAD) {
                    prefetch(&batch.walkers[next % BATCH]);
                    self.crowd.steering(next).into_iter().for_each(prefetch);
                }
                let Some(walker) = &mut batch.walkers[agent % BATCH] else { continue };
                let lane = match walker.traits.neighbours {
                    _ if !walker.is_in_crowd => None,
                    None => self.crowd.steering(agent).and_then(
                        #[inline(always)]
                        |steering| walker.step(agent, steering, &mut step),
                    ),
                    Some(_) => walker.after_steps(&steppers[agent % BATCH], &mut step),
                };
                if walker.errand.is_some() && walker.is_in_crowd {
                    walker.run_errand(revision, &mut step);
                }
                if let Some(lane) = lane.or_else(|| walker.need(revision)) {
                    task.to_plan.push((agent, lane, walker.order.priority));
                }
                if is_bedtime && walker.may_sleep(revision, &self.map) {
                    task.drowsy.push(agent);
                }
                if walker.is_tile_locked() {
                    steppers[agent % BATCH].prepare(walker, step.cells(walker));
                }
                let presence = walker.prepare(agent, &step.next(), roll);
                batch.summaries[agent % BATCH] = Some(Summary { presence, ..walker.summary() });
            }
        });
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
    /// `None` if it is in a wall, and no part of the crowd.
    fn join_crowd(
        &mut self,
        agent: usize,
        has_map_changed: bool,
        step: &mut Step,
        roll: &mut Roll,
    ) -> Option<Presence> {
        if !self.is_in_crowd && !step.map.is_read(self.chart) {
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
    fn prepare(&self, agent: usize, next: &Step, roll: &mut Roll) -> Option<Presence> {
        if !self.is_in_crowd || matches!(self.phase, Phase::Aside(_)) {
            return None;
        }
        let presence = self.enter(agent, next, roll);
        // How much it must brake depends on the length of the step.
        let is_braking = |speed: f32| speed > 0.0 && speed < presence.top_speed;
        (self.is_tile_locked() || !is_braking(roll.wish(agent).speed)).then_some(presence)
    }

    #[inline(always)]
    fn enter(&self, agent: usize, step: &Step, roll: &mut Roll) -> Presence {
        *roll.body(agent) = self.body(agent);
        if self.is_tile_locked() {
            return Presence::of_obstacle(roll.body(agent));
        }
        *roll.wish(agent) = self.wish(agent, step);
        Presence { radius: self.traits.radius, top_speed: self.traits.top_speed() }
    }
}

/// Lists the bits that are set in `words`, whose first bit has the number `first`.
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
