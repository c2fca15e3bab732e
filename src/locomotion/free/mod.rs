//! Free movement: an agent goes at any angle, as far as the crowd's steering lets it.

mod desired;

use bevy::math::Vec2;

pub(crate) use desired::desired_motion;
pub(super) use desired::has_inertia;

use super::{Tick, move_to, wants_to_walk};
use crate::{
    agent::{Agent, AgentId, Hindrance, StepReport, Visit, WayAhead},
    crowd::{Placement, Stance, Steering},
};

/// An agent that makes less than this share of its speed hardly moves.
const SLOW: f32 = 0.25;
/// Seconds of that after which a jam with no traffic is a deadlock.
const DEADLOCK_AFTER: f32 = 0.8;

/// Seconds after which an agent is wedged between members of its cluster, though none stands right ahead.
const WEDGED_AFTER: f32 = 1.5;

#[inline(always)]
pub(crate) fn step(agent: &mut Agent, id: AgentId, steering: &Steering, tick: &Tick) -> StepReport {
    let (from, params, cells) = (agent.motion.position, *agent.params(), tick.cells(agent));
    let (radius, stride) = (params.radius, params.speed * tick.seconds);
    let distance = || stride.min(agent.remaining_distance()).max(0.0);
    let to = if steering.is_hindered {
        steering.position
    } else if params.is_paused || !wants_to_walk(agent) {
        cells.slide(from, Vec2::ZERO, radius)
    } else if params.is_driven {
        // The game moves the agent in a straight line, so it can't round a corner within the step.
        cells.slide(from, (agent.route.next() - from).clamp_length_max(distance()), radius)
    } else {
        let distance = distance();
        agent.route.walk(from, distance, radius, cells)
    };
    move_to(agent, to, tick.seconds);
    desired::keep_pace(agent, tick);
    (agent.motion.claim, agent.motion.swerve) = (steering.claim, steering.swerve);
    if steering.is_hindered {
        agent.motion.is_off_line = true;
        agent.route.note_step([from, to], radius, cells);
    }

    let mut has_lost_route = false;
    if agent.motion.is_off_line && !agent.route.is_empty() && !params.is_paused {
        let position = agent.motion.position;
        agent.route.turn_corners(
            position,
            radius,
            agent.is_on_detour() || !agent.is_following(),
            cells,
        );
        let may_arrive =
            || steering.meets_cluster || agent.remaining_distance() <= agent.packing_radius();
        has_lost_route = (tick.is_check_due(id) || may_arrive())
            && !agent.route.is_in_sight(position, radius, cells);
    }
    let is_slow =
        agent.motion.velocity.length_squared() < SLOW * SLOW * params.speed * params.speed;
    StepReport {
        seconds: tick.seconds,
        stride,
        is_slow,
        is_mid_step: false,
        has_lost_route,
        hindrance: if steering.is_hindered {
            hindrance(agent, steering, is_slow, tick)
        } else {
            None
        },
        way_ahead: steering.blocker.map_or(WayAhead::Open, |blocker| match blocker.placement {
            _ if !blocker.closes_way => WayAhead::Narrow,
            Placement::Away => WayAhead::Crossed,
            _ => WayAhead::Taken,
        }),
        meets_cluster: steering.meets_cluster
            || agent.monitor().stalled() > WEDGED_AFTER
                && steering
                    .blocker
                    .is_some_and(|it| it.shares_goal && it.placement.is_in_cluster()),
        made_room: steering.claim.is_yielding.then(|| steering.claim.rank.is_active()),
    }
}

#[inline]
fn hindrance(agent: &Agent, steering: &Steering, is_slow: bool, tick: &Tick) -> Option<Hindrance> {
    let is_stalled = agent.monitor().stalled() > DEADLOCK_AFTER;
    let is_deadlock = is_stalled && !steering.swerve.saw_traffic;
    let jam = if is_deadlock && !agent.visit().may_push() {
        Hindrance::Occupied
    } else {
        Hindrance::Traffic
    };
    let yields_to_agent = steering.claim.is_yielding && steering.claim.rank.owner().is_some();
    let is_returning = agent.visit() != Visit::First;
    Some(match steering.blocker {
        _ if yields_to_agent && steering.is_pinned && is_slow => Hindrance::Pinned,
        _ if steering.is_cornered => Hindrance::HeadOn,
        Some(blocker)
            if blocker.shares_goal && (is_returning || blocker.placement != Placement::Caught) =>
        {
            Hindrance::Fellow
        }
        Some(blocker) if blocker.stance == Stance::Walking => jam,
        Some(blocker) if blocker.stance == Stance::Firm || blocker.shares_goal => {
            if is_returning {
                Hindrance::Occupied
            } else {
                Hindrance::Immovable
            }
        }
        Some(_) if is_returning && !desired::may_push(agent, tick) => Hindrance::Occupied,
        Some(_) => Hindrance::Settled,
        // Bodies beside the agent can hold it as fast as one ahead.
        None if steering.claim.is_yielding || steering.swerve.is_pressed && is_stalled => jam,
        None => return None,
    })
}
