//! Many agents with one goal, and who is served first.

use crate::support::*;

/// Rooms of 24 by 24, with a door in each wall.
fn rooms() -> Level {
    let is_door = |along: u32, wall: u32| (along + 5 * wall) % 24 / 4 == 2;
    Level::from_fn(192, 192, |UVec2 { x, y }| match (x % 24, y % 24) {
        (23, 23) => false,
        (23, _) => is_door(y, x / 24),
        (_, 23) => is_door(x, y / 24),
        _ => true,
    })
}

fn ghost() -> PathAgent {
    PathAgent { speed: 12.0, groups: AvoidanceGroups::NONE, ..default() }
}

fn horde(game: &mut Game, count: usize, settings: PathAgent, request: &PathRequest) -> Vec<Entity> {
    let rng = &mut Rng::with_seed(3);
    game.run(1.0);
    game.watches_walls = count < 1000 && settings.movement == Movement::Free;
    let mut one = |_| {
        game.spawn(
            game.level.any_floor(rng).unwrap().as_vec2(),
            (settings.clone(), request.clone()),
        )
    };
    (0..count).map(&mut one).collect()
}

fn spent(game: &Game) -> u64 {
    game.app.world().resource::<PathBudget>().spent()
}

#[test]
fn thousands_set_off_within_a_few_frames_and_keep_up_with_a_running_target() {
    let mut game = Game::new(rooms());
    let player = game.spawn(vec2(100.0, 100.0), NavObstacle::default());
    let chasers =
        horde(&mut game, 5000, PathAgent { speed: 2.0, ..ghost() }, &PathRequest::chase(player));
    (0..5).for_each(|_| game.step());
    let waiting = chasers
        .iter()
        .filter(|&&agent| matches!(game.status(agent), PathStatus::Waiting(_)))
        .count();
    assert!(waiting <= 50, "{waiting} still wait");

    let place = |frame: i32| vec2(107.0, 107.0) + 9.0 * Vec2::from_angle(frame as f32 / 90.0);
    for frame in 0..150 {
        game.teleport(player, place(frame));
        game.step();
        assert!(spent(&game) < 1_020_000);
        for &agent in chasers.iter().filter(|_| frame > 60 && frame % 10 == 0) {
            let goal = game.get::<AgentRoute>(agent).goal().unwrap() / TILE;
            assert!(
                (frame - 30..=frame).any(|past| place(past).distance(goal) < 0.01),
                "frame {frame}: {goal}"
            );
        }
    }
}

#[test]
fn each_of_a_horde_walks_a_short_way_to_the_goal() {
    let locked = PathAgent { movement: Movement::TileLocked(Neighbours::Eight), ..ghost() };
    for settings in [ghost(), PathAgent { radius: 0.9, ..ghost() }, locked] {
        let (mut game, goal) = (Game::new(rooms()), uvec2(12, 12));
        let agents = horde(&mut game, 400, settings.clone(), &PathRequest::to_tile(goal));
        game.watches_walls &= settings.radius < 0.5;
        let best = game.level.dijkstra(goal);
        let least: Vec<_> = agents
            .iter()
            .map(|&agent| best[game.level.index(game.position(agent).as_uvec2())].unwrap())
            .collect();
        let (mut walked, mut is_shared) = (vec![0.0; agents.len()], false);
        game.run_until(60.0, |game| {
            for (&agent, walked) in agents.iter().zip(&mut walked) {
                *walked += game.get::<AgentVelocity>(agent).length() / TILE * game.frame_time;
                let end = game.get::<AgentRoute>(agent).corners().last();
                is_shared |= *walked > 20.0
                    && end.is_some_and(|&end| (end / TILE).distance(goal.as_vec2()) > 50.0);
            }
            agents.iter().all(|&agent| game.status(agent) == PathStatus::Arrived)
        });
        assert!(is_shared, "they planned alone");
        let slack = if settings.radius < 0.5 { 0.5 } else { 5.0 };
        walked.iter().zip(least).for_each(|(&walked, least)| {
            assert!(walked <= 1.25 * least + slack, "{walked} against {least}")
        });
    }
}

#[test]
fn a_horde_sent_where_it_cannot_get_gathers_outside_and_goes_in_when_a_way_opens() {
    let mut level = rooms();
    let ring =
        Level::open(5, 5).tiles().filter(|tile| tile.min_element() == 0 || tile.max_element() == 4);
    ring.for_each(|tile| level.set(tile + 10, None));
    let mut game = Game::new(level);
    let agents = horde(
        &mut game,
        2000,
        PathAgent { speed: 30.0, ..ghost() },
        &PathRequest::to_tile(uvec2(12, 12)),
    );
    let frames = game.run_until(1.0, |game| {
        agents.iter().all(|&agent| !matches!(game.status(agent), PathStatus::Waiting(_)))
    }) * 60.0;
    assert!(frames < 6.0, "{frames} frames");
    game.run_until(30.0, |game| {
        agents
            .iter()
            .all(|&agent| game.status(agent) == PathStatus::Blocked(BlockReason::Unreachable))
    });
    assert!(agents.iter().all(|&agent| game.position(agent).distance(vec2(12.0, 12.0)) < 3.1));

    game.edit(vec2(14.0, 12.0), Some(1.0));
    game.run_until(5.0, |game| {
        agents.iter().all(|&agent| game.status(agent) == PathStatus::Arrived)
    });
}

