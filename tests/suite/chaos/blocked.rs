//! When an agent may say `Blocked`: only where nothing that it can do would help.

use super::{
    body::{Body, is_tile_locked},
    cells::Cells,
    house::Spot,
    oracle::{Fault, Oracle},
    orders::{Order, SAFE_DISTANCE},
    solver::Way,
};
use crate::support::*;

/// An agent that blames a crowd has a body within this many tiles of its edge.
const CROWD_WITHIN: f32 = 3.0;

impl Oracle<'_> {
    pub fn check_jam(&self) -> Result<(), Fault> {
        let is_near = |other: &Body| {
            self.house.distance(self.body.entity, other.entity) < CROWD_WITHIN + self.body.radius
        };
        if !self.bodies[1..].iter().any(is_near) {
            return Err(Fault::new("blocked by a crowd with nobody near", ""));
        }
        match self.actor.order {
            Order::Flee(threat) => self.check_flight(threat),
            Order::Wander(_) | Order::WanderNear(_) => self.check_wander(),
            // The agent need not change its choice of goal, so it is right if any choice is blocked.
            _ => {
                let checks =
                    self.chosen_goals().into_iter().map(|goal| self.check_jam_before(goal));
                checks.reduce(Result::or).unwrap_or(Ok(()))
            }
        }
    }

    /// For an agent that flees, and is not safe. It need only run where it comes no nearer the threat,
    /// and gets before the threat could even in a straight line.
    pub fn check_flight(&self, threat: Entity) -> Result<(), Fault> {
        let (cells, now) = (self.cells(), self.house.distance(self.body.entity, threat));
        if now >= SAFE_DISTANCE + 0.5 && cells.fits(self.cell(&cells)) {
            return Err(Fault::new("blocked in flight, though safe", ""));
        }
        let range = |cell| cells.point(cell).distance(self.house.game.position(threat));
        let walked = cells.distances(vec![self.cell(&cells)]);
        let is_allowed = |cell| range(cell) >= now - 1e-3 && walked.cost(cell) + 1.0 < range(cell);
        let mut refuges = self.free_cells(&cells, &walked.reached, |_| true);
        refuges.retain(|&cell| range(cell) >= SAFE_DISTANCE + 0.5);
        forbid(self.jam(&is_allowed).solve(&refuges), "blocked in flight, with a way to safety")
    }

    /// For a wanderer that gets nowhere. Any tile well inside its ground would do.
    pub fn check_wander(&self) -> Result<(), Fault> {
        let cells = self.cells();
        let Some((centre, radius)) = self.actor.order.ground(self.house) else { return Ok(()) };
        let range = |point: Vec2| point.distance(self.house.centre(centre));
        let is_inside = self.body.floor == centre.0 && range(self.body.at) <= radius;
        let is_on_ground =
            |cell: Spot| cell.0 == centre.0 && range(cells.point(cell)) < radius - 1.0;
        let mut ground: Vec<_> = self.house.spots().filter(|&cell| is_on_ground(cell)).collect();
        ground.retain(|&cell| cells.fits(cell) && cells.point(cell).distance(self.body.at) > 1.5);
        // Once it is on its ground, a wanderer takes no way that leaves it.
        let is_allowed = |cell| !is_inside || is_on_ground(cell);
        let (jam, ground) = (self.jam(&is_allowed), self.free_cells(&cells, &ground, |_| true));
        forbid(jam.solve(&ground), "wanders nowhere, with a way")?;
        let by_link = jam.with_links().solve(&ground).filter(|_| !is_inside);
        forbid(by_link, "wanders nowhere, with a way by a link")
    }

    /// For a patrol that has arrived at no stop.
    pub fn check_patrol(&self, stops: &[Spot]) -> Result<(), Fault> {
        let cells = self.cells();
        let stops: Vec<_> = stops.iter().flat_map(|&stop| cells.covering(stop)).collect();
        let stops = self.free_cells(&cells, &stops, |_| true);
        forbid(self.jam(&|_| true).with_links().solve(&stops), "patrols to no stop, with a way")
    }

    /// An agent need not drive off a body that rests on its goal, whatever that body's order. The agent
    /// must still get as far as the crowd there.
    fn check_jam_before(&self, goal: Spot) -> Result<(), Fault> {
        if self.can_catch_at_once(goal) {
            return Err(Fault::new("blocked with a straight way to the target", ""));
        }
        let cells = self.cells();
        let distances = cells.distances(cells.covering(goal));
        let own = self.walking_distance(&cells, &distances);
        let within = |range: f32, all: &[Spot]| -> Vec<Spot> {
            all.iter().copied().filter(|&cell| distances.cost(cell) <= range).collect()
        };
        let stops_short = self.actor.order.is_chase() && is_tile_locked(self.agent);
        let stopping = if self.body.radius > 0.5 { 0.0 } else { self.actor.stopping_distance };
        let at_goal = within(stopping.max(f32::from(stops_short)), &distances.reached);

        let jam = self.jam(&|_| true);
        let jam = if own.is_finite() { jam } else { jam.with_links() };
        // A jammed agent does not rest on the goal, and may have a goal of its own to go on to.
        let rests = |body: &Body| !jam.other_goals.iter().any(|goal| goal.0 == body.entity);
        let ends = self.free_cells(&cells, &at_goal, rests);
        forbid(jam.solve(&ends), "deadlock")?;
        if own.is_finite() {
            // By `docs/links.md`, a goal that can be walked to is not sought by way of another floor.
            let by_link = self.jam(&|cell| cell.0 == goal.0).with_links().solve(&ends);
            forbid(by_link, "deadlock with a way round by a link")?;
        }

        // A nearer place in the crowd helps only an agent that would arrive there.
        let is_in_queue =
            !matches!(self.actor.order, Order::Places(_)) && self.is_in_crowd_at(goal);
        let free = self.free_cells(&cells, &distances.reached, |_| true);
        match free.first() {
            Some(&nearest) if !at_goal.contains(&nearest) && !is_in_queue => {
                let rim = (distances.cost(nearest) + 1.0).min(own - self.much_nearer());
                forbid(jam.solve(&within(rim, &free)), "deadlock short of a crowd")
            }
            _ => Ok(()),
        }
    }

    /// A free chaser catches between cells, where the solver does not look.
    fn can_catch_at_once(&self, goal: Spot) -> bool {
        let is_free_chase = self.actor.order.is_chase() && !is_tile_locked(self.agent);
        let (target, at) = (self.house.centre(goal), self.body.at);
        let catch = target.move_towards(at, self.catching_distance(goal) - 0.01);
        is_free_chase
            && goal.0 == self.body.floor
            && self.house.is_floor(goal, self.agent)
            && self.house.sees(at, goal)
            && self.jam(&|_| true).can_go_straight(&self.body, catch, &self.bodies)
    }

    /// Those of `all` where the agent would overlap no other body that `counts`.
    fn free_cells(&self, cells: &Cells, all: &[Spot], counts: impl Fn(&Body) -> bool) -> Vec<Spot> {
        let is_free = |&cell: &Spot| {
            let there = self.body.moved(cell.0, cells.point(cell));
            !self.bodies[1..].iter().any(|other| there.overlaps(other) && counts(other))
        };
        all.iter().copied().filter(is_free).collect()
    }
}

fn forbid(way: Option<Way>, kind: &'static str) -> Result<(), Fault> {
    way.map_or(Ok(()), |way| Err(Fault::new(kind, way)))
}
