//! Going from stop to stop, by legs that are planned once.

use bevy::{math::Vec2, platform::collections::HashMap};

use super::{Errand, Manner};
use crate::{
    agent::{Walker, gatherings::Gatherings, replanning::Basis},
    map::{Cells, Margin},
};

/// A leg serves an agent that sets off within this distance of where it begins.
const NEAR_START: f32 = 1.0;
/// Stops that are fewer tiles apart than this are one place.
const SAME_PLACE: f32 = 0.05;

#[derive(Debug, Default)]
struct Leg {
    start: Vec2,
    corners: Vec<Vec2>,
    basis: Basis,
}

/// By the stops that they lead from and to.
#[derive(Debug, Default)]
pub(super) struct Legs(HashMap<[usize; 2], Leg>);

impl Errand {
    /// Makes a patrol that has not begun go on from a stop.
    pub(crate) fn go_on_from(&mut self, stop: usize, is_heading_back: bool) {
        if stop < self.stops.len() {
            (self.reached, self.is_heading_back) = (Some(stop), is_heading_back);
        }
    }

    fn next_stop(&mut self) -> Option<usize> {
        let Some(current) = self.current.or(self.reached) else {
            return self.stops().next().map(|(first, _)| first);
        };
        let numbers = self.stops().map(|(number, _)| number);
        let (before, after) = (
            numbers.clone().filter(|&number| number < current),
            numbers.clone().find(|&number| number > current),
        );
        let (first, previous) = (numbers.clone().next(), before.last());
        drop(numbers);
        if self.manner != (Manner::Patrol { turns_back: true }) {
            return after.or(first);
        }
        self.is_heading_back =
            if self.is_heading_back { previous.is_some() } else { after.is_none() };
        if self.is_heading_back { previous } else { after }.or(first)
    }

    fn leg_in_hand(&self) -> Option<[usize; 2]> {
        Some([self.reached?, self.current?])
            .filter(|_| matches!(self.manner, Manner::Patrol { .. }))
    }
}

impl Walker {
    /// Whether any stop of its patrol is somewhere else. Going round the others would take no step.
    pub(super) fn has_another_stop(&self, errand: &Errand, cells: &Cells) -> bool {
        errand.stops().any(|(_, stop)| {
            let point = self.snapped(stop).point;
            let is_within_reach = self.footing().distance(point)
                <= stop.stopping_distance + SAME_PLACE
                && cells.sees(self.footing(), point, Margin::for_radius(0.0));
            stop.elsewhere != self.order.elsewhere
                || point.distance(self.order.point) > SAME_PLACE && !is_within_reach
        })
    }

    pub(super) fn go_to_next_stop(&mut self, errand: &mut Errand, gatherings: &mut Gatherings) {
        errand.current = errand.next_stop();
        let Some(stop) = errand.current_stop() else { return };
        self.head_for(stop, gatherings);
        if let Some(leg) = errand.leg_in_hand().and_then(|stops| errand.legs.0.get(&stops))
            && stop.elsewhere.is_none()
            && leg.basis.goal == self.order.point
            && leg.start.distance(self.footing()) < NEAR_START
        {
            self.drop_route();
            self.update_key();
            self.follow(usize::MAX, &leg.corners);
            (self.basis, self.is_off_line) = (Some(leg.basis), leg.start != self.position);
        }
    }

    /// Keeps a route that has just been planned or checked, if it is a whole leg of a patrol.
    pub(in crate::agent) fn remember_leg(&mut self) {
        let (start, is_whole) =
            (self.footing(), self.route.unplanned == 0.0 && !self.route.is_partial);
        if let (Some(errand), Some(basis), true) = (&mut self.errand, self.basis, is_whole)
            && let Some(stops @ [from, _]) = errand.leg_in_hand()
            && errand.stops[from].is_some_and(|stop| {
                stop.point.distance(start) < NEAR_START + stop.stopping_distance
            })
        {
            let leg = errand.legs.0.entry(stops).or_default();
            (leg.start, leg.basis) = (start, basis);
            leg.corners.clear();
            leg.corners.extend(self.route.corners());
        }
    }

    /// Forgets legs that were planned for another body.
    pub(in crate::agent) fn forget_legs(&mut self) {
        self.errand.iter_mut().for_each(|errand| errand.legs.0.clear());
    }
}
