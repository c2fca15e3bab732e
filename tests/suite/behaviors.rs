//! Behaviors: going to the nearest of many goals, fleeing, patrolling and wandering.

use crate::support::*;

const MOVEMENTS: [Movement; 2] = [Movement::Free, Movement::TileLocked(Neighbours::Eight)];

fn moving(movement: Movement) -> PathAgent {
    PathAgent { movement, ..default() }
}

#[derive(Resource, Default)]
struct Arrivals(Vec<Option<usize>>);

fn start(game: &mut Game, at: char, movement: Movement, request: PathRequest) -> Entity {
    let agent = game.spawn(game.mark(at), (moving(movement), request));
    game.app.init_resource::<Arrivals>();
    game.entity(agent)
        .observe(|on: On<PathArrived>, mut all: ResMut<Arrivals>| all.0.push(on.goal))
        .id()
}

fn arrivals(game: &Game) -> Vec<usize> {
    game.app.world().resource::<Arrivals>().0.iter().flatten().copied().collect()
}

fn marks(game: &Game, letters: &str) -> Vec<Vec2> {
    letters.chars().map(|letter| world(game.mark(letter))).collect()
}

#[test]
fn the_nearest_is_by_the_way_walked_and_is_told() {
    for movement in MOVEMENTS {
        let mut game =
            Game::drawn("..........C A#S....B... .#......... .#......... .#......... ...........");
        let request = PathRequest::to_nearest(marks(&game, "ABC"));
        let agent = start(&mut game, 'S', movement, request);
        game.edit(vec2(1.0, 5.0), None);
        game.run(0.2);
        assert_eq!(game.get::<AgentRoute>(agent).chosen(), Some(1));
        game.arrive(agent, game.mark('B'), 3.0);
        game.run(2.0);
        assert_eq!(arrivals(&game), [1]);
    }
}

#[test]
fn the_nearest_of_many_is_within_a_quarter_of_the_best() {
    for seed in seeds(40) {
        let rng = &mut Rng::with_seed(seed);
        let level = Level::random(rng, 80, seed % 2 == 1);
        let Some(from) = level.any_floor(rng) else { continue };
        let goals: Vec<_> = (0..rng.usize(1..30)).map(|_| level.any_tile(rng)).collect();
        let best = level.dijkstra(from);
        let costs: Vec<_> = goals.iter().map(|&goal| best[level.index(goal)]).collect();
        let mut game = Game::new(level);
        let request = PathRequest::to_nearest(goals.iter().map(|&goal| TilePos::from(goal)));
        let agent = game.spawn(from.as_vec2(), (PathAgent { speed: 40.0, ..default() }, request));
        game.run_until(30.0, |game| !game.heard(agent).is_empty());
        let chosen = costs[game.get::<AgentRoute>(agent).chosen().unwrap()];
        match costs.into_iter().flatten().reduce(f32::min) {
            Some(least) => assert!(
                chosen.is_some_and(|cost| cost <= 1.25 * least),
                "seed {seed}: {chosen:?} against {least}"
            ),
            None => assert_eq!(
                game.heard(agent),
                [Heard::Blocked(BlockReason::Unreachable)],
                "seed {seed}"
            ),
        }
    }
}

#[test]
fn it_turns_to_another_entity_that_comes_nearer_or_when_its_own_is_gone() {
    let mut game = Game::new(Level::open(60, 5));
    let prey = [0.0, 50.0, 59.0].map(|x| game.spawn(vec2(x, 2.0), NavObstacle::default()));
    let agent = game.spawn(vec2(20.0, 2.0), PathRequest::to_nearest(prey));
    let chosen = |game: &mut Game, seconds| {
        game.run(seconds);
        game.get::<AgentRoute>(agent).chosen()
    };
    assert_eq!(chosen(&mut game, 0.5), Some(0));
    game.teleport(prey[1], vec2(26.0, 2.0));
    assert_eq!(chosen(&mut game, 1.0), Some(1));
    game.run(4.0);
    assert_eq!(game.heard(agent), [Heard::Arrived]);
    game.entity(prey[1]).despawn();
    assert_eq!(chosen(&mut game, 0.1), Some(0));
    [prey[0], prey[2]].into_iter().for_each(|prey| game.entity(prey).despawn());
    game.run(0.1);
    assert_eq!(game.heard(agent), [Heard::Arrived, Heard::Failed(FailReason::TargetGone)]);
}

