//! Any agent, and any order.

use super::house::{House, Spot};
use crate::support::*;

pub const SAFE_DISTANCE: f32 = 8.0;
const WANDER_RADIUS: f32 = 5.0;
const WANDER_NEAR_RADIUS: f32 = 4.0;

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Order {
    #[default]
    None,
    Invalid,
    /// To one of these fixed places.
    Places(Vec<Spot>),
    Targets(Vec<Entity>),
    Flee(Entity),
    Patrol(Vec<Spot>),
    Wander(Spot),
    WanderNear(Entity),
}

impl Order {
    pub fn targets(&self) -> &[Entity] {
        match self {
            Self::Targets(all) => all,
            Self::Flee(target) | Self::WanderNear(target) => std::slice::from_ref(target),
            _ => &[],
        }
    }

    pub fn has_lost_its_targets(&self, house: &House) -> bool {
        !self.targets().is_empty() && !self.targets().iter().any(|&it| house.game.exists(it))
    }

    pub fn is_chase(&self) -> bool {
        matches!(self, Self::Targets(_))
    }

    pub fn is_endless(&self) -> bool {
        matches!(self, Self::Patrol(_) | Self::Wander(_) | Self::WanderNear(_))
    }

    /// The tiles that the agent is sent to, less those of targets that are gone.
    pub fn goals(&self, house: &House) -> Vec<Spot> {
        match self {
            Self::Places(spots) | Self::Patrol(spots) => spots.clone(),
            _ => (0..self.targets().len()).filter_map(|index| self.goal(house, index)).collect(),
        }
    }

    /// The goal that `AgentRoute::chosen` names by `index`.
    pub fn goal(&self, house: &House, index: usize) -> Option<Spot> {
        match self {
            Self::Places(spots) | Self::Patrol(spots) => spots.get(index).copied(),
            Self::Targets(all) => house.find(*all.get(index)?),
            _ => None,
        }
    }

    /// The centre and the radius of a wander.
    pub fn ground(&self, house: &House) -> Option<(Spot, f32)> {
        match *self {
            Self::Wander(centre) => Some((centre, WANDER_RADIUS)),
            Self::WanderNear(target) => Some((house.find(target)?, WANDER_NEAR_RADIUS)),
            _ => None,
        }
    }
}

/// `locked` is the chance that it is tile-locked.
pub fn any_agent(rng: &mut Rng, locked: f32) -> PathAgent {
    let neighbours = [Neighbours::Four, Neighbours::Eight, Neighbours::EightCuttingCorners];
    let lock = Movement::TileLocked(pick(rng, &neighbours));
    let swimmer = NavProfile::default().crossing("water", 2.0);
    PathAgent {
        speed: pick(rng, &[4.0, 9.0]),
        radius: pick(rng, &[0.1, 0.3, 0.3, 0.4, 0.5, 0.5, 0.9, 1.3]),
        movement: if rng.f32() < locked { lock } else { Movement::Free },
        profile: if rng.u32(..4) == 0 { swimmer } else { default() },
        mover: if rng.u32(..5) == 0 { Mover::Game } else { Mover::Plugin },
        acceleration: (rng.u32(..6) == 0).then_some(20.0),
        ..default()
    }
}

/// Also gives the stopping distance.
pub fn any_order(rng: &mut Rng, house: &House, targets: &[Entity]) -> (Order, f32, PathRequest) {
    let floor = rng.usize(..2);
    let spots: Vec<_> = (0..rng.u32(2..6)).map(|_| (floor, house.any_spot(rng).1)).collect();
    let points: Vec<_> = spots.iter().map(|&spot| world(house.centre(spot))).collect();
    let (target, place) = (pick(rng, targets), Order::Places(vec![spots[0]]));
    let (order, request) = match rng.u32(..12) {
        0 if rng.u32(..4) == 0 => (Order::Invalid, PathRequest::to(Vec2::NAN)),
        0 => (place, PathRequest::to(points[0]).fail_if_unreachable()),
        1 | 2 => (place, PathRequest::to(points[0])),
        3 => (Order::Places(spots), PathRequest::to_nearest(points)),
        4 | 5 => (Order::Targets(vec![target]), PathRequest::chase(target)),
        6 => (Order::Targets(targets.to_vec()), PathRequest::to_nearest(targets.to_vec())),
        7 => (Order::Flee(target), PathRequest::flee(target, SAFE_DISTANCE)),
        8 => (Order::Patrol(spots), PathRequest::patrol(points)),
        9 => (Order::Patrol(spots), PathRequest::patrol_back_and_forth(points).with_pause(0.5)),
        10 => (Order::Wander(spots[0]), PathRequest::wander(points[0], WANDER_RADIUS, rng.u64(..))),
        _ => (
            Order::WanderNear(target),
            PathRequest::wander(target, WANDER_NEAR_RADIUS, rng.u64(..)),
        ),
    };
    let option = rng.u32(..12);
    let stopping_distance = if option == 3 { 1.0 } else { 0.0 };
    let request = match option {
        0 => request.with_strategy(Strategy::AStar),
        1 => request.with_strategy(Strategy::Greedy).with_heuristic(Heuristic::Manhattan),
        2 => request.with_priority(rng.i8(..)),
        3 => request.with_stopping_distance(stopping_distance),
        _ => request,
    };
    (order, stopping_distance, request.on_grid(house.grid(floor)))
}
