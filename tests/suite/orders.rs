//! Giving, replacing and ending orders, and the events that the game gets.

use crate::support::*;

const UNREACHABLE: PathStatus = PathStatus::Blocked(BlockReason::Unreachable);
const TWO_ROOMS: &str = "
    .....#..... .....#..... S....#....G .....#..... .....#..... .....#..... .....D.....";

#[test]
fn an_unreachable_goal_leads_to_the_nearest_place() {
    let level = Level::drawn("........ S...###. ....#G#. ....###. ........");
    let goals = [
        (level.mark('G'), vec2(3.0, 2.0)),
        (vec2(6.0, 2.0), vec2(7.0, 2.0)),
        (vec2(1e30, 4.0), vec2(7.0, 4.0)),
    ];
    for (goal, nearest) in goals {
        let mut game = Game::new(level.clone());
        let agent = game.send(level.mark('S'), goal, default());
        game.step();
        assert_eq!(game.status(agent), PathStatus::MovingToNearest);
        assert!(game.get::<AgentRoute>(agent).is_partial());
        game.run(5.0);
        assert_near(game.position(agent), nearest, 0.01);
        assert_eq!(
            (game.status(agent), game.heard(agent)),
            (UNREACHABLE, vec![Heard::Blocked(BlockReason::Unreachable)])
        );
    }
}

#[test]
fn of_places_that_are_as_near_it_takes_the_one_on_its_own_side() {
    let mut level = Level::drawn(TWO_ROOMS);
    for (start, side) in [(vec2(0.0, 5.0), 4.0), (vec2(10.0, 5.0), 6.0), (vec2(4.0, 0.0), 4.0)] {
        let mut game = Game::new(level.clone());
        let agent = game.send(start, vec2(5.2, 4.0), default());
        game.trail_until(agent, UNREACHABLE, 3.0);
        assert_near(game.position(agent), vec2(side, 4.0), 0.01);
    }
    // The agent's own side is the side that its path reaches first, not the side that it faces.
    (0..5).for_each(|x| level.set(uvec2(x, 2), None));
    level.set(uvec2(5, 6), Some(1.0));
    let mut game = Game::new(level);
    let agent = game.send(vec2(0.0, 1.0), vec2(5.0, 4.0), default());
    game.trail_until(agent, UNREACHABLE, 4.0);
    assert_near(game.position(agent), vec2(6.0, 4.0), 0.01);
}

#[test]
fn a_request_can_ask_to_fail_instead() {
    let mut game = Game::drawn("S.#.G");
    let agent =
        game.spawn(game.mark('S'), PathRequest::to(world(game.mark('G'))).fail_if_unreachable());
    game.run(1.0);
    game.edit(vec2(2.0, 0.0), Some(1.0));
    game.run(1.0);
    assert_eq!(game.heard(agent), [Heard::Failed(FailReason::Unreachable)]);
    assert_eq!(
        (game.status(agent), game.position(agent)),
        (PathStatus::Failed(FailReason::Unreachable), Vec2::ZERO)
    );
    game.entity(agent).insert(PathRequest::to_tile(TilePos::new(4, 0)).fail_if_unreachable());
    game.arrive(agent, game.mark('G'), 1.1);
}

