//! Spends each frame's budget: on the maps' indexes, and on the agents that wait for a route.

mod choice;
mod detour;
mod escape;
mod fields;
mod floors;
mod job;
mod obstruction;
mod plan;
mod rates;
mod record;
mod scouts;
mod siding;
mod tours;

use std::task::{Poll, ready};

use fields::Fields;
use floors::Floors;
use job::Job;
use rates::Rates;
use record::Record;
use scouts::Scouts;

use super::{SceneId, Scenes, queue::Lane};
use crate::{
    machine::prefetch,
    route::{Contest, SearchArena},
    search::Budget,
};

/// What jobs work with: the one arena, and what is kept beside it.
#[derive(Debug, Default)]
struct Tools {
    arena: SearchArena,
    fields: Fields,
    /// Those of the arena's tour.
    floors: Floors,
    contest: Contest,
    record: Record,
    scouts: Scouts,
}

/// The work that is paused, and whose turn it is.
#[derive(Debug, Default)]
pub(crate) struct Planner {
    tools: Tools,
    job: Option<Job>,
    /// A long plan that a detour has interrupted.
    set_aside: Option<Job>,
    /// Whether the current job has had its turn since it was last interrupted.
    can_interrupt: bool,
    /// Where the round of the scenes goes on, for repairs and for jobs.
    repair_turn: usize,
    job_turn: usize,
    scenes: Vec<SceneId>,
}

impl Planner {
    /// Does about `units` of work, if there is so much to do, and returns how much it did.
    /// `seconds` of game time have passed.
    pub(crate) fn run(&mut self, scenes: &mut Scenes, units: u32, seconds: f32) -> u64 {
        self.tools.fields.now += f64::from(seconds);
        self.tools.record.begin_run();
        share_edits(scenes);
        scenes.values_mut().for_each(|scene| scene.gatherings.commit());
        self.scenes.clear();
        self.scenes.extend(scenes.keys());
        let mut budget = Budget::new(units);
        _ = self.spend(scenes, units, &mut budget);
        self.tools.scouts.forget();
        (i64::from(units) - budget.left()) as u64
    }

    pub(crate) fn record(&self) -> &Record {
        &self.tools.record
    }

    #[cfg(feature = "debug")]
    pub(crate) fn record_mut(&mut self) -> &mut Record {
        &mut self.tools.record
    }

    fn spend(&mut self, scenes: &mut Scenes, units: u32, budget: &mut Budget) -> Poll<()> {
        let Rates { jobs, indexes } = Rates::of(scenes);
        // A paused job finishes first, since the index must hold still under it.
        self.let_detour_in(scenes);
        ready!(budget.at_rate(jobs, |budget| self.finish_jobs(scenes, budget)));

        // Repairs come before plans, which are better for them, but can't starve them.
        let is_waited_for = scenes
            .values()
            .any(|scene| scene.map.plain().index.is_built() && !scene.queue.is_empty());
        self.keep_up(
            scenes,
            [if is_waited_for { units - units / 4 } else { units }, units / 16],
            indexes,
            budget,
        );
        for map in scenes.values().map(|scene| &scene.map) {
            for chart in map.charts().map(|chart| map.chart(chart)) {
                if chart.index.is_built() {
                    ready!(self.tools.arena.make_room(chart, budget));
                }
            }
        }
        ready!(budget.at_rate(jobs, |budget| self.serve(scenes, budget)));
        self.keep_up(scenes, [units, units.div_ceil(16)], indexes, budget);
        Poll::Ready(())
    }

    /// Spends up to so many units on repairing the indexes, and on sharpening them.
    fn keep_up(&mut self, scenes: &mut Scenes, units: [u32; 2], rate: f64, budget: &mut Budget) {
        budget.share(units[0], |budget| budget.at_rate(rate, |budget| self.repair(scenes, budget)));
        budget.share(units[1], |budget| budget.at_rate(rate, |budget| refresh(scenes, budget)));
    }

    fn serve(&mut self, scenes: &mut Scenes, budget: &mut Budget) -> Poll<()> {
        // The debug view reads a search from the one arena.
        if self.tools.record.watch.is_none() {
            self.tools.scouts.send(scenes, &self.tools.fields, budget);
        }
        while let Some(job) = self.next_job(scenes) {
            self.job = Some(job);
            ready!(self.finish_jobs(scenes, budget));
        }
        Poll::Ready(())
    }

    fn repair(&mut self, scenes: &mut Scenes, budget: &mut Budget) {
        self.repair_turn = self.repair_turn.wrapping_add(1);
        for index in 0..self.scenes.len() {
            let scene = self.scenes[self.repair_turn.wrapping_add(index) % self.scenes.len()];
            let map = &mut scenes[scene].map;
            // The default chart comes first until it is built, and then they take turns.
            let turn =
                if map.plain().index.is_built() { self.repair_turn / self.scenes.len() } else { 0 };
            let first = turn % map.charts().count();
            for chart in map.charts().skip(first).chain(map.charts().take(first)) {
                _ = map.repair(chart, budget);
            }
        }
    }

    fn next_job(&mut self, scenes: &mut Scenes) -> Option<Job> {
        (0..self.scenes.len()).find_map(|_| {
            self.job_turn = (self.job_turn + 1) % self.scenes.len();
            let (id, scene) = (self.scenes[self.job_turn], &mut scenes[self.scenes[self.job_turn]]);
            let (agent, lane) = scene.map.plain().index.is_built().then(|| scene.queue.pop())??;
            // Agents ask again in no order, so each would wait for its record, and then for its route.
            let mut next = scene.queue.agents(lane);
            if let Some(walker) = next.next().and_then(|next| scene.walkers.get(next)) {
                walker.route.corners_from_end().first().inspect(|&corner| prefetch(corner));
            }
            next.next().inspect(|&next| scene.walkers.prefetch(next));
            Some(Job::new(id, agent, lane))
        })
    }

    /// An agent that is held up need not wait for the end of a plan that takes many frames.
    fn let_detour_in(&mut self, scenes: &mut Scenes) {
        if let Some(job) = &self.job
            && self.can_interrupt
            && job.lane != Lane::Detour
            && let Some(agent) =
                scenes.get_mut(job.scene).and_then(|scene| scene.queue.pop_from(Lane::Detour))
        {
            self.set_aside = self.job.replace(Job::new(job.scene, agent, Lane::Detour));
            self.can_interrupt = false;
            self.tools.arena.mark();
        }
    }

    fn finish_jobs(&mut self, scenes: &mut Scenes, budget: &mut Budget) -> Poll<()> {
        while let Some(job) = &mut self.job {
            ready!(budget.poll());
            self.can_interrupt = self.set_aside.is_none();
            ready!(job.advance(scenes, &mut self.tools, budget));
            self.job = self.set_aside.take().inspect(|_| self.tools.arena.release());
        }
        Poll::Ready(())
    }
}

fn refresh(scenes: &mut Scenes, budget: &mut Budget) {
    for scene in scenes.values_mut() {
        scene.map.charts().for_each(|chart| scene.map.chart_mut(chart).index.refresh(budget));
    }
}

/// An edit on one floor may open or cut the way of an agent on another that has stairs.
fn share_edits(scenes: &mut Scenes) {
    let all: u64 = scenes.values().map(|scene| scene.edits.own()).sum();
    for scene in scenes.values_mut().filter(|scene| scene.has_stairs) {
        scene.edits.note_others(all - scene.edits.own());
    }
}
