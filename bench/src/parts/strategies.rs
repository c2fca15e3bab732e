//! Each strategy on tiles: whether it is exact, and what it takes.

use anyhow::{Context, Result, ensure};
use bevy::math::UVec2;
use bevy_gbfs_pathing::prelude::*;
use fastrand::Rng;

use crate::{
    check,
    measure::{geometric_mean, print_header, timed},
    peers::astar,
    scenario::{Grid, Scenario, Trip},
};

const SMALL_GRIDS: usize = 50;
const TRIPS_ON_EACH: usize = 20;
const SAMPLED_TRIPS: usize = 50;
const ROUNDS: usize = 3;

pub fn run(scenarios: &[Scenario]) -> Result<()> {
    let small = small_grids();
    compare("100×100 grids with 20% obstacles, four neighbours", &small, Neighbours::Four)?;
    compare("100×100 grids with 20% obstacles, eight neighbours", &small, Neighbours::Eight)?;
    compare("all maps, eight neighbours", scenarios, Neighbours::Eight)
}

/// Times A* beside `pathfinding`'s.
pub fn race_all(scenarios: &[Scenario]) -> Result<()> {
    print_header("A* on tiles", "Map | µs | pathfinding µs | × pathfinding | Expanded");
    let race = |scenario: &Scenario| race(scenario).with_context(|| scenario.name.clone());
    let ratios = scenarios.iter().map(race).collect::<Result<Vec<_>>>()?;
    println!("| **Geometric mean** | | | {:.1} | |", geometric_mean(ratios.into_iter()));
    Ok(())
}

/// Holds A* and Dijkstra to the optimum of every trip.
pub fn check_all(scenarios: &[Scenario]) -> Result<()> {
    print_header("Exact on tiles", "Map | Trips | Largest error: A* | Dijkstra");
    for scenario @ Scenario { name, grid, trips } in scenarios {
        let (map, mut arena) = (nav_map(grid)?, SearchArena::default());
        let [a_star, dijkstra] = [Strategy::AStar, Strategy::Dijkstra].map(|strategy| {
            let options = on_tiles().with_strategy(strategy);
            trips.iter().try_fold(0.0, |largest, trip| {
                let path = map.find_path_with(&mut arena, trip.start, trip.goal, options)?;
                anyhow::Ok(error_of(&path, trip, scenario)?.max(largest))
            })
        });
        println!("| {name} | {} | {:.1e} | {:.1e} |", trips.len(), a_star?, dijkstra?);
    }
    Ok(())
}

/// How far a path and its stated cost are from the optimum, as a share of that.
fn error_of(path: &NavPath, trip: &Trip, Scenario { name, grid, trips }: &Scenario) -> Result<f64> {
    check::ratio(grid, trip, Some(path.waypoints()))?;
    let errors = [check::length(path.waypoints()), path.cost().into()];
    let error = errors.map(|cost| (cost - trip.optimum).abs()).into_iter().fold(0.0, f64::max);
    let has_two_decimals = || trips.iter().all(|trip| (trip.optimum * 100.0 + 1e-6).fract() < 1e-5);
    ensure!(
        error <= 1e-5 * trip.optimum || error <= 0.01 && has_two_decimals(),
        "{name}: {} to {} is {error} from its optimum of {}",
        trip.start,
        trip.goal,
        trip.optimum
    );
    Ok(error / trip.optimum)
}

/// How many times as fast as `pathfinding` it is.
fn race(scenario: &Scenario) -> Result<f64> {
    let (Scenario { name, grid, .. }, sample) = (scenario, scenario.sample(SAMPLED_TRIPS));
    let (map, mut arena) = (nav_map(grid)?, SearchArena::default());
    let options = on_tiles().with_strategy(Strategy::AStar);
    let (paths, ours) =
        time_trips(&sample, |trip| map.find_path_with(&mut arena, trip.start, trip.goal, options));
    let (_, theirs) = time_trips(&sample, |trip| astar::find(grid, trip.start, trip.goal));
    let mut expanded = 0;
    for (trip, path) in sample.iter().zip(paths) {
        let path = path?;
        error_of(&path, trip, scenario)?;
        expanded += path.expanded() as usize;
    }
    let (ratio, expanded) = (theirs / ours, expanded / sample.len());
    println!("| {name} | {ours:.1} | {theirs:.1} | {ratio:.1} | {expanded} |");
    Ok(ratio)
}

