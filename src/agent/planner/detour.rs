//! A way round the bodies that hold an agent up.
//!
//! While it is searched for, the tiles under those bodies are walls, so the same searches and the same
//! smoothing heed them. A small search that rejoins the route comes first, and then a whole new plan.

use std::task::{Poll, ready};

use bevy::math::{IRect, IVec2, Vec2};
use smallvec::SmallVec;

use crate::{
    agent::{Scene, Walker, walker::Phase},
    crowd::{Body, Stance},
    map::{Margin, STEPS, tile_at},
    route::{Ask, Purpose, SearchArena},
    search::Budget,
};

/// Bodies within this many tiles of the agent are heeded.
const RANGE: f32 = 7.0;
/// Holds every tile in that range.
const MOST_TILES: usize = 18 * 18;
/// A body slower than this, in tiles a second, is standing.
const STANDING: f32 = 0.5;
/// How far into a tile a body must reach to block it.
const REACH_IGNORED: f32 = 0.1;
/// The route is rejoined this far beyond the last blocked tile on it.
const REJOIN_BEYOND: f32 = 2.0;
/// A whole plan is given up after this much work: where there is no way, it would visit every gate.
const MOST_WORK: i64 = 200_000;
const BEGIN_WORK: usize = 500;
const TILE_WORK: usize = 30;

#[derive(Debug)]
pub(super) struct Detour {
    ask: Ask,
    blocked: SmallVec<[IVec2; MOST_TILES]>,
    /// How many corners of the route lie beyond the place where it is rejoined.
    corners_kept: usize,
    /// The route that it is a detour from.
    edition: u32,
    work_left: i64,
}

impl Detour {
    /// `None` if no standing body is on the agent's route.
    pub(super) fn begin(
        agent: usize,
        scene: &Scene,
        arena: &mut SearchArena,
        budget: &mut Budget,
    ) -> Option<Self> {
        let walker = &scene.walkers[agent];
        if walker.phase != Phase::Walking || walker.route.is_empty() {
            return None;
        }
        let mut blocked = blocked_tiles(agent, scene);
        budget.spend(BEGIN_WORK + TILE_WORK * blocked.len());
        let (goal, passed) = rejoining_point(walker, &blocked)?;
        let start = free_start(agent, scene, &mut blocked);
        let area = blocked.iter().fold(IRect::EMPTY, |area, &tile| area.union_point(tile));
        let ask = Ask {
            start,
            goal,
            margin: walker.margin(),
            purpose: Purpose::Detour,
            is_head_only: false,
            obstructed: Some(area),
        };
        arena.begin(ask);
        let corners_kept = walker.route.corners_from_end().len() - passed;
        Some(Self {
            ask,
            blocked,
            corners_kept,
            edition: walker.route.edition(),
            work_left: MOST_WORK,
        })
    }

    pub(super) fn advance(
        &mut self,
        agent: usize,
        scene: &mut Scene,
        arena: &mut SearchArena,
        budget: &mut Budget,
    ) -> Poll<()> {
        while self.work_left > 0 {
            let before = budget.left();
            self.blocked.retain(|tile| scene.map.cells.set_floor(*tile, false));
            let poll = arena.advance(&scene.map, budget);
            self.blocked.iter().for_each(|&tile| _ = scene.map.cells.set_floor(tile, true));
            budget.spend(TILE_WORK * self.blocked.len());
            self.work_left -= before - budget.left() - (TILE_WORK * self.blocked.len()) as i64;

            let walker = &mut scene.walkers[agent];
            let Some(end) = walker.route.end().filter(|_| walker.route.edition() == self.edition)
            else {
                break;
            };
            match ready!(poll) {
                Ok(_) => {
                    self.take(walker, arena.corners());
                    break;
                }
                Err(_) if self.ask.purpose == Purpose::Reach => break,
                Err(_) => {
                    self.ask = Ask { goal: end, purpose: Purpose::Reach, ..self.ask };
                    self.corners_kept = 0;
                    arena.begin(self.ask);
                }
            }
        }
        Poll::Ready(())
    }

