use bevy::prelude::*;

use super::{Grids, layer::Layer, layout::Extent, tiling::Tiling};
use crate::agent::WorldId;

/// Converts between a grid's cells and the tiles of [`PathRequest::to_tile`](crate::PathRequest::to_tile).
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Numbering(Extent);

impl Numbering {
    /// Counts from the first tile of an editor's level, or else from where the first tile of `layer`
    /// would be at the grid's origin. Neither depends on what is loaded.
    pub(super) fn new(tiling: &Tiling, layer: &Layer) -> Self {
        let first = layer.inherited.first_tile.unwrap_or_else(|| layer.geometry.first_centre());
        // A tilemap whose corner is at the origin must not lose its first tile to rounding.
        let origin = tiling.shape.tile_at(tiling.ground(first) + 0.01);
        Self(Extent { origin, ..layer.geometry.extent })
    }

    pub(crate) fn cell(self, tile: UVec2) -> IVec2 {
        self.0.cell(tile)
    }

    pub(crate) fn signed_cell(self, tile: IVec2) -> IVec2 {
        self.0.signed_cell(tile)
    }

    /// `None` if the tile's number would be negative.
    pub(crate) fn tile(self, cell: IVec2) -> Option<UVec2> {
        self.signed_tile(cell).try_into().ok()
    }

    pub(crate) fn signed_tile(self, cell: IVec2) -> IVec2 {
        self.0.signed_tile(cell)
    }
}

impl Grids {
    pub(crate) fn numbering(&self, id: WorldId) -> Numbering {
        self.grids[id].numbering
    }
}
