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
mod veer;

use bevy::math::Vec2;

pub(crate) use body::{Body, BodyId, GoalKey, Groups, Place, Stance, Swerve, Wish};
use layer::Layer;
pub(crate) use right_of_way::{Claim, Rank};
pub(crate) use steer::{Blocker, Steering};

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
    /// The highest speed that any body has, or may take, in this step.
    fastest: f32,
}

impl Crowd {
    /// Makes room for all of `agents` at once, so that no later frame has to.
    pub(crate) fn make_room(&mut self, agents: usize) {
        self.wishes.resize(agents, Wish::default());
        self.beds.resize(agents, 0);
        self.usual.make_room(agents + USUAL_OBSTACLES);
        self.asleep.make_room(agents);
    }

    /// Forgets the bodies that are awake, to be given them anew.
    pub(crate) fn begin_step(&mut self) {
        self.fastest = 0.0;
        self.usual.clear();
        self.large.clear();
    }

    #[inline]
    /// Adds a body that something else moves.
    pub(crate) fn add_obstacle(&mut self, body: Body) {
        self.fastest = self.fastest.max(body.velocity.length());
        self.add(body);
    }

    #[inline]
    fn add(&mut self, body: Body) {
        if body.radius <= USUAL_RADIUS { &mut self.usual } else { &mut self.large }.add(body);
    }

    /// Adds a body that [`steer`](Self::steer) will move.
    #[inline]
    pub(crate) fn add_agent(&mut self, agent: usize, body: Body, wish: Wish) {
        self.wishes[agent] = wish;
        self.fastest = self.fastest.max(wish.top_speed);
        self.add(body);
    }

    /// Tells `apply` how each agent moves, and `wake` which sleepers are in someone's way.
    pub(crate) fn steer(
        &mut self,
        map: &NavMap,
        seconds: f32,
        mut apply: impl FnMut(usize, Steering),
        mut wake: impl FnMut(usize),
    ) {
        self.usual.bin();
        self.large.bin();
        let mut surroundings = steer::Surroundings::new(
            [&self.usual, &self.large, &self.asleep],
            map,
            self.fastest,
            seconds,
        );
        let mut wishes = [Wish::default(); CHUNK];
        for bodies in self.usual.bodies().chunks(CHUNK).chain(self.large.bodies().chunks(CHUNK)) {
            // Fetched together, so that their cache misses overlap.
            for (wish, body) in wishes.iter_mut().zip(bodies) {
                *wish = body
                    .id
                    .agent()
                    .filter(|_| body.is_steered)
                    .map_or(*wish, |agent| self.wishes[agent]);
            }
            for (wish, body) in wishes.iter().zip(bodies) {
                match body.id.agent().filter(|_| body.is_steered) {
                    Some(agent) => apply(agent, surroundings.steer(body, wish, &mut wake)),
                    None => surroundings.disturb_sleepers(body, &mut wake),
                }
            }
        }
    }

    /// Adds bodies that stay as they are, at no cost, until they are woken.
    pub(crate) fn put_to_sleep(&mut self, bodies: impl Iterator<Item = Body>) {
        if self.asleep.keep_and_add(bodies) {
            for (bed, agent) in
                self.asleep.bodies().iter().filter_map(|body| body.id.agent()).enumerate()
            {
                self.beds[agent] = bed as u32;
            }
        }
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
