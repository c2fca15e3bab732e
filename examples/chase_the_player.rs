//! Slimes chase a knight round a dungeon. All of the pathing is in this file.

mod common;

use bevy::{input::common_conditions::*, prelude::*};
use bevy_gbfs_pathing::prelude::*;

use common::{
    Art, Pointer, Stage, TILE,
    dungeon::{self, Ground},
};

const PLAYER_SPEED: f32 = 6.5;

#[derive(Component)]
struct Player;

fn main() {
    App::new()
        .add_plugins(Stage {
            title: "chase_the_player",
            keys: "WASD or arrows: move   Click: build or knock down a wall   Space: 500 more chasers   P: show paths",
            view: dungeon::SIZE,
        })
        .add_plugins((GbfsPathingPlugin, dungeon::plugin))
        .add_systems(Startup, (set_up, add_chasers::<60>).chain())
        .add_systems(
            Update,
            (
                (
                    stroll,
                    steer_player,
                    toggle_wall.run_if(input_just_pressed(MouseButton::Left)),
                    add_chasers::<500>.run_if(input_just_pressed(KeyCode::Space)),
                )
                    .chain()
                    .before(PathingSystems::ReadMap),
                draw_paths.run_if(input_toggle_active(false, KeyCode::KeyP)).after(PathingSystems::Apply),
            ),
        )
        .run();
}

fn set_up(mut commands: Commands, art: Res<Art>) {
    let mut tilemap = common::spawn_tilemap(&mut commands, &art, dungeon::SIZE, |at, tile| {
        match dungeon::ground(at) {
            Ground::Wall => tile.insert(NavWall),
            Ground::Water => tile.insert(NavCost(4.0)),
            Ground::Floor | Ground::Rug => tile,
        };
    });
    tilemap.insert(NavGrid::default());

    // Until a key is pressed, the player is an agent too, and one that others make way for.
    let stroller = PathAgent { speed: PLAYER_SPEED, priority: 1, ..default() };
    commands.spawn((Player, art.knight(dungeon::any_floor()), NavObstacle::default(), stroller));
}

fn add_chasers<const COUNT: usize>(
    mut commands: Commands,
    art: Res<Art>,
    player: Single<Entity, With<Player>>,
) {
    for _ in 0..COUNT {
        commands.spawn((
            art.slime(80.0 + 90.0 * fastrand::f32(), dungeon::any_floor()),
            PathAgent { speed: 2.5 + 1.5 * fastrand::f32(), ..default() },
            PathRequest::chase(*player),
        ));
    }
}

fn toggle_wall(mut commands: Commands, pointer: Pointer, walls: Query<(), With<NavWall>>) {
    let Some((_, tile)) = pointer.tile() else { return };
    if walls.contains(tile) {
        commands.entity(tile).remove::<NavWall>();
    } else {
        commands.entity(tile).insert(NavWall);
    }
}

fn stroll(
    mut commands: Commands,
    player: Single<(Entity, &PathStatus), (With<Player>, With<PathAgent>)>,
) {
    let (player, status) = *player;
    if matches!(status, PathStatus::Idle | PathStatus::Arrived | PathStatus::Blocked(_)) {
        commands.entity(player).insert(PathRequest::to(dungeon::any_floor()));
    }
}

fn steer_player(
    mut commands: Commands,
    mut player: Single<(Entity, &mut Transform, &NavObstacle), With<Player>>,
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    nav: NavQuery,
) {
    let (player, transform, body) = &mut *player;
    if let Some(direction) = common::steering(|key| keys.pressed(key)).as_vec2().try_normalize() {
        commands.entity(*player).remove::<(PathRequest, PathAgent)>();
        let motion = direction * PLAYER_SPEED * TILE * time.delta_secs();
        let to = nav.slide(transform.translation.xy(), motion, body.radius);
        transform.translation = to.extend(transform.translation.z);
    }
}

fn draw_paths(mut gizmos: Gizmos, chasers: Query<(&Transform, &AgentRoute), Without<Player>>) {
    for (transform, route) in &chasers {
        let points =
            [transform.translation.xy()].into_iter().chain(route.corners().iter().copied());
        gizmos.linestrip_2d(points, Color::srgba(1.0, 0.85, 0.4, 0.2));
    }
}
