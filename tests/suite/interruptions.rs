//! Behaviors and link crossings that the game changes while they are under way.

use bevy::ecs::entity_disabling::Disabled;

use crate::support::*;

fn marks(game: &Game, letters: &str) -> Vec<Vec2> {
    letters.chars().map(|letter| world(game.mark(letter))).collect()
}

/// A link from `A` to `B`.
fn linked(picture: &str, traversal: Traversal) -> Game {
    let mut game = Game::drawn(picture);
    let link = NavLink::between(world(game.mark('A')), world(game.mark('B')));
    game.app.world_mut().spawn(link.with_traversal(traversal));
    game.watches_walls = false;
    game
}

fn hide(game: &mut Game, agent: Entity, meanwhile: impl Bundle) {
    game.entity(agent).insert(Disabled).insert(meanwhile);
    game.run(0.1);
    game.entity(agent).remove::<Disabled>();
}

#[test]
fn a_shorter_patrol_can_be_given_to_a_disabled_guard() {
    let mut game = Game::drawn("P..Q..R");
    let guard = game.spawn(game.mark('P'), PathRequest::patrol(marks(&game, "PQR")));
    game.run(1.0);
    let request = PathRequest::patrol(marks(&game, "P"));
    hide(&mut game, guard, request);
    game.arrive(guard, game.mark('P'), 3.0);
}

#[test]
fn a_behavior_that_comes_with_a_move_to_another_grid_replaces_the_old() {
    let (mut game, down) = Game::with_grid(default());
    let up = game.app.world_mut().spawn(NavGrid::default()).id();
    for grid in [down, up] {
        game.add_tilemap(grid, "..........", ());
    }
    let stops = [0.0, 3.0, 9.0].map(|x| world(vec2(x, 0.0)));
    let agent = game.spawn(Vec2::ZERO, (OnGrid(down), PathRequest::wander(stops[0], 2.0, 1)));
    game.run(0.5);
    game.entity(agent).insert((OnGrid(up), PathRequest::patrol(stops)));
    game.run_until(5.0, |game| game.position(agent).x > 8.9);
}

#[test]
fn a_patrol_goes_on_to_its_next_stop_after_a_reload() {
    let mut game = Game::drawn("P...Q...R");
    let guard = game.spawn(game.mark('P'), PathRequest::patrol(marks(&game, "PQR")));
    game.run_until(3.0, |game| game.position(guard).x > 5.0);
    let (tilemap, level) = (game.tilemap, game.level.clone());
    game.entity(tilemap).despawn();
    game.step();
    game.load(level);
    game.forget_events();
    game.run_until(3.0, |game| !game.heard(guard).is_empty());
    assert_near(game.position(guard), game.mark('R'), 0.01);
}

#[test]
fn an_empty_list_given_on_a_link_fails_once() {
    let mut game = linked("SA#BG", Traversal::Glide);
    let agent = game.send_one();
    game.trail_until(agent, PathStatus::CrossingLink, 2.0);
    game.entity(agent).insert(PathRequest::patrol([Vec2::ZERO; 0]));
    game.run(1.0);
    assert_eq!(game.heard(agent), [Heard::Failed(InvalidValue::Goal.into())]);
}

#[test]
fn a_crossing_that_ends_while_the_agent_is_disabled_puts_it_over() {
    let mut game = linked("SA#BG", Traversal::Game);
    let agent = game.send_one();
    game.trail_until(agent, PathStatus::CrossingLink, 2.0);
    game.entity(agent).insert(Disabled).remove::<CrossingLink>();
    game.step();
    assert_near(game.position(agent), game.mark('B'), 0.01);
}

#[test]
fn a_child_with_its_feet_elsewhere_crosses_each_kind_of_link() {
    for (traversal, mover) in [(Traversal::Jump, Mover::Game), (Traversal::Glide, Mover::Plugin)] {
        let mut game = linked("S.A#B.G", traversal);
        game.app.add_systems(Update, drive.after(PathingSystems::Apply));
        let parent = game.spawn(vec2(0.0, 2.0), ());
        let settings = PathAgent { feet_offset: world(vec2(0.0, -3.0)), mover, ..default() };
        let agent = game.send(Vec2::Y, game.mark('G'), settings);
        game.entity(agent).insert(ChildOf(parent));
        game.trail_until(agent, PathStatus::Arrived, 3.0);
        assert_near(game.position(agent), game.mark('G') + Vec2::Y, 0.06);
    }
}

