//! Tile-locked movement: agents go from centre to centre, and hold the tiles that they use.

mod choice;
mod corridor;
mod footprint;
mod pibt;
mod reservations;
mod rules;
mod stepper;
mod users;

use bevy::math::IVec2;
use fixedbitset::FixedBitSet;

use pibt::Round;
use reservations::{LAYERS, Reservations};
use rules::{layer, wants_to_choose};
pub(crate) use stepper::Stepper;
use stepper::{Gait, Glide};

use super::{Obstacle, Tick};
use crate::{
    agent::{Agent, AgentId, AgentStore, WayAhead},
    util::prefetch,
};

/// An agent takes at most this many steps in a frame.
const MOST_ROUNDS: usize = 64;
/// The longest chain of agents that push or follow each other within a round.
const LONGEST_CHAIN: usize = 200;
/// A leader's step is fetched this many agents before its follower's turn.
const AHEAD: usize = 16;
/// What a choice reads is fetched for this many agents at once, so that their cache misses overlap.
const CHUNK: usize = 16;

/// The higher chooses first: one that holds no tile, then by priority, then by age.
type Precedence = (bool, i8, u32);

/// The tile-locked agents of one scene.
#[derive(Debug, Default)]
pub(crate) struct Traffic {
    /// Those that are awake. Listed anew for each frame.
    pub(crate) agents: Vec<usize>,
    /// By agent. It is empty until there is one that is tile-locked.
    pub(crate) steppers: Vec<Stepper>,
    layers: [Reservations; LAYERS],
    /// Those that have time left in this frame, and those of them that are to choose a step.
    active: Vec<usize>,
    standing: Vec<(Precedence, usize)>,
    round: u64,
}

impl Traffic {
    pub(crate) fn reserve(&mut self, agents: usize) {
        if self.steppers.len() < agents {
            self.steppers.resize(agents, Stepper::default());
            self.agents.reserve(agents);
            self.active.reserve(agents);
            self.standing.reserve(agents);
        }
    }

    pub(crate) fn is_free(&self, tile: IVec2) -> bool {
        self.layers.iter().all(|layer| layer.holder(tile).is_none() && layer.leaver(tile).is_none())
    }

    /// Frees the tiles of an agent that is gone, or no longer where it was.
    pub(crate) fn release(&mut self, id: AgentId, agent: &mut Agent) {
        let from = self.steppers.get_mut(id).and_then(Stepper::reset);
        if let Some(to) = agent.motion.reserved_cell.take() {
            self.layers[layer(agent)].release_all(id, from, to, agent.lattice());
        }
    }

    /// Moves the listed agents on. Returns the sleepers that they have pushed, which must be woken.
    pub(crate) fn step(
        &mut self,
        store: &mut AgentStore,
        obstacles: &[Obstacle],
        awake: &FixedBitSet,
        tick: &Tick,
    ) -> &[usize] {
        let (listed, mut in_use) = (self.agents.len(), 0_u32);
        for &id in &self.agents {
            self.steppers[id].begin_tick(tick.seconds);
            in_use |= 1 << self.steppers[id].gait.layer;
        }
        for (number, layer) in
            self.layers.iter_mut().enumerate().filter(|(number, _)| in_use >> number & 1 == 1)
        {
            layer.users.reserve();
            layer.set_obstacles(obstacles, number, tick.map.shape());
        }
        self.active.clone_from(&self.agents);
        for round in 0..MOST_ROUNDS {
            self.round += 1;
            // Only an agent that has just ended a step has anything new to choose.
            let mut is_news = round == 0;
            for index in 0..self.active.len() {
                let next = self.active.get(index + AHEAD).map(|&next| &self.steppers[next]);
                if let Some(leader) = next.and_then(|next| next.glide.as_ref()?.leader) {
                    prefetch(&self.steppers[leader as usize]);
                }
                is_news |= self.glide_behind_leaders(self.active[index], store, tick, 0);
            }
            self.active
                .retain(|&id| self.steppers[id].spare > 0.0 || self.steppers[id].glide.is_none());
            if !is_news || !self.choose_steps(store, awake, tick) {
                break;
            }
        }
        for &id in &self.agents[..listed] {
            let Gait { wanted_cell: Some(cell), lattice, layer, .. } = self.steppers[id].gait
            else {
                continue;
            };
            let (layer, own) = (&self.layers[usize::from(layer)], store[id].cell());
            let way_at = |tile| match layer.holder(tile) {
                Some(holder)
                    if store[holder].is_settled()
                        || store[holder].is_back_in_cluster(tick.clusters) =>
                {
                    WayAhead::Taken
                }
                None if !layer.is_obstructed(tile) => WayAhead::Open,
                _ => WayAhead::Crossed,
            };
            self.steppers[id].report.way_ahead =
                footprint::entered(lattice, own, cell).map(way_at).max().unwrap_or_default();
        }
        let roused = &self.agents[listed..];
        roused.iter().for_each(|&id| self.steppers[id].show(&mut store[id], tick));
        roused
    }

