//! The open nodes of a search, best first.
//!
//! With a good heuristic the next node is nearly always a child of the last, and most others are
//! never looked at again. So the best entry is held apart, and the rest are only put in order, as a
//! heap, once one of them is needed.

use std::hint::select_unpredictable;

/// A priority in the high bits, and a slot in the low bits. Non-negative floats order as their bits
/// do. Ties go to the lower slot, except as [`OpenList::pop`] says.
type Entry = u64;

const NONE: Entry = Entry::MAX;
/// The number of children of each heap entry.
const FAN: usize = 4;
const SLOT_BITS: Entry = u32::MAX as Entry;

/// One search's part of the shared entries.
#[derive(Debug, Clone, Copy)]
pub(super) struct OpenState {
    first: usize,
    end: usize,
    /// How many of the entries form a heap.
    ordered: usize,
    /// The best entry pushed since the last pop. It is stored here, and not with the other entries.
    best_new: Entry,
    best_of_rest: Entry,
}

impl OpenState {
    pub(super) fn at(first: usize) -> Self {
        Self { first, end: first, ordered: 0, best_new: NONE, best_of_rest: NONE }
    }

    pub(super) fn emptied(self) -> Self {
        Self::at(self.first)
    }

    /// An empty list that leaves this one's entries alone.
    pub(super) fn next(self) -> Self {
        Self::at(self.end)
    }
}

impl Default for OpenState {
    fn default() -> Self {
        Self::at(0)
    }
}

/// The list works on a copy of its state, which can stay in registers, and writes that back when dropped.
pub(super) struct OpenList<'a> {
    entries: &'a mut Vec<Entry>,
    state: OpenState,
    kept: &'a mut OpenState,
}

impl Drop for OpenList<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.kept = self.state;
    }
}

impl<'a> OpenList<'a> {
    #[inline]
    pub(super) fn new(entries: &'a mut Vec<Entry>, kept: &'a mut OpenState) -> Self {
        Self { entries, state: *kept, kept }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, priority: f32, slot: usize) {
        let entry = Entry::from(priority.to_bits()) << 32 | slot as Entry;
        let worse = entry.max(self.state.best_new);
        self.state.best_new = entry.min(self.state.best_new);
        self.state.best_of_rest = worse.min(self.state.best_of_rest);
        // Written in any case, so that there is no branch to mispredict.
        match self.entries.get_mut(self.state.end) {
            Some(free) => *free = worse,
            None => extend(self.entries, worse),
        }
        self.state.end += usize::from(worse != NONE);
    }

    /// Gives each slot a new priority.
    pub(super) fn reorder(&mut self, priority: impl Fn(usize) -> f32) {
        let OpenState { first, end, best_new, .. } = self.state;
        self.state = self.state.emptied();
        // Safe in place: no entry is overwritten before it has been read.
        for index in first..=end {
            let entry = if index < end { self.entries[index] } else { best_new };
            if entry != NONE {
                self.push(priority(entry as u32 as usize), entry as u32 as usize);
            }
        }
    }

    /// A child of the last node wins a tie with older entries. In A* it is a step nearer the goal
    /// than its parent, and taking it leaves the heap alone.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<usize> {
        let mut best = std::mem::replace(&mut self.state.best_new, NONE);
        if best > self.state.best_of_rest | SLOT_BITS {
            let OpenState { first, end, ordered, .. } = self.state;
            let heap = &mut self.entries[first..end];
            let len = heap.len() - usize::from(best == NONE);
            best = exchange(heap, ordered, best);
            (self.state.end, self.state.ordered) = (first + len, len);
            self.state.best_of_rest = if len > 0 { heap[0] } else { NONE };
        }
        (best != NONE).then_some(best as u32 as usize)
    }
}

#[cold]
fn extend(entries: &mut Vec<Entry>, entry: Entry) {
    entries.push(entry);
}

/// Turns `entries`, whose first `ordered` are a heap already, into a heap. Then takes the best, and
/// inserts `entry`, or the last entry if `entry` is `NONE`.
#[inline(never)]
fn exchange(entries: &mut [Entry], ordered: usize, entry: Entry) -> Entry {
    // The latest entries are mostly the best. With those inserted first, the others need not sift up.
    entries[ordered..].reverse();
    for hole in ordered..entries.len() {
        sift_up(entries, hole, entries[hole]);
    }
    let (best, last) = (entries[0], entries.len() - 1);
    let (entry, heap) =
        if entry == NONE { (entries[last], &mut entries[..last]) } else { (entry, entries) };
    if !heap.is_empty() {
        let hole = sink_hole(heap);
        sift_up(heap, hole, entry);
    }
    best
}

/// Moves a hole from the top to a leaf, which needs no branch on the entries.
#[inline]
fn sink_hole(heap: &mut [Entry]) -> usize {
    let mut hole = 0;
    while let Some(&[a, b, c, d]) = heap.get(FAN * hole + 1..FAN * hole + 1 + FAN) {
        let (left, right) = (a.min(b), c.min(d));
        let child = select_unpredictable(right < left, 2 + usize::from(d < c), usize::from(b < a));
        heap[hole] = left.min(right);
        hole = FAN * hole + 1 + child;
    }
    if let Some(child) = (FAN * hole + 1..heap.len()).min_by_key(|&child| heap[child]) {
        heap[hole] = heap[child];
        hole = child;
    }
    hole
}

#[inline]
fn sift_up(heap: &mut [Entry], mut hole: usize, entry: Entry) {
    while hole > 0 && heap[(hole - 1) / FAN] > entry {
        heap[hole] = heap[(hole - 1) / FAN];
        hole = (hole - 1) / FAN;
    }
    heap[hole] = entry;
}
