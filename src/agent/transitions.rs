//! The bookkeeping of the transitions in [`Agent::apply`]. Each function returns the next state, if there
//! is one, and none sets it.

use bevy::math::Vec2;

use super::{
    Agent, AgentParams, AgentState, Goal, Hindrance, Order, Outcome, PlanResult, StepReport, Visit,
    WayAhead,
    arrival::Rest,
    escalation::{Remedy, escalate},
};
use crate::{
    crowd::Swerve,
    map::{Cells, ClassId, Lattice},
    path::{corners_ahead, length_of},
};

/// A route still serves a new goal within this many tiles of the old, or this share of its length.
const SAME_GOAL: f32 = 1.0;
const SAME_GOAL_SHARE: f32 = 0.1;
/// An agent this near its goal goes straight there if it can, without the planner.
const DIRECT_RANGE: f32 = 3.0;
/// The share of a detour that an agent keeps to, though its target moves or a way opens.
const COMMITMENT: f32 = 0.75;
/// Beside a greater cost single steps would be lost in rounding, so the plain distance stands in for it.
const MAX_COST_BEYOND: f32 = 16_000.0;

const FOLLOWING: AgentState = AgentState::Following { detour_until: None };

impl Agent {
    /// Drops the route for a state that has none.
    pub(super) fn stand(&mut self, state: AgentState) -> AgentState {
        self.route.clear();
        self.stamp = None;
        self.cancel_plan();
        state
    }

    fn cancel_plan(&mut self) {
        self.generation = self.generation.wrapping_add(1);
    }

    /// Sets about the order anew from where the agent stands. With no order, that becomes its home.
    pub(super) fn start_afresh(&mut self) -> AgentState {
        self.visit = Visit::First;
        self.monitor.restart();
        if self.order.is_home() {
            self.order.point = self.path_start();
            self.stand(AgentState::Waiting);
            return self.settle(Outcome::Arrived, None);
        }
        self.stand(AgentState::Waiting)
    }

    /// `way_ahead` is `Some` if bodies keep the agent from the very end of its route.
    pub(super) fn settle(&mut self, outcome: Outcome, way_ahead: Option<WayAhead>) -> AgentState {
        let anchor = self.path_start();
        let heading = way_ahead.map(|_| (self.route.next() - anchor).normalize_or_zero());
        let end = if self.route.unplanned > 0.0 {
            self.order.point
        } else {
            self.route.end().unwrap_or(anchor)
        };
        // A body that only passes is a reason to wait, but no crowd to have arrived in.
        let needs_cluster = outcome == Outcome::Arrived && !self.is_nearly_at_goal();
        let enough = if needs_cluster { WayAhead::Taken } else { WayAhead::Crossed };
        let stays_while = way_ahead.map_or(WayAhead::Open, |way| way.min(enough));
        let rest = Rest { outcome, anchor, end, heading, stays_while };
        self.has_arrived |= outcome == Outcome::Arrived && self.order.goal == Goal::Place;
        self.motion.swerve = Swerve::default();
        self.monitor.restart();
        self.route.clear();
        self.cancel_plan();
        AgentState::Settled(rest)
    }

    /// Leaves a place that others have moved the agent off.
    pub(super) fn go_back(&mut self, rest: &Rest, cells: &Cells) -> AgentState {
        self.visit = self.visit.again();
        let is_stale = match self.order.goal {
            Goal::Home => false,
            Goal::Place => rest.outcome == Outcome::Queued,
            Goal::Target(_) => rest.heading.is_none(),
            Goal::Refuge { .. } => true,
        };
        if is_stale || !self.can_go_straight(rest.end, cells) {
            return self.stand(AgentState::Waiting);
        }
        self.follow(usize::MAX, &[rest.end]);
        self.route.is_partial = rest.outcome == Outcome::NearestReachable;
        self.motion.is_off_line = true;
        FOLLOWING
    }

    pub(super) fn take_order(&mut self, order: Order, cells: &Cells) -> Option<AgentState> {
        let order = self.on_own_lattice(order);
        // The same goal may be given in every frame. Neither the plans nor the waiting start over then.
        let goes_on =
            self.is_same_goal(&order) && !self.has_arrived && !self.is_settled_as(Outcome::Arrived);
        if goes_on { self.move_goal(order, cells) } else { self.begin_order(order) }
    }

    pub(super) fn begin_order(&mut self, order: Order) -> Option<AgentState> {
        (self.has_arrived, self.visit) = (false, Visit::First);
        self.latch.reset();
        self.monitor.restart();
        self.change_goal(self.on_own_lattice(order))
    }

