//! Goals that move.

use crate::support::*;

#[test]
fn a_chaser_arrives_at_each_catch_and_sets_off_once_the_target_has_clearly_left() {
    let mut game = Game::new(Level::open(20, 5));
    let target = game.spawn(vec2(6.0, 2.0), NavObstacle::default());
    let chaser = game.spawn(vec2(1.0, 2.0), PathRequest::chase(target));
    game.arrive(chaser, vec2(5.25, 2.0), 1.5);
    game.teleport(target, vec2(6.3, 2.0));
    game.run(2.0);
    assert_near(game.position(chaser), vec2(5.25, 2.0), 0.01);
    game.teleport(target, vec2(15.0, 2.0));
    game.run(0.1);
    game.arrive(chaser, vec2(14.25, 2.0), 2.5);
    assert_eq!(game.heard(chaser), [Heard::Arrived; 2]);
}

#[test]
fn it_catches_a_slower_target_that_runs_round_a_block() {
    let mut game =
        Game::new(Level::from_fn(30, 30, |tile| tile.min_element() < 8 || tile.max_element() > 21));
    let on_circle = |seconds: f32| 14.5 + 12.0 * Vec2::from_angle(seconds / 4.0);
    let target = game.spawn(on_circle(0.0), ());
    let chaser = game.spawn(vec2(20.0, 2.0), PathRequest::chase(target));
    let mut seconds = 0.0;
    game.run_until(12.0, |game| {
        seconds += game.frame_time;
        game.teleport(target, on_circle(seconds));
        assert!(matches!(game.status(chaser), PathStatus::Moving | PathStatus::Arrived));
        game.status(chaser) == PathStatus::Arrived
    });
    assert_near(game.position(chaser), game.position(target), 0.55);
}

#[test]
fn a_target_behind_a_wall_is_not_caught_until_the_chaser_has_walked_round() {
    let mut game = Game::drawn("S#G .#. .#. .#. ...");
    let target = game.spawn(game.mark('G'), NavObstacle::default());
    let chaser = game.spawn(game.mark('S'), PathRequest::chase(target).with_stopping_distance(2.5));
    game.trail_until(chaser, PathStatus::Arrived, 3.0);
    assert!(game.position(chaser).x > 1.5);
    assert!((game.position(chaser).distance(game.mark('G')) - 2.5).abs() < 0.01);

    // The target steps through the wall, and stays within a straight-line distance of 2.5.
    game.teleport(target, vec2(0.0, 3.0));
    game.run(0.1);
    assert_eq!(game.status(chaser), PathStatus::Moving);
    game.trail_until(chaser, PathStatus::Arrived, 3.0);
    assert!(game.position(chaser).x < 0.5);
}

#[test]
fn an_unreachable_target_is_shadowed_in_one_blocked_episode() {
    let mut game = Game::drawn("G........... ############ ............ S...........");
    let target = game.spawn(game.mark('G'), ());
    let chaser = game.spawn(game.mark('S'), PathRequest::chase(target));
    for x in [0.0, 5.0, 10.0] {
        game.teleport(target, vec2(x, 3.0));
        game.run(2.0);
        assert_near(game.position(chaser), vec2(x, 1.0), 0.01);
    }
    game.teleport(target, vec2(2.0, 0.0));
    game.trail_until(chaser, PathStatus::Arrived, 3.0);
    assert_eq!(game.heard(chaser), [Heard::Blocked(BlockReason::Unreachable), Heard::Arrived]);
}

#[test]
fn two_agents_that_chase_each_other_meet() {
    let mut game = Game::drawn("S.#.... ..#.#.. ....#.G");
    let first = game.spawn(game.mark('S'), ());
    let second = game.spawn(game.mark('G'), PathRequest::chase(first));
    game.entity(first).insert(PathRequest::chase(second));
    game.run(3.0);
    assert_eq!([game.heard(first), game.heard(second)], [[Heard::Arrived]; 2]);
    let gap = game.least_gap(&[first, second], 0.3);
    assert!((-0.01..0.25).contains(&gap), "{gap}");
}
