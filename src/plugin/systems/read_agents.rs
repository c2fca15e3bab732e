//! Tells the scenes what the game has changed: settings, positions, orders and targets.

use bevy::{
    ecs::{entity_disabling::Disabled, query::QueryData},
    prelude::*,
};

use super::places::Places;
use crate::{
    agent::{Goal, Order, SceneId, Traits},
    map::Shape,
    plugin::{
        AgentRoute, AgentVelocity, FailReason, InvalidValue, Movement, NavObstacle, OnGrid,
        PathAgent, PathRequest, PathStatus, TurnBased, WaitReason,
        enrolment::Enrolment,
        events::{Notice, Outbox},
        request::Destination,
    },
    tilemap::{GridSpace, Grids, WorldTransforms},
};

/// A difference of fewer tiles than this is rounding, from moving along with a parent.
const ROUNDING: f32 = 1e-3;
/// Farther goals and positions count as being this many tiles away.
const FARTHEST: f32 = 1e6;

#[derive(QueryData)]
#[query_data(mutable)]
pub(in crate::plugin) struct Agent {
    entity: Entity,
    settings: Ref<'static, PathAgent>,
    request: Option<Ref<'static, PathRequest>>,
    grid: Option<&'static OnGrid>,
    turns: Option<&'static mut TurnBased>,
    transform: &'static Transform,
    parent: Option<&'static ChildOf>,
    enrolment: &'static mut Enrolment,
}

#[derive(QueryData)]
pub(in crate::plugin) struct TargetData {
    transform: &'static Transform,
    parent: Option<&'static ChildOf>,
    agent: Option<&'static PathAgent>,
    obstacle: Option<&'static NavObstacle>,
    is_disabled: Has<Disabled>,
}

#[derive(Clone, Copy)]
struct Target {
    feet: Vec2,
    radius: f32,
}

struct Reader<'a, 'w, 's> {
    grids: &'a mut Grids,
    places: Places<'a, 'w, 's>,
    targets: &'a Query<'w, 's, TargetData>,
    reading: u32,
    /// Chasers of one target come together.
    last_target: Option<(Entity, Result<Target, PathStatus>)>,
}

pub(in crate::plugin) fn read_agents(
    mut agents: Query<Agent>,
    mut outputs: Query<(&mut PathStatus, &mut AgentRoute, &mut AgentVelocity)>,
    (targets, transforms): (Query<TargetData>, WorldTransforms),
    mut grids: ResMut<Grids>,
    mut outbox: ResMut<Outbox>,
    mut readings: Local<u32>,
) {
    *readings = readings.wrapping_add(1);
    let mut reader = Reader {
        grids: &mut grids,
        places: Places::new(&transforms),
        targets: &targets,
        last_target: None,
        reading: *readings,
    };
    for mut agent in &mut agents {
        let feet = reader.places.locate(agent.transform, agent.parent) + agent.settings.feet_offset;
        if reader.is_unchanged(&agent, feet) {
            continue;
        }
        let halted = reader.read(&mut agent, feet).err();
        let enrolment = &mut *agent.enrolment;
        if let Some(PathStatus::Failed(reason)) = halted
            && enrolment.halted != halted
        {
            outbox.0.extend(
                enrolment.request.is_some().then_some((agent.entity, Notice::Failed(reason))),
            );
        }
        let invalid = if let Some(PathStatus::Failed(FailReason::Invalid(field))) = halted {
            Some(field)
        } else {
            None
        };
        if let Some(field) = invalid.filter(|_| invalid != enrolment.invalid) {
            error!("{} can't path: {field}", agent.entity);
        }
        if let Some((scene, number)) = enrolment.place.filter(|_| enrolment.halted != halted) {
            // Only those that are awake have their status written.
            reader.grids.scenes[scene].wake(number);
        }
        let is_free = agent.settings.movement == Movement::Free;
        if let Some(turns) = agent
            .turns
            .as_mut()
            .filter(|turns| !turns.is_done() && (is_free || enrolment.place.is_none()))
        {
            // The game may be waiting for it to finish.
            turns.steps = 0;
            if is_free {
                warn_once!(
                    "{} is `TurnBased`, which does nothing unless its `movement` is `TileLocked`",
                    agent.entity
                );
            }
        }
        (enrolment.halted, enrolment.invalid) = (halted, invalid);
        if enrolment.place.is_none()
            && let Ok((mut status, mut route, mut velocity)) = outputs.get_mut(agent.entity)
        {
            velocity.set_if_neq(AgentVelocity::default());
            if status.set_if_neq(halted.unwrap_or_default()) {
                route.clear();
            }
        }
    }
}

