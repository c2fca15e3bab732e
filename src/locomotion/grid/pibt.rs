//! One round of choosing steps, by priority inheritance with backtracking (PIBT, Okumura et al.).
//!
//! Agents choose in order of priority. An agent that wants an occupied tile makes its holder choose next,
//! and takes its own second choice if the holder can't move. Where pushing would only shut the holder in,
//! the agent backs out to a fork and the holder follows. That is the swap rule of LaCAM* (Okumura 2023).

use std::iter::once;

use bevy::math::{FloatOrd, IVec2};
use fastrand::Rng;
use fixedbitset::FixedBitSet;

use super::{
    Glide, LONGEST_CHAIN, Stepper,
    choice::choices,
    corridor::{forks, intrusion, will_plug},
    footprint,
    reservations::Reservations,
    rules::{can_step, gives_way, has_way_to_go, step_along_route},
};
use crate::{
    agent::{AgentId, AgentStore, Hindrance, Visit, WayAhead},
    locomotion::{Tick, wants_to_walk},
    map::Neighbours,
};

/// An agent that has stood for so many seconds is waiting, and not going in circles.
const WAITING: f32 = 1.0;

pub(super) struct Round<'a> {
    pub(super) number: u64,
    pub(super) store: &'a mut AgentStore,
    pub(super) steppers: &'a mut [Stepper],
    pub(super) reservations: &'a mut Reservations,
    pub(super) tick: &'a Tick<'a>,
    pub(super) awake: &'a FixedBitSet,
    pub(super) agents: &'a mut Vec<usize>,
    pub(super) has_set_off: &'a mut bool,
    /// The agent that began the pushing.
    pub(super) root: AgentId,
}