    /// Returns whether any agent set off.
    fn choose_steps(&mut self, store: &mut AgentStore, awake: &FixedBitSet, tick: &Tick) -> bool {
        let Self { agents, active, steppers, layers, standing, round } = self;
        layers.iter_mut().for_each(|layer| layer.wanted.clear());
        standing.clear();
        for &id in &*active {
            let Stepper { glide: None, gait, age, glided_in, .. } = steppers[id] else {
                continue;
            };
            // One that has just ended a step holds a tile, and is not looked at before its turn.
            let is_new = glided_in != *round && store[id].motion.reserved_cell.is_none();
            if glided_in == *round || wants_to_choose(&store[id]) {
                standing.push(((is_new, gait.priority, age.to_bits()), id));
            }
        }
        standing.sort_unstable_by(|one, other| other.cmp(one));
        let (listed, mut has_set_off) = (agents.len(), false);
        for chunk in standing.chunks(CHUNK) {
            let chunk = chunk.iter().map(|&(_, id)| id);
            prefetch_choices(chunk.clone(), store, steppers, layers);
            for id in chunk {
                let agent = &store[id];
                if !wants_to_choose(agent) {
                    continue;
                }
                Round {
                    root: id,
                    number: *round,
                    reservations: &mut layers[layer(agent)],
                    store,
                    steppers,
                    tick,
                    awake,
                    agents,
                    has_set_off: &mut has_set_off,
                }
                .choose(id);
            }
        }
        active.extend(&agents[listed..]);
        has_set_off
    }

    /// Sends an agent back to the tile that it is leaving, and first whoever is following it there.
    /// Returns whether it could.
    fn turn_back(&mut self, id: AgentId, store: &mut AgentStore, depth: usize) -> bool {
        let (layer, from) =
            (rules::layer(&store[id]), self.steppers[id].glide.and_then(|glide| glide.from));
        let Some((from, to)) = from.zip(store[id].motion.reserved_cell) else {
            return false;
        };
        let follower = self.layers[layer].holder(from).filter(|&holder| holder != id);
        if follower.is_some_and(|follower| {
            depth > LONGEST_CHAIN || !self.turn_back(follower, store, depth + 1)
        }) {
            return false;
        }
        let agent = &mut store[id];
        self.layers[layer].release_all(id, Some(from), to, agent.lattice());
        self.layers[layer].take(id, None, from, agent.params().groups, agent.lattice());
        agent.motion.reserved_cell = Some(from);
        self.steppers[id].glide = Some(Glide::new(self.steppers[id].shown, from, agent));
        true
    }

    /// Those ahead go first, or each in a file would fall a frame behind the last.
    fn glide_behind_leaders(
        &mut self,
        id: AgentId,
        store: &mut AgentStore,
        tick: &Tick,
        depth: usize,
    ) -> bool {
        let stepper = &mut self.steppers[id];
        let Some(Glide { to, .. }) = stepper.glide.filter(|_| stepper.spare > 0.0) else {
            return false;
        };
        if std::mem::replace(&mut stepper.glided_in, self.round) == self.round {
            return false;
        }
        let is_short_of_wall = !stepper.gait.has_floor_ahead && {
            let cells = tick.cells(&store[id]);
            !cells.is_floor(to) && cells.lattice.cell_at(stepper.shown) != to
        };
        if is_short_of_wall && !self.turn_back(id, store, 0) {
            // With no tile to go back to, it looks for any that is free.
            self.release(id, &mut store[id]);
            return false;
        }
        let has_leader_ended = self.leader_of(id).is_some_and(|(leader, _)| {
            depth < LONGEST_CHAIN && self.glide_behind_leaders(leader, store, tick, depth + 1)
        });
        has_leader_ended | self.glide(id, store)
    }

    /// The agent that is still leaving the tile that `agent` is stepping on to, and how far it has got.
    #[inline]
    fn leader_of(&self, id: AgentId) -> Option<(usize, f32)> {
        let own = self.steppers[id].glide.as_ref()?;
        let leader = own.leader? as usize;
        let glide = self.steppers[leader].glide.as_ref()?;
        (glide.from == Some(own.to)).then_some((leader, glide.progress))
    }

    /// Spends an agent's spare time on its step. Returns whether that ended the step.
    #[inline]
    fn glide(&mut self, id: AgentId, store: &mut AgentStore) -> bool {
        let Some(Glide { from, to, waits, .. }) = self.steppers[id].glide else { return false };
        let Gait { lattice, layer, is_turn_based, .. } = self.steppers[id].gait;
        let is_in_use = |tile| self.layers[usize::from(layer)].leaver(tile).is_some();
        if waits && lattice.footprint(to).any(is_in_use) {
            return false;
        }
        let leader = self.leader_of(id).map(|(_, progress)| progress);
        let is_done = self.steppers[id].advance(leader);
        if let Some(from) = from.filter(|_| is_done) {
            self.layers[usize::from(layer)].release(id, footprint::left(lattice, from, to));
            if is_turn_based {
                store[id].motion.end_turn();
            }
        }
        is_done
    }
}

/// Each loop fetches what the next one reads.
fn prefetch_choices(
    agents: impl Iterator<Item = usize> + Clone,
    store: &AgentStore,
    steppers: &[Stepper],
    layers: &[Reservations],
) {
    let fetch = |id| {
        store.prefetch(id);
        prefetch(&steppers[id]);
    };
    agents.clone().for_each(fetch);
    for agent in agents.clone().map(|id| &store[id]) {
        agent.route.corners_from_end().last_chunk::<4>().into_iter().for_each(prefetch);
        layers[layer(agent)].users.prefetch(agent.cell());
    }
    for agent in agents.map(|id| &store[id]) {
        let next = agent.lattice().cell_at(agent.route.next());
        layers[layer(agent)].holder(next).into_iter().for_each(fetch);
    }
}
