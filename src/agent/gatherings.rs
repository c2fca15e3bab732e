use std::sync::Arc;

use bevy::platform::collections::HashMap;

use crate::crowd::{BATCH, GoalKey};

/// The share of the ground that a gathered crowd covers.
const PACKING: f32 = 0.6;

/// How much room the agents that rest at each goal need.
///
/// Comings and goings count from the next [`commit`](Self::commit), so that tasks can each have a view.
#[derive(Debug, Default)]
pub(super) struct Gatherings {
    all: Option<Arc<HashMap<GoalKey, Gathering>>>,
    /// Each seat that has been taken, with 1, or left, with -1.
    changes: Vec<(Seat, i8)>,
    /// The goals at which some queue, and which one that they queued behind has left.
    pub(super) vacated: Vec<GoalKey>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Gathering {
    size: i64,
    queueing: i32,
}

/// One agent's part in a gathering, to be given back when it leaves.
#[derive(Debug, Clone, Copy)]
pub(super) struct Seat {
    goal: GoalKey,
    /// Its radius squared, in whole units so that the sum returns to exactly zero.
    size: u32,
    is_queueing: bool,
}

impl Seat {
    /// Whether it is in the queue at one of `goals`, which are in order.
    pub(super) fn queues_at(self, goals: &[GoalKey]) -> bool {
        self.is_queueing && goals.binary_search(&self.goal).is_ok()
    }
}

const UNIT: f32 = 1.0 / 4096.0;

impl Gatherings {
    pub(super) fn reserve(&mut self, agents: usize) {
        // Twice as many, or the marks that removals leave would make the table grow.
        let all = Arc::make_mut(self.all.get_or_insert_default());
        all.reserve((2 * agents).saturating_sub(all.len()));
        self.vacated.reserve(agents);
        self.changes.reserve(agents);
    }

    pub(super) fn join(&mut self, goal: GoalKey, radius: f32, is_queueing: bool) -> Seat {
        let seat = Seat { goal, size: (radius * radius / UNIT) as u32 + 1, is_queueing };
        self.changes.push((seat, 1));
        seat
    }

    pub(super) fn leave(&mut self, seat: Seat) {
        self.changes.push((seat, -1));
    }

    /// Makes `view` show the same sizes, until it is taken back.
    pub(super) fn lend(&self, view: &mut Self) {
        view.all.clone_from(&self.all);
        view.changes.reserve(2 * BATCH);
    }

    pub(super) fn take_back(&mut self, view: &mut Self) {
        view.all = None;
        self.changes.append(&mut view.changes);
    }

    pub(super) fn commit(&mut self) {
        let all = Arc::make_mut(self.all.get_or_insert_default());
        for (Seat { goal, size, is_queueing }, sign) in self.changes.drain(..) {
            let gathering = all.entry(goal).or_default();
            gathering.size += i64::from(sign) * i64::from(size);
            gathering.queueing += i32::from(sign) * i32::from(is_queueing);
            if gathering.size == 0 {
                all.remove(&goal);
            }
            self.vacated.extend((sign < 0 && !is_queueing).then_some(goal));
        }
        // One may have begun to queue in the very step in which the other left.
        self.vacated.retain(|goal| all.get(goal).is_some_and(|gathering| gathering.queueing > 0));
    }

    /// The radius of a disc that holds all who rest at `goal`, or zero if `seat` is the only one.
    pub(super) fn radius(&self, goal: GoalKey, seat: Option<Seat>) -> f32 {
        let size = self.all.as_ref().and_then(|all| all.get(&goal)).map_or(0, |it| it.size);
        let is_alone = seat.is_some_and(|seat| i64::from(seat.size) == size);
        if is_alone { 0.0 } else { (size as f32 * UNIT / PACKING).sqrt() }
    }
}
