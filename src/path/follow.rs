//! A path that is being walked.

use std::task::{Poll, ready};

use bevy::math::Vec2;

use crate::{
    map::{Cells, Margin},
    search::Budget,
};

/// Capacity for this many corners is reserved at once, so that few routes ever reallocate.
const USUAL_CORNERS: usize = 32;
/// A corner this close has been reached.
const ON_CORNER: f32 = 0.01;
/// A steered body may end a step this far beyond a corner.
const BY_CORNER: f32 = 0.15;
/// A body that is off its line may turn a corner from this far.
const TURNING_RANGE: f32 = 3.5;
/// To turn a corner early, a body must see this far along the next leg.
const ROUND_CORNER: f32 = 2.0;
/// Sight lines don't show the bodies that a detour avoids, so its corners are followed closely.
const DETOUR_TURNING_RANGE: f32 = 0.3;
/// How far a body with limited acceleration may run on past a right-angled corner.
const WIDEST_SWING: f32 = 0.15;
/// How far ahead a body that is off its line checks for walls.
const SIGHT_RANGE: f32 = 6.0;
/// The cosine of the widest angle at which two legs count as a spur: out and straight back.
const SPUR: f32 = 0.9;

/// The corners still to be walked to. A route is empty until it is planned.
#[derive(Debug, Clone, Default)]
pub(crate) struct Route {
    /// Last corner first, so that walking and detours only touch the end.
    corners: Vec<Vec2>,
    /// The next corner, kept here so that a step reads nothing else.
    next: Vec2,
    /// The length from the next corner to the last.
    beyond_next: f64,
    /// Counts the changes other than passing a corner.
    version: u32,
    /// The estimated distance after the last corner. Zero once the whole route is planned.
    pub(crate) unplanned: f32,
    pub(crate) is_partial: bool,
}

impl Route {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.corners.is_empty()
    }

    #[inline]
    pub(crate) fn next(&self) -> Vec2 {
        self.next
    }

    pub(crate) fn end(&self) -> Option<Vec2> {
        self.corners.first().copied()
    }

    pub(crate) fn capacity(&self) -> usize {
        self.corners.capacity()
    }

    /// Next corner first.
    #[inline]
    pub(crate) fn corners(&self) -> impl DoubleEndedIterator<Item = Vec2> + ExactSizeIterator {
        self.corners.iter().rev().copied()
    }

    /// Last corner first.
    #[inline]
    pub(crate) fn corners_from_end(&self) -> &[Vec2] {
        &self.corners
    }

    #[inline]
    pub(crate) fn version(&self) -> u32 {
        self.version
    }

    #[inline]
    pub(crate) fn length_from(&self, position: Vec2) -> f32 {
        if self.is_empty() {
            0.0
        } else {
            position.distance(self.next) + self.beyond_next as f32 + self.unplanned
        }
    }

    /// The length up to the last corner.
    #[inline]
    pub(crate) fn planned_from(&self, position: Vec2) -> f32 {
        self.length_from(position) - self.unplanned
    }

    pub(crate) fn clear(&mut self) {
        self.corners.clear();
        self.version = self.version.wrapping_add(1);
        (self.beyond_next, self.unplanned, self.is_partial) = (0.0, 0.0, false);
    }

    /// Puts `corners` in place of the next `replaced` ones.
    pub(crate) fn splice(&mut self, replaced: usize, corners: impl Iterator<Item = Vec2>) {
        self.corners.truncate(self.corners.len().saturating_sub(replaced));
        self.corners.reserve(USUAL_CORNERS.saturating_sub(self.corners.len()));
        let kept = self.corners.len();
        self.corners.extend(corners);
        self.corners[kept..].reverse();
        self.measure();
    }

    /// Inserts `corner` as the next corner.
    pub(crate) fn lead_through(&mut self, corner: Vec2) {
        self.beyond_next += f64::from(corner.distance(self.next));
        self.corners.push(corner);
        self.next = corner;
        self.version = self.version.wrapping_add(1);
    }

    /// Goes on from the last corner to `end`.
    pub(crate) fn extend_to(&mut self, end: Vec2) {
        if self.end() != Some(end) {
            self.corners.insert(0, end);
            self.measure();
        }
    }

    /// Cuts out a spur: legs that go out and straight back. Its tip has `beyond` corners after it.
    pub(crate) fn cut_spur(&mut self, mut beyond: usize, radius: f32, cells: &Cells) {
        while let Some(&[after, tip, before]) =
            self.corners.get(beyond.wrapping_sub(1)..=beyond + 1)
        {
            let legs = [before, after].map(|end| (end - tip).try_normalize());
            let turns_back = legs[0].zip(legs[1]).is_none_or(|(out, back)| out.dot(back) > SPUR);
            if !turns_back || !cells.sees(before, after, grazing(radius, cells)) {
                break;
            }
            self.corners.remove(beyond);
            beyond -= usize::from(after.distance(tip) < before.distance(tip));
        }
        self.measure();
    }

    fn measure(&mut self) {
        self.next = self.corners.last().copied().unwrap_or_default();
        self.beyond_next =
            self.corners.windows(2).map(|leg| f64::from(leg[0].distance(leg[1]))).sum();
        self.version = self.version.wrapping_add(1);
    }

    /// Passes the next corner, unless that is the last. Returns whether a corner was passed.
    pub(crate) fn pass(&mut self) -> bool {
        let [.., after, next] = self.corners[..] else { return false };
        self.corners.pop();
        self.next = after;
        let left = self.beyond_next - f64::from(next.distance(after));
        self.beyond_next = if self.corners.len() == 1 { 0.0 } else { left };
        true
    }

    /// Walks `distance` along the route, around any number of corners, and returns the new position.
    #[inline]
    pub(crate) fn walk(
        &mut self,
        mut at: Vec2,
        mut distance: f32,
        radius: f32,
        cells: &Cells,
    ) -> Vec2 {
        loop {
            let (leg, length) = (self.next - at, self.next.distance(at));
            if length > distance {
                return cells.slide(at, leg * (distance / length), radius);
            }
            at = cells.slide(at, leg, radius);
            distance -= length;
            if at.distance(self.next) > ON_CORNER || !self.pass() {
                return at;
            }
        }
    }

    /// For a body that is off its line: passes each near corner that the body can see around.
    #[inline]
    pub(crate) fn turn_corners(&mut self, at: Vec2, radius: f32, is_detour: bool, cells: &Cells) {
        let range = if is_detour { DETOUR_TURNING_RANGE } else { TURNING_RANGE };
        while at.distance_squared(self.next) < range * range
            && let [.., after, next] = self.corners[..]
        {
            if at.distance(next) <= ON_CORNER {
                self.pass();
                continue;
            }
            let ahead = next.move_towards(after, ROUND_CORNER);
            if !cells.sees(at, ahead, cells.lattice.margin(radius).scaled(0.9)) {
                break;
            }
            // The body would lose its route at once if it headed for a corner that a wall hides.
            let aim = if can_head_for(at, after, radius, cells) { after } else { ahead };
            if cells.has_costs()
                && cells.cost_along(at, aim)
                    > cells.cost_along(at, next) + cells.cost_along(next, aim)
            {
                break;
            }
            self.pass();
            if aim != after {
                return self.lead_through(aim);
            }
        }
    }

    /// Passes a corner that a steered body has stepped over. Otherwise the body would oscillate there.
    #[inline]
    pub(crate) fn note_step(&mut self, [from, to]: [Vec2; 2], radius: f32, cells: &Cells) {
        if to.distance_squared(self.next) < BY_CORNER * BY_CORNER
            && (self.next - from).dot(self.next - to) < 0.0
            && let [.., after, next] = self.corners[..]
            && cells.sees(to, next.move_towards(after, ROUND_CORNER), grazing(radius, cells))
        {
            self.pass();
        }
    }

    /// The braking distance that a body may have left at the next corner, and still not swing wide.
    pub(crate) fn room_to_turn(&self, at: Vec2) -> f32 {
        let [.., after, next] = self.corners[..] else { return f32::INFINITY };
        let straightness = (next - at).normalize_or_zero().dot((after - next).normalize_or_zero());
        WIDEST_SWING / (1.0 - straightness).max(f32::EPSILON)
    }

    /// Whether a body that is off its line can still head for the next corner.
    pub(crate) fn is_in_sight(&self, at: Vec2, radius: f32, cells: &Cells) -> bool {
        can_head_for(at, self.next, radius, cells)
    }

    /// The point `distance` along the route, and the number of corners up to and including that point.
    pub(crate) fn point_ahead(&self, mut at: Vec2, mut distance: f32) -> (Vec2, usize) {
        for (passed, corner) in self.corners().enumerate() {
            if at.distance(corner) > distance {
                return (at.move_towards(corner, distance), passed);
            }
            distance -= at.distance(corner);
            at = corner;
        }
        (at, self.corners.len())
    }
}

