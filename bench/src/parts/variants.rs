//! What costs, hexagons and wide bodies add to a query and to the index, on the same walls.

use anyhow::{Result, ensure};
use bevy::math::{IVec2, UVec2};
use bevy_gbfs_pathing::prelude::*;
use fastrand::Rng;

use super::paths::{TIMED_TRIPS, time_trips};
use crate::{
    measure::{geometric_mean, print_header, timed},
    peers::astar::Problem,
    scenario::{Scenario, Trip},
};

/// A* is slow, so it and the comparison with it get only some of the trips.
const TRIPS_PER_ASTAR: usize = 4;

struct Variant {
    name: &'static str,
    cost: fn(UVec2) -> f32,
    is_hex: bool,
    /// In tiles.
    width: i32,
}

const PLAIN: Variant = Variant { name: "", cost: |_| 1.0, is_hex: false, width: 1 };
const VARIANTS: [Variant; 6] = [
    Variant {
        name: "Swamps",
        cost: |tile| if noise(tile / 11) < 0.2 { 4.0 } else { 1.0 },
        ..PLAIN
    },
    Variant {
        name: "Roads",
        cost: |tile| if (tile % 43).min_element() < 2 { 0.5 } else { 1.0 },
        ..PLAIN
    },
    Variant { name: "Every tile different", cost: |tile| 1.0 + 3.0 * noise(tile), ..PLAIN },
    Variant { name: "Hexagons", is_hex: true, ..PLAIN },
    Variant { name: "2 wide", width: 2, ..PLAIN },
    Variant { name: "3 wide", width: 3, ..PLAIN },
];

fn noise(tile: UVec2) -> f32 {
    Rng::with_seed(u64::from(tile.x << 16 | tile.y)).f32()
}

pub fn run(scenarios: &[Scenario]) -> Result<()> {
    print_header(
        "Costs, hexagons and wide bodies: time as a multiple of the plain query's, lead over A*, worst cost beside A*'s, and ms for the index",
        &VARIANTS.iter().fold("Map".to_owned(), |all, variant| format!("{all} | {}", variant.name)),
    );
    let mut columns = VARIANTS.map(|_| Vec::new());
    for scenario in scenarios {
        print!("| {} |", scenario.name);
        for (variant, column) in VARIANTS.iter().zip(&mut columns) {
            match variant.measure(scenario)? {
                None => print!(" no room |"),
                Some([slower, lead, worst, built]) => {
                    print!(" {slower:.1}, {lead:.0}, {worst:.2}, {built:.0} |");
                    column.push([slower, lead]);
                }
            }
        }
        println!();
    }
    print!("| **Geometric mean** |");
    for column in columns {
        let [slower, lead] =
            [0, 1].map(|figure| geometric_mean(column.iter().map(|row| row[figure])));
        print!(" {slower:.1}, {lead:.0} |");
    }
    println!();
    Ok(())
}

impl Variant {
    /// `None` if the body fits along too few of the trips.
    fn measure(&self, scenario @ Scenario { grid, .. }: &Scenario) -> Result<Option<[f64; 4]>> {
        let cost = |tile: UVec2| grid.is_floor(tile.as_ivec2()).then(|| (self.cost)(tile));
        let options = PathOptions::default().with_radius(if self.width > 1 {
            self.width as f32 / 2.0 - 0.1
        } else {
            0.0
        });
        let mut arena = SearchArena::default();
        let (map, built) = timed(|| {
            let map = if self.is_hex {
                NavMap::hexagonal(grid.size, cost)
            } else {
                NavMap::from_costs(grid.size, cost)
            };
            // The first query of a wide body builds its index.
            map.inspect(|map| _ = map.find_path_with(&mut arena, UVec2::ZERO, UVec2::ZERO, options))
        });
        let (map, plain) =
            (map?, NavMap::from_walkable(grid.size, |tile| grid.is_floor(tile.as_ivec2()))?);

        // A* is given the tiles on which the body fits, worked out beforehand.
        let fits = |tile: IVec2| {
            let offsets = (0..self.width * self.width)
                .map(|index| IVec2::new(index % self.width, index / self.width));
            offsets.into_iter().all(|offset| grid.is_floor(tile + offset - (self.width - 1) / 2))
        };
        let problem = Problem::new(grid.size, self.is_hex, |tile| {
            cost(tile).filter(|_| fits(tile.as_ivec2()))
        });
        let mut find =
            |trip: &Trip| map.find_path_with(&mut arena, trip.start, trip.goal, options).ok();
        let mut trips = scenario.sample(TIMED_TRIPS);
        trips.retain(|trip| {
            fits(trip.start.as_ivec2()) && fits(trip.goal.as_ivec2()) && find(trip).is_some()
        });
        if trips.len() < TIMED_TRIPS / 5 {
            ensure!(self.width > 1, "{}: paths are missing on {}", self.name, scenario.name);
            return Ok(None);
        }

        let (_, ours) = time_trips(&trips, &mut find);
        let few: Vec<_> = trips.iter().copied().step_by(TRIPS_PER_ASTAR).collect();
        let (paths, ours_on_few) = time_trips(&few, &mut find);
        let (best, astar) = timed(|| {
            few.iter().map(|trip| problem.cost(trip.start, trip.goal)).collect::<Vec<_>>()
        });
        let ratios = paths
            .iter()
            .zip(best)
            .filter_map(|(path, best)| Some(f64::from(path.as_ref()?.cost()) / best?));
        let worst = ratios.fold(0.0, f64::max);
        let (_, plain) =
            time_trips(&trips, |trip| plain.find_path(&mut arena, trip.start, trip.goal));
        Ok(Some([ours / plain, astar * 1e3 / few.len() as f64 / ours_on_few, worst, built]))
    }
}
