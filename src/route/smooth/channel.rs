use std::task::{Poll, ready};

use bevy::math::{IVec2, Vec2};

use super::funnel::{Funnel, Side};
use crate::{
    map::{Cells, Margin, Run},
    search::Budget,
};

const TILE_WORK: usize = 1;
const RUN_WORK: usize = 7;
const CROSSING_WORK: usize = 2;
const CORNER_WORK: usize = 8;

/// The row runs that a walk passes, in order. Every path that takes the walk's side of each wall
/// stays inside them, and their ends are the only corners that it can bend at.
#[derive(Debug, Clone, Default)]
pub(super) struct Channel {
    runs: Vec<Run>,
    end: Vec2,
    /// The centre of cell zero.
    origin: Vec2,
    /// Whether the body at the start, or at the end, already straddles two rows.
    straddles: [bool; 2],
    /// How many crossings from run to run the funnel has been given.
    pulled: usize,
}

impl Channel {
    pub(super) fn clear(&mut self) {
        self.runs.clear();
        self.pulled = 0;
    }

    /// Takes in tiles from `next` on, until they end or their cost changes.
    pub(super) fn widen(
        &mut self,
        tiles: &[IVec2],
        next: &mut usize,
        cells: &Cells,
        budget: &mut Budget,
    ) -> Poll<()> {
        if self.runs.is_empty() {
            self.runs.push(cells.run_at(tiles[*next]));
            *next += 1;
        }
        let cost = cells.cost(tiles[*next - 1]);
        while let Some(&tile) = tiles.get(*next) {
            ready!(budget.poll());
            let from = tiles[*next - 1];
            budget.spend(TILE_WORK + RUN_WORK * tile.y.abs_diff(from.y) as usize);
            // A diagonal step past other ground is kept too: going round would lengthen it.
            let is_alike = |tile| cells.cost(tile) == cost;
            let is_even = !cells.has_costs()
                || is_alike(tile)
                    && (tile.cmpeq(from).any()
                        || is_alike(tile.with_x(from.x)) && is_alike(tile.with_y(from.y)));
            if !is_even || !self.reach(tile, cells) {
                break;
            }
            *next += 1;
        }
        Poll::Ready(())
    }

    /// Goes row by row to `tile`. Returns whether the runs on the way touch.
    #[inline]
    fn reach(&mut self, tile: IVec2, cells: &Cells) -> bool {
        let Some(mut last) = self.runs.last().copied() else { return false };
        let up = (tile.y - last.y).signum();
        while let [.., before, _] = self.runs[..]
            && before.y == last.y + up
            && last.y != tile.y
            && before.contains(tile.with_y(before.y))
        {
            self.runs.pop();
            last = before;
        }
        while last.y != tile.y {
            let run = cells.run_at(tile.with_y(last.y + up));
            if (run.left > last.right) | (last.left > run.right) {
                return false;
            }
            self.runs.push(run);
            last = run;
        }
        last.contains(tile)
    }

    /// A body that straddles two rows is in the middle of a crossing, so both runs must be there.
    pub(super) fn set_ends(&mut self, start: Vec2, end: Vec2, margin: Margin, cells: &Cells) {
        let [before, after] = [start, end].map(|point| {
            let tile = cells.lattice.cell_at(point);
            let offset = point.y - cells.lattice.centre(tile).y;
            (offset.abs() > 0.5 - margin.get())
                .then(|| tile + IVec2::new(0, offset.signum() as i32))
        });
        if let Some(tile) = before
            && !matches!(self.runs[..], [_, second, ..] if second.contains(tile))
        {
            self.runs.insert(0, cells.run_at(tile));
        }
        if let Some(tile) = after
            && !matches!(self.runs[..], [.., second_last, _] if second_last.contains(tile))
        {
            self.runs.push(cells.run_at(tile));
        }
        (self.end, self.origin) = (end, cells.lattice.centre(IVec2::ZERO));
        self.straddles = [before.is_some(), after.is_some()];
    }

    /// Gives the funnel each corner of the channel, in the order that a path meets them.
    pub(super) fn pull(
        &mut self,
        funnel: &mut Funnel,
        margin: Margin,
        budget: &mut Budget,
    ) -> Poll<()> {
        let room = 0.5 - margin.get();
        while let Some(&[from, to]) = self.runs.get(self.pulled..self.pulled + 2) {
            ready!(budget.poll());
            let (is_first, is_last) = (self.pulled == 0, self.pulled + 2 == self.runs.len());
            let turns_back = !is_first && self.runs[self.pulled - 1].y == to.y;
            self.pulled += 1;

            // A wall in the next row bends the path before it crosses; one in this row, after.
            // A turn needs both sides, or the funnel would open wider than a half turn.
            let (before, after) = (!(is_first & self.straddles[0]), !(is_last & self.straddles[1]));
            let mut corners = u32::from(before & (turns_back | (to.left > from.left)))
                | u32::from(before & (turns_back | (to.right < from.right))) << 1
                | u32::from(after & (to.left < from.left)) << 2
                | u32::from(after & (to.right > from.right)) << 3;
            let up = (to.y - from.y) as f32;
            let xs = [to.left.max(from.left) as f32 - room, to.right.min(from.right) as f32 + room];
            let ys = [from.y as f32 + up * room, to.y as f32 - up * room];
            budget.spend(CROSSING_WORK);
            while corners != 0 {
                let corner = corners.trailing_zeros() as usize;
                corners &= corners - 1;
                let is_east = corner & 1;
                let side = if (is_east == 1) == (up > 0.0) { Side::Right } else { Side::Left };
                funnel.add(side, self.origin + Vec2::new(xs[is_east], ys[corner >> 1 & 1]));
                budget.spend(CORNER_WORK);
            }
        }
        funnel.close(self.end);
        Poll::Ready(())
    }
}