/// The corners of `path` ahead of a body at `at`, which may have moved since the search began.
pub(crate) fn corners_ahead<'a>(
    mut path: &'a [Vec2],
    at: Vec2,
    radius: f32,
    cells: &Cells,
) -> &'a [Vec2] {
    while let &[from, next, after, ..] = path
        && (next - from).dot(at - next) > 0.0
        && cells.sees(at, after, grazing(radius, cells))
    {
        path = &path[1..];
    }
    &path[usize::from(path.len() > 1)..]
}

#[inline]
fn can_head_for(at: Vec2, corner: Vec2, radius: f32, cells: &Cells) -> bool {
    cells.sees(at, at.move_towards(corner, SIGHT_RANGE), grazing(radius, cells))
}

/// A round body slides past a wall that only its edge would meet.
pub(crate) fn grazing(radius: f32, cells: &Cells) -> Margin {
    Margin::for_radius(0.5 * cells.lattice.rim(radius))
}

/// A resumable check of a route against the current cells.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct PathValidation {
    /// How many legs, from the end, have been found clear.
    legs: usize,
    cost: f32,
}

impl PathValidation {
    /// Ready with the route's cost from `at`, or `None` if a wall blocks the route. `radius` is
    /// `None` for a route that goes from cell to cell.
    pub(crate) fn advance(
        &mut self,
        route: &Route,
        (at, radius): (Vec2, Option<f32>),
        cells: &Cells,
        budget: &mut Budget,
    ) -> Poll<Option<f32>> {
        while let Some(&to) = route.corners.get(self.legs) {
            ready!(budget.poll());
            self.legs += 1;
            let from = route.corners.get(self.legs).copied().unwrap_or(at);
            budget.spend(cells.sight_work(from, to));
            let is_clear = match (radius, [from, to].map(|point| cells.lattice.cell_at(point))) {
                (Some(radius), _) => cells.sees(from, to, grazing(radius, cells)),
                (None, [from, to]) => from == to || cells.can_step(from, to),
            };
            if !is_clear {
                return Poll::Ready(None);
            }
            self.cost += cells.cost_along(from, to);
        }
        Poll::Ready(Some(self.cost))
    }
}

pub(crate) fn length_of(corners: &[Vec2]) -> f32 {
    corners.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
}
