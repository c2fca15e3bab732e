use std::task::{Poll, ready};

use super::{
    Budget, Node,
    open_list::{OpenList, OpenState},
};

/// Records are allocated this many at a time. Most of the work is the operating system mapping memory.
const RECORDS_AT_ONCE: usize = 512;
/// This many records are allocated on demand, outside the budget, and kept spare for a nested search.
const FEW_RECORDS: usize = 1 << 14;
const RECORD_WORK: usize = 10;

/// What a search knows of one slot.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct NodeRecord {
    /// The search's generation while the slot is open, and one more once it is closed.
    pub(super) stamp: u32,
    pub(super) node: Node,
    /// A start is its own parent.
    pub(super) parent: u32,
    pub(super) cost: f32,
    pub(super) estimate: f32,
}

/// One search's part of the storage.
#[derive(Debug, Clone, Copy, Default)]
struct Frame {
    generation: u32,
    first_record: usize,
    records: usize,
    open: OpenState,
}

/// The open list and node records of a search, reused from one search to the next.
///
/// Records are stamped with a generation, so nothing is cleared between searches. After
/// [`mark`](Self::mark), a new search runs above the paused search without touching it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Frontier {
    records: Vec<NodeRecord>,
    /// The records charged to the budget. Not `records.len()`, which depends on the number of threads.
    paid_for: usize,
    open: Vec<u64>,
    top: Frame,
    paused: Option<Frame>,
    latest_generation: u32,
}

impl Frontier {
    /// Sets the current search aside until [`release`](Self::release).
    pub(crate) fn mark(&mut self) {
        debug_assert!(self.paused.is_none(), "only one search can be set aside");
        self.paused = Some(self.top);
        self.top.first_record += self.top.records;
        self.top.open = self.top.open.next();
    }

    /// Drops the current search, and returns to the one that was set aside.
    pub(crate) fn release(&mut self) {
        self.top = self.paused.take().unwrap_or_default();
    }

    /// Drops the current search, and allocates for a search over `slots` slots.
    pub(super) fn reset(&mut self, slots: usize) {
        // Start the count again long before it wraps, at a moment when no paused search needs it.
        if self.latest_generation > u32::MAX / 2 && self.paused.is_none() {
            self.records.clear();
            self.latest_generation = 0;
        }
        self.latest_generation += 2;
        self.top.generation = self.latest_generation;
        self.top.open = self.top.open.emptied();
        self.grow(slots);
    }

    /// Grows within the budget, so that a search over `slots` slots need not do so in one long step.
    pub(crate) fn reserve(&mut self, slots: usize, budget: &mut Budget) -> Poll<()> {
        while slots > self.paid_for.max(FEW_RECORDS) {
            ready!(budget.poll());
            budget.spend(RECORDS_AT_ONCE * RECORD_WORK);
            self.paid_for += RECORDS_AT_ONCE;
            // Reserve once, because growing may copy all the records.
            self.records.reserve((slots + 2 * FEW_RECORDS).saturating_sub(self.records.len()));
            self.records.resize(self.records.len().max(self.paid_for), NodeRecord::default());
        }
        Poll::Ready(())
    }

    /// Allocates for the current search to have `slots` slots.
    pub(super) fn grow(&mut self, slots: usize) {
        self.top.records = slots;
        if self.records.len() < self.top.first_record + slots {
            self.records.resize(self.top.first_record + slots, NodeRecord::default());
        }
    }

    #[inline]
    pub(super) fn parts(&mut self) -> (u32, &mut [NodeRecord], OpenList<'_>) {
        let Frame { generation, first_record, records, .. } = self.top;
        let open = OpenList::new(&mut self.open, &mut self.top.open);
        (generation, &mut self.records[first_record..][..records], open)
    }

    /// How the search got to `slot`, if it did.
    #[inline]
    pub(crate) fn reached(&self, slot: usize) -> Option<Reached> {
        let NodeRecord { stamp, node, parent, cost, .. } =
            self.records[self.top.first_record + slot];
        let parent = Some(parent as usize).filter(|&parent| parent != slot);
        (stamp & !1 == self.top.generation).then_some(Reached { node, parent, cost })
    }

    /// `slot`, its parent, and so on to the start of the latest search.
    #[inline]
    pub(crate) fn way_back(&self, slot: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(Some(slot), |&slot| self.reached(slot)?.parent)
    }

    /// The nodes that the latest search has expanded, and the one that it ended on, by slot. This
    /// reads every slot, so that searches need keep no list.
    pub(crate) fn expanded(&self) -> impl Iterator<Item = Node> {
        self.stamped(self.top.generation + 1)
    }

    /// The nodes that the latest search has reached but not expanded, by slot.
    pub(crate) fn open(&self) -> impl Iterator<Item = Node> {
        self.stamped(self.top.generation)
    }

    fn stamped(&self, stamp: u32) -> impl Iterator<Item = Node> {
        let records = self.records.iter().skip(self.top.first_record).take(self.top.records);
        records.filter(move |record| record.stamp == stamp).map(|record| record.node)
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Reached {
    pub(crate) node: Node,
    /// The previous slot on the path. `None` for a start.
    pub(crate) parent: Option<usize>,
    pub(crate) cost: f32,
}
