//! The portal graph. A region is a connected piece of a sector, and a portal is an opening between
//! two regions. An edge is the cheapest path across a region, from one of its portals to another.

use std::{
    cell::LazyCell,
    sync::atomic::{AtomicUsize, Ordering},
};

use bevy::math::IVec2;
use smallvec::SmallVec;

use super::border::crossings;
use crate::{
    map::{Cells, Ground, Sector, Tree},
    search::{Budget, Frontier},
    util::{in_parallel, prefetch},
};

const BORDER_WORK: usize = 220;
/// The most work that a tree takes: with uniform costs, and with varied costs.
const TREE_WORK: [usize; 2] = [450, 3400];
/// The least work that is worth a task.
const TASK_WORK: usize = 50_000;
const GROUND_WORK: usize = 20;
const EDGE_WORK: usize = 42;

/// A portal's number. It stays the same for as long as the portal's crossing does.
pub(crate) type Portal = u32;

/// One side of a portal: its tile in one sector, and the edges across that sector.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct PortalSide(pub(crate) u32);

impl PortalSide {
    #[inline]
    pub(crate) fn portal(self) -> Portal {
        self.0 >> 1
    }

    /// The other side of the same portal.
    #[inline]
    pub(crate) fn twin(self) -> Self {
        Self(self.0 ^ 1)
    }

    #[inline]
    fn index(self) -> usize {
        self.0 as usize
    }
}

/// A path from the middle of one portal to the middle of another. `to` is the second portal's far side.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Edge {
    pub(crate) to: PortalSide,
    pub(crate) cost: f32,
}

/// What rebuilding a sector did to the graph.
#[derive(Debug, Clone, Default)]
pub(super) struct Changes {
    /// Portals that are gone. Their numbers may be in use again.
    pub(super) removed: Vec<Portal>,
    /// Portals whose edges were rebuilt.
    pub(super) relinked: Vec<Portal>,
}

/// What a search reads of a portal side. Reading the tile for the estimate also caches the edges.
#[derive(Debug, Clone, Default)]
pub(crate) struct SideRecord {
    pub(crate) tile: IVec2,
    pub(crate) edges: SmallVec<[Edge; 3]>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Portals {
    sides: Vec<SideRecord>,
    trees: Vec<Tree>,
    by_sector: Vec<SectorSides>,
    unused: Vec<Portal>,
}

#[derive(Debug, Clone, Default)]
struct SectorSides {
    sides: SmallVec<[PortalSide; 4]>,
    is_linked: bool,
}

impl Portals {
    pub(super) fn with_capacity(portals: usize, cells: &Cells) -> Self {
        Self {
            by_sector: Vec::with_capacity(Sector::slots(cells)),
            sides: Vec::with_capacity(2 * portals),
            trees: Vec::with_capacity(2 * portals),
            ..Self::default()
        }
    }

    /// One more than the highest portal.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.sides.len() / 2
    }

    #[inline]
    pub(crate) fn sides(&self) -> &[SideRecord] {
        &self.sides
    }

    #[inline]
    pub(crate) fn tile(&self, side: PortalSide) -> IVec2 {
        self.sides[side.index()].tile
    }

    #[inline]
    pub(crate) fn tree(&self, side: PortalSide) -> &Tree {
        &self.trees[side.index()]
    }

    #[inline]
    pub(crate) fn edges(&self, side: PortalSide) -> &[Edge] {
        &self.sides[side.index()].edges
    }

    #[inline]
    pub(super) fn prefetch(&self, portal: Portal) {
        prefetch(&self.sides.as_chunks::<2>().0[portal as usize]);
    }

    /// Calls `visit` with each portal next to `portal`, on either side, and the cost of getting there.
    #[inline]
    pub(super) fn neighbours(&self, portal: Portal, mut visit: impl FnMut(Portal, f32)) -> usize {
        let sides = &self.sides[2 * portal as usize..][..2];
        for record in sides {
            record.edges.iter().for_each(|edge| visit(edge.to.portal(), edge.cost));
        }
        sides[0].edges.len() + sides[1].edges.len()
    }

    #[inline]
    pub(crate) fn sides_in(&self, sector: Sector, cells: &Cells) -> &[PortalSide] {
        self.by_sector.get(sector.slot(cells)).map_or(&[], |sector| &sector.sides)
    }

    /// The portal sides of the region that `tile` is in.
    #[inline]
    pub(crate) fn sides_around(
        &self,
        tile: IVec2,
        cells: &Cells,
    ) -> impl Iterator<Item = PortalSide> {
        let sides = self.sides_in(Sector::of(tile), cells).iter().copied();
        sides.filter(move |&side| self.tree(side).covers(tile))
    }

    /// The cost from `tile`, in the region of `side`, to the middle of that side's portal.
    #[inline]
    pub(crate) fn cost_to_portal(&self, tile: IVec2, side: PortalSide, cells: &Cells) -> f32 {
        let root = self.tile(side);
        let across = if Sector::is_open_between(tile, root, cells) {
            cells.lattice.neighbours.distance(root - tile)
        } else {
            self.tree(side).cost_from(tile, cells)
        };
        across + self.cost_to_middle(side, cells)
    }

    #[inline]
    fn cost_to_middle(&self, side: PortalSide, cells: &Cells) -> f32 {
        let (near, far) = (self.tile(side), self.tile(side.twin()));
        0.5 * cells.lattice.neighbours.length(far - near) * cells.cost(near)
    }

