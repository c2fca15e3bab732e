//! Off-mesh links in queries. Links that lead to another map are ignored.

use bevy::math::{IVec2, Vec2};
use smallvec::SmallVec;

use super::{PathError, QueryContext, Scratch, in_budget};
use crate::{
    map::Link,
    path::{Lead, LinkSearch, MapCell, SearchArena},
};

/// Each link on a path: the centres of its ends, and its cost.
pub(super) type Hops = SmallVec<[([Vec2; 2], f32); 4]>;

impl QueryContext<'_> {
    /// The links that the body can take: the cells of their ends, and their cost.
    pub(super) fn links(&self) -> impl Iterator<Item = ([IVec2; 2], f32)> + use<'_> {
        let own = self.links.iter().filter(|link| link.is_local());
        own.filter_map(|link| {
            Some(([self.floor_at(link.from).ok()?, self.floor_at(link.to).ok()?], link.cost))
        })
    }

    /// The start, and one cell of each other part of the map that links lead to. A `wall` is
    /// treated as blocked.
    pub(super) fn seeds(
        &mut self,
        start: IVec2,
        wall: Option<IVec2>,
        scratch: &mut Scratch,
    ) -> Result<SmallVec<[IVec2; 8]>, PathError> {
        let lattice = self.profile_map.cells.lattice;
        let is_kept = |cell: &IVec2| wall.is_none_or(|wall| !lattice.covers(*cell, wall));
        let mut untaken: SmallVec<[_; 16]> =
            self.links().map(|(ends, _)| ends).filter(|ends| ends.iter().all(is_kept)).collect();
        let (mut seeds, mut done) = (SmallVec::from_slice(&[start]), 0);
        while let Some(&seed) = seeds.get(done) {
            done += 1;
            for index in (0..untaken.len()).rev() {
                if self.are_joined([seed, untaken[index][0]], wall, scratch)? {
                    let [_, exit] = untaken.swap_remove(index);
                    if !self.joins_any(&seeds, exit, wall, scratch)? {
                        seeds.push(exit);
                    }
                }
            }
        }
        Ok(seeds)
    }

    pub(super) fn joins_any(
        &mut self,
        seeds: &[IVec2],
        cell: IVec2,
        wall: Option<IVec2>,
        scratch: &mut Scratch,
    ) -> Result<bool, PathError> {
        for &seed in seeds {
            if self.are_joined([seed, cell], wall, scratch)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The links on the cheapest path, if that costs at most `limit`, found by a search on tiles.
    pub(super) fn hops_by_tiles(
        &mut self,
        start: Vec2,
        goal: Vec2,
        limit: f32,
        scratch: &mut Scratch,
    ) -> Result<Hops, PathError> {
        let range = self.range(start, limit, scratch)?;
        Ok(self.floor_at(goal).map_or_else(|_| Hops::new(), |goal| range.hops_to(goal).collect()))
    }

    /// The links on the cheapest path at any cost, found by a search on portals.
    pub(super) fn hops_by_portals(
        &mut self,
        start: Vec2,
        goal: Vec2,
        arena: &mut SearchArena,
        scratch: &mut Scratch,
    ) -> Result<Hops, PathError> {
        let (profile_map, field) = (self.profile_map, &mut scratch.field);
        let under = |point| MapCell::under(point, 0, &[profile_map]);
        let hop = |entry: IVec2, link: Link| {
            (
                [entry, under(link.to).cell].map(|cell| profile_map.cells.lattice.centre(cell)),
                link.cost,
            )
        };
        let own = self.links.iter().filter(|link| link.is_local()).map(|&link| (link, [0, 0]));
        let goals = [(0, under(goal))].into_iter();
        if LinkSearch::suits(own.clone().count(), 1, &[profile_map]) {
            arena.link_search.begin(
                (under(start), None),
                &[profile_map],
                goals,
                own,
                &mut self.budget,
            );
            let found = in_budget(arena.advance_link_search(&[profile_map], &mut self.budget))?;
            let links = found.into_iter().flat_map(|_| arena.link_search.links());
            return Ok(links.map(|(entry, link, _)| hop(entry, link)).collect());
        }
        field.begin(&[profile_map], goals, own, &mut self.budget);
        let (mut at, mut taken) = (under(start), SmallVec::new());
        // No cheapest path takes a link twice.
        for _ in 0..=self.links.len() {
            let way = in_budget(field.way_from(at, &[profile_map], &mut self.budget))?;
            match way.and_then(|way| field.lead(way, f32::INFINITY, profile_map, &mut self.budget))
            {
                Some(Lead::Goal(_)) => return Ok(taken),
                Some(Lead::Link(entry, link, _)) => {
                    at = under(link.to);
                    taken.push(hop(entry, link));
                }
                _ => break,
            }
        }
        Ok(Hops::new())
    }
}
