//! One tick of all the agents on a map.

use std::iter::repeat_with;

use super::{NavWorld, QueueClass, gather::enter_ahead, sleep::is_drowsy};
use crate::{
    agent::{
        AHEAD, AgentId, ClusterSlot, Input, PlanRequest, SlotChange, StepReport, Summary, Visit,
    },
    crowd::BATCH,
    locomotion::{Tick, free},
    util::{in_parallel, prefetch},
};

/// What the work on one batch of agents leaves for the world, which takes the batches in order.
#[derive(Debug, Default)]
pub(super) struct Task {
    /// The agents that take part in this tick.
    pub(super) awake: Vec<AgentId>,
    pub(super) tile_locked: Vec<AgentId>,
    /// The agents that yield, or are tile-locked and have been changed.
    pub(super) serial: Vec<AgentId>,
    pub(super) drowsy: Vec<AgentId>,
    /// Each with the priority of the agent's order.
    to_plan: Vec<(AgentId, QueueClass, i8)>,
    requests: Vec<(AgentId, PlanRequest, i8)>,
    slot_changes: Vec<SlotChange>,
}

impl Task {
    /// All the lists are empty between ticks.
    pub(super) fn reserve(&mut self, agents: usize) {
        [&mut self.awake, &mut self.serial, &mut self.drowsy]
            .into_iter()
            .for_each(|list| list.reserve(agents));
        self.to_plan.reserve(agents);
        self.requests.reserve(agents);
        self.slot_changes.reserve(agents);
    }
}

impl NavWorld {
    /// Moves all agents on by `seconds`, which is more than zero.
    pub(crate) fn tick(&mut self, seconds: f32) {
        self.ticks = self.ticks.wrapping_add(1);
        self.map.count_step();
        self.crowd.reserve(self.attachments.len());
        self.wake_for_openings();
        if self.is_bedtime(0) {
            self.put_drowsy_to_sleep();
        }
        self.gather_bodies(seconds);
        self.prepare_serially();
        self.choose_moves(seconds);
        self.make_moves(seconds);
        self.wake_listed();
        self.finish_tasks();
        (self.last_tick_revision, self.last_tick_seconds) = (self.edits.revisions.latest, seconds);
    }

    fn choose_moves(&mut self, seconds: f32) {
        self.traffic.agents.clear();
        self.tasks.iter_mut().for_each(|task| self.traffic.agents.append(&mut task.tile_locked));
        let tick = Tick::new(&self.map, &self.clusters, seconds, self.ticks);
        self.listed.extend(self.traffic.step(
            &mut self.agents,
            &self.obstacles,
            &self.awake,
            &tick,
        ));

        let obstacles = self.obstacles.iter().enumerate();
        self.crowd.set_obstacles(obstacles.map(|(number, obstacle)| obstacle.body(number)));
        self.crowd.steer(&self.batches, &self.map, seconds, |id| self.listed.push(id));
    }

    /// The one pass over all of each agent: it moves, takes stock, and prepares for the next tick.
    fn make_moves(&mut self, seconds: f32) {
        let (tick, is_bedtime_next) =
            (Tick::new(&self.map, &self.clusters, seconds, self.ticks), self.is_bedtime(1));
        let (next_tick, edits) = (tick.next(), &self.edits);
        let steppers = self.traffic.steppers.chunks_mut(BATCH).chain(repeat_with(Default::default));
        let batches = self.agents.batches_mut().iter_mut().zip(&mut self.batches);
        let batches = self
            .tasks
            .iter_mut()
            .zip(batches.zip(steppers.zip(self.attachments.chunks_mut(BATCH))));
        let batches = batches.filter(|(task, _)| !task.awake.is_empty());
        in_parallel(batches, |(task, ((batch, bodies), (steppers, attachments)))| {
            for (index, &id) in task.awake.iter().enumerate() {
                if let Some(&next) = task.awake.get(index + AHEAD) {
                    prefetch(&batch.agents[next % BATCH]);
                    self.crowd.steering(next).into_iter().for_each(prefetch);
                }
                let (Some(agent), attached) =
                    (&mut batch.agents[id % BATCH], &mut attachments[id % BATCH])
                else {
                    continue;
                };
                let (cells, priority, was_settled) =
                    (tick.cells(agent), agent.order().priority, agent.is_settled());
                let mut report = StepReport::default();
                if agent.motion.is_in_crowd {
                    if agent.is_tile_locked() {
                        report = steppers[id % BATCH].step(agent, &tick);
                    } else if let Some(steering) = self.crowd.steering(id) {
                        report = free::step(agent, id, steering, &tick);
                    }
                    let cluster_radius =
                        if report.meets_cluster { tick.clusters.radius(agent.key()) } else { 0.0 };
                    if let Some(request) =
                        agent.apply(Input::Stepped(&report, cluster_radius), cells)
                    {
                        task.requests.push((id, request, priority));
                    }
                }
                agent.note_status();
                if let Some(behavior) =
                    attached.behavior.as_mut().filter(|_| agent.motion.is_in_crowd)
                {
                    let has_settled =
                        !was_settled && agent.is_settled() && agent.visit() == Visit::First;
                    behavior.update(
                        agent,
                        (report.seconds, has_settled),
                        edits.revisions.latest,
                        cells,
                    );
                }

                task.slot_changes.extend(ClusterSlot::update(&mut attached.slot, agent));
                if let Some(class) = attached.queue_class(agent, edits) {
                    task.to_plan.push((id, class, priority));
                }
                if is_bedtime_next && is_drowsy(agent, attached, &report, (tick.map, edits)) {
                    task.drowsy.push(id);
                }
                if agent.is_tile_locked() {
                    steppers[id % BATCH].prepare(agent, cells);
                }
                let presence = enter_ahead(agent, id, &next_tick, bodies);
                let summary = Summary { presence, ..attached.summary(agent) };
                batch.set_summary(id, summary);
            }
        });
    }

    fn finish_tasks(&mut self) {
        for number in 0..self.tasks.len() {
            let Task { to_plan, requests, .. } = &mut self.tasks[number];
            requests
                .drain(..)
                .for_each(|(id, request, priority)| self.queue.push_request(id, request, priority));
            to_plan
                .drain(..)
                .for_each(|(id, class, priority)| self.queue.push(id, class, priority));
            while let Some(change) = self.tasks[number].slot_changes.pop() {
                self.change_slot(change);
            }
        }
    }
}
