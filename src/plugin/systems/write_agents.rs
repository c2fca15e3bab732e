//! Shows the game what its agents did.

use std::sync::{Mutex, PoisonError};

use bevy::{ecs::query::QueryData, prelude::*};

use super::{links, places::Places};
use crate::{
    agent::{News, Scene, SceneId, Walker},
    crowd::{BATCH, HAS_THREADS},
    map::NavMap,
    plugin::{
        AgentRoute, AgentVelocity, FailReason, PathArrived, PathBlocked, PathFailed, PathStatus,
        TurnBased,
        enrolment::Enrolment,
        events::{Notice, Outbox},
    },
    tilemap::{GridSpace, Grids, WorldTransforms},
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

/// Children are moved last, since their parents' transforms can't be read meanwhile.
pub(in crate::plugin) fn write_agents(
    mut world: ParamSet<(Query<Agent>, (WorldTransforms, Query<&ChildOf>))>,
    mut grids: ResMut<Grids>,
    mut outbox: ResMut<Outbox>,
    mut children: Local<Vec<(Entity, Vec2)>>,
) {
    let mut agents = world.p0();
    let is_busy = || {
        grids.scenes.values().map(Scene::count_awake).sum::<usize>()
            > (agents.iter().len() / 2).max(2 * BATCH)
    };
    let rest = (HAS_THREADS && is_busy()).then(|| show_in_parallel(&mut agents, &grids));
    let Grids { scenes, spaces, .. } = &mut *grids;
    let mut writer = Writer { agents, outbox: &mut outbox, children: &mut children };
    match rest {
        Some(rest) => rest.into_iter().for_each(|(id, number)| {
            let (walker, map) = scenes[id].walker_on_map(number);
            writer.write(walker, (id, &spaces[id]), map);
        }),
        None => scenes.iter_mut().for_each(|(id, scene)| {
            let space = &spaces[id];
            scene.for_each_awake(
                #[inline(always)]
                |walker, map| writer.write(walker, (id, space), map),
            );
        }),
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
}

/// Writes the agents that have only walked. Returns the rest, in the order that their events are due.
fn show_in_parallel(
    agents: &mut Query<Agent>,
    Grids { scenes, spaces, .. }: &Grids,
) -> Vec<(SceneId, usize)> {
    let rest = Mutex::new(Vec::new());
    agents.par_iter_mut().for_each(|mut agent| {
        let Some(place @ (id, number)) = agent.enrolment.place else { return };
        let Some((scene, walker)) =
            scenes.get(id).and_then(|scene| Some((scene, scene.if_awake(number)?)))
        else {
            return;
        };
        if agent.has_parent
            || walker.news.is_some()
            || walker.turns_taken > 0
            || walker.link_ahead().is_some()
        {
            rest.lock().unwrap_or_else(PoisonError::into_inner).push(place);
        } else if let Some(motion) = agent.show(walker, &spaces[id], &scene.map) {
            agent.translate(motion);
        }
    });
    let mut rest = rest.into_inner().unwrap_or_else(PoisonError::into_inner);
    rest.sort_unstable();
    rest
}

struct Writer<'a, 'w, 's> {
    agents: Query<'w, 's, Agent>,
    outbox: &'a mut Outbox,
    children: &'a mut Vec<(Entity, Vec2)>,
}

impl Writer<'_, '_, '_> {
    #[inline(always)]
    fn write(&mut self, walker: &mut Walker, (id, space): (SceneId, &GridSpace), map: &NavMap) {
        let Ok(mut agent) = self.agents.get_mut(Entity::from_bits(walker.owner)) else { return };
        let link = walker.link_at_hand().filter(|link| map.links.contains(link));
        if let Some(news) = walker.news.take() {
            self.outbox.0.push((agent.entity, agent.take_news(news, walker)));
        }
        if let Some(turns) = agent.turns.as_mut().filter(|_| walker.turns_taken > 0) {
            turns.steps = turns.steps.saturating_sub(std::mem::take(&mut walker.turns_taken));
        }
        match agent.show(walker, space, map) {
            Some(motion) if agent.has_parent => self.children.push((agent.entity, motion)),
            Some(motion) => agent.translate(motion),
            None => {}
        }
        if let Some(link) = link {
            self.outbox.0.push((agent.entity, Notice::AtLink(id, link, agent.enrolment.feet)));
        }
    }
}

impl AgentItem<'_, '_> {
    #[inline]
    fn translate(&mut self, motion: Vec2) {
        self.transform.translation += motion.extend(0.0);
        self.enrolment.translation += motion;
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
    fn show(&mut self, walker: &Walker, space: &GridSpace, map: &NavMap) -> Option<Vec2> {
        let is_indexed = || map.chart(walker.chart).index.is_built();
        let status =
            self.enrolment.halted.unwrap_or_else(|| PathStatus::of(walker.activity(), is_indexed));
        self.status.set_if_neq(status);
        self.velocity.set_if_neq(AgentVelocity(space.to_world.transform_vector2(walker.velocity)));
        let edition = Some(walker.route.edition());
        let is_new_route = std::mem::replace(&mut self.enrolment.route_shown, edition) != edition;
        if is_new_route {
            self.route.copy_corners(&walker.route, space);
        }
        let aims = AgentRoute::aims(walker, space);
        if aims != (self.route.goal(), self.route.chosen()) {
            self.route.set_aims(aims);
            // The next reading is to follow that goal, and finds it moved.
            self.enrolment.goal_number = aims.1.unwrap_or(0);
        }
        if is_new_route || !walker.route.is_empty() {
            self.route.copy_progress(&walker.route, walker.position);
        }
        (std::mem::replace(&mut self.enrolment.position, walker.position) != walker.position).then(
            || {
                let motion = space.world_point(walker.position) - self.enrolment.feet;
                self.enrolment.feet += motion;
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
