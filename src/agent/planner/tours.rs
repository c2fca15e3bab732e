//! The arena's tour, over the floors that an agent can get to.

use std::task::Poll;

use bevy::math::Vec2;

use super::{Tools, floors::NotReady};
use crate::{
    agent::{NavWorlds, Walker, WorldId, replanning::Onward},
    path::{LinkSearch, MapCell},
    search::Budget,
};

impl Tools {
    /// Begins a tour for `walker`, of the scene `own`, unless there are too many links for that.
    pub(super) fn begin_link_search(
        &mut self,
        (own, walker): (WorldId, &Walker),
        goals: impl Iterator<Item = (usize, WorldId, Vec2)> + Clone,
        worlds: &NavWorlds,
        budget: &mut Budget,
    ) -> Result<bool, NotReady> {
        let profile_maps = self.floors.find(own, walker, worlds)?;
        let suits = LinkSearch::suits(
            self.floors.links(worlds).count(),
            goals.clone().count(),
            &profile_maps,
        );
        if suits {
            let favourite = match walker.onward {
                Onward::Link(link) if !walker.route.is_empty() => Some(link),
                _ => None,
            };
            let start = MapCell::under(walker.footing(), 0, &profile_maps);
            let (goals, links) =
                (self.floors.spots(goals, &profile_maps), self.floors.links(worlds));
            self.arena.link_search.begin((start, favourite), &profile_maps, goals, links, budget);
        }
        Ok(suits)
    }

    /// Ready with the number of the goal that the tour leads to, and its cost.
    pub(super) fn advance_link_search(
        &mut self,
        worlds: &NavWorlds,
        budget: &mut Budget,
    ) -> Poll<Option<(usize, f32)>> {
        let Some(profile_maps) = self.floors.profile_maps(worlds) else { return Poll::Ready(None) };
        self.arena.advance_link_search(&profile_maps, budget)
    }
}
