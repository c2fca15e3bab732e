//! Slimes that are avian2d bodies. The plugin says how each should move, and the physics moves it.

mod bodies;
#[path = "../common/mod.rs"]
mod common;

use avian2d::prelude::*;
use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use bevy_gbfs_pathing::prelude::*;

use common::{
    Art, Pointer, Stage, TILE, centre_of,
    dungeon::{self, Ground},
};

/// In tiles, and tiles a second.
const BLAST_RADIUS: f32 = 6.0;
const BLAST_SPEED: f32 = 90.0;

fn main() {
    App::new()
        .add_plugins(Stage {
            title: "physics",
            keys: "Left click: send the slimes there   Right click: blast them away",
            view: dungeon::SIZE,
        })
        .add_plugins((bodies::plugin(TILE), dungeon::plugin))
        .add_systems(Startup, set_up)
        .add_systems(
            Update,
            (
                send.run_if(input_just_pressed(MouseButton::Left)),
                blast.run_if(input_just_pressed(MouseButton::Right)),
            ),
        )
        .run();
}

fn set_up(mut commands: Commands, art: Res<Art>) {
    common::spawn_tilemap(&mut commands, &art, dungeon::SIZE, |at, tile| {
        if dungeon::ground(at) == Ground::Wall {
            let centre = centre_of(at.as_vec2(), dungeon::SIZE);
            tile.insert(NavWall).commands().spawn(bodies::wall(centre, TILE));
        }
    })
    .insert(NavGrid::default());

    for _ in 0..80 {
        commands.spawn((
            art.slime(80.0 + 90.0 * fastrand::f32(), dungeon::any_floor()),
            bodies::walker(PathAgent { speed: 4.0 + 2.0 * fastrand::f32(), ..default() }, TILE),
            PathRequest::to_tile(uvec2(26, 20)),
        ));
    }
}

fn send(pointer: Pointer, mut requests: Query<&mut PathRequest>) {
    let Some(point) = pointer.point() else { return };
    requests.iter_mut().for_each(|mut request| *request = PathRequest::to(point));
}

fn blast(pointer: Pointer, mut bodies: Query<(&Position, &mut LinearVelocity), With<PathAgent>>) {
    let Some(point) = pointer.point() else { return };
    for (position, mut velocity) in &mut bodies {
        let (away, distance) = (position.0 - point).normalize_and_length();
        let strength = (1.0 - distance / (BLAST_RADIUS * TILE)).max(0.0);
        velocity.0 += away * strength * BLAST_SPEED * TILE;
    }
}
