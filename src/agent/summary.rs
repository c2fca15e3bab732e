use bevy::math::Vec2;

use super::{Agent, Goal, Outcome, PathStatus};
use crate::{crowd::Presence, map::ClassId};

/// A chaser this many tiles from its target sees no difference in a move of that many.
const FAR_BEHIND: f32 = 32.0;
const UNSEEN_FROM_AFAR: f32 = 1.5;

/// All that is read of an agent between two steps, unless something happens to the agent.
///
/// A summary is a fraction of the size of an agent, so a frame fetches each agent from memory only once.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Summary {
    pub(crate) position: Vec2,
    pub(crate) velocity: Vec2,
    pub(crate) status: PathStatus,
    pub(crate) class: ClassId,
    pub(crate) route_version: u32,
    pub(crate) corners_left: u32,
    pub(crate) length_left: f32,
    pub(crate) is_partial: bool,
    /// Where the goal was when the route was planned.
    pub(crate) aim: Option<Vec2>,
    /// Which of a behavior's stops that goal is.
    pub(crate) stop: Option<u32>,
    /// How far the target or the threat may move before the agent must be told at once.
    pub(crate) leeway: f32,
    /// Whether there is an event to send, a turn to account for or a link to enter.
    pub(crate) is_eventful: bool,
    pub(crate) is_tile_locked: bool,
    /// `Some` if the crowd already has the body and the desired motion for the next step.
    pub(crate) presence: Option<Presence>,
}

impl Agent {
    #[inline(always)]
    pub(crate) fn summary(&self, stop: Option<usize>) -> Summary {
        Summary {
            position: self.motion.position,
            velocity: self.motion.velocity,
            status: self.status(),
            class: self.class,
            route_version: self.route.version(),
            corners_left: self.route.corners_from_end().len() as u32,
            length_left: self.route.length_from(self.motion.position),
            is_partial: self.is_out_of_reach() && !self.order.is_home(),
            aim: self.stamp.filter(|_| !self.order.is_home()).map(|stamp| stamp.goal),
            stop: stop.map(|stop| stop as u32),
            leeway: self.leeway(),
            is_eventful: self.has_event()
                || self.motion.turns_taken > 0
                || self.link_at_hand().is_some(),
            is_tile_locked: self.is_tile_locked(),
            presence: None,
        }
    }

    #[inline]
    fn leeway(&self) -> f32 {
        let position = self.motion.position;
        match self.order.goal {
            Goal::Target(_)
                if self.is_following()
                    && position.distance_squared(self.order.point) > FAR_BEHIND * FAR_BEHIND =>
            {
                UNSEEN_FROM_AFAR
            }
            // The agent may be pushed a little nearer before it is asked again.
            Goal::Refuge { threat, safe_distance }
                if safe_distance > 0.0 && self.is_settled_as(Outcome::Arrived) =>
            {
                position.distance(threat) - safe_distance - UNSEEN_FROM_AFAR
            }
            _ => 0.0,
        }
    }
}
