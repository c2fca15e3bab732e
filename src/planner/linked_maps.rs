//! The maps that an agent can get to by stairs, numbered as searches by links need them.

use bevy::math::Vec2;
use smallvec::SmallVec;

use crate::{
    agent::{Agent, WorldId},
    map::{ClassId, Link, ProfileMap},
    path::MapCell,
    world::{NavWorlds, world_named},
};

pub(super) type ProfileMaps<'a> = SmallVec<[&'a ProfileMap; 8]>;

/// A map has no index for this class of agent yet.
#[derive(Debug)]
pub(super) struct NotReady;

/// The agent's own map, and then each that links lead on to.
#[derive(Debug, Default)]
pub(super) struct LinkedMaps(Vec<(WorldId, ClassId)>);

impl LinkedMaps {
    /// Finds the maps of `agent`, which is in the world `own`.
    pub(super) fn find<'a>(
        &mut self,
        own: WorldId,
        agent: &Agent,
        worlds: &'a NavWorlds,
    ) -> Result<ProfileMaps<'a>, NotReady> {
        self.0.clear();
        self.0.push((own, agent.class()));
        for done in 0.. {
            let Some(&(world, _)) = self.0.get(done) else { break };
            for next in
                worlds[world].map.links.iter().filter_map(|link| link.other_map.map(world_named))
            {
                if let Some(other) = worlds.get(next).filter(|_| self.number(next).is_none()) {
                    self.0.extend(
                        worlds[own].class_in(other, agent).map(|profile_map| (next, profile_map)),
                    );
                }
            }
        }
        self.profile_maps(worlds)
            .filter(|all| all.iter().all(|profile_map| profile_map.index.is_built()))
            .ok_or(NotReady)
    }

    /// `None` if a map is gone.
    pub(super) fn profile_maps<'a>(&self, worlds: &'a NavWorlds) -> Option<ProfileMaps<'a>> {
        self.0
            .iter()
            .map(|&(world, profile_map)| Some(worlds.get(world)?.map.profile_map(profile_map)))
            .collect()
    }

    /// The sum of their revisions. `None` if an index lags.
    pub(super) fn revisions(&self, worlds: &NavWorlds) -> Option<u64> {
        let revision = |&(world, profile_map): &(WorldId, ClassId)| {
            worlds
                .get(world)
                .filter(|world| world.map.profile_map(profile_map).index.is_current())
                .map(|world| world.edits.revisions.latest)
        };
        self.0.iter().map(revision).sum()
    }

    /// The numbered goals that are on these maps.
    pub(super) fn spots(
        &self,
        goals: impl Iterator<Item = (usize, WorldId, Vec2)>,
        profile_maps: &[&ProfileMap],
    ) -> impl Iterator<Item = (usize, MapCell)> {
        goals.filter_map(|(number, world, point)| {
            Some((number, MapCell::under(point, self.number(world)?, profile_maps)))
        })
    }

    /// Each link, with the map that it leaves and the one that it leads to.
    pub(super) fn links(&self, worlds: &NavWorlds) -> impl Iterator<Item = (Link, [usize; 2])> {
        self.0.iter().enumerate().flat_map(move |(from, &(world, _))| {
            let floor = move |name: Option<u64>| {
                name.map_or(Some(from), |name| self.number(world_named(name)))
            };
            worlds[world]
                .map
                .links
                .iter()
                .filter_map(move |&link| Some((link, [from, floor(link.other_map)?])))
        })
    }

    fn number(&self, world: WorldId) -> Option<usize> {
        self.0.iter().position(|&(known, _)| known == world)
    }
}
