//! What a saved game holds of the plugin.

use std::any::TypeId;

use bevy::{
    ecs::{
        entity::EntityHashSet,
        reflect::{ReflectComponentFns, from_reflect_with_fallback},
        system::SystemState,
    },
    prelude::*,
    reflect::{GetTypeRegistration, TypeRegistry},
    world_serialization::DynamicEntity,
};

use super::{
    CrossingLink, NavLink, NavObstacle, PathAgent, PathBudget, PathGoal, PathRequest, TurnBased,
};
use crate::source::{
    NavBlocker, NavCost, NavGrid, NavLayer, NavTerrain, NavTextures, NavWall, OnGrid,
    WorldTransforms,
};

/// A component that a saved game holds: how to allow it in a filter, and how to register it.
type Saved = (fn(WorldFilter) -> WorldFilter, fn(&mut TypeRegistry));

const SAVED: &[Saved] = &[
    saved::<PathRequest>(),
    saved::<PathAgent>(),
    saved::<TurnBased>(),
    saved::<OnGrid>(),
    saved::<CrossingLink>(),
    saved::<NavObstacle>(),
    saved::<NavBlocker>(),
    saved::<NavLink>(),
    saved::<NavGrid>(),
    saved::<NavLayer>(),
    saved::<NavTextures>(),
    saved::<NavWall>(),
    saved::<NavCost>(),
    saved::<NavTerrain>(),
    #[cfg(feature = "tiled")]
    saved::<crate::source::loaders::TiledNav>(),
    #[cfg(feature = "ldtk")]
    saved::<crate::source::loaders::LdtkNav>(),
];

/// A filter that allows `Transform` and every component of the plugin that a saved game needs.
///
/// Add the game's own components with `allow`. The manual's page on saving has a whole recipe.
pub fn pathing_save_filter() -> WorldFilter {
    SAVED
        .iter()
        .fold(WorldFilter::deny_all().allow::<Transform>(), |filter, (allow, _)| allow(filter))
}

/// Makes each entity whose parent is not in `saved` load as a root, at the place where it is in the world.
///
/// Leave this out if the save is loaded on to entities that already have their parents.
pub fn detach_from_unsaved_parents(saved: &mut DynamicWorld, world: &mut World) {
    let ids: EntityHashSet = saved.entities.iter().map(|entity| entity.entity).collect();
    let mut transforms = SystemState::<WorldTransforms>::new(world);
    let Ok(transforms) = transforms.get(world) else { return };
    for DynamicEntity { entity, components } in &mut saved.entities {
        let Some(&ChildOf(parent)) = world.get(*entity) else { continue };
        if ids.contains(&parent) && components.iter().any(|it| it.represents::<ChildOf>()) {
            continue;
        }
        components.retain(|component| !component.represents::<ChildOf>());
        let own = components.iter_mut().find(|component| component.represents::<Transform>());
        if let Some((own, global)) = own.zip(transforms.get(*entity)) {
            *own = Box::new(global.compute_transform());
        }
    }
}

pub(super) fn register_types(app: &mut App) {
    app.register_type::<(Transform, PathBudget, Vec<PathGoal>)>();
    let mut types = app.world().resource::<AppTypeRegistry>().write();
    SAVED.iter().for_each(|(_, register)| register(&mut types));
}

const fn saved<C: Component + FromReflect + TypePath + GetTypeRegistration>() -> Saved {
    (WorldFilter::allow::<C>, register::<C>)
}

/// Loading replaces the component whole. Bevy would apply the saved value to the live one, which never
/// shortens a list.
fn register<C: Component + FromReflect + TypePath + GetTypeRegistration>(types: &mut TypeRegistry) {
    let functions = ReflectComponentFns {
        apply_or_insert_mapped: |entity, saved, types, mut mapper, _| {
            let mut component =
                entity.world_scope(|world| from_reflect_with_fallback::<C>(saved, world, types));
            C::map_entities(&mut component, &mut mapper);
            entity.insert(component);
        },
        ..ReflectComponentFns::new::<C>()
    };
    types.register::<C>();
    if let Some(registration) = types.get_mut(TypeId::of::<C>()) {
        registration.insert(ReflectComponent::new(functions));
    }
}
