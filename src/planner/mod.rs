//! Spends each frame's budget: on the maps' indexes, and on the agents that wait for a route.
//!
//! The work of a job only reads agents. `job.rs` hands its result to the world.

mod choice;
mod detour;
mod escape;
mod flow_fields;
mod job;
mod link_search;
mod linked_maps;
mod log;
mod obstruction;
mod plan;
mod rates;
mod workers;
mod yielding;

use std::task::{Poll, ready};

use bevy::{ecs::resource::Resource, math::Vec2};

use flow_fields::FlowFields;
use job::Job;
use linked_maps::LinkedMaps;
use log::SearchLog;
use rates::Rates;
use workers::SpeculativeWorkers;

use crate::{
    agent::WorldId,
    map::ProfileMap,
    path::{LinkSearch, NearestGoalSearch, SearchArena},
    search::Budget,
    util::prefetch,
    world::{NavWorlds, QueueClass},
};

/// What jobs work with: the one arena, and what is kept beside it.
#[derive(Debug, Default)]
struct Tools {
    arena: SearchArena,
    flow_fields: FlowFields,
    /// The maps of the arena's link search.
    linked_maps: LinkedMaps,
    /// The link search of the plan that a detour has interrupted.
    set_aside: (LinkSearch, LinkedMaps),
    nearest_goal: NearestGoalSearch,
    /// The cells round an agent, with bodies as walls, for detours and yield spots.
    overlay: ProfileMap,
    /// The corners of a way out of a wall.
    escape: Vec<Vec2>,
    log: SearchLog,
    workers: SpeculativeWorkers,
}

/// The work that is paused, and whose turn it is.
#[derive(Resource, Debug, Default)]
pub(crate) struct Planner {
    tools: Tools,
    job: Option<Job>,
    /// A long plan that a detour has interrupted.
    set_aside: Option<Job>,
    /// Whether the current job has had its turn since it was last interrupted.
    can_interrupt: bool,
    /// Where the round of the worlds goes on, for repairs and for jobs.
    repair_turn: usize,
    job_turn: usize,
    worlds: Vec<WorldId>,
}

impl Planner {
    /// Does about `units` of work, if there is so much to do, and returns how much it did.
    /// `seconds` of game time have passed.
    pub(crate) fn run(&mut self, worlds: &mut NavWorlds, units: u32, seconds: f32) -> u64 {
        self.tools.flow_fields.now += f64::from(seconds);
        self.tools.log.begin_run();
        share_edits(worlds);
        self.worlds.clear();
        self.worlds.extend(worlds.keys());
        let mut budget = Budget::new(units);
        _ = self.spend(worlds, units, &mut budget);
        self.tools.workers.forget();
        (i64::from(units) - budget.left()) as u64
    }

    pub(crate) fn log(&self) -> &SearchLog {
        &self.tools.log
    }

    #[cfg(feature = "debug")]
    pub(crate) fn log_mut(&mut self) -> &mut SearchLog {
        &mut self.tools.log
    }

    fn spend(&mut self, worlds: &mut NavWorlds, units: u32, budget: &mut Budget) -> Poll<()> {
        let Rates { jobs, indexes } = Rates::of(worlds);
        // A paused job finishes first, since the index must hold still under it.
        self.let_detour_in(worlds);
        ready!(budget.at_rate(jobs, |budget| self.finish_jobs(worlds, budget)));

        // Repairs come before plans, which are better for them, but can't starve them.
        let is_waited_for = worlds
            .values()
            .any(|world| world.map.plain().index.is_built() && !world.queue.is_empty());
        self.keep_up(
            worlds,
            [if is_waited_for { units - units / 4 } else { units }, units / 16],
            indexes,
            budget,
        );
        for map in worlds.values().map(|world| &world.map) {
            for profile_map in map.profile_maps().map(|profile_map| map.profile_map(profile_map)) {
                if profile_map.index.is_built() {
                    ready!(self.tools.arena.reserve(profile_map, budget));
                }
            }
        }
        ready!(budget.at_rate(jobs, |budget| self.serve(worlds, budget)));
        self.keep_up(worlds, [units, units.div_ceil(16)], indexes, budget);
        Poll::Ready(())
    }

