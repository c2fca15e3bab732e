//! Going from one random tile to the next, within a radius of a centre.

use std::f32::consts::SQRT_2;

use bevy::math::Vec2;
use fastrand::Rng;

use super::Itinerary;
use crate::{
    agent::{Agent, Input, Order, Outcome},
    map::Cells,
};

#[derive(Debug, Clone)]
pub(crate) struct Wander {
    pub(crate) radius: f32,
    pub(crate) rng: Rng,
}

impl Wander {
    pub(crate) fn new(radius: f32, seed: u64) -> Self {
        Self { radius, rng: Rng::with_seed(seed) }
    }

    pub(super) fn start(&mut self, itinerary: &mut Itinerary, agent: &Agent) -> Option<Order> {
        let order = self.way_to_ground(itinerary, agent);
        itinerary.wants_choice = order.is_none();
        order
    }

    pub(super) fn update(&mut self, itinerary: &mut Itinerary, agent: &mut Agent, cells: &Cells) {
        if (itinerary.is_rested(agent) || itinerary.is_jammed(agent))
            && let Some(order) = self.start(itinerary, agent)
        {
            itinerary.timer = 0.0;
            // Another way on to the ground is part of the same spell of being blocked.
            let input = if agent.is_settled_as(Outcome::NearestReachable) {
                Input::GoalMoved(order)
            } else {
                Input::Order(order)
            };
            agent.apply(input, cells);
        }
    }

    pub(super) fn take_choice(
        &mut self,
        itinerary: &Itinerary,
        point: Option<Vec2>,
        rng: Rng,
        agent: &mut Agent,
        cells: &Cells,
    ) {
        self.rng = rng;
        let Some(order) = itinerary.order_to(point.unwrap_or(agent.path_start())) else { return };
        if point.is_some() {
            agent.apply(Input::NextOrder(order), cells);
        } else {
            agent.apply(Input::GoalChosen { order, has_arrived: false }, cells);
            agent.apply(Input::NoGoal(Outcome::NearestReachable), cells);
        }
    }

    /// The order that takes the agent to the ground that it wanders on, unless it is there.
    fn way_to_ground(&mut self, itinerary: &Itinerary, agent: &Agent) -> Option<Order> {
        let centre = itinerary.first_stop()?;
        let is_away = centre.elsewhere.is_some()
            || agent.path_start().distance(centre.point) > self.radius + 1.0;
        if is_away && agent.is_settled_as(Outcome::NearestReachable) {
            // A link may lead to another part of the ground, though none leads to the centre.
            let offset = self.radius * (Vec2::new(self.rng.f32(), self.rng.f32()) - 0.5) * SQRT_2;
            let elsewhere = centre.elsewhere.map(|(world, point)| (world, point + offset));
            return Some(Order { elsewhere, ..itinerary.order_to(centre.point + offset)? });
        }
        is_away.then_some(Order { stopping_distance: 0.5 * self.radius, ..centre })
    }
}
