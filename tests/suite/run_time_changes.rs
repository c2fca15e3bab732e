//! Games that change an agent, its order or its place in the hierarchy while it runs.

use bevy::ecs::entity_disabling::Disabled;

use crate::support::*;

fn locked() -> PathAgent {
    PathAgent { movement: Movement::TileLocked(Neighbours::Four), ..default() }
}

#[test]
fn an_order_given_to_a_disabled_agent_that_had_failed_is_a_new_order() {
    let mut game = Game::drawn("S...G...H");
    let target = game.spawn(game.mark('G'), ());
    let agent = game.spawn(game.mark('S'), PathRequest::chase(target));
    game.entity(target).despawn();
    game.run(0.1);
    let goal = game.mark('H');
    game.entity(agent).insert((Disabled, PathRequest::to(world(goal))));
    game.run(0.1);
    game.entity(agent).remove::<Disabled>();
    game.arrive(agent, goal, 5.0);
}

#[test]
fn an_agent_that_loses_its_parent_goes_on_from_where_it_then_is() {
    let mut game = Game::new(Level::open(20, 5));
    let parent = game.spawn(vec2(5.0, 0.0), ());
    let goal = vec2(15.0, 2.0);
    let agent = game.spawn(vec2(1.0, 2.0), (ChildOf(parent), PathRequest::to(world(goal))));
    game.run(0.5);
    game.entity(agent).remove::<ChildOf>();
    game.arrive(agent, goal, 10.0);
}

#[test]
fn an_arrival_is_told_once_though_the_way_back_was_shut_for_a_while() {
    let mut game = Game::drawn("S..D.G");
    let agent = game.send_one();
    game.arrive(agent, game.mark('G'), 5.0);
    game.edit(game.mark('D'), None);
    game.teleport(agent, game.mark('S'));
    game.run(3.0);
    assert_eq!(game.status(agent), PathStatus::Blocked(BlockReason::Unreachable));
    game.edit(game.mark('D'), Some(1.0));
    game.run(3.0);
    assert_eq!(game.heard(agent).iter().filter(|&&heard| heard == Heard::Arrived).count(), 1);
}

#[test]
fn a_wall_between_a_chaser_and_its_catch_ends_the_catch() {
    for settings in [default(), locked()] {
        let mut game = Game::drawn("S..D.G.");
        let target = game.spawn(game.mark('G'), NavObstacle::default());
        let request = PathRequest::chase(target).with_stopping_distance(3.0);
        let agent = game.spawn(game.mark('S'), (settings, request));
        game.run(3.0);
        assert_eq!(game.status(agent), PathStatus::Arrived);
        game.edit(game.mark('D') + Vec2::X, None);
        game.run(3.0);
        assert_ne!(game.status(agent), PathStatus::Arrived);
    }
}

#[test]
fn a_turn_ends_whatever_the_state_of_the_order() {
    let mut stuck = Vec::new();
    for case in ["unreachable", "fails", "gone", "idle", "in wall", "off map", "disabled", "there"]
    {
        let mut game = Game::drawn("S..#.G");
        let target = game.spawn(game.mark('G'), ());
        let agent = game.spawn(game.mark('S'), (locked(), TurnBased::default()));
        let to_goal = PathRequest::to(world(game.mark('G')));
        match case {
            "unreachable" => _ = game.entity(agent).insert(to_goal),
            "fails" => _ = game.entity(agent).insert(to_goal.fail_if_unreachable()),
            "gone" => {
                game.entity(agent).insert(PathRequest::chase(target));
                game.entity(target).despawn();
            }
            "disabled" => {
                game.entity(agent).insert(PathRequest::chase(target));
                game.entity(target).insert(Disabled);
            }
            "in wall" => game.teleport(agent, vec2(3.0, 0.0)),
            "off map" => game.teleport(agent, vec2(30.0, 0.0)),
            "there" => _ = game.entity(agent).insert(PathRequest::to(Vec2::ZERO)),
            _ => {}
        }
        game.watches_walls = false;
        for turn in 0..6 {
            game.entity(agent).get_mut::<TurnBased>().unwrap().give_step();
            game.run(2.0);
            if !game.get::<TurnBased>(agent).is_done() {
                stuck.push((case, turn));
                break;
            }
        }
    }
    assert_eq!(stuck, []);
}

