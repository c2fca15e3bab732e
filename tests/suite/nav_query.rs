//! Map queries from a system.

use bevy::ecs::system::RunSystemOnce;

use crate::support::*;

fn ask<T: Send + 'static>(
    game: &mut Game,
    query: impl Fn(&NavQuery) -> T + Send + Sync + 'static,
) -> T {
    game.app.world_mut().run_system_once(move |nav: NavQuery| query(&nav)).unwrap()
}

fn by_four() -> PathOptions<'static> {
    PathOptions::default().by_steps(Neighbours::Four).with_strategy(Strategy::AStar)
}

/// Steps until there is an answer, and returns it.
fn await_answer<T: Send + 'static>(
    game: &mut Game,
    query: impl Fn(&NavQuery) -> Result<T, PathError> + Copy + Send + Sync + 'static,
) -> T {
    game.run_until(20.0, |game| !matches!(ask(game, query), Err(PathError::NotReady)));
    ask(game, query).unwrap()
}

#[test]
fn every_query_is_answered_in_world_space() {
    let mut game = Game::drawn("..#..  ..#..  .....");
    game.entity(game.tilemap).insert(at(100.0, 0.0, 0.0));
    game.step();
    ask(&mut game, |nav| {
        let place = |x: f32, y| world(vec2(100.0 + x, y));
        let (start, goal) = (place(0.2, 2.0), place(4.0, 2.1));
        let path = nav.find_path(start, goal, default()).unwrap();
        assert_near(path.waypoints()[0], start, 0.01);
        assert_near(*path.waypoints().last().unwrap(), goal, 0.01);
        assert!((5.0..6.0).contains(&path.length()), "{path:?}");
        let reaches = |goal| nav.is_reachable(start, goal, default()).unwrap();
        assert!(reaches(goal) && !reaches(place(2.0, 2.0)) && !reaches(Vec2::MAX));
        let sees = |to| nav.has_line_of_sight(start, to, default()).unwrap();
        assert!(sees(place(1.0, 0.0)) && !sees(goal) && !sees(Vec2::MIN));
        let floor = nav.nearest_floor(place(2.3, 2.0), PathOptions::default().with_radius(0.25));
        assert_near(floor.unwrap(), place(2.75, 2.0), 0.1);
        let cuts = |wall| nav.would_cut_off(wall, start, goal, default()).unwrap();
        assert!(cuts(place(2.0, 0.0)) && !cuts(place(1.0, 1.0)));
        let range = nav.movement_range(start, 1.0, default()).unwrap();
        let expected = [(place(0.0, 1.0), 1.0), (place(0.0, 2.0), 0.0), (place(1.0, 2.0), 1.0)];
        assert_eq!(range.points().collect::<Vec<_>>(), expected);
        assert_eq!([goal, start].map(|point| nav.tile_at(point).unwrap().x), [4, 0]);
        assert_eq!(nav.tile_at(place(5.0, 0.0)), None);
        let error = nav.find_path(start, Vec2::INFINITY, default()).err();
        assert_eq!(error, Some(PathError::InvalidPoint(Vec2::INFINITY)));
    });
}

#[test]
fn tiles_are_the_tilemaps_own_in_every_layout() {
    for kind in LAYOUTS {
        let mut game = Game::new(Level::open(9, 9));
        game.entity(game.tilemap).insert((kind, TilemapAnchor::Center));
        let (start, goal) = (uvec2(4, 3), uvec2(7, 8));
        let path = await_answer(&mut game, move |nav| nav.find_path(start, goal, by_four()));
        let tiles: Vec<_> = path.tiles().iter().map(UVec2::from).collect();
        assert_eq!((tiles[0], tiles[tiles.len() - 1]), (start, goal), "{kind:?}");
        let beside = |tile| edge_neighbours(kind, game.level.size, tile);
        assert!(tiles.windows(2).all(|step| beside(step[0]).contains(&step[1])), "{kind:?}");
        for (&tile, &point) in tiles.iter().zip(path.waypoints()) {
            assert_near(point, game.drawn_centre(game.tilemap, tile), 0.01);
        }
        let expected = [beside(start), vec![start]].concat();
        let range = ask(&mut game, move |nav| nav.movement_range(start, 1.0, by_four())).unwrap();
        assert_eq!(range.tiles().count(), expected.len(), "{kind:?}");
        for tile in expected {
            assert_eq!(range.path_to(tile).unwrap().tiles().last(), Some(&tile.into()), "{kind:?}");
        }
    }
}

