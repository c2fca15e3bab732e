mod overlay;
mod rows;

use std::collections::{BTreeMap, btree_map::Entry};

use bevy::math::{IRect, IVec2, Vec2};
use fixedbitset::{Block, FixedBitSet};

use super::{
    Lattice, STEPS, Sector,
    pages::{PAGE_SHIFT, PAGE_SIDE, PAGE_TILES, Pages},
    sector::bit_of,
};

const IN_PAGE: i32 = PAGE_SIDE - 1;

/// Which tiles are floor, and what they cost. Cells are always current, while the index may lag.
#[derive(Debug, Clone)]
pub(crate) struct Cells {
    pub(crate) lattice: Lattice,
    bounds: IRect,
    pages: Pages,
    floor_by_row: FixedBitSet,
    floor_by_column: FixedBitSet,
    /// By sector, and by row within that.
    floor_by_sector: Vec<u64>,
    /// By row: whether the tile is in the same run as the tile to its left. A run is a maximal span
    /// of one row that is all floor of one cost.
    joined: FixedBitSet,
    /// By sector: the tiles whose cost is not 1.
    costed: Vec<u64>,
    /// By page. Empty for a page of plain floor.
    costs: Vec<Vec<f32>>,
    /// How many tiles have each cost other than 1, by the cost's bits.
    cost_counts: BTreeMap<u32, u32>,
    lowest_cost: f32,
    /// By page: the number of each tile's terrain, or zero. Empty for a page with none.
    terrains: Vec<Vec<u8>>,
    /// By page: the step in which each tile was last built on, or zero. Empty for a page with none.
    build_steps: Vec<Vec<u32>>,
    /// By page: how many floor tiles, costs and terrains the page holds.
    contents: Vec<u32>,
    /// Pages that have become empty.
    emptied: Vec<usize>,
}

impl Cells {
    /// Creates cells that are all wall. Only those within `bounds`, maximum included, can be changed.
    pub(super) fn empty(lattice: Lattice, bounds: IRect) -> Self {
        Self {
            lattice,
            bounds,
            pages: Pages::new(),
            floor_by_row: FixedBitSet::with_capacity(PAGE_TILES),
            floor_by_column: FixedBitSet::with_capacity(PAGE_TILES),
            floor_by_sector: vec![0; PAGE_TILES / 64],
            joined: FixedBitSet::with_capacity(PAGE_TILES),
            costed: vec![0; PAGE_TILES / 64],
            costs: vec![Vec::new()],
            cost_counts: BTreeMap::new(),
            lowest_cost: 1.0,
            terrains: vec![Vec::new()],
            build_steps: vec![Vec::new()],
            contents: vec![0],
            emptied: Vec::new(),
        }
    }

    /// Fills empty cells with floor of cost 1.
    pub(super) fn filled(self, mut is_floor: impl FnMut(IVec2) -> bool) -> Self {
        let (bounds, mut cells) = (self.bounds, self);
        for y in bounds.min.y..=bounds.max.y {
            let mut floor_to_left = 0;
            for x in (bounds.min.x & !IN_PAGE..=bounds.max.x).step_by(PAGE_SIDE as usize) {
                let xs = x.max(bounds.min.x)..(x + PAGE_SIDE).min(bounds.max.x + 1);
                let floor = xs.fold(0, |floor, x| {
                    floor | Block::from(is_floor(IVec2::new(x, y))) << (x & IN_PAGE)
                });
                let joined =
                    floor & (floor << 1 | std::mem::replace(&mut floor_to_left, floor >> IN_PAGE));
                if floor != 0 {
                    let page = cells.claim(IVec2::new(x, y));
                    cells.contents[page] += floor.count_ones();
                    cells.joined.as_mut_slice()[line(page, y)] = joined;
                    cells.flip_floor(page, y, floor);
                }
            }
        }
        cells
    }

    /// The lowest and the highest tile.
    pub(crate) fn bounds(&self) -> IRect {
        self.bounds
    }

    pub(super) fn set_bounds(&mut self, bounds: IRect) {
        self.bounds = bounds;
    }

    /// Whether the cell under `point` is floor.
    #[inline(always)]
    pub(crate) fn is_floor_at(&self, point: Vec2) -> bool {
        self.is_floor(self.lattice.cell_at(point))
    }

