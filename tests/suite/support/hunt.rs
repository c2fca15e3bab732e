//! Helpers for seeded games.

use super::*;

pub fn pick<T: Copy>(rng: &mut Rng, all: &[T]) -> T {
    all[rng.usize(..all.len())]
}

/// The system of a game that moves agents itself.
pub fn drive(time: Res<Time>, mut agents: Query<(&PathAgent, &AgentVelocity, &mut Transform)>) {
    for (agent, velocity, mut transform) in &mut agents {
        if agent.mover == Mover::Game {
            transform.translation += (velocity.0 * time.delta_secs()).extend(0.0);
        }
    }
}

/// Runs every seed, and fails with all that went wrong.
pub fn hunt(usual: u64, play: impl Fn(&mut Rng) -> Result<(), String>) {
    sweep("seed", seeds(usual), |&seed| play(&mut Rng::with_seed(seed)));
}

pub fn brief(agent: &PathAgent) -> String {
    format!(
        "v{} r{} a{:?} {:?} {:?}",
        agent.speed, agent.radius, agent.acceleration, agent.movement, agent.mover
    )
}
