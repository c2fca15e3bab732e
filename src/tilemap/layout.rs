use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;

use crate::map::signed;

/// How a tilemap's tiles lie on the lattice that paths are found on. Nothing else looks at
/// `TilemapType`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Layout {
    is_isometric: bool,
    /// How many lattice rows each column of tiles starts above the one before.
    shear: i32,
}

impl Layout {
    /// `None` for the hexagonal layouts.
    pub(super) fn of(kind: TilemapType) -> Option<Self> {
        match kind {
            TilemapType::Square => Some(Self::default()),
            TilemapType::Isometric(system) => Some(Self {
                is_isometric: true,
                shear: (system == IsoCoordSystem::Staggered).into(),
            }),
            TilemapType::Hexagon(_) => None,
        }
    }

    pub(crate) fn cell(self, tile: UVec2) -> IVec2 {
        let tile = signed(tile);
        tile.with_y(tile.y + self.shear * tile.x)
    }

    /// The tile at a cell, which is beyond the tilemap's size if there is none.
    pub(super) fn tile(self, cell: UVec2) -> TilePos {
        TilePos::new(cell.x, cell.y.wrapping_sub(self.shear as u32 * cell.x))
    }

    /// How many cells it takes to hold a tilemap, which is not empty.
    pub(super) fn cells_for(self, size: UVec2) -> UVec2 {
        size.with_y(size.y.saturating_add(self.shear as u32 * (size.x - 1)))
    }

    /// From cells to the tilemap's own space, before its anchor.
    pub(super) fn basis(self, grid_size: Vec2) -> Mat2 {
        let turned =
            if self.is_isometric { mat2(vec2(0.5, -0.5), vec2(0.5, 0.5)) } else { Mat2::IDENTITY };
        Mat2::from_diagonal(grid_size) * turned
    }
}
