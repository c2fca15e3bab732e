//! Seeded games that do everything at once, and lone agents with every mix of settings.
//!
//! `SEED=n` with `--nocapture` plays one seed, and prints each agent in each frame.

use bevy::ecs::entity_disabling::Disabled;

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
fn so_does_one_with_limited_acceleration() {
    hunt(300, |rng| lone(rng, false, Mover::Plugin, true));
}

#[test]
fn so_does_one_that_the_game_moves() {
    hunt(300, |rng| lone(rng, false, Mover::Game, false));
}

#[test]
fn so_does_a_tile_locked_one() {
    hunt(300, |rng| lone(rng, true, Mover::Plugin, false));
}

#[test]
fn so_does_a_tile_locked_one_that_the_game_moves() {
    hunt(100, |rng| lone(rng, true, Mover::Game, false));
}

#[derive(Clone, Copy, Debug)]
enum Goal {
    None,
    Place(Vec2),
    Target(Entity),
}

/// `locked` is the share of agents that are tile-locked.
fn hostile(rng: &mut Rng, most: usize, locked: f32, mover: Mover) -> Result<(), String> {
    let mut level = Level::random(rng, 24, true);
    while level.size.min_element() < 8 {
        level = Level::random(rng, 24, true);
    }
    let mut game = game_on(level);
    game.app.insert_resource(PathBudget::new(pick(rng, &[5000, 50_000, 1_000_000])));
    let any_settings = |rng: &mut Rng| PathAgent {
        speed: pick(rng, &[2.0, 4.0, 9.0]),
        radius: pick(rng, &[0.1, 0.3, 0.4, 0.5]),
        movement: if rng.f32() < locked { any_lock(rng) } else { Movement::Free },
        mover,
        ..default()
    };
    let target = game.spawn(Vec2::ZERO, ());
    let mut agents: Vec<(Entity, Goal)> = Vec::new();
    let tells = std::env::var("SEED").is_ok();
    for frame in 0..400 {
        let spot = game.level.any_tile(rng).as_vec2();
        let floor = game.level.any_floor(rng).map_or(spot, |tile| tile.as_vec2());
        let index = rng.usize(..agents.len().max(1));
        let mut touched = None;
        let action = rng.u32(..40);
        if tells && action < 15 {
            println!("frame {frame}: action {action} spot {spot} floor {floor} agent {index}");
        }
        match (action, agents.get(index).map(|agent| agent.0)) {
            (0 | 1, _) if agents.len() < most => {
                agents.push((game.spawn(floor, any_settings(rng)), Goal::None))
            }
            (2, Some(agent)) if rng.u32(..4) == 0 => {
                game.entity(agent).despawn();
                agents.swap_remove(index);
            }
            (3, Some(agent)) => {
                game.entity(agent).insert(Disabled);
                game.step();
                game.entity(agent).remove::<Disabled>();
            }
            (4, Some(agent)) => {
                game.teleport(agent, spot);
                touched = Some(agent);
            }
            (5, _) => game.teleport(target, floor),
            (6 | 7, _) => game.edit(spot, Level::any_ground(rng, true)),
            (8, Some(agent)) => {
                let near = game.position(agent).round()
                    + vec2(rng.i32(-1..=1) as f32, rng.i32(-1..=1) as f32);
                game.edit(
                    near.clamp(Vec2::ZERO, (game.level.size - 1).as_vec2()),
                    Level::any_ground(rng, false),
                );
            }
            (9 | 10, Some(agent)) => {
                game.entity(agent).insert(PathRequest::to(world(floor)));
                agents[index].1 = Goal::Place(floor);
            }
            (11, Some(agent)) => {
                game.entity(agent).insert(PathRequest::chase(target));
                agents[index].1 = Goal::Target(target);
            }
            (12, Some(agent)) => {
                game.entity(agent).remove::<PathRequest>();
                agents[index].1 = Goal::None;
            }
            (13, Some(agent)) => _ = game.entity(agent).insert(any_settings(rng)),
            (14, Some(agent)) => game.change(agent, |agent| agent.paused = rng.u32(..3) == 0),
            _ => {}
        }
        game.set_frame_rate(pick(rng, &[f32::INFINITY, 1000.0, 60.0, 60.0, 60.0, 20.0, 4.0]));
        let before: Vec<_> = agents.iter().map(|&(agent, _)| game.position(agent)).collect();
        game.step();
        for (&(agent, _), from) in agents.iter().zip(before) {
            trace(&game, agent);
            let (at, settings) = (game.position(agent), game.get::<PathAgent>(agent));
            if !at.is_finite() || !game.get::<AgentVelocity>(agent).is_finite() {
                return Err(format!("NaN in frame {frame}"));
            }
            if touched != Some(agent) && is_floor(&game, from) && !is_floor(&game, at) {
                return Err(format!(
                    "entered a wall in frame {frame}, {from} to {at}, {:?} {}",
                    game.status(agent),
                    brief(settings)
                ));
            }
            if at.distance(from) > 2.0 * settings.speed * game.frame_time + 0.75 {
                return Err(format!(
                    "jumped in frame {frame}, {from} to {at}, {:?} {}",
                    game.status(agent),
                    brief(settings)
                ));
            }
        }
    }
    game.set_frame_rate(30.0);
    agents.iter().for_each(|&(agent, _)| game.change(agent, |agent| agent.paused = false));
    game.run(60.0);
    game.forget_events();
    for _ in 0..50 {
        game.run(0.1);
        agents.iter().for_each(|&(agent, _)| trace(&game, agent));
    }
    for &(agent, goal) in &agents {
        let (at, status) = (game.position(agent), game.status(agent));
        let point = match goal {
            Goal::None => None,
            Goal::Place(point) => Some(point),
            Goal::Target(target) => Some(game.position(target)),
        };
        let is_right = match point {
            None => status == PathStatus::Idle,
            Some(_) if most > 1 && status == PathStatus::Blocked(BlockReason::Crowd) => true,
            // It may have gathered beside a goal that was walled off afterwards.
            Some(point)
                if most > 1 && status == PathStatus::Arrived && at.distance(point) < 2.5 =>
            {
                true
            }
            Some(point) if can_reach(&game, at, point) => {
                status == PathStatus::Arrived && (most > 1 || at.distance(point) < 2.0)
            }
            Some(_) => status == PathStatus::Blocked(BlockReason::Unreachable),
        };
        if !is_right || !is_floor(&game, at) || !game.heard(agent).is_empty() {
            return Err(format!(
                "{agent} ends {status:?} at {at:.2} (floor {}) for {goal:?} {point:?} reachable {:?}, heard {:?}, {}",
                is_floor(&game, at),
                point.map(|point| can_reach(&game, at, point)),
                game.heard(agent),
                brief(game.get(agent))
            ));
        }
    }
    Ok(())
}

#[test]
fn a_free_agent_survives_a_hostile_game() {
    hunt(200, |rng| hostile(rng, 1, 0.0, Mover::Plugin));
}

#[test]
fn an_agent_that_the_game_moves_survives_it() {
    hunt(100, |rng| hostile(rng, 1, 0.0, Mover::Game));
}

#[test]
fn a_tile_locked_agent_survives_it() {
    hunt(200, |rng| hostile(rng, 1, 1.0, Mover::Plugin));
}

#[test]
fn many_free_agents_survive_it() {
    hunt(100, |rng| hostile(rng, 10, 0.0, Mover::Plugin));
}

#[test]
fn many_tile_locked_agents_survive_it() {
    hunt(100, |rng| hostile(rng, 10, 1.0, Mover::Plugin));
}

#[test]
fn many_of_both_kinds_survive_it() {
    hunt(100, |rng| hostile(rng, 10, 0.5, Mover::Plugin));
}
