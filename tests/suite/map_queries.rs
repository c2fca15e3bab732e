//! Queries on a `NavMap`, checked against a plain Dijkstra and against the map with the wall built.

use crate::support::*;

/// Calls `check` with many maps and bodies, and a tile that the body fits on.
fn play(count: u64, mut check: impl FnMut(&Case, UVec2, &mut Rng)) {
    for seed in seeds(count) {
        let rng = &mut Rng::with_seed(seed);
        let (radius, rule) = ([0.0, 0.0, 0.4, 1.0, 1.5][rng.usize(..5)], RULES[rng.usize(..3)]);
        let mut case = Case::new(seed, rng, radius, Some(rule));
        (0..4).for_each(|_| case.edit(rng));
        if let Some(start) = case.any_start(rng) {
            check(&case, start, rng);
        }
    }
}

#[test]
fn a_place_is_reachable_just_if_there_is_a_path() {
    let (mut arena, mut answers) = (SearchArena::default(), [0; 2]);
    play(100, |case, start, rng| {
        for goal in (0..20).map(|_| case.level.any_tile(rng)) {
            let has_path = case.map.find_path_with(&mut arena, start, goal, case.options()).is_ok();
            let answer = case.map.is_reachable(start, goal, case.options());
            assert_eq!(answer, Ok(has_path), "seed {}, {start} to {goal}", case.seed);
            answers[usize::from(has_path)] += 1;
        }
    });
    assert!(answers.iter().all(|&count| count > 200), "{answers:?}");
}

#[test]
fn a_range_holds_just_the_tiles_within_its_cost_and_a_cheapest_way_to_each() {
    play(100, |case, start, rng| {
        let (limit, seed) = (rng.u32(..30) as f32 + 0.013, case.seed);
        let range = case.map.movement_range(start, limit, case.options()).unwrap();
        let cells = case.level_of_cells();
        let reference = Reference { level: &cells, radius: 0.0, ..case.reference() };
        let (first, _) = range.tiles().find(|&(_, cost)| cost == 0.0).unwrap();
        assert!(first.chebyshev_distance(start) <= u32::from(case.reference().is_even()));
        let mut best = reference.dijkstra(first.as_ivec2());
        best.retain(|_, cost| *cost <= limit);
        assert_eq!(range.tiles().count(), best.len(), "seed {seed}");
        for (tile, cost) in range.tiles() {
            assert!((cost - best[&tile.as_ivec2()]).abs() < 1e-4, "seed {seed}, {tile}");
            assert_eq!(range.cost_to(tile), Some(cost));
            let path = range.path_to(tile).unwrap();
            let step = |pair: &[UVec2]| {
                reference.step(pair[0].as_ivec2(), pair[1].as_ivec2(), |cell| cells.cost(cell))
            };
            let walked: f32 = path.tiles().windows(2).map(|pair| step(pair).unwrap()).sum();
            assert!((walked - cost).abs() < 1e-4 && path.cost() == cost, "seed {seed}, {tile}");
            assert_eq!((path.tiles()[0], path.tiles().last()), (first, Some(&tile)));
        }
    });
}

#[test]
fn a_range_includes_a_tile_that_costs_exactly_its_limit() {
    let map = NavMap::from_costs(uvec2(40, 1), |_| Some(0.1)).unwrap();
    let range = map.movement_range(UVec2::ZERO, 1.0, default()).unwrap();
    assert_eq!([10, 11].map(|x| range.cost_to(uvec2(x, 0))), [Some(1.0), None]);
    assert_eq!(range.path_to(UVec2::MAX), None);
    let count = |limit| Ok(map.movement_range(UVec2::ZERO, limit, default())?.tiles().count());
    assert_eq!([0.0, f32::INFINITY].map(count), [Ok(1), Ok(40)]);
    assert_eq!(count(-1.0), Err(PathError::InvalidRange(-1.0)));
    assert!(count(f32::NAN).is_err());
}

