//! Choosing the goal of a behavior.

use std::task::{Poll, ready};

use bevy::math::{Rect, Vec2};

use super::{Tools, flow_fields::FieldKey};
use crate::{
    agent::{Agent, AgentId, WorldId},
    behavior::{BehaviorKind, Choice, Itinerary, Wander},
    map::ProfileMap,
    path::{PathQuery, Purpose, SearchArena},
    search::Budget,
    world::{NavWorld, NavWorlds},
};

/// A wanderer tries this many points, and then rests where it is.
const WANDER_TRIES: u8 = 24;
/// Among narrow passages nearly every point that a wanderer draws is in a wall.
const DRAWS_PER_TRY: usize = 32;
const DRAW_WORK: usize = 20;
/// The last tries look within this many tiles.
const LEAST_WANDER: f32 = 2.5;
/// A goal by links must cost less than this share of the nearest without them.
const WORTH_LINKS: f32 = 0.9;

#[derive(Debug)]
enum Stage {
    Nearest,
    /// With the flow field, unless a link search does the work, and the nearest stop without links.
    NearestByLinks(Option<usize>, Option<(usize, f32)>),
    Flee,
    Wander(WanderSearch),
}

#[derive(Debug)]
pub(super) struct ChoiceSearch {
    world: WorldId,
    id: AgentId,
    stage: Stage,
}

impl ChoiceSearch {
    pub(super) fn begin(
        world_id: WorldId,
        id: AgentId,
        world: &NavWorld,
        tools: &mut Tools,
    ) -> Option<Self> {
        let (agent, behavior) = (&world.agents()[id], world.behavior(id)?);
        let (itinerary, first) = (behavior.itinerary(), behavior.itinerary().first_stop()?);
        let stage = match behavior.kind() {
            BehaviorKind::Nearest => {
                let here = itinerary.stops().filter(|(_, stop)| stop.elsewhere.is_none());
                let query = PathQuery { method: first.method, ..agent.query(Purpose::Reach) };
                tools.nearest_goal.begin(
                    query,
                    here.map(|(number, stop)| (number, stop.point)),
                    itinerary.current(),
                );
                Stage::Nearest
            }
            &BehaviorKind::Flee { safe_distance } => {
                let cells = &world.map.profile_map(agent.class()).cells;
                tools.arena.begin_flee(agent.path_start(), first.point, safe_distance, cells);
                Stage::Flee
            }
            BehaviorKind::Wander(wander) => Stage::Wander(WanderSearch {
                wander: wander.clone(),
                centre: first.point,
                tries: 0,
                is_trying: false,
            }),
            BehaviorKind::Patrol(_) => return None,
        };
        Some(Self { world: world_id, id, stage })
    }

