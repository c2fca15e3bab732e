//! When a tile-locked agent steps, and whom it makes room for.

use bevy::math::{IVec2, Vec2};

use super::choice::tiles_ahead;
use crate::{
    agent::{Agent, Visit},
    locomotion::Tick,
    map::Cells,
};

/// Agents hold tiles against those whose first group is the same. The last layer is for no group.
pub(super) fn layer(agent: &Agent) -> usize {
    agent.params().groups.member_of.trailing_zeros() as usize
}

pub(super) fn can_step(agent: &Agent) -> bool {
    agent.params().top_speed() > 0.0 && agent.motion.turns != Some(0)
}

pub(super) fn has_way_to_go(agent: &Agent) -> bool {
    agent.is_following()
        && agent.remaining_distance() > agent.params().tolerance()
        && !agent.is_clearly_safe()
}

/// An agent that has been given a turn takes it, if only to stay, as soon as it has a route.
pub(super) fn wants_to_choose(agent: &Agent) -> bool {
    let has_turn = agent.motion.turns.is_some_and(|turns| turns > 0 && !agent.is_waiting());
    let has_come_to_link = agent.motion.turns_taken > 0
        && agent.link_ahead().is_some()
        && agent.route.end() == Some(agent.path_start());
    agent.motion.reserved_cell.is_none()
        || (has_turn || can_step(agent) && has_way_to_go(agent)) && !has_come_to_link
}

/// Whether `holder` leaves its tile for `pusher`, in a chain of pushes that `root` began.
pub(super) fn gives_way(holder: &Agent, pusher: &Agent, root: &Agent, tick: &Tick) -> bool {
    let is_under_root = |place: Vec2| {
        let mut tiles = root.lattice().footprint(root.lattice().cell_at(place));
        tiles.any(|tile| holder.lattice().covers(holder.cell(), tile))
    };
    let keeps_place = || {
        if holder.key().is_shared_with(root.key()) {
            return !root.visit().may_force_door()
                || root.would_join_cluster(tick.clusters.radius(root.key()), tick.cells(root));
        }
        // Two agents that want one tile would push each other off it in turn, for ever.
        root.visit() != Visit::First
            && (!root.visit().may_push()
                || holder.guards_place()
                || !root.order().is_chase()
                    && holder.is_settled()
                    && root.route.end().is_some_and(is_under_root))
    };
    can_step(holder)
        && (!holder.params().holds_ground || has_way_to_go(holder))
        && holder.params().priority <= pusher.params().priority.max(0)
        && !(!holder.is_active()
            && (holder.is_settled() || root.visit() != Visit::First)
            && keeps_place())
}

/// Keeps the route's next tile next to the agent's own: the route skips ahead, or leads back.
pub(super) fn step_along_route(agent: &mut Agent, from: IVec2, to: IVec2, cells: &Cells) {
    if agent.route.is_empty() {
        return;
    }
    let ahead = || tiles_ahead(&agent.route, cells.lattice);
    let passed = ahead().position(|tile| tile == to).map(|index| index + 1);
    let rejoined = || ahead().rposition(|tile| cells.can_step(to, tile));
    match passed.or_else(rejoined) {
        Some(passed) => (0..passed).for_each(|_| _ = agent.route.pass()),
        None => agent.route.lead_through(cells.lattice.centre(from)),
    }
}
