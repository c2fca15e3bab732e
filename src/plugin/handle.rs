use bevy::{
    ecs::{
        change_detection::{CheckChangeTicks, Tick},
        entity_disabling::{DefaultQueryFilters, Disabled},
        world::DeferredWorld,
    },
    prelude::*,
};

use super::{
    AgentRoute, AgentVelocity, CrossingLink, InvalidValue, PathAgent, PathRequest, PathStatus,
    cadence::{Beat, Cadence},
};
use crate::{
    agent::{AgentId, WorldId},
    source::{Grids, OnGrid, Unloaded},
    world::{NavWorlds, ParkedAgent},
};

/// Ties an entity to its agent, and remembers what was last read from the entity.
#[derive(Component, Debug, Default)]
#[require(LastRequest)]
pub(super) struct AgentHandle {
    pub(super) place: Option<(WorldId, AgentId)>,
    /// The agent itself, while it is in no world.
    pub(super) parked: Option<Box<ParkedAgent>>,
    /// The entity's own translation, as it was last read or written.
    pub(super) translation: Vec2,
    /// The entity's feet in world space, and the agent's position on its map, likewise.
    pub(super) feet: Vec2,
    pub(super) position: Vec2,
    /// Where the goal last was in world space, and on which grid if it names one.
    pub(super) goal: (Option<Vec2>, Option<Entity>),
    /// Which of the request's goals that was.
    pub(super) goal_number: usize,
    /// The grid that goals are looked for from, once the agent has taken stairs for them.
    pub(super) set_out_from: Option<Entity>,
    /// The [`Grids::layout`] that the positions were converted by.
    pub(super) layout: u32,
    /// The version of the route that [`AgentRoute`] shows.
    pub(super) route_shown: Option<u32>,
    /// When the request was last read.
    pub(super) request: Option<SeenRequest>,
    /// Whether that request has only goals that can't move.
    pub(super) is_goal_fixed: bool,
    pub(super) given_grid: Option<OnGrid>,
    /// The tilemap that was taken from under the agent, while it waits there for another.
    pub(super) stranded_on: Option<Box<Unloaded>>,
    pub(super) has_parent: bool,
    pub(super) is_turn_based: bool,
    /// Whether the agent has been given the request, even if that is suspended.
    pub(super) is_ordered: bool,
    /// A status that stands in for the agent's own, while the agent is idle or parked.
    pub(super) halted: Option<PathStatus>,
    /// The fault that was last logged, so that it is logged once.
    pub(super) invalid: Option<InvalidValue>,
}

/// The request as it was last read. Few frames need this, so it lies apart from the [`AgentHandle`].
#[derive(Component, Debug, Default)]
pub(super) struct LastRequest(Option<PathRequest>);

#[derive(Debug)]
pub(super) struct SeenRequest {
    /// Change detection alone would miss a request that is inserted while the agent is disabled.
    changed: Tick,
    /// When that change was first seen.
    beat: Beat,
}

impl AgentHandle {
    /// Returns whether the order is new. An order that the game gives in every frame is not.
    pub(super) fn read_request(
        &mut self,
        request: Option<&Ref<PathRequest>>,
        last: &mut LastRequest,
        (cadence, now): (&Cadence, Tick),
    ) -> bool {
        let Some(request) = request else { return self.request.take().is_some() };
        if self.request.as_ref().is_some_and(|seen| {
            seen.changed == request.last_changed() || self.place.is_some() && !request.is_changed()
        }) {
            return false;
        }
        let seen = self
            .request
            .replace(SeenRequest { changed: request.last_changed(), beat: cadence.beat() });
        let last = last.0.replace(PathRequest::clone(request));
        let is_repeat = seen
            .is_some_and(|seen| cadence.follows(seen.beat, request.last_changed(), now))
            && last.as_ref() == Some(&**request);
        self.is_goal_fixed = request.destination.is_fixed();
        !is_repeat || matches!(self.halted, Some(PathStatus::Failed(_)))
    }

    /// Whether the request that was last read is the one that changed at this tick.
    pub(super) fn has_read(&self, changed: Tick) -> bool {
        self.request.as_ref().is_some_and(|seen| seen.changed == changed)
    }

