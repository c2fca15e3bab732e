//! Orders that choose their own goals. An errand gives its agent one plain order after another.

mod flight;
mod patrol;

use std::sync::Arc;

use bevy::{
    math::{Rect, Vec2},
    reflect::Reflect,
};
use fastrand::Rng;

use patrol::Legs;

use super::{
    BlockReason, Goal, News, Order, Walker, gatherings::Gatherings, replanning::Basis, step::Step,
    walker::Phase,
};

/// Seconds between looks at whether another goal has become the nearest.
const RETHINK_EVERY: f32 = 0.5;
/// Seconds that it waits at least where it could not get to its goal.
const WAIT_IF_BLOCKED: f32 = 1.0;
/// It passes over a stop that bodies keep it from, once it is this near.
const NEAR_STOP: f32 = 3.0;

/// The orders for going to some goals. Agents with the same fixed goals share them.
pub(crate) type Stops = Arc<[Option<Order>]>;

/// What an errand does with its stops.
#[derive(Debug, Clone, Copy, PartialEq, Reflect)]
pub(crate) enum Manner {
    Nearest,
    /// The one stop is the threat.
    Flee {
        safe_distance: f32,
    },
    Patrol {
        turns_back: bool,
    },
    /// The one stop is the centre.
    Wander {
        radius: f32,
        seed: u64,
    },
}

#[derive(Debug)]
pub(crate) struct Errand {
    pub(super) manner: Manner,
    /// The order for going to each. `None` for an entity that is gone.
    pub(super) stops: Stops,
    /// The one that the agent's order is for.
    pub(super) current: Option<usize>,
    /// The one that it arrived at last.
    pub(super) reached: Option<usize>,
    /// Seconds that it rests at each.
    pause: f32,
    /// Seconds since it last chose a goal, or arrived.
    timer: f32,
    /// It waits for the planner to choose its goal.
    pub(super) wants_choice: bool,
    /// Whether the choice in hand was begun for this errand, and not for one that it has replaced.
    is_own_choice: bool,
    /// It goes by a choice that was not, and is to choose again.
    is_unsure: bool,
    /// The map's revision and the first stop's place when it last chose.
    chosen_for: (u64, Vec2),
    /// Whether the stops have changed since.
    pub(super) has_changed: bool,
    /// How often in a row others have kept it from safety, if it flees.
    tussles: u8,
    is_heading_back: bool,
    legs: Legs,
    rng: Rng,
}

impl Errand {
    pub(crate) fn new(manner: Manner, stops: Stops, pause: f32) -> Self {
        Self {
            manner,
            stops,
            current: None,
            reached: None,
            pause,
            timer: 0.0,
            wants_choice: false,
            is_own_choice: false,
            is_unsure: false,
            chosen_for: (0, Vec2::ZERO),
            has_changed: false,
            tussles: 0,
            is_heading_back: false,
            legs: Legs::default(),
            rng: Rng::with_seed(if let Manner::Wander { seed, .. } = manner { seed } else { 0 }),
        }
    }

    pub(crate) fn current(&self) -> Option<usize> {
        self.current
    }

    pub(crate) fn reached(&self) -> Option<usize> {
        self.reached
    }

    pub(crate) fn set_stop(&mut self, number: usize, stop: Option<Order>) {
        if self.stops[number] != stop {
            (Arc::make_mut(&mut self.stops)[number], self.has_changed) = (stop, true);
        }
    }

    pub(crate) fn set_stops(&mut self, stops: Stops) {
        self.has_changed |= !Arc::ptr_eq(&self.stops, &stops);
        self.stops = stops;
    }

    pub(crate) fn shared_stops(&self) -> Stops {
        self.stops.clone()
    }

    /// The stops that are there.
    pub(super) fn stops(&self) -> impl Iterator<Item = (usize, Order)> + Clone {
        self.stops.iter().enumerate().filter_map(|(number, &stop)| Some((number, stop?)))
    }

    /// The order to go to `point`, with all the settings of the request.
    pub(super) fn order_to(&self, point: Vec2) -> Option<Order> {
        let (_, stop) = self.stops().next()?;
        Some(Order {
            goal: Goal::Place,
            point,
            elsewhere: None,
            stopping_distance: 0.0,
            fails_if_unreachable: false,
            ..stop
        })
    }

