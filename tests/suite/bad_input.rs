//! Each invalid value gets one error that names it, and all other agents carry on.

use crate::support::*;

const BAD: [f32; 3] = [f32::NAN, f32::INFINITY, -1.0];

fn assert_refused(field: InvalidValue, word: &str, spawn: impl FnOnce(&mut Game) -> Entity) {
    let mut game = Game::drawn("S.....G .......");
    game.watches_walls = false;
    let (bad, good) = (spawn(&mut game), game.send_one());
    game.arrive(good, game.mark('G'), 2.0);
    let reason = FailReason::Invalid(field);
    assert_eq!(
        (game.status(bad), game.heard(bad)),
        (PathStatus::Failed(reason), vec![Heard::Failed(reason)])
    );
    logs::assert_one_line_with(&["ERROR", &bad.to_string(), word]);

    game.teleport(bad, Vec2::ZERO);
    game.entity(bad).insert((PathAgent::default(), PathRequest::to(world(vec2(3.0, 0.0)))));
    game.arrive(bad, vec2(3.0, 0.0), 1.0);
}

#[test]
fn bad_settings() {
    let with = |agent: PathAgent| move |game: &mut Game| game.send(Vec2::ZERO, Vec2::ONE, agent);
    for bad in BAD {
        assert_refused(InvalidValue::Speed, "speed", with(PathAgent { speed: bad, ..default() }));
        assert_refused(InvalidValue::Radius, "radius", with(with_radius(bad)));
        assert_refused(
            InvalidValue::Acceleration,
            "acceleration",
            with(PathAgent { acceleration: Some(bad), ..default() }),
        );
    }
    assert_refused(InvalidValue::Radius, "radius", with(with_radius(16.0)));
    assert_refused(
        InvalidValue::FeetOffset,
        "feet_offset",
        with(PathAgent { feet_offset: Vec2::NAN, ..default() }),
    );
}

#[test]
fn bad_places() {
    for bad in [Vec2::NAN, vec2(0.0, f32::NEG_INFINITY)] {
        assert_refused(InvalidValue::Position, "position", |game| {
            game.send(bad, Vec2::ONE, default())
        });
        assert_refused(InvalidValue::Goal, "goal", |game| game.send(Vec2::ZERO, bad, default()));
        assert_refused(InvalidValue::Goal, "goal", |game| {
            let target = game.spawn(bad, ());
            game.spawn(Vec2::ZERO, PathRequest::chase(target))
        });
    }
    for bad in BAD {
        let request = PathRequest::to(Vec2::ONE).with_stopping_distance(bad);
        assert_refused(InvalidValue::StoppingDistance, "stopping distance", |game| {
            game.spawn(Vec2::ZERO, request)
        });
    }
}

#[test]
fn a_bad_cost_or_obstacle_is_ignored() {
    for (bad, is_cost) in BAD.into_iter().flat_map(|bad| [(bad, true), (bad, false)]) {
        for frames_before in [0, 2] {
            let mut game = Game::drawn("S.A.G");
            (0..frames_before).for_each(|_| game.step());
            let (entity, word) = if is_cost {
                (game.tile(vec2(2.0, 0.0)).insert(NavCost(bad)).id(), "NavCost")
            } else {
                (game.spawn(game.mark('A'), NavObstacle { radius: bad, ..default() }), "radius")
            };
            let agent = game.send_one();
            game.arrive(agent, game.mark('G'), 1.1);
            logs::assert_one_line_with(&["ERROR", &entity.to_string(), word]);
        }
    }
}

#[test]
fn a_bad_tilemap_is_refused_until_it_is_mended() {
    let faults: [(&str, fn(&mut EntityWorldMut)); 4] = [
        ("empty", |map| _ = map.insert(TilemapSize::new(0, 0))),
        ("too large", |map| _ = map.insert(TilemapSize::new(1 << 30, 1 << 30))),
        ("TilemapGridSize", |map| _ = map.insert(TilemapGridSize::new(0.0, f32::NAN))),
        ("Transform", |map| _ = map.insert(Transform::from_scale(Vec3::ZERO))),
    ];
    for (word, spoil) in faults {
        let mut game = Game::drawn("S...G");
        let (tilemap, agent) = (game.tilemap, game.send_one());
        spoil(&mut game.entity(tilemap));
        game.run(1.0);
        assert_eq!(game.status(agent), PathStatus::Waiting(WaitReason::NoMap));
        logs::assert_one_line_with(&["ERROR", &tilemap.to_string(), word]);
        game.entity(tilemap).insert((
            TilemapSize::new(5, 1),
            TilemapGridSize::new(TILE, TILE),
            Transform::default(),
        ));
        game.arrive(agent, game.mark('G'), 1.1);
    }
}

#[test]
fn a_map_with_no_floor_blocks_its_agents() {
    let mut game = Game::drawn("### ###");
    game.watches_walls = false;
    let agent = game.send(Vec2::ZERO, Vec2::ONE, default());
    game.run(1.0);
    assert_eq!(game.heard(agent), [Heard::Blocked(BlockReason::Unreachable)]);
    game.edit(Vec2::ONE, Some(1.0));
    game.arrive(agent, Vec2::ONE, 1.0);
}
