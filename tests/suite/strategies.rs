//! Strategies and heuristics on tiles, checked against a plain Dijkstra.

use crate::support::*;

/// Each strategy that runs on tiles, and how many times the cheapest its path may cost.
const BOUNDS: [(Strategy, f32); 6] = [
    (Strategy::AStar, 1.0),
    (Strategy::Dijkstra, 1.0),
    (Strategy::WeightedAStar(0.5), 1.0),
    (Strategy::WeightedAStar(2.0), 2.0),
    (Strategy::GuardedGreedy, 1.25),
    (Strategy::Greedy, f32::MAX),
];

fn admissible(case: &Case) -> Vec<Heuristic> {
    let own = Heuristic::custom(|from, goal| {
        // Admissible at the lowest cost of any case, and far from consistent.
        0.39 * from.distance(goal) * (7.0 * from.x + 3.0 * from.y).sin().abs()
    });
    let mut all = vec![Heuristic::Euclidean, Heuristic::Chebyshev, own];
    all.extend(match case.steps {
        _ if case.is_hex => &[Heuristic::Hex][..],
        Some(Neighbours::Four) => &[Heuristic::Manhattan, Heuristic::Octile, Heuristic::Hex],
        _ => &[Heuristic::Octile],
    });
    all
}

/// Returns how many paths were checked.
fn check_steps(case: &Case, arena: &mut SearchArena, rng: &mut Rng) -> usize {
    let Some(start) = case.any_start(rng) else { return 0 };
    let cells = case.level_of_cells();
    let reference = Reference { level: &cells, radius: 0.0, ..case.reference() };
    let (mut best, mut checked) = (None, 0);
    for (strategy, bound) in BOUNDS.repeat(2) {
        let (goal, heuristic) = (case.level.any_tile(rng), rng.choice(admissible(case)).unwrap());
        let context = format!("seed {}, {start} to {goal}, {strategy:?}, {heuristic:?}", case.seed);
        let mut options = case.options().with_strategy(strategy);
        if strategy == Strategy::GuardedGreedy || rng.bool() {
            options = options.with_heuristic(heuristic);
        }
        let path = case.map.find_path_with(arena, start, goal, options);
        let usual = case.map.find_path_with(arena, start, goal, case.options());
        assert_eq!(path.as_ref().err(), usual.as_ref().err(), "{context}");
        let Ok(path) = path else { continue };
        assert_eq!(path.waypoints().last(), usual.unwrap().waypoints().last(), "{context}");

        let walk: Vec<_> = path.waypoints().iter().map(|&point| case.cell_at(point)).collect();
        let step = |pair: &[IVec2]| reference.step(pair[0], pair[1], |cell| cells.cost(cell));
        let cost = walk.windows(2).map(step).sum::<Option<f32>>().expect(&context);
        let least = best.get_or_insert_with(|| reference.dijkstra(walk[0]))[&walk[walk.len() - 1]];
        assert!((path.cost() - cost).abs() <= 1e-5 * cost, "{context}: {path:?} costs {cost}");
        assert!(cost <= least * 1.00001 * bound, "{context}: {cost} against {least}");
        checked += 1;
    }
    checked
}

#[test]
fn each_strategy_keeps_its_bound_for_any_body_and_rule_of_steps() {
    let (mut arena, mut checked) = (SearchArena::default(), 0);
    for seed in seeds(120) {
        let rng = &mut Rng::with_seed(seed);
        let (radius, rule) = ([0.0, 0.3, 0.5, 1.0, 1.5][rng.usize(..5)], RULES[rng.usize(..3)]);
        let mut case = Case::new(seed, rng, radius, Some(rule));
        for _ in 0..2 {
            (0..3).for_each(|_| case.edit(rng));
            checked += check_steps(&case, &mut arena, rng);
        }
    }
    assert!(checked > 1000, "only {checked} paths");
}

#[test]
fn a_smoothed_exact_path_clears_the_walls_and_costs_no_more_than_its_tiles() {
    let mut arena = SearchArena::default();
    for seed in seeds(80) {
        let rng = &mut Rng::with_seed(seed);
        let case = Case::new(seed, rng, 0.3, None);
        let Some(start) = case.any_start(rng) else { continue };
        let reference = case.reference();
        let best = reference.dijkstra(start.as_ivec2());
        let options = case.options().with_strategy(Strategy::AStar).or_nearest();
        for goal in (0..6).map(|_| case.level.any_tile(rng)) {
            let context = format!("seed {seed}, {start} to {goal}");
            let path = case.map.find_path_with(&mut arena, start, goal, options).expect(&context);
            assert_eq!(path.is_partial(), !best.contains_key(&goal.as_ivec2()), "{context}");
            case.cost_of_line(&reference, path.waypoints(), &context);
            let least = best[&reference.tile_at(*path.waypoints().last().unwrap())];
            assert!(path.cost() <= 1.002 * least, "{context}: {path:?} against {least}");
        }
    }
}

