//! Finds the tiles that the editor shows and the loader leaves out: tiles from images of mixed
//! sizes, and hexagons that are rotated by 120 degrees.

use bevy::{platform::collections::HashSet, prelude::*};
use bevy_ecs_tiled::prelude::*;

use super::{layers::FlatLayer, picture::Pose, tiles::Placed};
use crate::source::loaders::faults::Faults;

/// The loader does not know this flag, and takes it for part of a number in the last tileset.
const ROTATED_120: u32 = 1 << 28;

pub(super) fn unspawned_tiles(
    layer: &FlatLayer,
    asset: &TiledMapAsset,
    storage: &TiledMapStorage,
    faults: &mut Faults,
) -> Vec<(TilePos, Placed)> {
    let Some(tiles) = layer.data.as_tile_layer() else { return Vec::new() };
    let spawned: HashSet<_> = storage.tiles().map(|(&number, _)| number).collect();
    let (kind, mut found) = (tilemap_type_from_map(&asset.map), Vec::new());
    asset.for_each_tile(&tiles, |_, data, at, _| {
        let number = (data.tileset_index() as u32, data.id());
        if spawned.contains(&number) {
            return;
        }
        let is_rotated = data.id() >= ROTATED_120 / 2;
        let number =
            if is_rotated { without_flag(data.id(), &asset.map, faults) } else { Some(number) };
        let flip = TileFlip { x: data.flip_h, y: data.flip_v, d: data.flip_d };
        let pose = Pose::new(flip, is_rotated, kind);
        let number = number.filter(|&(set, id)| get_tile_from_map(&asset.map, set, id).is_some());
        found.extend(number.map(|(tileset, id)| (at, Placed { tileset, id, pose })));
    });
    found
}

/// The tileset and the tile that `id` stands for.
fn without_flag(id: u32, map: &tiled::Map, faults: &mut Faults) -> Option<(u32, u32)> {
    let mut id = i64::from(id) - i64::from(ROTATED_120);
    let mut tileset = map.tilesets().len().checked_sub(1)?;
    while id < 0 {
        faults.add(
            "the loader loses the tileset of hexagons that are rotated by 120 degrees, so they are \
             guessed. Flip them instead, or take them from the map's last tileset"
                .into(),
        );
        // Tiled starts each tileset's numbers after the highest one of the tileset before.
        tileset = tileset.checked_sub(1)?;
        id += map.tilesets()[tileset].tiles().map(|(id, _)| i64::from(id) + 1).max().unwrap_or(0);
    }
    Some((tileset as u32, id as u32))
}
