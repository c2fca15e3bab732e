//! Run conditions on the plugin's system sets.

use PathingSystems::{Apply, Plan, ReadAgents, ReadMap, Steer};
use bevy::state::app::StatesPlugin;

use crate::support::*;

const SETS: [PathingSystems; 5] = [ReadMap, ReadAgents, Plan, Steer, Apply];

#[derive(States, Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Mode {
    #[default]
    Playing,
    Paused,
}

/// A game in which the sets whose bits are in `paused` run only while playing.
fn pausable(paused: u32) -> Game {
    Game::without_map(move |app: &mut App| {
        app.add_plugins((StatesPlugin, GbfsPathingPlugin)).init_state::<Mode>();
        for (_, set) in SETS.into_iter().enumerate().filter(|(bit, _)| paused >> bit & 1 == 1) {
            app.configure_sets(Update, set.run_if(in_state(Mode::Playing)));
        }
    })
}

fn switch(game: &mut Game, mode: Mode) {
    game.app.world_mut().resource_mut::<NextState<Mode>>().set(mode);
}

#[test]
fn no_choice_of_paused_sets_makes_an_agent_jump_or_keep_its_velocity() {
    for paused in 1..32 {
        let mut game = pausable(paused);
        game.load(Level::open(20, 1));
        let goal = vec2(19.0, 0.0);
        let agent = game.send(Vec2::ZERO, goal, default());
        for (mode, frames) in [(Mode::Playing, 30), (Mode::Paused, 60), (Mode::Playing, 300)] {
            switch(&mut game, mode);
            for frame in 0..frames {
                let before = game.position(agent);
                game.step();
                let stride = game.position(agent).distance(before);
                assert!(stride < 4.01 / 60.0, "it jumped {stride} with {paused:05b} paused");
                if stride == 0.0 && frame > 0 {
                    assert_eq!(**game.get::<AgentVelocity>(agent), Vec2::ZERO, "{paused:05b}");
                }
            }
        }
        assert_eq!((game.status(agent), game.position(agent)), (PathStatus::Arrived, goal));
    }
}

#[test]
fn no_choice_of_paused_sets_loses_a_change_to_the_map() {
    for paused in 1..32 {
        let mut game = pausable(paused);
        let grid = game.app.world_mut().spawn(NavGrid::default()).id();
        let chunk = game.add_tilemap(grid, "..........", ());
        let other = game.add_tilemap(grid, "..........", at(10.0, 0.0, 0.0));
        let agent = game.send(Vec2::ZERO, vec2(19.0, 0.0), default());
        game.run(0.2);
        switch(&mut game, Mode::Paused);
        game.entity(chunk).despawn();
        game.redraw(other, uvec2(5, 0), b'#');
        game.run(0.5);
        switch(&mut game, Mode::Playing);
        game.run(2.0);
        assert_eq!(game.status(agent), PathStatus::Waiting(WaitReason::NoMap), "{paused:05b}");
        game.assert_floor(grid, "##########.....#....");
    }
}

#[test]
fn no_choice_of_paused_sets_makes_a_queue_grow() {
    for paused in 1..32 {
        let mut game = pausable(paused);
        game.load(Level::open(16, 16));
        game.watches_walls = false;
        let threat = game.spawn(Vec2::ONE, ());
        let agents: Vec<_> = (0..16).map(|x| game.spawn(vec2(x as f32, 0.0), ())).collect();
        let mut play = |mode, frames: u32| {
            switch(&mut game, mode);
            let measured = allocation_counter::measure(|| {
                for frame in 0..frames {
                    for tile in Level::open(16, 2).tiles() {
                        game.tile(tile.as_vec2()).insert(TileTextureIndex(frame));
                    }
                    game.entity(game.tilemap).insert(at(0.001 * (frame % 2) as f32, 0.0, 0.0));
                    for (&agent, turn) in agents.iter().zip(frame..) {
                        game.entity(agent).insert(match turn % 3 {
                            0 => PathRequest::chase(Entity::PLACEHOLDER),
                            1 => PathRequest::flee(threat, 40.0),
                            _ => PathRequest::to(Vec2::ZERO),
                        });
                    }
                    game.step();
                    game.forget_events();
                }
            });
            measured.bytes_current
        };
        play(Mode::Playing, 30);
        play(Mode::Paused, 60);
        let growth = play(Mode::Paused, 600);
        assert!(growth < 20_000, "it has grown by {growth} bytes with {paused:05b} paused");
    }
}

#[test]
fn one_run_condition_pauses_walking_gliding_and_the_timers_of_orders() {
    let play = |pause: f32| {
        let mut game = pausable(0);
        game.app.configure_sets(Update, AllPathingSystems.run_if(in_state(Mode::Playing)));
        game.load(Level::drawn("A.B#C.D"));
        game.watches_walls = false;
        let [a, b, c, d] = ['A', 'B', 'C', 'D'].map(|letter| world(game.mark(letter)));
        game.app.world_mut().spawn(NavLink::between(b, c).with_traversal(Traversal::Glide));
        let guard = game.spawn(game.mark('A'), PathRequest::patrol([d, a]).with_pause(0.5));
        let mut trail = Vec::new();
        for _ in 0..10 {
            switch(&mut game, Mode::Playing);
            game.run(0.3);
            trail.push(game.position(guard));
            switch(&mut game, Mode::Paused);
            game.run(pause);
            assert_eq!(trail.last(), Some(&game.position(guard)));
        }
        trail
    };
    let (short, long) = (play(0.1), play(2.0));
    assert_eq!(short, long);
    assert_near(long[4], vec2(6.0, 0.0), 0.01);
}
