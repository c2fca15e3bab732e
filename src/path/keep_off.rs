use bevy::{math::Vec2, prelude::Segment2d};

use super::Route;
use crate::map::Shape;

const CORNERS: usize = 8;
/// How far the line is extended. A place just past a route's end is no way around an agent that stops there.
const RUN_ON: f32 = 64.0;

/// The next few legs of a route, and how far to stay from them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct KeepOff {
    line: [Vec2; CORNERS],
    distance: f32,
    shape: Shape,
}

impl KeepOff {
    pub(crate) fn route(from: Vec2, route: &Route, distance: f32, shape: Shape) -> Self {
        let mut line = [from; CORNERS];
        let (mut corners, mut heading) = (route.corners(), Vec2::ZERO);
        for index in 1..CORNERS {
            let beyond = line[index - 1] + run_on(heading, shape);
            line[index] = corners.next().unwrap_or(beyond);
            heading = (line[index] - line[index - 1]).normalize_or(heading);
        }
        Self { line, distance, shape }
    }

    /// Adds the line that the route's agent would be pushed back along.
    pub(crate) fn and_behind(mut self) -> Self {
        let behind = self.line[0] + run_on(self.line[0] - self.line[1], self.shape);
        self.line.rotate_right(1);
        self.line[0] = behind;
        self
    }

    pub(super) fn allows(&self, point: Vec2) -> bool {
        let legs = self.line.windows(2).map(|leg| Segment2d::new(leg[0], leg[1]));
        legs.into_iter().all(|leg| leg.closest_point(point).distance(point) >= self.distance)
    }
}

/// Extends along a grid axis, because passages follow one whichever way a body in them is heading.
fn run_on(heading: Vec2, shape: Shape) -> Vec2 {
    let axes =
        shape.edges().iter().map(|&step| shape.centre(step)).filter(|axis| axis.dot(heading) > 0.0);
    RUN_ON * axes.max_by(|a, b| a.dot(heading).total_cmp(&b.dot(heading))).unwrap_or_default()
}
