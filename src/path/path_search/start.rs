//! The first stage of a search: checks the ends, and tries the paths that need no graph search.

use bevy::math::{IVec2, Vec2};

use super::{Doubt, PathSearch, SHORT_PATH, STRAIGHT_ENOUGH, Stage, elbow, nearest::Among};
use crate::{
    map::{Cells, Ground, Margin, Neighbours, PlainDistance, ProfileMap, Sector},
    path::{PathError, PathQuery, Purpose},
    search::{Budget, Frontier},
};

const DETOUR_EXPANSIONS: u32 = 600;
const BEGIN_WORK: usize = 160;

impl PathSearch {
    pub(super) fn start(
        &mut self,
        profile_map: &ProfileMap,
        frontier: &mut Frontier,
        budget: &mut Budget,
    ) -> Result<Stage, PathError> {
        let cells = &profile_map.cells;
        let (start, goal) =
            (cells.lattice.cell_at(self.query.start), cells.lattice.cell_at(self.query.goal));
        budget.spend(BEGIN_WORK);
        if let Some(weight) = self.query.method.strategy.invalid_weight() {
            return Err(PathError::InvalidWeight(weight));
        }
        if self.query.purpose == Purpose::Escape {
            self.nearest.begin(start, Among::AllFloor, profile_map, frontier);
            return Ok(Stage::Nearest);
        }
        if !cells.is_floor(start) {
            return Err(PathError::StartBlocked);
        }
        self.query.start = cells.clear_of_walls(self.query.start, self.query.margin);
        self.goals.clear();
        if let Purpose::YieldSpot(_) = self.query.purpose {
            self.is_partial = true;
            return Ok(self.search_tiles(f32::INFINITY, DETOUR_EXPANSIONS, profile_map, frontier));
        }
        self.goals.push(goal);
        if cells.is_floor(goal) {
            self.query.goal = cells.clear_of_walls(self.query.goal, self.query.margin);
            if self.go_straight(self.query.goal, profile_map, budget) {
                return Ok(Stage::Done);
            }
        } else if self.query.purpose != Purpose::Approach
            && self.covering_goal(cells).next().is_none()
        {
            return Err(PathError::GoalBlocked);
        }
        if self.query.purpose == Purpose::Detour {
            return Ok(self.search_tiles(f32::INFINITY, DETOUR_EXPANSIONS, profile_map, frontier));
        }
        if self.query.ignores_index {
            self.nearest.flood.reset(None);
            self.nearest.flood.pour(&[start, goal][..1 + usize::from(cells.is_floor(goal))], cells);
            return Ok(if cells.is_floor(goal) { Stage::Race } else { Stage::Fill });
        }
        if self.may_guess(start, goal, profile_map)
            && elbow::find(start, goal, cells, &mut self.tiles)
        {
            return Ok(self.smooth(Doubt::Guessed, profile_map));
        }
        let reachable = profile_map.index.component_at(start, cells).map_or_else(
            || {
                let tree = Ground::read(Sector::of(start), cells).grow(start, frontier, budget);
                Among::Pocket(Sector::of(start), tree.region())
            },
            |component| Among::Component(component, start),
        );
        self.head_for_goal(reachable, profile_map, frontier, budget)
    }

    /// Whether an elbow is worth a try. If it is too long, the portals must be able to find a path too.
    fn may_guess(
        &self,
        start: IVec2,
        goal: IVec2,
        ProfileMap { cells, index }: &ProfileMap,
    ) -> bool {
        start.manhattan_distance(goal) < SHORT_PATH as u32
            && cells.lattice.neighbours == Neighbours::Eight
            && !cells.has_costs()
            && !self.query.is_stepped
            && self.query.obstructed.is_none()
            && !self.query.has_own_search()
            && index.is_current()
    }

    /// Searches for the goal if it is `reachable`, and otherwise for a substitute.
    pub(super) fn head_for_goal(
        &mut self,
        reachable: Among,
        profile_map: &ProfileMap,
        frontier: &mut Frontier,
        budget: &mut Budget,
    ) -> Result<Stage, PathError> {
        let goal = self.goals[0];
        if reachable.includes(goal, profile_map, &self.nearest.flood) {
            Ok(self.search(profile_map, frontier, budget))
        } else if let Some((cell, point)) = self.stand_in_for_goal(reachable, profile_map) {
            (self.goals[0], self.query.goal) = (cell, point);
            let is_straight = self.go_straight(point, profile_map, budget);
            Ok(if is_straight { Stage::Done } else { self.search(profile_map, frontier, budget) })
        } else if self.query.purpose == Purpose::Approach {
            self.is_partial = true;
            self.nearest.begin(goal, reachable, profile_map, frontier);
            Ok(Stage::Nearest)
        } else {
            Err(PathError::Unreachable)
        }
    }

    /// The cells on which a wide body covers the tile of its goal.
    fn covering_goal(&self, cells: &Cells) -> impl Iterator<Item = IVec2> {
        cells.floor_covering(self.query.goal).filter(|_| cells.lattice.is_wide())
    }

    /// A wide body can't get its centre to a goal next to a wall, so covering the goal is enough.
    fn stand_in_for_goal(
        &self,
        reachable: Among,
        profile_map: &ProfileMap,
    ) -> Option<(IVec2, Vec2)> {
        let (PathQuery { goal, margin, .. }, cells) = (self.query, &profile_map.cells);
        let near = |cell| {
            cells.clear_of_walls(cells.lattice.inside(cell, goal, Margin::for_radius(0.0)), margin)
        };
        let places = self
            .covering_goal(cells)
            .filter(|&cell| reachable.includes(cell, profile_map, &self.nearest.flood));
        places
            .map(|cell| (cell, near(cell)))
            .min_by(|a, b| a.1.distance(goal).total_cmp(&b.1.distance(goal)))
    }

    /// Takes the straight line to `end` if it is clear and nothing else could be much cheaper.
    pub(super) fn go_straight(
        &mut self,
        end: Vec2,
        ProfileMap { cells, .. }: &ProfileMap,
        budget: &mut Budget,
    ) -> bool {
        if self.query.has_own_search() || self.query.obstructed.is_some() {
            return false;
        }
        let start = self.query.start;
        budget.spend(cells.sight_work(start, end) / 2);
        if !cells.is_floor_at(start.midpoint(end)) || !cells.sees(start, end, self.query.margin) {
            return false;
        }
        let least = if self.query.is_stepped {
            let [from, to] = [start, end].map(|point| cells.lattice.cell_at(point));
            self.path.set_steps([from, to].into_iter(), cells, budget);
            PlainDistance::to(&[to], cells).from(from)
        } else {
            self.path.set_line(start, end, cells.cost_along(start, end));
            cells.lowest_cost() * start.distance(end)
        };
        if self.path.cost() > STRAIGHT_ENOUGH * least {
            self.path.clear();
        }
        !self.path.corners().is_empty()
    }
}
