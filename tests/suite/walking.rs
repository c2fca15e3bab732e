//! One agent on its way.

use crate::support::*;

const ZIGZAG: &str = "S.#...#.. #.#.#.#.# #...#...G";

#[test]
fn an_agent_walks_to_its_goal_at_its_speed_and_keeps_its_z() {
    let mut game = Game::new(Level::open(12, 3));
    let agent = game.spawn(vec2(1.0, 1.0), PathRequest::to(world(vec2(9.0, 1.0))));
    game.step();
    assert_eq!(game.status(agent), PathStatus::Moving);
    assert_near(**game.get::<AgentVelocity>(agent), world(vec2(4.0, 0.0)), 0.01);
    assert!((119..=121).contains(&game.arrive(agent, vec2(9.0, 1.0), 3.0).len()));
    game.step();
    assert_eq!(**game.get::<AgentVelocity>(agent), Vec2::ZERO);
    assert_eq!(game.get::<Transform>(agent).translation.z, 1.0);
}

#[test]
fn every_corner_of_odd_maps_works_as_start_and_goal() {
    for (width, height) in [(1, 1), (1, 50), (37, 21)] {
        let mut game = Game::new(Level::open(width, height));
        let agent = game.spawn(Vec2::ZERO, PathAgent { speed: 30.0, radius: 0.5, ..default() });
        for corner in [UVec2::ZERO, UVec2::ONE, UVec2::X, UVec2::Y]
            .map(|corner| corner * (game.level.size - 1))
        {
            game.entity(agent).insert(PathRequest::to_tile(corner));
            game.arrive(agent, corner.as_vec2(), 3.0);
            game.step();
        }
        assert_eq!(game.heard(agent), [Heard::Arrived; 4]);
    }
}

#[test]
fn wide_bodies_pass_narrow_bends_without_touching() {
    for radius in [0.4, 0.5] {
        let mut game = Game::drawn(ZIGZAG);
        let agent = game.send(game.mark('S'), game.mark('G'), with_radius(radius));
        game.arrive(agent, game.mark('G'), 3.6);
    }
}

#[test]
fn a_fast_agent_passes_several_corners_in_a_frame_and_stops_on_the_goal() {
    let mut game = Game::drawn(ZIGZAG);
    game.set_frame_rate(5.0);
    let agent = game.send(game.mark('S'), game.mark('G'), PathAgent { speed: 60.0, ..default() });
    game.arrive(agent, game.mark('G'), 0.4);
}

#[test]
fn walls_that_touch_at_corners_hold_an_agent_of_any_size_and_speed() {
    for (radius, speed) in [(0.0, 4.0), (0.0, 1e30), (0.3, 500.0)] {
        let mut game = Game::drawn("#...G .#... ..#.. ...#. S...#");
        let agent =
            game.send(game.mark('S'), game.mark('G'), PathAgent { radius, speed, ..default() });
        let trail = game.trail_until(agent, PathStatus::Blocked(BlockReason::Unreachable), 3.0);
        assert!(trail.iter().all(|at| at.x + at.y < 3.5), "{trail:?}");
    }
}

#[test]
fn it_keeps_to_the_road_round_a_swamp() {
    let mut game = Game::drawn("=========== =~~~~~~~~~= =~~~~~~~~~= S~~~~~~~~~G ~~~~~~~~~~~");
    let agent = game.send_one();
    let trail = game.arrive(agent, game.mark('G'), 5.0);
    let cost = game.level.cost_of(&trail, 0.0);
    assert!(cost < 9.0, "{cost}");
}

#[test]
fn the_route_shows_the_corners_ahead_and_the_length_left() {
    let mut game = Game::drawn("S.... ####. G....");
    let agent = game.send_one();
    game.step();
    let route = game.get::<AgentRoute>(agent).clone();
    assert_eq!((route.corners().len(), route.is_partial()), (3, false));
    assert_near(route.corners()[0], world(vec2(3.8, 1.8)), 0.1);
    assert_eq!(route.corners()[2], world(game.mark('G')));
    game.run(1.5);
    let later = game.get::<AgentRoute>(agent);
    assert_eq!(later.corners(), &route.corners()[2..]);
    assert!((route.length_left() - later.length_left() - 6.0).abs() < 0.01);
    game.arrive(agent, game.mark('G'), 1.0);
    assert!(game.get::<AgentRoute>(agent).corners().is_empty());
}

#[test]
fn a_walk_takes_the_same_game_time_at_any_time_scale() {
    let game_time = |scale: f32| {
        let mut game = Game::drawn(ZIGZAG);
        game.app.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(scale);
        let agent = game.send_one();
        scale * game.run_until(20.0, |game| game.status(agent) == PathStatus::Arrived)
    };
    for scale in [0.25, 4.0] {
        assert!((game_time(scale) - game_time(1.0)).abs() <= 4.0 / 60.0);
    }
}

