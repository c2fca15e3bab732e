//! Leaving a wall, which an agent does apart from the crowd.

use bevy::math::Vec2;

use super::{Tick, move_to};
use crate::{
    agent::{Agent, AgentState, Input, StepReport},
    crowd::Claim,
    path::Obstacles,
};

/// Returns whether the agent is in a wall or still leaving one.
#[inline]
pub(crate) fn escape(agent: &mut Agent, tick: &Tick) -> bool {
    let (position, cells) = (agent.motion.position, tick.cells(agent));
    let is_in_wall = !cells.is_floor_at(position);
    if agent.is_escaping() {
        walk_out(agent, is_in_wall, tick);
        return true;
    }
    if is_in_wall {
        (agent.motion.claim, agent.motion.velocity) = (Claim::default(), Vec2::ZERO);
        if agent.order().is_home()
            && !tick.map.bounds().contains(tick.map.shape().tile_at(position))
        {
            // Off the map with no order, the agent is parked: the game put it there on purpose.
            agent.apply(
                Input::Stepped(&StepReport { seconds: tick.seconds, ..StepReport::default() }, 0.0),
                cells,
            );
            agent.motion.end_turn();
        } else {
            agent.apply(Input::InWall, cells);
        }
    }
    is_in_wall
}

fn walk_out(agent: &mut Agent, is_in_wall: bool, tick: &Tick) {
    let (position, params, cells) = (agent.motion.position, *agent.params(), tick.cells(agent));
    if position.distance(agent.route.next()) <= params.tolerance() {
        agent.route.pass();
    }
    // The map may have changed since the way out was found.
    let exit = agent.route.end().filter(|&exit| {
        cells.is_floor_at(exit)
            && (is_in_wall || cells.lattice.cell_at(exit) == cells.lattice.cell_at(position))
            && Obstacles { map: tick.map, profile_map: agent.class() }
                .toll_along(position, agent.route.next())
                .is_some()
    });
    let next = exit.map_or(position, |_| agent.route.next());
    move_to(agent, position.move_towards(next, params.top_speed() * tick.seconds), tick.seconds);
    let is_at =
        |exit: Vec2| agent.motion.position.distance(exit) <= params.tolerance() || params.is_driven;
    if !is_in_wall && exit.is_none_or(is_at) {
        agent.apply(Input::LeftWall, cells);
    } else if exit.is_none() && !agent.route.is_empty() {
        agent.apply(Input::InWall, cells);
    } else if matches!(agent.state(), AgentState::Escaping { trapped_at: Some(_) }) {
        agent.motion.end_turn();
    }
}
