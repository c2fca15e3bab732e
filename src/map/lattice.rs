//! The places where a body can stand, and the tiles that it covers there.
//!
//! A body that is `w` tiles wide can stand on a cell if the `w` by `w` tiles around the cell are
//! floor. On the lattice of those cells the body is at most one cell wide, so all the code for
//! small bodies works for it. For an even width, cells are centred where tiles meet.

use std::{iter::successors, ops::RangeInclusive};

use bevy::math::{IRect, IVec2, Vec2};

use super::{LEAST_RADIUS, Margin, Neighbours, Shape};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Lattice {
    pub(crate) neighbours: Neighbours,
    width: u8,
    /// From the centre of a tile to the centre of the cell with the same coordinates.
    offset: Vec2,
}

impl Default for Lattice {
    fn default() -> Self {
        Self::plain(Shape::Square)
    }
}

impl Lattice {
    pub(crate) fn new(shape: Shape, neighbours: Neighbours, radius: f32) -> Self {
        let width = Self::width_for(radius);
        let between = if shape == Shape::Square { 0.5 } else { 1.0 / 3.0 };
        let offset =
            shape.to_ground(Vec2::splat(if width.is_multiple_of(2) { between } else { 0.0 }));
        Self { neighbours: neighbours.on(shape), width, offset }
    }

    /// The lattice whose cells are the tiles themselves.
    pub(crate) fn plain(shape: Shape) -> Self {
        Self::new(shape, Neighbours::Eight, 0.0)
    }

    /// The narrowest gap that a body fits, in tiles.
    pub(crate) fn width_for(radius: f32) -> u8 {
        (2.0 * radius - 1e-4) as u8 + 1
    }

    #[inline]
    pub(crate) fn shape(&self) -> Shape {
        if self.neighbours == Neighbours::Six { Shape::Hexagon } else { Shape::Square }
    }

    #[inline]
    pub(crate) fn is_wide(&self) -> bool {
        self.width > 1
    }

    /// How much farther than half a tile a body that fills its cell reaches.
    #[inline]
    pub(crate) fn core(&self) -> f32 {
        0.5 * f32::from(self.width - 1)
    }

    /// The radius that a body has against this lattice's walls.
    #[inline]
    pub(crate) fn rim(&self, radius: f32) -> f32 {
        match self.shape() {
            _ if !self.is_wide() => radius.min(0.5),
            Shape::Square => (radius - self.core()).clamp(LEAST_RADIUS, 0.5),
            // The covered hexagons have notches between them, so only the full radius is safe.
            Shape::Hexagon => 0.5,
        }
    }

    #[inline]
    pub(crate) fn margin(&self, radius: f32) -> Margin {
        Margin::for_radius(self.rim(radius))
    }

    #[inline]
    pub(crate) fn centre(&self, cell: IVec2) -> Vec2 {
        self.shape().centre(cell) + self.offset
    }

    #[inline]
    pub(crate) fn cell_at(&self, point: Vec2) -> IVec2 {
        self.shape().tile_at(point - self.offset)
    }

    /// The centre of the cell under `point`.
    #[inline]
    pub(crate) fn snap(&self, point: Vec2) -> Vec2 {
        self.centre(self.cell_at(point))
    }

    /// `point` in coordinates in which cells are centred on whole numbers.
    #[inline]
    pub(crate) fn in_cells(&self, point: Vec2) -> Vec2 {
        self.shape().to_cells(point - self.offset)
    }

    /// A point of `cell`, near `point`, that keeps `margin` from all the other cells.
    pub(crate) fn inside(&self, cell: IVec2, point: Vec2, margin: Margin) -> Vec2 {
        let (centre, room) = (self.centre(cell), 1.0 - margin.reach(self.shape()));
        match self.shape() {
            Shape::Square => point.clamp(centre - room, centre + room),
            Shape::Hexagon => centre.move_towards(point, 0.86 * room),
        }
    }

    /// The tiles that a body on cell zero covers: each row's y, and its range of x.
    #[inline]
    pub(super) fn rows(self) -> impl Iterator<Item = (i32, RangeInclusive<i32>)> + Clone {
        let (first, last) = self.span();
        (first..last + 1).map(move |y| (y, self.row(y)))
    }

