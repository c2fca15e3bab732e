//! Tile-locked movement: agents go from centre to centre, and hold the tiles that they use.

mod choice;
mod corridor;
mod footprint;
mod pibt;
mod reservations;
mod stepper;
mod users;
mod walker;

use bevy::math::IVec2;
use fixedbitset::FixedBitSet;

use pibt::Round;
use reservations::{LAYERS, Reservations};
use stepper::{Gait, Glide, Stepper};

use super::{Obstacle, Walker, step::Step, walkers::Walkers};
use crate::util::prefetch;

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
pub(super) struct Traffic {
    /// Those that are awake. Listed anew for each frame.
    pub(super) agents: Vec<usize>,
    /// By agent. It is empty until there is one that is tile-locked.
    pub(super) steppers: Vec<Stepper>,
    layers: [Reservations; LAYERS],
    /// Those that have time left in this frame, and those of them that are to choose a step.
    active: Vec<usize>,
    standing: Vec<(Precedence, usize)>,
    round: u64,
}

impl Traffic {
    pub(super) fn reserve(&mut self, agents: usize) {
        if self.steppers.len() < agents {
            self.steppers.resize(agents, Stepper::default());
            self.agents.reserve(agents);
            self.active.reserve(agents);
            self.standing.reserve(agents);
        }
    }

    pub(super) fn is_free(&self, tile: IVec2) -> bool {
        self.layers.iter().all(|layer| layer.holder(tile).is_none() && layer.leaver(tile).is_none())
    }

    /// Frees the tiles of an agent that is gone, or no longer where it was.
    pub(super) fn release(&mut self, agent: usize, walker: &mut Walker) {
        let from = self.steppers.get_mut(agent).and_then(Stepper::reset);
        if let Some(to) = walker.foothold.take() {
            self.layers[walker.layer()].release_all(agent, from, to, walker.lattice);
        }
    }

