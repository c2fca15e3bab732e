//! Everything works up to each limit, and gives an error past it.

use crate::support::*;

const LARGEST: UVec2 = uvec2(8192, 8192);
const WIDEST: UVec2 = uvec2(NavMap::MAX_SIDE, 4096);
/// The path through this strip costs as much as 2³² plain tiles.
const STRIP: UVec2 = uvec2(NavMap::MAX_SIDE, 56);

/// One corridor that winds over the whole map. If the height is a multiple of four, it ends at the left.
fn is_serpentine(size: UVec2, tile: UVec2) -> bool {
    tile.y < size.y - 1 && [true, tile.x == size.x - 1, true, tile.x == 0][tile.y as usize % 4]
}

fn end_of(size: UVec2) -> UVec2 {
    uvec2(0, size.y - 2)
}

fn find_way_through(size: UVec2, cost: impl Fn(UVec2) -> f32) {
    let map = NavMap::from_costs(size, |tile| is_serpentine(size, tile).then(|| cost(tile)));
    let (map, mut arena) = (map.unwrap(), SearchArena::default());
    for (start, goal) in [(UVec2::ZERO, end_of(size)), (end_of(size), UVec2::ZERO)] {
        let path = map.find_path(&mut arena, start, goal).unwrap();
        let corners = path.waypoints();
        assert_eq!([corners[0], corners[corners.len() - 1]], [start, goal].map(|it| it.as_vec2()));
        let rows = (size.y / 2) as f32;
        assert!((path.length() / (rows * size.x as f32) - 1.0).abs() < 1e-3, "{}", path.length());
        for leg in corners.windows(2) {
            let samples = 2 * leg[0].distance(leg[1]) as u32 + 2;
            let mut points = (0..samples).map(|it| leg[0].lerp(leg[1], it as f32 / samples as f32));
            assert!(points.all(|point| is_serpentine(size, point.round().as_uvec2())), "{leg:?}");
        }
    }
}

/// One entity stands for every floor tile, which saves gigabytes.
fn expensive_game(size: UVec2, is_floor: impl Fn(UVec2) -> bool) -> Game {
    let (mut game, grid) = Game::with_grid(NavGrid::default());
    let tile = game.app.world_mut().spawn((
        TilePos::default(),
        TilemapId(grid),
        NavCost(NavMap::MAX_COST),
    ));
    let (tile, mut storage) = (tile.id(), TileStorage::empty(size.into()));
    let tiles = (0..size.y).flat_map(|y| (0..size.x).map(move |x| uvec2(x, y)));
    tiles.filter(|&at| is_floor(at)).for_each(|at| storage.set(&at.into(), tile));
    let parts = (TilemapSize::from(size), TilemapGridSize::new(TILE, TILE), TilemapType::Square);
    game.entity(grid).insert((parts, storage, Transform::default()));
    game.app.insert_resource(PathBudget::new(50_000_000));
    game
}

fn walk_through(size: UVec2) {
    let mut game = expensive_game(size, |tile| is_serpentine(size, tile));
    game.set_frame_rate(10.0);
    let (goal, speed) = (end_of(size).as_vec2(), 50_000.0);
    let agent = game.send(Vec2::ZERO, goal, PathAgent { speed, ..default() });
    game.trail_until(agent, PathStatus::Moving, 1000.0);
    let trail = game.arrive(agent, goal, 1.01 * size.element_product() as f32 / 2.0 / speed + 1.0);
    assert!(trail.iter().all(|at| is_serpentine(size, at.round().as_uvec2())));
    assert_eq!(game.heard(agent), [Heard::Arrived]);
}

#[test]
fn a_long_serpentine_at_the_highest_cost_is_found_and_walked() {
    find_way_through(STRIP, |_| NavMap::MAX_COST);
    walk_through(STRIP);
}

#[test]
fn the_lowest_cost_after_the_highest_is_no_hindrance() {
    find_way_through(STRIP, |tile| if tile.y < 28 { NavMap::MAX_COST } else { NavMap::MIN_COST });
}

#[test]
#[ignore = "takes minutes and gigabytes"]
fn a_serpentine_over_the_largest_map_is_found() {
    for size in [LARGEST, WIDEST] {
        assert_eq!(size.as_u64vec2().element_product(), NavMap::MAX_TILES);
        find_way_through(size, |_| NavMap::MAX_COST);
    }
}

#[test]
#[ignore = "takes minutes and gigabytes"]
fn a_serpentine_over_the_largest_map_is_walked() {
    walk_through(LARGEST);
}

#[test]
fn a_link_before_a_very_expensive_path_is_walked_up_to() {
    let mut game = expensive_game(uvec2(NavMap::MAX_SIDE, 1), |tile| tile.x != 20);
    let [entrance, exit] = [vec2(19.0, 0.0), vec2(21.0, 0.0)];
    game.app.world_mut().spawn(NavLink::between(world(entrance), world(exit)));
    let movements = [Movement::Free, Movement::TileLocked(Neighbours::Four)];
    for movement in movements {
        let agent = game.send(Vec2::ZERO, vec2(16_000.0, 0.0), PathAgent { movement, ..default() });
        game.trail_until(agent, PathStatus::CrossingLink, 6.0);
        assert_near(game.position(agent), entrance, 0.31);
        game.run(1.0);
        assert_eq!((game.status(agent), game.heard(agent)), (PathStatus::Moving, vec![]));
    }
}

