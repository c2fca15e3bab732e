//! Writes small Tiled maps.

use bevy_ecs_tiled::prelude::*;

use super::*;

pub const SQUARE: &str = r#"orientation="orthogonal" tilewidth="16" tileheight="16""#;
pub const DIAMOND: &str = r#"orientation="isometric" tilewidth="64" tileheight="32""#;
pub const HEXAGON: &str = r#"orientation="hexagonal" tilewidth="32" tileheight="32"
    hexsidelength="16" staggeraxis="y" staggerindex="odd""#;

pub fn map(layout: &str, [width, height]: [u32; 2], parts: &[&str]) -> String {
    let parts = parts.join("\n");
    format!(r#"<map version="1.10" {layout} width="{width}" height="{height}">{parts}</map>"#)
}

/// Four tiles of `size`, numbered from `first`.
pub fn tileset(first: u32, [width, height]: [u32; 2], tiles: &str) -> String {
    format!(
        r#"<tileset firstgid="{first}" name="From {first}" tilewidth="{width}" tileheight="{height}"
            tilecount="4" columns="4"><image source="tiles.png" width="{}" height="{height}"/>
            {tiles}</tileset>"#,
        4 * width
    )
}

/// A digit is a tile. `h`, `v` and `d` are tile 2, flipped that way. `q` and `r` are the hexagons 1
/// and 2, rotated by 120 degrees.
pub fn csv(rows: &str) -> String {
    let tiles = rows.chars().filter(|&letter| letter != ' ').map(|letter| match letter {
        'h' => 2 | 1 << 31,
        'v' => 2 | 1 << 30,
        'd' => 2 | 1 << 29,
        'q' => 1 | 1 << 28,
        'r' => 2 | 1 << 28,
        _ => letter.to_digit(10).unwrap_or(0),
    });
    Vec::from_iter(tiles.map(|tile| tile.to_string())).join(",")
}

pub fn layer(id: u32, attributes: &str, rows: &str) -> String {
    let (UVec2 { x, y }, tiles) = (size_of_rows(rows), csv(rows));
    format!(
        r#"<layer id="{id}" {attributes} width="{x}" height="{y}">
            <data encoding="csv">{tiles}</data></layer>"#
    )
}

pub fn ground([width, height]: [u32; 2]) -> String {
    layer(1, r#"name="Ground""#, &vec!["1".repeat(width as usize); height as usize].join(" "))
}

pub fn objects(objects: &str) -> String {
    format!(r#"<objectgroup id="9" name="Things">{objects}</objectgroup>"#)
}

/// Gives the second tile of a tileset these collision shapes.
pub fn shaped(shapes: &str) -> String {
    format!(r#"<tile id="1"><objectgroup>{shapes}</objectgroup></tile>"#)
}

pub fn game() -> Game {
    game_with(GbfsPathingPlugin, TiledPlugin::default())
}

/// The game in the frame in which the map is spawned.
pub fn open(map: &str, bundle: impl Bundle) -> Game {
    let mut game = game();
    game.open(map, bundle);
    game
}

impl Game {
    pub(super) fn open(&mut self, map: &str, bundle: impl Bundle) {
        self.write_file("map.tmx", map);
        let map = TiledMap(self.assets().load("map.tmx"));
        self.tilemap = self.app.world_mut().spawn((map, bundle)).id();
        self.await_level();
    }

    /// Each map comes with its x, y, width and height, in the editor's pixels.
    pub(super) fn open_world(&mut self, maps: &[(&str, [i32; 4])], bundle: impl Bundle) {
        let entries = maps.iter().enumerate().map(|(index, (map, [x, y, width, height]))| {
            self.write_file(&format!("{index}.tmx"), map);
            format!(
                r#"{{"fileName": "{index}.tmx", "x": {x}, "y": {y}, "width": {width}, "height": {height}}}"#
            )
        });
        let entries = Vec::from_iter(entries).join(",");
        self.write_file("land.world", &format!(r#"{{"type": "world", "maps": [{entries}]}}"#));
        let land = TiledWorld(self.assets().load("land.world"));
        self.tilemap = self.app.world_mut().spawn((land, bundle)).id();
        self.await_level();
    }

    /// The tilemap of one tileset in the layer that has this name.
    pub(super) fn tilemap_of(&mut self, layer: &str, tileset: u32) -> Entity {
        let all = self.all::<TiledTilemap>();
        let is_wanted = |&tilemap: &Entity| {
            self.get::<TiledName>(self.get::<ChildOf>(tilemap).parent()).0 == layer
                && self.get::<TiledTilesetId>(tilemap).0 == tileset
        };
        all.into_iter().find(is_wanted).unwrap()
    }

    /// Where a tile of `tilemap` is drawn in the world.
    pub(super) fn centre_on(&self, tilemap: Entity, tile: UVec2) -> Vec2 {
        let centre = TilePos::from(tile).center_in_world(
            self.get(tilemap),
            self.get(tilemap),
            self.get(tilemap),
            self.get(tilemap),
            self.get(tilemap),
        );
        self.get::<GlobalTransform>(tilemap).transform_point(centre.extend(0.0)).xy()
    }

    /// The cells under the tiles of `tilemap`, in the editor's order.
    pub(super) fn cells_on(&mut self, tilemap: Entity) -> String {
        let size = UVec2::from(*self.get::<TilemapSize>(tilemap));
        let row = |y| (0..size.x).map(move |x| uvec2(x, y));
        let tiles = (0..size.y).rev().flat_map(row);
        let centres = Vec::from_iter(tiles.map(|tile| self.centre_on(tilemap, tile)));
        self.picture(size, |at| centres[(at.y * size.x as f32 + at.x) as usize])
    }
}
