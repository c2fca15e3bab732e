//! Crowds that sort themselves out, with no tuning and no game code.

#[path = "../common/mod.rs"]
mod common;
mod scenes;

use bevy::prelude::*;
use bevy_gbfs_pathing::prelude::*;

use common::{Art, Look, Stage};
use scenes::Scene;

const SCENES: [(KeyCode, fn(u64) -> Scene); 8] = [
    (KeyCode::Digit1, |seed| scenes::open_field(3000, seed)),
    (KeyCode::Digit2, scenes::circle),
    (KeyCode::Digit3, scenes::two_way_door),
    (KeyCode::Digit4, scenes::narrow_door),
    (KeyCode::Digit5, scenes::bay),
    (KeyCode::Digit6, scenes::hall_corner),
    (KeyCode::Digit7, scenes::crossroads),
    (KeyCode::Digit8, scenes::clutter),
];

#[derive(Resource, Default)]
struct Choice {
    scene: usize,
    seed: u64,
    movement: Movement,
}

fn main() {
    App::new()
        .add_plugins(Stage {
            title: "crowd",
            keys: "1 field  2 circle  3 door  4 narrow door  5 bay  6 corner  7 crossroads  8 clutter   R: another seed   T: tile-locked",
            view: UVec2::ONE,
        })
        .add_plugins(GbfsPathingPlugin)
        .init_resource::<Choice>()
        .add_systems(PreUpdate, (choose, set_scene.run_if(resource_changed::<Choice>)).chain().after(bevy::input::InputSystems))
        .run();
}

fn choose(keys: Res<ButtonInput<KeyCode>>, mut choice: ResMut<Choice>) {
    if let Some(scene) = SCENES.iter().position(|&(key, _)| keys.just_pressed(key)) {
        choice.scene = scene;
    } else if keys.just_pressed(KeyCode::KeyR) {
        choice.seed += 1;
    } else if keys.just_pressed(KeyCode::KeyT) {
        choice.movement = match choice.movement {
            Movement::Free => Movement::TileLocked(Neighbours::Eight),
            Movement::TileLocked(_) => Movement::Free,
        };
    }
}

type Props = Or<(With<PathAgent>, With<NavGrid>)>;

fn set_scene(
    mut commands: Commands,
    (choice, art): (Res<Choice>, Res<Art>),
    old: Query<Entity, Props>,
    camera: Single<Entity, With<Camera>>,
) {
    old.iter().for_each(|entity| commands.entity(entity).despawn());
    let Scene { size, is_floor, trips } = SCENES[choice.scene].1(choice.seed);
    commands.entity(*camera).insert(common::look_at(size));
    common::spawn_tilemap(&mut commands, &art, size, |at, tile| {
        _ = if is_floor(at) {
            tile.insert(Look::DarkFlagstone.index())
        } else {
            tile.insert((Look::Rock.index(), NavWall))
        };
    })
    .insert(NavGrid::default());

    for (start, goal) in trips {
        let hue = (goal - start).to_angle().to_degrees().rem_euclid(360.0);
        commands.spawn((
            art.slime(hue, common::centre_of(start, size)),
            PathAgent { radius: 0.4, movement: choice.movement, ..default() },
            PathRequest::to(common::centre_of(goal, size)),
        ));
    }
}
