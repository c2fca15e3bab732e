//! One round of choosing steps, by priority inheritance with backtracking (PIBT, Okumura et al.).
//!
//! Agents choose in order of priority. One that wants an occupied tile makes its holder choose next,
//! and takes its own second choice if the holder can't move. In a dead end, where pushing is no use,
//! it backs out and the holder follows.

use bevy::math::IVec2;
use fixedbitset::FixedBitSet;
use slab::Slab;

use super::{
    Glide, LONGEST_CHAIN, Neighbours, Stepper,
    choice::choices,
    corridor::{forks, is_soon_on, will_plug},
    reservations::Reservations,
};
use crate::{
    agent::{Walker, step::Step},
    map::tile_at,
};

pub(super) struct Round<'a> {
    pub(super) number: u64,
    pub(super) walkers: &'a mut Slab<Walker>,
    pub(super) steppers: &'a mut [Stepper],
    pub(super) reservations: &'a mut Reservations,
    pub(super) step: &'a Step<'a>,
    pub(super) awake: &'a FixedBitSet,
    pub(super) agents: &'a mut Vec<usize>,
    pub(super) has_set_off: &'a mut bool,
}

impl Round<'_> {
    pub(super) fn choose(&mut self, agent: usize) {
        let walker = &self.walkers[agent];
        let is_going = walker.foothold.is_none() || walker.is_free_to_go();
        if self.is_undecided(agent) && !(is_going && self.move_on(agent, None, 0)) {
            self.walkers[agent].end_turn();
        }
    }

    fn is_undecided(&self, agent: usize) -> bool {
        self.steppers[agent].round != self.number && self.steppers[agent].glide.is_none()
    }

    /// Returns whether `agent` has set off.
    fn move_on(&mut self, agent: usize, pusher: Option<usize>, depth: usize) -> bool {
        let (walker, cells) = (&self.walkers[agent], self.step.cells);
        let Some(neighbours) = walker.traits.neighbours else { return false };
        let (tile, is_seated) = (walker.tile(), walker.foothold.is_some());
        let mut choices = choices(tile, neighbours, &walker.route, cells);
        if !is_seated {
            choices.sort_by_key(|&(choice, _)| choice != tile);
        } else if let Some(pusher) = pusher {
            choices.retain(|(choice, _)| *choice != tile);
            // It goes on if it can, and otherwise gets off the pusher's route.
            let behind = &self.walkers[pusher].route;
            let may_lead = !will_plug(&walker.route, behind);
            choices.sort_by_key(|&(choice, way_on)| {
                let gains = way_on < 0.0;
                (!(gains && may_lead) && is_soon_on(behind, choice), !gains)
            });
        }
        let wanted = choices.first().map(|&(choice, _)| choice);
        let follower = wanted
            .filter(|_| is_seated)
            .and_then(|wanted| self.must_be_let_out(agent, tile, wanted, neighbours));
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
        if let Some(follower) = follower.filter(|&follower| self.is_undecided(follower)) {
            self.set_off(follower, tile);
        }
        true
    }

    /// Whether `agent` can step to `to`, after pushing its holder if need be.
    fn clear(&mut self, agent: usize, from: IVec2, to: IVec2, depth: usize) -> bool {
        let holder = self.reservations.holder(to).map(|holder| (holder, &self.walkers[holder]));
        let walker = &self.walkers[agent];
        if self.reservations.is_obstructed(to) && from != to
            || holder.is_some_and(|(_, holder)| !holder.gives_way_to(walker, self.step))
        {
            self.steppers[agent].is_walled_in = true;
            self.steppers[agent].has_met_gathering |=
                holder.is_some_and(|(_, holder)| holder.seat.is_some() && holder.key == walker.key);
            return false;
        }
        let is_open = |round: &Self| {
            !round.reservations.is_crossed(from, to) && round.reservations.holder(to).is_none()
        };
        match holder {
            Some((holder, _))
                if self.is_undecided(holder)
                    && depth < LONGEST_CHAIN
                    && !self.reservations.is_crossed(from, to) =>
            {
                self.move_on(holder, Some(agent), depth + 1) && is_open(self)
            }
            _ => is_open(self),
        }
    }

    /// The holder of `wanted`, if pushing it on would only shut it in, and backing out would let it by.
    fn must_be_let_out(
        &self,
        agent: usize,
        tile: IVec2,
        wanted: IVec2,
        neighbours: Neighbours,
    ) -> Option<usize> {
        let holder = self
            .reservations
            .holder(wanted)
            .filter(|&holder| holder != agent && self.is_undecided(holder))?;
        let (walker, other, cells) = (&self.walkers[agent], &self.walkers[holder], self.step.cells);
        let is_in_the_way = !other.has_way_to_go()
            || tile_at(other.route.next()) == tile
            || will_plug(&other.route, &walker.route);
        let steps = walker.route.corners_from_end().len();
        (is_in_the_way
            && tile.manhattan_distance(wanted) == 1
            && !walker.key.is_shared_with(other.key)
            && other.gives_way_to(walker, self.step)
            && !forks(tile, wanted, steps.saturating_sub(1), neighbours, cells)
            && forks(wanted, tile, usize::MAX, neighbours, cells))
        .then_some(holder)
    }

    fn set_off(&mut self, agent: usize, to: IVec2) {
        let (walker, stepper) = (&mut self.walkers[agent], &mut self.steppers[agent]);
        let (from, leader) =
            (walker.foothold.replace(to), self.reservations.leaver(to).map(|leader| leader as u32));
        self.reservations.take(agent, from, to, walker.traits.groups);
        let start = from.map_or(walker.position, |from| from.as_vec2());
        (stepper.glide, stepper.round) =
            (Some(Glide { start, from, leader, progress: 0.0 }), self.number);
        stepper.shown = start;
        walker.step_to(tile_at(start), to, self.step.cells);
        if !self.awake.contains(agent) && !std::mem::replace(&mut stepper.is_roused, true) {
            self.agents.push(agent);
            stepper.spare = self.step.seconds;
        }
        *self.has_set_off = true;
    }
}
