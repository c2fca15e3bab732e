//! Agents that want the same place come to rest, report their true status, and go on when it is free.

use crate::support::*;

const JAMMED: PathStatus = PathStatus::Blocked(BlockReason::Crowd);
const MOVEMENTS: [Movement; 2] = [Movement::Free, Movement::TileLocked(Neighbours::Four)];

fn count(game: &Game, agents: &[Entity], event: Heard) -> usize {
    agents.iter().flat_map(|&agent| game.heard(agent)).filter(|&heard| heard == event).count()
}

#[test]
fn a_fleeing_agent_does_not_livelock_with_an_agent_whose_place_it_has_taken() {
    let mut game = Game::new(Level::open(14, 1));
    game.set_frame_rate(20.0);
    let (threat, swift) = (game.spawn(Vec2::ZERO, ()), PathAgent { speed: 9.0, ..default() });
    game.spawn(vec2(6.6, 0.0), swift.clone());
    let agent = game.spawn(vec2(3.0, 0.0), (swift, PathRequest::flee(threat, 7.5)));
    game.run(20.0);
    game.forget_events();
    game.run(20.0);
    assert_eq!((game.status(agent), game.heard(agent)), (PathStatus::Arrived, vec![]));
}

#[test]
fn two_chasers_with_room_for_one_do_not_take_turns_for_ever() {
    for movement in MOVEMENTS {
        let mut game = Game::new(Level::open(24, 3));
        let both = [2.0, 20.0].map(|x| {
            let order = PathRequest::chase(game.spawn(vec2(10.0, -0.3), ()));
            game.spawn(vec2(x, 1.0), (PathAgent { movement, ..with_radius(1.3) }, order))
        });
        game.run(10.0);
        assert!(count(&game, &both, Heard::Arrived) > 0, "{movement:?}");
        game.forget_events();
        game.run(20.0);
        assert_eq!(count(&game, &both, Heard::Arrived), 0, "{movement:?}");
    }
}

#[test]
fn a_chaser_closes_up_when_the_one_before_it_goes_on_with_its_patrol() {
    let mut game = Game::drawn("SA....G....B");
    let stops = ['G', 'B'].map(|letter| game.spawn(game.mark(letter), ()));
    let patrol = PathRequest::patrol(stops).with_pause(6.0);
    let guard = game.spawn(game.mark('A'), (with_radius(0.5), patrol));
    let chaser = game.spawn(game.mark('S'), (with_radius(0.5), PathRequest::chase(stops[0])));
    game.trail_until(guard, PathStatus::Arrived, 3.0);
    game.trail_until(chaser, JAMMED, 4.0);
    game.trail_until(chaser, PathStatus::Arrived, 8.0);
}

#[test]
fn nobody_arrives_behind_one_that_cannot_get_to_the_same_goal() {
    let mut game = Game::drawn("S.A~..........G");
    game.tile(vec2(3.0, 0.0)).insert(NavTerrain::new("water"));
    let (goal, profile) = (game.mark('G'), NavProfile::default().crossing("water", 1.0));
    let stranded = game.send(game.mark('A'), goal, PathAgent { holds_ground: true, ..default() });
    game.run(1.0);
    let swimmer = game.send(game.mark('S'), goal, PathAgent { profile, ..with_radius(0.4) });
    game.run(15.0);
    assert_eq!(game.heard(swimmer), [Heard::Blocked(BlockReason::Crowd)]);
    game.entity(stranded).despawn();
    game.arrive(swimmer, goal, 5.0);
}

#[test]
fn idle_agents_that_have_changed_places_in_a_passage_come_to_rest() {
    hunt(40, |rng| {
        let mut game = Game::drawn("###.###### S.......## ####.##.## #######..G");
        game.set_frame_rate(20.0);
        let agent = |rng: &mut Rng| with_radius(0.3 + 0.15 * rng.f32());
        for x in [2.0, 3.5, 5.0, 6.5] {
            game.spawn(vec2(x + 0.4 * rng.f32(), 2.0), agent(rng));
        }
        let passer = game.send(game.mark('S'), game.mark('G'), agent(rng));
        game.run(15.0);
        game.entity(passer).despawn();
        game.run(25.0);
        let spent = (0..100).map(|_| {
            game.step();
            game.app.world().resource::<PathBudget>().spent()
        });
        (spent.sum::<u64>() == 0).then_some(()).ok_or("planning goes on".into())
    });
}

#[test]
fn one_that_has_fled_is_not_blocked_by_those_that_pass_now_and_then() {
    let mut game = Game::new(Level::open(16, 1));
    let threat = game.spawn(Vec2::ZERO, ());
    let agent = game.spawn(vec2(6.0, 0.0), PathRequest::flee(threat, 7.5));
    for _ in 0..5 {
        game.run(15.0);
        let passer = game.send(vec2(12.0, 0.0), vec2(7.0, 0.0), default());
        game.run_until(5.0, |game| game.position(agent).x < 7.5);
        game.entity(passer).despawn();
    }
    game.run(1.0);
    assert_eq!(game.heard(agent), [Heard::Arrived; 6]);
}

#[test]
fn a_fleeing_agent_goes_on_when_others_that_flee_elsewhere_have_left_its_way() {
    let mut game = Game::new(Level::open(14, 1));
    let threats = [0.0, 1.0].map(|x| game.spawn(vec2(x, 0.0), ()));
    let ahead = [(8.0, 30.0), (7.0, 9.0)].map(|(x, safe_distance)| {
        let firm = PathAgent { holds_ground: true, ..with_radius(0.45) };
        game.spawn(vec2(x, 0.0), (firm, PathRequest::flee(threats[1], safe_distance)))
    });
    let agent = game.spawn(vec2(4.0, 0.0), PathRequest::flee(threats[0], 30.0));
    game.run(15.0);
    assert_eq!(game.status(agent), JAMMED);
    ahead.iter().for_each(|&other| game.entity(other).despawn());
    game.trail_until(agent, PathStatus::Blocked(BlockReason::Cornered), 5.0);
}