    /// Allocates for the sectors up to `slots`.
    pub(super) fn reserve(&mut self, slots: usize) {
        self.by_sector.resize(self.by_sector.len().max(slots), SectorSides::default());
    }

    /// For the first build: grows trees from portal side number `first` on, and returns how many.
    pub(super) fn grow_trees(&mut self, first: usize, cells: &Cells, budget: &mut Budget) -> usize {
        let price = TREE_WORK[usize::from(cells.has_costs())];
        let count = (budget.left() as usize / price).clamp(1, self.sides.len() - first);
        let (sides, trees) = (&self.sides[first..][..count], &mut self.trees[first..][..count]);
        let (batch, spent) = ((TASK_WORK / price).max(count / 64), AtomicUsize::new(0));
        in_parallel(sides.chunks(batch).zip(trees.chunks_mut(batch)), |(sides, trees)| {
            let (mut frontier, mut work) = (Frontier::default(), Budget::new(0));
            for (SideRecord { tile, .. }, tree) in sides.iter().zip(trees) {
                *tree =
                    Ground::read(Sector::of(*tile), cells).grow(*tile, &mut frontier, &mut work);
            }
            spent.fetch_add(work.debt(), Ordering::Relaxed);
        });
        budget.spend(spent.into_inner() + GROUND_WORK * count);
        count
    }

    /// Brings a sector's portals and edges up to date with the cells.
    pub(super) fn rebuild(
        &mut self,
        sector: Sector,
        cells: &Cells,
        frontier: &mut Frontier,
        changes: &mut Changes,
        budget: &mut Budget,
    ) {
        for neighbour in self.replace_portals(sector, cells, changes, budget) {
            // A sector that was never linked is still to be rebuilt itself.
            if self.by_sector[neighbour.slot(cells)].is_linked {
                self.link(neighbour, cells, frontier, changes, budget);
            }
        }
        for side in &self.by_sector[sector.slot(cells)].sides {
            self.trees[side.index()] = Tree::default();
        }
        self.link(sector, cells, frontier, changes, budget);
    }

    /// Updates a sector's portals. Returns the neighbouring sectors that gained or lost a portal.
    pub(super) fn replace_portals(
        &mut self,
        sector: Sector,
        cells: &Cells,
        changes: &mut Changes,
        budget: &mut Budget,
    ) -> SmallVec<[Sector; 8]> {
        changes.removed.clear();
        changes.relinked.clear();
        self.reserve(Sector::slots(cells));
        budget.spend(BORDER_WORK);
        let (mut missing, mut neighbours) = (crossings(sector, cells), SmallVec::new());
        let mut note = |far: IVec2| {
            let neighbour = Sector::of(far);
            neighbours.extend((!neighbours.contains(&neighbour)).then_some(neighbour));
        };
        for &side in &self.by_sector[sector.slot(cells)].sides {
            let crossing = [self.tile(side), self.tile(side.twin())];
            if let Some(kept) = missing.iter().position(|&wanted| wanted == crossing) {
                missing.remove(kept);
            } else {
                changes.removed.push(side.portal());
                note(crossing[1]);
            }
        }
        for &portal in &changes.removed {
            for record in &mut self.sides[2 * portal as usize..][..2] {
                let slot = Sector::of(record.tile).slot(cells);
                self.by_sector[slot].sides.retain(|side| side.portal() != portal);
                record.edges.clear();
            }
            self.unused.push(portal);
        }
        for crossing in missing {
            let portal = self.unused.pop().unwrap_or_else(|| self.add_portal());
            for (half, tile) in crossing.into_iter().enumerate() {
                let side = PortalSide(2 * portal + half as u32);
                self.sides[side.index()].tile = tile;
                self.trees[side.index()] = Tree::default();
                self.by_sector[Sector::of(tile).slot(cells)].sides.push(side);
            }
            note(crossing[1]);
        }
        neighbours
    }

    fn add_portal(&mut self) -> Portal {
        let sides = self.sides.len() + 2;
        self.sides.resize(sides, SideRecord::default());
        self.trees.resize(sides, Tree::default());
        self.len() as Portal - 1
    }

    /// Grows the missing trees of a sector's portal sides, and joins each pair that shares a region.
    pub(super) fn link(
        &mut self,
        sector: Sector,
        cells: &Cells,
        frontier: &mut Frontier,
        changes: &mut Changes,
        budget: &mut Budget,
    ) {
        let slot = sector.slot(cells);
        let sides = std::mem::take(&mut self.by_sector[slot].sides);
        let ground = LazyCell::new(|| Ground::read(sector, cells));
        for (done, &side) in sides.iter().enumerate() {
            if self.tree(side).region() == 0 {
                self.trees[side.index()] = ground.grow(self.tile(side), frontier, budget);
            }
            self.sides[side.index()].edges.clear();
            changes.relinked.push(side.portal());
            for &other in &sides[..done] {
                let from = self.tile(other);
                // In a sector that is still to be rebuilt itself, an old tree may differ from a new one.
                if self.tree(side).covers(from) && self.tree(other).covers(self.tile(side)) {
                    let cost =
                        self.cost_to_middle(other, cells) + self.cost_to_portal(from, side, cells);
                    self.sides[other.index()].edges.push(Edge { to: side.twin(), cost });
                    self.sides[side.index()].edges.push(Edge { to: other.twin(), cost });
                    budget.spend(EDGE_WORK);
                }
            }
        }
        self.by_sector[slot] = SectorSides { sides, is_linked: true };
    }
}
