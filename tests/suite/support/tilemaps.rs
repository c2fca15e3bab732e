//! Grids of several tilemaps, in any layout. All geometry here is `bevy_ecs_tilemap`'s own.

use bevy::ecs::system::RunSystemOnce;
use bevy_ecs_tilemap::helpers::{
    hex_grid::neighbors::HexNeighbors, square_grid::neighbors::Neighbors,
};

use super::*;

pub const LAYOUTS: [TilemapType; 9] = [
    TilemapType::Square,
    TilemapType::Isometric(IsoCoordSystem::Diamond),
    TilemapType::Isometric(IsoCoordSystem::Staggered),
    TilemapType::Hexagon(HexCoordSystem::Row),
    TilemapType::Hexagon(HexCoordSystem::RowOdd),
    TilemapType::Hexagon(HexCoordSystem::RowEven),
    TilemapType::Hexagon(HexCoordSystem::Column),
    TilemapType::Hexagon(HexCoordSystem::ColumnOdd),
    TilemapType::Hexagon(HexCoordSystem::ColumnEven),
];

/// The tiles round `tile` in turn. On squares, every other one is a diagonal.
pub fn ring(kind: TilemapType, size: UVec2, tile: UVec2) -> Vec<Option<UVec2>> {
    let (tile, size) = (TilePos::from(tile), TilemapSize::from(size));
    let square = |Neighbors::<TilePos> {
                      north,
                      north_west,
                      west,
                      south_west,
                      south,
                      south_east,
                      east,
                      north_east,
                  }| {
        vec![east, north_east, north, north_west, west, south_west, south, south_east]
    };
    let ring = match kind {
        TilemapType::Hexagon(system) => {
            let all = HexNeighbors::get_neighboring_positions(&tile, &size, &system);
            vec![all.zero, all.one, all.two, all.three, all.four, all.five]
        }
        TilemapType::Isometric(IsoCoordSystem::Staggered) => {
            square(Neighbors::get_staggered_neighboring_positions(&tile, &size, true))
        }
        _ => square(Neighbors::get_square_neighboring_positions(&tile, &size, true)),
    };
    ring.into_iter().map(|tile| tile.map(UVec2::from)).collect()
}

/// The tiles that share an edge with `tile`.
pub fn edge_neighbours(kind: TilemapType, size: UVec2, tile: UVec2) -> Vec<UVec2> {
    let ring = ring(kind, size, tile);
    ring.iter().step_by(ring.len() / 4).flatten().copied().collect()
}

/// A transform that is given in tiles.
pub fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_translation(world(vec2(x, y)).extend(z))
}

impl Game {
    /// A game with a `NavGrid` that has no tilemap yet.
    pub fn with_grid(grid: NavGrid) -> (Self, Entity) {
        let mut game = Self::without_map(GbfsPathingPlugin);
        let grid = game.app.world_mut().spawn(grid).id();
        (game, grid)
    }

    /// Spawns a square tilemap under `parent`, and then inserts `extras` on it. In the picture `_` is no
    /// tile, `#` a wall, `~` costs 8, `=` costs 0.5, `w` is water, and a digit is a texture index.
    pub fn add_tilemap(&mut self, parent: Entity, picture: &str, extras: impl Bundle) -> Entity {
        let rows: Vec<_> = picture.split_whitespace().rev().map(str::as_bytes).collect();
        let size = uvec2(rows[0].len() as u32, rows.len() as u32);
        let parts =
            (TilemapSize::from(size), TilemapGridSize::new(TILE, TILE), TilemapType::Square);
        let storage = TileStorage::empty(size.into());
        let tilemap = self.spawn(Vec2::ZERO, (parts, storage, ChildOf(parent)));
        for tile in Level::open(size.x, size.y).tiles() {
            self.redraw(tilemap, tile, rows[tile.y as usize][tile.x as usize]);
        }
        self.entity(tilemap).insert(Transform::default()).insert(extras).id()
    }

    /// Replaces a tile by one that is drawn as `letter`.
    pub fn redraw(&mut self, tilemap: Entity, tile: UVec2, letter: u8) {
        let position = TilePos::from(tile);
        if let Some(old) = self.entity(tilemap).get_mut::<TileStorage>().unwrap().remove(&position)
        {
            self.entity(old).despawn();
        }
        if letter == b'_' {
            return;
        }
        let mut new = self.app.world_mut().spawn((position, TilemapId(tilemap), ChildOf(tilemap)));
        let new = match letter {
            b'#' => new.insert(NavWall),
            b'~' => new.insert(NavCost(8.0)),
            b'=' => new.insert(NavCost(0.5)),
            b'w' => new.insert(NavTerrain::new("water")),
            b'0'..=b'9' => new.insert(TileTextureIndex((letter - b'0').into())),
            _ => &mut new,
        }
        .id();
        self.entity(tilemap).get_mut::<TileStorage>().unwrap().set(&position, new);
    }

    pub fn tile_of(&mut self, tilemap: Entity, x: u32, y: u32) -> EntityWorldMut<'_> {
        let tile = self.get::<TileStorage>(tilemap).get(&TilePos::new(x, y)).unwrap();
        self.entity(tile)
    }

    /// Where a tile's centre was drawn in the last frame, in the world.
    pub fn drawn_centre(&self, map: Entity, tile: UVec2) -> Vec2 {
        let (tile_size, anchor) = self.anchoring(map);
        let (size, grid_size, kind) = (self.get(map), self.get(map), self.get(map));
        let local = TilePos::from(tile).center_in_world(size, grid_size, &tile_size, kind, &anchor);
        self.get::<GlobalTransform>(map).transform_point(local.extend(0.0)).xy()
    }

    /// The tile that was drawn at a point in the world.
    pub fn drawn_tile(&self, map: Entity, point: Vec2) -> Option<UVec2> {
        let to_local = self.get::<GlobalTransform>(map).affine().inverse();
        let local = to_local.transform_point3(point.extend(0.0)).xy();
        let (tile_size, anchor) = self.anchoring(map);
        let (size, grid_size, kind) = (self.get(map), self.get(map), self.get(map));
        TilePos::from_world_pos(&local, size, grid_size, &tile_size, kind, &anchor).map(UVec2::from)
    }

    fn anchoring(&self, map: Entity) -> (TilemapTileSize, TilemapAnchor) {
        let (map, &TilemapGridSize { x, y }) = (self.app.world().entity(map), self.get(map));
        let tile_size = map.get().copied().unwrap_or(TilemapTileSize { x, y });
        (tile_size, map.get().copied().unwrap_or_default())
    }

    /// Which points of the world are plain floor of `grid`.
    pub fn are_free(&mut self, grid: Entity, points: Vec<Vec2>) -> Vec<bool> {
        let ask = move |nav: NavQuery| {
            points.iter().map(|&at| nav.on(grid).is_free(at)).collect::<Vec<_>>()
        };
        self.app.world_mut().run_system_once(ask).unwrap()
    }

    /// Runs a frame, and checks the plain floor (`.`) of `grid`, from the world's origin up and right.
    #[track_caller]
    pub fn assert_floor(&mut self, grid: Entity, picture: &str) {
        self.step();
        let expected: Vec<_> = picture.split_whitespace().collect();
        let rows = (0..expected.len()).rev().map(|y| {
            let points = (0..expected[0].len()).map(|x| world(vec2(x as f32, y as f32)));
            let row = self.are_free(grid, points.collect());
            row.into_iter().map(|is_free| if is_free { '.' } else { '#' }).collect()
        });
        assert_eq!(rows.collect::<Vec<String>>(), expected);
    }
}