#[test]
fn a_wall_would_cut_off_just_what_it_does_once_built() {
    let (mut arena, mut cuts) = (SearchArena::default(), 0);
    play(150, |case, start, rng| {
        let (mut map, options) = (case.map.clone(), case.options());
        let goal = case.level.any_tile(rng);
        // Building every wall that cuts nothing off soon makes a maze, in which many walls do cut.
        for _ in 0..40 {
            let Ok(path) = map.find_path_with(&mut arena, start, goal, options) else {
                return assert_eq!(map.would_cut_off(goal + 1, start, goal, options), Ok(true));
            };
            let on_path = *rng.choice(path.tiles()).unwrap();
            let wall = if rng.u32(..5) == 0 { case.level.any_tile(rng) } else { on_path };
            if case.radius > 0.5 && wall.chebyshev_distance(start) <= 2 {
                continue;
            }
            let answer = map.would_cut_off(wall, start, goal, options);
            let mut built = map.clone();
            built.set_walkable(wall, false);
            let is_cut = built.find_path_with(&mut arena, start, goal, options).is_err();
            assert_eq!(answer, Ok(is_cut), "seed {}, {wall} on {start} to {goal}", case.seed);
            cuts += usize::from(is_cut && wall != start && wall != goal);
            if !is_cut {
                map = built;
            }
        }
    });
    assert!(cuts > 200, "only {cuts} cuts");
}

#[test]
fn a_wall_that_is_easily_walked_round_or_shuts_a_small_room_takes_little_work() {
    let is_room = |tile: UVec2| tile.max_element() == 20 && tile != uvec2(20, 5);
    let map = Level::from_fn(600, 600, |tile| !is_room(tile)).nav_map();
    let options = PathOptions::default().with_max_work(10_000);
    let cuts = |wall| map.would_cut_off(wall, UVec2::ZERO, uvec2(599, 599), options);
    assert_eq!([uvec2(300, 300), uvec2(20, 5)].map(cuts), [Ok(false), Ok(true)]);
    assert_eq!(map.movement_range(UVec2::ZERO, 500.0, options), Err(PathError::OutOfWork));
}

#[test]
fn the_nearest_floor_is_as_near_as_any() {
    let mut arena = SearchArena::default();
    play(80, |case, _, rng| {
        let (reference, cells) = (case.reference(), case.level_of_cells());
        let floor = || cells.tiles().filter(|tile| cells.cost(tile.as_ivec2()).is_some());
        for tile in (0..8).map(|_| 3 * case.level.any_tile(rng) / 2) {
            let nearest = case.map.nearest_floor(&mut arena, tile, case.options()).unwrap();
            let miss = |to: UVec2| reference.centre(to.as_ivec2() - tile.as_ivec2()).length();
            let least = floor().map(miss).fold(f32::MAX, f32::min);
            // The cells of a body of even width lie between tiles.
            let slack = if reference.is_even() && case.is_hex { 2.0 } else { 1e-3 };
            assert!(floor().any(|tile| tile == nearest), "seed {}, {tile}", case.seed);
            assert!(miss(nearest) < least + slack, "seed {}, {tile}: {nearest}", case.seed);
        }
    });
    let walls = Level::from_fn(9, 9, |_| false).nav_map();
    assert_eq!(walls.nearest_floor(&mut arena, UVec2::ONE, default()), Err(PathError::Unreachable));
}

#[test]
fn a_sight_line_is_clear_just_if_it_keeps_off_every_wall() {
    let mut answers = [0; 2];
    for seed in seeds(60) {
        let rng = &mut Rng::with_seed(seed);
        let case = Case::new(seed, rng, [0.0, 0.3][seed as usize % 3 % 2], None);
        for _ in 0..15 {
            let from = case.level.any_tile(rng);
            let to = (from + uvec2(rng.u32(..12), rng.u32(..12))).saturating_sub(UVec2::splat(6));
            let sees = case.map.has_line_of_sight(from, to, case.options()).unwrap();
            assert_eq!(case.map.has_line_of_sight(to, from, case.options()), Ok(sees));
            // Lines are tested for the square or the hexagon round a body, with a little to spare.
            let spare = if case.is_hex { 0.35 } else { 0.06 };
            let radius = if sees { case.radius } else { 1.5 * case.radius + spare };
            let body = Reference { radius, ..case.reference() };
            let along = |part| case.map.centre(from).lerp(case.map.centre(to), part as f32 / 300.0);
            let touches = (0..=300).any(|part| body.depth_in_walls(along(part)) > 0.0);
            assert_ne!(sees, touches, "seed {seed}, {from} to {to}");
            answers[usize::from(sees)] += 1;
        }
    }
    assert!(answers.iter().all(|&count| count > 100), "{answers:?}");
}
