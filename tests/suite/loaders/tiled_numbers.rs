//! Tiles count from the bottom left of a Tiled map or world.

use bevy_ecs_tiled::prelude::*;

use super::{tmx::*, *};

const ANCHORS: [TilemapAnchor; 4] = [
    TilemapAnchor::None,
    TilemapAnchor::Center,
    TilemapAnchor::TopLeft,
    TilemapAnchor::Custom(vec2(0.3, -0.1)),
];

#[test]
fn a_map_has_the_numbers_of_its_ground_with_any_anchor_offset_and_layout() {
    let under = |attributes, tile: &str| layer(2, attributes, &vec![tile.repeat(4); 4].join(" "));
    for (layout, size, tile_offset, lowest) in [
        (SQUARE, [16, 16], 0, under(r#"offsety="4""#, "1")),
        (SQUARE, [16, 16], 0, under(r#"offsetx="-40""#, "1")),
        (SQUARE, [16, 16], 0, under("", "5")),
        (SQUARE, [16, 16], -24, String::new()),
        (DIAMOND, [64, 32], 16, String::new()),
        (DIAMOND, [64, 64], -16, String::new()),
        (HEXAGON, [32, 32], 20, under(r#"offsetx="9""#, "1")),
    ] {
        let tiles = tileset(1, size, &format!(r#"<tileoffset x="0" y="{tile_offset}"/>"#));
        let level =
            map(layout, [4, 4], &[&tiles, &tileset(5, [32, 32], ""), &lowest, &ground([4, 4])]);
        for anchor in ANCHORS {
            let mut game = open(&level, (TiledNav::default(), anchor, at(3.3, -7.0, 0.0)));
            let ground = game.tilemap_of("Ground", 0);
            for tile in [UVec2::ZERO, uvec2(2, 3)] {
                game.assert_number(game.centre_on(ground, tile), tile);
            }
        }
    }
}

/// A map with one layer of this name.
fn part(layout: &str, tile_size: [u32; 2], name: &str, rows: &str) -> String {
    let floor = layer(1, &format!(r#"name="{name}""#), rows);
    map(layout, size_of_rows(rows).into(), &[&tileset(1, tile_size, ""), &floor])
}

#[test]
fn a_world_counts_from_its_bottom_left_whichever_maps_are_loaded() {
    let west = part(SQUARE, [16, 16], "West", "111 111 111 111");
    let east = part(SQUARE, [16, 16], "East", "11 11");
    for (anchor, [x, y]) in ANCHORS.into_iter().zip([[0, 0], [-160, 48], [320, -96], [7, 5]]) {
        let mut game = game();
        let maps = [(&*east, [x + 48, y, 32, 32]), (&*west, [x, y, 48, 64])];
        game.open_world(&maps, (TiledNav::default(), anchor));
        let (west, east) = (game.tilemap_of("West", 0), game.tilemap_of("East", 0));
        game.assert_number(game.centre_on(west, uvec2(1, 1)), uvec2(1, 1));
        game.assert_number(game.centre_on(east, uvec2(1, 0)), uvec2(4, 2));

        game.entity(game.get::<TiledMapReference>(west).0).despawn();
        game.entity(game.tilemap).remove::<NavGrid>();
        game.step();
        game.entity(game.tilemap).insert(NavGrid::default());
        game.step();
        game.assert_number(game.centre_on(east, uvec2(1, 0)), uvec2(4, 2));
    }
}

#[test]
fn a_world_of_diamonds_or_hexagons_counts_on_from_map_to_map() {
    for (layout, size, [x, y], [of_first, of_second]) in [
        (DIAMOND, [64, 32], [64, 32], [uvec2(0, 0), uvec2(2, 0)]),
        (DIAMOND, [64, 32], [-64, 32], [uvec2(0, 2), uvec2(0, 0)]),
        (HEXAGON, [32, 32], [-64, 0], [uvec2(2, 0), uvec2(0, 0)]),
        (HEXAGON, [32, 32], [0, 48], [uvec2(0, 2), uvec2(0, 0)]),
    ] {
        let [first, second] = ["First", "Second"].map(|name| part(layout, size, name, "11 11"));
        let mut game = game();
        game.open_world(
            &[(&first, [0, 0, 128, 64]), (&second, [x, y, 128, 64])],
            NavGrid::default(),
        );
        for (name, corner) in [("First", of_first), ("Second", of_second)] {
            let tilemap = game.tilemap_of(name, 0);
            game.assert_number(game.centre_on(tilemap, UVec2::ONE), corner + 1);
        }
    }
}

#[test]
fn maps_that_a_game_lays_out_itself_are_numbered_as_chunks() {
    let mut game = game();
    let grid = game.spawn(Vec2::ZERO, (TiledNav::default(), Visibility::default()));
    let chunk = part(SQUARE, [16, 16], "Ground", "11 11");
    game.open(&chunk, (ChildOf(grid), TilemapAnchor::Center, at(4.0, 2.0, 0.0)));
    game.assert_number(world(vec2(4.5, 1.5)), uvec2(5, 2));
}
