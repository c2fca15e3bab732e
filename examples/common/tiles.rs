use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_ecs_tilemap::prelude::*;

use super::Art;

/// World units, and pixels of the art, in a tile.
pub const TILE: f32 = 12.0;

/// The pictures in `tiles.png`, in order. The other shapes of tile have the same.
#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    Flagstone,
    DarkFlagstone,
    Cracked,
    Mossy,
    Shaded,
    Rock,
    WallTop,
    Bricks,
    Torch,
    Banner,
    Water,
    Rug,
    Grass,
    Road,
    Mud,
    Door,
    Planks,
    Gate,
}

impl Look {
    pub fn index(self) -> TileTextureIndex {
        TileTextureIndex(self as u32)
    }
}

/// Where a tile is in the world, on a tilemap of `size` from [`spawn_tilemap`].
pub fn centre_of(tile: Vec2, size: UVec2) -> Vec2 {
    (tile + 0.5 - size.as_vec2() / 2.0) * TILE
}

/// Spawns a tilemap centred on the origin, and lets `dress` add to each of its tiles.
pub fn spawn_tilemap<'a>(
    commands: &'a mut Commands,
    art: &Art,
    size: UVec2,
    mut dress: impl FnMut(UVec2, &mut EntityCommands),
) -> EntityCommands<'a> {
    spawn(commands, art.tiles.clone(), size, |at, tile, commands| {
        let mut tile = commands.spawn(tile);
        dress(at, &mut tile);
        Some(tile.id())
    })
}

/// Spawns a tilemap centred on the origin, with a tile wherever `look` gives one.
pub fn spawn_layer<'a>(
    commands: &'a mut Commands,
    pictures: Handle<Image>,
    size: UVec2,
    look: impl Fn(UVec2) -> Option<Look>,
) -> EntityCommands<'a> {
    spawn(commands, pictures, size, |at, (tile, parent), commands| {
        Some(commands.spawn((TileBundle { texture_index: look(at)?.index(), ..tile }, parent)).id())
    })
}

fn spawn<'a>(
    commands: &'a mut Commands,
    pictures: Handle<Image>,
    size: UVec2,
    mut spawn_tile: impl FnMut(UVec2, (TileBundle, ChildOf), &mut Commands) -> Option<Entity>,
) -> EntityCommands<'a> {
    let tilemap = commands.spawn_empty().id();
    let mut storage = TileStorage::empty(size.into());
    for at in (0..size.y).flat_map(|y| (0..size.x).map(move |x| uvec2(x, y))) {
        let bundle =
            TileBundle { position: at.into(), tilemap_id: TilemapId(tilemap), ..default() };
        if let Some(tile) = spawn_tile(at, (bundle, ChildOf(tilemap)), commands) {
            storage.set(&at.into(), tile);
        }
    }
    let mut tilemap = commands.entity(tilemap);
    tilemap.insert(TilemapBundle {
        size: size.into(),
        storage,
        grid_size: TilemapGridSize::new(TILE, TILE),
        tile_size: TilemapTileSize::new(TILE, TILE),
        texture: TilemapTexture::Single(pictures),
        anchor: TilemapAnchor::Center,
        ..default()
    });
    tilemap
}

/// Where the mouse points.
#[derive(SystemParam)]
pub struct Pointer<'w, 's> {
    window: Single<'w, 's, &'static Window>,
    camera: Single<'w, 's, (&'static Camera, &'static GlobalTransform)>,
    tilemaps: Query<'w, 's, &'static TileStorage>,
}

impl Pointer<'_, '_> {
    pub fn point(&self) -> Option<Vec2> {
        let (camera, transform) = *self.camera;
        camera.viewport_to_world_2d(transform, self.window.cursor_position()?).ok()
    }

    /// The tile there, on a square tilemap from [`spawn_tilemap`].
    pub fn tile(&self) -> Option<(UVec2, Entity)> {
        let storage = self.tilemaps.iter().next()?;
        let at =
            (self.point()? / TILE + Vec2::from(storage.size) / 2.0).floor().as_ivec2().as_uvec2();
        Some((at, storage.checked_get(&at.into())?))
    }
}
