//! The arena's tour, over the floors that an agent can get to.

use std::task::Poll;

use bevy::math::Vec2;

use super::{Tools, floors::NotReady};
use crate::{
    agent::{SceneId, Scenes, Walker, replanning::Onward},
    route::{Spot, Tour},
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
