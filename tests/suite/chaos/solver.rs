//! A bounded search for a way through a jam.
//!
//! The agent may first back off. Those on its route then step aside, it walks to its goal, and they go
//! back. One body moves at a time, and each move is checked against the walls and all other bodies, so a
//! way that is found really exists. Ways that need cleverer shuffling are missed.

use std::fmt;

use super::{
    body::{Body, ROUNDING},
    cells::{Cells, Search},
    house::{House, Spot},
};
use crate::support::*;

/// How far bodies may press into each other.
const MOST_PRESS: f32 = 0.05;
const MOST_BLOCKERS: usize = 6;
/// The agent tries backing off to so many of the nearest cells, and to so many spread over the rest.
const NEAR_RETREATS: usize = 8;
const FAR_RETREATS: usize = 16;
/// A route is this many tiles longer before it takes a step that somebody must make room for.
const BLOCKER_COST: f32 = 8.0;

pub struct Jam<'a> {
    pub house: &'a House,
    /// The first is the agent that wants to get through.
    pub bodies: &'a [Body<'a>],
    /// Tiles that a body would as soon go on to as go back.
    pub other_goals: &'a [(Entity, Spot)],
    /// The cells that the agent may walk over.
    pub is_allowed: &'a dyn Fn(Spot) -> bool,
    /// The links that the agent may take. The others only walk.
    pub links: Vec<[Spot; 2]>,
}

pub struct Way {
    retreat: Option<IVec2>,
    /// Who steps aside, and where to.
    asides: Vec<(Entity, Vec2)>,
    end: Spot,
}

/// A straight move. Coming out of a link is a move of no length.
#[derive(Clone, Copy)]
struct Move {
    floor: usize,
    from: Vec2,
    to: Vec2,
    /// A first move may begin in another body, if it presses no deeper and ends out of that body.
    is_first: bool,
}

impl Move {
    fn first(body: &Body, to: Vec2) -> Self {
        Self { floor: body.floor, from: body.at, to, is_first: true }
    }

    fn between(cells: &Cells, from: Spot, to: Spot) -> Self {
        Self { floor: to.0, from: cells.point(from), to: cells.point(to), is_first: false }
    }

    fn hits(&self, mover: &Body, other: &Body) -> bool {
        let gap_at = |point| mover.moved(self.floor, point).gap(other);
        let least = if self.is_first { gap_at(self.from).min(0.0) } else { 0.0 };
        gap_at(Segment2d::new(self.from, self.to).closest_point(other.at)) < least - ROUNDING
            || gap_at(self.to) < -MOST_PRESS - ROUNDING
    }

    fn is_clear(&self, mover: &Body, bodies: &[Body]) -> bool {
        !bodies.iter().any(|other| other.entity != mover.entity && self.hits(mover, other))
    }
}

impl<'a> Jam<'a> {
    pub fn with_links(self) -> Self {
        Self { links: self.cells(&self.bodies[0]).links(), ..self }
    }

    /// A way for the agent to any of the cells `goals`.
    pub fn solve(&self, goals: &[Spot]) -> Option<Way> {
        let agent = self.bodies[0];
        if goals.is_empty() || self.route(self.bodies, goals).is_none() {
            return None;
        }
        let retreats = self.walk(&agent, self.bodies, self.is_allowed, |_| false).reached;
        let far = retreats.iter().rev().step_by(retreats.len() / FAR_RETREATS + 1);
        let retreats = retreats.iter().take(NEAR_RETREATS).chain(far).copied().map(Some);
        [None].into_iter().chain(retreats).find_map(|retreat| self.attempt(retreat, goals))
    }

    /// Whether neither a wall nor one of `bodies` is in the straight way of `body` to `point`.
    pub fn can_go_straight(&self, body: &Body, point: Vec2, bodies: &[Body]) -> bool {
        let depth = |at| self.house.depth_in_walls(body.floor, at, body.agent.unwrap());
        let samples = (8.0 * body.at.distance(point)).ceil();
        Move::first(body, point).is_clear(body, bodies)
            && (1..=samples as u32).all(|n| depth(body.at.lerp(point, n as f32 / samples)) < 0.004)
    }

    fn attempt(&self, retreat: Option<Spot>, goals: &[Spot]) -> Option<Way> {
        let (mut layout, agent) = (self.bodies.to_vec(), self.bodies[0]);
        layout[0] = retreat.map_or(agent, |cell| self.put(&agent, cell));
        let (moves, end) = self.route(&layout, goals)?;
        let is_on_route = |body: &Body| moves.iter().any(|step| step.hits(&agent, body));
        let blockers: Vec<_> = (1..layout.len()).filter(|&it| is_on_route(&layout[it])).collect();
        if blockers.len() > MOST_BLOCKERS {
            return None;
        }
        let mut moved = move_each(&mut layout, blockers, |layout, index| {
            let (body, cells) = (&layout[index], self.cells(&layout[index]));
            let is_aside = |cell: Spot| !is_on_route(&body.moved(cell.0, cells.point(cell)));
            Some(self.put(body, self.walk(body, layout, &|_| true, is_aside).found?))
        })?;
        let asides = moved.iter().map(|&index| (layout[index].entity, layout[index].at)).collect();
        layout[0] = self.put(&agent, end);
        moved.reverse();
        move_each(&mut layout, moved, |layout, index| self.go_back(layout, index))?;
        Some(Way { retreat: retreat.map(|cell| cell.1), asides, end })
    }

