//! Shows the game what its agents did.

use bevy::{ecs::query::QueryData, prelude::*};

use super::{links, places::Places};
use crate::{
    agent::{News, Walker},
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

/// Children are moved afterwards, since their parents' transforms can't be read meanwhile.
pub(in crate::plugin) fn write_agents(
    mut world: ParamSet<(Query<Agent>, (WorldTransforms, Query<&ChildOf>))>,
    mut grids: ResMut<Grids>,
    mut outbox: ResMut<Outbox>,
    mut children: Local<Vec<(Entity, Vec2)>>,
) {
    let Grids { scenes, spaces, .. } = &mut *grids;
    let mut agents = world.p0();
    for (id, scene) in scenes {
        let space = &spaces[id];
        scene.for_each_awake(
            #[inline(always)]
            |walker, map| {
                let Ok(mut agent) = agents.get_mut(Entity::from_bits(walker.owner)) else { return };
                if let Some(news) = walker.news.take() {
                    outbox.0.push((agent.entity, agent.take_news(news, walker)));
                }
                let link = walker.link_at_hand().filter(|link| map.links.contains(link));
                if let Some(turns) = &mut agent.turns
                    && walker.turns_taken > 0
                {
                    turns.steps =
                        turns.steps.saturating_sub(std::mem::take(&mut walker.turns_taken));
                }
                agent.show(walker, space, map.chart(walker.chart).index.is_built());
                if std::mem::take(&mut walker.has_moved) {
                    let motion = space.world_point(walker.position) - agent.enrolment.feet;
                    agent.enrolment.feet += motion;
                    if agent.has_parent {
                        children.push((agent.entity, motion));
                    } else {
                        agent.translate(motion);
                    }
                }
                if let Some(link) = link {
                    outbox.0.push((agent.entity, Notice::AtLink(id, link, agent.enrolment.feet)));
                }
            },
        );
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

    #[inline]
    fn show(&mut self, walker: &Walker, space: &GridSpace, is_indexed: bool) {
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
