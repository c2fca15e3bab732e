//! Tells the worlds what the game has changed: settings, positions, orders and targets.

use bevy::{
    ecs::{change_detection::Tick, query::QueryData, system::SystemChangeTick},
    prelude::*,
};

use super::{
    goals::{Goals, Requester, Targets, invalid},
    orders::{Reread, pass_on},
    places::Places,
    shared_stops::SharedStops,
};
use crate::{
    agent::AgentParams,
    plugin::{
        AgentRoute, AgentVelocity, CrossingLink, FailReason, InvalidValue, Movement, PathAgent,
        PathBudget, PathGoal, PathRequest, PathStatus, TurnBased, WaitReason,
        cadence::Cadence,
        events::{Notice, Outbox},
        handle::{AgentHandle, LastRequest},
        saved_request::Destination,
    },
    source::{GridFinder, Grids, OnGrid, WorldTransforms},
    world::{NavWorlds, ParkedAgent},
};

/// A difference of fewer tiles than this is rounding, from moving along with a parent.
const ROUNDING: f32 = 1e-3;
/// Once in this many readings, a behavior with several stops looks where they all are, and an agent that
/// is in no hurry where its target is.
const READINGS_PER_ROUND: u32 = 16;

#[derive(QueryData)]
#[query_data(mutable)]
pub(in crate::plugin) struct AgentData {
    entity: Entity,
    settings: Ref<'static, PathAgent>,
    request: Option<Ref<'static, PathRequest>>,
    grid: Option<&'static OnGrid>,
    turns: Option<&'static mut TurnBased>,
    transform: &'static Transform,
    parent: Option<&'static ChildOf>,
    is_crossing: Has<CrossingLink>,
    handle: &'static mut AgentHandle,
    last_request: &'static mut LastRequest,
}

impl AgentDataItem<'_, '_> {
    #[inline]
    fn given_grid(&self, finder: &GridFinder) -> Option<OnGrid> {
        self.parent.map_or(self.grid.copied(), |_| finder.given(self.entity, self.grid))
    }

    /// Whether the agent is new, and can be taken in a frame later. A tile-locked agent must hold its tile.
    fn is_patient_newcomer(&self) -> bool {
        self.handle.place.is_none()
            && self.handle.request.is_none()
            && self.request.as_ref().is_some_and(|request| request.priority <= 0)
            && self.settings.movement == Movement::Free
            && !self.is_crossing
    }
}

struct Reader<'a, 'w, 's> {
    grids: &'a Grids,
    worlds: &'a mut NavWorlds,
    places: Places<'a, 'w, 's>,
    goals: Goals<'a, 'w, 's>,
    finder: &'a GridFinder<'w, 's>,
    reading: u32,
    cadence: (&'a Cadence, Tick),
}

pub(in crate::plugin) fn read_agents(
    mut agents: Query<AgentData>,
    mut outputs: Query<(&mut PathStatus, &mut AgentRoute, &mut AgentVelocity)>,
    (targets, transforms, finder): (Targets, WorldTransforms, GridFinder),
    (mut grids, mut worlds): (ResMut<Grids>, ResMut<NavWorlds>),
    mut outbox: ResMut<Outbox>,
    (budget, mut cadence, ticks): (Option<Res<PathBudget>>, ResMut<Cadence>, SystemChangeTick),
    (mut readings, mut shared_stops): (Local<u32>, Local<SharedStops>),
) {
    let mut admissions = 0..budget.as_deref().unwrap_or(&default()).newcomers_per_frame();
    cadence.begin_reading();
    shared_stops.prune(grids.layout);
    *readings = readings.wrapping_add(1);
    let mut reader = Reader {
        grids: &grids,
        worlds: &mut worlds,
        places: Places::new(&transforms),
        goals: Goals::new(&targets, &transforms, &mut shared_stops),
        cadence: (&cadence, ticks.this_run()),
        finder: &finder,
        reading: *readings,
    };
    for mut agent in &mut agents {
        if reader.is_unchanged(&agent) {
            continue;
        }
        if agent.is_patient_newcomer() && admissions.next().is_none() {
            if let Ok((mut status, ..)) = outputs.get_mut(agent.entity) {
                status.set_if_neq(PathStatus::Waiting(WaitReason::Planning));
            }
            continue;
        }
        let feet = reader.feet(&agent);
        let halted = reader.read(&mut agent, feet).err();
        let handle = &mut *agent.handle;
        if let Some(PathStatus::Failed(reason)) = halted
            && handle.halted != halted
        {
            outbox
                .0
                .extend(handle.request.is_some().then_some((agent.entity, Notice::Failed(reason))));
        }
        let invalid = if let Some(PathStatus::Failed(FailReason::Invalid(field))) = halted {
            Some(field)
        } else {
            None
        };
        if let Some(field) = invalid.filter(|_| invalid != handle.invalid) {
            error!("{} can't path: {field}", agent.entity);
        }
        if let Some((world_id, number)) = handle.place.filter(|_| handle.halted != halted) {
            // Only agents that are awake have their status written.
            reader.worlds[world_id].wake(number);
        }
        let is_free = agent.settings.movement == Movement::Free;
        if let Some(turns) = agent.turns.as_mut().filter(|turns| {
            !turns.is_done() && (is_free || handle.place.is_none() && !agent.is_crossing)
        }) {
            // The game may be waiting for the agent to finish its turn.
            turns.steps = 0;
            if is_free {
                warn_once!(
                    "{} is `TurnBased`, which does nothing unless its `movement` is `TileLocked`",
                    agent.entity
                );
            }
        }
        (handle.halted, handle.invalid) = (halted, invalid);
        if handle.place.is_none()
            && let Ok((mut status, mut route, mut velocity)) = outputs.get_mut(agent.entity)
        {
            velocity.set_if_neq(AgentVelocity::default());
            if status.set_if_neq(halted.unwrap_or_default()) {
                route.clear();
            }
        }
    }
    grids.note_agents_placed();
}

