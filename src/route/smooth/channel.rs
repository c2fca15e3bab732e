use std::task::{Poll, ready};

use bevy::math::{IVec2, Vec2};

use super::funnel::{Funnel, Side};
use crate::{
    map::{Cells, Margin, Run, tile_at},
    search::Budget,
};

const TILE_WORK: usize = 1;
const RUN_WORK: usize = 5;
const CROSSING_WORK: usize = 2;
const CORNER_WORK: usize = 6;

/// The row runs that a walk passes, in order. Every path that takes the walk's side of each wall
/// stays inside them, and their ends are the only corners that it can bend at.
#[derive(Debug, Clone, Default)]
pub(super) struct Channel {
    runs: Vec<Run>,
    end: Vec2,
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
        while let Some(&tile) = tiles.get(*next) {
            ready!(budget.poll());
            budget.spend(TILE_WORK);
            match self.runs[..] {
                [.., last] if last.contains(tile) => {}
                [.., before, _] if before.contains(tile) => _ = self.runs.pop(),
                _ => {
                    budget.spend(RUN_WORK);
                    let run = cells.run_at(tile);
                    let goes_on = self.runs.last().is_none_or(|last| {
                        let touch =
                            (run.y != last.y) & (run.left <= last.right) & (last.left <= run.right);
                        touch
                            && (!cells.has_costs()
                                || cells.cost(tile) == cells.cost(tiles[*next - 1]))
                    });
                    if !goes_on {
                        break;
                    }
                    self.runs.push(run);
                }
            }
            *next += 1;
        }
        Poll::Ready(())
    }

    /// A body that straddles two rows is in the middle of a crossing, so both runs must be there.
    pub(super) fn set_ends(&mut self, start: Vec2, end: Vec2, margin: Margin, cells: &Cells) {
        let [before, after] = [start, end].map(|point| {
            let tile = tile_at(point);
            let offset = point.y - tile.y as f32;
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
        self.end = end;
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
            budget.spend(CROSSING_WORK);
            let (is_first, is_last) = (self.pulled == 0, self.pulled + 2 == self.runs.len());
            let turns_back = !is_first && self.runs[self.pulled - 1].y == to.y;
            self.pulled += 1;

            let up = (to.y - from.y) as f32;
            let [west, east] =
                if up > 0.0 { [Side::Left, Side::Right] } else { [Side::Right, Side::Left] };
            let mut add = |side, x: i32, room_x: f32, y: f32| {
                funnel.add(side, Vec2::new(x as f32 + room_x, y));
                budget.spend(CORNER_WORK);
            };
            // A wall in the next row bends the path before it crosses; one in this row, after.
            // A turn needs both sides, or the funnel would open wider than a half turn.
            if !(is_first && self.straddles[0]) {
                let y = from.y as f32 + up * room;
                if to.left > from.left || turns_back {
                    add(west, to.left.max(from.left), -room, y);
                }
                if to.right < from.right || turns_back {
                    add(east, to.right.min(from.right), room, y);
                }
            }
            if !(is_last && self.straddles[1]) {
                let y = to.y as f32 - up * room;
                if to.left < from.left {
                    add(west, from.left, -room, y);
                }
                if to.right > from.right {
                    add(east, from.right, room, y);
                }
            }
        }
        funnel.close(self.end);
        Poll::Ready(())
    }
}
