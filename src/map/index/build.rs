//! The first build of an index, in steps so small that none makes a frame long.

use std::task::{Poll, ready};

use super::{
    Index, border,
    components::Components,
    landmarks::Landmarks,
    portals::{Portal, Portals},
};
use crate::{
    map::{Cells, Sector},
    search::Budget,
};

const COUNT_WORK: usize = 20;
const SECTOR_WORK: usize = 8;
/// Most of this work is the operating system's, in mapping fresh memory.
const ROW_WORK: usize = 25;
const ROWS_AT_ONCE: usize = 256;

/// The progress of the first build: a stage, and the next sector slot, portal side or portal.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Build {
    #[default]
    NotBegun,
    /// Also holds the portal count so far. Growing the tables later would copy them in one long step.
    Count(usize, usize),
    Reserve(usize),
    Portals(usize),
    Trees(usize),
    Edges(usize),
    Rows(usize),
    Components(usize),
    Landmarks,
    Done,
}

impl Index {
    pub(super) fn build(&mut self, cells: &Cells, budget: &mut Budget) -> Poll<()> {
        let slots = Sector::slots(cells);
        let sector = |slot| Sector::in_slot(slot, cells).filter(|sector| sector.floor(cells) != 0);
        while self.build != Build::Done {
            ready!(budget.poll());
            let Self { portals, components, landmarks, frontier, changes, .. } = self;
            self.build = match self.build {
                Build::NotBegun => Build::Count(0, 0),
                Build::Count(slot, found) if slot < slots => {
                    budget.spend(COUNT_WORK);
                    let more =
                        sector(slot).map_or(0, |sector| border::count_openings(sector, cells));
                    Build::Count(slot + 1, found + more)
                }
                Build::Count(_, found) => {
                    *portals = Portals::with_capacity(found * 5 / 4, cells);
                    Build::Reserve(0)
                }
                Build::Reserve(slot) if slot < slots => {
                    let end = slots.min(slot + ROWS_AT_ONCE);
                    portals.reserve(end);
                    budget.spend(ROW_WORK * (end - slot) / 2);
                    Build::Reserve(end)
                }
                Build::Reserve(_) => Build::Portals(0),
                Build::Portals(slot) if slot < slots => {
                    budget.spend(SECTOR_WORK);
                    if let Some(sector) = sector(slot) {
                        let before = portals.len();
                        portals.replace_portals(sector, cells, changes, budget);
                        budget.spend(2 * ROW_WORK * (portals.len() - before));
                    }
                    Build::Portals(slot + 1)
                }
                Build::Portals(_) => Build::Trees(0),
                Build::Trees(side) if side < 2 * portals.len() => {
                    Build::Trees(side + portals.grow_trees(side, cells, budget))
                }
                Build::Trees(_) => Build::Edges(0),
                Build::Edges(slot) if slot < slots => {
                    budget.spend(SECTOR_WORK);
                    if let Some(sector) = sector(slot) {
                        portals.reserve(slots);
                        changes.relinked.clear();
                        portals.link(sector, cells, frontier, changes, budget);
                    }
                    Build::Edges(slot + 1)
                }
                Build::Edges(_) => {
                    let capacity = portals.len() * 5 / 4;
                    (*components, *landmarks) =
                        (Components::with_capacity(capacity), Landmarks::with_capacity(capacity));
                    Build::Rows(0)
                }
                Build::Rows(portal) if portal < portals.len() => {
                    let end = portals.len().min(portal + ROWS_AT_ONCE);
                    components.reserve(end);
                    landmarks.reserve(end);
                    budget.spend(ROW_WORK * (end - portal));
                    Build::Rows(end)
                }
                Build::Rows(_) => Build::Components(0),
                Build::Components(portal) if portal < portals.len() => {
                    ready!(components.label(portal as Portal, portals, budget));
                    budget.spend(1);
                    Build::Components(portal + 1)
                }
                Build::Components(_) => {
                    landmarks.begin();
                    Build::Landmarks
                }
                Build::Landmarks | Build::Done => {
                    ready!(landmarks.refresh(portals, components, budget));
                    Build::Done
                }
            };
        }
        Poll::Ready(())
    }
}
