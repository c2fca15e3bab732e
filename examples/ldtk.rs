//! Slimes follow a knight through three adjoining levels of an LDtk project.

mod common;
mod parade;

use bevy::{input::common_conditions::*, prelude::*};
use bevy_ecs_ldtk::prelude::*;
use bevy_gbfs_pathing::prelude::*;

use common::{Art, Look, Stage, TILE};
use parade::Parade;

const SIZE: UVec2 = uvec2(42, 22);

fn main() {
    App::new()
        .add_plugins(Stage {
            title: "ldtk",
            keys: "Click: send the knight   Space: break the doors   R: respawn the levels",
            view: SIZE,
        })
        .add_plugins((LdtkPlugin, GbfsPathingPlugin, Parade { view: SIZE }))
        .insert_resource(LevelSelection::index(0))
        .insert_resource(LdtkSettings {
            level_spawn_behavior: LevelSpawnBehavior::UseWorldTranslation {
                load_level_neighbors: true,
            },
            int_grid_rendering: IntGridRendering::Invisible,
            ..default()
        })
        .add_systems(Startup, load_project)
        .add_systems(
            Update,
            (
                break_doors.run_if(input_just_pressed(KeyCode::Space)),
                respawn.run_if(input_just_pressed(KeyCode::KeyR)),
            ),
        )
        .add_observer(draw_door)
        .run();
}

fn load_project(mut commands: Commands, assets: Res<AssetServer>) {
    let top_left = SIZE.as_vec2() * TILE * vec2(-0.5, 0.5);
    commands.spawn((
        LdtkWorldBundle {
            ldtk_handle: assets.load("levels/keep.ldtk").into(),
            transform: Transform::from_translation(top_left.extend(0.0)),
            ..default()
        },
        LdtkNav::default()
            .with_walls("Ground", ["wall"])
            .with_cost("Ground", "water", 4.0)
            .with_wall_entities("Door"),
    ));
}

fn draw_door(door: On<Add, EntityInstance>, mut commands: Commands, art: Res<Art>) {
    let corner = Vec2::X * TILE * Look::Door.index().0 as f32;
    let rect = Some(Rect::from_corners(corner, corner + TILE));
    commands.entity(door.entity).insert(Sprite { rect, ..Sprite::from_image(art.tiles.clone()) });
}

fn break_doors(mut commands: Commands, doors: Query<Entity, With<EntityInstance>>) {
    doors.iter().for_each(|door| commands.entity(door).despawn());
}

fn respawn(mut commands: Commands, project: Single<Entity, With<LdtkProjectHandle>>) {
    commands.entity(*project).insert(Respawn);
}