    /// Ready with `None` if no choice is wanted any more, or a linked map has no index yet.
    pub(super) fn advance(
        &mut self,
        worlds: &NavWorlds,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Poll<Option<Choice>> {
        let world = &worlds[self.world];
        let Some(behavior) = world.behavior(self.id).filter(|_| world.wants_choice(self.id)) else {
            return Poll::Ready(None);
        };
        let agent = &world.agents()[self.id];
        let map = world.map.profile_map(agent.class());
        match &mut self.stage {
            Stage::Nearest | Stage::NearestByLinks(..) => {
                self.nearest(behavior.itinerary(), worlds, tools, budget)
            }
            Stage::Flee => {
                let refuge = ready!(tools.arena.advance_flee(&map.cells, budget))
                    .filter(|&cell| cell != agent.cell());
                Poll::Ready(Some(Choice::Refuge(refuge.map(|cell| agent.lattice().centre(cell)))))
            }
            Stage::Wander(search) => {
                let point = ready!(search.advance(agent, map, &mut tools.arena, budget));
                Poll::Ready(Some(Choice::Point(point, search.wander.rng.clone())))
            }
        }
    }

    fn nearest(
        &mut self,
        itinerary: &Itinerary,
        worlds: &NavWorlds,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Poll<Option<Choice>> {
        let (map, agent) = (&worlds[self.world].map, &worlds[self.world].agents()[self.id]);
        let (profile_map, start) = (map.profile_map(agent.class()), agent.path_start());
        let chosen = loop {
            if let Stage::NearestByLinks(field, by_walking) = self.stage {
                let by_links = if let Some(number) = field {
                    let entry = &mut tools.flow_fields.all[number];
                    let way = ready!(entry.way_from(agent.cell(), worlds, budget));
                    let found =
                        way.and_then(|way| Some((entry.field.goal_of(way, budget)?, way.cost)));
                    tools.flow_fields.discard(number);
                    found
                } else {
                    ready!(tools.advance_link_search(worlds, budget))
                };
                break by_links
                    .filter(|&(_, cost)| {
                        by_walking.is_none_or(|(_, walk)| cost < WORTH_LINKS * walk)
                    })
                    .or(by_walking);
            }
            let best = ready!(tools.nearest_goal.advance(&mut tools.arena, profile_map, budget));
            let range =
                best.map_or(f32::INFINITY, |(_, cost)| cost / profile_map.cells.lowest_cost());
            if !map.links.iter().any(|link| link.from.distance(start) < range) {
                break best;
            }
            let goals = itinerary.stops().map(|(number, stop)| {
                let (world, point) = stop.destination(self.world);
                (number, world, point)
            });
            let key = FieldKey::of(agent, self.world).for_one_use();
            let field = match tools.begin_link_search(
                (self.world, agent),
                goals.clone(),
                false,
                worlds,
                budget,
            ) {
                Ok(false) => tools.flow_fields.begin(key, agent, goals, worlds, budget).map(Some),
                begun => begun.map(|_| None),
            };
            let Ok(field) = field else { return Poll::Ready(None) };
            self.stage = Stage::NearestByLinks(field, best);
        };
        Poll::Ready(Some(Choice::Stop(chosen.map(|(number, _)| number))))
    }
}

#[derive(Debug)]
struct WanderSearch {
    wander: Wander,
    centre: Vec2,
    tries: u8,
    /// Whether the arena searches the way to a point.
    is_trying: bool,
}

impl WanderSearch {
    /// Ready with a point that the agent can get to without leaving its ground.
    fn advance(
        &mut self,
        agent: &Agent,
        map: &ProfileMap,
        arena: &mut SearchArena,
        budget: &mut Budget,
    ) -> Poll<Option<Vec2>> {
        let (centre, radius, start, lattice) =
            (self.centre, self.wander.radius, agent.path_start(), agent.lattice());
        let is_inside = |point: &Vec2| point.distance(centre) <= radius;
        let ground = Rect::from_center_half_size(centre, Vec2::splat(radius))
            .intersect(lattice.shape().ground_of(map.cells.bounds()));
        while self.tries <= WANDER_TRIES {
            if self.is_trying
                && ready!(arena.advance(map, budget)).is_ok()
                && (arena.corners().iter().skip(1).all(is_inside) || !is_inside(&start))
            {
                return Poll::Ready(arena.corners().last().copied());
            }
            // Most of a large disc may be off the map or walled off, so each try looks nearer the agent.
            let range = ground.size().max_element() / f32::from(1_u16 << (self.tries / 2));
            let area = ground.intersect(Rect::from_center_half_size(
                start,
                Vec2::splat(range.max(LEAST_WANDER)),
            ));
            let rng = &mut self.wander.rng;
            let goal = (0..DRAWS_PER_TRY)
                .inspect(|_| budget.spend(DRAW_WORK))
                .map(|_| lattice.snap(area.min + area.size() * Vec2::new(rng.f32(), rng.f32())))
                .find(|goal| {
                    is_inside(goal) && map.cells.is_floor_at(*goal) && *goal != lattice.snap(start)
                });
            if let Some(goal) = goal {
                arena.begin(PathQuery { goal, ..agent.query(Purpose::Reach) });
            }
            (self.tries, self.is_trying) = (self.tries + 1, goal.is_some());
        }
        Poll::Ready(None)
    }
}
