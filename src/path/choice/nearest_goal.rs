//! The nearest of many goals, by path cost.
//!
//! Goals are tried in order of straight-line distance, and only while that could beat the best path
//! so far. Landmark (ALT) bounds reject most of the other goals without a search.

use std::task::{Poll, ready};

use bevy::math::Vec2;

use crate::{
    map::ProfileMap,
    path::{PathQuery, Purpose, SearchArena},
    search::Budget,
};

const GOAL_WORK: usize = 4;
/// Hysteresis: the last chosen goal stays unless another costs less than this share of its cost.
const HYSTERESIS: f32 = 0.9;

/// A resumable search for the nearest goal. It does not allocate when it is reused.
#[derive(Debug, Clone, Default)]
pub(crate) struct NearestGoalSearch {
    query: PathQuery,
    /// Each untried goal's number, position and squared distance.
    goals: Vec<(usize, Vec2, f32)>,
    previous: Option<usize>,
    searching: Option<usize>,
    best: Option<(usize, f32)>,
}

impl NearestGoalSearch {
    pub(crate) fn begin(
        &mut self,
        query: PathQuery,
        goals: impl Iterator<Item = (usize, Vec2)>,
        previous: Option<usize>,
    ) {
        self.goals.clear();
        self.goals.extend(goals.map(|(number, goal)| {
            (
                number,
                goal,
                if Some(number) == previous { 0.0 } else { goal.distance_squared(query.start) },
            )
        }));
        (self.query, self.previous, self.searching, self.best) = (query, previous, None, None);
    }

    /// Ready with the number of the nearest reachable goal, and the cost of the path there. The
    /// cost of the previous choice is multiplied by [`HYSTERESIS`].
    pub(crate) fn advance(
        &mut self,
        arena: &mut SearchArena,
        profile_map: &ProfileMap,
        budget: &mut Budget,
    ) -> Poll<Option<(usize, f32)>> {
        loop {
            if let Some(number) = self.searching
                && let Ok(found) = ready!(arena.advance(profile_map, budget))
            {
                let cost =
                    found.cost * if Some(number) == self.previous { HYSTERESIS } else { 1.0 };
                if self.best.is_none_or(|(_, best)| cost < best) {
                    self.best = Some((number, cost));
                }
            }
            budget.spend(GOAL_WORK * self.goals.len());
            let to_beat = self.best.map(|(_, cost)| cost);
            let range =
                to_beat.map_or(f32::INFINITY, |cost| cost / profile_map.cells.lowest_cost());
            self.goals.retain(|&(.., distance_squared)| distance_squared < range * range);
            let nearest = (0..self.goals.len()).min_by_key(|&index| self.goals[index].2.to_bits());
            let Some((number, goal, _)) = nearest.map(|index| self.goals.swap_remove(index)) else {
                return Poll::Ready(self.best);
            };
            arena.begin(PathQuery {
                goal,
                to_beat,
                purpose: Purpose::Reach,
                is_head_only: false,
                ..self.query
            });
            self.searching = Some(number);
        }
    }
}
