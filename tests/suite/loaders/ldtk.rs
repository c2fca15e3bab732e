//! `rooms.ldtk` has two levels side by side. Besides `Ground` it has layers with a coarser grid
//! (`Zones`), a finer one (`Pebbles`), an offset (`Canopy`), and small, stacked tiles (`Crates`).

use bevy_ecs_ldtk::{app::LdtkEntity, prelude::*};

use super::*;

pub const ROOMS: &str = include_str!("../../levels/rooms.ldtk");
const WALLS: &str = "########## #..#.....# #....##... #....#####";
const CORNER: Vec2 = vec2(-5.5, 0.5);
const WEST: Vec2 = vec2(-4.5, 2.5);
const EAST: Vec2 = vec2(2.5, 2.5);

pub fn walls() -> LdtkNav {
    LdtkNav::default().with_walls("Ground", ["wall"])
}

fn open(bundle: impl Bundle) -> Game {
    open_after(|_| {}, bundle)
}

fn open_after(prepare: impl FnOnce(&mut App), bundle: impl Bundle) -> Game {
    open_project(ROOMS, prepare, bundle)
}

/// The game in the frame in which the levels are spawned.
pub fn open_project(project: &str, prepare: impl FnOnce(&mut App), bundle: impl Bundle) -> Game {
    let mut game = game_with(GbfsPathingPlugin, LdtkPlugin);
    game.app.insert_resource(LevelSelection::index(0)).insert_resource(LdtkSettings {
        level_spawn_behavior: LevelSpawnBehavior::UseWorldTranslation {
            load_level_neighbors: true,
        },
        ..default()
    });
    prepare(&mut game.app);
    game.write_file("rooms.ldtk", project);
    let project =
        LdtkWorldBundle { ldtk_handle: game.assets().load("rooms.ldtk").into(), ..default() };
    game.tilemap = game.app.world_mut().spawn((project, bundle)).id();
    game.await_level();
    game
}

#[test]
fn an_agent_walks_from_one_level_into_the_next_over_cells_with_no_value() {
    let mut game = open((NavGrid::default(), walls()));
    game.assert_cells(CORNER, WALLS);
    game.assert_cells(CORNER + 4.0 * Vec2::Y, "##########");
    let agent = game.send(WEST, EAST, default());
    game.arrive(agent, EAST, 5.0);
    assert_eq!(complaints(), [""; 0]);
}

#[test]
fn each_rule_replaces_the_last() {
    let nav = LdtkNav::default;
    let mut game = open(walls());
    for (rule, cells) in [
        (nav().with_walls("Ground", [2, 3]), ".......... .......... ..##.....# .........."),
        (nav().with_wall_layer("Ground"), "########## #..#.....# #.##.##..# #....#####"),
        (nav().with_walls("Ground", [0]), ".......... .##.#####. .#..#..##. .####....."),
        (nav().with_wall_layer("Crates"), ".......... .#........ .......... ....#....."),
        (nav().with_walls("Zones", ["pit"]), ".......... .......... ..##...... ..##......"),
        (walls().with_wall_layer("Zones"), "########## #..#.....# #.##.##... #.##.#####"),
        (walls(), WALLS),
    ] {
        game.entity(game.tilemap).insert(rule);
        game.step();
        game.assert_cells(CORNER, cells);
        assert_eq!(complaints(), [""; 0]);
    }
}

#[test]
fn costs_and_terrains_send_an_agent_round() {
    for (rule, goes_round) in [
        (walls(), false),
        (walls().with_cost("Ground", "mud", 20.0), true),
        (walls().with_terrain("Ground", 2, "bog"), true),
    ] {
        let mut game = open(rule.clone());
        let agent = game.send(vec2(-4.5, 1.5), vec2(-1.5, 1.5), default());
        let trail = game.arrive(agent, vec2(-1.5, 1.5), 5.0);
        assert_eq!(trail.iter().any(|at| at.y < 1.1), goes_round, "{rule:?}");
    }
}

#[derive(Bundle, Default)]
pub struct Registered<C: Component>(C);

impl<C: Component + Default> LdtkIntCell for Registered<C> {
    fn bundle_int_cell(_: IntGridCell, _: &LayerInstance) -> Self {
        default()
    }
}