#[test]
fn a_caught_target_is_followed_when_the_stopping_distance_shrinks() {
    let mut game = Game::drawn("S........G");
    let target = game.spawn(game.mark('G'), NavObstacle::default());
    let agent = game.spawn(game.mark('S'), PathRequest::chase(target).with_stopping_distance(5.0));
    game.run(3.0);
    game.entity(agent).insert(PathRequest::chase(target));
    game.run(3.0);
    assert!(game.position(agent).x > 8.0);
}

#[test]
fn an_arrived_agent_goes_back_to_its_goal_when_a_wall_on_it_is_gone() {
    for settings in [default(), locked()] {
        let mut game = Game::drawn("S...G..");
        game.watches_walls = false;
        let agent = game.send(game.mark('S'), game.mark('G'), settings);
        game.run(3.0);
        game.edit(game.mark('G'), None);
        game.run(3.0);
        game.edit(game.mark('G'), Some(1.0));
        game.run(3.0);
        assert_near(game.position(agent), game.mark('G'), 0.05);
        assert_eq!(game.heard(agent).iter().filter(|&&heard| heard == Heard::Arrived).count(), 1);
    }
}

#[test]
fn a_catch_is_not_told_again_when_only_settings_change() {
    let mut game = Game::drawn("S....G");
    let target = game.spawn(game.mark('G'), NavObstacle::default());
    let agent = game.spawn(game.mark('S'), PathRequest::chase(target));
    game.run(3.0);
    for paused in [true, false] {
        game.change(agent, |agent| agent.paused = paused);
        game.run(1.0);
    }
    game.edit(game.mark('S'), Some(3.0));
    game.run(1.0);
    assert_eq!(game.heard(agent), [Heard::Arrived]);
}

#[test]
fn a_tile_locked_agent_that_is_stopped_in_mid_step_ends_on_a_centre() {
    for frames in 1..30 {
        let mut game = Game::drawn("S........G");
        let agent = game.send(game.mark('S'), game.mark('G'), locked());
        (0..frames).for_each(|_| game.step());
        game.entity(agent).remove::<PathRequest>();
        game.change(agent, |agent| agent.speed = 0.5);
        game.run(6.0);
        assert_near(game.position(agent), game.position(agent).round(), 1e-3);
    }
}

#[test]
fn a_tile_locked_agent_paused_in_mid_step_finishes_it_afterwards() {
    let mut game = Game::drawn("S........G");
    let agent = game.send(game.mark('S'), game.mark('G'), locked());
    game.run(0.4);
    game.entity(agent).remove::<PathRequest>();
    game.change(agent, |agent| agent.paused = true);
    game.run(3.0);
    game.change(agent, |agent| agent.paused = false);
    game.run(3.0);
    assert_near(game.position(agent), game.position(agent).round(), 1e-3);
}

#[test]
fn a_far_offset_map_does_not_make_the_agent_drift() {
    for offset in [1e3, 1e4, 1e5] {
        for speed in [0.3, 4.0] {
            let mut game = Game::new(Level::open(30, 9));
            game.watches_walls = false;
            let (tilemap, offset) = (game.tilemap, Vec2::splat(offset));
            game.entity(tilemap).insert(Transform::from_translation(offset.extend(0.0)));
            let goal = offset / TILE + vec2(12.0, 7.0);
            let settings = PathAgent { speed, feet_offset: vec2(0.0, -7.3), ..default() };
            let agent = game.send(offset / TILE + 1.0, goal, settings);
            game.trail_until(agent, PathStatus::Arrived, 60.0);
            assert_near(game.position(agent) - vec2(0.0, 7.3 / TILE), goal, 0.02);
        }
    }
}

#[test]
fn a_stopping_distance_on_an_unreachable_goal_is_no_crowd() {
    let mut game = Game::drawn("S.......#G");
    let request = PathRequest::to(world(game.mark('G'))).with_stopping_distance(3.0);
    let agent = game.spawn(game.mark('S'), (PathAgent { speed: 1.0, ..default() }, request));
    game.run(10.0);
    assert_eq!(game.heard(agent), [Heard::Blocked(BlockReason::Unreachable)]);
}

