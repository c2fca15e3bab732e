//! Two floors over each other, in chunks, and the test's own picture of them.

use bevy::ecs::entity_disabling::Disabled;

use crate::support::*;

const CHUNK: UVec2 = uvec2(12, 20);
const CHUNKS: usize = 2;
const SIZE: UVec2 = uvec2(CHUNKS as u32 * CHUNK.x, CHUNK.y);
/// The cost that stands for water in a floor's picture.
const WATER: f32 = 2.0;

/// A floor, and a tile of it as it lies in the world.
pub type Spot = (usize, IVec2);

struct Floor {
    grid: Entity,
    level: Level,
    chunks: [Entity; CHUNKS],
    is_in_place: [bool; CHUNKS],
    /// How many tiles the whole has been moved to the right.
    shift: i32,
}

struct Link {
    entity: Entity,
    ends: [Spot; 2],
    is_one_way: bool,
    is_enabled: bool,
    shift: i32,
}

pub struct House {
    pub game: Game,
    pub is_hex: bool,
    floors: [Floor; 2],
    links: Vec<Link>,
}

fn any_ground(rng: &mut Rng) -> Option<f32> {
    pick(rng, &[None, None, None, Some(1.0), Some(WATER), Some(8.0), Some(0.5)])
}

fn letter(ground: Option<f32>) -> u8 {
    match ground {
        None => b'#',
        Some(WATER) => b'w',
        Some(8.0) => b'~',
        Some(0.5) => b'=',
        Some(_) => b'.',
    }
}

impl House {
    pub fn new(game: Game, rng: &mut Rng) -> Self {
        let levels = [(); 2].map(|()| {
            let mut level = Level::open(SIZE.x, SIZE.y);
            let (clutter, partition) = (0.6 * rng.f32() * rng.f32(), rng.u32(..2 * level.size.x));
            for tile in level.tiles() {
                let ground = if rng.f32() < clutter { any_ground(rng) } else { Some(1.0) };
                level.set(tile, ground.filter(|_| tile.x != partition));
            }
            level
        });
        Self::build(game, levels, rng.bool())
    }

    /// Both floors have `level` in a corner, and walls elsewhere.
    pub fn of(game: Game, level: &Level) -> Self {
        let level = Level::from_fn(SIZE.x, SIZE.y, |tile| level.cost(tile.as_ivec2()).is_some());
        Self::build(game, [level.clone(), level], false)
    }

    fn build(mut game: Game, levels: [Level; 2], is_hex: bool) -> Self {
        game.app.add_systems(Update, drive.after(PathingSystems::Apply));
        let floors = levels.map(|level| {
            let (grid, chunks) = (game.spawn(Vec2::ZERO, ()), [Entity::PLACEHOLDER; CHUNKS]);
            Floor { grid, level, chunks, is_in_place: [false; CHUNKS], shift: 0 }
        });
        let mut house = Self { game, is_hex, floors, links: Vec::new() };
        (0..2).for_each(|floor| house.mend(floor));
        house
    }

    pub fn grid(&self, floor: usize) -> Entity {
        self.floors[floor].grid
    }

    fn kind(&self) -> TilemapType {
        if self.is_hex { TilemapType::Hexagon(HexCoordSystem::Row) } else { TilemapType::Square }
    }

    /// Puts a floor back where it belongs, with all its chunks.
    pub fn mend(&mut self, floor: usize) {
        let (kind, height) = (self.kind(), if self.is_hex { TILE / 0.866_025_4 } else { TILE });
        let Floor { grid, level, chunks, is_in_place, shift } = &mut self.floors[floor];
        (*is_in_place, *shift) = ([true; CHUNKS], 0);
        self.game
            .entity(*grid)
            .insert((NavGrid::default(), at(0.0, 0.0, 0.0)))
            .remove::<Disabled>();
        for (chunk, left) in chunks.iter_mut().zip((0..).step_by(CHUNK.x as usize)) {
            if !self.game.exists(*chunk) {
                let ground = |x, y| level.cost(uvec2(left + x, y).as_ivec2());
                let row = |y| (0..CHUNK.x).map(move |x| letter(ground(x, y)).into()).chain([' ']);
                let picture: String = (0..CHUNK.y).rev().flat_map(row).collect();
                let parts = (kind, TilemapGridSize::new(TILE, height));
                *chunk = self.game.add_tilemap(*grid, &picture, parts);
            }
            self.game.entity(*chunk).insert(at(left as f32, 0.0, 0.0)).remove::<Disabled>();
        }
    }

