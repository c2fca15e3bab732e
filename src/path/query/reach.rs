//! Reachability queries: where a body can get to, and at what cost.

use bevy::math::{IVec2, Vec2};
use smallvec::SmallVec;

use super::{MovementRange, PathError, QueryContext, Scratch, in_budget, range::Arrival};
use crate::map::{ProfileMap, Side};

/// A sum of steps that is meant to equal a range's cost may come out this many times as much.
const ROUNDING: f32 = 1.000_01;

/// Enough for the widest body.
type FewCells = SmallVec<[IVec2; 64]>;

impl QueryContext<'_> {
    pub(crate) fn reaches(
        &mut self,
        start: Vec2,
        goal: Vec2,
        scratch: &mut Scratch,
    ) -> Result<bool, PathError> {
        self.reaches_past(None, self.floor_at(start)?, goal, scratch)
    }

    /// Whether `goal` is reachable, by links too, with `wall` treated as blocked.
    fn reaches_past(
        &mut self,
        wall: Option<IVec2>,
        start: IVec2,
        goal: Vec2,
        scratch: &mut Scratch,
    ) -> Result<bool, PathError> {
        let lattice = self.profile_map.cells.lattice;
        let is_kept = |cell: &IVec2| wall.is_none_or(|wall| !lattice.covers(*cell, wall));
        if !is_kept(&start) {
            return Ok(false);
        }
        let seeds = self.seeds(start, wall, scratch)?;
        for end in self.profile_map.cells.floor_covering(goal).filter(is_kept).collect::<FewCells>()
        {
            if self.joins_any(&seeds, end, wall, scratch)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(crate) fn range(
        &mut self,
        start: Vec2,
        max_cost: f32,
        Scratch { tiles, frontier, .. }: &mut Scratch,
    ) -> Result<MovementRange, PathError> {
        if max_cost.is_nan() || max_cost < 0.0 {
            return Err(PathError::InvalidRange(max_cost));
        }
        let (start, limit, cells) =
            (self.floor_at(start)?, ROUNDING * max_cost, &self.profile_map.cells);
        // Each start is a cell, the cost up to it, and the entry cell of the link that leads there.
        let mut starts =
            SmallVec::<[(IVec2, f32, Option<IVec2>); 4]>::from_slice(&[(start, 0.0, None)]);
        loop {
            let from = starts.iter().map(|&(cell, cost, _)| (cell, cost));
            in_budget(tiles.spread(from, limit, cells, frontier, &mut self.budget))?;
            let cost_to = |cell| tiles.cost_to(cell, cells, frontier).unwrap_or(f32::INFINITY);
            let onward = self.links().filter_map(|([entry, exit], link_cost)| {
                let cost = cost_to(entry) + link_cost;
                (cost <= limit && ROUNDING * cost < cost_to(exit)).then_some((
                    exit,
                    cost,
                    Some(entry),
                ))
            });
            let known = starts.len();
            starts.extend(onward);
            if starts.len() == known {
                break;
            }
            starts.sort_by(|a, b| {
                (a.0.to_array(), a.1.to_bits()).cmp(&(b.0.to_array(), b.1.to_bits()))
            });
            starts.dedup_by_key(|start| start.0);
        }
        let reached = frontier.expanded().filter_map(|node| frontier.reached(node as usize));
        let within = reached.filter(|it| it.cost <= limit).map(|it| {
            let cell = tiles.tile(it.node);
            let link = || starts.iter().find(|start| start.0 == cell)?.2.map(Arrival::ByLink);
            (
                cell,
                it.cost.min(max_cost),
                it.parent.map(|slot| Arrival::ByStep(tiles.tile(slot as u32))).or_else(link),
            )
        });
        Ok(MovementRange::new(cells.lattice, within))
    }

    pub(crate) fn would_cut_off(
        mut self,
        wall: Vec2,
        start: Vec2,
        goal: Vec2,
        scratch: &mut Scratch,
    ) -> Result<bool, PathError> {
        let (wall, start) =
            (self.profile_map.cells.lattice.shape().tile_at(wall), self.floor_at(start)?);
        let is_cut = self.cuts_walks(wall, start, goal, scratch)?;
        Ok(is_cut
            && (self.links.is_empty() || !self.reaches_past(Some(wall), start, goal, scratch)?))
    }

    /// Any area that a wall cuts off touches that wall. So this floods from the cells around the
    /// wall, two at a time, until the floods meet or one is enclosed. The work depends on the
    /// distance around the wall, or on the size of the smaller side.
    fn cuts_walks(
        &mut self,
        wall: IVec2,
        start: IVec2,
        goal: Vec2,
        scratch: &mut Scratch,
    ) -> Result<bool, PathError> {
        let cells = &self.profile_map.cells;
        let is_kept = |cell: IVec2| !cells.lattice.covers(cell, wall);
        let mut ends = self.ends(start, goal, scratch)?;
        ends.retain(|end| is_kept(*end));
        if ends.is_empty() || !is_kept(start) {
            return Ok(true);
        }
        let lost = cells.lattice.covering(wall).filter(|&cell| cells.is_floor(cell));
        let mut beside = lost.flat_map(|cell| cells.exits(cell)).filter(|&cell| is_kept(cell));
        let Some(mut anchor) = beside.next() else { return Ok(false) };
        let flood = &mut scratch.flood;
        flood.reset(Some(wall));
        for other in beside {
            let Some(enclosed) = in_budget(flood.race([anchor, other], cells, &mut self.budget))?
            else {
                continue;
            };
            if flood.covers(enclosed, start, cells) {
                return Ok(!ends.iter().any(|&end| flood.covers(enclosed, end, cells)));
            }
            ends.retain(|end| !flood.covers(enclosed, *end, cells));
            if enclosed == Side::First {
                anchor = other;
            }
        }
        Ok(ends.is_empty())
    }

    pub(super) fn floor_at(&self, start: Vec2) -> Result<IVec2, PathError> {
        let cells = &self.profile_map.cells;
        let cell = cells.footing_cell(start);
        if cells.is_floor(cell) { Ok(cell) } else { Err(PathError::StartBlocked) }
    }

    /// The cells that cover `goal` and are reachable from `start`.
    fn ends(
        &mut self,
        start: IVec2,
        goal: Vec2,
        scratch: &mut Scratch,
    ) -> Result<FewCells, PathError> {
        let (cells, mut ends) = (&self.profile_map.cells, FewCells::new());
        for end in self.profile_map.cells.floor_covering(goal).collect::<FewCells>() {
            if ends.iter().any(|&known| cells.can_step(known, end))
                || self.are_joined([start, end], None, scratch)?
            {
                ends.push(end);
            }
        }
        Ok(ends)
    }

    /// Whether a walk joins the two cells, with `wall` treated as blocked. The connected components
    /// answer this, unless there is a `wall`, they lag behind the cells, or a region has no portal.
    pub(super) fn are_joined(
        &mut self,
        pair: [IVec2; 2],
        wall: Option<IVec2>,
        scratch: &mut Scratch,
    ) -> Result<bool, PathError> {
        let ProfileMap { cells, index } = self.profile_map;
        if index.is_current()
            && let [Some(one), Some(other)] = pair.map(|cell| index.component_at(cell, cells))
            && (one != other || wall.is_none())
        {
            return Ok(one == other);
        }
        scratch.flood.reset(wall);
        Ok(in_budget(scratch.flood.race(pair, cells, &mut self.budget))?.is_none())
    }
}
