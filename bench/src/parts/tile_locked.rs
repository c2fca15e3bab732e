//! Tile-locked agents with distinct goals on each map: whether all arrive, with no tile shared.

use anyhow::{Result, ensure};
use bevy::{platform::collections::HashSet, prelude::*};
use bevy_gbfs_pathing::prelude::*;

use crate::{game, measure::print_header, scenario::Scenario};

const AGENTS: usize = 200;
const SPEED: f32 = 12.0;

pub fn run(scenarios: &[Scenario]) -> Result<()> {
    print_header(
        "200 tile-locked agents: how many arrive within 4 times the longest walk, and the time of the last in such walks",
        "Map | Four neighbours | Eight",
    );
    for scenario in scenarios {
        let (four, eight) = (play(scenario, Neighbours::Four)?, play(scenario, Neighbours::Eight)?);
        println!("| {} | {four} | {eight} |", scenario.name);
    }
    Ok(())
}

fn play(scenario: &Scenario, neighbours: Neighbours) -> Result<String> {
    let mut trips = scenario.trips.clone();
    fastrand::Rng::with_seed(1).shuffle(&mut trips);
    let (mut starts, mut goals) = (HashSet::new(), HashSet::new());
    trips.retain(|trip| starts.insert(trip.start) && goals.insert(trip.goal));
    trips.truncate(AGENTS);
    let longest =
        trips.iter().map(|trip| trip.optimum as f32).fold(0.0, f32::max) / SPEED / game::FRAME;

    let mut app = game::on(&scenario.grid);
    let agent = PathAgent { movement: Movement::TileLocked(neighbours), speed: SPEED, ..default() };
    let spawn = |trip: &crate::scenario::Trip| {
        (game::at(trip.start.as_vec2()), agent.clone(), PathRequest::to_tile(trip.goal))
    };
    let agents: Vec<_> = app.world_mut().spawn_batch(trips.iter().map(spawn)).collect();
    let mut tiles: Vec<_> = trips.iter().map(|trip| trip.start.as_ivec2()).collect();
    let (mut waiting, mut frames) = (agents.clone(), 0.0);
    while !waiting.is_empty() && frames < 4.0 * longest {
        app.update();
        frames += 1.0;
        let (mut held, mut middles) = (HashSet::new(), HashSet::new());
        for (&agent, tile) in agents.iter().zip(&mut tiles) {
            let at = game::position(&app, agent);
            let (from, to) = (*tile, (at + 0.5).floor().as_ivec2());
            ensure!(
                held.insert(to) && scenario.grid.is_floor(to),
                "{}: {to} is shared, or a wall",
                scenario.name
            );
            ensure!(
                from == to || middles.insert(from + to),
                "{}: two steps cross at {to}",
                scenario.name
            );
            *tile = to;
        }
        waiting.retain(|&agent| app.world().get::<PathStatus>(agent) != Some(&PathStatus::Arrived));
    }
    Ok(format!("{} of {}, {:.2}", agents.len() - waiting.len(), agents.len(), frames / longest))
}
