//! A way round the bodies that hold an agent up: a small search that rejoins its route, then a search on
//! portals to the route's end, and last a way by another link.

use std::task::{Poll, ready};

use bevy::math::Vec2;

use super::{
    Tools,
    obstruction::{obstruction, walkers_near},
};
use crate::{
    agent::{Agent, AgentId, Continuation, Hindrance, PlanRequest, PlanResult, WorldId},
    crowd::{Body, Placement, Stance},
    map::{Link, STEPS},
    path::{LinkSearch, Obstruction, PathQuery, Purpose, grazing, length_of},
    search::Budget,
    world::{NavWorld, NavWorlds},
};

/// A body slower than this, in tiles a second, is standing.
const STANDING: f32 = 0.5;
/// The route is rejoined this far beyond the last blocked cell on it.
const REJOIN_BEYOND: f32 = 2.0;
/// A sidestep adds at most this many tiles.
const LONGEST_SIDESTEP: f32 = 12.0;
/// Among so many walkers a jam is a queue, and leaving it early loses time.
const CROWD: usize = 16;
/// The search is given up after this much work. Where there is no way, it would visit every portal.
const MOST_WORK: u64 = 200_000;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Stage {
    Near,
    Far,
    ChooseLink,
    /// With the cost of the way on from the link's entry.
    ToLink(Link, f32),
}

#[derive(Debug)]
pub(super) struct Detour {
    stage: Stage,
    request: PlanRequest,
    query: PathQuery,
    blocked: Obstruction,
    /// How many corners of the route lie beyond the place where it is rejoined, and how far that place is.
    kept: usize,
    replaced_length: f32,
    /// The version of the route that this is a detour from.
    version: u32,
    work: u64,
}

