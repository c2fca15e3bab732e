//! Levels go through the real loaders, from files in memory, with no window or GPU.

#[cfg(feature = "ldtk")]
mod ldtk;
#[cfg(feature = "ldtk")]
mod ldtk_worlds;
#[cfg(feature = "tiled")]
mod tiled;
#[cfg(feature = "tiled")]
mod tiled_changes;
#[cfg(feature = "tiled")]
mod tiled_numbers;
#[cfg(feature = "tiled")]
mod tiled_shapes;
#[cfg(feature = "tiled")]
mod tmx;

use std::path::Path;

use bevy::{
    app::Plugins,
    asset::io::{
        AssetSourceBuilder, AssetSourceId,
        memory::{Dir, MemoryAssetReader},
    },
    ecs::system::RunSystemOnce,
    image::{CompressedImageFormats, ImageLoader, TextureAtlasPlugin},
    render::{RenderApp, sync_world::SyncWorldPlugin},
};

use crate::support::*;

#[derive(Resource)]
struct Files(Dir);

fn game_with<M>(pathing: impl Plugin, loader: impl Plugins<M>) -> Game {
    let (mut game, files) = (Game::without_map(pathing), Dir::default());
    files.insert_asset(Path::new("tiles.png"), include_bytes!("../../../assets/tiles.png"));
    let reader = MemoryAssetReader { root: files.clone() };
    let source = AssetSourceBuilder::new(move || Box::new(reader.clone()));
    let app = &mut game.app;
    app.register_asset_source(AssetSourceId::Default, source)
        .add_plugins((AssetPlugin::default(), ImagePlugin::default()))
        .add_plugins((TextureAtlasPlugin, SyncWorldPlugin))
        .register_asset_loader(ImageLoader::new(CompressedImageFormats::NONE))
        .init_resource::<ClearColor>()
        .insert_resource(Files(files));
    // `TilemapPlugin` insists on a render app while it is built.
    app.insert_sub_app(RenderApp, SubApp::new());
    app.add_plugins(loader).remove_sub_app(RenderApp);
    game
}

impl Game {
    fn write_file(&self, path: &str, text: &str) {
        self.app.world().resource::<Files>().0.insert_asset_text(Path::new(path), text);
    }

    fn assets(&self) -> &AssetServer {
        self.app.world().resource()
    }

    fn all<C: Component>(&mut self) -> Vec<Entity> {
        let world = self.app.world_mut();
        world.query_filtered::<Entity, With<C>>().iter(world).collect()
    }

    /// Steps until the loader has spawned a tilemap, and no further.
    fn await_level(&mut self) {
        self.run_until(60.0, |game| !game.all::<TileStorage>().is_empty());
    }

    /// The grid as rows from the top, where `place` gives the world point of a column and a row.
    fn picture(&mut self, size: UVec2, place: impl Fn(Vec2) -> Vec2) -> String {
        let rows = (0..size.y).map(|y| (0..size.x).map(|x| place(uvec2(x, y).as_vec2())).collect());
        let draw = |In(rows): In<Vec<Vec<Vec2>>>, nav: NavQuery| {
            let letter = |&point: &Vec2| if nav.is_free(point) { '.' } else { '#' };
            Vec::from_iter(rows.iter().map(|row| String::from_iter(row.iter().map(letter))))
                .join(" ")
        };
        self.app.world_mut().run_system_once_with(draw, rows.collect()).unwrap()
    }

    /// Checks that queries and orders both give the number `tile` to the centre at `point`.
    #[track_caller]
    fn assert_number(&mut self, point: Vec2, tile: UVec2) {
        let ask = move |nav: NavQuery| nav.tile_at(point);
        assert_eq!(self.app.world_mut().run_system_once(ask).unwrap(), Some(tile.into()));
        let agent = self.spawn(point / TILE + 0.2, PathRequest::to_tile(tile));
        self.arrive(agent, point / TILE, 2.0);
        self.entity(agent).despawn();
    }

    /// Checks square cells against `rows`. The bottom left one is at `corner`, in tiles.
    #[track_caller]
    fn assert_cells(&mut self, corner: Vec2, rows: &str) {
        let size = size_of_rows(rows);
        let place = |at: Vec2| world(corner + at.with_y(size.y as f32 - 1.0 - at.y));
        assert_eq!(self.picture(size, place), rows);
    }
}

fn size_of_rows(rows: &str) -> UVec2 {
    uvec2(rows.split(' ').next().unwrap().len() as u32, rows.split(' ').count() as u32)
}

/// The warnings and errors since the last call.
fn complaints() -> Vec<String> {
    logs::take().into_iter().filter(|line| !line.contains(" INFO ")).collect()
}

#[track_caller]
fn assert_one_complaint(words: &str) {
    let lines = complaints();
    assert!(matches!(&lines[..], [line] if line.contains(words)), "not {words}: {lines:#?}");
}
