//! Arriving, gathering with others, and staying there.

use bevy::math::Vec2;

use super::{
    BlockReason, Goal, News,
    delay::PATIENCE,
    gatherings::Gatherings,
    progress::Progress,
    step::Step,
    walker::{CLEARLY_LEFT, Phase, Walker},
};
use crate::map::{Cells, Margin};

/// How near the end of its route an agent must come. One that the game drives can't be exact.
const ON_GOAL: f32 = 2e-3;
const ON_GOAL_IF_DRIVEN: f32 = 0.05;
/// Two bodies that touch are nearer than this.
const TOUCHING_RANGE: f32 = 1.5;
/// After making room, an agent at rest waits this many seconds before it goes back.
const LINGER: f32 = 0.4;
/// A blocked agent with less way left than this was only nudged off its nearest place.
const NUDGE: f32 = 3.0;
/// Seconds of calm after which an agent at rest falls asleep.
const SLEEP_AFTER: f32 = 0.5;
/// How often it may go back to its place after making room for one that has somewhere to get.
const COMEBACKS: u8 = 4;

impl Walker {
    #[inline]
    pub(super) fn is_at_end(&self, way_left: f32) -> bool {
        way_left <= if self.traits.is_driven { ON_GOAL_IF_DRIVEN } else { ON_GOAL }
    }

    /// At a wall's corner a chaser can touch its target, though its own way there is longer.
    #[inline]
    pub(super) fn touches_target(&self, cells: &Cells) -> bool {
        let reach = self.order.stopping_distance.min(TOUCHING_RANGE + self.lattice.core());
        self.order.is_chase()
            && self.position.distance_squared(self.order.point) < reach * reach
            && !self.is_tile_locked()
            && self.order.elsewhere.is_none()
            && cells.sees(self.position, self.order.point, Margin::for_radius(0.0))
    }

    /// Those that stopped wherever they met the gathering would form a long tail.
    pub(super) fn joins_gathering(&self, way_left: f32, step: &Step) -> bool {
        let Progress { stalled, held, .. } = self.progress;
        // A chaser first gets as near as it can, since it may yet touch the target.
        let is_near_enough = !self.order.is_chase() || stalled > PATIENCE / 4.0 || held > PATIENCE;
        // In a corridor the gathering is longer than any disc. Chasers have nothing to gain by stopping.
        let patience =
            if stalled > PATIENCE / 2.0 && !self.order.is_chase() { 2.0 } else { 6.0 } * PATIENCE;
        // Beyond a single file of them all, it has met a straggler, or one that can't get there.
        let radius = step.gatherings.radius(self.key, None);
        let is_in_file = way_left < 2.0 * (radius * radius / self.girth() + self.girth());
        is_near_enough && self.is_within_gathering(way_left, step) || held > patience && is_in_file
    }

    pub(super) fn is_within_gathering(&self, way_left: f32, step: &Step) -> bool {
        way_left < step.gatherings.radius(self.key, None) + self.girth()
    }

    /// Returns whether it could. It can't until it is sure that its route ends where it should.
    pub(super) fn arrive(&mut self, way_left: f32, step: &mut Step) -> bool {
        let (Some(basis), Some(end)) = (self.basis, self.route.end()) else { return false };
        let is_unsure =
            self.route.is_partial && basis.revision.is_none() || self.route.unplanned > 0.0;
        if is_unsure || self.has_drifted(&basis) && self.is_at_end(way_left) {
            return false;
        }
        let news = if self.route.is_partial {
            News::Blocked(BlockReason::Unreachable)
        } else if self.order.is_chase() && !self.is_at_end(way_left) {
            News::Blocked(BlockReason::Crowd)
        } else {
            News::Arrived
        };
        if let Some(news) = self.note_arrival(end, news) {
            self.tell(news);
        }
        self.rest(end, step.gatherings);
        true
    }

    /// Each that goes back moves others in a packed crowd, who go back in turn. That ends because only
    /// one that is `in_earnest`, on its way to somewhere new, lets them go back more often.
    #[inline]
    pub(super) fn allow_comebacks(&mut self, in_earnest: bool) {
        self.comebacks = if in_earnest { COMEBACKS } else { self.comebacks.min(1) };
    }

