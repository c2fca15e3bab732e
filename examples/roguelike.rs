//! Turn-based play: each time the knight steps or waits, every slime takes one step.

mod common;

use bevy::prelude::*;
use bevy_gbfs_pathing::prelude::*;

use common::{Art, Stage, TILE, dungeon};

const TILES_PER_SECOND: f32 = 9.0;

/// The centre of the tile that the player is on, or is stepping to.
#[derive(Component)]
struct Player(Vec2);

fn main() {
    App::new()
        .add_plugins(Stage {
            title: "roguelike",
            keys: "WASD or arrows: step   Space: wait a turn",
            view: dungeon::SIZE,
        })
        .add_plugins((GbfsPathingPlugin, dungeon::plugin))
        .add_systems(Startup, set_up)
        .add_systems(Update, (take_turn, glide_player).chain().before(PathingSystems::ReadAgents))
        .run();
}

fn set_up(mut commands: Commands, art: Res<Art>) {
    common::spawn_tilemap(&mut commands, &art, dungeon::SIZE, |at, tile| {
        if dungeon::ground(at) == dungeon::Ground::Wall {
            tile.insert(NavWall);
        }
    })
    .insert(NavGrid::default());

    let start = common::centre_of(vec2(26.0, 19.0), dungeon::SIZE);
    let player = commands.spawn((Player(start), art.knight(start), NavObstacle::default())).id();
    for _ in 0..25 {
        commands.spawn((
            art.slime(80.0 + 90.0 * fastrand::f32(), dungeon::any_floor()),
            PathAgent {
                movement: Movement::TileLocked(Neighbours::Four),
                speed: TILES_PER_SECOND,
                ..default()
            },
            TurnBased::default(),
            PathRequest::chase(player),
        ));
    }
}

fn take_turn(
    mut player: Single<(&mut Player, &Transform)>,
    mut slimes: Query<&mut TurnBased>,
    mut slimes_are_next: Local<bool>,
    keys: Res<ButtonInput<KeyCode>>,
    nav: NavQuery,
) {
    let (player, transform) = &mut *player;
    let Player(tile) = &mut **player;
    if transform.translation.xy() != *tile || !slimes.iter().all(TurnBased::is_done) {
        return;
    }
    if std::mem::take(&mut *slimes_are_next) {
        slimes.iter_mut().for_each(|mut slime| slime.give_step());
        return;
    }
    let step = common::steering(|key| keys.pressed(key) || keys.just_pressed(key));
    if step.length_squared() == 1 && nav.is_free(*tile + TILE * step.as_vec2()) {
        *tile += TILE * step.as_vec2();
        *slimes_are_next = true;
    } else {
        *slimes_are_next = keys.pressed(KeyCode::Space) || keys.just_pressed(KeyCode::Space);
    }
}

fn glide_player(mut player: Single<(&Player, &mut Transform)>, time: Res<Time>) {
    let (Player(tile), transform) = &mut *player;
    let stride = TILES_PER_SECOND * TILE * time.delta_secs();
    transform.translation =
        transform.translation.move_towards(tile.extend(transform.translation.z), stride);
}
