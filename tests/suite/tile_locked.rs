//! Agents that go from centre to centre, and hold their tiles.

use bevy::platform::collections::HashMap;

use crate::support::{scenes, *};

const ALL: [Neighbours; 3] = [Neighbours::Four, Neighbours::Eight, Neighbours::EightCuttingCorners];

fn locked(neighbours: Neighbours) -> PathAgent {
    PathAgent { movement: Movement::TileLocked(neighbours), ..default() }
}

/// Steps once, and checks that none of `agents` share or swap a tile, or cross diagonals.
#[track_caller]
fn step_apart(game: &mut Game, agents: &[Entity]) {
    let tiles = |game: &Game| {
        agents
            .iter()
            .map(|&agent| (game.position(agent) + 0.5).floor().as_ivec2())
            .collect::<Vec<_>>()
    };
    let before = tiles(game);
    game.step();
    let (mut holders, mut crossings) = (HashMap::new(), HashMap::new());
    for (index, (from, to)) in before.into_iter().zip(tiles(game)).enumerate() {
        assert_eq!(holders.insert(to, index), None, "two agents are on {to}");
        assert!(game.level.cost(to).is_some(), "an agent is in the wall at {to}");
        // In a swap, and in two crossing diagonals, the two steps have the same midpoint.
        assert!(
            from == to || crossings.insert(from + to, index).is_none(),
            "two steps cross between {from} and {to}"
        );
    }
}

#[track_caller]
fn play(
    level: Level,
    trips: &[(Vec2, Vec2)],
    limit: f32,
    mut settings: impl FnMut() -> PathAgent,
) -> f32 {
    let mut game = Game::new(level);
    game.watches_walls = false;
    let agents: Vec<_> = trips
        .iter()
        .map(|&(start, goal)| game.send((start + 0.001).round(), goal, settings()))
        .collect();
    let mut waiting = agents.clone();
    for frame in 0..(limit * 60.0) as u32 {
        step_apart(&mut game, &agents);
        waiting.retain(|&agent| game.status(agent) != PathStatus::Arrived);
        if waiting.is_empty() {
            return frame as f32 / 60.0;
        }
    }
    let waiting: Vec<_> = waiting
        .iter()
        .map(|&agent| (game.position(agent), game.status(agent), game.get::<PathRequest>(agent)))
        .collect();
    panic!("not there after {limit} s: {waiting:?}");
}

#[test]
fn it_goes_from_centre_to_centre_by_the_neighbours_that_it_is_given() {
    for (neighbours, length) in
        ALL.into_iter().zip([10.0, 8.0 + 2.0_f32.sqrt(), 2.0 + 4.0 * 2.0_f32.sqrt()])
    {
        let mut game = Game::drawn("S..#..G ...#... ##...##");
        game.watches_walls = neighbours != Neighbours::EightCuttingCorners;
        let agent = game.send(game.mark('S'), game.mark('G') + 0.3, locked(neighbours));
        let trail = game.arrive(agent, game.mark('G'), 3.0);
        let is_on_a_step = |at: &Vec2| {
            let offset = (at - at.round()).abs();
            offset.min_element() < 1e-4
                || neighbours != Neighbours::Four && (offset.x - offset.y).abs() < 1e-4
        };
        assert!(trail.iter().all(is_on_a_step), "{trail:?}");
        let walked = (trail.len() - 1) as f32 * 4.0 / 60.0;
        assert!(walked <= length + 0.15, "{neighbours:?} walked {walked}");
    }
}

#[test]
fn the_door_and_the_bay_clear() {
    for seed in 0..21 {
        let neighbours = ALL[seed as usize % 3];
        for scene in [scenes::two_way_door(seed), scenes::bay(seed), scenes::narrow_door(seed)] {
            let trips: Vec<_> =
                scene.trips.iter().map(|&(start, goal)| (start - 0.01, goal)).collect();
            play(Level::of(&scene), &trips, 90.0, || locked(neighbours));
        }
    }
}

#[test]
fn agents_of_all_speeds_reach_distinct_goals_among_rooms_and_dead_ends() {
    // In the last four seeds, agents go in a circle until a random step breaks the livelock.
    for seed in seeds(12).chain([276, 538, 652, 1353]) {
        let (rng, scene) = (&mut Rng::with_seed(seed), scenes::clutter(seed));
        let settings = || PathAgent {
            speed: [2.0, 4.0, 6.0, 15.0][rng.usize(..4)],
            ..locked(ALL[seed as usize % 3])
        };
        play(Level::of(&scene), &scene.trips[..80], 120.0, settings);
    }
}

