//! Free agents among many others, and what a game can set.

use crate::support::*;

const STUCK: Heard = Heard::Blocked(BlockReason::Crowd);

fn places(game: &Game, agents: &[Entity]) -> Vec<Vec2> {
    agents.iter().map(|&agent| game.position(agent)).collect()
}

fn arrivals(game: &Game, agent: Entity) -> usize {
    game.heard(agent).into_iter().filter(|&heard| heard == Heard::Arrived).count()
}

#[track_caller]
fn assert_still(game: &mut Game, agents: &[Entity]) {
    let before = places(game, agents);
    for _ in 0..180 {
        game.step();
        assert_eq!(places(game, agents), before);
    }
}

#[test]
fn agents_spawned_on_one_point_part_calmly() {
    for (point, radius) in
        [(Vec2::splat(8.0), 0.4), (Vec2::ZERO, 0.4), (Vec2::ZERO, 0.5), (vec2(8.0, 0.0), 0.3)]
    {
        let mut game = Game::new(Level::open(17, 17));
        let agents: Vec<_> = (0..20).map(|_| game.spawn(point, with_radius(radius))).collect();
        for _ in 0..360 {
            let before = places(&game, &agents);
            game.step();
            let steps =
                before.into_iter().zip(places(&game, &agents)).map(|(from, to)| from.distance(to));
            assert!(steps.into_iter().all(|step| step <= 4.01 * game.frame_time));
        }
        assert!(
            game.least_gap(&agents, radius) > -0.02,
            "{} at {point}",
            game.least_gap(&agents, radius)
        );
        assert!(places(&game, &agents).iter().all(|at| at.distance(point) < 14.0 * radius));
        assert_still(&mut game, &agents);
    }
}

#[test]
fn agents_sent_to_one_tile_gather_round_it_and_stand_still() {
    for seed in 0..8 {
        let (rng, mut game) = (&mut Rng::with_seed(seed), Game::new(Level::open(40, 30)));
        let (goal, radius) = (vec2(30.0, 15.0), [0.3, 0.4][seed as usize % 2]);
        let starts = Level::open(5, 8).tiles().map(|place| vec2(2.0, 8.0) + 2.0 * place.as_vec2());
        let agents: Vec<_> =
            starts.map(|start| game.send(start + rng.f32(), goal, with_radius(radius))).collect();
        game.run(16.0);
        assert!(agents.iter().all(|&agent| arrivals(&game, agent) == 1), "seed {seed}");
        let farthest =
            places(&game, &agents).iter().map(|at| at.distance(goal)).fold(0.0, f32::max);
        assert!(farthest < 12.0 * radius, "seed {seed}: one is {farthest} away");
        assert_still(&mut game, &agents);
    }
}

#[test]
fn agents_sent_to_the_end_of_a_corridor_queue_up_and_arrive() {
    let mut game = Game::new(Level::open(40, 1));
    let agents: Vec<_> =
        (0..12).map(|x| game.send(vec2(x as f32, 0.0), vec2(39.0, 0.0), default())).collect();
    game.run(20.0);
    assert!(agents.iter().all(|&agent| arrivals(&game, agent) == 1));
    assert_still(&mut game, &agents);
}

#[test]
fn a_horde_rings_its_target_and_only_those_that_touch_it_arrive() {
    let mut game = Game::new(Level::open(30, 30));
    let player = game.spawn(Vec2::splat(20.0), NavObstacle::default());
    let horde: Vec<_> = Level::open(8, 8)
        .tiles()
        .map(|at| game.spawn(at.as_vec2(), PathRequest::chase(player)))
        .collect();
    for place in [Vec2::splat(20.0), vec2(8.0, 20.0)] {
        game.teleport(player, place);
        game.run(15.0);
        let caught: Vec<_> =
            horde.iter().filter(|&&chaser| game.status(chaser) == PathStatus::Arrived).collect();
        assert!((5..=16).contains(&caught.len()), "{}", caught.len());
        assert!(caught.iter().all(|&&chaser| game.position(chaser).distance(place) < 1.3));
        let farthest =
            places(&game, &horde).iter().map(|at| at.distance(place)).fold(0.0, f32::max);
        assert!(farthest < 6.0, "{farthest}");
        assert_still(&mut game, &horde);
    }
    // When the front rank falls, the next closes up.
    let (fallen, rest): (Vec<_>, Vec<_>) =
        horde.iter().partition(|&&chaser| game.status(chaser) == PathStatus::Arrived);
    fallen.into_iter().for_each(|chaser: Entity| game.entity(chaser).despawn());
    game.run_until(4.0, |game| {
        rest.iter().filter(|&&chaser| game.status(chaser) == PathStatus::Arrived).count() >= 4
    });
}

