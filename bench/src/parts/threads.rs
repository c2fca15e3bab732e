//! Two threads beside one. A process has one compute pool, so each run is a process of its own.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    process::Command,
};

use anyhow::{Context, ensure};
use bevy::prelude::*;
use bevy_gbfs_pathing::prelude::*;
use clap::ValueEnum;
use fastrand::Rng;

use super::crowd;
use crate::{game, generate, measure::print_header, scenes::open_field};

const WALKERS: usize = 50_000;
const RUNS: usize = 3;

/// A run that prints its nanoseconds per agent and frame, and a digest of its outcome.
#[derive(Clone, Copy, ValueEnum)]
pub enum Probe {
    Walking,
    /// Every kind of order and of movement, in caves that change.
    Mixed,
}

pub fn run() -> anyhow::Result<()> {
    print_header(
        "Threads: nanoseconds per agent and frame, with the same positions",
        "Walking agents | One thread | Two | Ratio",
    );
    let (mut quickest, mut digests) = ([f64::INFINITY; 2], Vec::new());
    for threads in [1, 2].repeat(RUNS) {
        let mut command = Command::new(std::env::current_exe()?);
        let output = command.args(["--probe=walking", &format!("--threads={threads}")]).output()?;
        let output = String::from_utf8(output.stdout)?;
        let (time, digest) = output.split_once(' ').context("a run printed no figures")?;
        quickest[threads - 1] = quickest[threads - 1].min(time.parse()?);
        digests.push(digest.to_owned());
    }
    ensure!(digests.iter().all(|digest| *digest == digests[0]), "positions differ: {digests:?}");
    let [one, two] = quickest;
    println!("| {WALKERS} | {one:.0} | {two:.0} | {:.2} |", one / two);
    Ok(())
}

pub fn probe(probe: Probe) {
    let mut digest = DefaultHasher::new();
    let (mut app, time) = match probe {
        Probe::Walking => {
            let mut app = crowd::walking(&open_field(WALKERS, 1), Movement::Free);
            let [time] = crowd::race(WALKERS, [&mut || app.update()]);
            (app, time)
        }
        Probe::Mixed => mixed(&mut digest),
    };
    let world = app.world_mut();
    for (at, status) in world.query::<(&Transform, &PathStatus)>().iter(world) {
        (at.translation.to_array().map(f32::to_bits), format!("{status:?}")).hash(&mut digest);
    }
    println!("{time} {:x}", digest.finish());
}

/// The arrivals go into `digest` in the order that they are sent.
fn mixed(digest: &mut DefaultHasher) -> (App, f64) {
    let (agents, frames, rng) = (6000, 300, &mut Rng::with_seed(1));
    let grid = generate::caves(UVec2::splat(256), rng);
    let mut app = game::on(&grid);
    let mut anywhere = || grid.any(true, rng).as_vec2();
    let home = anywhere();
    let player = app.world_mut().spawn((game::at(home), NavObstacle::default())).id();
    let cart = app.world_mut().spawn((game::at(home), NavBlocker::circle(1.0))).id();
    for number in 0..agents {
        let start = anywhere();
        let request = match number % 5 {
            0 => PathRequest::chase(player),
            1 => PathRequest::flee(player, 20.0),
            2 => PathRequest::wander(start, 6.0, number),
            3 => PathRequest::to(start),
            _ => PathRequest::to(anywhere()),
        };
        let agent = match number % 7 {
            0 | 1 => PathAgent { movement: Movement::TileLocked(Neighbours::Eight), ..default() },
            2 => PathAgent { radius: 0.7, acceleration: Some(10.0), ..default() },
            _ => PathAgent::default(),
        };
        app.world_mut().spawn((game::at(start), agent, request));
    }
    let mut milliseconds = 0.0;
    for frame in 0..frames {
        let place = home + 3.0 * Vec2::from_angle(frame as f32 / 40.0);
        app.world_mut().entity_mut(player).insert(game::at(place));
        if frame % 20 == 0 {
            app.world_mut().entity_mut(cart).insert(game::at(anywhere()));
        }
        milliseconds += game::frame(&mut app);
        let mut arrivals = app.world_mut().resource_mut::<Messages<PathArrived>>();
        arrivals.drain().for_each(|arrival| (frame, arrival.entity).hash(digest));
    }
    (app, milliseconds * 1e6 / (agents * frames) as f64)
}
