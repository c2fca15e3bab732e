use bevy::math::{IVec2, Vec2};

use crate::{
    map::{Cells, Margin},
    path::path_search::buffer::Buffer,
    search::Budget,
};

/// Longer shortcuts gain too little for their sight lines.
const LONGEST_SHORTCUT: f32 = 64.0;
/// Rounding can make a shortcut past a collinear corner seem more expensive.
const ROUNDING: f32 = 1.0001;
/// If a pulled path bends fewer tiles than this from a line, a wall blocks the line, or little is lost.
const SLIGHT: f32 = 2.0;
const LOOK_WORK: usize = 6;
const STEP_WORK: usize = 12;

/// Corners, and the cost of the leg that leads to each.
#[derive(Debug, Clone, Default)]
pub(crate) struct Path {
    corners: Buffer<Vec2>,
    legs: Buffer<f32>,
    cost: f64,
}

impl Path {
    pub(crate) fn clear(&mut self) {
        self.corners.clear();
        self.legs.clear();
        self.cost = 0.0;
    }

    pub(crate) fn corners(&self) -> &[Vec2] {
        &self.corners
    }

    /// Infinite for a path with no corners.
    pub(crate) fn cost(&self) -> f32 {
        if self.corners.is_empty() { f32::INFINITY } else { self.cost as f32 }
    }

    pub(crate) fn is_shorter_than(&self, mut length: f32) -> bool {
        self.corners.windows(2).all(|leg| {
            length -= leg[0].distance(leg[1]);
            length > 0.0
        })
    }

    pub(crate) fn set_line(&mut self, start: Vec2, end: Vec2, cost: f32) {
        self.clear();
        self.push(start, 0.0);
        if end != start {
            self.push(end, cost);
        }
    }

    /// Sets the corners only, without costs.
    pub(crate) fn set_corners(&mut self, corners: &[Vec2]) {
        self.clear();
        self.corners.extend_from_slice(corners);
    }

    /// Goes from cell to cell along clear lines between `corners`.
    pub(crate) fn set_steps(
        &mut self,
        mut corners: impl Iterator<Item = IVec2> + Clone,
        cells: &Cells,
        budget: &mut Budget,
    ) {
        self.clear();
        let Some(mut last) = corners.next() else { return };
        self.push(cells.lattice.centre(last), 0.0);
        for cell in cells.lattice.steps(last, corners) {
            self.push(
                cells.lattice.centre(cell),
                cells.step_cost(std::mem::replace(&mut last, cell), cell),
            );
        }
        budget.spend(STEP_WORK * self.corners.len());
    }

    pub(crate) fn take_if_cheaper(&mut self, other: &mut Self) {
        if other.cost() < self.cost() {
            std::mem::swap(self, other);
        }
    }

    /// Adds a corner, and drops the earlier corners that a clear line can skip at no extra cost.
    /// `ground` is the cost of each tile on the new leg, if that is known.
    pub(super) fn extend_to(
        &mut self,
        corner: Vec2,
        ground: Option<f32>,
        margin: Margin,
        cells: &Cells,
        budget: &mut Budget,
    ) {
        let mut leg = self.corners.last().map_or(0.0, |&last| {
            ground
                .map_or_else(|| cells.cost_along(last, corner), |cost| cost * last.distance(corner))
        });
        while let ([.., from, bend], Some(&last_leg)) = (&self.corners[..], self.legs.last())
            && from.distance_squared(corner) < LONGEST_SHORTCUT * LONGEST_SHORTCUT
        {
            // Most shortcuts are blocked by the wall that the path goes around, which is quick to test.
            budget.spend(LOOK_WORK);
            let (line, bend) = (corner - *from, *bend - *from);
            let depth = line.perp_dot(bend);
            let is_round_wall = ground.is_some() && !cells.has_costs() && depth != 0.0;
            if is_round_wall && depth * depth < SLIGHT * SLIGHT * line.length_squared()
                || !cells.is_floor_at(from.midpoint(corner))
            {
                break;
            }
            budget.spend(cells.sight_work(*from, corner));
            let limit = (last_leg + leg) * ROUNDING;
            let is_clear = cells.sees(*from, corner, margin);
            let Some(shortcut) =
                is_clear.then(|| cells.cost_within(corner, *from, limit)).flatten()
            else {
                break;
            };
            self.corners.pop();
            self.legs.pop();
            self.cost -= f64::from(last_leg);
            leg = shortcut;
        }
        self.push(corner, leg);
    }

    fn push(&mut self, corner: Vec2, leg: f32) {
        self.corners.push(corner);
        self.legs.push(leg);
        self.cost += f64::from(leg);
    }
}