    fn take(&self, walker: &mut Walker, path: &[Vec2]) {
        let end = walker.route.end();
        let replaced = walker.route.corners_from_end().len().saturating_sub(self.corners_kept);
        let is_at_start = tile_at(walker.position) == tile_at(self.ask.start);
        walker.follow(replaced, &path[usize::from(is_at_start && path.len() > 1)..]);
        walker.is_off_line = true;
        // The blocked tiles may have nudged the path's end.
        end.into_iter().for_each(|end| walker.route.extend_to(end));
        let length: f32 = path.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
        walker.detour_ends_at = Some(walker.way_left() - 0.75 * length);
    }
}

fn blocked_tiles(agent: usize, scene: &Scene) -> SmallVec<[IVec2; MOST_TILES]> {
    let walker = &scene.walkers[agent];
    let own_tile = tile_at(walker.position);
    let range = IRect::from_center_half_size(own_tile, IVec2::splat(RANGE as i32 + 1));
    let mut rows = [0_u32; 18];
    scene.crowd.bodies_near(walker.position, RANGE, |body| {
        if body.id.agent() == Some(agent) || !is_in_the_way(body, walker) {
            return;
        }
        let reach = (body.radius - REACH_IGNORED).max(0.0);
        let first = tile_at(body.position - reach).max(range.min);
        let last = tile_at(body.position + reach).min(range.max);
        for y in first.y..=last.y {
            for x in first.x..=last.x {
                let outside = (IVec2::new(x, y).as_vec2() - body.position).abs() - 0.5;
                let is_under = outside.max(Vec2::ZERO).length() <= reach;
                rows[(y - range.min.y) as usize] |= u32::from(is_under) << (x - range.min.x);
            }
        }
    });
    let tiles = (0..18).flat_map(|y| {
        (0..18).filter(move |x| rows[y] >> x & 1 == 1).map(move |x| IVec2::new(x, y as i32))
    });
    tiles.map(|offset| range.min + offset).collect()
}

/// Where the search starts. If the agent shares its tile with a body, a path from there could lead
/// out through that body, so it steps back to a free tile first.
fn free_start(agent: usize, scene: &Scene, blocked: &mut SmallVec<[IVec2; MOST_TILES]>) -> Vec2 {
    let (walker, cells) = (&scene.walkers[agent], &scene.map.cells);
    let (at, radius) = (walker.position, walker.traits.radius);
    if !blocked.contains(&tile_at(at)) {
        return at;
    }
    let leads_away = |to: &Vec2| {
        let mut is_clear = cells.sees(at, *to, Margin::for_radius(0.5 * radius));
        scene.crowd.bodies_near(at, radius + 0.2, |body| {
            let squareness =
                (body.position - at).normalize_or_zero().dot((*to - at).normalize_or_zero());
            is_clear &= squareness < 0.5 || !is_in_the_way(body, walker);
        });
        is_clear
    };
    let free = STEPS.iter().map(|&step| tile_at(at) + step).filter(|tile| !blocked.contains(tile));
    let nearest = free
        .map(|tile| tile.as_vec2())
        .filter(leads_away)
        .min_by(|a, b| a.distance(at).total_cmp(&b.distance(at)));
    nearest.unwrap_or_else(|| {
        blocked.retain(|tile| *tile != tile_at(at));
        at
    })
}

fn is_in_the_way(body: &Body, walker: &Walker) -> bool {
    let is_its_target =
        walker.order.is_chase() && body.position.distance(walker.order.point) < body.radius;
    walker.traits.groups.avoid(body.groups)
        && !is_its_target
        && !body.goal.is_shared_with(walker.key)
        && (body.velocity.length() < STANDING
            || body.stance == Stance::Firm
                && body.position.distance(walker.position) < body.radius + 1.0)
}

/// A place on the route beyond the blocked tiles, and how many corners come before it.
fn rejoining_point(walker: &Walker, blocked: &[IVec2]) -> Option<(Vec2, usize)> {
    let ahead = |distance| walker.route.point_ahead(walker.position, distance);
    let reach = 0.5 + walker.traits.radius;
    let is_blocked = |point: Vec2| {
        blocked.iter().any(|tile| (tile.as_vec2() - point).abs().max_element() < reach)
    };
    let distances = (1..=(4.0 * RANGE) as u32).rev().map(|half_tiles| 0.5 * half_tiles as f32);
    let last_blocked = distances.into_iter().find(|&distance| is_blocked(ahead(distance).0))?;
    Some(ahead(last_blocked + REJOIN_BEYOND))
}