    pub(super) fn move_goal(&mut self, order: Order, cells: &Cells) -> Option<AgentState> {
        let order = self.on_own_lattice(order);
        if !self.is_same_goal(&order) {
            // An agent that has just taken stairs only sees its goal from another world.
            if !(self.is_waiting() && self.order.elsewhere.or(order.elsewhere).is_some()) {
                self.monitor.restart();
            }
            return self.change_goal(order);
        }
        self.order = order;
        let is_in_pursuit = self.is_following()
            && self.route.corners_from_end().len() == 1
            && !(self.route.is_partial || self.is_tile_locked())
            && self.route.unplanned == 0.0
            && order.elsewhere.is_none()
            && self.stamp.is_some_and(|stamp| {
                stamp.goal != order.point && stamp.goal.distance(order.point) < SAME_GOAL
            })
            && cells.is_floor_at(order.point);
        if is_in_pursuit
            && let end = cells.clear_of_walls(order.point, self.margin())
            && self.can_go_straight(end, cells)
        {
            let before = self.remaining_distance();
            self.stamp.iter_mut().for_each(|stamp| stamp.goal = order.point);
            self.follow(1, &[end]);
            self.monitor.rebase(self.remaining_distance() - before);
        }
        Some(self.state)
    }

    fn change_goal(&mut self, order: Order) -> Option<AgentState> {
        let old = std::mem::replace(&mut self.order, order);
        if self.is_escaping() {
            return None;
        }
        if order.is_home() {
            return Some(self.start_afresh());
        }
        // A fleeing agent that was pushed out of safety is still only going back.
        if !(old.is_flight() && order.is_flight()) {
            self.visit = Visit::First;
        }
        if !old.is_searched_like(&order) {
            self.cancel_plan();
        }
        self.route.clear();
        self.stamp = None;
        Some(AgentState::Waiting)
    }

    /// Whether the route, or the place where the agent has settled, serves `order` until it is replanned.
    fn is_same_goal(&self, order: &Order) -> bool {
        let planned_for = self.stamp.map_or(self.order.point, |stamp| stamp.goal);
        let is_near = planned_for.distance(order.point)
            < SAME_GOAL.max(SAME_GOAL_SHARE * self.remaining_distance());
        let has_no_goal =
            self.is_settled() && self.stamp.is_none() && order.point != self.order.point;
        self.order.goal.is_like(order.goal)
            && self.order.is_searched_like(order)
            && !(order.is_home() || has_no_goal)
            && (is_near || order.is_chase())
    }

    /// A tile-locked agent goes to the centre of the goal's tile.
    fn on_own_lattice(&self, order: Order) -> Order {
        let shape = self.lattice.shape();
        let is_snapped =
            self.is_tile_locked() && matches!(order.goal, Goal::Place | Goal::Target(_));
        Order {
            point: if is_snapped { shape.centre(shape.tile_at(order.point)) } else { order.point },
            ..order
        }
    }

    pub(super) fn take_params(
        &mut self,
        params: AgentParams,
        class: ClassId,
        lattice: Lattice,
    ) -> Option<AgentState> {
        let old = std::mem::replace(&mut self.params, params);
        let is_new_body =
            (old.neighbours, old.groups, self.class) != (params.neighbours, params.groups, class);
        let is_off_goal = self.order.goal == Goal::Place && self.lattice != lattice;
        (self.class, self.lattice) = (class, lattice);
        self.order = self.on_own_lattice(self.order);
        self.motion.pace = self.motion.velocity.length().min(self.motion.pace.max(old.speed));
        match self.state {
            AgentState::Escaping { .. } => {
                is_new_body.then(|| self.stand(AgentState::Escaping { trapped_at: None }))
            }
            // The next plan tells whether the new body can get nearer.
            AgentState::Settled(_) if !(self.order.is_home() || is_off_goal) => {
                if is_new_body {
                    self.stamp = None;
                    self.cancel_plan();
                }
                None
            }
            _ if is_new_body => Some(self.start_afresh()),
            // The corners may be nearer the walls than the body can now get.
            AgentState::Following { .. } if old.radius < params.radius => {
                Some(self.stand(AgentState::Waiting))
            }
            _ => None,
        }
    }

