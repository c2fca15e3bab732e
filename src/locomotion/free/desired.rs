//! The desired velocity of a free agent, and its right of way.

use bevy::math::Vec2;

use crate::{
    agent::{Agent, AgentId, AgentState, Visit},
    crowd::{BodyId, DesiredMotion, Rank},
    locomotion::{FORESIGHT, Tick, wants_to_walk},
};

/// Seconds of being held up after which an agent begins to count as jammed. At twice that, it fully is.
const JAM_AFTER: f32 = 2.0;
/// Lanes must form this many tiles before a door or a corner.
const NEAR_CORNER: f32 = 12.0;
/// A returning agent this near its place, beyond its own width, could push off whoever has taken that.
const NEAR_PLACE: f32 = 0.7;

#[inline(always)]
pub(crate) fn desired_motion(agent: &Agent, id: AgentId, tick: &Tick) -> DesiredMotion {
    let (params, route, position) = (agent.params(), &agent.route, agent.motion.position);
    // A chaser that coasted off the target that it has caught would catch it again.
    let stops_at_once = params.is_paused || agent.is_settled() && agent.order().is_chase();
    let mut desired = DesiredMotion {
        heading: Vec2::ZERO,
        speed: 0.0,
        top_speed: params.top_speed(),
        straight_ahead: f32::INFINITY,
        nears_corner: false,
        rank: Rank::NONE,
        jammed: (agent.monitor().held() * JAM_AFTER.recip() - 1.0).clamp(0.0, 1.0),
        acceleration: if stops_at_once { f32::INFINITY } else { acceleration(agent, tick) },
        swerve: agent.motion.swerve,
        looks_ahead: tick.is_look_due(id) || route.is_empty(),
        profile_map: agent.class(),
    };
    if !wants_to_walk(agent) {
        if let AgentState::Settled(rest) = agent.state() {
            desired.heading = rest.heading.unwrap_or_default();
        }
        return desired;
    }
    let (leg, remaining) = (route.next() - position, agent.remaining_distance().max(0.0));
    let distance = leg.length();
    let mut speed = desired.top_speed.min(remaining * tick.per_second);
    if desired.acceleration.is_finite() {
        let room = remaining.min(distance + route.room_to_turn(position));
        speed = speed.min(stoppable_speed(room, desired.acceleration, tick.seconds));
    }
    if speed > 0.0 && distance > 1e-6 {
        (desired.heading, desired.speed) = (leg / distance, speed);
        desired.rank = rank(agent, BodyId::of_agent(id), remaining, tick);
    }
    if let Some(seed) = agent.monitor().perturbation() {
        if agent.monitor().is_forceful() && agent.is_active() {
            desired.rank = Rank::new(params.priority, f32::NEG_INFINITY, BodyId::of_agent(id));
        }
        // A turn that differs by agent and by try, and is mostly backwards.
        let scattered = (id as u32).wrapping_add(seed).wrapping_mul(0x9e37_79b9) >> 24;
        desired.heading =
            desired.heading.rotate(Vec2::new(-0.5, scattered as f32 / 128.0 - 1.0).normalize());
    }
    desired.nears_corner = distance < NEAR_CORNER && route.corners_from_end().len() > 1;
    desired.straight_ahead =
        distance.min(remaining + (agent.order().stopping_distance - params.radius).max(0.0));
    desired
}

#[inline]
fn rank(agent: &Agent, id: BodyId, remaining: f32, tick: &Tick) -> Rank {
    match agent.state() {
        AgentState::Yielding(to) if remaining > agent.params().radius => to.rank,
        AgentState::Yielding(_) => Rank::NONE,
        _ if agent.visit() != Visit::First => {
            if may_push(agent, tick) {
                Rank::lowest(id)
            } else {
                Rank::NONE
            }
        }
        // Among the chasers at a target there is nothing to gain by pushing, and they would never settle.
        _ if agent.order().is_chase() && remaining < tick.clusters.radius(agent.key()) => {
            Rank::NONE
        }
        _ => Rank::new(agent.params().priority, remaining - agent.monitor().credit(), id),
    }
}

/// Whether a returning agent moves settled ones. It moves neither whoever has its place, nor its own cluster
/// unless that shuts it out of a room.
pub(super) fn may_push(agent: &Agent, tick: &Tick) -> bool {
    let near =
        (2.0 * agent.params().radius + NEAR_PLACE).max(2.0 * tick.clusters.radius(agent.key()));
    let is_shut_out = || {
        agent.monitor().is_held_up()
            && !agent.order().is_chase()
            && tick.clusters.radius(agent.key()) > 2.0 * agent.packing_radius()
            && agent.has_doorway_ahead(tick.cells(agent))
    };
    agent.visit().may_push() && agent.remaining_distance() > near
        || agent.visit().may_force_door() && is_shut_out()
}

#[inline]
pub(in crate::locomotion) fn has_inertia(agent: &Agent) -> bool {
    agent.params().acceleration.is_finite() && !agent.is_tile_locked()
}

#[inline]
pub(super) fn keep_pace(agent: &mut Agent, tick: &Tick) {
    if has_inertia(agent) {
        let most = agent.motion.pace + acceleration(agent, tick) * tick.seconds;
        agent.motion.pace = agent.motion.velocity.length().min(most);
    }
}

/// Far from the origin, too gentle a start would be lost in rounding, step after step.
#[inline]
fn acceleration(agent: &Agent, tick: &Tick) -> f32 {
    let grain = f32::EPSILON * agent.motion.position.abs().max_element();
    // A tick may be shorter than the one that was prepared for.
    let per_second = FORESIGHT * tick.per_second;
    agent.params().acceleration.max(grain * per_second * per_second)
}

/// The speed from which whole ticks of braking end after `distance`.
fn stoppable_speed(distance: f32, acceleration: f32, seconds: f32) -> f32 {
    let half_step = 0.5 * acceleration * seconds;
    (half_step * half_step + 2.0 * acceleration * distance).sqrt() - half_step
}
