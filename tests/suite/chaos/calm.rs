//! Once the game leaves them alone, everyone who can arrive does.

use bevy::ecs::entity_disabling::Disabled;

use super::{
    actor::Actor,
    oracle::{Fault, JAMMED, Oracle},
    storm::Chaos,
};
use crate::support::*;

const FRAME_RATE: u32 = 20;
/// Seconds that an agent may lose on its way, beside walking at its full speed, and seconds within which
/// all is still after that. Each agent adds a little to both.
const MOST_DELAY: usize = 16;
const TIME_TO_FALL_SILENT: usize = 12;
/// Seconds after which one that still walks is going in circles. A way by links can be 100 tiles long.
const LONGEST_TRIP: usize = 60;
/// Planning has stopped when there is none for so many seconds.
const SILENCE: u32 = 2;

/// What happened in one second.
struct Second {
    has_planned: bool,
    /// For each agent, the share of the second that it lost against walking at its full speed.
    lost: Vec<f32>,
}

impl Chaos {
    /// Fails with all that was noted since the last calm.
    pub fn calm_down(&mut self) -> Result<(), String> {
        self.enable_all();
        (0..2).for_each(|floor| self.house.mend(floor));
        self.house.game.set_frame_rate(FRAME_RATE as f32);
        self.house.game.app.insert_resource(PathBudget::default());
        for &Actor { entity, .. } in &self.actors {
            self.house.game.change(entity, |agent| agent.paused = false);
        }
        self.settle(self.those(|_| true))?;
        // A patrol or a wander may have run into a deadlock since it was found to be right.
        self.settle(self.those(|actor| actor.order.is_endless() && self.is_jammed(actor)))?;
        // These never end, so they would plan and disturb the others for ever.
        self.those(|actor| actor.order.is_endless()).into_iter().for_each(|index| self.stop(index));
        self.come_to_rest()?;
        self.free_one_from_a_jam()?;
        self.verdict()
    }

    fn those(&self, is_wanted: impl Fn(&Actor) -> bool) -> Vec<usize> {
        (0..self.actors.len()).filter(|&index| is_wanted(&self.actors[index])).collect()
    }

    fn is_jammed(&self, actor: &Actor) -> bool {
        self.house.game.status(actor.entity) == JAMMED
    }

    fn fault_of(&self, index: usize) -> Option<Fault> {
        match Oracle::new(self, index, &self.bodies()) {
            Some(oracle) => oracle.check().err(),
            None => Some(Fault::new("gets nowhere", "it is on a link")),
        }
    }

    fn run_for_a_second(&mut self) -> Result<Second, String> {
        self.bring_back_strays();
        let position = |actor: &Actor| self.house.game.position(actor.entity);
        let before: Vec<_> = self.actors.iter().map(position).collect();
        let mut has_planned = false;
        for _ in 0..FRAME_RATE {
            self.step()?;
            has_planned |= self.house.game.app.world().resource::<PathBudget>().spent() > 0;
        }
        let lost = |(&Actor { entity, .. }, before): (&Actor, Vec2)| {
            let covered = self.house.game.position(entity).distance(before);
            (1.0 - covered / self.house.game.get::<PathAgent>(entity).speed).max(0.0)
        };
        Ok(Second { has_planned, lost: self.actors.iter().zip(before).map(lost).collect() })
    }

    /// While patrols and wanderers keep disturbing the rest, each of `unsettled` must be right once.
    fn settle(&mut self, unsettled: Vec<usize>) -> Result<(), String> {
        self.run_for_a_second()?;
        self.actors.iter_mut().for_each(|actor| (actor.arrivals, actor.blocks) = (0, 0));
        let patience = (MOST_DELAY + self.actors.len() / 5 - 1) as f32;
        let mut unsettled: Vec<_> = unsettled.into_iter().map(|index| (index, patience)).collect();
        for seconds in 2..=LONGEST_TRIP {
            if unsettled.is_empty() {
                break;
            }
            let Second { lost, .. } = self.run_for_a_second()?;
            unsettled.retain_mut(|(index, patience)| {
                let Some(fault) = self.fault_of(*index) else { return false };
                *patience -= lost[*index];
                let has_time = *patience > 0.0 && seconds < LONGEST_TRIP;
                if !has_time {
                    self.note(*index, fault);
                }
                has_time
            });
        }
        Ok(())
    }

    fn bring_back_strays(&mut self) {
        for &Actor { entity, .. } in &self.actors {
            // It walked where a floor was moved to, and would wait for that to come back.
            let is_on_the_brink = self.house.game.status(entity)
                == PathStatus::Waiting(WaitReason::NoMap)
                && self.house.is_on_edge(self.house.game.position(entity));
            if is_on_the_brink || !self.house.is_inside(self.house.spot_of(entity)) {
                self.house.put(entity, self.house.any_spot(&mut self.rng));
                self.is_calm = false;
            }
        }
    }

    /// In the end planning stops, and all are right at once. Jammed agents keep their orders.
    fn come_to_rest(&mut self) -> Result<(), String> {
        let everyone = 0..self.actors.len();
        // In a packed crowd, each that goes back to its place moves others, who go back in turn.
        let mut patience = (TIME_TO_FALL_SILENT + self.actors.len() / 2) as f32;
        let (mut silence, mut has_been_silent) = (0, false);
        for _ in 0..LONGEST_TRIP {
            let Second { has_planned, lost } = self.run_for_a_second()?;
            silence = if has_planned { 0 } else { silence + 1 };
            has_been_silent |= silence >= SILENCE;
            if silence >= SILENCE && everyone.clone().all(|index| self.fault_of(index).is_none()) {
                return Ok(());
            }
            // One that a patrol held up may have a long way still to go.
            patience -= lost.into_iter().fold(1.0, f32::min);
            if patience <= 0.0 {
                break;
            }
        }
        for index in everyone {
            self.fault_of(index).into_iter().for_each(|fault| self.note(index, fault));
        }
        if !has_been_silent || self.faults.is_empty() {
            let suspect = self.those(|actor| self.is_jammed(actor)).first().copied();
            self.note(suspect.unwrap_or(0), Fault::new("planning does not stop", ""));
        }
        Ok(())
    }

    /// One that says that others are in its way gets on once they are gone.
    fn free_one_from_a_jam(&mut self) -> Result<(), String> {
        let Some(&index) = self.those(|actor| self.is_jammed(actor)).first() else { return Ok(()) };
        let Actor { entity, ref order, .. } = self.actors[index];
        for other in self.everyone() {
            if order.targets().contains(&other) {
                self.house.game.entity(other).remove::<NavObstacle>();
            } else if other != entity {
                self.house.game.entity(other).insert(Disabled);
            }
        }
        self.settle(vec![index])?;
        self.enable_all();
        Ok(())
    }
}
