//! How agents move. Free and tile-locked agents differ only here, and both end a step with a `StepReport`.

mod escape;
pub(crate) mod free;
pub(crate) mod grid;
mod tick;

use bevy::math::Vec2;

pub(crate) use escape::escape;
pub(crate) use tick::{FORESIGHT, Tick};

use crate::{
    agent::{Agent, AgentId, AgentState, GoalClusters, Visit},
    crowd::{Body, BodyId, Claim, Groups, Placement, Stance},
};

/// Something that the game moves, and that agents walk round.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Obstacle {
    pub(crate) position: Vec2,
    pub(crate) velocity: Vec2,
    pub(crate) radius: f32,
    pub(crate) groups: Groups,
}

impl Obstacle {
    pub(crate) fn body(&self, number: usize) -> Body {
        Body {
            position: self.position,
            velocity: self.velocity,
            claim: Claim::of_obstacle(self.velocity, true),
            radius: self.radius,
            id: BodyId::of_obstacle(number),
            groups: self.groups,
            stance: Stance::Firm,
            ..Body::default()
        }
    }
}

/// An agent as the crowd sees it.
#[inline(always)]
pub(crate) fn body(agent: &Agent, id: AgentId, clusters: &GoalClusters) -> Body {
    let (params, motion) = (agent.params(), &agent.motion);
    let stance = match wants_to_walk(agent) {
        _ if params.is_paused || agent.is_tile_locked() => Stance::Firm,
        true => Stance::Walking,
        false if params.holds_ground => Stance::Firm,
        false => Stance::Resting,
    };
    let placement = match agent.state() {
        AgentState::Settled(_) if agent.order().is_home() => Placement::Home,
        _ if agent.guards_place() => Placement::Caught,
        AgentState::Settled(_) => Placement::Gathered,
        _ if agent.is_back_in_cluster(clusters) => Placement::Gathered,
        _ => Placement::Away,
    };
    Body {
        position: motion.position,
        velocity: if free::has_inertia(agent) {
            motion.velocity.clamp_length_max(motion.pace)
        } else {
            motion.velocity
        },
        claim: if agent.is_tile_locked() {
            Claim::of_obstacle(motion.velocity, agent.is_active())
        } else {
            motion.claim
        },
        radius: params.radius,
        id: BodyId::of_agent(id),
        goal: agent.key(),
        groups: params.groups,
        priority: params.priority,
        stance,
        placement,
        is_getting_on: agent.is_following() && !agent.monitor().is_held_up(),
        is_steered: !agent.is_tile_locked(),
    }
}

/// An agent that has just made room lets the other pass before it goes back.
#[inline(always)]
fn wants_to_walk(agent: &Agent) -> bool {
    match agent.state() {
        AgentState::Following { .. } => agent.visit() == Visit::First || !agent.monitor().lingers(),
        state => matches!(state, AgentState::Yielding(_)),
    }
}

#[inline]
fn move_to(agent: &mut Agent, position: Vec2, seconds: f32) {
    let (is_driven, motion) = (agent.params().is_driven, &mut agent.motion);
    (motion.velocity, motion.bound_for) = ((position - motion.position) / seconds, position);
    if !is_driven {
        motion.position = position;
    }
}
