//! Hierarchical pathfinding (HPA*): a guarded greedy search over portals, then refined to tiles.

use std::task::{Poll, ready};

use bevy::math::{IRect, IVec2, Vec4};
use smallvec::SmallVec;

use crate::{
    map::{
        Distances, GoalDistances, Ground, PlainDistance, PortalSide, ProfileMap, Sector,
        SideRecord, Tree,
    },
    path::{Obstruction, PathQuery},
    search::{Budget, Frontier, Graph, Guard, GuardedSearch, Node, Reached, Strategy},
};

/// Greedy may expand a portal for every so many tiles of the lower bound, and a few more.
const TILES_PER_EXPANSION: f32 = 3.0;
const SPARE_EXPANSIONS: u32 = 16;
/// How many portals make the head of a route.
const HEAD_PORTALS: usize = 4;
/// A route of fewer tiles than this is planned whole.
const LONG_ROUTE: f32 = 64.0;
/// A head only gives the direction until the whole route is planned, so greedy is trusted further.
const GUARD_OF_HEAD: f32 = 1.5;
/// On a shorter route, in tiles, the error of portals leaves less slack for the guard's weight.
const MIDDLING_ROUTE: f32 = 128.0;
const WEIGHT_OF_MIDDLING: f32 = 1.12;
const BEGIN_WORK: usize = 250;
const SIDE_WORK: usize = 45;
const TILE_WORK: usize = 2;
/// The budget is checked after this many portals of a route.
const BATCH: usize = 256;

/// A path from a tile at one end of the route to a portal of the tile's region.
#[derive(Debug, Clone, Copy)]
struct Exit {
    side: PortalSide,
    tile: IVec2,
    cost: f32,
}

/// The start, or the goals.
#[derive(Debug, Clone, Default)]
struct End {
    exits: Vec<Exit>,
    /// Covers the sectors that have exits.
    sectors: IRect,
    by_landmarks: GoalDistances,
    plain: PlainDistance,
}

impl End {
    fn set(&mut self, tiles: &[IVec2], ProfileMap { cells, index }: &ProfileMap) {
        self.exits.clear();
        self.sectors = IRect::EMPTY;
        for &tile in tiles {
            self.sectors = self.sectors.union_point(Sector::of(tile).0);
            self.exits.extend(index.portals.sides_around(tile, cells).map(|side| Exit {
                side,
                tile,
                cost: index.portals.cost_to_portal(tile, side, cells),
            }));
        }
        let by_tile = self.exits.chunk_by(|a, b| a.tile == b.tile);
        self.by_landmarks = index.landmarks.of_goals(
            by_tile.map(|exits| exits.iter().map(|exit| (exit.side.portal(), exit.cost))),
        );
        self.plain = PlainDistance::to(tiles, cells);
    }
}

/// The portals, and one more node that stands for the goal. A node is the portal side that a path
/// has just come out on, so only the edges on that side lead anywhere new.
struct PortalGraph<'a> {
    profile_map: &'a ProfileMap,
    sides: &'a [SideRecord],
    distances: &'a [Distances],
    goals: &'a End,
    /// The area where the cells have walls that are not in the index.
    obstructed: Option<&'a Obstruction>,
}

impl<'a> PortalGraph<'a> {
    #[inline]
    fn new(
        profile_map: &'a ProfileMap,
        goals: &'a End,
        obstructed: Option<&'a Obstruction>,
    ) -> Self {
        let (sides, distances) =
            (profile_map.index.portals.sides(), profile_map.index.landmarks.by_portal());
        Self { profile_map, sides, distances, goals, obstructed }
    }

    #[inline]
    fn goal_node(&self) -> Node {
        self.sides.len() as Node
    }

    /// The edges of a portal side, checked for obstructions, and with any edges to the goal.
    #[inline(never)]
    fn edges_with_care(&self, side: PortalSide) -> SmallVec<[(Node, f32); 32]> {
        let SideRecord { tile, ref edges } = self.sides[side.0 as usize];
        let mut all = SmallVec::new();
        for edge in edges.iter().filter(|edge| !self.is_cut(tile, edge.to.twin())) {
            all.push((edge.to.0, edge.cost));
        }
        for exit in self
            .goals
            .exits
            .iter()
            .filter(|exit| exit.side == side && !self.is_cut(exit.tile, side))
        {
            all.push((self.goal_node(), exit.cost));
        }
        all
    }

    /// Whether an obstruction cuts the path from `tile` to `side` and through its portal.
    fn is_cut(&self, tile: IVec2, side: PortalSide) -> bool {
        let portals = &self.profile_map.index.portals;
        self.obstructed
            .filter(|blocked| blocked.area().inflate(Sector::SIDE).contains(tile))
            .is_some_and(|blocked| {
                let way = portals.tree(side).walk(tile).map(|(_, tile)| tile);
                way.chain([portals.tile(side.twin())]).any(|tile| blocked.contains(tile))
            })
    }
}

