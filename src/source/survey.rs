//! What the ECS says of a tilemap as a whole: its own components, and what it inherits.

use bevy::{
    ecs::{change_detection::Tick, query::QueryData, system::SystemParam},
    math::Affine2,
    prelude::*,
};
use bevy_ecs_tilemap::prelude::*;
use smallvec::SmallVec;
use thiserror::Error;

use super::{
    NavGrid, NavLayer, NavTextures, QueryAll,
    hierarchy::upwards,
    hints::{FirstTile, GridAlias},
    layout::{Extent, Layout},
    space::in_plane,
    tiling::{Tiling, is_invertible},
};
use crate::map::{MapError, check_size};

#[derive(Debug, Clone, Copy, Error)]
pub(super) enum TilemapError {
    #[error(
        "its `Transform` or its `TilemapGridSize` is zero or not finite, or an ancestor has no `Transform`"
    )]
    Placement,
    #[error("it is turned out of the XY plane, and no other plane is supported")]
    Tilted,
    #[error(transparent)]
    Size(#[from] MapError),
}

#[derive(QueryData)]
pub(crate) struct Tilemap {
    size: &'static TilemapSize,
    grid_size: &'static TilemapGridSize,
    kind: &'static TilemapType,
    tile_size: Option<&'static TilemapTileSize>,
    anchor: Option<&'static TilemapAnchor>,
}

impl TilemapItem<'_, '_> {
    pub(super) fn geometry(&self) -> Geometry {
        Geometry {
            extent: Extent { layout: Layout(*self.kind), size: (*self.size).into(), ..default() },
            grid_size: self.grid_size.into(),
            tile_size: self.tile_size.map_or(self.grid_size.into(), Vec2::from),
            anchor: self.anchor.copied().unwrap_or_default(),
        }
    }

    /// Where the centre of a tile is drawn, unless the tilemap can't be used.
    pub(crate) fn centre(&self, tile: UVec2, transform: &GlobalTransform) -> Option<Vec2> {
        let geometry = self.geometry();
        let Tiling { shape, to_grid } = geometry.tiling(Some(transform)).ok()?;
        Some(to_grid.transform_point2(shape.centre(geometry.extent.cell(tile))))
    }
}

/// How a tilemap's tiles lie in its own space.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Geometry {
    pub(super) extent: Extent,
    grid_size: Vec2,
    tile_size: Vec2,
    anchor: TilemapAnchor,
}

impl Geometry {
    pub(super) fn tiling(
        &self,
        transform: Option<&GlobalTransform>,
    ) -> Result<Tiling, TilemapError> {
        let Extent { layout, size, .. } = self.extent;
        check_size(size)?;
        let own = Affine2::from_mat2_translation(layout.basis(self.grid_size), self.first_centre());
        let tiling = Tiling { shape: layout.shape(), to_grid: in_plane(transform)? * own };
        is_invertible(tiling.to_grid).then_some(tiling).ok_or(TilemapError::Placement)
    }

    /// The centre of tile (0, 0) of a tilemap that is not empty.
    pub(super) fn first_centre(&self) -> Vec2 {
        let Extent { layout, size, .. } = self.extent;
        self.anchor.as_offset(
            &size.into(),
            &self.grid_size.into(),
            &self.tile_size.into(),
            &layout.0,
        )
    }
}

/// What an entity inherits from the hierarchy, from itself up to the nearest [`NavGrid`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct InheritedSettings {
    pub(super) grid: Entity,
    pub(super) has_empty_floor: bool,
    pub(super) role: Option<NavLayer>,
    /// The entity that has the nearest [`NavTextures`], and when that component was inserted.
    pub(super) rule: Option<(Entity, Tick)>,
    /// The centre of tile (0, 0) in the grid's space, if the entity is in a level from an editor.
    pub(super) first_tile: Option<Vec2>,
    /// The transform into the grid's space. `None` if an entity on the way has no `Transform`.
    pub(super) transform: Option<GlobalTransform>,
}

impl InheritedSettings {
    pub(super) fn z(&self) -> f32 {
        self.transform.map_or(0.0, |transform| transform.translation().z)
    }
}

#[derive(QueryData)]
struct Member {
    transform: Option<&'static Transform>,
    grid: Option<&'static NavGrid>,
    role: Option<&'static NavLayer>,
    rule: Option<Ref<'static, NavTextures>>,
    alias: Option<&'static GridAlias>,
    first_tile: Option<&'static FirstTile>,
}

#[derive(SystemParam)]
pub(super) struct Hierarchy<'w, 's> {
    members: QueryAll<'w, 's, Member>,
    enabled_grids: Query<'w, 's, (), With<NavGrid>>,
    parents: QueryAll<'w, 's, &'static ChildOf>,
    children: QueryAll<'w, 's, &'static Children>,
    names: QueryAll<'w, 's, &'static Name>,
}

impl Hierarchy<'_, '_> {
    /// The entity, and then its ancestors.
    pub(super) fn upwards(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        upwards(entity, &self.parents)
    }

    /// `None` unless the entity is in a grid that is not disabled.
    pub(super) fn inherited(&self, entity: Entity) -> Option<InheritedSettings> {
        let (mut role, mut rule, mut transform) = (None, None, Some(GlobalTransform::IDENTITY));
        let (mut alias, mut first_tile) = (None, None);
        for member in self.upwards(entity) {
            let own = self.members.get(member).ok()?;
            role = role.or(own.role.copied());
            rule = rule.or(own.rule.map(|rule| (member, rule.last_changed())));
            alias = alias.or(own.alias.map(|alias| alias.0));
            if let Some(grid) = own.grid {
                return self.enabled_grids.contains(member).then_some(InheritedSettings {
                    grid: alias.unwrap_or(member),
                    has_empty_floor: grid.has_empty_floor(),
                    role,
                    rule,
                    first_tile: first_tile.or(own.first_tile.map(|first| first.of_level)),
                    transform,
                });
            }
            first_tile = first_tile.or(own.first_tile.map(|first| first.of_world));
            transform = own.transform.zip(transform).map(|(&own, below)| own * below);
        }
        None
    }

    /// Whether one layer is over another. Each comes with its z in the grid.
    pub(super) fn is_over(&self, (a, a_z): (Entity, f32), (b, b_z): (Entity, f32)) -> bool {
        a_z > b_z || a_z == b_z && self.place_in_outline(a) > self.place_in_outline(b)
    }

    /// A key that sorts entities in depth-first order of the hierarchy.
    fn place_in_outline(&self, entity: Entity) -> SmallVec<[usize; 8]> {
        let place_among_siblings = |member| {
            let siblings = self.children.get(self.parents.get(member).ok()?.parent()).ok()?;
            siblings.iter().position(|child| child == member)
        };
        let mut place: SmallVec<_> =
            self.upwards(entity).filter_map(place_among_siblings).collect();
        place.reverse();
        place
    }

    /// Describes an entity for an error message.
    pub(super) fn describe(&self, entity: Entity) -> String {
        self.names.get(entity).map_or(entity.to_string(), |name| format!("{entity} \"{name}\""))
    }
}
