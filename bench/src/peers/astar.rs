//! `pathfinding`'s A*, with integer costs, the octile heuristic and one `u32` per node.

use bevy::math::{IVec2, UVec2};

use crate::{check, scenario::Grid};

const STRAIGHT: u32 = 10_000;
const DIAGONAL: u32 = 14_142;
const STEPS: [(i32, i32); 8] =
    [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];

pub fn find(grid: &Grid, start: UVec2, goal: UVec2) -> Option<Vec<u32>> {
    let successors = |&from: &u32| {
        let from = tile(from);
        STEPS.into_iter().filter_map(move |(x, y)| {
            let (to, is_straight) = (from + IVec2::new(x, y), x == 0 || y == 0);
            let is_open = grid.is_floor(to)
                && (is_straight
                    || grid.is_floor(from.with_x(to.x)) && grid.is_floor(to.with_x(from.x)));
            is_open.then(|| (node(to.as_uvec2()), if is_straight { STRAIGHT } else { DIAGONAL }))
        })
    };
    let octile = |&from: &u32| {
        let offset = (tile(from) - goal.as_ivec2()).abs().as_uvec2();
        STRAIGHT * offset.max_element() + (DIAGONAL - STRAIGHT) * offset.min_element()
    };
    let found =
        pathfinding::prelude::astar(&node(start), successors, octile, |&at| at == node(goal));
    found.map(|(nodes, _)| nodes)
}

pub fn points(nodes: &[u32]) -> Vec<bevy::math::Vec2> {
    nodes.iter().map(|&node| tile(node).as_vec2()).collect()
}

pub fn length(grid: &Grid, start: UVec2, goal: UVec2) -> Option<f64> {
    find(grid, start, goal).map(|nodes| check::length(&points(&nodes)))
}

fn node(tile: UVec2) -> u32 {
    tile.y << 16 | tile.x
}

fn tile(node: u32) -> IVec2 {
    IVec2::new(node as i32 & 0xffff, node as i32 >> 16)
}
