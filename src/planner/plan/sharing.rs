//! The stages of a plan that make or read a flow field: for a horde, or for a way by links.

use std::task::{Poll, ready};

use bevy::math::Vec2;

use super::{Leg, Plan, Stage, Tools};
use crate::{
    agent::{Continuation, PlanResult},
    map::ProfileMap,
    path::{Lead, PathError, PathQuery, PathResult, Purpose},
    search::Budget,
    world::NavWorlds,
};

/// While many agents wait, a member of a horde sets off on this share of its horizon, which is mostly in sight.
const RUSHED: f32 = 0.25;
/// A member of a horde keeps its route unless the way on from its end adds more than this.
const STILL_GOOD: f32 = 3.0;
/// A member of a horde plans the whole way once its horizon comes this near the goal.
const NEAR_GOAL: f32 = 4.0;
const CONSULT_WORK: usize = 60;
const RENEWAL_WORK: usize = 200;

impl Plan {
    pub(super) fn consult(&mut self, worlds: &NavWorlds, tools: &mut Tools) -> Stage {
        let order = &self.agent(worlds).order();
        if self.has_consulted {
            Stage::Begin
        } else if let Some(entry) = tools.flow_fields.find(self.key, self.destination.1, worlds) {
            Stage::Read(entry)
        } else if order.elsewhere.is_some() {
            Stage::SeekLinks
        } else {
            // If this plan is to begin a flow field, that needs to know where the way ends.
            let profile_map = worlds[self.world].map.profile_map(self.agent(worlds).class());
            self.query.is_head_only &=
                !(self.is_rushed && tools.flow_fields.is_due(self.key, profile_map));
            Stage::Begin
        }
    }

    /// The agent has planned alone, for `work`, which may make a flow field worth its cost.
    pub(super) fn count_towards_horde(
        &self,
        result: Result<PathResult, PathError>,
        work: u64,
        worlds: &NavWorlds,
        tools: &mut Tools,
        budget: &mut Budget,
    ) {
        let agent = self.agent(worlds);
        let (Ok(found), true) = (result, agent.order().may_share()) else { return };
        tools.flow_fields.note_demand(self.key, work);
        if found.cost_beyond == 0.0
            && tools.flow_fields.is_due(self.key, worlds[self.world].map.profile_map(agent.class()))
            && let Some(&end) = tools.arena.corners().last()
        {
            self.begin_flow_field(end, found.is_partial, worlds, tools, budget);
        }
    }

