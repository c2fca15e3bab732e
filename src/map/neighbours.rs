//! The steps from a tile to its neighbours, and the distances that they make.

use std::{
    f32::consts::SQRT_2,
    ops::{BitAnd, BitOr, Not},
};

use bevy::{
    math::{IVec2, Vec2Swizzles, Vec4, Vec4Swizzles},
    reflect::{Reflect, std_traits::ReflectDefault},
};

use super::Shape;

/// The steps to a tile's neighbours: four straight ones, then four diagonal ones. Diagonal `4 + i`
/// lies between straight steps `i` and `(i + 1) % 4`, and step `i ^ 2` undoes step `i`.
pub(crate) const STEPS: [IVec2; 8] = [
    IVec2::new(1, 0),
    IVec2::new(0, 1),
    IVec2::new(-1, 0),
    IVec2::new(0, -1),
    IVec2::new(1, 1),
    IVec2::new(-1, 1),
    IVec2::new(-1, -1),
    IVec2::new(1, -1),
];

/// The tiles that can be stepped to from a tile. On a hexagonal map, every variant means `Six`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Reflect)]
#[reflect(Debug, Clone, Default, PartialEq, Hash)]
pub enum Neighbours {
    /// The tiles that share an edge.
    Four,
    /// Diagonal tiles too, where both tiles beside the step are floor.
    #[default]
    Eight,
    /// Diagonal tiles too, where either tile beside the step is floor.
    EightCuttingCorners,
    /// The tiles that share an edge with a hexagon. On a square or isometric map, this means `Four`.
    Six,
}

impl Neighbours {
    /// What the rule means for tiles of `shape`.
    pub(crate) fn on(self, shape: Shape) -> Self {
        match (shape, self) {
            (Shape::Hexagon, _) => Self::Six,
            (Shape::Square, Self::Six) => Self::Four,
            (Shape::Square, _) => self,
        }
    }

    #[inline]
    pub(crate) fn longest_step(self) -> f32 {
        if matches!(self, Self::Four | Self::Six) { 1.0 } else { SQRT_2 }
    }

    #[inline]
    pub(super) fn length(self, step: IVec2) -> f32 {
        if step.x == 0 || step.y == 0 { 1.0 } else { self.longest_step() }
    }

    /// The length of the shortest walk by `offset`, where there are no walls.
    #[inline]
    pub(super) fn distance(self, offset: IVec2) -> f32 {
        projections(offset, self.directions()).abs().max_element()
    }

    /// Whether the diagonal `step` is allowed, given which of the two tiles beside it are floor.
    /// `T` is a `bool` for one tile, or a bit set for many.
    #[inline]
    pub(super) fn allows_diagonal<T>(self, step: IVec2, [one, other]: [T; 2]) -> T
    where
        T: Default + BitAnd<Output = T> + BitOr<Output = T> + Not<Output = T>,
    {
        match self {
            Self::Eight => one & other,
            Self::EightCuttingCorners => one | other,
            Self::Six if step.x != step.y => !T::default(),
            Self::Four | Self::Six => T::default(),
        }
    }

    /// The x and the y of four directions. The farthest that two tiles are apart along any of them is
    /// the length of the shortest walk between the two: the Manhattan, octile or hex distance.
    #[inline]
    pub(super) fn directions(self) -> [Vec4; 2] {
        const SLANT: f32 = SQRT_2 - 1.0;
        match self {
            Self::Four => [Vec4::ONE, Vec4::new(1.0, -1.0, 1.0, -1.0)],
            Self::Six => [Vec4::new(1.0, 0.0, 1.0, 1.0), Vec4::new(0.0, 1.0, 1.0, 1.0)],
            Self::Eight | Self::EightCuttingCorners => {
                [Vec4::new(1.0, 1.0, SLANT, SLANT), Vec4::new(SLANT, -SLANT, 1.0, -1.0)]
            }
        }
    }
}

/// How far `tile` lies along each of four [directions](Neighbours::directions).
#[inline]
pub(super) fn projections(tile: IVec2, [x, y]: [Vec4; 2]) -> Vec4 {
    let tile = tile.xyxy().as_vec4();
    tile.xxxx() * x + tile.yyyy() * y
}
