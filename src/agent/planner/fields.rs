//! The searches that agents share, and when one is worth making.
//!
//! Agents plan alone until those with one goal have together spent what a shared search would cost.
//! So a horde needs nothing switched on, and no goal costs much over twice what the better way would.

use std::task::Poll;

use bevy::math::{IVec2, Vec2};

use super::floors::{Floors, NotReady};
use crate::{
    agent::{NavWorlds, Walker, WorldId},
    crowd::GoalKey,
    map::{ClassId, ProfileMap},
    path::{FlowField, MapCell, Way},
    search::Budget,
};

const MOST_FIELDS: usize = 16;
const TALLIES: usize = 16;
/// Fewer asks than this make no horde.
const HORDE: u32 = 24;
/// Seconds for which a goal's asks are added up.
const TALLY_SECONDS: f64 = 0.25;
/// What a search is taken to cost for each portal, and at most, before there has been one.
const PORTAL_WORK: u64 = 60;
const FIRST_GUESS: u64 = 200_000;
/// A search serves a goal that has moved by less than this.
const DRIFT: f32 = 0.5;
/// A horde's search serves it for this many seconds whatever changes, and longer if it took long.
const YOUTH: f64 = 0.1;
const SECONDS_PER_WORK: f64 = 2.0 / 60e6;

/// Agents with equal topics can share a search.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Topic {
    scene: WorldId,
    profile_map: ClassId,
    goal_scene: WorldId,
    goal: GoalKey,
}

impl Topic {
    pub(super) fn of(walker: &Walker, scene: WorldId) -> Self {
        let (goal_scene, point) = walker.order.destination(scene);
        Self {
            scene,
            profile_map: walker.profile_map,
            goal_scene,
            goal: walker.order.goal.key(point, walker.lattice.shape()),
        }
    }

    /// A topic that no other agent has.
    pub(super) fn for_one_use(self) -> Self {
        Self { goal: GoalKey::NONE, ..self }
    }
}

#[derive(Debug, Clone, Copy, Default)]
struct Tally {
    topic: Topic,
    since: f64,
    asks: u32,
    work: u64,
}

#[derive(Debug, Default)]
pub(super) struct Shared {
    pub(super) field: FlowField,
    topic: Topic,
    floors: Floors,
    /// Where the goal was, and whether the search began short of that, at the nearest floor.
    pub(super) goal: Vec2,
    pub(super) is_partial: bool,
    /// The sum of its floors' revisions. `None` if an index lagged.
    revisions: Option<u64>,
    begun: f64,
    used: f64,
    work: u64,
    asks: u32,
}

impl Shared {
    pub(super) fn is_horde(&self) -> bool {
        self.asks >= HORDE
    }

    pub(super) fn is_current(&self, worlds: &NavWorlds) -> bool {
        self.revisions.is_some() && self.revisions == self.floors.revisions(worlds)
    }

    /// Searches on until it knows the way from a cell of the asker's floor.
    pub(super) fn way_from(
        &mut self,
        cell: IVec2,
        worlds: &NavWorlds,
        budget: &mut Budget,
    ) -> Poll<Option<Way>> {
        let Some(profile_maps) = self.floors.profile_maps(worlds) else { return Poll::Ready(None) };
        let (start, mut work) = (MapCell { floor: 0, cell }, 0);
        let way =
            budget.metered(&mut work, |budget| self.field.way_from(start, &profile_maps, budget));
        // A mere look is no part of its making.
        self.work += if work > 1000 { work } else { 0 };
        way
    }
}

#[derive(Debug, Default)]
pub(super) struct Fields {
    pub(super) all: Vec<Shared>,
    tallies: [Tally; TALLIES],
    /// Seconds of game time.
    pub(super) now: f64,
}

impl Fields {
    /// The search that serves a goal at `point`, if there is one.
    #[inline]
    pub(super) fn find(&mut self, topic: Topic, point: Vec2, worlds: &NavWorlds) -> Option<usize> {
        let number = self
            .all
            .iter()
            .position(|shared| shared.topic == topic && topic.goal != GoalKey::NONE)?;
        let shared = &mut self.all[number];
        let is_young = self.now - shared.begun <= YOUTH + SECONDS_PER_WORK * shared.work as f64;
        let serves = shared.is_horde() && is_young
            || shared.goal.distance(point) < DRIFT && shared.is_current(worlds);
        serves.then(|| {
            (shared.used, shared.asks) = (self.now, shared.asks.saturating_add(1));
            number
        })
    }

