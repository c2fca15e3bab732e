//! The small graph and the good heuristic that make greedy search work, and their upkeep.

mod border;
mod components;
mod distances;
mod gates;
mod landmarks;

use std::{
    collections::VecDeque,
    task::{Poll, ready},
};

use bevy::math::IVec2;
use fixedbitset::FixedBitSet;

pub(crate) use components::Component;
use components::Components;
use gates::{Changes, Gate};
pub(crate) use gates::{Gates, Port};
pub(crate) use landmarks::GoalDistances;
use landmarks::Landmarks;

use super::{Cells, Sector};
use crate::search::{Budget, Frontier};

/// How far the first build has come.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Build {
    Sectors { next: Sector },
    Components { next: Gate },
    Landmarks,
    Done,
}

#[derive(Debug, Clone)]
pub(crate) struct Index {
    pub(crate) gates: Gates,
    pub(crate) components: Components,
    pub(crate) landmarks: Landmarks,
    build: Build,
    edited: VecDeque<Sector>,
    is_edited: FixedBitSet,
    changes: Changes,
    /// For sectors of uneven cost. An edit with no `App` has no arena to borrow.
    frontier: Frontier,
}

impl Index {
    /// An index that is still to be built, by [`repair`](Self::repair).
    pub(super) fn new(cells: &Cells) -> Self {
        // Growing these tables later would copy them, in one long step.
        let gates = border::count_openings(cells) * 3 / 2;
        Self {
            gates: Gates::with_capacity(gates),
            components: Components::default(),
            landmarks: Landmarks::with_capacity(gates),
            build: Build::Sectors { next: Sector::of(cells.bounds().min) },
            edited: VecDeque::new(),
            is_edited: FixedBitSet::new(),
            changes: Changes::default(),
            frontier: Frontier::default(),
        }
    }

    /// Whether it can be searched, though it may lag behind the cells.
    pub(crate) fn is_built(&self) -> bool {
        self.build == Build::Done
    }

    /// Whether it agrees with the cells.
    pub(crate) fn is_current(&self) -> bool {
        self.is_built()
            && self.edited.is_empty()
            && self.components.is_settled()
            && self.landmarks.is_settled()
    }

    /// The component of a floor tile, or `None` if its region has no gate.
    pub(crate) fn component_at(&self, tile: IVec2, cells: &Cells) -> Option<Component> {
        let port = self.gates.ports_round(tile, cells).next()?;
        Some(self.components.of(port.gate()))
    }

    pub(super) fn note_edit(&mut self, tile: IVec2, cells: &Cells) {
        let sector = Sector::of(tile);
        if let Build::Sectors { next } = self.build
            && next == Sector::of(cells.bounds().min)
        {
            // The first build has not begun, and will see it.
            return;
        }
        self.is_edited.grow(Sector::slots(cells));
        if !self.is_edited.put(sector.slot(cells)) {
            self.edited.push_back(sector);
        }
    }

    /// Builds it, and brings it up to date with the cells. No search may be paused on it.
    pub(super) fn repair(&mut self, cells: &Cells, budget: &mut Budget) -> Poll<()> {
        ready!(self.build(cells, budget));
        loop {
            ready!(self.components.settle(&self.gates, budget));
            let Some(&sector) = self.edited.front() else {
                return self.landmarks.settle(&self.gates, budget);
            };
            ready!(budget.poll());
            self.edited.pop_front();
            self.is_edited.remove(sector.slot(cells));
            self.rebuild(sector, cells, budget);
            self.components.note(&self.changes, &self.gates);
            self.landmarks.note(&self.changes, &self.gates, budget);
        }
    }

    /// Sharpens a heuristic that edits have blunted. No search may be paused on it.
    pub(super) fn refresh(&mut self, budget: &mut Budget) {
        if self.is_current() {
            _ = self.landmarks.refresh(&self.gates, &self.components, budget);
        }
    }

    fn build(&mut self, cells: &Cells, budget: &mut Budget) -> Poll<()> {
        let (first, last) = (Sector::of(cells.bounds().min).0, Sector::of(cells.bounds().max).0);
        while self.build != Build::Done {
            ready!(budget.poll());
            self.build = match self.build {
                Build::Sectors { next } if next.0.y > last.y => Build::Components { next: 0 },
                Build::Sectors { next } if next.0.x > last.x => {
                    Build::Sectors { next: Sector(IVec2::new(first.x, next.0.y + 1)) }
                }
                Build::Sectors { next } => {
                    budget.spend(8);
                    if next.floor(cells) != 0 {
                        self.rebuild(next, cells, budget);
                    }
                    Build::Sectors { next: Sector(next.0 + IVec2::X) }
                }
                Build::Components { next } if (next as usize) < self.gates.len() => {
                    ready!(self.components.label(next, &self.gates, budget));
                    budget.spend(1);
                    Build::Components { next: next + 1 }
                }
                Build::Components { .. } => {
                    self.landmarks.begin();
                    Build::Landmarks
                }
                Build::Landmarks | Build::Done => {
                    ready!(self.landmarks.refresh(&self.gates, &self.components, budget));
                    Build::Done
                }
            };
        }
        Poll::Ready(())
    }

    fn rebuild(&mut self, sector: Sector, cells: &Cells, budget: &mut Budget) {
        self.gates.rebuild(sector, cells, &mut self.frontier, &mut self.changes, budget);
        self.landmarks.make_room(self.gates.len());
    }
}
