//! Closing and opening tiles, by direct call and through the plugin.

use std::collections::VecDeque;

use anyhow::{Context, Result};
use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_gbfs_pathing::prelude::*;
use fastrand::Rng;

use super::paths::{TIMED_TRIPS, time_trips};
use crate::{
    check, game,
    measure::{geometric_mean, median_and_worst, print_header, timed},
    peers::{astar, hierarchical::Hierarchical, northstar},
    scenario::{Grid, Scenario, Trip},
};

const TIMED_EDITS: usize = 40;
const MANY_EDITS: usize = 5000;
const CHUNK: u32 = 32;

pub fn run(scenarios: &[Scenario]) -> Result<()> {
    print_header(
        "µs to close a tile, and to open it again, with the map ready for the next query",
        "Map | Ours | northstar | hierarchical_pathfinding | Lead over the quicker",
    );
    let leads = scenarios.iter().map(one_edit).collect::<Result<Vec<_>>>()?;
    let [close, open] = [0, 1].map(|edit| geometric_mean(leads.iter().map(|lead| lead[edit])));
    println!("| **Geometric mean** | | | | {close:.0}, {open:.0} |");

    print_header(
        "Queries after 5,000 edits",
        "Map | Time beside a fresh index | Length: mean | worst",
    );
    scenarios
        .iter()
        .try_for_each(|scenario| worn_index(scenario).with_context(|| scenario.name.clone()))?;

    print_header(
        "Frames under 1,000 walking agents, in ms, as median and worst",
        "Map | No edits | 100 edits a frame | Reading them | Agents that set off | A chunk in or out a frame | Reading it",
    );
    scenarios.iter().filter(|scenario| scenario.grid.size == UVec2::splat(512)).for_each(busy_game);
    Ok(())
}

fn one_edit(Scenario { name, grid, .. }: &Scenario) -> Result<[f64; 2]> {
    let rng = &mut Rng::with_seed(1);
    let tiles: Vec<_> = (0..TIMED_EDITS).map(|_| grid.any(true, rng)).collect();
    let time = |set: &mut dyn FnMut(UVec2, bool)| {
        [false, true].map(|floor| {
            timed(|| tiles.iter().for_each(|&tile| set(tile, floor))).1 * 1e3 / TIMED_EDITS as f64
        })
    };
    let mut map = NavMap::from_walkable(grid.size, |tile| grid.is_floor(tile.as_ivec2()))?;
    let (mut star, mut hierarchical) = (northstar::build(grid), Hierarchical::new(grid));
    let all = [
        time(&mut |tile, floor| map.set_walkable(tile, floor)),
        time(&mut |tile, floor| northstar::set_floor(&mut star, tile, floor)),
        time(&mut |tile, floor| hierarchical.set_floor(tile, floor)),
    ];
    let lead = [0, 1].map(|edit| all[1][edit].min(all[2][edit]) / all[0][edit]);
    let cells = all.iter().chain([&lead]).map(|[close, open]| format!(" {close:.0}, {open:.0} |"));
    println!("| {name} |{}", cells.collect::<String>());
    Ok(lead)
}

