//! An agent that stands in an obstacle gets out, and passes through no other wall.

use crate::support::*;

const MOVEMENTS: [Movement; 2] = [Movement::Free, Movement::TileLocked(Neighbours::Four)];
const SIDE: f32 = 60.0;

/// The scene as it is, mirrored, and turned on its side.
const VIEWS: [fn(Vec2) -> Vec2; 3] = [|at| at, |at| at.with_x(SIDE - 1.0 - at.x), |at| at.yx()];

fn area(xs: std::ops::RangeInclusive<u32>, ys: std::ops::RangeInclusive<u32>) -> Vec<Vec2> {
    ys.flat_map(|y| xs.clone().map(move |x| uvec2(x, y).as_vec2())).collect()
}

fn open_game() -> Game {
    let mut game = Game::new(Level::open(SIDE as u32, SIDE as u32));
    game.watches_walls = false;
    game
}

#[test]
fn a_boat_on_land_goes_round_whatever_stands_between_it_and_the_water() {
    for (view, movement) in VIEWS.into_iter().flat_map(|view| MOVEMENTS.map(|it| (view, it))) {
        for is_terrain in [false, true] {
            let mut game = open_game();
            for tile in area(40..=59, 0..=59) {
                game.tile(view(tile)).insert(NavTerrain::new("water"));
            }
            for tile in area(29..=29, 5..=15).into_iter().map(view) {
                game.edit(tile, None);
                if is_terrain {
                    game.tile(tile).remove::<NavWall>().insert(NavTerrain::new("fence"));
                }
            }
            game.watches_walls = true;
            let boat = PathAgent { profile: NavProfile::only("water", 1.0), movement, ..default() };
            let goal = view(vec2(50.0, 10.0));
            let boat = game.send(view(vec2(28.0, 10.0)), goal, boat);
            game.arrive(boat, goal, 12.0);
        }
    }
}

#[test]
fn a_boat_that_walls_keep_from_the_water_stays_and_says_why() {
    let mut game = Game::drawn("S.#G");
    let water = game.mark('G');
    game.tile(water).insert(NavTerrain::new("water"));
    let boat = PathAgent { profile: NavProfile::only("water", 1.0), ..default() };
    let boat = game.send(game.mark('S'), water, boat);
    game.run(2.0);
    assert_eq!(game.heard(boat), [Heard::Blocked(BlockReason::Unreachable)]);
    assert_eq!(game.position(boat), game.mark('S'));

    game.edit(vec2(2.0, 0.0), Some(1.0));
    game.arrive(boat, water, 2.0);
}

#[test]
fn an_agent_that_is_built_over_leaves_on_its_own_side_of_an_older_wall() {
    for (view, movement) in VIEWS.into_iter().flat_map(|view| MOVEMENTS.map(|it| (view, it))) {
        for (reach, frames_between_tiles, is_original) in
            [(1, 0, true), (4, 0, false), (2, 1, false)]
        {
            let mut game = open_game();
            game.run(if is_original { 0.0 } else { 0.1 });
            area(12..=12, 0..=59).into_iter().for_each(|tile| game.edit(view(tile), None));
            let agent = game.spawn(view(vec2(11.0, 10.0)), PathAgent { movement, ..default() });
            game.run(3.0);
            game.change(agent, |agent| agent.paused = true);
            for tile in area(10 - reach..=11, 10 - reach..=10 + reach) {
                game.edit(view(tile), None);
                (0..frames_between_tiles).for_each(|_| game.step());
            }
            game.change(agent, |agent| agent.paused = false);
            game.entity(agent).insert(PathRequest::to(world(view(vec2(20.0, 10.0)))));
            let blocked = PathStatus::Blocked(BlockReason::Unreachable);
            for at in game.trail_until(agent, blocked, 8.0).into_iter().map(view) {
                assert!(at.x < 11.21, "it went to {at}, from under a block that reaches {reach}");
            }
            assert!(game.level.clearance(game.position(agent), 0.3) > 0.29);
        }
    }
}
