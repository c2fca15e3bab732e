//! One agent's state, and what orders and plans do to it.

use bevy::math::{IVec2, Vec2};

use super::{
    Activity, BlockReason, Errand, Goal, News, Order, Traits,
    delay::{Siding, Squeeze},
    gatherings::{Gatherings, Seat},
    progress::Progress,
    replanning::{Basis, Onward},
    setbacks::Setbacks,
};
use crate::{
    crowd::{Claim, GoalKey, Swerve},
    map::{ClassId, Lattice, Margin},
    path::Route,
};

/// A caught target has left once it is this much beyond the stopping distance.
pub(super) const CLEARLY_LEFT: f32 = 0.5;
/// An agent that the game moves farther than this has jumped, and its route is void.
const JUMP: f32 = 0.75;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Phase {
    /// Following its route, or waiting for one.
    #[default]
    Walking,
    /// Done for now: content anywhere within `range` of `anchor`.
    Resting { anchor: Vec2, range: f32 },
    /// Its route leads to a siding, where it waits for another agent to pass.
    Aside(Siding),
    /// Its centre is in a wall, and its route leads out.
    Escaping,
}

/// An agent.
#[derive(Debug, Default)]
pub(crate) struct Walker {
    /// The game's name for it.
    pub(crate) owner: u64,
    pub(crate) position: Vec2,
    pub(crate) velocity: Vec2,
    /// Where its last step led. The game takes it there, if it is driven.
    pub(super) bound_for: Vec2,
    /// The most speed that it can have gathered, if its acceleration is limited. A shove adds none.
    pub(super) pace: f32,
    pub(crate) route: Route,
    pub(crate) news: Option<News>,
    pub(super) traits: Traits,
    pub(crate) profile_map: ClassId,
    /// That of its profile map.
    pub(super) lattice: Lattice,
    pub(super) order: Order,
    /// How far short of the goal its route ends, because it is too wide to get nearer.
    pub(super) shortfall: f32,
    pub(crate) errand: Option<Box<Errand>>,
    pub(super) onward: Onward,
    pub(super) key: GoalKey,
    pub(super) phase: Phase,
    /// What the game was last told of this order.
    pub(super) told: Option<News>,
    /// It has been at its fixed goal, and won't say so again.
    pub(crate) has_arrived: bool,
    /// `None` until the order has been planned for.
    pub(super) basis: Option<Basis>,
    /// Changes whenever its route is dropped, which voids any plan in progress. A new goal does not:
    /// one given in every frame would never let a long plan finish.
    pub(super) ticket: u32,
    /// It has left the line that was planned, so what lies ahead needs checking.
    pub(super) is_off_line: bool,
    /// It keeps to a detour until the way left is down to this.
    pub(super) detour_ends_at: Option<f32>,
    pub(super) progress: Progress,
    pub(super) setbacks: Setbacks,
    /// It must make room where there is none, and waits for the planner to find some.
    pub(super) squeeze: Option<Squeeze>,
    /// Seconds that it has been pinned to a wall. Negative for a while after a try to break out.
    pub(super) pinned: f32,
    /// It is not while its centre is in a wall, or may be.
    pub(super) is_in_crowd: bool,
    pub(super) claim: Claim,
    pub(super) swerve: Swerve,
    /// Seconds since it last had to make room, or was changed by the game.
    pub(super) calm: f32,
    pub(super) seat: Option<Seat>,
    /// How many more times it may push others to get back to its place, so that jostling ends.
    pub(super) comebacks: u8,
    /// It has got up because others moved it off its place.
    pub(super) was_displaced: bool,
    /// The tile that it stands on or is stepping to, if it is tile-locked.
    pub(super) foothold: Option<IVec2>,
    /// The steps that it may still take, if it is turn-based.
    pub(crate) turns: Option<u32>,
    /// How many it has used since the game was last told.
    pub(crate) turns_taken: u32,
}