#[test]
fn a_new_request_or_a_new_plan_in_every_frame_never_stalls_it() {
    let disturbances: [fn(&mut Game, Entity, &mut Rng); 3] = [
        |game, agent, _| _ = game.entity(agent).insert(PathRequest::to(world(vec2(58.0, 30.0)))),
        |game, agent, rng| {
            _ = game
                .entity(agent)
                .insert(PathRequest::to(world(vec2(58.0, 29.0 + 2.0 * rng.f32()))))
        },
        |game, _, rng| game.edit(vec2(59.0, 0.0), rng.bool().then_some(1.0)),
    ];
    for (seed, disturb) in (0..30).zip(disturbances.into_iter().cycle()) {
        let rng = &mut Rng::with_seed(seed);
        let mut level =
            Level::from_fn(60, 60, |tile| !(3..56).contains(&tile.x) || rng.f32() > 0.2);
        (20..40).for_each(|y| level.set(uvec2(30, y), None));
        let best = level.dijkstra(uvec2(1, 30))[level.index(uvec2(58, 30))].unwrap();
        let mut game = Game::new(level);
        let agent = game.send(vec2(1.0, 30.0), vec2(58.0, 30.0), default());
        game.run_until(1.0, |game| game.status(agent) == PathStatus::Moving);
        let mut heading = Vec2::ZERO;
        game.run_until(1.15 * best / 4.0, |game| {
            disturb(game, agent, rng);
            let velocity = **game.get::<AgentVelocity>(agent) / TILE;
            assert!(
                velocity.length() > 2.0 && velocity.dot(heading) > -8.0,
                "seed {seed}: {heading} to {velocity}"
            );
            heading = velocity;
            game.position(agent).distance(vec2(58.0, 30.0)) < 2.0
        });
    }
}

#[test]
fn another_request_replaces_the_first_and_removing_it_stops_the_agent() {
    let mut game = Game::drawn(TWO_ROOMS);
    let agent = game.send_one();
    game.run(0.5);
    game.entity(agent).insert(PathRequest::to(world(vec2(0.0, 6.0))));
    game.arrive(agent, vec2(0.0, 6.0), 1.5);
    game.entity(agent).insert(PathRequest::to(world(vec2(10.0, 6.0))));
    game.run(0.5);
    game.entity(agent).remove::<PathRequest>();
    let stopped = game.position(agent);
    game.run(1.0);
    assert_eq!((game.position(agent), game.status(agent)), (stopped, PathStatus::Idle));
    assert_eq!(game.heard(agent), [Heard::Arrived]);
}

#[test]
fn it_goes_on_from_wherever_the_game_moves_it() {
    for (place, seconds) in [(vec2(4.0, 0.5), 2.1), (vec2(7.0, 6.0), 1.0), (vec2(0.0, 6.0), 3.7)] {
        let mut game = Game::drawn(TWO_ROOMS);
        let agent = game.send_one();
        game.run(0.3);
        game.teleport(agent, place);
        game.arrive(agent, game.mark('G'), seconds);
    }
}

#[test]
fn there_is_one_arrival_when_already_there_or_nudged_afterwards() {
    let mut game = Game::drawn(TWO_ROOMS);
    let goal = game.mark('G');
    let agent = game.send(goal, goal, default());
    for place in [goal, goal - 0.3, game.mark('S')] {
        game.teleport(agent, place);
        game.run(6.0);
        assert_near(game.position(agent), goal, 0.01);
        assert_eq!(
            (game.status(agent), game.heard(agent)),
            (PathStatus::Arrived, vec![Heard::Arrived])
        );
    }
}

#[test]
fn events_are_messages_too_and_an_observer_can_give_the_next_order() {
    let mut game = Game::drawn("S...G");
    let agent = game.send_one();
    game.entity(agent).observe(|arrived: On<PathArrived>, mut commands: Commands| {
        commands.entity(arrived.entity).insert(PathRequest::to(world(vec2(9.0, 0.0))));
    });
    game.trail_until(agent, PathStatus::Arrived, 1.1);
    let arrivals = game
        .app
        .world_mut()
        .resource_mut::<Messages<PathArrived>>()
        .drain()
        .map(|message| message.entity)
        .collect::<Vec<_>>();
    assert_eq!(arrivals, [agent]);
    game.trail_until(agent, UNREACHABLE, 0.1);
    assert_eq!(game.app.world().resource::<Messages<PathBlocked>>().len(), 1);
}

