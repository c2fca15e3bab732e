//! 10,000 chasers of one player, and the nearest of many goals.

use bevy::prelude::*;
use bevy_gbfs_pathing::prelude::*;
use fastrand::Rng;

use super::burst;
use crate::{
    game,
    measure::{each_quickest, median_and_worst, print_header, quickest},
    scenario::{Scenario, Trip},
};

const CHASERS: usize = 10_000;
const PLAYER_SPEED: f32 = 6.0;
const SEEKERS: usize = 200;

pub fn run(scenarios: &[Scenario]) {
    print_header(
        "10,000 chasers of one player",
        "Map | Frames until 99% move | Worst frame, ms | northstar: frames | worst frame, ms | Ratio of worst frames | The player runs: ms of planning, median and worst | Oldest goal, s",
    );
    scenarios.iter().filter(|scenario| scenario.grid.size == UVec2::splat(512)).for_each(horde);
    print_header(
        "The nearest of 100 goals: µs of planning for a request",
        "Map | One goal | Nearest of 100 | Ratio",
    );
    scenarios.iter().for_each(nearest);
}

fn horde(scenario @ Scenario { name, grid, trips }: &Scenario) {
    let (rng, run) = (&mut Rng::with_seed(1), trips[trips.len() - 1]);
    let map = NavMap::from_walkable(grid.size, |tile| grid.is_floor(tile.as_ivec2()))
        .expect("it has been read");
    let (mut arena, goal) = (SearchArena::default(), run.start);
    let starts = std::iter::repeat_with(|| grid.any(true, rng))
        .filter(|&start| map.find_path(&mut arena, start, goal).is_ok());
    let trips: Vec<_> =
        starts.take(CHASERS).map(|start| Trip { start, goal, optimum: 0.0 }).collect();

    let set_off = || {
        let mut app = game::on(grid);
        let player = app.world_mut().spawn((game::at(goal.as_vec2()), NavObstacle::default())).id();
        let (frames, worst) = burst::ours(&mut app, &trips, |_| PathRequest::chase(player));
        ((app, player, frames), worst)
    };
    let ((.., frames), worst) = quickest(3, set_off);
    let (peer_frames, peer_worst) = burst::peers(scenario, &trips);

    let path = map.find_path(&mut arena, run.start, run.goal).expect("each trip has a path");
    let steps = path.waypoints().windows(2).flat_map(|leg| {
        let steps = (leg[0].distance(leg[1]) / (PLAYER_SPEED * game::FRAME)).ceil();
        (1..=steps as u32).map(move |step| leg[0].lerp(leg[1], step as f32 / steps))
    });
    let (steps, mut oldest): (Vec<_>, _) = (steps.take(600).collect(), 0);
    let planning = each_quickest(2, || {
        let ((mut app, player, _), _) = set_off();
        game::time_set(&mut app, PathingSystems::Plan);
        let mut trail = vec![goal.as_vec2()];
        let play = |&place: &Vec2| {
            trail.push(place);
            app.world_mut().entity_mut(player).insert(game::at(place));
            app.update();
            let age = |goal: Vec2| {
                trail
                    .iter()
                    .rev()
                    .position(|past| past.distance(goal) < 0.01)
                    .unwrap_or(trail.len())
            };
            let world = app.world_mut();
            oldest = world
                .query::<&AgentRoute>()
                .iter(world)
                .filter_map(AgentRoute::goal)
                .map(age)
                .fold(oldest, usize::max);
            game::time_in_set(&app)
        };
        steps.iter().map(play).collect()
    });
    let (ratio, planning, oldest) =
        (peer_worst / worst, median_and_worst(planning), oldest as f32 * game::FRAME);
    println!(
        "| {name} | {frames} | {worst:.2} | {peer_frames} | {peer_worst:.1} | {ratio:.1} | {planning} | {oldest:.2} |"
    );
}

/// The budget is lifted, and there are few enough in a frame that each gets a whole route.
fn nearest(scenario @ Scenario { name, grid, .. }: &Scenario) {
    let (rng, trips) = (&mut Rng::with_seed(1), scenario.sample(SEEKERS));
    let mut app = game::on(grid);
    game::time_set(app.insert_resource(PathBudget::new(u32::MAX)), PathingSystems::Plan);
    let mut time = |request: &mut dyn FnMut(&Trip) -> PathRequest| {
        let mut batch = |trips: &[Trip]| {
            let spawn = |trip: &Trip| {
                app.world_mut().spawn((game::at(trip.start.as_vec2()), request(trip))).id()
            };
            let agents: Vec<_> = trips.iter().map(spawn).collect();
            app.update();
            agents.into_iter().for_each(|agent| _ = app.world_mut().despawn(agent));
            game::time_in_set(&app)
        };
        quickest(3, || ((), trips.chunks(50).map(&mut batch).sum())).1 * 1e3 / trips.len() as f64
    };
    let one = time(&mut |trip| PathRequest::to(trip.goal.as_vec2()));
    let many =
        time(&mut |_| PathRequest::to_nearest((0..100).map(|_| grid.any(true, rng).as_vec2())));
    println!("| {name} | {one:.1} | {many:.1} | {:.2} |", many / one);
}
