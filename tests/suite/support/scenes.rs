//! Playing the crowd scenes of the `crowd` example, and measuring the motion.

#[path = "../../../examples/crowd/scenes.rs"]
#[expect(dead_code, reason = "the open field is for timing")]
mod definitions;

pub use definitions::*;

use super::*;

#[derive(Debug, Default)]
pub struct Outcome {
    /// When the last agent came within 0.5 of its goal, in longest free walks.
    pub time: f32,
    pub late: usize,
    pub overlap: f32,
    /// How often a moving agent turned by more than a right angle in one frame, per agent and second.
    pub reversals: f32,
    pub trails: Vec<Vec<Vec2>>,
}

impl Scene {
    pub fn level(&self) -> Level {
        Level::from_fn(self.size.x, self.size.y, &self.is_floor)
    }

    /// Runs until all have arrived, or for four times the longest free walk.
    pub fn play(&self, frame_rate: f32, mut settings: impl FnMut(usize) -> PathAgent) -> Outcome {
        let mut game = Game::new(self.level());
        game.set_frame_rate(frame_rate);
        let (map, mut longest) = (game.level.nav_map(), 0.0_f32);
        let mut agents = Vec::new();
        for (index, &(start, goal)) in self.trips.iter().enumerate() {
            let agent = settings(index);
            let free =
                map.find_path(&mut default(), start.round().as_uvec2(), goal.round().as_uvec2());
            longest = longest.max(free.unwrap().length() / agent.speed);
            agents.push((agent.radius, game.send(start, goal, agent)));
        }

        let mut outcome =
            Outcome { late: agents.len(), trails: vec![Vec::new(); agents.len()], ..default() };
        let mut has_arrived = vec![false; agents.len()];
        while outcome.late > 0 && outcome.time < 4.0 {
            game.step();
            outcome.time += game.frame_time / longest;
            let places: Vec<_> = agents.iter().map(|&(_, agent)| game.position(agent)).collect();
            for (index, &at) in places.iter().enumerate() {
                has_arrived[index] |= at.distance(self.trips[index].1) < 0.5;
                outcome.trails[index].push(at);
                let near = (0..index).filter(|&other| (at.x - places[other].x).abs() < 1.0);
                let overlaps = near
                    .map(|other| agents[index].0 + agents[other].0 - at.distance(places[other]));
                outcome.overlap = overlaps.fold(outcome.overlap, f32::max);
            }
            outcome.late = has_arrived.iter().filter(|&&has_arrived| !has_arrived).count();
        }
        let noticeable = 0.4 * game.frame_time;
        let reverses =
            |path: &&[Vec2]| (path[1] - path[0]).dot(path[2] - path[1]) < -noticeable * noticeable;
        let reversals =
            outcome.trails.iter().flat_map(|trail| trail.windows(3)).filter(reverses).count();
        outcome.reversals = reversals as f32 / (agents.len() as f32 * outcome.time * longest);
        outcome
    }
}
