//! Which cells are joined, told from the cells alone, a sector's worth of them at a time.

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

/// One of the two floods of a race.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    First,
    Second,
}

#[derive(Debug, Clone, Copy, Default)]
struct Water {
    tiles: u64,
    is_queued: bool,
}

/// Floods of a profile map, and the memory that they run on.
#[derive(Debug, Clone, Default)]
pub(crate) struct Flood {
    patches: Patches,
    /// By the sector's number, and then by side.
    water: Vec<[Water; 2]>,
    /// By side: the sectors that it may spread into.
    queues: [VecDeque<usize>; 2],
}

impl Flood {
    /// Starts afresh, on the profile map as it would be with one more `wall`.
    pub(crate) fn reset(&mut self, wall: Option<IVec2>) {
        self.patches.reset(wall);
    }

    /// Floods from two floor cells in turn. Ready with the side that is shut in, or with `None` if
    /// they meet. It can't be resumed.
    pub(crate) fn race(
        &mut self,
        starts: [IVec2; 2],
        cells: &Cells,
        budget: &mut Budget,
    ) -> Poll<Option<Side>> {
        self.pour(&starts, cells);
        self.resume_race(cells, budget)
    }

    /// As [`race`](Self::race), from the two cells that were [poured](Self::pour) on.
    pub(crate) fn resume_race(&mut self, cells: &Cells, budget: &mut Budget) -> Poll<Option<Side>> {
        loop {
            ready!(budget.poll());
            for side in [Side::First, Side::Second] {
                let Some(number) = self.spread(side, cells, budget) else {
                    return Poll::Ready(Some(side));
                };
                let [first, second] = self.water[number];
                if first.tiles & second.tiles != 0 {
                    return Poll::Ready(None);
                }
            }
        }
    }

    /// Ready once the first side covers every cell that is joined to its start.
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
        node.and_then(|node| self.water.get(node as usize / TILES))
            .map_or(0, |[first, _]| first.tiles)
    }

    /// Whether a side of the last race has got to `cell`.
    pub(crate) fn covers(&mut self, side: Side, cell: IVec2, cells: &Cells) -> bool {
        let node = self.patches.meet(cell, cells);
        let water = node.and_then(|node| self.water.get(node as usize / TILES));
        water.is_some_and(|water| Sector::has(water[side as usize].tiles, cell))
    }

    /// Begins a flood for each side that has a start.
    pub(crate) fn pour(&mut self, starts: &[IVec2], cells: &Cells) {
        self.water.clear();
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
        let mut sets = self.patches.around(number).map(|other| self.water[other][side].tiles);
        while let new @ 1.. = self.patches.next_to(number, sets) & !sets[OWN] {
            sets[OWN] |= new;
        }
        self.add(side, number, sets[OWN]);
        self.water[number][side].is_queued = false;
        Some(number)
    }

    fn open(&mut self, number: usize, cells: &Cells) {
        self.patches.open((number * TILES) as Node, cells);
        self.water.resize(self.patches.nodes() / TILES, Default::default());
    }

    /// Wets `tiles`, and queues the sectors that the new ones touch.
    fn add(&mut self, side: usize, number: usize, tiles: u64) {
        let new = tiles & !self.water[number][side].tiles;
        self.water[number][side].tiles |= new;
        for (index, other) in self.patches.around(number).into_iter().enumerate() {
            if new & COLUMNS[index % 3] & ROWS[index / 3] != 0 {
                self.enqueue(side, other);
            }
        }
    }

    fn enqueue(&mut self, side: usize, number: usize) {
        if !std::mem::replace(&mut self.water[number][side].is_queued, true) {
            self.queues[side].push_back(number);
        }
    }
}
