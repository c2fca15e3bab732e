use bevy::prelude::*;

use super::{Grids, layout::Extent};
use crate::agent::SceneId;

/// Between a grid's cells and the tiles that [`PathRequest::to_tile`](crate::PathRequest::to_tile) takes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Numbering(Extent);

impl Numbering {
    pub(crate) fn cell(self, tile: UVec2) -> IVec2 {
        self.0.cell(tile)
    }

    /// `None` if it would be negative.
    pub(crate) fn tile(self, cell: IVec2) -> Option<UVec2> {
        Extent { size: IVec2::MAX.as_uvec2(), ..self.0 }.tile(cell)
    }
}

impl Grids {
    pub(crate) fn numbering(&self, id: SceneId) -> Numbering {
        Numbering(self.grids[id].numbering)
    }
}