#[test]
fn it_flees_to_safety_and_again_when_the_threat_follows() {
    for movement in MOVEMENTS {
        let mut game = Game::new(Level::open(70, 70));
        let threat = game.spawn(vec2(33.0, 35.0), NavObstacle::default());
        let agent =
            game.spawn(vec2(35.0, 35.0), (moving(movement), PathRequest::flee(threat, 8.0)));
        for round in 1..=2 {
            game.run(0.1);
            let trail = game.trail_until(agent, PathStatus::Arrived, 5.0);
            let distances: Vec<_> =
                trail.iter().map(|at| at.distance(game.position(threat))).collect();
            assert!(
                distances.is_sorted() && (8.0..10.0).contains(&distances[distances.len() - 1]),
                "{distances:?}"
            );
            game.run(2.0);
            assert_eq!(game.heard(agent), vec![Heard::Arrived; round]);
            game.teleport(threat, game.position(agent).round() - vec2(3.0, 1.0));
        }
    }
}

#[test]
fn it_flees_past_a_dead_end_and_never_past_the_threat() {
    for movement in MOVEMENTS {
        // Straight ahead is a dead end that is long enough to be safe in. The way out bends back.
        let mut game = Game::drawn(
            "........................
             ........................
             ........................
             ........................
             #########.##############
             #########.##############
             ....T...S.............##",
        );
        let threat = game.spawn(game.mark('T'), NavObstacle::default());
        let agent = start(&mut game, 'S', movement, PathRequest::flee(threat, 10.0));
        let trail = game.trail_until(agent, PathStatus::Arrived, 6.0);
        assert!(
            game.position(agent).y > 2.5 && trail.iter().all(|at| at.y > 2.5 || at.x >= 8.0),
            "{trail:?}"
        );
    }
}

#[test]
fn one_that_is_cornered_says_so_once_and_breaks_out_when_it_can() {
    for movement in MOVEMENTS {
        let mut game = Game::drawn("......T.S.E#.........");
        let threat = game.spawn(game.mark('T'), NavObstacle::default());
        let agent = start(&mut game, 'S', movement, PathRequest::flee(threat, 8.0));
        game.run(4.0);
        assert_eq!(game.heard(agent), [Heard::Blocked(BlockReason::Cornered)]);
        assert_near(game.position(agent), game.mark('E'), 0.01);
        game.edit(game.mark('E') + Vec2::X, Some(1.0));
        game.trail_until(agent, PathStatus::Arrived, 3.0);
    }
}

#[test]
fn a_flock_that_is_cornered_says_so_and_stops_planning() {
    for movement in MOVEMENTS {
        let mut game = Game::new(Level::open(14, 5));
        let threat = game.spawn(vec2(0.0, 2.0), NavObstacle::default());
        let flock: Vec<_> = (0..15)
            .map(|index| vec2((3 + index / 5) as f32, (index % 5) as f32))
            .map(|place| game.spawn(place, (moving(movement), PathRequest::flee(threat, 30.0))))
            .collect();
        game.run(40.0);
        for _ in 0..60 {
            game.step();
            let statuses: Vec<_> = flock.iter().map(|&agent| game.status(agent)).collect();
            let is_blocked = |status| matches!(status, &PathStatus::Blocked(_));
            assert!(statuses.iter().all(is_blocked), "{movement:?}: {statuses:?}");
            assert_eq!(game.app.world().resource::<PathBudget>().spent(), 0, "{movement:?}");
        }
    }
}

const YARD: &str = "A.......B ..#####.. ..#####.. ..#####.. S.......C";

