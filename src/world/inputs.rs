//! Passes what the game and the planner do on to agents and their behaviors.

use bevy::math::Vec2;

use super::{NavWorld, ParkedAgent};
use crate::{
    agent::{
        Agent, AgentEvent, AgentId, AgentParams, ClusterSlot, Input, Motion, Order, PlanResult,
    },
    behavior::{Behavior, Choice, Itinerary},
    crowd::{BATCH, Swerve},
    map::{Cells, ClassId},
};

/// An agent that the game moves farther than this has jumped, and its route is void.
const JUMP: f32 = 0.75;

impl ParkedAgent {
    pub(crate) fn new(owner: u64) -> Self {
        Self { agent: Agent::new(owner), behavior: None }
    }
}

impl NavWorld {
    pub(crate) fn admit(
        &mut self,
        parked: ParkedAgent,
        position: Vec2,
        params: AgentParams,
        class: ClassId,
    ) -> AgentId {
        let ParkedAgent { mut agent, mut behavior } = parked;
        let cells = &self.map.profile_map(class).cells;
        self.admitted = self.admitted.wrapping_add(1);
        agent.motion = Motion { position, ..Motion::default() };
        agent.apply(
            Input::Admitted {
                generation: self.admitted << 16,
                params,
                class,
                lattice: cells.lattice,
            },
            cells,
        );
        self.widest_core = self.widest_core.max(cells.lattice.core());
        self.class_sizes[class.index()] += 1;
        let id = self.agents.insert(agent);
        if id >= self.attachments.len() {
            self.reserve((id + 1).next_power_of_two().min((id + 1).next_multiple_of(BATCH)));
        }
        behavior.iter_mut().for_each(|behavior| behavior.forget_routes());
        self.attachments[id].behavior = behavior;
        self.awake.insert(id);
        self.attend_to(id);
        id
    }

    pub(super) fn dismiss(&mut self, id: AgentId, is_on_link: bool) -> ParkedAgent {
        self.wake(id);
        self.awake.remove(id);
        let (mut agent, attachments) =
            (self.agents.remove(id), std::mem::take(&mut self.attachments[id]));
        self.change_slot([attachments.slot, None]);
        self.class_sizes[agent.class().index()] -= 1;
        self.traffic.release(id, &mut agent);
        if is_on_link {
            agent.apply(Input::EnteredLink, &self.map.plain().cells);
        }
        ParkedAgent { agent, behavior: attachments.behavior }
    }

    pub(crate) fn set_params(&mut self, id: AgentId, params: AgentParams, class: ClassId) {
        let agent = &self.agents[id];
        let (old, old_class, lattice) =
            (*agent.params(), agent.class(), self.map.profile_map(class).cells.lattice);
        if (old, old_class) == (params, class) {
            return;
        }
        if (old.neighbours, old.groups, old_class) != (params.neighbours, params.groups, class) {
            self.traffic.release(id, &mut self.agents[id]);
            self.agents[id].motion.is_in_crowd = false;
        }
        self.class_sizes[old_class.index()] -= 1;
        self.class_sizes[class.index()] += 1;
        self.widest_core = self.widest_core.max(lattice.core());
        self.change(id, |agent, behavior, cells| {
            agent.apply(Input::Params(params, class, lattice), cells);
            behavior.into_iter().for_each(Behavior::forget_routes);
        });
        self.attend_to(id);
    }

    /// The game has moved the agent.
    pub(crate) fn place(&mut self, id: AgentId, position: Vec2) {
        let agent = &mut self.agents[id];
        let (is_driven, motion) = (agent.params().is_driven, &mut agent.motion);
        let moved = std::mem::replace(&mut motion.position, position).distance(position);
        (motion.is_off_line, motion.is_in_crowd) = (true, false);
        let is_jump = match (is_driven, motion.reserved_cell) {
            (false, _) => moved > JUMP,
            (true, None) => moved > JUMP + 0.25 * motion.velocity.length(),
            // The next step would snatch the agent back to its tile.
            (true, Some(_)) => position.distance(motion.bound_for) > JUMP,
        };
        if !is_driven {
            motion.swerve = Swerve::default();
        }
        if is_jump {
            self.traffic.release(id, agent);
            let left = self.attachments[id].slot.take();
            self.change_slot([left, None]);
        }
        self.change(id, |agent, behavior, cells| {
            agent.apply(Input::Moved { is_jump }, cells);
            if let Some(behavior) = behavior.filter(|_| is_jump && agent.is_waiting()) {
                behavior.start(agent, false, cells);
            }
        });
        self.attend_to(id);
    }

