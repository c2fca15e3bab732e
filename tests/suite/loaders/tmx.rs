//! Writes small Tiled maps.

use bevy_ecs_tiled::prelude::*;

use super::*;

pub const SQUARE: &str = r#"orientation="orthogonal" tilewidth="16" tileheight="16""#;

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

/// A digit is a tile. `h`, `v` and `d` are tile 2, flipped that way.
pub fn csv(rows: &str) -> String {
    let tiles = rows.chars().filter(|&letter| letter != ' ').map(|letter| match letter {
        'h' => 2 | 1 << 31,
        'v' => 2 | 1 << 30,
        'd' => 2 | 1 << 29,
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
}
