use std::collections::VecDeque;

/// How many that came before it an agent passes, for each step of priority that it is above them.
const PASSED_PER_PRIORITY: i64 = 200_000;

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

/// Agents that wait for the planner. Each lane gets its share of the work. Within one, each step of
/// priority lets an agent pass only so many others, so nobody starves.
#[derive(Debug, Default)]
pub(super) struct Queue {
    /// Each agent with its number in line, in that order.
    lanes: [VecDeque<(i64, u32)>; 3],
    joined: i64,
    /// How far each lane is ahead of its share.
    tolls: [u64; 3],
    /// By agent: the priority with which each lane holds it.
    waiting: Vec<[Option<i8>; 3]>,
}

impl Queue {
    /// Makes room for all of `agents` at once, so that no later frame has to.
    pub(super) fn reserve(&mut self, agents: usize) {
        if self.waiting.len() < agents {
            self.waiting.resize(agents, [None; 3]);
            self.lanes.iter_mut().for_each(|lane| lane.reserve(agents.saturating_sub(lane.len())));
        }
    }

    #[inline]
    pub(super) fn push(&mut self, agent: usize, lane: Lane, priority: i8) {
        let lane = match lane {
            Lane::Routine if priority > 0 => Lane::Urgent,
            _ => lane,
        };
        let (held, line) =
            (&mut self.waiting[agent][lane as usize], &mut self.lanes[lane as usize]);
        if *held < Some(priority) {
            (*held, self.joined) = (Some(priority), self.joined + 1);
            let entry = (self.joined - PASSED_PER_PRIORITY * i64::from(priority), agent as u32);
            let is_last = line.back().is_none_or(|&last| last < entry);
            line.insert(
                if is_last { line.len() } else { line.partition_point(|&other| other < entry) },
                entry,
            );
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.lanes.iter().all(VecDeque::is_empty)
    }

    pub(super) fn total(&self) -> usize {
        self.lanes.iter().map(VecDeque::len).sum()
    }

    pub(super) fn len(&self, lane: Lane) -> usize {
        self.lanes[lane as usize].len()
    }

    /// Those in a lane, in order.
    pub(super) fn agents(&self, lane: Lane) -> impl Iterator<Item = usize> {
        self.lanes[lane as usize].iter().map(|&(_, agent)| agent as usize)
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
        let agent = self.lanes[lane as usize].pop_front()?.1 as usize;
        self.waiting[agent][lane as usize] = None;
        Some(agent)
    }

    pub(super) fn charge(&mut self, lane: Lane, work: u64) {
        self.tolls[lane as usize] += work * lane.toll();
    }
}