    /// Despawns, disables or moves a chunk or a whole floor.
    pub fn meddle_with_maps(&mut self, rng: &mut Rng) {
        let (floor, number) = (&mut self.floors[rng.usize(..2)], rng.usize(..CHUNKS));
        if rng.bool() && self.game.exists(floor.chunks[number]) {
            floor.is_in_place[number] = false;
            let mut chunk = self.game.entity(floor.chunks[number]);
            match rng.u32(..3) {
                0 => chunk.despawn(),
                1 => _ = chunk.insert(Disabled),
                _ => _ = chunk.insert(at(60.0 + 20.0 * number as f32, 0.0, 0.0)),
            }
        } else if rng.bool() {
            floor.shift = rng.i32(-3..=3);
            self.game.teleport(floor.grid, Vec2::X * floor.shift as f32);
        } else {
            floor.is_in_place = [false; CHUNKS];
            let mut grid = self.game.entity(floor.grid);
            match rng.u32(..3) {
                0 => grid.despawn_children(),
                1 => grid.insert(Disabled),
                _ => grid.remove::<NavGrid>(),
            };
        }
    }

    /// Replaces, despawns, disables or moves the tile at `spot`, or the nearest.
    pub fn meddle_with_tile(&mut self, rng: &mut Rng, (floor, tile): Spot) {
        let Floor { level, chunks, .. } = &mut self.floors[floor];
        let tile = tile.max(IVec2::ZERO).as_uvec2().min(level.size - 1);
        let (chunk, own) = (chunks[(tile.x / CHUNK.x) as usize], tile % CHUNK);
        if !self.game.exists(chunk) {
            return;
        }
        let other = uvec2(rng.u32(..CHUNK.x), rng.u32(..CHUNK.y));
        let entities = [own, other].map(|at| self.game.get::<TileStorage>(chunk).get(&at.into()));
        match (rng.u32(..8), entities) {
            (0, _) => {
                level.set(tile, None);
                self.game.redraw(chunk, own, b'_');
            }
            // A disabled tile still counts.
            (1, [Some(entity), _]) => _ = self.game.entity(entity).insert(Disabled),
            (2, [Some(first), Some(second)]) => {
                let tiles = [tile, tile - own + other];
                let grounds = tiles.map(|tile| level.cost(tile.as_ivec2()));
                level.set(tiles[0], grounds[1]);
                level.set(tiles[1], grounds[0]);
                for (entity, to) in [(first, TilePos::from(other)), (second, own.into())] {
                    self.game.entity(entity).insert(to);
                    self.game.entity(chunk).get_mut::<TileStorage>().unwrap().set(&to, entity);
                }
            }
            _ => {
                let ground = any_ground(rng);
                level.set(tile, ground);
                self.game.redraw(chunk, own, letter(ground));
            }
        }
    }

    pub fn add_link(&mut self, rng: &mut Rng) {
        let (from, to, is_one_way) = (self.any_spot(rng), self.any_spot(rng), rng.u32(..3) == 0);
        let to = if rng.u32(..4) == 0 { (to.0, from.1) } else { to };
        let link = if is_one_way { NavLink::one_way } else { NavLink::between };
        let link = link(world(self.centre(from)), world(self.centre(to)))
            .across(self.grid(from.0), self.grid(to.0))
            .with_cost(pick(rng, &[0.01, 1.0, 4.0]))
            .with_traversal(pick(rng, &[Traversal::Jump, Traversal::Glide, Traversal::Game]));
        let entity = self.game.app.world_mut().spawn(link).id();
        self.links.push(Link { entity, ends: [from, to], is_one_way, is_enabled: true, shift: 0 });
    }

    /// Spawns, despawns, disables, enables or moves a link.
    pub fn meddle_with_links(&mut self, rng: &mut Rng) {
        let number = rng.usize(..20);
        let Some(link) = self.links.get_mut(number) else { return self.add_link(rng) };
        let mut entity = self.game.entity(link.entity);
        match rng.u32(..4) {
            0 => {
                link.is_enabled ^= true;
                if link.is_enabled {
                    entity.remove::<Disabled>()
                } else {
                    entity.insert(Disabled)
                };
            }
            1 => {
                link.shift = rng.i32(-2..=2);
                entity.insert(at(link.shift as f32, 0.0, 0.0));
            }
            _ => {
                entity.despawn();
                self.links.swap_remove(number);
            }
        }
    }

    pub fn any_spot(&self, rng: &mut Rng) -> Spot {
        (rng.usize(..2), self.floors[0].level.any_tile(rng).as_ivec2())
    }

    /// Every tile of both floors, while they are in place.
    pub fn spots(&self) -> impl Iterator<Item = Spot> {
        let tiles = |floor: usize| self.floors[floor].level.tiles();
        (0..2).flat_map(move |floor| tiles(floor).map(move |tile| (floor, tile.as_ivec2())))
    }

