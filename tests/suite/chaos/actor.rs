//! One agent, and what must hold of it after every frame.

use bevy::ecs::entity_disabling::Disabled;

use super::{cells::Cells, house::House, orders::Order};
use crate::support::*;

pub struct Actor {
    pub entity: Entity,
    pub order: Order,
    pub stopping_distance: f32,
    /// The game has given or taken an order since the last frame.
    pub has_new_order: bool,
    /// Its latest event, under any order.
    last_heard: Option<Heard>,
    /// Which of this order's goals it arrived at last.
    arrived_at: Option<Option<usize>>,
    arrived_on: Vec2,
    has_failed: bool,
    /// Counts of its `PathArrived` and `PathBlocked` events.
    pub arrivals: u32,
    pub blocks: u32,
    /// For how many frames and seconds on end it has been `Arrived` away from its goal.
    pub away_for: (u32, f32),
}

/// How an agent stood before a frame.
pub struct Before {
    position: Vec2,
    status: PathStatus,
    footing: [bool; 2],
    longest_step: f32,
}

fn ensure(holds: bool, fault: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(fault) }
}

impl Actor {
    pub fn new(entity: Entity) -> Self {
        let (order, stopping_distance, has_new_order, last_heard, arrived_at, has_failed) =
            default();
        let (arrivals, blocks, away_for, arrived_on) = default();
        Self {
            entity,
            order,
            stopping_distance,
            has_new_order,
            last_heard,
            arrived_at,
            has_failed,
            arrivals,
            blocks,
            away_for,
            arrived_on,
        }
    }

    pub fn take(&mut self, order: Order, stopping_distance: f32) {
        let last_heard = self.last_heard;
        *self = Self {
            order,
            stopping_distance,
            last_heard,
            has_new_order: true,
            ..Self::new(self.entity)
        };
    }

    pub fn before_frame(&self, house: &House) -> Before {
        let (game, entity) = (&house.game, self.entity);
        let speed = game.get::<AgentVelocity>(entity).length() / TILE;
        let speed = game.get::<PathAgent>(entity).speed.max(speed.min(9.0));
        let is_crossing = game.has::<CrossingLink>(entity);
        Before {
            position: game.position(entity),
            status: game.status(entity),
            footing: if is_crossing { [false; 2] } else { house.footing(entity) },
            longest_step: if is_crossing { f32::MAX } else { 2.0 * speed * game.frame_time + 0.75 },
        }
    }

    pub fn check_motion(&self, house: &House, before: &Before) -> Result<(), &'static str> {
        let (game, at) = (&house.game, house.game.position(self.entity));
        ensure((at + game.get::<AgentVelocity>(self.entity).0).is_finite(), "NaN")?;
        ensure(at.distance(before.position) <= before.longest_step, "jumped")?;
        if at == before.position
            || [before.status, game.status(self.entity)].contains(&PathStatus::LeavingWall)
        {
            return Ok(());
        }
        let [centre, body] = house.footing(self.entity);
        let is_a_toss_up = || house.is_on_edge(at) || house.is_on_edge(before.position);
        ensure(centre >= before.footing[0] || is_a_toss_up(), "entered a wall")?;
        ensure(body >= before.footing[1], "was pushed into a wall")
    }

    /// Holds a frame's events to the table in `docs/orders.md`. `is_calm` if the game did nothing.
    pub fn check_events(
        &mut self,
        house: &House,
        before: &Before,
        is_calm: bool,
    ) -> Result<(), &'static str> {
        use PathStatus::{Arrived, Blocked, Failed, Moving, MovingToNearest};
        let (game, entity) = (&house.game, self.entity);
        let (all, status) = (game.heard(entity), game.status(entity));
        let (heard, is_new) = (all.first().copied(), std::mem::take(&mut self.has_new_order));
        ensure(all.len() < 2, "two events in a frame")?;
        if self.order == Order::None || game.has::<Disabled>(entity) {
            return ensure(heard.is_none(), "an event with no order in force");
        }
        if self.has_failed {
            return ensure(heard.is_none() && matches!(status, Failed(_)), "went on after failing");
        }
        // The others may set off for their next goal in the frame of an event.
        let has_one_end = matches!(self.order, Order::Places(_) | Order::Targets(_));
        let is_place = matches!(self.order, Order::Places(_));
        let chosen = game.get::<AgentRoute>(entity).chosen();
        match heard {
            Some(Heard::Arrived) => {
                self.arrived_on = game.position(entity);
                let is_again = self.arrived_at.replace(chosen) == Some(chosen);
                ensure(!(is_place && is_again), "arrived twice")?;
                ensure(status == Arrived || !has_one_end, "arrived, and does not show it")?;
            }
            Some(Heard::Blocked(reason)) => {
                let is_same_spell = before.status == Blocked(reason) && self.last_heard == heard;
                ensure(!(has_one_end && is_calm && is_same_spell), "blocked twice in a spell")?;
                ensure(status == Blocked(reason) || !has_one_end, "blocked, and does not show it")?;
            }
            Some(Heard::Failed(reason)) => {
                self.has_failed = true;
                ensure(status == Failed(reason), "failed, and does not show it")?;
                ensure(self.has_cause(reason, house), "failed with no cause")?;
            }
            None => {
                let must_fail =
                    self.order == Order::Invalid || self.order.has_lost_its_targets(house);
                ensure(!must_fail || status == PathStatus::CrossingLink, "did not fail")?;
                let was_walking = matches!(before.status, Moving | MovingToNearest) && !is_new;
                // A stop is announced once, though the agent may be moved off it and come back.
                let is_back = self.order.is_endless()
                    && self.arrived_at == Some(chosen)
                    && game.position(entity).distance(self.arrived_on) < 3.0;
                let is_unsaid = match status {
                    Arrived => self.arrived_at.is_none() || was_walking && !(is_place || is_back),
                    Blocked(_) => !matches!(self.last_heard, Some(Heard::Blocked(_))),
                    Failed(_) => true,
                    _ => false,
                };
                ensure(!is_unsaid, "a status with no event")?;
            }
        }
        self.last_heard = heard.or(self.last_heard);
        self.arrivals += u32::from(heard == Some(Heard::Arrived));
        self.blocks += u32::from(matches!(heard, Some(Heard::Blocked(_))));
        Ok(())
    }

    fn has_cause(&self, reason: FailReason, house: &House) -> bool {
        match reason {
            FailReason::TargetGone => self.order.has_lost_its_targets(house),
            FailReason::Unreachable => !self.can_arrive(house),
            _ => self.order == Order::Invalid,
        }
    }

    /// Whether the walls surely let it get to a goal.
    pub fn can_arrive(&self, house: &House) -> bool {
        let cells = Cells::new(house, house.game.get(self.entity));
        let start = cells.cell_at(house.floor_of(self.entity), house.game.position(self.entity));
        cells.can_reach(start, &self.order.goals(house))
    }

    pub fn describe(&self, house: &House) -> String {
        let (Self { entity, order, stopping_distance, .. }, game) = (self, &house.game);
        let (status, at) = (game.status(*entity), game.position(*entity));
        let (floor, heard) = (house.spot_of(*entity).0, game.heard(*entity));
        let (settings, is_hex) = (brief(game.get(*entity)), house.is_hex);
        format!(
            "{entity} {status:?} at {at:.2} on {floor}, {heard:?}, {settings}, hex {is_hex}, {order:?}, stops {stopping_distance} short"
        )
    }
}
