//! Agents that lose their goal or their place report that, and find another where they can.

use crate::support::*;

const UNREACHABLE: Heard = Heard::Blocked(BlockReason::Unreachable);

fn send_to_nearest(game: &mut Game) -> Entity {
    let goals = ['A', 'B'].map(|letter| world(game.mark(letter)));
    game.spawn(game.mark('S'), PathRequest::to_nearest(goals))
}

#[test]
fn an_agent_whose_nearest_goal_is_walled_up_after_it_arrived_goes_to_the_next() {
    let mut game = Game::drawn("A.S.......B");
    game.watches_walls = false;
    let agent = send_to_nearest(&mut game);
    game.arrive(agent, game.mark('A'), 1.0);
    game.run(5.0);
    game.edit(game.mark('A'), None);
    game.run(5.0);
    assert_near(game.position(agent), game.mark('B'), 0.01);
    assert_eq!(game.heard(agent).iter().filter(|&&heard| heard == Heard::Arrived).count(), 2);
    assert_eq!(game.get::<AgentRoute>(agent).chosen(), Some(1));
}

#[test]
fn an_agent_that_is_carried_out_of_reach_of_its_nearest_goal_goes_to_another() {
    for seconds_before in [0.2, 5.0] {
        let mut game = Game::drawn("A...S#T...B");
        let agent = send_to_nearest(&mut game);
        game.run(seconds_before);
        game.teleport(agent, game.mark('T'));
        game.run(3.0);
        assert_near(game.position(agent), game.mark('B'), 0.01);
        assert!(!game.heard(agent).contains(&UNREACHABLE) || seconds_before > 1.0);
    }
}

#[test]
fn an_agent_that_is_carried_off_its_goal_shows_how_its_way_back_goes() {
    let mut game = Game::drawn("S....A....G");
    let agent = game.send_one();
    game.arrive(agent, game.mark('G'), 3.0);
    game.teleport(agent, game.mark('S'));
    let obstacle = game.spawn(game.mark('A'), NavObstacle::default());
    game.run(0.5);
    assert_eq!(game.status(agent), PathStatus::Moving);
    game.trail_until(agent, PathStatus::Blocked(BlockReason::Crowd), 5.0);
    game.entity(obstacle).despawn();
    game.arrive(agent, game.mark('G'), 3.0);
    assert_eq!(game.heard(agent), [Heard::Arrived, Heard::Blocked(BlockReason::Crowd)]);
}

#[test]
fn an_agent_does_not_wait_in_a_passing_place_for_ever() {
    let mut game = Game::drawn("###.#### A......B");
    let (west, east) = (game.mark('A'), game.mark('B'));
    let mut both =
        [game.send(west, east, with_radius(0.4)), game.send(east, west, with_radius(0.4))];
    game.run_until(3.0, |game| both.iter().any(|&agent| game.position(agent).y > 0.3));
    both.sort_by_key(|&agent| game.position(agent).y > 0.3);
    let [passer, waiter] = both;
    // The passer seems to be coming, but the game never moves it.
    game.change(passer, |agent| agent.mover = Mover::Game);
    game.trail_until(waiter, PathStatus::Blocked(BlockReason::Crowd), 30.0);
}

#[test]
fn an_agent_at_rest_in_the_bend_of_a_passage_is_pushed_on_round_it() {
    let picture = "...G... ....... ###.### ###.### ##A.### #S.####";
    for radius in [0.3, 0.4, 0.5] {
        let mut game = Game::drawn(picture);
        game.spawn(game.mark('A'), with_radius(radius));
        let agent = game.send(game.mark('S'), game.mark('G'), with_radius(0.5));
        game.arrive(agent, game.mark('G'), 8.0);
    }
}

#[test]
fn an_agent_with_inertia_is_not_flung_by_a_new_wall() {
    let mut game = Game::new(Level::open(12, 1));
    game.watches_walls = false;
    let agent = game.spawn(vec2(0.6, 0.0), PathAgent { acceleration: Some(10.0), ..default() });
    game.step();
    game.edit(Vec2::ZERO, None);
    for _ in 0..60 {
        game.step();
        assert!(game.position(agent).x < 0.9, "{}", game.position(agent));
    }
}

