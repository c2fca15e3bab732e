//! A seeded game that does everything to every kind of agent and order, on two floors with links.
//!
//! `SEED=n` with `--nocapture` plays one seed, and prints each agent in each frame.

mod house;
mod orders;

use bevy::ecs::entity_disabling::Disabled;

use crate::support::*;
use house::{House, any_ground};
use orders::{Order, any_agent, any_order, is_as_ordered};

/// The most that one step of planning may take beyond the budget: indexing a sector of many costs.
const OVERDRAFT: u64 = 200_000;

struct Actor {
    entity: Entity,
    order: Order,
    /// How many events it had had when it was given the order.
    heard_before: usize,
}

struct Chaos {
    house: House,
    actors: Vec<Actor>,
    targets: Vec<Entity>,
    is_traced: bool,
}

impl Chaos {
    fn spawn(&mut self, rng: &mut Rng, bundle: impl Bundle) -> Entity {
        let entity = self.house.game.spawn(Vec2::ZERO, bundle);
        self.house.put(entity, self.house.any_spot(rng));
        entity
    }

    fn give(&mut self, index: usize, (order, request): (Order, PathRequest)) {
        let entity = self.actors[index].entity;
        self.house.game.entity(entity).insert(request);
        self.actors[index] =
            Actor { entity, order, heard_before: self.house.game.heard(entity).len() };
    }

    fn stop(&mut self, index: usize) {
        self.house.game.entity(self.actors[index].entity).remove::<PathRequest>();
        self.actors[index].order = Order::None;
    }

    /// Does one thing that a game may do. The first few actors, and those on links, suffer most.
    fn meddle(&mut self, rng: &mut Rng) {
        let is_crossing =
            |actor: &Actor| self.house.game.status(actor.entity) == PathStatus::CrossingLink;
        let crossing = self.actors.iter().position(is_crossing).filter(|_| rng.bool());
        let index = crossing.unwrap_or(rng.usize(..self.actors.len().min(8)));
        let (agent, spot) = (self.actors[index].entity, self.house.any_spot(rng));
        let (target, action) = (rng.usize(..self.targets.len()), rng.u32(..60));
        if self.is_traced {
            println!("action {action} on {agent} at {spot:?}");
        }
        let Self { house, targets, .. } = self;
        match action {
            0..6 => {
                let order = any_order(rng, house, targets);
                self.give(index, order)
            }
            6 => self.stop(index),
            7 => _ = house.game.entity(agent).insert(any_agent(rng)),
            8 => house.game.change(agent, |agent| agent.paused = rng.u32(..3) == 0),
            9 => house.put(agent, spot),
            10..12 => house.put(targets[target], spot),
            12 => _ = house.game.entity(pick(rng, &[agent, targets[target]])).insert(Disabled),
            13..16 => self.enable_all(),
            16..20 => house.edit(spot, any_ground(rng)),
            20..22 => house.add_link(rng),
            22 => house.remove_link(rng),
            23 if rng.u32(..4) == 0 => {
                house.game.entity(agent).despawn();
                let settings = any_agent(rng);
                self.actors[index] = Actor {
                    entity: self.spawn(rng, settings),
                    order: Order::None,
                    heard_before: 0,
                };
            }
            24 if rng.u32(..4) == 0 => {
                house.game.entity(targets[target]).despawn();
                self.targets[target] = self.spawn(rng, ());
            }
            25 if rng.u32(..3) == 0 => {
                if rng.bool() {
                    house.unload(spot)
                } else {
                    house.unload_floor(spot.0)
                }
                (0..rng.u32(..3)).for_each(|_| house.game.step());
                house.load(spot.0);
            }
            26 if rng.u32(..6) == 0 => {
                let order = any_order(rng, house, targets);
                (8..self.actors.len()).for_each(|index| self.give(index, order.clone()));
            }
            _ => {}
        }
    }

