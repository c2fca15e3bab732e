//! Planning an agent's route, or finding that the one that it has will do.

mod links;
mod sharing;
mod staleness;

use std::task::{Poll, ready};

use bevy::math::Vec2;

pub(super) use staleness::{Staleness, staleness};

use super::{Tools, flow_fields::FieldKey};
use crate::{
    agent::{Agent, AgentId, Continuation, PlanResult, PlanStamp, WorldId},
    map::{Cells, Margin},
    path::{PathError, PathQuery, PathResult, PathValidation, Purpose, links_may_help},
    search::{Budget, Strategy},
    world::{NavWorld, NavWorlds, QueueClass},
};

/// A new route to the same place, or one that sets off in another direction, must cost less than this
/// share of the old.
const HYSTERESIS: f32 = 0.9;
/// Routes whose first legs have a smaller cosine set off in different directions.
const SAME_DIRECTION: f32 = 0.7;
const LONG_QUEUE: usize = 64;

#[derive(Debug, Clone, Copy)]
enum Stage {
    /// See [`Staleness::Maybe`].
    Check(PathValidation, f32),
    /// Looks for a flow field that serves the agent.
    Consult,
    /// Begins a link search or a flow field, since links may help.
    SeekLinks,
    /// The goal is in a wall, so that search must begin at the nearest floor.
    FindFloor,
    LinkSearch {
        is_partial: bool,
    },
    Read(usize),
    /// Begins a search to the goal, or to where a flow field or a link search has led.
    Begin,
    Search,
    /// Searches from two near places may disagree, and an agent that heeded each would dither.
    Compare(PathValidation, PathResult),
    /// With no result, the agent asks again.
    Done(Option<PlanResult>),
}

#[derive(Debug)]
pub(super) struct Plan {
    world: WorldId,
    agent_id: AgentId,
    key: FieldKey,
    /// Where the goal was when the plan began.
    destination: (WorldId, Vec2),
    query: PathQuery,
    stamp: PlanStamp,
    /// Where a link search or a flow field has led, if that is short of the goal.
    leg: Option<Leg>,
    /// Whether a link search or a flow field has had its say.
    has_consulted: bool,
    /// Whether so many agents wait that each gets only enough to set off on.
    is_rushed: bool,
    /// What the plan's searches have cost.
    work: u64,
    stage: Stage,
}

#[derive(Debug, Clone, Copy)]
struct Leg {
    /// The flow field that led here, if one did.
    entry: Option<usize>,
    end: Vec2,
    cost_beyond: f32,
    is_partial: bool,
    continuation: Continuation,
}

/// The query for an agent's route, while so many other agents have none.
pub(super) fn first_query(agent: &Agent, waiting: usize) -> PathQuery {
    let order = agent.order();
    let must_reach = order.fails_if_unreachable && !agent.has_arrived();
    let is_rushed = waiting > LONG_QUEUE
        && agent.route.unplanned == 0.0
        && agent.stamp().is_none()
        && !agent.is_settled()
        && order.priority <= 0;
    let purpose = if must_reach { Purpose::Reach } else { Purpose::Approach };
    PathQuery { is_head_only: is_rushed, method: order.method, ..agent.query(purpose) }
}

impl Plan {
    pub(super) fn begin(
        id: WorldId,
        agent_id: AgentId,
        world: &NavWorld,
        budget: &mut Budget,
    ) -> Self {
        let agent = &world.agents()[agent_id];
        let query = first_query(agent, world.queue.len(QueueClass::Urgent));
        let is_current = world.map.profile_map(agent.class()).index.is_current();
        let mut plan = Self {
            world: id,
            agent_id,
            key: FieldKey::of(agent, id),
            destination: agent.order().destination(id),
            query,
            stamp: PlanStamp {
                goal: query.goal,
                revision: is_current.then_some(world.edits.revisions.latest),
            },
            leg: None,
            has_consulted: false,
            is_rushed: query.is_head_only,
            work: 0,
            stage: Stage::Consult,
        };
        match staleness(agent, world, budget) {
            Staleness::None => plan.stage = plan.keep_route(agent),
            Staleness::Maybe(by_opening) => {
                plan.stage = Stage::Check(PathValidation::default(), by_opening)
            }
            Staleness::Sure => {}
        }
        plan
    }

