//! Requests that choose their own goals. A behavior watches its agent, and gives it one order after another.

mod flee;
mod nearest;
mod patrol;
mod wander;

use std::sync::Arc;

use bevy::math::Vec2;
use fastrand::Rng;

pub(crate) use patrol::Patrol;
pub(crate) use wander::Wander;

use crate::{
    agent::{Agent, BlockReason, Goal, Input, Order, Outcome, PathStatus},
    map::Cells,
};

/// Seconds that an agent waits at least where it could not get to its goal.
const WAIT_IF_BLOCKED: f32 = 1.0;

/// The order for going to each of some goals, or `None` for an entity that is gone. Agents with the same
/// fixed goals share them.
pub(crate) type Stops = Arc<[Option<Order>]>;

#[derive(Debug)]
pub(crate) enum BehaviorKind {
    Nearest,
    /// The only stop is the threat.
    Flee {
        safe_distance: f32,
    },
    Patrol(Patrol),
    /// The only stop is the centre.
    Wander(Wander),
}

/// What the planner has chosen for a behavior.
#[derive(Debug, Clone)]
pub(crate) enum Choice {
    /// The stop that is nearest by the way walked, if any can be reached.
    Stop(Option<usize>),
    /// Where to flee to, unless the agent is cornered.
    Refuge(Option<Vec2>),
    /// Where to wander to, if anywhere, and the random numbers to go on with.
    Point(Option<Vec2>, Rng),
}

#[derive(Debug)]
pub(crate) struct Behavior {
    kind: BehaviorKind,
    itinerary: Itinerary,
}

/// What all kinds of behavior keep.
#[derive(Debug, Default)]
pub(crate) struct Itinerary {
    stops: Stops,
    /// The stop that the agent's order is for, and the one that it arrived at last.
    current: Option<usize>,
    reached: Option<usize>,
    /// Seconds that the agent rests at each stop.
    pause: f32,
    /// Seconds since a goal was last chosen, or the agent came to rest.
    timer: f32,
    wants_choice: bool,
    /// The map's revision and the first stop's place when the last choice began. `None` before the first.
    chosen_for: Option<(u64, Vec2)>,
    /// Whether the stops have changed since then.
    has_changed: bool,
}

impl Behavior {
    pub(crate) fn new(
        kind: BehaviorKind,
        stops: Stops,
        pause: f32,
        reached: Option<usize>,
    ) -> Self {
        let reached = reached.filter(|&stop| stop < stops.len());
        Self { kind, itinerary: Itinerary { stops, pause, reached, ..Itinerary::default() } }
    }

    pub(crate) fn kind(&self) -> &BehaviorKind {
        &self.kind
    }

    #[inline]
    pub(crate) fn itinerary(&self) -> &Itinerary {
        &self.itinerary
    }

    pub(crate) fn itinerary_mut(&mut self) -> &mut Itinerary {
        &mut self.itinerary
    }

    /// Gives the agent its first order if the behavior `is_new`, or its next after a jump or a suspension.
    pub(crate) fn start(&mut self, agent: &mut Agent, is_new: bool, cells: &Cells) {
        let itinerary = &mut self.itinerary;
        let order = match &mut self.kind {
            BehaviorKind::Nearest => nearest::start(itinerary, agent),
            &mut BehaviorKind::Flee { safe_distance } => {
                flee::order(itinerary, safe_distance, agent, None)
            }
            BehaviorKind::Patrol(patrol) => patrol.start(itinerary),
            BehaviorKind::Wander(wander) => wander.start(itinerary, agent),
        };
        // Until it has a goal, the agent waits under an order that is not idleness.
        if let Some(order) = order.or_else(|| itinerary.order_to(agent.path_start())) {
            agent.apply(if is_new { Input::Order(order) } else { Input::GoalMoved(order) }, cells);
        }
    }

    /// Passes on where the stops are now.
    pub(crate) fn follow_stops(&mut self, agent: &mut Agent, cells: &Cells) {
        let itinerary = &mut self.itinerary;
        let order = match &mut self.kind {
            _ if agent.order().is_home() => return self.start(agent, false, cells),
            &mut BehaviorKind::Flee { safe_distance } => {
                flee::order(itinerary, safe_distance, agent, None)
            }
            _ if itinerary.current.is_none() => None,
            _ if let stop @ Some(_) = itinerary.current_stop() => stop,
            BehaviorKind::Patrol(patrol) => return patrol.go_to_next_stop(itinerary, agent, cells),
            _ => return nearest::give_up_stop(itinerary, agent, cells),
        };
        if let Some(order) = order.filter(|order| order != agent.order()) {
            agent.apply(Input::GoalMoved(order), cells);
        }
    }

    /// Takes stock after a step of `seconds`, on a map at `revision`. `has_settled` if the step did that.
    pub(crate) fn update(
        &mut self,
        agent: &mut Agent,
        (seconds, has_settled): (f32, bool),
        revision: u64,
        cells: &Cells,
    ) {
        if agent.order().is_home() || agent.params().is_paused {
            return;
        }
        let itinerary = &mut self.itinerary;
        itinerary.timer = if has_settled { 0.0 } else { itinerary.timer + seconds };
        if agent.is_settled_as(Outcome::Arrived) {
            itinerary.reached = itinerary.current.or(itinerary.reached);
        }
        let has_map_changed =
            itinerary.chosen_for.is_some_and(|(chosen_at, _)| chosen_at != revision);
        match &mut self.kind {
            BehaviorKind::Nearest => nearest::update(itinerary, agent, has_map_changed),
            BehaviorKind::Flee { .. } => flee::update(itinerary, agent, has_map_changed),
            BehaviorKind::Patrol(patrol) => patrol.update(itinerary, agent, cells),
            BehaviorKind::Wander(wander) => wander.update(itinerary, agent, cells),
        }
    }

