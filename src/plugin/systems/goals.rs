//! From a request to an order: where its goal is, on the agent's grid.

use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
};

use super::{places::Places, shared_stops::SharedStops};
use crate::{
    agent::{AgentParams, Goal, Order, WorldId},
    behavior::Itinerary,
    map::Shape,
    path::Method,
    plugin::{
        FailReason, InvalidValue, NavObstacle, PathAgent, PathGoal, PathRequest, PathStatus,
        RequestKind, WaitReason,
    },
    source::{GridFinder, Grids, OnGrid, QueryAll, Tilemap, WorldTransforms},
};

const NO_MAP: PathStatus = PathStatus::Waiting(WaitReason::NoMap);

#[derive(SystemParam)]
pub(in crate::plugin) struct Targets<'w, 's> {
    entities: Query<'w, 's, TargetData>,
    even_disabled: QueryAll<'w, 's, (), With<Transform>>,
    tilemaps: Query<'w, 's, Tilemap>,
    finder: GridFinder<'w, 's>,
}

#[derive(QueryData)]
struct TargetData {
    transform: &'static Transform,
    parent: Option<&'static ChildOf>,
    agent: Option<&'static PathAgent>,
    obstacle: Option<&'static NavObstacle>,
    grid: Option<&'static OnGrid>,
}

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub(super) feet: Vec2,
    pub(super) grid: Option<Entity>,
    radius: f32,
}

/// An agent with its request, and the grid that it is on.
#[derive(Clone, Copy)]
pub(super) struct Requester<'a> {
    pub(super) entity: Entity,
    pub(super) request: &'a PathRequest,
    pub(super) params: AgentParams,
    pub(super) grid: Option<(&'a Grids, WorldId)>,
    /// The grid that it left by stairs for this request.
    pub(super) set_out_from: Option<Entity>,
}

/// Where a goal was last seen: in the world, and on which grid if it names one.
pub(super) type Sighting = (Option<Vec2>, Option<Entity>);

pub(super) struct Goals<'a, 'w, 's> {
    targets: &'a Targets<'w, 's>,
    transforms: &'a WorldTransforms<'w, 's>,
    places: Places<'a, 'w, 's>,
    pub(super) shared_stops: &'a mut SharedStops,
    /// Chasers of one target come together.
    last_target: Option<(Entity, Result<Target, PathStatus>)>,
}

impl<'a, 'w, 's> Goals<'a, 'w, 's> {
    pub(super) fn new(
        targets: &'a Targets<'w, 's>,
        transforms: &'a WorldTransforms<'w, 's>,
        shared_stops: &'a mut SharedStops,
    ) -> Self {
        Self {
            targets,
            transforms,
            places: Places::new(transforms),
            shared_stops,
            last_target: None,
        }
    }

    pub(super) fn order(
        &mut self,
        requester: Requester,
        goal: PathGoal,
        seen: &mut Sighting,
    ) -> Result<Order, PathStatus> {
        let Requester { entity: agent, request, params, grid, set_out_from } = requester;
        let (mut kind, mut stopping_distance) = (Goal::Place, request.stopping_distance);
        *seen = match goal {
            PathGoal::Point(point) => (Some(point), None),
            PathGoal::Tile(_) => (None, None),
            PathGoal::TileOf(tilemap, tile) => (
                self.tile_centre(tilemap, tile).or(seen.0),
                grid.and_then(|(grids, _)| grids.above(tilemap)).or(seen.1),
            ),
            PathGoal::Entity(entity) => {
                InvalidValue::Goal.check(entity != agent).map_err(invalid)?;
                let target = self.target(entity)?;
                kind = Goal::Target(entity.index_u32());
                let shape = grid.map_or(Shape::Square, |(grids, id)| grids.spaces[id].shape);
                stopping_distance =
                    stopping_distance.max(params.catching_distance(target.radius, shape));
                (Some(target.feet), target.grid)
            }
        };
        InvalidValue::Goal.check(seen.0.is_none_or(Vec2::is_finite)).map_err(invalid)?;
        let (grids, own) = grid.ok_or(NO_MAP)?;
        // A tile outlasts its tilemap, and the grid too.
        seen.1
            .take_if(|&mut grid| matches!(goal, PathGoal::TileOf(..)) && grids.of(grid).is_none());
        let named = seen.1.or(request.grid).map(|grid| grids.of(grid).ok_or(NO_MAP)).transpose()?;
        let first = set_out_from.and_then(|grid| grids.of(grid)).unwrap_or(own);
        let (world_id, point) = match (goal, seen.0) {
            (PathGoal::Tile(tile), _) => {
                (named.unwrap_or(first), grids.tile_centre(named.unwrap_or(first), tile))
            }
            (_, point) => {
                let point = point.ok_or(NO_MAP)?;
                let world_id = named.unwrap_or_else(|| grids.under(point, first));
                (world_id, grids.spaces[world_id].finite_tile_point(point))
            }
        };
        let seen_from_here =
            || grids.spaces[own].finite_tile_point(grids.spaces[world_id].world_point(point));
        Ok(Order {
            goal: kind,
            point: if world_id == own { point } else { seen_from_here() },
            elsewhere: (world_id != own).then_some((world_id, point)),
            stopping_distance,
            fails_if_unreachable: request.fails_if_unreachable,
            priority: request.priority,
            method: Method { strategy: request.strategy(), heuristic: request.heuristic() },
        })
    }

