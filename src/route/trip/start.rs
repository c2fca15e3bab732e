//! The first stage of a trip: what its ends allow, and the ways that need no search.

use bevy::math::{IVec2, Vec2};

use super::{Doubt, SHORT_TRIP, STRAIGHT_ENOUGH, Stage, Trip, elbow, nearest::Among};
use crate::{
    map::{Cells, Chart, Ground, Margin, Neighbours, PlainDistance, Sector},
    route::{Ask, PathError, Purpose},
    search::{Budget, Frontier},
};

const DETOUR_EXPANSIONS: u32 = 600;
const BEGIN_WORK: usize = 160;

impl Trip {
    pub(super) fn start(
        &mut self,
        chart: &Chart,
        frontier: &mut Frontier,
        budget: &mut Budget,
    ) -> Result<Stage, PathError> {
        let cells = &chart.cells;
        let (start, goal) =
            (cells.lattice.cell_at(self.ask.start), cells.lattice.cell_at(self.ask.goal));
        budget.spend(BEGIN_WORK);
        if let Some(weight) = self.ask.method.strategy.invalid_weight() {
            return Err(PathError::InvalidWeight(weight));
        }
        if self.ask.purpose == Purpose::Escape {
            self.nearest.begin(start, Among::AllFloor, chart, frontier);
            return Ok(Stage::Nearest);
        }
        if !cells.is_floor(start) {
            return Err(PathError::StartBlocked);
        }
        self.ask.start = cells.clear_of_walls(self.ask.start, self.ask.margin);
        self.goals.clear();
        if let Purpose::Siding(_) = self.ask.purpose {
            self.is_partial = true;
            return Ok(self.search_tiles(f32::INFINITY, DETOUR_EXPANSIONS, chart, frontier));
        }
        self.goals.push(goal);
        if cells.is_floor(goal) {
            self.ask.goal = cells.clear_of_walls(self.ask.goal, self.ask.margin);
            if self.go_straight(self.ask.goal, chart, budget) {
                return Ok(Stage::Done);
            }
        } else if self.ask.purpose != Purpose::Approach
            && self.covering_goal(cells).next().is_none()
        {
            return Err(PathError::GoalBlocked);
        }
        if self.ask.purpose == Purpose::Detour {
            return Ok(self.search_tiles(f32::INFINITY, DETOUR_EXPANSIONS, chart, frontier));
        }
        if self.ask.shuns_index {
            self.nearest.flood.reset(None);
            self.nearest.flood.pour(&[start, goal][..1 + usize::from(cells.is_floor(goal))], cells);
            return Ok(if cells.is_floor(goal) { Stage::Race } else { Stage::Fill });
        }
        if self.may_guess(start, goal, chart) && elbow::find(start, goal, cells, &mut self.tiles) {
            return Ok(self.smooth(Doubt::Guessed, chart));
        }
        let reachable = chart.index.component_at(start, cells).map_or_else(
            || {
                let tree = Ground::read(Sector::of(start), cells).grow(start, frontier, budget);
                Among::Pocket(Sector::of(start), tree.region())
            },
            |component| Among::Component(component, start),
        );
        self.head_for_goal(reachable, chart, frontier, budget)
    }

    /// Whether an elbow is worth a try. If it is too long, the gates must then have a way too.
    fn may_guess(&self, start: IVec2, goal: IVec2, Chart { cells, index }: &Chart) -> bool {
        start.manhattan_distance(goal) < SHORT_TRIP as u32
            && cells.lattice.neighbours == Neighbours::Eight
            && !cells.has_costs()
            && !self.ask.is_stepped
            && !self.ask.has_own_search()
            && index.is_current()
    }

    /// Searches for the goal if it is `reachable`, and otherwise for what may stand in for it.
    pub(super) fn head_for_goal(
        &mut self,
        reachable: Among,
        chart: &Chart,
        frontier: &mut Frontier,
        budget: &mut Budget,
    ) -> Result<Stage, PathError> {
        let goal = self.goals[0];
        if reachable.includes(goal, chart, &self.nearest.flood) {
            Ok(self.search(chart, frontier, budget))
        } else if let Some((cell, point)) = self.stand_in_for_goal(reachable, chart) {
            (self.goals[0], self.ask.goal) = (cell, point);
            let is_straight = self.go_straight(point, chart, budget);
            Ok(if is_straight { Stage::Done } else { self.search(chart, frontier, budget) })
        } else if self.ask.purpose == Purpose::Approach {
            self.is_partial = true;
            self.nearest.begin(goal, reachable, chart, frontier);
            Ok(Stage::Nearest)
        } else {
            Err(PathError::Unreachable)
        }
    }

    /// The cells on which a wide body covers the tile of its goal.
    fn covering_goal(&self, cells: &Cells) -> impl Iterator<Item = IVec2> {
        cells.floor_covering(self.ask.goal).filter(|_| cells.lattice.is_wide())
    }

    /// A wide body can't get its centre to a goal by a wall. It is there once it covers the goal.
    fn stand_in_for_goal(&self, reachable: Among, chart: &Chart) -> Option<(IVec2, Vec2)> {
        let (Ask { goal, margin, .. }, cells) = (self.ask, &chart.cells);
        let near = |cell| {
            cells.clear_of_walls(cells.lattice.inside(cell, goal, Margin::for_radius(0.0)), margin)
        };
        let places = self
            .covering_goal(cells)
            .filter(|&cell| reachable.includes(cell, chart, &self.nearest.flood));
        places
            .map(|cell| (cell, near(cell)))
            .min_by(|a, b| a.1.distance(goal).total_cmp(&b.1.distance(goal)))
    }

    /// Takes the straight line to `end` if it is clear and nothing else could be much cheaper.
    pub(super) fn go_straight(
        &mut self,
        end: Vec2,
        Chart { cells, .. }: &Chart,
        budget: &mut Budget,
    ) -> bool {
        if self.ask.has_own_search() {
            return false;
        }
        let start = self.ask.start;
        budget.spend(cells.sight_work(start, end) / 2);
        if !cells.is_floor_at(start.midpoint(end)) || !cells.sees(start, end, self.ask.margin) {
            return false;
        }
        let least = if self.ask.is_stepped {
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
