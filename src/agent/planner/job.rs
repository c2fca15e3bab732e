use std::task::Poll;

use super::{detour::Detour, plan::Plan, siding::SidingSearch};
use crate::{
    agent::{Scene, SceneId, queue::Lane},
    route::SearchArena,
    search::Budget,
};

const JOB_WORK: usize = 100;

/// One agent's turn with the planner.
#[derive(Debug)]
pub(super) struct Job {
    pub(super) scene: SceneId,
    pub(super) lane: Lane,
    agent: usize,
    /// The agent's ticket when the work began, and the work. The agent walks on until then.
    begun: Option<(u32, Work)>,
}

#[derive(Debug)]
enum Work {
    Plan(Plan),
    Detour(Detour),
    Siding(SidingSearch),
}

impl Job {
    pub(super) fn new(scene: SceneId, agent: usize, lane: Lane) -> Self {
        Self { scene, lane, agent, begun: None }
    }

    pub(super) fn advance(
        &mut self,
        scene: &mut Scene,
        arena: &mut SearchArena,
        budget: &mut Budget,
    ) -> Poll<()> {
        let before = budget.left();
        let poll = self.work(scene, arena, budget);
        scene.queue.charge(self.lane, before.abs_diff(budget.left()));
        poll
    }

    fn work(
        &mut self,
        scene: &mut Scene,
        arena: &mut SearchArena,
        budget: &mut Budget,
    ) -> Poll<()> {
        let agent = self.agent;
        let Some(ticket) = scene.walkers.get(agent).map(|walker| walker.ticket) else {
            return Poll::Ready(());
        };
        if self.begun.is_none() {
            budget.spend(JOB_WORK);
            let work = match self.lane {
                // It asks again in each step.
                _ if !scene.map.chart(scene.walkers[agent].chart).index.is_built() => None,
                Lane::Detour => match scene.walkers[agent].squeeze.take() {
                    Some(squeeze) => {
                        SidingSearch::begin(agent, squeeze, scene, arena, budget).map(Work::Siding)
                    }
                    None => Detour::begin(agent, scene, arena, budget).map(Work::Detour),
                },
                Lane::Urgent | Lane::Routine => Plan::begin(agent, scene, budget).map(Work::Plan),
            };
            self.begun = work.map(|work| (ticket, work));
        }
        match self.begun.as_mut().filter(|(begun_with, _)| *begun_with == ticket) {
            Some((_, Work::Plan(plan))) => plan.advance(agent, scene, arena, budget),
            Some((_, Work::Detour(detour))) => detour.advance(agent, scene, arena, budget),
            Some((_, Work::Siding(siding))) => siding.advance(scene, arena, budget),
            None => Poll::Ready(()),
        }
    }
}
