//! When an agent has come to rest, and when it has to leave that place again.
//!
//! A goal is a region: the end of the route, any place that touches a target, or any place that is far
//! from a threat. Where others fill the region, a place in the crowd next to them stands in for it.

use bevy::math::{IVec2, Vec2};

use super::{
    Agent, AgentState, Continuation, Goal, GoalClusters, Hindrance, StepReport, Visit, WayAhead,
};
use crate::map::{Cells, Margin, Shape};

/// A caught target has left once it is this much beyond the stopping distance.
pub(super) const CLEARLY_LEFT: f32 = 0.5;
/// Two small bodies that touch are nearer than this. A farther target is measured along the route.
const TOUCHING_RANGE: f32 = 1.5;
/// A chaser that bodies hold up has caught its target from this much farther.
const NEARLY_CAUGHT: f32 = 0.15;
/// An agent flees this much farther than is safe, or it would stop and start in every step.
const CLEARLY_SAFE: f32 = 0.5;
/// How far an agent can be moved and still be at its own place, or at its place in a crowd.
const AT_PLACE: f32 = 0.3;
const IN_CROWD: f32 = 1.0;
/// An agent that has been nudged by less than this does not step back.
const SLACK: f32 = 0.02;
/// Seconds of standing after which an agent has got as near as the others let it: at all, at the end of a
/// file of them, and in a doorway, where it would shut out those behind it.
const WEDGED: f32 = 0.25;
const WEDGED_IN_FILE: f32 = 1.0;
const WEDGED_IN_DOORWAY: f32 = 8.0;
/// Seconds after which the detours of a chaser have found no free side of its target.
const NO_FREE_SIDE: f32 = 2.5;
/// Seconds of sliding round a crowd with no gain that count as being wedged.
const SLIDING: f32 = 6.0;
/// No body is so wide that it could have arrived alone with this much of its route left.
const FAR: f32 = 8.0;
/// A cluster with a smaller radius plugs no doorway.
const SMALL_CLUSTER: f32 = 1.5;
const WIDEST_DOORWAY: i32 = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outcome {
    Arrived,
    /// Bodies keep the agent from a goal that it has to touch, or to go back to.
    Queued,
    /// The goal can't be reached, and no place nearer it can.
    NearestReachable,
    /// The agent flees, and can get no farther.
    Cornered,
}

/// Where and why an agent has settled.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Rest {
    pub(crate) outcome: Outcome,
    /// Where the agent stood then.
    pub(crate) anchor: Vec2,
    /// Where its route ended.
    pub(super) end: Vec2,
    /// If bodies kept it from there, the direction in which they stand.
    pub(crate) heading: Option<Vec2>,
    /// The agent closes up once the way there is less closed than this.
    pub(super) stays_while: WayAhead,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Departure {
    /// Others have moved the agent, or have left room nearer the goal.
    Displaced,
    /// The target or the threat has moved. Or, with no order, a wall or an overlap has moved the agent.
    NewStart,
}

/// How an agent stands to the end of its route.
#[derive(Debug, Clone, Copy, Default)]
struct Approach {
    goal: Goal,
    visit: Visit,
    is_partial: bool,
    remaining: f32,
    /// The remaining distance at which the route has ended.
    tolerance: f32,
    packing_radius: f32,
    /// The radius of the cluster at the goal, if a member of that stands right ahead.
    cluster_radius: Option<f32>,
    /// Whether the agent's body is over its goal, if not quite centred on it.
    is_nearly_there: bool,
    hindrance: Option<Hindrance>,
    stalled: f32,
    held: f32,
}

