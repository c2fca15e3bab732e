//! When an agent needs the planner.

use bevy::math::Vec2;

use super::{
    Goal,
    queue::Lane,
    setbacks::Setbacks,
    walker::{CLEARLY_LEFT, Phase, Walker},
};
use crate::{
    map::{Cells, Link},
    path::{PathQuery, Purpose},
};

/// The goal may move by this share of the way left before the route is planned again, but by no more
/// than a tile, which is too little to take it through a wall.
const DRIFT_SHARE: f32 = 0.1;
const LEAST_DRIFT: f32 = 1e-3;
/// A chaser this near its target's last place follows it by sight, without the planner.
const PURSUIT_RANGE: f32 = 3.0;

/// One of a horde plans this many tiles ahead, or as far as it walks in so many seconds.
const REACH: f32 = 24.0;
const REACH_SECONDS: f32 = 2.0;
/// A free agent enters a link from this near.
const BY_LINK: f32 = 0.3;

/// How the way goes on beyond a route that is only its head.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Onward {
    /// The rest is to be planned soon.
    #[default]
    Unplanned,
    /// A shared search knows the rest, and is asked for more when the route runs low.
    Horde,
    Link(Link),
}

/// What a route was planned for.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Basis {
    pub(super) goal: Vec2,
    /// The map's revision. `None` if its index lagged, so the plan may be wrong.
    pub(super) revision: Option<u64>,
}

impl Walker {
    /// Whether it needs the planner, on a map at `revision`, and how badly.
    #[inline]
    pub(super) fn need(&self, revision: u64) -> Option<Lane> {
        if self.waits_for_choice() {
            return Some(Lane::Urgent);
        }
        let cares_for_map = match self.phase {
            Phase::Escaping => {
                let is_said = self.told.is_some() || self.order.goal == Goal::Home;
                let has_no_exit =
                    is_said && self.basis.is_some_and(|basis| basis.revision == Some(revision));
                let can_go = !has_no_exit && !self.traits.is_paused;
                return (self.route.is_empty() && can_go).then_some(Lane::Urgent);
            }
            Phase::Aside(_) => return None,
            Phase::Resting { .. } if self.order.goal == Goal::Home => return None,
            Phase::Resting { .. } => self.order.is_chase() || self.route.is_partial,
            Phase::Walking if self.route.is_empty() => return Some(Lane::Urgent),
            Phase::Walking if self.route.unplanned > 0.0 && self.needs_more() => {
                return Some(Lane::Routine);
            }
            Phase::Walking => true,
        };
        let Some(basis) = &self.basis else { return Some(Lane::Urgent) };
        (cares_for_map && basis.revision != Some(revision) || self.has_drifted(basis))
            .then_some(Lane::Routine)
    }

    #[inline]
    fn needs_more(&self) -> bool {
        match self.onward {
            Onward::Unplanned => true,
            Onward::Horde => self.route.planned_from(self.position) < self.reach() / 3.0,
            Onward::Link(_) => false,
        }
    }

    #[inline]
    pub(super) fn reach(&self) -> f32 {
        REACH.max(REACH_SECONDS * self.traits.speed)
    }

    /// Whether it is one of a horde, with a route that is long enough, on a map that is as it was.
    pub(super) fn has_head_to_spare(&self, now: Basis) -> bool {
        self.onward == Onward::Horde
            && self.route.unplanned > 0.0
            && self.is_under_way()
            && !self.needs_more()
            && self.basis.is_some_and(|old| old.revision.is_some() && old.revision == now.revision)
    }

    /// The link that its route leads to.
    #[inline]
    pub(crate) fn link_ahead(&self) -> Option<Link> {
        // Nearly every route is whole, which is told without reading any more of the agent.
        if self.route.unplanned > 0.0
            && let Onward::Link(link) = self.onward
        {
            Some(link)
        } else {
            None
        }
    }

    /// The link that it has come to, and is to be taken over.
    #[inline]
    pub(crate) fn link_at_hand(&self) -> Option<Link> {
        let range = if self.is_tile_locked() { 1e-3 } else { BY_LINK };
        // A crossing is the end of a turn-based agent's step.
        let is_its_turn = || self.turns.is_none() || self.turns_taken > 0;
        let may_go = || {
            self.is_under_way()
                && self.basis.is_some()
                && self.traits.top_speed() > 0.0
                && is_its_turn()
        };
        self.link_ahead().filter(|_| may_go() && self.route.planned_from(self.position) < range)
    }

    /// Where its goal was when its route was planned.
    #[inline]
    pub(crate) fn aim(&self) -> Option<Vec2> {
        self.basis.filter(|_| self.order.goal != Goal::Home).map(|basis| basis.goal)
    }

    #[inline]
    pub(super) fn has_drifted(&self, basis: &Basis) -> bool {
        let drift = basis.goal.distance_squared(self.order.point);
        drift > LEAST_DRIFT * LEAST_DRIFT && {
            let allowed = match self.phase {
                Phase::Resting { .. } if self.order.is_chase() => CLEARLY_LEFT,
                _ if self.detour_ends_at.is_some() => self.way_left().max(1.0),
                _ => (DRIFT_SHARE * self.way_left()).clamp(LEAST_DRIFT, 1.0),
            };
            drift > allowed * allowed
        }
    }

    /// A trip from where it is to its goal.
    pub(super) fn ask(&self, purpose: Purpose) -> PathQuery {
        let (start, goal, is_stepped) = (self.footing(), self.order.point, self.is_tile_locked());
        PathQuery {
            start,
            goal,
            margin: self.margin(),
            purpose,
            is_stepped,
            ..PathQuery::default()
        }
    }

    pub(super) fn move_goal(&mut self, point: Vec2, cells: &Cells) {
        if self.lattice.cell_at(point) != self.lattice.cell_at(self.order.point) {
            (self.setbacks, self.was_displaced) = (Setbacks::default(), false);
        }
        self.order.point = point;
        self.update_key();
        let margin = self.margin();
        if let (Some(basis), [end]) = (&mut self.basis, self.route.corners_from_end())
            && self.phase == Phase::Walking
            && !self.route.is_partial
            && self.order.elsewhere.is_none()
            && self.route.unplanned == 0.0
            && self.traits.neighbours.is_none()
            && basis.goal.distance(point) < 1.0
            && end.distance(self.position) < PURSUIT_RANGE
            && cells.is_floor_at(point)
        {
            let end = cells.clear_of_walls(point, margin);
            if cells.sees(self.position, end, margin.scaled(0.9)) {
                basis.goal = point;
                self.follow(1, &[end]);
            }
        }
    }
}