    pub(super) fn has(&self, topic: Topic) -> bool {
        self.all.iter().any(|shared| shared.topic == topic)
    }

    pub(super) fn discard(&mut self, number: usize) {
        self.all[number].topic = Topic::default();
    }

    /// Notes the work of an agent that planned alone.
    pub(super) fn tally(&mut self, topic: Topic, work: u64) {
        let is_live = |tally: &Tally| self.now - tally.since < TALLY_SECONDS;
        let known = self.tallies.iter().position(|tally| tally.topic == topic);
        let least = || {
            (0..TALLIES).min_by_key(|&index| {
                u32::from(is_live(&self.tallies[index])) * self.tallies[index].asks
            })
        };
        let index = known.or_else(least).unwrap_or(0);
        if known.is_none() || !is_live(&self.tallies[index]) {
            self.tallies[index] = Tally { topic, since: self.now, asks: 0, work: 0 };
        }
        self.tallies[index].asks += 1;
        self.tallies[index].work += work;
    }

    /// Whether those that planned alone have paid for a shared search, and there is room for one.
    pub(super) fn is_due(&self, topic: Topic, profile_map: &ProfileMap) -> bool {
        let price = (PORTAL_WORK * profile_map.index.portals.len() as u64).min(FIRST_GUESS);
        let is_paid =
            |tally: &Tally| tally.topic == topic && tally.asks >= HORDE && tally.work >= price;
        let is_spare = |shared: &Shared| shared.topic == topic || !self.is_busy(shared);
        self.tallies.iter().any(is_paid)
            && (self.all.len() < MOST_FIELDS || self.all.iter().any(is_spare))
    }

    /// Begins a search for `walker`, towards numbered cells of any worlds, and returns its number.
    pub(super) fn begin(
        &mut self,
        topic: Topic,
        walker: &Walker,
        goals: impl Iterator<Item = (usize, WorldId, Vec2)>,
        worlds: &NavWorlds,
        budget: &mut Budget,
    ) -> Result<usize, NotReady> {
        let was_due = self.is_due(topic, worlds[topic.scene].map.profile_map(topic.profile_map));
        self.tallies
            .iter_mut()
            .filter(|tally| tally.topic == topic)
            .for_each(|tally| *tally = Tally::default());
        let number = self.slot_for(topic);
        let shared = &mut self.all[number];
        let asks = if was_due {
            HORDE
        } else if shared.topic == topic {
            shared.asks
        } else {
            0
        };
        shared.topic = Topic::default();
        let profile_maps = shared.floors.find(topic.scene, walker, worlds)?;
        let (goals, links) =
            (shared.floors.spots(goals, &profile_maps), shared.floors.links(worlds));
        shared.field.begin(&profile_maps, goals, links, budget);
        (shared.topic, shared.revisions) = (topic, shared.floors.revisions(worlds));
        (shared.begun, shared.used, shared.work, shared.asks) = (self.now, self.now, 0, asks);
        Ok(number)
    }

    fn is_busy(&self, shared: &Shared) -> bool {
        shared.is_horde() && self.now - shared.used < 4.0 * TALLY_SECONDS
    }

    /// Searches that served one agent give way first, so that only hordes add to the memory.
    fn slot_for(&mut self, topic: Topic) -> usize {
        let slots = || self.all.iter().enumerate();
        let own = slots().find(|(_, shared)| shared.topic == topic);
        let spare =
            || slots().find(|(_, shared)| shared.asks == 0 || shared.topic == Topic::default());
        let oldest = || {
            slots()
                .min_by_key(|(_, shared)| (self.is_busy(shared), shared.used.to_bits()))
                .filter(|_| self.all.len() == MOST_FIELDS)
        };
        own.or_else(spare).or_else(oldest).map(|(number, _)| number).unwrap_or_else(|| {
            self.all.push(Shared::default());
            self.all.len() - 1
        })
    }
}
