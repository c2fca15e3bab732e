use crate::{
    agent::{Agent, AgentId, GoalClusters},
    map::{Cells, NavMap},
};

/// The most seconds between an agent's looks ahead, and between checks of its line.
const LOOK_EVERY: f32 = 0.07;
const CHECK_EVERY: f32 = 0.28;
/// What is prepared for the next tick holds while that is at most this many times as long as the last.
pub(crate) const FORESIGHT: f32 = 2.0;

/// What locomotion needs to know of the world in one run of the schedule.
#[derive(Clone, Copy)]
pub(crate) struct Tick<'a> {
    pub(crate) map: &'a NavMap,
    pub(crate) clusters: &'a GoalClusters,
    pub(crate) seconds: f32,
    pub(super) per_second: f32,
    number: usize,
    /// One less than the ticks between looks, and between checks. Both are powers of two.
    look: usize,
    check: usize,
}

impl<'a> Tick<'a> {
    pub(crate) fn new(
        map: &'a NavMap,
        clusters: &'a GoalClusters,
        seconds: f32,
        number: usize,
    ) -> Self {
        let [look, check] = [LOOK_EVERY, CHECK_EVERY]
            .map(|every| (1 << ((every / seconds) as u16 | 1).ilog2()) - 1);
        Self { map, clusters, seconds, per_second: seconds.recip(), number, look, check }
    }

    /// The next tick, at the longest that is prepared for.
    pub(crate) fn next(self) -> Self {
        let (seconds, per_second) = (FORESIGHT * self.seconds, self.per_second / FORESIGHT);
        Self { seconds, per_second, number: self.number.wrapping_add(1), ..self }
    }

    /// The map as `agent` sees it.
    #[inline]
    pub(crate) fn cells(&self, agent: &Agent) -> &'a Cells {
        &self.map.profile_map(agent.class()).cells
    }

    /// Work that is not needed in every tick is spread over several, by agent.
    #[inline]
    pub(super) fn is_look_due(&self, id: AgentId) -> bool {
        self.number.wrapping_add(id) & self.look == 0
    }

    #[inline]
    pub(super) fn is_check_due(&self, id: AgentId) -> bool {
        self.number.wrapping_add(id) & self.check == 0
    }
}