impl LdtkEntity for Registered<Worldly> {
    fn bundle_entity(
        entity: &EntityInstance,
        _: &LayerInstance,
        _: Option<&Handle<Image>>,
        _: Option<&TilesetDefinition>,
        _: &AssetServer,
        _: &mut Assets<TextureAtlasLayout>,
    ) -> Self {
        Self(Worldly::from_entity_info(entity))
    }
}

#[test]
fn a_registered_bundle_hides_no_value_and_may_itself_be_the_wall() {
    let register = |app: &mut App| _ = app.register_ldtk_int_cell::<Registered<Name>>(1);
    open_after(register, walls()).assert_cells(CORNER, WALLS);
    let register = |app: &mut App| {
        _ = app.register_ldtk_int_cell_for_layer::<Registered<NavWall>>("Ground", 1)
    };
    open_after(register, NavGrid::default()).assert_cells(CORNER, WALLS);
}

#[test]
fn a_layer_that_is_not_spawned_still_has_its_walls() {
    let exclude = |app: &mut App| {
        let mut settings = app.world_mut().resource_mut::<LdtkSettings>();
        settings.exclusions.layer_identifiers.push("Ground".into());
    };
    open_after(exclude, walls()).assert_cells(CORNER, WALLS);
}

#[test]
fn a_door_blocks_all_of_its_cells_until_it_is_opened() {
    let mut game = open(walls().with_wall_entities("Door"));
    game.assert_cells(CORNER, "########## #..#...#.# #....###.. #....#####");
    let agent = game.send(WEST, EAST, default());
    game.run_until(5.0, |game| matches!(game.status(agent), PathStatus::Blocked(_)));
    let door = game.all::<EntityInstance>()[0];
    game.entity(door).remove::<NavBlocker>();
    game.arrive(agent, EAST, 5.0);
}

#[test]
fn a_worldly_door_blocks_after_its_level_has_respawned() {
    let register = |app: &mut App| _ = app.register_ldtk_entity::<Registered<Worldly>>("Door");
    let mut game = open_after(register, walls().with_wall_entities("Door"));
    for level in game.all::<LevelIid>() {
        game.entity(level).insert(Respawn);
    }
    game.run(0.1);
    game.assert_cells(CORNER, "########## #..#...#.# #....###.. #....#####");
}

#[test]
fn a_worldly_door_blocks_the_grid_of_its_level_and_stays_open_once_it_is_opened() {
    let register = |app: &mut App| _ = app.register_ldtk_entity::<Registered<Worldly>>("Door");
    let mut game = open_after(register, walls().with_wall_entities("Door"));
    for level in game.all::<LevelIid>() {
        game.entity(level).insert(NavGrid::default());
    }
    game.run(0.1);
    game.assert_cells(CORNER, "########## #..#...#.# #....###.. #....#####");
    let door = game.all::<Worldly>()[0];
    game.entity(door).remove::<NavBlocker>();
    for level in game.all::<LevelIid>() {
        game.entity(level).insert(Respawn);
    }
    game.run(0.1);
    game.assert_cells(CORNER, WALLS);
}

#[test]
fn an_agent_carries_on_through_respawns_that_never_lack_walls() {
    let mut game = open(walls());
    let agent = game.send(WEST, EAST, default());
    let (mut frames, mut last) = (0.., WEST);
    game.run_until(10.0, |game| {
        let at = game.position(agent);
        assert_near(at, std::mem::replace(&mut last, at), 0.1);
        game.assert_cells(CORNER + 3.0 * Vec2::Y, "##########");
        match frames.next().unwrap() % 40 {
            5 => {
                let west = game
                    .all::<LevelIid>()
                    .into_iter()
                    .find(|&it| game.get::<Name>(it).as_str() == "West");
                game.entity(west.unwrap()).insert(Respawn);
            }
            10 => _ = game.entity(game.tilemap).insert(Respawn),
            30 => game
                .all::<LevelIid>()
                .into_iter()
                .for_each(|it| _ = game.entity(it).insert(Respawn)),
            _ => {}
        }
        game.status(agent) == PathStatus::Arrived
    });
    assert_eq!(game.heard(agent), [Heard::Arrived]);
}

