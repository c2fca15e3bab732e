//! What a game does to a Tiled map after the loader has spawned it.

use bevy_ecs_tiled::prelude::*;

use super::{tmx::*, *};

const ANCHORS: [(TilemapAnchor, Vec2); 3] = [
    (TilemapAnchor::BottomLeft, vec2(0.5, 0.5)),
    (TilemapAnchor::TopLeft, vec2(0.5, -0.5)),
    (TilemapAnchor::Center, vec2(-1.5, 0.0)),
];

/// A row of floor with a small rock and a tall one, which most anchors draw off the grid.
fn rocks() -> String {
    let rock =
        r#"<tile id="1"><properties><property name="rock" value="yes"/></properties></tile>"#;
    let tilesets = [tileset(1, [16, 16], rock), tileset(5, [16, 32], rock)].concat();
    map(SQUARE, [4, 1], &[&tilesets, &ground([4, 1]), &layer(2, r#"name="Rocks""#, ".2.6")])
}

fn tall_rock(game: &mut Game) -> Entity {
    let tilemap = game.tilemap_of("Rocks", 1);
    game.get::<TileStorage>(tilemap).get(&TilePos::new(3, 0)).unwrap()
}

#[test]
fn a_wall_from_the_loaders_own_event_counts_on_a_tile_of_any_size() {
    for (anchor, corner) in ANCHORS {
        let mut game = game();
        game.app.add_observer(|tile: On<TiledEvent<TileCreated>>, mut commands: Commands| {
            commands.entity(tile.origin).insert(NavWall);
        });
        game.open(&rocks(), (NavGrid::default(), anchor));
        game.assert_cells(corner, ".#.#");
    }
}

#[test]
fn a_tile_off_the_grid_is_opened_and_shut_as_any_other() {
    for (anchor, corner) in ANCHORS {
        let mut game = open(&rocks(), (TiledNav::default().with_wall_layer("Rocks"), anchor));
        let rock = tall_rock(&mut game);
        game.entity(rock).remove::<NavWall>();
        game.step();
        game.assert_cells(corner, ".#..");
        game.entity(rock).insert(NavTerrain::new("lava"));
        game.step();
        game.assert_cells(corner, ".#.#");
    }
}

#[test]
fn a_tile_that_the_game_adds_or_moves_off_the_grid_counts() {
    for (anchor, corner) in ANCHORS {
        let mut game = open(&rocks(), (NavGrid::default(), anchor));
        let tilemap = game.tilemap_of("Rocks", 1);
        let tile = game.app.world_mut().spawn((TilemapId(tilemap), NavWall)).id();
        for (x, cells) in [(0, "#..."), (2, "..#."), (0, "#...")] {
            let mut storage = game.entity(tilemap).into_mut::<TileStorage>().unwrap();
            storage.remove(&TilePos::new(2 - x, 0));
            storage.set(&TilePos::new(x, 0), tile);
            game.entity(tile).insert(TilePos::new(x, 0));
            game.step();
            game.assert_cells(corner, cells);
        }
    }
}

#[test]
fn the_child_of_a_tile_off_the_grid_can_be_changed_too() {
    let (anchor, corner) = ANCHORS[0];
    let mut game = open(&rocks(), (TiledNav::default().with_wall_layer("Rocks"), anchor));
    let rock = tall_rock(&mut game);
    let child = game.get::<Children>(rock)[0];
    game.entity(child).remove::<NavWall>();
    game.step();
    game.assert_cells(corner, ".#..");
}

#[test]
fn textures_and_the_role_of_a_tilemap_count_off_the_grid() {
    for (anchor, corner) in ANCHORS {
        let mut game =
            open(&rocks(), (NavGrid::default(), NavTextures::default().walls(1), anchor));
        game.assert_cells(corner, ".#.#");
        let (rock, tilemap) = (tall_rock(&mut game), game.tilemap_of("Rocks", 1));
        game.entity(rock).get_mut::<TileTextureIndex>().unwrap().0 = 2;
        game.step();
        game.assert_cells(corner, ".#..");
        game.entity(tilemap).insert(NavTextures::default().walls(2));
        game.step();
        game.assert_cells(corner, ".#.#");
        game.entity(tilemap).remove::<NavTextures>().insert(NavLayer::Walls);
        game.step();
        game.assert_cells(corner, ".#.#");
        assert_eq!(complaints(), [""; 0]);
    }
}

#[test]
fn what_the_game_has_opened_stays_open_under_a_new_parent_grid_or_rule() {
    let door = objects(r#"<object id="1" x="48" width="16" height="16"/>"#);
    let wall = layer(2, r#"name="Walls""#, ".1..1");
    let level = map(SQUARE, [5, 1], &[&tileset(1, [16, 16], ""), &ground([5, 1]), &wall, &door]);
    let rule = TiledNav::default().with_wall_layer("Walls").with_wall_layer("Things");
    let mut game = open(&level, rule.clone());
    game.assert_cells(Vec2::ZERO, ".#.##");
    let (walls, door) = (game.tilemap_of("Walls", 0), game.all::<NavBlocker>()[0]);
    let wall = game.get::<TileStorage>(walls).get(&TilePos::new(1, 0)).unwrap();
    game.entity(wall).remove::<NavWall>();
    game.entity(door).remove::<NavBlocker>();

    let (map, parent) = (game.tilemap, game.spawn(Vec2::ZERO, Visibility::default()));
    let changes: [&dyn Fn(&mut EntityWorldMut); 4] = [
        &|map| _ = map.insert(ChildOf(parent)),
        &|map| _ = map.insert(NavGrid::default().with_empty_floor()),
        &|map| _ = map.insert(rule.clone()),
        &|map| _ = map.insert(rule.clone().with_cost_layer("Ground", 2.0)),
    ];
    for change in changes {
        change(&mut game.entity(map));
        game.step();
        game.assert_cells(Vec2::ZERO, "....#");
    }
}
