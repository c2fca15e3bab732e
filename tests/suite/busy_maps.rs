//! Maps that change faster than their index is repaired.

use crate::support::*;

const GOAL: Vec2 = vec2(100.0, 100.0);

/// 256×256, with the goal in a closed room.
fn walled_in() -> Game {
    let is_floor = |tile: UVec2| tile.as_ivec2().chebyshev_distance(GOAL.as_ivec2()) != 3;
    let mut game = Game::new(Level::from_fn(256, 256, is_floor));
    game.watches_walls = false;
    game.run(0.5);
    game
}

/// Gives 100 tiles a new cost. With `walls`, some tiles away from the goal become walls.
fn churn(game: &mut Game, rng: &mut Rng, walls: bool) {
    for _ in 0..100 {
        let tile = game.level.any_tile(rng).as_vec2();
        if tile.distance(GOAL) > 40.0 && walls {
            game.edit(tile, (rng.u8(..4) > 0).then(|| 1.0 + rng.f32()));
        } else if game.level.cost(tile.as_ivec2()).is_some() {
            game.edit(tile, Some(1.0 + 3.0 * rng.f32()));
        }
    }
}

/// Steps with edits until `agent` has `status`.
#[track_caller]
fn churn_until(
    game: &mut Game,
    rng: &mut Rng,
    walls: bool,
    agent: Entity,
    status: PathStatus,
    limit: f32,
) {
    game.run_until(limit, |game| {
        churn(game, rng, walls);
        game.status(agent) == status
    });
}

#[test]
fn an_order_for_a_closed_room_is_answered_while_edits_go_on() {
    for walls in [false, true] {
        let (mut game, rng) = (walled_in(), &mut Rng::with_seed(1));
        for _ in 0..120 {
            churn(&mut game, rng, walls);
            game.step();
        }
        let strict = game.spawn(GOAL - 20.0, PathRequest::to(world(GOAL)).fail_if_unreachable());
        let failed = PathStatus::Failed(FailReason::Unreachable);
        churn_until(&mut game, rng, walls, strict, failed, 1.0);

        // Eight tiles from the nearest reachable tile, at four tiles a second.
        let agent = game.send(GOAL - vec2(12.0, 0.0), GOAL, default());
        let blocked = PathStatus::Blocked(BlockReason::Unreachable);
        churn_until(&mut game, rng, walls, agent, blocked, 3.2);
        assert_near(game.position(agent), GOAL - vec2(4.0, 0.0), 0.01);

        game.edit(GOAL + vec2(3.0, 0.0), Some(1.0));
        churn_until(&mut game, rng, walls, agent, PathStatus::Arrived, 7.0);
        assert_eq!(game.heard(agent), [Heard::Blocked(BlockReason::Unreachable), Heard::Arrived]);
    }
}

#[test]
fn memory_stays_flat_while_costs_keep_changing() {
    let (mut game, rng) = (Game::new(Level::open(128, 128)), &mut Rng::with_seed(1));
    game.watches_walls = false;
    game.run(0.5);
    let mut sweep = |frames: u32| {
        let measured = allocation_counter::measure(|| {
            for column in 0..10 * frames {
                for y in 0..128 {
                    let cost = rng.u8(2..20).into();
                    game.tile(uvec2(column % 128, y).as_vec2()).insert(NavCost(cost));
                }
                if column % 10 == 9 {
                    game.step();
                }
            }
        });
        measured.bytes_current
    };
    // Each sector keeps the capacity that its most uneven costs needed, which soon levels off.
    sweep(1800);
    let growth = sweep(1200);
    assert!(growth < 100_000, "it has grown by {growth} bytes");
}
