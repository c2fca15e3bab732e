//! A few bodies in each other's way.

use crate::support::*;

/// Runs until all of `agents` have arrived, and returns the least gap among them and `others`.
fn least_gap_until_arrival(
    game: &mut Game,
    agents: &[Entity],
    others: &[Entity],
    limit: f32,
) -> f32 {
    let mut least = f32::INFINITY;
    game.run_until(limit, |game| {
        least = least.min(game.least_gap(&[agents, others].concat(), 0.3));
        agents.iter().all(|&agent| game.status(agent) == PathStatus::Arrived)
    });
    least
}

#[test]
fn mirror_images_pick_sides_and_pass() {
    for (heading, frame_rate) in
        [(Vec2::X, 60.0), (Vec2::Y, 60.0), (Vec2::ONE.normalize(), 60.0), (Vec2::X, 15.0)]
    {
        let mut game = Game::new(Level::open(21, 21));
        game.set_frame_rate(frame_rate);
        let ends = [10.0 - 6.0 * heading, 10.0 + 6.0 * heading];
        let agents =
            [game.send(ends[0], ends[1], default()), game.send(ends[1], ends[0], default())];
        assert!(least_gap_until_arrival(&mut game, &agents, &[], 3.4) > -0.01);
    }
}

#[test]
fn it_walks_round_a_standing_obstacle() {
    for (radius, seconds) in [(0.3, 4.3), (3.0, 6.0)] {
        let mut game = Game::new(Level::open(21, 21));
        game.spawn(vec2(10.0, 10.0), NavObstacle { radius, ..default() });
        let agent = game.send(vec2(2.0, 10.0), vec2(18.0, 10.0), default());
        let trail = game.arrive(agent, vec2(18.0, 10.0), seconds);
        assert!(trail.iter().all(|at| at.distance(vec2(10.0, 10.0)) > radius + 0.29));
    }
}

#[test]
fn it_dodges_a_cart_that_comes_at_it_or_crosses_its_way() {
    for (from, velocity) in [(vec2(16.0, 10.0), vec2(-3.0, 0.0)), (vec2(10.0, 4.0), vec2(0.0, 3.0))]
    {
        let mut game = Game::new(Level::open(21, 21));
        let cart = game.spawn(from, NavObstacle::default());
        let agent = game.send(vec2(2.0, 10.0), vec2(18.0, 10.0), default());
        game.run_until(5.0, |game| {
            assert!(game.least_gap(&[agent, cart], 0.3) > -0.05);
            game.teleport(cart, game.position(cart) + velocity * game.frame_time);
            game.status(agent) == PathStatus::Arrived
        });
    }
}

#[test]
fn it_finds_its_way_out_of_a_cup_of_obstacles() {
    let mut game = Game::new(Level::open(21, 21));
    let cup = (-6..=6).map(|step| vec2(9.0, 10.0) + 2.5 * Vec2::from_angle(0.28 * step as f32));
    let cup: Vec<_> = cup.map(|at| game.spawn(at, NavObstacle::default())).collect();
    let agent = game.send(vec2(2.0, 10.0), vec2(18.0, 10.0), default());
    assert!(least_gap_until_arrival(&mut game, &[agent], &cup, 8.0) > -0.01);
}

#[test]
fn a_cart_in_the_near_door_sends_it_to_the_far_one() {
    for (far_door, is_chasing) in [(6, false), (90, false), (90, true)] {
        let mut game = Game::new(Level::from_fn(21, 95, |tile| {
            tile.x != 10 || tile.y == 2 || tile.y == far_door
        }));
        let cart = game.spawn(vec2(10.0, 2.0), NavObstacle::default());
        let target = game.spawn(vec2(18.0, 2.0), ());
        let request = if is_chasing {
            PathRequest::chase(target)
        } else {
            PathRequest::to(world(vec2(18.0, 2.0)))
        };
        let agent = game.spawn(vec2(2.0, 2.0), request);
        let mut frame = 0;
        game.run_until(8.0 + far_door as f32 / 2.0, |game| {
            frame += 1;
            game.teleport(target, vec2(18.0, 2.0 + 2.0 * (frame / 100 % 2) as f32));
            assert!(game.least_gap(&[agent, cart], 0.3) > -0.01);
            game.status(agent) == PathStatus::Arrived
        });
    }
}

#[test]
fn with_no_way_round_it_says_so_once_and_goes_on_when_the_cart_leaves() {
    let mut game = Game::drawn("S...A...G");
    let cart = game.spawn(game.mark('A'), NavObstacle::default());
    let agent = game.send_one();
    game.run(20.0);
    assert_eq!(game.status(agent), PathStatus::Blocked(BlockReason::Crowd));
    game.entity(cart).despawn();
    game.run(0.5);
    assert_eq!(game.status(agent), PathStatus::Moving);
    game.arrive(agent, game.mark('G'), 1.0);
    assert_eq!(game.heard(agent), [Heard::Blocked(BlockReason::Crowd), Heard::Arrived]);
}

#[test]
fn no_obstacle_can_push_an_agent_into_a_wall() {
    let mut game = Game::drawn("#### S... ####");
    let agent = game.spawn(vec2(1.0, 1.0), PathAgent::default());
    let ram = game.spawn(vec2(3.0, 1.0), NavObstacle { radius: 1.0, ..default() });
    game.run(1.0);
    for frame in 0..120 {
        game.teleport(ram, vec2(3.0 - 0.025 * frame as f32, 1.0));
        game.step();
    }
    assert!(game.position(agent).x < 0.0);
}