fn two_doors_with_idlers(holds_ground: bool) -> (Game, Vec<Entity>, Entity) {
    let mut game =
        Game::new(Level::from_fn(21, 16, |tile| tile.x != 10 || [3, 4, 13].contains(&tile.y)));
    let idler = PathAgent { holds_ground, ..with_radius(0.45) };
    let idlers = Level::open(3, 2)
        .tiles()
        .map(|at| game.spawn((at + uvec2(9, 3)).as_vec2(), idler.clone()))
        .collect();
    game.run(2.0);
    let walker = game.send(vec2(2.0, 3.5), vec2(18.0, 3.5), with_radius(0.4));
    (game, idlers, walker)
}

#[test]
fn idle_agents_in_a_door_make_room_and_go_back() {
    let (mut game, idlers, walker) = two_doors_with_idlers(false);
    let homes = places(&game, &idlers);
    game.arrive(walker, vec2(18.0, 3.5), 9.0);
    game.run(6.0);
    for (at, home) in places(&game, &idlers).into_iter().zip(homes) {
        assert_near(at, home, 0.3);
    }
    assert!(
        idlers
            .iter()
            .all(|&idler| game.heard(idler).is_empty() && game.status(idler) == PathStatus::Idle)
    );
}

#[test]
fn agents_that_hold_their_ground_send_it_to_the_far_door() {
    let (mut game, idlers, walker) = two_doors_with_idlers(true);
    let homes = places(&game, &idlers);
    assert!(game.arrive(walker, vec2(18.0, 3.5), 10.0).iter().any(|at| at.y > 12.0));
    assert_eq!(places(&game, &idlers), homes);
}

#[test]
fn face_to_face_in_a_corridor_one_backs_out() {
    let mut game =
        Game::new(Level::from_fn(30, 5, |tile| !(4..26).contains(&tile.x) || tile.y == 2));
    let ends = [vec2(1.0, 2.0), vec2(28.0, 2.0)];
    let agents = [
        game.send(ends[0], ends[1], with_radius(0.4)),
        game.send(ends[1], ends[0], with_radius(0.4)),
    ];
    game.run_until(16.0, |game| agents.iter().all(|&agent| arrivals(game, agent) == 1));
}

#[test]
fn where_neither_can_pass_both_say_so_once_and_try_on_cheaply() {
    let mut game = Game::new(Level::open(12, 1));
    let ends = [Vec2::ZERO, vec2(11.0, 0.0)];
    let agents = [
        game.send(ends[0], ends[1], with_radius(0.4)),
        game.send(ends[1], ends[0], with_radius(0.4)),
    ];
    game.run(30.0);
    let mut work = 0;
    for _ in 0..1800 {
        game.step();
        work += game.app.world().resource::<PathBudget>().spent();
    }
    assert_eq!(agents.map(|agent| game.heard(agent)), [[STUCK]; 2]);
    assert!(work < 1800 * 200, "{work}");
    game.entity(agents[0]).despawn();
    game.arrive(agents[1], ends[0], 3.5);
}

#[test]
fn nobody_starves_behind_an_endless_stream() {
    for (door_width, gap_frames) in [(1, 18), (2, 10)] {
        let mut game = Game::new(Level::from_fn(41, 9, |tile| {
            !(19..22).contains(&tile.x) || (4..4 + door_width).contains(&tile.y)
        }));
        game.app.add_observer(|arrived: On<PathArrived>, mut commands: Commands| {
            commands.entity(arrived.entity).despawn()
        });
        let (mut frame, mut lone) = (0, None);
        // The stream's agents are near their goals, so each outranks the lone agent at first.
        game.run_until(60.0, |game| {
            frame += 1;
            if frame % gap_frames == 0 {
                let y = (frame / gap_frames % 7) as f32 + 1.0;
                game.send(vec2(26.0, y), vec2(15.0, y), with_radius(0.4));
            }
            if frame == 200 {
                lone = Some(game.send(vec2(10.0, 4.0), vec2(40.0, 4.0), with_radius(0.4)));
            }
            lone.is_some_and(|lone| game.position(lone).x > 28.0)
        });
    }
}

