//! The two shapes of tile, and where their cells lie on the ground.
//!
//! Hexagons are numbered by axial coordinates, which makes them the square lattice with two of its
//! diagonals. On the ground, the centres of tiles that share an edge are 1 apart.

use bevy::math::{I64Vec2, IRect, IVec2, Rect, Vec2};

use super::STEPS;

/// The distance between two rows of hexagons.
const ROW: f32 = 0.866_025_4;
/// The steps over a hexagon's edges, anticlockwise.
pub(super) const RING: [IVec2; 6] = [STEPS[0], STEPS[1], STEPS[5], STEPS[2], STEPS[3], STEPS[7]];
/// Points are clamped to this distance from the origin, which is off any map, so that arithmetic on
/// tiles can't overflow.
const HORIZON: f32 = 2_000_000.0;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Shape {
    #[default]
    Square,
    Hexagon,
}

impl Shape {
    #[inline]
    pub(crate) fn centre(self, cell: IVec2) -> Vec2 {
        self.to_ground(cell.as_vec2())
    }

    /// The cell under `point`. A square's border belongs to the higher one, as in `bevy_ecs_tilemap`.
    #[inline]
    pub(crate) fn tile_at(self, point: Vec2) -> IVec2 {
        let point = self.to_cells(point).clamp(Vec2::splat(-HORIZON), Vec2::splat(HORIZON));
        let cell = rounded(point);
        let rest = point - cell.as_vec2();
        match self {
            // `floor` is a library call on a default x86-64 build.
            Self::Square => cell + IVec2::from(rest.cmpge(Vec2::splat(0.5))),
            Self::Hexagon if rest.x.abs() >= rest.y.abs() => {
                cell + rounded(Vec2::new(rest.x + 0.5 * rest.y, 0.0))
            }
            Self::Hexagon => cell + rounded(Vec2::new(0.0, rest.y + 0.5 * rest.x)),
        }
    }

    #[inline]
    pub(super) fn to_ground(self, cells: Vec2) -> Vec2 {
        match self {
            Self::Square => cells,
            Self::Hexagon => Vec2::new(cells.x + 0.5 * cells.y, ROW * cells.y),
        }
    }

    #[inline]
    pub(super) fn to_cells(self, point: Vec2) -> Vec2 {
        match self {
            Self::Square => point,
            Self::Hexagon => Vec2::new(point.x - 0.5 / ROW * point.y, point.y * ROW.recip()),
        }
    }

    /// The bounding box of `cells`, in ground coordinates.
    pub(crate) fn ground_of(self, cells: IRect) -> Rect {
        Rect::from_corners(self.centre(cells.min), self.centre(cells.max)).inflate(0.5)
    }

    /// The steps to the tiles that share an edge with a tile. The second half undoes the first.
    #[inline]
    pub(crate) fn edges(self) -> &'static [IVec2] {
        match self {
            Self::Square => &STEPS[..4],
            Self::Hexagon => &RING,
        }
    }

    /// The squared ground distance from the centre of `cell` to the nearest centre in `area`.
    #[inline]
    pub(crate) fn distance_squared(self, cell: IVec2, area: IRect) -> i64 {
        let (least, most) = ((area.min - cell).as_i64vec2(), (area.max - cell).as_i64vec2());
        let near = I64Vec2::ZERO.clamp(least, most);
        match self {
            Self::Square => near.length_squared(),
            Self::Hexagon => {
                let along = I64Vec2::new(-near.y / 2, -near.x / 2).clamp(least, most);
                let squared = |a: i64, b: i64| a * a + a * b + b * b;
                squared(near.x, along.y).min(squared(along.x, near.y))
            }
        }
    }
}

/// The nearest whole numbers, ties to even, of values within 2²² of zero.
#[inline]
pub(crate) fn rounded(point: Vec2) -> IVec2 {
    // The sum has no bits left for a fraction.
    const SHIFT: f32 = (3 << 22) as f32;
    let bits = |value: f32| (value + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits()) as i32;
    IVec2::new(bits(point.x), bits(point.y))
}
