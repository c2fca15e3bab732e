//! The nine layouts, checked against `bevy_ecs_tilemap`'s own neighbours and coordinates.

use std::{cmp::Reverse, collections::BinaryHeap, f32::consts::SQRT_2};

use crate::support::*;

const UNREACHABLE: PathStatus = PathStatus::Blocked(BlockReason::Unreachable);
const MOVEMENTS: [Movement; 3] = [
    Movement::Free,
    Movement::TileLocked(Neighbours::Eight),
    Movement::TileLocked(Neighbours::Four),
];

/// A level in a layout, with any grid size, anchor and transform.
fn laid_out(level: Level, kind: TilemapType, rng: &mut Rng) -> Game {
    use TilemapAnchor::{BottomLeft, Center, Custom, TopRight};
    let mut game = Game::new(level);
    game.watches_walls = false;
    let mut length = || 5.0 + 60.0 * rng.f32();
    let sizes =
        (TilemapGridSize::new(length(), length()), TilemapTileSize::new(length(), length()));
    let anchors = [TilemapAnchor::None, Center, BottomLeft, TopRight, Custom(vec2(0.2, -0.4))];
    let transform = at(50.0 * rng.f32(), -50.0 * rng.f32(), 0.0)
        .with_rotation(Quat::from_rotation_z(6.0 * rng.f32()))
        .with_scale(vec3(if rng.bool() { 1.0 } else { -2.0 }, 1.0, 1.0));
    let tilemap = game.tilemap;
    game.entity(tilemap).insert((kind, sizes, rng.choice(anchors).unwrap(), transform));
    game.step();
    game
}

/// In the units of [`Game::position`].
fn centre(game: &Game, tile: UVec2) -> Vec2 {
    game.drawn_centre(game.tilemap, tile) / TILE
}

#[test]
fn a_ring_of_walls_holds_an_agent_in_until_any_of_its_tiles_opens() {
    let rng = &mut Rng::with_seed(0);
    let (size, start, goal) = (uvec2(9, 12), uvec2(4, 5), uvec2(8, 11));
    for (kind, movement) in LAYOUTS.into_iter().flat_map(|kind| MOVEMENTS.map(|it| (kind, it))) {
        let ring = edge_neighbours(kind, size, start);
        for door in &ring {
            let level = Level::from_fn(size.x, size.y, |tile| !ring.contains(&tile));
            let mut game = laid_out(level, kind, rng);
            let settings = PathAgent { movement, speed: 12.0, ..with_radius(0.5) };
            let agent = game.spawn(centre(&game, start), (settings, PathRequest::to_tile(goal)));
            game.trail_until(agent, UNREACHABLE, 0.5);
            assert_eq!(game.drawn_tile(game.tilemap, world(game.position(agent))), Some(start));
            game.edit(door.as_vec2(), Some(1.0));
            game.arrive(agent, centre(&game, goal), 3.0);
        }
    }
}

#[test]
fn an_agent_arrives_exactly_when_there_is_a_way_and_by_a_good_one() {
    let mut arrivals = 0;
    for (seed, kind) in seeds(12).flat_map(|seed| LAYOUTS.map(|kind| (seed, kind))) {
        let rng = &mut Rng::with_seed(seed);
        let mut game = laid_out(Level::random(rng, 24, seed % 2 == 0), kind, rng);
        for (trip, movement) in MOVEMENTS.into_iter().cycle().take(6).enumerate() {
            let Some(ends) = game.level.any_floor(rng).zip(game.level.any_floor(rng)) else {
                break;
            };
            let case = format!("seed {seed}, {kind:?}, trip {trip}, {movement:?}, {ends:?}");
            arrivals += u32::from(check_route(&mut game, ends, movement, &case));
            for _ in 0..8 {
                game.edit(
                    game.level.any_tile(rng).as_vec2(),
                    Level::any_ground(rng, seed % 2 == 0),
                );
            }
        }
    }
    assert!(arrivals > 300, "only {arrivals} trips had a way");
}

