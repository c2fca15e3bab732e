use std::task::{Poll, ready};

use bevy::math::{IRect, IVec2};

use super::{Cells, Lattice, index::Index};
use crate::search::Budget;

/// The map as one kind of agent sees it.
#[derive(Debug, Clone)]
pub(crate) struct ProfileMap {
    pub(crate) cells: Cells,
    pub(crate) index: Index,
}

/// All wall, and with no index.
impl Default for ProfileMap {
    fn default() -> Self {
        Self::new(Cells::empty(Lattice::default(), IRect::default()))
    }
}

impl ProfileMap {
    /// The index is left for [`repair`](Self::repair) to build.
    pub(super) fn new(cells: Cells) -> Self {
        Self { cells, index: Index::default() }
    }

    /// Changes a cell now, and the index at the next repair. Returns whether anything changed.
    #[inline]
    pub(super) fn edit(&mut self, cell: IVec2, is_floor: bool, cost: f32) -> bool {
        let has_changed = self.cells.set_floor(cell, is_floor) | self.cells.set_cost(cell, cost);
        if has_changed {
            self.index.note_edit(cell, &self.cells);
        }
        has_changed
    }

    /// Builds the index, or brings it up to date. No search may be paused on it.
    pub(super) fn repair(&mut self, budget: &mut Budget) -> Poll<()> {
        ready!(self.index.repair(&self.cells, budget));
        // Only now is the index sure not to refer to the empty pages.
        self.cells.release_empty_pages();
        Poll::Ready(())
    }
}
