use crate::{
    crowd::Groups,
    map::{Lattice, Neighbours, Shape},
};

/// A chaser has caught a body when their edges are this many tiles apart.
const CATCHING_GAP: f32 = 0.15;
/// How near the end of its route an agent must come. The game can't move an agent as exactly.
const ON_GOAL: f32 = 2e-3;
const ON_GOAL_IF_DRIVEN: f32 = 0.05;

/// What the game has set for an agent, checked and in tiles.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct AgentParams {
    pub(crate) speed: f32,
    pub(crate) radius: f32,
    /// Infinite where there is no limit.
    pub(crate) acceleration: f32,
    pub(crate) priority: i8,
    pub(crate) groups: Groups,
    /// The tiles that a tile-locked agent steps to. `None` for a free agent.
    pub(crate) neighbours: Option<Neighbours>,
    pub(crate) holds_ground: bool,
    pub(crate) is_paused: bool,
    /// Whether the game moves the agent, by the velocity that it is given.
    pub(crate) is_driven: bool,
}

impl AgentParams {
    #[inline]
    pub(crate) fn top_speed(&self) -> f32 {
        if self.is_paused { 0.0 } else { self.speed }
    }

    /// The distance within which the agent counts as being on a point.
    #[inline]
    pub(crate) fn tolerance(&self) -> f32 {
        if self.is_driven { ON_GOAL_IF_DRIVEN } else { ON_GOAL }
    }

    /// The places where the agent can stand, among tiles of `shape`.
    pub(crate) fn lattice(&self, shape: Shape) -> Lattice {
        Lattice::new(shape, self.neighbours.unwrap_or_default(), self.radius)
    }

    /// The distance from centre to centre at which the agent catches a body of `radius`.
    pub(crate) fn catching_distance(&self, radius: f32, shape: Shape) -> f32 {
        self.neighbours.map_or(self.radius + radius + CATCHING_GAP, |neighbours| {
            let steps = (Lattice::width_for(radius) + 1).div_ceil(2);
            self.lattice(shape).core()
                + f32::from(steps) * neighbours.on(shape).longest_step()
                + 0.01
        })
    }
}
