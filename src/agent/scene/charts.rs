//! Keeping the map, and each agent's chart of it, true to what the game has set.

use bevy::math::{IVec2, Vec2};

use super::Scene;
use crate::{
    agent::{Traits, Walker, edits::Edit},
    map::{ChartId, Lattice, Link, MapError, NavProfile, Tile},
};

/// The map has as many kinds of agent as it can, and all are in use.
#[derive(Debug, Clone, Copy)]
pub(crate) struct TooManyKinds;

impl Scene {
    #[inline]
    pub(crate) fn set_tile(&mut self, at: IVec2, tile: Tile) -> Result<(), MapError> {
        let edit = match tile {
            Tile::Wall => Edit::Wall,
            _ if self.map.is_opened_by(at, tile) => Edit::Opening,
            _ => Edit::Cost,
        };
        if self.map.edit(at, tile)? {
            self.edits.note(at, edit);
            // The square round a wide body reaches farther than the body.
            let (place, range) = (self.map.shape().centre(at), 0.75 + 0.5 * self.widest_core);
            self.crowd.bodies_near(place, range, |body| self.listed.extend(body.id.agent()));
            self.wake_listed();
        }
        Ok(())
    }

    pub(crate) fn set_links(&mut self, links: impl Iterator<Item = Link> + Clone) {
        if !links.clone().eq(self.map.links.iter().copied()) {
            self.map.links.clear();
            self.map.links.extend(links);
            self.has_stairs = self.map.links.iter().any(|link| link.other_map.is_some());
            self.edits.note_anywhere();
        }
    }

    pub(crate) fn set_traits(
        &mut self,
        agent: usize,
        traits: Traits,
        profile: &NavProfile,
    ) -> Result<(), TooManyKinds> {
        let lattice = traits.lattice(self.map.shape());
        let chart = self.chart_for(profile, lattice)?;
        let walker = &mut self.walkers[agent];
        let (old, old_chart) = (walker.traits, walker.chart);
        if (old, old_chart) == (traits, chart) {
            return Ok(());
        }
        let starts_afresh =
            (old.neighbours, old.groups, old_chart) != (traits.neighbours, traits.groups, chart);
        if starts_afresh {
            self.traffic.release(agent, walker);
            walker.is_in_crowd = false;
        }
        (walker.traits, walker.chart, walker.lattice) = (traits, chart, lattice);
        walker.pace = walker.velocity.length().min(walker.pace.max(old.speed));
        self.chart_users[old_chart.index()] -= 1;
        self.chart_users[chart.index()] += 1;
        walker.forget_legs();
        self.widest_core = self.widest_core.max(lattice.core());
        if starts_afresh {
            walker.settle_in(&mut self.gatherings);
        } else if old.radius < traits.radius && walker.is_under_way() {
            // Its corners may be nearer the walls than it can now get.
            walker.drop_route();
        }
        if old_chart != chart {
            (walker.basis, walker.shortfall) = (None, 0.0);
            // This voids a plan that is under way on the old chart.
            walker.drop_route();
        }
        self.attend_to(agent);
        Ok(())
    }

    /// The chart by which `walker`, who is in this scene, would find its way in `other`.
    pub(in crate::agent) fn chart_in(&self, other: &Self, walker: &Walker) -> Option<ChartId> {
        let lattice = walker.traits.lattice(other.map.shape());
        other.map.chart_for(self.map.profile_of(walker.chart), lattice, false)
    }

    /// Where an agent comes out of `link` in `other`: where its way was planned to go on from. A wide
    /// one that found its own way off the link's tile might choose a side that leads back.
    pub(crate) fn landing(&self, agent: usize, link: Link, other: &Self) -> Vec2 {
        self.chart_in(other, &self.walkers[agent]).map_or(link.to, |chart| {
            let cells = &other.map.chart(chart).cells;
            cells.lattice.centre(cells.footing_cell(link.to))
        })
    }

    /// A chart that nobody uses is kept for the next of its kind, until its place is needed.
    fn chart_for(
        &mut self,
        profile: &NavProfile,
        lattice: Lattice,
    ) -> Result<ChartId, TooManyKinds> {
        if let Some(chart) = self.map.chart_for(profile, lattice, false) {
            return Ok(chart);
        }
        let is_unused = |chart: &ChartId| self.chart_users[chart.index()] == 0;
        let unused = self.map.charts().skip(1).find(is_unused).ok_or(TooManyKinds)?;
        self.map.drop_chart(unused);
        // Shared searches must not take the next chart in its place for the old.
        self.edits.note_anywhere();
        self.map.chart_for(profile, lattice, false).ok_or(TooManyKinds)
    }
}