/// Half of the edits close a floor tile, and half open a wall.
fn worn_index(scenario @ Scenario { name, grid, .. }: &Scenario) -> Result<()> {
    let (rng, mut arena) = (&mut Rng::with_seed(1), SearchArena::default());
    let mut worn = NavMap::from_walkable(grid.size, |tile| grid.is_floor(tile.as_ivec2()))?;
    for edit in 0..MANY_EDITS.min(grid.floor.len() / 8) {
        worn.set_walkable(grid.any(edit % 2 == 0, rng), edit % 2 == 1);
    }
    let grid = Grid::from_fn(grid.size, |tile| worn.is_walkable(tile));
    let fresh = NavMap::from_walkable(grid.size, |tile| worn.is_walkable(tile))?;
    let solve = |trip: Trip| {
        let optimum = grid
            .is_floor(trip.start.as_ivec2())
            .then(|| astar::length(&grid, trip.start, trip.goal))??;
        Some(Trip { optimum, ..trip })
    };
    let trips: Vec<_> = scenario.sample(TIMED_TRIPS).into_iter().filter_map(solve).collect();
    let [(paths, slow), (_, quick)] = [&worn, &fresh].map(|map| {
        time_trips(&trips, |trip| map.find_path(&mut arena, trip.start, trip.goal).ok())
    });
    let ratios = trips
        .iter()
        .zip(&paths)
        .map(|(trip, path)| check::ratio(&grid, trip, path.as_ref().map(NavPath::waypoints)));
    let ratios = ratios.collect::<Result<Vec<_>>>()?;
    let (mean, worst) = (
        ratios.iter().sum::<f64>() / ratios.len() as f64,
        ratios.iter().copied().fold(0.0, f64::max),
    );
    println!("| {name} | {:.2} | {mean:.3} | {worst:.3} |", slow / quick);
    Ok(())
}

fn busy_game(scenario @ Scenario { name, grid, .. }: &Scenario) {
    let (rng, mut app) = (&mut Rng::with_seed(1), game::on(grid));
    game::time_set(&mut app, PathingSystems::ReadMap);
    let world = app.world_mut();
    let (tilemap, storage) =
        world.query::<(Entity, &TileStorage)>().single(world).expect("there is one tilemap");
    let storage = storage.clone();
    let agents: Vec<_> = scenario
        .sample(1000)
        .iter()
        .map(|trip| (world.spawn(game::at(trip.start.as_vec2())).id(), trip.goal))
        .collect();
    let order = |world: &mut World| {
        agents.iter().for_each(|&(agent, goal)| {
            _ = world.entity_mut(agent).insert(PathRequest::to(goal.as_vec2()))
        })
    };
    order(world);
    (0..120).for_each(|_| app.update());
    let [quiet, _] = frames(&mut app, |_| {});

    let mut rocks = VecDeque::new();
    agents
        .iter()
        .for_each(|&(agent, _)| _ = app.world_mut().entity_mut(agent).remove::<PathRequest>());
    app.update();
    order(app.world_mut());
    let [edited, read] = frames(&mut app, |world| {
        rocks.extend((0..50).filter_map(|_| storage.get(&grid.any(true, rng).into())));
        rocks.iter().rev().take(50).for_each(|&rock| _ = world.entity_mut(rock).insert(NavWall));
        rocks
            .drain(..rocks.len().saturating_sub(50))
            .for_each(|rock| _ = world.entity_mut(rock).remove::<NavWall>());
    });
    let served = game::count(&mut app, |status| !matches!(status, PathStatus::Waiting(_)));

    let (chunk, mut loaded, mut place) =
        (Grid::from_fn(UVec2::splat(CHUNK), |_| rng.f32() > 0.1), VecDeque::new(), 0);
    let [streamed, read_chunk] = frames(&mut app, |world| {
        if loaded.len() < 8 {
            place += 1;
            let (entity, at) = (
                game::spawn_tilemap(world, &chunk),
                ivec2(-1 - place / 16, place % 16) * CHUNK as i32,
            );
            loaded.push_back(
                world.entity_mut(entity).insert((ChildOf(tilemap), game::at(at.as_vec2()))).id(),
            );
        } else if let Some(oldest) = loaded.pop_front() {
            world.despawn(oldest);
        }
    });
    println!("| {name} | {quiet} | {edited} | {read} | {served} | {streamed} | {read_chunk} |");
}

/// Whole frames, and the reading of the map in them.
fn frames(app: &mut App, mut change: impl FnMut(&mut World)) -> [String; 2] {
    let frames = (0..120).map(|_| {
        change(app.world_mut());
        [game::frame(app), game::time_in_set(app)]
    });
    let frames: Vec<_> = frames.collect();
    [0, 1].map(|figure| median_and_worst(frames.iter().map(|frame| frame[figure]).collect()))
}
