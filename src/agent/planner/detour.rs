//! A way round the bodies that hold an agent up: a small search that rejoins its route, and if that
//! fails, a whole new plan.

use std::task::{Poll, ready};

use bevy::math::Vec2;

use super::obstruction::{Obstruction, RANGE};
use crate::{
    agent::{NavWorld, Walker},
    crowd::{Body, Stance},
    map::{Cells, STEPS},
    path::{PathQuery, Purpose, SearchArena, grazing},
    search::Budget,
};

/// A body slower than this, in tiles a second, is standing.
const STANDING: f32 = 0.5;
/// The route is rejoined this far beyond the last blocked tile on it.
const REJOIN_BEYOND: f32 = 2.0;
/// It is given up after this much work: where there is no way, it would visit every portal.
const MOST_WORK: u64 = 200_000;
/// The share of a detour that an agent keeps to, though its target moves or a way opens.
const COMMITMENT: f32 = 0.75;

#[derive(Debug)]
pub(super) struct Detour {
    ask: PathQuery,
    obstruction: Obstruction,
    /// How many corners of the route lie beyond the place where it is rejoined.
    corners_kept: usize,
    /// The route that it is a detour from.
    version: u32,
    work: u64,
}

impl Detour {
    /// `None` if the agent is on its route, and no standing body is.
    pub(super) fn begin(
        agent: usize,
        scene: &NavWorld,
        arena: &mut SearchArena,
        budget: &mut Budget,
    ) -> Option<Self> {
        let walker = &scene.walkers[agent];
        if !walker.is_under_way() {
            return None;
        }
        let mut obstruction = Obstruction::round(walker, &scene.crowd, budget, |body| {
            is_in_the_way(body, agent, walker)
        });
        let next = walker.progress.is_lost.then(|| (walker.route.next(), 1));
        let (goal, passed) = rejoining_point(walker, &obstruction).or(next)?;
        let start = free_start(agent, scene, &obstruction).unwrap_or(walker.footing());
        obstruction.free(walker.lattice.cell_at(start));
        let obstructed = Some(obstruction.bounds());
        let ask = PathQuery { start, goal, obstructed, ..walker.ask(Purpose::Detour) };
        arena.begin(ask);
        let corners_kept = walker.route.corners_from_end().len() - passed;
        Some(Self { ask, obstruction, corners_kept, version: walker.route.version(), work: 0 })
    }

    pub(super) fn advance(
        &mut self,
        agent: usize,
        scene: &mut NavWorld,
        arena: &mut SearchArena,
        budget: &mut Budget,
    ) -> Poll<()> {
        let walker = &mut scene.walkers[agent];
        while let Some(end) = walker
            .route
            .end()
            .filter(|_| self.work < MOST_WORK && walker.route.version() == self.version)
        {
            let profile_map = scene.map.profile_map_mut(walker.profile_map);
            let poll = budget.metered(&mut self.work, |budget| {
                self.obstruction.advance(arena, profile_map, budget)
            });
            match ready!(poll) {
                Ok(_) => self.take(walker, arena.corners(), end, &profile_map.cells),
                Err(_) if self.ask.purpose == Purpose::Reach => break,
                Err(_) => {
                    self.ask = PathQuery { goal: end, purpose: Purpose::Reach, ..self.ask };
                    self.corners_kept = 0;
                    arena.begin(self.ask);
                }
            }
        }
        Poll::Ready(())
    }

    fn take(&self, walker: &mut Walker, path: &[Vec2], end: Vec2, cells: &Cells) {
        walker.note_setback();
        let replaced = walker.route.corners_from_end().len().saturating_sub(self.corners_kept);
        let is_at_start =
            walker.lattice.cell_at(walker.footing()) == walker.lattice.cell_at(self.ask.start);
        walker.follow(replaced, &path[usize::from(is_at_start && path.len() > 1)..]);
        walker.is_off_line = true;
        // The blocked tiles may have nudged the path's end.
        walker.route.extend_to(end);
        let length: f32 = path.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
        let ends_at = walker.way_left() - COMMITMENT * length;
        // A long way round may come to the route from ahead, and follow it back to where it rejoins.
        let before = walker.way_left();
        walker.route.cut_spur(self.corners_kept, walker.traits.radius, cells);
        let saved = before - walker.way_left();
        walker.progress.reroute(-saved);
        let ends_at = ends_at - 0.5 * saved;
        walker.detour_ends_at = Some(walker.detour_ends_at.map_or(ends_at, |old| old.min(ends_at)));
    }
}

/// A free tile to step back to, if the agent shares its own with a body. A path from that one could
/// lead out through the body.
fn free_start(agent: usize, scene: &NavWorld, Obstruction(blocked): &Obstruction) -> Option<Vec2> {
    let walker = &scene.walkers[agent];
    let (cells, lattice) = (&scene.map.profile_map(walker.profile_map).cells, walker.lattice);
    let (at, radius) = (walker.footing(), walker.traits.radius);
    let leads_away = |to: &Vec2| {
        let mut is_clear = cells.sees(at, *to, grazing(radius, cells));
        scene.crowd.bodies_near(at, radius + 0.2, |body| {
            let squareness =
                (body.position - at).normalize_or_zero().dot((*to - at).normalize_or_zero());
            is_clear &= squareness < 0.5 || !is_in_the_way(body, agent, walker);
        });
        is_clear
    };
    let shared =
        blocked.iter().find(|&&tile| tile == lattice.cell_at(at) && !walker.is_tile_locked())?;
    let free = STEPS.iter().map(|step| shared + step).filter(|tile| !blocked.contains(tile));
    free.map(|tile| lattice.centre(tile))
        .filter(leads_away)
        .min_by(|a, b| a.distance(at).total_cmp(&b.distance(at)))
}

fn is_in_the_way(body: &Body, agent: usize, walker: &Walker) -> bool {
    let is_chase = walker.order.is_chase();
    let is_its_target =
        is_chase && body.position.distance(walker.order.point) < body.radius.max(0.5);
    // Free agents slide round their own kind, where tile-locked chasers must look for a free side.
    let is_fellow = body.goal.is_shared_with(walker.key) && !(is_chase && walker.is_tile_locked());
    let is_pressing = body.stance == Stance::Firm
        && body.position.distance(walker.position) < body.radius + walker.lattice.core() + 1.0;
    body.id.agent() != Some(agent)
        && walker.traits.groups.avoid(body.groups)
        && !(is_its_target || is_fellow)
        && (body.velocity.length() < STANDING || is_pressing)
}

/// A place on the route beyond the blocked tiles, and how many corners come before it.
fn rejoining_point(walker: &Walker, Obstruction(blocked): &Obstruction) -> Option<(Vec2, usize)> {
    let ahead = |distance| walker.route.point_ahead(walker.footing(), distance);
    let reach = 0.5 + walker.lattice.rim(walker.traits.radius);
    let is_blocked = |point: Vec2| {
        blocked
            .iter()
            .any(|&tile| (walker.lattice.centre(tile) - point).abs().max_element() < reach)
    };
    let mut distances = (1..=2 * RANGE).rev().map(|distance| distance as f32);
    let last_blocked = distances.find(|&distance| is_blocked(ahead(distance).0))?;
    Some(ahead(last_blocked + REJOIN_BEYOND))
}
