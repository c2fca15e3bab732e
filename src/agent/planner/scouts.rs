//! Searching on other threads for the agents that are next in line.
//!
//! Jobs still run one after another. Where a scout has made the very trip that a job asks for, the job
//! takes that result and pays the same work for it. So threads change nothing but the time.

use std::{
    ops::Range,
    task::{Poll, ready},
};

use bevy::math::Vec2;

use super::{
    fields::{Fields, Topic},
    plan::{Concern, concern, first_ask},
};
use crate::{
    agent::{NavWorld, NavWorlds, WorldId, queue::Lane},
    path::{PathError, PathQuery, PathResult, SearchArena},
    search::Budget,
    util::{in_parallel, threads},
};

/// Each has an arena of its own.
const MOST_SCOUTS: usize = 8;
/// A shorter line is done before the threads are awake.
const LONG_LINE: usize = 32;
const AGENT_WORK: usize = 150;

#[derive(Debug)]
struct Report {
    agent: usize,
    ask: PathQuery,
    result: Result<PathResult, PathError>,
    corners: Range<usize>,
    work: usize,
}

#[derive(Debug, Default)]
struct Scout {
    arena: SearchArena,
    /// In order of their agents.
    reports: Vec<Report>,
    corners: Vec<Vec2>,
}

#[derive(Debug, Default)]
pub(super) struct Scouts {
    all: Vec<Scout>,
    /// Where their reports are from, while those hold.
    scene: Option<WorldId>,
}

impl Scouts {
    /// Makes about as many trips as `budget` will pay for. Their reports hold until a map changes.
    pub(super) fn send(&mut self, worlds: &NavWorlds, fields: &Fields, budget: &Budget) {
        let count = threads().min(MOST_SCOUTS);
        let busiest = worlds.iter().max_by_key(|(_, scene)| scene.queue.total());
        let Some((id, scene)) =
            busiest.filter(|(_, scene)| count > 1 && scene.queue.total() >= LONG_LINE)
        else {
            return;
        };
        self.all.resize_with(count, Scout::default);
        self.scene = Some(id);
        let share = (budget.left().max(0) / count as i64) as u32;
        in_parallel(self.all.iter_mut().enumerate(), |(first, scout)| {
            // The first lane gets nearly all the work while it has anyone in it.
            let urgent = scene.queue.agents(Lane::Urgent);
            let line = urgent.chain(scene.queue.agents(Lane::Routine)).enumerate();
            scout.reports.clear();
            scout.corners.clear();
            _ = scout.go(
                line.skip(first).step_by(count),
                (id, scene),
                fields,
                &mut Budget::new(share),
            );
            scout.reports.sort_unstable_by_key(|report| report.agent);
        });
    }

    pub(super) fn forget(&mut self) {
        self.scene = None;
    }

    /// The result, the path and the work of a trip, if that is known and `budget` would not pause it.
    pub(super) fn report(
        &self,
        (scene, agent): (WorldId, usize),
        ask: &PathQuery,
        budget: &Budget,
    ) -> Option<(Result<PathResult, PathError>, &[Vec2], usize)> {
        self.all.iter().filter(|_| self.scene == Some(scene)).find_map(|scout| {
            let number = scout.reports.binary_search_by_key(&agent, |report| report.agent).ok()?;
            let report = &scout.reports[number];
            (report.ask == *ask && (report.work as i64) < budget.left())
                .then(|| (report.result, &scout.corners[report.corners.clone()], report.work))
        })
    }
}

impl Scout {
    /// `line` has agents with their places in it.
    fn go(
        &mut self,
        line: impl Iterator<Item = (usize, usize)>,
        (id, scene): (WorldId, &NavWorld),
        fields: &Fields,
        budget: &mut Budget,
    ) -> Poll<()> {
        for (place, agent) in line {
            ready!(budget.poll());
            budget.spend(AGENT_WORK);
            let Some(walker) = scene.walkers.get(agent) else { continue };
            let profile_map = scene.map.profile_map(walker.profile_map);
            let plans_alone = profile_map.index.is_built()
                && walker.need(scene.edits.revision).is_some()
                && !walker.waits_for_choice()
                && walker.is_in_crowd
                && !fields.has(Topic::of(walker, id))
                && matches!(concern(walker, scene, budget), Concern::Sure);
            if plans_alone {
                ready!(self.arena.reserve(profile_map, budget));
                let ask =
                    first_ask(walker, scene.queue.len(Lane::Urgent).saturating_sub(place + 1));
                let (mut work, first) = (0, self.corners.len());
                self.arena.begin(ask);
                let result = ready!(
                    budget.metered(&mut work, |budget| self.arena.advance(profile_map, budget))
                );
                self.corners.extend_from_slice(self.arena.corners());
                let (corners, work) = (first..self.corners.len(), work as usize);
                self.reports.push(Report { agent, ask, result, corners, work });
            }
        }
        Poll::Ready(())
    }
}