    /// The corners of a new route are left in the arena.
    pub(super) fn advance(
        &mut self,
        worlds: &NavWorlds,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Poll<Option<PlanResult>> {
        let agent = self.agent(worlds);
        let profile_map = worlds[self.world].map.profile_map(agent.class());
        let (cells, body) = (
            &profile_map.cells,
            (agent.path_start(), (!agent.is_tile_locked()).then_some(agent.params().radius)),
        );
        loop {
            self.stage = match &mut self.stage {
                &mut Stage::Check(ref mut validation, by_opening) => {
                    self.query.to_beat =
                        ready!(validation.advance(&agent.route, body, cells, budget));
                    if self.is_worth_taking(by_opening * cells.lowest_cost()) {
                        Stage::Consult
                    } else {
                        self.keep_route(agent)
                    }
                }
                Stage::Consult => self.consult(worlds, tools),
                Stage::SeekLinks => self.seek_links(worlds, tools, budget),
                Stage::FindFloor => ready!(self.find_floor(worlds, tools, budget)),
                &mut Stage::LinkSearch { is_partial } => {
                    ready!(self.link_search(is_partial, worlds, tools, budget))
                }
                &mut Stage::Read(entry) => ready!(self.read(entry, worlds, tools, budget)),
                Stage::Begin => {
                    let query = PathQuery { start: agent.path_start(), ..self.query };
                    let to_leg = |leg: Leg| PathQuery {
                        goal: leg.end,
                        purpose: Purpose::Reach,
                        is_head_only: false,
                        to_beat: None,
                        ..query
                    };
                    let query = self.leg.map_or(query, to_leg);
                    match tools.workers.report((self.world, self.agent_id), &query, budget) {
                        Some((result, corners, work)) => {
                            tools.arena.begin_known(result, corners, work)
                        }
                        None => tools.arena.begin(query),
                    }
                    Stage::Search
                }
                Stage::Search => {
                    let result = ready!(budget.metered(&mut self.work, |budget| {
                        tools.arena.advance(profile_map, budget)
                    }));
                    if let Ok(PathResult { stats, .. }) = result
                        && stats.expanded > 0
                    {
                        if self.query.method.strategy == Strategy::GuardedGreedy {
                            tools.log.count(stats);
                        }
                        if let Some(watch) = &mut tools.log.watch {
                            watch.read(self.world, agent.owner, &tools.arena, profile_map);
                        }
                    }
                    self.conclude(result, worlds, tools, budget)
                }
                &mut Stage::Compare(ref mut validation, found) => {
                    let old_cost = ready!(validation.advance(&agent.route, body, cells, budget));
                    let ends = agent.route.end().zip(tools.arena.corners().last().copied());
                    if let (Some(old_cost), Some((old_end, end))) = (old_cost, ends)
                        && found.cost > HYSTERESIS * (old_cost + cells.cost_along(old_end, end))
                    {
                        Stage::Done(Some(PlanResult::Kept {
                            stamp: self.stamp,
                            new_end: Some(end),
                            cost_beyond: None,
                        }))
                    } else {
                        self.adopt(found)
                    }
                }
                &mut Stage::Done(result) => return Poll::Ready(result),
            };
        }
    }

    /// Acts on the result of a search.
    fn conclude(
        &mut self,
        mut result: Result<PathResult, PathError>,
        worlds: &NavWorlds,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Stage {
        let (world, agent) = (&worlds[self.world], self.agent(worlds));
        let profile_map = world.map.profile_map(agent.class());
        let is_elsewhere = agent.order().elsewhere.is_some();
        match (self.leg, &mut result) {
            (Some(leg), Ok(found)) => {
                (found.cost_beyond, found.is_partial) = (leg.cost_beyond, leg.is_partial)
            }
            (Some(leg), Err(error)) => {
                // The map has changed under the flow field, unless it is the agent that is in a wall.
                if let Some(entry) = leg.entry.filter(|_| *error != PathError::StartBlocked) {
                    tools.flow_fields.discard(entry);
                }
                (self.leg, self.stamp) =
                    (None, PlanStamp { goal: self.query.goal, revision: None });
                return Stage::Begin;
            }
            // The path only leads under the goal, or over it.
            (None, Ok(_)) if is_elsewhere && self.query.purpose == Purpose::Reach => {
                result = Err(PathError::Unreachable)
            }
            (None, Ok(found)) => found.is_partial |= is_elsewhere,
            (None, Err(_)) => {}
        }
        let whole = result.map_or(f32::INFINITY, |found| found.cost + found.cost_beyond);
        if !self.has_consulted {
            let reaching =
                if result.is_ok_and(|found| found.is_partial) { f32::INFINITY } else { whole };
            let known = self.query.to_beat.map_or(reaching, |cost| cost.min(reaching));
            if links_may_help(
                &world.map.links,
                [agent.path_start(), self.query.goal],
                known,
                profile_map,
                budget,
            ) {
                return Stage::SeekLinks;
            }
            self.count_towards_horde(result, self.work, worlds, tools, budget);
        }

        let (path, cells) = (tools.arena.corners(), &profile_map.cells);
        if self.stamp.revision.is_none() && self.leg.is_none() && profile_map.index.is_overdue() {
            // The index can't be waited for, so the tiles settle whatever it may have got wrong.
            self.stamp.revision = Some(world.edits.revisions.latest);
            let is_open = |leg: &[Vec2]| {
                budget.spend(cells.sight_work(leg[0], leg[1]));
                cells.sees(leg[0], leg[1], Margin::for_radius(0.0))
            };
            if !result.map_or(self.query.to_beat.is_some(), |found| {
                !found.is_partial && path.windows(2).all(is_open)
            }) {
                (self.query.ignores_index, self.has_consulted) = (true, true);
                return Stage::Begin;
            }
        }
        match result {
            _ if !self.is_worth_taking(whole) => self.keep_route(agent),
            Ok(found) if self.rivals_old_route(agent, found, path, cells) => {
                Stage::Compare(PathValidation::default(), found)
            }
            Ok(found) => self.adopt(found),
            Err(error) => {
                // An agent that stands in a wall finds that out in its own step.
                let is_in_wall =
                    error == PathError::StartBlocked || !cells.is_floor_at(agent.motion.position);
                let is_sure = self.stamp.revision.is_some()
                    && self.stamp.goal == agent.order().point
                    && !is_in_wall;
                Stage::Done(
                    (is_sure && self.query.purpose == Purpose::Reach)
                        .then_some(PlanResult::Unreachable),
                )
            }
        }
    }

    fn agent<'a>(&self, worlds: &'a NavWorlds) -> &'a Agent {
        &worlds[self.world].agents()[self.agent_id]
    }