impl Round<'_> {
    pub(super) fn choose(&mut self, id: AgentId) {
        let agent = &self.store[id];
        let lingers = !wants_to_walk(agent)
            || self.steppers[id].lingers > 0.0 && agent.visit() != Visit::First;
        let is_going = agent.motion.reserved_cell.is_none()
            || can_step(agent) && has_way_to_go(agent) && !lingers;
        if self.is_undecided(id) && !(is_going && self.move_on(id, None, 0)) {
            self.store[id].motion.end_turn();
        }
    }

    fn is_undecided(&self, id: AgentId) -> bool {
        self.steppers[id].round != self.number && self.steppers[id].glide.is_none()
    }

    /// Returns whether `agent` has set off. A pusher comes with the cell that it wants.
    fn move_on(&mut self, id: AgentId, pusher: Option<(usize, IVec2)>, depth: usize) -> bool {
        let agent = &self.store[id];
        let (tile, is_seated) = (agent.cell(), agent.motion.reserved_cell.is_some());
        let mut choices = choices(tile, &agent.route, self.tick.cells(agent));
        if !is_seated {
            let cells = self.tick.cells(agent);
            if cells.lattice.neighbours == Neighbours::EightCuttingCorners {
                // From off its tile's centre, a step that cuts a corner would pass through the wall.
                choices.retain(|(to, _)| {
                    cells.is_floor(tile.with_x(to.x)) && cells.is_floor(tile.with_y(to.y))
                });
            }
            choices.sort_by_key(|&(choice, _)| choice != tile);
        } else if let Some((pusher, wanted)) = pusher {
            choices.retain(|(choice, _)| *choice != tile);
            // It goes on if it can, and otherwise gets off the pusher's route.
            let behind = &self.store[pusher];
            if behind.lattice().is_wide() {
                self.steppers[id].lingers =
                    (2.0 * behind.lattice().core() + 2.0) / behind.params().speed.max(0.5);
            }
            let may_lead = !will_plug(&agent.route, &behind.route);
            choices.sort_by_key(|&(choice, way_on)| {
                let gains = way_on < 0.0;
                let is_still_there = agent
                    .lattice()
                    .footprint(choice)
                    .any(|tile| behind.lattice().covers(wanted, tile));
                let leads = gains && may_lead && !is_still_there;
                // A settled agent takes a free tile, or else passes the push on towards the rim of its cluster.
                let outwards = agent.is_settled().then(|| {
                    let range = agent.lattice().centre(choice).distance(agent.order().point);
                    let is_held =
                        self.reservations.holder(choice).is_some_and(|holder| holder != id);
                    (is_held, FloatOrd(if is_held { -range } else { range }))
                });
                (
                    if leads { 0 } else { intrusion(agent, choice, behind) },
                    is_still_there,
                    !gains,
                    outwards,
                )
            });
        }
        let mut involved = once(id).chain(pusher.map(|(pusher, _)| pusher));
        if let Some(seed) = involved.find_map(|id| self.perturbation(id)).filter(|_| is_seated) {
            choices.retain(|(choice, _)| *choice != tile);
            let place = tile.x as u32 ^ (tile.y as u32).rotate_left(16);
            Rng::with_seed(u64::from(seed ^ (id as u32).rotate_left(12)) << 32 | u64::from(place))
                .shuffle(&mut choices);
        }
        let wanted = choices.first().map(|&(choice, _)| choice);
        let follower =
            wanted.filter(|_| is_seated).and_then(|wanted| self.must_be_let_out(id, tile, wanted));
        if follower.is_some() {
            choices.retain(|(choice, _)| *choice != tile);
            choices.reverse();
        }

        self.steppers[id].round = self.number;
        let mut choices = choices
            .into_iter()
            .map(|(choice, _)| choice)
            .take_while(|&choice| choice != tile || !is_seated);
        let chosen = choices.find(|&choice| self.clear(id, tile, choice, depth));
        let Some(chosen) = chosen else { return false };
        self.set_off(id, chosen);
        if pusher.is_some() {
            self.note_push(id);
        }
        if let Some(follower) = follower.filter(|&follower| self.is_undecided(follower)) {
            self.set_off(follower, tile);
            self.note_push(follower);
        }
        true
    }

    fn note_push(&mut self, id: AgentId) {
        self.steppers[id].report.made_room = Some(self.store[self.root].is_active());
    }

    /// The seed of a random step, for an agent that goes in circles or is wedged.
    fn perturbation(&self, id: AgentId) -> Option<u32> {
        let agent = &self.store[id];
        agent
            .monitor()
            .perturbation()
            .filter(|_| agent.monitor().stalled() < WAITING || agent.lattice().is_wide())
    }

    /// Whether `agent` can step to `to`, after pushing those that are in its way.
    fn clear(&mut self, id: AgentId, from: IVec2, to: IVec2, depth: usize) -> bool {
        let agent = &self.store[id];
        let (lattice, is_seated) = (agent.lattice(), agent.motion.reserved_cell.is_some());
        if lattice.is_wide() {
            let tiles = footprint::entered(lattice, if is_seated { from } else { to }, to);
            self.clear_tiles(id, [from, to], tiles, depth)
        } else {
            self.clear_tiles(id, [from, to], once(to), depth)
        }
    }

    fn clear_tiles(
        &mut self,
        id: AgentId,
        [from, to]: [IVec2; 2],
        tiles: impl Iterator<Item = IVec2> + Clone,
        depth: usize,
    ) -> bool {
        let (agent, lattice) = (&self.store[id], self.store[id].lattice());
        for tile in tiles.clone() {
            let holder = self.reservations.holder(tile).map(|holder| &self.store[holder]);
            if self.reservations.is_obstructed(tile) && from != to
                || holder.is_some_and(|holder| {
                    !gives_way(holder, agent, &self.store[self.root], self.tick)
                })
            {
                let is_fellow = holder.is_some_and(|holder| {
                    (holder.is_settled() || holder.is_back_in_cluster(self.tick.clusters))
                        && holder.key().is_shared_with(agent.key())
                });
                let report = &mut self.steppers[id].report;
                report.meets_cluster |= is_fellow;
                report.way_ahead = if is_fellow {
                    WayAhead::Taken
                } else {
                    report.way_ahead.max(WayAhead::Crossed)
                };
                report.hindrance = report.hindrance.or(Some(match agent.visit() {
                    // A chaser looks for a free side of its target.
                    _ if is_fellow && !agent.order().is_chase() => Hindrance::Fellow,
                    _ if holder.is_some_and(|it| {
                        !it.is_settled() && it.key().is_shared_with(agent.key())
                    }) =>
                    {
                        Hindrance::Fellow
                    }
                    Visit::First => Hindrance::Immovable,
                    Visit::Return { .. } => Hindrance::Occupied,
                }));
                return false;
            }
        }
        // One that is being pushed may have to step along the pusher's front to get out of its way.
        let is_wanted =
            |tile: IVec2| self.reservations.wanted.get(&tile).is_some_and(|&by| by != id);
        let is_in_front =
            !self.reservations.wanted.is_empty() && lattice.footprint(from).any(is_wanted);
        // A tile that is only swept past can have one user.
        let is_taken = |tile: IVec2| {
            is_wanted(tile) && !is_in_front
                || lattice.is_wide()
                    && self.reservations.leaver(tile).is_some()
                    && !lattice.covers(to, tile)
        };
        if self.reservations.is_crossed(from, to) || tiles.clone().any(is_taken) {
            return false;
        }
        if tiles.clone().all(|tile| self.reservations.holder(tile).is_none()) {
            return true;
        }
        if lattice.is_wide() {
            self.reservations.wanted.extend(tiles.clone().map(|tile| (tile, id)));
        }
        for tile in tiles.clone().filter(|_| depth < LONGEST_CHAIN) {
            if let Some(holder) =
                self.reservations.holder(tile).filter(|&holder| self.is_undecided(holder))
            {
                self.move_on(holder, Some((id, to)), depth + 1);
            }
        }
        let is_free = |tile: IVec2| {
            self.reservations.holder(tile).is_none()
                && (lattice.covers(to, tile) || self.reservations.leaver(tile).is_none())
        };
        !self.reservations.is_crossed(from, to) && tiles.clone().all(is_free)
    }

    /// The holder of `wanted`, if pushing it on would only shut it in, and backing out would let it by.
    fn must_be_let_out(&self, id: AgentId, tile: IVec2, wanted: IVec2) -> Option<usize> {
        let holder = self
            .reservations
            .holder(wanted)
            .filter(|&holder| holder != id && self.is_undecided(holder))?;
        let (agent, other) = (&self.store[id], &self.store[holder]);
        let (cells, lattice) = (self.tick.cells(agent), agent.lattice());
        let is_in_the_way = !has_way_to_go(other)
            || lattice.cell_at(other.route.next()) == tile
            || will_plug(&other.route, &agent.route);
        let steps = agent.route.corners_from_end().len();
        // A dead end that an agent has settled in is no room to pass.
        let is_room = |exit| {
            cells.exits(exit).nth(1).is_some()
                || self
                    .reservations
                    .holder(exit)
                    .is_none_or(|id| id == holder || !self.store[id].is_settled())
        };
        (is_in_the_way
            && !(lattice.is_wide() || other.lattice().is_wide())
            && lattice.shape().edges().contains(&(wanted - tile))
            && self.tick.cells(other).is_floor(tile)
            && !agent.key().is_shared_with(other.key())
            && gives_way(other, agent, &self.store[self.root], self.tick)
            && !forks(tile, wanted, steps.saturating_sub(1), is_room, cells)
            && forks(wanted, tile, usize::MAX, is_room, cells))
        .then_some(holder)
    }

    fn set_off(&mut self, id: AgentId, to: IVec2) {
        let is_wide = |id: AgentId| self.store[id].lattice().is_wide();
        let waits = is_wide(id) || self.reservations.leaver(to).is_some_and(is_wide);
        let (agent, stepper) = (&mut self.store[id], &mut self.steppers[id]);
        let (from, leader) = (
            agent.motion.reserved_cell.replace(to),
            self.reservations.leaver(to).map(|leader| leader as u32),
        );
        self.reservations.take(id, from, to, agent.params().groups, agent.lattice());
        let start = from.map_or(agent.motion.position, |from| agent.lattice().centre(from));
        stepper.glide = Some(Glide { from, leader, waits, ..Glide::new(start, to, agent) });
        (stepper.shown, stepper.round) = (start, self.number);
        let cells = self.tick.cells(agent);
        step_along_route(agent, cells.lattice.cell_at(start), to, cells);
        if !self.awake.contains(id) && !std::mem::replace(&mut stepper.is_roused, true) {
            self.agents.push(id);
            stepper.spare = self.tick.seconds;
        }
        *self.has_set_off = true;
    }
}
