//! Maps, agents and targets that come late or go early.

use bevy::ecs::entity_disabling::Disabled;

use crate::support::*;

const NO_MAP: PathStatus = PathStatus::Waiting(WaitReason::NoMap);

fn serpentine() -> Level {
    Level::from_fn(40, 40, |tile| tile.y % 2 == 0 || tile.x == if tile.y % 4 == 1 { 39 } else { 0 })
}

/// A game in which the plan of the first chaser is paused half-way.
fn in_mid_search() -> (Game, Entity, [Entity; 2]) {
    let mut game = Game::new(serpentine());
    game.run(0.2);
    game.app.insert_resource(PathBudget::new(500));
    let target = game.spawn(vec2(5.0, 38.0), ());
    let chasers = [0.0, 5.0].map(|x| game.spawn(vec2(x, 0.0), PathRequest::chase(target)));
    game.run(0.05);
    assert_eq!(game.status(chasers[0]), PathStatus::Waiting(WaitReason::Planning));
    (game, target, chasers)
}

#[test]
fn a_request_that_comes_before_the_map_waits_for_it() {
    let mut game = Game::without_map(GbfsPathingPlugin);
    let agent = game.send(vec2(1.0, 1.0), vec2(4.0, 1.0), default());
    game.run(0.5);
    assert_eq!((game.status(agent), game.position(agent)), (NO_MAP, vec2(1.0, 1.0)));
    game.load(Level::open(6, 3));
    game.arrive(agent, vec2(4.0, 1.0), 1.0);
    assert_eq!(logs::take(), [""; 0]);
}

#[test]
fn with_no_nav_grid_one_warning_says_what_to_add() {
    let mut game = Game::drawn("S...G");
    let tilemap = game.tilemap;
    game.entity(tilemap).remove::<NavGrid>();
    let agents = [game.send_one(), game.send_one()];
    game.run(20.0);
    assert_eq!(agents.map(|agent| game.status(agent)), [NO_MAP; 2]);
    logs::assert_one_line_with(&["WARN", "NavGrid::default()"]);
}

#[test]
fn chasers_of_a_despawned_target_stop_and_say_why() {
    for walked in [0.0, 3.0] {
        let (mut game, target, chasers) = in_mid_search();
        game.run(walked);
        game.entity(target).despawn();
        let places = chasers.map(|chaser| game.position(chaser));
        game.run(3.0);
        for (chaser, place) in chasers.into_iter().zip(places) {
            assert_eq!(
                (game.status(chaser), game.position(chaser)),
                (PathStatus::Failed(FailReason::TargetGone), place)
            );
            assert_eq!(game.heard(chaser), [Heard::Failed(FailReason::TargetGone)]);
        }
    }
}

#[test]
fn an_agent_despawned_in_mid_search_leaves_nothing_to_the_next() {
    let (mut game, _, [first, second]) = in_mid_search();
    game.entity(first).despawn();
    let heir = game.send(vec2(20.0, 2.0), vec2(22.0, 2.0), default());
    game.arrive(heir, vec2(22.0, 2.0), 3.0);
    game.trail_until(second, PathStatus::Moving, 3.0);
}

#[test]
fn survivors_of_a_despawned_map_wait_and_work_on_the_next() {
    for walked in [0.0, 3.0] {
        let (mut game, _, chasers) = in_mid_search();
        game.run(walked);
        let tilemap = game.tilemap;
        game.entity(tilemap).despawn();
        game.run(0.5);
        for chaser in chasers {
            assert_eq!(
                (game.status(chaser), **game.get::<AgentVelocity>(chaser)),
                (NO_MAP, Vec2::ZERO)
            );
        }
        game.app.insert_resource(PathBudget::default());
        game.load(Level::open(45, 45));
        game.run(12.0);
        assert_eq!(chasers.map(|chaser| game.heard(chaser)), [[Heard::Arrived]; 2]);
    }
}

#[test]
fn an_arrival_is_not_told_again_on_the_next_map() {
    let mut game = Game::drawn("S...G");
    let agent = game.send_one();
    game.run(2.0);
    let tilemap = game.tilemap;
    game.entity(tilemap).despawn();
    game.step();
    game.load(Level::open(9, 9));
    game.run(1.0);
    assert_eq!(
        (game.status(agent), game.heard(agent)),
        (PathStatus::Arrived, vec![Heard::Arrived])
    );
}