#[test]
fn one_in_a_dead_end_is_let_out_for_another_to_go_deeper() {
    for neighbours in ALL {
        let level = Level::drawn("...#### ....A.G S..####");
        play(
            level.clone(),
            &[(level.mark('S'), level.mark('G')), (level.mark('A'), level.mark('A'))],
            6.0,
            || locked(neighbours),
        );
        play(
            level.clone(),
            &[(level.mark('S'), level.mark('G')), (level.mark('G'), level.mark('S'))],
            6.0,
            || locked(neighbours),
        );
    }
}

#[test]
fn four_that_reach_a_crossing_together_take_turns() {
    let level = Level::from_fn(9, 9, |tile| tile.x == 4 || tile.y == 4);
    let ends = [vec2(0.0, 4.0), vec2(8.0, 4.0), vec2(4.0, 0.0), vec2(4.0, 8.0)];
    for neighbours in ALL {
        play(level.clone(), &ends.map(|end| (end, 8.0 - end)), 20.0, || locked(neighbours));
    }
}

#[test]
fn tiles_come_free_when_an_agent_is_teleported_or_despawned_in_mid_step() {
    let removals: [fn(&mut Game, Entity); 3] = [
        |game, agent| game.teleport(agent, vec2(3.0, 2.0)),
        |game, agent| game.entity(agent).despawn(),
        |game, agent| _ = game.entity(agent).remove::<(PathAgent, PathRequest)>(),
    ];
    for remove in removals {
        let mut game = Game::drawn("....... ####### S..A..G");
        let slow = game.send(
            game.mark('A'),
            game.mark('G'),
            PathAgent { speed: 0.1, ..locked(Neighbours::Four) },
        );
        let fast = game.send(game.mark('S'), game.mark('G'), locked(Neighbours::Four));
        (0..120).for_each(|_| step_apart(&mut game, &[slow, fast]));
        remove(&mut game, slow);
        game.arrive(fast, game.mark('G'), 1.3);
    }
}

#[test]
fn agents_spawned_on_one_tile_spread_out_and_those_sent_to_one_gather() {
    let mut game = Game::new(Level::open(30, 15));
    let agents: Vec<_> =
        (0..20).map(|_| game.spawn(vec2(3.2, 7.1), locked(Neighbours::Eight))).collect();
    game.run(8.0);
    agents
        .iter()
        .for_each(|&agent| _ = game.entity(agent).insert(PathRequest::to_tile(uvec2(22, 7))));
    (0..900).for_each(|_| step_apart(&mut game, &agents));
    for &agent in &agents {
        assert_eq!(
            (game.status(agent), **game.get::<AgentVelocity>(agent)),
            (PathStatus::Arrived, Vec2::ZERO)
        );
        assert!(
            game.position(agent).distance(vec2(22.0, 7.0)) < 5.0
                && game.position(agent).fract() == Vec2::ZERO
        );
    }
}

#[test]
fn agents_shut_into_one_tile_say_so_and_part_when_it_opens() {
    let cell = uvec2(2, 2);
    let mut game = Game::new(Level::from_fn(12, 5, |tile| tile == cell || tile.x > 3));
    let agents = [uvec2(10, 1), uvec2(10, 3)].map(|goal| {
        game.spawn(cell.as_vec2(), (locked(Neighbours::Four), PathRequest::to_tile(goal)))
    });
    game.run(5.0);
    for agent in agents {
        assert_eq!(game.heard(agent), [Heard::Blocked(BlockReason::Unreachable)]);
    }
    game.edit(vec2(3.0, 2.0), Some(1.0));
    game.run(5.0);
    assert_eq!(agents.map(|agent| game.status(agent)), [PathStatus::Arrived; 2]);
    assert_eq!(agents.map(|agent| game.position(agent)), [vec2(10.0, 1.0), vec2(10.0, 3.0)]);
}

#[test]
fn a_turn_based_agent_takes_one_step_for_each_that_it_is_given() {
    let mut game = Game::drawn("S...G");
    let agent = game.spawn(
        game.mark('S'),
        (locked(Neighbours::Four), TurnBased::default(), PathRequest::to_tile(uvec2(4, 0))),
    );
    for (steps, x) in [(0, 0.0), (1, 1.0), (2, 3.0), (0, 3.0), (3, 4.0)] {
        (0..steps).for_each(|_| game.entity(agent).get_mut::<TurnBased>().unwrap().give_step());
        assert_eq!(game.get::<TurnBased>(agent).is_done(), steps == 0);
        game.run(5.0);
        assert_eq!(
            (game.position(agent), game.get::<TurnBased>(agent).is_done()),
            (vec2(x, 0.0), true)
        );
    }
    assert_eq!(game.heard(agent), [Heard::Arrived]);
}