    /// Reads where a behavior's stops are: all of them, or only the one that it is going to.
    pub(super) fn read_stops(
        &mut self,
        requester: Requester,
        itinerary: &mut Itinerary,
        reads_all: bool,
        seen: &mut Sighting,
    ) -> Result<(), PathStatus> {
        let goals = requester.request.goals();
        if let Some(stops) = self.shared_stops.get(requester) {
            itinerary.set_stops(stops);
            return Ok(());
        }
        if let Some(current) = itinerary.current().filter(|_| !reads_all)
            && let Ok(order) = self.order(requester, goals[current], seen)
        {
            itinerary.set_stop(current, Some(order));
            return Ok(());
        }
        let mut excuse = Some(PathStatus::Failed(FailReason::TargetGone));
        for (number, &goal) in goals.iter().enumerate() {
            let mut sighting = Sighting::default();
            let order = match self.order(requester, goal, &mut sighting) {
                // A list of a team's members may well hold the agent itself.
                _ if goal == PathGoal::Entity(requester.entity) && goals.len() > 1 => None,
                Ok(order) => Some(order),
                Err(status @ PathStatus::Failed(FailReason::Invalid(_))) => return Err(status),
                Err(PathStatus::Failed(_)) => None,
                Err(waiting) => {
                    excuse = excuse.and(Some(waiting));
                    None
                }
            };
            excuse = excuse.filter(|_| order.is_none());
            itinerary.set_stop(number, order);
            if number == itinerary.current().unwrap_or(0) {
                *seen = sighting;
            }
        }
        excuse.map_or(Ok(()), Err)?;
        self.shared_stops.insert(requester, itinerary.shared_stops());
        Ok(())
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
        let target = self.targets.entities.get(entity).map_err(|_| {
            if self.targets.even_disabled.contains(entity) {
                PathStatus::Waiting(WaitReason::TargetDisabled)
            } else {
                PathStatus::Failed(FailReason::TargetGone)
            }
        })?;
        let as_agent = target
            .agent
            .filter(|agent| agent.params().is_ok())
            .map(|agent| (agent.feet_offset, agent.radius));
        let as_obstacle = target
            .obstacle
            .filter(|body| body.has_valid_radius())
            .map(|body| (body.feet_offset, body.radius));
        let (feet_offset, radius) = as_agent.or(as_obstacle).unwrap_or_default();
        Ok(Target {
            feet: self.places.locate(target.transform, target.parent) + feet_offset,
            grid: self.targets.finder.given(entity, target.grid).map(|OnGrid(grid)| grid),
            radius,
        })
    }
}

/// The first setting of a request that is not valid, if any.
pub(super) fn check(request: &PathRequest) -> Result<(), InvalidValue> {
    let is_amount = |value: f32| (0.0..f32::INFINITY).contains(&value);
    InvalidValue::StoppingDistance.check(is_amount(request.stopping_distance))?;
    InvalidValue::Pause.check(is_amount(request.pause))?;
    InvalidValue::Weight.check(request.method.strategy.invalid_weight().is_none())?;
    match request.kind() {
        RequestKind::Flee { safe_distance: range } | RequestKind::Wander { radius: range, .. } => {
            InvalidValue::Range.check(is_amount(range))
        }
        _ => InvalidValue::Goal.check(!request.goals().is_empty()),
    }
}

pub(super) fn invalid(field: InvalidValue) -> PathStatus {
    PathStatus::Failed(field.into())
}
