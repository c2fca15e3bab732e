//! Guards patrol a keep, and chase a slime while they see it. Civilians wander, and flee from it.
//! Everyone may take the teleporter.

#[path = "../common/mod.rs"]
mod common;
mod level;

use bevy::prelude::*;
use bevy_gbfs_pathing::prelude::*;

use common::{Art, Look, Stage, TILE};
use level::place;

const PLAYER_SPEED: f32 = 6.5;
const GUARD_SIGHT: f32 = 10.0;
const CIVILIAN_SIGHT: f32 = 4.0;
const SAFE_DISTANCE: f32 = 9.0;

/// The stops of each guard's patrol. The last guard's round leads through the teleporter.
const ROUNDS: [&[(u32, u32)]; 4] = [
    &[(17, 19), (26, 19), (26, 12), (17, 12)],
    &[(1, 11), (11, 11), (11, 3), (1, 3)],
    &[(34, 19), (41, 19), (39, 11), (33, 14)],
    &[(9, 15), (33, 2)],
];

#[derive(Component)]
struct Player;

/// The order that it goes back to when the player is out of mind.
#[derive(Component)]
struct Routine(PathRequest);

#[derive(Component, Clone, Copy, PartialEq)]
enum Guard {
    Patrolling,
    Chasing,
    /// It goes to where it last saw the player.
    Searching,
}

#[derive(Component)]
struct Civilian {
    is_fleeing: bool,
}

fn main() {
    let keys = if cfg!(feature = "debug") {
        "WASD or arrows: move the slime   The red pads teleport   Tab: debug view   R: its regions"
    } else {
        "WASD or arrows: move the slime   The red pads teleport   Add --features debug for the debug view"
    };
    App::new()
        .add_plugins((Stage { title: "guards", keys, view: level::SIZE }, GbfsPathingPlugin))
        .add_systems(Startup, set_up)
        .add_systems(
            Update,
            (steer_player, teleport_player, keep_watch, take_fright)
                .chain()
                .before(PathingSystems::ReadAgents),
        )
        .run();
}

fn set_up(mut commands: Commands, art: Res<Art>) {
    let rule = NavTextures::default()
        .walls([Look::Bricks as u32, Look::WallTop as u32])
        .cost(Look::Water as u32, 4.0);
    common::spawn_layer(&mut commands, art.tiles.clone(), level::SIZE, |at| Some(level::look(at)))
        .insert((NavGrid::default(), rule));
    let [one, other] = level::pads();
    commands.spawn(NavLink::between(one, other));
    commands.spawn((Player, art.slime(110.0, place((20, 16))), NavObstacle::default()));

    for stops in ROUNDS {
        let patrol = PathRequest::patrol(stops.iter().copied().map(place)).with_pause(0.5);
        let body = art.knight(place(stops[0]));
        commands.spawn((Guard::Patrolling, body, Routine(patrol.clone()), patrol));
    }
    for (seed, home) in (0..12).zip([(6, 4), (22, 3), (37, 4)].into_iter().cycle()) {
        let wander = PathRequest::wander(place(home), 6.0, seed).with_pause(1.5);
        commands.spawn((
            Civilian { is_fleeing: false },
            art.slime(200.0 + 10.0 * seed as f32, place(home) + Vec2::X * seed as f32),
            PathAgent { speed: 2.0, ..default() },
            Routine(wander.clone()),
            wander,
        ));
    }
}

fn sees(nav: &NavQuery, watcher: &Transform, target: &Transform, tiles: f32) -> bool {
    let (from, to) = (watcher.translation.xy(), target.translation.xy());
    from.distance(to) < tiles * TILE
        && nav.has_line_of_sight(from, to, PathOptions::default()) == Ok(true)
}

fn keep_watch(
    mut guards: Query<(
        &mut Guard,
        &mut PathRequest,
        &mut Sprite,
        &Routine,
        &Transform,
        &PathStatus,
    )>,
    player: Single<(Entity, &Transform), With<Player>>,
    nav: NavQuery,
) {
    let (player, target) = *player;
    for (mut guard, mut request, mut sprite, routine, transform, status) in &mut guards {
        (*guard, *request, sprite.color) =
            match (*guard, sees(&nav, transform, target, GUARD_SIGHT)) {
                (Guard::Patrolling | Guard::Searching, true) => {
                    (Guard::Chasing, PathRequest::chase(player), Color::srgb(1.0, 0.35, 0.3))
                }
                (Guard::Chasing, false) => {
                    let last_seen = PathRequest::to(target.translation.xy());
                    (Guard::Searching, last_seen, Color::srgb(1.0, 0.85, 0.3))
                }
                (Guard::Searching, false) if has_stopped(status) => {
                    (Guard::Patrolling, routine.0.clone(), Color::WHITE)
                }
                _ => continue,
            };
    }
}

fn take_fright(
    mut civilians: Query<(
        &mut Civilian,
        &mut PathRequest,
        &mut PathAgent,
        &Routine,
        &Transform,
        &PathStatus,
    )>,
    player: Single<(Entity, &Transform), With<Player>>,
    nav: NavQuery,
) {
    let (player, threat) = *player;
    for (mut civilian, mut request, mut agent, routine, transform, status) in &mut civilians {
        (civilian.is_fleeing, *request, agent.speed) = match civilian.is_fleeing {
            false if sees(&nav, transform, threat, CIVILIAN_SIGHT) => {
                (true, PathRequest::flee(player, SAFE_DISTANCE), 5.0)
            }
            true if *status == PathStatus::Arrived => (false, routine.0.clone(), 2.0),
            _ => continue,
        };
    }
}

fn has_stopped(status: &PathStatus) -> bool {
    matches!(status, PathStatus::Arrived | PathStatus::Blocked(_))
}

fn steer_player(
    mut player: Single<(&mut Transform, &NavObstacle), With<Player>>,
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    nav: NavQuery,
) {
    let (transform, body) = &mut *player;
    let direction = common::steering(|key| keys.pressed(key)).as_vec2().normalize_or_zero();
    let motion = direction * PLAYER_SPEED * TILE * time.delta_secs();
    let to = nav.slide(transform.translation.xy(), motion, body.radius);
    transform.translation = to.extend(transform.translation.z);
}

/// A link carries agents. The player is none, so the game moves it.
fn teleport_player(mut player: Single<&mut Transform, With<Player>>, mut was_on_pad: Local<bool>) {
    let (pads, at) = (level::pads(), player.translation);
    let pad = pads.iter().position(|pad| pad.distance(at.xy()) < 0.6 * TILE);
    if let Some(pad) = pad.filter(|_| !*was_on_pad) {
        player.translation = pads[1 - pad].extend(at.z);
    }
    *was_on_pad = pad.is_some();
}
