//! Agents wider than a tile, through the plugin.

use crate::support::*;

const MOVEMENTS: [Movement; 3] = [
    Movement::Free,
    Movement::TileLocked(Neighbours::Eight),
    Movement::TileLocked(Neighbours::Four),
];

fn body(radius: f32, movement: Movement) -> PathAgent {
    PathAgent { radius, movement, ..default() }
}

/// A wall at x = 20, with a gap of each of `widths`. The first is nearest to y = 4.
fn gaps(widths: &[u32]) -> Level {
    let is_gap = |y: u32| {
        widths
            .iter()
            .zip(0..)
            .any(|(width, index)| (4 + 8 * index..4 + 8 * index + width).contains(&y))
    };
    Level::from_fn(40, 32, |tile| tile.x != 20 || is_gap(tile.y))
}

#[test]
fn each_takes_the_nearest_gap_that_it_fits_or_is_told_that_there_is_none() {
    for movement in MOVEMENTS {
        for (radius, gap) in [
            (0.4, 4.0),
            (0.5, 4.0),
            (0.51, 12.5),
            (0.9, 12.5),
            (1.0, 12.5),
            (1.3, 21.0),
            (1.5, 21.0),
        ] {
            let mut game = Game::new(gaps(&[1, 2, 3]));
            game.watches_walls = movement == Movement::Free;
            let agent = game.send(vec2(10.0, 4.0), vec2(30.0, 4.0), body(radius, movement));
            let trail = game.trail_until(agent, PathStatus::Arrived, 20.0);
            let crossing = trail.iter().find(|at| at.x >= 20.0).unwrap();
            assert!((crossing.y - gap).abs() < 0.51, "radius {radius} crossed at {crossing}");
            assert_near(
                game.position(agent),
                vec2(30.0, 4.0),
                if movement == Movement::Free { 0.01 } else { 0.71 },
            );
        }
        let mut game = Game::new(gaps(&[1, 2]));
        let agent = game.send(vec2(10.0, 4.0), vec2(30.0, 4.0), body(1.3, movement));
        game.trail_until(agent, PathStatus::Blocked(BlockReason::Unreachable), 10.0);
        assert_near(game.position(agent), vec2(18.0, 4.0), 0.01);

        game.edit(vec2(20.0, 14.0), Some(1.0));
        game.arrive(agent, vec2(30.0, 4.0), 15.0);
    }
}

#[test]
fn the_widest_fits_a_gap_of_eight_and_not_of_seven() {
    for (width, status) in
        [(8, PathStatus::Arrived), (7, PathStatus::Blocked(BlockReason::Unreachable))]
    {
        let mut game = Game::new(gaps(&[width]));
        let agent = game.send(vec2(8.0, 20.0), vec2(32.0, 20.0), with_radius(NavMap::MAX_RADIUS));
        game.trail_until(agent, status, 20.0);
    }
}

#[test]
fn it_has_arrived_once_it_covers_a_goal_in_a_corner() {
    for radius in [0.9, 1.3, 4.0] {
        let mut game = Game::new(Level::open(30, 30));
        let agent = game.send(vec2(15.0, 15.0), Vec2::ZERO, with_radius(radius));
        game.trail_until(agent, PathStatus::Arrived, 10.0);
        assert_near(game.position(agent), Vec2::splat(radius - 0.5), 0.01);
    }
}

#[test]
fn it_catches_a_target_by_a_wall_once() {
    for (radius, at) in
        [(0.9, vec2(0.0, 9.0)), (1.3, Vec2::ZERO), (4.0, Vec2::ZERO), (2.0, vec2(20.0, 9.0))]
    {
        for movement in MOVEMENTS {
            let mut game = Game::new(Level::open(30, 30));
            game.watches_walls = movement == Movement::Free;
            let target = game.spawn(at, NavObstacle::default());
            let agent =
                game.spawn(vec2(12.0, 22.0), (body(radius, movement), PathRequest::chase(target)));
            game.run(12.0);
            assert_eq!(game.heard(agent), [Heard::Arrived], "{radius} {movement:?}");
            let gap = (game.position(agent) - at).abs().max_element() - radius - 0.3;
            assert!(
                gap < if movement == Movement::Free { 0.2 } else { 1.0 + 0.5 * radius },
                "{radius} {movement:?}: {gap}"
            );
        }
    }
}

#[test]
fn one_that_is_put_by_a_wall_or_grows_there_steps_clear_and_goes_on() {
    let mut game = Game::new(gaps(&[5]));
    game.watches_walls = false;
    let put = game.send(vec2(19.0, 20.0), vec2(30.0, 20.0), with_radius(2.0));
    let grows = game.spawn(vec2(21.0, 29.0), PathAgent::default());
    game.run(0.5);
    game.change(grows, |agent| agent.radius = 1.5);
    game.run(1.0);
    game.watches_walls = true;
    game.arrive(put, vec2(30.0, 20.0), 20.0);
    assert_near(game.position(grows), vec2(22.0, 29.0), 0.01);
}

#[test]
fn one_in_a_closet_does_not_leave_through_its_wall() {
    let mut game =
        Game::drawn("......... ......... ......... ......... ....###.. ....#S#.. ....###..");
    game.watches_walls = false;
    let agent = game.send(game.mark('S'), vec2(2.0, 5.0), with_radius(1.0));
    game.run(3.0);
    assert_eq!(game.heard(agent), [Heard::Blocked(BlockReason::Unreachable)]);
    assert_eq!(game.position(agent), game.mark('S'));

    (4..7).for_each(|x| game.edit(vec2(x as f32, 2.0), Some(1.0)));
    game.arrive(agent, vec2(2.0, 5.0), 5.0);
}

