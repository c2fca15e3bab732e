//! Queries on maps with links, checked against a plain Dijkstra.

use crate::support::*;

#[test]
fn paths_reach_ranges_and_cuts_all_heed_links() {
    let mut arena = SearchArena::default();
    for seed in seeds(100) {
        let rng = &mut Rng::with_seed(seed);
        let level = Level::random(rng, if seed % 10 < 2 { 130 } else { 45 }, seed % 2 == 1);
        let Some(start) = level.any_floor(rng) else { continue };
        let (mut map, mut links) = (level.nav_map(), Vec::new());
        for _ in 0..rng.u32(1..9) {
            let link @ (from, to, cost) =
                (level.any_tile(rng), level.any_tile(rng), 0.5 + 8.0 * rng.f32());
            map.set_link(from, to, Some(cost)).unwrap();
            links.retain(|&(old_from, old_to, _)| (old_from, old_to) != (from, to));
            links.push(link);
        }
        let best = level.dijkstra_with(start, &links);
        let range = map.movement_range(start, 25.0, default()).unwrap();
        for _ in 0..15 {
            let goal = level.any_tile(rng);
            let (least, context) =
                (best[level.index(goal)], format!("seed {seed}, {start} to {goal}"));
            assert_eq!(map.is_reachable(start, goal, default()), Ok(least.is_some()), "{context}");
            let cost_of = |path: &NavPath| {
                let legs = path.waypoints().windows(2).enumerate().map(|(number, leg)| {
                    let is_it = |link: &&(UVec2, UVec2, f32)| {
                        [link.0, link.1].map(|end| end.as_vec2()) == leg
                    };
                    if path.links().contains(&number) {
                        links.iter().find(is_it).expect(&context).2
                    } else {
                        level.cost_of(leg, 0.01)
                    }
                });
                assert_eq!(
                    [path.tiles()[0], path.tiles()[path.tiles().len() - 1]],
                    [start, goal],
                    "{context}"
                );
                let cost: f32 = legs.sum();
                assert!(
                    (cost - path.cost()).abs() <= 2e-3 * cost,
                    "{context}: {cost} is not {path:?}"
                );
                cost
            };
            let cost = map.find_path(&mut arena, start, goal).ok().map(|path| cost_of(&path));
            assert_eq!(cost.is_some(), least.is_some(), "{context}");
            assert!(
                cost <= least.map(|least| 1.25 * least),
                "{context}: {cost:?} against {least:?}"
            );
            let exact =
                PathOptions::default().by_steps(Neighbours::Eight).with_strategy(Strategy::AStar);
            let exact = map
                .find_path_with(&mut arena, start, goal, exact)
                .map_or(0.0, |path| cost_of(&path));
            assert!(
                (exact - least.unwrap_or(0.0)).abs() < 0.01,
                "{context}: {exact} against {least:?}"
            );
            match (range.path_to(goal), least.filter(|&least| least <= 25.0)) {
                (Some(path), Some(least)) => {
                    assert!((cost_of(&path) - least).abs() < 0.01, "{context}")
                }
                (path, least) => assert!(path.is_none() && least.is_none(), "{context}"),
            }

            let wall = if rng.bool() { level.any_tile(rng) } else { links[0].0 };
            let mut walled = level.clone();
            walled.set(wall, None);
            let is_cut = walled.dijkstra_with(start, &links)[level.index(goal)].is_none();
            assert_eq!(
                map.would_cut_off(wall, start, goal, default()),
                Ok(is_cut),
                "{context}, wall {wall}"
            );
        }
    }
}

#[test]
fn a_link_can_be_taken_away_and_a_bad_one_is_refused() {
    let (mut map, ends) = (Level::drawn("..#..").nav_map(), [uvec2(1, 0), uvec2(3, 0)]);
    let reaches = |map: &NavMap| map.is_reachable(UVec2::ZERO, uvec2(4, 0), default());
    map.set_link(ends[0], ends[1], Some(2.0)).unwrap();
    assert_eq!(map.set_link(ends[0], ends[1], Some(0.0)), Err(MapError::InvalidCost(0.0)));
    let path = map.find_path(&mut default(), UVec2::ZERO, uvec2(4, 0)).unwrap();
    assert_eq!((path.links(), path.length(), path.cost()), (&[1][..], 2.0, 4.0));
    map.set_link(ends[0], ends[1], None).unwrap();
    assert_eq!(reaches(&map), Ok(false));
}

#[test]
fn a_few_links_cost_no_search_of_the_whole_map() {
    let rng = &mut Rng::with_seed(1);
    let level = Level::from_fn(1024, 1024, |tile| (tile % 16).max_element() > 5);
    let (mut map, arena) = (level.nav_map(), &mut SearchArena::default());
    let mut anywhere = || level.any_floor(rng).unwrap();
    (0..20).for_each(|_| map.set_link(anywhere(), anywhere(), Some(1.0)).unwrap());
    // Searching a tenth of the map's 30,000 portals would take more work.
    let options = PathOptions::default().with_max_work(150_000);
    let paths =
        (0..50).map(|_| map.find_path_with(arena, anywhere(), anywhere(), options).unwrap());
    assert!(paths.filter(|path| !path.links().is_empty()).count() > 10);
}
