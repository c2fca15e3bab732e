//! Measures the motion of a crowd scene. The benchmark uses it too.

use bevy::prelude::*;
use bevy_gbfs_pathing::prelude::*;

use super::scenes::Scene;

/// Every agent must arrive within this many times the scene's longest free walk.
const TIME_LIMIT: f32 = 4.0;

#[derive(Debug, Default)]
pub struct Tally {
    /// When the last agent came within 0.5 of its goal, as a multiple of the longest free walk.
    pub time: f32,
    /// How many agents did not arrive within the limit.
    pub late: usize,
    pub overlap: f32,
    /// How often a moving agent turned by more than a right angle in one frame, per agent and second.
    pub reversals: f32,
    pub trails: Vec<Vec<Vec2>>,
}

impl Tally {
    /// `step` runs one frame, and gives each agent's position in tiles.
    pub fn of(
        scene: &Scene,
        agents: &[PathAgent],
        frame_time: f32,
        mut step: impl FnMut() -> Vec<Vec2>,
    ) -> Self {
        let (map, mut arena) =
            (NavMap::from_walkable(scene.size, &scene.is_floor).unwrap(), SearchArena::default());
        let free_walk = |(&(start, goal), agent): (&(Vec2, Vec2), &PathAgent)| {
            map.find_path(&mut arena, start.round().as_uvec2(), goal.round().as_uvec2())
                .unwrap()
                .length()
                / agent.speed
        };
        let longest = scene.trips.iter().zip(agents).map(free_walk).fold(0.0, f32::max);

        let mut tally =
            Self { late: agents.len(), trails: vec![Vec::new(); agents.len()], ..default() };
        let mut has_arrived = vec![false; agents.len()];
        while tally.late > 0 && tally.time + frame_time / longest <= TIME_LIMIT {
            let places = step();
            tally.time += frame_time / longest;
            for (index, &at) in places.iter().enumerate() {
                has_arrived[index] |= at.distance(scene.trips[index].1) < 0.5;
                tally.trails[index].push(at);
                let near = (0..index).filter(|&other| (at.x - places[other].x).abs() < 1.0);
                let overlaps = near.map(|other| {
                    agents[index].radius + agents[other].radius - at.distance(places[other])
                });
                tally.overlap = overlaps.fold(tally.overlap, f32::max);
            }
            tally.late = has_arrived.iter().filter(|&&has_arrived| !has_arrived).count();
        }
        let noticeable = 0.4 * frame_time;
        let reverses =
            |path: &&[Vec2]| (path[1] - path[0]).dot(path[2] - path[1]) < -noticeable * noticeable;
        let reversals =
            tally.trails.iter().flat_map(|trail| trail.windows(3)).filter(reverses).count();
        tally.reversals = reversals as f32 / (agents.len() as f32 * tally.time * longest);
        tally
    }
}
