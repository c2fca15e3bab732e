//! Tells the worlds what the game has changed: settings, positions, orders and targets.

use bevy::{
    ecs::{change_detection::Tick, query::QueryData, system::SystemChangeTick},
    prelude::*,
};

use super::{
    goals::{Goals, Targets, invalid},
    orders::pass_on,
    places::Places,
    shared_stops::SharedStops,
};
use crate::{
    agent::{Activity, Traits, WorldId},
    plugin::{
        AgentRoute, AgentVelocity, CrossingLink, FailReason, InvalidValue, Movement, PathAgent,
        PathBudget, PathGoal, PathRequest, PathStatus, TurnBased, WaitReason,
        cadence::Cadence,
        enrolment::{Enrolment, LastRequest},
        events::{Notice, Outbox},
        request::Destination,
    },
    source::{GridFinder, Grids, OnGrid, WorldTransforms},
};

/// A difference of fewer tiles than this is rounding, from moving along with a parent.
const ROUNDING: f32 = 1e-3;
/// Once in this many readings, an errand with several stops looks where they all are, and an agent that
/// is in no hurry where its target is.
const READINGS_PER_ROUND: u32 = 16;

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
    is_crossing: Has<CrossingLink>,
    enrolment: &'static mut Enrolment,
    last_request: &'static mut LastRequest,
}

impl AgentItem<'_, '_> {
    #[inline]
    fn given_grid(&self, finder: &GridFinder) -> Option<OnGrid> {
        self.parent.map_or(self.grid.copied(), |_| finder.given(self.entity, self.grid))
    }

    /// Whether it is new, and can be taken in a frame later. One that is tile-locked must hold its tile.
    fn is_patient_newcomer(&self) -> bool {
        self.enrolment.place.is_none()
            && self.enrolment.request.is_none()
            && self.request.as_ref().is_some_and(|request| request.priority <= 0)
            && self.settings.movement == Movement::Free
            && !self.is_crossing
    }
}

struct Reader<'a, 'w, 's> {
    grids: &'a mut Grids,
    places: Places<'a, 'w, 's>,
    goals: Goals<'a, 'w, 's>,
    finder: &'a GridFinder<'w, 's>,
    reading: u32,
    cadence: (&'a Cadence, Tick),
}

