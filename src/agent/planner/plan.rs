//! Planning an agent's route, or finding that the one it has will do.

use std::task::{Poll, ready};

use bevy::math::Vec2;

use crate::{
    agent::{
        BlockReason, News, Scene, Walker,
        queue::Lane,
        replanning::Basis,
        walker::{CLEARLY_LEFT, Phase},
    },
    map::{Cells, Chart, NavMap},
    route::{Ask, Found, PathError, Purpose, Review, SearchArena, corners_ahead},
    search::Budget,
};

/// A new route to the same place, or one that sets off in another direction, must cost less than this
/// share of the old.
const WORTH_TURNING: f32 = 0.9;
const LONG_QUEUE: usize = 64;
const CORNER_WORK: usize = 4;
const AREA_WORK: usize = 8;
/// An edit that touches a small body's route adds less than this to the way between its ends.
const TOUCHING: f32 = 5.0;

#[derive(Debug, Clone, Copy)]
enum Stage {
    /// The map was edited. The route needs planning if it is cut, or if the shortest way by an opening,
    /// whose length is given, could cost much less.
    Check(Review, f32),
    Begin,
    Search,
    /// Searches from two near places may disagree, and an agent that heeded each would dither.
    Compare(Review, Found),
}

#[derive(Debug)]
pub(super) struct Plan {
    ask: Ask,
    basis: Basis,
    stage: Stage,
}

impl Plan {
    /// `None` if the agent needs no plan any more.
    pub(super) fn begin(agent: usize, scene: &mut Scene, budget: &mut Budget) -> Option<Self> {
        let walker = &mut scene.walkers[agent];
        walker.need(scene.edits.revision)?;
        let purpose = match walker.phase {
            Phase::Escaping => Purpose::Escape,
            _ if walker.order.fails_if_unreachable && !walker.has_arrived => Purpose::Reach,
            _ => Purpose::Approach,
        };
        // With many waiting, each gets enough to set off on, and the rest while it walks.
        let is_head_only = scene.queue.len(Lane::Urgent) > LONG_QUEUE
            && walker.route.unplanned == 0.0
            && walker.phase == Phase::Walking
            && walker.basis.is_none();
        let (ask, chart) =
            (Ask { is_head_only, ..walker.ask(purpose) }, scene.map.chart(walker.chart));
        let revision = chart.index.is_current().then_some(scene.edits.revision);
        let mut plan = Self { ask, basis: Basis { goal: ask.goal, revision }, stage: Stage::Begin };

        let (Some(old), Some(end)) = (walker.basis, walker.route.end()) else { return Some(plan) };
        if walker.has_drifted(&old) || walker.route.unplanned > 0.0 {
            return Some(plan);
        }
        let (mut by_edit, mut by_opening) = (0.0, 0.0);
        if let Some(revision) = old.revision {
            let (near, areas) =
                scene.edits.nearness(revision, [ask.start, end], walker.lattice.shape());
            let slack = TOUCHING + 3.0 * walker.lattice.core();
            (by_edit, by_opening) = (near.by_edit - slack, near.by_opening - slack);
            budget.spend(AREA_WORK * areas);
        }
        if walker.detour_ends_at.is_some() && old.revision.is_some() {
            by_opening = f32::INFINITY;
        } else if walker.route.is_partial && by_opening.is_finite() {
            // Any opening may lead to the goal.
            return Some(plan);
        }
        let may_be_cheaper = chart.cells.has_costs() && by_opening.is_finite();
        if by_edit > walker.route.length_from(ask.start) && !may_be_cheaper {
            walker.basis = Some(Basis { revision, ..old });
            return None;
        }
        plan.stage = Stage::Check(Review::default(), by_opening);
        Some(plan)
    }

    pub(super) fn advance(
        &mut self,
        agent: usize,
        scene: &mut Scene,
        arena: &mut SearchArena,
        budget: &mut Budget,
    ) -> Poll<()> {
        loop {
            let walker = &mut scene.walkers[agent];
            let chart @ Chart { cells, .. } = scene.map.chart(walker.chart);
            let body =
                (walker.footing(), (!walker.is_tile_locked()).then_some(walker.traits.radius));
            self.stage = match &mut self.stage {
                &mut Stage::Check(ref mut review, by_opening) => {
                    self.ask.to_beat = ready!(review.advance(&walker.route, body, cells, budget));
                    if !self.is_worth_taking(by_opening * cells.lowest_cost()) {
                        break self.keep_route(walker);
                    }
                    Stage::Begin
                }
                Stage::Begin => {
                    arena.begin(Ask { start: walker.footing(), ..self.ask });
                    Stage::Search
                }
                Stage::Search => match ready!(arena.advance(chart, budget)) {
                    found
                        if !self
                            .is_worth_taking(found.map_or(f32::INFINITY, |found| found.cost)) =>
                    {
                        break self.keep_route(walker);
                    }
                    Ok(found) if self.rivals_old_route(walker, found, arena.corners(), cells) => {
                        Stage::Compare(Review::default(), found)
                    }
                    Ok(_)
                        if self.ask.purpose == Purpose::Escape
                            && passes_wall(arena.corners(), &scene.map) =>
                    {
                        break self.fail(agent, PathError::Unreachable, scene);
                    }
                    Ok(found) => break self.adopt(agent, found, arena.corners(), scene, budget),
                    Err(error) => break self.fail(agent, error, scene),
                },
                &mut Stage::Compare(ref mut review, found) => {
                    let old_cost = ready!(review.advance(&walker.route, body, cells, budget));
                    let ends = walker.route.end().zip(arena.corners().last().copied());
                    if let (Some(old_cost), Some((old_end, end))) = (old_cost, ends)
                        && found.cost > WORTH_TURNING * (old_cost + cells.cost_along(old_end, end))
                    {
                        walker.route.extend_to(end);
                        walker.progress.reroute(old_end.distance(end));
                        break walker.basis = Some(self.basis);
                    }
                    break self.adopt(agent, found, arena.corners(), scene, budget);
                }
            };
        }
        Poll::Ready(())
    }