impl Graph for PortalGraph<'_> {
    const EDGE_WORK: usize = 10;
    const EDGE_COST_BIAS: f32 = 0.8;

    fn slots(&self) -> usize {
        self.profile_map.index.portals.len() + 1
    }

    #[inline]
    fn slot(node: Node) -> usize {
        PortalSide(node).portal() as usize
    }

    #[inline]
    fn edges(&self, node: Node, mut visit: impl FnMut(Node, f32)) {
        let (side, &SideRecord { tile, ref edges }) =
            (PortalSide(node), &self.sides[node as usize]);
        if self.obstructed.is_none() && !self.goals.sectors.contains(Sector::of(tile).0) {
            for edge in edges {
                visit(edge.to.0, edge.cost);
            }
        } else {
            for (next, cost) in self.edges_with_care(side) {
                visit(next, cost);
            }
        }
    }

    #[inline(always)]
    fn estimate(&self, node: Node) -> f32 {
        self.sides.get(node as usize).map_or(0.0, |side| {
            let plain = self.goals.plain.bounds_from(side.tile);
            let distances = &self.distances[PortalSide(node).portal() as usize];
            self.goals.by_landmarks.bounds_from(distances).max(Vec4::ZERO).max(plain).max_element()
        })
    }

    #[inline]
    fn is_goal(&mut self, node: Node) -> bool {
        node == self.goal_node()
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Search,
    /// Collecting the route's portal sides, from this slot back to the start. `None` when done.
    Backtrack(Option<usize>),
    Walk,
}

/// A coarse search in progress.
#[derive(Debug, Clone, Default)]
pub(crate) struct Coarse {
    start: IVec2,
    ends: [End; 2],
    /// Whether the search runs from the goals to the start.
    is_backwards: bool,
    /// The nearest goal in the start's own region, and the tree that leads to it.
    direct: Option<(IVec2, Tree)>,
    obstructed: Option<Obstruction>,
    pub(crate) guarded: GuardedSearch,
    stage: Stage,
    /// The portal sides still to be refined, last first, each with the cost up to it.
    sides: Vec<(PortalSide, f32)>,
    cost: f32,
    is_head_only: bool,
    /// The cost of the route beyond the head that was refined to tiles.
    pub(crate) cost_beyond: f32,
    last_side: Option<PortalSide>,
}

impl Coarse {
    /// Begins a search from the start for the nearest of `goals`.
    pub(crate) fn begin(
        &mut self,
        query: &PathQuery,
        goals: &[IVec2],
        profile_map: &ProfileMap,
        frontier: &mut Frontier,
        budget: &mut Budget,
    ) {
        let cells = &profile_map.cells;
        let (start, obstructed) = (cells.lattice.cell_at(query.start), query.obstructed);
        (self.start, self.obstructed, self.stage) = (start, obstructed, Stage::Search);
        self.ends[0].set(&[start], profile_map);
        self.ends[1].set(goals, profile_map);
        // A landmark's distances guide a search towards it. Going away from it, they rise in every dead end.
        let [to_goal, to_start] = [0, 1]
            .map(|from| self.ends[from].by_landmarks.beyond(&self.ends[1 - from].by_landmarks));
        // Obstructions are checked along the trees that the search follows, so the route must use the same.
        self.is_backwards = to_start > to_goal && obstructed.is_none();
        let [from, to] =
            [self.is_backwards, !self.is_backwards].map(|end| &self.ends[usize::from(end)]);
        let graph = PortalGraph::new(profile_map, to, obstructed.as_ref());

        let near = goals
            .iter()
            .filter(|&&goal| Sector::of(goal) == Sector::of(start) && obstructed.is_none());
        let direct = near
            .map(|&goal| (goal, Ground::read(Sector::of(goal), cells).grow(goal, frontier, budget)))
            .filter(|(_, tree)| tree.covers(start))
            .map(|way| (way, way.1.cost_from(start, cells)))
            .min_by(|a, b| a.1.total_cmp(&b.1));
        self.direct = direct.map(|(way, _)| way);

        let exits = from.exits.iter().filter(|exit| !graph.is_cut(exit.tile, exit.side));
        let starts = exits
            .map(|exit| (exit.side.twin().0, exit.cost))
            .chain(direct.map(|(_, cost)| (graph.goal_node(), cost)));
        self.guarded.begin(&graph, frontier, Strategy::GuardedGreedy, starts, |lower_bound| {
            let tiles = lower_bound / cells.lowest_cost();
            self.is_head_only = query.is_head_only && tiles > LONG_ROUTE;
            let patience = if self.is_head_only { 4.0 } else { 1.0 };
            let expansions = (patience * tiles / TILES_PER_EXPANSION) as u32;
            let guard = Guard::within(expansions.saturating_add(SPARE_EXPANSIONS));
            if self.is_head_only {
                Guard { ratio: GUARD_OF_HEAD, keeps_work: true, ..guard }
            } else if tiles < MIDDLING_ROUTE {
                Guard { weight: WEIGHT_OF_MIDDLING, ..guard }
            } else {
                Guard { keeps_work: true, ..guard }
            }
        });
        budget.spend(BEGIN_WORK + SIDE_WORK * (from.exits.len() + to.exits.len()));
    }

