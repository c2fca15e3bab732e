//! Lone agents with every mix of settings.
//!
//! `SEED=n` with `--nocapture` plays one seed, and prints the agent in each frame.

use crate::support::*;

fn any_lock(rng: &mut Rng) -> Movement {
    Movement::TileLocked(pick(
        rng,
        &[Neighbours::Four, Neighbours::Eight, Neighbours::EightCuttingCorners],
    ))
}

fn game_on(level: Level) -> Game {
    let mut game = Game::new(level);
    game.watches_walls = false;
    game.app.add_systems(Update, drive.after(PathingSystems::Apply));
    game
}

fn is_floor(game: &Game, at: Vec2) -> bool {
    game.level.cost(at.round().as_ivec2()).is_some()
}

fn can_reach(game: &Game, from: Vec2, to: Vec2) -> bool {
    is_floor(game, from)
        && is_floor(game, to)
        && game.level.dijkstra(from.round().as_uvec2())[game.level.index(to.round().as_uvec2())]
            .is_some()
}

fn trace(game: &Game, agent: Entity) {
    if std::env::var("SEED").is_ok() {
        let route: Vec<_> = game
            .get::<AgentRoute>(agent)
            .corners()
            .iter()
            .take(3)
            .map(|c| format!("{:.3}", c / TILE))
            .collect();
        println!("{agent} {:.3} {:?} {route:?}", game.position(agent), game.status(agent));
    }
}

fn lone(rng: &mut Rng, is_locked: bool, mover: Mover, accelerates: bool) -> Result<(), String> {
    let has_costs = rng.bool();
    let mut game = game_on(Level::random(rng, 24, has_costs));
    let Some(start) = game.level.any_floor(rng) else { return Ok(()) };
    let jitter = |rng: &mut Rng| 0.98 * (vec2(rng.f32(), rng.f32()) - 0.5);
    let (start, goal) = (start.as_vec2(), game.level.any_tile(rng).as_vec2() + jitter(rng));
    let settings = PathAgent {
        speed: pick(rng, &[1.0, 4.0, 12.0, 60.0]),
        radius: pick(rng, &[0.0, 0.1, 0.3, 0.45, 0.5]),
        movement: if is_locked { any_lock(rng) } else { Movement::Free },
        acceleration: accelerates.then(|| pick(rng, &[2.0, 10.0, 100.0])),
        mover,
        ..default()
    };
    let (rate, budget) = (pick(rng, &[5.0, 15.0, 60.0, 240.0]), pick(rng, &[3000, 1_000_000]));
    game.set_frame_rate(rate);
    game.app.insert_resource(PathBudget::new(budget));
    let (chases, stop) = (rng.bool(), pick(rng, &[0.0, 0.0, 0.7, 3.0]));
    let request = if chases {
        PathRequest::chase(game.spawn(goal, NavObstacle::default()))
    } else {
        PathRequest::to(world(goal))
    };
    let agent = game.spawn(start, (settings.clone(), request.with_stopping_distance(stop)));
    let about = format!(
        "{} {rate} fps budget {budget} chase {chases} stop {stop} {start} to {goal:.2}",
        brief(&settings)
    );
    let (mut walked, mut frames) = (0.0, 0);
    while game.heard(agent).is_empty() && walked < 150.0 && frames < 100_000 {
        game.step();
        trace(&game, agent);
        frames += 1;
        if !matches!(game.status(agent), PathStatus::Waiting(_)) {
            walked += game.frame_time;
        }
        let at = game.position(agent);
        if !is_locked && game.level.clearance(at, settings.radius) < settings.radius - 0.01 {
            return Err(format!("in a wall at {at}: {about}"));
        }
    }
    game.run(2.0);
    let expected = if can_reach(&game, start, goal) {
        Heard::Arrived
    } else {
        Heard::Blocked(BlockReason::Unreachable)
    };
    let at = game.position(agent);
    if game.heard(agent) != [expected] {
        return Err(format!(
            "{:?} {:?} at {at:.2}, not {expected:?}: {about}",
            game.heard(agent),
            game.status(agent)
        ));
    }
    if game.get::<AgentVelocity>(agent).length() > 1e-2
        || expected == Heard::Arrived && at.distance(goal) > stop.max(1.5) + 0.8
    {
        return Err(format!("not at rest on its goal, at {at:.2}: {about}"));
    }
    Ok(())
}

#[test]
fn a_lone_free_agent_ends_rightly() {
    hunt(300, |rng| lone(rng, false, Mover::Plugin, false));
}

#[test]
fn a_lone_agent_with_limited_acceleration_ends_rightly() {
    hunt(300, |rng| lone(rng, false, Mover::Plugin, true));
}

#[test]
fn a_lone_agent_that_the_game_moves_ends_rightly() {
    hunt(300, |rng| lone(rng, false, Mover::Game, false));
}

#[test]
fn a_lone_tile_locked_agent_ends_rightly() {
    hunt(300, |rng| lone(rng, true, Mover::Plugin, false));
}

#[test]
fn a_lone_tile_locked_agent_that_the_game_moves_ends_rightly() {
    hunt(100, |rng| lone(rng, true, Mover::Game, false));
}