    fn enable_all(&mut self) {
        for entity in self.actors.iter().map(|actor| actor.entity).chain(self.targets.clone()) {
            self.house.game.entity(entity).remove::<Disabled>();
        }
    }

    /// Plays a frame, and checks what must hold after each.
    fn step(&mut self, rng: &mut Rng) -> Result<(), String> {
        let house = &mut self.house;
        let is_on_floor =
            |house: &House, agent| house.is_floor(house.spot_of(agent), house.game.get(agent));
        let mut were_clear = Vec::new();
        for &Actor { entity, .. } in &self.actors {
            let is_crossing = house.game.entity(entity).contains::<CrossingLink>();
            were_clear.push(
                !is_crossing
                    && is_on_floor(house, entity)
                    && house.game.status(entity) != PathStatus::LeavingWall,
            );
            if is_crossing && rng.u32(..8) == 0 {
                house.game.entity(entity).remove::<CrossingLink>();
            }
        }
        house.game.step();
        let budget = house.game.app.world().resource::<PathBudget>();
        if budget.spent() > u64::from(budget.work_per_frame) + OVERDRAFT {
            return Err(format!("overspent: {budget:?}"));
        }
        for (actor, was_clear) in self.actors.iter().zip(were_clear) {
            let (house, agent) = (&self.house, actor.entity);
            let heard = &house.game.heard(agent)[actor.heard_before..];
            let arrivals = heard.iter().filter(|&&heard| heard == Heard::Arrived).count();
            let faults = [
                (
                    !(house.game.position(agent) + **house.game.get::<AgentVelocity>(agent))
                        .is_finite(),
                    "NaN",
                ),
                (was_clear && !is_on_floor(house, agent), "entered a wall"),
                (matches!(actor.order, Order::Places(_)) && arrivals > 1, "arrived twice"),
                (
                    heard.iter().rev().skip(1).any(|heard| matches!(heard, Heard::Failed(_))),
                    "went on after failing",
                ),
            ];
            if let Some((_, fault)) = faults.iter().find(|fault| fault.0) {
                return Err(format!("{fault}: {}", self.describe(actor)));
            }
            if self.is_traced {
                println!("{}", self.describe(actor));
            }
        }
        Ok(())
    }

    fn run(&mut self, rng: &mut Rng, seconds: f32) -> Result<(), String> {
        (0..(seconds / self.house.game.frame_time) as u32).try_for_each(|_| self.step(rng))
    }

    fn describe(&self, &Actor { entity, ref order, .. }: &Actor) -> String {
        let (game, floor) = (&self.house.game, self.house.spot_of(entity).0);
        let (status, at, settings) =
            (game.status(entity), game.position(entity), brief(game.get(entity)));
        let next = game.get::<AgentRoute>(entity).corners().first().map(|corner| corner / TILE);
        format!(
            "{entity} {status:?} at {at:.2} on {floor}, next {next:.2?}, {settings}, hex {}, {order:?}",
            self.house.is_hex
        )
    }

    /// Leaves the agents alone until each has done what it can.
    fn calm_down(&mut self, rng: &mut Rng) -> Result<(), String> {
        self.enable_all();
        self.house.game.set_frame_rate(20.0);
        self.house.game.app.insert_resource(PathBudget::new(100_000));
        for actor in &self.actors {
            self.house.game.change(actor.entity, |agent| agent.paused = false);
        }
        self.run(rng, 20.0)?;
        self.house.game.forget_events();
        self.actors.iter_mut().for_each(|actor| actor.heard_before = 0);
        // Those that walk for ever keep disturbing the rest, so each need only be right at some time.
        let mut wrong: Vec<_> = (0..self.actors.len()).collect();
        for _ in 0..120 {
            self.run(rng, 0.5)?;
            wrong.retain(|&index| {
                !is_as_ordered(&self.house, self.actors[index].entity, &self.actors[index].order)
            });
            if wrong.is_empty() {
                return Ok(());
            }
        }
        Err(format!("ends wrongly: {}", self.describe(&self.actors[wrong[0]])))
    }

