//! What the planner keeps of its searches, for diagnostics and the debug view.

#![cfg_attr(not(feature = "debug"), allow(dead_code, reason = "only the debug view watches"))]

use bevy::math::Vec2;

use crate::{
    agent::WorldId,
    map::ProfileMap,
    path::{SearchArena, SearchStats},
};

#[derive(Debug, Default)]
pub(crate) struct SearchLog {
    /// The guarded searches that found a way in the last run.
    pub(crate) searches: u32,
    /// How many of those searches the guard took over.
    pub(crate) takeovers: u32,
    pub(crate) watch: Option<Watch>,
}

/// Keeps the nodes of one search.
#[derive(Debug, Default)]
pub(crate) struct Watch {
    /// The owners of the agents to watch, in order. With none, all are watched.
    pub(crate) owners: Vec<u64>,
    /// Where the search was, and for which owner.
    pub(crate) subject: Option<(WorldId, u64)>,
    pub(crate) nodes: Vec<Vec2>,
    /// Reading a search takes time that the budget does not count, so a run reads only one.
    has_read: bool,
}

impl SearchLog {
    pub(super) fn begin_run(&mut self) {
        (self.searches, self.takeovers) = (0, 0);
        if let Some(watch) = &mut self.watch {
            watch.has_read = false;
        }
    }

    pub(super) fn count(&mut self, stats: SearchStats) {
        self.searches += 1;
        self.takeovers += u32::from(stats.guard_took_over);
    }
}

impl Watch {
    pub(crate) fn wants(&self, owner: u64) -> bool {
        self.owners.is_empty() || self.owners.binary_search(&owner).is_ok()
    }

    /// Keeps the search that has just ended in `arena`, if it is wanted.
    pub(super) fn read(
        &mut self,
        world: WorldId,
        owner: u64,
        arena: &SearchArena,
        profile_map: &ProfileMap,
    ) {
        if !self.has_read && self.wants(owner) {
            (self.has_read, self.subject) = (true, Some((world, owner)));
            self.nodes.clear();
            let cells = arena.expanded_tiles(profile_map);
            self.nodes.extend(cells.map(|cell| profile_map.cells.lattice.centre(cell)));
        }
    }
}
