//! When an agent needs a new route.

use bevy::math::Vec2;

use super::{Agent, AgentState, Outcome, arrival::CLEARLY_LEFT};
use crate::{
    map::Link,
    path::{PathQuery, Purpose},
};

/// The goal may move by this share of the remaining distance before the route is planned again, but by no
/// more than a tile, which is too little to take it through a wall.
const DRIFT_SHARE: f32 = 0.1;
const LEAST_DRIFT: f32 = 1e-3;
/// A member of a horde plans this many tiles ahead, or as far as it walks in so many seconds.
const HORIZON: f32 = 24.0;
const HORIZON_SECONDS: f32 = 2.0;
/// A free agent enters a link from this near.
const BY_LINK: f32 = 0.3;

/// How the way goes on beyond a route that is only its head.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Continuation {
    /// The rest is to be planned soon.
    #[default]
    Unplanned,
    /// A flow field knows the rest, and is asked for more when the route runs low.
    FlowField,
    Link(Link),
}

/// What a route was planned for.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct PlanStamp {
    pub(crate) goal: Vec2,
    /// The map's revision. `None` if the index lagged, so that the plan may be wrong.
    pub(crate) revision: Option<u64>,
}

/// How far a map's edits have come.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Revisions {
    pub(crate) latest: u64,
    /// The latest that may have brought a goal into reach, which a wall or a cost does not.
    pub(crate) last_opening: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Repath {
    Keep,
    /// The map has changed, so the route has to be checked.
    Validate,
    /// The route has to be planned again, and serves meanwhile.
    Replan,
    /// The agent has no route that it can use.
    Urgent,
}

/// The edits that can matter to an agent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Interest {
    None,
    Openings,
    All,
}

/// `is_outdated` tells whether the goal has drifted from a stamp, or the route has run low.
#[inline(always)]
fn repath(
    stamp: Option<PlanStamp>,
    interest: Interest,
    map: Revisions,
    is_outdated: impl FnOnce(&PlanStamp) -> bool,
) -> Repath {
    match stamp {
        None => Repath::Urgent,
        Some(stamp) if is_outdated(&stamp) => Repath::Replan,
        Some(PlanStamp { revision, .. }) => match interest {
            Interest::All if revision != Some(map.latest) => Repath::Validate,
            Interest::Openings if revision < Some(map.last_opening) => Repath::Replan,
            _ => Repath::Keep,
        },
    }
}

impl Agent {
    #[inline(always)]
    pub(crate) fn repath(&self, map: Revisions) -> Repath {
        let interest = match self.state {
            AgentState::Following { .. } => Interest::All,
            AgentState::Waiting if self.is_safe() => return Repath::Keep,
            AgentState::Waiting => return Repath::Urgent,
            AgentState::Escaping { trapped_at } => {
                let needs_way = self.route.is_empty()
                    && trapped_at != Some(map.latest)
                    && !self.params.is_paused;
                return if needs_way { Repath::Urgent } else { Repath::Keep };
            }
            AgentState::Yielding(_) | AgentState::OnLink => return Repath::Keep,
            AgentState::Settled(rest) => match rest.outcome {
                // A wall may come between a chaser and its target.
                Outcome::Arrived if self.order.is_chase() => Interest::All,
                _ if self.order.is_home() || self.order.is_flight() => return Repath::Keep,
                Outcome::Cornered => return Repath::Keep,
                // A behavior that has found nowhere to go tries again by itself.
                Outcome::NearestReachable
                    if self.order.point == rest.anchor && self.stamp.is_none() =>
                {
                    return Repath::Keep;
                }
                Outcome::Arrived => Interest::None,
                Outcome::Queued | Outcome::NearestReachable => Interest::Openings,
            },
        };
        repath(self.stamp, interest, map, |stamp| self.has_drifted(stamp) || self.is_running_low())
    }

    pub(crate) fn stamp(&self) -> Option<PlanStamp> {
        self.stamp
    }

