//! Straight lines over the cells: whether a body fits along one, and what it costs.

use bevy::math::{IVec2, Vec2, Vec2Swizzles};

use super::{Cells, tile_at};

/// Margins are multiples of this, so that a corner's coordinates are exact on the largest map.
const GRAIN: f32 = 1.0 / 1024.0;
const FRACTION_BITS: u32 = 24;

/// How far a path keeps from walls, along each axis. Paths are made for the square round a body.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Margin(f32);

impl Margin {
    /// A little more than `radius`, and a little less than half a tile.
    #[inline]
    pub(crate) fn for_radius(radius: f32) -> Self {
        let grains = (radius.clamp(0.01, 0.5) / GRAIN) as u32 + 3;
        Self((grains as f32 * GRAIN).min(0.5 - GRAIN))
    }

    #[inline]
    pub(crate) fn get(self) -> f32 {
        self.0
    }
}

impl Cells {
    /// Whether the line from `a` to `b` keeps `margin` from every wall.
    #[inline]
    pub(crate) fn sees(&self, a: Vec2, b: Vec2, margin: Margin) -> bool {
        // A grain less, so that a line through a corner that was placed by the margin passes.
        let reach = 0.5 + margin.0 - GRAIN;
        let span = (b - a).abs();
        if span.x >= span.y {
            self.sees_along::<false>(a, b, reach)
        } else {
            self.sees_along::<true>(a.yx(), b.yx(), reach)
        }
    }

    /// What [`sees`](Self::sees) and [`cost_along`](Self::cost_along) cost at most, in budget units.
    #[inline]
    pub(crate) fn sight_work(&self, a: Vec2, b: Vec2) -> usize {
        let span = (b - a).abs();
        let per_tile = if self.has_costs() { 4.0 } else { 0.02 };
        25 + (span.min_element() + per_tile * span.element_sum()) as usize
    }

    /// Tests one span of tiles for each row that the line passes, in fixed point.
    fn sees_along<const COLUMN: bool>(&self, a: Vec2, b: Vec2, reach: f32) -> bool {
        let fixed = |value: f64| (value * f64::from(1 << FRACTION_BITS)) as i64;
        let floor = |value: i64| (value >> FRACTION_BITS) as i32;
        let (a, b) = if a.y <= b.y { (a, b) } else { (b, a) };
        let (a, b, reach) = (a.as_dvec2(), b.as_dvec2(), f64::from(reach));
        let (first, last) = (floor(fixed(a.y - reach)) + 1, floor(fixed(b.y + reach)));
        let (least, most) = (fixed(a.x.min(b.x) - reach), fixed(a.x.max(b.x) + reach));

        let is_level = b.y - a.y < 1e-3;
        let slope = if is_level { 0.0 } else { (b.x - a.x) / (b.y - a.y) };
        let half_span = if is_level { most - least } else { fixed((slope.abs() + 1.0) * reach) };
        let mut middle = fixed(a.x + (f64::from(first) - a.y) * slope);
        let slope = fixed(slope);
        (first..last + 1).all(|line| {
            let from = floor((middle - half_span).max(least)) + 1;
            let to = floor((middle + half_span).min(most));
            middle += slope;
            self.is_all_floor::<COLUMN>(line, from, to)
        })
    }

    /// The length of the line in each tile that it crosses, times that tile's cost, summed.
    #[inline]
    pub(crate) fn cost_along(&self, a: Vec2, b: Vec2) -> f32 {
        a.distance(b) * if self.has_costs() { self.mean_cost_along(a, b) } else { 1.0 }
    }

    fn mean_cost_along(&self, a: Vec2, b: Vec2) -> f32 {
        let (mut tile, end) = (tile_at(a), tile_at(b));
        let step = (end - tile).signum();
        let (a, span) = (a.as_dvec2(), (b - a).as_dvec2());
        let (mut done, mut sum) = (0.0, 0.0);
        while tile != end {
            let border = (tile.as_dvec2() + 0.5 * step.as_dvec2() - a) / span;
            let along_x = tile.y == end.y || (tile.x != end.x && border.x < border.y);
            let (crossing, step) =
                if along_x { (border.x, step * IVec2::X) } else { (border.y, step * IVec2::Y) };
            sum += (crossing - done) * f64::from(self.cost(tile));
            done = crossing;
            tile += step;
        }
        (sum + (1.0 - done) * f64::from(self.cost(end))) as f32
    }
}
