//! One path being planned, as stages that can each stop in the middle and resume.

use std::task::{Poll, ready};

use bevy::math::{IRect, IVec2, Vec2};
use smallvec::SmallVec;

use super::{
    KeepOff, PathError,
    buffer::Buffer,
    coarse::Coarse,
    elbow,
    nearest::{Among, Nearest},
    smooth::{Path, Smoother},
    tile_search::TileSearch,
};
use crate::{
    map::{
        Cells, Chart, Ground, Heuristic, Margin, Neighbours, PlainDistance, Sector, TileGraph,
        Window,
    },
    search::{Budget, Frontier, Guided, Node, Outcome, Priority, Search, Strategy},
};

/// The straight line is taken if it costs at most this times the least that anything could.
const STRAIGHT_ENOUGH: f32 = 1.05;
/// Gates misjudge a way by a few tiles, which on a path shorter than this can be a large share.
const SHORT_TRIP: f32 = 64.0;
/// Such a path stands unless a search on tiles finds a way that it costs this many times.
const SHORT_TRIP_SLACK: f32 = 1.15;
const TILE_WINDOW: i32 = 128;
const TILE_ORDER: Priority = Priority::weighted(1.03);
const TILE_EXPANSIONS: u32 = 2000;
const DETOUR_EXPANSIONS: u32 = 600;
const BEGIN_WORK: usize = 120;

/// What a trip is for.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Purpose {
    /// To the goal, or an error.
    #[default]
    Reach,
    /// To the goal, or else to the nearest place that can be reached.
    Approach,
    /// To a goal close by, on tiles alone, which needs no index.
    Detour,
    /// To the nearest tile off another's route, on tiles alone. There is no goal.
    Siding(KeepOff),
    /// Out of the wall that the start is in. The goal only breaks ties.
    Escape,
}

/// What a trip is asked to find. The points are finite.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Ask {
    pub(crate) start: Vec2,
    pub(crate) goal: Vec2,
    pub(crate) margin: Margin,
    pub(crate) purpose: Purpose,
    /// Whether the first few corners of a long path are enough.
    pub(crate) is_head_only: bool,
    /// Whether a short path may be a few tiles too long, to save the search that would show it.
    pub(crate) is_rough: bool,
    /// Where the cells have walls that are there for this trip alone.
    pub(crate) obstructed: Option<IRect>,
    /// Whether the path is to go from cell to cell, and list each.
    pub(crate) is_stepped: bool,
    /// The cost of a way that is known. A trip that can't do much better ends with no path.
    pub(crate) to_beat: Option<f32>,
    pub(crate) strategy: Strategy,
    pub(crate) heuristic: Option<Heuristic>,
    /// The goal is known to be in reach, and the index, which lags, is not to be asked.
    pub(crate) shuns_index: bool,
}

impl Ask {
    /// Whether the game has chosen how to search, so that no straight line or gate stands in for that.
    pub(super) fn has_own_search(&self) -> bool {
        matches!(self.purpose, Purpose::Reach | Purpose::Approach)
            && (self.strategy != Strategy::default() || self.heuristic.is_some())
    }
}

/// What the searches of a trip took.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Effort {
    /// Gates and tiles together.
    pub(crate) expanded: u32,
    pub(crate) guard_took_over: bool,
}

