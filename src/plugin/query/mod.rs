//! Map queries from any system.

mod grid;
mod place;
mod range;

use std::sync::Mutex;

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_ecs_tilemap::tiles::TilePos;

pub use grid::GridQuery;
pub use place::NavPlace;
use place::Places;
pub use range::GridRange;

use crate::{
    agent::WorldId,
    path::{NavPath, PathError, PathOptions, Scratch, SearchArena},
    source::{GridFinder, Grids, NavGrid},
    world::NavWorlds,
};

type Memory = (SearchArena, Scratch);

/// Queries on the map, from any system. Points and motions are in world space.
///
/// This only reads the world, and has scratch memory of its own, so systems that use it can run in
/// parallel. It sees the map as of the last [`PathingSystems::ReadMap`](crate::PathingSystems).
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs_pathing::prelude::*;
/// fn report_distance(nav: NavQuery) {
///     match nav.find_path(vec2(16.0, 16.0), vec2(320.0, 48.0), default()) {
///         Ok(path) => info!("It is {} tiles on foot", path.length()),
///         Err(PathError::NotReady) => {} // ask again in a later frame
///         Err(error) => info!("{error}"),
///     }
/// }
/// # bevy::ecs::system::assert_is_system(report_distance);
/// ```
#[derive(SystemParam)]
pub struct NavQuery<'w, 's> {
    grids: Res<'w, Grids>,
    worlds: Res<'w, NavWorlds>,
    roots: Query<'w, 's, (), With<NavGrid>>,
    finder: GridFinder<'w, 's>,
    memory: Local<'s, Mutex<Memory>>,
}

impl NavQuery<'_, '_> {
    /// Queries the grid of an entity with a [`NavGrid`]. A level from Tiled or LDtk, or a
    /// descendant of one, stands for that level's grid. The other methods use the grid under their
    /// start, or the only grid if the start is a tile.
    pub fn on(&self, entity: Entity) -> GridQuery<'_> {
        let grid = self.finder.of_level(entity).unwrap_or(entity);
        self.grid(self.grids.of(grid).ok_or_else(|| absence(self.roots.contains(grid))))
    }

    /// See [`GridQuery::is_free`].
    pub fn is_free(&self, point: Vec2) -> bool {
        self.under(point.into()).is_free(point)
    }

    /// See [`GridQuery::slide`].
    pub fn slide(&self, from: Vec2, motion: Vec2, radius: f32) -> Vec2 {
        self.under(from.into()).slide(from, motion, radius)
    }

    /// See [`GridQuery::tile_at`].
    pub fn tile_at(&self, point: Vec2) -> Option<TilePos> {
        self.under(point.into()).tile_at(point)
    }

    /// See [`GridQuery::signed_tile_at`].
    pub fn signed_tile_at(&self, point: Vec2) -> Option<IVec2> {
        self.under(point.into()).signed_tile_at(point)
    }

    /// See [`GridQuery::tile_centre`]. `None` also if there are several grids.
    pub fn tile_centre(&self, tile: IVec2) -> Option<Vec2> {
        self.only_grid().tile_centre(tile)
    }

    /// See [`GridQuery::find_path`].
    pub fn find_path(
        &self,
        start: impl Into<NavPlace>,
        goal: impl Into<NavPlace>,
        options: PathOptions,
    ) -> Result<NavPath<TilePos>, PathError> {
        let start = start.into();
        self.under(start).find_path(start, goal, options)
    }

    /// See [`GridQuery::is_reachable`].
    pub fn is_reachable(
        &self,
        start: impl Into<NavPlace>,
        goal: impl Into<NavPlace>,
        options: PathOptions,
    ) -> Result<bool, PathError> {
        let start = start.into();
        self.under(start).is_reachable(start, goal, options)
    }

    /// See [`GridQuery::has_line_of_sight`].
    pub fn has_line_of_sight(
        &self,
        from: impl Into<NavPlace>,
        to: impl Into<NavPlace>,
        options: PathOptions,
    ) -> Result<bool, PathError> {
        let from = from.into();
        self.under(from).has_line_of_sight(from, to, options)
    }

    /// See [`GridQuery::nearest_floor`].
    pub fn nearest_floor(
        &self,
        place: impl Into<NavPlace>,
        options: PathOptions,
    ) -> Result<Vec2, PathError> {
        let place = place.into();
        self.under(place).nearest_floor(place, options)
    }

    /// See [`GridQuery::movement_range`].
    pub fn movement_range(
        &self,
        start: impl Into<NavPlace>,
        max_cost: f32,
        options: PathOptions,
    ) -> Result<GridRange, PathError> {
        let start = start.into();
        self.under(start).movement_range(start, max_cost, options)
    }

    /// See [`GridQuery::would_cut_off`].
    pub fn would_cut_off(
        &self,
        wall: impl Into<NavPlace>,
        start: impl Into<NavPlace>,
        goal: impl Into<NavPlace>,
        options: PathOptions,
    ) -> Result<bool, PathError> {
        let start = start.into();
        self.under(start).would_cut_off(wall, start, goal, options)
    }

    fn under(&self, place: NavPlace) -> GridQuery<'_> {
        match place {
            NavPlace::Point(point) => self.grid_if_any(self.grids.nearest(point)),
            NavPlace::Tile(_) => self.only_grid(),
        }
    }

    fn only_grid(&self) -> GridQuery<'_> {
        let mut grids = self.grids.foreground();
        match (grids.next(), grids.next()) {
            (id, None) => self.grid_if_any(id),
            _ => self.grid(Err(PathError::SeveralGrids)),
        }
    }

    fn grid_if_any(&self, id: Option<WorldId>) -> GridQuery<'_> {
        self.grid(id.ok_or_else(|| absence(!self.roots.is_empty())))
    }

    fn grid(&self, id: Result<WorldId, PathError>) -> GridQuery<'_> {
        let grids = &*self.grids;
        let places = |id| Places { space: grids.spaces[id], numbering: grids.numbering(id) };
        GridQuery { grid: id.map(|id| (&self.worlds[id], places(id))), memory: &self.memory }
    }
}

/// Why a grid is not known.
fn absence(is_spawned: bool) -> PathError {
    if is_spawned { PathError::NotReady } else { PathError::NoGrid }
}
