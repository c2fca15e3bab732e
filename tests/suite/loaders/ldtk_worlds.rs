//! How the levels of an LDtk world are numbered, and kept apart by their depths.

use bevy_ecs_ldtk::prelude::*;

use super::{
    ldtk::{ROOMS, Registered, open_project, walls},
    *,
};

/// A name, the top left corner in the editor's cells, a depth, and rows in which `#` is a wall and
/// `D` is a door.
type Room = (&'static str, [i32; 2], i32, &'static str);

/// The hall and the yard adjoin. So do the loft and the attic, which are over them.
const HOUSE: [Room; 4] = [
    ("Hall", [0, -3], 0, ".#.. .#.. ...."),
    ("Yard", [4, -3], 0, ".. .. .."),
    ("Loft", [0, -3], 1, "... ..# ..#"),
    ("Attic", [3, -3], 1, ".... .... .D.."),
];
const GROUND_FLOOR: &str = ".#.... .#.... ......";
const UPPER_FLOOR: &str = "...... ..#... ..#...";
const CORNER: Vec2 = Vec2::splat(0.5);

/// A project with the definitions of `rooms.ldtk`, in which all levels are neighbours.
fn project(rooms: &[Room]) -> String {
    let neighbours = rooms.iter().map(|room| format!(r#"{{"levelIid":"{}","dir":"o"}}"#, room.0));
    let neighbours = Vec::from_iter(neighbours).join(",");
    let levels = Vec::from_iter(rooms.iter().map(|room| level(room, &neighbours))).join(",");
    let definitions = ROOMS.split_once(r#""levels":["#).unwrap().0;
    format!(r#"{definitions}"levels":[{levels}],"worlds":[],"dummyWorldIid":"World"}}"#)
}

fn level(&(name, corner, depth, rows): &Room, neighbours: &str) -> String {
    let (size, cells) = (size_of_rows(rows), rows.replace(' ', ""));
    let layer = |identifier, kind, uid, values: &str, entities: &str| {
        format!(
            r#"{{"__identifier":"{identifier}","__type":"{kind}","__cWid":{},"__cHei":{},
            "__gridSize":16,"__opacity":1,"__pxTotalOffsetX":0,"__pxTotalOffsetY":0,
            "iid":"{name}{identifier}","levelId":0,"layerDefUid":{uid},"pxOffsetX":0,"pxOffsetY":0,
            "visible":true,"optionalRules":[],"seed":1,"autoLayerTiles":[],"gridTiles":[],
            "intGridCsv":[{values}],"entityInstances":[{entities}]}}"#,
            size.x, size.y
        )
    };
    let door = cells.find('D').map_or(String::new(), |index| {
        let UVec2 { x, y } = 16 * uvec2(index as u32 % size.x, index as u32 / size.x);
        format!(
            r##"{{"__identifier":"Door","__grid":[0,0],"__pivot":[0,0],"__tags":[],"defUid":20,
            "__smartColor":"#000000","iid":"{name}Door","width":16,"height":16,"px":[{x},{y}],
            "fieldInstances":[]}}"##
        )
    });
    let values = Vec::from_iter(cells.chars().map(|cell| if cell == '#' { "1" } else { "0" }));
    let things = layer("Things", "Entities", 1, "", &door);
    let ground = layer("Ground", "IntGrid", 6, &values.join(","), "");
    let ([x, y], UVec2 { x: width, y: height }) = (corner.map(|cells| 16 * cells), 16 * size);
    format!(
        r##"{{"identifier":"{name}","iid":"{name}","uid":0,"worldX":{x},"worldY":{y},
        "worldDepth":{depth},"pxWid":{width},"pxHei":{height},"__bgColor":"#000000",
        "__smartColor":"#000000","bgColor":null,"useAutoIdentifier":false,"bgPivotX":0,"bgPivotY":0,
        "fieldInstances":[],"layerInstances":[{things},{ground}],"__neighbours":[{neighbours}]}}"##
    )
}

fn house() -> Game {
    open_project(&project(&HOUSE), |_| {}, walls())
}

fn spawning(behavior: LevelSpawnBehavior) -> impl FnOnce(&mut App) {
    move |app| app.world_mut().resource_mut::<LdtkSettings>().level_spawn_behavior = behavior
}

