//! The board that all four searches run on, as a graph.

use bevy::{platform::collections::HashSet, prelude::*};
use bevy_gbfs_pathing::prelude::*;

pub const SIZE: IVec2 = ivec2(39, 19);

#[derive(Resource)]
pub struct Board {
    pub walls: HashSet<IVec2>,
    pub start: IVec2,
    pub goal: IVec2,
}

impl Default for Board {
    /// A cup that opens towards the start, and a wall behind it.
    fn default() -> Self {
        let rims = (12..=21).flat_map(|x| [ivec2(x, 4), ivec2(x, 15)]);
        let upright = (4..=15).map(|y| ivec2(21, y)).chain((0..=12).map(|y| ivec2(29, y)));
        Self { walls: rims.chain(upright).collect(), start: ivec2(4, 10), goal: ivec2(35, 6) }
    }
}

impl Board {
    fn is_floor(&self, tile: IVec2) -> bool {
        tile.cmpge(IVec2::ZERO).all() && tile.cmplt(SIZE).all() && !self.walls.contains(&tile)
    }
}

impl SearchGraph for Board {
    type Node = IVec2;

    /// Eight neighbours, with no cutting of corners.
    fn successors(&self, &from: &IVec2, mut visit: impl FnMut(IVec2, f32)) {
        for to in (0..9).map(|index| from + ivec2(index % 3, index / 3) - 1) {
            let passed = [to, from.with_x(to.x), from.with_y(to.y)];
            if to != from && passed.into_iter().all(|tile| self.is_floor(tile)) {
                visit(to, (to - from).as_vec2().length());
            }
        }
    }

    /// The octile distance.
    fn heuristic(&self, &tile: &IVec2) -> f32 {
        let span = (self.goal - tile).abs().as_vec2();
        span.max_element() + (std::f32::consts::SQRT_2 - 1.0) * span.min_element()
    }

    fn is_goal(&self, &tile: &IVec2) -> bool {
        tile == self.goal
    }

    fn is_consistent(&self) -> bool {
        true
    }
}
