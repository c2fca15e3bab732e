//! The lines of the debug view, read back from the asset that Bevy would render.

use bevy::gizmos::GizmoHandles;

use crate::support::*;

const NONE: PathingGizmos = PathingGizmos::NONE;

const ROOMS: &str = "
    S...#.......
    ....#.......
    ....#......G
    ............";

/// Shows `parts` to a camera that sees `reach` tiles each way from the origin.
fn show(game: &mut Game, parts: PathingGizmos, reach: f32) -> Entity {
    game.app.add_plugins(AssetPlugin::default()).init_asset::<GizmoAsset>();
    game.app.add_plugins(PathingDebugPlugin).insert_gizmo_config(parts, default());
    let (mut camera, reach) = (Camera::default(), reach * TILE);
    camera.computed.clip_from_view = Mat4::orthographic_rh(-reach, reach, -reach, reach, 1e3, -1e3);
    let camera = game.spawn(Vec2::ZERO, camera);
    game.run(0.1);
    camera
}

/// The ends of all the single lines, and then the points of the strips, in tiles.
fn points(game: &Game) -> Vec<Vec2> {
    let world = game.app.world();
    let handle = world.resource::<GizmoHandles>().handles().values().flatten().next();
    let Some(handle) = handle else { return Vec::new() };
    let buffer = world.resource::<Assets<GizmoAsset>>().get(handle).unwrap().buffer();
    let all = buffer.list_positions.iter().chain(&buffer.strip_positions);
    all.filter(|point| point.is_finite()).map(|point| point.xy() / TILE).collect()
}

fn middles(game: &Game) -> Vec<Vec2> {
    points(game).chunks(2).map(|ends| ends[0].midpoint(ends[1])).collect()
}

fn has(points: &[Vec2], wanted: Vec2) -> bool {
    points.iter().any(|point| point.distance(wanted) < 1e-3)
}

#[test]
fn a_wall_is_outlined_where_it_is_drawn_in_every_layout_on_each_grid() {
    let (size, wall) = (uvec2(5, 5), uvec2(2, 2));
    for kind in LAYOUTS {
        let (mut game, first) = Game::with_grid(default());
        let second = game.spawn(vec2(30.0, 0.0), NavGrid::default());
        let picture = "..... ..... ..#.. ..... .....";
        let maps = [first, second].map(|grid| game.add_tilemap(grid, picture, kind));
        show(&mut game, PathingGizmos { walls: true, ..NONE }, 50.0);
        let (ends, middles) = (points(&game), middles(&game));
        for map in maps {
            for beside in edge_neighbours(kind, size, wall) {
                let between = game.drawn_centre(map, wall).midpoint(game.drawn_centre(map, beside));
                assert!(has(&middles, between / TILE), "{kind:?} has no edge at {between}");
            }
        }
        let meeting = |end: &Vec2| ends.iter().filter(|other| other.distance(*end) < 1e-3).count();
        assert!(ends.iter().all(|end| meeting(end) % 2 == 0), "{kind:?} has an open outline");
    }
}

#[test]
fn only_the_tiles_that_the_camera_sees_are_drawn() {
    let mut game = Game::new(Level::from_fn(100, 100, |at| at.x % 3 + at.y % 3 > 0));
    let camera = show(&mut game, PathingGizmos::ALL, 5.0);
    for middle in [vec2(20.0, 70.0), vec2(80.0, 30.0)] {
        game.teleport(camera, middle);
        game.step();
        let farthest =
            points(&game).iter().map(|at| (at - middle).abs().max_element()).reduce(f32::max);
        assert!((5.0..7.0).contains(&farthest.unwrap()));
    }
    game.teleport(camera, vec2(-50.0, 0.0));
    game.step();
    assert_eq!(points(&game), []);
}

#[test]
fn each_part_draws_its_own_and_nothing_when_it_is_off() {
    let mut game = Game::drawn(ROOMS);
    game.edit(vec2(9.0, 3.0), Some(16.0));
    game.spawn(Vec2::ZERO, NavLink::one_way(world(vec2(11.0, 3.0)), world(vec2(7.0, 3.0))));
    show(&mut game, NONE, 20.0);
    let agent = game.send_one();
    game.run(0.2);
    assert_eq!(points(&game), []);

    let mut draw = |parts, enabled| {
        game.app.insert_gizmo_config(parts, GizmoConfig { enabled, ..default() });
        game.step();
        let ahead = game.position(agent) + 0.5 * game.get::<AgentVelocity>(agent).0 / TILE;
        (points(&game), ahead)
    };
    for (parts, point) in [
        (PathingGizmos { walls: true, ..NONE }, vec2(3.5, 0.5)),
        (PathingGizmos { costs: true, ..NONE }, vec2(9.35, 3.35)),
        (PathingGizmos { regions: true, ..NONE }, vec2(7.375, 1.375)),
        (PathingGizmos { links: true, ..NONE }, vec2(7.0, 3.0)),
        (PathingGizmos { paths: true, ..NONE }, vec2(11.0, 1.0)),
    ] {
        assert!(has(&draw(parts.clone(), true).0, point), "{parts:?}");
    }
    let (arrow, ahead) = draw(PathingGizmos { velocities: true, ..NONE }, true);
    assert!(has(&arrow, ahead));
    assert_eq!(draw(PathingGizmos::ALL, false).0, []);
}

#[test]
fn the_search_shown_is_the_latest_or_that_of_the_marked_agent() {
    let mut game =
        Game::new(Level::from_fn(41, 9, |at| at.x != 20 && (at.x % 10 != 0 || at.y == 0)));
    show(&mut game, PathingGizmos { search: true, ..NONE }, 50.0);
    let order = |x| PathRequest::to(world(vec2(x, 7.0))).with_strategy(Strategy::AStar);
    let sides = |game: &mut Game| {
        game.run(0.1);
        let nodes = middles(game);
        assert!(nodes.iter().all(|node| game.level.cost(node.round().as_ivec2()).is_some()));
        [nodes.iter().any(|node| node.x < 20.0), nodes.iter().any(|node| node.x > 20.0)]
    };
    let west = game.spawn(vec2(5.0, 7.0), order(15.0));
    assert_eq!(sides(&mut game), [true, false]);
    assert!(has(&middles(&game), vec2(10.0, 0.0)), "the only door is expanded");
    let east = game.spawn(vec2(25.0, 7.0), order(35.0));
    assert_eq!(sides(&mut game), [false, true]);

    game.entity(west).insert(ShowSearch);
    assert_eq!(sides(&mut game), [false, false]);
    game.entity(west).insert(order(18.0));
    game.step();
    game.entity(east).insert(order(38.0));
    assert_eq!(sides(&mut game), [true, false]);
}

#[test]
fn an_app_without_gizmos_gets_one_warning_and_walks_on() {
    let mut game = Game::drawn(ROOMS);
    game.app.add_plugins(PathingDebugPlugin).finish();
    logs::assert_one_line_with(&["PathingDebugPlugin", "GizmoPlugin"]);
    let agent = game.send_one();
    game.arrive(agent, game.mark('G'), 10.0);
}