    /// Whether the planner is to choose a goal before it plans a route.
    #[inline]
    pub(crate) fn wants_choice(&self, agent: &Agent) -> bool {
        let is_fleeing_nowhere =
            matches!(self.kind, BehaviorKind::Flee { .. }) && agent.is_waiting();
        (self.itinerary.wants_choice || is_fleeing_nowhere)
            && !(agent.order().is_home() || agent.is_safe())
            && (agent.is_waiting() || agent.is_following() || agent.is_settled())
    }

    pub(crate) fn begin_choice(&mut self, revision: u64) {
        let first = self.itinerary.first_stop().map_or(Vec2::ZERO, |stop| stop.point);
        (self.itinerary.chosen_for, self.itinerary.has_changed) = (Some((revision, first)), false);
    }

    /// A choice that was begun for a behavior that this one has replaced is taken too, and then made again.
    /// Otherwise a request that is given anew in every frame would never set off.
    pub(crate) fn take_choice(&mut self, choice: Choice, agent: &mut Agent, cells: &Cells) {
        let itinerary = &mut self.itinerary;
        match (&mut self.kind, choice) {
            (BehaviorKind::Nearest, Choice::Stop(stop)) => {
                nearest::take_choice(itinerary, stop, agent, cells)
            }
            (&mut BehaviorKind::Flee { safe_distance }, Choice::Refuge(refuge)) => {
                flee::take_choice(itinerary, safe_distance, refuge, agent, cells);
            }
            (BehaviorKind::Wander(wander), Choice::Point(point, rng)) => {
                wander.take_choice(itinerary, point, rng, agent, cells)
            }
            _ => return,
        }
        (itinerary.wants_choice, itinerary.timer) = (itinerary.chosen_for.is_none(), 0.0);
    }

    /// The planner has just planned or checked the agent's route.
    pub(crate) fn note_route(&mut self, agent: &Agent) {
        match &mut self.kind {
            BehaviorKind::Patrol(patrol) => patrol.remember_leg(&self.itinerary, agent),
            // The choice may have been made from inside a wall, for another body, or by an index that lagged.
            BehaviorKind::Nearest => self.itinerary.has_changed |= agent.is_out_of_reach(),
            _ => {}
        }
    }

    /// Forgets routes that were planned for another body or another world.
    pub(crate) fn forget_routes(&mut self) {
        if let BehaviorKind::Patrol(patrol) = &mut self.kind {
            patrol.forget_legs();
        }
    }

    /// Whether there is something to do in time, even while the agent is settled.
    pub(crate) fn keeps_awake(&self, agent: &Agent) -> bool {
        let has_arrived = agent.is_settled_as(Outcome::Arrived);
        match self.kind {
            BehaviorKind::Patrol(_) | BehaviorKind::Wander(_) => true,
            BehaviorKind::Nearest => self.itinerary.has_changed && !has_arrived,
            BehaviorKind::Flee { .. } => !has_arrived,
        }
    }
}

impl Itinerary {
    #[inline]
    pub(crate) fn current(&self) -> Option<usize> {
        self.current
    }

    pub(crate) fn reached(&self) -> Option<usize> {
        self.reached
    }

    pub(crate) fn has_changed(&self) -> bool {
        self.has_changed
    }

    pub(crate) fn shared_stops(&self) -> Stops {
        self.stops.clone()
    }

    pub(crate) fn set_stops(&mut self, stops: Stops) {
        self.has_changed |= !Arc::ptr_eq(&self.stops, &stops);
        self.stops = stops;
    }

    pub(crate) fn set_stop(&mut self, number: usize, stop: Option<Order>) {
        if self.stops[number] != stop {
            (Arc::make_mut(&mut self.stops)[number], self.has_changed) = (stop, true);
        }
    }

    /// The stops that are there, with their numbers.
    pub(crate) fn stops(&self) -> impl DoubleEndedIterator<Item = (usize, Order)> + Clone {
        self.stops.iter().enumerate().filter_map(|(number, &stop)| Some((number, stop?)))
    }

    pub(crate) fn first_stop(&self) -> Option<Order> {
        self.stops().next().map(|(_, stop)| stop)
    }

    fn current_stop(&self) -> Option<Order> {
        self.stops[self.current?]
    }

    /// The order to go to `point`, with the priority and the search of the request.
    fn order_to(&self, point: Vec2) -> Option<Order> {
        let Order { priority, method, .. } = self.first_stop()?;
        Some(Order { goal: Goal::Place, point, priority, method, ..Order::default() })
    }

    /// Whether the agent has rested long enough at its goal, or as near as it can get.
    fn is_rested(&self, agent: &Agent) -> bool {
        let is_there = agent.has_arrived() || agent.is_settled_as(Outcome::Arrived);
        (is_there || agent.is_settled())
            && self.timer >= if is_there { self.pause } else { self.pause.max(WAIT_IF_BLOCKED) }
    }

    fn is_jammed(&self, agent: &Agent) -> bool {
        agent.status() == PathStatus::Blocked(BlockReason::Crowd)
            && self.timer >= self.pause.max(WAIT_IF_BLOCKED)
    }
}
