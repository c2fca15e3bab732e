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
    map::{Cells, tile_at},
    route::{Ask, Found, PathError, Purpose, Review, SearchArena, corners_ahead},
    search::Budget,
};

/// A new route that sets off in another direction must cost less than this share of the old.
const WORTH_TURNING: f32 = 0.9;
const LONG_QUEUE: usize = 64;
const CORNER_WORK: usize = 4;

#[derive(Debug, Clone, Copy)]
enum Stage {
    /// Walls were added, so only a route that they cut needs planning.
    Check(Review),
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
    pub(super) fn begin(agent: usize, scene: &Scene, arena: &mut SearchArena) -> Option<Self> {
        let walker = &scene.walkers[agent];
        walker.need(scene.revision)?;
        let purpose = match walker.phase {
            Phase::Escaping => Purpose::Escape,
            _ if walker.order.fails_if_unreachable && !walker.has_arrived => Purpose::Reach,
            _ => Purpose::Approach,
        };
        let (start, goal) = (walker.footing(), walker.order.point);
        // With many waiting, each gets enough to set off on, and the rest while it walks.
        let is_head_only = scene.queue.len(Lane::Urgent) > LONG_QUEUE
            && walker.route.unplanned == 0.0
            && walker.phase == Phase::Walking
            && walker.basis.is_none();
        let ask =
            Ask { start, goal, margin: walker.margin(), purpose, is_head_only, obstructed: None };
        arena.begin(ask);

        let revision = scene.map.index.is_current().then_some(scene.revision);
        let may_keep_route = walker.basis.as_ref().is_some_and(|old| {
            let nothing_opened =
                old.revision.is_some_and(|revision| revision >= scene.last_opening);
            (nothing_opened || walker.detour_ends_at.is_some())
                && !walker.has_drifted(old)
                && !walker.route.is_empty()
                && walker.route.unplanned == 0.0
        });
        let stage = if may_keep_route { Stage::Check(Review::default()) } else { Stage::Search };
        Some(Self { ask, basis: Basis { goal, revision }, stage })
    }

    pub(super) fn advance(
        &mut self,
        agent: usize,
        scene: &mut Scene,
        arena: &mut SearchArena,
        budget: &mut Budget,
    ) -> Poll<()> {
        loop {
            let (walker, cells) = (&mut scene.walkers[agent], &scene.map.cells);
            let body = (walker.position, walker.traits.radius);
            self.stage = match &mut self.stage {
                Stage::Check(review) => {
                    if ready!(review.advance(&walker.route, body, cells, budget)).is_some() {
                        walker.basis =
                            walker.basis.map(|old| Basis { goal: old.goal, ..self.basis });
                        return Poll::Ready(());
                    }
                    Stage::Search
                }
                Stage::Search => match ready!(arena.advance(&scene.map, budget)) {
                    Ok(found) if self.rivals_old_route(walker, found, arena.corners(), cells) => {
                        Stage::Compare(Review::default(), found)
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
        budget.spend(
            CORNER_WORK
                * path.len().max(walker.traits.neighbours.map_or(0, |_| found.cost as usize)),
        );
        walker.follow(
            usize::MAX,
            corners_ahead(path, walker.position, walker.traits.radius, &scene.map.cells),
        );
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
                    && (walker.way_left() < CLEARLY_LEFT || walker.touches_target(&scene.map.cells))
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
        let is_sure =
            self.basis.revision == Some(scene.revision) && self.basis.goal == walker.order.point;
        // One that stands in a wall finds that out in its own step.
        let is_in_wall = !scene.map.cells.is_floor(tile_at(walker.position));
        if self.ask.purpose == Purpose::Reach
            && error != PathError::StartBlocked
            && is_sure
            && !is_in_wall
        {
            walker.stop(&mut scene.gatherings);
            walker.news = Some(News::GaveUp);
            scene.attend_to(agent);
        } else if self.ask.purpose == Purpose::Escape {
            // The map has no floor at all.
            walker.tell(News::Blocked(BlockReason::Unreachable));
        }
    }
}