/// From one side of a cup to the other, starting inside it.
fn out_of_a_cup(options: PathOptions) -> Result<NavPath, PathError> {
    let is_cup = |UVec2 { x, y }| {
        x == 40 && (10..=50).contains(&y) || (y == 10 || y == 50) && (15..40).contains(&x)
    };
    let map = Level::from_fn(60, 60, |tile| !is_cup(tile)).nav_map();
    map.find_path_with(&mut SearchArena::default(), uvec2(20, 30), uvec2(55, 30), options)
}

#[test]
fn a_path_tells_its_expansions_and_whether_the_guard_took_over() {
    let by = |strategy| out_of_a_cup(PathOptions::default().with_strategy(strategy)).unwrap();
    let [greedy, exact, even] = [Strategy::Greedy, Strategy::AStar, Strategy::Dijkstra].map(by);
    let on_portals = by(Strategy::GuardedGreedy);
    assert!(0 < on_portals.expanded() && on_portals.expanded() < exact.expanded());
    assert!(exact.expanded() < even.expanded() && even.expanded() < 60 * 60);
    assert!(!greedy.guard_took_over() && !exact.guard_took_over());
    let guarded = out_of_a_cup(PathOptions::default().with_heuristic(Heuristic::Octile)).unwrap();
    assert!(guarded.guard_took_over());
}

#[test]
fn in_the_open_a_star_expands_only_its_path() {
    let options = PathOptions::default().with_strategy(Strategy::AStar).by_steps(Neighbours::Eight);
    let map = Level::open(300, 300).nav_map();
    let path = map.find_path_with(&mut default(), UVec2::ZERO, uvec2(299, 120), options).unwrap();
    assert_eq!((path.expanded(), path.waypoints().len()), (299, 300));
}

#[test]
fn a_senseless_estimate_still_finds_the_way() {
    let estimates: [fn(Vec2, Vec2) -> f32; 4] =
        [|_, _| f32::NAN, |_, _| -3.0, |_, _| f32::INFINITY, |from, _| 1e3 * from.x.sin()];
    for estimate in estimates {
        for strategy in
            BOUNDS.map(|bound| bound.0).into_iter().chain([Strategy::WeightedAStar(0.0)])
        {
            let options = PathOptions::default().with_heuristic(Heuristic::custom(estimate));
            let path = out_of_a_cup(options.with_strategy(strategy)).unwrap();
            assert_eq!(path.waypoints().last(), Some(&vec2(55.0, 30.0)));
        }
    }
}

#[test]
fn a_bad_weight_and_too_little_work_are_errors() {
    let by = |strategy| PathOptions::default().with_strategy(strategy);
    assert_eq!(
        out_of_a_cup(by(Strategy::WeightedAStar(-1.0))),
        Err(PathError::InvalidWeight(-1.0))
    );
    assert_eq!(out_of_a_cup(by(Strategy::Dijkstra).with_max_work(5000)), Err(PathError::OutOfWork));
}

#[test]
fn an_unreachable_goal_is_refused_with_no_search() {
    let map = Level::from_fn(200, 200, |tile| tile.x != 100).nav_map();
    let options = PathOptions::default().with_strategy(Strategy::Dijkstra).with_max_work(1000);
    let path = map.find_path_with(&mut default(), UVec2::ZERO, uvec2(199, 199), options);
    assert_eq!(path, Err(PathError::Unreachable));
}

#[test]
fn a_search_on_tiles_takes_memory_only_for_what_it_explores() {
    let (map, mut arena) = (Level::open(1024, 1024).nav_map(), SearchArena::default());
    let options = PathOptions::default().with_strategy(Strategy::Dijkstra);
    let mut find = || _ = map.find_path_with(&mut arena, uvec2(500, 500), uvec2(510, 505), options);
    assert!(allocation_counter::measure(&mut find).bytes_max < 300_000);
    // Smoothing alternates between two buffers, so warm up both.
    find();
    assert_eq!(allocation_counter::measure(find).count_total, 0);
}
