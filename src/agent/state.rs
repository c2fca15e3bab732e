//! An agent's whole life: its states, the inputs that change them, and the one function that does so.
//!
//! `docs/architecture.md` draws the transitions. `transitions.rs` has the bookkeeping of each.

use bevy::math::Vec2;

use super::{
    Agent, AgentId, AgentParams, Continuation, Order, Outcome, PlanRequest, PlanStamp, StepReport,
    WayAhead,
    arrival::{Departure, Rest},
    escalation::Remedy,
};
use crate::{
    crowd::Rank,
    map::{Cells, ClassId, Lattice},
};

/// An agent with no order has the same states. Its goal is its home, which is where it was put or stopped,
/// and its status is always `Idle`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum AgentState {
    /// Stands, with no route for its order.
    #[default]
    Waiting,
    /// Walks its route. On a detour, it keeps to the route until the remaining distance is `detour_until`.
    Following { detour_until: Option<f32> },
    /// Walks to a spot off another agent's route, and waits there until that agent has passed.
    Yielding(Yield),
    /// Stands where its order has ended for now.
    Settled(Rest),
    /// Has its centre in a wall. The route leads out, and is empty until that is planned. If there is no
    /// way out, `trapped_at` is the map's revision when that was found.
    Escaping { trapped_at: Option<u64> },
    /// Crosses a link, and is in no world meanwhile.
    OnLink,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Yield {
    pub(crate) passer: AgentId,
    /// The passer's generation, which changes when it drops its route. Then it is no longer coming.
    pub(crate) generation: u32,
    /// The passer's remaining distance once it is past.
    pub(crate) passed_at: f32,
    /// The right of way on the walk to the spot.
    pub(crate) rank: Rank,
}

/// Whether the agent goes to its goal for the first time, or back after others have moved it off.
///
/// Agents that go back move others, who go back in turn. That ends because each may push only a few times.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Visit {
    #[default]
    First,
    /// `attempts` counts the returns since an agent on its first visit last moved this one.
    Return { attempts: u8 },
}