#[test]
fn a_turn_lasts_until_its_link_is_crossed_and_keeps_its_other_steps() {
    let mut game = linked("SA#B.G", Traversal::Glide);
    let movement = Movement::TileLocked(Neighbours::Four);
    for (start, steps, end) in [('A', 0, 1.0), ('A', 1, 3.0), ('S', 1, 3.0), ('S', 2, 4.0)] {
        let agent =
            game.send(game.mark(start), game.mark('G'), PathAgent { movement, ..default() });
        let mut turns = TurnBased::default();
        (0..steps).for_each(|_| turns.give_step());
        game.entity(agent).insert(turns);
        game.run(0.2);
        game.run_until(2.0, |game| game.get::<TurnBased>(agent).is_done());
        assert_near(game.position(agent), vec2(end, 0.0), 0.01);
        game.entity(agent).despawn();
    }
}

#[test]
fn a_goal_stays_on_its_floor_while_the_way_leads_over_another() {
    let (mut game, down) = Game::with_grid(default());
    let up = game.app.world_mut().spawn(NavGrid::default()).id();
    let cellar = game.add_tilemap(down, "...#...", ());
    let attic = game.add_tilemap(up, ".......", ());
    for end in [0.0, 6.0].map(|x| world(vec2(x, 0.0))) {
        game.app.world_mut().spawn(NavLink::between(end, end).across(down, up));
    }
    for (request, floor) in [
        (PathRequest::to(world(vec2(4.0, 0.0))), down),
        (PathRequest::to_tile(uvec2(4, 0)), down),
        (PathRequest::to_tile_of(cellar, uvec2(4, 0)), down),
        (PathRequest::to_tile_of(attic, uvec2(4, 0)), up),
    ] {
        let agent = game.spawn(vec2(2.0, 0.0), (OnGrid(down), request));
        game.arrive(agent, vec2(4.0, 0.0), 5.0);
        assert_eq!(*game.get::<OnGrid>(agent), OnGrid(floor));
        game.entity(agent).despawn();
    }
}

#[test]
fn a_list_that_is_replaced_in_mid_choice_gets_its_own_nearest() {
    for frames in 1..12 {
        let mut game = Game::drawn("P.#.......... ..#.S.#.Q.... ......#.....R");
        game.run(0.1);
        game.app.insert_resource(PathBudget::new(300));
        let agent = game.spawn(game.mark('S'), PathRequest::to_nearest(marks(&game, "RQ")));
        (0..frames).for_each(|_| game.step());
        let request = PathRequest::to_nearest(marks(&game, "QR"));
        game.entity(agent).insert(request);
        game.arrive(agent, game.mark('Q'), 20.0);
    }
}

#[test]
fn an_order_that_is_replaced_in_mid_plan_does_not_fail_for_the_old() {
    for frames in 1..6 {
        let mut game = linked("S.A.B...#G", Traversal::Jump);
        game.run(0.1);
        game.app.insert_resource(PathBudget::new(50));
        let request = PathRequest::to(world(game.mark('G')));
        let agent = game.spawn(game.mark('S'), request.clone().fail_if_unreachable());
        (0..frames).for_each(|_| game.step());
        game.entity(agent).insert(request);
        game.trail_until(agent, PathStatus::Blocked(BlockReason::Unreachable), 20.0);
    }
}

#[test]
fn the_nearest_place_is_arrived_at_once_though_the_agent_is_hidden_there() {
    let mut game = Game::drawn("S..P..Q");
    let agent = game.spawn(game.mark('S'), PathRequest::to_nearest(marks(&game, "QP")));
    game.run(2.0);
    hide(&mut game, agent, ());
    game.run(1.0);
    assert_eq!(game.heard(agent), [Heard::Arrived]);
}

#[test]
fn nobody_arrives_at_an_entity_that_has_just_gone() {
    for frames in 25..45 {
        let mut game = Game::drawn("S..P......Q");
        let coins = ['P', 'Q'].map(|letter| game.spawn(game.mark(letter), ()));
        let agent = game.spawn(game.mark('S'), PathRequest::patrol(coins));
        (0..frames).for_each(|_| game.step());
        game.entity(coins[0]).despawn();
        game.forget_events();
        game.run(0.5);
        assert_eq!(game.heard(agent), []);
    }
}

