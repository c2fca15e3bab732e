//! Local avoidance: takes each body's desired velocity, and gives a step that avoids the other bodies.
//!
//! Each body is steered from the state that all had at the start of the step, so the result does not
//! depend on the order in which they are taken.

mod batch;
mod body;
mod contact;
mod half_planes;
mod layer;
mod right_of_way;
mod spatial_hash;
mod steer;
mod veer;

use bevy::math::Vec2;

pub(crate) use batch::{BodyBatch, Presence};
pub(crate) use body::{Body, BodyId, DesiredMotion, GoalKey, Groups, Placement, Stance, Swerve};
use layer::{BodyLayer, Positions};
pub(crate) use right_of_way::{Claim, Rank};
pub(crate) use steer::Steering;
use steer::Surroundings;

use crate::{
    map::NavMap,
    util::{in_parallel, prefetch},
};

/// How many agents make one task. It is the same for any number of threads, and so are the results.
pub(crate) const BATCH: usize = 1024;
/// A desired motion is prefetched this many bodies ahead.
const AHEAD: usize = 8;
const USUAL_OBSTACLES: usize = 16;

/// All the bodies on one map.
#[derive(Debug, Default)]
pub(crate) struct Crowd {
    usual: BodyLayer,
    large: BodyLayer,
    /// Kept from step to step, and rebuilt only when more agents fall asleep.
    asleep: BodyLayer,
    sleepers: Positions,
    obstacles: BodyBatch,
    /// One entry for each batch of awake bodies, in the order of the spatial hash.
    results: Vec<Results>,
    /// For each agent: its index in `results`, counted across batches, or its index in `asleep`.
    places: Vec<u32>,
}

/// The output of one task.
#[derive(Debug, Default)]
struct Results {
    steerings: Vec<Steering>,
    /// The sleepers that are in someone's way.
    disturbed: Vec<usize>,
}

impl Crowd {
    /// Allocates for all `agents` at once, so that no later frame has to.
    pub(crate) fn reserve(&mut self, agents: usize) {
        self.places.resize(agents, 0);
        self.usual.reserve(agents + USUAL_OBSTACLES);
        self.asleep.reserve(agents);
        self.sleepers.reserve(agents);
    }

    /// Sets the bodies that the crowd does not move. Each body's id must hold its index in `bodies`.
    pub(crate) fn set_obstacles(&mut self, bodies: impl Iterator<Item = Body>) {
        self.obstacles.begin_step();
        self.obstacles.bodies.clear();
        for body in bodies {
            self.obstacles.mark_present(body.id, body.position, Presence::of_obstacle(&body));
            self.obstacles.bodies.push(body);
        }
    }

    /// Works out how each agent moves, and tells `wake` which sleepers are in someone's way.
    pub(crate) fn steer(
        &mut self,
        batches: &[BodyBatch],
        map: &NavMap,
        seconds: f32,
        wake: impl FnMut(usize),
    ) {
        let all = [&self.obstacles].into_iter().chain(batches);
        let fastest = all.clone().map(|batch| batch.fastest).fold(0.0, f32::max);
        let mut tasks = 0;
        for (size, layer) in [&mut self.usual, &mut self.large].into_iter().enumerate() {
            layer.bin(
                all.clone().map(|batch| &batch.present[size]),
                |id| body_of(id, batches, &self.obstacles),
                |agent, place| self.places[agent] = (tasks * BATCH + place) as u32,
            );
            tasks += layer.bodies().len().div_ceil(BATCH);
        }
        self.results.resize_with(tasks.max(self.results.len()), Results::default);
        let bodies = self.usual.bodies().chunks(BATCH).chain(self.large.bodies().chunks(BATCH));
        in_parallel(bodies.zip(&mut self.results), |(bodies, results)| {
            let layers = [&self.usual, &self.large, &self.asleep];
            results.fill(bodies, batches, Surroundings::new(layers, map, fastest, seconds));
        });
        self.results.iter_mut().flat_map(|results| results.disturbed.drain(..)).for_each(wake);
    }

    /// How an agent moves. The result is meaningless if the agent was not steered in this step.
    #[inline]
    pub(crate) fn steering(&self, agent: usize) -> Option<&Steering> {
        let place = self.places[agent] as usize;
        self.results.get(place / BATCH)?.steerings.get(place % BATCH)
    }

    /// Freezes the bodies of `agents` as they are in `batches`. They cost nothing until they are woken.
    pub(crate) fn put_to_sleep(&mut self, agents: &[usize], batches: &[BodyBatch]) {
        if agents.is_empty() {
            return;
        }
        let body = |id| body_of(id, batches, &self.obstacles);
        let newcomers = agents.iter().map(|&agent| body(BodyId::of_agent(agent)));
        self.sleepers.clear();
        for body in newcomers.chain(self.asleep.remaining()) {
            self.sleepers.add(body.id, body.position, body.radius);
        }
        let note = |agent: usize, bed| self.places[agent] = bed as u32;
        self.asleep.bin([&self.sleepers].into_iter(), body, note);
    }

    /// Removes an agent from the sleepers.
    pub(crate) fn wake(&mut self, agent: usize) {
        self.asleep.remove(self.places[agent] as usize);
    }

    /// The bodies that come within `range` of `point`, as of the last step.
    pub(crate) fn bodies_near(&self, point: Vec2, range: f32, mut visit: impl FnMut(&Body)) {
        for layer in [&self.usual, &self.large, &self.asleep] {
            layer.near(point, range, None, &mut visit);
        }
    }

    pub(crate) fn sleepers_near(&self, point: Vec2, range: f32, visit: impl FnMut(&Body)) {
        self.asleep.near(point, range, None, visit);
    }
}

impl Results {
    fn fill(&mut self, bodies: &[Body], batches: &[BodyBatch], mut surroundings: Surroundings) {
        let mut wake = |agent| self.disturbed.push(agent);
        let desired_of = |body: &Body| {
            let agent = body.id.agent().filter(|_| body.is_steered)?;
            Some(&batches[agent / BATCH].desired_motions[agent % BATCH])
        };
        self.steerings.reserve(BATCH - self.steerings.len());
        self.steerings.resize(bodies.len(), Steering::default());
        for (index, (body, steering)) in bodies.iter().zip(&mut self.steerings).enumerate() {
            bodies.get(index + 4 * AHEAD).into_iter().for_each(prefetch);
            bodies.get(index + AHEAD).and_then(desired_of).into_iter().for_each(prefetch);
            match desired_of(body) {
                Some(desired) => *steering = surroundings.steer(body, desired, &mut wake),
                None => surroundings.disturb_sleepers(body, &mut wake),
            }
        }
    }
}

#[inline]
fn body_of<'a>(id: BodyId, batches: &'a [BodyBatch], obstacles: &'a BodyBatch) -> &'a Body {
    match id.agent() {
        Some(agent) => &batches[agent / BATCH].bodies[agent % BATCH],
        None => &obstacles.bodies[id.number()],
    }
}
