//! The sectors that a search on tiles has come to, so that its memory follows what it explores.

use bevy::math::IVec2;

use super::{Cells, Neighbours, STEPS, Sector, sector::FIRST_COLUMN};
use crate::search::Node;

const LAST_COLUMN: u64 = FIRST_COLUMN << 7;
const TILES: usize = 64;
/// The middle of three by three sectors.
const OWN: usize = 4;

#[derive(Debug, Clone)]
struct Patch {
    first_tile: IVec2,
    /// Whether the other fields are filled in.
    is_read: bool,
    /// The first node of each sector round it, by rows.
    around: [Node; 9],
    /// For each step, the tiles that it can be taken from.
    can_step: [u64; 8],
}

/// Sectors are numbered in the order that they are met, and each has 64 nodes, row by row.
#[derive(Debug, Clone, Default)]
pub(crate) struct Patches {
    patches: Vec<Patch>,
    /// By the sector's slot. An entry counts only if that patch is of that sector.
    numbers: Vec<u32>,
}

impl Patches {
    pub(crate) fn clear(&mut self) {
        self.patches.clear();
    }

    /// One more than the highest node.
    #[inline]
    pub(crate) fn nodes(&self) -> usize {
        self.patches.len() * TILES
    }

    #[inline(always)]
    pub(crate) fn tile(&self, node: Node) -> IVec2 {
        self.patches[node as usize / TILES].first_tile + place(node)
    }

    /// The node of `tile`, which is floor.
    pub(crate) fn meet(&mut self, tile: IVec2, cells: &Cells) -> Node {
        let (slot, first_tile) = (Sector::of(tile).slot(cells), Sector::of(tile).first_tile());
        if self.numbers.len() <= slot {
            self.numbers.resize(Sector::slots(cells), 0);
        }
        let number = &mut self.numbers[slot];
        if self.patches.get(*number as usize).is_none_or(|patch| patch.first_tile != first_tile) {
            *number = self.patches.len() as u32;
            self.patches.push(Patch {
                first_tile,
                is_read: false,
                around: [0; 9],
                can_step: [0; 8],
            });
        }
        *number * TILES as Node + bit(tile)
    }

    /// Readies the steps from `node`, which may add nodes.
    #[inline]
    pub(crate) fn open(&mut self, node: Node, cells: &Cells) {
        if !self.patches[node as usize / TILES].is_read {
            self.read(node as usize / TILES, cells);
        }
    }

    /// Calls `visit` with the number of each step from an opened node, and where it leads.
    #[inline(always)]
    pub(crate) fn steps(&self, node: Node, mut visit: impl FnMut(usize, Node)) {
        let patch = &self.patches[node as usize / TILES];
        for (index, step) in STEPS.into_iter().enumerate() {
            if patch.can_step[index] >> (node % TILES as Node) & 1 != 0 {
                let next = place(node) + step;
                let sector = Sector::of(next).0;
                visit(index, patch.around[(3 * sector.y + sector.x + 4) as usize] + bit(next));
            }
        }
    }

    #[inline(never)]
    fn read(&mut self, number: usize, cells: &Cells) {
        let first_tile = self.patches[number].first_tile;
        let (mut floors, mut around) = ([0; 9], [0; 9]);
        for index in 0..9 {
            let offset = IVec2::new(index as i32 % 3, index as i32 / 3) - 1;
            let sector = Sector(Sector::of(first_tile).0 + offset);
            floors[index] = sector.floor(cells);
            if floors[index] != 0 {
                around[index] = self.meet(sector.first_tile(), cells);
            }
        }
        let can_step = can_step(floors, cells.lattice.neighbours);
        self.patches[number] = Patch { first_tile, is_read: true, around, can_step };
    }
}

#[inline(always)]
fn place(node: Node) -> IVec2 {
    IVec2::new(node as i32 & 7, node as i32 >> 3 & 7)
}

#[inline(always)]
fn bit(tile: IVec2) -> Node {
    ((tile.y & 7) * 8 + (tile.x & 7)) as Node
}

fn can_step(floors: [u64; 9], neighbours: Neighbours) -> [u64; 8] {
    let ahead = STEPS.map(|step| one_step_from(floors, step));
    std::array::from_fn(|index| match index.checked_sub(4) {
        None => ahead[index],
        Some(side) => {
            ahead[index]
                & neighbours.allows_diagonal(STEPS[index], [ahead[side], ahead[(side + 1) % 4]])
        }
    })
}

/// The tiles of the middle sector from which `step` ends in one of `sets`.
#[inline(always)]
fn one_step_from(sets: [u64; 9], step: IVec2) -> u64 {
    let row = |middle: usize| match step.x {
        0 => sets[middle],
        1 => sets[middle] >> 1 & !LAST_COLUMN | sets[middle + 1] << 7 & LAST_COLUMN,
        _ => sets[middle] << 1 & !FIRST_COLUMN | sets[middle - 1] >> 7 & FIRST_COLUMN,
    };
    match step.y {
        0 => row(OWN),
        1 => row(OWN) >> 8 | row(OWN + 3) << 56,
        _ => row(OWN) << 8 | row(OWN - 3) >> 56,
    }
}
