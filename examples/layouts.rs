//! One garden in each of the nine layouts. The tilemap is replaced under the agents, who keep their
//! orders and walk on.

mod common;

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_gbfs_pathing::prelude::*;

use common::{Art, Look, Stage, TILE};

const VIEW: UVec2 = uvec2(48, 25);
/// Large enough to hold the garden however it is sheared.
const SIZE: UVec2 = uvec2(100, 100);

const LAYOUTS: [(KeyCode, TilemapType); 9] = [
    (KeyCode::Digit1, TilemapType::Square),
    (KeyCode::Digit2, TilemapType::Isometric(IsoCoordSystem::Diamond)),
    (KeyCode::Digit3, TilemapType::Isometric(IsoCoordSystem::Staggered)),
    (KeyCode::Digit4, TilemapType::Hexagon(HexCoordSystem::Row)),
    (KeyCode::Digit5, TilemapType::Hexagon(HexCoordSystem::RowOdd)),
    (KeyCode::Digit6, TilemapType::Hexagon(HexCoordSystem::RowEven)),
    (KeyCode::Digit7, TilemapType::Hexagon(HexCoordSystem::Column)),
    (KeyCode::Digit8, TilemapType::Hexagon(HexCoordSystem::ColumnOdd)),
    (KeyCode::Digit9, TilemapType::Hexagon(HexCoordSystem::ColumnEven)),
];

fn main() {
    App::new()
        .add_plugins(Stage {
            title: "layouts",
            keys: "1: square   2, 3: isometric   4, 5, 6: pointy hexagons   7, 8, 9: flat hexagons   Red slimes are tile-locked",
            view: VIEW,
        })
        .add_plugins(GbfsPathingPlugin)
        .add_systems(Startup, set_up)
        .add_systems(
            Update,
            (
                (switch_layout, wander).before(PathingSystems::ReadMap),
                draw_routes.after(PathingSystems::Apply),
            ),
        )
        .run();
}

fn set_up(mut commands: Commands, art: Res<Art>) {
    let rule = NavTextures::default()
        .walls([Look::Bricks as u32, Look::Water as u32])
        .cost(Look::Road as u32, 0.5);
    commands.spawn((NavGrid::default(), rule, Visibility::default()));
    for (hue, movement) in [(50.0, Movement::Free), (0.0, Movement::TileLocked(Neighbours::Eight))]
    {
        for _ in 0..8 {
            commands.spawn((art.slime(hue, any_lawn()), PathAgent { movement, ..default() }));
        }
    }
}

fn switch_layout(
    mut commands: Commands,
    garden: Single<(Entity, Has<Children>), With<NavGrid>>,
    keys: Res<ButtonInput<KeyCode>>,
    assets: Res<AssetServer>,
) {
    let (garden, is_laid) = *garden;
    let is_chosen = |&(key, _): &(KeyCode, _)| !is_laid || keys.just_pressed(key);
    let Some((_, layout)) = LAYOUTS.into_iter().find(is_chosen) else { return };

    use HexCoordSystem::{Row, RowEven, RowOdd};
    let (picture, cell) = match layout {
        TilemapType::Square => ("tiles.png", Vec2::splat(TILE)),
        TilemapType::Isometric(_) => ("diamonds.png", vec2(24.0, 12.0)),
        TilemapType::Hexagon(Row | RowEven | RowOdd) => ("hex_rows.png", vec2(14.0, 16.0)),
        TilemapType::Hexagon(_) => ("hex_columns.png", vec2(16.0, 14.0)),
    };
    let (size, grid_size, tile_size) = (SIZE.into(), cell.into(), cell.into());
    let look = |tile: UVec2| {
        let anchor = TilemapAnchor::Center;
        ground(TilePos::from(tile).center_in_world(&size, &grid_size, &tile_size, &layout, &anchor))
    };
    commands.entity(garden).despawn_children();
    common::spawn_layer(&mut commands, assets.load(picture), SIZE, look).insert((
        ChildOf(garden),
        layout,
        grid_size,
        tile_size,
    ));
}

/// The garden's plan, by place in the world: a pond in a wall with two gates, and a road round them.
fn ground(point: Vec2) -> Option<Look> {
    let from_middle = (point / (VIEW.as_vec2() * TILE / 2.0)).length();
    let is_by_gate = (point.y + 0.3 * point.x).abs() < 1.5 * TILE;
    match from_middle {
        ..0.22 => Some(Look::Water),
        0.44..0.55 if !is_by_gate => Some(Look::Bricks),
        0.68..0.78 => Some(Look::Road),
        ..0.97 => Some(Look::Grass),
        _ => None,
    }
}

fn any_lawn() -> Vec2 {
    loop {
        let point = (vec2(fastrand::f32(), fastrand::f32()) - 0.5) * VIEW.as_vec2() * TILE;
        if ground(point) == Some(Look::Grass) {
            return point;
        }
    }
}

fn wander(mut commands: Commands, agents: Query<(Entity, &PathStatus)>) {
    for (agent, status) in &agents {
        if matches!(status, PathStatus::Idle | PathStatus::Arrived | PathStatus::Blocked(_)) {
            commands.entity(agent).insert(PathRequest::to(any_lawn()));
        }
    }
}

fn draw_routes(agents: Query<(&Transform, &AgentRoute, &Sprite)>, mut gizmos: Gizmos) {
    for (transform, route, sprite) in &agents {
        common::draw_route(&mut gizmos, transform, route.corners(), sprite.color);
    }
}
