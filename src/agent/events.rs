//! Events follow from changes of the status. Nothing that an agent does depends on what is kept here.

use super::{Agent, BlockReason, Goal, PathStatus};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum AgentEvent {
    Arrived,
    Blocked(BlockReason),
    /// The goal can't be reached, and the order was to fail then.
    GaveUp,
}

#[derive(Debug, Default)]
pub(super) struct EventLatch {
    /// The last event, for as long as the episode that it told of lasts.
    reported: Option<AgentEvent>,
    /// A fixed goal is reported once for each order.
    has_reported_place: bool,
    unsent: Option<AgentEvent>,
}

impl EventLatch {
    pub(super) fn fail(&mut self) {
        self.unsent = Some(AgentEvent::GaveUp);
    }

    /// For a new order. What has just happened under the old order is still sent.
    pub(super) fn reset(&mut self) {
        *self = Self { unsent: self.unsent, ..Self::default() };
    }

    /// The agent has left its place, so the next arrival is a new one.
    pub(super) fn leave(&mut self) {
        self.reported.take_if(|reported| *reported == AgentEvent::Arrived);
    }

    /// For another goal of the same order.
    pub(super) fn retarget(&mut self, has_arrived: bool) {
        self.has_reported_place = has_arrived;
        self.leave();
    }

    #[inline(always)]
    fn observe(&mut self, status: PathStatus, is_place: bool, is_well_on_its_way: bool) {
        let event = match status {
            PathStatus::Arrived => AgentEvent::Arrived,
            PathStatus::Blocked(reason) => AgentEvent::Blocked(reason),
            _ => {
                self.reported.take_if(|reported| match reported {
                    AgentEvent::Blocked(BlockReason::Crowd) => is_well_on_its_way,
                    AgentEvent::Blocked(_) => status == PathStatus::Moving,
                    _ => true,
                });
                return;
            }
        };
        let is_repeat = event == AgentEvent::Arrived
            && is_place
            && std::mem::replace(&mut self.has_reported_place, true);
        if self.reported.replace(event) != Some(event) && !is_repeat {
            self.unsent = Some(event);
        }
    }
}

impl Agent {
    /// Makes an event of the status, if that has changed. A paused agent has none until it goes on.
    #[inline(always)]
    pub(crate) fn note_status(&mut self) {
        if !self.params.is_paused {
            self.latch.observe(
                self.status(),
                self.order.goal == Goal::Place,
                self.monitor.is_well_on_its_way(),
            );
        }
    }

    #[inline]
    pub(super) fn has_event(&self) -> bool {
        self.latch.unsent.is_some()
    }

    pub(crate) fn take_event(&mut self) -> Option<AgentEvent> {
        self.latch.unsent.take()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use PathStatus::{Arrived, Moving};

    const JAMMED: PathStatus = PathStatus::Blocked(BlockReason::Crowd);

    /// Counts the events of a run of statuses, each with whether the agent is well on its way.
    fn count(is_place: bool, statuses: &[(PathStatus, bool)]) -> usize {
        let mut latch = EventLatch::default();
        let events = statuses.iter().filter_map(|&(status, is_well_on_its_way)| {
            latch.observe(status, is_place, is_well_on_its_way);
            latch.unsent.take()
        });
        events.count()
    }

    #[test]
    fn a_place_is_reported_once_and_a_target_at_each_catch() {
        let statuses = [Arrived, Arrived, Moving, Arrived].map(|status| (status, false));
        assert_eq!([count(true, &statuses), count(false, &statuses)], [1, 2]);
    }

    #[test]
    fn a_jam_is_reported_again_only_after_real_progress() {
        assert_eq!(count(true, &[(JAMMED, false), (Moving, false), (JAMMED, false)]), 1);
        assert_eq!(count(true, &[(JAMMED, false), (Moving, true), (JAMMED, false)]), 2);
    }
}
