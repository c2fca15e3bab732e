//! Local avoidance: bodies go in with what they want to do, and come out with what they may.
//!
//! Each body is steered from the state that all had at the start of the step, so the result does not
//! depend on the order in which they are taken.

mod bins;
mod body;
mod contact;
mod layer;
mod right_of_way;
mod roll;
mod room;
mod steer;
mod veer;

use bevy::math::Vec2;

pub(crate) use body::{Body, BodyId, GoalKey, Groups, Place, Stance, Swerve, Wish};
use layer::{Layer, Spots};
pub(crate) use right_of_way::{Claim, Rank};
pub(crate) use roll::{Presence, Roll};
use steer::Surroundings;
pub(crate) use steer::{Blocker, Steering};

use crate::{
    machine::{in_parallel, prefetch},
    map::NavMap,
};

/// How many agents make one task. It is the same for any number of threads, and so are the results.
pub(crate) const BATCH: usize = 1024;
/// A wish is fetched this many bodies before its turn.
const AHEAD: usize = 8;
const USUAL_OBSTACLES: usize = 16;

/// All the bodies on one map.
#[derive(Debug, Default)]
pub(crate) struct Crowd {
    usual: Layer,
    large: Layer,
    /// Kept from step to step, and binned again only when more are added.
    asleep: Layer,
    sleepers: Spots,
    obstacles: Roll,
    /// For each batch of the bodies that are awake, in their binned order.
    results: Vec<Results>,
    /// By agent: its place in that order, or among the sleepers.
    places: Vec<u32>,
}

/// What one task has found.
#[derive(Debug, Default)]
struct Results {
    steerings: Vec<Steering>,
    /// The sleepers that are in someone's way.
    disturbed: Vec<usize>,
}

impl Crowd {
    /// Makes room for all of `agents` at once, so that no later frame has to.
    pub(crate) fn make_room(&mut self, agents: usize) {
        self.places.resize(agents, 0);
        self.usual.make_room(agents + USUAL_OBSTACLES);
        self.asleep.make_room(agents);
        self.sleepers.make_room(agents);
    }

    /// Takes the bodies that something else moves, each known by its place among them.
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
        rolls: &[Roll],
        map: &NavMap,
        seconds: f32,
        wake: impl FnMut(usize),
    ) {
        let all = [&self.obstacles].into_iter().chain(rolls);
        let fastest = all.clone().map(|roll| roll.fastest).fold(0.0, f32::max);
        let mut batches = 0;
        for (size, layer) in [&mut self.usual, &mut self.large].into_iter().enumerate() {
            layer.bin(
                all.clone().map(|roll| &roll.present[size]),
                |id| body_of(id, rolls, &self.obstacles),
                |agent, place| self.places[agent] = (batches * BATCH + place) as u32,
            );
            batches += layer.bodies().len().div_ceil(BATCH);
        }
        self.results.resize_with(batches.max(self.results.len()), Results::default);
        let bodies = self.usual.bodies().chunks(BATCH).chain(self.large.bodies().chunks(BATCH));
        in_parallel(bodies.zip(&mut self.results), |(bodies, results)| {
            let layers = [&self.usual, &self.large, &self.asleep];
            results.fill(bodies, rolls, Surroundings::new(layers, map, fastest, seconds));
        });
        self.results.iter_mut().flat_map(|results| results.disturbed.drain(..)).for_each(wake);
    }

    /// How an agent moves. It means nothing for one that was not steered in this step.
    #[inline]
    pub(crate) fn steering(&self, agent: usize) -> Option<&Steering> {
        let place = self.places[agent] as usize;
        self.results.get(place / BATCH)?.steerings.get(place % BATCH)
    }

    /// The bodies that `rolls` have for `agents` stay as they are, at no cost, until they are woken.
    pub(crate) fn put_to_sleep(&mut self, agents: &[usize], rolls: &[Roll]) {
        if agents.is_empty() {
            return;
        }
        let body = |id| body_of(id, rolls, &self.obstacles);
        let newcomers = agents.iter().map(|&agent| body(BodyId::of_agent(agent)));
        self.sleepers.clear();
        for body in newcomers.chain(self.asleep.remaining()) {
            self.sleepers.add(body.id, body.position, body.radius);
        }
        let note = |agent: usize, bed| self.places[agent] = bed as u32;
        self.asleep.bin([&self.sleepers].into_iter(), body, note);
    }

    /// Takes out an agent that is asleep.
    pub(crate) fn wake(&mut self, agent: usize) {
        self.asleep.remove(self.places[agent] as usize);
    }

    /// The bodies that come within `range` of `point`, as of the last step.
    pub(crate) fn bodies_near(&self, point: Vec2, range: f32, mut visit: impl FnMut(&Body)) {
        for layer in [&self.usual, &self.large, &self.asleep] {
            layer.near(point, range, None, &mut visit);
        }
    }
}

impl Results {
    fn fill(&mut self, bodies: &[Body], rolls: &[Roll], mut surroundings: Surroundings) {
        let mut wake = |agent| self.disturbed.push(agent);
        let wish_of = |body: &Body| {
            let agent = body.id.agent().filter(|_| body.is_steered)?;
            Some(&rolls[agent / BATCH].wishes[agent % BATCH])
        };
        self.steerings.reserve(BATCH - self.steerings.len());
        self.steerings.resize(bodies.len(), Steering::default());
        for (index, (body, steering)) in bodies.iter().zip(&mut self.steerings).enumerate() {
            bodies.get(index + 4 * AHEAD).into_iter().for_each(prefetch);
            bodies.get(index + AHEAD).and_then(wish_of).into_iter().for_each(prefetch);
            match wish_of(body) {
                Some(wish) => *steering = surroundings.steer(body, wish, &mut wake),
                None => surroundings.disturb_sleepers(body, &mut wake),
            }
        }
    }
}

#[inline]
fn body_of<'a>(id: BodyId, rolls: &'a [Roll], obstacles: &'a Roll) -> &'a Body {
    match id.agent() {
        Some(agent) => &rolls[agent / BATCH].bodies[agent % BATCH],
        None => &obstacles.bodies[id.number()],
    }
}