#[test]
fn one_that_is_safe_stays_put_and_says_so_once_though_it_is_pushed() {
    let mut game = Game::new(Level::open(30, 5));
    let threat = game.spawn(Vec2::ZERO, ());
    let agent = game.spawn(vec2(15.0, 2.0), PathRequest::flee(threat, 5.0));
    game.run(1.0);
    assert_eq!(game.position(agent), vec2(15.0, 2.0));
    game.teleport(agent, vec2(15.0, 2.5));
    game.run(3.0);
    assert_eq!(game.heard(agent), [Heard::Arrived]);
}

#[test]
fn a_patrol_passes_a_stop_that_something_stands_on() {
    for movement in [Movement::Free, Movement::TileLocked(Neighbours::Eight)] {
        let mut game = Game::drawn("......... ......... P....Q... ......... .........");
        game.spawn(game.mark('Q'), NavObstacle { radius: 1.0, ..default() });
        let patrol = PathRequest::patrol(marks(&game, "QP"));
        let guard = game.spawn(vec2(1.0, 2.0), (PathAgent { movement, ..default() }, patrol));
        game.run_until(30.0, |game| game.position(guard).x < 0.01);
    }
}

#[test]
fn a_wanderer_that_is_cut_off_says_so_once_and_takes_a_new_link() {
    let mut game = Game::drawn("S.A#B.......G..");
    let agent = game.spawn(game.mark('S'), PathRequest::wander(world(game.mark('G')), 2.0, 1));
    game.run(6.0);
    assert_eq!(game.heard(agent), [Heard::Blocked(BlockReason::Unreachable)]);
    let link = NavLink::between(world(game.mark('A')), world(game.mark('B')));
    game.app.world_mut().spawn(link);
    game.run_until(6.0, |game| game.heard(agent).contains(&Heard::Arrived));
}

#[test]
fn each_behavior_goes_on_over_a_link_though_it_is_given_in_every_frame() {
    for kind in 0..3 {
        let mut game = linked("S.A#B..P.Q", Traversal::Glide);
        let request = [
            PathRequest::to_nearest(marks(&game, "QP")),
            PathRequest::patrol(marks(&game, "SP")),
            PathRequest::wander(world(game.mark('Q')), 2.0, 1),
        ][kind]
            .clone();
        let agent = game.spawn(game.mark('S'), ());
        game.run_until(20.0, |game| {
            game.entity(agent).insert(request.clone());
            game.heard(agent).len() == [1, 5, 5][kind]
        });
        assert!(game.heard(agent).iter().all(|&heard| heard == Heard::Arrived));
    }
}

#[test]
fn six_guards_on_one_patrol_all_keep_going_round() {
    for movement in [Movement::Free, Movement::TileLocked(Neighbours::Eight)] {
        let mut game = Game::drawn("P......Q ........ ........ S......R");
        let patrol = PathRequest::patrol(marks(&game, "PQRS")).with_pause(1.0);
        let settings = (PathAgent { movement, ..default() }, patrol);
        let guards =
            [1.0, 2.0, 3.0, 4.0, 5.0, 6.0].map(|x| game.spawn(vec2(x, 1.0), settings.clone()));
        game.run_until(60.0, |game| guards.iter().all(|&guard| game.heard(guard).len() > 10));
    }
}

#[test]
fn hundreds_of_ladders_keep_to_the_budget() {
    let mut game = Game::new(Level::from_fn(60, 59, |tile| tile.y % 2 == 0));
    for foot in Level::open(20, 29).tiles().map(|tile| (tile * uvec2(3, 2)).as_vec2()) {
        game.app.world_mut().spawn(NavLink::between(world(foot), world(foot + 2.0 * Vec2::Y)));
    }
    game.app.insert_resource(PathBudget::new(100_000));
    let agent = game.send(Vec2::ZERO, vec2(59.0, 58.0), PathAgent { speed: 20.0, ..default() });
    game.run_until(30.0, |game| {
        let spent = game.app.world().resource::<PathBudget>().spent();
        assert!(spent < 300_000, "{spent}");
        game.status(agent) == PathStatus::Arrived
    });
}
