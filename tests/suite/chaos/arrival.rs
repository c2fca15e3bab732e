//! Where an agent must be to say `Arrived`.

use std::f32::consts::SQRT_2;

use super::{
    body::{Body, is_tile_locked, width},
    house::Spot,
    oracle::{Fault, Oracle},
    orders::{Order, SAFE_DISTANCE},
};
use crate::support::*;

/// A chaser catches its target when their edges are this far apart.
const CATCH_GAP: f32 = 0.15;
/// How far an agent or its target can be nudged before the agent is away. Also the widest gap in a
/// packed crowd.
const NUDGE: f32 = 0.5;
/// What a way from cell to cell can add to the way that a body walks.
const CELL_ERROR: f32 = 1.0;
/// A free body has clear room where it would be this far from all others.
const ELBOW_ROOM: f32 = 0.1;

impl Oracle<'_> {
    /// Whether the agent is at a goal or in a crowd round one, walls aside. This is quick enough to
    /// ask in every frame.
    pub fn is_near_a_goal(&self) -> bool {
        match self.actor.order {
            Order::Flee(threat) => {
                self.house.distance(self.body.entity, threat) >= SAFE_DISTANCE - NUDGE
            }
            _ => {
                self.goals().iter().any(|&goal| self.is_within_reach(goal) || self.is_packed(goal))
            }
        }
    }

    /// Heeds walls and free room too, for an agent that has had the time to settle.
    pub fn check_arrival(&self) -> Result<(), Fault> {
        if !self.is_near_a_goal() {
            return Err(Fault::new("arrived away from the goal", ""));
        }
        let goals = self.goals().into_iter();
        let near = goals.filter(|&goal| self.is_within_reach(goal) || self.is_packed(goal));
        near.map(|goal| self.check_place(goal)).reduce(Result::or).unwrap_or(Ok(()))
    }

    /// Walking distances that differ by less than this are no reason to move.
    pub fn much_nearer(&self) -> f32 {
        1.0 + width(self.body.radius)
    }

    /// From centre to centre, for a free agent that chases whatever is on `goal`.
    pub fn catching_distance(&self, goal: Spot) -> f32 {
        let is_target = |body: &&Body| {
            self.actor.order.targets().contains(&body.entity)
                && self.house.spot_of(body.entity) == goal
        };
        let target = self.bodies.iter().find(is_target).map_or(0.0, |target| target.radius);
        self.body.radius + target + CATCH_GAP
    }

    /// How far from `goal` the agent may be, by its own right.
    fn reach(&self, goal: Spot) -> f32 {
        // A wide body has arrived once it covers the goal's tile.
        let cover = (width(self.body.radius) - 1.0) / SQRT_2;
        let catch = match self.agent.movement {
            _ if !self.actor.order.is_chase() => 0.0,
            Movement::Free => self.catching_distance(goal),
            Movement::TileLocked(rule) if rule == Neighbours::Four || self.house.is_hex => {
                cover + 1.0
            }
            Movement::TileLocked(_) => cover + SQRT_2,
        };
        catch.max(cover + self.actor.stopping_distance) + NUDGE
    }

    pub fn is_within_reach(&self, goal: Spot) -> bool {
        goal.0 == self.body.floor
            && self.house.centre(goal).distance(self.body.at) <= self.reach(goal)
    }

    /// Only a fixed place has a crowd that counts: a chaser that does not touch has not arrived.
    fn is_packed(&self, goal: Spot) -> bool {
        !self.actor.order.is_chase() && self.is_in_crowd_at(goal)
    }

    /// Whether a chain of bodies joins the agent to one that takes up room at `goal`.
    pub fn is_in_crowd_at(&self, goal: Spot) -> bool {
        let on_goal = self.body.moved(goal.0, self.house.centre(goal));
        let (mut open, mut rest) = (vec![self.body], self.bodies[1..].to_vec());
        while let Some(link) = open.pop() {
            open.extend(rest.extract_if(.., |other| link.gap(other) <= NUDGE));
            open.sort_by(|one, other| other.gap(&on_goal).total_cmp(&one.gap(&on_goal)));
            if open
                .last()
                .is_some_and(|it| it.gap(&on_goal) < self.actor.stopping_distance + ELBOW_ROOM)
            {
                return true;
            }
        }
        false
    }

    fn check_place(&self, goal: Spot) -> Result<(), Fault> {
        let cells = self.cells();
        let distances = cells.distances(cells.covering(goal));
        let own = self.walking_distance(&cells, &distances);
        let is_joined = own <= self.reach(goal) + CELL_ERROR || self.house.sees(self.body.at, goal);
        if self.is_within_reach(goal) && is_joined {
            return Ok(());
        }
        if own.is_infinite() || !self.is_packed(goal) {
            return Err(Fault::new("arrived behind a wall", ""));
        }
        // Those of the agent's size and with its order can all move up, so only the others bar the way.
        let is_fellow = |body: &Body| {
            body.radius == self.body.radius
                && body.makes_room_for(self.agent)
                && self.actor_of(body).is_some_and(|other| other.order == self.actor.order)
        };
        let strangers: Vec<_> = self.bodies.iter().copied().filter(|it| !is_fellow(it)).collect();
        let margin = if is_tile_locked(self.agent) { 0.0 } else { ELBOW_ROOM };
        let is_room = |cell: Spot| {
            let there = self.body.moved(cell.0, cells.point(cell));
            distances.cost(cell).max(self.actor.stopping_distance) + self.much_nearer() < own
                && self.bodies[1..].iter().all(|other| there.gap(other) >= margin)
        };
        let room = self.jam(&|_| true).walk(&self.body, &strangers, &|_| true, is_room).found;
        room.map_or(Ok(()), |room| {
            let nearer = own - distances.cost(room);
            let detail = format!("{} is free, and {nearer:.1} tiles nearer", room.1);
            Err(Fault::new("arrived with room nearer the goal", detail))
        })
    }
}