    pub(crate) fn set_turns(&mut self, id: AgentId, turns: Option<u32>) {
        if self.agents[id].motion.turns != turns {
            self.agents[id].motion.turns = turns;
            self.wake(id);
        }
    }

    pub(crate) fn give_order(&mut self, id: AgentId, order: Order) {
        self.attachments[id].behavior = None;
        self.change(id, |agent, _, cells| agent.apply(Input::Order(order), cells));
        self.attend_to(id);
    }

    pub(crate) fn move_goal(&mut self, id: AgentId, order: Order) {
        if *self.agents[id].order() != order {
            self.change(id, |agent, _, cells| agent.apply(Input::GoalMoved(order), cells));
            self.attend_to_goal(id);
        }
    }

    /// Makes the agent idle. If its order is only suspended, it remembers how far it has got.
    pub(crate) fn stop(&mut self, id: AgentId, is_suspended: bool) {
        self.attachments[id].behavior.take_if(|_| !is_suspended);
        if !self.agents[id].order().is_home() {
            self.change(id, |agent, _, cells| {
                agent.apply(Input::GoalMoved(Order::default()), cells)
            });
            self.attend_to(id);
        }
    }

    pub(crate) fn give_behavior(&mut self, id: AgentId, behavior: Behavior) {
        self.attachments[id].behavior = Some(Box::new(behavior));
        self.change(id, |agent, behavior, cells| {
            behavior.map(|behavior| behavior.start(agent, true, cells))
        });
        self.attend_to(id);
    }

    /// Lets `read` update the stops of the agent's behavior. `is_admitted` if the agent has just come.
    pub(crate) fn update_stops<E>(
        &mut self,
        id: AgentId,
        is_admitted: bool,
        read: impl FnOnce(&mut Itinerary) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some(behavior) = &mut self.attachments[id].behavior else { return Ok(()) };
        read(behavior.itinerary_mut())?;
        if behavior.itinerary().has_changed() || is_admitted || self.agents[id].order().is_home() {
            self.change(id, |agent, behavior, cells| {
                behavior.map(|behavior| {
                    if is_admitted {
                        behavior.start(agent, false, cells)
                    } else {
                        behavior.follow_stops(agent, cells)
                    }
                })
            });
            self.attend_to_goal(id);
        }
        Ok(())
    }

    pub(crate) fn begin_choice(&mut self, id: AgentId) {
        let revision = self.edits.revisions.latest;
        self.attachments[id]
            .behavior
            .iter_mut()
            .for_each(|behavior| behavior.begin_choice(revision));
    }

    pub(crate) fn take_choice(&mut self, id: AgentId, choice: Choice) {
        self.change(id, |agent, behavior, cells| {
            behavior.map(|behavior| behavior.take_choice(choice, agent, cells))
        });
        self.wake(id);
    }

    pub(crate) fn take_plan(&mut self, id: AgentId, result: PlanResult, corners: &[Vec2]) {
        let was_settled = self.agents[id].is_settled();
        self.change(id, |agent, behavior, cells| {
            agent.apply(Input::Planned(result, corners), cells);
            behavior.into_iter().for_each(|behavior| behavior.note_route(agent));
        });
        if !(was_settled && self.agents[id].is_settled()) {
            self.wake(id);
        }
    }

    /// Takes what the game has yet to be told: an event, and how many turns the agent has used.
    pub(crate) fn take_news(&mut self, id: AgentId) -> (Option<AgentEvent>, u32) {
        let agent = &mut self.agents[id];
        agent.note_status();
        (agent.take_event(), std::mem::take(&mut agent.motion.turns_taken))
    }

    fn change<T>(
        &mut self,
        id: AgentId,
        change: impl FnOnce(&mut Agent, Option<&mut Behavior>, &Cells) -> T,
    ) {
        let (agent, attachments) = (&mut self.agents[id], &mut self.attachments[id]);
        let cells = &self.map.profile_map(agent.class()).cells;
        change(agent, attachments.behavior.as_deref_mut(), cells);
        if let Some(change) = ClusterSlot::update(&mut attachments.slot, agent) {
            self.change_slot(change);
        }
    }

    /// Wakes an agent that has been changed, and queues it if it now needs the planner.
    pub(super) fn attend_to(&mut self, id: AgentId) {
        self.wake(id);
        self.queue_if_needed(id);
    }

    pub(crate) fn queue_if_needed(&mut self, id: AgentId) {
        if let Some(class) = self.attachments[id].queue_class(&self.agents[id], &self.edits) {
            self.queue.push(id, class, self.agents[id].order().priority);
        }
    }
}