const ONE_AT_A_TIME: LevelSpawnBehavior =
    LevelSpawnBehavior::UseWorldTranslation { load_level_neighbors: false };

impl Game {
    fn select(&mut self, level: &str) {
        self.app.insert_resource(LevelSelection::iid(level));
        self.run(0.1);
    }

    fn level_named(&mut self, name: &str) -> Entity {
        let levels = self.all::<LevelIid>();
        levels.into_iter().find(|&level| self.get::<LevelIid>(level).as_str() == name).unwrap()
    }

    /// The cells of the house, as `NavQuery::on` has them for `entity`.
    fn floor_of(&mut self, entity: Entity) -> String {
        let draw = move |nav: NavQuery| {
            let is_free = |x, y| nav.on(entity).is_free(world(CORNER + uvec2(x, y).as_vec2()));
            let row = |y| String::from_iter((0..6).map(|x| if is_free(x, y) { '.' } else { '#' }));
            [2, 1, 0].map(row).join(" ")
        };
        self.app.world_mut().run_system_once(draw).unwrap()
    }
}

#[test]
fn a_world_counts_from_its_bottom_left_whichever_levels_are_loaded() {
    for [x, y] in [[0, 0], [-9, -20], [5, 3]] {
        let rooms = [
            ("North", [x + 2, y], 0, "... ..."),
            ("West", [x, y + 2], 0, "... ..."),
            ("Cellar", [x + 1, y + 3], -1, ".. .."),
        ];
        let centre = |tile: UVec2| world(ivec2(x, -y - 5).as_vec2() + tile.as_vec2() + 0.5);
        let mut game = open_project(&project(&rooms), spawning(ONE_AT_A_TIME), walls());
        for (level, tile) in
            [("North", uvec2(4, 4)), ("West", uvec2(0, 1)), ("Cellar", uvec2(1, 0))]
        {
            game.select(level);
            game.assert_number(centre(tile), tile);
        }
    }
}

#[test]
fn paths_and_ranges_have_tiles_in_a_world_below_the_origin() {
    let mut game = open_project(&project(&[("Hall", [0, 0], 0, "... ...")]), |_| {}, walls());
    game.run(0.1);
    let ask = |nav: NavQuery| {
        let (start, goal) = (TilePos::new(0, 0), TilePos::new(2, 1));
        assert_eq!(nav.find_path(start, goal, default()).unwrap().tiles(), [start, goal]);
        assert_eq!(nav.movement_range(start, 9.0, default()).unwrap().tiles().count(), 6);
    };
    game.app.world_mut().run_system_once(ask).unwrap();
}

