use crate::{
    map::{Heuristic, NavProfile, Neighbours},
    path::Method,
    search::Strategy,
};

/// The kind of agent that a query is for, and how to search. A query ignores options that don't apply.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct PathOptions<'a> {
    pub(super) radius: f32,
    pub(super) profile: Option<&'a NavProfile>,
    pub(super) neighbours: Option<Neighbours>,
    pub(super) method: Method,
    pub(super) or_nearest: bool,
    pub(super) max_work: Option<u32>,
}

impl<'a> PathOptions<'a> {
    /// Plans for a body of this radius in tiles, up to [`NavMap::MAX_RADIUS`](crate::NavMap::MAX_RADIUS), and not for a point.
    ///
    /// The first query for a new kind of agent builds an index for it, which the map keeps up to date
    /// from then on: see [`NavMap::MAX_KINDS`](crate::NavMap::MAX_KINDS).
    #[must_use]
    pub fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// Crosses the terrains that `profile` names.
    #[must_use]
    pub fn with_profile(self, profile: &'a NavProfile) -> Self {
        Self { profile: Some(profile), ..self }
    }

    /// Gives the path as tiles: it steps from centre to centre, and each is a waypoint.
    #[must_use]
    pub fn by_steps(self, neighbours: Neighbours) -> Self {
        Self { neighbours: Some(neighbours), ..self }
    }

    /// Searches by `strategy`. Any but the default runs on raw tiles, which is slower.
    #[must_use]
    pub fn with_strategy(self, strategy: Strategy) -> Self {
        Self { method: Method { strategy, ..self.method }, ..self }
    }

    /// Searches on raw tiles with `heuristic`, whatever the strategy.
    #[must_use]
    pub fn with_heuristic(self, heuristic: Heuristic) -> Self {
        Self { method: Method { heuristic: Some(heuristic), ..self.method }, ..self }
    }

    /// Where the goal can't be reached, gives a path to the nearest tile that can, and no error.
    #[must_use]
    pub fn or_nearest(self) -> Self {
        Self { or_nearest: true, ..self }
    }

    /// Gives up after this much work, in the units of [`PathBudget`](crate::PathBudget).
    #[must_use]
    pub fn with_max_work(self, units: u32) -> Self {
        Self { max_work: Some(units), ..self }
    }
}