/// The outcome of a route that ends here, and whether bodies keep the agent from its very end.
#[inline(always)]
fn arrival(
    approach: Approach,
    has_doorway_ahead: impl FnOnce() -> bool,
) -> Option<(Outcome, bool)> {
    let is_at_end = approach.remaining <= approach.tolerance;
    if !(is_at_end || is_crowded_out(approach, has_doorway_ahead)) {
        return None;
    }
    let outcome = match approach.goal {
        _ if approach.is_partial => Outcome::NearestReachable,
        Goal::Refuge { .. } if is_at_end => Outcome::Cornered,
        Goal::Refuge { .. } | Goal::Target(_) if !is_at_end => Outcome::Queued,
        _ => Outcome::Arrived,
    };
    Some((outcome, !is_at_end))
}

#[inline(always)]
fn is_crowded_out(approach: Approach, has_doorway_ahead: impl FnOnce() -> bool) -> bool {
    let Approach { remaining, packing_radius, stalled, held, .. } = approach;
    let is_chase = matches!(approach.goal, Goal::Target(_));
    let Some(radius) = approach.cluster_radius else {
        let is_near = if approach.is_partial {
            remaining < IN_CROWD
        } else {
            approach.is_nearly_there && !is_chase
        };
        return is_near && approach.hindrance.is_some() && stalled > WEDGED_IN_FILE;
    };
    // Agents that stopped wherever they met the cluster would form a long tail.
    let is_inside = remaining < radius + packing_radius;
    let is_wedged = match approach.hindrance {
        Some(Hindrance::Immovable) if is_chase => held > NO_FREE_SIDE,
        _ => stalled > WEDGED || held > WEDGED_IN_FILE,
    };
    let would_stop = match (is_inside, approach.visit != Visit::First) {
        // A chaser first gets as near as it can, since it may yet touch its target.
        (true, _) => !is_chase || is_wedged,
        (false, true) => is_wedged,
        (false, false) => stalled > WEDGED_IN_FILE && !is_chase || held > SLIDING,
    };
    would_stop
        && (is_chase
            || radius < SMALL_CLUSTER
            || held > WEDGED_IN_DOORWAY && stalled > WEDGED_IN_FILE
            || !has_doorway_ahead())
}

/// Whether an agent at `position` has to leave its place. `is_calm` if nobody has just pushed it.
fn is_displaced(
    rest: &Rest,
    position: Vec2,
    slack: f32,
    is_calm: bool,
    is_way_closed: bool,
) -> bool {
    let moved = position.distance(rest.anchor);

    match rest.heading {
        Some(_) if is_way_closed => moved > IN_CROWD,
        Some(_) => moved > AT_PLACE || is_calm && position.distance(rest.end) > slack,
        None => moved > AT_PLACE || is_calm && moved > slack,
    }
}

impl Agent {
    /// Whether an agent that follows a route is to settle, and whether that is in a crowd.
    #[inline(always)]
    pub(super) fn arrival(
        &self,
        report: &StepReport,
        cluster_radius: f32,
        cells: &Cells,
    ) -> Option<(Outcome, bool)> {
        let is_far = self.order.goal == Goal::Place
            && !report.meets_cluster
            && self.monitor.remaining() > FAR;
        if is_far || report.is_mid_step {
            return None;
        }
        let is_in_region = self.is_in_region(cells);
        if is_in_region && (self.order.is_chase() || self.is_clearly_safe()) {
            return Some((Outcome::Arrived, false));
        }
        let approach =
            self.approach(report.meets_cluster.then_some(cluster_radius), report.hindrance);
        let (outcome, is_in_crowd) = arrival(approach, || self.has_doorway_ahead(cells))?;
        let stamp = self.stamp?;
        let is_whole = self.route.unplanned == 0.0
            || is_in_crowd && self.continuation == Continuation::FlowField;
        let is_sure = is_whole
            && (stamp.revision.is_some() || !self.route.is_partial)
            && (is_in_crowd || !self.has_drifted(&stamp));
        let outcome = if is_in_region { Outcome::Arrived } else { outcome };
        is_sure.then_some((outcome, is_in_crowd))
    }

