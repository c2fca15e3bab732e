//! Which gates can reach which, kept exact through edits at a cost that follows the smaller side.

use std::{
    cmp::Reverse,
    task::{Poll, ready},
};

use bevy::{
    math::IRect,
    platform::collections::{HashMap, HashSet},
};

use super::gates::{Changes, Gate, Gates, Port};
use crate::search::Budget;

const GATE_WORK: usize = 11;
const PAINT_WORK: usize = 24;
const EDGE_WORK: usize = 2;

/// A connected part of the map.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Component(u32);

impl Component {
    /// Of a gate that is new or not in use.
    pub(super) const NONE: Self = Self(u32::MAX);

    #[cfg(feature = "debug")]
    pub(crate) fn number(self) -> u32 {
        self.0
    }
}

/// A gate that a larger component takes in.
#[derive(Debug, Clone, Copy)]
pub(super) struct Newcomer {
    pub(super) gate: Gate,
    pub(super) from: Component,
    /// A gate of the larger one, by the edit that joined them.
    pub(super) host: Gate,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Components {
    labels: Vec<Component>,
    /// A box round each component's gates, which may be too large. A few have none.
    extents: HashMap<Component, IRect>,
    latest: u32,
    /// Gates whose edges changed. Any join or split shows between two of them.
    suspects: Vec<Gate>,
    /// How many suspects have been checked for joins, and how many for splits.
    joined: usize,
    split: usize,
    /// Gates whose neighbours must take their label.
    wet: Vec<Gate>,
    race: Race,
}

impl Components {
    #[inline]
    pub(crate) fn of(&self, gate: Gate) -> Component {
        self.labels[gate as usize]
    }

    /// A box that holds a tile of each of its gates.
    pub(crate) fn extent(&self, component: Component) -> Option<IRect> {
        self.extents.get(&component).copied()
    }

    pub(super) fn make_room(&mut self, gates: usize) {
        self.labels.resize(gates, Component::NONE);
    }

    pub(super) fn with_capacity(gates: usize) -> Self {
        Self { labels: Vec::with_capacity(gates), ..Self::default() }
    }

    /// Labels the whole component of `gate`, unless it has a label. For the first build.
    pub(super) fn label(&mut self, gate: Gate, gates: &Gates, budget: &mut Budget) -> Poll<()> {
        if self.of(gate) == Component::NONE {
            self.start_component(gate);
        }
        self.paint(gates, budget, |_, _| {})
    }

    /// Takes note of a rebuilt sector. [`join`](Self::join) and then [`split`](Self::split) must finish
    /// before the next.
    pub(super) fn note(&mut self, changes: &Changes, gates: &Gates) {
        self.make_room(gates.len());
        for &gate in &changes.removed {
            self.labels[gate as usize] = Component::NONE;
        }
        if self.extents.len() > 2 * self.labels.len() {
            // Most are of components that have gone with their chunks.
            let alive: HashSet<_> = self.labels.iter().collect();
            self.extents.retain(|component, _| alive.contains(component));
        }
        self.suspects.clone_from(&changes.relinked);
        // The largest goes first, so that it is the smaller that are painted, and none twice.
        self.suspects.sort_unstable_by_key(|&gate| {
            let label = self.labels[gate as usize];
            let extent = self.extents.get(&label).filter(|extent| extent.min.x <= extent.max.x);
            (Reverse(extent.map(|extent| extent.size().element_sum())), label, gate)
        });
        self.suspects.dedup();
        (self.joined, self.split) = (0, 0);
    }

    pub(super) fn is_settled(&self) -> bool {
        self.split == self.suspects.len() && self.wet.is_empty()
    }

    pub(super) fn join(
        &mut self,
        gates: &Gates,
        budget: &mut Budget,
        mut take_in: impl FnMut(Newcomer),
    ) -> Poll<()> {
        while let Some(&host) = self.suspects.get(self.joined) {
            if self.wet.is_empty() {
                match self.of(host) {
                    Component::NONE => self.start_component(host),
                    _ => self.wet.push(host),
                }
            }
            ready!(self.paint(gates, budget, |gate, from| take_in(Newcomer { gate, from, host })));
            self.joined += 1;
        }
        Poll::Ready(())
    }

