//! Games that are saved through Bevy's reflection, and loaded into a new `World`.

use bevy::{
    camera::visibility::VisibilityClass,
    ecs::entity::{EntityHashMap, MapEntities},
    world_serialization::serde::WorldDeserializer,
};
use serde::de::DeserializeSeed;

use crate::support::*;

/// Written by `SAVE_TO=path cargo test a_game_carries_on`. Every later version must open it as it is.
const FIRST_SAVE: &str = include_str!("../saves/0.1.scn.ron");

/// The wall at `W` is a blocker, and the one at `T` a texture.
const GROUND: &str = "
    AP.Q#Wa
    B~..#T.
    CSRF#Ub
    DEHI#Jc";

fn new_game() -> Game {
    Game::without_map(|app: &mut App| {
        app.add_plugins((AssetPlugin::default(), GbfsPathingPlugin))
            .register_type::<(Name, Transform, ChildOf, Children, TileTextureIndex)>()
            .register_type::<(TilePos, TilemapId, TileStorage, TilemapSize)>()
            .register_type::<(TilemapGridSize, TilemapType)>();
    })
}

/// Saves whole entities, with no filter.
fn save(game: &mut Game, entities: impl IntoIterator<Item = Entity>) -> String {
    let world = game.app.world();
    let types = world.resource::<AppTypeRegistry>().read();
    let saved = DynamicWorldBuilder::from_world(world, &types)
        .deny_all_resources()
        .allow_resource::<PathBudget>()
        .extract_resources()
        .extract_entities(entities.into_iter())
        .remove_empty_entities();
    saved.build().serialize(&types).unwrap()
}

fn save_all(game: &mut Game) -> String {
    let all: Vec<_> = game.app.world().iter_entities().map(|entity| entity.id()).collect();
    save(game, all)
}

fn load_into(game: &mut Game, text: &str, entities: &mut EntityHashMap<Entity>) {
    let world = game.app.world_mut();
    // Make sure that no entity gets its old id by chance.
    world.spawn_batch(vec![(); 1000]).for_each(drop);
    let types = world.resource::<AppTypeRegistry>().clone();
    let saved = WorldDeserializer {
        type_registry: &types.read(),
        load_from_path: &mut world.resource::<AssetServer>(),
    }
    .deserialize(&mut ron::Deserializer::from_str(text).unwrap());
    saved.unwrap().write_to_world(world, entities).unwrap();
}

/// Loads a game that was saved with its tilemaps, whose entities Bevy does not map.
fn load_all(text: &str) -> Game {
    let (mut game, mut entities) = (new_game(), EntityHashMap::default());
    load_into(&mut game, text, &mut entities);
    let world = game.app.world_mut();
    for mut storage in world.query::<&mut TileStorage>().iter_mut(world) {
        storage.map_entities(&mut entities);
    }
    for mut tilemap in world.query::<&mut TilemapId>().iter_mut(world) {
        tilemap.map_entities(&mut entities);
    }
    game
}

/// Saves `entities`, and loads them into a new game whose level is spawned anew.
fn reload<const N: usize>(game: &mut Game, entities: [Entity; N]) -> [Entity; N] {
    let (text, mut next) = (save(game, entities), new_game());
    next.app.world_mut().spawn_empty(); // so that the tilemap gets another id
    next.load(game.level.clone());
    let mut map = EntityHashMap::from_iter([(game.tilemap, next.tilemap)]);
    load_into(&mut next, &text, &mut map);
    *game = next;
    entities.map(|entity| map[&entity])
}

fn drawn(picture: &str) -> Game {
    let mut game = new_game();
    game.load(Level::drawn(picture));
    game
}

fn named(game: &mut Game, name: &str) -> Entity {
    let world = game.app.world_mut();
    let mut names = world.query::<(Entity, &Name)>();
    names.iter(world).find(|(_, it)| it.as_str() == name).unwrap().0
}

