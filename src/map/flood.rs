//! Flood fill: which cells are connected, found without the index, one sector at a time.

use std::{
    collections::VecDeque,
    task::{Poll, ready},
};

use bevy::math::IVec2;

use super::{
    Cells, Patches, Sector,
    patches::TILES,
    sector::{FIRST_COLUMN, LAST_COLUMN, OWN},
};
use crate::search::{Budget, Node};

const SECTOR_WORK: usize = 120;
/// A sector's tiles that touch the sectors before, level with and after it, along each axis.
const COLUMNS: [u64; 3] = [FIRST_COLUMN, u64::MAX, LAST_COLUMN];
const ROWS: [u64; 3] = [0xff, u64::MAX, 0xff << 56];

/// One of the two floods of a race, in which they take turns until they meet or one is enclosed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    First,
    Second,
}

#[derive(Debug, Clone, Copy, Default)]
struct Fill {
    tiles: u64,
    is_queued: bool,
}

/// Flood fills on a profile map, and their memory.
#[derive(Debug, Clone, Default)]
pub(crate) struct Flood {
    patches: Patches,
    /// By the sector's number, and then by side.
    fills: Vec<[Fill; 2]>,
    /// By side: the sectors that the flood may spread into.
    queues: [VecDeque<usize>; 2],
}

impl Flood {
    /// Starts again, with `wall` treated as blocked.
    pub(crate) fn reset(&mut self, wall: Option<IVec2>) {
        self.patches.reset(wall);
    }

    /// Floods from two floor cells in turn. Ready with the side that is enclosed, or with `None` if
    /// the floods meet. Each call starts a new race.
    pub(crate) fn race(
        &mut self,
        starts: [IVec2; 2],
        cells: &Cells,
        budget: &mut Budget,
    ) -> Poll<Option<Side>> {
        self.pour(&starts, cells);
        self.resume_race(cells, budget)
    }

    /// Continues a [`race`](Self::race) from the two cells that were passed to [`pour`](Self::pour).
    pub(crate) fn resume_race(&mut self, cells: &Cells, budget: &mut Budget) -> Poll<Option<Side>> {
        loop {
            ready!(budget.poll());
            for side in [Side::First, Side::Second] {
                let Some(number) = self.spread(side, cells, budget) else {
                    return Poll::Ready(Some(side));
                };
                let [first, second] = self.fills[number];
                if first.tiles & second.tiles != 0 {
                    return Poll::Ready(None);
                }
            }
        }
    }

    /// Ready once the first side covers every cell that is connected to its start.
    pub(crate) fn fill(&mut self, cells: &Cells, budget: &mut Budget) -> Poll<()> {
        loop {
            ready!(budget.poll());
            if self.spread(Side::First, cells, budget).is_none() {
                return Poll::Ready(());
            }
        }
    }

    /// The tiles of `sector` that the first side covers.
    pub(crate) fn filled(&self, sector: Sector, cells: &Cells) -> u64 {
        let node = self.patches.node_of(sector.first_tile(), cells);
        node.and_then(|node| self.fills.get(node as usize / TILES))
            .map_or(0, |[first, _]| first.tiles)
    }

    /// Whether one side of the last race has reached `cell`.
    pub(crate) fn covers(&mut self, side: Side, cell: IVec2, cells: &Cells) -> bool {
        let node = self.patches.meet(cell, cells);
        let fills = node.and_then(|node| self.fills.get(node as usize / TILES));
        fills.is_some_and(|fills| Sector::has(fills[side as usize].tiles, cell))
    }

    /// Begins a flood for each side that has a start.
    pub(crate) fn pour(&mut self, starts: &[IVec2], cells: &Cells) {
        self.fills.clear();
        for (side, &start) in starts.iter().enumerate() {
            self.queues[side].clear();
            if let Some(node) = self.patches.meet(start, cells) {
                let number = node as usize / TILES;
                self.open(number, cells);
                self.enqueue(side, number);
                self.add(side, number, 1 << (node as usize % TILES));
            }
        }
    }

    /// Fills the next sector of a side as far as it goes, and returns its number.
    fn spread(&mut self, side: Side, cells: &Cells, budget: &mut Budget) -> Option<usize> {
        budget.spend(SECTOR_WORK);
        let side = side as usize;
        let number = self.queues[side].pop_front()?;
        self.open(number, cells);
        let mut sets = self.patches.around(number).map(|other| self.fills[other][side].tiles);
        while let new @ 1.. = self.patches.next_to(number, sets) & !sets[OWN] {
            sets[OWN] |= new;
        }
        self.add(side, number, sets[OWN]);
        self.fills[number][side].is_queued = false;
        Some(number)
    }

    fn open(&mut self, number: usize, cells: &Cells) {
        self.patches.open((number * TILES) as Node, cells);
        self.fills.resize(self.patches.nodes() / TILES, Default::default());
    }

    /// Marks `tiles` as flooded, and queues the sectors that the newly flooded tiles touch.
    fn add(&mut self, side: usize, number: usize, tiles: u64) {
        let new = tiles & !self.fills[number][side].tiles;
        self.fills[number][side].tiles |= new;
        for (index, other) in self.patches.around(number).into_iter().enumerate() {
            if new & COLUMNS[index % 3] & ROWS[index / 3] != 0 {
                self.enqueue(side, other);
            }
        }
    }

    fn enqueue(&mut self, side: usize, number: usize) {
        if !std::mem::replace(&mut self.fills[number][side].is_queued, true) {
            self.queues[side].push_back(number);
        }
    }
}
