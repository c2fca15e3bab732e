//! One path being planned, as stages that can each stop in the middle and resume.
//!
//! [`start`] checks the ends, and tries a straight line and an [`elbow`]. [`nearest`] replaces a
//! goal that is out of reach. [`coarse`] finds a walk on portals, or [`tile_search`] on tiles, and
//! [`smooth`] turns the walk into a path.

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

use super::{PathError, PathQuery, PathResult, Purpose, SearchStats};
use crate::{
    map::{Neighbours, PlainDistance, ProfileMap, TileGraph, Window},
    search::{Budget, Frontier, Node, Outcome, Priority, Search},
};

/// The straight line is taken if it costs at most this times the lower bound.
const STRAIGHT_ENOUGH: f32 = 1.05;
/// Portals misjudge a path by a few tiles, which can be a large share of a path shorter than this.
const SHORT_PATH: f32 = 64.0;
/// A short path is kept unless it costs over this many times as much as a path on tiles.
const SHORT_PATH_SLACK: f32 = 1.15;
const TILE_WINDOW: i32 = 128;
const TILE_ORDER: Priority = Priority::weighted(1.03);
const TILE_EXPANSIONS: u32 = 2000;

/// What the nodes in the frontier are.
#[derive(Debug, Clone, Copy)]
enum Searched {
    Portals,
    Window(Window),
    AllTiles,
}

/// Why a walk may be too long. This is checked after smoothing.
#[derive(Debug, Clone, Copy)]
enum Doubt {
    None,
    /// The walk is an elbow, which no search has chosen.
    Guessed,
    /// The walk was found on portals, which misjudge short paths.
    Coarse,
}

#[derive(Debug, Clone, Copy, Default)]
enum Stage {
    #[default]
    Start,
    /// Without a current index, floods from both ends tell whether the goal is reachable.
    Race,
    /// The goal is unreachable, so the flood from the start goes on to find what is reachable.
    Fill,
    Nearest,
    Coarse,
    AllTiles,
    Tiles(Window, Search),
    Smooth(Doubt),
    Done,
    /// A result from another arena, with the work that is still to be charged.
    Known(Result<PathResult, PathError>, usize),
}

#[derive(Debug, Clone, Default)]
pub(crate) struct PathSearch {
    query: PathQuery,
    stage: Stage,
    is_partial: bool,
    cost_beyond: f32,
    /// The tiles that the path may end on.
    goals: SmallVec<[IVec2; 8]>,
    nearest: Nearest,
    coarse: Coarse,
    all_tiles: TileSearch,
    searched: Option<Searched>,
    stats: SearchStats,
    tiles: Buffer<IVec2>,
    smoother: Smoother,
    stepped: Path,
    /// The best path so far. Empty while there is none.
    path: Path,
}

impl PathSearch {
    pub(crate) fn begin(&mut self, query: PathQuery) {
        (self.query, self.stage, self.is_partial) = (query, Stage::Start, false);
        self.path.clear();
        (self.cost_beyond, self.searched, self.stats) = (0.0, None, SearchStats::default());
    }

    pub(crate) fn begin_known(
        &mut self,
        result: Result<PathResult, PathError>,
        corners: &[Vec2],
        work: usize,
    ) {
        self.path.set_corners(corners);
        (self.stage, self.searched) = (Stage::Known(result, work), None);
    }

    /// The tile of a node of the latest graph search.
    pub(crate) fn tile_of(&self, node: Node, profile_map: &ProfileMap) -> Option<IVec2> {
        match self.searched? {
            Searched::Portals => Coarse::tile(node, profile_map),
            Searched::Window(window) => Some(window.tile(node)),
            Searched::AllTiles => Some(self.all_tiles.tile(node)),
        }
    }

    pub(crate) fn corners(&self) -> &[Vec2] {
        self.path.corners()
    }