    fn is_worth_taking(&self, cost: f32) -> bool {
        self.ask.to_beat.is_none_or(|old| cost < WORTH_TURNING * old)
    }

    fn keep_route(&self, walker: &mut Walker) {
        walker.basis = walker.basis.map(|old| Basis { goal: old.goal, ..self.basis });
    }

    /// Whether the old route leads to about the same place, and sets off another way.
    fn rivals_old_route(
        &self,
        walker: &Walker,
        found: Found,
        path: &[Vec2],
        cells: &Cells,
    ) -> bool {
        let (Some(old_end), &[start, first, ..], Some(&end)) =
            (walker.route.end(), path, path.last())
        else {
            return false;
        };
        let heading = |corner: Vec2| (corner - start).normalize_or_zero();
        heading(first).dot(heading(walker.route.next())) < 0.7
            && walker.phase == Phase::Walking
            && walker.traits.neighbours.is_none()
            && walker.route.unplanned + found.cost_beyond == 0.0
            && walker.route.is_partial == found.is_partial
            && old_end.distance(end) < 0.5 * walker.way_left()
            && cells.sees(old_end, end, self.ask.margin)
    }

    fn adopt(
        &self,
        agent: usize,
        found: Found,
        path: &[Vec2],
        scene: &mut Scene,
        budget: &mut Budget,
    ) {
        let walker = &mut scene.walkers[agent];
        let cells = &scene.map.chart(walker.chart).cells;
        budget.spend(CORNER_WORK * path.len());
        if walker.lattice.is_wide() {
            walker.shortfall = path.last().map_or(0.0, |end| end.distance(self.basis.goal));
        }
        walker
            .follow(usize::MAX, corners_ahead(path, walker.footing(), walker.traits.radius, cells));
        walker.is_off_line = path.first() != Some(&walker.position);
        let before = walker.way_left();
        (walker.route.unplanned, walker.route.is_partial) = (found.cost_beyond, found.is_partial);
        walker.progress.reroute(walker.way_left() - before);
        walker.detour_ends_at = None;
        if walker.phase == Phase::Escaping {
            return;
        }
        walker.basis = Some(self.basis);
        let stays = match (walker.phase, walker.told) {
            (Phase::Resting { anchor, .. }, _) if found.is_partial => {
                walker.route.end() == Some(anchor)
            }
            (Phase::Resting { .. }, Some(News::Arrived)) => {
                walker.order.is_chase()
                    && (walker.way_left() < CLEARLY_LEFT || walker.touches_target(cells))
            }
            _ => false,
        };
        if stays {
            walker.route.clear();
            walker.route.is_partial = found.is_partial;
        } else {
            let is_over = |told: &mut News| match told {
                News::Arrived => walker.order.is_chase(),
                News::Blocked(BlockReason::Unreachable) => !found.is_partial,
                _ => false,
            };
            walker.told.take_if(is_over);
            walker.get_up(&mut scene.gatherings);
            scene.attend_to(agent);
        }
    }

    fn fail(&self, agent: usize, error: PathError, scene: &mut Scene) {
        let walker = &mut scene.walkers[agent];
        let is_sure = self.basis.revision == Some(scene.edits.revision)
            && self.basis.goal == walker.order.point;
        // One that stands in a wall finds that out in its own step.
        let is_in_wall = !scene.map.chart(walker.chart).cells.is_floor_at(walker.position);
        if self.ask.purpose == Purpose::Reach
            && error != PathError::StartBlocked
            && is_sure
            && !is_in_wall
        {
            walker.stop(&mut scene.gatherings);
            walker.news = Some(News::GaveUp);
            scene.attend_to(agent);
        } else if self.ask.purpose == Purpose::Escape {
            // It fits nowhere, or only beyond a wall.
            walker.basis = Some(self.basis);
            walker.tell(News::Blocked(BlockReason::Unreachable));
        }
    }
}

/// Whether a way out of a place where a body does not fit leads from open ground through a wall.
fn passes_wall(path: &[Vec2], map: &NavMap) -> bool {
    let &[from, to] = path else { return false };
    let is_solid = |point| map.is_solid(map.shape().tile_at(point));
    let samples = (8.0 * from.distance(to)) as u32 + 1;
    !is_solid(from)
        && (1..=samples).any(|sample| is_solid(from.lerp(to, sample as f32 / samples as f32)))
}
