//! Choosing where to go: the nearest of many goals, or a cell to flee to.

mod flee;
mod nearest_goal;

pub(super) use flee::FleeSearch;
pub(crate) use nearest_goal::NearestGoalSearch;
