//! What an agent does when others hold it up.

use bevy::math::Vec2;

use super::{
    BlockReason, News,
    progress::{GETTING_ON, Progress},
    queue::Lane,
    step::Step,
    walker::Walker,
};
use crate::crowd::{Rank, Stance, Steering};

/// Seconds that it bears with a body at rest, which should be making room.
pub(super) const PATIENCE: f32 = 1.0;
/// Seconds that it waits behind a body that makes no room, before it looks for a way round.
const PATIENCE_WITH_FIRM: f32 = 0.3;
/// A jam of walking bodies mostly clears by itself.
const PATIENCE_WITH_WALKERS: f32 = 6.0;
/// Seconds of being held up after which it says so.
const STUCK_AFTER: f32 = 3.0;
/// Seconds that an agent waits in a siding for one that is not getting on.
const LONGEST_WAIT: f32 = 1.0;
/// In tiles.
const SOME_GAIN: f32 = 0.25;

/// A need to make room for `winner` where the walls leave none.
#[derive(Debug, Clone, Copy)]
pub(super) struct Squeeze {
    pub(super) winner: usize,
    pub(super) is_pinned: bool,
}

/// A wait for another agent to pass.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Siding {
    pub(super) passer: usize,
    ticket: u32,
    /// The way that the passer has left once it is past.
    passed_at: f32,
    /// Its rank on the way there.
    pub(super) rank: Rank,
    /// Seconds that it has stood, there or on the way, while the passer was not getting on.
    waited: f32,
    /// The least way that it and the passer have had left, and the seconds since either had less.
    least_ways_left: Vec2,
    fruitless: f32,
}

impl Siding {
    pub(super) fn new(passer: usize, ticket: u32, passed_at: f32, rank: Rank) -> Self {
        let least_ways_left = Vec2::MAX;
        Self { passer, ticket, passed_at, rank, waited: 0.0, least_ways_left, fruitless: 0.0 }
    }

    /// Returns whether the passer is past, or is not coming.
    pub(super) fn wait(&mut self, own: &Walker, passer: Option<&Walker>, seconds: f32) -> bool {
        let Some(passer) = passer else { return true };
        let is_coming = passer.progress.stalled == 0.0
            && passer.velocity.dot(passer.route.next() - passer.position) > 0.0;
        self.waited =
            if is_coming || own.progress.stalled == 0.0 { 0.0 } else { self.waited + seconds };
        // Two that others push about never stand, and get nowhere either.
        let ways_left = Vec2::new(own.way_left(), passer.way_left());
        self.fruitless += seconds;
        if (self.least_ways_left - ways_left).max_element() > SOME_GAIN {
            (self.least_ways_left, self.fruitless) = (self.least_ways_left.min(ways_left), 0.0);
        }
        passer.ticket != self.ticket
            || passer.way_left() < self.passed_at
            || self.waited > LONGEST_WAIT
            || self.fruitless > STUCK_AFTER
    }
}

impl Walker {
    /// Notes whether it is getting on, and says so if it has not for long.
    #[inline]
    pub(super) fn keep_count(&mut self, way_left: f32, is_passed: bool, seconds: f32) {
        self.detour_ends_at.take_if(|end| way_left <= *end);
        self.setbacks.forget_if_past(way_left);
        if self.progress.held > GETTING_ON {
            self.setbacks.lose(seconds);
        }
        if self.progress.update(way_left, self.traits.speed, is_passed, seconds)
            && !self.setbacks.are_too_many()
        {
            self.told.take_if(|told| *told == News::Blocked(BlockReason::Crowd));
        } else if self.is_stuck() && self.told.is_none() && self.link_at_hand().is_none() {
            self.tell(News::Blocked(BlockReason::Crowd));
        }
    }

    /// It is about to leave its route for a siding or a detour, or has been pushed off it.
    pub(super) fn note_setback(&mut self) {
        // Tries that follow each other closely are one.
        if self.is_under_way() && self.progress.has_moved_on() {
            self.setbacks.add(self.way_left());
        }
    }

    /// Whether bodies have held it up for long.
    #[inline]
    pub(super) fn is_stuck(&self) -> bool {
        self.progress.held > STUCK_AFTER
            && (self.progress.blocker.is_some()
                || self.progress.has_yielded
                || self.is_tile_locked())
            || self.setbacks.are_too_many()
    }

    #[inline]
    pub(super) fn bear_delay(&mut self, step: &mut Step) -> Option<Lane> {
        let Progress { blocker, has_yielded, held, .. } = self.progress;
        if blocker.is_none() && !has_yielded {
            return None;
        }
        if blocker.is_some_and(|blocker| blocker.stance != Stance::Firm && !blocker.shares_goal) {
            self.progress.fidget_if_due();
        }
        if self.is_going_back() {
            let is_taken = blocker.is_some_and(|blocker| blocker.stance != Stance::Walking);
            if is_taken && held > PATIENCE || self.is_stuck() {
                self.give_up_going_back(step.gatherings);
            }
            return None;
        }
        let blocker = blocker?;
        let patience = match blocker.stance {
            Stance::Firm => PATIENCE_WITH_FIRM,
            Stance::Resting | Stance::Asleep => PATIENCE,
            Stance::Walking => PATIENCE_WITH_WALKERS,
        };
        (!blocker.shares_goal && self.progress.is_detour_due(patience)).then_some(Lane::Detour)
    }

    /// Returns whether it needs the planner to find it room to give way in. `is_due` is whether it is
    /// worth looking again for a siding.
    #[inline]
    pub(super) fn is_squeezed(&mut self, steering: &Steering, is_due: bool, seconds: f32) -> bool {
        let is_counting = steering.is_pinned && self.progress.stalled > 0.0 || self.pinned < 0.0;
        self.pinned = if is_counting { self.pinned + seconds } else { 0.0 };
        let is_pinned = self.pinned > PATIENCE;
        if !(is_pinned
            || steering.is_cornered && (is_due || self.progress.is_detour_due(PATIENCE_WITH_FIRM)))
        {
            return false;
        }
        self.pinned = if is_pinned { -PATIENCE } else { self.pinned };
        self.squeeze = steering.claim.rank.owner().map(|winner| Squeeze { winner, is_pinned });
        self.squeeze.is_some()
    }
}