#[test]
fn components_can_be_read_through_reflection() {
    let mut game = Game::drawn("S...G");
    let agent = game.send_one();
    game.step();
    let registry = game.app.world().resource::<AppTypeRegistry>().read();
    for name in ["PathRequest", "PathAgent", "PathStatus", "AgentRoute", "AgentVelocity"] {
        let component = registry
            .get_with_short_type_path(name)
            .and_then(|entry| entry.data::<ReflectComponent>());
        assert!(
            component
                .and_then(|component| component.reflect(game.app.world().entity(agent)))
                .is_some(),
            "{name}"
        );
    }
    for name in ["NavGrid", "NavWall", "NavCost", "NavObstacle", "PathBudget"] {
        assert!(registry.get_with_short_type_path(name).is_some(), "{name}");
    }
}

#[test]
fn an_order_that_is_given_in_every_frame_arrives_once() {
    let mut game = Game::drawn("S...G");
    let agent = game.send_one();
    for _ in 0..200 {
        game.entity(agent).insert(PathRequest::to(world(vec2(4.0, 0.0))));
        game.step();
    }
    assert_eq!(game.heard(agent), [Heard::Arrived]);
}

#[test]
fn a_wall_that_comes_and_goes_on_the_goal_makes_no_second_arrival() {
    let mut game = Game::drawn("S...G");
    game.watches_walls = false;
    let agent = game.spawn(game.mark('S'), PathRequest::to_tile(uvec2(4, 0)).fail_if_unreachable());
    for ground in [Some(1.0), None, Some(1.0)] {
        game.edit(game.mark('G'), ground);
        game.run(2.0);
    }
    assert_eq!(game.heard(agent), [Heard::Arrived, Heard::Blocked(BlockReason::Unreachable)]);
    game.arrive(agent, game.mark('G'), 0.1);
}

#[test]
fn a_blocked_order_can_be_replaced_by_one_that_fails() {
    let mut game = Game::drawn("S.#.G");
    let agent = game.send_one();
    game.run(3.0);
    game.entity(agent).insert(PathRequest::to(world(vec2(4.0, 0.0))).fail_if_unreachable());
    game.trail_until(agent, PathStatus::Failed(FailReason::Unreachable), 0.1);
    assert!(!game.get::<AgentRoute>(agent).is_partial());
}

#[test]
fn an_agent_that_is_slow_to_turn_is_not_stuck_in_a_crowd() {
    let mut game = Game::new(Level::open(40, 1));
    let agent =
        game.send(Vec2::ZERO, vec2(39.0, 0.0), PathAgent { acceleration: Some(2.0), ..default() });
    game.run(4.0);
    game.entity(agent).insert(PathRequest::to(Vec2::ZERO));
    game.run(12.0);
    assert_eq!(game.heard(agent), [Heard::Arrived]);
}

#[test]
fn no_event_names_an_agent_that_an_observer_has_despawned() {
    let mut game = Game::new(Level::open(5, 5));
    let agents = [Vec2::ZERO, Vec2::splat(4.0)].map(|at| game.send(at, at, default()));
    game.app.add_observer(move |_: On<PathArrived>, mut commands: Commands| {
        agents.iter().for_each(|&agent| commands.entity(agent).despawn())
    });
    game.run(0.5);
    assert_eq!(agents.map(|agent| game.heard(agent).len()), [1, 0]);
}

#[test]
fn a_game_can_read_a_request_and_a_link() {
    let stops = [vec2(1.0, 2.0), vec2(3.0, 4.0)];
    let patrol = PathRequest::patrol_back_and_forth(stops).with_pause(2.0).with_priority(3);
    assert_eq!(patrol.kind(), RequestKind::Patrol { turns_back: true });
    assert_eq!(patrol.goals(), stops.map(PathGoal::from));
    assert_eq!((patrol.pause(), patrol.priority()), (2.0, 3));

    let trip = PathRequest::to(stops[0]).with_stopping_distance(1.5).fail_if_unreachable();
    assert_eq!((trip.kind(), trip.goals()), (RequestKind::GoTo, &[stops[0].into()][..]));
    assert_eq!((trip.stopping_distance(), trip.fails_if_unreachable()), (1.5, true));

    let link = NavLink::between(stops[0], stops[1]).with_cost(7.0);
    assert_eq!((link.ends(), link.cost(), link.is_one_way()), (stops, 7.0, false));
}