#[test]
fn a_tile_locked_agent_that_the_game_moves_is_not_snatched_back_after_a_short_jump() {
    let mut game = Game::drawn("S.........G ##########. ...........");
    game.app.add_systems(Update, drive.after(PathingSystems::Apply));
    let (movement, mover) = (Movement::TileLocked(Neighbours::Four), Mover::Game);
    let agent = game.send(
        game.mark('S'),
        game.mark('G'),
        PathAgent { speed: 9.0, movement, mover, ..default() },
    );
    game.run(0.3);
    game.teleport(agent, game.position(agent).with_y(0.0));
    let trail = game.arrive(agent, game.mark('G'), 2.0);
    assert!(trail.windows(2).all(|step| step[0].distance(step[1]) < 0.2));
}

#[test]
fn a_paused_agent_that_fits_nowhere_says_so_once_it_goes_on() {
    let mut game = Game::drawn("S...G");
    game.watches_walls = false;
    let agent =
        game.send(game.mark('S'), game.mark('G'), PathAgent { paused: true, ..with_radius(1.0) });
    game.run(1.0);
    assert_eq!(game.heard(agent), []);
    game.change(agent, |agent| agent.paused = false);
    game.run(1.0);
    assert_eq!(game.heard(agent), [UNREACHABLE]);
}

#[test]
fn a_chase_of_the_target_that_was_caught_as_the_nearest_is_a_new_order() {
    let mut game = Game::drawn("S...G");
    let target = game.spawn(game.mark('G'), ());
    let agent = game.spawn(game.mark('S'), PathRequest::to_nearest([target]));
    game.run(2.0);
    game.entity(agent).insert(PathRequest::chase(target));
    game.run(0.2);
    assert_eq!(
        (game.status(agent), game.heard(agent)),
        (PathStatus::Arrived, vec![Heard::Arrived; 2])
    );
}

#[test]
fn an_agent_in_a_wall_that_is_taken_away_does_not_walk_on_through_others() {
    let mut game = Game::drawn("..#######");
    game.watches_walls = false;
    let agent = game.spawn(vec2(7.0, 0.0), PathAgent::default());
    game.run_until(1.0, |game| game.position(agent).x < 6.1);
    game.edit(vec2(6.0, 0.0), Some(1.0));
    game.run(2.0);
    assert_near(game.position(agent), vec2(6.0, 0.0), 0.21);
}

#[test]
fn a_wide_agent_does_not_leave_a_narrow_place_through_a_new_wall() {
    let mut game = Game::drawn("...###### .......AS ...######");
    game.watches_walls = false;
    let agent = game.send(game.mark('S'), Vec2::ONE, with_radius(1.0));
    game.trail_until(agent, PathStatus::LeavingWall, 1.0);
    game.edit(vec2(4.0, 1.0), None);
    game.run(3.0);
    assert!(game.position(agent).x > 4.5);
    assert_eq!(game.heard(agent), [UNREACHABLE]);
}

#[test]
fn a_wide_tile_locked_agent_leaves_any_narrow_place_or_says_that_it_cannot() {
    hunt(200, |rng| {
        let mut game = Game::new(Level::from_fn(12, 12, |_| rng.f32() > 0.35));
        game.watches_walls = false;
        game.set_frame_rate(20.0);
        let movement = Movement::TileLocked(Neighbours::Eight);
        let start = 11.0 * vec2(rng.f32(), rng.f32());
        let agent = game.send(start, Vec2::ONE, PathAgent { movement, ..with_radius(0.9) });
        game.run(10.0);
        let has_ended = matches!(game.status(agent), PathStatus::Arrived | PathStatus::Blocked(_));
        has_ended.then_some(()).ok_or(format!("{:?}", game.status(agent)))
    });
}

#[test]
fn one_that_can_reach_none_of_its_targets_is_not_blocked_anew_when_one_goes() {
    let mut game = Game::drawn("..#...");
    let targets = [3.0, 5.0].map(|x| game.spawn(vec2(x, 0.0), ()));
    let agent = game.spawn(Vec2::X, PathRequest::to_nearest(targets));
    game.run(1.0);
    game.entity(targets[0]).despawn();
    game.run(1.0);
    assert_eq!(game.heard(agent), [Heard::Blocked(BlockReason::Unreachable)]);
}

