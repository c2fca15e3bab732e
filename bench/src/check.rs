//! Checks paths with geometry that shares nothing with the library.

use anyhow::{Result, ensure};
use bevy::math::{DVec2, IVec2, Vec2};

use crate::scenario::{Grid, Trip};

/// How far a point's path keeps from walls.
const CLEARANCE: f64 = 0.01;

pub fn length(points: &[Vec2]) -> f64 {
    points.windows(2).map(|leg| leg[0].as_dvec2().distance(leg[1].as_dvec2())).sum()
}

/// The path's length over the trip's optimum, if it joins the trip's ends and touches no wall.
pub fn ratio(grid: &Grid, trip: &Trip, points: Option<&[Vec2]>) -> Result<f64> {
    let Trip { start, goal, optimum } = *trip;
    let points = points.unwrap_or_default();
    ensure!(!points.is_empty(), "no path from {start} to {goal}");
    let ends = [points[0], points[points.len() - 1]];
    ensure!(
        ends == [start.as_vec2(), goal.as_vec2()],
        "the path from {start} to {goal} has ends {ends:?}"
    );
    for leg in points.windows(2) {
        let is_clear = is_clear(grid, leg[0].as_dvec2(), leg[1].as_dvec2());
        ensure!(is_clear, "the path from {start} to {goal} touches a wall along {leg:?}");
    }
    Ok(length(points) / optimum)
}

fn is_clear(grid: &Grid, a: DVec2, b: DVec2) -> bool {
    let samples = a.distance(b).ceil().max(1.0) as u32;
    (0..=samples).all(|sample| {
        let near = a.lerp(b, f64::from(sample) / f64::from(samples)).round().as_ivec2();
        let mut around = (0..9).map(|index| near + IVec2::new(index % 3, index / 3) - 1);
        around.all(|tile| grid.is_floor(tile) || misses(a - tile.as_dvec2(), b - tile.as_dvec2()))
    })
}

/// Whether an axis parts the segment from the widened tile at the origin.
fn misses(a: DVec2, b: DVec2) -> bool {
    let half = 0.5 + CLEARANCE;
    a.min(b).max_element() >= half
        || a.max(b).min_element() <= -half
        || a.perp_dot(b).abs() > half * (b - a).abs().element_sum()
}
