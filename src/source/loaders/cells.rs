use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;

use crate::source::layout::Layout;

/// How far a tilemap may lie from the grid and still be used directly, as a share of a cell. Two
/// tilemaps that are this far off in opposite directions must still line up with each other.
const SLACK: f32 = 0.08;

/// The cells of a level that agents walk on. They are numbered like its tiles, also beyond its edges.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct LevelCells {
    pub(super) size: TilemapSize,
    pub(super) grid_size: TilemapGridSize,
    pub(super) kind: TilemapType,
    /// The centre of the first cell, in the level's space.
    pub(super) origin: Vec2,
}

impl LevelCells {
    /// A cell's centre, relative to the first cell's centre.
    pub(super) fn centre(&self, cell: IVec2) -> Vec2 {
        let layout = Layout(self.kind);
        layout.basis(self.grid_size.into()) * layout.shape().centre(layout.cell(cell))
    }

    /// The cell at `place`, which is relative to the first cell's centre.
    pub(super) fn at(&self, place: Vec2) -> IVec2 {
        let layout = Layout(self.kind);
        layout.tile(layout.shape().tile_at(layout.basis(self.grid_size.into()).inverse() * place))
    }

    /// `None` if the cell is outside the level.
    pub(super) fn tile(&self, cell: IVec2) -> Option<TilePos> {
        TilePos::from_i32_pair(cell.x, cell.y, &self.size)
    }

    /// Pairs of overlapping cells of `self` and `other`. A finer cell overlaps the cell under its centre.
    pub(super) fn overlaps(self, other: Self) -> impl Iterator<Item = (TilePos, TilePos)> {
        let is_finer = self.grid_size.x < other.grid_size.x;
        let (fine, coarse) = if is_finer { (self, other) } else { (other, self) };
        let all = (0..fine.size.y).flat_map(move |y| (0..fine.size.x).map(move |x| uvec2(x, y)));
        all.filter_map(move |small| {
            let large = coarse.tile(fine.cell_among(small.as_ivec2(), &coarse))?;
            Some(if is_finer { (small.into(), large) } else { (large, small.into()) })
        })
    }

    /// The cell of `other` that the centre of `cell` is in.
    pub(super) fn cell_among(&self, cell: IVec2, other: &Self) -> IVec2 {
        other.at(self.centre(cell) + (self.origin - other.origin))
    }

    pub(super) fn is_slight(&self, offset: Vec2) -> bool {
        (offset / Vec2::from(self.grid_size)).abs().element_sum() < SLACK
    }
}
