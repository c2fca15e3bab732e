//! Choosing links for an agent that shares no search.

use std::task::{Poll, ready};

use bevy::math::Vec2;

use super::{
    Tools,
    floors::NotReady,
    plan::{Leg, Plan, Stage},
};
use crate::{
    agent::{SceneId, Scenes, Walker, replanning::Onward},
    route::{Purpose, Spot, Tour},
    search::Budget,
};

impl Tools {
    /// Begins a tour for `walker`, of the scene `own`, unless there are too many links for that.
    pub(super) fn begin_tour(
        &mut self,
        (own, walker): (SceneId, &Walker),
        goals: impl Iterator<Item = (usize, SceneId, Vec2)> + Clone,
        scenes: &Scenes,
        budget: &mut Budget,
    ) -> Result<bool, NotReady> {
        let charts = self.floors.find(own, walker, scenes)?;
        let suits = Tour::suits(self.floors.links(scenes).count(), goals.clone().count(), &charts);
        if suits {
            let favourite = match walker.onward {
                Onward::Link(link) if !walker.route.is_empty() => Some(link),
                _ => None,
            };
            let start = Spot::under(walker.footing(), 0, &charts);
            let (goals, links) = (self.floors.spots(goals, &charts), self.floors.links(scenes));
            self.arena.tour.begin((start, favourite), &charts, goals, links, budget);
        }
        Ok(suits)
    }

    /// Ready with the number of the goal that the tour leads to, and its cost.
    pub(super) fn advance_tour(
        &mut self,
        scenes: &Scenes,
        budget: &mut Budget,
    ) -> Poll<Option<(usize, f32)>> {
        let Some(charts) = self.floors.charts(scenes) else { return Poll::Ready(None) };
        self.arena.advance_tour(&charts, budget)
    }
}

impl Plan {
    /// Looks for the way by links to `end`, which `is_partial` if it only stands in for the goal.
    pub(super) fn seek_links(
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
