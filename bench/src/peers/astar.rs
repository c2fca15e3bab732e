//! `pathfinding`'s A*, with integer costs, the octile heuristic and one `u32` per node.

use bevy::math::{IVec2, UVec2};
use bevy_gbfs_pathing::SearchGraph;

use super::Peer;
use crate::{
    check,
    scenario::{Grid, tiles},
};

const STRAIGHT: u32 = 10_000;
const DIAGONAL: u32 = 14_142;
const STEPS: [(i32, i32); 8] =
    [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];

fn steps(grid: &Grid, from: u32) -> impl Iterator<Item = (u32, u32)> + use<'_> {
    let from = tile(from);
    STEPS.into_iter().filter_map(move |(x, y)| {
        let (to, is_straight) = (from + IVec2::new(x, y), x == 0 || y == 0);
        let is_open = grid.is_floor(to)
            && (is_straight
                || grid.is_floor(from.with_x(to.x)) && grid.is_floor(to.with_x(from.x)));
        is_open.then(|| (node(to.as_uvec2()), if is_straight { STRAIGHT } else { DIAGONAL }))
    })
}

/// The same problem for our search of any graph: a map, and the goal.
pub struct Tiles<'a>(pub &'a Grid, pub UVec2);

impl SearchGraph for Tiles<'_> {
    type Node = u32;

    fn successors(&self, &from: &u32, mut visit: impl FnMut(u32, f32)) {
        steps(self.0, from).for_each(|(to, cost)| visit(to, cost as f32));
    }

    fn heuristic(&self, &from: &u32) -> f32 {
        octile(tile(from) - self.1.as_ivec2()) as f32
    }

    fn is_goal(&self, &at: &u32) -> bool {
        at == node(self.1)
    }

    fn is_consistent(&self) -> bool {
        true
    }
}

pub fn find(grid: &Grid, start: UVec2, goal: UVec2) -> Option<Vec<u32>> {
    let successors = |&from: &u32| steps(grid, from);
    let octile = |&from: &u32| octile(tile(from) - goal.as_ivec2());
    let found =
        pathfinding::prelude::astar(&node(start), successors, octile, |&at| at == node(goal));
    found.map(|(nodes, _)| nodes)
}

impl Peer for Grid {
    fn corners(&self, start: UVec2, goal: UVec2) -> Option<usize> {
        Some(find(self, start, goal)?.len())
    }
}

/// A map with costs, of squares or of hexagons.
pub struct Problem {
    size: UVec2,
    is_hex: bool,
    /// By rows, in hundredths. Zero is a wall.
    costs: Vec<u16>,
    lowest: u64,
}

impl Problem {
    pub fn new(size: UVec2, is_hex: bool, cost: impl Fn(UVec2) -> Option<f32>) -> Self {
        let costs: Vec<_> =
            tiles(size).map(|tile| (100.0 * cost(tile).unwrap_or(0.0)).round() as u16).collect();
        let lowest = costs.iter().copied().filter(|&cost| cost > 0).min().unwrap_or(0).into();
        Self { size, is_hex, costs, lowest }
    }

    /// The cost of the cheapest path.
    pub fn cost(&self, start: UVec2, goal: UVec2) -> Option<f64> {
        let cost = |tile: IVec2| {
            let is_on_map = tile.as_uvec2().cmplt(self.size).all();
            if is_on_map {
                u64::from(self.costs[(tile.y * self.size.x as i32 + tile.x) as usize])
            } else {
                0
            }
        };
        let successors = |&from: &u32| {
            let from = tile(from);
            STEPS.into_iter().filter_map(move |(x, y)| {
                let (to, is_straight) = (from + IVec2::new(x, y), x == 0 || y == 0);
                let has_room = || cost(from.with_x(to.x)) > 0 && cost(to.with_x(from.x)) > 0;
                let is_open =
                    cost(to) > 0 && (is_straight || if self.is_hex { x != y } else { has_room() });
                let length =
                    u64::from(if is_straight || self.is_hex { STRAIGHT } else { DIAGONAL });
                is_open.then(|| (node(to.as_uvec2()), length * (cost(from) + cost(to)) / 2))
            })
        };
        let estimate = |&from: &u32| {
            let offset = tile(from) - goal.as_ivec2();
            let by_hexagons =
                STRAIGHT * offset.extend(offset.element_sum()).abs().max_element() as u32;
            self.lowest * u64::from(if self.is_hex { by_hexagons } else { octile(offset) })
        };
        let (_, cost) = pathfinding::prelude::astar(&node(start), successors, estimate, |&at| {
            at == node(goal)
        })?;
        Some(cost as f64 / f64::from(100 * STRAIGHT))
    }
}

fn octile(offset: IVec2) -> u32 {
    let offset = offset.abs().as_uvec2();
    STRAIGHT * offset.max_element() + (DIAGONAL - STRAIGHT) * offset.min_element()
}

pub fn points(nodes: &[u32]) -> Vec<bevy::math::Vec2> {
    nodes.iter().map(|&node| tile(node).as_vec2()).collect()
}

pub fn length(grid: &Grid, start: UVec2, goal: UVec2) -> Option<f64> {
    find(grid, start, goal).map(|nodes| check::length(&points(&nodes)))
}

pub fn node(tile: UVec2) -> u32 {
    tile.y << 16 | tile.x
}

fn tile(node: u32) -> IVec2 {
    IVec2::new(node as i32 & 0xffff, node as i32 >> 16)
}
