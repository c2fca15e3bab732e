use bevy::math::{IVec2, UVec2};

/// A map and the trips to make on it.
pub struct Scenario {
    pub name: String,
    pub grid: Grid,
    pub trips: Vec<Trip>,
}

#[derive(Clone, Copy)]
pub struct Trip {
    pub start: UVec2,
    pub goal: UVec2,
    /// The shortest length by eight neighbours, with no corner cutting.
    pub optimum: f64,
}

#[derive(Clone)]
pub struct Grid {
    pub size: UVec2,
    /// By rows.
    pub floor: Vec<bool>,
}

impl Grid {
    pub fn from_fn(size: UVec2, is_floor: impl FnMut(UVec2) -> bool) -> Self {
        Self { size, floor: tiles(size).map(is_floor).collect() }
    }

    pub fn is_floor(&self, tile: IVec2) -> bool {
        let tile = tile.as_uvec2();
        tile.cmplt(self.size).all() && self.floor[(tile.y * self.size.x + tile.x) as usize]
    }

    /// A random floor tile, or a random wall.
    pub fn any(&self, is_floor: bool, rng: &mut fastrand::Rng) -> UVec2 {
        let mut tiles =
            std::iter::repeat_with(|| UVec2::new(rng.u32(..self.size.x), rng.u32(..self.size.y)))
                .take(100_000);
        tiles.find(|tile| self.is_floor(tile.as_ivec2()) == is_floor).unwrap_or(self.size - 1)
    }

    /// A random floor tile up to 15 from `start`, which is one.
    pub fn near(&self, start: UVec2, rng: &mut fastrand::Rng) -> UVec2 {
        let mut tiles = std::iter::repeat_with(|| {
            start.as_ivec2() + IVec2::new(rng.i32(-15..=15), rng.i32(-15..=15))
        });
        tiles.find(|&tile| self.is_floor(tile)).unwrap_or_default().as_uvec2()
    }

    pub fn tiles(&self) -> impl Iterator<Item = (UVec2, bool)> {
        tiles(self.size).zip(self.floor.iter().copied())
    }
}

pub fn tiles(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| UVec2::new(x, y)))
}

impl Scenario {
    /// Up to `count` trips, spread evenly, since scenario files run from short trips to long.
    pub fn sample(&self, count: usize) -> Vec<Trip> {
        let count = count.min(self.trips.len());
        (0..count).map(|index| self.trips[index * self.trips.len() / count]).collect()
    }
}
