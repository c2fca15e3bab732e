//! The time and the length of a smoothed path, by direct query.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use bevy::math::Vec2;
use bevy_gbfs_pathing::prelude::*;

use crate::{
    check,
    peers::{astar, northstar},
    scenario::{Scenario, Trip},
};

const TIMED_TRIPS: usize = 200;
const ROUNDS: usize = 3;

/// Mean microseconds per path.
struct Times {
    ours: f64,
    northstar: f64,
    astar: f64,
}

pub fn run(scenarios: &[Scenario], alone: bool) -> Result<()> {
    println!(
        "| Map | µs | northstar µs | A* µs | × northstar | × A* | Length: mean | worst | Index ms | northstar ms | northstar's bad paths |"
    );
    println!("|{}", "---|".repeat(11));
    let measure =
        |scenario: &Scenario| measure(scenario, alone).with_context(|| scenario.name.clone());
    let all = scenarios.iter().map(measure).collect::<Result<Vec<_>>>()?;
    let mean = |of: fn(&Times) -> f64| {
        (all.iter().map(|times| of(times).ln()).sum::<f64>() / all.len() as f64).exp()
    };
    let means = Times {
        ours: mean(|t| t.ours),
        northstar: mean(|t| t.northstar),
        astar: mean(|t| t.astar),
    };
    println!("| **Geometric mean** | {means} | | | | | |");
    Ok(())
}

fn measure(scenario: &Scenario, alone: bool) -> Result<Times> {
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

    let (_, ours) = time_trips(&sample, if alone { 100 } else { ROUNDS }, find);
    let mut times = Times { ours, northstar: f64::NAN, astar: f64::NAN };
    let mut peer_notes = " | ".to_owned();
    if !alone {
        let (paths, time) =
            time_trips(&sample, ROUNDS, |trip| astar::find(grid, trip.start, trip.goal));
        times.astar = time;
        for (trip, nodes) in sample.iter().zip(paths) {
            check::ratio(grid, trip, nodes.map(|nodes| astar::points(&nodes)).as_deref())
                .context("A*")?;
        }
        let (peer, built) = timed(|| northstar::build(grid));
        let (paths, time) =
            time_trips(&sample, ROUNDS, |trip| northstar::find(&peer, trip.start, trip.goal));
        times.northstar = time;
        let bad = sample.iter().zip(paths).filter(|(trip, path)| {
            let points: Option<Vec<Vec2>> =
                path.as_ref().map(|path| northstar::points(trip.start, path));
            check::ratio(grid, trip, points.as_deref()).is_err()
        });
        peer_notes = format!("{:.0} | {}", built.as_secs_f64() * 1e3, bad.count());
    }
    let built = built.as_secs_f64() * 1e3;
    println!("| {name} | {times} | {mean:.3} | {worst:.3} | {built:.1} | {peer_notes} |");
    Ok(times)
}

/// The paths, and the mean microseconds per path in the quickest round.
fn time_trips<T>(trips: &[Trip], rounds: usize, mut find: impl FnMut(&Trip) -> T) -> (Vec<T>, f64) {
    let round = |_| timed(|| trips.iter().map(|trip| black_box(find(trip))).collect());
    let (paths, time) = (0..rounds).map(round).min_by_key(|&(_, time)| time).unwrap_or_default();
    (paths, time.as_secs_f64() * 1e6 / trips.len() as f64)
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let began = Instant::now();
    (work(), began.elapsed())
}

impl std::fmt::Display for Times {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { ours, northstar, astar } = self;
        write!(
            out,
            "{ours:.2} | {northstar:.0} | {astar:.0} | {:.0} | {:.0}",
            northstar / ours,
            astar / ours
        )
    }
}
