//! Tells the worlds of their links, and takes agents over them.

use bevy::{
    ecs::{
        entity::{EntityHashMap, EntityHashSet},
        entity_disabling::Disabled,
    },
    prelude::*,
};
use thiserror::Error;

use super::{Stages, places::Places};
use crate::{
    agent::WorldId,
    map::{Link, MapError, check_cost},
    plugin::{
        CrossingLink, LinkEntered, NavLink, PathAgent, Traversal, TurnBased, handle::AgentHandle,
    },
    source::{Grids, OnGrid, WorldTransforms},
    world::{NavWorlds, name_of, world_named},
};

#[derive(Debug, Error)]
enum LinkError {
    #[error("its ends must be finite, and each ancestor needs a `Transform`")]
    Ends,
    #[error(transparent)]
    Cost(#[from] MapError),
}

/// An agent is back at the start of a link within this share of the link's length.
const NEAR_START: f32 = 0.1;

/// The ends of the links that the game has just taken agents over.
///
/// It may do that outside the fixed steps, where an interpolating physics engine undoes the move. So the
/// plugin makes the move again in its own schedule.
#[derive(Resource, Debug, Default)]
pub(in crate::plugin) struct Landings(EntityHashMap<[Vec2; 2]>);

/// A link as it was read, with its ends in the world.
type Placed = (Entity, NavLink);

#[derive(Default)]
pub(in crate::plugin) struct Known {
    links: Vec<Placed>,
    next: Vec<Placed>,
    layout: u32,
    refused: EntityHashSet,
}

pub(in crate::plugin) fn read_links(
    links: Query<(Entity, &NavLink)>,
    transforms: WorldTransforms,
    (grids, mut worlds): (Res<Grids>, ResMut<NavWorlds>),
    mut known: Local<Known>,
) {
    let Known { links: known, next, layout, refused } = &mut *known;
    next.clear();
    refused.retain(|&entity| links.contains(entity));
    for (entity, link) in &links {
        match place(link, transforms.get(entity)) {
            Ok(link) => {
                refused.remove(&entity);
                next.push((entity, link));
            }
            Err(error) if refused.insert(entity) => {
                error!("The `NavLink` on {entity} is ignored: {error}")
            }
            Err(_) => {}
        }
    }
    if std::mem::replace(layout, grids.layout) == grids.layout && known == next {
        return;
    }
    std::mem::swap(known, next);
    let all: Vec<_> = known
        .iter()
        .flat_map(|(entity, link)| directions(*entity, link, &grids))
        .flatten()
        .collect();
    for (id, world) in worlds.iter_mut() {
        world.set_links(all.iter().filter(|&&(from, _)| from == id).map(|&(_, link)| link));
    }
}

fn place(link: &NavLink, transform: Option<GlobalTransform>) -> Result<NavLink, LinkError> {
    check_cost(link.cost)?;
    let transform = transform.ok_or(LinkError::Ends)?;
    let ends = link.ends.map(|end| transform.transform_point(end.extend(0.0)).xy());
    ends.iter()
        .all(|end| end.is_finite())
        .then(|| NavLink { ends, ..link.clone() })
        .ok_or(LinkError::Ends)
}

/// Each with the world that it leaves. There are none while a grid is missing.
fn directions(entity: Entity, link: &NavLink, grids: &Grids) -> [Option<(WorldId, Link)>; 2] {
    let end = |point: Vec2, grid: Option<Entity>| {
        let world_id = grid.map_or_else(|| grids.nearest(point), |grid| grids.of(grid))?;
        let space = &grids.spaces[world_id];
        Some((world_id, space.shape.centre(space.shape.tile_at(space.finite_tile_point(point)))))
    };
    let Some((one, other)) = end(link.ends[0], link.from_grid).zip(end(link.ends[1], link.to_grid))
    else {
        return [None; 2];
    };
    let directed = |(world_id, from): (WorldId, Vec2), (next, to): (WorldId, Vec2)| {
        let other_map = (next != world_id).then(|| name_of(next));
        (world_id, Link { owner: entity.to_bits(), from, to, cost: link.cost, other_map })
    };
    [Some(directed(one, other)), (!link.is_one_way).then(|| directed(other, one))]
}

/// Sets an agent off over a link of `world`, unless it, the link or either grid has just gone.
pub(super) fn enter(
    world: &mut World,
    agent: Entity,
    world_id: WorldId,
    link: Link,
    from: Vec2,
) -> Option<LinkEntered> {
    let (entity, grids) = (Entity::from_bits(link.owner), world.resource::<Grids>());
    let next = link.other_map.map(world_named);
    let (_, number) = world.get::<AgentHandle>(agent)?.place.filter(|&(own, _)| own == world_id)?;
    let end = next.unwrap_or(world_id);
    let worlds = world.resource::<NavWorlds>();
    let own = worlds.get(world_id)?;
    let landing = own.landing(&own.agents()[number], link, worlds.get(end)?);
    let to = grids.spaces[end].world_point(landing);
    let to_grid = next.map(|world_id| grids.entity_of(world_id));
    let left = next.map(|_| grids.entity_of(world_id));
    let traversal = world.get::<NavLink>(entity)?.traversal;
    let crossing =
        CrossingLink { link: entity, from, to, to_grid, traversal, cost: link.cost, progress: 0.0 };
    let mut handle = world.get_mut::<AgentHandle>(agent)?;
    handle.set_out_from = handle.set_out_from.or(left);
    // The step that led here is not over until the agent is.
    world.get_mut::<TurnBased>(agent).iter_mut().for_each(|turns| turns.give_step());
    world.entity_mut(agent).insert(crossing);
    Some(LinkEntered { entity: agent, link: entity, from, to })
}

pub(in crate::plugin) fn cross_links(
    mut agents: Query<(Entity, &PathAgent, &mut CrossingLink)>,
    (time, stages): (Res<Time>, Res<Stages>),
    mut landings: ResMut<Landings>,
    mut commands: Commands,
) {
    for (entity, [left_at, end]) in landings.0.drain() {
        commands.run_system_cached_with(put_feet, (entity, end, Some(left_at)));
    }
    for (entity, agent, mut crossing) in &mut agents {
        match crossing.traversal {
            Traversal::Game => continue,
            _ if agent.paused || stages.is_paused => continue,
            Traversal::Jump => crossing.progress = 1.0,
            Traversal::Glide => {
                crossing.progress += (agent.speed * time.delta_secs() / crossing.cost).max(0.0)
            }
        }
        if crossing.progress >= 1.0 {
            commands.entity(entity).try_remove::<CrossingLink>();
        } else {
            commands.run_system_cached_with(
                put_feet,
                (entity, crossing.from.lerp(crossing.to, crossing.progress), None),
            );
        }
    }
}

pub(in crate::plugin) fn leave_link(
    left: On<Remove, CrossingLink>,
    mut crossings: Query<(&CrossingLink, Option<&mut TurnBased>), Allow<Disabled>>,
    mut landings: ResMut<Landings>,
    mut commands: Commands,
) {
    if let Ok((crossing, turns)) = crossings.get_mut(left.entity) {
        if crossing.traversal == Traversal::Game {
            landings.0.insert(left.entity, [crossing.from, crossing.to]);
        }
        if let Some(mut turns) = turns {
            turns.steps = turns.steps.saturating_sub(1);
        }
        commands.run_system_cached_with(put_feet, (left.entity, crossing.to, None));
        if let Some(grid) = crossing.to_grid {
            commands.entity(left.entity).try_insert(OnGrid(grid));
        }
    }
}

/// With `only_from`, the agent is moved only if it stands there.
fn put_feet(
    In((entity, feet, only_from)): In<(Entity, Vec2, Option<Vec2>)>,
    mut world: ParamSet<(
        (WorldTransforms, Query<(&PathAgent, &Transform, Option<&ChildOf>), Allow<Disabled>>),
        Query<&mut Transform, Allow<Disabled>>,
    )>,
) {
    let (transforms, agents) = world.p0();
    let Ok((agent, transform, parent)) = agents.get(entity) else { return };
    let mut places = Places::new(&transforms);
    let current = places.locate(transform, parent) + agent.feet_offset;
    if only_from.is_some_and(|from| current.distance(from) > NEAR_START * from.distance(feet)) {
        return;
    }
    let motion = feet - current;
    let motion = parent.map_or(Mat2::IDENTITY, |parent| places.world_to_local(parent)) * motion;
    if let Ok(mut transform) = world.p1().get_mut(entity)
        && motion.is_finite()
    {
        transform.translation += motion.extend(0.0);
    }
}
