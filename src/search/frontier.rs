use super::Node;

/// What a search knows of one slot.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Record {
    /// The generation that wrote it while it is open, and one more once it is closed.
    pub(super) stamp: u32,
    pub(super) node: Node,
    /// A start is its own parent.
    pub(super) parent: u32,
    pub(super) cost: f32,
}

/// One search's part of the storage.
#[derive(Debug, Clone, Copy, Default)]
struct Frame {
    generation: u32,
    first_record: usize,
    records: usize,
    first_open: usize,
}

/// The open list and node records of a search, reused from one search to the next.
///
/// Records are stamped with a generation, so nothing is cleared between searches. Searches stack:
/// after [`mark`](Self::mark), a new one runs above a paused one without touching it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Frontier {
    records: Vec<Record>,
    open: Vec<u64>,
    top: Frame,
    paused: Vec<Frame>,
    latest_generation: u32,
}

impl Frontier {
    /// Sets the current search aside until [`release`](Self::release).
    pub(crate) fn mark(&mut self) {
        self.paused.push(self.top);
        self.top.first_record += self.top.records;
        self.top.first_open = self.open.len();
    }

    /// Drops the current search, and returns to the one that was last set aside.
    pub(crate) fn release(&mut self) {
        self.open.truncate(self.top.first_open);
        self.top = self.paused.pop().unwrap_or_default();
    }

    /// Forgets the current search, and makes room for one over `slots` slots.
    pub(super) fn reset(&mut self, slots: usize) {
        // Start the count again long before it wraps, at a moment when no paused search needs it.
        if self.latest_generation > u32::MAX / 2 && self.paused.is_empty() {
            self.records.clear();
            self.latest_generation = 0;
        }
        self.latest_generation += 2;
        self.top.generation = self.latest_generation;
        self.top.records = slots;
        self.open.truncate(self.top.first_open);
        if self.records.len() < self.top.first_record + slots {
            self.records.resize(self.top.first_record + slots, Record::default());
        }
    }

    #[inline]
    pub(super) fn parts(&mut self) -> (u32, &mut [Record], OpenList<'_>) {
        let Frame { generation, first_record, records, first_open } = self.top;
        let open = OpenList { entries: &mut self.open, first: first_open };
        (generation, &mut self.records[first_record..][..records], open)
    }

    /// The node that the search reached in `slot`, and its parent's slot unless it is a start.
    #[inline]
    pub(crate) fn reached(&self, slot: usize) -> Option<(Node, Option<usize>)> {
        let record = self.records[self.top.first_record + slot];
        let parent = record.parent as usize;
        (record.stamp & !1 == self.top.generation)
            .then_some((record.node, (parent != slot).then_some(parent)))
    }
}

/// A binary min-heap of slots at the end of a shared vector, which `BinaryHeap` can't be.
pub(super) struct OpenList<'a> {
    entries: &'a mut Vec<u64>,
    first: usize,
}

impl OpenList<'_> {
    /// Floats that are not negative order as their bits do. Ties go to the lower slot.
    #[inline]
    pub(super) fn push(&mut self, priority: f32, slot: usize) {
        let entry = u64::from(priority.to_bits()) << 32 | slot as u64;
        self.entries.push(entry);
        let heap = &mut self.entries[self.first..];
        Self::sift_up(heap, heap.len() - 1, entry);
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<usize> {
        let best = *self.entries.get(self.first)?;
        let last = self.entries.pop()?;
        let heap = &mut self.entries[self.first..];
        if !heap.is_empty() {
            // Sinking the hole all the way needs no branch on the data.
            let mut hole = 0;
            while let Some(&[left, right]) = heap.get(2 * hole + 1..2 * hole + 3) {
                heap[hole] = left.min(right);
                hole = 2 * hole + 1 + usize::from(right < left);
            }
            if let Some(&only_child) = heap.get(2 * hole + 1) {
                heap[hole] = only_child;
                hole = 2 * hole + 1;
            }
            Self::sift_up(heap, hole, last);
        }
        Some(best as u32 as usize)
    }

    #[inline]
    fn sift_up(heap: &mut [u64], mut hole: usize, entry: u64) {
        while hole > 0 && heap[(hole - 1) / 2] > entry {
            heap[hole] = heap[(hole - 1) / 2];
            hole = (hole - 1) / 2;
        }
        heap[hole] = entry;
    }
}
