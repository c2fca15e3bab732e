//! The first build of an index, in steps so small that none makes a frame long.

use std::task::{Poll, ready};

use super::{
    Index, border,
    components::Components,
    gates::{Gate, Gates},
    landmarks::Landmarks,
};
use crate::{
    map::{Cells, Sector},
    search::Budget,
};

const COUNT_WORK: usize = 20;
const SECTOR_WORK: usize = 8;
/// Most of this is the system's, in finding fresh memory.
const ROW_WORK: usize = 25;
const ROWS_AT_ONCE: usize = 256;

/// How far the first build has come: a stage, and the sector's slot, the port or the gate that is next.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Build {
    #[default]
    NotBegun,
    /// With how many gates it has found. Growing their tables later would copy them, in one long step.
    Count(usize, usize),
    Room(usize),
    Gates(usize),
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
            let Self { gates, components, landmarks, frontier, changes, .. } = self;
            self.build = match self.build {
                Build::NotBegun => Build::Count(0, 0),
                Build::Count(slot, found) if slot < slots => {
                    budget.spend(COUNT_WORK);
                    let more =
                        sector(slot).map_or(0, |sector| border::count_openings(sector, cells));
                    Build::Count(slot + 1, found + more)
                }
                Build::Count(_, found) => {
                    *gates = Gates::with_capacity(found * 5 / 4, cells);
                    Build::Room(0)
                }
                Build::Room(slot) if slot < slots => {
                    let end = slots.min(slot + ROWS_AT_ONCE);
                    gates.make_room(end);
                    budget.spend(ROW_WORK * (end - slot) / 2);
                    Build::Room(end)
                }
                Build::Room(_) => Build::Gates(0),
                Build::Gates(slot) if slot < slots => {
                    budget.spend(SECTOR_WORK);
                    if let Some(sector) = sector(slot) {
                        let before = gates.len();
                        gates.replace_gates(sector, cells, changes, budget);
                        budget.spend(2 * ROW_WORK * (gates.len() - before));
                    }
                    Build::Gates(slot + 1)
                }
                Build::Gates(_) => Build::Trees(0),
                Build::Trees(port) if port < 2 * gates.len() => {
                    Build::Trees(port + gates.grow_trees(port, cells, budget))
                }
                Build::Trees(_) => Build::Edges(0),
                Build::Edges(slot) if slot < slots => {
                    budget.spend(SECTOR_WORK);
                    if let Some(sector) = sector(slot) {
                        gates.make_room(slots);
                        changes.relinked.clear();
                        gates.link(sector, cells, frontier, changes, budget);
                    }
                    Build::Edges(slot + 1)
                }
                Build::Edges(_) => {
                    let room = gates.len() * 5 / 4;
                    (*components, *landmarks) =
                        (Components::with_capacity(room), Landmarks::with_capacity(room));
                    Build::Rows(0)
                }
                Build::Rows(gate) if gate < gates.len() => {
                    let end = gates.len().min(gate + ROWS_AT_ONCE);
                    components.make_room(end);
                    landmarks.make_room(end);
                    budget.spend(ROW_WORK * (end - gate));
                    Build::Rows(end)
                }
                Build::Rows(_) => Build::Components(0),
                Build::Components(gate) if gate < gates.len() => {
                    ready!(components.label(gate as Gate, gates, budget));
                    budget.spend(1);
                    Build::Components(gate + 1)
                }
                Build::Components(_) => {
                    landmarks.begin();
                    Build::Landmarks
                }
                Build::Landmarks | Build::Done => {
                    ready!(landmarks.refresh(gates, components, budget));
                    Build::Done
                }
            };
        }
        Poll::Ready(())
    }
}
