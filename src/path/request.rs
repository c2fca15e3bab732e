//! The input and the output of a path search.

use bevy::math::Vec2;

use super::{KeepOff, Obstruction};
use crate::{
    map::{Heuristic, Margin},
    search::{GuardedSearch, Strategy},
};

/// How a request is searched for.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Method {
    pub(crate) strategy: Strategy,
    pub(crate) heuristic: Option<Heuristic>,
}

/// What a search is for.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Purpose {
    /// To the goal, or an error.
    #[default]
    Reach,
    /// To the goal, or else to the nearest place that can be reached.
    Approach,
    /// To a goal close by, on tiles alone, which needs no index.
    Detour,
    /// To the nearest tile off another agent's route, on tiles alone. There is no goal.
    YieldSpot(KeepOff),
    /// Out of the wall that the start is in. The goal only breaks ties.
    Escape,
}

/// What a search is asked to find. The points are finite.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct PathQuery {
    pub(crate) start: Vec2,
    pub(crate) goal: Vec2,
    pub(crate) margin: Margin,
    pub(crate) purpose: Purpose,
    /// Whether the first few corners of a long path are enough.
    pub(crate) is_head_only: bool,
    /// Whether a short path may be a few tiles too long, to save the search that would show it.
    pub(crate) is_rough: bool,
    /// The cells that bodies block. A search on portals goes round them.
    pub(crate) obstructed: Option<Obstruction>,
    /// Whether the path is to go from cell to cell, and list each.
    pub(crate) is_stepped: bool,
    /// The cost of a known path. A search that can't do much better ends with no path.
    pub(crate) to_beat: Option<f32>,
    pub(crate) method: Method,
    /// Whether the index lags, so that only the tiles are to be searched.
    pub(crate) ignores_index: bool,
}

impl PathQuery {
    /// Whether the game chose the search method. Then no straight line or portal search may replace it.
    pub(super) fn has_own_search(&self) -> bool {
        matches!(self.purpose, Purpose::Reach | Purpose::Approach)
            && self.method != Method::default()
    }
}

/// Counters for all the stages of one search.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct SearchStats {
    /// Portals and tiles together.
    pub(crate) expanded: u32,
    pub(crate) guard_took_over: bool,
}

impl SearchStats {
    pub(super) fn of(search: &GuardedSearch) -> Self {
        Self { expanded: search.expanded(), guard_took_over: search.guard_took_over() }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct PathResult {
    pub(crate) cost: f32,
    /// The estimated cost of the rest, if the path is only the head of the route.
    pub(crate) cost_beyond: f32,
    /// The path ends short of the goal.
    pub(crate) is_partial: bool,
    pub(crate) stats: SearchStats,
}