#[test]
fn a_horde_on_a_very_expensive_path_is_not_taken_for_stuck() {
    let mut game =
        expensive_game(uvec2(NavMap::MAX_SIDE, 8), |tile| tile.x % 16 != 15 || tile.y % 7 > 2);
    let starts = Level::open(4, 8).tiles().map(|tile| tile.as_vec2());
    let horde: Vec<_> = starts.map(|at| game.send(at, vec2(16_000.0, 0.0), default())).collect();
    game.run(20.0);
    assert!(horde.iter().all(|&agent| game.position(agent).x > 40.0));
    // The last agent in the queue at a corner may be reported as blocked.
    assert!(game.all_heard().len() < 4, "{:?}", game.all_heard());
}

const MAZE: &str = "...#...... .#.#.##... .#...#.... .#####.##. ..........";

#[test]
fn every_kind_of_agent_arrives_on_the_farthest_chunk() {
    let kinds = [
        PathAgent::default(),
        PathAgent { movement: Movement::TileLocked(Neighbours::Eight), ..default() },
        PathAgent { acceleration: Some(2.0), ..default() },
        PathAgent { mover: Mover::Game, ..default() },
    ];
    for (kind, radius) in kinds.iter().flat_map(|kind| [(kind, 0.1), (kind, 0.5)]) {
        let ((mut game, grid), far) = (Game::with_grid(default()), vec2(64_990.0, -65_000.0));
        game.app.add_systems(Update, drive.after(PathingSystems::Apply));
        game.set_frame_rate(240.0);
        game.add_tilemap(grid, ".", ());
        game.add_tilemap(grid, MAZE, at(far.x, far.y, 0.0));
        let settings = PathAgent { radius, speed: 1.0, ..kind.clone() };
        let agent = game.send(far + vec2(9.0, 3.0), far + vec2(2.0, 2.0), settings);
        game.trail_until(agent, PathStatus::Arrived, 20.0);
        assert_near(game.position(agent), far + vec2(2.0, 2.0), 0.06);
    }
}

#[test]
fn a_chunk_beyond_that_is_left_out() {
    for far in [65_001.0, 1e9, 1e30] {
        let (mut game, grid) = Game::with_grid(default());
        game.add_tilemap(grid, "....", ());
        let chunk = game.add_tilemap(grid, ".", at(far, 0.0, 0.0));
        let agent = game.send(Vec2::ZERO, vec2(3.0, 0.0), default());
        game.arrive(agent, vec2(3.0, 0.0), 1.0);
        logs::assert_one_line_with(&["ERROR", &chunk.to_string(), "65000 tiles away"]);
    }
}

#[test]
fn chunks_that_follow_a_traveller_may_go_on_beyond_that() {
    const LENGTH: f32 = 1000.0;
    let (mut game, grid) = Game::with_grid(default());
    let load = |game: &mut Game, number: f32| {
        game.add_tilemap(grid, &".".repeat(LENGTH as usize), at(number * LENGTH, 0.0, 0.0))
    };
    let (mut chunks, goal) =
        ([0.0, 1.0].map(|number| load(&mut game, number)), vec2(140_500.0, 0.0));
    let agent = game.send(Vec2::ZERO, goal, PathAgent { speed: 6000.0, ..default() });
    for number in (1..140).map(|number| number as f32) {
        game.run_until(1.0, |game| game.position(agent).x > number * LENGTH);
        game.entity(chunks[0]).despawn();
        chunks = [chunks[1], load(&mut game, number + 1.0)];
    }
    game.arrive(agent, goal, 1.0);
    assert_eq!((game.heard(agent), logs::take()), (vec![Heard::Arrived], vec![]));
}

#[test]
fn past_a_limit_the_error_comes_before_any_work() {
    let too_large =
        [LARGEST + UVec2::X, WIDEST + UVec2::Y, uvec2(NavMap::MAX_SIDE + 1, 1), UVec2::MAX];
    let counted = allocation_counter::measure(|| {
        for size in too_large {
            let error = Some(MapError::TooLarge(size));
            assert_eq!(NavMap::from_walkable(size, |_| unreachable!()).err(), error);
            assert_eq!(NavMap::hexagonal(size, |_| unreachable!()).err(), error);
        }
        for cost in [NavMap::MAX_COST.next_up(), NavMap::MIN_COST.next_down()] {
            let error = NavMap::from_costs(LARGEST, |_| Some(cost)).err();
            assert_eq!(error, Some(MapError::InvalidCost(cost)));
        }
    });
    assert!(counted.bytes_max < 100_000_000, "{counted:?}");
}

/// A line of nodes, of which the last is the goal.
struct Line(u32);

impl SearchGraph for Line {
    type Node = u32;

    fn successors(&self, node: &u32, mut visit: impl FnMut(u32, f32)) {
        visit(node + 1, 1.0);
    }

    fn heuristic(&self, _: &u32) -> f32 {
        0.0
    }

    fn is_goal(&self, node: &u32) -> bool {
        *node == self.0
    }
}

/// Every search stamps its records with a 32-bit generation, which goes up by two. Only the long searches
/// touch the later records, so after a wrap a search could take those for its own closed records.
#[test]
#[ignore = "takes a minute"]
fn a_search_survives_its_generation_counter_wrapping() {
    let mut search = GraphSearch::default();
    for _ in 0..3 {
        assert_eq!(search.find_path(&Line(50), 0, Strategy::AStar).map(|it| it.cost()), Ok(50.0));
        (1..1 << 30).for_each(|_| search.begin(&Line(0), 0, Strategy::AStar));
    }
}
