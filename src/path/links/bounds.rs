//! A cheap test that no off-mesh link can shorten a path.

use bevy::math::{IVec2, Vec2};

use crate::{
    map::{Component, GoalDistances, Link, PlainDistance, ProfileMap, Sector},
    search::Budget,
};

/// A path is kept unless links could bring its cost down to this share.
const WORTH_SEARCHING: f32 = 0.87;
/// Landmarks misjudge a path by a few tiles, which is a large share of a cost below this.
pub(crate) const SHORT_PATH: f32 = 48.0;
const LINK_WORK: usize = 15;
const LANDMARK_WORK: usize = 120;
/// With more links than this near the path, a search is faster than ruling out each link.
const MOST_LOOKUPS: usize = 32;

/// Whether a path through any of `links` may cost much less than `cost`. That is infinite if there
/// is no path without links, and only then do links to other maps count.
pub(crate) fn links_may_help(
    links: &[Link],
    ends: [Vec2; 2],
    cost: f32,
    profile_map: &ProfileMap,
    budget: &mut Budget,
) -> bool {
    if links.is_empty() || cost == f32::INFINITY {
        return !links.is_empty();
    }
    let cell = |point| profile_map.cells.footing_cell(point);
    let (limit, mut lookups) = (WORTH_SEARCHING * cost, 0);
    // Lower bounds on the cost up to and through the first link, and from the last link to the goal.
    let mut least = [limit; 2];
    for (half, end) in ends.map(cell).into_iter().enumerate() {
        let (plain, mut landmarks) = (PlainDistance::to(&[end], &profile_map.cells), None);
        for link in links.iter().filter(|link| link.is_local()) {
            let (at, link_cost) =
                if half == 0 { (cell(link.from), link.cost) } else { (cell(link.to), 0.0) };
            let mut bound = plain.from(at);
            budget.spend(LINK_WORK);
            if link_cost + bound < least[half] && lookups < MOST_LOOKUPS && cost > SHORT_PATH {
                lookups += 1;
                budget.spend(LANDMARK_WORK);
                let end = landmarks.get_or_insert_with(|| LandmarkBounds::of(end, profile_map));
                bound = LandmarkBounds::of(at, profile_map).bound_to(end);
            }
            least[half] = least[half].min(link_cost + bound);
        }
    }
    least[0] + least[1] < limit
}

/// What the index knows of a cell. It gives a lower bound (ALT) on the cost to any other cell.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LandmarkBounds {
    cell: IVec2,
    /// `None` in a region with no portal.
    component: Option<Component>,
    landmarks: GoalDistances,
    plain: PlainDistance,
}

impl LandmarkBounds {
    pub(crate) fn of(cell: IVec2, ProfileMap { cells, index }: &ProfileMap) -> Self {
        let sides = index.portals.sides_around(cell, cells);
        let portals =
            sides.map(|side| (side.portal(), index.portals.cost_to_portal(cell, side, cells)));
        Self {
            cell,
            component: index.component_at(cell, cells),
            landmarks: index.landmarks.of_goals([portals].into_iter()),
            plain: PlainDistance::to(&[cell], cells),
        }
    }

    #[inline]
    pub(crate) fn bound_to(&self, other: &Self) -> f32 {
        match [self.component, other.component] {
            [Some(own), Some(its)] if own == its => {
                self.landmarks.bound_to(&other.landmarks).max(self.plain.from(other.cell))
            }
            [None, None] if Sector::of(self.cell) == Sector::of(other.cell) => {
                self.plain.from(other.cell)
            }
            _ => f32::INFINITY,
        }
    }
}
