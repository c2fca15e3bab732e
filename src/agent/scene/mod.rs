//! One map and everyone on it.

mod orders;
mod profile_maps;
mod roll_call;
mod sleep;
mod stepping;

use bevy::math::{IVec2, Vec2};
use fixedbitset::FixedBitSet;
use slotmap::{Key, KeyData, SlotMap};

use super::{
    Errand, Summary, Traits, Walker,
    edits::Edits,
    gatherings::Gatherings,
    queue::Queue,
    tile_locked::Traffic,
    walkers::{AHEAD, Walkers},
};
use crate::{
    crowd::{BATCH, Body, BodyBatch, BodyId, Claim, Crowd, Groups, Stance},
    map::{Lattice, NavMap},
};

slotmap::new_key_type! {
    pub(crate) struct WorldId;
}

pub(crate) type NavWorlds = SlotMap<WorldId, NavWorld>;

/// What a [`Link`](crate::map::Link) calls the map of `scene`.
pub(crate) fn name_of(scene: WorldId) -> u64 {
    scene.data().as_ffi()
}

pub(crate) fn world_named(name: u64) -> WorldId {
    KeyData::from_ffi(name).into()
}

/// Something that the game moves, and agents walk round.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Obstacle {
    pub(crate) position: Vec2,
    pub(crate) velocity: Vec2,
    pub(crate) radius: f32,
    pub(crate) groups: Groups,
}

#[derive(Debug)]
pub(crate) struct NavWorld {
    pub(crate) map: NavMap,
    /// Given anew before each step.
    pub(crate) obstacles: Vec<Obstacle>,
    pub(super) walkers: Walkers,
    pub(super) crowd: Crowd,
    traffic: Traffic,
    pub(super) queue: Queue,
    pub(super) gatherings: Gatherings,
    pub(super) edits: Edits,
    /// Whether any of its links leads to another scene.
    pub(super) has_stairs: bool,
    /// How many agents use each profile map.
    profile_map_users: [u32; NavMap::MAX_KINDS + 1],
    /// Of any agent that it has had.
    widest_core: f32,
    last_step_revision: u64,
    last_step_seconds: f32,
    awake: FixedBitSet,
    /// For each batch of agents.
    tasks: Vec<stepping::Task>,
    rolls: Vec<BodyBatch>,
    /// How many agents there is room for.
    room: usize,
    /// Agents to be woken or put to sleep.
    listed: Vec<usize>,
    steps: usize,
    /// Those that sleep as near their goal as they could get.
    blocked_sleepers: FixedBitSet,
    /// Those that sleep until their turn with the planner.
    sleepers_in_line: FixedBitSet,
    /// Each agent's tickets are its own, though its slot may be used again.
    admitted: u32,
}

impl NavWorld {
    pub(crate) fn new(map: NavMap) -> Self {
        Self {
            map,
            obstacles: Vec::new(),
            walkers: Walkers::default(),
            crowd: Crowd::default(),
            traffic: Traffic::default(),
            queue: Queue::default(),
            gatherings: Gatherings::default(),
            edits: Edits::default(),
            has_stairs: false,
            profile_map_users: [0; _],
            widest_core: 0.0,
            last_step_revision: 0,
            last_step_seconds: 0.0,
            awake: FixedBitSet::new(),
            tasks: Vec::new(),
            rolls: Vec::new(),
            room: 0,
            listed: Vec::new(),
            steps: 0,
            blocked_sleepers: FixedBitSet::new(),
            sleepers_in_line: FixedBitSet::new(),
            admitted: 0,
        }
    }

    /// Adds an agent with no order, and returns its number.
    pub(crate) fn admit(&mut self, owner: u64, position: Vec2, traits: Traits) -> usize {
        self.admitted = self.admitted.wrapping_add(1);
        let ticket = self.admitted << 16;
        let lattice = Lattice::plain(self.map.shape());
        let agent = self.walkers.insert(Walker {
            owner,
            position,
            traits,
            lattice,
            ticket,
            ..Walker::default()
        });
        if agent >= self.room {
            self.reserve((agent + 1).next_power_of_two().min((agent + 1).next_multiple_of(BATCH)));
        }
        self.profile_map_users[self.walkers[agent].profile_map.index()] += 1;
        self.awake.insert(agent);
        self.give_order(agent, None);
        agent
    }