#[test]
fn nobody_moves_or_counts_as_stuck_while_time_or_the_agent_is_paused() {
    let pauses: [fn(&mut Game, Entity, bool); 2] = [
        |game, _, paused| {
            let mut time = game.app.world_mut().resource_mut::<Time<Virtual>>();
            if paused { time.pause() } else { time.unpause() }
        },
        |game, agent, paused| game.change(agent, |agent| agent.paused = paused),
    ];
    for (pause, status) in pauses.into_iter().zip([PathStatus::Moving, PathStatus::Paused]) {
        let mut game = Game::drawn(ZIGZAG);
        let agent = game.send_one();
        game.run(1.0);
        let before = game.position(agent);
        pause(&mut game, agent, true);
        game.run(10.0);
        assert_eq!((game.position(agent), game.status(agent)), (before, status));
        pause(&mut game, agent, false);
        game.arrive(agent, game.mark('G'), 3.0);
        assert_eq!(game.heard(agent), [Heard::Arrived]);
    }
}

#[test]
fn it_runs_in_the_fixed_schedule() {
    let mut game = Game::without_map(GbfsPathingPlugin::in_schedule(FixedUpdate));
    game.load(Level::drawn(ZIGZAG));
    game.set_frame_rate(200.0);
    let agent = game.send_one();
    let mut trail = game.arrive(agent, game.mark('G'), 3.5);
    let frames = trail.len();
    trail.dedup();
    assert!((trail.len() as f32 / frames as f32 - 64.0 / 200.0).abs() < 0.01);
}

#[test]
fn a_game_can_move_an_agent_itself_by_its_velocity() {
    // A mover that obeys at once, and one that lags as a physics body does.
    for obedience in [1.0, 0.3] {
        let mut game = Game::drawn(ZIGZAG);
        let agent = game.send(
            game.mark('S'),
            game.mark('G'),
            PathAgent { mover: Mover::Game, ..default() },
        );
        game.run(0.5);
        assert_eq!(game.position(agent), game.mark('S'));

        game.watches_walls = obedience == 1.0;
        let mut velocity = Vec2::ZERO;
        game.run_until(5.0, |game| {
            velocity = velocity.lerp(**game.get::<AgentVelocity>(agent) / TILE, obedience);
            game.teleport(agent, game.position(agent) + velocity * game.frame_time);
            game.status(agent) == PathStatus::Arrived
        });
        assert_near(game.position(agent), game.mark('G'), 0.15);
    }
}

#[test]
fn a_body_that_the_game_steers_slides_along_the_same_walls() {
    let mut game = Game::drawn("..... ..#.. ..#.. ..#..");
    game.step();
    let mut slide = |from: Vec2, motion: Vec2| {
        let system = move |nav: NavQuery| nav.slide(world(from), world(motion), 0.3) / TILE;
        bevy::ecs::system::RunSystemOnce::run_system_once(game.app.world_mut(), system).unwrap()
    };
    assert_near(slide(vec2(0.0, 0.0), vec2(0.5, 0.25)), vec2(0.5, 0.25), 1e-5);
    assert_near(slide(vec2(1.0, 0.0), vec2(1.0, 1.0)), vec2(1.2, 1.0), 1e-5);
    assert_near(slide(vec2(0.0, 1.0), vec2(1e20, 0.0)), vec2(1.2, 1.0), 1e-5);
    assert_near(slide(vec2(4.0, 3.0), vec2(9.0, 9.0)), vec2(4.2, 3.2), 1e-5);
    assert_eq!(slide(vec2(1.0, 1.0), Vec2::NAN), vec2(1.0, 1.0));
}

#[test]
fn an_agent_does_not_turn_a_corner_early_for_a_line_that_a_wall_bars() {
    let picture = "
        .G.##=
        ~~~~~=
        ~~~~~=
        #..#.=
        .##..=
        .....S
        ...##=";
    for (mover, acceleration) in [(Mover::Game, None), (Mover::Plugin, Some(100.0))] {
        let mut level = Level::drawn(picture);
        for tile in level.tiles() {
            match level.cost(tile.as_ivec2()) {
                Some(8.0) => level.set(tile, Some(3.0)),
                _ if tile.x == 5 => level.set(tile, Some(0.4)),
                _ => {}
            }
        }
        let mut game = Game::new(level);
        game.app.add_systems(Update, drive.after(PathingSystems::Apply));
        let slow = PathAgent { speed: 1.0, mover, acceleration, ..with_radius(0.1) };
        let agent = game.send(game.mark('S'), game.mark('G'), slow);
        game.run(0.2);
        game.run_until(20.0, |game| {
            assert_eq!(game.app.world().resource::<PathBudget>().spent(), 0, "it lost its way");
            !game.heard(agent).is_empty()
        });
        assert_eq!(game.heard(agent), [Heard::Arrived]);
    }
}
