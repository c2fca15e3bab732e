//! How long a full default budget takes, for each kind of work that it pays for.

use std::time::Instant;

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_gbfs_pathing::prelude::*;
use fastrand::Rng;

use crate::{game, measure::print_header, scenario::Scenario};

const FRAMES: usize = 40;

/// The milliseconds of planning in each frame that used up its budget.
#[derive(Resource)]
struct Stopwatch(Instant, Vec<f64>);

pub fn run(scenarios: &[Scenario]) {
    print_header(
        "Milliseconds of a full default budget: median and worst",
        "Map | Index | Requests | Short trips | Goals in walls | Edits",
    );
    for scenario in scenarios {
        let Scenario { name, grid, .. } = scenario;
        let rng = &mut Rng::with_seed(1);
        let mut app = game::headless_app();
        app.add_plugins(GbfsPathingPlugin).insert_resource(Stopwatch(Instant::now(), Vec::new()));
        app.add_systems(
            Update,
            start.after(PathingSystems::ReadAgents).before(PathingSystems::Plan),
        );
        app.add_systems(Update, stop.after(PathingSystems::Plan).before(PathingSystems::Steer));
        let tilemap = game::spawn_tilemap(app.world_mut(), grid);
        app.world_mut().entity_mut(tilemap).insert(NavGrid::default());
        game::settle(&mut app);
        print!("| {name} | {} |", summary(&mut app));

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
            (0..FRAMES).for_each(|_| app.update());
            print!(" {} |", summary(&mut app));
            agents.into_iter().for_each(|agent| _ = app.world_mut().despawn(agent));
        }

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
            app.update();
        }
        println!(" {} |", summary(&mut app));
    }
}

fn start(mut stopwatch: ResMut<Stopwatch>) {
    stopwatch.0 = Instant::now();
}

fn stop(mut stopwatch: ResMut<Stopwatch>, budget: Res<PathBudget>) {
    let time = stopwatch.0.elapsed().as_secs_f64() * 1e3;
    stopwatch.1.extend((budget.spent() >= budget.work_per_frame.into()).then_some(time));
}

fn summary(app: &mut App) -> String {
    let mut times = std::mem::take(&mut app.world_mut().resource_mut::<Stopwatch>().1);
    times.sort_by(f64::total_cmp);
    times
        .last()
        .map_or("never full".into(), |worst| format!("{:.2}, {worst:.2}", times[times.len() / 2]))
}
