use bevy_ecs_tiled::prelude::*;

use super::{tmx::*, *};

/// Tile 2 is solid, tile 3 is mud, and tile 4 is water.
const PROPERTIES: &str = r#"
    <tile id="0"><properties><property name="solid" type="bool" value="false"/></properties></tile>
    <tile id="1" type="Rock"><properties><property name="solid" type="bool" value="true"/></properties></tile>
    <tile id="2"><properties><property name="Biome" type="class" propertytype="Biome">
        <properties><property name="move_cost" type="int" value="20"/></properties>
    </property></properties></tile>
    <tile id="3"><properties><property name="kind" value="water"/></properties></tile>"#;

fn yard(walls: &str) -> String {
    let walls = layer(2, r#"name="Walls""#, walls);
    map(SQUARE, [4, 3], &[&tileset(1, [16, 16], PROPERTIES), &ground([4, 3]), &walls])
}

fn walls() -> TiledNav {
    TiledNav::default().with_wall_layer("Walls")
}

#[test]
fn a_wall_layer_blocks_from_the_frame_in_which_it_is_spawned() {
    let mut game = game();
    let agent = game.send(vec2(0.0, 2.0), vec2(3.0, 2.0), default());
    game.open(&yard(".1.. .1.. ...."), walls());
    game.assert_cells(Vec2::ZERO, ".#.. .#.. ....");
    let trail = game.arrive(agent, vec2(3.0, 2.0), 5.0);
    assert!(trail.iter().any(|at| at.y < 0.5));
    assert_eq!(complaints(), [""; 0]);
}

#[test]
fn the_first_fixed_step_after_a_map_is_spawned_has_its_walls() {
    let mut game = game_with(GbfsPathingPlugin::in_schedule(FixedUpdate), TiledPlugin::default());
    game.open(&yard(".1.. .1.. ...."), walls());
    game.assert_cells(Vec2::ZERO, ".#.. .#.. ....");
}

#[test]
fn a_property_a_member_of_a_class_or_a_class_makes_walls() {
    let nav = TiledNav::default;
    for (rule, cells) in [
        (nav().with_wall_property("solid", true), ".#.. .... ...."),
        (nav().with_wall_property("class", "Rock"), ".#.. .... ...."),
        (nav().with_wall_property("Biome.move_cost", 20), "..#. .... ...."),
        (nav().with_wall_property("kind", "water"), "...# .... ...."),
    ] {
        open(&yard("1234 .... ...."), rule).assert_cells(Vec2::ZERO, cells);
    }
}

#[test]
fn costs_and_terrains_send_an_agent_round() {
    let nav = TiledNav::default;
    for (rule, goes_round) in [
        (nav(), false),
        (nav().with_cost_property("Biome.move_cost"), true),
        (nav().with_cost_layer("Walls", 20.0), true),
        (nav().with_terrain_property("kind"), true),
        (nav().with_terrain_layer("Walls", "water"), true),
    ] {
        let mut game = open(&yard(".34. .34. ...."), rule.clone());
        let agent = game.send(vec2(0.0, 2.0), vec2(3.0, 2.0), default());
        let trail = game.arrive(agent, vec2(3.0, 2.0), 5.0);
        assert_eq!(trail.iter().any(|at| at.y < 0.6), goes_round, "{rule:?}");
    }
}

#[test]
fn groups_bridges_and_scenery_count_as_they_are_named() {
    let river = format!(r#"<group id="7" name="Wet">{}</group>"#, layer(2, r#"name="A""#, ".11.."));
    let parts = [
        tileset(1, [16, 16], ""),
        layer(1, r#"name="Ground""#, "111.."),
        river,
        layer(3, r#"name="Bridge""#, "..1.."),
        layer(4, r#"name="Roof""#, "...1."),
        layer(5, r#"name="Clouds" parallaxx="0.5" offsetx="5""#, "....1"),
    ];
    let rule = TiledNav::default().with_wall_layer("Wet").with_bridge_layer("Bridge");
    let mut game = open(&map(SQUARE, [5, 1], &[&parts.concat()]), rule.without_layer("Roof"));
    game.assert_cells(Vec2::ZERO, ".#.##");
    assert_eq!(complaints(), [""; 0]);
}

#[test]
fn tall_tiles_and_offset_layers_block_the_cells_that_the_editor_shows_with_any_anchor() {
    let parts = [
        tileset(1, [16, 16], ""),
        tileset(5, [32, 48], r#"<tileoffset x="-8" y="3"/>"#),
        ground([4, 3]),
        layer(2, r#"name="Walls""#, "...1 .5.. ...."),
        layer(3, r#"name="Walls" offsetx="14" offsety="17""#, ".... ..1. ...."),
        layer(4, r#"name="Tufts" offsetx="8" offsety="-8""#, "1... 5... ...."),
    ];
    for (anchor, corner) in [
        (TilemapAnchor::None, Vec2::ZERO),
        (TilemapAnchor::BottomLeft, vec2(0.5, 0.5)),
        (TilemapAnchor::TopRight, vec2(-3.5, -2.5)),
        (TilemapAnchor::Center, vec2(-1.5, -1.0)),
    ] {
        let mut game = open(&map(SQUARE, [4, 3], &[&parts.concat()]), (walls(), anchor));
        game.assert_cells(corner - 1.0, "###### #...## #.#..# #...## ######");
        assert_eq!(complaints(), [""; 0]);

        for tile in game.all::<TiledTile>() {
            if game.get::<TiledTilesetId>(tile).0 == 1 {
                game.entity(tile).despawn();
            }
        }
        game.step();
        game.assert_cells(corner, "...# .... ...#");
    }
}

#[test]
fn a_map_of_walls_alone_needs_its_empty_cells_to_be_floor() {
    let maze =
        map(SQUARE, [3, 1], &[&tileset(1, [16, 16], ""), &layer(1, r#"name="Walls""#, ".1.")]);
    let mut game = open(&maze, walls());
    assert_one_complaint("with_empty_floor");
    game.entity(game.tilemap).insert(NavGrid::default().with_empty_floor());
    game.step();
    game.assert_cells(Vec2::ZERO, ".#.#");
    assert_eq!(complaints(), [""; 0]);
}

#[test]
fn another_rule_takes_back_only_what_the_first_added() {
    let mut game = open(&yard("13.. .... ...."), NavGrid::default());
    game.assert_cells(Vec2::ZERO, ".... .... ....");
    let own = game.all::<TiledTileId>().into_iter().find(|&it| game.get::<TiledTileId>(it).0 == 2);
    game.entity(own.unwrap()).insert(NavWall);

    game.entity(game.tilemap).insert(walls());
    game.step();
    game.assert_cells(Vec2::ZERO, "##.. .... ....");
    game.entity(game.tilemap).remove::<TiledNav>();
    game.step();
    game.assert_cells(Vec2::ZERO, ".#.. .... ....");
}

#[test]
fn an_agent_carries_on_through_respawns_that_never_lack_walls() {
    let mut game = open(&yard(".1.. .1.. ...."), walls());
    let agent = game.send(vec2(0.0, 2.0), vec2(3.0, 2.0), default());
    let mut frames = 0..;
    game.run_until(5.0, |game| {
        game.assert_cells(Vec2::ZERO, ".#.. .#.. ....");
        if frames.next().unwrap() % 10 == 0 {
            game.entity(game.tilemap).insert(RespawnTiledMap);
        }
        game.status(agent) == PathStatus::Arrived
    });
    assert_eq!(game.heard(agent), [Heard::Arrived]);
}

#[test]
fn a_changed_file_opens_a_way() {
    let mut game = open(&yard(".1.. .1.. .1.."), walls());
    let agent = game.send(vec2(0.0, 2.0), vec2(3.0, 2.0), default());
    game.run_until(5.0, |game| matches!(game.status(agent), PathStatus::Blocked(_)));
    game.write_file("map.tmx", &yard(".1.. .... .1.."));
    game.assets().reload("map.tmx");
    game.arrive(agent, vec2(3.0, 2.0), 60.0);
    game.assert_cells(Vec2::ZERO, ".#.. .... .#..");
}

#[test]
fn the_old_map_is_never_open_while_the_next_loads_with_its_own_rule() {
    let mut game = open(&yard("1... .... ...."), walls());
    game.write_file("next.tmx", &yard("2... ...2 ...."));
    let next = TiledMap(game.assets().load("next.tmx"));
    game.entity(game.tilemap).insert((next, TiledNav::default().with_wall_property("solid", true)));
    game.run_until(60.0, |game| {
        game.assert_cells(vec2(0.0, 2.0), "#");
        game.picture(uvec2(4, 1), |at| world(at + Vec2::Y)) == "...#"
    });
}

#[test]
fn the_maps_of_a_world_join_and_need_not_all_have_the_layer() {
    let mut game = game();
    let east = map(SQUARE, [4, 3], &[&tileset(1, [16, 16], ""), &ground([4, 3])]);
    game.open_world(
        &[(&yard("...1 ...1 ...."), [-64, 0, 64, 48]), (&east, [0, 0, 64, 48])],
        walls(),
    );
    game.assert_cells(vec2(-3.5, 0.5), "...#....# ...#....# ........#");
    let agent = game.send(vec2(-3.5, 2.5), vec2(3.5, 2.5), default());
    game.arrive(agent, vec2(3.5, 2.5), 5.0);
    assert_eq!(complaints(), [""; 0]);
}

#[test]
fn a_rule_that_does_not_fit_gets_one_error_with_what_the_map_has_and_the_rest_holds() {
    for (rule, words) in [
        (walls().with_wall_layer("walls"), r#"no layer "walls". The level has: "Ground", "Walls""#),
        (
            walls().with_cost_property("move_cost"),
            r#""move_cost". The level has: "Biome.move_cost", "class", "kind", "solid""#,
        ),
        (walls().with_wall_property("solid", 1), r#"value "1". The level has: "false", "true""#),
        (walls().with_wall_shapes(), "no tile has a collision shape"),
        (
            walls().with_isometric_tileset("Rocks", UVec2::ONE),
            r#"no tileset "Rocks". The level has: "From 1""#,
        ),
        (walls().with_cost_property("kind"), r#""water" of "kind" is not a number"#),
        (walls().with_cost_layer("Ground", 0.0), r#"cost 0 of "Ground" is not from"#),
    ] {
        let mut game = open(&yard("44.. .... ...."), rule);
        game.entity(game.tilemap).insert(RespawnTiledMap);
        game.run(0.1);
        assert_one_complaint(words);
        game.assert_cells(Vec2::ZERO, "##.. .... ....");
    }
}

#[test]
fn a_wall_that_the_game_has_put_on_a_tile_off_the_grid_counts() {
    let parts = [tileset(1, [16, 16], ""), tileset(5, [16, 48], ""), layer(1, "", "155")];
    let mut game = open(&map(SQUARE, [3, 1], &[&parts.concat()]), TilemapAnchor::BottomLeft);
    let tall = game.all::<TiledTile>().into_iter().find(|&it| game.get::<TilePos>(it).x == 1);
    game.entity(tall.unwrap()).insert(NavWall);
    game.entity(game.tilemap).insert(NavGrid::default());
    game.step();
    game.assert_cells(vec2(0.5, 0.5), "### .#.");
}

#[test]
fn a_map_of_objects_alone_is_walked_over_its_whole_size() {
    let wall = objects(r#"<object id="1" x="16" y="0" width="16" height="16"/>"#);
    let rule = TiledNav::default().with_wall_layer("Things");
    let mut game =
        open(&map(SQUARE, [3, 2], &[&wall]), (rule, NavGrid::default().with_empty_floor()));
    game.assert_cells(Vec2::ZERO, ".#.# ...#");
    assert_eq!(complaints(), [""; 0]);
}

#[test]
fn layers_with_no_id_get_an_error_that_says_so() {
    let layers = ["Ground", "Walls"]
        .map(|name| layer(0, &format!(r#"name="{name}""#), "11").replace(r#"id="0""#, ""));
    open(&map(SQUARE, [2, 1], &[&tileset(1, [16, 16], ""), &layers.concat()]), NavGrid::default());
    assert_one_complaint("layers with no id");
}

#[test]
fn a_property_with_an_empty_value_or_of_any_type_makes_walls() {
    for (attributes, value) in [
        (r#"value="""#, ""),
        ("", ""),
        (r#"type="file" value="""#, ""),
        (r#"type="object" value="0""#, "0"),
        (r##"type="color" value="#ff00a0ff""##, "#ff00a0ff"),
    ] {
        let solid = format!(r#"<properties><property name="solid" {attributes}/></properties>"#);
        let parts = [
            tileset(1, [16, 16], &format!(r#"<tile id="1">{solid}</tile>"#)),
            layer(1, "", "1211"),
            objects(&format!(r#"<object id="1" x="48" width="16" height="16">{solid}</object>"#)),
        ];
        let rule = TiledNav::default().with_wall_property("solid", value);
        open(&map(SQUARE, [4, 1], &[&parts.concat()]), rule).assert_cells(Vec2::ZERO, ".#.#");
        assert_eq!(complaints(), [""; 0]);
    }
}

#[test]
fn a_hexagon_that_is_rotated_by_120_degrees_counts_as_its_tile() {
    let (tiles, floor) =
        (tileset(1, [32, 32], PROPERTIES), layer(1, r#"name="Ground""#, "1q1 1r1"));
    for more in [String::new(), tileset(5, [32, 32], "")] {
        let level = map(HEXAGON, [3, 2], &[&tiles, &more, &floor]);
        let mut game = open(&level, TiledNav::default().with_wall_property("solid", true));
        let ground = game.tilemap_of("Ground", 0);
        assert_eq!(game.cells_on(ground), "... .#.");
        if more.is_empty() {
            assert_eq!(complaints(), [""; 0]);
        } else {
            assert_one_complaint("rotated by 120 degrees");
        }
    }
}

#[test]
fn tiles_from_images_of_mixed_sizes_count_though_the_loader_spawns_none() {
    let mixed = r#"<tileset firstgid="5" name="Mixed" tilewidth="16" tileheight="32"
        tilecount="2" columns="0">
        <tile id="0"><image source="tiles.png" width="16" height="16"/></tile>
        <tile id="1"><image source="tiles.png" width="16" height="32"/></tile></tileset>"#;
    let rocks = layer(2, r#"name="Walls""#, "5.6");
    let level = map(SQUARE, [3, 1], &[&tileset(1, [16, 16], ""), mixed, &ground([3, 1]), &rocks]);
    open(&level, walls()).assert_cells(Vec2::ZERO, "#.#");
}

#[test]
fn a_bridge_opens_the_objects_under_it_and_no_others() {
    let river = objects(r#"<object id="1" x="16" width="48" height="16"/>"#);
    let gate = r#"<objectgroup id="8" name="Gate">
        <object id="2" x="48" width="16" height="16"/></objectgroup>"#;
    let bridge = layer(2, r#"name="Bridge""#, "..111");
    let level =
        map(SQUARE, [5, 1], &[&tileset(1, [16, 16], ""), &ground([5, 1]), &river, &bridge, gate]);
    let rule = TiledNav::default().with_wall_layer("Things").with_wall_layer("Gate");
    for z_step in [100.0, 0.0] {
        let mut game =
            open(&level, (rule.clone().with_bridge_layer("Bridge"), TiledMapLayerZOffset(z_step)));
        game.assert_cells(Vec2::ZERO, ".#.#.");
        game.app.world_mut().spawn((Transform::from_xyz(64.0, 0.0, -999.0), NavBlocker::default()));
        game.step();
        game.assert_cells(Vec2::ZERO, ".#.##");
        let bridge = game.tilemap_of("Bridge", 0);
        game.entity(bridge).despawn();
        game.step();
        game.assert_cells(Vec2::ZERO, ".####");
    }
}

#[test]
fn one_tile_on_another_layer_does_not_take_the_place_of_the_ground() {
    for (of_ground, of_rug) in [(0, -32), (0, 32), (0, -16), (32, 0), (-64, 0)] {
        for anchor in [TilemapAnchor::None, TilemapAnchor::BottomLeft] {
            let parts = [
                tileset(1, [64, 64], ""),
                tileset(5, [64, 32], ""),
                layer(1, &format!(r#"name="Ground" offsety="{of_ground}""#), "111 111 111"),
                layer(2, &format!(r#"name="Rug" offsety="{of_rug}""#), "... .5. ..."),
            ];
            let level = map(DIAMOND, [3, 3], &[&parts.concat()]);
            let mut game = open(&level, (TiledNav::default(), anchor));
            let ground = game.tilemap_of("Ground", 0);
            assert_eq!(game.cells_on(ground), "... ... ...", "{of_ground}, {of_rug}");
            game.assert_number(game.centre_on(ground, uvec2(2, 1)), uvec2(2, 1));
        }
    }
}
