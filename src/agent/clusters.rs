//! The agents that have settled at each goal.

use bevy::{math::Vec2, platform::collections::HashMap};

use super::Agent;
use crate::crowd::GoalKey;

/// The share of the ground that a settled crowd covers.
const PACKING: f32 = 0.6;
/// Areas are counted in whole units of this many square tiles, so that a sum returns to exactly zero.
const UNIT: f32 = 1.0 / 4096.0;

/// The sum of the squared radii of each goal's cluster.
#[derive(Debug, Default)]
pub(crate) struct GoalClusters(HashMap<GoalKey, u64>);

/// One settled agent's part in a cluster. An idle agent has one too, in no cluster.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ClusterSlot {
    goal: GoalKey,
    size: u32,
    /// An agent that only goes back keeps its slot, so that the cluster does not shrink meanwhile.
    is_settled: bool,
    pub(crate) position: Vec2,
}

/// A slot that has been left, and one that has been taken.
pub(crate) type SlotChange = [Option<ClusterSlot>; 2];

impl ClusterSlot {
    /// Brings an agent's `slot` into line with its state.
    #[inline]
    pub(crate) fn update(slot: &mut Option<Self>, agent: &Agent) -> Option<SlotChange> {
        let goal = (!agent.is_active()).then(|| (agent.key(), agent.is_settled()));
        (slot.map(|slot| (slot.goal, slot.is_settled)) != goal).then(|| {
            let size = (agent.packing_radius() * agent.packing_radius() / UNIT) as u32 + 1;
            let new = goal.map(|(goal, is_settled)| Self {
                goal,
                size,
                is_settled,
                position: agent.motion.position,
            });
            [std::mem::replace(slot, new), new]
        })
    }
}

impl GoalClusters {
    /// Reserves twice what is needed, or the marks that removals leave would make the table grow.
    pub(crate) fn reserve(&mut self, agents: usize) {
        self.0.reserve((2 * agents).saturating_sub(self.0.len()));
    }

    pub(crate) fn apply(&mut self, [left, taken]: SlotChange) {
        if let Some(slot) = taken.filter(|slot| slot.goal != GoalKey::NONE) {
            *self.0.entry(slot.goal).or_default() += u64::from(slot.size);
        }
        if let Some(slot) = left
            && let Some(size) = self.0.get_mut(&slot.goal)
        {
            *size -= u64::from(slot.size);
            if *size == 0 {
                self.0.remove(&slot.goal);
            }
        }
    }

    /// The radius of a disc that holds all agents that have settled at `goal`.
    pub(crate) fn radius(&self, goal: GoalKey) -> f32 {
        self.0.get(&goal).map_or(0.0, |&size| (size as f32 * UNIT / PACKING).sqrt())
    }
}
