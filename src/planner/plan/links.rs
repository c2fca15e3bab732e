//! The stages of a plan that choose links for an agent that shares no search.

use std::task::{Poll, ready};

use bevy::math::Vec2;

use super::{Leg, Plan, Stage, Tools};
use crate::{
    agent::Continuation, path::Purpose, planner::linked_maps::NotReady, search::Budget,
    world::NavWorlds,
};

impl Plan {
    /// Looks for the way by links to `end`, which `is_partial` if it only stands in for the goal.
    pub(super) fn choose_links(
        &mut self,
        end: Vec2,
        is_partial: bool,
        worlds: &NavWorlds,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Stage {
        let (agent, goals) = (self.agent(worlds), [(0, self.destination.0, end)].into_iter());
        if !tools.flow_fields.is_due(self.key, worlds[self.world].map.profile_map(agent.class())) {
            let own = (self.world, agent);
            let is_begun = budget.metered(&mut self.work, |budget| {
                tools.begin_link_search(own, goals, false, worlds, budget)
            });
            match is_begun {
                Ok(true) => return Stage::LinkSearch { is_partial },
                Ok(false) => {}
                Err(NotReady) => return Stage::Done(None),
            }
        }
        self.begin_flow_field(end, is_partial, worlds, tools, budget)
    }

    pub(super) fn link_search(
        &mut self,
        is_partial: bool,
        worlds: &NavWorlds,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Poll<Stage> {
        let poll =
            budget.metered(&mut self.work, |budget| tools.advance_link_search(worlds, budget));
        let found = ready!(poll).filter(|_| !is_partial || self.query.purpose == Purpose::Approach);
        let agent = self.agent(worlds);
        if agent.order().may_share() {
            tools.flow_fields.note_demand(self.key, self.work);
        }
        self.stamp.revision = tools.linked_maps.revisions(worlds).and(self.stamp.revision);
        if let Some((cell, link, cost_beyond)) =
            found.and_then(|_| tools.arena.link_search.links().next())
        {
            let end = agent.lattice().centre(cell);
            self.leg = Some(Leg {
                entry: None,
                end,
                cost_beyond,
                is_partial,
                continuation: Continuation::Link(link),
            });
        }
        Poll::Ready(Stage::Begin)
    }
}
