use std::task::{Poll, ready};

use bevy::math::{IVec2, Vec2};

use crate::{
    map::{Cells, Margin, Run},
    search::Budget,
};

const TILE_WORK: usize = 1;
const RUN_WORK: usize = 7;

/// The row runs that a walk passes, in order. Every path that takes the walk's side of each wall
/// stays inside them, and their ends are the only corners that it can bend at.
#[derive(Debug, Clone, Default)]
pub(super) struct Channel {
    runs: Vec<Run>,
}

impl Channel {
    pub(super) fn clear(&mut self) {
        self.runs.clear();
    }

    pub(super) fn runs(&self) -> &[Run] {
        &self.runs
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
    /// Returns whether it does at each end.
    pub(super) fn set_ends(&mut self, ends: [Vec2; 2], margin: Margin, cells: &Cells) -> [bool; 2] {
        let [before, after] = ends.map(|point| {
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
        [before.is_some(), after.is_some()]
    }
}
