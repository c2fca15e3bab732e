//! Giving agents their orders and errands.

use super::NavWorld;
use crate::agent::{Errand, Order};

impl NavWorld {
    pub(crate) fn give_order(&mut self, agent: usize, order: Option<Order>) {
        let walker = &mut self.walkers[agent];
        let order = order.map_or(Order::stay_at(walker.footing()), |order| walker.snapped(order));
        if walker.errand.take().is_some() {
            walker.told = None;
        }
        walker.take_order(order, &mut self.gatherings);
        self.attend_to(agent);
    }

    /// The same order, whose goal or whose target's size may have changed.
    pub(crate) fn update_order(&mut self, agent: usize, order: Order) {
        let walker = &mut self.walkers[agent];
        let order = walker.snapped(order);
        if walker.order == order {
            return;
        }
        if walker.order.other_scene() != order.other_scene() {
            let has_arrived = walker.has_arrived;
            walker.within_spell(|walker| walker.take_order(order, &mut self.gatherings));
            walker.has_arrived = has_arrived;
        }
        (walker.order.stopping_distance, walker.order.elsewhere) =
            (order.stopping_distance, order.elsewhere);
        walker.move_goal(order.point, &self.map.profile_map(walker.profile_map).cells);
        self.attend_to_goal(agent);
    }

    pub(crate) fn give_errand(&mut self, agent: usize, errand: Box<Errand>) {
        self.walkers[agent].take_errand(errand, &mut self.gatherings);
        self.attend_to(agent);
    }

    /// Gives back the errand that was taken from an agent to move its stops.
    pub(crate) fn update_errand(&mut self, agent: usize, mut errand: Box<Errand>) {
        let (walker, stop) = (&mut self.walkers[agent], errand.current_stop());
        if errand.current.is_some() && stop.is_none() {
            walker.pass_over_stop(&mut errand, &mut self.gatherings);
        }
        if walker.errand.insert(errand).has_changed {
            self.attend_to_goal(agent);
        }
        if let Some(order) = stop {
            self.update_order(agent, order);
        }
    }
}
