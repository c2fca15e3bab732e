use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;

use crate::map::Shape;

/// A tile this far out is off every map, and one much farther would overflow.
const FARTHEST_TILE: IVec2 = IVec2::splat(1 << 22);

/// How a tilemap's tiles lie on the lattice that paths are found on. Nothing else looks into
/// `TilemapType`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Layout(pub(super) TilemapType);

impl Layout {
    pub(super) fn shape(self) -> Shape {
        if matches!(self.0, TilemapType::Hexagon(_)) { Shape::Hexagon } else { Shape::Square }
    }

    /// From ground coordinates to the tilemap's own space, before its anchor.
    pub(super) fn basis(self, grid_size: Vec2) -> Mat2 {
        // Rows of hexagons are √3/2 apart on the ground, and 3/4 of the grid size when drawn.
        let rows = 0.75_f32.sqrt();
        let unit = match self.0 {
            TilemapType::Square => Mat2::IDENTITY,
            TilemapType::Isometric(_) => mat2(vec2(0.5, -0.5), vec2(0.5, 0.5)),
            TilemapType::Hexagon(_) if self.has_flat_tops() => mat2(Vec2::Y, vec2(rows, 0.0)),
            TilemapType::Hexagon(_) => mat2(Vec2::X, vec2(0.0, rows)),
        };
        Mat2::from_diagonal(grid_size) * unit
    }

    #[inline]
    pub(super) fn cell(self, tile: IVec2) -> IVec2 {
        self.transposed(tile + self.stagger(tile))
    }

    #[inline]
    pub(super) fn tile(self, cell: IVec2) -> IVec2 {
        let cell = self.transposed(cell);
        cell - self.stagger(cell)
    }

    /// The offset is along one axis and depends only on the other, so subtracting it undoes adding it.
    #[inline]
    fn stagger(self, IVec2 { x, y }: IVec2) -> IVec2 {
        match self.0 {
            TilemapType::Isometric(IsoCoordSystem::Staggered) => ivec2(0, x),
            TilemapType::Hexagon(HexCoordSystem::RowOdd) => ivec2(-(y >> 1), 0),
            TilemapType::Hexagon(HexCoordSystem::RowEven) => ivec2(-y >> 1, 0),
            TilemapType::Hexagon(HexCoordSystem::ColumnOdd) => ivec2(0, -(x >> 1)),
            TilemapType::Hexagon(HexCoordSystem::ColumnEven) => ivec2(0, -x >> 1),
            _ => IVec2::ZERO,
        }
    }

    /// Swaps the axes for flat-topped hexagons, because the lattice's hexagons lie in rows.
    #[inline]
    fn transposed(self, cell: IVec2) -> IVec2 {
        if self.has_flat_tops() { cell.yx() } else { cell }
    }

    #[inline]
    fn has_flat_tops(self) -> bool {
        use HexCoordSystem::{Column, ColumnEven, ColumnOdd};
        matches!(self.0, TilemapType::Hexagon(Column | ColumnEven | ColumnOdd))
    }
}

/// The cells that a tilemap spans.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Extent {
    pub(super) layout: Layout,
    pub(super) size: UVec2,
    /// The cell of tile (0, 0).
    pub(super) origin: IVec2,
}

impl Extent {
    /// `tile` may be outside the tilemap.
    #[inline]
    pub(super) fn cell(self, tile: UVec2) -> IVec2 {
        self.signed_cell(tile.min(FARTHEST_TILE.as_uvec2()).as_ivec2())
    }

    #[inline]
    pub(super) fn signed_cell(self, tile: IVec2) -> IVec2 {
        self.origin + self.layout.cell(tile.clamp(-FARTHEST_TILE, FARTHEST_TILE))
    }

    #[inline]
    pub(super) fn signed_tile(self, cell: IVec2) -> IVec2 {
        self.layout.tile(cell - self.origin)
    }

    #[inline]
    pub(super) fn tile(self, cell: IVec2) -> Option<UVec2> {
        let tile = self.signed_tile(cell).as_uvec2();
        tile.cmplt(self.size).all().then_some(tile)
    }

    /// Row by row.
    pub(super) fn tiles(self) -> impl Iterator<Item = UVec2> {
        (0..self.size.y).flat_map(move |y| (0..self.size.x).map(move |x| uvec2(x, y)))
    }

    pub(super) fn cells(self) -> impl Iterator<Item = IVec2> {
        self.tiles().map(move |tile| self.cell(tile))
    }

    pub(super) fn corners(self) -> [IVec2; 4] {
        let last = self.size - 1;
        [UVec2::ZERO, last.with_x(0), last.with_y(0), last].map(|tile| self.cell(tile))
    }

    pub(super) fn bounds(self) -> IRect {
        self.corners().into_iter().fold(IRect::EMPTY, |bounds, cell| bounds.union_point(cell))
    }
}

/// Whether two boxes of cells, edges included, share a cell.
pub(super) fn overlap(a: IRect, b: IRect) -> bool {
    a.min.cmple(b.max).all() && b.min.cmple(a.max).all()
}
