//! Tilemaps and agents under any anchor, transform and parent.

use crate::support::*;

const LEVEL: &str = "S.#.... ..#.#.. ....#.G";

fn placements() -> [Transform; 5] {
    [
        Transform::default(),
        Transform::from_xyz(-900.0, 333.0, 4.0),
        Transform::from_scale(vec3(3.0, 0.5, 1.0)),
        Transform::from_xyz(20.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(2.2)),
        Transform::from_scale(vec3(-1.0, 1.0, 1.0)),
    ]
}

#[test]
fn an_agent_ends_on_the_drawn_centre_of_its_goal() {
    use TilemapAnchor::{BottomLeft, Center, Custom, TopRight};
    let mut anchors =
        [TilemapAnchor::None, Center, TopRight, BottomLeft, Custom(vec2(0.2, -0.4)), Center]
            .into_iter()
            .cycle();
    for (own, parents) in
        placements().into_iter().flat_map(|own| placements().map(|parent| (own, parent)))
    {
        let mut game = Game::drawn(LEVEL);
        game.watches_walls = false;
        let (tilemap, anchor) = (game.tilemap, anchors.next().unwrap());
        let [map_parent, agent_parent] =
            [parents, own].map(|transform| game.app.world_mut().spawn(transform).id());
        let sizes = (TilemapGridSize::new(16.0, 24.0), TilemapTileSize::new(20.0, 40.0));
        game.entity(tilemap).insert((own, anchor, sizes, ChildOf(map_parent)));
        game.step();

        let [start, goal] =
            ['S', 'G'].map(|mark| game.drawn_centre(tilemap, game.mark(mark).as_uvec2()));
        let local = own.compute_affine().inverse().transform_point3(start.extend(9.0));
        for request in [PathRequest::to(goal), PathRequest::to_tile(game.mark('G').as_uvec2())] {
            let agent = game
                .app
                .world_mut()
                .spawn((Transform::from_translation(local), ChildOf(agent_parent), request))
                .id();
            let seconds = game.run_until(3.0, |game| game.status(agent) == PathStatus::Arrived);
            assert!((2.0..2.5).contains(&seconds), "{seconds} s under {own:?} and {parents:?}");
            assert_near(game.get::<GlobalTransform>(agent).translation().xy(), goal, 0.1);
            assert_eq!(game.get::<Transform>(agent).translation.z, local.z);
            game.entity(agent).despawn();
        }
    }
}

#[test]
fn a_map_and_an_agent_need_no_frame_to_settle() {
    let mut game = Game::drawn(LEVEL);
    game.watches_walls = false;
    let tilemap = game.tilemap;
    game.entity(tilemap).insert(Transform::from_translation(world(vec2(50.0, 0.0)).extend(0.0)));
    let agent =
        game.spawn(game.mark('S'), (ChildOf(tilemap), PathRequest::to(world(vec2(50.0, 0.0)))));
    game.step();
    assert_near(game.position(agent), game.mark('S') - vec2(0.0, 4.0 / 60.0), 1e-3);
}

#[test]
fn a_passenger_walks_on_a_moving_map() {
    let mut game = Game::drawn(LEVEL);
    let tilemap = game.tilemap;
    let agent = game
        .spawn(game.mark('S'), (ChildOf(tilemap), PathRequest::to_tile(game.mark('G').as_uvec2())));
    game.run_until(2.5, |game| {
        let mut ship = game.entity(tilemap).into_mut::<Transform>().unwrap();
        ship.translation.x += 3.0;
        ship.rotate_z(0.01);
        game.status(agent) == PathStatus::Arrived
    });
    assert_near(game.position(agent), game.mark('G'), 0.01);
}

#[test]
fn the_feet_are_what_walks() {
    let mut game = Game::drawn(LEVEL);
    game.watches_walls = false;
    let height = vec2(0.0, 0.8);
    let agent = game.send(
        game.mark('S') + height,
        game.mark('G'),
        PathAgent { feet_offset: world(-height), ..default() },
    );
    let trail = game.arrive(agent, game.mark('G') + height, 2.5);
    assert!(trail.iter().all(|&at| game.level.clearance(at - height, 0.3) > 0.299));
}

#[test]
fn speed_is_measured_on_the_ground_before_the_isometric_squash() {
    for goal in [uvec2(12, 4), uvec2(4, 12)] {
        let mut game = Game::new(Level::open(14, 14));
        game.watches_walls = false;
        let tilemap = game.tilemap;
        let sizes = (TilemapGridSize::new(32.0, 16.0), TilemapTileSize::new(32.0, 16.0));
        game.entity(tilemap).insert((
            TilemapType::Isometric(IsoCoordSystem::Diamond),
            TilemapAnchor::None,
            sizes,
        ));
        game.step();
        let agent = game
            .spawn(game.drawn_centre(tilemap, UVec2::splat(4)) / TILE, PathRequest::to_tile(goal));
        let frames = game.arrive(agent, game.drawn_centre(tilemap, goal) / TILE, 2.1).len();
        assert!((120..=122).contains(&frames), "{frames}");
    }
}
