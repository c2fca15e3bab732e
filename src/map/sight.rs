//! Straight lines over the cells: whether a body fits along one, and what it costs.

use bevy::math::{IVec2, Vec2, Vec2Swizzles, Vec4};

use super::{Cells, Shape};

/// Margins are multiples of this, so that a corner's coordinates are exact on the largest map.
const GRAIN: f32 = 1.0 / 1024.0;
const FRACTION_BITS: u32 = 24;

/// How far a path keeps from walls. Paths are planned for the square or hexagon around a body.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Margin(f32);

impl Margin {
    /// The margin of a body that fills a passage one cell wide.
    pub(crate) const FULL: Self = Self(0.5 - GRAIN);

    /// A little more than `radius`, and a little less than half a tile.
    #[inline]
    pub(crate) fn for_radius(radius: f32) -> Self {
        let grains = (radius.clamp(0.01, 0.5) / GRAIN) as u32 + 3;
        Self((grains as f32 * GRAIN).min(Self::FULL.0))
    }

    #[inline]
    pub(crate) fn get(self) -> f32 {
        self.0
    }

    #[inline]
    pub(crate) fn scaled(self, share: f32) -> Self {
        Self::for_radius(share * self.0)
    }

    #[inline]
    pub(super) fn reach(self, shape: Shape) -> f32 {
        reach(self.0, shape)
    }
}

/// How many rows a body's centre stays from a wall's centre. A hexagon's corners reach two thirds
/// of a row, which narrows a passage to 0.577, so the radius is scaled to fit that.
#[inline]
pub(super) fn reach(radius: f32, shape: Shape) -> f32 {
    match shape {
        Shape::Square => 0.5 + radius,
        Shape::Hexagon => 2.0 / 3.0 + 0.662 * radius,
    }
}

impl Cells {
    /// Whether the line from `a` to `b` keeps `margin` from every wall.
    #[inline]
    pub(crate) fn sees(&self, a: Vec2, b: Vec2, margin: Margin) -> bool {
        // A grain less, so that a line through a corner that was placed by the margin passes.
        let shape = self.lattice.shape();
        let reach = margin.reach(shape) - GRAIN;
        let (a, b) = (self.lattice.in_cells(a), self.lattice.in_cells(b));
        let span = (b - a).abs();
        match (shape, span.x >= span.y) {
            (Shape::Square, true) => self.sees_along::<false, false>(a, b, reach),
            (Shape::Square, false) => self.sees_along::<true, false>(a.yx(), b.yx(), reach),
            (Shape::Hexagon, true) => self.sees_along::<false, true>(a, b, reach),
            (Shape::Hexagon, false) => self.sees_along::<true, true>(a.yx(), b.yx(), reach),
        }
    }

    /// What [`sees`](Self::sees) and [`cost_along`](Self::cost_along) cost at most, in budget units.
    #[inline]
    pub(crate) fn sight_work(&self, a: Vec2, b: Vec2) -> usize {
        let span = (b - a).abs();
        let per_tile = if self.has_costs() { 4.0 } else { 0.02 };
        25 + (span.min_element() + per_tile * span.element_sum()) as usize
    }