    /// Moves the listed agents on. Returns the sleepers that they have pushed, which must be woken.
    pub(super) fn step(
        &mut self,
        walkers: &mut Walkers,
        obstacles: &[Obstacle],
        awake: &FixedBitSet,
        step: &Step,
    ) -> &[usize] {
        let (listed, mut in_use) = (self.agents.len(), 0_u32);
        for &agent in &self.agents {
            self.steppers[agent].begin_frame(agent, step.seconds);
            in_use |= 1 << self.steppers[agent].gait.layer;
        }
        for (number, layer) in
            self.layers.iter_mut().enumerate().filter(|(number, _)| in_use >> number & 1 == 1)
        {
            layer.users.reserve();
            layer.set_obstacles(obstacles, number, step.map.shape());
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
                is_news |= self.glide_behind_leaders(self.active[index], walkers, step, 0);
            }
            self.active.retain(|&agent| {
                self.steppers[agent].spare > 0.0 || self.steppers[agent].glide.is_none()
            });
            if !is_news || !self.choose_steps(walkers, awake, step) {
                break;
            }
        }
        let roused = &self.agents[listed..];
        roused.iter().for_each(|&agent| self.steppers[agent].show(&mut walkers[agent], step));
        roused
    }

    /// Returns whether any agent set off.
    fn choose_steps(&mut self, walkers: &mut Walkers, awake: &FixedBitSet, step: &Step) -> bool {
        let Self { agents, active, steppers, layers, standing, round } = self;
        layers.iter_mut().for_each(|layer| layer.wanted.clear());
        standing.clear();
        for &agent in &*active {
            let Stepper { glide: None, gait, age, glided_in, .. } = steppers[agent] else {
                continue;
            };
            // One that has just ended a step holds a tile, and is not looked at before its turn.
            let is_new = glided_in != *round && walkers[agent].foothold.is_none();
            if glided_in == *round || walkers[agent].wants_to_choose() {
                standing.push(((is_new, gait.priority, age), agent));
            }
        }
        standing.sort_unstable_by(|one, other| other.cmp(one));
        let (listed, mut has_set_off) = (agents.len(), false);
        for chunk in standing.chunks(CHUNK) {
            let chunk = chunk.iter().map(|&(_, agent)| agent);
            prefetch_choices(chunk.clone(), walkers, steppers, layers);
            for agent in chunk {
                let walker = &walkers[agent];
                if !walker.wants_to_choose() {
                    continue;
                }
                Round {
                    is_active: walker.is_active() || walker.foothold.is_none(),
                    number: *round,
                    reservations: &mut layers[walker.layer()],
                    walkers,
                    steppers,
                    step,
                    awake,
                    agents,
                    has_set_off: &mut has_set_off,
                }
                .choose(agent);
            }
        }
        active.extend(&agents[listed..]);
        has_set_off
    }

    /// Sends an agent back to the tile that it is leaving, and first whoever is following it there.
    /// Returns whether it could.
    fn turn_back(&mut self, agent: usize, walkers: &mut Walkers, depth: usize) -> bool {
        let (layer, from) =
            (walkers[agent].layer(), self.steppers[agent].glide.and_then(|glide| glide.from));
        let Some((from, to)) = from.zip(walkers[agent].foothold) else {
            return false;
        };
        let follower = self.layers[layer].holder(from).filter(|&holder| holder != agent);
        if follower.is_some_and(|follower| {
            depth > LONGEST_CHAIN || !self.turn_back(follower, walkers, depth + 1)
        }) {
            return false;
        }
        let walker = &mut walkers[agent];
        self.layers[layer].release_all(agent, Some(from), to, walker.lattice);
        self.layers[layer].take(agent, None, from, walker.traits.groups, walker.lattice);
        (walker.foothold, walker.basis) = (Some(from), None);
        self.steppers[agent].glide = Some(Glide::new(self.steppers[agent].shown, from, walker));
        true
    }

    /// Those ahead go first, or each in a file would fall a frame behind the last.
    fn glide_behind_leaders(
        &mut self,
        agent: usize,
        walkers: &mut Walkers,
        step: &Step,
        depth: usize,
    ) -> bool {
        let stepper = &mut self.steppers[agent];
        let Some(Glide { to, .. }) = stepper.glide.filter(|_| stepper.spare > 0.0) else {
            return false;
        };
        if std::mem::replace(&mut stepper.glided_in, self.round) == self.round {
            return false;
        }
        let is_short_of_wall = !stepper.gait.has_floor_ahead && {
            let cells = step.cells(&walkers[agent]);
            !cells.is_floor(to) && cells.lattice.cell_at(stepper.shown) != to
        };
        if is_short_of_wall && !self.turn_back(agent, walkers, 0) {
            // With no tile to go back to, it looks for any that is free.
            self.release(agent, &mut walkers[agent]);
            walkers[agent].basis = None;
            return false;
        }
        let has_leader_ended = self.leader_of(agent).is_some_and(|(leader, _)| {
            depth < LONGEST_CHAIN && self.glide_behind_leaders(leader, walkers, step, depth + 1)
        });
        has_leader_ended | self.glide(agent, walkers)
    }

    /// The agent that is still leaving the tile that `agent` is stepping on to, and how far it has got.
    #[inline]
    fn leader_of(&self, agent: usize) -> Option<(usize, f32)> {
        let own = self.steppers[agent].glide.as_ref()?;
        let leader = own.leader? as usize;
        let glide = self.steppers[leader].glide.as_ref()?;
        (glide.from == Some(own.to)).then_some((leader, glide.progress))
    }

    /// Spends an agent's spare time on its step. Returns whether that ended the step.
    #[inline]
    fn glide(&mut self, agent: usize, walkers: &mut Walkers) -> bool {
        let Some(Glide { from, to, waits, .. }) = self.steppers[agent].glide else { return false };
        let Gait { lattice, layer, is_turn_based, .. } = self.steppers[agent].gait;
        let is_in_use = |tile| self.layers[usize::from(layer)].leaver(tile).is_some();
        if waits && lattice.footprint(to).any(is_in_use) {
            return false;
        }
        let leader = self.leader_of(agent).map(|(_, progress)| progress);
        let is_done = self.steppers[agent].advance(leader);
        if let Some(from) = from.filter(|_| is_done) {
            self.layers[usize::from(layer)].release(agent, footprint::left(lattice, from, to));
            if is_turn_based {
                walkers[agent].end_turn();
            }
        }
        is_done
    }
}

/// Each loop fetches what the next one reads.
fn prefetch_choices(
    agents: impl Iterator<Item = usize> + Clone,
    walkers: &Walkers,
    steppers: &[Stepper],
    layers: &[Reservations],
) {
    let fetch = |agent| {
        walkers.prefetch(agent);
        prefetch(&steppers[agent]);
    };
    agents.clone().for_each(fetch);
    for walker in agents.clone().map(|agent| &walkers[agent]) {
        walker.route.corners_from_end().last_chunk::<4>().into_iter().for_each(prefetch);
        layers[walker.layer()].users.prefetch(walker.tile());
    }
    for walker in agents.map(|agent| &walkers[agent]) {
        let next = walker.lattice.cell_at(walker.route.next());
        layers[walker.layer()].holder(next).into_iter().for_each(fetch);
    }
}
