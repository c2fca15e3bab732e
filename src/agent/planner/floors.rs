//! The floors that an agent can get to by stairs, numbered as searches by links need them.

use bevy::math::Vec2;
use smallvec::SmallVec;

use crate::{
    agent::{NavWorlds, Walker, WorldId, world_named},
    map::{ClassId, Link, ProfileMap},
    path::MapCell,
};

pub(super) type ProfileMaps<'a> = SmallVec<[&'a ProfileMap; 8]>;

/// A floor has no index for this kind of agent yet.
#[derive(Debug)]
pub(super) struct NotReady;

/// The agent's own floor, and then each that links lead on to.
#[derive(Debug, Default)]
pub(super) struct Floors(Vec<(WorldId, ClassId)>);

impl Floors {
    /// Finds those of `walker`, which is in the scene `own`.
    pub(super) fn find<'a>(
        &mut self,
        own: WorldId,
        walker: &Walker,
        worlds: &'a NavWorlds,
    ) -> Result<ProfileMaps<'a>, NotReady> {
        self.0.clear();
        self.0.push((own, walker.profile_map));
        for done in 0.. {
            let Some(&(scene, _)) = self.0.get(done) else { break };
            for next in
                worlds[scene].map.links.iter().filter_map(|link| link.other_map.map(world_named))
            {
                if let Some(other) = worlds.get(next).filter(|_| self.number(next).is_none()) {
                    self.0.extend(
                        worlds[own]
                            .profile_map_in(other, walker)
                            .map(|profile_map| (next, profile_map)),
                    );
                }
            }
        }
        self.profile_maps(worlds)
            .filter(|all| all.iter().all(|profile_map| profile_map.index.is_built()))
            .ok_or(NotReady)
    }

    /// `None` if a floor is gone.
    pub(super) fn profile_maps<'a>(&self, worlds: &'a NavWorlds) -> Option<ProfileMaps<'a>> {
        self.0
            .iter()
            .map(|&(scene, profile_map)| Some(worlds.get(scene)?.map.profile_map(profile_map)))
            .collect()
    }

    /// The sum of their revisions. `None` if an index lags.
    pub(super) fn revisions(&self, worlds: &NavWorlds) -> Option<u64> {
        let revision = |&(scene, profile_map): &(WorldId, ClassId)| {
            worlds
                .get(scene)
                .filter(|scene| scene.map.profile_map(profile_map).index.is_current())
                .map(|scene| scene.edits.revision)
        };
        self.0.iter().map(revision).sum()
    }

    /// Those of some numbered goals that are on them.
    pub(super) fn spots(
        &self,
        goals: impl Iterator<Item = (usize, WorldId, Vec2)>,
        profile_maps: &[&ProfileMap],
    ) -> impl Iterator<Item = (usize, MapCell)> {
        goals.filter_map(|(number, scene, point)| {
            Some((number, MapCell::under(point, self.number(scene)?, profile_maps)))
        })
    }

    /// Each link, with the floor that it leaves and the one that it leads to.
    pub(super) fn links(&self, worlds: &NavWorlds) -> impl Iterator<Item = (Link, [usize; 2])> {
        self.0.iter().enumerate().flat_map(move |(from, &(scene, _))| {
            let floor = move |name: Option<u64>| {
                name.map_or(Some(from), |name| self.number(world_named(name)))
            };
            worlds[scene]
                .map
                .links
                .iter()
                .filter_map(move |&link| Some((link, [from, floor(link.other_map)?])))
        })
    }

    fn number(&self, scene: WorldId) -> Option<usize> {
        self.0.iter().position(|&(known, _)| known == scene)
    }
}