    pub(super) fn take_plan(
        &mut self,
        result: PlanResult,
        corners: &[Vec2],
        cells: &Cells,
    ) -> Option<AgentState> {
        let before = self.remaining_distance();
        let (start, radius) = (self.path_start(), self.params.radius);
        match result {
            PlanResult::Route { stamp, is_partial, cost_beyond, continuation } => {
                let end = corners.last().copied().unwrap_or(start);
                let is_whole = cost_beyond == 0.0;
                // Only a goal that has moved, or an edit, can make the way longer with no setback.
                let is_rebased =
                    self.state == FOLLOWING && self.stamp.is_some_and(|old| old != stamp);
                let shortfall = if self.lattice.is_wide() && is_whole && !is_partial {
                    end.distance(stamp.goal)
                } else {
                    0.0
                };
                (self.stamp, self.continuation, self.shortfall) =
                    (Some(stamp), continuation, shortfall);
                self.follow(usize::MAX, corners_ahead(corners, start, radius, cells));
                self.motion.is_off_line = corners.first() != Some(&self.motion.position);
                self.route.is_partial = is_partial;
                self.route.unplanned = if cost_beyond > MAX_COST_BEYOND {
                    end.distance(stamp.goal).max(1.0)
                } else {
                    cost_beyond
                };
                if let AgentState::Settled(rest) = self.state {
                    if is_whole && self.is_content(&rest, cells) {
                        self.route.clear();
                        return None;
                    }
                    self.visit = Visit::First;
                } else if is_rebased {
                    self.monitor.rebase(self.remaining_distance() - before);
                }
                Some(FOLLOWING)
            }
            PlanResult::Kept { stamp, new_end, cost_beyond } if self.is_following() => {
                self.stamp = self.stamp.map(|_| stamp);
                new_end.into_iter().for_each(|end| self.route.extend_to(end));
                self.route.unplanned = cost_beyond.unwrap_or(self.route.unplanned);
                self.monitor.rebase(self.remaining_distance() - before);
                None
            }
            PlanResult::Detour { kept }
                if let AgentState::Following { detour_until } = self.state =>
            {
                let end = self.route.end()?;
                let is_at_start =
                    corners.len() > 1 && self.lattice.cell_at(corners[0]) == self.cell();
                self.follow(
                    self.route.corners_from_end().len().saturating_sub(kept),
                    &corners[usize::from(is_at_start)..],
                );
                self.motion.is_off_line = true;
                // The bodies may have nudged the end of the path.
                self.route.extend_to(end);
                // A long way round may meet the route from ahead, and follow it back to where it rejoins.
                let with_spur = self.remaining_distance();
                self.route.cut_spur(kept, radius, cells);
                let length = length_of(corners);
                let until = with_spur.midpoint(self.remaining_distance()) - COMMITMENT * length;
                Some(AgentState::Following {
                    detour_until: Some(detour_until.map_or(until, |old| old.min(until))),
                })
            }
            PlanResult::DetourLost if self.is_following() => {
                self.stamp = None;
                Some(FOLLOWING)
            }
            PlanResult::Yield(to) => {
                if !self.is_active() {
                    self.visit = self.visit.again();
                }
                let state = self.stand(AgentState::Yielding(to));
                self.follow(usize::MAX, corners_ahead(corners, start, radius, cells));
                self.motion.is_off_line = true;
                self.monitor.excuse();
                Some(state)
            }
            PlanResult::Unreachable => {
                self.latch.fail();
                self.order = Order::default();
                Some(self.start_afresh())
            }
            _ => None,
        }
    }

    /// Feeds the monitor, and returns the remedy that is due, if any.
    #[inline(always)]
    pub(super) fn track_progress(&mut self, report: &StepReport) -> Option<Remedy> {
        if report.made_room == Some(true) && self.visit != Visit::First {
            self.visit = Visit::Return { attempts: 1 };
        }
        let was_urgent = self.monitor.hindrance().is_some_and(Hindrance::is_urgent);
        let lost = match self.state {
            AgentState::Following { .. } => self.monitor.follow(self.remaining_distance(), report),
            AgentState::Yielding(_) => {
                let remaining = self.remaining_distance();
                let is_wedged = remaining > self.params.radius && report.is_slow;
                let remedy =
                    escalate(Some(Hindrance::Traffic), self.monitor.wait(remaining, report));
                if is_wedged && remedy == Some(Remedy::Perturb) {
                    self.monitor.perturb();
                }
                return None;
            }
            _ => self.monitor.stand(report),
        };
        let hindrance = self.monitor.hindrance();
        let is_onset = !was_urgent && hindrance.is_some_and(Hindrance::is_urgent);
        let first = || is_onset.then(|| escalate(hindrance, 0.0..f32::EPSILON))?;
        let remedy = lost.and_then(|lost| escalate(hindrance, lost)).or_else(first)?;
        if remedy == Remedy::Perturb {
            self.monitor.perturb();
        }
        Some(remedy)
    }

    /// Puts `corners` in place of the next `replaced` ones. A tile-locked agent gets every cell between.
    fn follow(&mut self, replaced: usize, corners: &[Vec2]) {
        let (start, lattice) = (self.path_start(), self.lattice);
        if self.is_tile_locked() {
            let steps =
                lattice.steps(self.cell(), corners.iter().map(|&corner| lattice.cell_at(corner)));
            self.route.splice(replaced, steps.map(|cell| lattice.centre(cell)));
        } else {
            self.route.splice(replaced, corners.iter().copied());
        }
        if self.route.is_empty() {
            self.route.splice(0, [start].into_iter());
        }
    }

    fn can_go_straight(&self, point: Vec2, cells: &Cells) -> bool {
        let margin = if self.is_tile_locked() { self.margin() } else { self.margin().scaled(0.9) };
        point.distance(self.path_start()) < DIRECT_RANGE
            && cells.sees(self.path_start(), point, margin)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map::Neighbours;

    /// A paused search would go on with the new body's index, which may not be built yet.
    #[test]
    fn a_new_body_cancels_the_plan_of_a_settled_agent() {
        let mut agent = Agent::default();
        agent.order.goal = Goal::Target(1);
        agent.state = agent.settle(Outcome::NearestReachable, None);
        let (generation, neighbours) = (agent.generation, Some(Neighbours::Four));
        agent.take_params(AgentParams { neighbours, ..agent.params }, agent.class, agent.lattice);
        assert_ne!(agent.generation, generation);
    }
}
