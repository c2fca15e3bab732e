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
    sizes: Option<Arc<HashMap<GoalKey, i64>>>,
    changes: Vec<(GoalKey, i64)>,
}

/// One agent's part in a gathering, to be given back when it leaves.
#[derive(Debug, Clone, Copy)]
pub(super) struct Seat {
    goal: GoalKey,
    /// Its radius squared, in whole units so that the sum returns to exactly zero.
    size: u32,
}

const UNIT: f32 = 1.0 / 4096.0;

impl Gatherings {
    pub(super) fn make_room(&mut self, agents: usize) {
        // Twice as many, or the marks that removals leave would make the table grow.
        let sizes = Arc::make_mut(self.sizes.get_or_insert_default());
        sizes.reserve((2 * agents).saturating_sub(sizes.len()));
        self.changes.reserve(agents);
    }

    pub(super) fn join(&mut self, goal: GoalKey, radius: f32) -> Seat {
        let seat = Seat { goal, size: (radius * radius / UNIT) as u32 + 1 };
        self.changes.push((goal, seat.size.into()));
        seat
    }

    pub(super) fn leave(&mut self, seat: Seat) {
        self.changes.push((seat.goal, -i64::from(seat.size)));
    }

    /// Makes `view` show the same sizes, until it is taken back.
    pub(super) fn lend(&self, view: &mut Self) {
        view.sizes.clone_from(&self.sizes);
        view.changes.reserve(2 * BATCH);
    }

    pub(super) fn take_back(&mut self, view: &mut Self) {
        view.sizes = None;
        self.changes.append(&mut view.changes);
    }

    pub(super) fn commit(&mut self) {
        let sizes = Arc::make_mut(self.sizes.get_or_insert_default());
        for (goal, change) in self.changes.drain(..) {
            let size = sizes.entry(goal).or_default();
            *size += change;
            if *size == 0 {
                sizes.remove(&goal);
            }
        }
    }

    /// The radius of a disc that holds all who rest at `goal`, or zero if `seat` is the only one.
    pub(super) fn radius(&self, goal: GoalKey, seat: Option<Seat>) -> f32 {
        let size = self.sizes.as_ref().and_then(|sizes| sizes.get(&goal)).copied().unwrap_or(0);
        let is_alone = seat.is_some_and(|seat| i64::from(seat.size) == size);
        if is_alone { 0.0 } else { (size as f32 * UNIT / PACKING).sqrt() }
    }
}
