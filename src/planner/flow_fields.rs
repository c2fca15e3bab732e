//! The flow fields that agents share, and when one is worth making.
//!
//! Agents plan alone until those with one goal have together spent what a flow field would cost.
//! So a horde needs nothing switched on, and no goal costs much over twice what the better way would.

use std::task::Poll;

use bevy::math::{IVec2, Vec2};

use super::linked_maps::{LinkedMaps, NotReady};
use crate::{
    agent::{Agent, WorldId},
    crowd::GoalKey,
    map::{ClassId, ProfileMap},
    path::{FlowField, MapCell, Way},
    search::Budget,
    world::NavWorlds,
};

const MOST_FIELDS: usize = 16;
const DEMANDS: usize = 16;
/// Fewer requests than this make no horde.
const HORDE: u32 = 24;
/// Seconds for which a goal's requests are added up.
const DEMAND_SECONDS: f64 = 0.25;
/// What a flow field is expected to cost for each portal, and at most.
const PORTAL_WORK: u64 = 60;
const FIRST_GUESS: u64 = 200_000;
/// A flow field serves a goal that has moved by less than this.
const DRIFT: f32 = 0.5;
/// A horde's flow field serves for this many seconds whatever changes, and longer if it took long.
const YOUTH: f64 = 0.1;
const SECONDS_PER_WORK: f64 = 2.0 / 60e6;

/// Agents with equal keys can share a flow field.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct FieldKey {
    world: WorldId,
    profile_map: ClassId,
    goal_world: WorldId,
    goal: GoalKey,
}

impl FieldKey {
    pub(super) fn of(agent: &Agent, world: WorldId) -> Self {
        let (goal_world, point) = agent.order().destination(world);
        Self {
            world,
            profile_map: agent.class(),
            goal_world,
            goal: agent.order().goal.key(point, agent.lattice().shape()),
        }
    }

    /// A key that no other agent has.
    pub(super) fn for_one_use(self) -> Self {
        Self { goal: GoalKey::NONE, ..self }
    }
}

#[derive(Debug, Clone, Copy, Default)]
struct Demand {
    key: FieldKey,
    since: f64,
    requests: u32,
    work: u64,
}

#[derive(Debug, Default)]
pub(super) struct FlowFieldEntry {
    pub(super) field: FlowField,
    key: FieldKey,
    linked_maps: LinkedMaps,
    /// Where the goal was, and whether the search began short of that, at the nearest floor.
    pub(super) goal: Vec2,
    pub(super) is_partial: bool,
    /// The sum of its maps' revisions. `None` if an index lagged.
    revisions: Option<u64>,
    begun: f64,
    used: f64,
    work: u64,
    requests: u32,
}

impl FlowFieldEntry {
    pub(super) fn is_horde(&self) -> bool {
        self.requests >= HORDE
    }

    pub(super) fn is_current(&self, worlds: &NavWorlds) -> bool {
        self.revisions.is_some() && self.revisions == self.linked_maps.revisions(worlds)
    }

    /// Extends the field until it knows the way from a cell of the agent's own map.
    pub(super) fn way_from(
        &mut self,
        cell: IVec2,
        worlds: &NavWorlds,
        budget: &mut Budget,
    ) -> Poll<Option<Way>> {
        let Some(profile_maps) = self.linked_maps.profile_maps(worlds) else {
            return Poll::Ready(None);
        };
        let (start, mut work) = (MapCell { floor: 0, cell }, 0);
        let way =
            budget.metered(&mut work, |budget| self.field.way_from(start, &profile_maps, budget));
        // A mere look-up is no part of the cost of making the field.
        self.work += if work > 1000 { work } else { 0 };
        way
    }
}

#[derive(Debug, Default)]
pub(super) struct FlowFields {
    pub(super) all: Vec<FlowFieldEntry>,
    demands: [Demand; DEMANDS],
    /// Seconds of game time.
    pub(super) now: f64,
}

impl FlowFields {
    /// The flow field that serves a goal at `point`, if there is one.
    #[inline]
    pub(super) fn find(&mut self, key: FieldKey, point: Vec2, worlds: &NavWorlds) -> Option<usize> {
        let number =
            self.all.iter().position(|entry| entry.key == key && key.goal != GoalKey::NONE)?;
        let entry = &mut self.all[number];
        let is_young = self.now - entry.begun <= YOUTH + SECONDS_PER_WORK * entry.work as f64;
        let serves = entry.is_horde() && is_young
            || entry.goal.distance(point) < DRIFT && entry.is_current(worlds);
        serves.then(|| {
            (entry.used, entry.requests) = (self.now, entry.requests.saturating_add(1));
            number
        })
    }