/// Returns whether there was a path.
fn check_route(
    game: &mut Game,
    (start, goal): (UVec2, UVec2),
    movement: Movement,
    case: &str,
) -> bool {
    let best = least_cost(game, start, goal, movement != MOVEMENTS[2]);
    let settings = PathAgent { movement, speed: 12.0, ..with_radius(0.1) };
    let agent = game.spawn(centre(game, start), (settings, PathRequest::to_tile(goal)));
    let mut trail = vec![game.position(agent)];
    game.run_until(30.0, |game| {
        trail.push(game.position(agent));
        !game.heard(agent).is_empty()
    });
    let expected = best.map_or(UNREACHABLE, |_| PathStatus::Arrived);
    assert_eq!(game.status(agent), expected, "{case}");
    game.entity(agent).despawn();

    let cost_at = |at: Vec2| game.level.cost(game.drawn_tile(game.tilemap, world(at))?.as_ivec2());
    assert_eq!(trail.iter().find(|&&at| cost_at(at).is_none()), None, "in a wall: {case}");
    let Some(best) = best else { return false };
    assert_near(trail[trail.len() - 1], centre(game, goal), 0.01);
    let to_ground = to_ground(game);
    let pieces = trail.windows(2).flat_map(|step| {
        let length = (to_ground * (step[1] - step[0])).length() / 8.0;
        (0..8).map(move |piece| (step[0].lerp(step[1], (piece as f32 + 0.5) / 8.0), length))
    });
    // A path along the border of two tiles counts as on the cheaper tile, whatever the rounding.
    let nudges = [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].map(|way| to_ground.inverse() * way * 2e-3);
    let least_at =
        |at: Vec2| nudges.iter().filter_map(|nudge| cost_at(at + nudge)).reduce(f32::min);
    let cost: f32 = pieces.map(|(at, length)| length * least_at(at).unwrap_or(1.0)).sum();
    assert!(cost <= 1.25 * best + 0.01, "{cost} against {best}: {case}");
    true
}

/// Converts motions to ground coordinates, where the centres of tiles that share an edge are 1 apart.
fn to_ground(game: &Game) -> Mat2 {
    let middle = uvec2(3, 3);
    let ring = edge_neighbours(*game.get(game.tilemap), 3 * middle, middle);
    let [first, second] = [0, 1].map(|index| centre(game, ring[index]) - centre(game, middle));
    let turn = Vec2::from_angle(std::f32::consts::TAU / ring.len() as f32);
    mat2(Vec2::X, turn) * mat2(first, second).inverse()
}

/// Dijkstra's search, cutting no corners.
fn least_cost(game: &Game, start: UVec2, goal: UVec2, takes_diagonals: bool) -> Option<f32> {
    let level = &game.level;
    let mut is_closed = vec![false; level.size.element_product() as usize];
    let mut open = BinaryHeap::from([(Reverse(0), start.to_array())]);
    while let Some((Reverse(bits), tile)) = open.pop() {
        let (tile, so_far) = (UVec2::from(tile), f32::from_bits(bits));
        if tile == goal {
            return Some(so_far);
        }
        if std::mem::replace(&mut is_closed[level.index(tile)], true) {
            continue;
        }
        let ring = ring(*game.get(game.tilemap), level.size, tile);
        let cost = |index: usize| level.cost(ring[index % ring.len()]?.as_ivec2());
        for (index, next) in ring.iter().enumerate() {
            let is_diagonal = ring.len() == 8 && index % 2 == 1;
            if let (Some(next), Some(there)) = (next, cost(index))
                && (!is_diagonal
                    || takes_diagonals && cost(index - 1).and(cost(index + 1)).is_some())
            {
                let length = if is_diagonal { SQRT_2 } else { 1.0 };
                let total = so_far + length * (level.cost(tile.as_ivec2())? + there) / 2.0;
                open.push((Reverse(total.to_bits()), next.to_array()));
            }
        }
    }
    None
}
