use std::ops::{Index, IndexMut};

use super::{Agent, Summary};
use crate::{crowd::BATCH, util::prefetch};

/// An agent's number in its world. It is given out again once the agent has left.
pub(crate) type AgentId = usize;

/// A pass over agents fetches each this many before its turn.
pub(crate) const AHEAD: usize = 6;
const IN_USE: &str = "an agent's number is used only while it is in its world";

/// A world's agents by number, in batches that tasks can work on apart. Adding an agent moves no other.
#[derive(Debug, Default)]
pub(crate) struct AgentStore {
    batches: Vec<Batch>,
    /// How many numbers have been given out, and those that have come free again.
    numbered: usize,
    vacant: Vec<usize>,
}

/// The agents whose numbers differ only below [`BATCH`].
#[derive(Debug)]
pub(crate) struct Batch {
    pub(crate) agents: Vec<Option<Agent>>,
    summaries: Vec<Summary>,
    /// A summary is made by a step, and void as soon as anything else may have changed its agent.
    is_summarised: [bool; BATCH],
}

impl Batch {
    #[inline]
    pub(crate) fn summary(&self, id: AgentId) -> Option<&Summary> {
        self.is_summarised[id % BATCH].then(|| &self.summaries[id % BATCH])
    }

    #[inline]
    pub(crate) fn set_summary(&mut self, id: AgentId, summary: Summary) {
        (self.summaries[id % BATCH], self.is_summarised[id % BATCH]) = (summary, true);
    }
}

impl AgentStore {
    pub(crate) fn len(&self) -> usize {
        self.numbered - self.vacant.len()
    }

    #[inline]
    pub(crate) fn insert(&mut self, agent: Agent) -> usize {
        let id = self.vacant.pop().unwrap_or_else(|| self.add_number());
        *self.slot_to_change(id) = Some(agent);
        id
    }

    fn add_number(&mut self) -> usize {
        let id = self.numbered;
        if id.is_multiple_of(BATCH) {
            // Most worlds never fill their first.
            let room = id.min(BATCH);
            let (agents, summaries) = (Vec::with_capacity(room), Vec::with_capacity(room));
            self.batches.push(Batch { agents, summaries, is_summarised: [false; BATCH] });
        }
        self.batches[id / BATCH].agents.push(None);
        self.batches[id / BATCH].summaries.push(Summary::default());
        self.numbered += 1;
        self.vacant.reserve(self.numbered);
        id
    }

    pub(crate) fn remove(&mut self, id: AgentId) -> Agent {
        self.vacant.push(id);
        self.slot_to_change(id).take().expect(IN_USE)
    }

    #[inline]
    pub(crate) fn get(&self, id: AgentId) -> Option<&Agent> {
        self.batches.get(id / BATCH)?.agents.get(id % BATCH)?.as_ref()
    }

    #[inline]
    pub(crate) fn summary(&self, id: AgentId) -> Option<&Summary> {
        self.batches[id / BATCH].summary(id)
    }

    #[inline]
    pub(crate) fn prefetch(&self, id: AgentId) {
        if id < self.numbered {
            prefetch(&self.batches[id / BATCH].agents[id % BATCH]);
        }
    }

    pub(crate) fn void_summary(&mut self, id: AgentId) {
        self.slot_to_change(id);
    }

    pub(crate) fn batches_mut(&mut self) -> &mut [Batch] {
        &mut self.batches
    }

    #[inline]
    fn slot_to_change(&mut self, id: AgentId) -> &mut Option<Agent> {
        let batch = &mut self.batches[id / BATCH];
        batch.is_summarised[id % BATCH] = false;
        &mut batch.agents[id % BATCH]
    }
}

impl Index<usize> for AgentStore {
    type Output = Agent;

    #[inline]
    fn index(&self, id: AgentId) -> &Agent {
        self.get(id).expect(IN_USE)
    }
}

impl IndexMut<usize> for AgentStore {
    #[inline]
    fn index_mut(&mut self, id: AgentId) -> &mut Agent {
        self.slot_to_change(id).as_mut().expect(IN_USE)
    }
}
