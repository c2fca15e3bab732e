//! Records what reading a level adds to the world, so that it can be undone when the rule changes.

use bevy::{ecs::world::CommandQueue, prelude::*};

use crate::source::{NavCost, NavTerrain, NavWall};

/// What a rule says of a tile.
#[derive(Reflect, Debug, Clone, PartialEq)]
pub(super) enum Mark {
    Wall,
    Cost(f32),
    Terrain(String),
}

#[derive(Component, Default)]
struct Added {
    components: Vec<(Entity, fn(&mut EntityWorldMut))>,
    entities: Vec<Entity>,
}

/// A copy of a component that a rule inserted, to detect whether the game has changed the component.
#[derive(Component)]
struct FromRule<C: Component>(C);

fn is_untouched<C: Component + PartialEq>(entity: EntityRef) -> bool {
    entity.get::<C>() == entity.get().map(|FromRule(copy)| copy)
}

pub(super) struct Edits<'a> {
    /// The world without the edits.
    pub(super) world: &'a World,
    pub(super) commands: Commands<'a, 'a>,
    added: Added,
}

impl Edits<'_> {
    /// Applies what `edit` does, and keeps a record on `level` for [`undo`].
    pub(super) fn make<T>(
        world: &mut World,
        level: Entity,
        edit: impl FnOnce(&mut Edits) -> T,
    ) -> T {
        let (mut queue, added) = (CommandQueue::default(), take_record(world, level));
        let mut edits = Edits { world, commands: Commands::new(&mut queue, world), added };
        let result = edit(&mut edits);
        edits.commands.entity(level).try_insert(edits.added);
        queue.apply(world);
        result
    }

    /// Returns `false`, and does nothing, if the game has put its own `C` on the entity, or has
    /// removed the `C` from an earlier reading.
    pub(super) fn insert<C: Component + Clone + PartialEq>(
        &mut self,
        entity: Entity,
        component: C,
    ) -> bool {
        if !self.world.get_entity(entity).ok().is_none_or(is_untouched::<C>) {
            return false;
        }
        self.commands.entity(entity).try_insert((FromRule(component.clone()), component));
        self.added.components.push((entity, |entity| {
            if is_untouched::<C>(entity.as_readonly()) {
                entity.remove::<(C, FromRule<C>)>();
            }
        }));
        true
    }

    pub(super) fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        let entity = self.commands.spawn(bundle).id();
        self.added.entities.push(entity);
        entity
    }

    pub(super) fn mark(&mut self, tile: Entity, mark: &Mark) {
        match mark {
            Mark::Wall => self.insert(tile, NavWall),
            Mark::Cost(cost) => self.insert(tile, NavCost(*cost)),
            Mark::Terrain(name) => self.insert(tile, NavTerrain::new(name.clone())),
        };
    }
}

fn take_record(world: &mut World, level: Entity) -> Added {
    world.get_mut::<Added>(level).map(|mut added| std::mem::take(&mut *added)).unwrap_or_default()
}

pub(super) fn undo(world: &mut World, level: Entity) {
    let Added { components, entities } = take_record(world, level);
    for entity in entities {
        _ = world.try_despawn(entity);
    }
    for (entity, remove) in components {
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            remove(&mut entity);
        }
    }
}