impl Detour {
    /// `None` if the agent is on its route, and no standing body is.
    pub(super) fn begin(
        id: AgentId,
        request: PlanRequest,
        world: &NavWorld,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Option<Self> {
        let agent = Some(&world.agents()[id]).filter(|agent| agent.is_following())?;
        let is_in_jam = agent.monitor().hindrance() == Some(Hindrance::Traffic);
        if is_in_jam
            && request == PlanRequest::Detour
            && !agent.monitor().is_circling()
            && walkers_near(id, world) >= CROWD
        {
            return None;
        }
        let mut blocked = obstruction(agent, world, budget, |body| is_in_the_way(body, id, agent));
        let next_corner = (request == PlanRequest::Rejoin)
            .then(|| agent.path_start().distance(agent.route.next()));
        let replaced_length = rejoining_distance(agent, &blocked).or(next_corner)?;
        let (goal, passed) = agent.route.point_ahead(agent.path_start(), replaced_length);
        let start = free_start(id, world, &blocked).unwrap_or(agent.path_start());
        blocked.set(agent.lattice().cell_at(start), false);
        let query = PathQuery { start, goal, ..agent.query(Purpose::Detour) };
        tools.begin_on_overlay(query, &blocked, (agent, world), budget);
        let kept = agent.route.corners_from_end().len() - passed;
        Some(Self {
            stage: Stage::Near,
            request,
            query,
            blocked,
            kept,
            replaced_length,
            version: agent.route.version(),
            work: 0,
        })
    }

    pub(super) fn advance(
        &mut self,
        (own, id): (WorldId, AgentId),
        worlds: &NavWorlds,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Poll<Option<PlanResult>> {
        let (world, agent) = (&worlds[own], &worlds[own].agents()[id]);
        while self.work < MOST_WORK
            && agent.route.version() == self.version
            && let Some(end) = agent.route.end()
        {
            if self.stage == Stage::ChooseLink {
                let found = ready!(budget.metered(&mut self.work, |budget| {
                    tools.advance_link_search(worlds, budget)
                }));
                let first = found.map(|_| tools.arena.link_search.links().next());
                match first {
                    Some(Some((_, link, cost)))
                        if leads_back(agent, cost - link.cost, &tools.arena.link_search) =>
                    {
                        tools.arena.link_search.forbid_first_leg(Some(link))
                    }
                    Some(Some((cell, link, cost))) => self.search_far(
                        agent.lattice().centre(cell),
                        Stage::ToLink(link, cost),
                        tools,
                    ),
                    Some(None) => tools.arena.link_search.forbid_first_leg(None),
                    None => break,
                }
                continue;
            }
            let map = if self.stage == Stage::Near {
                &tools.overlay
            } else {
                world.map.profile_map(agent.class())
            };
            let is_found = !self.blocked.contains(agent.lattice().cell_at(self.query.goal))
                && ready!(
                    budget.metered(&mut self.work, |budget| tools.arena.advance(map, budget))
                )
                .is_ok();
            let length = length_of(tools.arena.corners());
            let is_short = length < self.replaced_length + LONGEST_SIDESTEP;
            match (self.stage, self.request) {
                (Stage::ToLink(link, cost_beyond), _) if is_found => {
                    let continuation = Continuation::Link(link);
                    return Poll::Ready(agent.stamp().map(|stamp| PlanResult::Route {
                        stamp,
                        is_partial: false,
                        cost_beyond,
                        continuation,
                    }));
                }
                (_, request) if is_found && (is_short || request != PlanRequest::Sidestep) => {
                    let kept = if self.stage == Stage::Near { self.kept } else { 0 };
                    return Poll::Ready(Some(PlanResult::Detour { kept }));
                }
                (Stage::Near, PlanRequest::Detour | PlanRequest::Rejoin) => {
                    self.search_far(end, Stage::Far, tools)
                }
                (Stage::Far, PlanRequest::Detour) if self.may_take_link(agent, world) => {
                    let (goal_world, goal) = agent.order().destination(own);
                    let goals = [(0, goal_world, goal)].into_iter();
                    let Ok(true) =
                        tools.begin_link_search((own, agent), goals, true, worlds, budget)
                    else {
                        break;
                    };
                    tools.arena.link_search.forbid_first_leg(agent.link_ahead());
                    self.stage = Stage::ChooseLink;
                }
                (Stage::ToLink(link, _), _) => {
                    tools.arena.link_search.forbid_first_leg(Some(link));
                    self.stage = Stage::ChooseLink;
                }
                _ => break,
            }
        }
        Poll::Ready((self.request == PlanRequest::Rejoin).then_some(PlanResult::DetourLost))
    }

    fn search_far(&mut self, goal: Vec2, stage: Stage, tools: &mut Tools) {
        let obstructed = Some(self.blocked);
        self.query =
            PathQuery { goal, purpose: Purpose::Reach, obstructed, is_rough: true, ..self.query };
        self.stage = stage;
        tools.arena.begin(self.query);
    }

    /// No link helps an agent whose goal is itself taken.
    fn may_take_link(&self, agent: &Agent, world: &NavWorld) -> bool {
        let is_goal_taken = agent.link_ahead().is_none()
            && self.blocked.contains(agent.lattice().cell_at(self.query.goal));
        !(world.map.links.is_empty()
            || agent.route.is_partial
            || agent.order().is_flight()
            || is_goal_taken)
            && agent.is_active()
    }
}

/// Whether the way on from the first link's exit, which costs `beyond`, meets the same bodies again.
fn leads_back(agent: &Agent, beyond: f32, chain: &LinkSearch) -> bool {
    chain.links().any(|(_, link, _)| Some(link) == agent.link_ahead())
        || agent.link_ahead().is_none()
            && beyond > agent.remaining_distance() - REJOIN_BEYOND
            && (chain.links().count() > 1 || agent.order().is_chase())
}

/// A free cell to step back to, if the agent shares its own with a body. A path from the shared cell could
/// lead out through the body.
fn free_start(id: AgentId, world: &NavWorld, blocked: &Obstruction) -> Option<Vec2> {
    let agent = Some(&world.agents()[id])
        .filter(|agent| !agent.is_tile_locked() && blocked.contains(agent.cell()))?;
    let (cells, at, radius) =
        (&world.map.profile_map(agent.class()).cells, agent.path_start(), agent.params().radius);
    let leads_away = |to: &Vec2| {
        let mut is_clear = cells.sees(at, *to, grazing(radius, cells));
        world.crowd.bodies_near(at, radius + 0.2, |body| {
            let squareness =
                (body.position - at).normalize_or_zero().dot((*to - at).normalize_or_zero());
            is_clear &= squareness < 0.5
                || !(agent.params().groups.avoid(body.groups) && is_in_the_way(body, id, agent));
        });
        is_clear
    };
    let free = STEPS.iter().map(|step| agent.cell() + step).filter(|&cell| !blocked.contains(cell));
    free.map(|cell| cells.lattice.centre(cell))
        .filter(leads_away)
        .min_by(|a, b| a.distance(at).total_cmp(&b.distance(at)))
}

fn is_in_the_way(body: &Body, id: AgentId, agent: &Agent) -> bool {
    let is_chase = agent.order().is_chase();
    let is_its_target =
        is_chase && body.position.distance(agent.order().point) < body.radius.max(0.5);
    // Agents slide round their fellows, but chasers must look for a free side of their target.
    let is_fellow = body.goal.is_shared_with(agent.key())
        && !(is_chase && (agent.is_tile_locked() || body.placement == Placement::Caught));
    let is_pressing = body.stance == Stance::Firm
        && body.position.distance(agent.motion.position)
            < body.radius + agent.lattice().core() + 1.0;
    body.id.agent() != Some(id)
        && !(is_its_target || is_fellow)
        && (body.velocity.length() < STANDING || is_pressing)
}

/// How far along the route it is to a place beyond the blocked cells.
fn rejoining_distance(agent: &Agent, blocked: &Obstruction) -> Option<f32> {
    let (lattice, start) = (agent.lattice(), agent.path_start());
    let reach = 0.5 + lattice.rim(agent.params().radius);
    let is_blocked = |point: Vec2| {
        let near =
            STEPS.iter().map(|step| lattice.cell_at(point) + step).chain([lattice.cell_at(point)]);
        near.filter(|&cell| blocked.contains(cell))
            .any(|cell| (lattice.centre(cell) - point).abs().max_element() < reach)
    };
    let mut distances = (1..=2 * Obstruction::RANGE).rev().map(|distance| distance as f32);
    Some(
        distances.find(|&distance| is_blocked(agent.route.point_ahead(start, distance).0))?
            + REJOIN_BEYOND,
    )
}
