//! Reads a level whenever it, its rule or its grid changes. Observers do it, so that no system can see
//! a level whose walls are still to come.

use bevy::{
    ecs::{entity_disabling::Disabled, world::CommandQueue},
    prelude::*,
};
use bevy_ecs_tilemap::prelude::*;

use super::{
    edits::{self, Edits},
    faults::Faults,
};
use crate::tilemap::{NavGrid, NavLayer};

/// What a game says about the levels of one loader.
pub(super) trait Rule: Component + Default {
    /// Marks the entity that the loader spawns a level's layers under.
    type Level: Component;

    /// Whether a cell with no tile is always floor.
    const HAS_EMPTY_FLOOR: bool;

    /// `None` if the data that the level was spawned from is not at hand.
    fn read(&self, level: Entity, grid: &NavGrid, edits: &mut Edits) -> Option<Faults>;
}

pub(super) fn add_observers<R: Rule>(app: &mut App) {
    app.add_observer(read_below::<R, Insert, (R, NavGrid, ChildOf)>)
        .add_observer(read_below::<R, Remove, (R, NavGrid)>);
}

fn read_below<R: Rule, E: EntityEvent, B: Bundle>(
    change: On<E, B>,
    has_children: Query<(), (With<Children>, Allow<Disabled>)>,
    levels: Query<Entity, (With<R::Level>, Allow<Disabled>)>,
    parents: Query<&ChildOf, Allow<Disabled>>,
    mut commands: Commands,
) {
    let top = change.event_target();
    if !has_children.contains(top) {
        return;
    }
    for level in &levels {
        if level == top || parents.iter_ancestors(level).any(|above| above == top) {
            commands.queue(move |world: &mut World| read::<R>(world, level));
        }
    }
}

pub(super) fn read<R: Rule>(world: &mut World, level: Entity) {
    let grid = nearest::<NavGrid>(world, level).map(|(entity, grid)| (entity, grid.clone()));
    if let Some((entity, grid)) = &grid
        && R::HAS_EMPTY_FLOOR
        && !grid.has_empty_floor()
    {
        // This has the level read again.
        world.entity_mut(*entity).insert(grid.clone().with_empty_floor());
        return;
    }
    edits::undo(world, level);
    let Some((grid_entity, grid)) = grid else { return };

    let (mut queue, default) = (CommandQueue::default(), R::default());
    let (holder, rule) = nearest(world, level).unwrap_or((grid_entity, &default));
    let mut edits = Edits::new(world, &mut queue);
    let faults = rule.read(level, &grid, &mut edits);
    if faults.is_none() {
        close(level, &mut edits);
    }
    edits.keep_on(level);
    queue.apply(world);
    faults.unwrap_or_default().report::<R>(world, holder);
}

fn nearest<C: Component>(world: &World, from: Entity) -> Option<(Entity, &C)> {
    std::iter::successors(Some(from), |&entity| world.get(entity).map(ChildOf::parent))
        .find_map(|entity| Some((entity, world.get(entity)?)))
}

/// Keeps agents off every tilemap below `entity`.
fn close(entity: Entity, edits: &mut Edits) {
    if edits.world.get::<TileStorage>(entity).is_some() {
        edits.insert(entity, NavLayer::Ignored);
    } else {
        children(edits.world, entity).for_each(|child| close(child, edits));
    }
}

pub(super) fn children(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    world.get::<Children>(entity).into_iter().flatten().copied()
}
