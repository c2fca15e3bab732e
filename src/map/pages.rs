use bevy::{
    math::{IRect, IVec2, UVec2},
    platform::collections::HashMap,
};
use fixedbitset::Block;

/// A page is a square of tiles, one word of a bitset wide.
pub(super) const PAGE_SIDE: i32 = Block::BITS as i32;
pub(super) const PAGE_SHIFT: u32 = Block::BITS.ilog2();
pub(super) const PAGE_TILES: usize = (PAGE_SIDE * PAGE_SIDE) as usize;
/// The table has at most this many entries for each page in use, and a few more.
const SPARSEST: u64 = 16;
const SPARE_ENTRIES: u64 = 4096;

/// Where each page of a map is stored, by signed page coordinates.
///
/// Only pages that hold something have storage. All others, on the map or off it, share slot 0, which
/// stays solid wall, so no reader checks bounds.
#[derive(Debug, Clone)]
pub(super) struct Pages {
    /// A table of the slots in a box of pages.
    first: IVec2,
    size: UVec2,
    table: Vec<u32>,
    /// The pages that lie too far from the others for the table to cover.
    outliers: HashMap<IVec2, u32>,
    /// By slot.
    pages: Vec<Option<IVec2>>,
    /// By slot: the slots of the pages to the west and to the east.
    beside: Vec<[u32; 2]>,
    unused: Vec<u32>,
}

impl Pages {
    pub(super) fn new() -> Self {
        Self {
            first: IVec2::ZERO,
            size: UVec2::ZERO,
            table: Vec::new(),
            outliers: HashMap::new(),
            pages: vec![None],
            beside: vec![[0; 2]],
            unused: Vec::new(),
        }
    }

    /// One more than the highest slot.
    pub(super) fn len(&self) -> usize {
        self.pages.len()
    }

    #[inline]
    pub(super) fn slot(&self, page: IVec2) -> usize {
        match self.entry(page) {
            Some(entry) => self.table[entry] as usize,
            None => self.slot_of_outlier(page),
        }
    }

    #[inline]
    pub(super) fn beside(&self, slot: usize) -> &[u32; 2] {
        &self.beside[slot]
    }

    pub(super) fn page_in(&self, slot: usize) -> Option<IVec2> {
        self.pages[slot]
    }

    /// Gives a slot to a page that has none.
    pub(super) fn claim(&mut self, page: IVec2) {
        if self.entry(page).is_none() {
            self.widen_table(page);
        }
        let slot = self.unused.pop().unwrap_or(self.pages.len() as u32);
        self.pages.resize(self.pages.len().max(slot as usize + 1), None);
        self.pages[slot as usize] = Some(page);
        self.enter(page, slot);
        self.beside.resize(self.pages.len(), [0; 2]);
        self.beside[slot as usize] =
            [-IVec2::X, IVec2::X].map(|step| self.slot(page + step) as u32);
        self.update_neighbours(slot as usize, slot);
    }

    pub(super) fn release(&mut self, slot: usize) {
        if let Some(page) = self.pages[slot].take() {
            self.unused.push(slot as u32);
            self.update_neighbours(slot, 0);
            match self.entry(page) {
                Some(entry) => self.table[entry] = 0,
                None => _ = self.outliers.remove(&page),
            }
        }
    }

    /// Makes the pages beside `slot` refer to `seen` as their neighbour there.
    fn update_neighbours(&mut self, slot: usize, seen: u32) {
        for (side, neighbour) in
            self.beside[slot].into_iter().enumerate().filter(|&(_, slot)| slot != 0)
        {
            self.beside[neighbour as usize][1 - side] = seen;
        }
    }

    /// Fits the table around the pages in use and `new`, unless that would leave it mostly empty.
    fn widen_table(&mut self, new: IVec2) {
        let all =
            self.pages.iter().flatten().fold(IRect::EMPTY, |all, &page| all.union_point(page));
        // Add a border, so that a lookup just off the map still finds an entry.
        let all = all.union_point(new).inflate(1);
        let size = (all.size() + 1).as_uvec2();
        if size.as_u64vec2().element_product() <= SPARSEST * self.len() as u64 + SPARE_ENTRIES {
            (self.first, self.size) = (all.min, size);
            self.table.clear();
            self.table.resize(size.element_product() as usize, 0);
            self.outliers.clear();
            for slot in 0..self.pages.len() {
                if let Some(page) = self.pages[slot] {
                    self.enter(page, slot as u32);
                }
            }
        }
    }

    fn enter(&mut self, page: IVec2, slot: u32) {
        match self.entry(page) {
            Some(entry) => self.table[entry] = slot,
            None => _ = self.outliers.insert(page, slot),
        }
    }

    #[cold]
    #[inline(never)]
    fn slot_of_outlier(&self, page: IVec2) -> usize {
        self.outliers.get(&page).map_or(0, |&slot| slot as usize)
    }

    #[inline]
    fn entry(&self, page: IVec2) -> Option<usize> {
        let UVec2 { x, y } = (page - self.first).as_uvec2();
        (x < self.size.x && y < self.size.y).then(|| (y * self.size.x + x) as usize)
    }
}
