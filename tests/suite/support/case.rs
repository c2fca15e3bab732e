//! A seeded random map of squares or hexagons, a body on it, and edits to it.

use super::*;

pub const RULES: [Neighbours; 3] =
    [Neighbours::Four, Neighbours::Eight, Neighbours::EightCuttingCorners];
/// The cost of the ground that the map knows as a terrain, which only the profile crosses.
const WATER: f32 = 2.0;

pub struct Case {
    pub seed: u64,
    pub level: Level,
    pub map: NavMap,
    pub is_hex: bool,
    pub radius: f32,
    pub steps: Option<Neighbours>,
    pub profile: NavProfile,
}

impl Case {
    pub fn new(seed: u64, rng: &mut Rng, radius: f32, steps: Option<Neighbours>) -> Self {
        let (is_hex, has_costs) = (seed % 4 >= 2, seed % 2 == 1);
        let mut level =
            Level::random(rng, if seed.is_multiple_of(9) { 120 } else { 45 }, has_costs);
        if radius > 0.5 {
            // A wide body needs more room than most random maps leave.
            for tile in level.tiles() {
                let is_cleared = level.cost(tile.as_ivec2()).is_none()
                    && rng.f32() < 1.0 - 0.15 / (radius * radius);
                level.set(tile, if is_cleared { Some(1.0) } else { level.cost(tile.as_ivec2()) });
            }
        }
        let cost = |tile: UVec2| level.cost(tile.as_ivec2());
        let map = if is_hex {
            NavMap::hexagonal(level.size, cost)
        } else {
            NavMap::from_costs(level.size, cost)
        }
        .unwrap();
        let profile = NavProfile::default();
        let profile =
            if has_costs && rng.bool() { profile.crossing("water", WATER) } else { profile };
        let radius = if is_hex { radius.min(1.5) } else { radius };
        Self { seed, level, map, is_hex, radius, steps, profile }
    }

    pub fn edit(&mut self, rng: &mut Rng) {
        let (mut tile, cost) =
            (self.level.any_tile(rng), Level::any_ground(rng, self.seed % 2 == 1));
        let step = [uvec2(1, 0), uvec2(0, 1), uvec2(1, self.level.size.y - 1)][rng.usize(..3)];
        for _ in 0..rng.u32(1..40) {
            self.level.set(tile, cost);
            self.map.set_walkable(tile, cost.is_some());
            let is_water = cost == Some(WATER) && self.profile != default();
            self.map.set_cost(tile, cost.filter(|_| !is_water).unwrap_or(1.0)).unwrap();
            if is_water {
                self.map.set_terrain(tile, "water").unwrap();
            }
            tile = (tile + step) % self.level.size;
        }
    }

    pub fn options(&self) -> PathOptions<'_> {
        let options = PathOptions::default().with_radius(self.radius).with_profile(&self.profile);
        self.steps.map_or(options, |steps| options.by_steps(steps))
    }

    pub fn reference(&self) -> Reference<'_> {
        let neighbours = self.steps.unwrap_or(Neighbours::Eight);
        Reference { level: &self.level, is_hex: self.is_hex, neighbours, radius: self.radius }
    }

    /// A random tile that the body fits on.
    pub fn any_start(&self, rng: &mut Rng) -> Option<UVec2> {
        let reference = self.reference();
        let fits = |tile: &UVec2| reference.cost_at(reference.node_of(*tile)).is_some();
        (0..50).map(|_| self.level.any_tile(rng)).find(fits)
    }

    /// The level whose tiles are the body's cells, so that a point on it moves as the body does.
    pub fn level_of_cells(&self) -> Level {
        let (reference, mut cells) = (self.reference(), self.level.clone());
        let between = i32::from(reference.is_even() && !self.is_hex);
        for cell in self.level.tiles() {
            cells.set(cell, reference.cost_at(reference.node_of(cell) + between));
        }
        cells
    }

    /// The cell of a body whose centre is at `point`.
    pub fn cell_at(&self, point: Vec2) -> IVec2 {
        let reference = self.reference();
        let between = reference.centre(IVec2::ONE) / if self.is_hex { 3.0 } else { 2.0 };
        reference.tile_at(if reference.is_even() { point - between } else { point })
    }

    pub fn cost_of_steps(&self, reference: &Reference, points: &[Vec2], context: &str) -> f32 {
        let tiles: Vec<_> = points.iter().map(|&point| reference.tile_at(point)).collect();
        for (&tile, &point) in tiles.iter().zip(points) {
            assert_near(point, reference.centre(tile), 1e-4);
        }
        let cost = |step: &[IVec2]| reference.step(step[0], step[1], |tile| self.level.cost(tile));
        tiles
            .windows(2)
            .map(|step| cost(step).unwrap_or_else(|| panic!("{context}: {step:?} is no step")))
            .sum()
    }

    /// The least and the greatest cost, since a line along the edge between two tiles may count as on either.
    pub fn cost_of_line(&self, reference: &Reference, points: &[Vec2], context: &str) -> Vec2 {
        let may_cut = self.steps == Some(Neighbours::EightCuttingCorners) && !self.is_hex;
        let legs = points.windows(2).flat_map(|leg| {
            let (length, parts) =
                (leg[0].distance(leg[1]), (30.0 * leg[0].distance(leg[1])).ceil());
            (0..parts as u32)
                .map(move |part| (leg[0].lerp(leg[1], (part as f32 + 0.5) / parts), length / parts))
        });
        let cost = |(index, (point, length)): (usize, (Vec2, f32))| {
            let depth =
                if index % 4 == 0 && !may_cut { reference.depth_in_walls(point) } else { 0.0 };
            assert!(depth < 0.004, "{context}: {depth} in a wall at {point} of {points:?}");
            let [one, other] = [1e-3, -1e-3]
                .map(|nudge| self.level.cost(reference.tile_at(point + nudge)).unwrap_or(1.0));
            length * vec2(0.98 * one.min(other), 1.02 * one.max(other))
        };
        legs.enumerate().map(cost).sum()
    }
}
