//! Walls and costs that come and go while agents walk.

use crate::support::*;

const TWO_DOORS: &str = "
    .....B..... .....#..... .....#..... .....#..... S....A....G .....#.....";

#[test]
fn it_plans_again_when_a_door_shuts_and_when_another_opens() {
    let mut game = Game::drawn(TWO_DOORS);
    game.edit(game.mark('B'), None);
    let agent = game.send_one();
    game.run(0.5);
    game.edit(game.mark('A'), None);
    game.run(5.0);
    assert_near(game.position(agent), vec2(4.0, 1.0), 0.01);
    game.edit(game.mark('B'), Some(1.0));
    game.arrive(agent, game.mark('G'), 4.0);
    assert_eq!(game.heard(agent), [Heard::Blocked(BlockReason::Unreachable), Heard::Arrived]);
}

#[test]
fn an_agent_takes_a_shortcut_that_opens_and_avoids_a_door_that_gets_expensive() {
    for (before, after, door) in [(None, Some(1.0), 'A'), (Some(1.0), Some(50.0), 'B')] {
        let mut game = Game::drawn(TWO_DOORS);
        game.edit(game.mark('A'), before);
        let agent = game.send_one();
        game.run(0.2);
        game.edit(game.mark('A'), after);
        let trail = game.arrive(agent, game.mark('G'), 4.0);
        assert!(trail.iter().any(|at| at.round() == game.mark(door)));
    }
}

#[test]
fn a_despawned_tile_is_a_wall_and_a_new_one_is_floor() {
    let mut game = Game::drawn("S.A.G");
    game.step();
    game.tile(vec2(2.0, 0.0)).despawn();
    let agent = game.send_one();
    game.trail_until(agent, PathStatus::Blocked(BlockReason::Unreachable), 1.0);

    let (tilemap, position) = (game.tilemap, TilePos::new(2, 0));
    let tile = game.app.world_mut().spawn((position, TilemapId(tilemap))).id();
    game.entity(tilemap).get_mut::<TileStorage>().unwrap().set(&position, tile);
    game.arrive(agent, game.mark('G'), 1.0);
}

#[test]
fn a_cell_with_no_tile_is_a_wall_from_the_start() {
    let mut game = Game::drawn("S.A.G");
    game.tile(vec2(2.0, 0.0)).despawn();
    let agent = game.send_one();
    game.trail_until(agent, PathStatus::Blocked(BlockReason::Unreachable), 1.0);
    assert_near(game.position(agent), vec2(1.0, 0.0), 0.01);
}

#[test]
fn an_agent_in_a_wall_leaves_by_the_shortest_way_through_no_other() {
    // The floor beyond the corner is nearer to the agent, but lies between two other walls.
    let mut game = Game::drawn("...#G .#.#. ..##. .##.. .....");
    game.watches_walls = false;
    let agent = game.send(vec2(2.4, 1.6), game.mark('G'), default());
    game.step();
    game.step();
    assert_eq!(game.status(agent), PathStatus::LeavingWall);
    let trail = game.arrive(agent, game.mark('G'), 4.0);
    let walls =
        trail.iter().map(|at| at.round()).filter(|at| game.level.cost(at.as_ivec2()).is_none());
    assert!(walls.clone().count() > 0 && walls.into_iter().all(|wall| wall == vec2(2.0, 2.0)));
}

#[test]
fn a_wall_built_on_an_agent_lets_it_out_towards_its_goal() {
    for goal in [0.0, 8.0] {
        let mut game = Game::drawn("....S....");
        game.watches_walls = false;
        let agent = game.spawn(game.mark('S'), PathAgent::default());
        game.run(2.0);
        game.edit(game.mark('S'), None);
        game.entity(agent).insert(PathRequest::to(world(vec2(goal, 0.0))));
        game.arrive(agent, vec2(goal, 0.0), 1.2);
    }
}

#[test]
fn an_idle_agent_steps_out_of_a_wall_and_clear_of_one() {
    let mut game = Game::new(Level::open(7, 1));
    game.watches_walls = false;
    let agents = [1.1, 4.4].map(|x| game.spawn(vec2(x, 0.0), PathAgent::default()));
    game.run(2.0);
    [1.0, 5.0].into_iter().for_each(|x| game.edit(vec2(x, 0.0), None));
    game.run(2.0);
    assert_near(game.position(agents[0]), vec2(1.8, 0.0), 0.01);
    assert_near(game.position(agents[1]), vec2(4.2, 0.0), 0.01);
    assert_eq!(
        agents.map(|agent| (game.status(agent), game.heard(agent).len())),
        [(PathStatus::Idle, 0); 2]
    );
}
