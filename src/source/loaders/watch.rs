//! Reads a level whenever the level, its rule or its grid changes. This runs in observers, so that
//! no system can see a level without its walls.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;

use super::{
    edits::{self, Edits},
    faults::Faults,
};
use crate::source::{
    NavGrid, NavLayer, QueryAll,
    hierarchy::{MAX_DEPTH, upwards},
};

/// What a game says about the levels of one loader.
pub(super) trait Rule: Component + Default + Clone + PartialEq {
    /// Marks the entity that the loader spawns a level's layers under.
    type Level: Component;

    /// Whether a cell with no tile is always floor.
    const HAS_EMPTY_FLOOR: bool;

    /// `None` if the data that the level was spawned from is not available.
    fn read(&self, level: Entity, grid: Entity, edits: &mut Edits) -> Option<Faults>;
}

/// On a level: the rule and the grid that it has been read for.
#[derive(Component, PartialEq)]
struct ReadFor<R: Rule>(R, Entity);

pub(super) fn add_observers<R: Rule>(app: &mut App) {
    app.add_observer(read_below::<R, Insert, (R, NavGrid, ChildOf)>)
        .add_observer(read_below::<R, Remove, (R, NavGrid)>);
}

fn read_below<R: Rule, E: EntityEvent, B: Bundle>(
    change: On<E, B>,
    may_hold_levels: QueryAll<(), Or<(With<Children>, With<R::Level>)>>,
    levels: QueryAll<Entity, With<R::Level>>,
    parents: QueryAll<&ChildOf>,
    mut commands: Commands,
) {
    let top = change.event_target();
    if !may_hold_levels.contains(top) {
        return;
    }
    for level in levels.iter() {
        if upwards(level, &parents).any(|member| member == top) {
            commands.queue(move |world: &mut World| read::<R>(world, level));
        }
    }
}

/// Reads a level that the loader has just filled, for the first time or again.
pub(super) fn read_spawned<R: Rule>(world: &mut World, level: Entity) {
    forget::<R>(world, level);
    read::<R>(world, level);
}

fn forget<R: Rule>(world: &mut World, level: Entity) {
    edits::undo(world, level);
    if let Ok(mut level) = world.get_entity_mut(level) {
        level.remove::<ReadFor<R>>();
    }
}

fn read<R: Rule>(world: &mut World, level: Entity) {
    let grid = nearest::<NavGrid>(world, level).map(|(entity, grid)| (entity, grid.clone()));
    if let Some((entity, grid)) = &grid
        && R::HAS_EMPTY_FLOOR
        && !grid.has_empty_floor()
    {
        // This insertion triggers another reading of the level.
        world.entity_mut(*entity).insert(grid.clone().with_empty_floor());
        return;
    }
    let Some((grid, _)) = grid else { return forget::<R>(world, level) };
    let (holder, rule) = nearest::<R>(world, level)
        .map_or((grid, default()), |(holder, rule)| (holder, rule.clone()));
    let reading = ReadFor(rule, grid);
    if world.get(level) == Some(&reading) {
        return;
    }
    forget::<R>(world, level);

    let faults = Edits::make(world, level, |edits| {
        let faults = reading.0.read(level, grid, edits);
        if faults.is_some() {
            edits.commands.entity(level).try_insert(reading);
        } else {
            close(level, edits);
        }
        faults
    });
    faults.unwrap_or_default().report::<R>(world, holder);
}

fn nearest<C: Component>(world: &World, from: Entity) -> Option<(Entity, &C)> {
    std::iter::successors(Some(from), |&entity| world.get(entity).map(ChildOf::parent))
        .take(MAX_DEPTH + 1)
        .find_map(|entity| Some((entity, world.get(entity)?)))
}

/// Keeps agents off every tilemap below `level`.
fn close(level: Entity, edits: &mut Edits) {
    let mut pending = vec![level];
    while let Some(entity) = pending.pop() {
        if edits.world.get::<TileStorage>(entity).is_some() {
            edits.insert(entity, NavLayer::Ignored);
        } else {
            // A cycle of `ChildOf` leads back to the level.
            pending.extend(children(edits.world, entity).filter(|&child| child != level));
        }
    }
}

pub(super) fn children(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    world.get::<Children>(entity).into_iter().flatten().copied()
}
