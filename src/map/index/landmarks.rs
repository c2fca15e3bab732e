//! Landmarks (ALT): distances from sixteen far-apart portals of each component, for the search's heuristic.
//!
//! The difference between two portals' distances is a lower bound on the cost between them, as long
//! as no edge costs less than the difference across it. A new wall keeps that true. An opening may
//! not, so distances are lowered outward from it. Bounds that have become loose are tightened in
//! the background, one landmark at a time.

use std::{
    cmp::Reverse,
    collections::BinaryHeap,
    task::{Poll, ready},
};

use bevy::{math::Vec4, platform::collections::HashMap};

use super::{
    components::{Component, Components, MergedPortal},
    distances::{Distances, LANDMARKS},
    portals::{Changes, Portal, Portals},
};
use crate::search::Budget;

/// A shortcut that saves less than this is not propagated, or moving one portal would update all portals.
const TOLERANCE: f32 = 2.0;
/// If two portals at one edit differ by more than this, their distances are from different landmarks.
const FOREIGN: f32 = 48.0;
const PORTAL_WORK: usize = 20;
const EDGE_WORK: usize = 3;
const SCAN_WORK: usize = 7;

/// For each landmark: its distance to the nearest and to the farthest of a set of goals.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct GoalDistances {
    nearest: Distances,
    farthest: Distances,
}

impl GoalDistances {
    /// A lower bound on the cost from any of these goals to any goal of `other`.
    #[inline]
    pub(crate) fn bound_to(&self, other: &Self) -> f32 {
        self.beyond(other).max(other.beyond(self))
    }

    /// The largest margin by which all these goals are farther from one landmark than all goals of `other`.
    #[inline]
    pub(crate) fn beyond(&self, other: &Self) -> f32 {
        self.nearest.zip(other.farthest, |own, other| own - other).greatest_by_lane().max_element()
    }

