//! Any agent, any order, and how each must stand once the game is calm.

use super::house::{House, Spot};
use crate::support::*;

#[derive(Debug, Clone, PartialEq)]
pub enum Order {
    None,
    /// To one of these fixed places.
    Places(Vec<Spot>),
    Targets(Vec<Entity>),
    Flee,
    /// A patrol or a wander.
    Endless,
}

pub fn any_agent(rng: &mut Rng) -> PathAgent {
    let locked = Movement::TileLocked(pick(rng, &[Neighbours::Four, Neighbours::Eight]));
    let swimmer = NavProfile::default().crossing("water", 2.0);
    PathAgent {
        speed: pick(rng, &[4.0, 9.0]),
        radius: pick(rng, &[0.1, 0.3, 0.3, 0.3, 0.5, 0.9, 1.3]),
        movement: pick(rng, &[Movement::Free, Movement::Free, locked]),
        profile: if rng.u32(..4) == 0 { swimmer } else { default() },
        mover: if rng.u32(..5) == 0 { Mover::Game } else { Mover::Plugin },
        acceleration: (rng.u32(..6) == 0).then_some(20.0),
        ..default()
    }
}

pub fn any_order(rng: &mut Rng, house: &House, targets: &[Entity]) -> (Order, PathRequest) {
    let floor = rng.usize(..2);
    let spots: Vec<_> = (0..rng.u32(2..6)).map(|_| (floor, house.any_spot(rng).1)).collect();
    let points: Vec<_> = spots.iter().map(|&spot| world(house.centre(spot))).collect();
    let target = pick(rng, targets);
    let (order, request) = match rng.u32(..10) {
        0 | 1 => (Order::Places(vec![spots[0]]), PathRequest::to(points[0])),
        2 => (Order::Places(spots), PathRequest::to_nearest(points)),
        3 => (Order::Targets(vec![target]), PathRequest::chase(target)),
        4 => (Order::Targets(targets.to_vec()), PathRequest::to_nearest(targets.to_vec())),
        5 => (Order::Flee, PathRequest::flee(target, 8.0)),
        6 => (Order::Endless, PathRequest::patrol(points)),
        7 => (Order::Endless, PathRequest::patrol_back_and_forth(points).with_pause(0.5)),
        8 => (Order::Endless, PathRequest::wander(points[0], 5.0, rng.u64(..))),
        _ => (Order::Endless, PathRequest::wander(target, 4.0, rng.u64(..))),
    };
    let request = match rng.u32(..12) {
        0 => request.with_strategy(Strategy::AStar),
        1 => request.with_strategy(Strategy::Greedy).with_heuristic(Heuristic::Manhattan),
        2 => request.with_priority(rng.i8(..)),
        3 => request.with_stopping_distance(1.0),
        _ => request,
    };
    (order, request.on_grid(house.grids[floor]))
}

/// Whether `agent` stands as it should, by its status and by the events since the game has settled.
pub fn is_as_ordered(house: &House, agent: Entity, order: &Order) -> bool {
    let (status, heard) = (house.game.status(agent), house.game.heard(agent));
    let (spot, settings) = (house.spot_of(agent), house.game.get::<PathAgent>(agent));
    let is_there = |target: &&Entity| house.game.app.world().get_entity(**target).is_ok();
    let goals = match (order, status) {
        (Order::None, _) => return status == PathStatus::Idle && heard.is_empty(),
        (_, PathStatus::Blocked(BlockReason::Crowd)) => return true,
        (Order::Flee | Order::Endless, PathStatus::Failed(FailReason::TargetGone)) => return true,
        (Order::Flee, _) => return matches!(status, PathStatus::Arrived | PathStatus::Blocked(_)),
        (Order::Endless, _) => {
            return !heard.is_empty() || matches!(status, PathStatus::Blocked(_));
        }
        (Order::Places(spots), _) => spots.clone(),
        (Order::Targets(all), _) => {
            all.iter().filter(is_there).map(|&it| house.spot_of(it)).collect()
        }
    };
    // It may have gathered with others, or have been crowded off.
    let is_near =
        |&goal: &Spot| goal.0 == spot.0 && house.centre(goal).distance(house.centre(spot)) < 10.0;
    let can_arrive = || house.reach(spot, settings).iter().any(|spot| goals.contains(spot));
    match status {
        PathStatus::Failed(FailReason::TargetGone) => goals.is_empty(),
        PathStatus::Arrived => matches!(order, Order::Places(_)) || goals.iter().any(is_near),
        PathStatus::Blocked(BlockReason::Unreachable) => settings.radius > 0.5 || !can_arrive(),
        _ => false,
    }
}