#[test]
fn chunks_far_apart_and_below_zero_are_searched_in_little_memory() {
    let (mut game, grid) = Game::with_grid(NavGrid::default());
    for x in [0.0, -4.0, -200_000.0] {
        game.add_tilemap(grid, ".... .##. ....", at(x, 0.0, 0.0));
    }
    let (start, goal) = (world(vec2(-4.0, 1.0)), world(vec2(3.0, 1.0)));
    let path = await_answer(&mut game, move |nav| nav.find_path(start, goal, by_four()));
    assert_eq!((path.cost(), path.waypoints().len(), path.tiles().len()), (9.0, 10, 5));
    ask(&mut game, move |nav| {
        let memory = allocation_counter::measure(|| {
            let range = nav.movement_range(start, 100.0, by_four()).unwrap();
            assert_eq!((range.points().count(), range.tiles().count()), (20, 10));
            assert_eq!(range.cost_to(world(vec2(-1.0, 1.0))), Some(5.0));
        });
        assert!(memory.bytes_max < 20_000, "{memory:?}");
    });
}

#[test]
fn a_missing_or_unclear_grid_is_named() {
    let by_tiles = |nav: &NavQuery| nav.is_reachable(UVec2::ZERO, uvec2(2, 0), default());
    let mut game = Game::without_map(GbfsPathingPlugin);
    assert_eq!(ask(&mut game, by_tiles), Err(PathError::NoGrid));
    game.load(Level::drawn("..."));
    assert_eq!(ask(&mut game, by_tiles), Err(PathError::NotReady));
    let open = game.tilemap;
    game.load(Level::drawn(".#."));
    game.step();
    assert_eq!(ask(&mut game, by_tiles), Err(PathError::SeveralGrids));
    let grids = [open, game.tilemap, Entity::PLACEHOLDER];
    let answers = ask(&mut game, move |nav| {
        grids.map(|grid| nav.on(grid).is_reachable(UVec2::ZERO, uvec2(2, 0), default()))
    });
    assert_eq!(answers, [Ok(true), Ok(false), Err(PathError::NoGrid)]);
}

#[test]
fn the_index_for_a_new_kind_of_agent_is_left_to_the_planner() {
    let mut game = Game::new(Level::from_fn(200, 200, |tile| tile.x != 100 || tile.y == 50));
    let fits = |radius| {
        let options = PathOptions::default().with_radius(radius);
        move |nav: &NavQuery| nav.is_reachable(uvec2(5, 5), uvec2(190, 5), options)
    };
    assert!(await_answer(&mut game, fits(0.3)));
    for _ in 0..2 {
        assert_eq!(ask(&mut game, fits(1.5)), Err(PathError::NotReady));
        assert_eq!(ask(&mut game, fits(0.3)), Ok(true));
    }
    assert!(!await_answer(&mut game, fits(1.5)));
}

