//! What a unit of work costs in a game of some size.
//!
//! Steps are priced for data that is in the processor's cache. A game that outgrows that waits for
//! memory on a share of them, so there a unit counts for more, and the budget takes the same time.

use crate::world::{NavWorld, NavWorlds};

/// In bytes: what a game can count on of a entry cache, and what it reads for each portal and for
/// each agent that is awake.
const CACHE: f64 = 16e6;
const PORTAL: usize = 420;
const AGENT: usize = 500;
/// What a step that waits for memory adds. Floods go through the portals in better order than searches.
const SEARCH_WAIT: f64 = 2.5;
const FLOOD_WAIT: f64 = 0.6;

#[derive(Debug, Clone, Copy)]
pub(super) struct Rates {
    pub(super) jobs: f64,
    pub(super) indexes: f64,
}

impl Rates {
    pub(super) fn of(worlds: &NavWorlds) -> Self {
        let bytes = |world @ NavWorld { map, .. }: &NavWorld| {
            let portals: usize = map
                .profile_maps()
                .map(|profile_map| map.profile_map(profile_map).index.portals.len())
                .sum();
            PORTAL * portals + AGENT * world.awake().count_ones(..)
        };
        let missed = (1.0 - CACHE / worlds.values().map(bytes).sum::<usize>() as f64).max(0.0);
        Self { jobs: 1.0 + SEARCH_WAIT * missed, indexes: 1.0 + FLOOD_WAIT * missed }
    }
}
