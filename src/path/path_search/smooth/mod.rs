//! From a walk over tiles to an any-angle path.
//!
//! The walk is cut into stretches of equal cost. Each is widened to the [`Corridor`] of row runs
//! that it passes, and shortened there by [`string_pulling`]. That stays on the walk's side of
//! every wall, so sight lines then drop the corners that a straight line can skip.
//!
//! Hexagonal maps and walks that cut corners have no corridor, and are smoothed by sight lines alone.

mod corridor;
mod path;
mod string_pulling;

use std::task::{Poll, ready};

use bevy::math::{IVec2, Vec2};

use corridor::Corridor;
pub(super) use path::Path;

use crate::{
    map::{Cells, Margin, Neighbours},
    path::path_search::buffer::Buffer,
    search::Budget,
};

#[derive(Debug, Clone, Copy, Default)]
enum Stage {
    #[default]
    Widen,
    Pull,
    /// With the tile cost of the current stretch, if the walk is cut into stretches.
    Shorten(Option<f32>),
}

/// A smoothing pass in progress.
#[derive(Debug, Clone, Default)]
pub(super) struct Smoother {
    start: Vec2,
    end: Vec2,
    margin: Margin,
    stage: Stage,
    /// The current stretch, as a range of the walk's tiles.
    stretch: std::ops::Range<usize>,
    stretch_end: Vec2,
    corridor: Corridor,
    corners: Buffer<Vec2>,
    /// How many of the corners are in the path.
    shortened: usize,
    /// The corner at which the current stretch begins.
    first_of_stretch: usize,
    path: Path,
}

impl Smoother {
    /// `start` and `end` are in the walk's first and last tiles, and clear of walls.
    pub(super) fn begin(&mut self, start: Vec2, end: Vec2, margin: Margin) {
        (self.start, self.end, self.margin) = (start, end, margin);
        (self.stage, self.stretch, self.shortened) = (Stage::Widen, 0..0, 0);
        self.corridor.clear();
        self.corners.clear();
        self.corners.push(start);
        self.path.clear();
    }

    /// Each of `tiles` is one step from the previous tile. A longer jump is allowed if the box that
    /// the two span is plain floor, and the rows that the jump adds are in the later tile's sector.
    pub(super) fn advance(
        &mut self,
        tiles: &[IVec2],
        cells: &Cells,
        budget: &mut Budget,
    ) -> Poll<&mut Path> {
        loop {
            self.stage =
                match self.stage {
                    Stage::Widen
                        if matches!(
                            cells.lattice.neighbours,
                            Neighbours::Six | Neighbours::EightCuttingCorners
                        ) =>
                    {
                        self.add_turns(tiles, cells);
                        budget.spend(tiles.len());
                        Stage::Shorten(None)
                    }
                    Stage::Widen => {
                        ready!(self.corridor.widen(tiles, &mut self.stretch.end, cells, budget));
                        let ends = self.stretch_ends(tiles, cells);
                        self.corridor.set_ends(ends, self.margin, cells);
                        self.stretch_end = ends[1];
                        go_to(&mut self.corners, ends[0]);
                        self.first_of_stretch = self.corners.len() - 1;
                        Stage::Pull
                    }
                    Stage::Pull => {
                        let origin = cells.lattice.centre(IVec2::ZERO);
                        ready!(self.corridor.pull(self.margin, budget, |bend| go_to(
                            &mut self.corners,
                            origin + bend
                        )));
                        go_to(&mut self.corners, self.stretch_end);
                        self.corridor.clear();
                        if self.stretch.end == tiles.len() {
                            go_to(&mut self.corners, self.end);
                        }
                        Stage::Shorten(Some(cells.cost(tiles[self.stretch.start])))
                    }
                    Stage::Shorten(cost) => {
                        while let Some(&corner) = self.corners.get(self.shortened) {
                            ready!(budget.poll());
                            let cost = cost.filter(|_| self.shortened > self.first_of_stretch);
                            self.path.extend_to(corner, cost, self.margin, cells, budget);
                            self.shortened += 1;
                        }
                        if cost.is_none() || self.stretch.end == tiles.len() {
                            return Poll::Ready(&mut self.path);
                        }
                        self.stretch.start = self.stretch.end;
                        Stage::Widen
                    }
                };
        }
    }

    fn add_turns(&mut self, tiles: &[IVec2], cells: &Cells) {
        let turns = tiles
            .windows(3)
            .filter(|walk| walk[1] - walk[0] != walk[2] - walk[1])
            .map(|walk| &walk[1]);
        for &tile in tiles.first().into_iter().chain(turns).chain(tiles.last()) {
            go_to(&mut self.corners, cells.lattice.centre(tile));
        }
        go_to(&mut self.corners, self.end);
    }

    /// Stretches meet at tile centres.
    fn stretch_ends(&self, tiles: &[IVec2], cells: &Cells) -> [Vec2; 2] {
        let (first, last) = (self.stretch.start, self.stretch.end - 1);
        let inside = |point| cells.clear_of_other_ground(point, self.margin);
        [
            if first == 0 { inside(self.start) } else { cells.lattice.centre(tiles[first]) },
            if last == tiles.len() - 1 {
                inside(self.end)
            } else {
                cells.lattice.centre(tiles[last])
            },
        ]
    }
}

#[inline]
fn go_to(corners: &mut Vec<Vec2>, point: Vec2) {
    if corners.last() != Some(&point) {
        corners.push(point);
    }
}