#[test]
fn the_boss_does_not_yield_to_minions() {
    let mut game = Game::new(Level::open(40, 3));
    let mut minion = |at: UVec2| game.send(at.as_vec2() + vec2(14.0, 0.0), at.as_vec2(), default());
    let minions: Vec<_> = Level::open(8, 3).tiles().map(&mut minion).collect();
    let boss =
        game.send(vec2(9.0, 1.0), vec2(39.0, 1.0), PathAgent { priority: 1, ..with_radius(0.5) });
    let trail = game.arrive(boss, vec2(39.0, 1.0), 10.0);
    assert!(
        trail
            .windows(2)
            .all(|step| step[1].x >= step[0].x - 0.005 && (step[1].y - 1.0).abs() < 0.5)
    );
    game.run_until(10.0, |game| minions.iter().all(|&minion| arrivals(game, minion) == 1));
}

#[test]
fn groups_say_who_avoids_whom() {
    let (ghost, flyer, shy) = (
        AvoidanceGroups::NONE,
        AvoidanceGroups::only(2),
        AvoidanceGroups { member_of: 2, avoids: 3 },
    );
    let cases = [
        (ghost, ghost, [false; 2]),
        (flyer, default(), [false; 2]),
        (flyer, flyer, [true; 2]),
        (shy, default(), [true, false]),
    ];
    for (first, second, expected) in cases {
        let mut game = Game::new(Level::open(12, 5));
        let ends = [vec2(1.0, 2.0), vec2(10.0, 2.0)];
        let agents = [(0, first), (1, second)].map(|(end, groups)| {
            game.send(ends[end], ends[1 - end], PathAgent { groups, ..default() })
        });
        let mut swerved = [false; 2];
        game.run_until(3.0, |game| {
            (0..2).for_each(|index| swerved[index] |= game.position(agents[index]).y != 2.0);
            agents.iter().all(|&agent| arrivals(game, agent) == 1)
        });
        assert_eq!(swerved, expected);
    }
}

#[test]
fn an_acceleration_limit_holds_from_start_to_stop() {
    let mut game = Game::new(Level::open(20, 20));
    let agent = game.send(
        Vec2::splat(2.0),
        vec2(15.0, 2.0),
        PathAgent { acceleration: Some(6.0), ..default() },
    );
    let mut trail = vec![game.position(agent); 2];
    for frame in 0..600 {
        if frame == 100 {
            game.entity(agent).insert(PathRequest::to(world(vec2(5.0, 15.0))));
        }
        game.step();
        trail.push(game.position(agent));
    }
    let jolt = trail
        .windows(3)
        .map(|at| (at[0] - 2.0 * at[1] + at[2]).length() * 3600.0)
        .fold(0.0, f32::max);
    assert!((5.9..6.2).contains(&jolt), "{jolt}");
    assert_near(game.position(agent), vec2(5.0, 15.0), 0.02);
    assert_eq!(game.heard(agent), [Heard::Arrived]);
}

#[test]
fn an_agent_with_little_acceleration_still_gets_round_corners() {
    let mut game = Game::drawn("S.#...#.. #.#.#.#.# #...#...G");
    let agent = game.send(
        game.mark('S'),
        game.mark('G'),
        PathAgent { speed: 8.0, acceleration: Some(4.0), ..default() },
    );
    game.arrive(agent, game.mark('G'), 12.0);
}

#[test]
fn a_sleeper_is_woken_by_whoever_needs_its_place() {
    let mut game = Game::drawn("S....A....G ######.####");
    let sleeper = game.spawn(game.mark('A'), with_radius(0.4));
    game.run(3.0);
    let walker = game.send(game.mark('S'), game.mark('G'), with_radius(0.4));
    game.arrive(walker, game.mark('G'), 5.0);
    game.run(3.0);
    assert_near(game.position(sleeper), game.mark('A'), 0.05);
}

#[test]
fn an_agent_that_stops_short_of_a_goal_is_no_goal_cluster_for_one_that_does_not() {
    let mut game = Game::new(Level::open(20, 1));
    let request = PathRequest::to(world(vec2(19.0, 0.0)));
    game.spawn(
        vec2(5.0, 0.0),
        (
            PathAgent { holds_ground: true, ..default() },
            request.clone().with_stopping_distance(8.0),
        ),
    );
    let swordsman = game.spawn(Vec2::ZERO, request);
    game.run(15.0);
    assert_eq!(game.heard(swordsman), [STUCK]);
}