#[test]
fn a_target_that_stands_in_a_corner_is_caught_once() {
    let mut game = Game::drawn("S........");
    let target = game.spawn(vec2(8.45, -0.45), ());
    let agent = game.spawn(game.mark('S'), (with_radius(0.5), PathRequest::chase(target)));
    game.run(5.0);
    assert_eq!(game.heard(agent).len(), 1);
}

#[test]
fn a_tile_locked_chaser_catches_a_player_who_stands_between_tiles() {
    let mut game = Game::drawn("S........");
    let target = game.spawn(vec2(5.6, 0.0), NavObstacle::default());
    let agent = game.spawn(game.mark('S'), (locked(), PathRequest::chase(target)));
    game.run(8.0);
    assert_eq!(game.heard(agent), [Heard::Arrived]);
}

#[test]
fn a_chaser_that_touches_its_target_at_a_corner_has_caught_it() {
    let mut game = Game::drawn("#.. S.#");
    let target = game.spawn(vec2(0.7, 0.75), NavObstacle::default());
    let agent = game.spawn(game.mark('S'), (with_radius(0.5), PathRequest::chase(target)));
    game.run(8.0);
    assert_eq!(game.heard(agent), [Heard::Arrived]);
}

/// Whether either agent still moves after half a minute.
fn is_restless(game: &mut Game, agents: [Entity; 2]) -> bool {
    game.run(30.0);
    let places = agents.map(|agent| game.position(agent));
    (0..300).any(|_| {
        game.step();
        agents.map(|agent| game.position(agent)) != places
    })
}

#[test]
fn an_idle_agent_and_a_blocked_one_do_not_fight_over_a_tile_for_ever() {
    let mut restless = Vec::new();
    for settings in [default(), locked()] {
        let mut game = Game::drawn(".....#. S...I#G .....#.");
        let idle = game.spawn(game.mark('I'), settings.clone());
        let blocked = game.send(game.mark('S'), game.mark('G'), settings);
        restless.push(is_restless(&mut game, [idle, blocked]));
    }
    assert_eq!(restless, [false; 2]);
}

#[test]
fn an_idle_agent_and_a_tile_locked_chaser_do_not_fight_over_a_tile_for_ever() {
    let mut game = Game::drawn(".....# S...IG .....#");
    let target = game.spawn(game.mark('G'), NavObstacle::default());
    let idle = game.spawn(game.mark('I'), locked());
    let chaser = game.spawn(game.mark('S'), (locked(), PathRequest::chase(target)));
    let is_restless = is_restless(&mut game, [idle, chaser]);
    assert_eq!((is_restless, game.heard(chaser).len()), (false, 1));
}

#[test]
fn an_idle_agent_and_one_sent_to_its_place_do_not_jostle_for_ever() {
    let mut game = Game::drawn(".....# S...I# .....#");
    let idle = game.spawn(game.mark('I'), PathAgent::default());
    let sent = game.send(game.mark('S'), game.mark('I'), default());
    assert!(!is_restless(&mut game, [idle, sent]));
}

#[test]
fn an_agent_that_grows_gets_a_route_that_it_fits() {
    let mut game = Game::drawn("..... .###. S###G");
    game.watches_walls = false;
    let agent = game.send(game.mark('S'), game.mark('G'), with_radius(0.1));
    game.run(0.2);
    game.change(agent, |agent| agent.radius = 0.5);
    game.step();
    assert_near(game.get::<AgentRoute>(agent).corners()[0], world(vec2(0.0, 2.0)), 0.1);
    game.arrive(agent, game.mark('G'), 2.0);
}

#[test]
fn an_agent_that_is_about_to_fall_asleep_still_notices_a_change() {
    for frames in 25..55 {
        let mut game = Game::drawn("S..");
        game.watches_walls = false;
        let agent = game.spawn(game.mark('S'), PathAgent::default());
        (0..frames).for_each(|_| game.step());
        game.edit(game.mark('S'), None);
        game.run(1.0);
        assert!(game.position(agent).x > 0.5, "after {frames} frames");
    }
}
