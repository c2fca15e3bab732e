use bevy_ecs_tiled::prelude::*;

use super::{tmx::*, *};

fn shapes() -> TiledNav {
    TiledNav::default().with_wall_shapes()
}

fn things() -> TiledNav {
    TiledNav::default().with_wall_layer("Things")
}

fn field(tiles: &str, placed: &str) -> String {
    map(SQUARE, [5, 4], &[&tileset(1, [16, 16], tiles), &ground([5, 4]), &objects(placed)])
}

#[test]
fn a_shape_blocks_its_tile_if_it_covers_or_touches_the_centre() {
    for (shape, cells) in [
        (r#"<object x="0" y="0" width="16" height="7"/>"#, "..."),
        (r#"<object x="0" y="0" width="8" height="8"/>"#, ".#."),
        (r#"<object x="0" y="8" rotation="270" template="half.tx"/>"#, ".#."),
        (r#"<object x="0" y="0" width="9" height="9"><ellipse/></object>"#, "..."),
        (r#"<object x="4" y="4" width="9" height="9"><ellipse/></object>"#, ".#."),
        (r#"<object x="0" y="0"><polygon points="0,0 16,0 0,15"/></object>"#, "..."),
        (r#"<object x="0" y="0"><polygon points="0,0 16,0 0,17"/></object>"#, ".#."),
        (r#"<object x="8" y="8"><point/></object>"#, "..."),
    ] {
        let mut game = game();
        game.write_file("half.tx", r#"<template><object width="8" height="16"/></template>"#);
        let parts = [tileset(1, [16, 16], &shaped(shape)), layer(1, "", "121")];
        game.open(&map(SQUARE, [3, 1], &[&parts.concat()]), shapes());
        game.assert_cells(Vec2::ZERO, cells);
    }
}

#[test]
fn a_tile_can_be_a_wall_for_having_a_shape_that_misses_its_centre() {
    let tiles = tileset(1, [16, 16], &shaped(r#"<object x="20" y="4" width="8" height="8"/>"#));
    let level = map(SQUARE, [3, 1], &[&tiles, &layer(1, "", "121")]);
    open(&level, shapes()).assert_cells(Vec2::ZERO, "..#");
    open(&level, TiledNav::default().with_shaped_tiles_as_walls()).assert_cells(Vec2::ZERO, ".#.");
}

#[test]
fn a_big_tile_blocks_the_cells_under_its_shapes_however_it_is_flipped() {
    // The tile is two cells wide and three tall, and the shape is in its top left cell.
    let big = tileset(1, [32, 48], &shaped(r#"<object x="2" y="2" width="12" height="12"/>"#));
    for (tile, cells) in [
        ('2', ".#.. .... ...."),
        ('h', "..#. .... ...."),
        ('v', ".... .... .#.."),
        ('d', ".... .#.. ...."),
    ] {
        let floor = layer(1, "", "5555 5555 5555");
        let parts = [
            &*big,
            &tileset(5, [16, 16], ""),
            &floor,
            &layer(2, "", &format!(".... .... .{tile}..")),
        ];
        open(&map(SQUARE, [4, 3], &parts), shapes()).assert_cells(Vec2::ZERO, cells);
    }
}

#[test]
fn only_shapes_of_the_given_name_or_class_block() {
    let tiles = r#"
        <tile id="1"><objectgroup><object type="wall" width="16" height="16"/></objectgroup></tile>
        <tile id="2"><objectgroup><object name="trap" width="16" height="16"/></objectgroup></tile>"#;
    let level = map(SQUARE, [3, 1], &[&tileset(1, [16, 16], tiles), &layer(1, "", "123")]);
    for (name, cells) in [("wall", ".#."), ("trap", "..#"), ("pit", "...")] {
        open(&level, TiledNav::default().with_wall_shapes_named(name))
            .assert_cells(Vec2::ZERO, cells);
    }
    assert_one_complaint(r#"no collision shape "pit". The level has: "trap", "wall""#);
}

#[test]
fn objects_block_the_centres_that_they_cover() {
    for (object, cells) in [
        (r#"x="16" y="0" width="48" height="16">"#, ".###. ..... ..... ....."),
        (r#"x="16" y="0" width="48" height="16" rotation="90">"#, "#.... #.... #.... ....."),
        (r#"x="4" y="4" width="40" height="40"><ellipse/>"#, ".#... ###.. .#... ....."),
        (r#"x="0" y="64"><polygon points="0,0 0,-40 40,0"/>"#, "..... ..... #.... ##..."),
        (r#"x="8" y="8"><polyline points="0,0 48,0 48,32"/>"#, "####. ...#. ...#. ....."),
        (r#"gid="1" x="16" y="48" width="32" height="16">"#, "..... ..... .##.. ....."),
        (r#"x="8" y="8"><point/>"#, "..... ..... ..... ....."),
        (r#"x="8" y="8">"#, "..... ..... ..... ....."),
    ] {
        let level = field("", &format!(r#"<object id="1" {object}</object>"#));
        open(&level, things()).assert_cells(Vec2::ZERO, cells);
        open(&level, (things(), TilemapAnchor::Center)).assert_cells(vec2(-2.0, -1.5), cells);
        assert_eq!(complaints(), [""; 0]);
    }
}

#[test]
fn a_tile_object_blocks_by_its_shapes_scaled_and_flipped() {
    let corners =
        shaped(r#"<object width="8" height="8"/><object x="8" y="8" width="8" height="8"/>"#);
    let flipped = 2u32 | 1 << 31;
    let placed = format!(
        r#"<object id="1" gid="2" x="0" y="32" width="32" height="32"/>
           <object id="2" gid="{flipped}" x="48" y="64" width="32" height="32"/>
           <object id="3" gid="1" x="0" y="64" width="16" height="16"/>"#
    );
    open(&field(&corners, &placed), shapes()).assert_cells(Vec2::ZERO, "#.... .#... ....# ...#.");
}

#[test]
fn an_object_with_the_property_blocks_until_it_moves_or_goes() {
    let placed = r#"<object id="1" x="0" y="0" width="16" height="16"/>
        <object id="2" x="16" y="0" width="16" height="16" type="Door"/>"#;
    let mut game =
        open(&field("", placed), TiledNav::default().with_wall_property("class", "Door"));
    game.assert_cells(vec2(0.0, 3.0), ".#...");
    let door = game.all::<NavBlocker>()[0];
    game.entity(door).get_mut::<Transform>().unwrap().translation.x += TILE;
    game.step();
    game.assert_cells(vec2(0.0, 3.0), "..#..");
    game.entity(door).despawn();
    game.step();
    game.assert_cells(vec2(0.0, 3.0), ".....");
}

fn cells_of(game: &mut Game) -> String {
    let ground = game.tilemap_of("Ground", 0);
    game.cells_on(ground)
}

#[test]
fn objects_block_the_cells_that_the_editor_shows_in_every_layout() {
    let iso = r#"orientation="isometric" tilewidth="32" tileheight="16""#;
    let hex = |axis, index, side| {
        format!(
            r#"orientation="hexagonal" tilewidth="32" tileheight="32" hexsidelength="{side}"
               staggeraxis="{axis}" staggerindex="{index}""#
        )
    };
    // Each case gives the centre of the cell in column 4 and row 1, in the editor.
    for (layout, x, y) in [
        (iso.into(), 72, 24),
        (hex("x", "odd", 16), 112, 48),
        (hex("x", "even", 16), 112, 64),
        (hex("y", "odd", 16), 160, 40),
        (hex("y", "even", 16), 144, 40),
        (hex("x", "odd", 24), 128, 48),
    ] {
        let dot = format!(r#"<object id="1" x="{}" y="{}" width="4" height="4"/>"#, x - 2, y - 2);
        let level =
            map(&layout, [6, 2], &[&tileset(1, [32, 32], ""), &ground([6, 2]), &objects(&dot)]);
        assert_eq!(cells_of(&mut open(&level, things())), "...... ....#.", "{layout}");
    }
}

#[test]
fn objects_on_an_infinite_map_keep_their_places() {
    let tiles = csv(&"1".repeat(256));
    let chunk = format!(
        r#"<layer id="1" width="4" height="4"><data encoding="csv">
           <chunk x="-16" y="-16" width="16" height="16">{tiles}</chunk></data></layer>"#
    );
    let wall = objects(r#"<object id="1" x="-240" y="-256" width="32" height="16"/>"#);
    let level = map(
        &format!(r#"{SQUARE} infinite="1""#),
        [4, 4],
        &[&tileset(1, [16, 16], ""), &chunk, &wall],
    );
    open(&level, (things(), TilemapAnchor::TopLeft)).assert_cells(vec2(0.5, -1.5), ".##. ....");
}

#[test]
fn a_tile_object_blocks_where_its_alignment_puts_it_in_the_editor() {
    let level = field("", r#"<object id="1" gid="1" x="16" y="16" width="16" height="16"/>"#);
    let level = level.replace("<tileset", r#"<tileset objectalignment="topleft""#);
    open(&level, things()).assert_cells(Vec2::ZERO, "..... .#... ..... .....");
}

#[test]
fn a_tile_that_is_drawn_at_the_size_of_the_grid_has_its_offset_and_shapes_scaled() {
    let whole = r#"<object width="32" height="32"/>"#;
    let left_edge = r#"<object width="12" height="32"/>"#;
    for (attributes, size, offset, shape, cells) in [
        ("", [32, 32], 12, whole, ".#.."),
        ("", [32, 32], -32, whole, "#..."),
        ("", [16, 32], 0, left_edge, ".#.."),
        (r#"fillmode="preserve-aspect-fit""#, [16, 32], 12, whole, "..#."),
    ] {
        let tiles = format!(r#"<tileoffset x="{offset}" y="0"/>{}"#, shaped(shape));
        let scaled = format!(r#"<tileset tilerendersize="grid" {attributes}"#);
        let parts = [
            tileset(1, size, &tiles).replace("<tileset", &scaled),
            tileset(5, [16, 16], ""),
            layer(1, "", "5555"),
            layer(2, "", ".2.."),
        ];
        open(&map(SQUARE, [4, 1], &[&parts.concat()]), shapes()).assert_cells(Vec2::ZERO, cells);
    }
}

#[test]
fn the_shapes_of_a_hexagon_rotate_with_it() {
    // The shape is on the centre of the next hexagon to the right.
    let tiles = tileset(1, [32, 32], &shaped(r#"<object x="42" y="10" width="12" height="12"/>"#));
    for (tile, cells) in
        [('2', "... ..# ... ..."), ('d', "... ... ..# ..."), ('r', "... ... .#. ...")]
    {
        let rock = layer(2, "", &format!("... .{tile}. ... ..."));
        let level = map(HEXAGON, [3, 4], &[&tiles, &ground([3, 4]), &rock]);
        assert_eq!(cells_of(&mut open(&level, shapes())), cells, "{tile}");
    }
}

#[test]
fn a_tile_blocks_the_adjoining_map_until_it_is_despawned() {
    let big = tileset(1, [32, 32], &shaped(r#"<object width="32" height="32"/>"#));
    let part = |rocks: &str| {
        map(SQUARE, [2, 2], &[&big, &tileset(5, [16, 16], ""), &layer(1, "", "55 55"), rocks])
    };
    for (rocks, rule, cells) in [
        (layer(2, r#"name="Rocks""#, ".2 .."), shapes(), ".... .##. .##. ...."),
        (
            layer(2, r#"name="Rocks" offsetx="16""#, ".2 .."),
            TiledNav::default().with_wall_layer("Rocks"),
            ".... .... ..#. ....",
        ),
    ] {
        let (mut game, plain) = (game(), part(""));
        let others = [[0, 0], [32, 0], [32, 32]].map(|[x, y]| (&*plain, [x, y, 32, 32]));
        game.open_world(&[&others[..], &[(&part(&rocks), [0, 32, 32, 32])]].concat(), rule);
        game.assert_cells(Vec2::splat(0.5), cells);
        let rocks = game.tilemap_of("Rocks", 0);
        let rock = game.get::<TileStorage>(rocks).get(&TilePos::new(1, 1)).unwrap();
        game.entity(rock).despawn();
        game.step();
        game.assert_cells(Vec2::splat(0.5), ".... .... .... ....");
    }
}

#[test]
fn a_tile_object_that_becomes_an_agent_is_not_blocked_by_its_own_shapes() {
    let (body, head) = (r#"<object width="16" height="16"/>"#, r#"<object width="9" height="9"/>"#);
    for outlines in [body.to_owned(), [body, head].concat()] {
        let placed = r#"<object id="1" gid="2" x="16" y="32" width="16" height="16"/>"#;
        let mut game = open(&field(&shaped(&outlines), placed), shapes());
        game.assert_cells(Vec2::ZERO, "..... .#... ..... .....");
        let npc = game.all::<TiledObject>()[0];
        game.entity(npc).insert(PathRequest::to_tile(uvec2(4, 0)));
        game.arrive(npc, vec2(4.0, 0.0), 2.0);
        game.assert_cells(Vec2::ZERO, "..... ..... ..... .....");
        assert_eq!(complaints(), [""; 0]);
    }
}

#[test]
fn the_shapes_of_an_isometric_tileset_lie_on_the_ground() {
    let footprint = r#"<object x="0" y="0" width="32" height="32"/>"#;
    let north_east = r#"<object x="4" y="-28" width="24" height="24"><ellipse/></object>"#;
    let object = objects(r#"<object id="1" gid="2" x="64" y="64" width="64" height="96"/>"#);
    let on_layer = |tile| layer(2, "", &format!("... .{tile}. ..."));
    for (height, shape, rock, cells) in [
        (64, footprint, on_layer('2'), "... .#. ..."),
        (96, footprint, on_layer('2'), "... .#. ..."),
        (32, r#"<object x="4" y="4" width="24" height="24"/>"#, on_layer('2'), "... .#. ..."),
        (64, north_east, on_layer('2'), ".#. ... ..."),
        (64, north_east, on_layer('h'), "... #.. ..."),
        (96, footprint, object, "... .#. ..."),
    ] {
        let tiles =
            format!(r#"<grid orientation="isometric" width="64" height="32"/>{}"#, shaped(shape));
        let level =
            map(DIAMOND, [3, 3], &[&tileset(1, [64, height], &tiles), &ground([3, 3]), &rock]);
        let rule = shapes().with_isometric_tileset("From 1", uvec2(64, 32));
        assert_eq!(cells_of(&mut open(&level, rule)), cells, "{height}, {shape}");
        assert_eq!(complaints(), [""; 0]);
    }
}