    #[inline]
    fn is_running_low(&self) -> bool {
        self.route.unplanned > 0.0
            && match self.continuation {
                Continuation::Unplanned => true,
                Continuation::FlowField => {
                    self.route.planned_from(self.motion.position) < self.horizon() / 3.0
                }
                Continuation::Link(_) => false,
            }
    }

    /// How far ahead a member of a horde plans.
    #[inline]
    pub(crate) fn horizon(&self) -> f32 {
        HORIZON.max(HORIZON_SECONDS * self.params.speed)
    }

    /// Whether the agent follows a flow field, with a route that is long enough, on a map that is as it was.
    pub(crate) fn has_route_to_spare(&self, now: PlanStamp) -> bool {
        self.continuation == Continuation::FlowField
            && self.route.unplanned > 0.0
            && !self.is_running_low()
            && self.stamp.is_some_and(|old| old.revision.is_some() && old.revision == now.revision)
    }

    /// The link that the route leads to.
    #[inline]
    pub(crate) fn link_ahead(&self) -> Option<Link> {
        // Nearly every route is whole, which is told without reading any more of the agent.
        match self.route.unplanned > 0.0 {
            true if let Continuation::Link(link) = self.continuation => Some(link),
            _ => None,
        }
    }

    /// The link that the agent has come to, and is to be taken over.
    #[inline]
    pub(crate) fn link_at_hand(&self) -> Option<Link> {
        self.link_ahead().filter(|_| {
            let range = if self.is_tile_locked() { 1e-3 } else { BY_LINK };
            // A crossing is the end of a turn-based agent's step.
            let is_its_turn = self.motion.turns.is_none() || self.motion.turns_taken > 0;
            let may_go = self.stamp.is_some() && self.params.top_speed() > 0.0 && is_its_turn;
            may_go && self.route.planned_from(self.motion.position) < range
        })
    }

    /// Whether the goal has moved so far from where it was planned for that this matters.
    #[inline]
    pub(crate) fn has_drifted(&self, stamp: &PlanStamp) -> bool {
        let drift = stamp.goal.distance_squared(self.order.point);
        drift > LEAST_DRIFT * LEAST_DRIFT && {
            let allowed = match self.state {
                AgentState::Settled(_) if self.order.is_chase() => CLEARLY_LEFT,
                AgentState::Following { detour_until: Some(_) } => {
                    self.remaining_distance().max(1.0)
                }
                _ => (DRIFT_SHARE * self.remaining_distance()).clamp(LEAST_DRIFT, 1.0),
            };
            drift > allowed * allowed
        }
    }

    /// A query for a path from the agent to its goal.
    pub(crate) fn query(&self, purpose: Purpose) -> PathQuery {
        let (start, goal, is_stepped) =
            (self.path_start(), self.order.point, self.is_tile_locked());
        PathQuery {
            start,
            goal,
            margin: self.margin(),
            purpose,
            is_stepped,
            ..PathQuery::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAP: Revisions = Revisions { latest: 9, last_opening: 5 };

    fn decide(revision: Option<u64>, interest: Interest) -> Repath {
        repath(Some(PlanStamp { goal: Vec2::ZERO, revision }), interest, MAP, |_| false)
    }

    #[test]
    fn a_missing_plan_is_urgent_and_an_outdated_one_is_not() {
        assert_eq!(repath(None, Interest::None, MAP, |_| false), Repath::Urgent);
        assert_eq!(
            repath(Some(PlanStamp::default()), Interest::None, MAP, |_| true),
            Repath::Replan
        );
    }

    #[test]
    fn a_route_is_checked_after_any_edit() {
        assert_eq!(decide(Some(9), Interest::All), Repath::Keep);
        assert_eq!(decide(Some(8), Interest::All), Repath::Validate);
    }

    #[test]
    fn a_blocked_agent_plans_again_only_for_an_opening_or_an_unsure_plan() {
        assert_eq!(decide(Some(5), Interest::Openings), Repath::Keep);
        assert_eq!(decide(Some(4), Interest::Openings), Repath::Replan);
        assert_eq!(decide(None, Interest::Openings), Repath::Replan);
    }
}
