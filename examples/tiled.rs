//! Slimes follow a knight round a village that was loaded from a Tiled map.

mod common;
mod parade;

use bevy::{input::common_conditions::*, prelude::*};
use bevy_ecs_tiled::prelude::*;
use bevy_gbfs_pathing::prelude::*;

use common::Stage;
use parade::Parade;

const SIZE: UVec2 = uvec2(44, 23);

fn main() {
    App::new()
        .add_plugins(Stage {
            title: "tiled",
            keys: "Click: send the knight   Space: break the doors   R: respawn the map",
            view: SIZE,
        })
        .add_plugins((TiledPlugin::default(), GbfsPathingPlugin, Parade { view: SIZE }))
        .add_systems(Startup, load_map)
        .add_systems(
            Update,
            (
                break_doors.run_if(input_just_pressed(KeyCode::Space)),
                respawn.run_if(input_just_pressed(KeyCode::KeyR)),
            ),
        )
        .run();
}

fn load_map(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn((
        TiledMap(assets.load("levels/village.tmx")),
        TilemapAnchor::Center,
        TiledNav::default()
            .with_wall_layer("Houses")
            .with_wall_layer("Doors")
            .with_wall_property("deep", true)
            .with_bridge_layer("Bridges")
            .with_cost_property("cost"),
    ));
}

fn break_doors(mut commands: Commands, doors: Query<Entity, With<TiledObject>>) {
    doors.iter().for_each(|door| commands.entity(door).despawn());
}

fn respawn(mut commands: Commands, map: Single<Entity, With<TiledMap>>) {
    commands.entity(*map).insert(RespawnTiledMap);
}