#[test]
fn a_level_that_is_not_placed_in_a_world_has_its_own_numbers() {
    let rooms = [("Small", [0, 0], 0, ".. .."), ("Tall", [0, 0], 0, ". . . .")];
    let at_origin = spawning(LevelSpawnBehavior::UseZeroTranslation);
    open_project(&project(&rooms), at_origin, walls()).assert_number(world(CORNER), UVec2::ZERO);

    let linear = project(&rooms).replace(r#""Free""#, r#""LinearHorizontal""#);
    let mut game = open_project(&linear, spawning(ONE_AT_A_TIME), walls());
    game.assert_number(world(vec2(0.5, -1.5)), UVec2::ZERO);

    let mut game = open_project(&project(&rooms), spawning(ONE_AT_A_TIME), walls());
    let level = game.level_named("Small");
    game.entity(level).insert(NavGrid::default());
    game.step();
    game.assert_number(world(vec2(0.5, -1.5)), UVec2::ZERO);
}

#[test]
fn queries_go_to_the_depth_of_the_selected_level() {
    let mut game = house();
    for (level, cells) in [("Hall", GROUND_FLOOR), ("Attic", UPPER_FLOOR), ("Yard", GROUND_FLOOR)] {
        game.select(level);
        game.assert_cells(CORNER, cells);
        assert_eq!(game.floor_of(game.tilemap), cells);
        let ask = |nav: NavQuery| nav.is_reachable(uvec2(0, 0), uvec2(5, 0), default());
        assert_eq!(game.app.world_mut().run_system_once(ask).unwrap(), Ok(true));
    }
    assert_eq!(complaints(), [""; 0]);
}

#[test]
fn a_query_and_a_blocker_have_the_depth_of_their_level() {
    let mut game = house();
    let (yard, loft) = (game.level_named("Yard"), game.level_named("Loft"));
    let barrel = game.spawn(CORNER, (ChildOf(loft), NavBlocker::default()));
    game.step();
    assert_eq!(game.floor_of(yard), GROUND_FLOOR);
    assert_eq!(game.floor_of(loft), "...... ..#... #.#...");
    assert_eq!(game.floor_of(barrel), "...... ..#... #.#...");
}

#[test]
fn a_door_blocks_only_its_own_depth_even_if_it_is_worldly() {
    let register = |app: &mut App| _ = app.register_ldtk_entity::<Registered<Worldly>>("Door");
    let mut game = open_project(&project(&HOUSE), register, walls().with_wall_entities("Door"));
    game.run(0.1);
    let (hall, loft) = (game.level_named("Hall"), game.level_named("Loft"));
    assert_eq!(game.floor_of(hall), GROUND_FLOOR);
    assert_eq!(game.floor_of(loft), "...... ..#... ..#.#.");
}

#[test]
fn an_agent_outside_the_levels_starts_at_the_selected_depth_and_stays_there() {
    let mut game = house();
    game.select("Loft");
    let agent = game.send(CORNER, vec2(5.5, 0.5), default());
    game.step();
    game.select("Hall");
    let trail = game.arrive(agent, vec2(5.5, 0.5), 5.0);
    assert!(trail.iter().any(|at| at.y > 2.0));
}

#[test]
fn agents_and_obstacles_have_the_depth_of_their_parent_level() {
    assert_bodies_keep_to_their_depths(ChildOf);
}

#[test]
fn agents_and_obstacles_have_the_depth_of_the_level_that_they_name() {
    assert_bodies_keep_to_their_depths(OnGrid);
}

fn assert_bodies_keep_to_their_depths<B: Bundle>(in_level: impl Fn(Entity) -> B) {
    for (own, other, goes_round) in [("Hall", "Loft", false), ("Loft", "Hall", true)] {
        let mut game = house();
        game.select(other);
        let (own, other) = (game.level_named(own), game.level_named(other));
        game.spawn(vec2(3.5, 0.5), (in_level(other), NavObstacle::default()));
        let agent = game.spawn(CORNER, (in_level(own), PathRequest::to(world(vec2(5.5, 0.5)))));
        let trail = game.arrive(agent, vec2(5.5, 0.5), 5.0);
        assert_eq!(trail.iter().any(|at| (at.y - 0.5).abs() > 0.01), goes_round);
    }
}

#[test]
fn the_grid_of_a_depth_can_be_named_before_its_levels_are_loaded() {
    let mut game = open_project(&project(&HOUSE), spawning(ONE_AT_A_TIME), walls());
    let grids = game.all::<LdtkDepth>();
    let upstairs = grids.into_iter().find(|&grid| game.get::<LdtkDepth>(grid).depth == 1).unwrap();
    let agent = game.spawn(CORNER, (OnGrid(upstairs), PathRequest::to_tile(uvec2(2, 2))));
    game.run(0.5);
    assert_eq!(game.status(agent), PathStatus::Waiting(WaitReason::NoMap));
    game.select("Loft");
    game.arrive(agent, CORNER + 2.0, 2.0);
    game.entity(game.tilemap).insert(Respawn);
    game.run(0.1);
    assert_eq!(game.all::<LdtkDepth>().len(), 2);
    assert_eq!(game.floor_of(upstairs), "...### ..#### ..####");
}

#[test]
fn an_agent_on_the_grid_of_the_project_changes_depth_with_the_selection() {
    let mut game = house();
    let player = game.spawn(CORNER, OnGrid(game.tilemap));
    for (level, goal, goes_round) in [("Hall", vec2(5.5, 0.5), false), ("Loft", CORNER, true)] {
        game.select(level);
        game.entity(player).insert(PathRequest::to(world(goal)));
        game.step();
        assert_eq!(game.arrive(player, goal, 5.0).iter().any(|at| at.y > 2.0), goes_round);
    }
}

#[test]
fn levels_with_grids_of_their_own_need_no_grid_for_their_depth() {
    let mut game = house();
    for level in game.all::<LevelIid>() {
        game.entity(level).insert(NavGrid::default());
    }
    game.step();
    let loft = game.level_named("Loft");
    assert_eq!(game.floor_of(loft), "...### ..#### ..####");
}