    /// Four lower bounds on the cost to any of the goals from a portal with these distances.
    #[inline]
    pub(crate) fn bounds_from(&self, portal: &Distances) -> Vec4 {
        let short = self.nearest.zip(*portal, |goal, portal| goal - portal);
        let beyond = portal.zip(self.farthest, |portal, goal| portal - goal);
        short.zip(beyond, Vec4::max).greatest_by_lane()
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Landmarks {
    by_portal: Vec<Distances>,
    /// Distances that edits have lowered, and that are not yet propagated.
    shortcuts: RelaxationQueue,
    /// For each component that the latest edit merges into a larger one: the minimum for its distances.
    absorbed: Vec<(Component, Distances)>,
    /// How many landmarks must still be placed again.
    stale: usize,
    siting: Siting,
}

/// The placement of one landmark in each component. The landmark is not used until this is done.
#[derive(Debug, Clone, Default)]
struct Siting {
    landmark: usize,
    /// How many portals have been considered as sites. `None` between placements.
    scanned: Option<usize>,
    is_flooding: bool,
    /// For each component, the portal farthest from the other landmarks, and how far that is.
    sites: Vec<(Portal, f32)>,
    site_of: HashMap<Component, usize>,
    flood: RelaxationQueue,
}

impl Landmarks {
    pub(super) fn with_capacity(portals: usize) -> Self {
        Self { by_portal: Vec::with_capacity(portals), ..Self::default() }
    }

    #[inline]
    pub(crate) fn by_portal(&self) -> &[Distances] {
        &self.by_portal
    }

    /// Each goal is given as the portals of its region, with the cost to each portal.
    pub(crate) fn of_goals(
        &self,
        goals: impl Iterator<Item = impl Iterator<Item = (Portal, f32)>>,
    ) -> GoalDistances {
        let far = Distances::splat(Distances::FAR);
        let (mut nearest, mut farthest) = (far, Distances::splat(0.0));
        for portals in goals {
            let goal = portals.fold(far, |goal, (portal, cost)| {
                goal.zip(self.by_portal[portal as usize].plus(cost), Vec4::min)
            });
            (nearest, farthest) = (nearest.zip(goal, Vec4::min), farthest.zip(goal, Vec4::max));
        }
        if self.siting.scanned.is_some() {
            nearest[self.siting.landmark] = 0.0;
            farthest[self.siting.landmark] = Distances::FAR;
        }
        GoalDistances { nearest, farthest }
    }

    /// Schedules the first placements. The first landmark has no others to be far from, so it is
    /// placed twice.
    pub(super) fn begin(&mut self) {
        self.stale = LANDMARKS + 1;
    }

    /// Allocates for `portals` portals.
    pub(super) fn reserve(&mut self, portals: usize) {
        self.by_portal.resize(portals, Distances::splat(Distances::FAR));
    }

    /// Forgets a merged portal's distances from its old component's landmarks. Otherwise opening a room's
    /// door would lower the whole map's distances, until all sixteen told only how far that room is.
    pub(super) fn absorb(&mut self, MergedPortal { portal, from, host }: MergedPortal) {
        let known = self.absorbed.iter().position(|&(component, _)| component == from);
        let number = known.unwrap_or_else(|| {
            let floor =
                self.by_portal[host as usize].zip(self.by_portal[portal as usize], |host, own| {
                    let is_foreign = (host - own).cmpgt(Vec4::splat(FOREIGN));
                    Vec4::select(is_foreign, Vec4::splat(Distances::FAR), Vec4::ZERO)
                });
            self.absorbed.push((from, floor));
            self.absorbed.len() - 1
        });
        let distances = &mut self.by_portal[portal as usize];
        *distances = distances.zip(self.absorbed[number].1, Vec4::max);
    }

    /// Records a rebuilt sector, after its merged portals have been through `absorb`.
    pub(super) fn note(&mut self, changes: &Changes, portals: &Portals, budget: &mut Budget) {
        self.stale = LANDMARKS;
        self.absorbed.clear();
        for &portal in &changes.removed {
            self.by_portal[portal as usize] = Distances::splat(Distances::FAR);
        }
        for &portal in &changes.relinked {
            let edges = portals.neighbours(portal, |next, cost| self.offer(portal, next, cost));
            budget.spend(5 * edges * EDGE_WORK);
        }
    }

    /// Lowers each distance of `portal` that is shorter through `via`.
    fn offer(&mut self, portal: Portal, via: Portal, cost: f32) {
        let offered = self.by_portal[via as usize].plus(cost);
        let distances = &mut self.by_portal[portal as usize];
        let saved = distances.zip(offered, |old, new| old - new);
        if saved.greatest_by_lane().max_element() <= TOLERANCE {
            return;
        }
        for landmark in (0..LANDMARKS).filter(|&landmark| saved[landmark] > TOLERANCE) {
            let flood = match self.siting.scanned {
                Some(_) if landmark == self.siting.landmark && !self.siting.is_flooding => {
                    continue;
                }
                Some(_) if landmark == self.siting.landmark => &mut self.siting.flood,
                _ => &mut self.shortcuts,
            };
            flood.lower(distances, portal, landmark, offered[landmark]);
        }
    }

    /// How many lowered distances are still to be propagated.
    pub(super) fn unsettled(&self) -> usize {
        self.shortcuts.0.len()
    }

    /// Propagates the distances that edits have lowered, after which every bound holds again.
    pub(super) fn settle(&mut self, portals: &Portals, budget: &mut Budget) -> Poll<()> {
        self.shortcuts.spread(&mut self.by_portal, portals, TOLERANCE, budget)
    }

    /// Places the stale landmarks again. Call this only after [`settle`](Self::settle) is ready.
    pub(super) fn refresh(
        &mut self,
        portals: &Portals,
        components: &Components,
        budget: &mut Budget,
    ) -> Poll<()> {
        let siting = &mut self.siting;
        while self.stale > 0 {
            ready!(siting.choose_sites(&mut self.by_portal, components, budget));
            loop {
                ready!(siting.flood.spread(&mut self.by_portal, portals, 0.0, budget));
                let Some((site, _)) = siting.sites.pop() else { break };
                siting.flood.lower(&mut self.by_portal[site as usize], site, siting.landmark, 0.0);
            }
            siting.site_of.clear();
            (siting.scanned, siting.is_flooding) = (None, false);
            siting.landmark = (siting.landmark + 1) % LANDMARKS;
            self.stale -= 1;
        }
        Poll::Ready(())
    }
}

impl Siting {
    /// Forgets the landmark's old distances, and finds its new site in each component.
    fn choose_sites(
        &mut self,
        by_portal: &mut [Distances],
        components: &Components,
        budget: &mut Budget,
    ) -> Poll<()> {
        let (scanned, mut latest) = (self.scanned.get_or_insert(0), None);
        while !self.is_flooding && *scanned < by_portal.len() {
            ready!(budget.poll());
            budget.spend(SCAN_WORK);
            let (portal, distances) = (*scanned as Portal, &mut by_portal[*scanned]);
            *scanned += 1;
            distances[self.landmark] = Distances::FAR;
            // Portals with close numbers are mostly in the same component.
            let component = components.of(portal);
            latest.take_if(|&mut (known, _)| known != component);
            let (_, site) = *latest.get_or_insert_with(|| {
                let site = self.site_of.entry(component).or_insert_with(|| {
                    self.sites.push((portal, 0.0));
                    self.sites.len() - 1
                });
                (component, *site)
            });
            if distances.least() > self.sites[site].1 {
                self.sites[site] = (portal, distances.least());
            }
        }
        self.is_flooding = true;
        Poll::Ready(())
    }
}

/// Lowered distances whose neighbours may need lowering too, lowest first. The distance table is
/// the only other state, so edits may come between any two steps.
#[derive(Debug, Clone, Default)]
struct RelaxationQueue(BinaryHeap<Reverse<u64>>);

impl RelaxationQueue {
    #[inline]
    fn lower(&mut self, distances: &mut Distances, portal: Portal, landmark: usize, distance: f32) {
        distances[landmark] = distance;
        let cell = u64::from(portal) * LANDMARKS as u64 + landmark as u64;
        self.0.push(Reverse(u64::from(distance.to_bits()) << 32 | cell));
    }

    fn spread(
        &mut self,
        by_portal: &mut [Distances],
        portals: &Portals,
        tolerance: f32,
        budget: &mut Budget,
    ) -> Poll<()> {
        while let Some(&Reverse(entry)) = self.0.peek() {
            ready!(budget.poll());
            // Several landmarks' floods at once make a deep heap.
            budget.spend(PORTAL_WORK + 2 * self.0.len().ilog2() as usize);
            self.0.pop();
            let (distance, cell) = (f32::from_bits((entry >> 32) as u32), entry as u32 as usize);
            let (portal, landmark) = (cell / LANDMARKS, cell % LANDMARKS);
            if by_portal[portal][landmark] == distance {
                let edges = portals.neighbours(portal as Portal, |next, cost| {
                    let distances = &mut by_portal[next as usize];
                    if distance + cost + tolerance < distances[landmark] {
                        self.lower(distances, next, landmark, distance + cost);
                        portals.prefetch(next);
                    }
                });
                budget.spend(edges * EDGE_WORK);
            }
        }
        Poll::Ready(())
    }
}
