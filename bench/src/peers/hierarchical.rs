//! `hierarchical_pathfinding`, with chunks of 32 and one thread.

use bevy::math::{IVec2, UVec2};
use hierarchical_pathfinding::prelude::*;

use super::Peer;
use crate::scenario::Grid;

pub struct Hierarchical {
    grid: Grid,
    cache: PathCache<MooreNeighborhood>,
}

impl Hierarchical {
    pub fn new(grid: &Grid) -> Self {
        let (width, height) = grid.size.as_usizevec2().into();
        let neighbours = MooreNeighborhood::new(width, height);
        let cache = PathCache::new(
            (width, height),
            cost(grid),
            neighbours,
            PathCacheConfig::with_chunk_size(32),
        );
        Self { grid: grid.clone(), cache }
    }

    pub fn set_floor(&mut self, tile: UVec2, floor: bool) {
        self.grid.floor[(tile.y * self.grid.size.x + tile.x) as usize] = floor;
        self.cache.tiles_changed(&[tile.as_usizevec2().into()], cost(&self.grid));
    }
}

impl Peer for Hierarchical {
    /// Its paths are worked out as they are walked, so this walks them.
    fn corners(&self, start: UVec2, goal: UVec2) -> Option<usize> {
        let [start, goal] = [start, goal].map(|tile| tile.as_usizevec2().into());
        Some(self.cache.find_path(start, goal, cost(&self.grid))?.count())
    }
}

fn cost(grid: &Grid) -> impl Fn((usize, usize)) -> isize + Sync {
    |(x, y)| if grid.is_floor(IVec2::new(x as i32, y as i32)) { 1 } else { -1 }
}
