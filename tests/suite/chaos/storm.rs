//! The game while it is hostile.

use bevy::ecs::entity_disabling::Disabled;

use super::{
    actor::Actor,
    body::Body,
    house::House,
    oracle::{Fault, Oracle},
    orders::{Order, any_agent, any_order},
};
use crate::support::*;

/// The most that one step of planning may take beyond the budget: indexing a sector of many costs.
const OVERDRAFT: u64 = 200_000;
/// A status may lag behind what happens by so many frames, or by so many seconds.
const STATUS_LAG: (u32, f32) = (2, 0.5);

/// Who plays.
#[derive(Clone, Copy)]
pub struct Cast {
    /// Those that are each unlike the rest, and are meddled with most.
    pub leads: usize,
    /// Those that are all alike, and get their orders together.
    pub horde: usize,
    /// The share that is tile-locked.
    pub locked: f32,
}

pub struct Chaos {
    pub house: House,
    pub actors: Vec<Actor>,
    pub targets: Vec<Entity>,
    pub rng: Rng,
    pub frames: u32,
    /// What has gone wrong since the last verdict.
    pub faults: Vec<Fault>,
    cast: Cast,
    pub is_calm: bool,
    is_traced: bool,
}

impl Chaos {
    pub fn new(game: Game, mut rng: Rng, cast: Cast) -> Self {
        let (house, is_traced) = (House::new(game, &mut rng), std::env::var("SEED").is_ok());
        let (actors, targets, frames, faults, is_calm) = default();
        let mut chaos =
            Self { house, actors, targets, rng, frames, faults, cast, is_calm, is_traced };
        chaos.targets = (0..3).map(|_| chaos.spawn_target()).collect();
        (0..chaos.rng.u32(..6)).for_each(|_| chaos.house.add_link(&mut chaos.rng));
        let member = PathAgent { radius: 0.3, ..any_agent(&mut chaos.rng, cast.locked) };
        for index in 0..cast.leads + cast.horde {
            let lead = any_agent(&mut chaos.rng, cast.locked);
            let entity = chaos.spawn(if index < cast.leads { lead } else { member.clone() });
            chaos.actors.push(Actor::new(entity));
        }
        chaos.give_any_order(0..chaos.actors.len());
        chaos
    }

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        let entity = self.house.game.spawn(Vec2::ZERO, bundle);
        self.house.put(entity, self.house.any_spot(&mut self.rng));
        entity
    }

    fn spawn_target(&mut self) -> Entity {
        if self.rng.u32(..3) == 0 { self.spawn(NavObstacle::default()) } else { self.spawn(()) }
    }

    fn give_any_order(&mut self, to: std::ops::Range<usize>) {
        let (order, stopping_distance, request) =
            any_order(&mut self.rng, &self.house, &self.targets);
        for actor in &mut self.actors[to] {
            // The same request in the next frame would be the same order.
            let mut entity = self.house.game.entity(actor.entity);
            if !actor.has_new_order && entity.get() != Some(&request) {
                entity.insert(request.clone());
                actor.take(order.clone(), stopping_distance);
            }
        }
    }

    pub fn stop(&mut self, index: usize) {
        self.house.game.entity(self.actors[index].entity).remove::<PathRequest>();
        self.actors[index].take(Order::None, 0.0);
    }

    pub fn everyone(&self) -> Vec<Entity> {
        self.actors.iter().map(|actor| actor.entity).chain(self.targets.clone()).collect()
    }

    pub fn bodies(&self) -> Vec<Body<'_>> {
        self.everyone().into_iter().filter_map(|entity| Body::of(&self.house, entity)).collect()
    }

    pub fn enable_all(&mut self) {
        self.is_calm = false;
        for entity in self.everyone() {
            self.house.game.entity(entity).remove::<Disabled>();
        }
    }

    /// Does one thing that a game may do. Agents on links suffer most.
    fn meddle(&mut self) {
        let Self { house, actors, targets, rng, cast, .. } = self;
        let crossing = actors.iter().position(|it| house.game.has::<CrossingLink>(it.entity));
        let index = crossing.filter(|_| rng.bool()).unwrap_or(rng.usize(..cast.leads));
        let (agent, target) = (actors[index].entity, rng.usize(..targets.len()));
        let (spot, action) = (house.any_spot(rng), rng.u32(..60));
        if self.is_traced {
            println!("action {action} on {agent} or {} at {spot:?}", targets[target]);
        }
        self.is_calm = false;
        match action {
            0..6 => self.give_any_order(index..index + 1),
            6 => self.stop(index),
            7 => _ = house.game.entity(agent).insert(any_agent(rng, cast.locked)),
            8 => house.game.change(agent, |agent| agent.paused = rng.u32(..3) == 0),
            9 => house.put(agent, spot),
            10..12 => house.put(targets[target], spot),
            12 => _ = house.game.entity(pick(rng, &[agent, targets[target]])).insert(Disabled),
            13..16 => self.enable_all(),
            16..19 => house.meddle_with_tile(rng, spot),
            19 => {
                let ((floor, tile), step) =
                    (house.spot_of(agent), [(); 2].map(|()| rng.i32(-1..=1)));
                house.meddle_with_tile(rng, (floor, tile + IVec2::from(step)));
            }
            20..23 => house.meddle_with_links(rng),
            23 if rng.u32(..4) == 0 => {
                house.game.entity(agent).despawn();
                let settings = any_agent(rng, cast.locked);
                self.actors[index] = Actor::new(self.spawn(settings));
            }
            24 if rng.u32(..4) == 0 => {
                house.game.entity(targets[target]).despawn();
                self.targets[target] = self.spawn_target();
            }
            25 if rng.bool() => house.meddle_with_maps(rng),
            26 if rng.u32(..6) == 0 => self.give_any_order(self.cast.leads..self.actors.len()),
            27..37 => house.mend(spot.0),
            _ => {}
        }
    }

    /// Wears the house down as a long game would: nearly half walls, in pockets that links join.
    pub fn age(&mut self) {
        let Self { house, rng, .. } = self;
        for _ in 0..rng.u32(..3000) {
            let spot = house.any_spot(rng);
            house.meddle_with_tile(rng, spot);
        }
        (0..rng.u32(..60)).for_each(|_| house.meddle_with_links(rng));
    }

    pub fn rage(&mut self, frames: u32) -> Result<(), String> {
        let budget = PathBudget::new(pick(&mut self.rng, &[2000, 20_000, 200_000, 1_000_000]));
        self.house.game.app.insert_resource(budget);
        (0..frames).try_for_each(|_| {
            (0..self.rng.u32(..3)).for_each(|_| self.meddle());
            let any = 0.25 * self.rng.f32();
            let seconds = pick(&mut self.rng, &[0.0, 0.001, 0.016, 0.016, 0.05, any, 0.25]);
            self.house.game.set_frame_rate(seconds.recip());
            self.step()
        })
    }

    /// Plays a frame, and checks what must hold after each. A false `Arrived` is only noted, since the
    /// game can go on from it.
    pub fn step(&mut self) -> Result<(), String> {
        let Self { house, actors, rng, .. } = self;
        for actor in actors.iter() {
            if house.game.has::<CrossingLink>(actor.entity) && rng.u32(..8) == 0 {
                house.game.entity(actor.entity).remove::<CrossingLink>();
            }
        }
        let before: Vec<_> = actors.iter().map(|actor| actor.before_frame(house)).collect();
        house.game.forget_events();
        house.game.step();
        self.frames += 1;

        let budget = house.game.app.world().resource::<PathBudget>();
        if budget.spent() > u64::from(budget.work_per_frame) + OVERDRAFT {
            return Err(format!("overspent: {budget:?}"));
        }
        if let Some(line) = logs::take().into_iter().find(|line| !line.contains("needs a goal")) {
            return Err(line);
        }
        let is_calm = std::mem::replace(&mut self.is_calm, true);
        let mut broken = None;
        for (index, (actor, before)) in actors.iter_mut().zip(before).enumerate() {
            if self.is_traced {
                println!("{}", actor.describe(house));
            }
            let events = actor.check_events(house, &before, is_calm);
            broken =
                broken.or(actor.check_motion(house, &before).and(events).err().zip(Some(index)));
        }
        if let Some((kind, index)) = broken {
            self.note(index, Fault::new(kind, ""));
            return self.verdict();
        }
        self.note_false_arrivals();
        Ok(())
    }

    fn note_false_arrivals(&mut self) {
        let bodies = self.bodies();
        let is_away = |(index, actor): (usize, &Actor)| {
            self.house.game.status(actor.entity) == PathStatus::Arrived
                && !actor.order.is_endless()
                && Oracle::new(self, index, &bodies).is_some_and(|it| !it.is_near_a_goal())
        };
        let are_away: Vec<_> = self.actors.iter().enumerate().map(is_away).collect();
        for (index, is_away) in are_away.into_iter().enumerate() {
            let (frames, seconds) = self.actors[index].away_for;
            let (frames, seconds) = if is_away {
                (frames + 1, seconds + self.house.game.frame_time)
            } else {
                default()
            };
            self.actors[index].away_for = (frames, seconds);
            if frames > STATUS_LAG.0 && seconds > STATUS_LAG.1 {
                self.note(index, Fault::new("stays arrived while away", ""));
            }
        }
    }
}