    pub(super) fn seek_links(
        &mut self,
        worlds: &NavWorlds,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Stage {
        let (profile_map, goal) = (self.profile_map_of_goal(worlds), self.destination.1);
        // The goal must be the same cell from every map, or the ways may lead in a circle.
        let stepped = profile_map.filter(|_| self.query.is_stepped);
        let goal = stepped
            .map_or(goal, |ProfileMap { cells, .. }| cells.lattice.snap(cells.footing_on(goal)));
        self.has_consulted = true;
        match profile_map {
            Some(ProfileMap { cells, .. }) if cells.is_floor_at(cells.footing_on(goal)) => {
                self.choose_links(goal, false, worlds, tools, budget)
            }
            Some(profile_map) if !profile_map.index.is_built() => Stage::Done(None),
            Some(_) if self.query.purpose == Purpose::Approach => {
                tools.arena.begin(PathQuery {
                    start: goal,
                    goal,
                    purpose: Purpose::Escape,
                    ..self.query
                });
                Stage::FindFloor
            }
            _ => Stage::Begin,
        }
    }

    pub(super) fn find_floor(
        &mut self,
        worlds: &NavWorlds,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Poll<Stage> {
        let Some(profile_map) = self.profile_map_of_goal(worlds) else {
            return Poll::Ready(Stage::Begin);
        };
        let floor = ready!(tools.arena.advance(profile_map, budget))
            .ok()
            .and(tools.arena.corners().last().copied());
        Poll::Ready(
            floor.map_or(Stage::Begin, |floor| {
                self.choose_links(floor, true, worlds, tools, budget)
            }),
        )
    }

    pub(super) fn read(
        &mut self,
        number: usize,
        worlds: &NavWorlds,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Poll<Stage> {
        let (agent, entry) = (self.agent(worlds), &mut tools.flow_fields.all[number]);
        let (profile_map, lattice) =
            (worlds[self.world].map.profile_map(agent.class()), agent.lattice());
        let way = ready!(entry.way_from(lattice.cell_at(agent.path_start()), worlds, budget));
        budget.spend(CONSULT_WORK);
        self.has_consulted = true;
        let is_horde = entry.is_horde() && agent.order().may_share();
        let Some(way) =
            way.filter(|_| !entry.is_partial || self.query.purpose == Purpose::Approach)
        else {
            // An old flow field may be wrong that there is no way.
            self.stamp.revision = self.stamp.revision.filter(|_| entry.is_current(worlds));
            return Poll::Ready(Stage::Begin);
        };
        let mut stamp = self.stamp;
        stamp.revision = stamp.revision.filter(|_| entry.is_current(worlds));
        if agent.order().elsewhere.is_none() {
            stamp.goal = entry.goal;
        }

        if let (true, Some(end)) = (is_horde && agent.has_route_to_spare(stamp), agent.route.end())
        {
            budget.spend(RENEWAL_WORK);
            let length = agent.route.planned_from(agent.path_start());
            let beyond = ready!(entry.way_from(lattice.cell_at(end), worlds, budget));
            if let Some(beyond) = beyond.filter(|beyond| {
                beyond.cost > agent.order().stopping_distance
                    && length + beyond.cost < way.cost + STILL_GOOD
            }) {
                let kept =
                    PlanResult::Kept { stamp, new_end: None, cost_beyond: Some(beyond.cost) };
                return Poll::Ready(Stage::Done(Some(kept)));
            }
        }

        let reach = agent.horizon() * if self.is_rushed { RUSHED } else { 1.0 };
        let is_far = way.cost > reach + 2.0 * agent.order().stopping_distance + NEAR_GOAL;
        let reach = if is_horde && is_far { reach } else { f32::INFINITY };
        let (end, cost_beyond, continuation) =
            match entry.field.lead(way, reach, profile_map, budget) {
                Some(Lead::Through(cell, beyond)) if beyond > agent.order().stopping_distance => {
                    (cell, beyond, Continuation::FlowField)
                }
                Some(Lead::Link(cell, link, beyond)) => (cell, beyond, Continuation::Link(link)),
                _ => {
                    self.query.is_rough = is_horde;
                    return Poll::Ready(Stage::Begin);
                }
            };
        self.leg = Some(Leg {
            entry: Some(number),
            end: lattice.centre(end),
            cost_beyond,
            is_partial: entry.is_partial,
            continuation,
        });
        (self.stamp, self.query.is_rough) = (stamp, is_horde);
        Poll::Ready(Stage::Begin)
    }

    /// Where a linked map has no index yet, the plan ends, and the agent asks again.
    pub(super) fn begin_flow_field(
        &self,
        from: Vec2,
        is_partial: bool,
        worlds: &NavWorlds,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Stage {
        let agent = self.agent(worlds);
        let (world, goal) = self.destination;
        let begun = tools.flow_fields.begin(
            self.key,
            agent,
            [(0, world, from)].into_iter(),
            worlds,
            budget,
        );
        begun.map_or(Stage::Done(None), |number| {
            let entry = &mut tools.flow_fields.all[number];
            (entry.goal, entry.is_partial) = (goal, is_partial);
            Stage::Read(number)
        })
    }

    fn profile_map_of_goal<'a>(&self, worlds: &'a NavWorlds) -> Option<&'a ProfileMap> {
        let own = &worlds[self.world];
        let other = worlds.get(self.destination.0).filter(|_| !own.map.links.is_empty())?;
        Some(other.map.profile_map(own.class_in(other, self.agent(worlds))?))
    }
}