    pub(super) fn split(&mut self, gates: &Gates, budget: &mut Budget) -> Poll<()> {
        loop {
            ready!(self.paint(gates, budget, |_, _| {}));
            let Some(&gate) = self.suspects.get(self.split) else { return Poll::Ready(()) };
            let mut checked = self.suspects[..self.split].iter().rev();
            if let Some(&peer) = checked.find(|&&peer| self.of(peer) == self.of(gate))
                && let Some(cut_off) = ready!(self.race.run([peer, gate], gates, budget))
            {
                self.start_component(cut_off);
            }
            self.split += 1;
        }
    }

    fn start_component(&mut self, gate: Gate) {
        self.latest = (self.latest + 1) % Component::NONE.0;
        self.labels[gate as usize] = Component(self.latest);
        self.extents.insert(Component(self.latest), IRect::EMPTY);
        self.wet.push(gate);
    }

    /// Tells `take_in` of each gate that a join takes from another component.
    fn paint(
        &mut self,
        gates: &Gates,
        budget: &mut Budget,
        mut take_in: impl FnMut(Gate, Component),
    ) -> Poll<()> {
        let is_joining = self.joined < self.suspects.len();
        while let Some(&gate) = self.wet.last() {
            ready!(budget.poll());
            self.wet.pop();
            let label = self.of(gate);
            if let Some(extent) = self.extents.get_mut(&label) {
                *extent = extent.union_point(gates.tile(Port(2 * gate)));
            }
            let edges = gates.neighbours(gate, |next, _| {
                let old = std::mem::replace(&mut self.labels[next as usize], label);
                if old != label {
                    self.wet.push(next);
                    if is_joining && old != Component::NONE {
                        self.extents.remove(&old);
                        take_in(next, old);
                    }
                }
            });
            budget.spend(PAINT_WORK + edges * EDGE_WORK);
        }
        Poll::Ready(())
    }
}

/// Two floods that take turns, until they meet or one has nowhere left to go.
#[derive(Debug, Clone, Default)]
struct Race {
    /// Each flood's gates in the order reached. Both are empty between races.
    reached: [Vec<Gate>; 2],
    turns: usize,
    /// By gate: the last flood that reached it.
    marks: Vec<u64>,
    first_flood: u64,
}

impl Race {
    /// The start that is cut off from the other, with the fewer gates, or `None` if they connect.
    fn run(&mut self, starts: [Gate; 2], gates: &Gates, budget: &mut Budget) -> Poll<Option<Gate>> {
        if self.reached[0].is_empty() {
            if self.marks.len() < gates.len() {
                // Zeroed memory costs nothing until it is used.
                self.marks = vec![0; gates.len() * 5 / 4];
            }
            self.first_flood += 2;
            self.turns = 0;
            for (side, start) in starts.into_iter().enumerate() {
                self.marks[start as usize] = self.first_flood + side as u64;
                self.reached[side].push(start);
            }
        }
        let cut_off = loop {
            ready!(budget.poll());
            let side = self.turns % 2;
            let Some(&gate) = self.reached[side].get(self.turns / 2) else {
                break Some(starts[side]);
            };
            self.turns += 1;
            let (flood, mut met) = (self.first_flood + side as u64, false);
            let edges = gates.neighbours(gate, |next, _| {
                let mark = std::mem::replace(&mut self.marks[next as usize], flood);
                met |= mark == flood ^ 1;
                if mark != flood {
                    self.reached[side].push(next);
                }
            });
            budget.spend(GATE_WORK + edges * EDGE_WORK);
            if met {
                break None;
            }
        };
        self.reached.iter_mut().for_each(Vec::clear);
        Poll::Ready(cut_off)
    }
}
