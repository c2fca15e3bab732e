//! A unit's movement range with its costs, a preview of the cheapest path, and sight lines from its end.

#[path = "../common/mod.rs"]
mod common;

use bevy::{color::palettes::css, input::common_conditions::input_just_pressed, prelude::*};
use bevy_ecs_tilemap::prelude::*;
use bevy_gbfs_pathing::prelude::*;

use common::{Art, Look, Pointer, Stage, TILE, centre_of, spawn_layer};

const PLAN: &str = include_str!("level.txt");
const SIZE: UVec2 = uvec2(24, 13);
const MOVEMENT_POINTS: f32 = 6.0;

#[derive(Resource)]
struct Turn {
    /// The first is the one to move.
    units: [Entity; 2],
    /// Where it can go. `None` while it moves.
    range: Option<GridRange>,
}

#[derive(Component)]
struct Enemy;

#[derive(Component)]
struct Highlight;

fn main() {
    App::new()
        .add_plugins(Stage {
            title: "tactics",
            keys: "Click: move   Space: pass   Roads cost 0.5 and mud 3. The bat crosses water. Red lines show who would see you",
            view: SIZE,
        })
        .add_plugins(GbfsPathingPlugin)
        .add_systems(Startup, set_up)
        .add_systems(
            Update,
            (
                end_turn.run_if(input_just_pressed(KeyCode::Space)),
                find_range,
                show_range.run_if(resource_changed::<Turn>),
                preview_and_move,
            )
                .chain()
                .after(PathingSystems::Apply),
        )
        .add_observer(|stop: On<PathArrived>, mut commands: Commands| {
            commands.entity(stop.entity).remove::<PathRequest>();
        })
        .run();
}

fn set_up(mut commands: Commands, art: Res<Art>) {
    let rule = NavTextures::default()
        .walls(Look::Bricks as u32)
        .cost(Look::Road as u32, 0.5)
        .cost(Look::Planks as u32, 0.5)
        .cost(Look::Mud as u32, 3.0)
        .terrain(Look::Water as u32, "water");
    let ground = |at: UVec2| {
        Some(match PLAN.lines().nth_back(at.y as usize)?.as_bytes()[at.x as usize] {
            b'#' => Look::Bricks,
            b':' => Look::Road,
            b'=' => Look::Planks,
            b'%' => Look::Mud,
            b'~' => Look::Water,
            b'.' => Look::Flagstone,
            _ => Look::Grass,
        })
    };
    spawn_layer(&mut commands, art.tiles.clone(), SIZE, ground).insert((NavGrid::default(), rule));

    let at = |x, y| centre_of(vec2(x, y), SIZE);
    let movement = Movement::TileLocked(Neighbours::Four);
    let unit = |profile| PathAgent { movement, speed: 7.0, profile, ..default() };
    let knight = commands.spawn((art.knight(at(6.0, 6.0)), unit(default()))).id();
    let bat = commands.spawn((art.bat(at(9.0, 1.0)), unit(over_water()))).id();
    commands.insert_resource(Turn { units: [knight, bat], range: None });
    for place in [at(21.0, 10.0), at(15.0, 11.0), at(20.0, 1.0)] {
        commands.spawn((Enemy, art.slime(0.0, place), NavObstacle::default()));
    }
}

fn over_water() -> NavProfile {
    NavProfile::default().crossing("water", 1.0)
}

fn steps_of(unit: &PathAgent) -> PathOptions<'_> {
    PathOptions::default().by_steps(Neighbours::Four).with_profile(&unit.profile)
}

fn end_turn(mut turn: ResMut<Turn>) {
    turn.units.reverse();
    turn.range = None;
}

/// It asks again in the next frame if the index is not ready.
fn find_range(
    mut turn: ResMut<Turn>,
    units: Query<(&Transform, &PathAgent)>,
    moving: Query<(), With<PathRequest>>,
    nav: NavQuery,
) -> Result {
    if turn.range.is_none() && moving.is_empty() {
        let (transform, unit) = units.get(turn.units[0])?;
        match nav.movement_range(transform.translation.xy(), MOVEMENT_POINTS, steps_of(unit)) {
            Err(PathError::NotReady) => {}
            range => turn.range = Some(range?),
        }
    }
    Ok(())
}

fn show_range(mut commands: Commands, turn: Res<Turn>, old: Query<Entity, With<Highlight>>) {
    old.iter().for_each(|highlight| commands.entity(highlight).despawn());
    for (point, cost) in turn.range.iter().flat_map(GridRange::points) {
        commands.spawn((
            Highlight,
            Sprite::from_color(css::DEEP_SKY_BLUE.with_alpha(0.22), Vec2::splat(TILE - 1.0)),
            Transform::from_translation(point.extend(1.0)),
            children![(
                Text2d::new(cost.to_string()),
                TextFont::from_font_size(14.0),
                Transform::from_xyz(3.0 - TILE / 2.0, TILE / 2.0 - 2.5, 1.0)
                    .with_scale(Vec3::splat(0.2)),
            )],
        ));
    }
}

fn preview_and_move(
    (mut commands, mut gizmos): (Commands, Gizmos),
    (pointer, mouse): (Pointer, Res<ButtonInput<MouseButton>>),
    turn: Res<Turn>,
    units: Query<(&Transform, &PathAgent)>,
    enemies: Query<&Transform, With<Enemy>>,
    nav: NavQuery,
) -> Result {
    let (Some(range), Some(point)) = (&turn.range, pointer.point()) else { return Ok(()) };
    let is_open = |tile: &TilePos| range.cost_to(*tile).is_some_and(|cost| cost > 0.0);
    let Some(tile) = nav.tile_at(point).filter(is_open) else { return Ok(()) };
    let end = centre_of(UVec2::from(tile).as_vec2(), SIZE);
    let mut bodies = enemies.iter().chain(units.iter().map(|(transform, _)| transform));
    if bodies.any(|body| nav.tile_at(body.translation.xy()) == Some(tile)) {
        return Ok(());
    }

    // `range.path_to` is as cheap, but this is the search that the order runs, so ties go its way.
    let (transform, unit) = units.get(turn.units[0])?;
    let exact = steps_of(unit).with_strategy(Strategy::AStar);
    let path = nav.find_path(transform.translation.xy(), tile, exact)?;
    gizmos.linestrip_2d(path.waypoints().iter().copied(), css::GOLD);
    gizmos.rect_2d(end, Vec2::splat(TILE - 1.0), css::GOLD);

    let eyes = over_water();
    for enemy in enemies.iter().map(|enemy| enemy.translation.xy()) {
        if nav.has_line_of_sight(enemy, tile, PathOptions::default().with_profile(&eyes))
            == Ok(true)
        {
            gizmos.line_2d(enemy, end, css::RED);
        }
    }
    if mouse.just_pressed(MouseButton::Left) {
        let order = PathRequest::to_tile(tile).with_strategy(Strategy::AStar);
        commands.entity(turn.units[0]).insert(order);
        commands.run_system_cached(end_turn);
    }
    Ok(())
}
