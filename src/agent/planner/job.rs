use std::task::{Poll, ready};

use super::{
    Tools, choice::Choice, detour::Detour, escape::Escape, plan::Plan, siding::SidingSearch,
};
use crate::{
    agent::{NavWorlds, WorldId, queue::Lane, walker::Phase},
    search::Budget,
};

const JOB_WORK: usize = 180;
/// To pass over the place in line of an agent that is gone.
const GONE_WORK: usize = 60;

/// One agent's turn with the planner.
#[derive(Debug)]
pub(super) struct Job {
    pub(super) scene: WorldId,
    pub(super) lane: Lane,
    agent: usize,
    /// The agent's ticket when the work began, and the work. The agent walks on until then.
    begun: Option<(u32, Work)>,
}

#[derive(Debug)]
enum Work {
    Choice(Choice),
    Plan(Plan),
    Detour(Detour),
    Escape(Escape),
    Siding(SidingSearch),
}

impl Job {
    pub(super) fn new(scene: WorldId, agent: usize, lane: Lane) -> Self {
        Self { scene, lane, agent, begun: None }
    }

    pub(super) fn advance(
        &mut self,
        worlds: &mut NavWorlds,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Poll<()> {
        let Some(ticket) = worlds
            .get(self.scene)
            .and_then(|scene| scene.walkers.get(self.agent))
            .map(|walker| walker.ticket)
        else {
            budget.spend(GONE_WORK);
            return Poll::Ready(());
        };
        worlds[self.scene].call_from_line(self.agent);
        let mut spent = 0;
        let poll = budget.metered(&mut spent, |budget| {
            if self.begun.is_none() {
                budget.spend(JOB_WORK);
                self.begun = self.begin(worlds, tools, budget).map(|work| (ticket, work));
            }
            self.work(worlds, tools, budget)
        });
        worlds[self.scene].queue.charge(self.lane, spent);
        poll
    }

    fn begin(
        &self,
        worlds: &mut NavWorlds,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Option<Work> {
        let (agent, scene) = (self.agent, &mut worlds[self.scene]);
        // One whose index is not built asks again in each step.
        scene.map.profile_map(scene.walkers[agent].profile_map).index.is_built().then_some(())?;
        match (self.lane, scene.walkers[agent].squeeze.take_if(|_| self.lane == Lane::Detour)) {
            (_, Some(squeeze)) => {
                SidingSearch::begin(agent, squeeze, scene, &mut tools.arena, budget)
                    .map(Work::Siding)
            }
            (Lane::Detour, None) => {
                Detour::begin(agent, scene, &mut tools.arena, budget).map(Work::Detour)
            }
            _ if scene.walkers[agent].waits_for_choice() => {
                Choice::begin(self.scene, agent, scene, tools).map(Work::Choice)
            }
            _ if scene.walkers[agent].phase == Phase::Escaping => {
                scene.walkers[agent].need(scene.edits.revision)?;
                Some(Work::Escape(Escape::begin(&scene.walkers[agent], &mut tools.arena)))
            }
            _ => Plan::begin(self.scene, agent, worlds, budget).map(Work::Plan),
        }
    }

    fn work(&mut self, worlds: &mut NavWorlds, tools: &mut Tools, budget: &mut Budget) -> Poll<()> {
        let (agent, scene) = (self.agent, &mut worlds[self.scene]);
        let ticket = scene.walkers[agent].ticket;
        match self.begun.as_mut().filter(|(begun_with, _)| *begun_with == ticket) {
            Some((_, Work::Choice(choice))) => {
                ready!(choice.advance(worlds, tools, budget));
                let walker = &worlds[self.scene].walkers[agent];
                let ticket = Some(walker.ticket).filter(|_| !walker.waits_for_choice());
                self.begun = ticket.and_then(|ticket| {
                    Some((ticket, Work::Plan(Plan::begin(self.scene, agent, worlds, budget)?)))
                });
                self.work(worlds, tools, budget)
            }
            Some((_, Work::Plan(plan))) => plan.advance(worlds, tools, budget),
            Some((_, Work::Detour(detour))) => {
                detour.advance(agent, scene, &mut tools.arena, budget)
            }
            Some((_, Work::Escape(escape))) => {
                escape.advance(agent, scene, &mut tools.arena, budget)
            }
            Some((_, Work::Siding(siding))) => siding.advance(scene, &mut tools.arena, budget),
            None => Poll::Ready(()),
        }
    }
}
