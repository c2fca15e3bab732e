use std::task::{Poll, ready};

use bevy::math::{IVec2, Vec2};

use super::string_pulling::{Bend, LANES, Rows, StringPuller};
use crate::{
    map::{Cells, Margin, Sector},
    path::path_search::buffer::Buffer,
    search::Budget,
};

const TILE_WORK: usize = 2;
const RUN_WORK: usize = 2;
/// The budget is checked after this many tiles. Each tile adds at most a sector's rows.
const BATCH: usize = 64;

/// The index of a run in the corridor, and the run's row on the map.
#[derive(Debug, Clone, Copy, Default)]
struct RunRow {
    run: usize,
    y: i32,
}

/// The runs (unbroken spans of a row) that a walk passes, in order. Every path that passes each
/// wall on the same side as the walk stays inside the runs, and can bend only at their ends.
#[derive(Debug, Clone, Default)]
pub(super) struct Corridor {
    /// The ends of each run. Number 0 is kept for a body that begins between two rows.
    wests: Vec<f32>,
    easts: Vec<f32>,
    /// The first run, and each run in which the corridor reverses its vertical direction.
    turns: Buffer<RunRow>,
    last: RunRow,
    /// Where the path begins and ends, in cells, and whether the body straddles two rows there.
    ends: [(Vec2, bool); 2],
    /// The current piece goes from the turn with this index to the next turn.
    piece: usize,
    puller: StringPuller,
}

impl Corridor {
    pub(super) fn clear(&mut self) {
        self.turns.clear();
    }

    /// Adds tiles from `next` on, until they end or their cost changes.
    pub(super) fn widen(
        &mut self,
        tiles: &[IVec2],
        next: &mut usize,
        cells: &Cells,
        budget: &mut Budget,
    ) -> Poll<()> {
        if self.turns.is_empty() {
            self.last = RunRow { run: 1, y: tiles[*next].y };
            self.turns.push(self.last);
            self.reserve();
            self.set_run(1, tiles[*next], cells);
            *next += 1;
        }
        let mut cost_of = cells.cost_reader();
        let cost = cost_of(tiles[*next - 1]);
        // A diagonal step past a tile of another cost also ends the corridor: going around would be longer.
        let mut is_even = |&&[from, to]: &&[IVec2; 2]| {
            let mut is_alike = |tile| cost_of(tile) == cost;
            is_alike(to)
                && (to.cmpeq(from).any()
                    || is_alike(to.with_x(from.x)) && is_alike(to.with_y(from.y)))
        };
        loop {
            ready!(budget.poll());
            let batch = &tiles[*next - 1..tiles.len().min(*next + BATCH)];
            let taken = if cells.has_costs() {
                batch.array_windows().take_while(&mut is_even).count()
            } else {
                batch.len() - 1
            };
            self.reserve();
            let rows = self.reach(&batch[1..=taken], cells);
            budget.spend(TILE_WORK * taken + RUN_WORK * rows);
            *next += taken;
            if taken < BATCH {
                return Poll::Ready(());
            }
        }
    }

    fn reserve(&mut self) {
        let runs = self.last.run + BATCH * Sector::SIDE as usize + 2 * LANES;
        if self.wests.len() < runs {
            self.wests.resize(runs, 0.0);
            self.easts.resize(runs, 0.0);
        }
    }

    /// Goes row by row to each of `tiles`, and returns how many runs that added.
    #[inline(never)]
    fn reach(&mut self, tiles: &[IVec2], cells: &Cells) -> usize {
        let (mut added, mut heading) = (0, self.heading());
        for &tile in tiles {
            if tile.y == self.last.y {
                continue;
            }
            if (tile.y - self.last.y) * heading < 0 {
                self.turn_back(tile);
                heading = self.heading();
                if tile.y == self.last.y {
                    continue;
                }
            }
            let (RunRow { run, y }, rows) = (self.last, tile.y.abs_diff(self.last.y) as usize);
            heading = if tile.y < y { -1 } else { 1 };
            let runs = run + 1..run + 1 + rows;
            cells.runs_up_to(tile, heading, &mut self.wests[runs.clone()], &mut self.easts[runs]);
            (self.last, added) = (RunRow { run: run + rows, y: tile.y }, added + rows);
        }
        added
    }

    /// 1 if the last piece goes up, -1 if it goes down, and 0 if it has only one run.
    #[inline]
    fn heading(&self) -> i32 {
        self.turns.last().map_or(0, |turn| (self.last.y - turn.y).signum())
    }

