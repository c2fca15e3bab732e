//! Walking up the entity hierarchy, through disabled entities and safe from cycles.

use bevy::{
    ecs::{
        entity_disabling::DefaultQueryFilters,
        query::{QueryFilter, ReadOnlyQueryData},
        system::SystemParam,
    },
    prelude::*,
};

/// The most ancestors that an entity may have. A longer chain is taken for a cycle of `ChildOf`.
pub(super) const MAX_DEPTH: usize = 256;

/// The entity, and then its ancestors.
pub(super) fn upwards(entity: Entity, parents: &Query<&ChildOf>) -> impl Iterator<Item = Entity> {
    let parent = |&child: &Entity| parents.get(child).ok().map(ChildOf::parent);
    std::iter::successors(Some(entity), parent).take(MAX_DEPTH + 1)
}

/// A query that also matches disabled entities, whichever component disables them.
///
/// `Allow` names one component at compile time, but a game can register more. Bevy adds its default
/// filters when a query is created, so the two `Local`s take them away for that moment.
#[derive(SystemParam, Deref)]
pub(crate) struct QueryAll<'w, 's, D: ReadOnlyQueryData + 'static, F: QueryFilter + 'static = ()> {
    _before: Local<'s, SwapFilters>,
    #[deref]
    query: Query<'w, 's, D, F>,
    _after: Local<'s, SwapFilters>,
}

/// Creating this swaps the world's default filters with the [`SpareFilters`].
struct SwapFilters;

#[derive(Resource)]
struct SpareFilters(DefaultQueryFilters);

impl FromWorld for SwapFilters {
    fn from_world(world: &mut World) -> Self {
        let spare =
            world.remove_resource().map_or_else(DefaultQueryFilters::empty, |SpareFilters(it)| it);
        let taken = std::mem::replace(&mut *world.resource_mut(), spare);
        world.insert_resource(SpareFilters(taken));
        Self
    }
}

/// Current world transforms. `GlobalTransform` is a frame old and not yet set on a new entity, and
/// `TransformHelper` fails at a disabled ancestor, whose children are still in play.
#[derive(SystemParam)]
pub(crate) struct WorldTransforms<'w, 's>(
    QueryAll<'w, 's, (&'static Transform, Option<&'static ChildOf>)>,
);

impl WorldTransforms<'_, '_> {
    /// `None` if the entity or an ancestor has no `Transform`, or the ancestors form a cycle.
    pub(crate) fn get(&self, entity: Entity) -> Option<GlobalTransform> {
        let (&own, mut parent) = self.0.get(entity).ok()?;
        let mut global = GlobalTransform::from(own);
        for _ in 0..=MAX_DEPTH {
            let Some(&ChildOf(entity)) = parent else { return Some(global) };
            let (&transform, next) = self.0.get(entity).ok()?;
            (global, parent) = (transform * global, next);
        }
        None
    }
}