#[test]
fn a_fleeing_agent_closes_up_when_the_agents_that_fill_its_safe_place_go() {
    let mut game = Game::new(Level::open(12, 1));
    let threat = game.spawn(Vec2::ZERO, ());
    let flock =
        [3.0, 4.0, 5.0, 6.0].map(|x| game.spawn(vec2(x, 0.0), PathRequest::flee(threat, 30.0)));
    game.run(20.0);
    assert_eq!(game.status(flock[0]), PathStatus::Blocked(BlockReason::Crowd));
    flock[1..].iter().for_each(|&other| game.entity(other).despawn());
    game.run(3.0);
    assert_eq!(game.status(flock[0]), PathStatus::Blocked(BlockReason::Cornered));
    assert_near(game.position(flock[0]), vec2(11.0, 0.0), 0.1);
}

#[test]
fn an_agent_that_chose_its_nearest_goal_before_the_index_caught_up_chooses_again() {
    hunt(40, |rng| {
        let mut game = Game::drawn("A#S.............#..........B");
        let agent = send_to_nearest(&mut game);
        game.run(2.0);
        game.app.insert_resource(PathBudget::new(rng.u32(300..3000)));
        (3..28).for_each(|x| game.edit(vec2(x as f32, 0.0), Some(1.0 + rng.f32())));
        game.run(30.0);
        let status = game.status(agent);
        (status == PathStatus::Arrived).then_some(()).ok_or(format!("{status:?}"))
    });
}

#[test]
fn an_agent_that_begins_in_a_wall_chooses_its_nearest_goal_from_where_it_comes_out() {
    let mut game = Game::drawn("A##S......B");
    game.watches_walls = false;
    game.edit(game.mark('S'), None);
    let agent = send_to_nearest(&mut game);
    game.arrive(agent, game.mark('B'), 5.0);
}

#[test]
fn a_wide_agent_comes_out_of_a_link_where_it_fits() {
    for movement in [Movement::Free, Movement::TileLocked(Neighbours::Eight)] {
        let mut game = Game::drawn("....#...... .SA.#...G.. ....#...... ....#B.....");
        let link = NavLink::one_way(world(game.mark('A')), world(game.mark('B')));
        game.app.world_mut().spawn(link);
        let wide = PathAgent { movement, ..with_radius(0.9) };
        let agent = game.send(game.mark('S'), game.mark('G'), wide);
        game.run_until(5.0, |game| {
            assert_ne!(game.status(agent), PathStatus::LeavingWall);
            game.status(agent) == PathStatus::Arrived
        });
    }
}

#[test]
fn a_detour_that_comes_to_the_route_from_ahead_does_not_lead_back_along_it() {
    let mut game = Game::drawn("S..A........G #.#########.# #...........#");
    game.spawn(game.mark('A'), NavObstacle::default());
    let agent = game.send_one();
    let trail = game.arrive(agent, game.mark('G'), 10.0);
    let rest = trail.iter().skip_while(|at| at.x < 10.5);
    assert!(rest.clone().count() > 0 && rest.into_iter().all(|at| at.x > 10.0));
}

#[test]
fn a_detour_is_kept_by_one_that_is_pushed_out_of_sight_of_it() {
    let mut game = Game::drawn("S.A.....G #.#####.# #.#####.# #.......#");
    game.spawn(game.mark('A'), NavObstacle::default());
    let slow = PathAgent { speed: 0.8, ..default() };
    let agent = game.send(game.mark('S'), game.mark('G'), slow);
    game.run_until(15.0, |game| game.position(agent).y < 0.5 && game.position(agent).x > 1.4);
    // Put the agent back around the bend, from where the path past the obstacle is the shorter one.
    game.teleport(agent, vec2(1.0, 0.75));
    let trail = game.arrive(agent, game.mark('G'), 40.0);
    assert!(trail.iter().all(|at| at.x > 5.0 || at.y < 1.0), "it went back");
}

#[test]
fn a_wide_chaser_that_cannot_stir_knows_when_its_catch_has_gone() {
    let mut game = Game::drawn("..###..... G.###.....");
    let target = game.spawn(game.mark('G'), ());
    let wide = PathAgent { movement: Movement::TileLocked(Neighbours::Four), ..with_radius(0.9) };
    let agent = game.spawn(vec2(0.5, 0.5), (wide, PathRequest::chase(target)));
    game.trail_until(agent, PathStatus::Arrived, 1.0);
    game.teleport(target, vec2(9.0, 1.0));
    game.trail_until(agent, PathStatus::Blocked(BlockReason::Unreachable), 1.0);
}