    /// Whether the agent goes back to its place, and is within its cluster already. Others stop at it then,
    /// or a cluster whose members had all been nudged would have no member left to gather round.
    #[inline]
    pub(crate) fn is_back_in_cluster(&self, clusters: &GoalClusters) -> bool {
        self.visit != Visit::First
            && self.is_following()
            && self.remaining_distance() < clusters.radius(self.key)
    }

    /// Whether the agent will stop behind a settled agent with its goal, and so must not push that one.
    pub(crate) fn would_join_cluster(&self, radius: f32, cells: &Cells) -> bool {
        let approach = self.approach(Some(radius), Some(Hindrance::Fellow));
        let stalled = if approach.visit != Visit::First {
            approach.stalled.max(WEDGED_IN_FILE)
        } else {
            approach.stalled
        };
        self.order.is_chase()
            || is_crowded_out(Approach { stalled, ..approach }, || self.has_doorway_ahead(cells))
    }

    #[inline(always)]
    fn approach(&self, cluster_radius: Option<f32>, hindrance: Option<Hindrance>) -> Approach {
        Approach {
            goal: self.order.goal,
            visit: self.visit,
            is_partial: self.route.is_partial,
            remaining: self.remaining_distance(),
            tolerance: self.params.tolerance(),
            packing_radius: self.packing_radius(),
            cluster_radius,
            is_nearly_there: hindrance.is_some() && self.is_nearly_at_goal(),
            hindrance,
            stalled: self.monitor.stalled(),
            held: self.monitor.held(),
        }
    }

    /// A wide body is there once it covers the goal's tile.
    #[inline]
    pub(super) fn is_nearly_at_goal(&self) -> bool {
        let (remaining, tile) =
            (self.remaining_distance(), self.lattice.shape().tile_at(self.order.point));
        remaining < AT_PLACE.min(self.packing_radius())
            || remaining < 2.0 * self.lattice.core() && self.lattice.covers(self.cell(), tile)
    }

    /// Whether one step would put a wide tile-locked body over its target.
    fn is_next_to_target(&self, cells: &Cells) -> bool {
        let tile = self.lattice.shape().tile_at(self.order.point);
        self.is_tile_locked()
            && self.lattice.is_wide()
            && cells.exits(self.cell()).any(|cell| self.lattice.covers(cell, tile))
    }

    /// Whether the agent's place satisfies its goal, whatever its route. At a wall's corner a chaser can
    /// touch its target, though its own way there is longer.
    #[inline(always)]
    pub(super) fn is_in_region(&self, cells: &Cells) -> bool {
        let position = self.motion.position;
        match self.order.goal {
            Goal::Home | Goal::Place => false,
            Goal::Refuge { .. } => self.order.goal.is_safe_at(position, 0.0),
            Goal::Target(_) => {
                let slack = if self.monitor.is_held_up() || self.monitor.stalled() > WEDGED {
                    NEARLY_CAUGHT
                } else {
                    0.0
                };
                let is_touching = self.range_to(self.order.point)
                    <= (self.order.stopping_distance + slack).min(self.touching_range())
                    && cells.sees(
                        position,
                        cells.footing_on(self.order.point),
                        Margin::for_radius(0.0),
                    );
                self.order.elsewhere.is_none() && (is_touching || self.is_next_to_target(cells))
            }
        }
    }

    /// Whether the agent flees, and has come so far that it stops.
    #[inline]
    pub(crate) fn is_clearly_safe(&self) -> bool {
        self.order.is_flight() && self.order.goal.is_safe_at(self.path_start(), CLEARLY_SAFE)
    }

    /// Whether the agent flees, and stands far enough from its threat to need no route.
    pub(crate) fn is_safe(&self) -> bool {
        !self.is_following() && self.order.goal.is_safe_at(self.motion.position, 0.0)
    }

    #[inline]
    pub(crate) fn touching_range(&self) -> f32 {
        TOUCHING_RANGE + self.lattice.core()
    }

