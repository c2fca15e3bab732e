//! Five kinds of agent on one map of two layers. Slimes go over the bridge and through the door, the
//! knight has the key to the gate, the ogre fits only the breach, the bat flies over the river, and the
//! boat keeps to it.

#[path = "../common/mod.rs"]
mod common;

use bevy::{color::palettes::css, input::common_conditions::input_just_pressed, prelude::*};
use bevy_gbfs_pathing::prelude::*;

use common::{Art, Look, Stage, spawn_layer};

const PLAN: &str = include_str!("level.txt");
const SIZE: UVec2 = uvec2(44, 22);
const DOOR: Vec2 = vec2(30.0, 12.0);

/// Goes to and fro between two places.
#[derive(Component)]
struct Patrol {
    ends: [Vec2; 2],
    colour: Srgba,
}

#[derive(Component)]
struct Door;

fn main() {
    App::new()
        .add_plugins(Stage {
            title: "terrain",
            keys: "Space: shut or open the door   The knight has the key, the bat flies, and the ogre is two tiles wide",
            view: SIZE,
        })
        .add_plugins(GbfsPathingPlugin)
        .add_systems(Startup, (build_level, send_agents))
        .add_systems(
            Update,
            (
                toggle_door.run_if(input_just_pressed(KeyCode::Space)).before(PathingSystems::ReadMap),
                draw_routes.after(PathingSystems::Apply),
            ),
        )
        .add_observer(turn_back)
        .run();
}

fn build_level(mut commands: Commands, art: Res<Art>) {
    let rule = NavTextures::default()
        .walls(Look::Bricks as u32)
        .cost(Look::Road as u32, 0.7)
        .cost(Look::Mud as u32, 4.0)
        .terrain(Look::Water as u32, "water")
        .terrain(Look::Gate as u32, "locked");
    let level = commands.spawn((NavGrid::default(), rule, Visibility::default())).id();

    let letter = |at: UVec2| Some(PLAN.lines().nth_back(at.y as usize)?.as_bytes()[at.x as usize]);
    let ground = |at| {
        letter(at).map(|letter| match letter {
            b'#' => Look::Bricks,
            b':' => Look::Road,
            b'%' => Look::Mud,
            b'~' | b'=' => Look::Water,
            b'K' => Look::Gate,
            b'.' | b'D' => Look::Flagstone,
            _ => Look::Grass,
        })
    };
    spawn_layer(&mut commands, art.tiles.clone(), SIZE, ground).insert(ChildOf(level));
    let bridge = |at| (letter(at)? == b'=').then_some(Look::Planks);
    spawn_layer(&mut commands, art.tiles.clone(), SIZE, bridge).insert((
        ChildOf(level),
        NavLayer::Bridge,
        Transform::from_xyz(0.0, 0.0, 1.0),
    ));

    let place = Transform::from_translation(common::centre_of(DOOR, SIZE).extend(2.0));
    commands.spawn((Door, art.prop(Look::Door), place, Visibility::Hidden));
}

fn send_agents(mut commands: Commands, art: Res<Art>) {
    let patrol = |ends: [(f32, f32); 2], colour| {
        let ends = ends.map(|tile| common::centre_of(tile.into(), SIZE));
        (ends[0], (Patrol { ends, colour }, PathRequest::to(ends[1])))
    };
    for row in [10.0, 11.0, 12.0, 13.0] {
        let (start, orders) = patrol([(2.0, row), (35.0, row)], css::LIGHT_GREEN);
        commands.spawn((art.slime(120.0, start), orders));
    }

    let (start, orders) = patrol([(7.0, 3.0), (39.0, 8.0)], css::GOLD);
    let profile = NavProfile::default().crossing("locked", 1.0);
    commands.spawn((art.knight(start), orders, PathAgent { profile, ..default() }));

    let (start, orders) = patrol([(14.0, 12.0), (39.0, 12.0)], css::TOMATO);
    commands.spawn((art.ogre(start), orders, PathAgent { radius: 0.9, speed: 3.0, ..default() }));

    let (start, orders) = patrol([(3.0, 17.0), (32.0, 15.0)], css::VIOLET);
    let profile = NavProfile::default().crossing("water", 1.0);
    let flyer = PathAgent { profile, groups: AvoidanceGroups::NONE, ..default() };
    commands.spawn((art.bat(start), orders, flyer));

    let (start, orders) = patrol([(11.0, 17.0), (21.0, 6.0)], css::AQUA);
    let boat = PathAgent { profile: NavProfile::only("water", 1.0), speed: 2.5, ..default() };
    commands.spawn((art.boat(start), orders, boat));
}

fn turn_back(arrival: On<PathArrived>, mut patrols: Query<(&mut Patrol, &mut PathRequest)>) {
    if let Ok((mut patrol, mut request)) = patrols.get_mut(arrival.entity) {
        patrol.ends.reverse();
        *request = PathRequest::to(patrol.ends[1]);
    }
}

fn toggle_door(mut commands: Commands, door: Single<(Entity, Has<NavBlocker>), With<Door>>) {
    let (door, is_shut) = *door;
    if is_shut {
        commands.entity(door).remove::<NavBlocker>().insert(Visibility::Hidden);
    } else {
        commands.entity(door).insert((NavBlocker::default(), Visibility::Visible));
    }
}

fn draw_routes(agents: Query<(&Transform, &AgentRoute, &Patrol)>, mut gizmos: Gizmos) {
    for (transform, route, patrol) in &agents {
        common::draw_route(&mut gizmos, transform, route.corners(), patrol.colour);
    }
}