    /// Tests one span of tiles for each row that the line passes, in fixed point. In cell coordinates a wall
    /// blocks a square, and a hexagonal wall blocks that square without two of its corners.
    fn sees_along<const COLUMN: bool, const HEX: bool>(
        &self,
        a: Vec2,
        b: Vec2,
        reach: f32,
    ) -> bool {
        let fixed = |value: f64| (value * f64::from(1 << FRACTION_BITS)) as i64;
        let floor = |value: i64| (value >> FRACTION_BITS) as i32;
        let (a, b) = if a.y <= b.y { (a, b) } else { (b, a) };
        let (a, b, reach) = (a.as_dvec2(), b.as_dvec2(), f64::from(reach));
        let (first, last) = (floor(fixed(a.y - reach)) + 1, floor(fixed(b.y + reach)));
        let (least, most) = (fixed(a.x.min(b.x) - reach), fixed(a.x.max(b.x) + reach));

        let is_level = b.y - a.y < 1e-3;
        let slope = if is_level { 0.0 } else { (b.x - a.x) / (b.y - a.y) };
        let width_factor =
            if HEX { slope.abs().max((slope + 1.0).abs()).max(1.0) } else { slope.abs() + 1.0 };
        let half_span = if is_level { most - least } else { fixed(width_factor * reach) };
        let sums = [a.element_sum(), b.element_sum()];
        let (least_sum, most_sum) =
            (fixed(sums[0].min(sums[1]) - reach), fixed(sums[0].max(sums[1]) + reach));
        let mut middle = fixed(a.x + (f64::from(first) - a.y) * slope);
        let slope = fixed(slope);
        (first..last + 1).all(|line| {
            let mut from = floor((middle - half_span).max(least)) + 1;
            let mut to = floor((middle + half_span).min(most));
            if HEX {
                (from, to) =
                    (from.max(floor(least_sum) + 1 - line), to.min(floor(most_sum) - line));
            }
            middle += slope;
            self.is_all_floor::<COLUMN>(line, from, to)
        })
    }

    /// The length of the line in each tile that it crosses, times that tile's cost, summed.
    #[inline]
    pub(crate) fn cost_along(&self, a: Vec2, b: Vec2) -> f32 {
        self.cost_within(a, b, f32::INFINITY).unwrap_or(f32::INFINITY)
    }

    /// Like [`cost_along`](Self::cost_along), but `None` if the cost is over `limit`.
    #[inline]
    pub(crate) fn cost_within(&self, a: Vec2, b: Vec2, limit: f32) -> Option<f32> {
        let length = a.distance(b);
        let mean = if self.has_costs() { self.mean_cost_along(a, b, limit / length)? } else { 1.0 };
        Some(length * mean).filter(|&cost| cost <= limit)
    }

    /// The mean tile cost along a line, cell by cell. May give `None` once the mean must exceed `limit`.
    fn mean_cost_along(&self, a: Vec2, b: Vec2, limit: f32) -> Option<f32> {
        let (shape, mut cell) = (self.lattice.shape(), self.lattice.cell_at(a));
        let (span, to_centre) = (b - a, self.lattice.centre(cell) - a);
        // For each pair of opposite edges: the step over the edge ahead, and the share of the line up to it.
        let (mut steps, mut shares) = ([IVec2::ZERO; 4], Vec4::INFINITY);
        let (mut xs, mut ys) = (Vec4::ZERO, Vec4::ZERO);
        for (pair, &step) in shape.edges()[..shape.edges().len() / 2].iter().enumerate() {
            steps[pair] = if shape.centre(step).dot(span) < 0.0 { -step } else { step };
            let normal = shape.centre(steps[pair]);
            let rate = normal.dot(span);
            if rate > 1e-6 {
                shares[pair] = (normal.dot(to_centre) + 0.5) / rate;
                (xs[pair], ys[pair]) = (normal.x / rate, normal.y / rate);
            }
        }
        let gain =
            |pair: usize| shape.centre(steps[pair]).x * xs + shape.centre(steps[pair]).y * ys;
        let gains = [gain(0), gain(1), gain(2), gain(3)];
        let (mut done, mut sum, mut cost) = (0.0, 0.0, self.cost_reader());
        loop {
            let share = shares.min_element();
            if share >= 1.0 {
                return Some(sum + (1.0 - done) * cost(cell));
            }
            sum += (share - done) * cost(cell);
            if sum + (1.0 - share) * self.lowest_cost() > limit {
                return None;
            }
            let pair = shares.cmpeq(Vec4::splat(share)).bitmask().trailing_zeros() as usize % 4;
            (done, cell, shares) = (share, cell + steps[pair], shares + gains[pair]);
        }
    }
}
