//! The arena's link search, over the maps that an agent can get to.

use std::task::Poll;

use bevy::math::Vec2;

use super::{Tools, linked_maps::NotReady};
use crate::{
    agent::{Agent, WorldId},
    path::{LinkSearch, MapCell},
    search::Budget,
    world::NavWorlds,
};

const FEW_LINKS: usize = 128;

impl Tools {
    /// Begins a link search for `agent`, of the world `own`, unless there are too many links for that.
    /// It `is_only_way` if no flow field could serve instead.
    pub(super) fn begin_link_search(
        &mut self,
        (own, agent): (WorldId, &Agent),
        goals: impl Iterator<Item = (usize, WorldId, Vec2)> + Clone,
        is_only_way: bool,
        worlds: &NavWorlds,
        budget: &mut Budget,
    ) -> Result<bool, NotReady> {
        let profile_maps = self.linked_maps.find(own, agent, worlds)?;
        let links = self.linked_maps.links(worlds).count();
        let suits = is_only_way && links <= FEW_LINKS
            || LinkSearch::suits(links, goals.clone().count(), &profile_maps);
        if suits {
            let favourite = agent.link_ahead();
            let start = MapCell::under(agent.path_start(), 0, &profile_maps);
            let (goals, links) =
                (self.linked_maps.spots(goals, &profile_maps), self.linked_maps.links(worlds));
            self.arena.link_search.begin((start, favourite), &profile_maps, goals, links, budget);
        }
        Ok(suits)
    }

    pub(super) fn swap_link_searches(&mut self) {
        std::mem::swap(&mut self.arena.link_search, &mut self.set_aside.0);
        std::mem::swap(&mut self.linked_maps, &mut self.set_aside.1);
    }

    /// Ready with the number of the goal that the link search leads to, and its cost.
    pub(super) fn advance_link_search(
        &mut self,
        worlds: &NavWorlds,
        budget: &mut Budget,
    ) -> Poll<Option<(usize, f32)>> {
        let Some(profile_maps) = self.linked_maps.profile_maps(worlds) else {
            return Poll::Ready(None);
        };
        self.arena.advance_link_search(&profile_maps, budget)
    }
}