/// Each named entity's settings, which between them hold every saved type and every kind of order.
fn dress(game: &mut Game) {
    let level = Level::drawn(GROUND);
    let [cellar, hall, floor, knight] =
        ["cellar", "hall", "floor", "knight"].map(|name| named(game, name));
    let place = |letter| world(level.mark(letter));
    let ghost = PathAgent { groups: AvoidanceGroups::NONE, speed: 2.0, ..default() };
    let swimmer = PathAgent {
        profile: NavProfile::default().crossing("water", 2.0),
        acceleration: Some(20.0),
        radius: 0.25,
        priority: 2,
        ..ghost.clone()
    };
    let locked = PathAgent { movement: Movement::TileLocked(Neighbours::Four), ..ghost.clone() };
    let paused =
        PathAgent { paused: true, holds_ground: true, mover: Mover::Game, ..ghost.clone() };
    let exact = PathRequest::to(place('Q')).with_strategy(Strategy::WeightedAStar(1.5));
    let stops = ['A', 'Q', 'F'].map(place);
    let choices = [place('a').into(), TilePos::new(6, 2).into(), PathGoal::Entity(knight)];
    for (name, agent, request) in [
        ("to a point", &ghost, exact.with_heuristic(Heuristic::Octile).with_priority(3)),
        ("to a tile", &locked, PathRequest::to_tile(uvec2(3, 1)).fail_if_unreachable()),
        ("to a tile of", &swimmer, PathRequest::to_tile_of(floor, uvec2(5, 0))),
        ("upstairs", &ghost, PathRequest::to(world(vec2(2.0, 0.0))).on_grid(hall)),
        ("chaser", &ghost, PathRequest::chase(knight).with_stopping_distance(1.0)),
        ("seeker", &ghost, PathRequest::to_nearest(choices)),
        ("coward", &ghost, PathRequest::flee(knight, 3.5)),
        ("guard", &ghost, PathRequest::patrol(stops).with_pause(0.1)),
        ("sentry", &ghost, PathRequest::patrol_back_and_forth(stops)),
        ("rover", &ghost, PathRequest::wander(knight, 2.0, 7)),
        ("paused", &paused, PathRequest::to(place('Q'))),
        ("turn-based", &locked, PathRequest::to(place('D'))),
    ] {
        let start = level.mark(if name == "turn-based" { 'A' } else { 'S' });
        game.spawn(start, (Name::new(name), agent.clone(), request, OnGrid(cellar)));
    }
    let ladder = NavLink::one_way(place('R'), place('c')).with_traversal(Traversal::Glide);
    let stairs = NavLink::between(place('D'), place('D')).across(cellar, hall);
    game.app.world_mut().spawn_batch([ladder.across(cellar, cellar).with_cost(2.0), stairs]);
}

/// A game that has run for a moment, so that one agent is on a link.
fn whole_game() -> Game {
    let (mut game, level) = (new_game(), Level::drawn(GROUND));
    game.app.insert_resource(PathBudget::new(500_000));
    let textures = NavTextures::default().walls(4..6).cost(7, 2.0).terrain([9], "water");
    let cellar = game.spawn(Vec2::ZERO, (Name::new("cellar"), NavGrid::default(), textures));
    let hall = game.spawn(Vec2::ZERO, (Name::new("hall"), NavGrid::default().with_empty_floor()));
    game.add_tilemap(hall, "...#", NavLayer::Bridge);
    game.tilemap = game.add_tilemap(cellar, GROUND, Name::new("floor"));
    game.tile(level.mark('T')).insert(TileTextureIndex(5));
    game.tile(level.mark('J')).insert(NavTerrain::new("water"));
    game.spawn(level.mark('W'), NavBlocker::rectangle(Vec2::splat(TILE)));
    game.spawn(level.mark('I'), (Name::new("knight"), NavObstacle::default(), OnGrid(cellar)));
    dress(&mut game);
    let turn_based = named(&mut game, "turn-based");
    game.entity(turn_based).insert(TurnBased::default());
    game.run(0.8);
    (0..2).for_each(|_| game.entity(turn_based).get_mut::<TurnBased>().unwrap().give_step());
    game
}

fn assert_carries_on(text: &str) {
    let (mut game, level) = (load_all(text), Level::drawn(GROUND));
    game.run(10.0);
    assert_eq!(game.app.world().resource::<PathBudget>().work_per_frame, 500_000);
    assert_eq!(logs::take(), [""; 0]);

    let arrived = PathStatus::Arrived;
    for (name, status, near, distance) in [
        ("to a point", arrived, 'Q', 0.0),
        ("to a tile", arrived, 'F', 0.0),
        ("to a tile of", arrived, 'J', 0.0),
        ("upstairs", arrived, 'H', 0.0),
        ("chaser", arrived, 'I', 1.0),
        ("seeker", arrived, 'I', 0.75),
        ("paused", PathStatus::Paused, 'S', 0.0),
        ("turn-based", PathStatus::Moving, 'C', 0.0),
    ] {
        let agent = named(&mut game, name);
        assert_eq!(game.status(agent), status, "{name}");
        let actual = game.position(agent).distance(level.mark(near));
        assert!((actual - distance).abs() < 0.1, "{name} is {actual} from {near}");
    }
    let coward = named(&mut game, "coward");
    assert!(game.position(coward).distance(level.mark('I')) >= 3.5);
    for name in ["guard", "sentry", "rover"] {
        let agent = named(&mut game, name);
        assert!(game.heard(agent).iter().filter(|&&it| it == Heard::Arrived).count() > 4, "{name}");
    }
    let [upstairs, hall, cellar] = ["upstairs", "hall", "cellar"].map(|it| named(&mut game, it));
    assert_eq!(*game.get::<OnGrid>(upstairs), OnGrid(hall));

    let ask = |In((grid, point)): In<(Entity, Vec2)>, nav: NavQuery| nav.on(grid).is_free(point);
    for letter in "WTJU".chars() {
        let question = (cellar, world(level.mark(letter)));
        let is_free = game.app.world_mut().run_system_cached_with(ask, question).unwrap();
        assert_eq!(is_free, letter == 'U', "{letter}");
    }
}