    pub(crate) fn advance(
        &mut self,
        profile_map: &ProfileMap,
        frontier: &mut Frontier,
        budget: &mut Budget,
    ) -> Poll<Result<PathResult, PathError>> {
        loop {
            self.stage = match &mut self.stage {
                Stage::Start => {
                    ready!(budget.poll());
                    self.start(profile_map, frontier, budget)?
                }
                Stage::Race => {
                    match ready!(self.nearest.flood.resume_race(&profile_map.cells, budget)) {
                        None => self.search(profile_map, frontier, budget),
                        Some(_)
                            if self.query.purpose == Purpose::Approach
                                || profile_map.cells.lattice.is_wide() =>
                        {
                            Stage::Fill
                        }
                        Some(_) => Stage::Done,
                    }
                }
                Stage::Fill => {
                    ready!(self.nearest.flood.fill(&profile_map.cells, budget));
                    let flooded =
                        Among::Flooded(profile_map.cells.lattice.cell_at(self.query.start));
                    self.head_for_goal(flooded, profile_map, frontier, budget)?
                }
                Stage::Nearest => {
                    self.goals = ready!(self.nearest.advance(profile_map, frontier, budget)).into();
                    self.head_for_nearest(profile_map, frontier, budget)?
                }
                Stage::Coarse => {
                    if ready!(self.coarse.advance(&mut self.tiles, profile_map, frontier, budget)) {
                        self.cost_beyond = self.coarse.cost_beyond;
                        self.stats = SearchStats::of(&self.coarse.guarded);
                        let is_final = self.cost_beyond == 0.0 && !self.query.is_rough;
                        self.smooth(if is_final { Doubt::Coarse } else { Doubt::None }, profile_map)
                    } else {
                        Stage::Done
                    }
                }
                Stage::AllTiles => {
                    let (tiles, cells) = (&mut self.tiles, &profile_map.cells);
                    let is_found = ready!(self.all_tiles.advance(tiles, cells, frontier, budget));
                    self.stats = SearchStats::of(&self.all_tiles.guarded);
                    if is_found && !self.query.is_stepped {
                        self.smooth(Doubt::None, profile_map)
                    } else {
                        self.path.set_steps(tiles.iter().copied(), cells, budget);
                        Stage::Done
                    }
                }
                &mut Stage::Tiles(window, ref mut search) => {
                    let outcome = ready!(search.advance(
                        &mut tile_graph(&self.query, &self.goals, window, profile_map),
                        frontier,
                        budget
                    ));
                    self.stats.expanded += search.expanded();
                    if let Outcome::Found(goal) = outcome {
                        let back = frontier.way_back(goal);
                        self.tiles.clear();
                        self.tiles.extend(back.map(|slot| window.tile(slot as u32)));
                        self.tiles.reverse();
                        self.smooth(Doubt::None, profile_map)
                    } else {
                        Stage::Done
                    }
                }
                &mut Stage::Smooth(doubt) => {
                    let smooth =
                        ready!(self.smoother.advance(&self.tiles, &profile_map.cells, budget));
                    if self.query.is_stepped {
                        let lattice = profile_map.cells.lattice;
                        let corners =
                            smooth.corners().iter().map(|&corner| lattice.cell_at(corner));
                        self.stepped.set_steps(corners, &profile_map.cells, budget);
                        self.path.take_if_cheaper(&mut self.stepped);
                        // The steps along a shortcut may cost more than its line does.
                        if profile_map.cells.has_costs()
                            || lattice.neighbours == Neighbours::EightCuttingCorners
                        {
                            self.stepped.set_steps(
                                self.tiles.iter().copied(),
                                &profile_map.cells,
                                budget,
                            );
                            self.path.take_if_cheaper(&mut self.stepped);
                        }
                    } else {
                        self.path.take_if_cheaper(smooth);
                    }
                    match doubt {
                        Doubt::Coarse => self.check_if_short(profile_map, frontier),
                        Doubt::Guessed
                            if self.path.cost()
                                > STRAIGHT_ENOUGH * self.query.start.distance(self.query.goal) =>
                        {
                            self.path.clear();
                            self.search(profile_map, frontier, budget)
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
                    return Poll::Ready(Ok(PathResult {
                        cost: self.path.cost(),
                        cost_beyond: self.cost_beyond,
                        is_partial: self.is_partial,
                        stats: self.stats,
                    }));
                }
            };
        }
    }

    fn head_for_nearest(
        &mut self,
        profile_map: &ProfileMap,
        frontier: &mut Frontier,
        budget: &mut Budget,
    ) -> Result<Stage, PathError> {
        let (PathQuery { start, goal, margin, purpose, .. }, lattice) =
            (self.query, profile_map.cells.lattice);
        let &first = self.goals.first().ok_or(PathError::Unreachable)?;
        if purpose == Purpose::Escape {
            let exits = self.goals.iter().map(|&cell| lattice.inside(cell, start, margin));
            let score = |exit: &Vec2| start.distance(*exit) + 0.01 * exit.distance(goal);
            let exit = exits.min_by(|a, b| score(a).total_cmp(&score(b))).unwrap_or(start);
            self.path.set_line(start, exit, start.distance(exit));
            return Ok(Stage::Done);
        }
        if self.goals.len() == 1 && self.go_straight(lattice.centre(first), profile_map, budget) {
            return Ok(Stage::Done);
        }
        Ok(self.search(profile_map, frontier, budget))
    }

    fn search(
        &mut self,
        profile_map: &ProfileMap,
        frontier: &mut Frontier,
        budget: &mut Budget,
    ) -> Stage {
        if self.query.has_own_search() || self.query.ignores_index {
            let (PathQuery { start, method, .. }, cells) = (self.query, &profile_map.cells);
            let start = cells.lattice.cell_at(start);
            self.all_tiles.begin(start, &self.goals, method, cells, frontier, budget);
            self.searched = Some(Searched::AllTiles);
            return Stage::AllTiles;
        }
        self.searched = Some(Searched::Portals);
        self.coarse.begin(&self.query, &self.goals, profile_map, frontier, budget);
        // On a short path, the portals' lower bound is too inexact to give up on.
        let is_hopeless = self.query.to_beat.is_some_and(|cost| {
            cost > SHORT_PATH * profile_map.cells.lowest_cost() && self.coarse.lower_bound() >= cost
        });
        if is_hopeless { Stage::Done } else { Stage::Coarse }
    }

    fn search_tiles(
        &mut self,
        cost: f32,
        expansions: u32,
        profile_map: &ProfileMap,
        frontier: &mut Frontier,
    ) -> Stage {
        let start = profile_map.cells.lattice.cell_at(self.query.start);
        let window = Window::new(
            (start + self.goals.first().unwrap_or(&start) - TILE_WINDOW) / 2,
            TILE_WINDOW,
        );
        self.searched = Some(Searched::Window(window));
        let graph = tile_graph(&self.query, &self.goals, window, profile_map);
        let search =
            Search::begin(&graph, frontier, TILE_ORDER, window.node(start).map(|node| (node, 0.0)));
        Stage::Tiles(window, search.limited_to(cost, expansions))
    }

    fn smooth(&mut self, doubt: Doubt, profile_map: &ProfileMap) -> Stage {
        let last_tile =
            self.tiles.last().copied().filter(|_| self.is_partial || self.cost_beyond > 0.0);
        let end = last_tile.map_or(self.query.goal, |cell| profile_map.cells.lattice.centre(cell));
        self.smoother.begin(self.query.start, end, self.query.margin);
        Stage::Smooth(doubt)
    }

    fn check_if_short(&mut self, profile_map: &ProfileMap, frontier: &mut Frontier) -> Stage {
        // Among several goals, the nearest by a small margin is still the right one.
        let to_beat = self.path.cost() / if self.goals.len() > 1 { 1.0 } else { SHORT_PATH_SLACK };
        let least = PlainDistance::to(&self.goals, &profile_map.cells)
            .from(profile_map.cells.lattice.cell_at(self.query.start));
        let is_near =
            self.query.start.distance(profile_map.cells.lattice.centre(self.goals[0])) < SHORT_PATH;
        // Expensive tiles multiply the portals' error.
        let short =
            if is_near && profile_map.cells.has_costs() { 2.0 * SHORT_PATH } else { SHORT_PATH };
        if least < to_beat && self.path.is_shorter_than(short) {
            self.search_tiles(to_beat, TILE_EXPANSIONS, profile_map, frontier)
        } else {
            Stage::Done
        }
    }
}

fn tile_graph<'a>(
    query: &'a PathQuery,
    goals: &'a [IVec2],
    window: Window,
    profile_map: &'a ProfileMap,
) -> TileGraph<'a, impl FnMut(IVec2) -> bool> {
    TileGraph::new(&profile_map.cells, window, goals, move |tile| match &query.purpose {
        Purpose::YieldSpot(keep_off) => keep_off.allows(profile_map.cells.lattice.centre(tile)),
        _ => goals.contains(&tile),
    })
}
