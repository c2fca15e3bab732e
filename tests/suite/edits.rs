//! Which edits make an agent replan.

use crate::support::*;

/// A long wall with a far door, and an agent on its way there.
fn on_its_way() -> (Game, Entity) {
    let mut game = Game::new(Level::from_fn(200, 200, |tile| tile.x != 50 || tile.y == 90));
    let agent =
        game.send(vec2(10.0, 10.0), vec2(90.0, 10.0), PathAgent { speed: 0.1, ..default() });
    game.trail_until(agent, PathStatus::Moving, 2.0);
    game.run(1.0);
    (game, agent)
}

fn route_after(edits: &[(Vec2, Option<f32>)]) -> (bool, f32) {
    let (mut game, agent) = on_its_way();
    let before = game.get::<AgentRoute>(agent).corners().to_vec();
    edits.iter().for_each(|&(tile, cost)| game.edit(tile, cost));
    game.run(0.5);
    let route = game.get::<AgentRoute>(agent);

    (route.corners() == before, route.length_left())
}

#[test]
fn a_route_stays_unless_it_is_touched_or_another_is_much_shorter() {
    let (_, length) = route_after(&[]);
    assert!(route_after(&[(vec2(10.0, 60.0), None), (vec2(150.0, 150.0), Some(0.9))]).0);
    assert!(
        route_after(&[(vec2(50.0, 88.0), Some(1.0))]).0,
        "a door that saves 2% is not worth it"
    );
    assert!(route_after(&[(vec2(50.0, 20.0), Some(1.0))]).1 < 0.5 * length);
    assert!(!route_after(&[(vec2(30.0, 50.0), None)]).0);
    assert!(!route_after(&[(vec2(30.0, 50.0), Some(100.0))]).0);
}

#[test]
fn agents_far_from_an_edit_add_next_to_nothing_to_its_work() {
    let work = |agents: u32| {
        let mut game = Game::new(Level::from_fn(200, 200, |tile| tile.x != 20 || tile.y == 70));
        for index in 0..agents {
            let y = (index / 2) as f32;
            game.send(
                vec2(5.0 + (index % 2) as f32, y),
                vec2(40.0, y),
                PathAgent { speed: 0.01, ..default() },
            );
        }
        game.edit(vec2(180.0, 180.0), None);
        game.run(3.0);
        game.edit(vec2(180.0, 180.0), Some(1.0));
        let spent = (0..60).map(|_| {
            game.step();
            game.app.world().resource::<PathBudget>().spent()
        });
        spent.sum::<u64>()
    };
    let each = (work(100) - work(0)) / 100;
    assert!(each < 300, "each agent adds {each} units");
}

#[test]
fn nobody_starves_under_a_hundred_edits_in_every_frame() {
    let rng = &mut Rng::with_seed(1);
    let mut game = Game::new(Level::from_fn(128, 128, |tile| tile.x % 16 != 8 || tile.y % 32 < 8));
    game.watches_walls = false;
    let fast = PathAgent { speed: 12.0, groups: AvoidanceGroups::NONE, ..default() };
    let mut trip = |index: u32| {
        game.send(vec2(0.0, (index % 128) as f32), vec2(127.0, rng.u32(..128) as f32), fast.clone())
    };
    let agents: Vec<_> = (0..1000).map(&mut trip).collect();
    let mut rocks = std::collections::VecDeque::new();
    game.run_until(60.0, |game| {
        for _ in 0..50 {
            rocks.push_back(vec2(
                (16 * rng.u32(..7) + rng.u32(10..23)) as f32,
                rng.u32(..128) as f32,
            ));
            game.edit(rocks[rocks.len() - 1], None);
        }
        rocks.drain(..rocks.len().saturating_sub(200)).for_each(|rock| game.edit(rock, Some(1.0)));
        let budget = game.app.world().resource::<PathBudget>();
        assert!(budget.spent() < u64::from(budget.work_per_frame) + 20_000);
        agents.iter().all(|&agent| game.status(agent) == PathStatus::Arrived)
    });
}

#[test]
fn opening_the_door_of_a_room_does_not_blunt_the_searches_elsewhere() {
    // Long walls in turn from either side, and a shut room half-way.
    let room = uvec2(128, 110);
    let is_wall = |tile: UVec2| match tile.y % 64 {
        30 => tile.x > 8,
        62 => tile.x < 247 && tile.y < 200,
        _ => tile.chebyshev_distance(room) == 10,
    };
    let mut map = NavMap::from_walkable(UVec2::splat(256), |tile| !is_wall(tile)).unwrap();
    let mut arena = SearchArena::default();
    let mut effort = |map: &NavMap| -> u32 {
        let trips = (0..8).map(|x| [uvec2(40 + 20 * x, 40), uvec2(200 - 20 * x, 170)]);
        trips.map(|[from, to]| map.find_path(&mut arena, from, to).unwrap().expanded()).sum()
    };
    let before = effort(&map);
    map.set_walkable(room + uvec2(10, 0), true);
    assert!(map.is_reachable(room, uvec2(40, 40), default()).unwrap());
    let after = effort(&map);
    assert!(after < before * 5 / 4, "{before} nodes, and then {after}");
}
