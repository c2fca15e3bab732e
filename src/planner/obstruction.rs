//! Bodies as walls, on a copy of the cells, so that the usual searches and smoothing heed them.

use super::Tools;
use crate::{
    agent::{Agent, AgentId},
    crowd::{Body, Stance},
    path::{Obstruction, PathQuery},
    search::Budget,
    world::NavWorld,
};

const GATHER_WORK: usize = 500;
const BODY_WORK: usize = 30;
const CROWD_RANGE: f32 = 5.0;

/// The cells near `agent` on which it would run into a body that `counts`.
pub(super) fn obstruction(
    agent: &Agent,
    world: &NavWorld,
    budget: &mut Budget,
    counts: impl Fn(&Body) -> bool,
) -> Obstruction {
    let (point, lattice) = (agent.motion.position, agent.lattice());
    let mut blocked = Obstruction::round(lattice.cell_at(point));
    budget.spend(GATHER_WORK);
    world.crowd.bodies_near(point, Obstruction::RANGE as f32 + lattice.core(), |body| {
        budget.spend(BODY_WORK);
        if agent.params().groups.avoid(body.groups) && counts(body) {
            lattice
                .cells_under(body.position, body.radius)
                .for_each(|cell| blocked.set(cell, true));
        }
    });
    blocked
}

/// How many other agents walk near one. In a crowd, right of way does better than any one agent's plan.
pub(super) fn walkers_near(id: AgentId, world: &NavWorld) -> usize {
    let (agent, mut count) = (&world.agents()[id], 0);
    let (position, range) = (agent.motion.position, CROWD_RANGE + agent.params().radius);
    world.crowd.bodies_near(position, range, |body| {
        count +=
            usize::from(body.stance == Stance::Walking && body.position.distance(position) < range);
    });
    count.saturating_sub(1)
}

impl Tools {
    /// Begins a search on tiles, which is to be advanced on the overlay.
    pub(super) fn begin_on_overlay(
        &mut self,
        query: PathQuery,
        blocked: &Obstruction,
        (agent, world): (&Agent, &NavWorld),
        budget: &mut Budget,
    ) {
        let cells = &mut self.overlay.cells;
        budget.spend(cells.copy_round(&world.map.profile_map(agent.class()).cells, agent.cell()));
        for cell in blocked.cells() {
            budget.spend(BODY_WORK);
            cells.set_floor(cell, false);
        }
        self.arena.begin(query);
    }
}
