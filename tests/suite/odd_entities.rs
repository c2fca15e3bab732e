//! Hierarchies and components that a game may well come to have.

use std::f32::consts::{FRAC_PI_2, PI};

use crate::support::*;

#[derive(Component)]
struct Frozen;

#[test]
fn a_grid_that_is_turned_out_of_the_xy_plane_gets_one_error() {
    for turn in [Quat::from_rotation_x(-FRAC_PI_2), Quat::from_rotation_y(0.5)] {
        for is_grid_turned in [true, false] {
            let (mut game, grid) = Game::with_grid(default());
            let tilemap = game.add_tilemap(grid, "..#.. ..#..", ());
            game.entity(if is_grid_turned { grid } else { tilemap })
                .insert(Transform::from_rotation(turn));
            let agent = game.send(Vec2::ZERO, vec2(4.0, 0.0), default());
            game.run(3.0);
            logs::assert_one_line_with(&["ERROR", "XY plane"]);
            assert_eq!(game.status(agent), PathStatus::Waiting(WaitReason::NoMap));
            assert_eq!(game.position(agent), Vec2::ZERO);
        }
    }
}

#[test]
fn a_grid_that_is_turned_over_is_still_in_the_xy_plane() {
    let (mut game, grid) = Game::with_grid(default());
    game.add_tilemap(grid, ".....", ());
    game.entity(grid).insert(Transform::from_rotation(Quat::from_rotation_y(PI)));
    let agent = game.send(Vec2::ZERO, vec2(-4.0, 0.0), default());
    game.arrive(agent, vec2(-4.0, 0.0), 2.0);
}

#[test]
fn an_obstacle_that_rides_on_a_moving_grid_stands_still_on_it() {
    for heading in [Vec2::X, Vec2::NEG_X, Vec2::Y] {
        let mut game = Game::new(Level::open(9, 9));
        let (deck, post) = (game.tilemap, Vec2::splat(4.0) + heading);
        game.watches_walls = false;
        game.spawn(Vec2::splat(4.0), (NavObstacle::default(), ChildOf(deck)));
        let agent = game.spawn(post, (PathAgent::default(), ChildOf(deck)));
        for frame in 0..600 {
            game.teleport(deck, 3.0 * heading * frame as f32 / 60.0);
            game.step();
            assert_near(game.position(agent), post, 1e-3);
        }
    }
}

#[test]
fn whatever_is_below_a_cycle_of_parents_is_refused() {
    let mut game = Game::drawn("S...G");
    let [one, other] = [(); 2].map(|()| game.spawn(Vec2::ZERO, ()));
    game.entity(one).insert(ChildOf(other));
    let lost = game.spawn(Vec2::ZERO, (PathRequest::to(Vec2::ONE), ChildOf(one)));
    game.spawn(vec2(2.0, 0.0), (NavBlocker::default(), ChildOf(one)));
    game.spawn(vec2(2.0, 0.0), (NavObstacle::default(), ChildOf(one)));
    game.spawn(Vec2::ZERO, (NavLink::between(Vec2::ZERO, Vec2::ONE), ChildOf(one)));
    game.add_tilemap(one, "##", ());
    // Bevy's own transform propagation hangs on a cycle of entities that are new in the same frame.
    game.watches_walls = false;
    game.step();
    game.entity(other).insert(ChildOf(one));
    let agent = game.send_one();
    game.arrive(agent, game.mark('G'), 2.0);
    assert_eq!(game.status(lost), PathStatus::Failed(InvalidValue::Position.into()));
}

#[test]
fn an_agent_is_not_walled_in_by_a_blocker_that_it_carries() {
    for is_on_child in [false, true] {
        let mut game = Game::drawn("S....G");
        let agent = game.send_one();
        let carrier = if is_on_child { game.spawn(Vec2::ZERO, ChildOf(agent)) } else { agent };
        game.entity(carrier).insert(NavBlocker::default());
        game.arrive(agent, game.mark('G'), 1.5);
    }
}

#[test]
fn an_agent_carries_on_when_what_the_plugin_writes_is_removed() {
    let removals: [fn(&mut Game, Entity); 5] = [
        |game, _| _ = game.app.world_mut().remove_resource::<PathBudget>(),
        |game, agent| _ = game.entity(agent).remove::<AgentVelocity>(),
        |game, agent| _ = game.entity(agent).remove::<AgentRoute>(),
        |game, agent| _ = game.entity(agent).remove::<PathStatus>(),
        |game, agent| _ = game.entity(agent).retain::<(PathRequest, PathAgent, Transform)>(),
    ];
    for remove in removals {
        let mut game = Game::drawn("S.#..G ......");
        game.app.add_plugins(PathingDiagnosticsPlugin);
        let agent = game.send_one();
        game.run(0.3);
        remove(&mut game, agent);
        game.run(0.1);
        assert!(!game.get::<AgentRoute>(agent).corners().is_empty());
        assert_ne!(**game.get::<AgentVelocity>(agent), Vec2::ZERO);
        game.arrive(agent, game.mark('G'), 2.0);
    }
}

#[test]
fn a_disabling_component_of_the_game_counts_as_disabled_on_targets_and_parents() {
    let mut game = Game::without_map(|app: &mut App| {
        app.add_plugins(GbfsPathingPlugin).register_disabling_component::<Frozen>();
    });
    game.app.finish();
    game.load(Level::drawn("S....G A....B"));
    let target = game.spawn(game.mark('G'), Frozen);
    let chaser = game.spawn(game.mark('S'), PathRequest::chase(target));
    let parent = game.spawn(Vec2::ZERO, Frozen);
    let child = game.send(game.mark('A'), game.mark('B'), default());
    game.entity(child).insert(ChildOf(parent));
    game.arrive(child, game.mark('B'), 2.0);
    assert_eq!(game.status(chaser), PathStatus::Waiting(WaitReason::TargetDisabled));

    game.entity(target).remove::<Frozen>();
    game.trail_until(chaser, PathStatus::Arrived, 2.0);
}

#[test]
fn a_tile_counts_only_while_it_is_in_the_storage() {
    let (mut game, grid) = Game::with_grid(default());
    let tilemap = game.add_tilemap(grid, ".#_.", ());
    game.assert_floor(grid, ".##.");
    let cursor = game.app.world_mut().spawn((TilePos::new(1, 0), TilemapId(tilemap))).id();
    game.assert_floor(grid, ".##.");
    game.entity(cursor).insert(TilePos::new(2, 0));
    game.assert_floor(grid, ".##.");

    game.entity(tilemap).get_mut::<TileStorage>().unwrap().set(&TilePos::new(2, 0), cursor);
    game.assert_floor(grid, ".#..");
}
