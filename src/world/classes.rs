//! Keeps the map, and its view for each class of agent, true to what the game has set.

use bevy::math::{IVec2, Vec2};

use super::{NavWorld, edits::Edit};
use crate::{
    agent::{Agent, AgentParams},
    map::{ClassId, Link, MapError, NavProfile, Tile},
};

impl NavWorld {
    #[inline]
    pub(crate) fn set_tile(&mut self, at: IVec2, tile: Tile) -> Result<(), MapError> {
        let edit = match tile {
            Tile::Wall => Edit::Wall,
            _ if self.map.is_opened_by(at, tile) => Edit::Opening,
            _ => Edit::Cost,
        };
        if self.map.edit(at, tile)? {
            self.edits.note(at, edit);
            // The square round a wide body reaches farther than the body.
            let (place, range) = (self.map.shape().centre(at), 0.75 + 0.5 * self.widest_core);
            self.crowd.bodies_near(place, range, |body| self.listed.extend(body.id.agent()));
            self.wake_listed();
        }
        Ok(())
    }

    pub(crate) fn set_links(&mut self, links: impl Iterator<Item = Link> + Clone) {
        if !links.clone().eq(self.map.links.iter().copied()) {
            self.map.links.clear();
            self.map.links.extend(links);
            self.has_stairs = self.map.links.iter().any(|link| link.other_map.is_some());
            self.edits.note_anywhere();
        }
    }

    /// `None` if the map has as many classes as it can, and all are in use. A class that no agent has is kept
    /// for the next that needs it, until its place is needed.
    pub(crate) fn class_for(
        &mut self,
        params: &AgentParams,
        profile: &NavProfile,
    ) -> Option<ClassId> {
        let lattice = params.lattice(self.map.shape());
        self.map.profile_map_for(profile, lattice, false).or_else(|| {
            let unused = self
                .map
                .profile_maps()
                .skip(1)
                .find(|class| self.class_sizes[class.index()] == 0)?;
            self.map.drop_profile_map(unused);
            // A flow field must not take the next class in this place for the old one.
            self.edits.note_anywhere();
            self.map.profile_map_for(profile, lattice, false)
        })
    }

    /// The class that `agent`, which is in this world, would have in `other`.
    pub(crate) fn class_in(&self, other: &Self, agent: &Agent) -> Option<ClassId> {
        let lattice = agent.params().lattice(other.map.shape());
        other.map.profile_map_for(self.map.profile_of(agent.class()), lattice, false)
    }

    /// Where an agent comes out of `link` in `other`: where its way was planned to go on from. A wide agent
    /// that found its own way off the link's tile might choose a side that leads back.
    pub(crate) fn landing(&self, agent: &Agent, link: Link, other: &Self) -> Vec2 {
        self.class_in(other, agent).map_or(link.to, |class| {
            let cells = &other.map.profile_map(class).cells;
            cells.lattice.centre(cells.footing_cell(link.to))
        })
    }
}
