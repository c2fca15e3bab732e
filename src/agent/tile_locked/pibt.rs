//! One round of choosing steps, by priority inheritance with backtracking (PIBT, Okumura et al.).
//!
//! Agents choose in order of priority. One that wants an occupied tile makes its holder choose next,
//! and takes its own second choice if the holder can't move. In a dead end, where pushing is no use,
//! it backs out and the holder follows. Those rules can lead in a circle, which a random step breaks.

use std::iter::once;

use bevy::math::IVec2;
use fastrand::Rng;
use fixedbitset::FixedBitSet;

use super::{
    Glide, LONGEST_CHAIN, Stepper,
    choice::choices,
    corridor::{forks, intrusion, will_plug},
    footprint,
    reservations::Reservations,
};
use crate::{
    agent::{step::Step, walkers::Walkers},
    map::Neighbours,
};

/// After so many steps that gain nothing, one step in so many is random.
const CIRCLING_AFTER: u32 = 8;
const STEPS_PER_WHIM: u32 = 4;

pub(super) struct Round<'a> {
    pub(super) number: u64,
    pub(super) walkers: &'a mut Walkers,
    pub(super) steppers: &'a mut [Stepper],
    pub(super) reservations: &'a mut Reservations,
    pub(super) step: &'a Step<'a>,
    pub(super) awake: &'a FixedBitSet,
    pub(super) agents: &'a mut Vec<usize>,
    pub(super) has_set_off: &'a mut bool,
    /// Whether the agent that began the pushing is doing more than going back to its place.
    pub(super) is_active: bool,
}

