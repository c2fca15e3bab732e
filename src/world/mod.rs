//! One map and all the agents on it.

mod classes;
mod edits;
mod gather;
mod inputs;
mod queue;
mod sleep;
mod stepping;
mod worlds;

use bevy::math::IVec2;
use fixedbitset::FixedBitSet;

pub(crate) use edits::Edits;
pub(crate) use queue::{Queue, QueueClass};
pub(crate) use worlds::{NavWorlds, name_of, world_named};

use crate::{
    agent::{AHEAD, Agent, AgentId, AgentStore, ClusterSlot, GoalClusters, Repath, Summary},
    behavior::Behavior,
    crowd::{BATCH, BodyBatch, Crowd},
    locomotion::{Obstacle, grid::Traffic},
    map::NavMap,
};

/// An agent while it is in no world: on a link, disabled, or with no map under it.
#[derive(Debug)]
pub(crate) struct ParkedAgent {
    agent: Agent,
    behavior: Option<Box<Behavior>>,
}

/// What a world keeps beside each agent.
#[derive(Debug, Default)]
struct Attachments {
    behavior: Option<Box<Behavior>>,
    slot: Option<ClusterSlot>,
}

#[derive(Debug)]
pub(crate) struct NavWorld {
    pub(crate) map: NavMap,
    /// Given anew before each tick.
    pub(crate) obstacles: Vec<Obstacle>,
    pub(crate) crowd: Crowd,
    pub(crate) queue: Queue,
    pub(crate) edits: Edits,
    /// Whether any link leads to another world.
    pub(crate) has_stairs: bool,
    agents: AgentStore,
    attachments: Vec<Attachments>,
    traffic: Traffic,
    clusters: GoalClusters,
    /// How many agents each class has.
    class_sizes: [u32; NavMap::MAX_KINDS + 1],
    /// The widest core of any agent that the world has had.
    widest_core: f32,
    awake: FixedBitSet,
    sleep: sleep::Sleep,
    /// One of each for every batch of agents.
    tasks: Vec<stepping::Task>,
    batches: Vec<BodyBatch>,
    /// Agents that are to be woken or put to sleep.
    listed: Vec<AgentId>,
    ticks: usize,
    last_tick_revision: u64,
    last_tick_seconds: f32,
    /// Keeps the generations of agents apart that have had the same number.
    admitted: u32,
}

impl NavWorld {
    pub(crate) fn new(map: NavMap) -> Self {
        let (obstacles, crowd, queue, edits, agents, attachments, traffic, clusters) =
            Default::default();
        let (awake, sleep, tasks, batches, listed) = Default::default();
        Self {
            map,
            obstacles,
            crowd,
            queue,
            edits,
            has_stairs: false,
            agents,
            attachments,
            traffic,
            clusters,
            class_sizes: [0; _],
            widest_core: 0.0,
            awake,
            sleep,
            tasks,
            batches,
            listed,
            ticks: 0,
            last_tick_revision: 0,
            last_tick_seconds: 0.0,
            admitted: 0,
        }
    }

    #[inline]
    pub(crate) fn agents(&self) -> &AgentStore {
        &self.agents
    }

    #[inline]
    pub(crate) fn behavior(&self, id: AgentId) -> Option<&Behavior> {
        self.attachments[id].behavior.as_deref()
    }

    /// Whether `tile` is floor that no tile-locked agent holds.
    pub(crate) fn is_free(&self, tile: IVec2) -> bool {
        self.map.plain().cells.is_floor(tile) && self.traffic.is_free(tile)
    }

    /// The agents that may have changed since the last tick.
    #[inline]
    pub(crate) fn awake(&self) -> &FixedBitSet {
        &self.awake
    }

    /// Where the game changes one agent it mostly changes all, in the order that they came.
    #[inline]
    pub(crate) fn expect_changes_after(&self, id: AgentId) {
        self.agents.prefetch(id + AHEAD);
    }

    pub(crate) fn summarise(&self, id: AgentId) -> Summary {
        self.attachments[id].summary(&self.agents[id])
    }

    pub(crate) fn wants_choice(&self, id: AgentId) -> bool {
        self.behavior(id).is_some_and(|behavior| behavior.wants_choice(&self.agents[id]))
    }

    /// Memory is taken when agents come, so that no later frame has to.
    fn reserve(&mut self, agents: usize) {
        self.awake.grow(agents);
        self.sleep.reserve(agents);
        self.attachments.resize_with(agents, Attachments::default);
        self.tasks.resize_with(agents.div_ceil(BATCH), stepping::Task::default);
        self.batches.resize_with(self.tasks.len(), BodyBatch::default);
        self.batches[self.tasks.len() - 1].reserve(agents.min(BATCH));
        self.listed.reserve(agents);
        self.queue.reserve(agents);
        self.clusters.reserve(agents);
    }
}

impl Attachments {
    /// The queue in which the agent has to wait for a route or a choice, if any.
    #[inline(always)]
    fn queue_class(&self, agent: &Agent, edits: &Edits) -> Option<QueueClass> {
        match agent.repath(edits.revisions) {
            _ if self.behavior.as_ref().is_some_and(|behavior| behavior.wants_choice(agent)) => {
                Some(QueueClass::Urgent)
            }
            Repath::Keep => None,
            Repath::Validate | Repath::Replan => Some(QueueClass::Routine),
            Repath::Urgent => Some(QueueClass::Urgent),
        }
    }

    #[inline(always)]
    fn summary(&self, agent: &Agent) -> Summary {
        let behavior = self.behavior.as_ref().filter(|_| !agent.order().is_home());
        agent.summary(behavior.and_then(|behavior| behavior.itinerary().current()))
    }
}
