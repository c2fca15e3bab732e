//! Tilemaps side by side, which come and go while agents walk.

use bevy::ecs::system::RunSystemOnce;

use crate::support::*;

const NO_MAP: PathStatus = PathStatus::Waiting(WaitReason::NoMap);
const CHUNK: &str = ".... .... .... ....";

/// Three chunks in a row, and an agent that has set off from the first to the last.
fn on_the_way() -> (Game, Entity, [Entity; 3], Entity) {
    let (mut game, grid) = Game::with_grid(default());
    let chunks = [0.0, 4.0, 8.0].map(|x| game.add_tilemap(grid, CHUNK, at(x, 0.0, 0.0)));
    let agent = game.spawn(Vec2::ONE, PathRequest::to_tile(uvec2(11, 1)));
    game.run_until(2.0, |game| game.position(agent).x > 5.0);
    (game, grid, chunks, agent)
}

#[test]
fn chunks_join_in_every_layout_on_all_sides_of_the_origin() {
    for (kind, far) in LAYOUTS.into_iter().flat_map(|kind| [(kind, 0.0), (kind, -3000.0)]) {
        let (mut game, grid) = Game::with_grid(default());
        let grid_size = TilemapGridSize::new(17.0, 13.0);
        let stride = |x, y| {
            let (size, tile_size) = (TilemapSize::new(9, 9), TilemapTileSize::new(1.0, 1.0));
            TilePos::new(x, y).center_in_world(&size, &grid_size, &tile_size, &kind, &default())
        };
        // A ring of chunks, with a hole in the middle.
        let places = [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)];
        let chunks = places.map(|(x, y)| {
            let place = (x as f32 + far) * stride(4, 0) + (y as f32 + far) * stride(0, 4);
            let transform = Transform::from_translation(place.extend(0.0));
            game.add_tilemap(grid, CHUNK, (kind, grid_size, transform))
        });
        game.step();
        let (start, goal) = (game.drawn_centre(chunks[7], UVec2::ZERO), uvec2(2, 3));
        let agent = game.spawn(start / TILE, PathRequest::to_tile_of(chunks[3], goal));
        for at in game.trail_until(agent, PathStatus::Arrived, 8.0) {
            let is_on = |&chunk: &Entity| game.drawn_tile(chunk, world(at)).is_some();
            assert!(chunks.iter().any(is_on), "{at} is off {kind:?}");
        }
        assert_near(game.position(agent), game.drawn_centre(chunks[3], goal) / TILE, 0.02);
        assert_eq!(logs::take(), [""; 0]);
    }
}

#[test]
fn hexagonal_chunks_of_odd_height_join_if_their_staggers_alternate() {
    let (mut game, grid) = Game::with_grid(default());
    let [odd, even] = [HexCoordSystem::RowOdd, HexCoordSystem::RowEven].map(TilemapType::Hexagon);
    game.add_tilemap(grid, ". . .", odd);
    let below = game.add_tilemap(grid, ". . .", (even, at(0.5, -2.25, 0.0)));
    let agent = game.spawn(vec2(0.0, 1.5), PathRequest::to_tile_of(below, UVec2::ZERO));
    game.arrive(agent, vec2(0.5, -2.25), 2.0);
}

#[test]
fn a_tile_means_the_same_whichever_chunk_came_first() {
    // Tiles have their centre at a chunk's origin, or their corner, or the chunk is centred on it.
    for (anchor, shift, first_centre) in [
        (TilemapAnchor::None, 0.0, 0.0),
        (TilemapAnchor::None, 0.5, 0.5),
        (TilemapAnchor::Center, 0.0, -1.5),
    ] {
        for order in [[-4.0, 0.0, 4.0], [4.0, -4.0, 0.0]] {
            let (mut game, grid) = Game::with_grid(default());
            for x in order {
                game.add_tilemap(grid, CHUNK, (anchor, at(x + shift, shift, 0.0)));
                game.step();
            }
            let agent = game.spawn(Vec2::ONE, PathRequest::to_tile(uvec2(6, 2)));
            game.arrive(agent, vec2(6.0, 2.0) + first_centre, 2.0);
        }
    }
}

#[test]
fn an_agent_whose_chunk_is_unloaded_waits_for_it() {
    for unloaded in [1..2, 0..3] {
        let (mut game, grid, chunks, agent) = on_the_way();
        let elsewhere = game.spawn(vec2(0.0, 20.0), NavGrid::default());
        game.add_tilemap(elsewhere, CHUNK, ());
        unloaded.clone().for_each(|index| game.entity(chunks[index]).despawn());
        let place = game.position(agent);
        game.run(2.0);
        assert_eq!((game.status(agent), game.position(agent)), (NO_MAP, place));
        for index in unloaded {
            game.add_tilemap(grid, CHUNK, at(4.0 * index as f32, 0.0, 0.0));
        }
        game.arrive(agent, vec2(11.0, 1.0), 2.0);
        assert_eq!(game.heard(agent), [Heard::Arrived]);
    }
}

#[test]
fn a_stranded_agent_that_the_game_puts_off_the_map_walks_on_to_it() {
    let (mut game, _, chunks, agent) = on_the_way();
    game.entity(chunks[1]).despawn();
    game.trail_until(agent, NO_MAP, 0.1);
    game.teleport(agent, vec2(10.0, 5.0));
    game.arrive(agent, vec2(11.0, 1.0), 2.0);
}