    /// Why a settled agent has to leave, if it has to.
    #[inline]
    pub(super) fn departure(
        &self,
        rest: &Rest,
        report: &StepReport,
        cells: &Cells,
    ) -> Option<Departure> {
        let position = self.motion.position;
        let has_left = match (self.order.goal, rest.outcome) {
            (_, Outcome::Cornered) => false,
            (Goal::Refuge { .. }, Outcome::Arrived) => !self.is_in_region(cells),
            (Goal::Target(_), Outcome::Arrived) => {
                let reach = self.order.stopping_distance.max(self.shortfall) + CLEARLY_LEFT;
                // The route ended where the agent's own body fits, which may be short of a target by a wall.
                self.range_to(self.order.point) > reach
                    && (self.is_tile_locked()
                        || position.distance(rest.anchor) > AT_PLACE
                        || self.range_to(cells.clear_of_walls(self.order.point, self.margin()))
                            > reach)
                    && !self.is_next_to_target(cells)
                    || self.order.elsewhere.is_some()
            }
            (Goal::Home, Outcome::Arrived)
                if position != rest.anchor
                    && !self.monitor.lingers()
                    && self.is_adrift(rest, report) =>
            {
                return Some(Departure::NewStart);
            }
            _ => {
                let slack = if self.visit.may_push() {
                    SLACK.max(2.0 * self.params.tolerance())
                } else {
                    AT_PLACE
                };

                let is_away = is_displaced(
                    rest,
                    position,
                    slack,
                    !self.monitor.lingers(),
                    report.way_ahead >= rest.stays_while,
                ) || self.is_pushed_into_doorway(rest, cells);
                return is_away.then_some(Departure::Displaced);
            }
        };
        let was_pushed =
            position.distance(rest.anchor) > 0.5 * CLEARLY_LEFT || self.monitor.lingers();
        has_left.then_some(if was_pushed { Departure::Displaced } else { Departure::NewStart })
    }

    /// Whether this step alone has moved an idle agent off its home, by parting it from a body or a wall.
    fn is_adrift(&self, rest: &Rest, report: &StepReport) -> bool {
        let before = self.motion.position - self.motion.velocity * report.seconds;
        !(self.is_tile_locked() || self.params.is_driven)
            && before.distance(rest.anchor) < 0.1 * SLACK
    }

    /// Whether a settled agent stays, given the whole route that has just been planned for it.
    pub(super) fn is_content(&self, rest: &Rest, cells: &Cells) -> bool {
        match rest.outcome {
            Outcome::NearestReachable => {
                self.route.is_partial && self.route.end() == Some(rest.end)
            }
            _ if self.route.is_partial => self.is_in_region(cells),
            Outcome::Arrived if self.order.is_chase() => {
                self.route.length_from(self.motion.position) < self.stops_short_by() + CLEARLY_LEFT
                    || self.is_in_region(cells)
            }
            Outcome::Arrived => self.route.end() == Some(rest.end),
            Outcome::Queued | Outcome::Cornered => false,
        }
    }

    /// Whether the route, or the place where the agent has settled, is short of a goal that it can't reach.
    #[inline]
    pub(crate) fn is_out_of_reach(&self) -> bool {
        match self.state {
            AgentState::Settled(rest) => rest.outcome == Outcome::NearestReachable,
            _ => self.route.is_partial,
        }
    }

    /// How far `point` is for the sake of catching it. A wide tile-locked body on squares is a square.
    #[inline]
    fn range_to(&self, point: Vec2) -> f32 {
        let is_square = self.is_tile_locked()
            && self.lattice.is_wide()
            && self.lattice.shape() == Shape::Square;
        let offset = point - self.motion.position;
        if is_square { offset.abs().max_element() } else { offset.length() }
    }

    fn is_pushed_into_doorway(&self, rest: &Rest, cells: &Cells) -> bool {
        let [cell, anchor] = [self.cell(), self.lattice.cell_at(rest.anchor)];
        cell != anchor && 2 * width_at(cell, cells) <= width_at(anchor, cells)
    }

