//! Agents cost little while they wait, rest or only walk on, and their behaviour is unchanged by that.

use crate::support::*;

const PLANNING: PathStatus = PathStatus::Waiting(WaitReason::Planning);

/// An open field whose index is built, and whose planner then has `budget` for each frame.
fn field(side: u32, budget: u32) -> Game {
    let mut game = Game::new(Level::open(side, side));
    game.run(0.2);
    game.app.insert_resource(PathBudget::new(budget));
    game
}

#[test]
fn agents_that_wait_long_for_the_planner_all_get_their_turn() {
    for movement in [Movement::Free, Movement::TileLocked(Neighbours::Eight)] {
        let mut game = field(80, 100);
        let send = |row| {
            let start = vec2(0.0, 2.0 * row as f32);
            game.send(start, start.with_x(6.0), PathAgent { movement, ..default() })
        };
        let agents: Vec<_> = (0..40).map(send).collect();
        game.run(0.6);
        assert_eq!(game.status(agents[39]), PLANNING);
        game.run_until(20.0, |game| {
            agents.iter().all(|&agent| game.status(agent) == PathStatus::Arrived)
        });
    }
}

#[test]
fn one_that_waits_for_the_planner_makes_room() {
    let mut game = Game::drawn("S.............G");
    let walker = game.send_one();
    game.run_until(1.0, |game| game.status(walker) == PathStatus::Moving);
    game.app.insert_resource(PathBudget::new(0));
    let waiter = game.send(vec2(6.0, 0.0), vec2(1.0, 0.0), default());
    game.run_until(3.0, |game| game.position(waiter).distance(vec2(6.0, 0.0)) > 0.1);
    assert_eq!(game.status(waiter), PLANNING);
    assert!(game.least_gap(&[walker, waiter], 0.3) > -0.06);
}

#[test]
fn chasers_that_wait_for_the_planner_keep_track_of_their_targets() {
    let mut game = field(30, 0);
    let targets = [(); 2].map(|()| game.spawn(vec2(29.0, 10.0), ()));
    let [chaser, bereft] = [0, 1].map(|which| {
        game.spawn(vec2(15.0, 10.0 + which as f32), PathRequest::chase(targets[which]))
    });
    game.run(1.0);
    game.entity(targets[1]).despawn();
    game.teleport(targets[0], vec2(0.0, 10.0));
    game.step();
    assert_eq!(game.status(bereft), PathStatus::Failed(FailReason::TargetGone));
    game.run(0.3);
    game.app.insert_resource(PathBudget::default());
    game.step();
    assert_eq!(game.get::<AgentRoute>(chaser).goal(), Some(world(vec2(0.0, 10.0))));
}

#[test]
fn one_at_ease_flees_as_soon_as_a_threat_from_afar_is_too_near() {
    let mut game = Game::new(Level::open(80, 9));
    let threat = game.spawn(vec2(0.0, 4.0), ());
    let agent = game.spawn(vec2(60.0, 4.0), PathRequest::flee(threat, 5.0));
    for step in 0..275 {
        game.teleport(threat, vec2(0.2 * step as f32, 4.0));
        game.step();
    }
    assert_near(game.position(agent), vec2(60.0, 4.0), 1e-3);
    game.teleport(threat, vec2(55.2, 4.0));
    (0..2).for_each(|_| game.step());
    assert_eq!(game.status(agent), PathStatus::Moving);
}

#[test]
fn a_chaser_far_behind_hears_of_a_jump_at_once_and_of_a_small_move_soon() {
    let mut game = Game::new(Level::open(80, 20));
    let target = game.spawn(vec2(79.0, 0.0), ());
    let chaser = game.spawn(Vec2::ZERO, PathRequest::chase(target));
    game.run(0.5);
    for (place, seconds) in [(vec2(79.0, 15.0), game.frame_time), (vec2(79.0, 16.25), 0.3)] {
        game.teleport(target, place);
        game.run(seconds);
        assert_eq!(game.get::<AgentRoute>(chaser).goal(), Some(world(place)));
    }
}

#[test]
fn frames_of_any_length_keep_speed_and_end_on_the_goal() {
    let rng = &mut Rng::with_seed(1);
    for acceleration in [None, Some(8.0)] {
        let mut game = field(12, 100_000);
        let goal = vec2(10.0, 0.0);
        let agent = game.send(Vec2::ZERO, goal, PathAgent { acceleration, ..default() });
        game.run_until(30.0, |game| {
            let (x, speed) = (game.position(agent).x, game.get::<AgentVelocity>(agent).x / TILE);
            assert!(x < goal.x + 0.05, "{x}");
            assert!(!(2.0..7.0).contains(&x) || (speed - 4.0).abs() < 0.01, "{speed} at {x}");
            game.set_frame_rate([8.0, 30.0, 60.0, 240.0][rng.usize(..4)]);
            game.status(agent) == PathStatus::Arrived
        });
        assert_near(game.position(agent), goal, 0.05);
    }
}

/// Enough agents to fill several of the tasks' batches. Some agents leave and are replaced.
#[test]
fn thousands_of_both_kinds_arrive_while_others_come_and_go() {
    let mut game = Game::new(Level::open(200, 110));
    game.watches_walls = false;
    let start = |number: usize| vec2(8.0 * (number % 24) as f32, (number / 24) as f32);
    let send = |game: &mut Game, number: usize| {
        let movement = if number.is_multiple_of(3) {
            Movement::TileLocked(Neighbours::Four)
        } else {
            Movement::Free
        };
        game.send(start(number), start(number) + 5.0 * Vec2::X, PathAgent { movement, ..default() })
    };
    let mut agents: Vec<_> = (0..2600).map(|number| send(&mut game, number)).collect();
    game.run(0.5);
    for number in (0..agents.len()).step_by(7) {
        game.entity(agents[number]).despawn();
        agents[number] = send(&mut game, number);
    }
    game.run(2.0);
    for (number, &agent) in agents.iter().enumerate() {
        assert_eq!(game.heard(agent), [Heard::Arrived]);
        assert_near(game.position(agent), start(number) + 5.0 * Vec2::X, 0.01);
    }
}
