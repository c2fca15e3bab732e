//! Planning the way out of a wall: straight to the nearest floor, or else round what is in the way.

use std::task::{Poll, ready};

use bevy::math::Vec2;

use super::Tools;
use crate::{
    agent::{Agent, AgentId, PlanResult},
    path::{Obstacles, PathQuery, Purpose},
    search::Budget,
    world::NavWorld,
};

#[derive(Debug, Clone, Copy)]
pub(super) enum Escape {
    FindNearest,
    /// With the nearest floor, if the straight line there only pays tolls.
    Search(Option<Vec2>),
}

impl Escape {
    pub(super) fn begin(agent: &Agent, tools: &mut Tools) -> Self {
        tools
            .arena
            .begin(PathQuery { start: agent.motion.position, ..agent.query(Purpose::Escape) });
        tools.escape.clear();
        Self::FindNearest
    }

    pub(super) fn advance(
        &mut self,
        id: AgentId,
        world: &NavWorld,
        Tools { arena, escape, .. }: &mut Tools,
        budget: &mut Budget,
    ) -> Poll<PlanResult> {
        let agent = &world.agents()[id];
        let (obstacles, start) =
            (Obstacles { map: &world.map, profile_map: agent.class() }, agent.motion.position);
        let margin = agent.lattice().margin(agent.params().radius);
        if let Self::FindNearest = self {
            let found = ready!(arena.advance(world.map.profile_map(agent.class()), budget));
            if let Some(&exit) = found.ok().and(arena.corners().last()) {
                let exit = if agent.is_tile_locked() { agent.lattice().snap(exit) } else { exit };
                let passable = obstacles.toll_along(start, exit).map(|_| exit);
                // A body that is only too wide for its place must not squeeze through a narrow gap.
                if obstacles.is_open_ground(start)
                    || obstacles.is_clear([start, exit], margin, budget)
                {
                    escape.extend(passable);
                } else {
                    arena.begin_escape(start, margin, obstacles);
                    *self = Self::Search(passable);
                }
            }
        }
        if let Self::Search(fallback) = self {
            escape.extend(
                ready!(arena.advance_escape(obstacles, budget)).unwrap_or(fallback.as_slice()),
            );
        }
        Poll::Ready(PlanResult::Escape(world.edits.revisions.latest))
    }
}