    /// Forgets how far the agent had got with its request.
    pub(super) fn forget_order(&mut self) {
        (self.halted, self.set_out_from, self.goal, self.goal_number, self.is_ordered) = default();
    }

    /// The grid that the agent is given, or stands on, or is nearest to. A stranded agent has none.
    pub(super) fn choose_grid(&mut self, grids: &Grids, has_been_moved: bool) -> Option<WorldId> {
        let is_under = |&world_id: &WorldId| grids.covers(world_id, self.feet);
        let current = self.place.map(|(world_id, _)| world_id);
        let grid = match self.given_grid {
            Some(OnGrid(grid)) => grids.of(grid),
            None => current.filter(is_under).or_else(|| grids.nearest(self.feet)),
        };
        if grid.as_ref().is_some_and(is_under) {
            self.stranded_on = None;
        } else if current.is_some() {
            self.stranded_on = grids.unloaded_at(self.feet).map(Box::new);
        } else if has_been_moved {
            self.stranded_on.take_if(|area| !area.contains(self.feet));
        }
        grid.filter(|_| self.stranded_on.is_none())
    }

    pub(super) fn park(&mut self, worlds: &mut NavWorlds, is_on_link: bool) {
        if let Some(place) = self.place.take() {
            self.parked = worlds.dismiss(place, is_on_link).map(Box::new);
        }
        self.route_shown = None;
    }
}

pub(super) fn add_observers(app: &mut App) {
    app.add_observer(
        withdraw::<
            Remove,
            (PathAgent, Transform, AgentHandle, PathStatus, AgentRoute, AgentVelocity),
        >,
    )
    .add_observer(restore_outputs)
    .add_observer(withdraw::<Add, (Disabled, CrossingLink)>)
    .add_observer(clamp_ticks);
}

/// Gives an agent back the components that the plugin writes, if the game has removed any.
fn restore_outputs(
    removed: On<Remove, (PathStatus, AgentRoute, AgentVelocity)>,
    mut commands: Commands,
) {
    commands.entity(removed.entity).queue_silenced(|mut agent: EntityWorldMut| {
        if agent.contains::<PathAgent>() {
            agent.insert_if_new(<(PathStatus, AgentRoute, AgentVelocity)>::default());
        }
    });
}

/// Treats the disabling components that the game has registered as it does `Disabled`.
pub(super) fn heed_disabling_components(world: &mut World) {
    let known = world.register_component::<Disabled>();
    let others: Vec<_> =
        world.resource::<DefaultQueryFilters>().disabling_ids().filter(|&id| id != known).collect();
    for id in others {
        world.spawn(Observer::new(withdraw::<Add, ()>).with_component(id));
    }
}

/// This takes the whole `World`, since no query sees past every disabling component.
fn withdraw<E: EntityEvent, B: Bundle>(event: On<E, B>, mut world: DeferredWorld) {
    let entity = event.event_target();
    let Some(mut handle) =
        world.get_mut::<AgentHandle>(entity).map(|mut it| std::mem::take(&mut *it))
    else {
        return;
    };
    let is_on_link = world.entity(entity).contains::<CrossingLink>();
    handle.park(&mut world.resource_mut(), is_on_link);
    let mut agent = world.entity_mut(entity);
    let usual = if is_on_link { PathStatus::CrossingLink } else { PathStatus::Idle };
    if let Ok((mut route, mut velocity, mut status)) =
        agent.get_components_mut::<(&mut AgentRoute, &mut AgentVelocity, &mut PathStatus)>()
    {
        route.clear();
        (velocity.0, *status) = (Vec2::ZERO, handle.halted.unwrap_or(usual));
    }
    if let Some(mut kept) = agent.get_mut::<AgentHandle>() {
        *kept = handle;
    }
}

/// Bevy moves up the ticks of components that are hours old, and their copies must follow.
fn clamp_ticks(
    check: On<CheckChangeTicks>,
    mut enrolments: Query<&mut AgentHandle, Allow<Disabled>>,
) {
    for mut handle in &mut enrolments {
        if let Some(seen) = &mut handle.bypass_change_detection().request {
            seen.changed.check_tick(*check);
        }
    }
}
