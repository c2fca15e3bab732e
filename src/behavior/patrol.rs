//! Going from stop to stop, by legs that are planned once.

use bevy::{math::Vec2, platform::collections::HashMap};

use super::Itinerary;
use crate::{
    agent::{Agent, Continuation, Input, Order, PlanResult, PlanStamp},
    map::{Cells, Margin},
};

/// A leg serves an agent that sets off within this distance of where the leg begins.
const NEAR_START: f32 = 1.0;
/// An agent passes over a stop that bodies keep it from, once it is this near.
const NEAR_STOP: f32 = 3.0;
/// Stops that are fewer tiles apart than this are one place.
const SAME_PLACE: f32 = 0.05;

#[derive(Debug)]
pub(crate) struct Patrol {
    turns_back: bool,
    is_heading_back: bool,
    /// The path of each leg from its start on, by the stops that it leads from and to.
    legs: HashMap<[usize; 2], (Vec<Vec2>, PlanStamp)>,
}

impl Patrol {
    pub(crate) fn new(turns_back: bool, is_heading_back: bool) -> Self {
        Self { turns_back, is_heading_back, legs: HashMap::new() }
    }

    pub(super) fn start(&mut self, itinerary: &mut Itinerary) -> Option<Order> {
        if itinerary.current_stop().is_none() {
            itinerary.current = self.next_stop(itinerary);
        }
        itinerary.current_stop()
    }

    pub(super) fn update(&mut self, itinerary: &mut Itinerary, agent: &mut Agent, cells: &Cells) {
        // A route to a yield spot does not tell how far the stop is.
        let is_near = || {
            agent.is_following() && agent.remaining_distance() < NEAR_STOP + agent.packing_radius()
        };
        if (itinerary.is_rested(agent) || itinerary.is_jammed(agent) && is_near())
            && has_another_stop(itinerary, agent, cells)
        {
            self.go_to_next_stop(itinerary, agent, cells);
        }
    }

    pub(super) fn go_to_next_stop(
        &mut self,
        itinerary: &mut Itinerary,
        agent: &mut Agent,
        cells: &Cells,
    ) {
        itinerary.current = self.next_stop(itinerary);
        let Some(stop) = itinerary.current_stop() else { return };
        agent.apply(Input::NextOrder(stop), cells);
        if let Some(&(ref path, stamp)) =
            leg_in_hand(itinerary).and_then(|stops| self.legs.get(&stops))
            && stop.elsewhere.is_none()
            && stamp.goal == agent.order().point
            && path[0].distance(agent.path_start()) < NEAR_START
        {
            let route = PlanResult::Route {
                stamp,
                is_partial: false,
                cost_beyond: 0.0,
                continuation: Continuation::Unplanned,
            };
            agent.apply(Input::Planned(route, path), cells);
        }
    }

    /// Keeps the agent's route, if that is a whole leg.
    pub(super) fn remember_leg(&mut self, itinerary: &Itinerary, agent: &Agent) {
        let start = agent.path_start();
        let is_whole =
            agent.is_following() && agent.route.unplanned == 0.0 && !agent.route.is_partial;
        if let Some(stamp) = agent.stamp().filter(|_| is_whole && !agent.is_on_detour())
            && let Some(stops @ [from, _]) = leg_in_hand(itinerary)
            && itinerary.stops[from].is_some_and(|stop| {
                stop.point.distance(start) < NEAR_START + stop.stopping_distance
            })
        {
            let leg = self.legs.entry(stops).or_default();
            leg.0.clear();
            leg.0.extend([start].into_iter().chain(agent.route.corners()));
            leg.1 = stamp;
        }
    }

    pub(super) fn forget_legs(&mut self) {
        self.legs.clear();
    }

    fn next_stop(&mut self, itinerary: &Itinerary) -> Option<usize> {
        let numbers = || itinerary.stops().map(|(number, _)| number);
        let first = numbers().next();
        let Some(current) = itinerary.current.or(itinerary.reached) else { return first };
        let next = numbers().find(|&number| number > current);
        if !self.turns_back {
            return next.or(first);
        }
        let previous = numbers().rfind(|&number| number < current);
        self.is_heading_back =
            if self.is_heading_back { previous.is_some() } else { next.is_none() };
        if self.is_heading_back { previous } else { next }.or(first)
    }
}

fn leg_in_hand(itinerary: &Itinerary) -> Option<[usize; 2]> {
    Some([itinerary.reached?, itinerary.current?])
}

/// Whether any stop is somewhere else. Going round the others would take no step.
fn has_another_stop(itinerary: &Itinerary, agent: &Agent, cells: &Cells) -> bool {
    let (start, order, shape) = (agent.path_start(), agent.order(), agent.lattice().shape());
    itinerary.stops().any(|(_, stop)| {
        let point = if agent.is_tile_locked() {
            shape.centre(shape.tile_at(stop.point))
        } else {
            stop.point
        };
        let is_within_reach = start.distance(point) <= stop.stopping_distance + SAME_PLACE
            && cells.sees(start, point, Margin::for_radius(0.0));
        stop.elsewhere != order.elsewhere
            || point.distance(order.point) > SAME_PLACE && !is_within_reach
    })
}
