use std::ops::{Index, IndexMut};

use super::{Summary, Walker};
use crate::{crowd::BATCH, util::prefetch};

/// A pass over agents fetches each this many before its turn.
pub(super) const AHEAD: usize = 6;
const IN_USE: &str = "an agent's number is used only while it is in its scene";

/// A scene's agents by number, in batches that tasks can work on apart. Adding one moves none.
#[derive(Debug, Default)]
pub(super) struct Walkers {
    batches: Vec<Batch>,
    /// How many numbers have been given out, and those that have come free again.
    numbered: usize,
    vacant: Vec<usize>,
}

/// Holds its agents by their numbers less that of its first.
#[derive(Debug)]
pub(super) struct Batch {
    pub(super) walkers: Vec<Option<Walker>>,
    summaries: Vec<Summary>,
    /// A summary is made by a step, and void as soon as anything else may have changed its agent.
    is_summarised: [bool; BATCH],
}

impl Batch {
    #[inline]
    pub(super) fn summary(&self, agent: usize) -> Option<&Summary> {
        self.is_summarised[agent % BATCH].then(|| &self.summaries[agent % BATCH])
    }

    #[inline]
    pub(super) fn set_summary(&mut self, agent: usize, summary: Summary) {
        (self.summaries[agent % BATCH], self.is_summarised[agent % BATCH]) = (summary, true);
    }
}

impl Walkers {
    pub(super) fn len(&self) -> usize {
        self.numbered - self.vacant.len()
    }

    #[inline]
    pub(super) fn insert(&mut self, walker: Walker) -> usize {
        let agent = self.vacant.pop().unwrap_or_else(|| self.add_number());
        *self.slot_to_change(agent) = Some(walker);
        agent
    }

    fn add_number(&mut self) -> usize {
        let agent = self.numbered;
        if agent.is_multiple_of(BATCH) {
            // Most worlds never fill their first.
            let room = agent.min(BATCH);
            let (walkers, summaries) = (Vec::with_capacity(room), Vec::with_capacity(room));
            self.batches.push(Batch { walkers, summaries, is_summarised: [false; BATCH] });
        }
        self.batches[agent / BATCH].walkers.push(None);
        self.batches[agent / BATCH].summaries.push(Summary::default());
        self.numbered += 1;
        self.vacant.reserve(self.numbered);
        agent
    }

    pub(super) fn remove(&mut self, agent: usize) -> Walker {
        self.vacant.push(agent);
        self.slot_to_change(agent).take().expect(IN_USE)
    }

    #[inline]
    pub(super) fn get(&self, agent: usize) -> Option<&Walker> {
        self.batches.get(agent / BATCH)?.walkers.get(agent % BATCH)?.as_ref()
    }

    #[inline]
    pub(super) fn summary(&self, agent: usize) -> Option<&Summary> {
        self.batches[agent / BATCH].summary(agent)
    }

    #[inline]
    pub(super) fn prefetch(&self, agent: usize) {
        if agent < self.numbered {
            prefetch(&self.batches[agent / BATCH].walkers[agent % BATCH]);
        }
    }

    pub(super) fn get2_mut(
        &mut self,
        one: usize,
        other: usize,
    ) -> Option<(&mut Walker, &mut Walker)> {
        for agent in [one, other] {
            self.get(agent)?;
            self.slot_to_change(agent);
        }
        let [first, second] = if one / BATCH == other / BATCH {
            self.batches[one / BATCH].walkers.get_disjoint_mut([one % BATCH, other % BATCH]).ok()?
        } else {
            let [first, second] =
                self.batches.get_disjoint_mut([one / BATCH, other / BATCH]).ok()?;
            [&mut first.walkers[one % BATCH], &mut second.walkers[other % BATCH]]
        };
        first.as_mut().zip(second.as_mut())
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (usize, &Walker)> {
        let slots = self.batches.iter().flat_map(|batch| &batch.walkers).enumerate();
        slots.filter_map(|(agent, walker)| Some((agent, walker.as_ref()?)))
    }

    pub(super) fn batches_mut(&mut self) -> &mut [Batch] {
        &mut self.batches
    }

    #[inline]
    fn slot_to_change(&mut self, agent: usize) -> &mut Option<Walker> {
        let batch = &mut self.batches[agent / BATCH];
        batch.is_summarised[agent % BATCH] = false;
        &mut batch.walkers[agent % BATCH]
    }
}

impl Index<usize> for Walkers {
    type Output = Walker;

    #[inline]
    fn index(&self, agent: usize) -> &Walker {
        self.get(agent).expect(IN_USE)
    }
}

impl IndexMut<usize> for Walkers {
    #[inline]
    fn index_mut(&mut self, agent: usize) -> &mut Walker {
        self.slot_to_change(agent).as_mut().expect(IN_USE)
    }
}
