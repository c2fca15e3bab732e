//! Four strategies race on one board, one expansion at a time. Each is a real `GraphSearch`, which runs
//! the loop that plans every path.

mod board;
#[path = "../common/mod.rs"]
mod common;

use std::task::Poll;

use bevy::{color::palettes::css, prelude::*, sprite::Anchor};
use bevy_ecs_tilemap::prelude::*;
use bevy_gbfs_pathing::prelude::*;

use board::Board;
use common::{Art, Look, Pointer, Stage, TILE, centre_of};

/// A board, and the room for its label and a gap.
const PANEL: IVec2 = ivec2(board::SIZE.x + 1, board::SIZE.y + 2);
const SIZE: UVec2 = uvec2(2 * PANEL.x as u32 - 1, 2 * PANEL.y as u32);
const EXPANSIONS_PER_SECOND: f64 = 90.0;

#[derive(Component)]
struct Panel {
    name: &'static str,
    strategy: Strategy,
    first_tile: IVec2,
    search: GraphSearch<IVec2>,
    result: Poll<Result<GraphPath<IVec2>, GraphError<IVec2>>>,
}

#[derive(Resource, Default)]
struct IsPaused(bool);

fn main() {
    let stage = Stage {
        title: "compare_searches",
        keys: "Left, right button: draw, erase   S, G: move start, goal   C: clear   Space: again   P: pause   N: one step",
        view: SIZE + uvec2(2, 1),
    };
    App::new()
        .add_plugins(stage.without_agents())
        .init_resource::<Board>()
        .init_resource::<IsPaused>()
        .insert_resource(Time::<Fixed>::from_hz(EXPANSIONS_PER_SECOND))
        .add_systems(Startup, (set_up, begin).chain())
        .add_systems(FixedUpdate, expand.run_if(|is_paused: Res<IsPaused>| !is_paused.0))
        .add_systems(Update, (edit, begin.run_if(resource_changed::<Board>), paint, label).chain())
        .run();
}

fn set_up(mut commands: Commands, art: Res<Art>) {
    let look =
        |at: UVec2| (at.as_ivec2() % PANEL).cmplt(board::SIZE).all().then_some(Look::Flagstone);
    common::spawn_layer(&mut commands, art.tiles.clone(), SIZE, look);
    for (name, strategy, place) in [
        ("Greedy", Strategy::Greedy, ivec2(0, 1)),
        ("Weighted A*, 2", Strategy::WeightedAStar(2.0), ivec2(1, 1)),
        ("A*", Strategy::AStar, ivec2(0, 0)),
        ("Dijkstra", Strategy::Dijkstra, ivec2(1, 0)),
    ] {
        let first_tile = place * PANEL;
        let above = centre_of((first_tile + board::SIZE.with_x(0)).as_vec2() - 0.4, SIZE);
        commands.spawn((
            Panel { name, strategy, first_tile, search: default(), result: Poll::Pending },
            (Text2d::default(), TextFont::from_font_size(16.0), Anchor::BOTTOM_LEFT),
            Transform::from_translation(above.extend(1.0)).with_scale(Vec3::splat(0.75)),
        ));
    }
}

fn edit(
    mut commands: Commands,
    (mut board, mut is_paused): (ResMut<Board>, ResMut<IsPaused>),
    (keys, mouse): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>),
    pointer: Pointer,
) {
    let tile = pointer.tile().map(|(at, _)| at.as_ivec2() % PANEL);
    let tile = tile.filter(|&tile| tile != board.start && tile != board.goal);
    let is_down = |button| mouse.pressed(button) || mouse.just_pressed(button);
    match tile {
        Some(tile) if is_down(MouseButton::Left) => _ = board.walls.insert(tile),
        Some(tile) if is_down(MouseButton::Right) => _ = board.walls.remove(&tile),
        _ => {}
    }
    let floor = tile.filter(|tile| !board.walls.contains(tile));
    for key in keys.get_just_pressed() {
        match (key, floor) {
            (KeyCode::KeyS, Some(tile)) => board.start = tile,
            (KeyCode::KeyG, Some(tile)) => board.goal = tile,
            (KeyCode::KeyC, _) => board.walls.clear(),
            (KeyCode::Space, _) => board.set_changed(),
            (KeyCode::KeyP, _) => is_paused.0 ^= true,
            (KeyCode::KeyN, _) => commands.run_system_cached(expand),
            _ => {}
        }
    }
}

fn begin(board: Res<Board>, mut panels: Query<&mut Panel>) {
    for panel in panels.iter_mut().map(Mut::into_inner) {
        panel.search.begin(&*board, board.start, panel.strategy);
        panel.result = Poll::Pending;
    }
}

fn expand(board: Res<Board>, mut panels: Query<&mut Panel>) {
    for mut panel in panels.iter_mut().filter(|panel| panel.result.is_pending()) {
        panel.result = panel.search.advance(&*board, 1);
    }
}

fn paint(
    board: Res<Board>,
    panels: Query<&Panel>,
    storage: Single<&TileStorage>,
    mut tiles: Query<(&mut TileTextureIndex, &mut TileColor)>,
    mut gizmos: Gizmos,
) {
    for panel in &panels {
        let mut show = |tile: IVec2, look: Look, tint: LinearRgba| {
            let tile = storage.get(&(panel.first_tile + tile).as_uvec2().into());
            if let Some((mut picture, mut colour)) = tile.and_then(|it| tiles.get_mut(it).ok()) {
                (*picture, colour.0) = (look.index(), tint.into());
            }
        };
        for tile in (0..board::SIZE.y).flat_map(|y| (0..board::SIZE.x).map(move |x| ivec2(x, y))) {
            let (look, light) = if board.walls.contains(&tile) {
                (Look::WallTop, 3.0)
            } else {
                (Look::Flagstone, 0.4)
            };
            show(tile, look, LinearRgba::rgb(light, light, light));
        }
        let [expanded, open] = [LinearRgba::rgb(0.3, 1.0, 2.4), LinearRgba::rgb(0.6, 3.5, 0.6)];
        panel.search.expanded_nodes().for_each(|&tile| show(tile, Look::Flagstone, expanded));
        panel.search.open_nodes().for_each(|&tile| show(tile, Look::Flagstone, open));

        let centre = |&tile: &IVec2| centre_of((panel.first_tile + tile).as_vec2(), SIZE);
        gizmos.circle_2d(centre(&board.start), 0.4 * TILE, css::WHITE);
        gizmos.circle_2d(centre(&board.goal), 0.4 * TILE, css::RED);
        if let Poll::Ready(Ok(path)) = &panel.result {
            gizmos.linestrip_2d(path.nodes().iter().map(centre), css::GOLD);
        }
    }
}

fn label(mut panels: Query<(&Panel, &mut Text2d), Changed<Panel>>) {
    for (panel, mut text) in &mut panels {
        let outcome = match &panel.result {
            Poll::Pending => String::new(),
            Poll::Ready(Ok(path)) => format!("cost {:.1}", path.cost()),
            Poll::Ready(Err(_)) => "no path".into(),
        };
        text.0 = format!("{:16}{:4} expanded   {outcome}", panel.name, panel.search.expanded());
    }
}
