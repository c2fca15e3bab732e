//! Once the game leaves them alone, everyone who can arrive does.

use bevy::ecs::entity_disabling::Disabled;

use super::{
    actor::Actor,
    orders::{Order, SAFE_DISTANCE},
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
/// How far from its goal an agent may rest that has gathered with others, or has been crowded off.
const GATHERED_WITHIN: f32 = 10.0;
const JAMMED: PathStatus = PathStatus::Blocked(BlockReason::Crowd);

impl Chaos {
    pub fn calm_down(&mut self) -> Result<(), String> {
        self.enable_all();
        (0..2).for_each(|floor| self.house.mend(floor));
        self.house.game.set_frame_rate(FRAME_RATE as f32);
        self.house.game.app.insert_resource(PathBudget::default());
        for &Actor { entity, .. } in &self.actors {
            self.house.game.change(entity, |agent| agent.paused = false);
        }
        self.settle((0..self.actors.len()).collect())?;
        self.free_one_from_a_jam()?;
        self.fall_silent()
    }

    /// Returns the work that was spent.
    fn run_for_a_second(&mut self) -> Result<u64, String> {
        (0..FRAME_RATE).try_fold(0, |spent, _| {
            self.step()?;
            Ok(spent + self.house.game.app.world().resource::<PathBudget>().spent())
        })
    }

    /// Those that walk for ever keep disturbing the rest, so each need only be right at some time.
    fn settle(&mut self, unsettled: Vec<usize>) -> Result<(), String> {
        self.run_for_a_second()?;
        self.actors.iter_mut().for_each(|actor| actor.events = 0);
        let patience = (MOST_DELAY + self.actors.len() / 5 - 1) as f32;
        let mut unsettled: Vec<_> = unsettled.into_iter().map(|index| (index, patience)).collect();
        for _ in 1..LONGEST_TRIP {
            self.bring_back_strays();
            let position = |actor: &Actor| self.house.game.position(actor.entity);
            let before: Vec<_> = self.actors.iter().map(position).collect();
            self.run_for_a_second()?;
            unsettled.retain(|&(index, _)| !self.is_as_ordered(&self.actors[index]));
            for (index, patience) in &mut unsettled {
                let (game, entity) = (&self.house.game, self.actors[*index].entity);
                let covered = game.position(entity).distance(before[*index]);
                *patience -= (1.0 - covered / game.get::<PathAgent>(entity).speed).max(0.0);
            }
            unsettled.sort_by(|one, other| one.1.total_cmp(&other.1));
            if unsettled.first().is_none_or(|&(_, patience)| patience <= 0.0) {
                break;
            }
        }
        let Some(&(index, _)) = unsettled.first() else { return Ok(()) };
        let actor = self.actors[index].describe(&self.house);
        Err(format!("ends wrongly in frame {}: {actor}", self.frames))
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

    fn is_as_ordered(&self, actor @ &Actor { entity, ref order, .. }: &Actor) -> bool {
        let (house, radius) = (&self.house, self.house.game.get::<PathAgent>(entity).radius);
        let is_among = |range: f32| {
            self.everyone().into_iter().any(|other| {
                let is_body =
                    house.game.has::<PathAgent>(other) || house.game.has::<NavObstacle>(other);
                let is_there = other != entity && !house.game.has::<Disabled>(other);
                is_body && is_there && house.distance(entity, other) < range + radius
            })
        };
        let is_at_goal = || {
            let range =
                if is_among(GATHERED_WITHIN) { GATHERED_WITHIN } else { 2.0 + 2.0 * radius };
            order.goals(house).into_iter().any(|goal| {
                goal.0 == house.spot_of(entity).0
                    && house.centre(goal).distance(house.game.position(entity)) < range
            })
        };
        match (order, house.game.status(entity)) {
            (Order::None, status) => status == PathStatus::Idle,
            // The cause was checked when it failed.
            (_, PathStatus::Failed(_)) => true,
            (_, JAMMED) => is_among(3.0),
            (&Order::Flee(threat), PathStatus::Arrived) => {
                house.distance(entity, threat) > SAFE_DISTANCE - 1.0
            }
            (Order::Flee(_) | Order::Endless(_), PathStatus::Blocked(_)) => true,
            (Order::Endless(_), _) => actor.events > 0,
            (_, PathStatus::Arrived) => is_at_goal(),
            (_, PathStatus::Blocked(BlockReason::Unreachable)) => !actor.can_arrive(house),
            _ => false,
        }
    }

    /// One that says that others are in its way gets on once they are gone.
    fn free_one_from_a_jam(&mut self) -> Result<(), String> {
        let is_jammed = |actor: &Actor| self.house.game.status(actor.entity) == JAMMED;
        let Some(index) = self.actors.iter().position(is_jammed) else { return Ok(()) };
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

    /// Stops all that still have something to do, after which planning must stop too.
    fn fall_silent(&mut self) -> Result<(), String> {
        // In a packed crowd, each that goes back to its place moves others, who go back in turn.
        for _ in 0..TIME_TO_FALL_SILENT + self.actors.len() / 2 {
            for index in 0..self.actors.len() {
                let Actor { entity, order, .. } = &self.actors[index];
                if self.house.game.status(*entity) == JAMMED || matches!(order, Order::Endless(_)) {
                    self.stop(index);
                }
            }
            if self.run_for_a_second()? == 0 && self.run_for_a_second()? == 0 {
                return Ok(());
            }
        }
        Err(format!("planning has not stopped in frame {}", self.frames))
    }
}