#[test]
fn a_goal_on_a_chunk_outlasts_the_chunk() {
    let (mut game, grid, chunks, agent) = on_the_way();
    game.entity(agent).insert(PathRequest::to_tile_of(chunks[2], uvec2(2, 3)));
    game.step();
    game.entity(chunks[2]).despawn();
    game.trail_until(agent, PathStatus::Blocked(BlockReason::Unreachable), 2.0);
    game.add_tilemap(grid, CHUNK, at(8.0, 0.0, 0.0));
    game.arrive(agent, vec2(10.0, 3.0), 2.0);

    game.entity(agent).insert(PathRequest::to_tile_of(chunks[2], UVec2::ZERO));
    game.trail_until(agent, NO_MAP, 0.1);
}

#[test]
fn agents_do_not_break_stride_when_a_level_is_replaced_within_a_frame() {
    for replaces_tilemaps in [false, true] {
        let (mut game, grid, chunks, agent) = on_the_way();
        for (chunk, x) in chunks.into_iter().zip([0.0, 4.0, 8.0]) {
            if replaces_tilemaps {
                game.entity(chunk).despawn();
                game.add_tilemap(grid, CHUNK, at(x, 0.0, 0.0));
            } else {
                Level::open(4, 4).tiles().for_each(|tile| game.redraw(chunk, tile, b'.'));
            }
        }
        let trail = game.arrive(agent, vec2(11.0, 1.0), 2.0);
        assert!(trail[..20].windows(2).all(|step| step[1].x - step[0].x > 0.06));
        assert_eq!(game.heard(agent), [Heard::Arrived]);
    }
}

#[test]
fn agents_carry_on_after_a_few_frames_with_no_tiles() {
    let (mut game, _, chunks, agent) = on_the_way();
    game.entity(agent).insert(PathRequest::to_tile(uvec2(11, 1)).fail_if_unreachable());
    for letter in [b'_', b'.'] {
        game.run(0.05);
        for chunk in chunks {
            Level::open(4, 4).tiles().for_each(|tile| game.redraw(chunk, tile, letter));
        }
    }
    game.arrive(agent, vec2(11.0, 1.0), 2.0);
    assert_eq!(game.heard(agent), [Heard::Arrived]);
}

/// A bad cost is reported each time that its tile is read.
#[test]
fn moving_and_streaming_read_no_tile_again() {
    let (mut game, grid) = Game::with_grid(default());
    let chunk = game.add_tilemap(grid, ".#", ());
    game.tile_of(chunk, 0, 0).insert(NavCost(-1.0));
    game.assert_floor(grid, ".####");
    logs::assert_one_line_with(&["NavCost"]);

    game.entity(chunk).insert(at(1.0, 0.0, 0.0));
    game.assert_floor(grid, "#.###");
    let other = game.add_tilemap(grid, "..", at(2.0, 0.0, 0.0));
    game.assert_floor(grid, "#.#.#");
    game.entity(chunk).insert(at(0.0, 0.0, 0.0));
    game.assert_floor(grid, ".#..#");
    game.entity(grid).insert(at(1.0, 0.0, 0.0));
    game.assert_floor(grid, "#.#..");
    game.entity(other).despawn();
    game.assert_floor(grid, "#.###");
    assert_eq!(logs::take(), [""; 0]);
}

#[test]
fn a_passenger_walks_on_chunks_that_drift_together() {
    let (mut game, grid) = Game::with_grid(default());
    let ship = game.spawn(Vec2::ZERO, ChildOf(grid));
    let decks = [0.0, 4.0].map(|x| game.add_tilemap(ship, CHUNK, at(x, 0.0, 0.0)));
    let request = PathRequest::to_tile_of(decks[1], uvec2(3, 0));
    let agent = game.spawn(Vec2::ZERO, (ChildOf(ship), request));
    game.run_until(2.0, |game| {
        game.entity(ship).into_mut::<Transform>().unwrap().translation.y += 1.3;
        game.status(agent) == PathStatus::Arrived
    });
    assert_near(game.position(agent), vec2(7.0, 0.0), 0.01);
}

#[test]
fn a_distant_chunk_is_walked_and_one_past_the_limit_is_named() {
    let (mut game, grid, _, agent) = on_the_way();
    let far = vec2(-20_000.0, 30_000.0);
    game.add_tilemap(grid, "... .#.", at(far.x, far.y, 0.0));
    let too_far = game.add_tilemap(grid, CHUNK, at(2e6, 0.0, 0.0));
    let hermit = game.send(far, far + vec2(2.0, 0.0), default());
    let trail = game.trail_until(hermit, PathStatus::Arrived, 2.0);
    assert!(trail.iter().any(|at| at.y > far.y + 0.7));
    game.arrive(agent, vec2(11.0, 1.0), 2.0);
    logs::assert_one_line_with(&["ERROR", &too_far.to_string(), "tiles away"]);
}

#[test]
fn tiles_left_of_and_below_the_origin_have_signed_numbers() {
    for kind in LAYOUTS {
        let (mut game, grid) = Game::with_grid(default());
        let (size, grid_size) = (TilemapSize::new(9, 9), TilemapGridSize::new(TILE, TILE));
        let stride =
            TilePos::new(8, 4).center_in_world(&size, &grid_size, &default(), &kind, &default());
        let chunk =
            game.add_tilemap(grid, CHUNK, (kind, Transform::from_translation(-stride.extend(0.0))));
        game.step();
        let (point, tile) = (game.drawn_centre(chunk, uvec2(1, 3)), ivec2(-7, -1));
        let ask = move |nav: NavQuery| {
            assert_eq!((nav.tile_at(point), nav.signed_tile_at(point)), (None, Some(tile)));
            assert_near(nav.tile_centre(tile).unwrap(), point, 0.01);
            assert!(nav.tile_centre(IVec2::MIN).is_some_and(Vec2::is_finite));
        };
        game.app.world_mut().run_system_once(ask).unwrap();
    }
}