    /// Drops the runs that the walk to `tile` only backtracks through, and adds a turn if it leaves them.
    #[inline(never)]
    fn turn_back(&mut self, tile: IVec2) {
        while (tile.y - self.last.y) * self.heading() < 0 {
            let before = RunRow { run: self.last.run - 1, y: self.last.y - self.heading() };
            if !self.holds(before.run, tile.x) {
                return self.turns.push(self.last);
            }
            self.last = before;
            if self.turns.len() > 1 {
                self.turns.pop_if(|turn| turn.run == before.run);
            }
        }
    }

    #[inline]
    fn holds(&self, run: usize, x: i32) -> bool {
        (self.wests[run]..=self.easts[run]).contains(&(x as f32))
    }

    fn set_run(&mut self, run: usize, tile: IVec2, cells: &Cells) {
        cells.runs_up_to(tile, 1, &mut self.wests[run..=run], &mut self.easts[run..=run]);
    }

    /// A body that straddles two rows is in the middle of a crossing, so the corridor needs both runs.
    pub(super) fn set_ends(&mut self, ends: [Vec2; 2], margin: Margin, cells: &Cells) {
        let straddled = |point: Vec2| {
            let tile = cells.lattice.cell_at(point);
            let offset = point.y - cells.lattice.centre(tile).y;
            (offset.abs() > 0.5 - margin.get())
                .then(|| tile + IVec2::new(0, offset.signum() as i32))
        };
        let (before, after) = (straddled(ends[0]), straddled(ends[1]));
        if let Some(tile) = before {
            let (first, next) = (self.turns[0], *self.turns.get(1).unwrap_or(&self.last));
            let turns_there = (next.y - first.y) * (tile.y - first.y) > 0;
            if !(turns_there && self.holds(2, tile.x)) {
                self.set_run(0, tile, cells);
                self.turns.splice(..usize::from(!turns_there), [RunRow { run: 0, y: tile.y }]);
            }
        }
        if let Some(tile) = after {
            let turns_there = (tile.y - self.last.y) * self.heading() < 0;
            if !(turns_there && self.holds(self.last.run - 1, tile.x)) {
                self.turns.extend(turns_there.then_some(self.last));
                self.last = RunRow { run: self.last.run + 1, y: tile.y };
                self.set_run(self.last.run, tile, cells);
            }
        }
        let [start, end] = ends.map(|end| cells.lattice.in_cells(end));
        (self.ends, self.piece) = ([(start, before.is_some()), (end, after.is_some())], 0);
        self.turns.push(self.last);
        self.puller.clear();
    }

    /// Calls `visit` with each bend of the shortest path between the ends, in cells.
    #[inline]
    pub(super) fn pull(
        &mut self,
        margin: Margin,
        budget: &mut Budget,
        mut visit: impl FnMut(Vec2),
    ) -> Poll<()> {
        let room = 0.5 - margin.get();
        while let Some(&[first, last]) = self.turns.get(self.piece..self.piece + 2) {
            let (is_first, is_last) = (self.piece == 0, self.piece + 2 == self.turns.len());
            let (base, up, rows) =
                (first.y as f32, if last.y < first.y { -1.0 } else { 1.0 }, last.run - first.run);
            let on_map = |point: Vec2| point.with_y(base + up * point.y);
            let in_piece =
                |(point, straddles): (Vec2, bool)| (point.with_y((point.y - base) * up), straddles);
            // To turn back, the path goes round the end of a wall, by both its corners.
            let round = |own: usize, other: usize, y: f32| {
                let is_west = self.wests[own] < self.wests[other];
                (
                    Vec2::new(
                        if is_west { self.easts[own] + room } else { self.wests[own] - room },
                        y,
                    ),
                    true,
                )
            };
            let from = if is_first {
                in_piece(self.ends[0])
            } else {
                round(first.run + 1, first.run - 1, room)
            };
            let to = if is_last {
                in_piece(self.ends[1])
            } else {
                round(last.run - 1, last.run + 1, rows as f32 - room)
            };
            if self.puller.is_idle() {
                if !is_first {
                    visit(on_map(from.0));
                }
                self.puller.begin(
                    Bend { point: from.0, threshold: 1 + usize::from(from.1) },
                    Bend { point: to.0, threshold: 2 * rows + 2 - usize::from(to.1) },
                );
            }
            let rows =
                Rows { wests: &self.wests[first.run..], easts: &self.easts[first.run..], room };
            ready!(self.puller.pull(rows, budget, |bend| visit(on_map(bend))));
            if !is_last {
                visit(on_map(to.0));
            }
            self.piece += 1;
        }
        Poll::Ready(())
    }
}
