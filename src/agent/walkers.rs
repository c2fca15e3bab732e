use std::ops::{Index, IndexMut};

use slab::Slab;

use super::Walker;
use crate::crowd::BATCH;

/// A scene's agents by number, in batches that tasks can work on apart. Adding one moves none.
#[derive(Debug, Default)]
pub(super) struct Walkers {
    batches: Vec<Slab<Walker>>,
    len: usize,
    /// No batch before this one has room.
    first_with_room: usize,
}

impl Walkers {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn insert(&mut self, walker: Walker) -> usize {
        while self.batches.get(self.first_with_room).is_some_and(|batch| batch.len() == BATCH) {
            self.first_with_room += 1;
        }
        if self.first_with_room == self.batches.len() {
            // Most scenes never fill their first.
            self.batches.push(Slab::with_capacity(if self.len == 0 { 0 } else { BATCH }));
        }
        self.len += 1;
        self.first_with_room * BATCH + self.batches[self.first_with_room].insert(walker)
    }

    pub(super) fn remove(&mut self, agent: usize) -> Walker {
        self.len -= 1;
        self.first_with_room = self.first_with_room.min(agent / BATCH);
        self.batches[agent / BATCH].remove(agent % BATCH)
    }

    #[inline]
    pub(super) fn get(&self, agent: usize) -> Option<&Walker> {
        self.batches.get(agent / BATCH)?.get(agent % BATCH)
    }

    pub(super) fn get2_mut(
        &mut self,
        one: usize,
        other: usize,
    ) -> Option<(&mut Walker, &mut Walker)> {
        if one / BATCH == other / BATCH {
            return self.batches.get_mut(one / BATCH)?.get2_mut(one % BATCH, other % BATCH);
        }
        let [first, second] = self.batches.get_disjoint_mut([one / BATCH, other / BATCH]).ok()?;
        first.get_mut(one % BATCH).zip(second.get_mut(other % BATCH))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (usize, &Walker)> {
        let batches = self.batches.iter().enumerate();
        batches.flat_map(|(number, batch)| {
            batch.iter().map(move |(key, walker)| (number * BATCH + key, walker))
        })
    }

    /// Each holds its agents by their numbers less that of its first.
    pub(super) fn batches_mut(&mut self) -> &mut [Slab<Walker>] {
        &mut self.batches
    }
}

impl Index<usize> for Walkers {
    type Output = Walker;

    #[inline]
    fn index(&self, agent: usize) -> &Walker {
        &self.batches[agent / BATCH][agent % BATCH]
    }
}

impl IndexMut<usize> for Walkers {
    #[inline]
    fn index_mut(&mut self, agent: usize) -> &mut Walker {
        &mut self.batches[agent / BATCH][agent % BATCH]
    }
}
