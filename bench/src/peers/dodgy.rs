//! `dodgy_2d`'s ORCA, given its 10 nearest neighbours from a uniform grid and a horizon of 1 s.

use std::borrow::Cow;

use dodgy_2d::{Agent, AvoidanceOptions, Vec2};

const SPEED: f32 = 4.0;
const NEIGHBOURS: usize = 10;
/// At one agent for every four tiles, this range holds about that many.
const RANGE: f32 = 4.0;
const OPTIONS: AvoidanceOptions =
    AvoidanceOptions { obstacle_margin: 0.0, time_horizon: 1.0, obstacle_time_horizon: 1.0 };

pub struct Field {
    agents: Vec<Agent>,
    goals: Vec<Vec2>,
    cells: Vec<Vec<usize>>,
    across: usize,
}

impl Field {
    pub fn new(trips: &[(bevy::math::Vec2, bevy::math::Vec2)], radius: f32, side: f32) -> Self {
        let agent = |position| Agent {
            position,
            velocity: Vec2::ZERO,
            radius,
            avoidance_responsibility: 1.0,
        };
        let across = (side / RANGE) as usize + 3;
        Self {
            agents: trips.iter().map(|trip| agent(trip.0.to_array().into())).collect(),
            goals: trips.iter().map(|trip| trip.1.to_array().into()).collect(),
            cells: vec![Vec::new(); across * across],
            across,
        }
    }

    fn cell(&self, agent: &Agent) -> usize {
        let along = |value: f32| ((value / RANGE) as usize + 1).min(self.across - 2);
        along(agent.position.y) * self.across + along(agent.position.x)
    }

    pub fn step(&mut self, seconds: f32) {
        self.cells.iter_mut().for_each(Vec::clear);
        for (index, agent) in self.agents.iter().enumerate() {
            let cell = self.cell(agent);
            self.cells[cell].push(index);
        }
        let (mut near, mut neighbours) = (Vec::new(), Vec::new());
        let steer = |(index, agent): (usize, &Agent)| {
            let cell = self.cell(agent);
            let around = [cell - self.across, cell, cell + self.across]
                .map(|middle| &self.cells[middle - 1..=middle + 1]);
            let others = around.into_iter().flatten().flatten().filter(|&&other| other != index);
            let distances = others.map(|&other| {
                (self.agents[other].position.distance_squared(agent.position), other)
            });
            near.clear();
            near.extend(distances.filter(|near| near.0 < RANGE * RANGE));
            if near.len() > NEIGHBOURS {
                near.select_nth_unstable_by(NEIGHBOURS, |a, b| a.0.total_cmp(&b.0));
            }
            neighbours.clear();
            neighbours.extend(
                near.iter().take(NEIGHBOURS).map(|near| Cow::Borrowed(&self.agents[near.1])),
            );
            let wish = ((self.goals[index] - agent.position) / seconds).clamp_length_max(SPEED);
            agent.compute_avoiding_velocity(&neighbours, &[], wish, SPEED, seconds, &OPTIONS)
        };
        let velocities: Vec<_> = self.agents.iter().enumerate().map(steer).collect();
        for (agent, velocity) in self.agents.iter_mut().zip(velocities) {
            agent.velocity = velocity;
            agent.position += velocity * seconds;
        }
    }
}
