//! How long a full default budget takes, for each kind of work that it pays for.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_gbfs_pathing::prelude::*;
use fastrand::Rng;

use crate::{
    game,
    measure::{median_and_worst, print_header, quicker_of_each},
    scenario::{Grid, Scenario},
};

const FRAMES: usize = 40;
const ROUNDS: usize = 3;

pub fn run(scenarios: &[Scenario]) {
    print_header(
        "Milliseconds of a full default budget: median and worst",
        "Map | Index | Requests | Short trips | Goals in walls | Edits",
    );
    for Scenario { name, grid, .. } in scenarios {
        let quicker = |best: Vec<_>, _| {
            best.into_iter()
                .zip(play(grid))
                .map(|(best, next)| quicker_of_each(best, next))
                .collect()
        };
        let cells: Vec<_> =
            (1..ROUNDS).fold(play(grid), quicker).into_iter().map(median_and_worst).collect();
        println!("| {name} | {} |", cells.join(" | "));
    }
}

/// For each kind of work, the times of the frames that used up the budget.
fn play(grid: &Grid) -> Vec<Vec<f64>> {
    let rng = &mut Rng::with_seed(1);
    let mut app = game::headless_app();
    app.add_plugins(GbfsPathingPlugin);
    game::time_set(&mut app, PathingSystems::Plan);
    let tilemap = game::spawn_tilemap(app.world_mut(), grid);
    app.world_mut().entity_mut(tilemap).insert(NavGrid::default());
    let mut kinds = vec![std::iter::from_fn(|| full_frame(&mut app)).collect()];
    game::settle(&mut app);

    let goals: [&dyn Fn(UVec2, &mut Rng) -> UVec2; 3] =
        [&|_, rng| grid.any(true, rng), &|start, rng| grid.near(start, rng), &|_, rng| {
            grid.any(false, rng)
        }];
    for goal in goals {
        let mut agents = Vec::new();
        for _ in 0..4000 {
            let start = grid.any(true, rng);
            let agent = PathAgent { groups: AvoidanceGroups::NONE, ..default() };
            let order = (game::at(start.as_vec2()), agent, PathRequest::to_tile(goal(start, rng)));
            agents.push(app.world_mut().spawn(order).id());
        }
        kinds.push((0..FRAMES).filter_map(|_| full_frame(&mut app)).collect());
        agents.into_iter().for_each(|agent| _ = app.world_mut().despawn(agent));
    }

    let mut times = Vec::new();
    for _ in 0..FRAMES {
        for _ in 0..500 {
            let storage = app.world().get::<TileStorage>(tilemap).expect("it was spawned with one");
            let tile = storage.get(&grid.any(true, rng).into()).expect("every cell has a tile");
            let mut tile = app.world_mut().entity_mut(tile);
            _ = if tile.contains::<NavWall>() {
                tile.remove::<NavWall>()
            } else {
                tile.insert(NavWall)
            };
        }
        times.extend(full_frame(&mut app));
    }
    kinds.push(times);
    kinds
}

/// Runs a frame, and gives the milliseconds of its planning if that used up the budget.
fn full_frame(app: &mut App) -> Option<f64> {
    app.update();
    let budget = app.world().resource::<PathBudget>();
    (budget.spent() >= budget.work_per_frame.into()).then(|| game::time_in_set(app))
}
