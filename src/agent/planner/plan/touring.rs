//! The stages of a plan that choose links for an agent that shares no search.

use std::task::{Poll, ready};

use bevy::math::Vec2;

use super::{Leg, Plan, Stage, Tools};
use crate::{
    agent::{Scenes, planner::floors::NotReady, replanning::Onward},
    route::Purpose,
    search::Budget,
};

impl Plan {
    /// Looks for the way by links to `end`, which `is_partial` if it only stands in for the goal.
    pub(super) fn choose_links(
        &mut self,
        end: Vec2,
        is_partial: bool,
        scenes: &Scenes,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Stage {
        let (walker, goals) = (self.walker(scenes), [(0, self.destination.0, end)].into_iter());
        if !tools.fields.is_due(self.topic, scenes[self.scene].map.chart(walker.chart)) {
            let own = (self.scene, walker);
            let is_begun = budget
                .metered(&mut self.work, |budget| tools.begin_tour(own, goals, scenes, budget));
            match is_begun {
                Ok(true) => return Stage::Tour { is_partial },
                Ok(false) => {}
                Err(NotReady) => return Stage::Done,
            }
        }
        self.begin_shared(end, is_partial, scenes, tools, budget)
    }

    pub(super) fn tour(
        &mut self,
        is_partial: bool,
        scenes: &Scenes,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Poll<Stage> {
        let poll = budget.metered(&mut self.work, |budget| tools.advance_tour(scenes, budget));
        let found = ready!(poll).filter(|_| !is_partial || self.ask.purpose == Purpose::Approach);
        let walker = self.walker(scenes);
        if walker.order.may_share() {
            tools.fields.tally(self.topic, self.work);
        }
        self.basis.revision = tools.floors.revisions(scenes).and(self.basis.revision);
        if let Some((cell, link, cost_beyond)) = found.and_then(|_| tools.arena.tour.links().next())
        {
            let end = walker.lattice.centre(cell);
            self.leg = Some(Leg { shared: None, end, cost_beyond, is_partial });
            self.onward = Onward::Link(link);
        }
        Poll::Ready(Stage::Begin)
    }
}
