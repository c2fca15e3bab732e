//! `bevy_northstar` in its `Refined` mode, with chunks of 16 and no corner cutting.

use bevy::math::UVec2;
use bevy_northstar::{filter::NoCornerCutting, prelude::*};

use super::Peer;
use crate::scenario;

pub fn build(map: &scenario::Grid) -> OrdinalGrid {
    let settings = GridSettingsBuilder::new_2d(map.size.x, map.size.y)
        .chunk_size(16)
        .add_neighbor_filter(NoCornerCutting)
        .build();
    let mut grid = OrdinalGrid::new(&settings);
    for (tile, is_floor) in map.tiles() {
        grid.set_nav(tile.extend(0), nav(is_floor));
    }
    grid.build();
    grid
}

pub fn set_floor(grid: &mut OrdinalGrid, tile: UVec2, is_floor: bool) {
    grid.set_nav(tile.extend(0), nav(is_floor));
    grid.build();
}

fn nav(is_floor: bool) -> Nav {
    if is_floor { Nav::Passable(1) } else { Nav::Impassable }
}

impl Peer for OrdinalGrid {
    fn corners(&self, start: UVec2, goal: UVec2) -> Option<usize> {
        Some(
            self.pathfind(&mut PathfindArgs::new(start.extend(0), goal.extend(0)).refined())?.len(),
        )
    }
}
