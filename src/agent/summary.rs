use bevy::math::Vec2;

use super::{Activity, Walker};
use crate::{crowd::Presence, map::ClassId};

/// A chaser this many tiles from its target sees no difference in a move of that many.
const FAR_BEHIND: f32 = 32.0;
const UNSEEN_FROM_AFAR: f32 = 1.5;

/// All that is read of an agent between two steps, unless something happens to it.
///
/// It is a fraction of the size of the agent, which a frame then fetches from memory only once.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Summary {
    pub(crate) position: Vec2,
    pub(crate) velocity: Vec2,
    pub(crate) activity: Activity,
    pub(crate) profile_map: ClassId,
    /// Those of its route.
    pub(crate) version: u32,
    pub(crate) corners_left: u32,
    pub(crate) length_left: f32,
    pub(crate) is_partial: bool,
    /// Where its goal was when that was planned, and which of its errand's stops it is.
    pub(crate) aim: Option<Vec2>,
    pub(crate) stop: Option<u32>,
    /// How far its goal may move before it must be told at once.
    pub(crate) leeway: f32,
    /// It has an event to send, turns to account for or a link to enter.
    pub(crate) has_business: bool,
    pub(super) is_tile_locked: bool,
    /// `Some` if the crowd has its body and its wish for the next step already.
    pub(super) presence: Option<Presence>,
}

impl Walker {
    #[inline(always)]
    pub(crate) fn summary(&self) -> Summary {
        Summary {
            position: self.position,
            velocity: self.velocity,
            activity: self.activity(),
            profile_map: self.profile_map,
            version: self.route.version(),
            corners_left: self.route.corners_from_end().len() as u32,
            length_left: self.route.length_from(self.position),
            is_partial: self.route.is_partial,
            aim: self.aim(),
            stop: self.errand.as_ref().and_then(|errand| Some(errand.current()? as u32)),
            leeway: self.leeway(),
            has_business: self.news.is_some()
                || self.turns_taken > 0
                || self.link_at_hand().is_some(),
            is_tile_locked: self.is_tile_locked(),
            presence: None,
        }
    }

    #[inline]
    fn leeway(&self) -> f32 {
        let is_far_behind = self.order.is_chase()
            && self.is_under_way()
            && self.position.distance_squared(self.order.point) > FAR_BEHIND * FAR_BEHIND;
        if is_far_behind { UNSEEN_FROM_AFAR } else { self.threat_leeway() }
    }
}