    /// Whether one step leads from the floor at `from` to `to`.
    #[inline]
    pub(crate) fn can_step(&self, from: IVec2, to: IVec2) -> bool {
        let sides = || [from.with_x(to.x), from.with_y(to.y)].map(|side| self.is_floor(side));
        from.chebyshev_distance(to) == 1
            && self.is_floor(to)
            && (from.manhattan_distance(to) == 1
                || self.lattice.neighbours.allows_diagonal(to - from, sides()))
    }

    /// The cells that one step leads to.
    pub(crate) fn exits(&self, from: IVec2) -> impl Iterator<Item = IVec2> {
        STEPS.into_iter().map(move |step| from + step).filter(move |&to| self.can_step(from, to))
    }

    /// Half of a step is on each of its two cells.
    #[inline]
    pub(crate) fn step_cost(&self, from: IVec2, to: IVec2) -> f32 {
        self.lattice.neighbours.length(to - from) * 0.5 * (self.cost(from) + self.cost(to))
    }

    #[inline]
    pub(super) fn terrain(&self, tile: IVec2) -> u8 {
        self.terrains[self.page_of(tile)].get(bit(0, tile)).copied().unwrap_or(0)
    }

    /// Returns whether the terrain changed.
    #[inline]
    pub(super) fn set_terrain(&mut self, tile: IVec2, terrain: u8) -> bool {
        let old = self.terrain(tile);
        let changes = old != terrain && self.bounds.contains(tile);
        if changes {
            let page = self.claim(tile);
            self.terrains[page].resize(PAGE_TILES, 0);
            self.terrains[page][bit(0, tile)] = terrain;
            self.count(page, old != 0, terrain != 0);
        }
        changes
    }

    /// The step in which `tile` was last built on, if it ever was.
    pub(super) fn build_step(&self, tile: IVec2) -> Option<u32> {
        self.build_steps[self.page_of(tile)].get(bit(0, tile)).copied().filter(|&step| step != 0)
    }

    pub(super) fn set_build_step(&mut self, tile: IVec2, step: u32) {
        let page = self.claim(tile);
        self.build_steps[page].resize(PAGE_TILES, 0);
        self.build_steps[page][bit(0, tile)] = step;
    }

    #[inline]
    pub(crate) fn is_floor(&self, tile: IVec2) -> bool {
        self.floor_by_row.contains(bit(self.page_of(tile), tile))
    }

    #[inline]
    pub(crate) fn cost(&self, tile: IVec2) -> f32 {
        if !self.has_costs() {
            return 1.0;
        }
        self.costs[self.page_of(tile)].get(bit(0, tile)).copied().unwrap_or(1.0)
    }

    /// Like [`cost`](Self::cost), but faster when most tiles are in the same page as the previous tile.
    #[inline(always)]
    pub(crate) fn cost_reader(&self) -> impl FnMut(IVec2) -> f32 {
        let (mut known, mut costs) = (IVec2::MAX, &[][..]);
        move |tile| {
            if ((tile.x ^ known.x) | (tile.y ^ known.y)) >> PAGE_SHIFT != 0 {
                (known, costs) = (tile, &self.costs[self.page_of(tile)]);
            }
            costs.get(bit(0, tile)).copied().unwrap_or(1.0)
        }
    }

    /// Whether any tile costs other than 1.
    #[inline]
    pub(crate) fn has_costs(&self) -> bool {
        !self.cost_counts.is_empty()
    }

    /// No tile costs less, so a distance times this is a lower bound.
    #[inline]
    pub(crate) fn lowest_cost(&self) -> f32 {
        self.lowest_cost
    }

    /// Returns whether the tile changed. Tiles off the map stay walls.
    pub(crate) fn set_floor(&mut self, tile: IVec2, floor: bool) -> bool {
        let changes = self.bounds.contains(tile) && self.is_floor(tile) != floor;
        if changes {
            let page = self.claim(tile);
            self.flip_floor(page, tile.y, 1 << (tile.x & IN_PAGE));
            self.count(page, !floor, floor);
            self.rejoin(tile);
        }
        changes
    }

