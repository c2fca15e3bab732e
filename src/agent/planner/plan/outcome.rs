//! What a finished plan does to its agent.

use bevy::math::Vec2;

use super::Plan;
use crate::{
    agent::{
        BlockReason, NavWorld, News,
        walker::{CLEARLY_LEFT, Phase},
    },
    path::{PathError, PathResult, Purpose, corners_ahead},
    search::Budget,
};

const CORNER_WORK: usize = 4;
/// Beside a greater cost single steps would be lost in rounding, so the plain distance stands for it.
const DEAREST_REST: f32 = 16_000.0;

impl Plan {
    pub(super) fn adopt(
        &self,
        agent: usize,
        found: PathResult,
        path: &[Vec2],
        scene: &mut NavWorld,
        budget: &mut Budget,
    ) {
        let walker = &mut scene.walkers[agent];
        let cells = &scene.map.profile_map(walker.profile_map).cells;
        budget.spend(CORNER_WORK * path.len());
        if walker.lattice.is_wide() && found.cost_beyond == 0.0 {
            let end = path.last().filter(|_| !found.is_partial);
            walker.shortfall = end.map_or(0.0, |end| end.distance(self.basis.goal));
        }
        walker
            .follow(usize::MAX, corners_ahead(path, walker.footing(), walker.traits.radius, cells));
        walker.is_off_line = path.first() != Some(&walker.position);
        let before = walker.way_left();
        walker.onward = self.onward;
        walker.route.unplanned = match path.last() {
            Some(end) if found.cost_beyond > DEAREST_REST => end.distance(self.basis.goal).max(1.0),
            _ => found.cost_beyond,
        };
        walker.route.is_partial = found.is_partial;
        walker.update_key();
        walker.progress.reroute(walker.way_left() - before);
        walker.detour_ends_at = None;
        walker.basis = Some(self.basis);
        walker.remember_leg();
        let stays = match (walker.phase, walker.told) {
            _ if found.cost_beyond > 0.0 => false,
            (Phase::Resting { anchor, .. }, _) if found.is_partial => {
                walker.route.end() == Some(anchor)
            }
            (Phase::Resting { .. }, Some(News::Arrived)) => {
                let way_left = walker.way_left();
                walker.order.is_chase()
                    && (way_left < CLEARLY_LEFT
                        || walker.touches_target(cells)
                        || walker.bumps_into_target(way_left))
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

    pub(super) fn fail(&self, agent: usize, error: PathError, scene: &mut NavWorld) {
        let walker = &mut scene.walkers[agent];
        let is_sure = self.basis.revision.is_some() && self.basis.goal == walker.order.point;
        // One that stands in a wall finds that out in its own step.
        let is_in_wall =
            !scene.map.profile_map(walker.profile_map).cells.is_floor_at(walker.position);
        if self.ask.purpose == Purpose::Reach
            && error != PathError::StartBlocked
            && is_sure
            && !is_in_wall
        {
            walker.stop(&mut scene.gatherings);
            walker.news = Some(News::GaveUp);
            scene.attend_to(agent);
        }
    }
}
