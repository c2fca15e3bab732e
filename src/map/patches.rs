//! The sectors that a search on tiles has reached, so that its memory grows only with what it explores.

use std::hint::select_unpredictable;

use bevy::math::IVec2;

use super::{
    Cells, STEPS, Sector,
    sector::{bit_of, can_step, offset_of, one_step_from},
};
use crate::search::Node;

pub(super) const TILES: usize = 64;

/// For each tile of a sector and each step: which of the 3×3 sectors the step ends in, and on which tile.
static AHEAD: [[[u8; 2]; 8]; TILES] = {
    let (mut table, mut entry) = ([[[0; 2]; 8]; TILES], 0);
    while entry < 8 * TILES {
        let (tile, step) = ((entry / 8) as i32, STEPS[entry % 8]);
        let (x, y) = (tile % 8 + step.x + 8, tile / 8 + step.y + 8);
        table[entry / 8][entry % 8] = [(y / 8 * 3 + x / 8) as u8, (y % 8 * 8 + x % 8) as u8];
        entry += 1;
    }
    table
};

#[derive(Debug, Clone, Default)]
#[repr(align(64))]
struct Patch {
    first_tile: IVec2,
    floor: u64,
    /// Whether the fields below are filled in.
    is_read: bool,
    /// The first node of each of the 3×3 sectors around this patch, by rows.
    around: [Node; 9],
    /// For each step, the tiles that it can be taken from.
    can_step: [u64; 8],
}

/// Sectors are numbered in the order that they are met, and each has 64 nodes, row by row.
#[derive(Debug, Clone, Default)]
pub(crate) struct Patches {
    patches: Vec<Patch>,
    /// Patch numbers, by sector slot. An entry is valid only if its patch belongs to that sector.
    numbers: Vec<u32>,
    /// A tile that is treated as a wall.
    wall: Option<IVec2>,
}

impl Patches {
    /// Starts again, with `wall` treated as blocked.
    pub(crate) fn reset(&mut self, wall: Option<IVec2>) {
        self.patches.clear();
        self.wall = wall;
    }

    /// One more than the highest node.
    #[inline]
    pub(crate) fn nodes(&self) -> usize {
        self.patches.len() * TILES
    }

    #[inline(always)]
    pub(crate) fn tile(&self, node: Node) -> IVec2 {
        self.patches[node as usize / TILES].first_tile + offset_of(node)
    }

    /// The node of `tile`, unless its whole sector is wall.
    pub(crate) fn meet(&mut self, tile: IVec2, cells: &Cells) -> Option<Node> {
        Some((self.number_of(Sector::of(tile), cells)? * TILES) as Node + bit_of(tile))
    }

    /// The node of `tile`, if its sector has been met.
    pub(crate) fn node_of(&self, tile: IVec2, cells: &Cells) -> Option<Node> {
        Some((self.known_number(Sector::of(tile), cells)? * TILES) as Node + bit_of(tile))
    }

    #[inline]
    fn known_number(&self, sector: Sector, cells: &Cells) -> Option<usize> {
        let number = *self.numbers.get(sector.slot(cells))? as usize;
        (self.patches.get(number)?.first_tile == sector.first_tile()).then_some(number)
    }

    #[inline]
    fn number_of(&mut self, sector: Sector, cells: &Cells) -> Option<usize> {
        let (slot, first_tile) = (sector.slot(cells), sector.first_tile());
        if self.numbers.is_empty() {
            // The operating system zeroes only the memory pages that a small search touches.
            self.numbers = vec![0; Sector::slots(cells)];
        } else if self.numbers.len() <= slot {
            self.numbers.resize(Sector::slots(cells), 0);
        }
        if let known @ Some(_) = self.known_number(sector, cells) {
            return known;
        }
        let walled = self.wall.map_or(0, |wall| {
            let lost = cells.lattice.covering(wall).filter(|&cell| Sector::of(cell) == sector);
            lost.fold(0, |all, cell| all | 1 << bit_of(cell))
        });
        let floor = sector.floor(cells) & !walled;
        (floor != 0).then(|| {
            self.numbers[slot] = self.patches.len() as u32;
            self.patches.push(Patch { first_tile, floor, ..Patch::default() });
            self.patches.len() - 1
        })
    }

    /// Prepares the steps from `node`, which may add nodes.
    #[inline]
    pub(crate) fn open(&mut self, node: Node, cells: &Cells) {
        if !self.patches[node as usize / TILES].is_read {
            self.read(node as usize / TILES, cells);
        }
    }

    /// Where each step from an opened node leads. A blocked step leads to the node itself.
    #[inline(always)]
    pub(crate) fn steps(&self, node: Node) -> impl Fn(usize) -> Node {
        let (patch, bit) = (&self.patches[node as usize / TILES], node as usize % TILES);
        move |step| {
            let [sector, next] = AHEAD[bit][step];
            let next = patch.around[usize::from(sector)] + Node::from(next);
            select_unpredictable(patch.can_step[step] >> bit & 1 != 0, next, node)
        }
    }

    /// The numbers of the 3×3 sectors around an opened sector, by rows. An all-wall sector gives `number`.
    pub(super) fn around(&self, number: usize) -> [usize; 9] {
        self.patches[number].around.map(|node| node as usize / TILES)
    }

    /// The tiles of an opened sector that are one step from `sets`, the tile sets of its 3×3 sectors.
    #[inline]
    pub(super) fn next_to(&self, number: usize, sets: [u64; 9]) -> u64 {
        let Patch { floor, can_step, .. } = &self.patches[number];
        let ways = can_step.iter().zip(one_step_from(sets));
        floor & ways.fold(0, |all, (can_step, leads_there)| all | can_step & leads_there)
    }

    #[inline(never)]
    fn read(&mut self, number: usize, cells: &Cells) {
        let own = Sector::of(self.patches[number].first_tile);
        let (mut floors, mut around) = ([0; 9], [(number * TILES) as Node; 9]);
        for index in 0..9 {
            let offset = IVec2::new(index as i32 % 3, index as i32 / 3) - 1;
            if let Some(other) = self.number_of(Sector(own.0 + offset), cells) {
                (floors[index], around[index]) =
                    (self.patches[other].floor, (other * TILES) as Node);
            }
        }
        let can_step = can_step(floors, cells.lattice.neighbours);
        self.patches[number] = Patch { is_read: true, around, can_step, ..self.patches[number] };
    }
}