    pub(super) fn has(&self, key: FieldKey) -> bool {
        self.all.iter().any(|entry| entry.key == key)
    }

    pub(super) fn discard(&mut self, number: usize) {
        self.all[number].key = FieldKey::default();
    }

    /// Notes the work of an agent that planned alone.
    pub(super) fn note_demand(&mut self, key: FieldKey, work: u64) {
        let is_live = |demand: &Demand| self.now - demand.since < DEMAND_SECONDS;
        let known = self.demands.iter().position(|demand| demand.key == key);
        let least = || {
            (0..DEMANDS).min_by_key(|&index| {
                u32::from(is_live(&self.demands[index])) * self.demands[index].requests
            })
        };
        let index = known.or_else(least).unwrap_or(0);
        if known.is_none() || !is_live(&self.demands[index]) {
            self.demands[index] = Demand { key, since: self.now, requests: 0, work: 0 };
        }
        self.demands[index].requests += 1;
        self.demands[index].work += work;
    }

    /// Whether the agents that planned alone have paid for a flow field, and there is room for one.
    pub(super) fn is_due(&self, key: FieldKey, profile_map: &ProfileMap) -> bool {
        let price = (PORTAL_WORK * profile_map.index.portals.len() as u64).min(FIRST_GUESS);
        let is_paid =
            |demand: &Demand| demand.key == key && demand.requests >= HORDE && demand.work >= price;
        let is_spare = |entry: &FlowFieldEntry| entry.key == key || !self.is_busy(entry);
        self.demands.iter().any(is_paid)
            && (self.all.len() < MOST_FIELDS || self.all.iter().any(is_spare))
    }

    /// Begins a flow field for `agent`, towards numbered cells of any worlds, and returns its number.
    pub(super) fn begin(
        &mut self,
        key: FieldKey,
        agent: &Agent,
        goals: impl Iterator<Item = (usize, WorldId, Vec2)>,
        worlds: &NavWorlds,
        budget: &mut Budget,
    ) -> Result<usize, NotReady> {
        let was_due = self.is_due(key, worlds[key.world].map.profile_map(key.profile_map));
        self.demands
            .iter_mut()
            .filter(|demand| demand.key == key)
            .for_each(|demand| *demand = Demand::default());
        let number = self.slot_for(key);
        let entry = &mut self.all[number];
        let requests = if was_due {
            HORDE
        } else if entry.key == key {
            entry.requests
        } else {
            0
        };
        entry.key = FieldKey::default();
        let profile_maps = entry.linked_maps.find(key.world, agent, worlds)?;
        let (goals, links) =
            (entry.linked_maps.spots(goals, &profile_maps), entry.linked_maps.links(worlds));
        entry.field.begin(&profile_maps, goals, links, budget);
        (entry.key, entry.revisions) = (key, entry.linked_maps.revisions(worlds));
        (entry.begun, entry.used, entry.work, entry.requests) = (self.now, self.now, 0, requests);
        Ok(number)
    }

    fn is_busy(&self, entry: &FlowFieldEntry) -> bool {
        entry.is_horde() && self.now - entry.used < 4.0 * DEMAND_SECONDS
    }

    /// Fields that served one agent are replaced first, so that only hordes add to the memory.
    fn slot_for(&mut self, key: FieldKey) -> usize {
        let slots = || self.all.iter().enumerate();
        let own = slots().find(|(_, entry)| entry.key == key);
        let spare =
            || slots().find(|(_, entry)| entry.requests == 0 || entry.key == FieldKey::default());
        let oldest = || {
            slots()
                .min_by_key(|(_, entry)| (self.is_busy(entry), entry.used.to_bits()))
                .filter(|_| self.all.len() == MOST_FIELDS)
        };
        own.or_else(spare).or_else(oldest).map(|(number, _)| number).unwrap_or_else(|| {
            self.all.push(FlowFieldEntry::default());
            self.all.len() - 1
        })
    }
}