#[test]
fn a_disabled_target_is_waited_for_and_a_disabled_agent_is_not_there() {
    let mut game = Game::drawn("S...A...G");
    let sleeper = game.spawn(game.mark('A'), PathAgent { holds_ground: true, ..default() });
    let target = game.spawn(game.mark('G'), ());
    game.run(2.0);
    [sleeper, target].into_iter().for_each(|entity| _ = game.entity(entity).insert(Disabled));
    let chaser = game.spawn(game.mark('S'), PathRequest::chase(target));
    game.run(1.0);
    assert_eq!(game.status(chaser), PathStatus::Waiting(WaitReason::TargetDisabled));
    game.entity(target).remove::<Disabled>();
    game.trail_until(chaser, PathStatus::Arrived, 2.0);
    assert_eq!(game.heard(chaser), [Heard::Arrived]);
}

#[test]
fn the_systems_have_one_order() {
    use bevy::ecs::schedule::{LogLevel, ScheduleBuildSettings};
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, GbfsPathingPlugin)).edit_schedule(Update, |schedule| {
        schedule.set_build_settings(ScheduleBuildSettings {
            ambiguity_detection: LogLevel::Error,
            ..default()
        });
    });
    app.world_mut()
        .schedule_scope(Update, |world, schedule| assert!(schedule.initialize(world).is_ok()));
}

#[test]
fn a_pooled_agent_takes_the_order_that_it_was_given_while_disabled() {
    let mut game = Game::drawn("S...G");
    let agent = game.send_one();
    game.run(2.0);
    game.entity(agent).insert((Disabled, PathRequest::to(Vec2::ZERO)));
    game.run(0.5);
    game.entity(agent).remove::<Disabled>();
    game.run(2.0);
    assert_eq!(game.heard(agent), [Heard::Arrived; 2]);
}

#[test]
fn a_disabled_target_that_is_despawned_fails_the_chaser_that_fell_asleep() {
    let mut game = Game::drawn("S...G");
    let target = game.spawn(game.mark('G'), Disabled);
    let chaser = game.spawn(game.mark('S'), PathRequest::chase(target));
    game.run(6.0);
    game.entity(target).despawn();
    game.trail_until(chaser, PathStatus::Failed(FailReason::TargetGone), 0.1);
}

#[test]
fn a_disabled_parent_does_not_stop_its_children() {
    let mut game = Game::drawn("S...G");
    let (parent, agent) = (game.spawn(Vec2::ZERO, Disabled), game.send_one());
    [agent, game.tilemap]
        .into_iter()
        .for_each(|child| _ = game.entity(child).insert(ChildOf(parent)));
    game.arrive(agent, game.mark('G'), 1.1);
}

#[test]
fn an_agent_that_is_parked_off_the_map_stands_still() {
    let mut game = Game::drawn("S...G");
    game.watches_walls = false;
    let agent = game.send_one();
    game.run(0.5);
    game.entity(agent).remove::<PathRequest>();
    game.teleport(agent, Vec2::splat(-99.0));
    game.run(1.0);
    assert_eq!(
        (game.position(agent), **game.get::<AgentVelocity>(agent)),
        (Vec2::splat(-99.0), Vec2::ZERO)
    );
}

#[test]
fn a_disabling_component_of_the_games_own_takes_an_agent_out_of_play() {
    #[derive(Component)]
    struct Pooled;

    let mut game = Game::without_map(|app: &mut App| {
        app.register_disabling_component::<Pooled>();
        app.add_plugins(GbfsPathingPlugin);
    });
    game.app.finish();
    game.load(Level::open(12, 1));
    let pooled = game.send(vec2(2.0, 0.0), vec2(6.0, 0.0), default());
    game.run(0.5);
    let left_at = game.position(pooled);
    game.entity(pooled).insert(Pooled);
    let other = game.send(Vec2::ZERO, vec2(11.0, 0.0), PathAgent { radius: 0.5, ..default() });
    game.arrive(other, vec2(11.0, 0.0), 3.2);
    game.entity(pooled).remove::<Pooled>();
    game.step();
    assert_near(game.position(pooled), left_at, 0.1);
    game.arrive(pooled, vec2(6.0, 0.0), 2.0);
}
