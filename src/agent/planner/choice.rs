//! Choosing the goal of an errand.

use std::task::{Poll, ready};

use bevy::math::{Rect, Vec2};

use super::{Tools, fields::Topic};
use crate::{
    agent::{BlockReason, Errand, Manner, NavWorld, NavWorlds, News, WorldId},
    path::{PathQuery, Purpose},
    search::Budget,
};

/// A wanderer tries this many points, and then rests where it is.
const WANDER_TRIES: u8 = 24;
/// Among narrow passages nearly every point that it draws is in a wall.
const DRAWS_PER_TRY: usize = 32;
const DRAW_WORK: usize = 20;
/// A goal by links must cost less than this share of the nearest without them.
const WORTH_LINKS: f32 = 0.9;

#[derive(Debug, Clone, Copy)]
enum Stage {
    Nearest,
    /// With the shared search, unless it is a tour, and the nearest stop without links.
    NearestByLinks(Option<usize>, Option<(usize, f32)>),
    Flee,
    Wander {
        tries: u8,
        is_trying: bool,
    },
}

#[derive(Debug)]
pub(super) struct Choice {
    scene: WorldId,
    agent: usize,
    stage: Stage,
}

impl Choice {
    /// `None` if the agent has no choice to make.
    pub(super) fn begin(
        id: WorldId,
        agent: usize,
        scene: &mut NavWorld,
        tools: &mut Tools,
    ) -> Option<Self> {
        let walker = &scene.walkers[agent];
        let errand = walker.errand.as_ref().filter(|_| walker.waits_for_choice())?;
        let (_, first) = errand.stops().next()?;
        let stage = match errand.manner {
            Manner::Nearest => {
                let here = errand.stops().filter(|(_, stop)| stop.elsewhere.is_none());
                let ask = PathQuery { method: first.method, ..walker.ask(Purpose::Reach) };
                tools.contest.begin(
                    ask,
                    here.map(|(number, stop)| (number, stop.point)),
                    errand.current,
                );
                Stage::Nearest
            }
            Manner::Flee { safe_distance } => {
                let cells = &scene.map.profile_map(walker.profile_map).cells;
                tools.arena.begin_flee(walker.footing(), first.point, safe_distance, cells);
                Stage::Flee
            }
            Manner::Wander { .. } => Stage::Wander { tries: 0, is_trying: false },
            Manner::Patrol { .. } => return None,
        };
        scene.walkers[agent].errand.as_mut()?.begin_choice(scene.edits.revision);
        Some(Self { scene: id, agent, stage })
    }