    /// It is to go back to its place once more.
    pub(super) fn spend_comeback(&mut self) {
        (self.comebacks, self.was_displaced) = (self.comebacks.saturating_sub(1), true);
    }

    /// Its place is taken, or it can't get there. It is content with where it stands.
    pub(super) fn give_up_going_back(&mut self, gatherings: &mut Gatherings) {
        if let Some(place) = self.route.end() {
            self.allow_comebacks(false);
            self.rest(place, gatherings);
        }
    }

    /// It has nowhere new to get.
    #[inline]
    pub(super) fn is_at_ease(&self) -> bool {
        self.is_resting() || self.is_going_back()
    }

    /// It has been where it is going, and made room for others. It has next to no right of way.
    #[inline]
    pub(super) fn is_going_back(&self) -> bool {
        match self.told {
            Some(News::Arrived) => true,
            Some(News::Blocked(BlockReason::Unreachable)) => {
                self.was_displaced || self.way_left() < NUDGE
            }
            _ => self.order.goal == Goal::Home,
        }
    }

    /// At rest: gets up if it has been moved off its place, or its target has.
    pub(super) fn stay(&mut self, is_at_home: bool, step: &mut Step) {
        if self.order.goal == Goal::Home && is_at_home {
            // Parting from a body that it overlaps, or a new wall, gives it a new home.
            self.order.point = self.position;
            self.phase = Phase::Resting { anchor: self.position, range: 0.0 };
        }
        if self.told == Some(News::Arrived) && self.order.is_chase() {
            let has_left = |target: Vec2| {
                self.range_to(target)
                    > self.order.stopping_distance.max(self.shortfall) + CLEARLY_LEFT
            };
            // Its route ended where its own body fits, which may be short of a target by a wall.
            if has_left(self.order.point)
                && has_left(step.cells(self).clear_of_walls(self.order.point, self.margin()))
            {
                (self.told, self.was_displaced) = (None, self.is_off_place(0.5 * CLEARLY_LEFT));
                self.get_up(step.gatherings);
            }
        } else if self.calm > LINGER
            && self.velocity == Vec2::ZERO
            && self.comebacks > 0
            && self.is_displaced(step.gatherings)
        {
            self.spend_comeback();
            self.get_up(step.gatherings);
        }
    }

    /// It was pushed off a target, or towards a threat, that stands still. If it pushed back in earnest,
    /// two with room for one would take turns for ever.
    #[inline]
    pub(super) fn is_regaining_place(&self) -> bool {
        (self.was_displaced && self.order.is_chase() || self.is_in_tussle())
            && !self.is_going_back()
    }

    /// It is on its way to somewhere new.
    #[inline]
    pub(super) fn is_active(&self) -> bool {
        !(self.is_at_ease() || self.is_regaining_place())
    }

    fn is_off_place(&self, slack: f32) -> bool {
        matches!(self.phase, Phase::Resting { anchor, range } if self.position.distance(anchor) > range + slack)
    }

    fn is_displaced(&self, gatherings: &Gatherings) -> bool {
        let Phase::Resting { anchor, range } = self.phase else { return false };
        let slack = if self.traits.is_driven { 2.0 * ON_GOAL_IF_DRIVEN } else { 0.02 };
        self.is_off_place(slack) && {
            let gathering = gatherings.radius(self.key, self.seat);
            gathering == 0.0
                || self.position.distance(anchor) > range.max(gathering) + 3.0 * self.girth()
        }
    }

    /// Whether nothing will change until the game or another body changes it.
    #[inline]
    pub(super) fn is_drowsy(&self) -> bool {
        // A wall may come between a chaser and a target that it caught from afar.
        let is_watching = self.order.is_chase()
            && self.order.stopping_distance > TOUCHING_RANGE + self.lattice.core()
            && self.told == Some(News::Arrived);
        let needs_a_tile = self.is_tile_locked() && self.foothold.is_none();
        self.is_resting()
            && !(is_watching
                || needs_a_tile
                || self.errand.as_ref().is_some_and(|errand| errand.keeps_awake(self.told)))
            && self.calm > SLEEP_AFTER
            && self.velocity == Vec2::ZERO
            && self.news.is_none()
    }
}
