//! Searching on other threads for the agents that are next in line.
//!
//! Jobs still run one after another. Where a worker has made the very search that a job requests for, the job
//! takes that result and pays the same work for it. So threads change nothing but the time.

use std::{
    ops::Range,
    task::{Poll, ready},
};

use bevy::math::Vec2;

use super::{
    flow_fields::{FieldKey, FlowFields},
    plan::{Staleness, first_query, staleness},
};
use crate::{
    agent::{Repath, WorldId},
    path::{PathError, PathQuery, PathResult, SearchArena},
    search::Budget,
    util::{in_parallel, threads},
    world::{NavWorld, NavWorlds, QueueClass},
};

/// Each worker has an arena of its own.
const MOST_WORKERS: usize = 8;
/// A shorter queue is done before the threads are awake.
const LONG_LINE: usize = 32;
const AGENT_WORK: usize = 150;

#[derive(Debug)]
struct Report {
    agent_id: usize,
    query: PathQuery,
    result: Result<PathResult, PathError>,
    corners: Range<usize>,
    work: usize,
}

#[derive(Debug, Default)]
struct Worker {
    arena: SearchArena,
    /// In order of their agents.
    reports: Vec<Report>,
    corners: Vec<Vec2>,
}

#[derive(Debug, Default)]
pub(super) struct SpeculativeWorkers {
    all: Vec<Worker>,
    /// Where their reports are from, while those hold.
    world: Option<WorldId>,
}

impl SpeculativeWorkers {
    /// Makes about as many searches as `budget` will pay for. Their reports hold until a map changes.
    pub(super) fn send(&mut self, worlds: &NavWorlds, flow_fields: &FlowFields, budget: &Budget) {
        let count = threads().min(MOST_WORKERS);
        let busiest = worlds.iter().max_by_key(|(_, world)| world.queue.total());
        let Some((id, world)) =
            busiest.filter(|(_, world)| count > 1 && world.queue.total() >= LONG_LINE)
        else {
            return;
        };
        self.all.resize_with(count, Worker::default);
        self.world = Some(id);
        let share = (budget.left().max(0) / count as i64) as u32;
        in_parallel(self.all.iter_mut().enumerate(), |(first, worker)| {
            // The first class gets nearly all the work while it has anyone in it.
            let urgent = world.queue.agents(QueueClass::Urgent);
            let line = urgent.chain(world.queue.agents(QueueClass::Routine)).enumerate();
            worker.reports.clear();
            worker.corners.clear();
            _ = worker.go(
                line.skip(first).step_by(count),
                (id, world),
                flow_fields,
                &mut Budget::new(share),
            );
            worker.reports.sort_unstable_by_key(|report| report.agent_id);
        });
    }

    pub(super) fn forget(&mut self) {
        self.world = None;
    }

    /// The result, the path and the work of a search, if that is known and `budget` would not pause it.
    pub(super) fn report(
        &self,
        (world, agent_id): (WorldId, usize),
        query: &PathQuery,
        budget: &Budget,
    ) -> Option<(Result<PathResult, PathError>, &[Vec2], usize)> {
        self.all.iter().filter(|_| self.world == Some(world)).find_map(|worker| {
            let number =
                worker.reports.binary_search_by_key(&agent_id, |report| report.agent_id).ok()?;
            let report = &worker.reports[number];
            (report.query == *query && (report.work as i64) < budget.left())
                .then(|| (report.result, &worker.corners[report.corners.clone()], report.work))
        })
    }
}

impl Worker {
    /// `line` has agents with their places in it.
    fn go(
        &mut self,
        line: impl Iterator<Item = (usize, usize)>,
        (id, world): (WorldId, &NavWorld),
        flow_fields: &FlowFields,
        budget: &mut Budget,
    ) -> Poll<()> {
        for (place, agent_id) in line {
            ready!(budget.poll());
            budget.spend(AGENT_WORK);
            let Some(agent) = world.agents().get(agent_id) else { continue };
            let profile_map = world.map.profile_map(agent.class());
            let plans_alone = profile_map.index.is_built()
                && agent.repath(world.edits.revisions) != Repath::Keep
                && !world.wants_choice(agent_id)
                && !agent.is_escaping()
                && !flow_fields.has(FieldKey::of(agent, id))
                && matches!(staleness(agent, world, budget), Staleness::Sure);
            if plans_alone {
                ready!(self.arena.reserve(profile_map, budget));
                let query = first_query(
                    agent,
                    world.queue.len(QueueClass::Urgent).saturating_sub(place + 1),
                );
                let (mut work, first) = (0, self.corners.len());
                self.arena.begin(query);
                let result = ready!(
                    budget.metered(&mut work, |budget| self.arena.advance(profile_map, budget))
                );
                self.corners.extend_from_slice(self.arena.corners());
                let (corners, work) = (first..self.corners.len(), work as usize);
                self.reports.push(Report { agent_id, query, result, corners, work });
            }
        }
        Poll::Ready(())
    }
}
