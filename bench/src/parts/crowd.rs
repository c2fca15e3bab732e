//! The plugin's whole frame in an open field, beside `dodgy_2d`'s avoidance alone.

use bevy::prelude::*;
use bevy_gbfs_pathing::prelude::*;

use crate::{
    game,
    measure::{print_header, quickest, timed},
    peers::dodgy,
    scenario::Grid,
    scenes::open_field,
};

const RADIUS: f32 = 0.4;
/// Frames for plans to be made and for bodies that start on each other to part.
const WARM_UP: usize = 60;
const FRAMES: usize = 20;
const ROUNDS: usize = 3;

pub fn run() {
    print_header(
        "Open field: nanoseconds per agent and frame",
        "Agents | Walking | dodgy_2d | × dodgy_2d | Tile-locked | Settled | Walking ÷ settled",
    );
    for agents in [1000, 10_000, 100_000] {
        let scene = open_field(agents, 1);
        let grid = Grid::from_fn(scene.size, &scene.is_floor);
        let per_agent = |step: &mut dyn FnMut()| {
            (0..WARM_UP).for_each(|_| step());
            quickest(ROUNDS, || timed(|| (0..FRAMES).for_each(|_| step()))).1 * 1e6
                / (FRAMES * agents) as f64
        };
        let ours = |trips: &mut dyn Iterator<Item = (Vec2, Vec2)>, movement| {
            let mut app = game::on(&grid);
            let agent = PathAgent { radius: RADIUS, movement, ..default() };
            for (start, goal) in trips {
                app.world_mut().spawn((game::at(start), agent.clone(), PathRequest::to(goal)));
            }
            app.update();
            while game::count(&mut app, |status| matches!(status, PathStatus::Waiting(_)))
                > agents / 100
            {
                app.update();
            }
            per_agent(&mut || app.update())
        };
        let walking = ours(&mut scene.trips.iter().copied(), Movement::Free);
        let mut peer = dodgy::Field::new(&scene.trips, RADIUS, scene.size.x as f32);
        let dodgy = per_agent(&mut || peer.step(game::FRAME));
        let locked =
            ours(&mut scene.trips.iter().copied(), Movement::TileLocked(Neighbours::Eight));
        let places = grid
            .tiles()
            .filter(|(tile, _)| tile % 2 == UVec2::ZERO)
            .map(|(tile, _)| tile.as_vec2());
        let settled = ours(&mut places.take(agents).map(|place| (place, place)), Movement::Free);
        let (ratio, saving) = (dodgy / walking, walking / settled);
        println!(
            "| {agents} | {walking:.0} | {dodgy:.0} | {ratio:.1} | {locked:.0} | {settled:.1} | {saving:.0} |"
        );
    }
}
