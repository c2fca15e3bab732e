use bevy::prelude::*;

use crate::source::{NavGrid, loaders::edits::Mark};

/// Says what the walls of a Tiled map are. Put it beside the `TiledMap` or the `TiledWorld`.
///
/// Every tile is floor, unless this says otherwise. The name of a group stands for all of its layers.
/// A property is named as `"solid"`, or as `"Biome.move_cost"` if it is a member of a class, and
/// `"class"` is the class of the tile or object itself.
///
/// ```
/// # use bevy_gbfs_pathing::prelude::*;
/// let nav = TiledNav::default().with_wall_layer("Walls").with_cost_property("cost");
/// ```
#[derive(Component, Reflect, Debug, Clone, Default, PartialEq)]
#[reflect(Component, Debug, Clone, Default, PartialEq)]
#[type_path = "bevy_gbfs_pathing"]
#[component(immutable)]
#[require(NavGrid)]
pub struct TiledNav {
    pub(super) layers: Vec<(String, Role)>,
    pub(super) properties: Vec<(String, Meaning)>,
    /// The names or classes of the collision shapes that block. `None` stands for all.
    pub(super) shapes: Vec<Option<String>>,
    pub(super) are_shaped_tiles_walls: bool,
    /// Each name with the size of that tileset's grid.
    #[reflect(default)]
    pub(super) isometric_tilesets: Vec<(String, UVec2)>,
}

/// What a layer is for.
#[derive(Reflect, Debug, Clone, PartialEq)]
pub(super) enum Role {
    Marked(Mark),
    Bridge,
    Ignored,
}

/// What a property means.
#[derive(Reflect, Debug, Clone, PartialEq)]
pub(super) enum Meaning {
    WallIf(String),
    Cost,
    Terrain,
}

impl TiledNav {
    /// Every tile of this layer is a wall. On an object layer, every object blocks what it covers.
    #[must_use]
    pub fn with_wall_layer(self, layer: &str) -> Self {
        self.with_layer(layer, Role::Marked(Mark::Wall))
    }

    /// Tiles and objects whose property has this value are walls: `("solid", true)`.
    #[must_use]
    pub fn with_wall_property(self, property: &str, value: impl ToString) -> Self {
        self.with_property(property, Meaning::WallIf(value.to_string()))
    }

    /// The collision shapes of tiles, and of tile objects, block each cell whose centre they cover.
    #[must_use]
    pub fn with_wall_shapes(mut self) -> Self {
        self.shapes.push(None);
        self
    }

    /// As [`with_wall_shapes`](Self::with_wall_shapes), for the shapes with this name or class.
    #[must_use]
    pub fn with_wall_shapes_named(mut self, name: &str) -> Self {
        self.shapes.push(Some(name.into()));
        self
    }

    /// A tile that has a collision shape is a wall in its own cell, wherever the shape lies.
    #[must_use]
    pub fn with_shaped_tiles_as_walls(self) -> Self {
        Self { are_shaped_tiles_walls: true, ..self }
    }

    /// The tileset of this name has the orientation "Isometric" in Tiled, with this grid width and
    /// height, so its collision shapes lie on the ground. The loader does not read that setting.
    #[must_use]
    pub fn with_isometric_tileset(mut self, tileset: &str, grid_size: UVec2) -> Self {
        self.isometric_tilesets.push((tileset.into(), grid_size));
        self
    }

    /// Every tile of this layer has this [`NavCost`](crate::NavCost).
    #[must_use]
    pub fn with_cost_layer(self, layer: &str, cost: f32) -> Self {
        self.with_layer(layer, Role::Marked(Mark::Cost(cost)))
    }

    /// This property of a tile is its [`NavCost`](crate::NavCost).
    #[must_use]
    pub fn with_cost_property(self, property: &str) -> Self {
        self.with_property(property, Meaning::Cost)
    }

    /// Every tile of this layer has this [`NavTerrain`](crate::NavTerrain).
    #[must_use]
    pub fn with_terrain_layer(self, layer: &str, terrain: &str) -> Self {
        self.with_layer(layer, Role::Marked(Mark::Terrain(terrain.into())))
    }

    /// This property of a tile is the name of its [`NavTerrain`](crate::NavTerrain).
    #[must_use]
    pub fn with_terrain_property(self, property: &str) -> Self {
        self.with_property(property, Meaning::Terrain)
    }

    /// This layer is a [`NavLayer::Bridge`](crate::NavLayer::Bridge) over those under it.
    #[must_use]
    pub fn with_bridge_layer(self, layer: &str) -> Self {
        self.with_layer(layer, Role::Bridge)
    }

    /// This layer is scenery: it is neither floor nor wall. So is any layer with parallax.
    #[must_use]
    pub fn without_layer(self, layer: &str) -> Self {
        self.with_layer(layer, Role::Ignored)
    }

    fn with_layer(mut self, layer: &str, role: Role) -> Self {
        self.layers.push((layer.into(), role));
        self
    }

    fn with_property(mut self, property: &str, meaning: Meaning) -> Self {
        self.properties.push((property.into(), meaning));
        self
    }
}