    /// The agent's moves round those that won't make room, and past few of those that will. Also gives
    /// the last cell.
    fn route(&self, layout: &[Body], goals: &[Spot]) -> Option<(Vec<Move>, Spot)> {
        let (agent, cells) = (&layout[0], self.cells(&self.bodies[0]));
        let (movable, fixed): (Vec<Body>, Vec<Body>) =
            layout[1..].iter().partition(|body| body.makes_room_for(cells.agent));
        let links = &self.links;
        let to_move = |from, to| {
            Move::between(&cells, if links.contains(&[from, to]) { to } else { from }, to)
        };
        let onward = |cell| {
            let walked = cells.steps(cell, Neighbours::Four).into_iter().map(|step| step.0);
            let linked = links.iter().filter(|link| link[0] == cell).map(|link| link[1]);
            let priced = |next| {
                let step = to_move(cell, next);
                let cost = if step.is_clear(agent, &movable) { 1.0 } else { BLOCKER_COST };
                ((self.is_allowed)(next) && step.is_clear(agent, &fixed)).then_some((next, cost))
            };
            walked.chain(linked).filter_map(priced).collect::<Vec<_>>()
        };
        // Setting off on a move that is clear of everyone keeps the agent from sidling into a blocker.
        let starts = [layout, &fixed].map(|bodies| self.first_cells(agent, bodies));
        let starts = starts.into_iter().find(|starts| !starts.is_empty())?;
        let starts = starts.into_iter().filter(|&cell| (self.is_allowed)(cell));
        let path = Search::run(starts, onward, |cell| goals.contains(&cell)).path()?;
        let mut moves = vec![Move::first(agent, cells.point(path[0]))];
        moves.extend(path.windows(2).map(|pair| to_move(pair[0], pair[1])));
        Some((moves, *path.last()?))
    }

    /// Where a body that stepped aside ends: on the place that it left, or on its own goal.
    fn go_back(&self, layout: &[Body<'a>], index: usize) -> Option<Body<'a>> {
        let (body, home) = (&layout[index], self.bodies[index]);
        let is_taken = layout.iter().zip(self.bodies).any(|(now, before)| {
            now.entity != home.entity && now.gap(&home) < before.gap(&home).min(0.0) - ROUNDING
        });
        let by_home = if is_taken { Vec::new() } else { self.first_cells(&home, layout) };
        let goals = self.other_goals.iter().filter(|goal| goal.0 == home.entity);
        let goals: Vec<_> = goals.flat_map(|goal| self.cells(body).covering(goal.1)).collect();
        let is_end = |cell| by_home.contains(&cell) || goals.contains(&cell);
        let end = self.walk(body, layout, &|_| true, is_end).found?;
        Some(if goals.contains(&end) { self.put(body, end) } else { home })
    }

    /// Searches the cells that `body` can walk to while all other `bodies` stand still.
    pub fn walk(
        &self,
        body: &Body,
        bodies: &[Body],
        is_allowed: &dyn Fn(Spot) -> bool,
        is_goal: impl Fn(Spot) -> bool,
    ) -> Search {
        let cells = self.cells(body);
        let onward = |cell| {
            let mut steps = cells.steps(cell, Neighbours::Four);
            let is_clear = |next| Move::between(&cells, cell, next).is_clear(body, bodies);
            steps.retain(|&(next, _)| is_allowed(next) && is_clear(next));
            steps
        };
        let starts = self.first_cells(body, bodies).into_iter().filter(|&cell| is_allowed(cell));
        Search::run(starts, onward, is_goal)
    }

    /// The cells that a body can go straight to from where it stands: its own, and those beside that.
    fn first_cells(&self, body: &Body, bodies: &[Body]) -> Vec<Spot> {
        let cells = self.cells(body);
        let own = Some(cells.cell_at(body.floor, body.at)).filter(|&own| cells.fits(own));
        let beside = own.into_iter().flat_map(|own| cells.steps(own, Neighbours::Four));
        let near = own.into_iter().chain(beside.map(|step| step.0));
        near.filter(|&cell| self.can_go_straight(body, cells.point(cell), bodies)).collect()
    }

    fn cells<'b>(&self, body: &Body<'b>) -> Cells<'b>
    where
        'a: 'b,
    {
        Cells::new(self.house, body.agent.expect("only agents walk"))
    }

    fn put(&self, body: &Body<'a>, cell: Spot) -> Body<'a> {
        body.moved(cell.0, self.cells(body).point(cell))
    }
}

/// Moves each of `waiting` as soon as `find_place` has a place for it. Returns the order that they went
/// in, or `None` if one never can.
fn move_each<'a>(
    layout: &mut [Body<'a>],
    mut waiting: Vec<usize>,
    find_place: impl Fn(&[Body<'a>], usize) -> Option<Body<'a>>,
) -> Option<Vec<usize>> {
    let mut order = Vec::new();
    while !waiting.is_empty() {
        let (index, body) =
            waiting.iter().find_map(|&index| Some((index, find_place(layout, index)?)))?;
        layout[index] = body;
        waiting.retain(|&other| other != index);
        order.push(index);
    }
    Some(order)
}

impl fmt::Display for Way {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Some(cell) = self.retreat {
            write!(formatter, "the agent backs off to {cell}, ")?;
        }
        for (entity, place) in &self.asides {
            write!(formatter, "{entity} steps aside to {place:.1}, ")?;
        }
        write!(formatter, "the agent walks to {} on floor {}", self.end.1, self.end.0)
    }
}