    /// Memory is taken when agents come, so that no later frame has to.
    fn reserve(&mut self, agents: usize) {
        self.awake.grow(agents);
        self.blocked_sleepers.grow(agents);
        self.sleepers_in_line.grow(agents);
        self.room = agents;
        self.tasks.resize_with(agents.div_ceil(BATCH), stepping::Task::default);
        self.rolls.resize_with(self.tasks.len(), BodyBatch::default);
        self.rolls[self.tasks.len() - 1].reserve(agents.min(BATCH));
        self.listed.reserve(agents);
        self.queue.reserve(agents);
        self.gatherings.reserve(agents);
    }

    /// Gives back its errand, for it to go on with later.
    pub(crate) fn dismiss(&mut self, agent: usize) -> Option<Box<Errand>> {
        self.wake(agent);
        self.awake.remove(agent);
        let mut walker = self.walkers.remove(agent);
        self.profile_map_users[walker.profile_map.index()] -= 1;
        walker.get_up(&mut self.gatherings);
        self.traffic.release(agent, &mut walker);
        walker.errand
    }

    pub(crate) fn into_errands(mut self) -> impl Iterator<Item = (usize, Box<Errand>)> {
        let agents: Vec<_> = self.walkers.iter().map(|(agent, _)| agent).collect();
        agents
            .into_iter()
            .filter_map(move |agent| Some((agent, self.walkers[agent].errand.take()?)))
    }

    pub(crate) fn walker(&mut self, agent: usize) -> &mut Walker {
        &mut self.walkers[agent]
    }

    pub(crate) fn place(&mut self, agent: usize, position: Vec2) {
        let walker = &mut self.walkers[agent];
        if walker.place(position, &mut self.gatherings) {
            self.traffic.release(agent, walker);
            walker.start_afresh(&mut self.gatherings);
        }
        self.attend_to(agent);
    }

    pub(crate) fn set_turns(&mut self, agent: usize, turns: Option<u32>) {
        if std::mem::replace(&mut self.walkers[agent].turns, turns) != turns {
            self.wake(agent);
        }
    }

    /// Whether `tile` is floor that no tile-locked agent holds.
    pub(crate) fn is_free(&self, tile: IVec2) -> bool {
        self.map.plain().cells.is_floor(tile) && self.traffic.is_free(tile)
    }

    pub(crate) fn queue_length(&self) -> usize {
        self.queue.total()
    }

    /// The agents that may have changed since the last step.
    pub(crate) fn awake(&self) -> impl Iterator<Item = usize> {
        self.awake.ones()
    }

    #[inline]
    pub(crate) fn is_awake(&self, agent: usize) -> bool {
        self.awake.contains(agent)
    }

    pub(crate) fn count_awake(&self) -> usize {
        self.awake.count_ones(..)
    }

    #[inline]
    pub(crate) fn view(&self, agent: usize) -> &Walker {
        &self.walkers[agent]
    }

    /// Where the game changes one agent it mostly changes all, in the order that they came.
    #[inline]
    pub(crate) fn expect_changes_after(&self, agent: usize) {
        self.walkers.prefetch(agent + AHEAD);
    }

    /// `None` if the agent has been changed since the last step.
    #[inline]
    pub(crate) fn summary(&self, agent: usize) -> Option<&Summary> {
        self.walkers.summary(agent)
    }

    /// Wakes an agent that has been changed, and queues it if it now needs the planner.
    pub(super) fn attend_to(&mut self, agent: usize) {
        self.wake(agent);
        self.queue_if_needed(agent);
    }

    fn queue_if_needed(&mut self, agent: usize) {
        if let Some(lane) = self.walkers[agent].need(self.edits.revision) {
            self.queue.push(agent, lane, self.walkers[agent].order.priority);
        }
    }
}

impl Obstacle {
    fn body(&self, number: usize) -> Body {
        Body {
            position: self.position,
            velocity: self.velocity,
            claim: Claim::of_obstacle(self.velocity, true),
            radius: self.radius,
            id: BodyId::of_obstacle(number),
            groups: self.groups,
            stance: Stance::Firm,
            ..Body::default()
        }
    }
}
