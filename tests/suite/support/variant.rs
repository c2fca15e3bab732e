//! One scene played mirrored, on hexagons and tile-locked.

use std::fmt;

use super::*;

#[derive(Clone, Copy)]
pub struct Variant {
    pub is_mirrored: bool,
    /// The scene's tiles are then axial coordinates.
    pub is_hex: bool,
    pub movement: Movement,
}

impl Variant {
    pub fn free() -> impl Iterator<Item = Self> + Clone {
        Self::moving(Movement::Free)
    }

    pub fn tile_locked() -> impl Iterator<Item = Self> + Clone {
        Self::moving(Movement::TileLocked(Neighbours::Four))
    }

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        Self::free().chain(Self::tile_locked())
    }

    fn moving(movement: Movement) -> impl Iterator<Item = Self> + Clone {
        let shapes = [(false, false), (true, false), (false, true), (true, true)];
        shapes.into_iter().map(move |(is_mirrored, is_hex)| Self { is_mirrored, is_hex, movement })
    }

    pub fn agent(self, radius: f32) -> PathAgent {
        PathAgent { movement: self.movement, ..with_radius(radius) }
    }

    pub fn stage(self, size: UVec2, is_floor: impl Fn(UVec2) -> bool) -> Stage {
        let shown = if self.is_mirrored && self.is_hex { size.yx() } else { size };
        let is_floor = |tile: UVec2| is_floor(self.mirror(size, tile.as_ivec2()).as_uvec2());
        let mut game = Game::new(Level::from_fn(shown.x, shown.y, is_floor));
        if self.is_hex {
            let regular = TilemapGridSize::new(TILE, TILE / 0.866_025_4);
            let tilemap = game.tilemap;
            game.entity(tilemap).insert((TilemapType::Hexagon(HexCoordSystem::Row), regular));
            game.watches_walls = false;
        }
        Stage { game, variant: self, size }
    }

    /// Swapping the axes is what mirrors hexagons. Flipping one axis would shear the scene.
    fn mirror(self, size: UVec2, tile: IVec2) -> IVec2 {
        match (self.is_mirrored, self.is_hex) {
            (false, _) => tile,
            (true, false) => tile.with_x(size.x as i32 - 1 - tile.x),
            (true, true) => tile.yx(),
        }
    }
}

impl fmt::Debug for Variant {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mirrored = if self.is_mirrored { "mirrored " } else { "" };
        let tiles = if self.is_hex { "hexagons" } else { "squares" };
        write!(formatter, "{:?} on {mirrored}{tiles}", self.movement)
    }
}

/// A game whose tiles a test names as in the plain scene.
pub struct Stage {
    pub game: Game,
    variant: Variant,
    size: UVec2,
}

impl Stage {
    pub fn centre(&self, tile: IVec2) -> Vec2 {
        self.geometry().centre(self.variant.mirror(self.size, tile))
    }

    pub fn tile_under(&self, entity: Entity) -> IVec2 {
        self.variant.mirror(self.size, self.geometry().tile_at(self.game.position(entity)))
    }

    pub fn send(&mut self, from: IVec2, to: IVec2, radius: f32) -> Entity {
        self.game.send(self.centre(from), self.centre(to), self.variant.agent(radius))
    }

    pub fn has_arrived(&self, agent: Entity) -> bool {
        self.game.status(agent) == PathStatus::Arrived
    }

    /// Steps until `is_done`, for at most `limit` seconds. Returns whether `is_done` became true.
    pub fn run_until(&mut self, limit: f32, mut is_done: impl FnMut(&Self) -> bool) -> bool {
        (0..(limit / self.game.frame_time) as u32).any(|_| {
            self.game.step();
            is_done(self)
        })
    }

    pub fn describe(&self, agents: &[Entity]) -> String {
        let describe = |&agent: &Entity| {
            format!("{:?} on {}", self.game.status(agent), self.tile_under(agent))
        };
        agents.iter().map(describe).collect::<Vec<_>>().join(", ")
    }

    fn geometry(&self) -> Reference<'_> {
        let (level, is_hex) = (&self.game.level, self.variant.is_hex);
        Reference { level, is_hex, neighbours: Neighbours::Eight, radius: 0.0 }
    }
}

/// Each of `variants` with each seed.
pub fn seeded(
    variants: impl Iterator<Item = Variant> + Clone,
    usual_seeds: u64,
) -> impl Iterator<Item = (u64, Variant)> {
    seeds(usual_seeds).flat_map(move |seed| variants.clone().map(move |variant| (seed, variant)))
}