#[test]
fn turn_based_chasers_surround_a_player_whose_tile_they_leave_alone() {
    for (neighbours, sides) in [(Neighbours::Four, 4), (Neighbours::Eight, 8)] {
        let mut game = Game::new(Level::open(20, 9));
        let player = game.spawn(vec2(15.0, 4.0), NavObstacle::default());
        let bundle = (locked(neighbours), TurnBased::default(), PathRequest::chase(player));
        let chasers: Vec<_> =
            (0..10).map(|x| game.spawn(vec2(x as f32, 4.0), bundle.clone())).collect();
        for _ in 0..40 {
            let before: Vec<_> = chasers.iter().map(|&chaser| game.position(chaser)).collect();
            chasers.iter().for_each(|&chaser| {
                game.entity(chaser).get_mut::<TurnBased>().unwrap().give_step()
            });
            (0..30).for_each(|_| step_apart(&mut game, &[&chasers[..], &[player]].concat()));
            for (&chaser, from) in chasers.iter().zip(before) {
                assert!(
                    game.get::<TurnBased>(chaser).is_done()
                        && game.position(chaser).distance(from) < 1.5
                );
            }
        }
        assert_eq!(
            chasers.iter().filter(|&&chaser| game.status(chaser) == PathStatus::Arrived).count(),
            sides
        );
        let is_free = |nav: NavQuery| [16.0, 19.0, 20.0].map(|x| nav.is_free(world(vec2(x, 4.0))));
        let free = bevy::ecs::system::RunSystemOnce::run_system_once(game.app.world_mut(), is_free);
        assert_eq!(free.unwrap(), [false, true, false]);
    }
}

#[test]
fn it_walks_round_the_player_and_free_agents_walk_round_it() {
    let mut game = Game::new(Level::open(15, 5));
    let player = game.spawn(vec2(4.0, 2.0), NavObstacle::default());
    let stepper = game.send(vec2(0.0, 2.0), vec2(8.0, 2.0), locked(Neighbours::Four));
    (0..200).for_each(|_| step_apart(&mut game, &[player, stepper]));
    let free = game.send(vec2(13.0, 2.0), vec2(6.0, 2.0), default());
    let trail = game.arrive(free, vec2(6.0, 2.0), 2.5);
    assert_eq!(game.position(stepper), vec2(8.0, 2.0));
    assert!(trail.iter().all(|at| at.distance(vec2(8.0, 2.0)) > 0.55));
}

#[test]
fn it_turns_back_from_a_door_that_shuts_in_mid_step() {
    let mut game = Game::drawn("..... .#.#. .###. S.A.G");
    let file = [(1.0, 4.0), (0.0, 3.0)]
        .map(|(from, to)| game.send(from * Vec2::X, to * Vec2::X, locked(Neighbours::Four)));
    game.run_until(1.0, |game| game.position(file[0]).x > 1.1);
    game.edit(game.mark('A'), None);
    (0..600).for_each(|_| step_apart(&mut game, &file));
    assert_eq!(file.map(|agent| game.heard(agent)), [[Heard::Arrived]; 2]);
}

#[test]
fn those_of_another_group_pass_through_walkers_but_not_each_other() {
    let mut game = Game::drawn("S..A..G");
    let flyer = PathAgent { groups: AvoidanceGroups::only(2), ..locked(Neighbours::Four) };
    game.spawn(game.mark('A'), PathAgent { holds_ground: true, ..locked(Neighbours::Four) });
    game.spawn(vec2(2.0, 0.0), NavObstacle::default());
    game.spawn(vec2(5.0, 0.0), PathAgent { holds_ground: true, ..flyer.clone() });
    let agent = game.send(game.mark('S'), game.mark('G'), flyer);
    game.run(3.0);
    assert_eq!(game.position(agent), vec2(4.0, 0.0));
}

#[test]
fn a_step_that_an_agent_cannot_take_does_not_hold_up_the_turn() {
    let mut game = Game::drawn("S...G");
    let agent = game.spawn(game.mark('S'), TurnBased::default());
    game.entity(agent).get_mut::<TurnBased>().unwrap().give_step();
    game.step();
    assert!(game.get::<TurnBased>(agent).is_done());
}
