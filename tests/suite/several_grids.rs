//! More than one `NavGrid` at a time.

use bevy::ecs::system::RunSystemOnce;

use crate::support::*;

const UNREACHABLE: PathStatus = PathStatus::Blocked(BlockReason::Unreachable);

/// A corridor that is walled off, and an open one in the same place.
fn two_floors() -> (Game, [Entity; 2]) {
    let mut game = Game::drawn("S...#...G");
    let walled = game.tilemap;
    game.load(Level::drawn("S.......G"));
    let open = game.tilemap;
    (game, [walled, open])
}

#[test]
fn on_overlapping_maps_each_agent_heeds_only_its_own() {
    let (mut game, [walled, open]) = two_floors();
    let agents = [walled, open]
        .map(|floor| game.spawn(Vec2::ZERO, (OnGrid(floor), PathRequest::to_tile(uvec2(8, 0)))));
    game.spawn(vec2(6.0, 0.0), (OnGrid(walled), NavObstacle::default()));
    game.arrive(agents[1], game.mark('G'), 2.1);
    assert_eq!(game.status(agents[0]), UNREACHABLE);
    assert_near(game.position(agents[0]), vec2(3.0, 0.0), 0.01);

    game.entity(agents[1]).despawn();
    game.entity(agents[0]).insert(OnGrid(open));
    game.arrive(agents[0], game.mark('G'), 1.4);
}

#[test]
fn an_agent_waits_for_the_grid_that_it_is_given() {
    let (mut game, [walled, _]) = two_floors();
    let agent = game.spawn(Vec2::ZERO, (OnGrid(walled), PathRequest::to_tile(uvec2(8, 0))));
    game.run(0.2);
    game.entity(walled).despawn();
    game.trail_until(agent, PathStatus::Waiting(WaitReason::NoMap), 0.1);
    game.entity(agent).remove::<OnGrid>();
    game.arrive(agent, game.mark('G'), 2.1);
}

#[test]
fn a_query_can_name_its_grid() {
    let (mut game, floors) = two_floors();
    game.step();
    let slide = move |nav: NavQuery| {
        floors.map(|floor| nav.on(floor).slide(Vec2::ZERO, world(vec2(6.0, 0.0)), 0.5) / TILE)
    };
    assert_eq!(
        game.app.world_mut().run_system_once(slide).unwrap(),
        [vec2(3.0, 0.0), vec2(6.0, 0.0)]
    );
}

#[test]
fn otherwise_an_agent_uses_the_grid_that_it_stands_on() {
    let (mut game, [walled, _]) = two_floors();
    game.watches_walls = false;
    let beside = vec2(0.0, 10.0);
    game.entity(walled).insert(Transform::from_translation(world(beside).extend(0.0)));
    let agent = game.spawn(beside, PathRequest::to_tile(uvec2(8, 0)));
    game.trail_until(agent, UNREACHABLE, 1.0);
    game.teleport(agent, Vec2::ZERO);
    game.arrive(agent, game.mark('G'), 2.1);
}
