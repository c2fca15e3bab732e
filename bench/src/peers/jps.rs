//! `grid_pathfinding`'s jump point search, without the pruning that makes its paths longer.

use bevy::math::UVec2;
use grid_pathfinding::PathingGrid;
use grid_util::{Point, ValueGrid};

use super::Peer;
use crate::scenario::Grid;

pub struct Jps(PathingGrid);

impl Jps {
    pub fn new(map: &Grid) -> Self {
        let mut grid = PathingGrid::new(map.size.x as usize, map.size.y as usize, false);
        grid.improved_pruning = false;
        // One by one through `set`, each wall would update its neighbours.
        map.tiles()
            .for_each(|(tile, is_floor)| grid.grid.set(tile.x as i32, tile.y as i32, !is_floor));
        grid.initialize();
        grid.generate_components();
        Self(grid)
    }
}

impl Peer for Jps {
    fn corners(&self, start: UVec2, goal: UVec2) -> Option<usize> {
        let [start, goal] = [start, goal].map(|tile| Point::new(tile.x as i32, tile.y as i32));
        Some(self.0.get_waypoints_single_goal(start, goal, false)?.len())
    }
}