#[test]
fn a_horde_arrives_though_walls_change_in_every_frame() {
    let (mut game, rng) = (Game::new(rooms()), &mut Rng::with_seed(1));
    let agents = horde(
        &mut game,
        1500,
        PathAgent { speed: 20.0, ..ghost() },
        &PathRequest::to_tile(uvec2(1, 1)),
    );
    let mut rock = vec2(5.0, 5.0);
    game.run_until(40.0, |game| {
        game.edit(rock, Some(1.0));
        rock = (uvec2(rng.u32(..8), rng.u32(..8)) * 24 + uvec2(rng.u32(4..20), rng.u32(4..20)))
            .as_vec2();
        game.edit(rock, None);
        agents.iter().all(|&agent| game.status(agent) == PathStatus::Arrived)
    });
}

#[test]
fn archers_in_a_horde_stop_at_their_range() {
    let mut game = Game::new(Level::open(150, 150));
    let request = PathRequest::to_tile(uvec2(5, 5)).with_stopping_distance(30.0);
    let agents = horde(&mut game, 600, ghost(), &request);
    let far: Vec<_> = agents
        .into_iter()
        .filter(|&agent| game.position(agent).distance(vec2(5.0, 5.0)) > 30.0)
        .collect();
    game.run_until(30.0, |game| far.iter().all(|&agent| game.status(agent) == PathStatus::Arrived));
    far.iter().for_each(|&agent| {
        assert!((game.position(agent).distance(vec2(5.0, 5.0)) - 30.0).abs() < 0.1)
    });
}

#[test]
fn a_higher_priority_is_served_first_and_the_rest_still_are() {
    let (mut game, rng) = (Game::new(rooms()), &mut Rng::with_seed(1));
    game.run(1.0);
    game.app.insert_resource(PathBudget::new(50_000));
    let mut send = |priority| {
        let [start, goal] = [(); 2].map(|()| game.level.any_floor(rng).unwrap());
        game.spawn(start.as_vec2(), (ghost(), PathRequest::to_tile(goal).with_priority(priority)))
    };
    let (last, crowd, click) = (send(-1), (0..300).map(|_| send(0)).collect::<Vec<_>>(), send(1));
    let waits = |game: &Game, agent| matches!(game.status(agent), PathStatus::Waiting(_));
    game.step();
    assert!(!waits(&game, click) && waits(&game, crowd[100]));
    game.run_until(5.0, |game| !waits(game, crowd[280]));
    assert!(waits(&game, last));
    game.run_until(5.0, |game| !waits(game, last));
}

#[test]
fn a_throng_is_taken_in_over_some_frames_but_those_that_cannot_wait_at_once() {
    let mut game = Game::new(rooms());
    let here = PathRequest::to(world(vec2(100.0, 100.0)));
    let throng = horde(&mut game, 9000, ghost(), &here);
    let hero = game.spawn(vec2(5.0, 5.0), (ghost(), here.clone().with_priority(1)));
    let locked = PathAgent { movement: Movement::TileLocked(Neighbours::Eight), ..default() };
    game.spawn(vec2(9.0, 9.0), (locked, here));
    let bad = game.spawn(vec2(7.0, 7.0), (ghost(), PathRequest::to(Vec2::NAN)));
    game.step();
    assert!(throng.iter().all(|&agent| game.status(agent) != PathStatus::Idle));
    assert_eq!(game.status(hero), PathStatus::Moving);
    assert_eq!(game.status(bad), PathStatus::Waiting(WaitReason::Planning));
    let holds_its_tile = |nav: NavQuery| !nav.is_free(world(vec2(9.0, 9.0)));
    assert!(game.app.world_mut().run_system_cached(holds_its_tile).unwrap());

    (0..2).for_each(|_| game.step());
    assert_eq!(game.heard(bad), [Heard::Failed(FailReason::Invalid(InvalidValue::Goal))]);
}

#[test]
fn a_line_of_agents_that_are_gone_is_cleared_within_the_budget() {
    let mut game = Game::new(rooms());
    let throng = horde(&mut game, 3000, ghost(), &PathRequest::to(world(vec2(100.0, 100.0))));
    game.app.insert_resource(PathBudget::new(20_000));
    game.step();
    throng.into_iter().for_each(|agent| game.entity(agent).despawn());
    for _ in 0..3 {
        game.step();
        assert!((20_000..21_000).contains(&spent(&game)), "{}", spent(&game));
    }
    game.run_until(1.0, |game| spent(game) == 0);
}
