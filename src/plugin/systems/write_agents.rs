//! Shows the game what its agents did.

use std::sync::{Mutex, PoisonError};

use bevy::{
    ecs::{batching::BatchingStrategy, query::QueryData},
    prelude::*,
};

use super::{Stages, links, places::Places};
use crate::{
    agent::{AgentEvent, Summary, WorldId},
    crowd::BATCH,
    plugin::{
        AgentRoute, AgentVelocity, FailReason, PathArrived, PathBlocked, PathFailed, PathStatus,
        TurnBased, WaitReason,
        events::{Notice, Outbox},
        handle::AgentHandle,
    },
    source::{GridSpace, Grids, WorldTransforms},
    util::threads,
    world::{NavWorld, NavWorlds},
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(in crate::plugin) struct AgentData {
    entity: Entity,
    transform: &'static mut Transform,
    has_parent: Has<ChildOf>,
    handle: &'static mut AgentHandle,
    turns: Option<&'static mut TurnBased>,
    status: &'static mut PathStatus,
    route: &'static mut AgentRoute,
    velocity: &'static mut AgentVelocity,
}

/// What is left to do one agent after another.
#[derive(Default)]
pub(in crate::plugin) struct Backlog {
    /// The agents that have done more than walk.
    eventful: Vec<(WorldId, usize)>,
    /// Children are moved last, since their parents' transforms can't be read meanwhile.
    children: Vec<(Entity, Vec2)>,
}

pub(in crate::plugin) fn write_agents(
    mut entities: ParamSet<(Query<AgentData>, (WorldTransforms, Query<&ChildOf>))>,
    (grids, mut worlds): (Res<Grids>, ResMut<NavWorlds>),
    mut outbox: ResMut<Outbox>,
    mut stages: ResMut<Stages>,
    mut backlog: Local<Backlog>,
) {
    (stages.has_unwritten_step, stages.has_written) = (false, true);
    let mut agents = entities.p0();
    let (all, awake) =
        (agents.iter().len(), worlds.values().map(|world| world.awake().count_ones(..)).sum());
    backlog.eventful.reserve(all);
    if all / 4 < awake {
        show_all(&mut agents, &worlds, &grids, &mut backlog);
    } else {
        for (id, world) in worlds.iter() {
            backlog.eventful.extend(world.awake().ones().map(|number| (id, number)));
        }
    }
    let Backlog { eventful, children } = &mut *backlog;
    let spaces = &grids.spaces;
    for (id, number) in eventful.drain(..) {
        let world = &mut worlds[id];
        if let Ok(mut agent) = agents.get_mut(Entity::from_bits(world.agents()[number].owner)) {
            let motion = agent.write(world, (id, number), &spaces[id], &mut outbox);
            children.extend(motion.and_then(|motion| agent.translate_unless_child(motion)));
        }
    }

    let (transforms, parents) = entities.p1();
    let mut places = Places::new(&transforms);
    for (child, motion) in &mut *children {
        *motion =
            parents.get(*child).map_or(Mat2::IDENTITY, |parent| places.world_to_local(parent))
                * *motion;
    }
    let mut agents = entities.p0();
    for (child, motion) in children.drain(..) {
        if let Ok(mut agent) = agents.get_mut(child) {
            agent.translate(motion);
        }
    }
    if !stages.has_steered {
        agents.iter_mut().for_each(|mut agent| _ = agent.velocity.set_if_neq(default()));
    }
}

/// Writes the agents that have only walked, and lists the rest in the order that their events are due.
fn show_all(
    agents: &mut Query<AgentData>,
    worlds: &NavWorlds,
    Grids { spaces, .. }: &Grids,
    backlog: &mut Backlog,
) {
    let shared = Mutex::new(&mut *backlog);
    let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
    let show = |mut agent: AgentDataItem| {
        let Some(place @ (id, number)) = agent.handle.place else { return };
        let Some(world) = worlds.get(id).filter(|world| world.awake().contains(number)) else {
            return;
        };
        let Some(summary) = world.agents().summary(number).filter(|summary| !summary.is_eventful)
        else {
            return lock().eventful.push(place);
        };
        let motion = agent.show(summary, world, number, &spaces[id]);
        if let Some(child) = motion.and_then(|motion| agent.translate_unless_child(motion)) {
            lock().children.push(child);
        }
    };
    // Bevy would hand even one agent to another thread.
    if threads() > 1 && agents.iter().len() > 2 * BATCH {
        let batches = BatchingStrategy::new().min_batch_size(2 * BATCH).batches_per_thread(4);
        agents.par_iter_mut().batching_strategy(batches).for_each(show);
    } else {
        agents.iter_mut().for_each(show);
    }
    backlog.eventful.sort_unstable();
}

impl AgentDataItem<'_, '_> {
    /// Queues the agent's events and shows it. Returns how far it has moved in world space, if it has.
    fn write(
        &mut self,
        world: &mut NavWorld,
        (id, number): (WorldId, usize),
        space: &GridSpace,
        outbox: &mut Outbox,
    ) -> Option<Vec2> {
        if let Some(summary) = world.agents().summary(number).filter(|summary| !summary.is_eventful)
        {
            return self.show(summary, world, number, space);
        }
        let link =
            world.agents()[number].link_at_hand().filter(|link| world.map.links.contains(link));
        let (event, turns_taken) = world.take_news(number);
        if let Some(event) = event {
            let reached =
                world.behavior(number).and_then(|behavior| behavior.itinerary().reached());
            outbox.0.push((self.entity, self.notice(event, reached)));
        }
        if let Some(turns) = self.turns.as_mut().filter(|_| turns_taken > 0) {
            turns.steps = turns.steps.saturating_sub(turns_taken);
        }
        let motion = self.show(&world.summarise(number), world, number, space);
        if let Some(link) = link {
            outbox.0.push((self.entity, Notice::AtLink(id, link, self.handle.feet)));
        }
        motion
    }

    /// A child is returned with its motion.
    #[inline]
    fn translate_unless_child(&mut self, motion: Vec2) -> Option<(Entity, Vec2)> {
        if !self.has_parent {
            self.translate(motion);
        }
        self.has_parent.then_some((self.entity, motion))
    }

    #[inline]
    fn translate(&mut self, motion: Vec2) {
        self.transform.translation += motion.extend(0.0);
        self.handle.bypass_change_detection().translation += motion;
    }

    fn notice(&mut self, event: AgentEvent, reached: Option<usize>) -> Notice {
        match event {
            AgentEvent::Arrived => Notice::Arrived(reached),
            AgentEvent::Blocked(reason) => Notice::Blocked(reason),
            AgentEvent::GaveUp => {
                (self.handle.halted, self.handle.is_ordered) =
                    (Some(PathStatus::Failed(FailReason::Unreachable)), false);
                Notice::Failed(FailReason::Unreachable)
            }
        }
    }

    /// Returns how far it has moved in the world, if it has.
    #[inline(always)]
    fn show(
        &mut self,
        summary: &Summary,
        world: &NavWorld,
        number: usize,
        space: &GridSpace,
    ) -> Option<Vec2> {
        // Nothing watches the handle for changes.
        let handle = self.handle.bypass_change_detection();
        let status = match handle.halted.unwrap_or(summary.status) {
            PathStatus::Waiting(WaitReason::Planning)
                if !world.map.profile_map(summary.class).index.is_built() =>
            {
                PathStatus::Waiting(WaitReason::Indexing)
            }
            status => status,
        };
        self.status.set_if_neq(status);
        self.velocity.set_if_neq(AgentVelocity(space.to_world.transform_vector2(summary.velocity)));
        let is_new_route = handle.route_shown != Some(summary.route_version);
        if is_new_route {
            handle.route_shown = Some(summary.route_version);
            self.route.copy_corners(&world.agents()[number].route, space);
        }
        let aims = AgentRoute::aims(summary, space);
        if aims != (self.route.goal(), self.route.chosen()) {
            self.route.set_aims(aims);
            // The next reading is to follow that goal, and finds it moved.
            handle.goal_number = aims.1.unwrap_or(0);
        }
        if is_new_route || summary.corners_left > 0 {
            self.route.copy_progress(summary);
        }
        (std::mem::replace(&mut handle.position, summary.position) != summary.position).then(|| {
            let motion = space.world_point(summary.position) - handle.feet;
            handle.feet += motion;
            motion
        })
    }
}

pub(in crate::plugin) fn send_events(mut outbox: ResMut<Outbox>, mut commands: Commands) {
    for (entity, event) in outbox.0.drain(..) {
        match event {
            Notice::Arrived(goal) => send(&mut commands, PathArrived { entity, goal }),
            Notice::AtLink(id, link, feet) => commands.queue(move |world: &mut World| {
                links::enter(world, entity, id, link, feet).inspect(|&event| deliver(world, event));
            }),
            Notice::Blocked(reason) => send(&mut commands, PathBlocked { entity, reason }),
            Notice::Failed(reason) => send(&mut commands, PathFailed { entity, reason }),
        }
    }
}

trait PathEvent: Message + Copy + EntityEvent + for<'a> Event<Trigger<'a>: Default> {}

impl<E: Message + Copy + EntityEvent + for<'a> Event<Trigger<'a>: Default>> PathEvent for E {}

fn send(commands: &mut Commands, event: impl PathEvent) {
    commands.queue(move |world: &mut World| deliver(world, event));
}

fn deliver(world: &mut World, event: impl PathEvent) {
    // An observer of an earlier event may have despawned it.
    if world.get_entity(event.event_target()).is_ok() {
        world.write_message(event);
        world.trigger(event);
    }
}