#[test]
fn a_changed_file_changes_the_walls() {
    let mut game = open(walls());
    game.write_file("rooms.ldtk", &ROOMS.replace("[1,1,1,1,0,0,0,1,", "[1,1,1,1,0,1,0,1,"));
    game.assets().reload("rooms.ldtk");
    game.run_until(60.0, |game| {
        game.picture(uvec2(3, 1), |at| world(vec2(0.5, 2.5) + at)) == ".#."
    });
}

#[test]
fn a_rule_that_does_not_fit_gets_one_error_with_what_the_project_has_and_the_rest_holds() {
    for (rule, words) in [
        (walls().with_walls("Walls", [1, 2]), r#"layer "Walls". The level has: "Ground", "Zones""#),
        (walls().with_walls("Ground", [7]), r#""7". The level has: "1 (wall)", "2 (mud)", "3""#),
        (walls().with_wall_entities("Gate"), r#"no entity "Gate". The level has: "Door""#),
        (walls().with_cost("Ground", 2, f32::NAN), "cost NaN"),
    ] {
        let mut game = open(rule);
        game.entity(game.tilemap).insert(Respawn);
        game.run(0.1);
        assert_one_complaint(words);
        game.assert_cells(CORNER, WALLS);
    }
}

#[test]
fn a_level_may_have_a_grid_of_its_own_under_the_rule_of_its_project() {
    let mut game = open(walls());
    for level in game.all::<LevelIid>() {
        game.entity(level).insert(NavGrid::default());
    }
    let agent = game.send(WEST, EAST, default());
    game.run_until(5.0, |game| matches!(game.status(agent), PathStatus::Blocked(_)));
    game.assert_cells(CORNER, WALLS);
}

#[test]
fn a_coarse_layer_in_the_rule_does_not_hide_the_walls_of_a_finer_one() {
    let rule = LdtkNav::default().with_wall_layer("Crates").with_cost("Zones", "pit", 3.0);
    open(rule).assert_cells(CORNER, ".......... .#........ .......... ....#.....");
}

#[test]
fn a_registered_wall_counts_on_a_layer_that_is_drawn_with_smaller_tiles() {
    let project = ROOMS.replace(
        r#""__gridSize":16,"__opacity":1,"__pxTotalOffsetX":0,"__pxTotalOffsetY":0,"__tilesetDefUid":null"#,
        r#""__gridSize":16,"__opacity":1,"__pxTotalOffsetX":0,"__pxTotalOffsetY":0,"__tilesetDefUid":11"#,
    );
    let register = |app: &mut App| {
        _ = app.register_ldtk_int_cell_for_layer::<Registered<NavWall>>("Ground", 1)
    };
    open_project(&project, register, NavGrid::default()).assert_cells(CORNER, WALLS);
}

#[test]
fn a_wall_that_the_game_puts_on_a_tile_of_any_layer_counts() {
    for (layer, cells) in [
        ("Zones", "########## #..#.....# #.##.##... #.##.#####"),
        ("Crates", "########## ##.#.....# #....##... #...######"),
        ("Pebbles", "########## ##.#.....# #....##... #....#####"),
    ] {
        let mut game = open(walls());
        for tile in game.all::<TileVisible>() {
            if game.get::<LayerMetadata>(game.get::<TilemapId>(tile).0).identifier == layer {
                game.entity(tile).insert(NavWall);
            }
        }
        game.step();
        game.assert_cells(CORNER, cells);
    }
}

#[test]
fn a_level_with_nothing_spawned_has_its_floor_walls_and_doors() {
    let all = ["Things", "Canopy", "Pebbles", "Crates", "Zones", "Ground"];
    for excluded in [&all[..1], &all] {
        let exclude = |app: &mut App| {
            let mut settings = app.world_mut().resource_mut::<LdtkSettings>();
            settings.exclusions.layer_identifiers.extend(excluded.iter().map(|&name| name.into()));
            settings.level_background = LevelBackground::Nonexistent;
        };
        open_after(exclude, walls().with_wall_entities("Door"))
            .assert_cells(CORNER, "########## #..#...#.# #....###.. #....#####");
    }
}
