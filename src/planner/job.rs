use std::task::{Poll, ready};

use super::{
    Tools, choice::ChoiceSearch, detour::Detour, escape::Escape, plan::Plan, yielding::YieldSearch,
};
use crate::{
    agent::{AgentId, PlanRequest, PlanResult, Repath, WorldId},
    search::Budget,
    world::{NavWorlds, QueueClass},
};

const JOB_WORK: usize = 180;
/// The work of passing over the place in the queue of an agent that is gone.
const GONE_WORK: usize = 60;
const CORNER_WORK: usize = 4;

/// One agent's turn with the planner.
#[derive(Debug)]
pub(super) struct Job {
    pub(super) world: WorldId,
    pub(super) class: QueueClass,
    id: AgentId,
    /// The agent's generation when the work began, and the work. The agent walks on meanwhile.
    begun: Option<(u32, Work)>,
}

#[derive(Debug)]
enum Work {
    Choice(ChoiceSearch),
    Plan(Plan),
    Detour(Detour),
    Yield(YieldSearch),
    Escape(Escape),
}

impl Job {
    pub(super) fn new(world: WorldId, id: AgentId, class: QueueClass) -> Self {
        Self { world, class, id, begun: None }
    }

    pub(super) fn advance(
        &mut self,
        worlds: &mut NavWorlds,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Poll<()> {
        if worlds.get(self.world).and_then(|world| world.agents().get(self.id)).is_none() {
            budget.spend(GONE_WORK);
            return Poll::Ready(());
        }
        worlds[self.world].call_from_queue(self.id);
        let mut spent = 0;
        let poll = budget.metered(&mut spent, |budget| {
            if self.begun.is_none() {
                budget.spend(JOB_WORK);
                self.begin(true, worlds, tools, budget);
            }
            self.work(worlds, tools, budget)
        });
        worlds[self.world].queue.charge(self.class, spent);
        poll
    }

    fn begin(
        &mut self,
        may_choose: bool,
        worlds: &mut NavWorlds,
        tools: &mut Tools,
        budget: &mut Budget,
    ) {
        let (id, world) = (self.id, &mut worlds[self.world]);
        let is_choice = may_choose && self.class != QueueClass::Detour && world.wants_choice(id);
        // An agent whose index is not built asks again in each step.
        let is_ready = world.map.profile_map(world.agents()[id].class()).index.is_built();
        if is_choice && is_ready {
            world.begin_choice(id);
        }
        let agent = &world.agents()[id];
        let work = match (self.class, world.queue.request_of(id)) {
            _ if !is_ready => None,
            (QueueClass::Detour, request @ (PlanRequest::Yield | PlanRequest::ForceYield)) => {
                YieldSearch::begin(id, request == PlanRequest::ForceYield, world, tools, budget)
                    .map(Work::Yield)
            }
            (QueueClass::Detour, request) => {
                Detour::begin(id, request, world, tools, budget).map(Work::Detour)
            }
            _ if is_choice => ChoiceSearch::begin(self.world, id, world, tools).map(Work::Choice),
            _ if agent.repath(world.edits.revisions) == Repath::Keep => None,
            _ if agent.is_escaping() => Some(Work::Escape(Escape::begin(agent, tools))),
            _ => Some(Work::Plan(Plan::begin(self.world, id, world, budget))),
        };
        self.begun = work.map(|work| (agent.generation(), work));
    }

    fn work(&mut self, worlds: &mut NavWorlds, tools: &mut Tools, budget: &mut Budget) -> Poll<()> {
        let (id, world) = (self.id, &worlds[self.world]);
        let generation = world.agents()[id].generation();
        let Some((_, work)) =
            self.begun.as_mut().filter(|(begun_with, _)| *begun_with == generation)
        else {
            return Poll::Ready(());
        };
        let for_own = |result: Option<_>| result.map(|result| (id, result));
        let result = match work {
            Work::Choice(search) => {
                let Some(choice) = ready!(search.advance(worlds, tools, budget)) else {
                    return Poll::Ready(());
                };
                worlds[self.world].take_choice(id, choice);
                self.begin(false, worlds, tools, budget);
                return self.work(worlds, tools, budget);
            }
            Work::Plan(plan) => for_own(ready!(plan.advance(worlds, tools, budget))),
            Work::Detour(detour) => {
                for_own(ready!(detour.advance((self.world, id), worlds, tools, budget)))
            }
            Work::Yield(search) => ready!(search.advance(world, tools, budget)),
            Work::Escape(escape) => Some((id, ready!(escape.advance(id, world, tools, budget)))),
        };
        if let Some((id, result)) = result {
            let corners =
                if let Work::Escape(_) = work { &tools.escape } else { tools.arena.corners() };
            budget.spend(CORNER_WORK * corners.len());
            worlds[self.world].take_plan(id, result, corners);
            // The head of a route is followed by the rest in the same frame, if the budget allows.
            if matches!(result, PlanResult::Route { stamp, .. } if stamp.revision.is_some()) {
                worlds[self.world].queue_if_needed(id);
            }
        }
        Poll::Ready(())
    }
}
