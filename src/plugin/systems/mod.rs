//! One system for each stage: copy in, plan, steer, copy out.

mod goals;
mod links;
mod orders;
mod pausing;
mod places;
mod read_agents;
mod read_obstacles;
mod shared_stops;
mod write_agents;

use bevy::prelude::*;

pub(super) use links::{Landings, cross_links, leave_link, read_links};
pub(super) use orders::note_patrol_stops;
pub(super) use pausing::{Stages, stop_if_paused};
pub(super) use read_agents::read_agents;
pub(super) use read_obstacles::read_obstacles;
pub(super) use write_agents::{send_events, write_agents};

use super::{PathBudget, PathRequest};
use crate::{planner::Planner, source::Grids, world::NavWorlds};

/// Seconds that a request waits with no map before the game is warned. Levels take time to load.
const GRID_EXPECTED_WITHIN: f32 = 2.0;

pub(super) fn plan(
    mut worlds: ResMut<NavWorlds>,
    budget: Option<ResMut<PathBudget>>,
    mut planner: ResMut<Planner>,
    time: Res<Time>,
) {
    let units = budget.as_deref().unwrap_or(&default()).work_per_frame;
    let spent = planner.run(&mut worlds, units, time.delta_secs());
    if let Some(mut budget) = budget {
        budget.bypass_change_detection().spent = spent;
    }
}

pub(super) fn steer(
    grids: Res<Grids>,
    mut worlds: ResMut<NavWorlds>,
    mut stages: ResMut<Stages>,
    time: Res<Time>,
) {
    stages.has_steered = !stages.has_unwritten_step && grids.are_agents_placed();
    if stages.has_steered && time.delta_secs() > 0.0 {
        stages.has_unwritten_step = true;
        worlds.values_mut().for_each(|world| world.tick(time.delta_secs()));
    }
}

pub(super) fn warn_of_missing_grid(
    requests: Query<(), With<PathRequest>>,
    grids: Res<Grids>,
    time: Res<Time>,
    mut waited: Local<f32>,
) {
    if grids.has_seen_tilemap {
        *waited = f32::INFINITY;
    } else if *waited < GRID_EXPECTED_WITHIN && !requests.is_empty() {
        *waited += time.delta_secs();
        if *waited >= GRID_EXPECTED_WITHIN {
            warn!(
                "A `PathRequest` is waiting for a map. Insert `NavGrid::default()` on a tilemap, or on an \
                 ancestor of one. The tilemap needs tiles, `TilemapSize`, `TilemapGridSize`, \
                 `TilemapType`, `TileStorage` and `Transform`."
            );
        }
    }
}
