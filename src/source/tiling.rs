//! Whether tilemaps line up, and on which cells.

use bevy::{math::Affine2, prelude::*};
use thiserror::Error;

use super::layout::Extent;
use crate::map::Shape;

/// A tile whose centre is within this many tiles of a cell's is snapped to that cell.
const SNAP: f32 = 0.25;
/// How far the steps between two tilings' cells may differ, in tiles.
const SAME_STEP: f32 = 0.01;
/// How many cells from a tiling's origin a tilemap may reach. Beyond, a short step is lost in rounding.
const REACH: i32 = 65_000;

/// An infinite grid of cells, in the space of the entity with the [`NavGrid`](super::NavGrid).
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Tiling {
    pub(super) shape: Shape,
    /// From ground coordinates to the grid's space.
    pub(super) to_grid: Affine2,
}

/// Why a tilemap does not line up with a tiling.
#[derive(Debug, Clone, Copy, PartialEq, Error)]
pub(super) enum Misfit {
    #[error("has another grid size, type, scale or rotation")]
    Cells,
    #[error("is {0:.2} of a tile off")]
    Offset(f32),
    #[error("is over {REACH} tiles away")]
    TooFar,
}

impl Tiling {
    /// The ground coordinates of a point in the grid's space.
    pub(super) fn ground(&self, point: Vec2) -> Vec2 {
        self.to_grid.matrix2.inverse() * (point - self.to_grid.translation)
    }

    /// The same cells, numbered so that the cell at the origin becomes `cell`.
    pub(super) fn with_origin_as(self, cell: IVec2) -> Self {
        Self { to_grid: self.to_grid * Affine2::from_translation(-self.shape.centre(cell)), ..self }
    }

    /// Where a tilemap lies on this tiling, given its `extent` on its `own` tiling.
    pub(super) fn fit(&self, own: &Self, extent: Extent) -> Result<Extent, Misfit> {
        let drift = self.to_grid.matrix2.inverse() * own.to_grid.matrix2 - Mat2::IDENTITY;
        let stays_in_step = |corner| (drift * own.shape.centre(corner)).length() <= SNAP;
        if self.shape != own.shape
            || !drift.abs_diff_eq(Mat2::ZERO, SAME_STEP)
            || !extent.corners().into_iter().all(stays_in_step)
        {
            return Err(Misfit::Cells);
        }
        let point = self.ground(own.to_grid.translation);
        let extent = Extent { origin: self.shape.tile_at(point), ..extent };
        let offset = point.distance(self.shape.centre(extent.origin));
        if extent.corners().iter().any(|corner| corner.abs().max_element() > REACH) {
            Err(Misfit::TooFar)
        } else if offset <= SNAP {
            Ok(extent)
        } else {
            Err(Misfit::Offset(offset))
        }
    }
}

pub(super) fn is_invertible(map: Affine2) -> bool {
    map.is_finite() && map.matrix2.determinant().is_normal()
}
