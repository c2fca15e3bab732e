//! The loader spawns one tilemap for each tileset of each layer, and places it by the size of its tiles.

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::*;

use super::layers::Layer;
use crate::tilemap::loaders::watch::children;

pub(super) struct Tilemap<'a> {
    pub(super) entity: Entity,
    pub(super) storage: &'a TileStorage,
    pub(super) tileset: u32,
    /// Where its first tile is drawn, in its layer's space.
    pub(super) origin: Vec2,
    /// How far the size of its tiles is from that of a cell.
    misfit: f32,
}

impl<'a> Tilemap<'a> {
    pub(super) fn all_below(layer: Entity, world: &'a World) -> impl Iterator<Item = Self> {
        children(world, layer).filter_map(|entity| {
            let it = world.entity(entity);
            let (grid_size, tile_size) = (it.get()?, it.get()?);
            let anchor =
                it.get::<TilemapAnchor>()?.as_offset(it.get()?, grid_size, tile_size, it.get()?);
            Some(Self {
                entity,
                storage: it.get()?,
                tileset: it.get::<TiledTilesetId>()?.0,
                origin: it.get::<Transform>()?.translation.xy() + anchor,
                misfit: Vec2::from(*tile_size).distance(Vec2::from(*grid_size)),
            })
        })
    }
}

/// Where the tilemap that is most like the ground has its first tile, and its layer's offset.
pub(super) fn ground<'a>(
    layers: impl Iterator<Item = &'a (Entity, Layer<'a>)>,
    world: &World,
) -> Option<(Vec2, Vec2)> {
    let all = layers.flat_map(|(entity, layer)| {
        Tilemap::all_below(*entity, world).map(move |tilemap| (tilemap, layer.offset))
    });
    let (tilemap, offset) = all.min_by_key(|(tilemap, offset)| {
        let is_empty = tilemap.storage.iter().all(Option::is_none);
        (is_empty, tilemap.misfit as u32, *offset != Vec2::ZERO)
    })?;
    Some((offset + tilemap.origin, offset))
}
