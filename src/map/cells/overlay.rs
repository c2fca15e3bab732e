//! A copy of the cells round one place, in which a search may mark bodies as walls.

use bevy::math::{IRect, IVec2};
use fixedbitset::Block;

use super::{Cells, PAGE_SHIFT, PAGE_SIDE, Sector, line};

const PAGE_WORK: usize = 150;
const COSTS_WORK: usize = 700;

impl Cells {
    /// Becomes the three by three pages of `source` round `centre`, with walls beyond. Returns the work.
    pub(crate) fn copy_round(&mut self, source: &Self, centre: IVec2) -> usize {
        (1..self.pages.len()).for_each(|slot| self.pages.release(slot));
        let first = ((centre >> PAGE_SHIFT) - 1) << PAGE_SHIFT;
        let area = IRect { min: first, max: first + 3 * PAGE_SIDE - 1 };
        (self.lattice, self.bounds, self.lowest_cost) = (source.lattice, area, source.lowest_cost);
        // Only whether there are any costs is read from the counts.
        if self.has_costs() != source.has_costs() {
            self.cost_counts =
                source.cost_counts.iter().take(1).map(|(&cost, &count)| (cost, count)).collect();
        }
        self.emptied.clear();
        let corners = (0..9).map(|index| first + PAGE_SIDE * IVec2::new(index % 3, index / 3));
        corners
            .filter(|&corner| source.page_of(corner) != 0)
            .map(|corner| self.copy_page(source, corner))
            .sum()
    }

    fn copy_page(&mut self, source: &Self, corner: IVec2) -> usize {
        let pages @ [from, to] = [source.page_of(corner), self.claim(corner)];
        let [from_lines, to_lines] = pages.map(|page| line(page, 0)..line(page + 1, 0));
        for (own, other) in [
            (&mut self.floor_by_row, &source.floor_by_row),
            (&mut self.floor_by_column, &source.floor_by_column),
            (&mut self.joined, &source.joined),
        ] {
            own.as_mut_slice()[to_lines.clone()]
                .copy_from_slice(&other.as_slice()[from_lines.clone()]);
        }
        if corner.x == self.bounds.min.x {
            self.joined.as_mut_slice()[to_lines].iter_mut().for_each(|row| *row &= Block::MAX << 1);
        }
        let [from_sectors, to_sectors] = pages
            .map(|page| Sector(IVec2::ZERO).slot_in(page)..Sector(IVec2::ZERO).slot_in(page + 1));
        self.floor_by_sector[to_sectors.clone()]
            .copy_from_slice(&source.floor_by_sector[from_sectors.clone()]);
        self.costed[to_sectors].copy_from_slice(&source.costed[from_sectors]);
        self.costs[to].clone_from(&source.costs[from]);
        self.contents[to] = source.contents[from];
        PAGE_WORK + if self.costs[to].is_empty() { 0 } else { COSTS_WORK }
    }
}
