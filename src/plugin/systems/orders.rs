//! Gives an agent in a scene its request, and keeps it told of where the goals are.

use bevy::prelude::*;

use super::goals::{Asker, Goals, check, invalid};
use crate::{
    agent::{Errand, Goal, Traits},
    plugin::{PathRequest, PathStatus, WaitReason, enrolment::Enrolment, request::Destination},
    source::Grids,
};

/// `reads_all` is whether to look where all of an errand's stops are, and not only the next.
pub(super) fn pass_on(
    entity: Entity,
    request: &PathRequest,
    traits: Traits,
    enrolment: &mut Enrolment,
    reads_all: bool,
    goals: &mut Goals,
    grids: &mut Grids,
) -> Result<(), PathStatus> {
    check(request).map_err(invalid)?;
    let (place, is_ordered, old_goal) = (enrolment.place, enrolment.is_ordered, enrolment.goal);
    let under_way = place
        .filter(|_| is_ordered)
        .and_then(|(scene, number)| grids.worlds[scene].walker(number).errand.take());
    let grid = place.map(|(scene, _)| (&*grids, scene));
    let asker = Asker { entity, request, traits, grid, set_out_from: enrolment.set_out_from };
    match request.destination {
        Destination::One(goal) => {
            let order = goals.order(asker, goal, &mut enrolment.goal)?;
            let Some((scene, number)) = place else { return Ok(()) };
            let scene = &mut grids.worlds[scene];
            if is_ordered {
                scene.update_order(number, order);
            } else {
                scene.give_order(number, Some(order));
                scene.walker(number).has_arrived =
                    enrolment.has_arrived && order.goal == Goal::Place;
            }
        }
        Destination::Errand(ref stops, _) if stops.is_fixed() && place.is_none() => {
            return Err(PathStatus::Waiting(WaitReason::NoMap));
        }
        Destination::Errand(ref stops, manner) => {
            let is_under_way = under_way.is_some();
            let new = || {
                let stops = goals
                    .shared_stops
                    .get(asker)
                    .unwrap_or_else(|| stops.iter().map(|_| None).collect());
                request.progress.resume(Errand::new(manner, stops, request.pause))
            };
            let errand = under_way.or(enrolment.errand.take()).unwrap_or_else(new);
            let errand = enrolment.errand.insert(errand);
            goals.read_stops(asker, errand, reads_all || !is_under_way, &mut enrolment.goal)?;
            enrolment.goal_number = errand.current().unwrap_or(0);
            let Some((scene, number)) = place else { return Ok(()) };
            match enrolment.errand.take() {
                Some(errand) if is_under_way => grids.worlds[scene].update_errand(number, errand),
                Some(errand) => grids.worlds[scene].give_errand(number, errand),
                None => {}
            }
        }
    }
    if let Some(((scene, number), hold_up)) = place.zip(enrolment.hold_up.take())
        && enrolment.goal == old_goal
    {
        grids.worlds[scene].walker(number).recall(*hold_up);
    }
    Ok(())
}
