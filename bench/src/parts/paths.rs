//! The time and the length of a smoothed path, by direct query.

use std::{fmt, hint::black_box};

use anyhow::{Context, Result};
use bevy_gbfs_pathing::prelude::*;

use crate::{
    check,
    measure::{geometric_mean, print_header, quickest, timed},
    peers::{astar, northstar},
    scenario::{Scenario, Trip},
};

pub const TIMED_TRIPS: usize = 200;
const ROUNDS: usize = 3;

/// Mean microseconds per path.
struct Times {
    ours: f64,
    northstar: f64,
    astar: f64,
}

pub fn run(scenarios: &[Scenario]) -> Result<()> {
    print_header(
        "A smoothed path",
        "Map | µs | northstar µs | A* µs | × northstar | × A* | Length: mean | worst | Index ms | northstar ms | northstar's faulty paths",
    );
    let measure = |scenario: &Scenario| measure(scenario).with_context(|| scenario.name.clone());
    let all = scenarios.iter().map(measure).collect::<Result<Vec<_>>>()?;
    let mean = |of: fn(&Times) -> f64| geometric_mean(all.iter().map(of));
    let means = Times {
        ours: mean(|t| t.ours),
        northstar: mean(|t| t.northstar),
        astar: mean(|t| t.astar),
    };
    println!("| **Geometric mean** | {means} | | | | | |");
    Ok(())
}

fn measure(scenario: &Scenario) -> Result<Times> {
    let Scenario { name, grid, trips } = scenario;
    let sample = scenario.sample(TIMED_TRIPS);
    let (map, built) =
        timed(|| NavMap::from_walkable(grid.size, |tile| grid.is_floor(tile.as_ivec2())));
    let (map, mut arena) = (map?, SearchArena::default());
    let mut find = |trip: &Trip| map.find_path(&mut arena, trip.start, trip.goal).ok();

    // Lengths are over every trip, the timed ones among them.
    let ratio = |trip| check::ratio(grid, trip, find(trip).as_ref().map(NavPath::waypoints));
    let ratios = trips.iter().map(ratio).collect::<Result<Vec<_>>>()?;
    let mean = ratios.iter().sum::<f64>() / ratios.len() as f64;
    let worst = ratios.iter().copied().fold(0.0, f64::max);
    let (_, ours) = time_trips(&sample, find);

    let (paths, astar) = time_trips(&sample, |trip| astar::find(grid, trip.start, trip.goal));
    for (trip, nodes) in sample.iter().zip(paths) {
        check::ratio(grid, trip, nodes.map(|nodes| astar::points(&nodes)).as_deref())
            .context("A*")?;
    }

    let (peer, peer_built) = timed(|| northstar::build(grid));
    let (paths, northstar) =
        time_trips(&sample, |trip| northstar::find(&peer, trip.start, trip.goal));
    let faulty = sample.iter().zip(paths).filter(|(trip, path)| {
        let points = path.as_ref().map(|path| northstar::points(trip.start, path));
        check::ratio(grid, trip, points.as_deref()).is_err()
    });

    let (times, faulty) = (Times { ours, northstar, astar }, faulty.count());
    println!(
        "| {name} | {times} | {mean:.3} | {worst:.3} | {built:.1} | {peer_built:.0} | {faulty} |"
    );
    Ok(times)
}

/// The paths, and the mean microseconds per path.
pub fn time_trips<T>(trips: &[Trip], mut find: impl FnMut(&Trip) -> T) -> (Vec<T>, f64) {
    let (paths, time) =
        quickest(ROUNDS, || timed(|| trips.iter().map(|trip| black_box(find(trip))).collect()));
    (paths, time * 1e3 / trips.len() as f64)
}

impl fmt::Display for Times {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { ours, northstar, astar } = self;
        write!(
            out,
            "{ours:.1} | {northstar:.0} | {astar:.0} | {:.0} | {:.0}",
            northstar / ours,
            astar / ours
        )
    }
}
