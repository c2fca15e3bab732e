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
    agent::{Errand, HoldUp, WorldId},
    source::{Grids, OnGrid, Unloaded},
};

/// Ties an entity to its agent in a scene, and remembers what that agent was last told.
#[derive(Component, Debug, Default)]
#[require(LastRequest)]
pub(super) struct Enrolment {
    pub(super) place: Option<(WorldId, usize)>,
    /// The entity's own translation, as it was last read or written.
    pub(super) translation: Vec2,
    /// Its feet in the world, and its agent's position in the scene, likewise.
    pub(super) feet: Vec2,
    pub(super) position: Vec2,
    /// Where its goal last was: in the world, and on which grid if it names one.
    pub(super) goal: (Option<Vec2>, Option<Entity>),
    /// Which of the request's goals that was.
    pub(super) goal_number: usize,
    /// Its errand, while it is in no scene.
    pub(super) errand: Option<Box<Errand>>,
    /// Likewise how it was getting on, while it crosses a link.
    pub(super) hold_up: Option<Box<HoldUp>>,
    /// The grid that its goals are looked for from, once it has taken stairs for them.
    pub(super) set_out_from: Option<Entity>,
    /// The [`Grids::layout`] that those were converted by.
    pub(super) layout: u32,
    /// The edition of the route that [`AgentRoute`] shows.
    pub(super) route_shown: Option<u32>,
    /// When its request was last read.
    pub(super) request: Option<SeenRequest>,
    /// That was for places, which can't move.
    pub(super) is_goal_fixed: bool,
    pub(super) given_grid: Option<OnGrid>,
    /// The tilemap that was taken from under it, while it waits there for another.
    pub(super) stranded_on: Option<Box<Unloaded>>,
    pub(super) has_parent: bool,
    pub(super) is_turn_based: bool,
    /// Whether the agent in the scene has the request as its order.
    pub(super) is_ordered: bool,
    pub(super) has_arrived: bool,
    /// A status that stands in for the agent's own, which is then idle.
    pub(super) halted: Option<PathStatus>,
    /// What was last logged, so that it is logged once.
    pub(super) invalid: Option<InvalidValue>,
}

/// The request as it was last read. Few frames need it, so it lies apart from what all of them read.
#[derive(Component, Debug, Default)]
pub(super) struct LastRequest(Option<PathRequest>);

#[derive(Debug)]
pub(super) struct SeenRequest {
    /// Change detection alone would miss a request that is inserted while the agent is disabled.
    changed: Tick,
    /// When that change was first seen.
    beat: Beat,
}

impl Enrolment {
    /// Returns whether the order is new. One that the game gives again in every frame is not.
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

    /// Forgets how far it had got with its request.
    pub(super) fn forget_order(&mut self) {
        (self.halted, self.errand, self.hold_up, self.set_out_from) = default();
        (self.goal, self.goal_number, self.has_arrived, self.is_ordered) = default();
    }

    /// The grid that it is given, or stands on, or is nearest to. It has none while it is stranded.
    pub(super) fn choose_grid(&mut self, grids: &Grids, has_been_moved: bool) -> Option<WorldId> {
        let is_under = |&scene: &WorldId| grids.covers(scene, self.feet);
        let current = self.place.map(|(scene, _)| scene);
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

    pub(super) fn leave(&mut self, grids: &mut Grids) {
        if let Some((scene, agent)) = self.place.take() {
            // One that is not yet ordered has the errand of an earlier request.
            let errand = grids.dismiss(scene, agent).filter(|_| self.is_ordered);
            self.errand = errand.or(self.errand.take());
        }
        (self.is_ordered, self.route_shown) = (false, None);
    }
}

pub(super) fn add_observers(app: &mut App) {
    app.add_observer(withdraw::<Remove, (PathAgent, Transform, Enrolment, PathStatus, AgentRoute, AgentVelocity)>)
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

/// It takes the world, since no query sees past every disabling component.
fn withdraw<E: EntityEvent, B: Bundle>(event: On<E, B>, mut world: DeferredWorld) {
    let entity = event.event_target();
    let Some(mut enrolment) =
        world.get_mut::<Enrolment>(entity).map(|mut it| std::mem::take(&mut *it))
    else {
        return;
    };
    enrolment.leave(&mut world.resource_mut::<Grids>());
    let mut agent = world.entity_mut(entity);
    let usual =
        if agent.contains::<CrossingLink>() { PathStatus::CrossingLink } else { PathStatus::Idle };
    if let Ok((mut route, mut velocity, mut status)) =
        agent.get_components_mut::<(&mut AgentRoute, &mut AgentVelocity, &mut PathStatus)>()
    {
        route.clear();
        (velocity.0, *status) = (Vec2::ZERO, enrolment.halted.unwrap_or(usual));
    }
    if let Some(mut kept) = agent.get_mut::<Enrolment>() {
        *kept = enrolment;
    }
}

/// Bevy moves up the ticks of components that are hours old, and their copies must follow.
fn clamp_ticks(
    check: On<CheckChangeTicks>,
    mut enrolments: Query<&mut Enrolment, Allow<Disabled>>,
) {
    for mut enrolment in &mut enrolments {
        if let Some(seen) = &mut enrolment.bypass_change_detection().request {
            seen.changed.check_tick(*check);
        }
    }
}
