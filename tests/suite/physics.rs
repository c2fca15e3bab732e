//! Agents that avian2d moves, joined to it as in the `physics` example.

#[path = "../../examples/physics/bodies.rs"]
mod bodies;

use avian2d::prelude::{LinearVelocity, Position, TransformInterpolation};

use crate::support::*;

const ROOMS: &str = "
    ####################
    #A.B....#........a.#
    #.......#..####....#
    #C.D....#.....#..b.#
    #.............#....#
    #E.F....#.....#..c.#
    #....S..#..G..#.d.e#
    ####################";

fn start() -> Game {
    let mut game = Game::without_map(bodies::plugin(TILE));
    // avian2d creates some of its resources in `finish`.
    game.app.finish();
    let level = Level::drawn(ROOMS);
    for tile in level.tiles().filter(|tile| level.cost(tile.as_ivec2()).is_none()) {
        game.app.world_mut().spawn(bodies::wall(world(tile.as_vec2()), TILE));
    }
    game.load(level);
    // The solver lets a body sink into a wall a little.
    game.watches_walls = false;
    game
}

fn send(game: &mut Game, from: char, to: char) -> Entity {
    let request = PathRequest::to(world(game.mark(to)));
    game.spawn(game.mark(from), (bodies::walker(default(), TILE), request))
}

#[track_caller]
fn assert_rests_at(game: &Game, agent: Entity, goal: char) {
    assert_near(game.get::<Position>(agent).0 / TILE, game.mark(goal), 0.2);
    assert_near(game.get::<LinearVelocity>(agent).0 / TILE, Vec2::ZERO, 0.01);
    // An agent that waits its turn at the door reports that it is blocked.
    let mut heard = game.heard(agent);
    heard.retain(|&it| it != Heard::Blocked(BlockReason::Crowd));
    assert_eq!(heard, [Heard::Arrived]);
}

#[test]
fn bodies_pass_a_door_both_ways_and_arrive_at_any_frame_rate() {
    for frame_rate in [24.0, 60.0, 144.0] {
        let mut game = start();
        game.set_frame_rate(frame_rate);
        let trips = [['A', 'a'], ['B', 'b'], ['C', 'c'], ['d', 'D'], ['e', 'E']];
        let agents = trips.map(|[from, to]| (send(&mut game, from, to), to));
        game.run_until(15.0, |game| {
            agents.iter().all(|&(agent, _)| game.status(agent) == PathStatus::Arrived)
        });
        game.run(2.0);
        agents.into_iter().for_each(|(agent, goal)| assert_rests_at(&game, agent, goal));
    }
}

#[test]
fn a_body_that_is_thrown_off_its_way_or_its_goal_comes_back() {
    let mut game = start();
    let agent = send(&mut game, 'S', 'G');
    for (wait, blow) in [(0.5, vec2(-60.0, 60.0)), (6.0, vec2(0.0, 70.0))] {
        game.run(wait);
        let before = game.position(agent);
        game.entity(agent).insert(LinearVelocity(world(blow)));
        game.run(0.15);
        assert!(game.position(agent).distance(before) > 1.5);
    }
    game.run(4.0);
    assert_rests_at(&game, agent, 'G');
}

#[test]
fn a_body_that_is_too_slow_to_stay_awake_still_arrives() {
    let mut game = start();
    let (start, slow) = (game.mark('S'), PathAgent { speed: 0.12, ..default() });
    let request = PathRequest::to(world(start + Vec2::X));
    let agent = game.spawn(start, (bodies::walker(slow, TILE), request));
    game.trail_until(agent, PathStatus::Arrived, 9.0);
}

#[test]
fn an_interpolated_body_gets_over_a_link_that_the_game_ends_in_update() {
    for frame_rate in [30.0, 60.0, 144.0] {
        let mut game = start();
        game.set_frame_rate(frame_rate);
        game.app.add_systems(
            Update,
            |on: Query<Entity, With<CrossingLink>>, mut commands: Commands| {
                on.iter().for_each(|agent| _ = commands.entity(agent).remove::<CrossingLink>());
            },
        );
        let link = NavLink::one_way(world(game.mark('B')), world(game.mark('b')));
        game.app.world_mut().spawn(link.with_traversal(Traversal::Game));
        let agent = send(&mut game, 'A', 'a');
        game.entity(agent).insert(TransformInterpolation);
        game.trail_until(agent, PathStatus::Arrived, 2.0);
    }
}
