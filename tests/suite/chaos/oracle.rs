//! Judges whether an agent's status is the truth, and whether it has done what it can.

use std::fmt::Display;

use super::{
    actor::Actor,
    body::Body,
    cells::{Cells, Search},
    house::{House, Spot},
    orders::Order,
    solver::Jam,
    storm::Chaos,
};
use crate::support::*;

pub const JAMMED: PathStatus = PathStatus::Blocked(BlockReason::Crowd);

pub struct Fault {
    pub kind: &'static str,
    pub detail: String,
}

impl Fault {
    pub fn new(kind: &'static str, detail: impl Display) -> Self {
        Self { kind, detail: detail.to_string() }
    }
}

/// One agent among all others, at one moment.
pub struct Oracle<'a> {
    pub house: &'a House,
    pub actor: &'a Actor,
    pub agent: &'a PathAgent,
    pub body: Body<'a>,
    /// The agent's own body is the first.
    pub bodies: Vec<Body<'a>>,
    actors: &'a [Actor],
    /// The fixed goals of the agents that are jammed.
    jammed_goals: Vec<(Entity, Spot)>,
}

impl<'a> Oracle<'a> {
    /// `None` while the agent is disabled or on a link. `bodies` are those of [`Chaos::bodies`].
    pub fn new(chaos: &'a Chaos, index: usize, bodies: &[Body<'a>]) -> Option<Self> {
        let (Chaos { house, actors, .. }, actor) = (chaos, &chaos.actors[index]);
        let mut bodies = bodies.to_vec();
        let own = bodies.iter().position(|body| body.entity == actor.entity)?;
        bodies.swap(0, own);
        let is_jammed = |actor: &&Actor| house.game.status(actor.entity) == JAMMED;
        let fixed_goal = |actor: &Actor| match &actor.order {
            Order::Places(goals) if goals.len() == 1 => Some((actor.entity, goals[0])),
            _ => None,
        };
        let others = actors.iter().filter(|_| is_jammed(&actor)).filter(is_jammed);
        let jammed_goals = others.filter_map(fixed_goal).collect();
        let (body, agent) = (bodies[0], bodies[0].agent?);
        Some(Self { house, actor, agent, body, bodies, actors, jammed_goals })
    }

    /// Passes an agent that has done as it was told, or truly can't.
    pub fn check(&self) -> Result<(), Fault> {
        use PathStatus::{Arrived, Blocked, Failed, Idle};
        let Actor { entity, order, arrivals, blocks, .. } = self.actor;
        let status = self.house.game.status(*entity);
        let is_held_up = *blocks > 0 || matches!(status, Blocked(_));
        match (order, status) {
            // The cause of a failure was checked when it happened.
            (Order::None, Idle) | (_, Failed(_)) => Ok(()),
            (Order::None, _) => Err(Fault::new("not idle with no order", "")),
            (_, JAMMED) => self.check_jam(),
            (_, _) if order.is_endless() && *arrivals > 0 => Ok(()),
            // By `docs/orders.md`, a patrol whose stops are all in one place stays there.
            (Order::Patrol(stops), Arrived)
                if stops.iter().all(|&stop| self.is_within_reach(stop)) =>
            {
                Ok(())
            }
            (Order::Patrol(stops), _) if is_held_up => self.check_patrol(stops),
            (Order::Wander(_) | Order::WanderNear(_), _) if is_held_up => self.check_wander(),
            (_, Arrived) if !order.is_endless() => self.check_arrival(),
            (&Order::Flee(threat), Blocked(_)) => self.check_flight(threat),
            (_, Blocked(BlockReason::Unreachable)) if self.actor.can_arrive(self.house) => {
                Err(Fault::new("unreachable, with a way", ""))
            }
            (_, Blocked(BlockReason::Unreachable)) => Ok(()),
            _ => Err(Fault::new("gets nowhere", "")),
        }
    }

    pub fn goals(&self) -> Vec<Spot> {
        self.actor.order.goals(self.house)
    }

    /// The goal that the agent has chosen, or all of them if it does not say.
    pub fn chosen_goals(&self) -> Vec<Spot> {
        let chosen = self.house.game.get::<AgentRoute>(self.body.entity).chosen();
        let goal = chosen.and_then(|index| self.actor.order.goal(self.house, index));
        goal.map_or_else(|| self.goals(), |goal| vec![goal])
    }

    pub fn actor_of(&self, body: &Body) -> Option<&Actor> {
        self.actors.iter().find(|actor| actor.entity == body.entity)
    }

    pub fn cells(&self) -> Cells<'a> {
        Cells::new(self.house, self.agent)
    }

    pub fn cell(&self, cells: &Cells) -> Spot {
        cells.cell_at(self.body.floor, self.body.at)
    }

    /// The agent's own entry in `distances`. A round body can stand by a corner where its cell is a wall.
    pub fn walking_distance(&self, cells: &Cells, distances: &Search) -> f32 {
        let near = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y]
            .map(|offset| cells.cell_at(self.body.floor, self.body.at + 0.5 * offset));
        let cell = near.into_iter().find(|&cell| cells.fits(cell));
        cell.map_or(f32::INFINITY, |cell| distances.cost(cell))
    }

    pub fn jam<'b>(&'b self, is_allowed: &'b dyn Fn(Spot) -> bool) -> Jam<'b> {
        Jam {
            house: self.house,
            bodies: &self.bodies,
            other_goals: &self.jammed_goals,
            is_allowed,
            links: Vec::new(),
        }
    }
}
