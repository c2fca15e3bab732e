//! Any agent, and any order.

use super::house::{House, Spot};
use crate::support::*;

pub const SAFE_DISTANCE: f32 = 8.0;

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Order {
    #[default]
    None,
    Invalid,
    /// To one of these fixed places.
    Places(Vec<Spot>),
    Targets(Vec<Entity>),
    Flee(Entity),
    /// A patrol or a wander, which may be round a target.
    Endless(Option<Entity>),
}

impl Order {
    pub fn targets(&self) -> &[Entity] {
        match self {
            Self::Targets(all) => all,
            Self::Flee(target) | Self::Endless(Some(target)) => std::slice::from_ref(target),
            _ => &[],
        }
    }

    pub fn has_lost_its_targets(&self, house: &House) -> bool {
        !self.targets().is_empty() && !self.targets().iter().any(|&it| house.game.exists(it))
    }

    /// The places where it can end.
    pub fn goals(&self, house: &House) -> Vec<Spot> {
        match self {
            Self::Places(spots) => spots.clone(),
            Self::Targets(all) => all
                .iter()
                .filter(|&&it| house.game.exists(it))
                .map(|&it| house.spot_of(it))
                .collect(),
            _ => Vec::new(),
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

pub fn any_order(rng: &mut Rng, house: &House, targets: &[Entity]) -> (Order, PathRequest) {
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
        8 => (Order::Endless(None), PathRequest::patrol(points)),
        9 => (Order::Endless(None), PathRequest::patrol_back_and_forth(points).with_pause(0.5)),
        10 => (Order::Endless(None), PathRequest::wander(points[0], 5.0, rng.u64(..))),
        _ => (Order::Endless(Some(target)), PathRequest::wander(target, 4.0, rng.u64(..))),
    };
    let request = match rng.u32(..12) {
        0 => request.with_strategy(Strategy::AStar),
        1 => request.with_strategy(Strategy::Greedy).with_heuristic(Heuristic::Manhattan),
        2 => request.with_priority(rng.i8(..)),
        3 => request.with_stopping_distance(1.0),
        _ => request,
    };
    (order, request.on_grid(house.grid(floor)))
}