#[test]
fn answers_are_right_while_the_index_lags_behind_edits_in_every_frame() {
    let (mut arena, mut parted) = (SearchArena::default(), 0);
    for seed in seeds(24) {
        let rng = &mut Rng::with_seed(seed);
        let radius = if seed % 3 == 2 { 1.0 } else { 0.0 };
        let options = PathOptions::default().with_radius(radius);
        let mut game = Game::new(Level::random(rng, 50, seed % 2 == 1));
        await_answer(&mut game, move |nav| nav.has_line_of_sight(UVec2::ZERO, UVec2::ONE, options));
        game.app.insert_resource(PathBudget::new(1));
        for _ in 0..25 {
            let (first, cost) = (game.level.any_tile(rng), Level::any_ground(rng, false));
            let step = if rng.bool() { UVec2::X } else { UVec2::Y };
            for index in 0..rng.u32(1..40) {
                game.edit(((first + index * step) % game.level.size).as_vec2(), cost);
            }
            game.step();
            let [start, goal, wall] = [(); 3].map(|()| game.level.any_tile(rng));
            let (path, near, reaches, cuts) = ask(&mut game, move |nav| {
                (
                    nav.find_path(start, goal, options),
                    nav.find_path(start, goal, options.or_nearest()),
                    nav.is_reachable(start, goal, options),
                    nav.would_cut_off(wall, start, goal, options),
                )
            });
            let (map, context) = (game.level.nav_map(), format!("seed {seed}, {start} to {goal}"));
            let fresh = map.find_path_with(&mut arena, start, goal, options);
            assert_eq!(path.as_ref().err(), fresh.as_ref().err(), "{context}");
            assert_eq!(reaches, map.is_reachable(start, goal, options), "{context}");
            assert_eq!(cuts, map.would_cut_off(wall, start, goal, options), "{context}");
            let Ok(fresh) = map.find_path_with(&mut arena, start, goal, options.or_nearest())
            else {
                continue;
            };
            let near = near.expect(&context);
            let points: Vec<_> = near.waypoints().iter().map(|point| point / TILE).collect();
            game.level.cost_of(&points, 0.99 * radius);
            let miss = |tile: UVec2| tile.as_ivec2().distance_squared(goal.as_ivec2());
            let ends = [near.tiles().last().unwrap().into(), *fresh.tiles().last().unwrap()];
            assert_eq!(
                (near.is_partial(), miss(ends[0])),
                (fresh.is_partial(), miss(ends[1])),
                "{context}"
            );
            parted += usize::from(near.is_partial());
        }
    }
    assert!(parted > 50, "only {parted} goals were out of reach");
}

#[test]
fn systems_that_ask_can_run_in_parallel_and_allocate_nothing_once_warm() {
    let mut game = Game::drawn("..#..  ..#..  .....");
    game.step();
    let query = |nav: NavQuery| {
        let (start, goal) = (uvec2(0, 2), uvec2(4, 2));
        let exact = PathOptions::default().with_strategy(Strategy::AStar);
        assert!(nav.find_path(start, goal, exact).is_ok());
        assert_eq!(nav.would_cut_off(uvec2(2, 0), start, goal, default()), Ok(true));
    };
    let world = game.app.world_mut();
    let [mut one, mut other] = [(); 2].map(|()| IntoSystem::into_system(query));
    assert!(one.initialize(world).is_compatible(&other.initialize(world)));
    let mut run = || one.run((), world).unwrap();
    (0..3).for_each(|_| run());
    assert_eq!(allocation_counter::measure(run).count_total, 0);
}

#[test]
fn an_agent_with_a_strategy_searches_on_tiles_over_many_frames() {
    let mut game = Game::new(Level::from_fn(80, 80, |tile| tile.x != 40 || tile.y > 70));
    game.run(0.5);
    game.app.insert_resource(PathBudget::new(10_000));
    let goal = vec2(45.0, 5.0);
    let request = PathRequest::to(world(goal)).with_strategy(Strategy::Dijkstra);
    let agent = game.spawn(vec2(35.0, 5.0), (PathAgent { speed: 20.0, ..default() }, request));
    let wait = game.run_until(5.0, |game| game.position(agent) != vec2(35.0, 5.0));
    assert!(wait > 10.0 * game.frame_time, "it set off after {wait} s");
    game.arrive(agent, goal, 10.0);
}