    /// Whether the route passes a place that is at most half as wide as the floor round its end.
    #[inline(never)]
    pub(crate) fn has_doorway_ahead(&self, cells: &Cells) -> bool {
        let width_at = |point| width_at(self.lattice.cell_at(point), cells);
        let (start, room) = (self.path_start(), self.route.end().map_or(0, width_at));
        let tiles = 0..self.route.length_from(start).min(64.0) as u32;
        tiles
            .map(|tiles| self.route.point_ahead(start, tiles as f32).0)
            .any(|point| 2 * width_at(point) <= room)
    }
}

/// The shortest line of floor through `cell`, from wall to wall.
fn width_at(cell: IVec2, cells: &Cells) -> i32 {
    let run = |step: IVec2| {
        (1..=2 * WIDEST_DOORWAY).take_while(|&tiles| cells.is_floor(cell + tiles * step)).count()
            as i32
    };
    let edges = cells.lattice.shape().edges();
    edges[..edges.len() / 2]
        .iter()
        .map(|&step| 1 + run(step) + run(-step))
        .fold(2 * WIDEST_DOORWAY, i32::min)
}

#[cfg(test)]
mod tests {
    use super::*;

    const WALKING: Approach = Approach {
        goal: Goal::Place,
        visit: Visit::First,
        is_partial: false,
        remaining: 3.0,
        tolerance: 0.002,
        packing_radius: 0.3,
        cluster_radius: None,
        is_nearly_there: false,
        hindrance: None,
        stalled: 0.0,
        held: 0.0,
    };

    #[test]
    fn the_end_of_a_route_is_an_arrival_only_if_it_is_the_goal() {
        let at_end = Approach { remaining: 0.0, ..WALKING };
        assert_eq!(arrival(WALKING, || false), None);
        assert_eq!(arrival(at_end, || false), Some((Outcome::Arrived, false)));
        let partial = Approach { is_partial: true, ..at_end };
        assert_eq!(arrival(partial, || false), Some((Outcome::NearestReachable, false)));
    }

    #[test]
    fn a_stranger_in_the_way_is_never_an_arrival() {
        assert_eq!(
            arrival(
                Approach {
                    hindrance: Some(Hindrance::Settled),
                    stalled: 60.0,
                    held: 60.0,
                    ..WALKING
                },
                || false
            ),
            None
        );
    }

    #[test]
    fn a_cluster_is_joined_within_its_radius_and_not_in_a_doorway() {
        let meeting = |radius| Approach { cluster_radius: Some(radius), ..WALKING };
        assert_eq!(arrival(meeting(2.0), || false), None);
        assert_eq!(arrival(meeting(4.0), || false), Some((Outcome::Arrived, true)));
        assert_eq!(arrival(meeting(4.0), || true), None);
        let room_is_full = Approach { held: 9.0, stalled: 2.0, ..meeting(4.0) };
        assert_eq!(arrival(room_is_full, || true), Some((Outcome::Arrived, true)));
    }

    #[test]
    fn a_chaser_behind_others_queues_and_has_not_arrived() {
        let chaser =
            Approach { goal: Goal::Target(1), cluster_radius: Some(4.0), stalled: 0.5, ..WALKING };
        assert_eq!(arrival(chaser, || false), Some((Outcome::Queued, true)));
    }

    #[test]
    fn a_place_in_a_crowd_holds_only_while_the_way_ahead_is_closed() {
        let rest = Rest {
            outcome: Outcome::Arrived,
            anchor: Vec2::ZERO,
            end: 3.0 * Vec2::X,
            heading: Some(Vec2::X),
            stays_while: WayAhead::Taken,
        };
        assert!(!is_displaced(&rest, 0.5 * Vec2::Y, SLACK, true, true));
        assert!(is_displaced(&rest, Vec2::ZERO, SLACK, true, false));
        assert!(is_displaced(&Rest { heading: None, ..rest }, 0.5 * Vec2::Y, SLACK, false, true));
    }
}