    /// Stops all that still have something to do, after which planning must stop too.
    fn fall_silent(&mut self, rng: &mut Rng) -> Result<(), String> {
        // In a packed crowd, each that goes back to its place moves others, who go back in turn.
        for _ in 0..90 {
            for index in 0..self.actors.len() {
                let Actor { entity, order, .. } = &self.actors[index];
                let is_jammed =
                    self.house.game.status(*entity) == PathStatus::Blocked(BlockReason::Crowd);
                if is_jammed || *order == Order::Endless {
                    self.stop(index);
                }
            }
            let mut spent = 0;
            for _ in 0..40 {
                self.step(rng)?;
                spent += self.house.game.app.world().resource::<PathBudget>().spent();
            }
            if spent == 0 {
                return Ok(());
            }
        }
        Err("planning never stops".into())
    }
}

fn play(rng: &mut Rng, agents: usize, horde: usize) -> Result<(), String> {
    let (house, is_traced) = (House::new(rng), std::env::var("SEED").is_ok());
    let mut chaos = Chaos { house, actors: Vec::new(), targets: Vec::new(), is_traced };
    chaos.targets = (0..3).map(|_| chaos.spawn(rng, ())).collect();
    (0..rng.u32(..6)).for_each(|_| chaos.house.add_link(rng));
    let (shared, member) = (any_order(rng, &chaos.house, &chaos.targets), any_agent(rng));
    for index in 0..agents + horde {
        let settings = if index < agents {
            any_agent(rng)
        } else {
            PathAgent { radius: 0.3, ..member.clone() }
        };
        let entity = chaos.spawn(rng, settings);
        chaos.actors.push(Actor { entity, order: Order::None, heard_before: 0 });
        chaos.give(index, shared.clone());
    }
    chaos.house.game.run(0.1);
    chaos.house.game.app.insert_resource(PathBudget::new(pick(rng, &[2000, 20_000, 1_000_000])));
    for _ in 0..400 {
        (0..rng.u32(..3)).for_each(|_| chaos.meddle(rng));
        chaos.house.game.set_frame_rate(pick(rng, &[f32::INFINITY, 1000.0, 60.0, 60.0, 20.0, 4.0]));
        chaos.step(rng)?;
    }
    chaos.calm_down(rng)?;
    chaos.fall_silent(rng)
}

#[test]
fn one_agent_does_as_it_is_told() {
    hunt(60, |rng| play(rng, 1, 0));
}

#[test]
fn so_do_eight() {
    hunt(20, |rng| play(rng, 8, 0));
}

#[test]
fn so_do_eight_and_a_horde() {
    hunt(6, |rng| play(rng, 8, 60));
}

#[test]
fn a_wide_tile_locked_agent_does_not_go_up_and_down_the_stairs_for_a_goal_in_a_wall() {
    assert_eq!(play(&mut Rng::with_seed(311), 1, 0), Ok(()));
}

#[test]
fn an_agent_that_is_always_made_to_give_way_stops_going_back_to_its_place() {
    for seed in [13, 61] {
        assert_eq!(play(&mut Rng::with_seed(seed), 8, 60), Ok(()));
    }
}

#[test]
fn an_agent_that_arrives_while_it_waits_to_choose_again_stays_there() {
    for seed in [121, 137, 167] {
        assert_eq!(play(&mut Rng::with_seed(seed), 8, 60), Ok(()));
    }
}

#[test]
fn a_way_that_opens_during_a_detour_is_noticed_by_an_agent_that_had_none() {
    assert_eq!(play(&mut Rng::with_seed(102), 8, 60), Ok(()));
}

#[test]
fn a_tile_locked_agent_whose_first_tile_is_walled_up_finds_another() {
    assert_eq!(play(&mut Rng::with_seed(255), 8, 60), Ok(()));
}
