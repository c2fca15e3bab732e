//! Local avoidance: bodies go in with what they want to do, and come out with what they may.
//!
//! Each body is steered from the state that all had at the start of the step, so the result does not
//! depend on the order in which they are taken.

mod bins;
mod body;
mod contact;
mod layer;
mod right_of_way;
mod room;
mod steer;
mod tasks;
mod veer;

use bevy::math::Vec2;

pub(crate) use body::{Body, BodyId, GoalKey, Groups, Place, Stance, Swerve, Wish};
use layer::Layer;
pub(crate) use right_of_way::{Claim, Rank};
pub(crate) use steer::{Blocker, Steering};
pub(crate) use tasks::{BATCH, HAS_THREADS, in_parallel};

use crate::map::NavMap;

/// Larger bodies are binned apart, so that the usual ones need not look far.
const USUAL_RADIUS: f32 = 0.5;
const CHUNK: usize = 32;
const USUAL_OBSTACLES: usize = 16;

/// All the bodies on one map.
#[derive(Debug, Default)]
pub(crate) struct Crowd {
    usual: Layer,
    large: Layer,
    /// Kept from step to step, and binned again only when more are added.
    asleep: Layer,
    /// By agent: its place among the sleepers.
    beds: Vec<u32>,
    /// By agent.
    wishes: Vec<Wish>,
    /// For each batch of the bodies that are awake, in their binned order.
    results: Vec<Results>,
    /// By agent: its place in that order.
    places: Vec<u32>,
    /// The highest speed that any body has, or may take, in this step.
    fastest: f32,
}

/// What one task has found.
#[derive(Debug, Default)]
struct Results {
    steerings: Vec<Steering>,
    /// The sleepers that are in someone's way.
    disturbed: Vec<usize>,
}

/// The bodies of one batch of agents, which a task gathers.
#[derive(Debug, Default)]
pub(crate) struct Arrivals {
    usual: Vec<Body>,
    large: Vec<Body>,
    fastest: f32,
}

impl Arrivals {
    /// Adds a body that something else moves.
    #[inline]
    pub(crate) fn add_obstacle(&mut self, body: Body) {
        self.add(body, body.velocity.length());
    }

    #[inline]
    pub(crate) fn add(&mut self, body: Body, top_speed: f32) {
        self.fastest = self.fastest.max(top_speed);
        if body.radius <= USUAL_RADIUS { &mut self.usual } else { &mut self.large }.push(body);
    }
}

impl Crowd {
    /// Makes room for all of `agents` at once, so that no later frame has to.
    pub(crate) fn make_room(&mut self, agents: usize) {
        self.wishes.resize(agents, Wish::default());
        self.beds.resize(agents, 0);
        self.places.resize(agents, 0);
        self.usual.make_room(agents + USUAL_OBSTACLES);
        self.asleep.make_room(agents);
    }

    /// Forgets the bodies that are awake, to be given them anew.
    pub(crate) fn begin_step(&mut self) {
        self.fastest = 0.0;
        self.usual.clear();
        self.large.clear();
    }

    /// The wishes of each batch of agents, for those that [`steer`](Self::steer) is to move.
    pub(crate) fn wishes(&mut self) -> impl Iterator<Item = &mut [Wish]> {
        self.wishes.chunks_mut(BATCH)
    }

    /// Takes the bodies out of `arrivals`.
    pub(crate) fn add(&mut self, arrivals: &mut Arrivals) {
        self.fastest = self.fastest.max(std::mem::take(&mut arrivals.fastest));
        self.usual.add(&mut arrivals.usual);
        self.large.add(&mut arrivals.large);
    }

    /// Works out how each agent moves, and tells `wake` which sleepers are in someone's way.
    pub(crate) fn steer(&mut self, map: &NavMap, seconds: f32, wake: impl FnMut(usize)) {
        let mut batches = 0;
        for layer in [&mut self.usual, &mut self.large] {
            layer.bin(|agent, place| self.places[agent] = (batches * BATCH + place) as u32);
            batches += layer.bodies().len().div_ceil(BATCH);
        }
        self.results.resize_with(batches.max(self.results.len()), Results::default);
        let bodies = self.usual.bodies().chunks(BATCH).chain(self.large.bodies().chunks(BATCH));
        in_parallel(bodies.zip(&mut self.results), |(bodies, results)| {
            let layers = [&self.usual, &self.large, &self.asleep];
            let mut surroundings = steer::Surroundings::new(layers, map, self.fastest, seconds);
            let mut wake = |agent| results.disturbed.push(agent);
            let mut wishes = [Wish::default(); CHUNK];
            results.steerings.clear();
            results.steerings.reserve(BATCH);
            for bodies in bodies.chunks(CHUNK) {
                // Fetched together, so that their cache misses overlap.
                for (wish, body) in wishes.iter_mut().zip(bodies) {
                    *wish = body
                        .id
                        .agent()
                        .filter(|_| body.is_steered)
                        .map_or(*wish, |agent| self.wishes[agent]);
                }
                for (wish, body) in wishes.iter().zip(bodies) {
                    if body.is_steered {
                        results.steerings.push(surroundings.steer(body, wish, &mut wake));
                    } else {
                        surroundings.disturb_sleepers(body, &mut wake);
                        results.steerings.push(Steering::default());
                    }
                }
            }
        });
        self.results.iter_mut().flat_map(|results| results.disturbed.drain(..)).for_each(wake);
    }

    /// How an agent that was steered in this step moves.
    #[inline]
    pub(crate) fn steering(&self, agent: usize) -> &Steering {
        let place = self.places[agent] as usize;
        &self.results[place / BATCH].steerings[place % BATCH]
    }

    /// Adds bodies that stay as they are, at no cost, until they are woken.
    pub(crate) fn put_to_sleep(&mut self, bodies: impl Iterator<Item = Body>) {
        self.asleep.keep_and_add(bodies, |agent, bed| self.beds[agent] = bed as u32);
    }

    /// Takes out an agent that is asleep.
    pub(crate) fn wake(&mut self, agent: usize) {
        self.asleep.remove(self.beds[agent] as usize);
    }

    /// The bodies that come within `range` of `point`, as of the last step.
    pub(crate) fn bodies_near(&self, point: Vec2, range: f32, mut visit: impl FnMut(&Body)) {
        for layer in [&self.usual, &self.large, &self.asleep] {
            layer.near(point, range, &mut visit);
        }
    }
}
