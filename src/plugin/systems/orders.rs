//! Gives an agent its request, and keeps it told of where the goals are.

use bevy::prelude::*;

use super::goals::{Goals, Requester, check, invalid};
use crate::{
    behavior::{Behavior, BehaviorKind, Patrol, Wander},
    plugin::{
        PathRequest, PathStatus, RequestKind, WaitReason,
        events::{Notice, Outbox},
        handle::AgentHandle,
        saved_request::PatrolProgress,
    },
    world::NavWorlds,
};

/// How much of a behavior's stops has to be read again.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Reread {
    CurrentStop,
    AllStops,
    /// The agent has just come into its world.
    Everything,
}

pub(super) fn pass_on(
    requester: Requester,
    handle: &mut AgentHandle,
    reread: Reread,
    goals: &mut Goals,
    worlds: &mut NavWorlds,
) -> Result<(), PathStatus> {
    const NO_MAP: PathStatus = PathStatus::Waiting(WaitReason::NoMap);
    let request = requester.request;
    check(request).map_err(invalid)?;
    let place = handle.place.map(|(world, id)| (&mut worlds[world], id));
    let Some(kind) = behavior_kind(request) else {
        let order = goals.order(requester, request.goals()[0], &mut handle.goal)?;
        let (world, id) = place.ok_or(NO_MAP)?;
        if handle.is_ordered {
            world.move_goal(id, order)
        } else {
            world.give_order(id, order)
        }
        return Ok(());
    };
    let (world, id) = match place {
        None if handle.is_goal_fixed => return Err(NO_MAP),
        Some((world, id)) if handle.is_ordered => {
            let read = |itinerary: &mut _| {
                goals.read_stops(
                    requester,
                    itinerary,
                    reread != Reread::CurrentStop,
                    &mut handle.goal,
                )
            };
            world.update_stops(id, reread == Reread::Everything, read)?;
            (world, id)
        }
        _ => {
            let stops = goals
                .shared_stops
                .get(requester)
                .unwrap_or_else(|| request.goals().iter().map(|_| None).collect());
            let mut behavior =
                Behavior::new(kind, stops, request.pause, request.progress.last_stop);
            goals.read_stops(requester, behavior.itinerary_mut(), true, &mut handle.goal)?;
            let (world, id) = place.ok_or(NO_MAP)?;
            world.give_behavior(id, behavior);
            (world, id)
        }
    };
    handle.goal_number =
        world.behavior(id).and_then(|behavior| behavior.itinerary().current()).unwrap_or(0);
    Ok(())
}

fn behavior_kind(request: &PathRequest) -> Option<BehaviorKind> {
    Some(match request.kind() {
        RequestKind::GoTo => return None,
        RequestKind::Nearest => BehaviorKind::Nearest,
        RequestKind::Flee { safe_distance } => BehaviorKind::Flee { safe_distance },
        RequestKind::Patrol { turns_back } => {
            BehaviorKind::Patrol(Patrol::new(turns_back, request.progress.is_heading_back))
        }
        RequestKind::Wander { radius, seed } => BehaviorKind::Wander(Wander::new(radius, seed)),
    })
}

/// Writes a patrol's place in its round into its request, so that it is saved with that.
pub(in crate::plugin) fn note_patrol_stops(
    outbox: Res<Outbox>,
    mut agents: Query<(&mut PathRequest, &AgentHandle)>,
) {
    for &(agent, notice) in &outbox.0 {
        if let Notice::Arrived(stop @ Some(_)) = notice
            && let Ok((mut request, handle)) = agents.get_mut(agent)
            && matches!(request.kind(), RequestKind::Patrol { .. })
            && handle.has_read(request.last_changed())
        {
            // A change would count as a new order.
            let progress = &mut request.bypass_change_detection().progress;
            *progress =
                PatrolProgress { last_stop: stop, is_heading_back: stop < progress.last_stop };
        }
    }
}
