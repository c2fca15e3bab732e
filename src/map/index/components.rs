//! Connected components of the portals. An edit's join or split costs work in proportion to the smaller side.

use std::{
    cmp::Reverse,
    task::{Poll, ready},
};

use bevy::{
    math::IRect,
    platform::collections::{HashMap, HashSet},
};

use super::portals::{Changes, Portal, PortalSide, Portals};
use crate::search::Budget;

const PORTAL_WORK: usize = 11;
const RELABEL_WORK: usize = 24;
const EDGE_WORK: usize = 2;

/// A connected part of the map.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Component(u32);

impl Component {
    /// The label of a portal that is new or not in use.
    pub(super) const NONE: Self = Self(u32::MAX);

    #[cfg(feature = "debug")]
    pub(crate) fn number(self) -> u32 {
        self.0
    }
}

/// A portal that is merged into a larger component.
#[derive(Debug, Clone, Copy)]
pub(super) struct MergedPortal {
    pub(super) portal: Portal,
    pub(super) from: Component,
    /// A portal of the larger component, next to the edit that joined the two.
    pub(super) host: Portal,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Components {
    labels: Vec<Component>,
    /// A bounding box of each component's portals, which may be too large. A few components have none.
    extents: HashMap<Component, IRect>,
    latest: u32,
    /// Portals whose edges changed. Any join or split shows between two of them.
    suspects: Vec<Portal>,
    /// How many suspects have been checked for joins, and how many for splits.
    joined: usize,
    split: usize,
    /// Portals whose neighbours must take their label.
    pending: Vec<Portal>,
    race: Race,
}

impl Components {
    #[inline]
    pub(crate) fn of(&self, portal: Portal) -> Component {
        self.labels[portal as usize]
    }

    /// A box that holds a tile of each portal of `component`.
    pub(crate) fn extent(&self, component: Component) -> Option<IRect> {
        self.extents.get(&component).copied()
    }

    pub(super) fn reserve(&mut self, portals: usize) {
        self.labels.resize(portals, Component::NONE);
    }

    pub(super) fn with_capacity(portals: usize) -> Self {
        Self { labels: Vec::with_capacity(portals), ..Self::default() }
    }

    /// Labels the whole component of `portal`, unless it has a label. For the first build.
    pub(super) fn label(
        &mut self,
        portal: Portal,
        portals: &Portals,
        budget: &mut Budget,
    ) -> Poll<()> {
        if self.of(portal) == Component::NONE {
            self.start_component(portal);
        }
        self.relabel(portals, budget, |_, _| {})
    }

    /// Records a rebuilt sector. [`join`](Self::join) and then [`split`](Self::split) must finish
    /// before the next call.
    pub(super) fn note(&mut self, changes: &Changes, portals: &Portals) {
        self.reserve(portals.len());
        for &portal in &changes.removed {
            self.labels[portal as usize] = Component::NONE;
        }
        if self.extents.len() > 2 * self.labels.len() {
            // Most extents belong to components that were unloaded with their chunks.
            let alive: HashSet<_> = self.labels.iter().collect();
            self.extents.retain(|component, _| alive.contains(component));
        }
        self.suspects.clone_from(&changes.relinked);
        // The largest component goes first, so that only the smaller ones are relabelled, and none twice.
        self.suspects.sort_unstable_by_key(|&portal| {
            let label = self.labels[portal as usize];
            let extent = self.extents.get(&label).filter(|extent| extent.min.x <= extent.max.x);
            (Reverse(extent.map(|extent| extent.size().element_sum())), label, portal)
        });
        self.suspects.dedup();
        (self.joined, self.split) = (0, 0);
    }

    pub(super) fn is_settled(&self) -> bool {
        self.split == self.suspects.len() && self.pending.is_empty()
    }