#[test]
fn a_patrol_loops_or_turns_back() {
    for movement in MOVEMENTS {
        for (turns_back, order) in [(false, [0, 1, 2, 0, 1, 2, 0]), (true, [0, 1, 2, 1, 0, 1, 2])] {
            let mut game = Game::drawn(YARD);
            let stops = marks(&game, "ABC");
            let request = if turns_back {
                PathRequest::patrol_back_and_forth(stops)
            } else {
                PathRequest::patrol(stops)
            };
            let agent = start(&mut game, 'S', movement, request);
            game.run_until(20.0, |game| arrivals(game).len() == 7);
            assert_eq!(arrivals(&game), order);
            assert_near(game.position(agent), game.mark(['A', 'B', 'C'][order[6]]), 0.01);
        }
    }
}

#[test]
fn a_patrol_is_planned_once_and_rejoined_after_a_detour() {
    let mut game = Game::drawn(YARD);
    let request = PathRequest::patrol(marks(&game, "ABC"));
    let agent = start(&mut game, 'S', Movement::Free, request);
    let lap = |game: &mut Game| {
        let (until, mut spent) = (arrivals(game).len() + 3, 0);
        let seconds = game.run_until(20.0, |game| {
            spent += game.app.world().resource::<PathBudget>().spent();
            arrivals(game).len() == until
        });
        (seconds, spent)
    };
    lap(&mut game);
    lap(&mut game);
    let (usual, spent) = lap(&mut game);
    assert_eq!(spent, 0);

    let cart = game.spawn(vec2(4.0, 4.0), NavObstacle { radius: 0.5, ..default() });
    assert!(lap(&mut game).0 > usual + 1.0, "it went round by the other side");
    game.entity(cart).despawn();
    lap(&mut game);
    assert_eq!(lap(&mut game), (usual, 0));
    assert!(game.heard(agent).iter().all(|&heard| heard == Heard::Arrived));

    game.edit(vec2(4.0, 4.0), None);
    lap(&mut game);
    lap(&mut game);
    let (seconds, spent) = lap(&mut game);
    assert!(seconds > usual + 1.0 && spent == 0, "{seconds} s, {spent} units");
}

#[test]
fn a_patrol_pauses_at_its_stops_and_passes_by_one_that_is_walled_off() {
    let mut game = Game::drawn("A...B...#C");
    let request = PathRequest::patrol(marks(&game, "ABC")).with_pause(2.0);
    let agent = start(&mut game, 'A', Movement::Free, request);
    game.run(1.9);
    assert_eq!((game.status(agent), game.position(agent)), (PathStatus::Arrived, game.mark('A')));
    game.run_until(12.0, |game| arrivals(game).len() == 3);
    let blocked = Heard::Blocked(BlockReason::Unreachable);
    assert_eq!(game.heard(agent), [Heard::Arrived, Heard::Arrived, blocked, Heard::Arrived]);
}

#[test]
fn a_wanderer_keeps_to_its_area_and_its_seed() {
    for movement in MOVEMENTS {
        let wander = |seed| {
            // The path around the wall leaves the wanderer's area.
            let mut game = Game::new(Level::from_fn(40, 40, |tile| tile.x != 22 || tile.y > 35));
            let agent = game.spawn(
                vec2(2.0, 20.0),
                (moving(movement), PathRequest::wander(world(vec2(20.0, 20.0)), 6.0, seed)),
            );
            let mut trail = Vec::new();
            game.run_until(60.0, |game| {
                trail.push(game.position(agent));
                game.heard(agent).len() == 20
            });
            assert_eq!(game.heard(agent), [Heard::Arrived; 20]);
            trail.split_off(240)
        };
        let trail = wander(1);
        assert!(trail.iter().all(|at| at.distance(vec2(20.0, 20.0)) < 6.5 && at.x < 22.0));
        assert!(trail.iter().any(|at| at.y < 17.0) && trail.iter().any(|at| at.y > 23.0));
        assert!(trail == wander(1) && trail != wander(2));
    }
}