    pub(super) fn advance(
        &mut self,
        worlds: &mut NavWorlds,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Poll<()> {
        // The game may have given it another order meanwhile.
        let walker = &mut worlds[self.scene].walkers[self.agent];
        let is_wanted = |errand: &mut Box<Errand>| {
            errand.wants_choice
                && matches!(
                    (self.stage, errand.manner),
                    (Stage::Nearest | Stage::NearestByLinks(..), Manner::Nearest)
                        | (Stage::Flee, Manner::Flee { .. })
                        | (Stage::Wander { .. }, Manner::Wander { .. })
                )
        };
        let Some(mut errand) = walker.errand.take_if(is_wanted) else { return Poll::Ready(()) };
        let poll = match self.stage {
            Stage::Nearest | Stage::NearestByLinks(..) => {
                self.nearest(&mut errand, worlds, tools, budget)
            }
            Stage::Flee => {
                self.flee(&errand, &mut worlds[self.scene], tools, budget).map(|()| true)
            }
            Stage::Wander { .. } => {
                self.wander(&mut errand, &mut worlds[self.scene], tools, budget).map(|()| true)
            }
        };
        let scene = &mut worlds[self.scene];
        if poll == Poll::Ready(true) {
            errand.end_choice();
            scene.wake(self.agent);
        }
        scene.walkers[self.agent].errand = Some(errand);
        poll.map(|_| ())
    }

    /// Ready with whether it could choose. It can't until each floor has its index.
    fn nearest(
        &mut self,
        errand: &mut Errand,
        worlds: &mut NavWorlds,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Poll<bool> {
        let (map, walker) = (&worlds[self.scene].map, &worlds[self.scene].walkers[self.agent]);
        let (profile_map, start) = (map.profile_map(walker.profile_map), walker.footing());
        let chosen = loop {
            match self.stage {
                Stage::NearestByLinks(shared, by_walking) => {
                    let by_links = if let Some(number) = shared {
                        let shared = &mut tools.fields.all[number];
                        let way =
                            ready!(shared.way_from(walker.lattice.cell_at(start), worlds, budget));
                        let found = way
                            .and_then(|way| Some((shared.field.goal_of(way, budget)?, way.cost)));
                        tools.fields.discard(number);
                        found
                    } else {
                        ready!(tools.advance_link_search(worlds, budget))
                    };
                    let is_worth_it = |&(_, cost): &(usize, f32)| {
                        by_walking.is_none_or(|(_, walk)| cost < WORTH_LINKS * walk)
                    };
                    break by_links.filter(is_worth_it).or(by_walking).map(|(number, _)| number);
                }
                _ => {
                    let best = ready!(tools.contest.advance(&mut tools.arena, profile_map, budget));
                    let range = best
                        .map_or(f32::INFINITY, |(_, cost)| cost / profile_map.cells.lowest_cost());
                    if !map.links.iter().any(|link| link.from.distance(start) < range) {
                        break best.map(|(number, _)| number);
                    }
                    let goals = errand.stops().map(|(number, stop)| {
                        let (scene, point) = stop.destination(self.scene);
                        (number, scene, point)
                    });
                    let topic = Topic::of(walker, self.scene).for_one_use();
                    let shared = match tools.begin_link_search(
                        (self.scene, walker),
                        goals.clone(),
                        worlds,
                        budget,
                    ) {
                        Ok(false) => {
                            tools.fields.begin(topic, walker, goals, worlds, budget).map(Some)
                        }
                        begun => begun.map(|_| None),
                    };
                    let Ok(shared) = shared else { return Poll::Ready(false) };
                    self.stage = Stage::NearestByLinks(shared, best);
                }
            }
        };
        // Where it can reach none, it gets as near as it can to the one that looks nearest.
        let as_the_crow_flies = || {
            let stops = errand.stops().map(|(number, stop)| (number, stop.point.distance(start)));
            let current = errand.current.filter(|&number| errand.stops[number].is_some());
            current.or(stops.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(number, _)| number))
        };
        let chosen = chosen
            .filter(|&number| errand.stops.get(number).is_some_and(Option::is_some))
            .or_else(as_the_crow_flies);
        let NavWorld { walkers, gatherings, .. } = &mut worlds[self.scene];
        if let Some(stop) = chosen.and_then(|number| errand.stops[number])
            && std::mem::replace(&mut errand.current, chosen) != chosen
        {
            walkers[self.agent].head_for_nearest(stop, errand, gatherings);
        }
        Poll::Ready(true)
    }

    fn flee(
        &self,
        errand: &Errand,
        scene: &mut NavWorld,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Poll<()> {
        let walker = &mut scene.walkers[self.agent];
        let refuge = ready!(
            tools.arena.advance_flee(&scene.map.profile_map(walker.profile_map).cells, budget)
        );
        let refuge = refuge.filter(|&cell| cell != walker.lattice.cell_at(walker.footing()));
        match refuge.and_then(|cell| errand.order_to(walker.lattice.centre(cell))) {
            Some(order) => walker.within_spell(|it| it.head_for(order, &mut scene.gatherings)),
            None => {
                walker.halt(errand, News::Blocked(BlockReason::Cornered), &mut scene.gatherings)
            }
        }
        Poll::Ready(())
    }

    fn wander(
        &mut self,
        errand: &mut Errand,
        scene: &mut NavWorld,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Poll<()> {
        let walker = &mut scene.walkers[self.agent];
        let (Manner::Wander { radius, .. }, Some((_, home))) =
            (errand.manner, errand.stops().next())
        else {
            return Poll::Ready(());
        };
        let profile_map = scene.map.profile_map(walker.profile_map);
        let is_inside = |point: &Vec2| point.distance(home.point) <= radius;
        if let Some(order) = walker.way_to_ground(errand) {
            // That order stands while it is blocked.
            if walker.order != order || walker.told == Some(News::Arrived) {
                walker.head_for(order, &mut scene.gatherings);
            }
            return Poll::Ready(());
        }
        while let Stage::Wander { tries: tries @ ..=WANDER_TRIES, is_trying } = self.stage {
            if is_trying && ready!(tools.arena.advance(profile_map, budget)).is_ok() {
                let path = tools.arena.corners();
                let stays_inside =
                    path.iter().skip(1).all(is_inside) || !is_inside(&walker.footing());
                if let Some(order) =
                    path.last().and_then(|&end| errand.order_to(end)).filter(|_| stays_inside)
                {
                    walker.head_for(order, &mut scene.gatherings);
                    return Poll::Ready(());
                }
            }
            // Most of a large disc may be off the map or walled off, so each try looks nearer the agent.
            let ground = Rect::from_center_half_size(home.point, Vec2::splat(radius))
                .intersect(profile_map.cells.lattice.shape().ground_of(profile_map.cells.bounds()));
            let range = ground.size().max_element() / f32::from(1_u16 << (tries / 2));
            let area = ground.intersect(Rect::from_center_half_size(
                walker.footing(),
                Vec2::splat(range.max(2.5)),
            ));
            let goal = (0..DRAWS_PER_TRY)
                .inspect(|_| budget.spend(DRAW_WORK))
                .map(|_| walker.lattice.snap(errand.any_point(area)))
                .find(|goal| {
                    is_inside(goal)
                        && profile_map.cells.is_floor_at(*goal)
                        && *goal != walker.lattice.snap(walker.footing())
                });
            if let Some(goal) = goal {
                tools.arena.begin(PathQuery { goal, ..walker.ask(Purpose::Reach) });
            }
            self.stage = Stage::Wander { tries: tries + 1, is_trying: goal.is_some() };
        }
        walker.halt(errand, News::Blocked(BlockReason::Unreachable), &mut scene.gatherings);
        Poll::Ready(())
    }
}