impl Reader<'_, '_, '_> {
    #[inline]
    fn feet(&mut self, agent: &AgentDataItem) -> Vec2 {
        self.places.locate(agent.transform, agent.parent) + agent.settings.feet_offset
    }

    /// The path that nearly every agent takes in nearly every frame. It reads as little as possible.
    #[inline]
    fn is_unchanged(&mut self, agent: &AgentDataItem) -> bool {
        let handle = &*agent.handle;
        let has_moved = if agent.parent.is_some() || handle.has_parent {
            self.feet(agent) != handle.feet
        } else {
            agent.transform.translation.xy() != handle.translation
        };
        let is_same_order = match &agent.request {
            None => handle.request.is_none(),
            Some(request) if request.is_changed() => false,
            Some(_) if handle.is_goal_fixed => true,
            Some(_) if matches!(handle.halted, Some(PathStatus::Failed(_))) => true,
            Some(request) => match &request.destination {
                &Destination::One(goal) => self.is_where_it_was(goal, agent),
                Destination::Errand(goals, _) => {
                    goals
                        .get(handle.goal_number)
                        .is_some_and(|&goal| self.is_where_it_was(goal, agent))
                        && !(goals.len() > 1 && self.is_round_due(handle))
                }
            },
        };
        is_same_order
            && !has_moved
            && !agent.settings.is_changed()
            && !agent.turns.as_ref().map_or(handle.is_turn_based, Mut::is_changed)
            && handle.given_grid == agent.given_grid(self.finder)
            && handle.layout == self.grids.layout
            && (handle.place.is_some() || handle.invalid == Some(InvalidValue::Kind))
    }

    #[inline]
    fn is_where_it_was(&mut self, goal: PathGoal, agent: &AgentDataItem) -> bool {
        let (PathGoal::Entity(target), handle) = (goal, &*agent.handle) else { return true };
        let ((Some(seen), grid), Ok(target)) = (handle.goal, self.goals.target(target)) else {
            return false;
        };
        handle.halted.is_none()
            && target.grid == grid
            && (target.feet == seen || self.can_wait(agent, target.feet - seen))
    }

    /// Whether the agent need not be told yet that its goal has moved by `motion`.
    fn can_wait(&self, agent: &AgentDataItem, motion: Vec2) -> bool {
        let Some((id, number)) = agent.handle.place else { return false };
        let Some(world) = self.worlds.get(id).filter(|_| motion.is_finite()) else {
            return false;
        };
        let tiles = self.grids.spaces[id].to_tiles.transform_vector2(motion);
        match world.agents().summary(number) {
            _ if world.is_asleep_in_queue(number) => !self.is_round_due(&agent.handle),
            // Telling a settled agent would only wake it.
            Some(summary) if summary.leeway > 0.0 && tiles.length() < summary.leeway => {
                summary.status == PathStatus::Arrived || !self.is_round_due(&agent.handle)
            }
            _ => false,
        }
    }

    fn is_round_due(&self, handle: &AgentHandle) -> bool {
        // Not by its entity, whose number differs between the players of a lockstep game.
        let number = handle.place.map_or(0, |(_, number)| number as u32);
        self.reading.wrapping_add(number).is_multiple_of(READINGS_PER_ROUND)
    }

    /// The error is a status that stands in for the agent's own.
    fn read(&mut self, agent: &mut AgentDataItem, feet: Vec2) -> Result<(), PathStatus> {
        let handle = &mut *agent.handle;
        if let Some((world, id)) = handle.place {
            self.worlds.get(world).inspect(|world| world.expect_changes_after(id));
        }
        let last = agent.last_request.bypass_change_detection();
        if handle.read_request(agent.request.as_ref(), last, self.cadence)
            || agent.request.is_none()
        {
            handle.forget_order();
        }
        let failure = handle.halted.filter(|status| matches!(status, PathStatus::Failed(_)));
        let has_grid_moved = handle.layout != self.grids.layout;
        let old_place = handle.place;

        let params = agent
            .settings
            .params()
            .and_then(|params| InvalidValue::Position.check(feet.is_finite()).map(|()| params));
        if params.is_ok() && agent.is_crossing {
            return Err(failure.unwrap_or(PathStatus::CrossingLink));
        }
        let placed = params.and_then(|params| self.place(agent, feet, params).map(|()| params));
        let handle = &mut *agent.handle;
        let params = placed.map_err(|field| {
            handle.park(self.worlds, false);
            failure.unwrap_or(invalid(field))
        })?;
        if let Some((world, id)) = handle.place {
            handle.is_turn_based = agent.turns.is_some();
            let turns = agent.turns.as_ref().filter(|_| params.neighbours.is_some());
            self.worlds[world].set_turns(id, turns.map(|turns| turns.steps));
        }

        let result = match (failure, &agent.request) {
            (Some(status), _) => Err(status),
            (None, None) => Ok(false),
            (None, Some(request)) => {
                let reread = if handle.place != old_place {
                    Reread::Everything
                } else if has_grid_moved
                    || handle.halted.is_some()
                    || !handle.is_goal_fixed && self.is_round_due(handle)
                {
                    Reread::AllStops
                } else {
                    Reread::CurrentStop
                };
                let grid = handle.place.map(|(world, _)| (self.grids, world));
                let requester = Requester {
                    entity: agent.entity,
                    request,
                    params,
                    grid,
                    set_out_from: handle.set_out_from,
                };
                pass_on(requester, handle, reread, &mut self.goals, self.worlds).map(|()| true)
            }
        };
        handle.is_ordered = result == Ok(true)
            || handle.is_ordered && matches!(result, Err(PathStatus::Waiting(_)));
        if let Some((world, id)) = handle.place.filter(|_| result != Ok(true)) {
            self.worlds[world].stop(id, handle.is_ordered);
        }
        result.map(|_| ())
    }

    /// Keeps the agent in the world of the grid that it stands on, at the place where it stands.
    fn place(
        &mut self,
        agent: &mut AgentDataItem,
        feet: Vec2,
        params: AgentParams,
    ) -> Result<(), InvalidValue> {
        let (given_grid, translation) =
            (agent.given_grid(self.finder), agent.transform.translation.xy());
        let handle = &mut *agent.handle;
        let has_grid_moved =
            std::mem::replace(&mut handle.layout, self.grids.layout) != self.grids.layout;
        let has_been_moved = std::mem::replace(&mut handle.translation, translation) != translation;
        let has_moved =
            (std::mem::replace(&mut handle.feet, feet) != feet) | has_been_moved | has_grid_moved;
        let is_same_choice = std::mem::replace(&mut handle.given_grid, given_grid) == given_grid;
        handle.has_parent = agent.parent.is_some();
        handle.route_shown.take_if(|_| has_grid_moved);

        let current = handle.place.map(|(world, _)| world);
        let grid = current
            .filter(|_| is_same_choice && !has_moved)
            .or_else(|| handle.choose_grid(self.grids, has_been_moved));
        if grid != current {
            handle.park(self.worlds, false);
        }
        let Some(grid) = grid else { return Ok(()) };
        let (world, position) =
            (&mut self.worlds[grid], self.grids.spaces[grid].finite_tile_point(feet));
        let class = world.class_for(&params, &agent.settings.profile).ok_or(InvalidValue::Kind)?;
        if let Some((_, id)) = handle.place {
            if has_moved
                && (world.agents()[id].motion.position.distance(position) > ROUNDING
                    || params.is_driven)
            {
                world.place(id, position);
            }
            world.set_params(id, params, class);
        } else {
            let parked = handle
                .parked
                .take()
                .map_or_else(|| ParkedAgent::new(agent.entity.to_bits()), |parked| *parked);
            handle.place = Some((grid, world.admit(parked, position, params, class)));
        }
        if let Some((_, id)) = handle.place.filter(|_| has_moved || current != Some(grid)) {
            handle.position = world.agents()[id].motion.position;
        }
        Ok(())
    }
}
