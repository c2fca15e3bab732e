//! No frame does more than its share, nobody starves, and runs repeat.

use crate::support::*;

/// The most expensive single step is the repair of a sector and its neighbours.
const OVERDRAFT: u64 = 30_000;

fn clutter(side: u32, rng: &mut Rng) -> Level {
    Level::from_fn(side, side, |_| rng.f32() > 0.2)
}

fn crowd(game: &mut Game, count: usize, rng: &mut Rng) -> Vec<Entity> {
    let mut send = || {
        let [start, goal] = [(); 2].map(|()| game.level.any_floor(rng).unwrap().as_vec2());
        game.send(start, goal, default())
    };
    (0..count).map(|_| send()).collect()
}

fn is_planned(game: &Game, agent: Entity) -> bool {
    !matches!(game.status(agent), PathStatus::Waiting(_))
}

#[test]
fn one_budget_covers_the_index_edits_and_plans_and_nobody_starves() {
    let rng = &mut Rng::with_seed(1);
    let mut game = Game::new(clutter(120, rng));
    game.watches_walls = false;
    game.app.insert_resource(PathBudget::new(100_000));
    let agents = crowd(&mut game, 200, rng);
    game.step();
    assert_eq!(game.status(agents[0]), PathStatus::Waiting(WaitReason::Indexing));
    let mut waiting = agents.clone();
    let seconds = game.run_until(10.0, |game| {
        let spent = game.app.world().resource::<PathBudget>().spent();
        assert!((90_000..100_000 + OVERDRAFT).contains(&spent), "{spent}");
        // More edits than the budget can keep up with.
        for _ in 0..40 {
            game.edit(game.level.any_tile(rng).as_vec2(), (rng.f32() > 0.2).then_some(1.0));
        }
        waiting.retain(|&agent| !is_planned(game, agent));
        waiting.is_empty()
    });
    assert!(seconds > 0.3);
}

#[test]
fn a_search_of_many_frames_finishes_on_a_map_that_changes_in_each() {
    let mut game = Game::new(Level::from_fn(60, 60, |tile| {
        tile.y % 2 == 0 || tile.x == if tile.y % 4 == 1 { 59 } else { 0 }
    }));
    game.run(0.5);
    game.app.insert_resource(PathBudget::new(2000));
    let agent = game.send(vec2(0.0, 0.0), vec2(30.0, 58.0), default());
    let mut is_open = false;
    let seconds = game.run_until(2.0, |game| {
        is_open = !is_open;
        game.edit(vec2(30.0, 59.0), is_open.then_some(1.0));
        game.status(agent) == PathStatus::Moving
    });
    assert!(seconds > 0.1);
}

#[test]
fn a_detour_runs_on_top_of_a_paused_search_and_spoils_nothing() {
    let long_route = |with_detour: bool| {
        let mut level = clutter(400, &mut Rng::with_seed(3));
        let corner = Level::drawn("......... ......... ......... .####.... .........");
        corner.tiles().for_each(|tile| level.set(tile, corner.cost(tile.as_ivec2())));
        let mut game = Game::new(level);
        game.run(1.0);
        game.spawn(vec2(2.0, 0.0), NavObstacle::default());
        let held = with_detour.then(|| game.send(vec2(1.0, 0.0), vec2(5.0, 0.0), default()));
        game.step();
        game.app.insert_resource(PathBudget::new(60));
        let far =
            game.send(vec2(8.0, 4.0), vec2(398.0, 398.0), PathAgent { speed: 0.0, ..default() });
        if let Some(held) = held {
            game.arrive(held, vec2(5.0, 0.0), 4.0);
            assert!(!is_planned(&game, far));
        }
        game.run_until(60.0, |game| is_planned(game, far));
        game.get::<AgentRoute>(far).corners().to_vec()
    };
    assert_eq!(long_route(true), long_route(false));
}

