//! A plain Dijkstra and plain geometry for any shape of tile, neighbour rule and body. They share
//! nothing with the library.

use std::{cmp::Reverse, collections::BinaryHeap};

use bevy::platform::collections::HashMap;

use super::*;

const ROW: f32 = 0.866_025_4;

/// A [`Level`] as one body sees it. Hexagons are by axial coordinates.
pub struct Reference<'a> {
    pub level: &'a Level,
    pub is_hex: bool,
    pub neighbours: Neighbours,
    pub radius: f32,
}

impl Reference<'_> {
    pub fn centre(&self, tile: IVec2) -> Vec2 {
        let tile = tile.as_vec2();
        if self.is_hex { vec2(tile.x + tile.y / 2.0, ROW * tile.y) } else { tile }
    }

    fn tiles_round(&self, point: Vec2, range: f32) -> impl Iterator<Item = IVec2> + use<> {
        let rough =
            if self.is_hex { vec2(point.x - point.y / ROW / 2.0, point.y / ROW) } else { point };
        let (rough, range) = (rough.round().as_ivec2(), range.ceil() as i32 + 1);
        (-range..=range).flat_map(move |y| (-range..=range).map(move |x| rough + ivec2(x, y)))
    }

    pub fn tile_at(&self, point: Vec2) -> IVec2 {
        let distance = |tile: &IVec2| self.centre(*tile).distance_squared(point).to_bits();
        self.tiles_round(point, 0.0).min_by_key(distance).unwrap()
    }

    /// How far a round body at `point` reaches into a wall. Against hexagons its radius is scaled.
    pub fn depth_in_walls(&self, point: Vec2) -> f32 {
        let radius = self.radius * if self.is_hex { 0.57 } else { 1.0 };
        let distance = |wall: IVec2| {
            let offset = (point - self.centre(wall)).abs();
            if !self.is_hex {
                return (offset - 0.5).max(Vec2::ZERO).length();
            }
            let corners = [vec2(0.5, 0.0), vec2(0.5, 0.25 / ROW), vec2(0.0, 0.5 / ROW)];
            let to_edge = |edge: &[Vec2]| {
                Segment2d::new(edge[0], edge[1]).closest_point(offset).distance(offset)
            };
            let is_inside = offset.x.max(offset.dot(vec2(0.5, ROW))) < 0.5;
            if is_inside { 0.0 } else { corners.windows(2).map(to_edge).fold(f32::MAX, f32::min) }
        };
        let walls = self.tiles_round(point, radius).filter(|&tile| self.level.cost(tile).is_none());
        walls.map(|wall| radius.max(0.005) - distance(wall)).fold(0.0, f32::max)
    }

    /// Wide bodies on squares stand on half tiles. All others stand on tiles.
    fn nodes_per_tile(&self) -> i32 {
        if self.radius > 0.5 && !self.is_hex { 2 } else { 1 }
    }

    pub fn node_of(&self, tile: UVec2) -> IVec2 {
        tile.as_ivec2() * self.nodes_per_tile()
    }

    /// The tiles under the square or the hexagons of a body of `radius` on `node`.
    pub fn tiles_under(&self, node: IVec2, radius: f32) -> Vec<IVec2> {
        if !self.is_hex {
            let point = node.as_vec2() / self.nodes_per_tile() as f32;
            let is_under =
                |tile: &IVec2| (tile.as_vec2() - point).abs().max_element() < 0.5 + radius;
            return self.tiles_round(point, radius).filter(is_under).collect();
        }
        let point =
            self.centre(node) + if self.is_even() { vec2(0.5, ROW / 3.0) } else { Vec2::ZERO };
        let reach = (2.0 * radius).ceil().max(1.0) / 2.0 - 0.35;
        assert!(radius <= 1.5, "wider bodies are less round");
        self.tiles_round(point, radius)
            .filter(|&tile| self.centre(tile).distance(point) < reach)
            .collect()
    }

    pub fn is_even(&self) -> bool {
        self.radius > 0.5 && ((2.0 * self.radius).ceil() as u32).is_multiple_of(2)
    }

    /// The cost of the most expensive tile at the body's middle, if the body fits.
    pub fn cost_at(&self, node: IVec2) -> Option<f32> {
        let max_cost = |tiles: Vec<IVec2>| {
            tiles
                .into_iter()
                .try_fold(0.0_f32, |max_cost, tile| Some(max_cost.max(self.level.cost(tile)?)))
        };
        max_cost(self.tiles_under(node, self.radius.max(0.01)))?;
        max_cost(self.tiles_under(node, if self.is_even() { 0.501 } else { 0.01 }))
    }

    /// The cost of one step, if it is allowed.
    pub fn step(
        &self,
        from: IVec2,
        to: IVec2,
        mut cost_at: impl FnMut(IVec2) -> Option<f32>,
    ) -> Option<f32> {
        let step = to - from;
        let sides =
            [from.with_x(to.x), from.with_y(to.y)].map(&mut cost_at).into_iter().flatten().count();
        let is_allowed = step.abs().max_element() == 1
            && match self.neighbours {
                _ if step.x == 0 || step.y == 0 => true,
                _ if self.is_hex => step.x != step.y,
                Neighbours::Eight => sides == 2,
                Neighbours::EightCuttingCorners => sides > 0,
                _ => false,
            };
        let length = self.centre(step).length() / self.nodes_per_tile() as f32;
        is_allowed.then_some(length * (cost_at(from)? + cost_at(to)?) / 2.0)
    }

    /// The least cost to each node that can be reached from `start`.
    pub fn dijkstra(&self, start: IVec2) -> HashMap<IVec2, f32> {
        let (mut best, mut costs) = (HashMap::new(), HashMap::new());
        let mut cost_at = |node| *costs.entry(node).or_insert_with(|| self.cost_at(node));
        let mut open = BinaryHeap::from([(Reverse(0), start.to_array())]);
        while let Some((Reverse(bits), node)) = open.pop() {
            let (node, so_far) = (IVec2::from(node), f32::from_bits(bits));
            if best.try_insert(node, so_far).is_err() {
                continue;
            }
            for next in (0..9).map(|index| node + ivec2(index % 3, index / 3) - 1) {
                if let Some(step) = self.step(node, next, &mut cost_at) {
                    open.push((Reverse((so_far + step).to_bits()), next.to_array()));
                }
            }
        }
        best
    }
}
