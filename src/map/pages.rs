use bevy::math::{IRect, IVec2, UVec2};
use fixedbitset::Block;

/// A page is a square of tiles, one word of a bitset wide.
pub(super) const PAGE_SIDE: i32 = Block::BITS as i32;
pub(super) const PAGE_SHIFT: u32 = Block::BITS.ilog2();
pub(super) const PAGE_TILES: usize = (PAGE_SIDE * PAGE_SIDE) as usize;

/// Where each page of a map is stored, by signed page coordinates.
///
/// Only pages that were written to have storage. All others, on the map or off it, share slot 0,
/// which stays solid wall, so no reader checks bounds.
#[derive(Debug, Clone)]
pub(super) struct Pages {
    first: IVec2,
    size: UVec2,
    slots: Vec<u32>,
    in_use: u32,
}

impl Pages {
    pub(super) fn covering(tiles: IRect) -> Self {
        let first = tiles.min >> PAGE_SHIFT;
        let size = ((tiles.max >> PAGE_SHIFT) - first + 1).as_uvec2();
        Self { first, size, slots: vec![0; size.element_product() as usize], in_use: 1 }
    }

    pub(super) fn len(&self) -> usize {
        self.in_use as usize
    }

    #[inline]
    pub(super) fn slot(&self, page: IVec2) -> usize {
        self.entry(page).map_or(0, |entry| self.slots[entry] as usize)
    }

    /// Gives `page` a slot of its own, unless it has one or is off the map.
    pub(super) fn claim(&mut self, page: IVec2) {
        if let Some(entry) = self.entry(page).filter(|&entry| self.slots[entry] == 0) {
            self.slots[entry] = self.in_use;
            self.in_use += 1;
        }
    }

    #[inline]
    fn entry(&self, page: IVec2) -> Option<usize> {
        let UVec2 { x, y } = (page - self.first).as_uvec2();
        (x < self.size.x && y < self.size.y).then(|| (y * self.size.x + x) as usize)
    }
}
