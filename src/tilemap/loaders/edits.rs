//! What reading a level adds to the world, so that another rule can take it back.

use bevy::{ecs::world::CommandQueue, prelude::*};

use crate::tilemap::{NavCost, NavTerrain, NavWall};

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

pub(super) struct Edits<'a> {
    /// The world without the edits.
    pub(super) world: &'a World,
    pub(super) commands: Commands<'a, 'a>,
    added: Added,
}

impl<'a> Edits<'a> {
    pub(super) fn new(world: &'a World, queue: &'a mut CommandQueue) -> Self {
        Self { world, commands: Commands::new(queue, world), added: default() }
    }

    /// Leaves alone a component that the game has put there.
    pub(super) fn insert<C: Component>(&mut self, entity: Entity, component: C) {
        if self.world.get::<C>(entity).is_none() {
            self.replace(entity, component);
        }
    }

    pub(super) fn replace<C: Component>(&mut self, entity: Entity, component: C) {
        self.commands.entity(entity).try_insert(component);
        self.added.components.push((entity, |entity| _ = entity.remove::<C>()));
    }

    /// Blocks an entity, unless the game has taken its blocker off, and so opened it.
    #[cfg(feature = "ldtk")]
    pub(super) fn shut(&mut self, door: Entity, blocker: crate::NavBlocker) {
        #[derive(Component)]
        struct WasShut;

        let has_blocker = self.world.entity(door).contains::<crate::NavBlocker>();
        if has_blocker == self.world.entity(door).contains::<WasShut>() {
            self.commands.entity(door).try_insert((blocker, WasShut));
            self.added.components.push((door, |door| {
                if door.take::<crate::NavBlocker>().is_some() {
                    door.remove::<WasShut>();
                }
            }));
        }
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
        }
    }

    pub(super) fn keep_on(mut self, level: Entity) {
        self.commands.entity(level).try_insert(self.added);
    }
}

pub(super) fn undo(world: &mut World, level: Entity) {
    let added = world.get_entity_mut(level).ok().and_then(|mut level| level.take::<Added>());
    let Added { components, entities } = added.unwrap_or_default();
    for entity in entities {
        _ = world.try_despawn(entity);
    }
    for (entity, remove) in components {
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            remove(&mut entity);
        }
    }
}