    pub(super) fn any_point(&mut self, area: Rect) -> Vec2 {
        area.min + area.size() * Vec2::new(self.rng.f32(), self.rng.f32())
    }

    pub(super) fn begin_choice(&mut self, revision: u64) {
        let first = self.stops().next().map_or(Vec2::ZERO, |(_, stop)| stop.point);
        (self.chosen_for, self.has_changed, self.is_own_choice) = ((revision, first), false, true);
    }

    /// Even another errand's choice is taken, or one given anew in every frame would never set off.
    pub(super) fn end_choice(&mut self) {
        (self.wants_choice, self.timer, self.is_unsure) = (false, 0.0, !self.is_own_choice);
    }

    /// The order for the stop that it is going to, unless that is gone.
    pub(super) fn current_stop(&self) -> Option<Order> {
        self.stops[self.current?]
    }

    /// Whether it has something to do in time, even while its agent rests.
    pub(super) fn keeps_awake(&self, told: Option<News>) -> bool {
        match self.manner {
            Manner::Patrol { .. } | Manner::Wander { .. } => true,
            Manner::Nearest => self.has_changed && told != Some(News::Arrived),
            Manner::Flee { .. } => told != Some(News::Arrived) || self.may_tussle_again(),
        }
    }
}

impl Walker {
    /// Takes up an errand, or goes on with one after it has been away.
    pub(super) fn take_errand(&mut self, mut errand: Box<Errand>, gatherings: &mut Gatherings) {
        // Until it has a goal, it has an order that is not idleness.
        let Some(order) = errand.order_to(self.footing()) else { return };
        self.take_order(order, gatherings);
        (self.told, self.basis, errand.legs, errand.tussles) = (None, None, Legs::default(), 0);
        self.get_up(gatherings);
        match (errand.manner, errand.current_stop()) {
            (Manner::Patrol { .. }, Some(stop)) => self.head_for(stop, gatherings),
            (Manner::Patrol { .. }, None) => self.go_to_next_stop(&mut errand, gatherings),
            (Manner::Nearest, Some(stop)) => {
                self.head_for_nearest(stop, &errand, gatherings);
                (errand.wants_choice, errand.has_changed) = (!self.has_arrived, true);
            }
            (Manner::Flee { safe_distance }, _) => {
                errand.wants_choice = self.distance_from_threat(&errand) < safe_distance
            }
            // Left to the planner, this order would wipe the setbacks that it recalls after a link.
            (Manner::Wander { .. }, _) if let Some(order) = self.way_to_ground(&errand) => {
                self.head_for(order, gatherings);
                errand.wants_choice = false;
            }
            _ => (errand.current, errand.wants_choice) = (None, true),
        }
        self.errand = Some(errand);
    }

    /// The order that takes a wanderer to its ground, unless it is there.
    pub(super) fn way_to_ground(&self, errand: &Errand) -> Option<Order> {
        let Manner::Wander { radius, .. } = errand.manner else { return None };
        let (_, home) = errand.stops().next()?;
        (home.elsewhere.is_some() || self.footing().distance(home.point) > radius + 1.0)
            .then(|| self.snapped(Order { stopping_distance: 0.5 * radius, ..home }))
    }

    #[inline]
    pub(super) fn waits_for_choice(&self) -> bool {
        self.errand.as_ref().is_some_and(|errand| errand.wants_choice)
            && matches!(self.phase, Phase::Walking | Phase::Resting { .. })
    }

    /// Takes another order within its errand. What it has just done is still news.
    pub(super) fn head_for(&mut self, order: Order, gatherings: &mut Gatherings) {
        let news = self.news.take();
        self.told = None;
        self.take_order(self.snapped(order), gatherings);
        self.get_up(gatherings);
        (self.news, self.basis) = (news, None);
    }

    /// Heads for the stop that it has chosen, where it won't arrive twice running.
    pub(super) fn head_for_nearest(
        &mut self,
        stop: Order,
        errand: &Errand,
        gatherings: &mut Gatherings,
    ) {
        self.within_spell(|walker| walker.head_for(stop, gatherings));
        self.has_arrived = stop.goal == Goal::Place && errand.reached == errand.current;
    }