#[test]
fn a_game_carries_on_after_it_is_saved_whole() {
    let text = save_all(&mut whole_game());
    if let Ok(path) = std::env::var("SAVE_TO") {
        std::fs::write(path, &text).unwrap();
    }
    assert_carries_on(&text);
}

#[test]
fn a_save_of_the_first_version_still_opens() {
    assert_carries_on(FIRST_SAVE);
}

#[test]
fn a_save_names_no_module_and_no_private_type() {
    let text = save_all(&mut whole_game());
    let paths = text.split("\"bevy_gbfs_pathing::").skip(1);
    let mut names: Vec<_> = paths.filter_map(|rest| rest.split('"').next()).collect();
    names.sort_unstable();
    names.dedup();
    assert_eq!(
        names.join(" "),
        "AgentRoute AgentVelocity CrossingLink NavBlocker NavCost NavGrid NavLayer NavLink \
         NavObstacle NavTerrain NavTextures NavWall OnGrid PathAgent PathBudget PathRequest \
         PathStatus TurnBased"
    );
}

#[test]
fn a_patrol_goes_on_from_its_last_stop_in_the_direction_that_it_had() {
    for (arrivals, next) in [(2, 'C'), (3, 'B'), (4, 'A'), (5, 'B')] {
        let mut game = drawn("A...B...C");
        let request =
            PathRequest::patrol_back_and_forth(['A', 'B', 'C'].map(|it| world(game.mark(it))));
        let guard = game.spawn(game.mark('A'), request.clone());
        game.run_until(9.0, |game| game.heard(guard).len() == arrivals);
        game.run(0.3);
        assert_eq!(*game.get::<PathRequest>(guard), request);

        let [guard] = reload(&mut game, [guard]);
        game.run_until(1.0, |game| game.heard(guard).len() == 1);
        assert_near(game.position(guard), game.mark(next), 0.01);
    }
}

#[test]
fn agents_are_loaded_onto_a_level_that_is_spawned_anew() {
    let mut game = drawn("S.#... ..#.#. ....#G");
    let knight = game.spawn(game.mark('G'), NavObstacle::default());
    let chaser = game.spawn(game.mark('S'), (PathRequest::chase(knight), OnGrid(game.tilemap)));
    game.run(1.0);
    let before = game.position(chaser);

    let [knight, chaser] = reload(&mut game, [knight, chaser]);
    assert_eq!((game.position(chaser), game.status(chaser)), (before, PathStatus::Idle));
    assert_eq!(*game.get::<PathRequest>(chaser), PathRequest::chase(knight));
    game.trail_until(chaser, PathStatus::Arrived, 4.0);
}

#[test]
fn a_target_that_is_left_out_of_the_save_is_gone() {
    let mut game = drawn("S....G");
    let knight = game.spawn(game.mark('G'), ());
    let chaser = game.spawn(game.mark('S'), PathRequest::chase(knight));
    let [chaser] = reload(&mut game, [chaser]);
    game.run(0.5);
    assert_eq!(game.heard(chaser), [Heard::Failed(FailReason::TargetGone)]);
}

#[test]
fn a_custom_heuristic_is_left_out_and_its_order_is_kept() {
    let mut game = drawn("S.#.G .....");
    let request = PathRequest::to(world(game.mark('G')));
    let request = request.with_heuristic(Heuristic::custom(|from, to| (to.x - from.x).abs()));
    let agent = game.spawn(game.mark('S'), request);
    let [agent] = reload(&mut game, [agent]);
    game.arrive(agent, game.mark('G'), 3.0);
}

