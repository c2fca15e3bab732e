//! The floors that an agent can get to by stairs, numbered as searches by links need them.

use bevy::math::Vec2;
use smallvec::SmallVec;

use crate::{
    agent::{SceneId, Scenes, Walker, scene_named},
    map::{Chart, ChartId, Link},
    route::Spot,
};

pub(super) type Charts<'a> = SmallVec<[&'a Chart; 8]>;

/// A floor has no index for this kind of agent yet.
#[derive(Debug)]
pub(super) struct NotReady;

/// The agent's own floor, and then each that links lead on to.
#[derive(Debug, Default)]
pub(super) struct Floors(Vec<(SceneId, ChartId)>);

impl Floors {
    /// Finds those of `walker`, which is in the scene `own`.
    pub(super) fn find<'a>(
        &mut self,
        own: SceneId,
        walker: &Walker,
        scenes: &'a Scenes,
    ) -> Result<Charts<'a>, NotReady> {
        self.0.clear();
        self.0.push((own, walker.chart));
        for done in 0.. {
            let Some(&(scene, _)) = self.0.get(done) else { break };
            for next in
                scenes[scene].map.links.iter().filter_map(|link| link.other_map.map(scene_named))
            {
                if let Some(other) = scenes.get(next).filter(|_| self.number(next).is_none()) {
                    self.0.extend(scenes[own].chart_in(other, walker).map(|chart| (next, chart)));
                }
            }
        }
        self.charts(scenes)
            .filter(|all| all.iter().all(|chart| chart.index.is_built()))
            .ok_or(NotReady)
    }

    /// `None` if a floor is gone.
    pub(super) fn charts<'a>(&self, scenes: &'a Scenes) -> Option<Charts<'a>> {
        self.0.iter().map(|&(scene, chart)| Some(scenes.get(scene)?.map.chart(chart))).collect()
    }

    /// The sum of their revisions. `None` if an index lags.
    pub(super) fn revisions(&self, scenes: &Scenes) -> Option<u64> {
        let revision = |&(scene, chart): &(SceneId, ChartId)| {
            scenes
                .get(scene)
                .filter(|scene| scene.map.chart(chart).index.is_current())
                .map(|scene| scene.edits.revision)
        };
        self.0.iter().map(revision).sum()
    }

    /// Those of some numbered goals that are on them.
    pub(super) fn spots(
        &self,
        goals: impl Iterator<Item = (usize, SceneId, Vec2)>,
        charts: &[&Chart],
    ) -> impl Iterator<Item = (usize, Spot)> {
        goals.filter_map(|(number, scene, point)| {
            Some((number, Spot::under(point, self.number(scene)?, charts)))
        })
    }

    /// Each link, with the floor that it leaves and the one that it leads to.
    pub(super) fn links(&self, scenes: &Scenes) -> impl Iterator<Item = (Link, [usize; 2])> {
        self.0.iter().enumerate().flat_map(move |(from, &(scene, _))| {
            let floor = move |name: Option<u64>| {
                name.map_or(Some(from), |name| self.number(scene_named(name)))
            };
            scenes[scene]
                .map
                .links
                .iter()
                .filter_map(move |&link| Some((link, [from, floor(link.other_map)?])))
        })
    }

    fn number(&self, scene: SceneId) -> Option<usize> {
        self.0.iter().position(|&(known, _)| known == scene)
    }
}