    /// Tells its errand that it has stopped at or near `end`. Returns what the game is to hear in place
    /// of `news`.
    pub(super) fn note_arrival(&mut self, end: Vec2, news: News) -> Option<News> {
        let (is_back, is_there) = (self.is_going_back(), !self.route.is_partial);
        let is_on_end = self.lattice.cell_at(end) == self.lattice.cell_at(self.footing());
        let Some(errand) = self.errand.as_mut().filter(|_| !is_back) else { return Some(news) };
        (errand.timer, errand.reached) =
            (0.0, errand.current.filter(|_| is_there).or(errand.reached));
        match errand.manner {
            // Others fill its refuge, and it would only choose that one again.
            Manner::Flee { .. } if !is_on_end => return Some(News::Blocked(BlockReason::Crowd)),
            Manner::Flee { .. } => {
                errand.wants_choice = true;
                return None;
            }
            // A second thought that is still in the queue would send it on, to arrive again.
            Manner::Nearest if is_there && errand.current.is_some() => {
                (errand.wants_choice, errand.is_unsure) = (false, false);
            }
            _ => {}
        }
        Some(news)
    }

    /// Takes stock after a step.
    pub(super) fn run_errand(&mut self, revision: u64, step: &mut Step) {
        let Some(mut errand) = self.errand.take_if(|_| !self.traits.is_paused) else { return };
        errand.timer += step.seconds;
        let is_stale = errand.chosen_for.0 != revision;
        let wait = if self.told == Some(News::Arrived) {
            errand.pause
        } else {
            errand.pause.max(WAIT_IF_BLOCKED)
        };
        let is_rested = self.is_at_ease() && errand.timer >= wait;
        let is_jammed =
            self.told == Some(News::Blocked(BlockReason::Crowd)) && errand.timer >= wait;
        errand.wants_choice |= std::mem::take(&mut errand.is_unsure);
        match errand.manner {
            Manner::Nearest => {
                let was_there = self.has_arrived || self.told == Some(News::Arrived);
                let is_due = errand.timer > RETHINK_EVERY && (!was_there || self.route.is_partial);
                errand.wants_choice |= is_due && (is_stale || errand.has_changed);
            }
            Manner::Flee { safe_distance } => {
                self.keep_away(&mut errand, safe_distance, is_stale, step)
            }
            Manner::Patrol { .. } => {
                // A route to a siding, or none, does not tell how far the stop is.
                let is_near = || self.is_under_way() && self.way_left() < NEAR_STOP + self.girth();
                if (is_rested || is_jammed && is_near())
                    && self.has_another_stop(&errand, step.cells(self))
                {
                    self.go_to_next_stop(&mut errand, step.gatherings);
                }
            }
            Manner::Wander { .. } => errand.wants_choice |= is_rested || is_jammed,
        }
        self.errand = Some(errand);
    }

    /// Gives up a stop that is gone, before it can arrive there.
    pub(super) fn pass_over_stop(&mut self, errand: &mut Errand, gatherings: &mut Gatherings) {
        if let Manner::Patrol { .. } = errand.manner {
            self.go_to_next_stop(errand, gatherings);
        } else if let Some(order) = errand.order_to(self.footing()) {
            self.within_spell(|walker| walker.head_for(order, gatherings));
            (errand.current, errand.wants_choice) = (None, true);
        }
    }

    /// Its choice of the nearest goal may have been made from inside a wall, for another body, or by an
    /// index that lagged.
    pub(super) fn doubt_choice_if_out_of_reach(&mut self) {
        if let Some(errand) = self.errand.as_mut().filter(|_| self.route.is_partial) {
            errand.has_changed |= errand.manner == Manner::Nearest;
        }
    }

    /// Rests where it is, and says why.
    pub(super) fn halt(&mut self, errand: &Errand, news: News, gatherings: &mut Gatherings) {
        let (told, Some(order)) = (self.told, errand.order_to(self.footing())) else { return };
        self.head_for(order, gatherings);
        self.told = told;
        self.tell(news);
        self.route.clear();
        self.update_key();
        self.rest(order.point, gatherings);
        self.basis = Some(Basis { goal: order.point, revision: None });
    }
}
