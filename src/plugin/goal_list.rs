use std::sync::Arc;

use bevy::{
    ecs::entity::MapEntities,
    prelude::*,
    reflect::{
        TypeRegistry,
        serde::{
            DeserializeWithRegistry, ReflectDeserializeWithRegistry, ReflectSerializeWithRegistry,
            SerializeWithRegistry, TypedReflectDeserializer, TypedReflectSerializer,
        },
    },
};
use serde::{
    Deserializer, Serialize, Serializer,
    de::{DeserializeSeed, Error},
};

use super::PathGoal;

/// The goals of a request, which its clones share. It is saved as a plain list.
#[derive(Reflect, Debug, Clone, Deref)]
#[reflect(opaque, Debug, Clone, PartialEq, SerializeWithRegistry, DeserializeWithRegistry)]
pub(super) struct GoalList {
    #[deref]
    goals: Arc<Vec<PathGoal>>,
    is_fixed: bool,
}

impl GoalList {
    pub(super) fn new(goals: Vec<PathGoal>) -> Self {
        Self { is_fixed: goals.iter().all(PathGoal::is_fixed), goals: Arc::new(goals) }
    }

    /// Whether none of the goals is an entity that may move.
    pub(super) fn is_fixed(&self) -> bool {
        self.is_fixed
    }

    /// The same for a list and its clones, and for no other list that exists.
    pub(super) fn identity(&self) -> usize {
        Arc::as_ptr(&self.goals).addr()
    }
}

impl PartialEq for GoalList {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity() || self.goals == other.goals
    }
}

impl MapEntities for GoalList {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        Arc::make_mut(&mut self.goals).map_entities(mapper);
    }
}

impl SerializeWithRegistry for GoalList {
    fn serialize<S: Serializer>(
        &self,
        serializer: S,
        types: &TypeRegistry,
    ) -> Result<S::Ok, S::Error> {
        TypedReflectSerializer::new(&*self.goals, types).serialize(serializer)
    }
}

impl<'de> DeserializeWithRegistry<'de> for GoalList {
    fn deserialize<D: Deserializer<'de>>(
        deserializer: D,
        types: &TypeRegistry,
    ) -> Result<Self, D::Error> {
        let goals =
            TypedReflectDeserializer::of::<Vec<PathGoal>>(types).deserialize(deserializer)?;
        Vec::from_reflect(&*goals)
            .map(Self::new)
            .ok_or_else(|| Error::custom("expected a list of goals"))
    }
}