/// Everything that can happen to an agent.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Input<'a> {
    /// The game gives an order. If that is for the goal that the agent is on its way to, it goes on.
    Order(Order),
    /// A behavior is done with one order, and gives the next.
    NextOrder(Order),
    /// The goal of the same order has moved, or has been suspended or resumed.
    GoalMoved(Order),
    /// A behavior has chosen another goal for the same order.
    GoalChosen {
        order: Order,
        has_arrived: bool,
    },
    /// A behavior has found nowhere to go.
    NoGoal(Outcome),
    /// The game has changed the agent's settings.
    Params(AgentParams, ClassId, Lattice),
    /// The game has moved the agent. A jump is a move too long for the route to serve any more.
    Moved {
        is_jump: bool,
    },
    /// The agent has been added to a world: it is new, or comes out of a link.
    Admitted {
        generation: u32,
        params: AgentParams,
        class: ClassId,
        lattice: Lattice,
    },
    EnteredLink,
    /// The planner has finished, with these corners.
    Planned(PlanResult, &'a [Vec2]),
    /// Locomotion has made a step. The radius is that of the cluster at the goal, if the agent meets it.
    Stepped(&'a StepReport, f32),
    /// The agent that this one yields to makes progress, or does not. `None` once it has passed.
    Passer {
        is_coming: Option<bool>,
    },
    /// The agent's centre is in a wall, and it has no way out or has lost the one that it had.
    InWall,
    LeftWall,
}

/// What the planner has found for an agent.
#[derive(Debug, Clone, Copy)]
pub(crate) enum PlanResult {
    Route {
        stamp: PlanStamp,
        is_partial: bool,
        cost_beyond: f32,
        continuation: Continuation,
    },
    /// The old route still serves, perhaps with one more corner or another cost beyond its end.
    Kept {
        stamp: PlanStamp,
        new_end: Option<Vec2>,
        cost_beyond: Option<f32>,
    },
    /// A way round bodies. It replaces all but the last `kept` corners.
    Detour {
        kept: usize,
    },
    /// The agent has been pushed off its detour, and no way leads back to that.
    DetourLost,
    Yield(Yield),
    /// A way out of a wall. With no corners there is none, on the map at this revision.
    Escape(u64),
    /// The goal can't be reached, and the order is to fail then.
    Unreachable,
}

impl Agent {
    /// The only way to change an agent's state. Returns what the agent wants from the planner besides a
    /// route, for which [`repath`](Self::repath) is asked.
    #[inline(always)]
    pub(crate) fn apply(&mut self, input: Input, cells: &Cells) -> Option<PlanRequest> {
        use AgentState::{Escaping, Following, OnLink, Settled, Waiting, Yielding};
        let is_step = matches!(input, Input::Stepped(..));
        let before = (!is_step).then(|| self.remaining_distance());
        let mut request = None;
        let next = match (input, &self.state) {
            (Input::Stepped(..), _) if self.params.is_paused => None,
            (Input::Stepped(report, cluster_radius), _) => {
                let remedy = self.track_progress(report);
                // A new plan would lead straight back to the bodies that a detour goes round.
                let rejoin =
                    (report.has_lost_route && self.is_on_detour()).then_some(PlanRequest::Rejoin);
                request = rejoin.or(remedy.and_then(Remedy::request));
                self.after_step(report, cluster_radius, remedy, cells)
            }

            (Input::Order(order), _) => self.take_order(order, cells),
            (Input::NextOrder(order), _) => self.begin_order(order),
            (Input::GoalMoved(order), _) => self.move_goal(order, cells),
            (Input::GoalChosen { order, has_arrived }, _) => {
                (self.has_arrived, self.visit) = (has_arrived, Visit::First);
                if !order.is_flight() {
                    self.latch.retarget(has_arrived);
                }
                self.move_goal(order, cells)
            }
            (Input::NoGoal(_), Escaping { .. }) => None,
            (Input::NoGoal(outcome), _) => {
                self.stand(Waiting);
                Some(self.settle(outcome, None))
            }

            (Input::Planned(PlanResult::Escape(revision), corners), Escaping { .. }) => {
                self.route.splice(usize::MAX, corners.iter().copied());
                Some(Escaping { trapped_at: corners.is_empty().then_some(revision) })
            }
            (Input::Planned(..), Escaping { .. } | OnLink) => None,
            (Input::Planned(result, corners), _) => self.take_plan(result, corners, cells),

            (Input::Passer { is_coming: Some(true) }, Yielding(_)) => {
                self.monitor.excuse();
                None
            }
            (Input::Passer { is_coming: Some(false) }, Yielding(_))
                if !self.monitor.has_waited_in_vain() =>
            {
                None
            }
            (Input::Passer { .. }, Yielding(_)) => Some(self.stand(Waiting)),
            (Input::Passer { .. }, _) => None,

            (Input::InWall, _) => Some(self.stand(Escaping { trapped_at: None })),
            (Input::LeftWall, _) => Some(self.start_afresh()),

            (Input::Params(params, class, lattice), _) => self.take_params(params, class, lattice),
            // A caught target may have jumped too, so the next step decides.
            (Input::Moved { .. }, Settled(Rest { outcome: Outcome::Arrived, .. }))
                if self.order.is_chase() =>
            {
                None
            }
            (Input::Moved { is_jump: true }, _) => Some(self.start_afresh()),
            (Input::Moved { .. }, _) if self.order.is_home() && !self.params.is_driven => {
                Some(self.start_afresh())
            }
            (Input::Moved { .. }, _) => None,

            (Input::EnteredLink, _) => Some(self.stand(OnLink)),
            (Input::Admitted { generation, params, class, lattice }, state) => {
                let is_on_its_way = *state == OnLink && !self.order.is_home();
                (self.generation, self.params, self.class, self.lattice) =
                    (generation, params, class, lattice);
                Some(if is_on_its_way { self.stand(Waiting) } else { self.start_afresh() })
            }
        };
        if let Some(next) = next {
            self.state = next;
            if !self.is_settled() {
                self.latch.leave();
            }
            self.key = self.order.key(self.lattice.shape(), self.is_out_of_reach());
        }
        if next.is_some() || !is_step {
            self.monitor
                .reroute(self.remaining_distance() - before.unwrap_or(self.monitor.remaining()));
        }

        debug_assert!(
            self.is_escaping()
                || self.route.is_empty() != matches!(self.state, Following { .. } | Yielding(_))
        );
        request
    }

    /// The transitions that a step can cause.
    #[inline(always)]
    fn after_step(
        &mut self,
        report: &StepReport,
        cluster_radius: f32,
        remedy: Option<Remedy>,
        cells: &Cells,
    ) -> Option<AgentState> {
        match self.state {
            AgentState::Following { detour_until }
                if report.has_lost_route || remedy == Some(Remedy::Replan) =>
            {
                self.stamp.take_if(|_| detour_until.is_none());
                None
            }
            AgentState::Following { detour_until } => {
                match self.arrival(report, cluster_radius, cells) {
                    // A refuge that is not safe is no place to stay, so the behavior chooses another.
                    Some((Outcome::Cornered, _)) => Some(self.stand(AgentState::Waiting)),
                    Some((outcome, is_in_crowd)) => {
                        Some(self.settle(outcome, is_in_crowd.then_some(report.way_ahead)))
                    }
                    None if remedy == Some(Remedy::Queue) && report.way_ahead > WayAhead::Open => {
                        let outcome = if self.route.is_partial {
                            Outcome::NearestReachable
                        } else {
                            Outcome::Queued
                        };
                        Some(self.settle(outcome, Some(report.way_ahead)))
                    }
                    None => detour_until
                        .filter(|&end| self.remaining_distance() <= end)
                        .map(|_| AgentState::Following { detour_until: None }),
                }
            }
            AgentState::Waiting | AgentState::Settled(_)
                if !self.is_settled_as(Outcome::Arrived)
                    && !report.is_mid_step
                    && self.is_in_region(cells) =>
            {
                Some(self.settle(Outcome::Arrived, None))
            }
            AgentState::Settled(rest) => match self.departure(&rest, report, cells)? {
                Departure::NewStart => Some(self.start_afresh()),
                Departure::Displaced => Some(self.go_back(&rest, cells)),
            },
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn is_waiting(&self) -> bool {
        matches!(self.state, AgentState::Waiting)
    }

    #[inline]
    pub(crate) fn is_following(&self) -> bool {
        matches!(self.state, AgentState::Following { .. })
    }

    #[inline]
    pub(crate) fn is_on_detour(&self) -> bool {
        matches!(self.state, AgentState::Following { detour_until: Some(_) })
    }

    #[inline]
    pub(crate) fn is_escaping(&self) -> bool {
        matches!(self.state, AgentState::Escaping { .. })
    }

    #[inline]
    pub(crate) fn is_settled(&self) -> bool {
        matches!(self.state, AgentState::Settled(_))
    }

    #[inline]
    pub(crate) fn is_settled_as(&self, outcome: Outcome) -> bool {
        matches!(self.state, AgentState::Settled(rest) if rest.outcome == outcome)
    }

    /// Whether the agent has caught its target or fled to safety. No agent that only goes back may move it.
    #[inline]
    pub(crate) fn guards_place(&self) -> bool {
        self.is_settled_as(Outcome::Arrived) && (self.order.is_chase() || self.order.is_flight())
    }

    /// Whether the agent is on its way to somewhere new. Only such an agent has a real right of way.
    #[inline]
    pub(crate) fn is_active(&self) -> bool {
        self.visit == Visit::First && !self.is_settled() && !self.order.is_home()
    }
}

impl Visit {
    const MOST_ATTEMPTS: u8 = 2;
    const MOST_ATTEMPTS_AT_DOOR: u8 = 24;

    /// Whether the agent may still move settled agents out of its way.
    #[inline]
    pub(crate) fn may_push(self) -> bool {
        !matches!(self, Self::Return { attempts } if attempts > Self::MOST_ATTEMPTS)
    }

    /// Whether the agent may still push into a room that its cluster shuts it out of.
    #[inline]
    pub(crate) fn may_force_door(self) -> bool {
        !matches!(self, Self::Return { attempts } if attempts > Self::MOST_ATTEMPTS_AT_DOOR)
    }

    pub(super) fn again(self) -> Self {
        match self {
            Self::First => Self::Return { attempts: 1 },
            Self::Return { attempts } => Self::Return { attempts: attempts.saturating_add(1) },
        }
    }
}
