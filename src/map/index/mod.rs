//! The index for hierarchical pathfinding (HPA*): portals, connected components, landmarks, and their repair.

mod border;
mod build;
mod components;
mod distances;
mod landmarks;
mod portals;

use std::{
    collections::VecDeque,
    task::{Poll, ready},
};

use bevy::math::IVec2;
use fixedbitset::FixedBitSet;

use build::Build;
pub(crate) use components::Component;
use components::Components;
pub(crate) use distances::Distances;
pub(crate) use landmarks::GoalDistances;
use landmarks::Landmarks;
use portals::Changes;
pub(crate) use portals::{PortalSide, Portals, SideRecord};

use super::{Cells, STEPS, Sector};
use crate::search::{Budget, Frontier};

/// After this many repairs in a row have run out of budget, edits are outpacing the repairs.
const OVERDUE_AFTER: u8 = 12;

/// The index of one profile map. It starts empty, and [`repair`](Self::repair) builds it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Index {
    pub(crate) portals: Portals,
    pub(crate) components: Components,
    pub(crate) landmarks: Landmarks,
    build: Build,
    edited: VecDeque<Sector>,
    is_edited: FixedBitSet,
    changes: Changes,
    /// Whether `changes` are still merging components. The landmarks are updated after that.
    is_joining: bool,
    /// How many repairs have run out of budget since the index was last current.
    unfinished_repairs: u8,
    /// For sectors of uneven cost. An edit with no `App` has no arena to borrow.
    frontier: Frontier,
}

impl Index {
    /// Whether the index can be searched, though it may lag behind the cells.
    pub(crate) fn is_built(&self) -> bool {
        self.build == Build::Done
    }

    /// Whether the index agrees with the cells.
    pub(crate) fn is_current(&self) -> bool {
        self.is_built()
            && self.edited.is_empty()
            && self.components.is_settled()
            && self.landmarks.unsettled() == 0
    }

    /// Whether the index has lagged for so long that it may never catch up.
    pub(crate) fn is_overdue(&self) -> bool {
        self.unfinished_repairs > OVERDUE_AFTER
    }

    /// The component of a floor tile, or `None` if its region has no portal.
    pub(crate) fn component_at(&self, tile: IVec2, cells: &Cells) -> Option<Component> {
        let side = self.portals.sides_around(tile, cells).next()?;
        Some(self.components.of(side.portal()))
    }

    #[inline]
    pub(super) fn note_edit(&mut self, tile: IVec2, cells: &Cells) {
        if matches!(self.build, Build::NotBegun | Build::Count(..) | Build::Reserve(_)) {
            return;
        }
        self.is_edited.grow(Sector::slots(cells));
        // A sector's corner lies beside a diagonal step between two other sectors.
        let is_corner = ((tile + 1) & (Sector::SIDE - 1)).max_element() < 2;
        let beside = STEPS[..if is_corner { 4 } else { 0 }].iter().map(|step| tile + step);
        for tile in beside.filter(|&tile| cells.is_floor(tile)).chain([tile]) {
            if !self.is_edited.put(Sector::of(tile).slot(cells)) {
                self.edited.push_back(Sector::of(tile));
            }
        }
    }

    /// Builds the index, and brings it up to date with the cells. No search may be paused on it.
    pub(super) fn repair(&mut self, cells: &Cells, budget: &mut Budget) -> Poll<()> {
        ready!(self.build(cells, budget));
        let poll = self.catch_up(cells, budget);
        self.unfinished_repairs =
            if self.is_current() { 0 } else { self.unfinished_repairs.saturating_add(1) };
        poll
    }

    fn catch_up(&mut self, cells: &Cells, budget: &mut Budget) -> Poll<()> {
        loop {
            if self.is_joining {
                let Self { portals, components, landmarks, .. } = self;
                ready!(components.join(portals, budget, |merged| landmarks.absorb(merged)));
                landmarks.note(&self.changes, portals, budget);
                self.is_joining = false;
            }
            ready!(self.components.split(&self.portals, budget));
            // Propagating many edits at once is cheaper, but endless edits must not grow the queue
            // without limit.
            if self.edited.is_empty() || self.landmarks.unsettled() > self.portals.len() {
                ready!(self.landmarks.settle(&self.portals, budget));
            }
            let Some(&sector) = self.edited.front() else { return Poll::Ready(()) };
            ready!(budget.poll());
            self.edited.pop_front();
            self.is_edited.remove(sector.slot(cells));
            self.portals.rebuild(sector, cells, &mut self.frontier, &mut self.changes, budget);
            self.landmarks.reserve(self.portals.len());
            self.components.note(&self.changes, &self.portals);
            self.is_joining = true;
        }
    }

    /// Tightens the landmark bounds that edits have loosened. No search may be paused on the index.
    pub(crate) fn refresh(&mut self, budget: &mut Budget) {
        if self.is_current() {
            _ = self.landmarks.refresh(&self.portals, &self.components, budget);
        }
    }
}