#[test]
fn bad_behaviors_fail_with_their_reason() {
    let mut game = Game::drawn("S....G");
    let other = game.spawn(game.mark('G'), ());
    for (request, field) in [
        (PathRequest::patrol([Vec2::ZERO; 0]), InvalidValue::Goal),
        (PathRequest::to_nearest([Vec2::ZERO, Vec2::NAN]), InvalidValue::Goal),
        (PathRequest::flee(other, f32::NAN), InvalidValue::Range),
        (PathRequest::wander(other, -1.0, 0), InvalidValue::Range),
        (PathRequest::patrol([other]).with_pause(f32::INFINITY), InvalidValue::Pause),
        (
            PathRequest::chase(other).with_strategy(Strategy::WeightedAStar(-1.0)),
            InvalidValue::Weight,
        ),
    ] {
        let agent = game.spawn(game.mark('S'), request);
        game.run(0.5);
        assert_eq!(game.heard(agent), [Heard::Failed(field.into())]);
    }
}

#[test]
fn a_wanderer_finds_its_way_where_nearly_all_its_area_is_wall() {
    for seed in 0..10 {
        let mut game = Game::new(Level::from_fn(41, 41, |tile| tile.y == 20));
        let home = vec2(20.0, 20.0);
        let agent = game.spawn(home, PathRequest::wander(world(home), 20.0, seed));
        game.run_until(60.0, |game| game.heard(agent).len() == 5);
        assert_eq!(game.heard(agent), [Heard::Arrived; 5]);
    }
}

#[test]
fn a_wanderer_roams_what_it_can_reach_of_a_radius_that_is_far_larger() {
    let is_in_room = |tile: UVec2| tile.cmplt(uvec2(24, 12)).all();
    let is_wall = |tile: UVec2| !is_in_room(tile) && tile.cmple(uvec2(24, 12)).all();
    for size in [uvec2(24, 12), uvec2(200, 200)] {
        let mut game = Game::new(Level::from_fn(size.x, size.y, |tile| !is_wall(tile)));
        let agent = game.spawn(Vec2::ONE, PathRequest::wander(world(Vec2::ONE), 1000.0, 3));
        let mut visited = Rect::EMPTY;
        for _ in 0..60 {
            game.run(1.0);
            visited = visited.union_point(game.position(agent));
        }
        assert!(game.heard(agent).iter().all(|&heard| heard == Heard::Arrived));
        assert!(visited.size().cmpgt(vec2(16.0, 8.0)).all(), "it kept to {visited:?}");
    }
}

#[test]
fn a_patrol_whose_stops_are_all_in_one_place_arrives_once() {
    for movement in [Movement::Free, Movement::TileLocked(Neighbours::Four)] {
        for (apart, stopping_distance) in [(0.0, 0.0), (-0.9, 2.0)] {
            let mut game = Game::drawn("S.....G");
            let stops = [0.0, apart].map(|x| world(game.mark('G') + vec2(x, 0.0)));
            let request = PathRequest::patrol(stops).with_stopping_distance(stopping_distance);
            let agent = game.spawn(game.mark('S'), (PathAgent { movement, ..default() }, request));
            game.run(4.0);
            assert_eq!(game.heard(agent), [Heard::Arrived]);
        }
    }
}

#[test]
fn clones_of_a_request_share_its_fixed_goals() {
    let mut game = Game::new(Level::open(100, 110));
    game.watches_walls = false;
    game.run(0.2);
    let points = Level::open(100, 100).tiles().map(|tile| world(tile.as_vec2()));
    let (request, ghost) =
        (PathRequest::to_nearest(points), PathAgent { groups: AvoidanceGroups::NONE, ..default() });
    let measured = allocation_counter::measure(|| {
        for x in 0..100 {
            game.spawn(vec2(x as f32, 103.0), (ghost.clone(), request.clone()));
        }
        game.run(2.0);
    });
    assert_eq!(game.all_heard().iter().filter(|heard| heard.1 == Heard::Arrived).count(), 100);
    // A copy for each agent would take at least 8 MB.
    assert!(measured.bytes_max < 3_000_000, "they took {} bytes", measured.bytes_max);
}