#[test]
fn an_unreachable_goal_costs_no_search_of_the_map() {
    // The goal is shut off from the agent, and then the agent from the goal.
    for (start, goal) in
        [(vec2(1.0, 1.0), vec2(253.0, 250.0)), (vec2(250.0, 250.0), vec2(1.0, 1.0))]
    {
        let mut game = Game::new(Level::from_fn(256, 256, |tile| tile.min_element() != 236));
        game.run(0.5);
        let agent = game.send(start, goal, default());
        game.step();
        assert_eq!(game.status(agent), PathStatus::MovingToNearest);
        assert!(game.app.world().resource::<PathBudget>().spent() < 15_000);
    }
}

#[test]
fn agents_at_rest_on_an_unchanged_map_cost_no_planning() {
    let rng = &mut Rng::with_seed(4);
    let mut game = Game::new(clutter(30, rng));
    crowd(&mut game, 20, rng);
    game.run(25.0);
    for _ in 0..60 {
        game.step();
        assert_eq!(game.app.world().resource::<PathBudget>().spent(), 0);
    }
}

#[test]
fn the_same_inputs_give_the_same_motion() {
    let play = || {
        let rng = &mut Rng::with_seed(5);
        let mut game = Game::new(clutter(40, rng));
        game.watches_walls = false;
        game.app.insert_resource(PathBudget::new(50_000));
        let agents = crowd(&mut game, 150, rng);
        for _ in 0..300 {
            game.edit(game.level.any_tile(rng).as_vec2(), (rng.f32() > 0.2).then_some(1.0));
            game.step();
        }
        agents.iter().map(|&agent| (game.position(agent), game.heard(agent))).collect::<Vec<_>>()
    };
    assert_eq!(play(), play());
}

#[test]
fn a_burst_of_requests_sets_off_at_once_and_ends_with_whole_routes() {
    let rng = &mut Rng::with_seed(6);
    let mut game = Game::new(Level::from_fn(300, 300, |tile| {
        (tile % 30).min_element() > 0 || (tile % 30).max_element() > 24
    }));
    game.watches_walls = false;
    game.run(0.5);
    let agents = crowd(&mut game, 1000, rng);
    (0..8).for_each(|_| game.step());
    assert!(agents.iter().all(|&agent| is_planned(&game, agent)));
    game.run(0.5);
    for &agent in &agents {
        let (route, mut at) = (game.get::<AgentRoute>(agent), game.position(agent));
        let length: f32 = route
            .corners()
            .iter()
            .map(|&corner| std::mem::replace(&mut at, corner / TILE).distance(at))
            .sum();
        assert!((length - route.length_left()).abs() < 0.1);
    }
}

#[test]
fn no_step_is_long_on_a_large_map_whatever_is_asked() {
    let rng = &mut Rng::with_seed(1);
    let mut game = Game::new(clutter(600, rng));
    game.watches_walls = false;
    let threat = game.spawn(Vec2::splat(300.0), ());
    let mut anywhere = |game: &Game| game.level.any_floor(rng).unwrap().as_vec2();
    let link = NavLink::between(world(anywhere(&game)), world(anywhere(&game)));
    game.app.world_mut().spawn(link);
    let mut waiting = Vec::new();
    for _ in 0..40 {
        let goals = [(); 3].map(|()| world(anywhere(&game)));
        for order in
            [PathRequest::to(goals[0]), PathRequest::to_nearest(goals), PathRequest::chase(threat)]
        {
            waiting.push(game.spawn(anywhere(&game), order));
        }
        waiting.push(
            game.spawn(
                Vec2::splat(290.0) + anywhere(&game) / 30.0,
                PathRequest::flee(threat, 40.0),
            ),
        );
    }
    game.run_until(20.0, |game| {
        let budget = game.app.world().resource::<PathBudget>();
        assert!(budget.spent() < u64::from(budget.work_per_frame) + OVERDRAFT, "{budget:?}");
        waiting.retain(|&agent| !is_planned(game, agent));
        waiting.is_empty()
    });
}
