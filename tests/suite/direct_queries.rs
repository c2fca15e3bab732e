//! `NavMap` and `SearchArena`, with no `App`.

use crate::support::*;

fn path(level: &Level, options: PathOptions) -> Result<NavPath, PathError> {
    let (start, goal) = (level.mark('S').as_uvec2(), level.mark('G').as_uvec2());
    level.nav_map().find_path_with(&mut SearchArena::default(), start, goal, options)
}

#[test]
fn every_tile_of_odd_maps_works_as_start_and_goal() {
    let mut arena = SearchArena::default();
    for level in [Level::open(1, 1), Level::open(1, 50), Level::open(50, 1), Level::open(37, 21)] {
        let map = level.nav_map();
        for (start, goal) in
            level.tiles().flat_map(|start| level.tiles().map(move |goal| (start, goal)))
        {
            let ends = [start.as_vec2(), goal.as_vec2()];
            let path = map.find_path(&mut arena, start, goal).unwrap();
            assert_eq!(path.waypoints(), &ends[..if start == goal { 1 } else { 2 }]);
        }
    }
}

#[test]
fn a_path_is_pulled_tight_round_a_corner() {
    let level = Level::drawn("S.... ####. G....");
    let path = path(&level, default()).unwrap();
    let expected = [vec2(0.0, 2.0), vec2(3.5, 1.5), vec2(3.5, 0.5), vec2(0.0, 0.0)];
    assert_eq!(path.waypoints().len(), expected.len());
    for (&corner, expected) in path.waypoints().iter().zip(expected) {
        assert_near(corner, expected, 0.02);
    }
    assert!((path.length() - level.cost_of(path.waypoints(), 0.01)).abs() < 1e-4);
}

#[test]
fn nothing_passes_between_walls_that_touch_at_corners() {
    let level = Level::drawn("#...G .#... ..#.. ...#. S...#");
    assert_eq!(path(&level, default()), Err(PathError::Unreachable));
    let level = Level::drawn("....G .#... ..#.. ...#. S...#");
    let path = path(&level, default()).unwrap();
    assert!(level.cost_of(path.waypoints(), 0.01) > 7.0);
}

#[test]
fn errors_name_their_cause() {
    let map = Level::drawn(".#.").nav_map();
    let find = |start, goal, options| {
        map.find_path_with(&mut default(), uvec2(start, 0), uvec2(goal, 0), options)
    };
    assert_eq!(find(1, 0, default()), Err(PathError::StartBlocked));
    assert_eq!(find(0, 1, default()), Err(PathError::GoalBlocked));
    assert_eq!(find(0, u32::MAX, default()), Err(PathError::GoalBlocked));
    assert_eq!(find(0, 2, default()), Err(PathError::Unreachable));
    assert_eq!(
        find(0, 0, PathOptions::default().with_radius(-1.0)),
        Err(PathError::InvalidRadius(-1.0))
    );
    assert!(matches!(
        find(0, 0, PathOptions::default().with_radius(f32::NAN)),
        Err(PathError::InvalidRadius(_))
    ));
}

#[test]
fn maps_past_the_limits_are_refused_before_any_tile_is_read() {
    let build = |size| NavMap::from_walkable(size, |_| panic!("a tile was read")).map(|_| ());
    assert_eq!(build(uvec2(0, 5)), Err(MapError::Empty(uvec2(0, 5))));
    for size in [uvec2(NavMap::MAX_SIDE + 1, 1), UVec2::splat(NavMap::MAX_SIDE), UVec2::MAX] {
        assert_eq!(build(size), Err(MapError::TooLarge(size)));
    }
    let mut map = Level::open(2, 2).nav_map();
    for cost in [0.0, -1.0, f32::INFINITY, f32::NAN, 2.0 * NavMap::MAX_COST] {
        assert!(matches!(map.set_cost(UVec2::ZERO, cost), Err(MapError::InvalidCost(_))));
    }
    map.set_walkable(uvec2(2, 0), true);
    assert!(!map.is_walkable(uvec2(2, 0)) && map.cost(UVec2::ZERO) == 1.0);
}

#[test]
fn a_goal_that_was_just_walled_off_is_refused_with_no_search() {
    let mut map = Level::open(300, 300).nav_map();
    let (start, goal, mut arena) = (uvec2(5, 5), uvec2(250, 250), SearchArena::default());
    let ring = Level::open(41, 41)
        .tiles()
        .filter(|tile| tile.min_element() == 0 || tile.max_element() == 40);
    ring.for_each(|tile| map.set_walkable(tile + 230, false));
    let quick = PathOptions::default().with_max_work(1000);
    assert_eq!(map.find_path_with(&mut arena, start, goal, quick), Err(PathError::Unreachable));
    map.set_walkable(uvec2(270, 250), true);
    assert_eq!(map.find_path_with(&mut arena, start, goal, quick), Err(PathError::OutOfWork));
    assert!(map.find_path(&mut arena, start, goal).is_ok());
}

#[test]
fn the_road_round_a_swamp_is_taken_though_the_goal_is_in_sight() {
    let level = Level::drawn("=========== =~~~~~~~~~= =~~~~~~~~~= S~~~~~~~~~G ~~~~~~~~~~~");
    let path = path(&level, default()).unwrap();
    assert!(path.cost() < 9.0, "{path:?}");
    assert!((path.cost() - level.cost_of(path.waypoints(), 0.01)).abs() < 0.01);
}

#[test]
fn a_long_road_beats_the_straight_line_over_plain_floor() {
    let mut level = Level::open(200, 40);
    (0..200).for_each(|x| level.set(uvec2(x, 29), Some(0.5)));
    let path = level.nav_map().find_path(&mut default(), uvec2(2, 10), uvec2(197, 10)).unwrap();
    assert!(level.cost_of(path.waypoints(), 0.01) < 140.0, "{path:?}");
}

#[test]
fn a_goal_at_the_edge_of_a_swamp_is_entered_straight_from_dry_ground() {
    let mut level = Level::open(120, 24);
    level.tiles().filter(|tile| tile.y >= 16).for_each(|tile| level.set(tile, Some(50.0)));
    let path = level.nav_map().find_path(&mut default(), uvec2(0, 2), uvec2(119, 16)).unwrap();
    assert!(
        path.cost() < 1.1 * level.dijkstra(uvec2(0, 2))[level.index(uvec2(119, 16))].unwrap(),
        "{path:?}"
    );
}
