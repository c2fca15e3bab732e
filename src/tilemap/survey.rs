//! What the ECS says of a tilemap as a whole: its own components, and what it inherits.

use bevy::{
    ecs::{
        change_detection::Tick, entity_disabling::Disabled, query::QueryData, system::SystemParam,
    },
    math::Affine2,
    prelude::*,
};
use bevy_ecs_tilemap::prelude::*;
use smallvec::SmallVec;
use thiserror::Error;

use super::{
    NavGrid, NavLayer, NavTextures, flatten,
    layout::{Extent, Layout},
    tiling::{Tiling, is_invertible},
};
use crate::map::{MapError, check_size};

#[derive(Debug, Clone, Copy, Error)]
pub(super) enum TilemapError {
    #[error(
        "its `Transform` or its `TilemapGridSize` is zero or not finite, or an ancestor has no `Transform`"
    )]
    Placement,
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
        let to_grid = transform.map(|transform| flatten(transform) * own);
        let to_grid = to_grid.filter(|&map| is_invertible(map)).ok_or(TilemapError::Placement)?;
        Ok(Tiling { shape: layout.shape(), to_grid })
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

/// What an entity has from the hierarchy, from itself up to the nearest [`NavGrid`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Lineage {
    pub(super) grid: Entity,
    pub(super) has_empty_floor: bool,
    pub(super) role: Option<NavLayer>,
    /// The entity with its [`NavTextures`], and when that was inserted.
    pub(super) rule: Option<(Entity, Tick)>,
    /// Into the grid's space. `None` if an entity on the way has no `Transform`.
    pub(super) transform: Option<GlobalTransform>,
}

#[derive(QueryData)]
struct Member {
    parent: Option<&'static ChildOf>,
    transform: Option<&'static Transform>,
    grid: Option<&'static NavGrid>,
    role: Option<&'static NavLayer>,
    rule: Option<Ref<'static, NavTextures>>,
    is_disabled: Has<Disabled>,
}

#[derive(SystemParam)]
pub(super) struct Hierarchy<'w, 's> {
    members: Query<'w, 's, Member>,
    parents: Query<'w, 's, &'static ChildOf, Allow<Disabled>>,
    children: Query<'w, 's, &'static Children, Allow<Disabled>>,
    names: Query<'w, 's, &'static Name, Allow<Disabled>>,
}

impl Hierarchy<'_, '_> {
    /// `None` unless the entity is in a grid that is not disabled.
    pub(super) fn lineage(&self, entity: Entity) -> Option<Lineage> {
        let own = self.members.get(entity).ok()?;
        let role = own.role.copied();
        let rule = own.rule.map(|rule| (entity, rule.last_changed()));
        if let Some(grid) = own.grid {
            let (has_empty_floor, transform) = (grid.has_empty_floor(), Some(default()));
            let lineage = Lineage { grid: entity, has_empty_floor, role, rule, transform };
            return (!own.is_disabled).then_some(lineage);
        }
        let above = self.lineage(own.parent?.parent())?;
        Some(Lineage {
            role: role.or(above.role),
            rule: rule.or(above.rule),
            transform: above.transform.zip(own.transform).map(|(above, &own)| above * own),
            ..above
        })
    }

    /// The nearest entity with a [`NavGrid`], from this one up.
    pub(super) fn grid_of(&self, entity: Entity) -> Option<Entity> {
        let is_grid = |&entity: &Entity| self.members.get(entity).is_ok_and(|it| it.grid.is_some());
        std::iter::once(entity).chain(self.parents.iter_ancestors(entity)).find(is_grid)
    }

    /// Sorts as the entity would be listed in an outline of the hierarchy.
    pub(super) fn place_in_outline(&self, entity: Entity) -> SmallVec<[usize; 8]> {
        let Ok(&ChildOf(parent)) = self.parents.get(entity) else { return SmallVec::new() };
        let mut place = self.place_in_outline(parent);
        let siblings = self.children.get(parent).ok();
        place.extend(siblings.and_then(|all| all.iter().position(|child| child == entity)));
        place
    }

    /// An entity as an error names it.
    pub(super) fn describe(&self, entity: Entity) -> String {
        self.names.get(entity).map_or(entity.to_string(), |name| format!("{entity} \"{name}\""))
    }
}
