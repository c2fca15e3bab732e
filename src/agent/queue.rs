use std::collections::VecDeque;

/// Why an agent waits for the planner.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Lane {
    /// It has no route that it can use.
    Urgent,
    /// Bodies hold it up.
    Detour,
    /// It walks on meanwhile.
    Routine,
}

impl Lane {
    const ALL: [Self; 3] = [Self::Urgent, Self::Detour, Self::Routine];

    /// What a unit of work counts for. Lanes that are all busy share the budget in inverse ratio.
    fn toll(self) -> u64 {
        match self {
            Self::Urgent => 1,
            Self::Detour => 4,
            Self::Routine => 16,
        }
    }
}

/// Agents that wait for the planner. Each lane is first come, first served, and gets its share of the
/// work, so nobody starves.
#[derive(Debug, Default)]
pub(super) struct Queue {
    lanes: [VecDeque<u32>; 3],
    /// How far each lane is ahead of its share.
    tolls: [u64; 3],
    /// By agent: the lanes that hold it, as bits.
    waiting: Vec<u8>,
}

impl Queue {
    /// Makes room for all of `agents` at once, so that no later frame has to.
    pub(super) fn make_room(&mut self, agents: usize) {
        if self.waiting.len() < agents {
            self.waiting.resize(agents, 0);
            self.lanes.iter_mut().for_each(|lane| lane.reserve(agents - lane.len()));
        }
    }

    #[inline]
    pub(super) fn push(&mut self, agent: usize, lane: Lane) {
        let bit = 1 << lane as u8;
        if self.waiting[agent] & bit == 0 {
            self.waiting[agent] |= bit;
            self.lanes[lane as usize].push_back(agent as u32);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.lanes.iter().all(VecDeque::is_empty)
    }

    pub(super) fn len(&self, lane: Lane) -> usize {
        self.lanes[lane as usize].len()
    }

    /// The agent whose turn it is.
    pub(super) fn pop(&mut self) -> Option<(usize, Lane)> {
        let busy = Lane::ALL.into_iter().filter(|&lane| !self.lanes[lane as usize].is_empty());
        let lane = busy.min_by_key(|&lane| self.tolls[lane as usize])?;
        let least = self.tolls[lane as usize];
        self.tolls = self.tolls.map(|toll| toll.saturating_sub(least));
        Some((self.pop_from(lane)?, lane))
    }

    pub(super) fn pop_from(&mut self, lane: Lane) -> Option<usize> {
        let agent = self.lanes[lane as usize].pop_front()? as usize;
        self.waiting[agent] &= !(1 << lane as u8);
        Some(agent)
    }

    pub(super) fn charge(&mut self, lane: Lane, work: u64) {
        self.tolls[lane as usize] += work * lane.toll();
    }
}
