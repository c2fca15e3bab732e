//! Games whose own systems run at another rate than the plugin's.

use bevy::ecs::schedule::ScheduleLabel;

use crate::support::*;

#[derive(Component)]
struct Standing(PathRequest);

fn insist(agents: Query<(Entity, &Standing)>, mut commands: Commands) {
    for (agent, Standing(request)) in &agents {
        commands.entity(agent).insert(request.clone());
    }
}

/// How often each kind of order arrives in 10 s, if a system in `orders` inserts it whenever it runs.
fn arrivals(
    pathing: impl ScheduleLabel,
    orders: impl ScheduleLabel,
    frame_rate: f32,
) -> [usize; 4] {
    let mut game = Game::without_map(GbfsPathingPlugin::in_schedule(pathing));
    game.app.add_systems(orders, insist);
    game.load(Level::open(12, 12));
    game.set_frame_rate(frame_rate);
    let target = game.spawn(vec2(6.0, 2.0), NavObstacle::default());
    let stops = [vec2(0.0, 4.0), vec2(6.0, 4.0)].map(world);
    let agents = [
        (0.0, PathRequest::to(world(vec2(6.0, 0.0)))),
        (2.0, PathRequest::chase(target)),
        (4.0, PathRequest::patrol(stops).with_pause(0.7)),
        (9.0, PathRequest::wander(world(vec2(3.0, 9.0)), 2.5, 1).with_pause(0.7)),
    ]
    .map(|(y, request)| game.spawn(vec2(0.0, y), Standing(request)));
    game.run(10.0);
    agents.map(|agent| game.heard(agent).len())
}

#[test]
fn a_request_that_is_inserted_again_and_again_is_one_order_at_any_frame_rate() {
    let expected = arrivals(Update, Update, 60.0);
    assert_eq!(expected[..3], [1, 1, 5]);
    for frame_rate in [20.0, 30.0, 60.0, 64.0, 144.0] {
        for actual in [
            arrivals(FixedUpdate, Update, frame_rate),
            arrivals(FixedUpdate, FixedPostUpdate, frame_rate),
            arrivals(Update, FixedUpdate, frame_rate),
        ] {
            assert_eq!(actual[..3], expected[..3], "at {frame_rate} frames a second");
            assert!(actual[3].abs_diff(expected[3]) <= 1, "{actual:?} at {frame_rate}");
        }
    }
}

#[test]
fn a_request_that_is_inserted_in_every_third_fixed_step_is_a_new_order_at_any_frame_rate() {
    for frame_rate in [16.0, 64.0, 128.0] {
        let mut game = Game::without_map(GbfsPathingPlugin::in_schedule(FixedUpdate));
        let is_due = |mut steps: Local<u32>| {
            *steps += 1;
            steps.is_multiple_of(3)
        };
        game.app.add_systems(FixedPreUpdate, insist.run_if(is_due));
        game.load(Level::open(2, 2));
        game.set_frame_rate(frame_rate);
        let agent = game.spawn(Vec2::ZERO, Standing(PathRequest::to(Vec2::ZERO)));
        game.run(1.0);
        assert_eq!(game.heard(agent).len(), 21, "at {frame_rate} frames a second");
    }
}
