use bevy::prelude::*;
use bevy_ecs_ldtk::ldtk::{Definitions, LayerDefinition, Type};

use crate::source::{
    NavGrid,
    loaders::{edits::Mark, faults::Faults},
};

/// Says what the walls of an LDtk project are. Put it beside the `LdtkProjectHandle`.
///
/// Every cell of a level is floor, unless this says otherwise. An IntGrid value is given by its number
/// or its identifier, and 0 is a cell with no value.
///
/// ```
/// # use bevy_gbfs_pathing::prelude::*;
/// let nav = LdtkNav::default()
///     .with_walls("Collisions", ["dirt", "stone"])
///     .with_cost("Collisions", 4, 3.0)
///     .with_wall_entities("Door");
/// ```
#[derive(Component, Reflect, Debug, Clone, Default, PartialEq)]
#[reflect(Component, Debug, Clone, Default, PartialEq)]
#[type_path = "bevy_gbfs_pathing"]
#[component(immutable)]
#[require(NavGrid)]
pub struct LdtkNav {
    statements: Vec<Clause>,
    pub(super) wall_entities: Vec<String>,
}

/// One clause of an [`LdtkNav`]. With no `value`, it applies to every value and tile of the layer.
#[derive(Reflect, Debug, Clone, PartialEq)]
pub(super) struct Clause<Value = String> {
    pub(super) layer: String,
    pub(super) value: Option<Value>,
    pub(super) mark: Mark,
}

impl LdtkNav {
    /// The cells of an IntGrid layer that have one of `values` are walls.
    #[must_use]
    pub fn with_walls(self, layer: &str, values: impl IntoIterator<Item = impl ToString>) -> Self {
        values.into_iter().fold(self, |nav, it| nav.with(layer, Some(it.to_string()), Mark::Wall))
    }

    /// Every value of an IntGrid layer is a wall, or every tile of another layer.
    #[must_use]
    pub fn with_wall_layer(self, layer: &str) -> Self {
        self.with(layer, None, Mark::Wall)
    }

    /// Each entity with this identifier is a [`NavBlocker`](crate::NavBlocker) of its size.
    #[must_use]
    pub fn with_wall_entities(mut self, identifier: &str) -> Self {
        self.wall_entities.push(identifier.into());
        self
    }

    /// The cells of an IntGrid layer that have `value` have this [`NavCost`](crate::NavCost).
    #[must_use]
    pub fn with_cost(self, layer: &str, value: impl ToString, cost: f32) -> Self {
        self.with(layer, Some(value.to_string()), Mark::Cost(cost))
    }

    /// The cells of an IntGrid layer that have `value` have this [`NavTerrain`](crate::NavTerrain).
    #[must_use]
    pub fn with_terrain(self, layer: &str, value: impl ToString, terrain: &str) -> Self {
        self.with(layer, Some(value.to_string()), Mark::Terrain(terrain.into()))
    }

    fn with(mut self, layer: &str, value: Option<String>, mark: Mark) -> Self {
        self.statements.push(Clause { layer: layer.into(), value, mark });
        self
    }

    /// The clauses that match the project, with their values as numbers.
    pub(super) fn resolve(&self, project: &Definitions, faults: &mut Faults) -> Vec<Clause<i32>> {
        for wanted in &self.wall_entities {
            faults.expect("entity", wanted, project.entities.iter().map(|it| &it.identifier));
        }
        self.statements.iter().filter_map(|it| it.resolve(project, faults)).collect()
    }
}

impl Clause {
    fn resolve(&self, project: &Definitions, faults: &mut Faults) -> Option<Clause<i32>> {
        let Self { layer, value, mark } = self.clone();
        let mut layers = project.layers.iter().filter(|layer| match layer.purple_type {
            Type::IntGrid => true,
            Type::Tiles | Type::AutoLayer => value.is_none(),
            Type::Entities => false,
        });
        let what = if value.is_some() { "IntGrid layer" } else { "IntGrid or tile layer" };
        faults.expect(what, &layer, layers.clone().map(|it| &it.identifier));
        let definition = layers.find(|it| it.identifier == layer)?;
        let value = match &value {
            Some(value) => Some(number_of(value, definition, faults)?),
            None => None,
        };
        faults.allows(&mark, &layer).then_some(Clause { layer, value, mark })
    }
}

fn number_of(wanted: &str, layer: &LayerDefinition, faults: &mut Faults) -> Option<i32> {
    let defined = layer.int_grid_values.iter().map(|it| (it.value, it.identifier.as_deref()));
    let found = (defined.clone().chain([(0, None)]))
        .find(|&(number, name)| name == Some(wanted) || wanted.parse() == Ok(number));
    if found.is_none() {
        let present = defined.map(|(number, name)| match name {
            Some(name) => format!("{number} ({name})"),
            None => number.to_string(),
        });
        faults.expect(&format!("{:?} value", layer.identifier), wanted, present);
    }
    found.map(|(number, _)| number)
}
