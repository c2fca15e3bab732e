//! The stages of a plan that make or read a shared search: for a horde, or for a way by links.

use std::task::{Poll, ready};

use bevy::math::Vec2;

use super::{Leg, Plan, Stage, Tools};
use crate::{
    agent::{NavWorlds, replanning::Onward},
    map::ProfileMap,
    path::{Lead, PathError, PathQuery, PathResult, Purpose},
    search::Budget,
};

/// One of a horde sets off on this share of its usual reach while many wait, which is mostly in sight.
const RUSHED: f32 = 0.25;
/// It keeps its route unless the way on from its end adds more than this.
const STILL_GOOD: f32 = 3.0;
/// It plans the whole way once its reach comes this near the goal.
const NEAR_GOAL: f32 = 4.0;
const CONSULT_WORK: usize = 60;
const RENEWAL_WORK: usize = 200;

impl Plan {
    pub(super) fn consult(&mut self, worlds: &NavWorlds, tools: &mut Tools) -> Stage {
        let order = &self.walker(worlds).order;
        if self.has_consulted {
            Stage::Begin
        } else if let Some(shared) = tools.fields.find(self.topic, self.destination.1, worlds) {
            Stage::Read(shared)
        } else if order.elsewhere.is_some() {
            Stage::SeekLinks
        } else {
            // If it is to begin a shared search, that needs to know where the way ends.
            let profile_map = worlds[self.scene].map.profile_map(self.walker(worlds).profile_map);
            self.ask.is_head_only &=
                !(self.is_rushed && tools.fields.is_due(self.topic, profile_map));
            Stage::Begin
        }
    }

    /// It has planned alone, for `work`. That may be what makes a shared search worth it.
    pub(super) fn count_towards_horde(
        &self,
        result: Result<PathResult, PathError>,
        work: u64,
        worlds: &NavWorlds,
        tools: &mut Tools,
        budget: &mut Budget,
    ) {
        let walker = self.walker(worlds);
        let (Ok(found), true) = (result, walker.order.may_share()) else { return };
        tools.fields.tally(self.topic, work);
        if found.cost_beyond == 0.0
            && tools
                .fields
                .is_due(self.topic, worlds[self.scene].map.profile_map(walker.profile_map))
            && let Some(&end) = tools.arena.corners().last()
        {
            self.begin_shared(end, found.is_partial, worlds, tools, budget);
        }
    }

    pub(super) fn seek_links(
        &mut self,
        worlds: &NavWorlds,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Stage {
        let (profile_map, goal) = (self.profile_map_of_goal(worlds), self.destination.1);
        // It must be the same cell from every floor, or the ways may lead in a circle.
        let stepped = profile_map.filter(|_| self.ask.is_stepped);
        let goal = stepped.map_or(goal, |profile_map| profile_map.cells.lattice.snap(goal));
        self.has_consulted = true;
        match profile_map {
            Some(ProfileMap { cells, .. }) if cells.is_floor_at(cells.footing_on(goal)) => {
                self.choose_links(goal, false, worlds, tools, budget)
            }
            Some(profile_map) if !profile_map.index.is_built() => Stage::Done,
            Some(_) if self.ask.purpose == Purpose::Approach => {
                tools.arena.begin(PathQuery {
                    start: goal,
                    goal,
                    purpose: Purpose::Escape,
                    ..self.ask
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
        worlds: &mut NavWorlds,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Poll<Stage> {
        let (walker, shared) = (self.walker(worlds), &mut tools.fields.all[number]);
        let (profile_map, lattice) =
            (worlds[self.scene].map.profile_map(walker.profile_map), walker.lattice);
        let way = ready!(shared.way_from(lattice.cell_at(walker.footing()), worlds, budget));
        budget.spend(CONSULT_WORK);
        self.has_consulted = true;
        let is_horde = shared.is_horde() && walker.order.may_share();
        let Some(way) = way.filter(|_| !shared.is_partial || self.ask.purpose == Purpose::Approach)
        else {
            // An old search may be wrong about that.
            self.basis.revision = self.basis.revision.filter(|_| shared.is_current(worlds));
            return Poll::Ready(Stage::Begin);
        };
        let mut basis = self.basis;
        basis.revision = basis.revision.filter(|_| shared.is_current(worlds));
        if walker.order.elsewhere.is_none() {
            basis.goal = shared.goal;
        }

        if let (true, Some(end)) = (is_horde && walker.has_head_to_spare(basis), walker.route.end())
        {
            budget.spend(RENEWAL_WORK);
            let length = walker.route.planned_from(walker.footing());
            let beyond = ready!(shared.way_from(lattice.cell_at(end), worlds, budget));
            if let Some(beyond) = beyond.filter(|beyond| {
                beyond.cost > walker.order.stopping_distance
                    && length + beyond.cost < way.cost + STILL_GOOD
            }) {
                let walker = &mut worlds[self.scene].walkers[self.agent];
                walker.progress.reroute(beyond.cost - walker.route.unplanned);
                (walker.route.unplanned, walker.basis) = (beyond.cost, Some(basis));
                return Poll::Ready(Stage::Done);
            }
        }

        let reach = walker.reach() * if self.is_rushed { RUSHED } else { 1.0 };
        let is_far = way.cost > reach + 2.0 * walker.order.stopping_distance + NEAR_GOAL;
        let reach = if is_horde && is_far { reach } else { f32::INFINITY };
        let (end, cost_beyond, onward) = match shared.field.lead(way, reach, profile_map, budget) {
            Some(Lead::Through(cell, beyond)) if beyond > walker.order.stopping_distance => {
                (cell, beyond, Onward::Horde)
            }
            Some(Lead::Link(cell, link, beyond)) => (cell, beyond, Onward::Link(link)),
            _ => {
                self.ask.is_rough = is_horde;
                return Poll::Ready(Stage::Begin);
            }
        };
        self.leg = Some(Leg {
            shared: Some(number),
            end: lattice.centre(end),
            cost_beyond,
            is_partial: shared.is_partial,
        });
        (self.basis, self.onward, self.ask.is_rough) = (basis, onward, is_horde);
        Poll::Ready(Stage::Begin)
    }

    /// Where a floor has no index yet, the plan ends, and the agent asks again.
    pub(super) fn begin_shared(
        &self,
        from: Vec2,
        is_partial: bool,
        worlds: &NavWorlds,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Stage {
        let walker = self.walker(worlds);
        let (scene, goal) = self.destination;
        let begun =
            tools.fields.begin(self.topic, walker, [(0, scene, from)].into_iter(), worlds, budget);
        begun.map_or(Stage::Done, |number| {
            let shared = &mut tools.fields.all[number];
            (shared.goal, shared.is_partial) = (goal, is_partial);
            Stage::Read(number)
        })
    }

    fn profile_map_of_goal<'a>(&self, worlds: &'a NavWorlds) -> Option<&'a ProfileMap> {
        let own = &worlds[self.scene];
        let other = worlds.get(self.destination.0).filter(|_| !own.map.links.is_empty())?;
        Some(other.map.profile_map(own.profile_map_in(other, self.walker(worlds))?))
    }
}