    fn is_worth_taking(&self, cost: f32) -> bool {
        self.query.to_beat.is_none_or(|old| cost < HYSTERESIS * old)
    }

    fn adopt(&self, PathResult { is_partial, cost_beyond, .. }: PathResult) -> Stage {
        let continuation = self.leg.map(|leg| leg.continuation).unwrap_or_default();
        Stage::Done(Some(PlanResult::Route {
            stamp: self.stamp,
            is_partial,
            cost_beyond,
            continuation,
        }))
    }

    fn keep_route(&self, agent: &Agent) -> Stage {
        // On a detour no opening is heeded, so an agent with no way to its goal must look again afterwards.
        let old = agent.stamp().filter(|_| !(agent.route.is_partial && agent.is_on_detour()));
        let stamp = old.map(|old| PlanStamp { goal: old.goal, ..self.stamp });
        Stage::Done(stamp.map(|stamp| PlanResult::Kept { stamp, new_end: None, cost_beyond: None }))
    }

    /// Whether the old route leads to about the same place, and sets off another way.
    fn rivals_old_route(
        &self,
        agent: &Agent,
        found: PathResult,
        path: &[Vec2],
        cells: &Cells,
    ) -> bool {
        let (Some(old_end), &[start, first, ..], Some(&end)) =
            (agent.route.end(), path, path.last())
        else {
            return false;
        };
        let heading = |corner: Vec2| (corner - start).normalize_or_zero();
        agent.route.unplanned + found.cost_beyond == 0.0
            && heading(first).dot(heading(agent.route.next())) < SAME_DIRECTION
            && agent.is_following()
            && agent.stamp().is_some()
            && !agent.is_tile_locked()
            && agent.route.is_partial == found.is_partial
            && old_end.distance(end) < 0.5 * agent.remaining_distance()
            && cells.sees(old_end, end, self.query.margin)
    }
}
