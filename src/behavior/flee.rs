//! Keeping away from a threat. The agent itself knows when it is safe, so this only chooses a direction.

use bevy::math::Vec2;

use super::Itinerary;
use crate::{
    agent::{Agent, Goal, Input, Order, Outcome},
    map::Cells,
};

/// Another refuge is looked for when the threat has moved this far.
const THREAT_MOVED: f32 = 1.5;

/// The order to flee towards `refuge`, or else towards the one that the agent has.
pub(super) fn order(
    itinerary: &Itinerary,
    safe_distance: f32,
    agent: &Agent,
    refuge: Option<Vec2>,
) -> Option<Order> {
    let threat = itinerary.first_stop()?;
    // A threat in another world is none.
    let safe_distance = if threat.elsewhere.is_some() { 0.0 } else { safe_distance };
    let old = if agent.order().is_flight() { agent.order().point } else { agent.path_start() };
    let goal = Goal::Refuge { threat: threat.point, safe_distance };
    Some(Order { goal, ..itinerary.order_to(refuge.unwrap_or(old))? })
}

pub(super) fn update(itinerary: &mut Itinerary, agent: &Agent, has_map_changed: bool) {
    let chosen_for = itinerary.chosen_for.map_or(Vec2::INFINITY, |(_, threat)| threat);
    let has_threat_moved = itinerary
        .first_stop()
        .is_some_and(|threat| threat.point.distance(chosen_for) > THREAT_MOVED);
    let may_be_freed = has_map_changed && agent.is_settled();
    itinerary.wants_choice = !agent.is_settled_as(Outcome::Arrived)
        && (itinerary.wants_choice || has_threat_moved || may_be_freed);
}

pub(super) fn take_choice(
    itinerary: &Itinerary,
    safe_distance: f32,
    refuge: Option<Vec2>,
    agent: &mut Agent,
    cells: &Cells,
) {
    let input = match order(itinerary, safe_distance, agent, refuge) {
        _ if agent.is_safe() => return,
        Some(order) if refuge.is_some() && itinerary.wants_choice => {
            Input::GoalChosen { order, has_arrived: false }
        }
        // The agent has been pushed out of safety, and only goes back.
        Some(order) if refuge.is_some() => Input::GoalMoved(order),
        _ => Input::NoGoal(Outcome::Cornered),
    };
    agent.apply(input, cells);
}
