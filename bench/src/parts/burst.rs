//! Many different requests in one frame, through the whole plugin.

use bevy::prelude::*;
use bevy_gbfs_pathing::prelude::*;
use bevy_northstar::prelude::{
    AgentOfGrid, AgentPos, NorthstarPlugin, OrdinalNeighborhood, Pathfind, PathfindingFailed,
};

use crate::{
    game,
    measure::{print_header, quickest},
    peers::northstar,
    scenario::{Scenario, Trip},
};

const REQUESTS: usize = 1000;
const ROUNDS: usize = 3;

pub fn run(scenarios: &[Scenario]) {
    print_header(
        "1,000 requests in one frame",
        "Map | Frames until 99% move | Worst frame, ms | northstar: frames | worst frame, ms | Ratio of worst frames",
    );
    for scenario in scenarios.iter().filter(|scenario| scenario.grid.size == UVec2::splat(512)) {
        // In the files' order, the peer's last frame would get all the long trips.
        let mut trips = scenario.sample(REQUESTS);
        fastrand::Rng::with_seed(1).shuffle(&mut trips);
        let (frames, worst) = quickest(ROUNDS, || {
            ours(&mut game::on(&scenario.grid), &trips, |trip| PathRequest::to(trip.goal.as_vec2()))
        });
        let (peer_frames, peer_worst) = quickest(ROUNDS, || peers(scenario, &trips));
        let (name, ratio) = (&scenario.name, peer_worst / worst);
        println!(
            "| {name} | {frames} | {worst:.2} | {peer_frames} | {peer_worst:.1} | {ratio:.1} |"
        );
    }
}

pub fn ours(app: &mut App, trips: &[Trip], request: impl Fn(&Trip) -> PathRequest) -> (usize, f64) {
    for trip in trips {
        app.world_mut().spawn((game::at(trip.start.as_vec2()), request(trip)));
    }
    until_served(app, trips.len(), |app| {
        game::count(app, |status| matches!(status, PathStatus::Moving | PathStatus::Arrived))
    })
}

pub fn peers(scenario: &Scenario, trips: &[Trip]) -> (usize, f64) {
    let mut app = game::headless_app();
    app.add_plugins(NorthstarPlugin::<OrdinalNeighborhood>::default());
    let grid = app.world_mut().spawn(northstar::build(&scenario.grid)).id();
    app.update();
    for trip in trips {
        app.world_mut().spawn((
            AgentPos(trip.start.extend(0)),
            AgentOfGrid(grid),
            Pathfind::new(trip.goal.extend(0)),
        ));
    }
    until_served(&mut app, trips.len(), |app| {
        game::count(app, |_: &bevy_northstar::prelude::Path| true)
            + game::count(app, |_: &PathfindingFailed| true)
    })
}

/// The frames until 99% of the agents are served, and the milliseconds of the worst.
fn until_served(app: &mut App, agents: usize, served: impl Fn(&mut App) -> usize) -> (usize, f64) {
    let (mut frames, mut worst) = (0, 0.0_f64);
    while served(app) * 100 < agents * 99 && frames < 1000 {
        worst = worst.max(game::frame(app));
        frames += 1;
    }
    (frames, worst)
}