impl Round<'_> {
    pub(super) fn choose(&mut self, agent: usize) {
        let walker = &self.walkers[agent];
        let lingers = self.steppers[agent].lingers > 0.0 && walker.is_going_back();
        let is_going = walker.foothold.is_none() || walker.is_free_to_go() && !lingers;
        if self.is_undecided(agent) && !(is_going && self.move_on(agent, None, 0)) {
            self.walkers[agent].end_turn();
        }
    }

    fn is_undecided(&self, agent: usize) -> bool {
        self.steppers[agent].round != self.number && self.steppers[agent].glide.is_none()
    }

    /// Returns whether `agent` has set off. A pusher comes with the cell that it wants.
    fn move_on(&mut self, agent: usize, pusher: Option<(usize, IVec2)>, depth: usize) -> bool {
        let walker = &self.walkers[agent];
        let (tile, is_seated) = (walker.tile(), walker.foothold.is_some());
        let mut choices = choices(tile, &walker.route, self.step.cells(walker));
        if !is_seated {
            let cells = self.step.cells(walker);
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
            let behind = &self.walkers[pusher];
            if behind.lattice.is_wide() {
                self.steppers[agent].lingers =
                    (2.0 * behind.lattice.core() + 2.0) / behind.traits.speed.max(0.5);
            }
            let may_lead = !will_plug(&walker.route, &behind.route);
            choices.sort_by_key(|&(choice, way_on)| {
                let gains = way_on < 0.0;
                let is_still_there = walker
                    .lattice
                    .footprint(choice)
                    .any(|tile| behind.lattice.covers(wanted, tile));
                let leads = gains && may_lead && !is_still_there;
                (if leads { 0 } else { intrusion(walker, choice, behind) }, is_still_there, !gains)
            });
        }
        let involved = once(agent).chain(pusher.map(|(pusher, _)| pusher));
        let vain_steps = involved.clone().filter_map(|agent| self.vain_steps(agent)).sum();
        if let Some(mut rng) = whim(agent, vain_steps).filter(|_| is_seated) {
            choices.retain(|(choice, _)| *choice != tile);
            rng.shuffle(&mut choices);
        }
        let wanted = choices.first().map(|&(choice, _)| choice);
        let follower = wanted
            .filter(|_| is_seated)
            .and_then(|wanted| self.must_be_let_out(agent, tile, wanted));
        if follower.is_some() {
            choices.retain(|(choice, _)| *choice != tile);
            choices.reverse();
        }

        self.steppers[agent].round = self.number;
        let mut choices = choices
            .into_iter()
            .map(|(choice, _)| choice)
            .take_while(|&choice| choice != tile || !is_seated);
        let chosen = choices.find(|&choice| self.clear(agent, tile, choice, depth));
        let Some(chosen) = chosen else { return false };
        self.set_off(agent, chosen);
        for agent in involved {
            let steps = self.vain_steps(agent);
            self.steppers[agent].vain_steps = steps.map_or(0, |steps| (steps + 1) as u16);
        }
        if let Some(follower) = follower.filter(|&follower| self.is_undecided(follower)) {
            self.set_off(follower, tile);
        }
        true
    }

    /// `None` unless it is stuck.
    fn vain_steps(&self, agent: usize) -> Option<u32> {
        self.walkers[agent].is_stuck().then(|| self.steppers[agent].vain_steps.into())
    }

    /// Whether `agent` can step to `to`, after pushing those that are in its way.
    fn clear(&mut self, agent: usize, from: IVec2, to: IVec2, depth: usize) -> bool {
        let walker = &self.walkers[agent];
        let (lattice, is_seated) = (walker.lattice, walker.foothold.is_some());
        if lattice.is_wide() {
            let tiles = footprint::entered(lattice, if is_seated { from } else { to }, to);
            self.clear_tiles(agent, [from, to], tiles, depth)
        } else {
            self.clear_tiles(agent, [from, to], once(to), depth)
        }
    }

    fn clear_tiles(
        &mut self,
        agent: usize,
        [from, to]: [IVec2; 2],
        tiles: impl Iterator<Item = IVec2> + Clone,
        depth: usize,
    ) -> bool {
        let (walker, lattice) = (&self.walkers[agent], self.walkers[agent].lattice);
        for tile in tiles.clone() {
            let holder = self.reservations.holder(tile).map(|holder| &self.walkers[holder]);
            if self.reservations.is_obstructed(tile) && from != to
                || holder.is_some_and(|holder| !holder.gives_way_to(walker, self.step))
            {
                self.steppers[agent].is_walled_in = true;
                self.steppers[agent].has_met_gathering |=
                    holder.is_some_and(|holder| holder.seat.is_some() && holder.key == walker.key);
                return false;
            }
        }
        // One that is being pushed may have to step along the pusher's front to get out of its way.
        let is_wanted =
            |tile: IVec2| self.reservations.wanted.get(&tile).is_some_and(|&by| by != agent);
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
            self.reservations.wanted.extend(tiles.clone().map(|tile| (tile, agent)));
        }
        for tile in tiles.clone().filter(|_| depth < LONGEST_CHAIN) {
            if let Some(holder) =
                self.reservations.holder(tile).filter(|&holder| self.is_undecided(holder))
            {
                if self.is_active {
                    self.walkers[holder].allow_comebacks(true);
                }
                self.move_on(holder, Some((agent, to)), depth + 1);
            }
        }
        let is_free = |tile: IVec2| {
            self.reservations.holder(tile).is_none()
                && (lattice.covers(to, tile) || self.reservations.leaver(tile).is_none())
        };
        !self.reservations.is_crossed(from, to) && tiles.clone().all(is_free)
    }

    /// The holder of `wanted`, if pushing it on would only shut it in, and backing out would let it by.
    fn must_be_let_out(&self, agent: usize, tile: IVec2, wanted: IVec2) -> Option<usize> {
        let holder = self
            .reservations
            .holder(wanted)
            .filter(|&holder| holder != agent && self.is_undecided(holder))?;
        let (walker, other) = (&self.walkers[agent], &self.walkers[holder]);
        let (cells, lattice) = (self.step.cells(walker), walker.lattice);
        let is_in_the_way = !other.has_way_to_go()
            || lattice.cell_at(other.route.next()) == tile
            || will_plug(&other.route, &walker.route);
        let steps = walker.route.corners_from_end().len();
        (is_in_the_way
            && !(lattice.is_wide() || other.lattice.is_wide())
            && lattice.shape().edges().contains(&(wanted - tile))
            && self.step.cells(other).is_floor(tile)
            && !walker.key.is_shared_with(other.key)
            && other.gives_way_to(walker, self.step)
            && !forks(tile, wanted, steps.saturating_sub(1), cells)
            && forks(wanted, tile, usize::MAX, cells))
        .then_some(holder)
    }

    fn set_off(&mut self, agent: usize, to: IVec2) {
        let is_wide = |agent: usize| self.walkers[agent].lattice.is_wide();
        let waits = is_wide(agent) || self.reservations.leaver(to).is_some_and(is_wide);
        let (walker, stepper) = (&mut self.walkers[agent], &mut self.steppers[agent]);
        let (from, leader) =
            (walker.foothold.replace(to), self.reservations.leaver(to).map(|leader| leader as u32));
        self.reservations.take(agent, from, to, walker.traits.groups, walker.lattice);
        let start = from.map_or(walker.position, |from| walker.lattice.centre(from));
        stepper.glide = Some(Glide { from, leader, waits, ..Glide::new(start, to, walker) });
        (stepper.shown, stepper.round) = (start, self.number);
        walker.step_to(walker.lattice.cell_at(start), to, self.step.cells(walker));
        if !self.awake.contains(agent) && !std::mem::replace(&mut stepper.is_roused, true) {
            self.agents.push(agent);
            stepper.spare = self.step.seconds;
        }
        *self.has_set_off = true;
    }
}

/// What makes an agent's next step random, if that is due. It changes only with a step, so one that
/// can stand and wait soon does.
fn whim(agent: usize, vain_steps: u32) -> Option<Rng> {
    let mut rng = Rng::with_seed((agent as u64) << 32 | u64::from(vain_steps));
    (vain_steps > CIRCLING_AFTER && rng.u32(..STEPS_PER_WHIM) == 0).then_some(rng)
}
