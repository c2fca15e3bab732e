//! How long a full default budget takes, for each kind of work that it pays for.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_gbfs_pathing::prelude::*;
use fastrand::Rng;

use crate::{
    game,
    measure::{median_and_worst, print_header},
    scenario::Scenario,
};

const FRAMES: usize = 40;

pub fn run(scenarios: &[Scenario]) {
    print_header(
        "Milliseconds of a full default budget: median and worst",
        "Map | Index | Requests | Short trips | Goals in walls | Edits",
    );
    for scenario in scenarios {
        let Scenario { name, grid, .. } = scenario;
        let rng = &mut Rng::with_seed(1);
        let mut app = game::headless_app();
        app.add_plugins(GbfsPathingPlugin);
        game::time_set(&mut app, PathingSystems::Plan);
        let tilemap = game::spawn_tilemap(app.world_mut(), grid);
        app.world_mut().entity_mut(tilemap).insert(NavGrid::default());
        let index: Vec<_> = std::iter::from_fn(|| full_frame(&mut app)).collect();
        game::settle(&mut app);
        print!("| {name} | {} |", median_and_worst(index));

        let near = |start: UVec2, rng: &mut Rng| {
            let near = std::iter::repeat_with(|| {
                start.as_ivec2() + ivec2(rng.i32(-15..=15), rng.i32(-15..=15))
            });
            near.into_iter().find(|&tile| grid.is_floor(tile)).unwrap_or_default().as_uvec2()
        };
        let goals: [&dyn Fn(UVec2, &mut Rng) -> UVec2; 3] =
            [&|_, rng| grid.any(true, rng), &near, &|_, rng| grid.any(false, rng)];
        for goal in goals {
            let mut agents = Vec::new();
            for _ in 0..4000 {
                let start = grid.any(true, rng);
                let agent = PathAgent { groups: AvoidanceGroups::NONE, ..default() };
                let order =
                    (game::at(start.as_vec2()), agent, PathRequest::to_tile(goal(start, rng)));
                agents.push(app.world_mut().spawn(order).id());
            }
            print!(
                " {} |",
                median_and_worst((0..FRAMES).filter_map(|_| full_frame(&mut app)).collect())
            );
            agents.into_iter().for_each(|agent| _ = app.world_mut().despawn(agent));
        }

        let mut times = Vec::new();
        for _ in 0..FRAMES {
            for _ in 0..500 {
                let storage =
                    app.world().get::<TileStorage>(tilemap).expect("it was spawned with one");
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
        println!(" {} |", median_and_worst(times));
    }
}

/// Runs a frame, and gives the milliseconds of its planning if that used up the budget.
fn full_frame(app: &mut App) -> Option<f64> {
    app.update();
    let budget = app.world().resource::<PathBudget>();
    (budget.spent() >= budget.work_per_frame.into()).then(|| game::time_in_set(app))
}
