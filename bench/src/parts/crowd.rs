//! The plugin's whole frame in an open field, beside `dodgy_2d`'s avoidance alone.

use bevy::prelude::*;
use bevy_gbfs_pathing::prelude::*;

use crate::{
    game,
    measure::{print_header, timed},
    peers::dodgy,
    scenario::{Grid, tiles},
    scenes::{Scene, open_field},
};

const RADIUS: f32 = 0.4;
/// Frames for bodies that start on each other to part.
const WARM_UP: usize = 60;
const FRAMES: usize = 16;
const ROUNDS: usize = 6;

pub fn run() {
    print_header(
        "Open field: nanoseconds per agent and frame",
        "Agents | Walking | dodgy_2d | × dodgy_2d | Tile-locked | Settled | Walking ÷ settled",
    );
    for agents in [1000, 10_000, 100_000] {
        let scene = open_field(agents, 1);
        let mut free = walking(&scene, Movement::Free);
        let mut locked = walking(&scene, Movement::TileLocked(Neighbours::Eight));
        let mut peer = dodgy::Field::new(&scene.trips, RADIUS, scene.size.x as f32);
        let places = tiles(scene.size).filter(|tile| tile % 2 == UVec2::ZERO).take(agents);
        let trips = places.map(|tile| (tile.as_vec2(), tile.as_vec2())).collect();
        let mut settled = walking(&Scene { trips, ..scene }, Movement::Free);
        let [walking, dodgy, locked, settled] = race(
            agents,
            [
                &mut || free.update(),
                &mut || peer.step(game::FRAME),
                &mut || locked.update(),
                &mut || settled.update(),
            ],
        );
        let (ratio, saving) = (dodgy / walking, walking / settled);
        println!(
            "| {agents} | {walking:.0} | {dodgy:.0} | {ratio:.1} | {locked:.0} | {settled:.1} | {saving:.0} |"
        );
    }
}

/// An app in which nearly all agents have their routes.
pub(super) fn walking(scene: &Scene, movement: Movement) -> App {
    let mut app = game::on(&Grid::from_fn(scene.size, &scene.is_floor));
    let agent = PathAgent { radius: RADIUS, movement, ..default() };
    for &(start, goal) in &scene.trips {
        app.world_mut().spawn((game::at(start), agent.clone(), PathRequest::to(goal)));
    }
    app.update();
    let is_waiting = |status: &PathStatus| matches!(status, PathStatus::Waiting(_));
    while game::count(&mut app, is_waiting) > scene.trips.len() / 100 {
        app.update();
    }
    app
}

/// The nanoseconds per agent of each kind of frame. They take turns, so a slow spell of the machine
/// falls on all alike.
pub(super) fn race<const N: usize>(agents: usize, mut frames: [&mut dyn FnMut(); N]) -> [f64; N] {
    frames.iter_mut().for_each(|frame| (0..WARM_UP).for_each(|_| frame()));
    let mut quickest = [f64::INFINITY; N];
    for _ in 0..ROUNDS {
        for (frame, quickest) in frames.iter_mut().zip(&mut quickest) {
            *quickest = quickest.min(timed(|| (0..FRAMES).for_each(|_| frame())).1);
        }
    }
    quickest.map(|milliseconds| milliseconds * 1e6 / (FRAMES * agents) as f64)
}