    /// Returns whether the cost changed. A wall keeps its cost for when it is floor again.
    pub(super) fn set_cost(&mut self, tile: IVec2, cost: f32) -> bool {
        let old = self.cost(tile);
        if !self.bounds.contains(tile) || old == cost {
            return false;
        }
        let page = self.claim(tile);
        self.costs[page].resize(PAGE_TILES, 1.0);
        self.costs[page][bit(0, tile)] = cost;
        self.costed[Sector::of(tile).slot_in(page)] ^=
            u64::from((old == 1.0) != (cost == 1.0)) << bit_of(tile);
        self.count(page, old != 1.0, cost != 1.0);

        if let Entry::Occupied(mut count) = self.cost_counts.entry(old.to_bits()) {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
        if cost != 1.0 {
            *self.cost_counts.entry(cost.to_bits()).or_default() += 1;
        }
        let lowest = self.cost_counts.keys().next();
        self.lowest_cost = lowest.map_or(1.0, |&bits| f32::from_bits(bits).min(1.0));
        self.rejoin(tile);
        true
    }

    #[inline]
    pub(super) fn floor_of(&self, sector: Sector) -> u64 {
        self.floor_by_sector[sector.slot(self)]
    }

    /// The tiles that cost other than 1.
    #[inline]
    pub(super) fn costed_of(&self, sector: Sector) -> u64 {
        if self.has_costs() { self.costed[sector.slot(self)] } else { 0 }
    }

    /// The slot of the page that holds `tile`. A page keeps its slot until it is released.
    #[inline]
    pub(super) fn page_of(&self, tile: IVec2) -> usize {
        self.pages.slot(tile >> PAGE_SHIFT)
    }

    pub(super) fn page_count(&self) -> usize {
        self.pages.len()
    }

    pub(super) fn first_tile_of_page(&self, slot: usize) -> Option<IVec2> {
        self.pages.page_in(slot).map(|page| page << PAGE_SHIFT)
    }

    /// The first tile of each page that is in use.
    pub(crate) fn pages(&self) -> impl Iterator<Item = IVec2> {
        (0..self.page_count()).filter_map(|slot| self.first_tile_of_page(slot))
    }

    /// Frees the slots of pages that hold nothing any more, for other pages to use.
    pub(super) fn release_empty_pages(&mut self) {
        for page in self.emptied.drain(..).filter(|&page| self.contents[page] == 0) {
            self.pages.release(page);
            (self.costs[page], self.terrains[page], self.build_steps[page]) = Default::default();
        }
    }

    #[inline]
    fn flip_floor(&mut self, page: usize, y: i32, mut tiles: Block) {
        self.floor_by_row.as_mut_slice()[line(page, y)] ^= tiles;
        while tiles != 0 {
            let tile = IVec2::new(tiles.trailing_zeros() as i32, y);
            tiles &= tiles - 1;
            self.floor_by_column.as_mut_slice()[line(page, tile.x)] ^= 1 << (y & IN_PAGE);
            self.floor_by_sector[Sector::of(tile).slot_in(page)] ^= 1 << bit_of(tile);
        }
    }

    #[inline]
    fn count(&mut self, page: usize, before: bool, after: bool) {
        self.contents[page] = self.contents[page] + u32::from(after) - u32::from(before);
        if self.contents[page] == 0 {
            self.emptied.push(page);
        }
    }

    #[inline]
    fn claim(&mut self, tile: IVec2) -> usize {
        if self.page_of(tile) == 0 {
            self.pages.claim(tile >> PAGE_SHIFT);
            for bits in [&mut self.floor_by_row, &mut self.floor_by_column, &mut self.joined] {
                bits.grow(self.pages.len() * PAGE_TILES);
            }
            for words in [&mut self.floor_by_sector, &mut self.costed] {
                words.resize(self.pages.len() * PAGE_TILES / 64, 0);
            }
            self.costs.resize(self.pages.len(), Vec::new());
            self.terrains.resize(self.pages.len(), Vec::new());
            self.build_steps.resize(self.pages.len(), Vec::new());
            self.contents.resize(self.pages.len(), 0);
        }
        self.page_of(tile)
    }

    fn rejoin(&mut self, changed: IVec2) {
        for tile in [changed, changed + IVec2::X] {
            let left = tile - IVec2::X;
            let joined =
                self.is_floor(tile) && self.is_floor(left) && self.cost(tile) == self.cost(left);
            self.joined.set(bit(self.page_of(tile), tile), joined);
        }
    }
}

#[inline]
fn bit(page: usize, tile: IVec2) -> usize {
    page * PAGE_TILES + ((tile.y & IN_PAGE) * PAGE_SIDE + (tile.x & IN_PAGE)) as usize
}

#[inline]
fn line(page: usize, line: i32) -> usize {
    page * PAGE_SIDE as usize + (line & IN_PAGE) as usize
}
