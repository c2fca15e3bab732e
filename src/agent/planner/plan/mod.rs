//! Planning an agent's route, or finding that the one it has will do.

mod outcome;
mod recheck;
mod sharing;
mod touring;

use std::task::{Poll, ready};

use bevy::math::Vec2;

pub(super) use recheck::{Concern, concern};

use super::{Tools, fields::Topic};
use crate::{
    agent::{
        NavWorlds, Walker, WorldId,
        queue::Lane,
        replanning::{Basis, Onward},
        walker::Phase,
    },
    map::{Cells, Margin},
    path::{PathError, PathQuery, PathResult, PathValidation, Purpose, links_may_help},
    search::{Budget, Strategy},
};

/// A new route to the same place, or one that sets off in another direction, must cost less than this
/// share of the old.
const WORTH_TURNING: f32 = 0.9;
const LONG_QUEUE: usize = 64;

#[derive(Debug, Clone, Copy)]
enum Stage {
    /// See [`Concern::Maybe`].
    Check(PathValidation, f32),
    /// Looks for a shared search that serves it.
    Consult,
    /// Begins a tour or a shared search, since links may help.
    SeekLinks,
    /// The goal is in a wall, so that search must begin at the nearest floor.
    FindFloor,
    LinkSearch {
        is_partial: bool,
    },
    Read(usize),
    /// Begins a trip to its goal, or to where a shared search has led it.
    Begin,
    Search,
    /// Searches from two near places may disagree, and an agent that heeded each would dither.
    Compare(PathValidation, PathResult),
    Done,
}

#[derive(Debug)]
pub(super) struct Plan {
    scene: WorldId,
    agent: usize,
    topic: Topic,
    /// Where the goal was when the plan began, as the topic has it.
    destination: (WorldId, Vec2),
    /// The trip to the goal.
    ask: PathQuery,
    basis: Basis,
    /// Where a tour or a shared search has led it, if that is short of the goal.
    leg: Option<Leg>,
    onward: Onward,
    /// Whether a tour or a shared search has had its say.
    has_consulted: bool,
    /// Many wait, so each gets enough to set off on, and the rest while it walks.
    is_rushed: bool,
    /// What its trips have cost.
    work: u64,
    stage: Stage,
}

#[derive(Debug, Clone, Copy)]
struct Leg {
    shared: Option<usize>,
    end: Vec2,
    cost_beyond: f32,
    is_partial: bool,
}

/// The trip to an agent's goal, while so many others have no route.
pub(super) fn first_ask(walker: &Walker, waiting: usize) -> PathQuery {
    let must_reach = walker.order.fails_if_unreachable && !walker.has_arrived;
    let purpose = if must_reach { Purpose::Reach } else { Purpose::Approach };
    let is_rushed = waiting > LONG_QUEUE
        && walker.route.unplanned == 0.0
        && walker.phase == Phase::Walking
        && walker.basis.is_none()
        && walker.order.priority <= 0;
    PathQuery { is_head_only: is_rushed, method: walker.order.method, ..walker.ask(purpose) }
}

impl Plan {
    /// `None` if the agent needs no plan any more.
    pub(super) fn begin(
        id: WorldId,
        agent: usize,
        worlds: &mut NavWorlds,
        budget: &mut Budget,
    ) -> Option<Self> {
        let scene = &mut worlds[id];
        let walker = &scene.walkers[agent];
        walker.need(scene.edits.revision).filter(|_| walker.phase != Phase::Escaping)?;
        let ask = first_ask(walker, scene.queue.len(Lane::Urgent));
        let revision = scene
            .map
            .profile_map(walker.profile_map)
            .index
            .is_current()
            .then_some(scene.edits.revision);
        let mut plan = Self {
            scene: id,
            agent,
            topic: Topic::of(walker, id),
            destination: walker.order.destination(id),
            ask,
            basis: Basis { goal: ask.goal, revision },
            leg: None,
            onward: Onward::default(),
            has_consulted: false,
            is_rushed: ask.is_head_only,
            work: 0,
            stage: Stage::Consult,
        };
        match concern(walker, scene, budget) {
            Concern::None => plan.stage = plan.keep_route(&mut scene.walkers[agent]),
            Concern::Maybe(by_opening) => {
                plan.stage = Stage::Check(PathValidation::default(), by_opening)
            }
            Concern::Sure => {}
        }
        Some(plan)
    }

