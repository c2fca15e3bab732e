//! Two floors over each other, in chunks, and the test's own picture of them.

use crate::support::*;

const CHUNK: UVec2 = uvec2(12, 20);
const CHUNKS: u32 = 2;
/// The cost that stands for water in a floor's picture.
const WATER: f32 = 2.0;

/// A tile of one of the floors.
pub type Spot = (usize, UVec2);

pub struct House {
    pub game: Game,
    pub is_hex: bool,
    pub grids: [Entity; 2],
    pub levels: [Level; 2],
    chunks: [[Entity; CHUNKS as usize]; 2],
    /// Each way over a link.
    pub ways: Vec<(Entity, Spot, Spot)>,
}

pub fn any_ground(rng: &mut Rng) -> Option<f32> {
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
    pub fn new(rng: &mut Rng) -> Self {
        let mut game = Game::without_map(GbfsPathingPlugin);
        game.app.add_systems(Update, drive.after(PathingSystems::Apply));
        let levels = [(); 2].map(|()| {
            let (mut level, clutter) = (Level::open(CHUNKS * CHUNK.x, CHUNK.y), 0.2 * rng.f32());
            let partition = rng.u32(..2 * level.size.x);
            for tile in level.tiles() {
                let ground = if rng.f32() < clutter { any_ground(rng) } else { Some(1.0) };
                level.set(tile, ground.filter(|_| tile.x != partition));
            }
            level
        });
        let grids = [(); 2].map(|()| game.app.world_mut().spawn(NavGrid::default()).id());
        let chunks = [[Entity::PLACEHOLDER; CHUNKS as usize]; 2];
        let mut house = Self { game, is_hex: rng.bool(), grids, levels, chunks, ways: Vec::new() };
        (0..2).for_each(|floor| house.load(floor));
        house
    }

    /// Spawns the chunks that a floor lacks.
    pub fn load(&mut self, floor: usize) {
        let (kind, height) = match self.is_hex {
            true => (TilemapType::Hexagon(HexCoordSystem::Row), TILE / 0.866_025_4),
            false => (TilemapType::Square, TILE),
        };
        for (chunk, left) in self.chunks[floor].iter_mut().zip((0..).step_by(CHUNK.x as usize)) {
            let ground = |x, y| self.levels[floor].cost(uvec2(left + x, y).as_ivec2());
            let row = |y| (0..CHUNK.x).map(move |x| char::from(letter(ground(x, y)))).chain([' ']);
            if self.game.app.world().get_entity(*chunk).is_err() {
                let picture: String = (0..CHUNK.y).rev().flat_map(row).collect();
                let parts = (kind, TilemapGridSize::new(TILE, height), at(left as f32, 0.0, 0.0));
                *chunk = self.game.add_tilemap(self.grids[floor], &picture, parts);
            }
        }
    }

    pub fn unload(&mut self, (floor, tile): Spot) {
        self.game.entity(self.chunks[floor][(tile.x / CHUNK.x) as usize]).despawn();
    }

    pub fn unload_floor(&mut self, floor: usize) {
        self.game.entity(self.grids[floor]).despawn_children();
    }

    pub fn edit(&mut self, (floor, tile): Spot, ground: Option<f32>) {
        self.levels[floor].set(tile, ground);
        let chunk = self.chunks[floor][(tile.x / CHUNK.x) as usize];
        self.game.redraw(chunk, tile % CHUNK, letter(ground));
    }

    pub fn add_link(&mut self, rng: &mut Rng) {
        let (from, to, is_one_way) = (self.any_spot(rng), self.any_spot(rng), rng.u32(..3) == 0);
        let to = if rng.u32(..4) == 0 { (to.0, from.1) } else { to };
        let link = if is_one_way { NavLink::one_way } else { NavLink::between };
        let link = link(world(self.centre(from)), world(self.centre(to)))
            .across(self.grids[from.0], self.grids[to.0])
            .with_cost(pick(rng, &[0.01, 1.0, 4.0]))
            .with_traversal(pick(rng, &[Traversal::Jump, Traversal::Glide, Traversal::Game]));
        let link = self.game.app.world_mut().spawn(link).id();
        self.ways.push((link, from, to));
        self.ways.extend((!is_one_way).then_some((link, to, from)));
    }

    pub fn remove_link(&mut self, rng: &mut Rng) {
        if let Some(&(link, ..)) = rng.choice(&self.ways) {
            self.game.entity(link).despawn();
            self.ways.retain(|way| way.0 != link);
        }
    }

    pub fn any_spot(&self, rng: &mut Rng) -> Spot {
        (rng.usize(..2), self.levels[0].any_tile(rng))
    }

    fn geometry(&self) -> Reference<'_> {
        let (level, is_hex) = (&self.levels[0], self.is_hex);
        Reference { level, is_hex, neighbours: Neighbours::Eight, radius: 0.0 }
    }

    pub fn centre(&self, (_, tile): Spot) -> Vec2 {
        self.geometry().centre(tile.as_ivec2())
    }

    pub fn spot_of(&self, entity: Entity) -> Spot {
        let floor = usize::from(self.game.get::<OnGrid>(entity).0 == self.grids[1]);
        (floor, self.geometry().tile_at(self.game.position(entity)).as_uvec2())
    }

    pub fn put(&mut self, entity: Entity, spot: Spot) {
        self.game.teleport(entity, self.centre(spot));
        self.game.entity(entity).insert(OnGrid(self.grids[spot.0]));
    }

    pub fn is_floor(&self, (floor, tile): Spot, agent: &PathAgent) -> bool {
        let swims = agent.profile != NavProfile::default();
        self.levels[floor].cost(tile.as_ivec2()).is_some_and(|cost| cost != WATER || swims)
    }

    /// Where an agent no wider than a tile can get to.
    pub fn reach(&self, start: Spot, agent: &PathAgent) -> Vec<Spot> {
        let kind = *self.game.get(self.chunks[0][0]);
        let (mut reached, mut done) = (vec![start], 0);
        while let Some(&spot @ (floor, tile)) = reached.get(done) {
            let beside = edge_neighbours(kind, self.levels[0].size, tile);
            let beyond = self.ways.iter().filter(|way| way.1 == spot).map(|way| way.2);
            for next in beside.into_iter().map(|tile| (floor, tile)).chain(beyond) {
                if self.is_floor(next, agent) && !reached.contains(&next) {
                    reached.push(next);
                }
            }
            done += 1;
        }
        reached
    }
}
