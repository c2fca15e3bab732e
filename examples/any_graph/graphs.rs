//! Two graphs that are not tilemaps. The tests search them too.

use bevy_gbfs_pathing::prelude::*;

/// Named places with two-way roads between them.
#[derive(Clone, Copy)]
pub struct RoadMap<'a> {
    pub roads: &'a [(&'static str, &'static str, f32)],
    /// How far each place looks from the goal.
    pub estimates: &'a [(&'static str, f32)],
    pub goal: &'static str,
}

impl SearchGraph for RoadMap<'_> {
    type Node = &'static str;

    fn successors(&self, &place: &Self::Node, mut visit: impl FnMut(Self::Node, f32)) {
        for &(one, other, length) in self.roads {
            if one == place {
                visit(other, length);
            } else if other == place {
                visit(one, length);
            }
        }
    }

    fn heuristic(&self, place: &Self::Node) -> f32 {
        self.estimates.iter().find(|(name, _)| name == place).map_or(0.0, |&(_, estimate)| estimate)
    }

    fn is_goal(&self, &place: &Self::Node) -> bool {
        place == self.goal
    }
}

/// Part of the road map in Russell and Norvig's textbook, with straight-line distances.
pub const ROMANIA: RoadMap = RoadMap {
    roads: &[
        ("Arad", "Zerind", 75.0),
        ("Arad", "Sibiu", 140.0),
        ("Arad", "Timisoara", 118.0),
        ("Zerind", "Oradea", 71.0),
        ("Oradea", "Sibiu", 151.0),
        ("Sibiu", "Fagaras", 99.0),
        ("Sibiu", "Rimnicu", 80.0),
        ("Rimnicu", "Pitesti", 97.0),
        ("Fagaras", "Bucharest", 211.0),
        ("Pitesti", "Bucharest", 101.0),
    ],
    estimates: &[
        ("Arad", 366.0),
        ("Zerind", 374.0),
        ("Oradea", 380.0),
        ("Timisoara", 329.0),
        ("Sibiu", 253.0),
        ("Fagaras", 178.0),
        ("Rimnicu", 193.0),
        ("Pitesti", 98.0),
        ("Bucharest", 0.0),
    ],
    goal: "Bucharest",
};

/// The tiles of an 8-puzzle by rows, with 0 for the gap.
pub type Board = [u8; 9];

pub const SOLVED: Board = [1, 2, 3, 4, 5, 6, 7, 8, 0];

/// The 8-puzzle, by each of its two usual heuristics.
#[derive(Debug, Clone, Copy)]
pub enum Puzzle {
    MisplacedTiles,
    ManhattanDistances,
}

impl SearchGraph for Puzzle {
    type Node = Board;

    fn successors(&self, board: &Board, mut visit: impl FnMut(Board, f32)) {
        slides(*board).for_each(|next| visit(next, 1.0));
    }

    fn heuristic(&self, board: &Board) -> f32 {
        let tiles = board.iter().enumerate().filter(|&(_, &tile)| tile != 0);
        let from_home = tiles.map(|(place, &tile)| distance(place, usize::from(tile) - 1));
        match self {
            Self::MisplacedTiles => from_home.filter(|&distance| distance > 0).count() as f32,
            Self::ManhattanDistances => from_home.sum::<usize>() as f32,
        }
    }

    fn is_goal(&self, board: &Board) -> bool {
        *board == SOLVED
    }
}

/// A board that can be solved, since it is made by sliding tiles.
pub fn shuffled(seed: u64) -> Board {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..200).fold(SOLVED, |board, _| rng.choice(slides(board).collect::<Vec<_>>()).unwrap_or(board))
}

pub fn gap(board: Board) -> usize {
    board.iter().take_while(|&&tile| tile != 0).count()
}

/// The boards that are one slide away.
pub fn slides(board: Board) -> impl Iterator<Item = Board> {
    let gap = gap(board);
    (0..9).filter(move |&place| distance(place, gap) == 1).map(move |place| {
        let mut next = board;
        next.swap(place, gap);
        next
    })
}

fn distance(one: usize, other: usize) -> usize {
    (one % 3).abs_diff(other % 3) + (one / 3).abs_diff(other / 3)
}
