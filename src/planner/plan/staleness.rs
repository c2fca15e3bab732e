//! Whether edits concern a route.

use crate::{
    agent::{Agent, PlanStamp},
    search::Budget,
    world::NavWorld,
};

const AREA_WORK: usize = 8;
/// An edit that touches a small body's route adds less than this to the way between its ends.
const TOUCHING: f32 = 5.0;

pub(in crate::planner) enum Staleness {
    /// The route stands.
    None,
    /// The route needs planning if it is cut, or if the shortest way by an opening, whose length is given,
    /// could cost much less.
    Maybe(f32),
    /// The route needs planning, for edits or for anything else.
    Sure,
}

pub(in crate::planner) fn staleness(
    agent: &Agent,
    world: &NavWorld,
    budget: &mut Budget,
) -> Staleness {
    let (Some(stamp @ PlanStamp { revision, .. }), Some(end)) = (agent.stamp(), agent.route.end())
    else {
        return Staleness::Sure;
    };
    if agent.has_drifted(&stamp) || agent.route.unplanned > 0.0 {
        return Staleness::Sure;
    }
    let (mut by_edit, mut by_opening) = (0.0, 0.0);
    if let Some(revision) = revision {
        let (near, areas) =
            world.edits.nearness(revision, [agent.path_start(), end], agent.lattice().shape());
        let slack = TOUCHING + 3.0 * agent.lattice().core();
        budget.spend(AREA_WORK * areas);
        by_edit = near.by_edit - slack;
        // A link can make a far opening near.
        let is_linked = !world.map.links.is_empty() && near.by_opening.is_finite();
        by_opening = if is_linked { 0.0 } else { near.by_opening - slack };
    }
    if agent.is_on_detour() && revision.is_some() {
        by_opening = f32::INFINITY;
    } else if agent.route.is_partial
        && (revision < Some(world.edits.revisions.last_opening) || world.has_stairs)
    {
        // Any opening may lead to the goal, even one on another floor.
        return Staleness::Sure;
    }
    let length = agent.route.length_from(agent.path_start());
    let has_costs = world.map.profile_map(agent.class()).cells.has_costs();
    let may_be_cheaper = by_opening < if has_costs { f32::INFINITY } else { length };
    if by_edit > length && !may_be_cheaper { Staleness::None } else { Staleness::Maybe(by_opening) }
}
