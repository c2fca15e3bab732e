//! The open nodes of a search, best first.
//!
//! With a good heuristic the next node is nearly always a child of the last, and most others are
//! never looked at again. So the best entry is held apart, and the rest are only put in order, as a
//! heap, once one of them is needed.

use std::hint::select_unpredictable;

/// A priority above a slot. Floats that are not negative order as their bits do, and ties go to the
/// lower slot, except as [`OpenList::pop`] says.
type Entry = u64;

const NONE: Entry = Entry::MAX;
/// Each entry of the heap has so many children.
const FAN: usize = 4;
const SLOT_BITS: Entry = u32::MAX as Entry;

/// One search's part of the shared entries, which runs to their end.
#[derive(Debug, Clone, Copy)]
pub(super) struct OpenState {
    first: usize,
    /// How many of its entries form a heap.
    ordered: usize,
    /// The best that was pushed since the last pop. It is not among the entries.
    best_new: Entry,
    best_of_rest: Entry,
}

impl OpenState {
    pub(super) fn at(first: usize) -> Self {
        Self { first, ordered: 0, best_new: NONE, best_of_rest: NONE }
    }
}

impl Default for OpenState {
    fn default() -> Self {
        Self::at(0)
    }
}

pub(super) struct OpenList<'a> {
    entries: &'a mut Vec<Entry>,
    state: &'a mut OpenState,
}

impl<'a> OpenList<'a> {
    #[inline]
    pub(super) fn new(entries: &'a mut Vec<Entry>, state: &'a mut OpenState) -> Self {
        Self { entries, state }
    }

    pub(super) fn clear(&mut self) {
        self.entries.truncate(self.state.first);
        *self.state = OpenState::at(self.state.first);
    }

    #[inline(always)]
    pub(super) fn push(&mut self, priority: f32, slot: usize) {
        let entry = Entry::from(priority.to_bits()) << 32 | slot as Entry;
        let worse = entry.max(self.state.best_new);
        self.state.best_new = entry.min(self.state.best_new);
        self.state.best_of_rest = worse.min(self.state.best_of_rest);
        // Pushed and taken back, so that there is no branch to mispredict.
        self.entries.push(worse);
        self.entries.truncate(self.entries.len() - usize::from(worse == NONE));
    }

    /// A child of the last node wins a tie with older entries. In A* it is a step nearer the goal
    /// than its parent, and taking it leaves the heap alone.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<usize> {
        let mut best = std::mem::replace(&mut self.state.best_new, NONE);
        if best > self.state.best_of_rest | SLOT_BITS {
            best = self.exchange(best);
        }
        (best != NONE).then_some(best as u32 as usize)
    }

    /// Takes the best of the entries, and puts `entry` in its place.
    fn exchange(&mut self, entry: Entry) -> Entry {
        let heap = &mut self.entries[self.state.first..];
        for hole in self.state.ordered..heap.len() {
            sift_up(heap, hole, heap[hole]);
        }
        let best = heap[0];
        let entry = if entry == NONE { self.entries.pop().unwrap_or(NONE) } else { entry };
        let heap = &mut self.entries[self.state.first..];
        if !heap.is_empty() {
            let hole = sink_hole(heap);
            sift_up(heap, hole, entry);
        }
        self.state.ordered = heap.len();
        self.state.best_of_rest = heap.first().copied().unwrap_or(NONE);
        best
    }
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