fn compare(title: &str, scenarios: &[Scenario], neighbours: Neighbours) -> Result<()> {
    print_header(
        &format!("Strategies on {title}"),
        "Strategy | Expanded | µs | Length: mean | worst | Guard took over",
    );
    let steps = PathOptions::default().by_steps(neighbours);
    let tightest =
        if neighbours == Neighbours::Four { Heuristic::Manhattan } else { Heuristic::Octile };
    let rows = [
        ("A*", steps.with_strategy(Strategy::AStar)),
        (
            "A*, Euclidean",
            steps.with_strategy(Strategy::AStar).with_heuristic(Heuristic::Euclidean),
        ),
        ("Dijkstra", steps.with_strategy(Strategy::Dijkstra)),
        ("Weighted A*, 1.25", steps.with_strategy(Strategy::WeightedAStar(1.25))),
        ("Weighted A*, 3", steps.with_strategy(Strategy::WeightedAStar(3.0))),
        ("Greedy", steps.with_strategy(Strategy::Greedy)),
        ("Guarded greedy, on tiles", steps.with_heuristic(tightest)),
        ("Guarded greedy, the default", steps),
    ];
    let maps = scenarios.iter().map(|it| nav_map(&it.grid)).collect::<Result<Vec<_>>>()?;
    let (mut arena, mut optima) = (SearchArena::default(), Vec::new());
    for (name, options) in rows {
        let (mut paths, mut micros) = (Vec::new(), 0.0);
        for (scenario, map) in scenarios.iter().zip(&maps) {
            let sample = scenario.sample(SAMPLED_TRIPS);
            let find = |trip: &Trip| map.find_path_with(&mut arena, trip.start, trip.goal, options);
            let (found, time) = time_trips(&sample, find);
            micros += time * sample.len() as f64;
            for (trip, path) in sample.iter().zip(found) {
                check::ratio(&scenario.grid, trip, path.as_ref().ok().map(NavPath::waypoints))?;
                paths.push(path?);
            }
        }
        if optima.is_empty() {
            optima.extend(paths.iter().map(NavPath::cost));
        }
        let count = paths.len() as f64;
        let ratios = || paths.iter().zip(&optima).map(|(path, best)| f64::from(path.cost() / best));
        println!(
            "| {name} | {:.0} | {:.1} | {:.3} | {:.2} | {:.0}% |",
            paths.iter().map(|path| f64::from(path.expanded())).sum::<f64>() / count,
            micros / count,
            ratios().sum::<f64>() / count,
            ratios().fold(0.0, f64::max),
            100.0 * paths.iter().filter(|path| path.guard_took_over()).count() as f64 / count,
        );
    }
    Ok(())
}

/// The paths, and the mean microseconds of each trip's quickest round. A whole round of these is too
/// long to pass undisturbed on a shared machine.
fn time_trips<T>(trips: &[Trip], mut find: impl FnMut(&Trip) -> T) -> (Vec<T>, f64) {
    let (mut paths, mut times) = (Vec::new(), vec![f64::INFINITY; trips.len()]);
    for _ in 0..ROUNDS {
        paths.clear();
        for (trip, least) in trips.iter().zip(&mut times) {
            let (path, time) = timed(|| find(trip));
            paths.push(path);
            *least = least.min(time);
        }
    }
    (paths, 1e3 * times.iter().sum::<f64>() / trips.len() as f64)
}

/// With trips between random tiles.
fn small_grids() -> Vec<Scenario> {
    let rng = &mut Rng::with_seed(1);
    let mut scenario = || {
        let grid = Grid::from_fn(UVec2::splat(100), |_| rng.f32() >= 0.2);
        let trips = std::iter::repeat_with(|| {
            let (start, goal) = (grid.any(true, rng), grid.any(true, rng));
            let optimum = astar::length(&grid, start, goal).filter(|&length| length > 0.0)?;
            Some(Trip { start, goal, optimum })
        });
        let trips = trips.flatten().take(TRIPS_ON_EACH).collect();
        Scenario { name: "random-20".into(), grid, trips }
    };
    (0..SMALL_GRIDS).map(|_| scenario()).collect()
}

fn on_tiles() -> PathOptions<'static> {
    PathOptions::default().by_steps(Neighbours::Eight)
}

fn nav_map(grid: &Grid) -> Result<NavMap> {
    Ok(NavMap::from_walkable(grid.size, |tile| grid.is_floor(tile.as_ivec2()))?)
}
