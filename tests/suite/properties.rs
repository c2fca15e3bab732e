//! Seeded random maps, costs and edits, checked against a plain Dijkstra.

use crate::support::*;

fn check_paths(level: &Level, map: &NavMap, arena: &mut SearchArena, rng: &mut Rng, seed: u64) {
    let Some(start) = level.any_floor(rng) else { return };
    let best = level.dijkstra(start);
    for _ in 0..20 {
        let (goal, radius) = (level.any_tile(rng), [0.0, 0.3, 0.5][rng.usize(..3)]);
        let options = PathOptions::default().with_radius(radius);
        let context = format!("seed {seed}, from {start} to {goal}, radius {radius}");
        let exact = map.find_path_with(arena, start, goal, options);
        assert_eq!(exact.is_ok(), best[level.index(goal)].is_some(), "{context}: {exact:?}");

        let path = map.find_path_with(arena, start, goal, options.or_nearest()).expect(&context);
        assert_eq!(path.is_partial(), exact.is_err(), "{context}");
        assert!(exact.is_err() || exact.as_ref() == Ok(&path), "{context}");
        let end = path.waypoints()[path.waypoints().len() - 1];
        let miss = |tile: UVec2| tile.as_ivec2().distance_squared(goal.as_ivec2());
        let nearest =
            level.tiles().filter(|&tile| best[level.index(tile)].is_some()).map(miss).min();
        assert_eq!((path.waypoints()[0], end.round()), (start.as_vec2(), end), "{context}");
        assert_eq!(Some(miss(end.as_uvec2())), nearest, "{context}");

        let cost = level.cost_of(path.waypoints(), radius.clamp(0.01, 0.497));
        assert!((cost - path.cost()).abs() <= 1e-3 * cost, "{context}: {cost} is not {path:?}");
        let least = best[level.index(end.as_uvec2())].expect(&context);
        assert!(cost <= 1.25 * least, "{context}: {cost} against {least}");
    }
}

#[test]
fn a_path_exists_exactly_when_one_does_and_is_legal_and_short() {
    let mut arena = SearchArena::default();
    for seed in seeds(300) {
        let rng = &mut Rng::with_seed(seed);
        let level = Level::random(rng, if seed % 10 < 2 { 150 } else { 50 }, seed % 2 == 1);
        check_paths(&level, &level.nav_map(), &mut arena, rng, seed);
    }
}

#[test]
fn paths_stay_legal_and_short_through_edits() {
    let mut arena = SearchArena::default();
    for seed in seeds(60) {
        let (rng, has_costs) = (&mut Rng::with_seed(seed), seed % 2 == 1);
        let mut level = Level::random(rng, if seed % 10 < 2 { 100 } else { 40 }, has_costs);
        let mut map = level.nav_map();
        for _ in 0..12 {
            // Lines of tiles cut the map apart and join it more often than single ones.
            let (mut tile, cost) = (level.any_tile(rng), Level::any_ground(rng, has_costs));
            let step = if rng.bool() { UVec2::X } else { UVec2::Y };
            for _ in 0..rng.u32(1..60) {
                level.set(tile, cost);
                map.set_walkable(tile, cost.is_some());
                map.set_cost(tile, cost.unwrap_or(1.0)).unwrap();
                tile = (tile + step) % level.size;
            }
            check_paths(&level, &map, &mut arena, rng, seed);
        }
    }
}

#[test]
fn a_search_cut_into_slices_of_any_size_gives_the_same_path() {
    for seed in seeds(30) {
        let rng = &mut Rng::with_seed(seed);
        let level = Level::random(rng, 60, seed % 2 == 1);
        let Some(start) = level.any_floor(rng) else { continue };
        let goal = level.any_tile(rng);
        let options = PathOptions::default().with_radius(0.3).or_nearest();
        // A game's map has its costs before its index is built, so each run takes a whole game.
        let route = |budget| {
            let mut game = Game::new(level.clone());
            game.app.insert_resource(PathBudget::new(budget));
            game.app.world_mut().resource_mut::<Time<Virtual>>().pause();
            let agent = game.send(start.as_vec2(), goal.as_vec2(), default());
            game.run_until(1e4, |game| !matches!(game.status(agent), PathStatus::Waiting(_)));
            game.get::<AgentRoute>(agent).corners().to_vec()
        };
        let whole = route(u32::MAX);
        for budget in [if seed < 3 { 1 } else { 300 }, rng.u32(300..5000)] {
            assert_eq!(route(budget), whole, "seed {seed}, slices of {budget}");
        }
        if seed % 2 == 0 && start != goal {
            let direct =
                level.nav_map().find_path_with(&mut default(), start, goal, options).unwrap();
            assert_eq!(whole.last().copied(), direct.waypoints().last().copied().map(world));
        }
    }
}

#[test]
fn an_agent_gets_as_near_as_it_can_from_and_to_any_point() {
    for seed in seeds(150) {
        let rng = &mut Rng::with_seed(seed);
        let level = Level::random(rng, 40, seed % 2 == 1);
        let (Some(start), Some(goal)) = (level.any_floor(rng), level.any_floor(rng)) else {
            continue;
        };
        let best = level.dijkstra(start)[level.index(goal)];
        let [start, goal] =
            [start, goal].map(|tile| tile.as_vec2() + 0.98 * (vec2(rng.f32(), rng.f32()) - 0.5));
        let mut game = Game::new(level);
        game.set_frame_rate([5.0, 30.0, 60.0][rng.usize(..3)]);
        let radius = [0.0, 0.2, 0.4, 0.5][rng.usize(..4)];
        let agent = game.send(
            start,
            goal,
            PathAgent { speed: 2.0 + 30.0 * rng.f32(), radius, ..default() },
        );
        game.run_until(120.0, |game| !game.heard(agent).is_empty());
        let expected =
            if best.is_some() { Heard::Arrived } else { Heard::Blocked(BlockReason::Unreachable) };
        assert_eq!(game.heard(agent), [expected], "seed {seed}");
        assert!(
            best.is_none() || game.position(agent).distance(goal) < 1.5 * radius.max(0.05) + 0.02,
            "seed {seed}"
        );
    }
}
