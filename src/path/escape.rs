//! The way out for a body that stands in a wall, or on ground that its profile does not cross.
//!
//! The body may move within the obstacle that it is stuck in, but enters no other. It prefers the
//! newest walls, so a body that is built over comes out on its original side of the older walls.

use std::task::{Poll, ready};

use bevy::math::{IVec2, Vec2};

use crate::{
    map::{ClassId, Margin, Material, NavMap, Window},
    search::{Budget, Frontier, Graph, Node, Outcome, Priority, Search},
};

/// The side of the square that is searched.
const WINDOW: i32 = 128;
/// The penalty, in tiles, for entering a wall that is twice as old as the wall being left.
const AGE_PENALTY: f32 = 16.0;
const SAMPLES_PER_TILE: f32 = 8.0;
const SAMPLE_WORK: usize = 10;
/// The most tiles that one straight leg of the path replaces.
const LONGEST_LEG: usize = 12;

/// A map's obstacles, as seen by a body that is stuck in one of them.
#[derive(Clone, Copy)]
pub(crate) struct Obstacles<'a> {
    pub(crate) map: &'a NavMap,
    pub(crate) profile_map: ClassId,
}

impl Obstacles<'_> {
    /// Whether the tile under `point` is one that the profile crosses.
    pub(crate) fn is_open_ground(self, point: Vec2) -> bool {
        self.map.material(self.profile_map, self.map.shape().tile_at(point)) == Material::Walkable
    }

    /// The total penalty along a line. `None` if the line enters an obstacle that the body is not stuck in.
    pub(crate) fn toll_along(self, from: Vec2, to: Vec2) -> Option<f32> {
        let samples = (SAMPLES_PER_TILE * from.distance(to).min(WINDOW as f32)) as u32 + 1;
        let tile = |sample| self.map.shape().tile_at(from.lerp(to, sample as f32 / samples as f32));
        let steps = (0..samples).map(|sample| (tile(sample), tile(sample + 1)));
        steps.filter(|(from, to)| from != to).map(|(from, to)| self.penalty(from, to)).sum()
    }

    /// Whether a body can go straight, with no penalty for its centre or its sides.
    pub(crate) fn is_clear(
        self,
        [from, to]: [Vec2; 2],
        margin: Margin,
        budget: &mut Budget,
    ) -> bool {
        let side = margin.get() * (to - from).normalize_or_zero().perp();
        let samples = SAMPLES_PER_TILE * from.distance(to).min(WINDOW as f32);
        budget.spend(3 * SAMPLE_WORK * samples as usize);
        [Vec2::ZERO, side, -side]
            .iter()
            .all(|side| self.toll_along(from + side, to + side) == Some(0.0))
    }

    fn penalty(self, from: IVec2, to: IVec2) -> Option<f32> {
        let [left, entered] = [from, to].map(|tile| self.map.material(self.profile_map, tile));
        if entered == Material::Walkable {
            return Some(0.0);
        }
        let doublings =
            |tile| self.map.age(tile).map_or(u32::BITS, |age| age.saturating_add(1).ilog2());
        (left == entered || left == Material::Solid)
            .then(|| AGE_PENALTY * doublings(to).saturating_sub(doublings(from)) as f32)
    }
}

struct EscapeGraph<'a> {
    obstacles: Obstacles<'a>,
    window: Window,
}

impl Graph for EscapeGraph<'_> {
    const EDGE_WORK: usize = 30;

    fn slots(&self) -> usize {
        (WINDOW * WINDOW) as usize
    }

    fn edges(&self, node: Node, mut visit: impl FnMut(Node, f32)) {
        let tile = self.window.tile(node);
        for next in self.obstacles.map.shape().edges().iter().map(|step| tile + step) {
            if let Some((next, penalty)) =
                self.window.node(next).zip(self.obstacles.penalty(tile, next))
            {
                visit(next, 1.0 + penalty);
            }
        }
    }

    fn estimate(&self, _: Node) -> f32 {
        0.0
    }

    fn is_goal(&mut self, node: Node) -> bool {
        let Obstacles { map, profile_map } = self.obstacles;
        map.profile_map(profile_map)
            .cells
            .floor_covering(map.shape().centre(self.window.tile(node)))
            .next()
            .is_some()
    }
}

/// A search for the way out, used when the straight line to the nearest floor is not clear.
#[derive(Debug, Clone, Default)]
pub(super) struct EscapeSearch {
    start: Vec2,
    margin: Margin,
    window: Window,
    search: Search,
    corners: Vec<Vec2>,
}

impl EscapeSearch {
    pub(super) fn begin(
        &mut self,
        start: Vec2,
        margin: Margin,
        obstacles: Obstacles,
        frontier: &mut Frontier,
    ) {
        let tile = obstacles.map.shape().tile_at(start);
        (self.start, self.margin) = (start, margin);
        self.window = Window::new(tile - WINDOW / 2, WINDOW);
        let (graph, first) =
            (EscapeGraph { obstacles, window: self.window }, self.window.node(tile));
        self.search =
            Search::begin(&graph, frontier, Priority::DIJKSTRA, first.map(|node| (node, 0.0)));
    }

    /// Ready with the corners after the start, if there is a way out.
    pub(super) fn advance(
        &mut self,
        obstacles: Obstacles,
        frontier: &mut Frontier,
        budget: &mut Budget,
    ) -> Poll<Option<&[Vec2]>> {
        let mut graph = EscapeGraph { obstacles, window: self.window };
        let Outcome::Found(exit) = ready!(self.search.advance(&mut graph, frontier, budget)) else {
            return Poll::Ready(None);
        };
        let centre = |slot| obstacles.map.shape().centre(self.window.tile(slot as Node));
        let cells = &obstacles.map.profile_map(obstacles.profile_map).cells;
        self.corners.clear();
        self.corners.push(cells.lattice.snap(cells.footing_on(centre(exit))));
        self.corners.extend(frontier.way_back(exit).map(centre));
        self.corners.reverse();

        let (mut from, mut kept, mut last_kept) = (self.start, 0, 0);
        for index in 0..self.corners.len() {
            let can_skip = index - last_kept < LONGEST_LEG
                && (self.corners.get(index + 1))
                    .is_some_and(|&next| obstacles.is_clear([from, next], self.margin, budget));
            if !can_skip {
                from = self.corners[index];
                self.corners[kept] = from;
                (kept, last_kept) = (kept + 1, index);
            }
        }
        Poll::Ready(Some(&self.corners[..kept]))
    }
}