#[test]
fn bodies_of_all_widths_cross_a_hall_and_a_door_without_overlapping() {
    // The last two seeds deadlock tile-locked bodies in the door, until a new leader or a random step.
    for seed in seeds(12).chain([98, 497]) {
        let (rng, movement) = (&mut Rng::with_seed(seed), MOVEMENTS[seed as usize % 3]);
        let door = 10 + rng.u32(..10);
        let mut game = Game::new(Level::from_fn(60, 40, |tile| {
            tile.x != 30 || (door..door + 9).contains(&tile.y)
        }));
        let mut agents = Vec::new();
        for place in (0..24)
            .map(|index| vec2([6.0, 14.0, 45.0, 53.0][index % 4], 4.0 + 6.0 * (index / 4) as f32))
        {
            let radius = [0.3, 0.3, 0.5, 0.9, 1.3, 2.0][rng.usize(..6)];
            agents.push((
                game.send(place, vec2(59.0 - place.x, place.y), body(radius, movement)),
                radius,
            ));
        }
        game.run_until(120.0, |game| {
            for (index, &(one, radius)) in agents.iter().enumerate() {
                for &(other, other_radius) in &agents[..index] {
                    let gap =
                        game.position(one).distance(game.position(other)) - radius - other_radius;
                    // Small tile-locked bodies only keep to their own tiles.
                    let is_loose =
                        movement != Movement::Free && f32::max(radius, other_radius) <= 0.5;

                    assert!(
                        is_loose || gap > -0.08,
                        "seed {seed}: radii {radius} and {other_radius} overlap by {gap}"
                    );
                }
            }
            agents.iter().all(|&(agent, _)| game.heard(agent).contains(&Heard::Arrived))
        });
    }
}

#[test]
fn it_pushes_through_idle_agents_and_walks_round_an_obstacle() {
    for movement in MOVEMENTS {
        let mut game = Game::new(Level::open(50, 21));
        game.spawn(vec2(35.0, 10.0), NavObstacle { radius: 1.2, ..default() });
        let homes = (0..9)
            .map(|index| vec2(15.0 + (index / 3) as f32 * 2.0, 8.0 + (index % 3) as f32 * 2.0));
        let idle: Vec<_> =
            homes.map(|home| (game.spawn(home, body(0.3, movement)), home)).collect();
        let agent = game.send(vec2(4.0, 10.0), vec2(45.0, 10.0), body(1.5, movement));
        let trail = game.arrive(agent, vec2(45.0, 10.0), 30.0);
        assert!(trail.iter().all(|at| at.distance(vec2(35.0, 10.0)) > 2.4), "{movement:?}");
        game.run(5.0);
        idle.into_iter().for_each(|(agent, home)| assert_near(game.position(agent), home, 0.1));
    }
}

#[test]
fn a_tile_locked_one_and_the_idle_agent_whose_place_it_covers_come_to_rest() {
    let (mut game, movement) = (Game::new(Level::open(16, 16)), MOVEMENTS[2]);
    let idle = game.spawn(vec2(9.0, 8.0), body(0.3, movement));
    let wide = game.send(vec2(2.5, 7.5), vec2(8.5, 7.5), body(0.9, movement));
    game.run(10.0);
    let places = [idle, wide].map(|agent| game.position(agent));
    for _ in 0..300 {
        game.step();
        assert_eq!([idle, wide].map(|agent| game.position(agent)), places);
    }
}

#[test]
fn kinds_that_nobody_uses_make_room_and_one_too_many_is_refused() {
    let mut game = Game::new(Level::open(40, 10));
    let kind = |cost: usize| PathAgent {
        profile: NavProfile::default().crossing("mud", 1.0 + cost as f32),
        ..default()
    };
    let agents: Vec<_> = (0..=NavMap::MAX_KINDS)
        .map(|index| game.send(vec2(index as f32, 0.0), vec2(index as f32, 9.0), kind(index)))
        .collect();
    game.run(4.0);
    let (&last, others) = agents.split_last().unwrap();
    assert_eq!(game.heard(last), [Heard::Failed(InvalidValue::Kind.into())]);
    assert!(others.iter().all(|&agent| game.heard(agent) == [Heard::Arrived]));

    game.entity(others[0]).despawn();
    game.entity(last).insert(PathRequest::to(world(vec2(39.0, 9.0))));
    game.arrive(last, vec2(39.0, 9.0), 5.0);
}

#[test]
fn chasers_that_meet_their_target_side_on_arrive_once() {
    hunt(30, |rng| {
        let mut game = Game::new(Level::open(50, 50));
        let mut radius = || pick(rng, &[0.3, 0.9, 1.3, 2.0]);
        let (own, its) = (radius(), radius());
        let target = game.spawn(vec2(25.0, 25.0), NavObstacle { radius: its, ..default() });
        let movement = pick(rng, &MOVEMENTS);
        let chasers = [5.0, 15.0, 25.0, 35.0].map(|x| {
            let start = vec2(x + rng.u32(..5) as f32, 5.0);
            game.spawn(start, (body(own, movement), PathRequest::chase(target)))
        });
        game.run(30.0);
        let has_caught = |chaser: &Entity| game.status(*chaser) == PathStatus::Arrived;
        let catchers: Vec<_> = chasers.into_iter().filter(has_caught).collect();
        game.forget_events();
        for cost in [None, Some(1.0)] {
            game.edit(vec2(25.0, 40.0), cost);
            game.run(1.0);
        }
        let events: usize = catchers.iter().map(|&chaser| game.heard(chaser).len()).sum();
        let is_right = !catchers.is_empty() && events == 0;
        is_right.then_some(()).ok_or(format!("{events} more events: {movement:?}, {own}, {its}"))
    });
}
