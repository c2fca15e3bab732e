//! Agents and obstacles as the room that they take up.

use bevy::ecs::entity_disabling::Disabled;

use super::house::House;
use crate::support::*;

/// Bodies that overlap by less than this only touch.
pub const ROUNDING: f32 = 1e-3;

#[derive(Clone, Copy)]
pub struct Body<'a> {
    pub entity: Entity,
    pub floor: usize,
    pub at: Vec2,
    /// `None` for an obstacle.
    pub agent: Option<&'a PathAgent>,
    pub radius: f32,
    /// The radius, or for a tile-locked agent that of all the tiles that it holds.
    extent: f32,
    is_square: bool,
    can_move: bool,
}

/// How many tiles a body spans.
pub fn width(radius: f32) -> f32 {
    (2.0 * radius).ceil().max(1.0)
}

pub fn is_tile_locked(agent: &PathAgent) -> bool {
    agent.movement != Movement::Free
}

impl<'a> Body<'a> {
    /// `None` for an entity that is in nobody's way: a bare point, a disabled one, or one on a link.
    pub fn of(house: &'a House, entity: Entity) -> Option<Self> {
        let found = house.game.app.world().get_entity(entity).ok()?;
        if found.contains::<Disabled>() || found.contains::<CrossingLink>() {
            return None;
        }
        let agent = found.get::<PathAgent>();
        let radius =
            agent.map(|it| it.radius).or(found.get::<NavObstacle>().map(|it| it.radius))?;
        let is_locked = agent.is_some_and(is_tile_locked);
        let extent = match width(radius) {
            _ if !is_locked => radius,
            // Three hexagons round a corner.
            2.0 if house.is_hex => 1.08,
            width => width / 2.0,
        };
        let has_no_turn = found.get::<TurnBased>().is_some_and(TurnBased::is_done);
        let can_move = agent.is_some_and(|agent| {
            !(agent.paused || agent.holds_ground || agent.speed == 0.0 || has_no_turn)
        });
        let (floor, at) = (house.floor_of(entity), house.game.position(entity));
        let is_square = is_locked && !house.is_hex;
        Some(Self { entity, floor, at, agent, radius, extent, is_square, can_move })
    }

    pub fn moved(self, floor: usize, at: Vec2) -> Self {
        Self { floor, at, ..self }
    }

    /// Between the edges of two bodies. Beside a tile-locked body this errs on the small side, so a
    /// gap that is found is surely there.
    pub fn gap(&self, other: &Body) -> f32 {
        let offset = self.at - other.at;
        let distance = match self.is_square || other.is_square {
            _ if self.floor != other.floor => f32::INFINITY,
            true => offset.abs().max_element(),
            false => offset.length(),
        };
        distance - self.extent - other.extent
    }

    pub fn overlaps(&self, other: &Body) -> bool {
        self.gap(other) < -ROUNDING
    }

    /// By the rules of right of way in `docs/crowds.md`.
    pub fn makes_room_for(&self, walker: &PathAgent) -> bool {
        let yields = |agent: &PathAgent| {
            agent.priority <= walker.priority && (is_tile_locked(walker) || !is_tile_locked(agent))
        };
        self.can_move && self.agent.is_some_and(yields)
    }
}