    pub(super) fn advance(
        &mut self,
        worlds: &mut NavWorlds,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Poll<()> {
        loop {
            let scene = &mut worlds[self.scene];
            let walker = &mut scene.walkers[self.agent];
            let profile_map = scene.map.profile_map(walker.profile_map);
            let body =
                (walker.footing(), (!walker.is_tile_locked()).then_some(walker.traits.radius));
            self.stage = match &mut self.stage {
                &mut Stage::Check(ref mut review, by_opening) => {
                    self.ask.to_beat =
                        ready!(review.advance(&walker.route, body, &profile_map.cells, budget));
                    if self.is_worth_taking(by_opening * profile_map.cells.lowest_cost()) {
                        Stage::Consult
                    } else {
                        self.keep_route(walker)
                    }
                }
                Stage::Consult => self.consult(worlds, tools),
                Stage::SeekLinks => self.seek_links(worlds, tools, budget),
                Stage::FindFloor => ready!(self.find_floor(worlds, tools, budget)),
                &mut Stage::LinkSearch { is_partial } => {
                    ready!(self.link_search(is_partial, worlds, tools, budget))
                }
                &mut Stage::Read(shared) => ready!(self.read(shared, worlds, tools, budget)),
                Stage::Begin => {
                    let ask = PathQuery { start: walker.footing(), ..self.ask };
                    let to_leg = |leg: Leg| PathQuery {
                        goal: leg.end,
                        purpose: Purpose::Reach,
                        is_head_only: false,
                        to_beat: None,
                        ..ask
                    };
                    let ask = self.leg.map_or(ask, to_leg);
                    match tools.scouts.report((self.scene, self.agent), &ask, budget) {
                        Some((result, corners, work)) => {
                            tools.arena.begin_known(result, corners, work)
                        }
                        None => tools.arena.begin(ask),
                    }
                    Stage::Search
                }
                Stage::Search => {
                    let poll = budget
                        .metered(&mut self.work, |budget| tools.arena.advance(profile_map, budget));
                    let result = ready!(poll);
                    if let Ok(PathResult { stats, .. }) = result
                        && stats.expanded > 0
                    {
                        if self.ask.method.strategy == Strategy::GuardedGreedy {
                            tools.record.count(stats);
                        }
                        if let Some(watch) = &mut tools.record.watch {
                            watch.read(self.scene, walker.owner, &tools.arena, profile_map);
                        }
                    }
                    self.conclude(result, worlds, tools, budget)
                }
                &mut Stage::Compare(ref mut review, found) => {
                    let old_cost =
                        ready!(review.advance(&walker.route, body, &profile_map.cells, budget));
                    let ends = walker.route.end().zip(tools.arena.corners().last().copied());
                    if let (Some(old_cost), Some((old_end, end))) = (old_cost, ends)
                        && found.cost
                            > WORTH_TURNING
                                * (old_cost + profile_map.cells.cost_along(old_end, end))
                    {
                        walker.route.extend_to(end);
                        walker.progress.reroute(old_end.distance(end));
                        walker.basis = Some(self.basis);
                    } else {
                        self.adopt(self.agent, found, tools.arena.corners(), scene, budget);
                    }
                    Stage::Done
                }
                Stage::Done => {
                    walker.doubt_choice_if_out_of_reach();
                    return Poll::Ready(());
                }
            };
        }
    }

    /// Acts on the result of its trip.
    fn conclude(
        &mut self,
        mut result: Result<PathResult, PathError>,
        worlds: &mut NavWorlds,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Stage {
        let is_elsewhere = self.walker(worlds).order.elsewhere.is_some();
        match (self.leg, &mut result) {
            (Some(leg), Ok(found)) => {
                (found.cost_beyond, found.is_partial) = (leg.cost_beyond, leg.is_partial)
            }
            (Some(leg), Err(error)) => {
                // The map has changed under the shared search, unless it is the agent that is in a wall.
                if let Some(shared) = leg.shared.filter(|_| *error != PathError::StartBlocked) {
                    tools.fields.discard(shared);
                }
                (self.leg, self.onward) = (None, Onward::default());
                self.basis = Basis { goal: self.ask.goal, revision: None };
                return Stage::Begin;
            }
            // It has only got under its goal, or over it.
            (None, Ok(_)) if is_elsewhere && self.ask.purpose == Purpose::Reach => {
                result = Err(PathError::Unreachable)
            }
            (None, Ok(found)) => found.is_partial |= is_elsewhere,
            (None, Err(_)) => {}
        }
        let whole = result.map_or(f32::INFINITY, |found| found.cost + found.cost_beyond);
        if !self.has_consulted {
            let reaching =
                if result.is_ok_and(|found| found.is_partial) { f32::INFINITY } else { whole };
            let known = self.ask.to_beat.map_or(reaching, |cost| cost.min(reaching));
            let (map, walker) = (&worlds[self.scene].map, self.walker(worlds));
            if links_may_help(
                &map.links,
                [walker.footing(), self.ask.goal],
                known,
                map.profile_map(walker.profile_map),
                budget,
            ) {
                return Stage::SeekLinks;
            }
            self.count_towards_horde(result, self.work, worlds, tools, budget);
        }

        let (scene, path) = (&mut worlds[self.scene], tools.arena.corners());
        let walker = &mut scene.walkers[self.agent];
        let profile_map = scene.map.profile_map(walker.profile_map);
        if self.basis.revision.is_none() && self.leg.is_none() && profile_map.index.is_overdue() {
            // The index can't be waited for, so the tiles settle whatever it may have got wrong.
            self.basis.revision = Some(scene.edits.revision);
            let is_open = |leg: &[Vec2]| {
                budget.spend(profile_map.cells.sight_work(leg[0], leg[1]));
                profile_map.cells.sees(leg[0], leg[1], Margin::for_radius(0.0))
            };
            let is_borne_out = match result {
                Ok(found) => !found.is_partial && path.windows(2).all(is_open),
                Err(_) => self.ask.to_beat.is_some(),
            };
            if !is_borne_out {
                (self.ask.ignores_index, self.has_consulted) = (true, true);
                return Stage::Begin;
            }
        }
        match result {
            _ if !self.is_worth_taking(whole) => return self.keep_route(walker),
            Ok(found)
                if self.rivals_old_route(
                    walker,
                    found,
                    path,
                    &scene.map.profile_map(walker.profile_map).cells,
                ) =>
            {
                return Stage::Compare(PathValidation::default(), found);
            }
            Ok(found) => self.adopt(self.agent, found, path, scene, budget),
            Err(error) => self.fail(self.agent, error, scene),
        }
        Stage::Done
    }

    fn walker<'a>(&self, worlds: &'a NavWorlds) -> &'a Walker {
        &worlds[self.scene].walkers[self.agent]
    }