impl Effort {
    fn of(search: &Guided) -> Self {
        Self { expanded: search.expanded(), guard_took_over: search.guard_took_over() }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Found {
    pub(crate) cost: f32,
    /// About what the rest costs, if the path is only the head of the way.
    pub(crate) cost_beyond: f32,
    /// The way ends short of the goal.
    pub(crate) is_partial: bool,
    pub(crate) effort: Effort,
}

/// What the nodes in the frontier are.
#[derive(Debug, Clone, Copy)]
enum Searched {
    Gates,
    Window(Window),
    AllTiles,
}

/// How a walk may be too long, which shows once it is smooth.
#[derive(Debug, Clone, Copy)]
enum Doubt {
    None,
    /// No search has chosen it.
    Guessed,
    /// Gates have, and it may be short.
    Coarse,
}

#[derive(Debug, Clone, Copy, Default)]
enum Stage {
    #[default]
    Start,
    Nearest,
    Coarse,
    AllTiles,
    Tiles(Window, Search),
    Smooth(Doubt),
    Done,
    /// With the work that is still to be paid for.
    Known(Result<Found, PathError>, usize),
}

#[derive(Debug, Clone, Default)]
pub(super) struct Trip {
    ask: Ask,
    stage: Stage,
    is_partial: bool,
    cost_beyond: f32,
    /// The tiles that it may end on.
    goals: SmallVec<[IVec2; 8]>,
    nearest: Nearest,
    coarse: Coarse,
    all_tiles: TileSearch,
    searched: Option<Searched>,
    effort: Effort,
    tiles: Buffer<IVec2>,
    smoother: Smoother,
    stepped: Path,
    /// The best so far. Empty while there is none.
    path: Path,
}

impl Trip {
    pub(super) fn begin(&mut self, ask: Ask) {
        (self.ask, self.stage, self.is_partial) = (ask, Stage::Start, false);
        self.path.clear();
        (self.cost_beyond, self.searched, self.effort) = (0.0, None, Effort::default());
    }

    pub(super) fn begin_known(
        &mut self,
        result: Result<Found, PathError>,
        corners: &[Vec2],
        work: usize,
    ) {
        self.path.set_corners(corners);
        (self.stage, self.searched) = (Stage::Known(result, work), None);
    }

    /// The tile of a node of its last search.
    pub(super) fn tile_of(&self, node: Node, chart: &Chart) -> Option<IVec2> {
        match self.searched? {
            Searched::Gates => Coarse::tile(node, chart),
            Searched::Window(window) => Some(window.tile(node)),
            Searched::AllTiles => Some(self.all_tiles.tile(node)),
        }
    }

    pub(super) fn corners(&self) -> &[Vec2] {
        self.path.corners()
    }

    pub(super) fn advance(
        &mut self,
        chart: &Chart,
        frontier: &mut Frontier,
        budget: &mut Budget,
    ) -> Poll<Result<Found, PathError>> {
        loop {
            self.stage = match &mut self.stage {
                Stage::Start => {
                    ready!(budget.poll());
                    self.start(chart, frontier, budget)?
                }
                Stage::Nearest => {
                    self.goals = ready!(self.nearest.advance(chart, frontier, budget)).into();
                    self.head_for_nearest(chart, frontier, budget)?
                }
                Stage::Coarse => {
                    if ready!(self.coarse.advance(&mut self.tiles, chart, frontier, budget)) {
                        self.cost_beyond = self.coarse.cost_beyond;
                        self.effort = Effort::of(&self.coarse.guided);
                        let is_final = self.cost_beyond == 0.0 && !self.ask.is_rough;
                        self.smooth(if is_final { Doubt::Coarse } else { Doubt::None }, chart)
                    } else {
                        Stage::Done
                    }
                }
                Stage::AllTiles => {
                    let (tiles, cells) = (&mut self.tiles, &chart.cells);
                    let is_found = ready!(self.all_tiles.advance(tiles, cells, frontier, budget));
                    self.effort = Effort::of(&self.all_tiles.guided);
                    if is_found && !self.ask.is_stepped {
                        self.smooth(Doubt::None, chart)
                    } else {
                        self.path.set_steps(tiles.iter().copied(), cells, budget);
                        Stage::Done
                    }
                }
                &mut Stage::Tiles(window, ref mut search) => {
                    let outcome = ready!(search.advance(
                        &mut tile_graph(&self.ask, &self.goals, window, chart),
                        frontier,
                        budget
                    ));
                    self.effort.expanded += search.expanded();
                    if let Outcome::Found(goal) = outcome {
                        let back = frontier.way_back(goal);
                        self.tiles.clear();
                        self.tiles.extend(back.map(|slot| window.tile(slot as u32)));
                        self.tiles.reverse();
                        self.smooth(Doubt::None, chart)
                    } else {
                        Stage::Done
                    }
                }
                &mut Stage::Smooth(doubt) => {
                    let smooth = ready!(self.smoother.advance(&self.tiles, &chart.cells, budget));
                    if self.ask.is_stepped {
                        let lattice = chart.cells.lattice;
                        let corners =
                            smooth.corners().iter().map(|&corner| lattice.cell_at(corner));
                        self.stepped.set_steps(corners, &chart.cells, budget);
                        self.path.take_if_cheaper(&mut self.stepped);
                        // The steps along a shortcut may cost more than its line does.
                        if chart.cells.has_costs()
                            || lattice.neighbours == Neighbours::EightCuttingCorners
                        {
                            self.stepped.set_steps(
                                self.tiles.iter().copied(),
                                &chart.cells,
                                budget,
                            );
                            self.path.take_if_cheaper(&mut self.stepped);
                        }
                    } else {
                        self.path.take_if_cheaper(smooth);
                    }
                    match doubt {
                        Doubt::Coarse => self.check_if_short(chart, frontier),
                        Doubt::Guessed
                            if self.path.cost()
                                > STRAIGHT_ENOUGH * self.ask.start.distance(self.ask.goal) =>
                        {
                            self.path.clear();
                            self.search(chart, frontier, budget)
                        }
                        _ => Stage::Done,
                    }
                }
                Stage::Known(result, work) => {
                    budget.spend(std::mem::take(work));
                    return Poll::Ready(*result);
                }
                Stage::Done if self.path.corners().is_empty() => {
                    return Poll::Ready(Err(PathError::Unreachable));
                }
                Stage::Done => {
                    return Poll::Ready(Ok(Found {
                        cost: self.path.cost(),
                        cost_beyond: self.cost_beyond,
                        is_partial: self.is_partial,
                        effort: self.effort,
                    }));
                }
            };
        }
    }

    fn start(
        &mut self,
        chart: &Chart,
        frontier: &mut Frontier,
        budget: &mut Budget,
    ) -> Result<Stage, PathError> {
        let Chart { cells, index } = chart;
        let (start, goal) =
            (cells.lattice.cell_at(self.ask.start), cells.lattice.cell_at(self.ask.goal));
        budget.spend(BEGIN_WORK);
        if let Some(weight) = self.ask.strategy.invalid_weight() {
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
            return Ok(self.search(chart, frontier, budget));
        }
        let is_plain = cells.lattice.neighbours == Neighbours::Eight
            && !cells.has_costs()
            && !self.ask.is_stepped;
        if is_plain
            && !self.ask.has_own_search()
            && start.manhattan_distance(goal) < SHORT_TRIP as u32
            && elbow::find(start, goal, cells, &mut self.tiles)
        {
            return Ok(self.smooth(Doubt::Guessed, chart));
        }

        let reachable = index.component_at(start, cells).map_or_else(
            || {
                let tree = Ground::read(Sector::of(start), cells).grow(start, frontier, budget);
                Among::Pocket(Sector::of(start), tree.region())
            },
            |component| Among::Component(component, start),
        );
        if reachable.includes(goal, chart) {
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
        let places = self.covering_goal(cells).filter(|&cell| reachable.includes(cell, chart));
        places
            .map(|cell| (cell, near(cell)))
            .min_by(|a, b| a.1.distance(goal).total_cmp(&b.1.distance(goal)))
    }

    /// Takes the straight line to `end` if it is clear and nothing else could be much cheaper.
    fn go_straight(&mut self, end: Vec2, Chart { cells, .. }: &Chart, budget: &mut Budget) -> bool {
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

    fn head_for_nearest(
        &mut self,
        chart: &Chart,
        frontier: &mut Frontier,
        budget: &mut Budget,
    ) -> Result<Stage, PathError> {
        let (Ask { start, goal, margin, purpose, .. }, lattice) = (self.ask, chart.cells.lattice);
        let &first = self.goals.first().ok_or(PathError::Unreachable)?;
        if purpose == Purpose::Escape {
            let exits = self.goals.iter().map(|&cell| lattice.inside(cell, start, margin));
            let effort = |exit: &Vec2| start.distance(*exit) + 0.01 * exit.distance(goal);
            let exit = exits.min_by(|a, b| effort(a).total_cmp(&effort(b))).unwrap_or(start);
            self.path.set_line(start, exit, start.distance(exit));
            return Ok(Stage::Done);
        }
        if self.goals.len() == 1 && self.go_straight(lattice.centre(first), chart, budget) {
            return Ok(Stage::Done);
        }
        Ok(self.search(chart, frontier, budget))
    }

    fn search(&mut self, chart: &Chart, frontier: &mut Frontier, budget: &mut Budget) -> Stage {
        if self.ask.has_own_search() || self.ask.shuns_index {
            let (Ask { start, strategy, heuristic, .. }, cells) = (self.ask, &chart.cells);
            let start = cells.lattice.cell_at(start);
            self.all_tiles.begin(
                start,
                &self.goals,
                (strategy, heuristic),
                cells,
                frontier,
                budget,
            );
            self.searched = Some(Searched::AllTiles);
            return Stage::AllTiles;
        }
        self.searched = Some(Searched::Gates);
        self.coarse.begin(&self.ask, &self.goals, chart, frontier, budget);
        // On a short trip, gates misjudge too much to tell.
        let is_hopeless = self.ask.to_beat.is_some_and(|cost| {
            cost > SHORT_TRIP * chart.cells.lowest_cost() && self.coarse.lower_bound() >= cost
        });
        if is_hopeless { Stage::Done } else { Stage::Coarse }
    }

    fn search_tiles(
        &mut self,
        cost: f32,
        expansions: u32,
        chart: &Chart,
        frontier: &mut Frontier,
    ) -> Stage {
        let start = chart.cells.lattice.cell_at(self.ask.start);
        let window = Window::new(
            (start + self.goals.first().unwrap_or(&start) - TILE_WINDOW) / 2,
            TILE_WINDOW,
        );
        self.searched = Some(Searched::Window(window));
        let graph = tile_graph(&self.ask, &self.goals, window, chart);
        let search =
            Search::begin(&graph, frontier, TILE_ORDER, window.node(start).map(|node| (node, 0.0)));
        Stage::Tiles(window, search.limited_to(cost, expansions))
    }

    fn smooth(&mut self, doubt: Doubt, chart: &Chart) -> Stage {
        let last_tile =
            self.tiles.last().copied().filter(|_| self.is_partial || self.cost_beyond > 0.0);
        let end = last_tile.map_or(self.ask.goal, |cell| chart.cells.lattice.centre(cell));
        self.smoother.begin(self.ask.start, end, self.ask.margin);
        Stage::Smooth(doubt)
    }

    fn check_if_short(&mut self, chart: &Chart, frontier: &mut Frontier) -> Stage {
        // Among several goals, the nearest by a small margin is still the right one.
        let to_beat = self.path.cost() / if self.goals.len() > 1 { 1.0 } else { SHORT_TRIP_SLACK };
        let least = PlainDistance::to(&self.goals, &chart.cells)
            .from(chart.cells.lattice.cell_at(self.ask.start));
        let is_near =
            self.ask.start.distance(chart.cells.lattice.centre(self.goals[0])) < SHORT_TRIP;
        // Dear ground multiplies the error.
        let short = if is_near && chart.cells.has_costs() { 2.0 * SHORT_TRIP } else { SHORT_TRIP };
        if least < to_beat && self.path.is_shorter_than(short) {
            self.search_tiles(to_beat, TILE_EXPANSIONS, chart, frontier)
        } else {
            Stage::Done
        }
    }
}

fn tile_graph<'a>(
    ask: &'a Ask,
    goals: &'a [IVec2],
    window: Window,
    chart: &'a Chart,
) -> TileGraph<'a, impl FnMut(IVec2) -> bool> {
    TileGraph::new(&chart.cells, window, goals, move |tile| match &ask.purpose {
        Purpose::Siding(keep_off) => keep_off.allows(chart.cells.lattice.centre(tile)),
        _ => goals.contains(&tile),
    })
}
