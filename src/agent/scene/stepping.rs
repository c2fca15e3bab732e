//! One step of everyone on a map.

use std::iter::repeat_with;

use super::NavWorld;
use crate::{
    agent::{Summary, Walker, gatherings::Gatherings, queue::Lane, step::Step, walkers::AHEAD},
    crowd::BATCH,
    util::{in_parallel, prefetch},
};

/// What the work on one batch of agents leaves for the scene, which takes the batches in order.
#[derive(Debug, Default)]
pub(super) struct Task {
    pub(super) gatherings: Gatherings,
    /// Those that take part in this step.
    pub(super) awake: Vec<usize>,
    pub(super) tile_locked: Vec<usize>,
    /// Those that wait in a siding, or are tile-locked and have been changed.
    pub(super) to_see_to: Vec<usize>,
    to_plan: Vec<(usize, Lane, i8)>,
    pub(super) drowsy: Vec<usize>,
}

impl NavWorld {
    /// Moves everyone on by `seconds`, which is more than zero.
    pub(crate) fn step(&mut self, seconds: f32) {
        self.steps = self.steps.wrapping_add(1);
        self.map.count_step();
        self.crowd.reserve(self.room);
        self.wake_for_openings();
        self.gatherings.commit();
        self.call_up_queues();
        self.put_drowsy_to_sleep();
        self.tasks.iter_mut().for_each(|task| self.gatherings.lend(&mut task.gatherings));
        self.call_rolls(seconds);
        self.see_to_exceptions(seconds);
        self.choose_moves(seconds);
        self.make_moves(seconds);
        self.tasks.iter_mut().for_each(|task| self.gatherings.take_back(&mut task.gatherings));
        self.wake_listed();
        (self.last_step_revision, self.last_step_seconds) = (self.edits.revision, seconds);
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
            task.to_plan.reserve(2 * batch.walkers.capacity());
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
                // A search for room that is asked for in every step must not keep it from a route.
                for lane in lane.into_iter().chain(walker.need(revision)) {
                    task.to_plan.push((agent, lane, walker.order.priority));
                }
                if is_bedtime && walker.may_sleep(revision, &self.map) {
                    task.drowsy.push(agent);
                }
                if walker.is_tile_locked() {
                    steppers[agent % BATCH].prepare(walker, step.cells(walker));
                }
                let presence = walker.prepare(agent, &step.next(), roll);
                let summary = Summary { presence, ..walker.summary() };
                batch.set_summary(agent, summary);
            }
        });
        for (agent, lane, priority) in self.tasks.iter_mut().flat_map(|task| task.to_plan.drain(..))
        {
            self.queue.push(agent, lane, priority);
        }
    }

    /// Lets those that wait behind others close up, once one has left their goal.
    fn call_up_queues(&mut self) {
        let vacated = &mut self.gatherings.vacated;
        if vacated.is_empty() {
            return;
        }
        vacated.sort_unstable();
        let is_called = |walker: &Walker| walker.seat.is_some_and(|seat| seat.queues_at(vacated));
        self.listed.extend(
            self.walkers.iter().filter(|(_, walker)| is_called(walker)).map(|(agent, _)| agent),
        );
        vacated.clear();
        while let Some(agent) = self.listed.pop() {
            self.walkers[agent].get_up(&mut self.gatherings);
            self.attend_to(agent);
        }
        self.gatherings.commit();
    }
}