impl Walker {
    #[inline]
    pub(crate) fn activity(&self) -> Activity {
        match (self.told, self.phase) {
            _ if self.order.goal == Goal::Home => Activity::Idle,
            _ if self.traits.is_paused => Activity::Paused,
            (_, Phase::Escaping) if !self.route.is_empty() => Activity::LeavingWall,
            (Some(News::Arrived), _) => Activity::Arrived,
            (Some(News::Blocked(_)), Phase::Walking) if self.is_stuck() => {
                Activity::Blocked(BlockReason::Crowd)
            }
            (Some(News::Blocked(BlockReason::Unreachable)), Phase::Walking) => {
                Activity::MovingToNearest
            }
            (Some(News::Blocked(reason)), _) => Activity::Blocked(reason),
            _ if self.route.is_empty() => Activity::Planning,
            _ if self.route.is_partial => Activity::MovingToNearest,
            _ => Activity::Moving,
        }
    }

    #[inline]
    pub(super) fn margin(&self) -> Margin {
        if self.is_tile_locked() { Margin::FULL } else { self.lattice.margin(self.traits.radius) }
    }

    /// The radius of the room that it takes in a gathering.
    #[inline]
    pub(super) fn girth(&self) -> f32 {
        self.lattice.core() + self.margin().get()
    }

    #[inline]
    pub(super) fn is_tile_locked(&self) -> bool {
        self.traits.neighbours.is_some()
    }

    #[inline]
    pub(super) fn is_resting(&self) -> bool {
        matches!(self.phase, Phase::Resting { .. })
    }

    /// It rests behind the other chasers of its target, and closes up if they go.
    #[inline]
    pub(super) fn is_queueing(&self) -> bool {
        self.is_resting() && self.told == Some(News::Blocked(BlockReason::Crowd))
    }

    /// It is walking a route to its goal.
    #[inline]
    pub(super) fn is_under_way(&self) -> bool {
        self.phase == Phase::Walking && !self.route.is_empty()
    }

    /// The way left until it stops.
    #[inline]
    pub(super) fn way_left(&self) -> f32 {
        let short = if self.route.is_partial
            || matches!(self.phase, Phase::Aside(_))
            || self.link_ahead().is_some()
        {
            0.0
        } else {
            (self.order.stopping_distance - self.shortfall).max(0.0)
        };
        self.route.length_from(self.position) - short
    }

    pub(super) fn tell(&mut self, news: News) {
        let is_old_news = news == News::Arrived && self.has_arrived;
        if self.order.goal != Goal::Home && self.told.replace(news) != Some(news) && !is_old_news {
            self.news = Some(news);
        }
        self.has_arrived |= news == News::Arrived && self.order.goal == Goal::Place;
    }

    /// It keeps walking its old route until the new one is there.
    pub(super) fn take_order(&mut self, order: Order, gatherings: &mut Gatherings) {
        let is_same_goal = Order { point: order.point, elsewhere: order.elsewhere, ..self.order }
            == order
            && self.order.other_scene() == order.other_scene()
            && self.order.point.distance(order.point) < 1.0;
        let terms = |order: &Order| (order.other_scene(), order.fails_if_unreachable, order.method);
        if terms(&self.order) != terms(&order) {
            self.void_plan();
        }
        self.has_arrived = false;
        let goes_on = self.told.map_or(!self.is_resting(), |told| matches!(told, News::Blocked(_)));
        self.order = order;
        self.update_key();
        if is_same_goal && goes_on && order.goal != Goal::Home {
            // Given again, perhaps in every frame. Neither its plans nor its waiting start over.
            return;
        }
        (self.told, self.news, self.basis, self.detour_ends_at) = (None, None, None, None);
        (self.setbacks, self.was_displaced) = (Setbacks::default(), false);
        self.progress.restart(self.way_left());
        self.get_up(gatherings);
        if order.goal == Goal::Home && self.phase != Phase::Escaping {
            self.rest(order.point, gatherings);
        }
    }

    pub(super) fn update_key(&mut self) {
        self.key = self.order.key(self.lattice.shape(), self.route.is_partial);
    }