impl Reader<'_, '_, '_> {
    /// The path that nearly every agent takes in nearly every frame.
    #[inline]
    fn is_unchanged(&mut self, agent: &AgentItem, feet: Vec2) -> bool {
        let enrolment = &*agent.enrolment;
        let has_moved = if agent.parent.is_some() || enrolment.has_parent {
            feet != enrolment.feet
        } else {
            agent.transform.translation.xy() != enrolment.translation
        };
        let is_same_order = match &agent.request {
            None => enrolment.request.is_none(),
            Some(request) if request.is_changed() => false,
            Some(request) => match request.destination {
                Destination::Entity(target)
                    if !matches!(enrolment.halted, Some(PathStatus::Failed(_))) =>
                {
                    enrolment.is_ordered
                        && self.target(target).is_ok_and(|target| target.feet == enrolment.goal)
                }
                _ => true,
            },
        };
        is_same_order
            && !has_moved
            && !agent.settings.is_changed()
            && !agent.turns.as_ref().map_or(enrolment.is_turn_based, Mut::is_changed)
            && enrolment.given_grid == agent.grid.copied()
            && enrolment.layout == self.grids.layout
            && enrolment.place.is_some()
    }

    /// The error is a status that stands in for the agent's own.
    fn read(&mut self, agent: &mut AgentItem, feet: Vec2) -> Result<(), PathStatus> {
        let enrolment = &mut *agent.enrolment;
        let is_new_order = enrolment.read_request(agent.request.as_ref(), self.reading);
        if is_new_order || agent.request.is_none() {
            (enrolment.halted, enrolment.has_arrived) = (None, false);
        }
        let over = enrolment.halted.filter(|status| matches!(status, PathStatus::Failed(_)));

        let checked = agent
            .settings
            .traits()
            .and_then(|traits| InvalidValue::Position.check(feet.is_finite()).map(|()| traits));
        let traits = checked.map_err(|field| {
            enrolment.leave(self.grids);
            over.unwrap_or(invalid(field))
        })?;
        let has_grid_moved =
            std::mem::replace(&mut enrolment.layout, self.grids.layout) != self.grids.layout;
        let place = self.enrol(agent, feet, traits, has_grid_moved);

        let enrolment = &mut *agent.enrolment;
        if let Some((scene, number)) = place
            && self.grids.scenes[scene].set_traits(number, traits, &agent.settings.profile).is_err()
        {
            enrolment.leave(self.grids);
            return Err(over.unwrap_or(invalid(InvalidValue::Kind)));
        }
        let space = place
            .map(|(scene, _)| (self.grids.spaces[scene], self.grids.scenes[scene].map.shape()));
        let order = match (over, &agent.request) {
            (Some(status), _) => Err(status),
            (None, None) => Ok(None),
            (None, Some(request)) => {
                self.order(agent.entity, request, traits, space, &mut enrolment.goal).map(Some)
            }
        };
        if let Some((scene, number)) = place {
            let (scene, order) = (&mut self.grids.scenes[scene], order.ok().flatten());
            enrolment.is_turn_based = agent.turns.is_some();
            scene.set_turns(
                number,
                agent
                    .turns
                    .as_ref()
                    .filter(|_| traits.neighbours.is_some())
                    .map(|turns| turns.steps),
            );
            let is_newly_ordered = !enrolment.is_ordered;
            match (std::mem::replace(&mut enrolment.is_ordered, order.is_some()), order) {
                (true, Some(order)) if !is_new_order => scene.update_order(number, order),
                (false, None) if !is_new_order => {}
                _ => scene.give_order(number, order),
            }
            if is_newly_ordered
                && enrolment.has_arrived
                && order.is_some_and(|order| order.goal == Goal::Place)
            {
                scene.walker(number).remember_arrival();
            }
        }
        order.map(|_| ())
    }

    /// Keeps the agent in the scene of the grid that it stands on, at the place where it stands.
    fn enrol(
        &mut self,
        agent: &mut AgentItem,
        feet: Vec2,
        traits: Traits,
        has_grid_moved: bool,
    ) -> Option<(SceneId, usize)> {
        let (enrolment, grids) = (&mut *agent.enrolment, &mut *self.grids);
        let translation = agent.transform.translation.xy();
        let has_moved =
            translation != enrolment.translation || feet != enrolment.feet || has_grid_moved;
        (enrolment.translation, enrolment.feet) = (translation, feet);
        enrolment.has_parent = agent.parent.is_some();
        if has_grid_moved {
            enrolment.route_shown = None;
        }
        let current = enrolment.place.filter(|&(scene, _)| grids.scenes.contains_key(scene));
        let is_same_choice = std::mem::replace(&mut enrolment.given_grid, agent.grid.copied())
            == agent.grid.copied();
        if current.is_some() && is_same_choice && !has_moved {
            return current;
        }
        let is_on = |&(scene, _): &(SceneId, usize)| {
            let map = &grids.scenes[scene].map;
            map.bounds().contains(map.shape().tile_at(grids.spaces[scene].tile_point(feet)))
        };
        let grid = match agent.grid {
            Some(&OnGrid(tilemap)) => grids.of(tilemap),
            None => current.filter(is_on).map(|(scene, _)| scene).or_else(|| grids.nearest(feet)),
        };
        if grid != enrolment.place.map(|(scene, _)| scene) {
            enrolment.leave(grids);
        }
        let (grid, scene) = (grid?, &mut grids.scenes[grid?]);
        let position = in_tiles(&grids.spaces[grid], feet);
        match enrolment.place {
            None => {
                enrolment.place =
                    Some((grid, scene.admit(agent.entity.to_bits(), position, traits)))
            }
            Some((_, number))
                if scene.walker(number).position.distance(position) > ROUNDING
                    || traits.is_driven =>
            {
                scene.place(number, position);
            }
            Some(_) => {}
        }
        enrolment.place
    }

    fn order(
        &mut self,
        agent: Entity,
        request: &PathRequest,
        traits: Traits,
        space: Option<(GridSpace, Shape)>,
        goal_in_world: &mut Vec2,
    ) -> Result<Order, PathStatus> {
        let mut stopping_distance = request.stopping_distance;
        InvalidValue::StoppingDistance
            .check(stopping_distance.is_finite() && stopping_distance >= 0.0)
            .map_err(invalid)?;
        let mut goal = Goal::Place;
        *goal_in_world = match request.destination {
            Destination::Point(point) => point,
            Destination::Tile(_) => Vec2::ZERO,
            Destination::Entity(entity) => {
                InvalidValue::Goal.check(entity != agent).map_err(invalid)?;
                let target = self.target(entity)?;
                goal = Goal::Target(entity.index_u32());
                let shape = space.map_or(Shape::Square, |(_, shape)| shape);
                stopping_distance =
                    stopping_distance.max(traits.catching_distance(target.radius, shape));
                target.feet
            }
        };
        InvalidValue::Goal.check(goal_in_world.is_finite()).map_err(invalid)?;
        let (space, shape) = space.ok_or(PathStatus::Waiting(WaitReason::NoMap))?;
        let point = match request.destination {
            Destination::Tile(tile) => shape.centre(space.layout.cell(tile)),
            _ => in_tiles(&space, *goal_in_world),
        };
        Ok(Order {
            goal,
            point,
            stopping_distance,
            fails_if_unreachable: request.fails_if_unreachable,
        })
    }

    #[inline]
    fn target(&mut self, entity: Entity) -> Result<Target, PathStatus> {
        match self.last_target {
            Some((known, target)) if known == entity => target,
            _ => {
                let target = self.find_target(entity);
                self.last_target.insert((entity, target)).1
            }
        }
    }

    fn find_target(&mut self, entity: Entity) -> Result<Target, PathStatus> {
        let target =
            self.targets.get(entity).map_err(|_| PathStatus::Failed(FailReason::TargetGone))?;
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

fn invalid(field: InvalidValue) -> PathStatus {
    PathStatus::Failed(field.into())
}

fn in_tiles(space: &GridSpace, point: Vec2) -> Vec2 {
    // A sum of products that overflowed may be NaN.
    space
        .tile_point(point)
        .map(|value| if value.is_nan() { FARTHEST } else { value.clamp(-FARTHEST, FARTHEST) })
}