    /// No route over the portals costs less.
    pub(crate) fn lower_bound(&self) -> f32 {
        self.guarded.lower_bound()
    }

    /// The tile of a node, unless it stands for the goal.
    pub(crate) fn tile(node: Node, ProfileMap { index, .. }: &ProfileMap) -> Option<IVec2> {
        ((PortalSide(node).portal() as usize) < index.portals.len())
            .then(|| index.portals.tile(PortalSide(node)))
    }

    /// Ready with the goal node's record, if the search reached the goal.
    pub(crate) fn search(
        &mut self,
        profile_map: &ProfileMap,
        frontier: &mut Frontier,
        budget: &mut Budget,
    ) -> Poll<Option<Reached>> {
        let mut graph = PortalGraph::new(
            profile_map,
            &self.ends[usize::from(!self.is_backwards)],
            self.obstructed.as_ref(),
        );
        self.guarded.advance(&mut graph, frontier, budget).map(|slot| frontier.reached(slot?))
    }

    /// Ready with whether there is a route. If so, `tiles` holds it from the start to its goal.
    pub(crate) fn advance(
        &mut self,
        tiles: &mut Vec<IVec2>,
        profile_map: &ProfileMap,
        frontier: &mut Frontier,
        budget: &mut Budget,
    ) -> Poll<bool> {
        loop {
            self.stage = match self.stage {
                Stage::Search => {
                    let Some(Reached { cost, parent, .. }) =
                        ready!(self.search(profile_map, frontier, budget))
                    else {
                        return Poll::Ready(false);
                    };
                    self.cost = cost;
                    self.sides.clear();
                    Stage::Backtrack(parent)
                }
                Stage::Backtrack(mut next @ Some(_)) => {
                    ready!(budget.poll());
                    let known = self.sides.len();
                    while self.sides.len() < known + BATCH
                        && let Some(reached) = next.and_then(|slot| frontier.reached(slot))
                    {
                        self.sides.push((PortalSide(reached.node), reached.cost));
                        next = reached.parent;
                    }
                    budget.spend(TILE_WORK * (self.sides.len() - known));
                    Stage::Backtrack(next)
                }
                Stage::Backtrack(None) => {
                    self.trim();
                    tiles.clear();
                    tiles.push(self.start);
                    Stage::Walk
                }
                Stage::Walk => return self.walk(tiles, profile_map, budget).map(|()| true),
            };
        }
    }

    /// Puts the portal sides in route order, and drops those beyond the head if only that is needed.
    fn trim(&mut self) {
        if self.is_backwards {
            self.sides.reverse();
            for (side, cost) in &mut self.sides {
                (*side, *cost) = (side.twin(), self.cost - *cost);
            }
        }
        self.last_side = self.sides.first().map(|&(side, _)| side);
        self.cost_beyond = 0.0;
        if self.is_head_only && self.sides.len() > HEAD_PORTALS {
            self.sides.drain(..self.sides.len() - HEAD_PORTALS);
            self.cost_beyond = self.cost - self.sides[0].1;
        }
    }

    fn walk(
        &mut self,
        tiles: &mut Vec<IVec2>,
        profile_map: &ProfileMap,
        budget: &mut Budget,
    ) -> Poll<()> {
        let portals = &profile_map.index.portals;
        while !self.sides.is_empty() {
            ready!(budget.poll());
            let (known, rest) = (tiles.len(), self.sides.len().saturating_sub(BATCH));
            let mut last = tiles[known - 1];
            for &(side, _) in self.sides[rest..].iter().rev() {
                let (near, far) = (portals.tile(side.twin()), portals.tile(side));
                if Sector::is_open_between(last, near, &profile_map.cells) {
                    tiles.extend([near, far]);
                } else {
                    portals.tree(side.twin()).walk(last).for_each(|(_, tile)| tiles.push(tile));
                    tiles.push(far);
                }
                last = far;
            }
            self.sides.truncate(rest);
            budget.spend(2 * TILE_WORK * (tiles.len() - known));
        }
        if self.cost_beyond > 0.0 {
            return Poll::Ready(());
        }
        let exits = self.ends[1].exits.iter().filter(|exit| Some(exit.side) == self.last_side);
        if let Some(exit) = exits.min_by(|a, b| a.cost.total_cmp(&b.cost)) {
            // The tree leads from the goal to the portal side, which is the last tile so far.
            let side = tiles.len() - 1;
            tiles[side] = exit.tile;
            tiles.extend(portals.tree(exit.side).walk(exit.tile).map(|(_, tile)| tile));
            tiles[side..].reverse();
        } else if let Some((_, tree)) = self.direct {
            tiles.extend(tree.walk(self.start).map(|(_, tile)| tile));
        }
        Poll::Ready(())
    }
}