#[cfg(all(feature = "tiled", feature = "ldtk"))]
#[test]
fn the_rules_for_editors_levels_are_saved() {
    let tiled = TiledNav::default()
        .with_wall_layer("Walls")
        .with_cost_layer("Mud", 3.0)
        .with_bridge_layer("Bridges")
        .with_wall_property("solid", true)
        .with_terrain_property("terrain")
        .with_wall_shapes_named("hull");
    let ldtk = LdtkNav::default().with_terrain("Ground", 2, "water").with_wall_entities("Door");
    let mut game = new_game();
    let level = game.spawn(Vec2::ZERO, (Name::new("level"), tiled.clone(), ldtk.clone()));
    let text = save(&mut game, [level]);
    for text in [&text, include_str!("../saves/0.1-editors.scn.ron")] {
        let mut game = load_all(text);
        let level = named(&mut game, "level");
        assert_eq!((game.get(level), game.get(level)), (&tiled, &ldtk));
    }
}

#[test]
fn a_save_that_is_loaded_onto_live_entities_replaces_their_lists() {
    let mut game = drawn("A.B.C.D");
    let stops = ['A', 'B', 'C', 'D'].map(|it| world(game.mark(it)));
    let settings = |count: usize| {
        let terrains = ["lava", "water"].into_iter().take(count - 2);
        let profile = terrains.fold(NavProfile::default(), |all, name| all.crossing(name, 1.0));
        let corners = (0..=count).map(|corner| Vec2::splat(corner as f32));
        let request = PathRequest::patrol(stops[..count].iter().copied());
        (request, PathAgent { profile, ..default() }, NavBlocker::polygon(corners))
    };
    let guard = game.spawn(game.mark('A'), settings(2));
    let text = save(&mut game, [guard]);
    game.entity(guard).insert(settings(4));
    load_into(&mut game, &text, &mut EntityHashMap::from_iter([(guard, guard)]));
    let (request, agent, blocker) = settings(2);
    assert_eq!((game.get(guard), game.get(guard), game.get(guard)), (&request, &agent, &blocker));
}

#[test]
fn an_agent_with_a_sprite_and_a_parent_is_saved_where_it_stands() {
    let mut game = drawn("S.#... ..#.#. ....#G");
    game.app.register_type::<(Sprite, Visibility, VisibilityClass, GlobalTransform)>();
    let layer = game.spawn(vec2(-30.0, 7.0), ());
    let request = PathRequest::to(world(game.mark('G')));
    let agent =
        game.spawn(game.mark('S') - vec2(-30.0, 7.0), (request, Sprite::default(), ChildOf(layer)));
    game.watches_walls = false;
    game.run(1.0);
    let before = game.position(agent) + game.position(layer);

    let types = game.app.world().resource::<AppTypeRegistry>().clone();
    let mut saved = DynamicWorldBuilder::from_world(game.app.world(), &types.read())
        .with_component_filter(pathing_save_filter().allow::<ChildOf>())
        .extract_entity(agent)
        .build();
    detach_from_unsaved_parents(&mut saved, game.app.world_mut());
    let text = saved.serialize(&types.read()).unwrap();

    let (mut game, mut entities) = (drawn("S.#... ..#.#. ....#G"), EntityHashMap::default());
    load_into(&mut game, &text, &mut entities);
    let agent = entities[&agent];
    assert_near(game.position(agent), before, 1e-4);
    game.arrive(agent, game.mark('G'), 4.0);
    assert_eq!(game.get::<GlobalTransform>(agent).translation().xy(), world(game.mark('G')));
}

#[test]
fn the_filter_allows_every_component_that_the_plugin_can_save() {
    let game = new_game();
    let types = game.app.world().resource::<AppTypeRegistry>().read();
    let mut left_out: Vec<_> = (types.iter_with_data::<ReflectComponent>())
        .filter(|(it, _)| !pathing_save_filter().is_allowed_by_id(it.type_id()))
        .filter_map(|(it, _)| it.type_info().type_path().strip_prefix("bevy_gbfs_pathing::"))
        .collect();
    left_out.sort_unstable();
    assert_eq!(left_out, ["AgentRoute", "AgentVelocity", "PathBudget", "PathStatus"]);
}

#[test]
fn a_saved_status_and_route_are_ignored_on_loading() {
    let mut game = drawn("S.........G");
    let goal = game.mark('G');
    let agent = game.send_one();
    game.run(0.5);
    assert_eq!(game.status(agent), PathStatus::Moving);
    let [agent] = reload(&mut game, [agent]);
    assert_eq!(game.status(agent), PathStatus::default());
    assert_eq!(game.get::<AgentVelocity>(agent).0, Vec2::ZERO);
    game.arrive(agent, goal, 4.0);
}
