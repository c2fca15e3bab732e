use bevy::platform::collections::HashMap;

use crate::crowd::GoalKey;

/// The share of the ground that a gathered crowd covers.
const PACKING: f32 = 0.6;

/// How much room the agents that rest at each goal need.
#[derive(Debug, Default)]
pub(super) struct Gatherings(HashMap<GoalKey, u64>);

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
        self.0.reserve((2 * agents).saturating_sub(self.0.len()));
    }

    pub(super) fn join(&mut self, goal: GoalKey, radius: f32) -> Seat {
        let seat = Seat { goal, size: (radius * radius / UNIT) as u32 + 1 };
        *self.0.entry(goal).or_default() += u64::from(seat.size);
        seat
    }

    pub(super) fn leave(&mut self, seat: Seat) {
        if let Some(size) = self.0.get_mut(&seat.goal) {
            *size -= u64::from(seat.size);
            if *size == 0 {
                self.0.remove(&seat.goal);
            }
        }
    }

    /// The radius of a disc that holds all who rest at `goal`, or zero if `seat` is the only one.
    pub(super) fn radius(&self, goal: GoalKey, seat: Option<Seat>) -> f32 {
        let size = self.0.get(&goal).copied().unwrap_or(0);
        let is_alone = seat.is_some_and(|seat| u64::from(seat.size) == size);
        if is_alone { 0.0 } else { (size as f32 * UNIT / PACKING).sqrt() }
    }
}
