//! Shows the game what its agents did.

use std::sync::{Mutex, PoisonError};

use bevy::{
    ecs::{batching::BatchingStrategy, query::QueryData},
    prelude::*,
};

use super::{Stages, links, places::Places};
use crate::{
    agent::{NavWorld, News, Summary, Walker, WorldId},
    crowd::BATCH,
    plugin::{
        AgentRoute, AgentVelocity, FailReason, PathArrived, PathBlocked, PathFailed, PathStatus,
        TurnBased,
        enrolment::Enrolment,
        events::{Notice, Outbox},
    },
    source::{GridSpace, Grids, WorldTransforms},
    util::threads,
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(in crate::plugin) struct Agent {
    entity: Entity,
    transform: &'static mut Transform,
    has_parent: Has<ChildOf>,
    enrolment: &'static mut Enrolment,
    turns: Option<&'static mut TurnBased>,
    status: &'static mut PathStatus,
    route: &'static mut AgentRoute,
    velocity: &'static mut AgentVelocity,
}

/// What is left to do one agent after another.
#[derive(Default)]
pub(in crate::plugin) struct Backlog {
    /// Those that have done more than walk.
    eventful: Vec<(WorldId, usize)>,
    /// They are moved last, since their parents' transforms can't be read meanwhile.
    children: Vec<(Entity, Vec2)>,
}

pub(in crate::plugin) fn write_agents(
    mut world: ParamSet<(Query<Agent>, (WorldTransforms, Query<&ChildOf>))>,
    mut grids: ResMut<Grids>,
    mut outbox: ResMut<Outbox>,
    mut stages: ResMut<Stages>,
    mut backlog: Local<Backlog>,
) {
    (stages.has_unwritten_step, stages.has_written) = (false, true);
    let mut agents = world.p0();
    let (all, awake) =
        (agents.iter().len(), grids.worlds.values().map(NavWorld::count_awake).sum());
    backlog.eventful.reserve(all);
    if all / 4 < awake {
        show_all(&mut agents, &grids, &mut backlog);
    } else {
        for (id, scene) in &grids.worlds {
            backlog.eventful.extend(scene.awake().map(|number| (id, number)));
        }
    }
    let Backlog { eventful, children } = &mut *backlog;
    let Grids { worlds, spaces, .. } = &mut *grids;
    for (id, number) in eventful.drain(..) {
        let scene = &mut worlds[id];
        if let Ok(mut agent) = agents.get_mut(Entity::from_bits(scene.view(number).owner)) {
            let motion = agent.write(scene, (id, number), &spaces[id], &mut outbox);
            children.extend(motion.and_then(|motion| agent.translate_unless_child(motion)));
        }
    }

    let (transforms, parents) = world.p1();
    let mut places = Places::new(&transforms);
    for (child, motion) in &mut *children {
        *motion =
            parents.get(*child).map_or(Mat2::IDENTITY, |parent| places.world_to_local(parent))
                * *motion;
    }
    let mut agents = world.p0();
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
    agents: &mut Query<Agent>,
    Grids { worlds, spaces, .. }: &Grids,
    backlog: &mut Backlog,
) {
    let shared = Mutex::new(&mut *backlog);
    let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
    let show = |mut agent: AgentItem| {
        let Some(place @ (id, number)) = agent.enrolment.place else { return };
        let Some(scene) = worlds.get(id).filter(|scene| scene.is_awake(number)) else { return };
        let Some(summary) = scene.summary(number).filter(|summary| !summary.has_business) else {
            return lock().eventful.push(place);
        };
        let motion = agent.show(summary, scene, number, &spaces[id]);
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

impl AgentItem<'_, '_> {
    /// Sends its events and shows it. Returns how far it has moved in the world, if it has.
    fn write(
        &mut self,
        scene: &mut NavWorld,
        (id, number): (WorldId, usize),
        space: &GridSpace,
        outbox: &mut Outbox,
    ) -> Option<Vec2> {
        if let Some(summary) = scene.summary(number).filter(|summary| !summary.has_business) {
            return self.show(summary, scene, number, space);
        }
        let link = scene.view(number).link_at_hand().filter(|link| scene.map.links.contains(link));
        let walker = scene.walker(number);
        if let Some(news) = walker.news.take() {
            outbox.0.push((self.entity, self.take_news(news, walker)));
        }
        if let Some(turns) = self.turns.as_mut().filter(|_| walker.turns_taken > 0) {
            turns.steps = turns.steps.saturating_sub(std::mem::take(&mut walker.turns_taken));
        }
        let motion = self.show(&walker.summary(), scene, number, space);
        if let Some(link) = link {
            outbox.0.push((self.entity, Notice::AtLink(id, link, self.enrolment.feet)));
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
        self.enrolment.bypass_change_detection().translation += motion;
    }

    fn take_news(&mut self, news: News, walker: &Walker) -> Notice {
        match news {
            News::Arrived => {
                self.enrolment.has_arrived = true;
                Notice::Arrived(walker.errand.as_ref().and_then(|errand| errand.reached()))
            }
            News::Blocked(reason) => Notice::Blocked(reason),
            News::GaveUp => {
                self.enrolment.halted = Some(PathStatus::Failed(FailReason::Unreachable));
                self.enrolment.is_ordered = false;
                Notice::Failed(FailReason::Unreachable)
            }
        }
    }

    /// Returns how far it has moved in the world, if it has.
    #[inline(always)]
    fn show(
        &mut self,
        summary: &Summary,
        scene: &NavWorld,
        number: usize,
        space: &GridSpace,
    ) -> Option<Vec2> {
        // Nothing watches it for changes.
        let enrolment = self.enrolment.bypass_change_detection();
        let is_indexed = || scene.map.profile_map(summary.profile_map).index.is_built();
        let status =
            enrolment.halted.unwrap_or_else(|| PathStatus::of(summary.activity, is_indexed));
        self.status.set_if_neq(status);
        self.velocity.set_if_neq(AgentVelocity(space.to_world.transform_vector2(summary.velocity)));
        let is_new_route = enrolment.route_shown != Some(summary.version);
        if is_new_route {
            enrolment.route_shown = Some(summary.version);
            self.route.copy_corners(&scene.view(number).route, space);
        }
        let aims = AgentRoute::aims(summary, space);
        if aims != (self.route.goal(), self.route.chosen()) {
            self.route.set_aims(aims);
            // The next reading is to follow that goal, and finds it moved.
            enrolment.goal_number = aims.1.unwrap_or(0);
        }
        if is_new_route || summary.corners_left > 0 {
            self.route.copy_progress(summary);
        }
        (std::mem::replace(&mut enrolment.position, summary.position) != summary.position).then(
            || {
                let motion = space.world_point(summary.position) - enrolment.feet;
                enrolment.feet += motion;
                motion
            },
        )
    }
}

pub(in crate::plugin) fn send_events(mut outbox: ResMut<Outbox>, mut commands: Commands) {
    for (entity, event) in outbox.0.drain(..) {
        match event {
            Notice::Arrived(goal) => send(&mut commands, PathArrived { entity, goal }),
            Notice::AtLink(scene, link, feet) => commands.queue(move |world: &mut World| {
                links::enter(world, entity, scene, link, feet)
                    .inspect(|&event| deliver(world, event));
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
