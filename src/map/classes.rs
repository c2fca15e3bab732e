//! A profile map for each non-default kind of agent in use, built from the tiles on demand.

use std::{
    sync::OnceLock,
    task::{Poll, ready},
};

use bevy::math::IVec2;

use super::{
    Cells, Lattice, NavProfile, ProfileMap, Sector,
    limits::{MAX_COST, MAX_KINDS, MIN_COST},
    tiles::TileStore,
};
use crate::search::Budget;

const CELL_WORK: usize = 20;
const ROW_WORK: usize = 5;

/// Identifies one of a map's profile maps.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct ClassId(Option<u8>);

impl ClassId {
    /// An index of up to [`MAX_KINDS`], unique among the profile maps of one map.
    pub(crate) fn index(self) -> usize {
        self.0.map_or(MAX_KINDS, usize::from)
    }
}

/// Agents of one profile, width and neighbour rule, and their profile map.
#[derive(Debug, Clone)]
pub(super) struct AgentClass {
    pub(super) profile: NavProfile,
    pub(super) profile_map: ProfileMap,
    /// How many sectors have been read from the tiles. `None` once all are read.
    read: Option<usize>,
}

impl AgentClass {
    pub(super) fn new(profile: &NavProfile, lattice: Lattice, tiles: &TileStore) -> Self {
        let profile_map = ProfileMap::new(Cells::empty(lattice, tiles.plain.cells.bounds()));
        Self { profile: profile.clone(), profile_map, read: Some(0) }
    }

    pub(super) fn is_read(&self) -> bool {
        self.read.is_none()
    }

    pub(super) fn repair(&mut self, tiles: &TileStore, budget: &mut Budget) -> Poll<()> {
        let source = &tiles.plain.cells;
        while let Some(slot) = self.read.filter(|&slot| slot < Sector::slots(source)) {
            ready!(budget.poll());
            if let Some(sector) = Sector::in_slot(slot, source) {
                let some =
                    if self.profile.crosses_terrain() { u64::MAX } else { sector.floor(source) };
                sector.tiles(some).for_each(|cell| self.read_cell(cell, tiles));
                let rows = self.profile_map.cells.lattice.rows().count();
                budget
                    .spend(CELL_WORK + some.count_ones() as usize * (CELL_WORK + rows * ROW_WORK));
            }
            self.read = Some(slot + 1);
        }
        self.read = None;
        self.profile_map.repair(budget)
    }

    /// Updates the cells at once, so that a new wall stops bodies in the same frame.
    pub(super) fn note_edit(&mut self, tile: IVec2, tiles: &TileStore) {
        let is_crossed = tiles.cost_for(tile, &self.profile).is_some();
        for cell in self.profile_map.cells.lattice.covering(tile) {
            if is_crossed {
                self.read_cell(cell, tiles)
            } else {
                _ = self.profile_map.edit(cell, false, 1.0)
            }
        }
    }

    fn read_cell(&mut self, cell: IVec2, tiles: &TileStore) {
        let (lattice, profile) = (self.profile_map.cells.lattice, &self.profile);
        let fits = lattice.rows().all(|(y, xs)| {
            let (y, left, right) = (cell.y + y, cell.x + xs.start(), cell.x + xs.end());
            profile.crosses_floor() && tiles.plain.cells.is_all_floor::<false>(y, left, right)
                || profile.crosses_terrain()
                    && (left..=right)
                        .all(|x| tiles.cost_for(IVec2::new(x, y), &self.profile).is_some())
        });
        let is_uneven = fits && (tiles.plain.cells.has_costs() || profile.crosses_terrain());
        let costs = || lattice.middle(cell).filter_map(|tile| tiles.cost_for(tile, &self.profile));
        let cost = if is_uneven { costs().fold(MIN_COST, f32::max).min(MAX_COST) } else { 1.0 };
        self.profile_map.edit(cell, fits, cost);
    }
}

/// A map's agent classes. Direct queries have only a shared reference, so that is enough to add a class.
#[derive(Debug, Clone, Default)]
pub(super) struct AgentClasses([OnceLock<Box<AgentClass>>; MAX_KINDS]);

impl AgentClasses {
    #[inline]
    pub(super) fn get(&self, id: ClassId) -> Option<&AgentClass> {
        self.0[usize::from(id.0?)].get().map(Box::as_ref)
    }

    pub(super) fn get_mut(&mut self, id: ClassId) -> Option<&mut AgentClass> {
        self.0[usize::from(id.0?)].get_mut().map(Box::as_mut)
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut AgentClass> {
        self.0.iter_mut().filter_map(|slot| slot.get_mut().map(Box::as_mut))
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = ClassId> + use<> {
        let in_use = self.0.each_ref().map(|slot| slot.get().is_some());
        (0..MAX_KINDS).filter(move |&slot| in_use[slot]).map(|slot| ClassId(Some(slot as u8)))
    }

    /// Finds a class, or adds it with `make`. `None` if there are too many.
    pub(super) fn find(
        &self,
        profile: &NavProfile,
        lattice: Lattice,
        make: impl Fn() -> AgentClass,
    ) -> Option<ClassId> {
        let is_it = |class: &AgentClass| {
            class.profile_map.cells.lattice == lattice && class.profile == *profile
        };
        let known = self.0.iter().position(|slot| slot.get().is_some_and(|class| is_it(class)));
        // Build outside the lock: while it waits for its tasks, this thread may run another query.
        let add = || {
            self.0.iter().position(|slot| {
                if slot.get().is_none() {
                    _ = slot.set(Box::new(make()));
                }
                slot.get().is_some_and(|class| is_it(class))
            })
        };
        known.or_else(add).map(|slot| ClassId(Some(slot as u8)))
    }

    pub(super) fn remove(&mut self, id: ClassId) {
        id.0.and_then(|slot| self.0[usize::from(slot)].take());
    }
}
