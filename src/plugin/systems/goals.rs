//! From a request to an order: where its goal is, on the agent's grid.

use bevy::{
    ecs::{entity_disabling::Disabled, query::QueryData, system::SystemParam},
    prelude::*,
};

use super::places::Places;
use crate::{
    agent::{Goal, Order, SceneId, Traits},
    map::Shape,
    plugin::{
        FailReason, InvalidValue, NavObstacle, PathAgent, PathRequest, PathStatus, WaitReason,
        request::Destination,
    },
    tilemap::{Grids, Tilemap, WorldTransforms},
};

const NO_MAP: PathStatus = PathStatus::Waiting(WaitReason::NoMap);

#[derive(SystemParam)]
pub(in crate::plugin) struct Targets<'w, 's> {
    entities: Query<'w, 's, TargetData>,
    tilemaps: Query<'w, 's, Tilemap>,
}

#[derive(QueryData)]
struct TargetData {
    transform: &'static Transform,
    parent: Option<&'static ChildOf>,
    agent: Option<&'static PathAgent>,
    obstacle: Option<&'static NavObstacle>,
    is_disabled: Has<Disabled>,
}

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub(super) feet: Vec2,
    radius: f32,
}

pub(super) struct Goals<'a, 'w, 's> {
    targets: &'a Targets<'w, 's>,
    transforms: &'a WorldTransforms<'w, 's>,
    places: Places<'a, 'w, 's>,
    /// Chasers of one target come together.
    last_target: Option<(Entity, Result<Target, PathStatus>)>,
}

impl<'a, 'w, 's> Goals<'a, 'w, 's> {
    pub(super) fn new(
        targets: &'a Targets<'w, 's>,
        transforms: &'a WorldTransforms<'w, 's>,
    ) -> Self {
        Self { targets, transforms, places: Places::new(transforms), last_target: None }
    }

    pub(super) fn order(
        &mut self,
        agent: Entity,
        request: &PathRequest,
        traits: Traits,
        grid: Option<(&Grids, SceneId)>,
        goal_in_world: &mut Option<Vec2>,
    ) -> Result<Order, PathStatus> {
        let mut stopping_distance = request.stopping_distance;
        InvalidValue::StoppingDistance
            .check(stopping_distance.is_finite() && stopping_distance >= 0.0)
            .map_err(invalid)?;
        let mut goal = Goal::Place;
        *goal_in_world = match request.destination {
            Destination::Point(point) => Some(point),
            Destination::Tile(_) => None,
            Destination::TileOf(tilemap, tile) => {
                self.tile_centre(tilemap, tile).or(*goal_in_world)
            }
            Destination::Entity(entity) => {
                InvalidValue::Goal.check(entity != agent).map_err(invalid)?;
                let target = self.target(entity)?;
                goal = Goal::Target(entity.index_u32());
                let shape = grid.map_or(Shape::Square, |(grids, id)| grids.spaces[id].shape);
                stopping_distance =
                    stopping_distance.max(traits.catching_distance(target.radius, shape));
                Some(target.feet)
            }
        };
        InvalidValue::Goal.check(goal_in_world.is_none_or(Vec2::is_finite)).map_err(invalid)?;
        let (grids, id) = grid.ok_or(NO_MAP)?;
        let point = match request.destination {
            Destination::Tile(tile) => grids.tile_centre(id, tile),
            _ => grids.spaces[id].finite_tile_point(goal_in_world.ok_or(NO_MAP)?),
        };
        Ok(Order {
            goal,
            point,
            stopping_distance,
            fails_if_unreachable: request.fails_if_unreachable,
        })
    }

    fn tile_centre(&self, tilemap: Entity, tile: UVec2) -> Option<Vec2> {
        self.targets.tilemaps.get(tilemap).ok()?.centre(tile, &self.transforms.get(tilemap)?)
    }

    #[inline]
    pub(super) fn target(&mut self, entity: Entity) -> Result<Target, PathStatus> {
        match self.last_target {
            Some((known, target)) if known == entity => target,
            _ => {
                let target = self.find_target(entity);
                self.last_target.insert((entity, target)).1
            }
        }
    }

    fn find_target(&mut self, entity: Entity) -> Result<Target, PathStatus> {
        let target = self
            .targets
            .entities
            .get(entity)
            .map_err(|_| PathStatus::Failed(FailReason::TargetGone))?;
        if target.is_disabled {
            return Err(PathStatus::Waiting(WaitReason::TargetDisabled));
        }
        let as_agent = target
            .agent
            .filter(|agent| agent.traits().is_ok())
            .map(|agent| (agent.feet_offset, agent.radius));
        let as_obstacle = target
            .obstacle
            .filter(|body| body.has_valid_radius())
            .map(|body| (body.feet_offset, body.radius));
        let (feet_offset, radius) = as_agent.or(as_obstacle).unwrap_or_default();
        Ok(Target {
            feet: self.places.locate(target.transform, target.parent) + feet_offset,
            radius,
        })
    }
}

pub(super) fn invalid(field: InvalidValue) -> PathStatus {
    PathStatus::Failed(field.into())
}