    /// The tiles that a body on `cell` covers.
    #[inline]
    pub(crate) fn footprint(self, cell: IVec2) -> impl Iterator<Item = IVec2> + Clone {
        let (first, last) = self.span();
        let next = move |&at: &IVec2| {
            if at.x < *self.row(at.y).end() {
                Some(at + IVec2::X)
            } else {
                (at.y < last).then(|| IVec2::new(*self.row(at.y + 1).start(), at.y + 1))
            }
        };
        successors(Some(IVec2::new(*self.row(first).start(), first)), next)
            .map(move |offset| cell + offset)
    }

    #[inline]
    pub(crate) fn covers(self, cell: IVec2, tile: IVec2) -> bool {
        let (offset, (first, last)) = (tile - cell, self.span());
        (first..=last).contains(&offset.y) && self.row(offset.y).contains(&offset.x)
    }

    /// The first and the last row that a body on cell zero covers.
    #[inline]
    fn span(self) -> (i32, i32) {
        (-i32::from((self.width - 1) / 2), i32::from(self.width / 2))
    }

    #[inline]
    fn row(self, y: i32) -> RangeInclusive<i32> {
        let (first, last) = self.span();
        let slant = if self.shape() == Shape::Square { 0 } else { y };
        first - slant.min(0)..=last - slant.max(0)
    }

    /// The cells on which a body covers `tile`.
    pub(crate) fn covering(self, tile: IVec2) -> impl Iterator<Item = IVec2> {
        self.footprint(IVec2::ZERO).map(move |offset| tile - offset)
    }

    /// The tiles that meet at the centre of `cell`.
    pub(super) fn middle(self, cell: IVec2) -> impl Iterator<Item = IVec2> {
        Self { width: 2 - self.width % 2, ..self }.footprint(cell)
    }

    /// The cells on which a body would clearly overlap a circle at `centre`.
    pub(crate) fn cells_under(self, centre: Vec2, radius: f32) -> impl Iterator<Item = IVec2> {
        let (own, reach) = (self.cell_at(centre), (radius - 0.1).max(0.0) + self.core());
        let IRect { min, max } = own_area(own).inflate((1.16 * reach + 1.25) as i32);
        let area =
            (min.y..=max.y).flat_map(move |y| (min.x..=max.x).map(move |x| IVec2::new(x, y)));
        area.filter(move |&cell| {
            let offset = self.centre(cell) - centre;
            let gap = match self.shape() {
                Shape::Square => (offset.abs() - 0.5).max(Vec2::ZERO).length(),
                Shape::Hexagon => offset.length() - 0.5,
            };
            cell == own || gap < reach
        })
    }

    /// The cells along a line, without the first. The line must be clear for a body one cell wide.
    pub(crate) fn line(self, from: IVec2, to: IVec2) -> impl Iterator<Item = IVec2> {
        let (span, sign) = ((to - from).abs(), (to - from).signum());
        let has_diagonals = self.neighbours.allows_diagonal(sign, [true; 2]);
        let steps = if has_diagonals { span.max_element() } else { span.element_sum() };
        (1..=steps).map(move |step| {
            let share = |length: i32| {
                ((2 * i64::from(length) * i64::from(step) + i64::from(steps))
                    / (2 * i64::from(steps))) as i32
            };
            let y = if has_diagonals { share(span.y) } else { step - share(span.x) };
            from + sign * IVec2::new(share(span.x), y)
        })
    }

    /// The cells along a path from `start` through `corners`, without the first.
    pub(crate) fn steps(
        self,
        start: IVec2,
        corners: impl Iterator<Item = IVec2> + Clone,
    ) -> impl Iterator<Item = IVec2> {
        let legs = [start].into_iter().chain(corners.clone()).zip(corners);
        legs.flat_map(move |(from, to)| self.line(from, to))
    }
}

/// The area that holds only `cell`.
pub(crate) fn own_area(cell: IVec2) -> IRect {
    IRect { min: cell, max: cell }
}
