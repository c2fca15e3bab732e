//! Reading many tiles of a row or a column at once.

use bevy::math::{IVec2, Vec2Swizzles};
use fixedbitset::{Block, FixedBitSet};

use super::{Cells, IN_PAGE, PAGE_SIDE, line};

impl Cells {
    /// Whether tiles `from..=to` of a row are all floor, or of a column if `COLUMN` is set.
    #[inline(always)]
    pub(crate) fn is_all_floor<const COLUMN: bool>(
        &self,
        line: i32,
        mut from: i32,
        to: i32,
    ) -> bool {
        while from <= to {
            let tile = IVec2::new(from, line);
            let floor = if COLUMN {
                word(&self.floor_by_column, self.page_of(tile.yx()), line)
            } else {
                word(&self.floor_by_row, self.page_of(tile), line)
            };
            let walls = !floor >> (from & IN_PAGE);
            if walls != 0 {
                return from + walls.trailing_zeros() as i32 > to;
            }
            from = (from | IN_PAGE) + 1;
        }
        true
    }

    /// Whether `tile` and its eight neighbours are floor.
    #[inline(always)]
    pub(crate) fn is_in_the_open(&self, tile: IVec2) -> bool {
        let [south, middle, north] = self.floor_around(tile);
        south & middle & north & 7 == 7
    }

    /// The floor bits of the three rows around `tile`. Bit 0 is the column west of `tile`.
    #[inline(always)]
    pub(in crate::map) fn floor_around(&self, tile: IVec2) -> [Block; 3] {
        let first = (tile - 1) & IN_PAGE;
        if first.max_element() >= PAGE_SIDE - 2 {
            return self.floor_across_pages(tile);
        }
        let rows = &self.floor_by_row.as_slice()[line(self.page_of(tile), first.y)..][..3];
        [rows[0] >> first.x, rows[1] >> first.x, rows[2] >> first.x]
    }

    #[inline(never)]
    fn floor_across_pages(&self, tile: IVec2) -> [Block; 3] {
        let floor = |x, y| Block::from(self.is_floor(tile + IVec2::new(x, y)));
        [-1, 0, 1].map(|y| floor(-1, y) | floor(0, y) << 1 | floor(1, y) << 2)
    }

    /// Writes the x of both ends of the run through each tile of a column, which lies in one page.
    /// The column ends at `last`, and `up` is its direction: 1 or -1.
    #[inline(always)]
    pub(crate) fn runs_up_to(&self, last: IVec2, up: i32, wests: &mut [f32], easts: &mut [f32]) {
        let (page, first) = (self.page_of(last), last.x & !IN_PAGE);
        let joined = self.joined.as_slice().as_chunks::<{ PAGE_SIDE as usize }>().0;
        let (own, to_east) = (&joined[page], Block::MAX << (last.x & IN_PAGE) << 1);
        let mut y = last.y - up * wests.len() as i32;
        debug_assert!(((y + up) ^ last.y) & !IN_PAGE == 0, "the column is in one page");
        for (west, east) in wests.iter_mut().zip(easts) {
            y += up;
            let row = (y & IN_PAGE) as usize;
            // Finds the nearest word on one side that has the start of a run, and that word's first x.
            let find = |mut starts: Block, side: usize, step: i32| {
                let (mut page, mut x) = (page, first);
                while starts == 0 {
                    (page, x) = (self.pages.beside(page)[side] as usize, x + step);
                    starts = !joined[page][row];
                }
                (starts, x)
            };
            let (starts, x) = find(!own[row] & !to_east, 0, -PAGE_SIDE);
            *west = (x + starts.ilog2() as i32) as f32;
            let (starts, x) = find(!own[row] & to_east, 1, PAGE_SIDE);
            *east = (x + starts.trailing_zeros() as i32 - 1) as f32;
        }
    }
}

#[inline]
fn word(bits: &FixedBitSet, page: usize, at: i32) -> Block {
    bits.as_slice()[line(page, at)]
}
