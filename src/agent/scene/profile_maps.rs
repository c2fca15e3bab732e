//! Keeping the map, and each agent's profile map of it, true to what the game has set.

use bevy::math::{IVec2, Vec2};

use super::NavWorld;
use crate::{
    agent::{Traits, Walker, edits::Edit},
    map::{ClassId, Lattice, Link, MapError, NavProfile, Tile},
};

/// The map has as many kinds of agent as it can, and all are in use.
#[derive(Debug, Clone, Copy)]
pub(crate) struct TooManyKinds;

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

    pub(crate) fn set_traits(
        &mut self,
        agent: usize,
        traits: Traits,
        profile: &NavProfile,
    ) -> Result<(), TooManyKinds> {
        let lattice = traits.lattice(self.map.shape());
        let profile_map = self.profile_map_for(profile, lattice)?;
        let walker = &mut self.walkers[agent];
        let (old, old_profile_map) = (walker.traits, walker.profile_map);
        if (old, old_profile_map) == (traits, profile_map) {
            return Ok(());
        }
        let starts_afresh = (old.neighbours, old.groups, old_profile_map)
            != (traits.neighbours, traits.groups, profile_map);
        if starts_afresh {
            self.traffic.release(agent, walker);
            walker.is_in_crowd = false;
        }
        (walker.traits, walker.profile_map, walker.lattice) = (traits, profile_map, lattice);
        walker.pace = walker.velocity.length().min(walker.pace.max(old.speed));
        self.profile_map_users[old_profile_map.index()] -= 1;
        self.profile_map_users[profile_map.index()] += 1;
        walker.forget_legs();
        self.widest_core = self.widest_core.max(lattice.core());
        if starts_afresh {
            walker.settle_in(&mut self.gatherings);
        } else if old.radius < traits.radius && walker.is_under_way() {
            // Its corners may be nearer the walls than it can now get.
            walker.drop_route();
        }
        if old_profile_map != profile_map {
            (walker.basis, walker.shortfall) = (None, 0.0);
            // This voids a plan that is under way on the old profile map.
            walker.drop_route();
        }
        self.attend_to(agent);
        Ok(())
    }

    /// The profile map by which `walker`, who is in this scene, would find its way in `other`.
    pub(in crate::agent) fn profile_map_in(
        &self,
        other: &Self,
        walker: &Walker,
    ) -> Option<ClassId> {
        let lattice = walker.traits.lattice(other.map.shape());
        other.map.profile_map_for(self.map.profile_of(walker.profile_map), lattice, false)
    }

    /// Where an agent comes out of `link` in `other`: where its way was planned to go on from. A wide
    /// one that found its own way off the link's tile might choose a side that leads back.
    pub(crate) fn landing(&self, agent: usize, link: Link, other: &Self) -> Vec2 {
        self.profile_map_in(other, &self.walkers[agent]).map_or(link.to, |profile_map| {
            let cells = &other.map.profile_map(profile_map).cells;
            cells.lattice.centre(cells.footing_cell(link.to))
        })
    }

    /// A profile map that nobody uses is kept for the next of its kind, until its place is needed.
    fn profile_map_for(
        &mut self,
        profile: &NavProfile,
        lattice: Lattice,
    ) -> Result<ClassId, TooManyKinds> {
        if let Some(profile_map) = self.map.profile_map_for(profile, lattice, false) {
            return Ok(profile_map);
        }
        let is_unused = |profile_map: &ClassId| self.profile_map_users[profile_map.index()] == 0;
        let unused = self.map.profile_maps().skip(1).find(is_unused).ok_or(TooManyKinds)?;
        self.map.drop_profile_map(unused);
        // Shared searches must not take the next profile map in its place for the old.
        self.edits.note_anywhere();
        self.map.profile_map_for(profile, lattice, false).ok_or(TooManyKinds)
    }
}