    /// The game has moved it. Returns whether that was a jump.
    pub(super) fn place(&mut self, position: Vec2, gatherings: &mut Gatherings) -> bool {
        let moved = std::mem::replace(&mut self.position, position).distance(position);
        (self.is_off_line, self.is_in_crowd) = (true, false);
        if !self.traits.is_driven {
            self.swerve = Swerve::default();
        }
        if !self.traits.is_driven || moved > JUMP {
            self.comebacks = self.comebacks.max(1);
        }
        if self.order.goal == Goal::Home && !self.traits.is_driven {
            self.stop(gatherings);
        }
        match (self.traits.is_driven, self.foothold) {
            (false, _) => moved > JUMP,
            (true, None) => moved > JUMP + 0.25 * self.velocity.length(),
            // Its next step would snatch it back to its tile.
            (true, Some(_)) => position.distance(self.bound_for) > JUMP,
        }
    }

    /// Lets `turn` give it another goal for the same request. If it was blocked, that spell lasts until
    /// a way is found, or it gets on.
    pub(super) fn within_spell(&mut self, turn: impl FnOnce(&mut Self)) {
        let spell = self.told.filter(|told| {
            matches!(told, News::Blocked(BlockReason::Unreachable | BlockReason::Crowd))
        });
        let news = self.news.filter(|&news| Some(news) == spell);
        turn(self);
        (self.told, self.news) = (spell.or(self.told), news.or(self.news));
    }

    /// Sets about its order anew from where it stands after a jump.
    pub(super) fn start_afresh(&mut self, gatherings: &mut Gatherings) {
        if self.order.goal == Goal::Home {
            self.drop_route();
            return self.stop(gatherings);
        }
        // Its target may have jumped with it, and it sees for itself when that has left.
        if self.order.is_chase() && self.told == Some(News::Arrived) && self.is_resting() {
            return;
        }
        self.get_up(gatherings);
        self.drop_route();
        (self.told, self.basis, self.detour_ends_at) = (None, None, None);
        (self.setbacks, self.was_displaced) = (Setbacks::default(), false);
        if let Some(errand) = self.errand.take() {
            self.take_errand(errand, gatherings);
        }
    }

    /// Ends its order, and makes the place where it stands its home.
    pub(super) fn stop(&mut self, gatherings: &mut Gatherings) {
        self.errand = None;
        self.take_order(Order::stay_at(self.footing()), gatherings);
    }

    /// Puts `corners` in place of the next `replaced` ones.
    pub(super) fn follow(&mut self, replaced: usize, corners: &[Vec2]) {
        let before = self.way_left();
        let start = self.footing();
        if self.is_tile_locked() {
            let lattice = self.lattice;
            let steps = lattice.steps(
                lattice.cell_at(start),
                corners.iter().map(|&corner| lattice.cell_at(corner)),
            );
            self.route.splice(replaced, steps.map(|cell| lattice.centre(cell)));
        } else {
            self.route.splice(replaced, corners.iter().copied());
        }
        if self.route.is_empty() {
            self.route.splice(0, [start].into_iter());
        }
        self.progress.reroute(self.way_left() - before);
    }

    pub(super) fn drop_route(&mut self) {
        self.route.clear();
        self.progress.restart(self.way_left());
        self.void_plan();
    }

    pub(super) fn void_plan(&mut self) {
        self.ticket = self.ticket.wrapping_add(1);
    }

    pub(super) fn rest(&mut self, anchor: Vec2, gatherings: &mut Gatherings) {
        self.phase = Phase::Resting { anchor, range: anchor.distance(self.footing()) };
        self.was_displaced = false;
        (self.progress, self.setbacks) = (Progress::default(), Setbacks::default());
        let is_partial = self.route.is_partial && self.order.goal != Goal::Home;
        self.drop_route();
        self.route.is_partial = is_partial;
        (self.detour_ends_at, self.calm, self.swerve) = (None, 0.0, Swerve::default());
        if self.key != GoalKey::NONE && self.seat.is_none() {
            self.seat = Some(gatherings.join(self.key, self.girth(), self.is_queueing()));
        }
    }

    pub(super) fn get_up(&mut self, gatherings: &mut Gatherings) {
        if let Phase::Aside(_) = self.phase {
            self.phase = Phase::Walking;
            self.drop_route();
        } else if self.is_resting() {
            self.phase = Phase::Walking;
        }
        if let Some(seat) = self.seat.take() {
            gatherings.leave(seat);
        }
    }
}