pub(in crate::plugin) fn read_agents(
    mut agents: Query<Agent>,
    mut outputs: Query<(&mut PathStatus, &mut AgentRoute, &mut AgentVelocity)>,
    (targets, transforms, finder): (Targets, WorldTransforms, GridFinder),
    mut grids: ResMut<Grids>,
    mut outbox: ResMut<Outbox>,
    (budget, mut cadence, ticks): (Option<Res<PathBudget>>, ResMut<Cadence>, SystemChangeTick),
    (mut readings, mut shared_stops): (Local<u32>, Local<SharedStops>),
) {
    let mut admissions = 0..budget.as_deref().unwrap_or(&default()).newcomers_per_frame();
    cadence.begin_reading();
    shared_stops.prune(grids.layout);
    *readings = readings.wrapping_add(1);
    let mut reader = Reader {
        grids: &mut grids,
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
            reader.grids.worlds[scene].wake(number);
        }
        let is_free = agent.settings.movement == Movement::Free;
        if let Some(turns) = agent.turns.as_mut().filter(|turns| {
            !turns.is_done() && (is_free || enrolment.place.is_none() && !agent.is_crossing)
        }) {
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
    grids.note_agents_placed();
}

impl Reader<'_, '_, '_> {
    #[inline]
    fn feet(&mut self, agent: &AgentItem) -> Vec2 {
        self.places.locate(agent.transform, agent.parent) + agent.settings.feet_offset
    }

    /// The path that nearly every agent takes in nearly every frame. It reads as little as it can.
    #[inline]
    fn is_unchanged(&mut self, agent: &AgentItem) -> bool {
        let enrolment = &*agent.enrolment;
        let has_moved = if agent.parent.is_some() || enrolment.has_parent {
            self.feet(agent) != enrolment.feet
        } else {
            agent.transform.translation.xy() != enrolment.translation
        };
        let is_same_order = match &agent.request {
            None => enrolment.request.is_none(),
            Some(request) if request.is_changed() => false,
            Some(_) if enrolment.is_goal_fixed => true,
            Some(_) if matches!(enrolment.halted, Some(PathStatus::Failed(_))) => true,
            Some(request) => match &request.destination {
                &Destination::One(goal) => self.is_where_it_was(goal, agent),
                Destination::Errand(goals, _) => {
                    goals
                        .get(enrolment.goal_number)
                        .is_some_and(|&goal| self.is_where_it_was(goal, agent))
                        && !(goals.len() > 1 && self.is_round_due(enrolment))
                }
            },
        };
        is_same_order
            && !has_moved
            && !agent.settings.is_changed()
            && !agent.turns.as_ref().map_or(enrolment.is_turn_based, Mut::is_changed)
            && enrolment.given_grid == agent.given_grid(self.finder)
            && enrolment.layout == self.grids.layout
            && (enrolment.place.is_some() || enrolment.invalid == Some(InvalidValue::Kind))
    }

    #[inline]
    fn is_where_it_was(&mut self, goal: PathGoal, agent: &AgentItem) -> bool {
        let (PathGoal::Entity(target), enrolment) = (goal, &*agent.enrolment) else { return true };
        let ((Some(seen), grid), Ok(target)) = (enrolment.goal, self.goals.target(target)) else {
            return false;
        };
        enrolment.is_ordered
            && target.grid == grid
            && (target.feet == seen || self.can_wait(agent, target.feet - seen))
    }

    /// Whether the agent need not be told yet that its goal has moved by `motion`.
    fn can_wait(&self, agent: &AgentItem, motion: Vec2) -> bool {
        let Some((id, number)) = agent.enrolment.place else { return false };
        let Some(scene) = self.grids.worlds.get(id).filter(|_| motion.is_finite()) else {
            return false;
        };
        let tiles = self.grids.spaces[id].to_tiles.transform_vector2(motion);
        match scene.summary(number) {
            _ if scene.is_asleep_in_line(number) => !self.is_round_due(&agent.enrolment),
            // Telling one that is at ease would only wake it.
            Some(summary) if summary.leeway > 0.0 && tiles.length() < summary.leeway => {
                summary.activity == Activity::Arrived || !self.is_round_due(&agent.enrolment)
            }
            _ => false,
        }
    }

    fn is_round_due(&self, enrolment: &Enrolment) -> bool {
        // Not by its entity, whose number differs between the players of a lockstep game.
        let number = enrolment.place.map_or(0, |(_, number)| number as u32);
        self.reading.wrapping_add(number).is_multiple_of(READINGS_PER_ROUND)
    }

    /// The error is a status that stands in for the agent's own.
    fn read(&mut self, agent: &mut AgentItem, feet: Vec2) -> Result<(), PathStatus> {
        let enrolment = &mut *agent.enrolment;
        if let Some((id, number)) = enrolment.place {
            self.grids.worlds.get(id).inspect(|scene| scene.expect_changes_after(number));
        }
        let last = agent.last_request.bypass_change_detection();
        let is_new_order = enrolment.read_request(agent.request.as_ref(), last, self.cadence);
        if is_new_order || agent.request.is_none() {
            enrolment.forget_order();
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
        if agent.is_crossing {
            return Err(over.unwrap_or(PathStatus::CrossingLink));
        }
        let has_grid_moved =
            std::mem::replace(&mut enrolment.layout, self.grids.layout) != self.grids.layout;
        let place = self.enrol(agent, feet, traits, has_grid_moved);

        let enrolment = &mut *agent.enrolment;
        if let Some((scene, number)) = place
            && self.grids.worlds[scene].set_traits(number, traits, &agent.settings.profile).is_err()
        {
            enrolment.leave(self.grids);
            return Err(over.unwrap_or(invalid(InvalidValue::Kind)));
        }
        if let Some((scene, number)) = place {
            enrolment.is_turn_based = agent.turns.is_some();
            let turns = agent.turns.as_ref().filter(|_| traits.neighbours.is_some());
            self.grids.worlds[scene].set_turns(number, turns.map(|turns| turns.steps));
        }
        let result = match (over, &agent.request) {
            (Some(status), _) => Err(status),
            (None, None) => Ok(false),
            (None, Some(request)) => {
                let reads_all =
                    has_grid_moved || !enrolment.is_goal_fixed && self.is_round_due(enrolment);
                pass_on(
                    agent.entity,
                    request,
                    traits,
                    enrolment,
                    reads_all,
                    &mut self.goals,
                    self.grids,
                )
                .map(|()| true)
            }
        };
        let was_ordered = std::mem::replace(&mut enrolment.is_ordered, result == Ok(true));
        if let Some((scene, number)) =
            place.filter(|_| result != Ok(true) && (was_ordered || is_new_order))
        {
            self.grids.worlds[scene].give_order(number, None);
        }
        result.map(|_| ())
    }

    /// Keeps the agent in the scene of the grid that it stands on, at the place where it stands.
    fn enrol(
        &mut self,
        agent: &mut AgentItem,
        feet: Vec2,
        traits: Traits,
        has_grid_moved: bool,
    ) -> Option<(WorldId, usize)> {
        let given_grid = agent.given_grid(self.finder);
        let (enrolment, grids) = (&mut *agent.enrolment, &mut *self.grids);
        let translation = agent.transform.translation.xy();
        let has_been_moved = translation != enrolment.translation;
        let has_moved = has_been_moved || feet != enrolment.feet || has_grid_moved;
        (enrolment.translation, enrolment.feet) = (translation, feet);
        enrolment.has_parent = agent.parent.is_some();
        if has_grid_moved {
            enrolment.route_shown = None;
        }
        let current = enrolment.place.filter(|&(scene, _)| grids.worlds.contains_key(scene));
        let is_same_choice = std::mem::replace(&mut enrolment.given_grid, given_grid) == given_grid;
        if current.is_some() && is_same_choice && !has_moved {
            return current;
        }
        let grid = enrolment.choose_grid(grids, has_been_moved);
        if grid != enrolment.place.map(|(scene, _)| scene) {
            enrolment.leave(grids);
        }
        let (grid, scene) = (grid?, &mut grids.worlds[grid?]);
        let position = grids.spaces[grid].finite_tile_point(feet);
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
        enrolment.position = scene.walker(enrolment.place?.1).position;
        enrolment.place
    }
}
