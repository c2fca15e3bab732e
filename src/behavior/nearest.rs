//! Going to whichever stop is nearest by the way walked.

use super::Itinerary;
use crate::{
    agent::{Agent, Goal, Input, Order, Outcome},
    map::Cells,
};

/// Seconds between looks at whether another stop has become the nearest.
const RETHINK_EVERY: f32 = 0.5;

pub(super) fn start(itinerary: &mut Itinerary, agent: &Agent) -> Option<Order> {
    // An agent that is already on its way to one of the stops walks on while the planner chooses.
    let is_in_hand = |(_, stop): &(usize, Order)| {
        stop.goal == agent.order().goal && stop.point.distance(agent.order().point) < 1.0
    };
    if itinerary.current.is_none() && agent.is_following() {
        let in_hand = itinerary.stops().find(is_in_hand);
        itinerary.current = in_hand.map(|(number, _)| number);
    }
    let stop = itinerary.current_stop();
    let is_done =
        stop.is_some_and(|stop| stop.goal == Goal::Place) && itinerary.reached == itinerary.current;
    (itinerary.wants_choice, itinerary.has_changed) = (!is_done, true);
    stop
}

pub(super) fn update(itinerary: &mut Itinerary, agent: &Agent, has_map_changed: bool) {
    if agent.is_settled_as(Outcome::Arrived) && itinerary.current.is_some() {
        // A second thought that is still queued would send the agent on, to arrive again.
        itinerary.wants_choice = false;
    } else if itinerary.timer > RETHINK_EVERY && (!agent.has_arrived() || agent.is_out_of_reach()) {
        itinerary.wants_choice |= has_map_changed || itinerary.has_changed;
    }
}

pub(super) fn take_choice(
    itinerary: &mut Itinerary,
    chosen: Option<usize>,
    agent: &mut Agent,
    cells: &Cells,
) {
    let is_there = |&number: &usize| itinerary.stops.get(number).is_some_and(Option::is_some);
    // Where the agent can reach no stop, it gets as near as it can to the one that looks nearest.
    let as_the_crow_flies = || {
        let stops = itinerary
            .stops()
            .map(|(number, stop)| (number, stop.point.distance(agent.path_start())));
        stops.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(number, _)| number)
    };
    let chosen =
        chosen.filter(is_there).or(itinerary.current.filter(is_there)).or_else(as_the_crow_flies);
    if std::mem::replace(&mut itinerary.current, chosen) != chosen
        && let Some(order) = itinerary.current_stop()
    {
        // The agent does not arrive at one place twice running.
        let has_arrived = order.goal == Goal::Place && itinerary.reached == chosen;
        agent.apply(Input::GoalChosen { order, has_arrived }, cells);
    }
}

/// The chosen stop is gone.
pub(super) fn give_up_stop(itinerary: &mut Itinerary, agent: &mut Agent, cells: &Cells) {
    (itinerary.current, itinerary.wants_choice) = (None, true);
    if let Some(order) = itinerary.order_to(agent.path_start()) {
        agent.apply(Input::GoalChosen { order, has_arrived: false }, cells);
    }
}
