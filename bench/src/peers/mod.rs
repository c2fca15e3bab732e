//! The crates that a game would pick instead, each set up to do its best.

pub mod astar;
pub mod dodgy;
pub mod hierarchical;
mod jps;
pub mod northstar;
mod polyanya;

use bevy::math::UVec2;

use crate::scenario::Grid;

/// A pathfinder that is ready for queries on one map.
pub trait Peer {
    /// Finds a path as the crate gives it, and counts its points.
    fn corners(&self, start: UVec2, goal: UVec2) -> Option<usize>;
}

/// Each one's name, and how it is built. The first is bevy_northstar.
pub const ALL: [(&str, fn(&Grid) -> Box<dyn Peer>); 5] = [
    ("northstar", |grid| Box::new(northstar::build(grid))),
    ("A*", |grid| Box::new(grid.clone())),
    ("JPS", |grid| Box::new(jps::Jps::new(grid))),
    ("hierarchical", |grid| Box::new(hierarchical::Hierarchical::new(grid))),
    ("polyanya", |grid| Box::new(polyanya::Polyanya::new(grid))),
];
