//! Seeded random maps of squares and hexagons, for each neighbour rule, width and profile, with
//! edits, checked against a plain Dijkstra.

use crate::support::*;

impl Case {
    fn check(&self, arena: &mut SearchArena, rng: &mut Rng) {
        let Self { seed, level, map, radius, steps, .. } = self;
        let (reference, options) = (self.reference(), self.options());
        let Some(start) = self.any_start(rng) else { return };
        let best = reference.dijkstra(reference.node_of(start));
        let mut is_covered = vec![false; level.tiles().count()];
        for tile in best.keys().flat_map(|&node| reference.tiles_under(node, radius.max(0.01))) {
            is_covered[level.index(tile.as_uvec2())] = true;
        }
        for goal in (0..12).map(|_| level.any_tile(rng)) {
            let context = format!("seed {seed}, {start} to {goal}, radius {radius}, {steps:?}");
            let exact = map.find_path_with(arena, start, goal, options);
            assert_eq!(exact.is_ok(), is_covered[level.index(goal)], "{context}: {exact:?}");
            let path =
                map.find_path_with(arena, start, goal, options.or_nearest()).expect(&context);
            assert_eq!(path.is_partial(), exact.is_err(), "{context}");
            let points = path.waypoints();
            let cost = match steps {
                _ if *radius > 0.5 => self.cost_of_line(&reference, points, &context),
                Some(_) => Vec2::splat(self.cost_of_steps(&reference, points, &context)),
                None => self.cost_of_line(&reference, points, &context),
            };
            let end = reference.tile_at(points[points.len() - 1]);
            if *radius <= 0.5 {
                assert!(
                    (cost.x - 0.2..cost.y + 0.2).contains(&path.cost()),
                    "{context}: {cost} is not {path:?}"
                );
                let miss = |tile: IVec2| {
                    (100.0 * reference.centre(tile - goal.as_ivec2()).length_squared()).round()
                        as u32
                };
                assert_eq!(Some(miss(end)), best.keys().map(|&tile| miss(tile)).min(), "{context}");
            }
            // The cells of a body of even width lie between tiles, so each end is off by part of one.
            let ends = [start, goal].map(|tile| {
                let round = (0..9).map(|index| tile.as_ivec2() + ivec2(index % 3, index / 3) - 1);
                round.filter_map(|tile| level.cost(tile)).fold(0.0, f32::max)
            });
            let slack = if reference.is_even() { 0.71 * (ends[0] + ends[1]) } else { 1e-3 };
            if let Some(least) =
                best.get(&reference.node_of(if *radius > 0.5 { goal } else { end.as_uvec2() }))
            {
                assert!(path.cost() <= 1.25 * least + slack, "{context}: {path:?} against {least}");
            }
        }
    }
}

fn play(seeds: std::ops::Range<u64>, body: impl Fn(&mut Rng) -> (f32, Option<Neighbours>)) {
    let mut arena = SearchArena::default();
    for seed in seeds {
        let rng = &mut Rng::with_seed(seed);
        let (radius, steps) = body(rng);
        let mut case = Case::new(seed, rng, radius, steps);
        for _ in 0..3 {
            case.check(&mut arena, rng);
            (0..4).for_each(|_| case.edit(rng));
        }
    }
}

#[test]
fn small_bodies_at_any_angle() {
    play(seeds(60), |rng| ([0.0, 0.3, 0.5][rng.usize(..3)], None));
}

#[test]
fn small_bodies_by_each_rule_of_steps() {
    play(seeds(120), |rng| (0.3, Some(RULES[rng.usize(..3)])));
}

#[test]
fn wide_bodies() {
    play(seeds(48), |rng| {
        let radius = [0.51, 0.9, 1.0, 1.3, 1.5, 1.8, 2.5, 4.0][rng.usize(..8)];
        (radius, (rng.u32(..4) == 0).then(|| RULES[rng.usize(..2)]))
    });
}

#[test]
fn a_hexagonal_corridor_lets_through_a_body_as_wide_as_it_in_each_direction() {
    let mut arena = SearchArena::default();
    let directions: [(fn(UVec2) -> u32, [UVec2; 2]); 3] = [
        (|tile| tile.y, [uvec2(10, 30), uvec2(50, 30)]),
        (|tile| tile.x, [uvec2(30, 10), uvec2(30, 50)]),
        (|tile| (tile.x + tile.y).saturating_sub(30), [uvec2(10, 50), uvec2(50, 10)]),
    ];
    for (across, [start, goal]) in directions {
        for width in 1..=7 {
            let rows = 30 - (width - 1) / 2..=30 + width / 2;
            let map = NavMap::hexagonal(uvec2(64, 64), |tile| {
                rows.contains(&across(tile)).then_some(1.0)
            })
            .unwrap();
            let mut find = |radius| {
                map.find_path_with(
                    &mut arena,
                    start,
                    goal,
                    PathOptions::default().with_radius(radius),
                )
            };
            assert!(
                find(width as f32 / 2.0).is_ok_and(|path| path.length() < 42.0),
                "{width} wide from {start}"
            );
            assert_eq!(find(width as f32 / 2.0 + 0.01), Err(PathError::StartBlocked));
        }
    }
}

#[test]
fn too_many_kinds_or_terrains_and_bad_profiles_are_refused() {
    let (mut map, mut arena) = (Level::open(20, 20).nav_map(), SearchArena::default());
    let mut find = |map: &NavMap, cost: f32| {
        let profile = NavProfile::default().crossing("mud", cost);
        map.find_path_with(
            &mut arena,
            UVec2::ZERO,
            UVec2::ONE,
            PathOptions::default().with_profile(&profile),
        )
        .map(|_| ())
    };
    assert_eq!(find(&map, -1.0), Err(PathError::InvalidProfile(MapError::InvalidCost(-1.0))));
    (1..=NavMap::MAX_KINDS).for_each(|cost| assert_eq!(find(&map, cost as f32), Ok(())));
    assert_eq!((find(&map, 99.0), find(&map, 1.0)), (Err(PathError::TooManyKinds), Ok(())));

    (0..255).for_each(|name| map.set_terrain(uvec2(9, 9), &name.to_string()).unwrap());
    assert_eq!(map.set_terrain(uvec2(9, 8), "one more"), Err(MapError::TooManyTerrains));
    assert!(map.is_walkable(uvec2(9, 8)) && !map.is_walkable(uvec2(9, 9)));
}
