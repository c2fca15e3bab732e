//! The time and the length of a smoothed path, by direct query.

use std::hint::black_box;

use anyhow::{Context, Result};
use bevy_gbfs_pathing::prelude::*;

use crate::{
    check,
    measure::{geometric_mean, print_header, quickest, timed},
    peers,
    scenario::{Scenario, Trip},
};

pub const TIMED_TRIPS: usize = 200;
const ROUNDS: usize = 3;

pub fn run(scenarios: &[Scenario]) -> Result<()> {
    let names = peers::ALL.map(|(name, _)| name).join(" | ");
    print_header(
        "A smoothed path, in µs",
        &format!(
            "Map | Ours | {names} | × northstar | × the fastest | Index, ms | × northstar | Length: mean | worst | Trips that a peer fails"
        ),
    );
    let measure = |scenario: &Scenario| measure(scenario).with_context(|| scenario.name.clone());
    let rows = scenarios.iter().map(measure).collect::<Result<Vec<_>>>()?;
    let means = (0..rows[0].len()).map(|column| geometric_mean(rows.iter().map(|row| row[column])));
    println!("| **Geometric mean** |{} | | |", cells(means));
    Ok(())
}

/// Prints a row, and returns its times and ratios.
fn measure(scenario: &Scenario) -> Result<Vec<f64>> {
    let Scenario { name, grid, trips } = scenario;
    let sample = scenario.sample(TIMED_TRIPS);
    let (map, built) = quickest(ROUNDS, || {
        timed(|| NavMap::from_walkable(grid.size, |tile| grid.is_floor(tile.as_ivec2())))
    });
    let (map, mut arena) = (map?, SearchArena::default());
    let mut find = |trip: &Trip| map.find_path(&mut arena, trip.start, trip.goal).ok();

    // Lengths are over every trip, the timed ones among them.
    let ratio = |trip| check::ratio(grid, trip, find(trip).as_ref().map(NavPath::waypoints));
    let ratios = trips.iter().map(ratio).collect::<Result<Vec<_>>>()?;
    let mean = ratios.iter().sum::<f64>() / ratios.len() as f64;
    let worst = ratios.iter().copied().fold(0.0, f64::max);
    let (_, ours) = time_trips(&sample, find);

    let (mut row, mut failures, mut builds) = (vec![ours], String::new(), Vec::new());
    for (name, build) in peers::ALL {
        let (peer, built) =
            quickest(if builds.is_empty() { ROUNDS } else { 1 }, || timed(|| build(grid)));
        let (paths, time) = time_trips(&sample, |trip| peer.corners(trip.start, trip.goal));
        let failed = paths.iter().filter(|path| path.is_none()).count();
        failures.extend((failed > 0).then(|| format!("{name} {failed} ")));
        row.push(time);
        builds.push(built);
    }
    let fastest = row[1..].iter().copied().fold(f64::INFINITY, f64::min);
    row.extend([row[1] / ours, fastest / ours, built, builds[0] / built]);
    println!("| {name} |{} {mean:.3} | {worst:.3} | {failures}|", cells(row.iter().copied()));
    Ok(row)
}

fn cells(figures: impl Iterator<Item = f64>) -> String {
    figures.map(|figure| format!(" {figure:.*} |", usize::from(figure < 100.0))).collect()
}

/// The paths, and the mean microseconds per path.
pub fn time_trips<T>(trips: &[Trip], mut find: impl FnMut(&Trip) -> T) -> (Vec<T>, f64) {
    let (paths, time) =
        quickest(ROUNDS, || timed(|| trips.iter().map(|trip| black_box(find(trip))).collect()));
    (paths, time * 1e3 / trips.len() as f64)
}
