//! The crowd scenes on hexagons, with the scenes' tiles taken as axial coordinates.

use bevy::platform::collections::HashSet;

use crate::support::*;

fn play(scene: &scenes::Scene, limit: f32, settings: impl Fn(usize) -> PathAgent) {
    let level = Level::of(scene);
    let mut game = Game::new(level.clone());
    game.watches_walls = false;
    let regular = TilemapGridSize::new(TILE, TILE / 0.866_025_4);
    let tilemap = game.tilemap;
    game.entity(tilemap).insert((TilemapType::Hexagon(HexCoordSystem::Row), regular));
    let body =
        |radius| Reference { level: &level, is_hex: true, neighbours: Neighbours::Six, radius };
    let centre = |place: Vec2| body(0.0).centre((place - 0.01).round().as_ivec2());
    let trips = scene.trips.iter().enumerate();
    let agents: Vec<_> = trips
        .map(|(index, &(start, goal))| game.send(centre(start), centre(goal), settings(index)))
        .collect();
    let (mut waiting, mut frame) = (agents.clone(), 0);
    game.run_until(limit, |game| {
        frame += 1;
        for &agent in agents.iter().skip(frame % 4).step_by(4) {
            let (at, radius) = (game.position(agent), game.get::<PathAgent>(agent).radius);
            assert!(body(radius).depth_in_walls(at) < 0.005, "a body at {at} is in a wall");
        }
        if settings(0).movement == Movement::Free {
            assert!(game.least_gap(&agents, 0.4) > -0.08, "two bodies overlap");
        } else {
            let tiles: HashSet<_> =
                agents.iter().map(|&agent| body(0.0).tile_at(game.position(agent))).collect();
            assert_eq!(tiles.len(), agents.len(), "two agents share a tile");
        }
        waiting.retain(|&agent| !game.heard(agent).contains(&Heard::Arrived));
        waiting.is_empty()
    });
}

#[test]
fn free_agents_clear_the_door_and_the_bay() {
    for seed in seeds(4) {
        play(&scenes::two_way_door(seed), 60.0, |_| with_radius(0.4));
        play(&scenes::bay(seed), 30.0, |_| with_radius(0.4));
    }
}

#[test]
fn tile_locked_agents_clear_the_door_and_the_bay() {
    let locked = |_| PathAgent { movement: Movement::TileLocked(Neighbours::Six), ..default() };
    for seed in seeds(4) {
        play(&scenes::two_way_door(seed), 90.0, locked);
        play(&scenes::bay(seed), 30.0, locked);
    }
}

#[test]
fn wide_and_small_agents_pass_a_door_together() {
    for movement in [Movement::Free, Movement::TileLocked(Neighbours::Six)] {
        let trip = |index: u32| {
            let start = vec2([6.0, 33.0][index as usize % 2], (4 + 5 * (index / 2)) as f32);
            (start, vec2(39.0 - start.x, start.y))
        };
        let is_floor = Box::new(|tile: UVec2| tile.x != 20 || (12..18).contains(&tile.y));
        let scene =
            scenes::Scene { size: uvec2(40, 30), is_floor, trips: (0..10).map(trip).collect() };
        play(&scene, 60.0, |index| PathAgent {
            radius: [0.4, 0.9, 1.4][index % 3],
            movement,
            ..default()
        });
    }
}
