use std::collections::VecDeque;

use crate::agent::{AgentId, PlanRequest};

/// How many earlier agents an agent passes in the queue, for each step of priority that it is above them.
const PASSED_PER_PRIORITY: i64 = 200_000;

/// Why an agent waits for the planner.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum QueueClass {
    /// The agent has no route that it can use.
    Urgent,
    /// Bodies hold the agent up.
    Detour,
    /// The agent walks on meanwhile.
    Routine,
}

impl QueueClass {
    const ALL: [Self; 3] = [Self::Urgent, Self::Detour, Self::Routine];

    /// What a unit of work counts for. Classes that are all busy share the budget in inverse ratio.
    fn price(self) -> u64 {
        match self {
            Self::Urgent => 1,
            Self::Detour => 4,
            Self::Routine => 16,
        }
    }
}

/// Agents that wait for the planner. Each class gets its share of the work. Within one, each step of
/// priority lets an agent pass only so many others, so nobody starves.
#[derive(Debug, Default)]
pub(crate) struct Queue {
    /// Each agent with its number in line, in that order.
    classes: [VecDeque<(i64, u32)>; 3],
    joined: i64,
    /// How far each class is ahead of its share.
    charges: [u64; 3],
    /// By agent: the priority with which each class holds it.
    waiting: Vec<[Option<i8>; 3]>,
    /// By agent: what it last asked for in the detour class.
    requests: Vec<PlanRequest>,
}

impl Queue {
    /// Reserves memory for all of `agents` at once, so that no later frame has to.
    pub(crate) fn reserve(&mut self, agents: usize) {
        if self.waiting.len() < agents {
            self.waiting.resize(agents, [None; 3]);
            self.requests.resize(agents, PlanRequest::Sidestep);
            self.classes
                .iter_mut()
                .for_each(|class| class.reserve(agents.saturating_sub(class.len())));
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, id: AgentId, class: QueueClass, priority: i8) {
        let class = match class {
            QueueClass::Routine if priority > 0 => QueueClass::Urgent,
            _ => class,
        };
        let (held, line) =
            (&mut self.waiting[id][class as usize], &mut self.classes[class as usize]);
        if *held < Some(priority) {
            (*held, self.joined) = (Some(priority), self.joined + 1);
            let entry = (self.joined - PASSED_PER_PRIORITY * i64::from(priority), id as u32);
            let is_last = line.back().is_none_or(|&last| last < entry);
            line.insert(
                if is_last { line.len() } else { line.partition_point(|&other| other < entry) },
                entry,
            );
        }
    }

    pub(super) fn push_request(&mut self, id: AgentId, request: PlanRequest, priority: i8) {
        self.requests[id] = request;
        self.push(id, QueueClass::Detour, priority);
    }

    pub(crate) fn request_of(&self, id: AgentId) -> PlanRequest {
        self.requests[id]
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.classes.iter().all(VecDeque::is_empty)
    }

    pub(crate) fn total(&self) -> usize {
        self.classes.iter().map(VecDeque::len).sum()
    }

    pub(crate) fn len(&self, class: QueueClass) -> usize {
        self.classes[class as usize].len()
    }

    /// The agents in a class, in order.
    pub(crate) fn agents(&self, class: QueueClass) -> impl Iterator<Item = usize> {
        self.classes[class as usize].iter().map(|&(_, agent)| agent as usize)
    }

    /// The agent whose turn it is.
    pub(crate) fn pop(&mut self) -> Option<(usize, QueueClass)> {
        let busy =
            QueueClass::ALL.into_iter().filter(|&class| !self.classes[class as usize].is_empty());
        let class = busy.min_by_key(|&class| self.charges[class as usize])?;
        let least = self.charges[class as usize];
        self.charges = self.charges.map(|charge| charge.saturating_sub(least));
        Some((self.pop_from(class)?, class))
    }

    pub(crate) fn pop_from(&mut self, class: QueueClass) -> Option<usize> {
        let id = self.classes[class as usize].pop_front()?.1 as usize;
        self.waiting[id][class as usize] = None;
        Some(id)
    }

    pub(crate) fn charge(&mut self, class: QueueClass, work: u64) {
        self.charges[class as usize] += work * class.price();
    }
}