    pub(super) fn join(
        &mut self,
        portals: &Portals,
        budget: &mut Budget,
        mut absorb: impl FnMut(MergedPortal),
    ) -> Poll<()> {
        while let Some(&host) = self.suspects.get(self.joined) {
            if self.pending.is_empty() {
                match self.of(host) {
                    Component::NONE => self.start_component(host),
                    _ => self.pending.push(host),
                }
            }
            ready!(self.relabel(portals, budget, |portal, from| absorb(MergedPortal {
                portal,
                from,
                host
            })));
            self.joined += 1;
        }
        Poll::Ready(())
    }

    pub(super) fn split(&mut self, portals: &Portals, budget: &mut Budget) -> Poll<()> {
        loop {
            ready!(self.relabel(portals, budget, |_, _| {}));
            let Some(&portal) = self.suspects.get(self.split) else { return Poll::Ready(()) };
            let mut checked = self.suspects[..self.split].iter().rev();
            if let Some(&peer) = checked.find(|&&peer| self.of(peer) == self.of(portal))
                && let Some(cut_off) = ready!(self.race.run([peer, portal], portals, budget))
            {
                self.start_component(cut_off);
            }
            self.split += 1;
        }
    }

    fn start_component(&mut self, portal: Portal) {
        self.latest = (self.latest + 1) % Component::NONE.0;
        self.labels[portal as usize] = Component(self.latest);
        self.extents.insert(Component(self.latest), IRect::EMPTY);
        self.pending.push(portal);
    }

    /// Spreads the pending labels. Calls `absorb` with each portal that a join takes from another component.
    fn relabel(
        &mut self,
        portals: &Portals,
        budget: &mut Budget,
        mut absorb: impl FnMut(Portal, Component),
    ) -> Poll<()> {
        let is_joining = self.joined < self.suspects.len();
        while let Some(&portal) = self.pending.last() {
            ready!(budget.poll());
            self.pending.pop();
            let label = self.of(portal);
            if let Some(extent) = self.extents.get_mut(&label) {
                *extent = extent.union_point(portals.tile(PortalSide(2 * portal)));
            }
            let edges = portals.neighbours(portal, |next, _| {
                let old = std::mem::replace(&mut self.labels[next as usize], label);
                if old != label {
                    self.pending.push(next);
                    if is_joining && old != Component::NONE {
                        self.extents.remove(&old);
                        absorb(next, old);
                    }
                }
            });
            budget.spend(RELABEL_WORK + edges * EDGE_WORK);
        }
        Poll::Ready(())
    }
}

/// Two floods that take turns, until they meet or one has nowhere left to go.
#[derive(Debug, Clone, Default)]
struct Race {
    /// Each flood's portals in the order reached. Both are empty between races.
    reached: [Vec<Portal>; 2],
    turns: usize,
    /// By portal: the last flood that reached it.
    marks: Vec<u64>,
    first_flood: u64,
}

impl Race {
    /// Ready with the start on the smaller side if the starts are disconnected, or else with `None`.
    fn run(
        &mut self,
        starts: [Portal; 2],
        portals: &Portals,
        budget: &mut Budget,
    ) -> Poll<Option<Portal>> {
        if self.reached[0].is_empty() {
            if self.marks.len() < portals.len() {
                // Zeroed memory costs nothing until it is used.
                self.marks = vec![0; portals.len() * 5 / 4];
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
            let Some(&portal) = self.reached[side].get(self.turns / 2) else {
                break Some(starts[side]);
            };
            self.turns += 1;
            let (flood, mut met) = (self.first_flood + side as u64, false);
            let edges = portals.neighbours(portal, |next, _| {
                let mark = std::mem::replace(&mut self.marks[next as usize], flood);
                met |= mark == flood ^ 1;
                if mark != flood {
                    self.reached[side].push(next);
                }
            });
            budget.spend(PORTAL_WORK + edges * EDGE_WORK);
            if met {
                break None;
            }
        };
        self.reached.iter_mut().for_each(Vec::clear);
        Poll::Ready(cut_off)
    }
}