    pub fn geometry(&self) -> Reference<'_> {
        let (level, is_hex) = (&self.floors[0].level, self.is_hex);
        Reference { level, is_hex, neighbours: Neighbours::Eight, radius: 0.0 }
    }

    pub fn centre(&self, (_, tile): Spot) -> Vec2 {
        self.geometry().centre(tile)
    }

    pub fn floor_of(&self, entity: Entity) -> usize {
        usize::from(self.game.get::<OnGrid>(entity).0 == self.grid(1))
    }

    pub fn spot_of(&self, entity: Entity) -> Spot {
        (self.floor_of(entity), self.geometry().tile_at(self.game.position(entity)))
    }

    /// Where an entity is, unless it is gone.
    pub fn find(&self, entity: Entity) -> Option<Spot> {
        self.game.exists(entity).then(|| self.spot_of(entity))
    }

    /// Between two entities. It is infinite from floor to floor.
    pub fn distance(&self, one: Entity, other: Entity) -> f32 {
        let is_on_one_floor = self.game.get::<OnGrid>(one) == self.game.get(other);
        let distance = self.game.position(one).distance(self.game.position(other));
        if is_on_one_floor { distance } else { f32::INFINITY }
    }

    pub fn put(&mut self, entity: Entity, spot: Spot) {
        let grid = OnGrid(self.grid(spot.0));
        self.game.teleport(entity, self.centre(spot));
        self.game.entity(entity).insert(grid);
    }

    pub fn is_inside(&self, (floor, tile): Spot) -> bool {
        let Floor { level, is_in_place, shift, .. } = &self.floors[floor];
        let tile = (tile - IVec2::X * shift).as_uvec2();
        tile.cmplt(level.size).all() && is_in_place[(tile.x / CHUNK.x) as usize]
    }

    pub fn is_floor(&self, spot @ (floor, tile): Spot, agent: &PathAgent) -> bool {
        let Floor { level, shift, .. } = &self.floors[floor];
        let is_crossed = |cost| cost != WATER || agent.profile != NavProfile::default();
        self.is_inside(spot) && level.cost(tile - IVec2::X * shift).is_some_and(is_crossed)
    }

    /// Whether an agent's centre is on floor, and whether its whole body is. Only free agents on
    /// squares are round.
    pub fn footing(&self, entity: Entity) -> [bool; 2] {
        let (spot @ (floor, tile), agent) =
            (self.spot_of(entity), self.game.get::<PathAgent>(entity));
        let (at, is_round) =
            (self.game.position(entity), !self.is_hex && agent.movement == Movement::Free);
        let is_clear = |near: IVec2| {
            ((at - near.as_vec2()).abs() - 0.5).max(Vec2::ZERO).length() > agent.radius - 0.01
                || self.is_floor((floor, near), agent)
        };
        let mut near = (0..25).map(|index| tile + ivec2(index % 5, index / 5) - 2);
        [self.is_floor(spot, agent), is_round && near.all(is_clear)]
    }

    /// Whether `at` is on the edge of a tile, where rounding decides which it is in.
    pub fn is_on_edge(&self, at: Vec2) -> bool {
        let tile_at = |offset: Vec2| self.geometry().tile_at(at + 1e-3 * offset);
        tile_at(Vec2::X) != tile_at(Vec2::NEG_X) || tile_at(Vec2::Y) != tile_at(Vec2::NEG_Y)
    }

    /// How far `agent` would reach into a wall at `point`, while the floors are in place.
    pub fn depth_in_walls(&self, floor: usize, point: Vec2, agent: &PathAgent) -> f32 {
        let is_floor = |tile: UVec2| self.is_floor((floor, tile.as_ivec2()), agent);
        let level = &Level::from_fn(SIZE.x, SIZE.y, is_floor);
        Reference { level, radius: agent.radius, ..self.geometry() }.depth_in_walls(point)
    }

    /// Whether no wall lies between `from` and the tile `to`, while the floors are in place.
    pub fn sees(&self, from: Vec2, to @ (floor, tile): Spot) -> bool {
        let samples = (10.0 * from.distance(self.centre(to))).ceil();
        let points = (0..samples as u32).map(|n| from.lerp(self.centre(to), n as f32 / samples));
        let mut passed = points.map(|point| self.geometry().tile_at(point));
        passed.all(|passed| passed == tile || self.floors[floor].level.cost(passed).is_some())
    }

    /// The ends of each link in force, once for each direction that it can be taken in.
    pub fn links(&self) -> Vec<[Spot; 2]> {
        let mut ways = Vec::new();
        for link in self.links.iter().filter(|link| link.is_enabled) {
            let [from, to] = link.ends.map(|(floor, tile)| (floor, tile + IVec2::X * link.shift));
            ways.push([from, to]);
            ways.extend((!link.is_one_way).then_some([to, from]));
        }
        ways
    }
}
