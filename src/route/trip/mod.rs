//! One path being planned, as stages that can each stop in the middle and resume.
//!
//! [`start`] checks the ends, and tries a straight line and an [`elbow`]. [`nearest`] replaces a goal that
//! is out of reach. [`coarse`] finds a walk on gates, or [`tile_search`] on tiles, and [`smooth`] makes a
//! path of that.

mod buffer;
mod coarse;
mod elbow;
mod nearest;
mod smooth;
mod start;
mod tile_search;

use std::task::{Poll, ready};

use bevy::math::{IVec2, Vec2};
use smallvec::SmallVec;

use buffer::Buffer;
pub(super) use coarse::Coarse;
use nearest::{Among, Nearest};
use smooth::{Path, Smoother};
pub(super) use tile_search::TileSearch;

use super::{Ask, Effort, Found, PathError, Purpose};
use crate::{
    map::{Chart, Neighbours, PlainDistance, TileGraph, Window},
    search::{Budget, Frontier, Node, Outcome, Priority, Search},
};

/// The straight line is taken if it costs at most this times the least that anything could.
const STRAIGHT_ENOUGH: f32 = 1.05;
/// Gates misjudge a way by a few tiles, which on a path shorter than this can be a large share.
const SHORT_TRIP: f32 = 64.0;
/// Such a path stands unless it costs over this many times a way on tiles.
const SHORT_TRIP_SLACK: f32 = 1.15;
const TILE_WINDOW: i32 = 128;
const TILE_ORDER: Priority = Priority::weighted(1.03);
const TILE_EXPANSIONS: u32 = 2000;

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
    /// With no index to ask, floods from both ends tell whether the goal is in reach.
    Race,
    /// If it is not, the flood from the start goes on, and tells what is.
    Fill,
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
pub(crate) struct Trip {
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
    pub(crate) fn begin(&mut self, ask: Ask) {
        (self.ask, self.stage, self.is_partial) = (ask, Stage::Start, false);
        self.path.clear();
        (self.cost_beyond, self.searched, self.effort) = (0.0, None, Effort::default());
    }

    pub(crate) fn begin_known(
        &mut self,
        result: Result<Found, PathError>,
        corners: &[Vec2],
        work: usize,
    ) {
        self.path.set_corners(corners);
        (self.stage, self.searched) = (Stage::Known(result, work), None);
    }

    /// The tile of a node of its last search.
    pub(crate) fn tile_of(&self, node: Node, chart: &Chart) -> Option<IVec2> {
        match self.searched? {
            Searched::Gates => Coarse::tile(node, chart),
            Searched::Window(window) => Some(window.tile(node)),
            Searched::AllTiles => Some(self.all_tiles.tile(node)),
        }
    }

    pub(crate) fn corners(&self) -> &[Vec2] {
        self.path.corners()
    }

    pub(crate) fn advance(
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
                Stage::Race => match ready!(self.nearest.flood.resume_race(&chart.cells, budget)) {
                    None => self.search(chart, frontier, budget),
                    Some(_)
                        if self.ask.purpose == Purpose::Approach
                            || chart.cells.lattice.is_wide() =>
                    {
                        Stage::Fill
                    }
                    Some(_) => Stage::Done,
                },
                Stage::Fill => {
                    ready!(self.nearest.flood.fill(&chart.cells, budget));
                    let flooded = Among::Flooded(chart.cells.lattice.cell_at(self.ask.start));
                    self.head_for_goal(flooded, chart, frontier, budget)?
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
            let (Ask { start, method, .. }, cells) = (self.ask, &chart.cells);
            let start = cells.lattice.cell_at(start);
            self.all_tiles.begin(start, &self.goals, method, cells, frontier, budget);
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
