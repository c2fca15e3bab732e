//! The loader spawns one tilemap for each tileset of each layer, and places it by the size of its tiles.

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::*;

use super::layers::FlatLayer;
use crate::source::loaders::{cells::LevelCells, watch::children};

pub(super) struct LayerTilemap<'a> {
    pub(super) entity: Entity,
    pub(super) storage: &'a TileStorage,
    pub(super) tileset: u32,
    /// From its layer's origin to its own.
    pub(super) offset: Vec2,
    /// Where its first tile is drawn, in its layer's space.
    pub(super) origin: Vec2,
    /// How much the size of the tilemap's tiles differs from the size of a cell.
    misfit: u32,
}

impl<'a> LayerTilemap<'a> {
    pub(super) fn all_below(layer: Entity, world: &'a World) -> impl Iterator<Item = Self> {
        children(world, layer).filter_map(|entity| {
            let it = world.entity(entity);
            let (grid_size, tile_size) = (it.get()?, it.get()?);
            let anchor =
                it.get::<TilemapAnchor>()?.as_offset(it.get()?, grid_size, tile_size, it.get()?);
            let offset = it.get::<Transform>()?.translation.xy();
            Some(Self {
                entity,
                storage: it.get()?,
                tileset: it.get::<TiledTilesetId>()?.0,
                offset,
                origin: offset + anchor,
                misfit: Vec2::from(*tile_size).distance(Vec2::from(*grid_size)) as u32,
            })
        })
    }
}

/// The position of the ground tilemap's first tile, and the offset of that tilemap's layer.
///
/// The main layer has the most tiles. Higher layers with an offset are left out, since their offsets are only
/// visual. The ground is the tilemap on the main layer's cells with the least offset and misfit.
pub(super) fn ground<'a>(
    layers: impl Iterator<Item = &'a (Entity, FlatLayer<'a>)>,
    cells: &LevelCells,
    world: &World,
) -> Option<(Vec2, Vec2)> {
    let count = |tilemap: &LayerTilemap| tilemap.storage.iter().flatten().count();
    let layers = layers.map(|(entity, layer)| {
        let tilemaps = LayerTilemap::all_below(*entity, world).filter(|it| count(it) > 0);
        (layer.offset, Vec::from_iter(tilemaps))
    });
    let layers = Vec::from_iter(layers.filter(|(_, tilemaps)| !tilemaps.is_empty()));

    let higher = layers.iter().skip(1).filter(|(offset, _)| *offset == Vec2::ZERO);
    let (main_offset, main) = (layers.first().into_iter().chain(higher))
        .max_by_key(|(_, tilemaps)| tilemaps.iter().map(count).sum::<usize>())?;
    let main_misfit = main.iter().map(|tilemap| tilemap.misfit).min()?;

    let (offset, tilemap) = (layers.iter())
        .filter(|(offset, _)| cells.at(offset - main_offset) == IVec2::ZERO)
        .flat_map(|(offset, tilemaps)| tilemaps.iter().map(|tilemap| (*offset, tilemap)))
        .filter(|(_, tilemap)| tilemap.misfit <= main_misfit)
        .min_by_key(|(offset, tilemap)| (*offset != Vec2::ZERO, tilemap.misfit))?;
    Some((offset + tilemap.origin, offset))
}