    /// Spends up to so many units on repairing the indexes, and on sharpening them.
    fn keep_up(&mut self, worlds: &mut NavWorlds, units: [u32; 2], rate: f64, budget: &mut Budget) {
        budget.share(units[0], |budget| budget.at_rate(rate, |budget| self.repair(worlds, budget)));
        budget.share(units[1], |budget| budget.at_rate(rate, |budget| refresh(worlds, budget)));
    }

    fn serve(&mut self, worlds: &mut NavWorlds, budget: &mut Budget) -> Poll<()> {
        // The debug view reads a search from the one arena.
        if self.tools.log.watch.is_none() {
            self.tools.workers.send(worlds, &self.tools.flow_fields, budget);
        }
        while let Some(job) = self.next_job(worlds) {
            self.job = Some(job);
            ready!(self.finish_jobs(worlds, budget));
        }
        Poll::Ready(())
    }

    fn repair(&mut self, worlds: &mut NavWorlds, budget: &mut Budget) {
        self.repair_turn = self.repair_turn.wrapping_add(1);
        for index in 0..self.worlds.len() {
            let world = self.worlds[self.repair_turn.wrapping_add(index) % self.worlds.len()];
            let map = &mut worlds[world].map;
            // The default profile map comes first until it is built, and then they take turns.
            let turn =
                if map.plain().index.is_built() { self.repair_turn / self.worlds.len() } else { 0 };
            let first = turn % map.profile_maps().count();
            for profile_map in map.profile_maps().skip(first).chain(map.profile_maps().take(first))
            {
                _ = map.repair(profile_map, budget);
            }
        }
    }

    fn next_job(&mut self, worlds: &mut NavWorlds) -> Option<Job> {
        (0..self.worlds.len()).find_map(|_| {
            self.job_turn = (self.job_turn + 1) % self.worlds.len();
            let (id, world) = (self.worlds[self.job_turn], &mut worlds[self.worlds[self.job_turn]]);
            let (agent_id, class) =
                world.map.plain().index.is_built().then(|| world.queue.pop())??;
            // Agents query again in no order, so each would wait for its log, and then for its route.
            let mut next = world.queue.agents(class);
            if let Some(agent) = next.next().and_then(|next| world.agents().get(next)) {
                agent.route.corners_from_end().first().inspect(|&corner| prefetch(corner));
            }
            next.next().inspect(|&next| world.agents().prefetch(next));
            Some(Job::new(id, agent_id, class))
        })
    }

    /// An agent that is held up need not wait for the end of a plan that takes many frames.
    fn let_detour_in(&mut self, worlds: &mut NavWorlds) {
        if let Some(job) = &self.job
            && self.can_interrupt
            && job.class != QueueClass::Detour
            && let Some(agent_id) =
                worlds.get_mut(job.world).and_then(|world| world.queue.pop_from(QueueClass::Detour))
        {
            self.set_aside = self.job.replace(Job::new(job.world, agent_id, QueueClass::Detour));
            self.can_interrupt = false;
            self.tools.arena.mark();
            self.tools.swap_link_searches();
        }
    }

    fn finish_jobs(&mut self, worlds: &mut NavWorlds, budget: &mut Budget) -> Poll<()> {
        while let Some(job) = &mut self.job {
            ready!(budget.poll());
            self.can_interrupt = self.set_aside.is_none();
            ready!(job.advance(worlds, &mut self.tools, budget));
            self.job = self.set_aside.take().inspect(|_| {
                self.tools.arena.release();
                self.tools.swap_link_searches();
            });
        }
        Poll::Ready(())
    }
}

fn refresh(worlds: &mut NavWorlds, budget: &mut Budget) {
    for world in worlds.values_mut() {
        world
            .map
            .profile_maps()
            .for_each(|profile_map| world.map.profile_map_mut(profile_map).index.refresh(budget));
    }
}

/// An edit on one floor may open or cut the way of an agent on another that has stairs.
fn share_edits(worlds: &mut NavWorlds) {
    let all: u64 = worlds.values().map(|world| world.edits.own()).sum();
    for world in worlds.values_mut().filter(|world| world.has_stairs) {
        world.edits.note_others(all - world.edits.own());
    }
}
