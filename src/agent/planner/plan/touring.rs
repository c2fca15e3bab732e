//! The stages of a plan that choose links for an agent that shares no search.

use std::task::{Poll, ready};

use bevy::math::Vec2;

use super::{Leg, Plan, Stage, Tools};
use crate::{
    agent::{NavWorlds, planner::floors::NotReady, replanning::Onward},
    path::Purpose,
    search::Budget,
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
        let (walker, goals) = (self.walker(worlds), [(0, self.destination.0, end)].into_iter());
        if !tools.fields.is_due(self.topic, worlds[self.scene].map.profile_map(walker.profile_map))
        {
            let own = (self.scene, walker);
            let is_begun = budget.metered(&mut self.work, |budget| {
                tools.begin_link_search(own, goals, worlds, budget)
            });
            match is_begun {
                Ok(true) => return Stage::LinkSearch { is_partial },
                Ok(false) => {}
                Err(NotReady) => return Stage::Done,
            }
        }
        self.begin_shared(end, is_partial, worlds, tools, budget)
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
        let found = ready!(poll).filter(|_| !is_partial || self.ask.purpose == Purpose::Approach);
        let walker = self.walker(worlds);
        if walker.order.may_share() {
            tools.fields.tally(self.topic, self.work);
        }
        self.basis.revision = tools.floors.revisions(worlds).and(self.basis.revision);
        if let Some((cell, link, cost_beyond)) =
            found.and_then(|_| tools.arena.link_search.links().next())
        {
            let end = walker.lattice.centre(cell);
            self.leg = Some(Leg { shared: None, end, cost_beyond, is_partial });
            self.onward = Onward::Link(link);
        }
        Poll::Ready(Stage::Begin)
    }
}
