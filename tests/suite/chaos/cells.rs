//! The places where one agent fits in the house, and a plain search over them.

use std::{cmp::Reverse, collections::BinaryHeap};

use bevy::platform::collections::HashMap;

use super::{
    body::width,
    house::{House, Spot},
};
use crate::support::*;

/// Each tile has one cell: its centre, or for a body of even width one of its corners.
pub struct Cells<'a> {
    pub house: &'a House,
    pub agent: &'a PathAgent,
    /// The tiles under a body on the cell (0, 0).
    footprint: Vec<IVec2>,
    /// From a tile's centre to its cell.
    offset: Vec2,
}

impl<'a> Cells<'a> {
    pub fn new(house: &'a House, agent: &'a PathAgent) -> Self {
        let body = Reference { radius: agent.radius, ..house.geometry() };
        let node = IVec2::splat(i32::from(body.is_even() && !house.is_hex));
        let footprint = body.tiles_under(node, width(agent.radius) / 2.0);
        let centres = footprint.iter().map(|&tile| body.centre(tile));
        Self { house, agent, offset: centres.sum::<Vec2>() / footprint.len() as f32, footprint }
    }

    pub fn point(&self, cell: Spot) -> Vec2 {
        self.house.centre(cell) + self.offset
    }

    pub fn cell_at(&self, floor: usize, point: Vec2) -> Spot {
        (floor, self.house.geometry().tile_at(point - self.offset))
    }

    pub fn fits(&self, (floor, cell): Spot) -> bool {
        self.footprint.iter().all(|&part| self.house.is_floor((floor, cell + part), self.agent))
    }

    /// The cells on which the body fits and covers `tile`.
    pub fn covering(&self, (floor, tile): Spot) -> Vec<Spot> {
        let cells = self.footprint.iter().map(|&part| (floor, tile - part));
        cells.filter(|&cell| self.fits(cell)).collect()
    }

    /// The steps from `cell`, with their lengths. Every agent can take those of `Neighbours::Four`.
    pub fn steps(&self, (floor, cell): Spot, neighbours: Neighbours) -> Vec<(Spot, f32)> {
        let rule = Reference { neighbours, ..self.house.geometry() };
        let cost_at = |cell| self.fits((floor, cell)).then_some(1.0);
        let round = (0..9).map(|index| cell + ivec2(index % 3, index / 3) - 1);
        round.filter_map(|next| Some(((floor, next), rule.step(cell, next, cost_at)?))).collect()
    }

    /// The links that the body can surely take, from cell to cell.
    pub fn links(&self) -> Vec<[Spot; 2]> {
        // Cells that cover one end need not be joined, and it is open which of them a wide body uses.
        let are_joined = |cells: &[Spot]| {
            let steps = |cell| self.steps(cell, Neighbours::Four);
            let inside = |cell| steps(cell).into_iter().filter(|(next, _)| cells.contains(next));
            Search::run(cells.first().copied(), inside, |_| false).reached.len() == cells.len()
        };
        let ends = self.house.links().into_iter().map(|ends| ends.map(|end| self.covering(end)));
        ends.filter(|ends| ends.iter().all(|cells| are_joined(cells)))
            .filter_map(|[from, to]| Some([*from.first()?, *to.first()?]))
            .collect()
    }

    /// The walking distance of each cell from `starts`, by the agent's own steps and with no links.
    pub fn distances(&self, starts: Vec<Spot>) -> Search {
        let neighbours = match self.agent.movement {
            Movement::Free => Neighbours::Eight,
            Movement::TileLocked(neighbours) => neighbours,
        };
        Search::run(starts, |cell| self.steps(cell, neighbours), |_| false)
    }

    /// Whether the walls surely let the body get from `start` to any of the tiles `goals`.
    pub fn can_reach(&self, start: Spot, goals: &[Spot]) -> bool {
        let links = self.links();
        let goals: Vec<_> = goals.iter().flat_map(|&goal| self.covering(goal)).collect();
        let onward = |cell| {
            let by_link =
                links.iter().filter(move |link| link[0] == cell).map(|link| (link[1], 1.0));
            self.steps(cell, Neighbours::Four).into_iter().chain(by_link)
        };
        let start = Some(start).filter(|&start| self.fits(start));
        Search::run(start, onward, |cell| goals.contains(&cell)).found.is_some()
    }
}

/// Dijkstra's search, up to the first goal.
#[derive(Default)]
pub struct Search {
    pub found: Option<Spot>,
    /// The nearest first.
    pub reached: Vec<Spot>,
    /// Each cell's cost, and the cell before it.
    records: HashMap<Spot, (f32, Option<Spot>)>,
}

impl Search {
    pub fn run<Steps: IntoIterator<Item = (Spot, f32)>>(
        starts: impl IntoIterator<Item = Spot>,
        steps: impl Fn(Spot) -> Steps,
        is_goal: impl Fn(Spot) -> bool,
    ) -> Self {
        let mut search = Self::default();
        // The heap holds indices of these, since cells have no order.
        let mut offers: Vec<_> = starts.into_iter().map(|start| (start, 0.0, None)).collect();
        let mut open: BinaryHeap<_> = (0..offers.len()).map(|index| Reverse((0, index))).collect();
        while let Some(Reverse((_, index))) = open.pop() {
            let (cell, cost, parent) = offers[index];
            if search.records.try_insert(cell, (cost, parent)).is_err() {
                continue;
            }
            search.reached.push(cell);
            if is_goal(cell) {
                search.found = Some(cell);
                break;
            }
            for (next, step) in steps(cell) {
                open.push(Reverse(((cost + step).to_bits(), offers.len())));
                offers.push((next, cost + step, Some(cell)));
            }
        }
        search
    }

    /// Infinite for a cell that was not reached.
    pub fn cost(&self, cell: Spot) -> f32 {
        self.records.get(&cell).map_or(f32::INFINITY, |record| record.0)
    }

    /// From a start to the goal that was found.
    pub fn path(&self) -> Option<Vec<Spot>> {
        let mut path: Vec<_> =
            std::iter::successors(Some(self.found?), |cell| self.records[cell].1).collect();
        path.reverse();
        Some(path)
    }
}