    fn is_worth_taking(&self, cost: f32) -> bool {
        self.ask.to_beat.is_none_or(|old| cost < WORTH_TURNING * old)
    }

    fn keep_route(&self, walker: &mut Walker) -> Stage {
        // On a detour it heeds no opening, so one with no way to its goal must look again afterwards.
        if !(walker.route.is_partial && walker.detour_ends_at.is_some()) {
            walker.basis = walker.basis.map(|old| Basis { goal: old.goal, ..self.basis });
        }
        walker.remember_leg();
        Stage::Done
    }

    /// Whether the old route leads to about the same place, and sets off another way.
    fn rivals_old_route(
        &self,
        walker: &Walker,
        found: PathResult,
        path: &[Vec2],
        cells: &Cells,
    ) -> bool {
        let (Some(old_end), &[start, first, ..], Some(&end)) =
            (walker.route.end(), path, path.last())
        else {
            return false;
        };
        let heading = |corner: Vec2| (corner - start).normalize_or_zero();
        walker.route.unplanned + found.cost_beyond == 0.0
            && heading(first).dot(heading(walker.route.next())) < 0.7
            && walker.phase == Phase::Walking
            && !walker.is_tile_locked()
            && walker.route.is_partial == found.is_partial
            && old_end.distance(end) < 0.5 * walker.way_left()
            && cells.sees(old_end, end, self.ask.margin)
    }
}
