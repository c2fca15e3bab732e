//! One agent as plain data. [`state`] has its whole life, and the other files have the rules that it uses.

mod arrival;
mod clusters;
mod escalation;
mod events;
mod motion;
mod order;
mod params;
mod progress;
mod repath;
mod state;
mod status;
mod store;
mod summary;
mod transitions;

use bevy::math::{IVec2, Vec2};

pub(crate) use arrival::Outcome;
pub(crate) use clusters::{ClusterSlot, GoalClusters, SlotChange};
pub(crate) use escalation::{Hindrance, PlanRequest};
pub(crate) use events::AgentEvent;
use events::EventLatch;
pub(crate) use motion::{Motion, StepReport, WayAhead};
pub(crate) use order::{Goal, Order, WorldId};
pub(crate) use params::AgentParams;
use progress::ProgressMonitor;
pub(crate) use repath::{Continuation, PlanStamp, Repath, Revisions};
pub(crate) use state::{AgentState, Input, PlanResult, Visit, Yield};
pub use status::{BlockReason, FailReason, InvalidValue, PathStatus, WaitReason};
pub(crate) use store::{AHEAD, AgentId, AgentStore};
pub(crate) use summary::Summary;

use crate::{
    crowd::GoalKey,
    map::{ClassId, Lattice, Margin},
    path::Route,
};

/// Locomotion moves the `motion` along the `route`. Everything else changes only in [`Agent::apply`].
#[derive(Debug, Default)]
pub(crate) struct Agent {
    /// The bits of the entity.
    pub(crate) owner: u64,
    pub(crate) motion: Motion,
    pub(crate) route: Route,
    params: AgentParams,
    class: ClassId,
    lattice: Lattice,
    order: Order,
    /// Equal for agents that gather at the same goal.
    key: GoalKey,
    state: AgentState,
    visit: Visit,
    /// Whether the agent has been at the fixed goal of this order.
    has_arrived: bool,
    /// What the route was planned for. `None` if it has to be planned again.
    stamp: Option<PlanStamp>,
    continuation: Continuation,
    /// How far short of the goal the route ends, because the body is too wide to get nearer.
    shortfall: f32,
    /// Changes whenever the route is dropped, which cancels any plan in progress. A new goal alone does
    /// not, or a goal that is given in every frame would never let a long plan finish.
    generation: u32,
    monitor: ProgressMonitor,
    latch: EventLatch,
}

impl Agent {
    pub(crate) fn new(owner: u64) -> Self {
        Self { owner, ..Self::default() }
    }

    #[inline]
    pub(crate) fn params(&self) -> &AgentParams {
        &self.params
    }

    #[inline]
    pub(crate) fn class(&self) -> ClassId {
        self.class
    }

    #[inline]
    pub(crate) fn lattice(&self) -> Lattice {
        self.lattice
    }

    #[inline]
    pub(crate) fn order(&self) -> &Order {
        &self.order
    }

    #[inline]
    pub(crate) fn key(&self) -> GoalKey {
        self.key
    }

    #[inline]
    pub(crate) fn state(&self) -> &AgentState {
        &self.state
    }

    #[inline]
    pub(crate) fn visit(&self) -> Visit {
        self.visit
    }

    pub(crate) fn has_arrived(&self) -> bool {
        self.has_arrived
    }

    pub(crate) fn generation(&self) -> u32 {
        self.generation
    }

    #[inline]
    pub(crate) fn monitor(&self) -> &ProgressMonitor {
        &self.monitor
    }

    #[inline]
    pub(crate) fn is_tile_locked(&self) -> bool {
        self.params.neighbours.is_some()
    }

    /// The cell that the agent holds, or else the one that it stands on.
    #[inline]
    pub(crate) fn cell(&self) -> IVec2 {
        self.motion.reserved_cell.unwrap_or_else(|| self.lattice.cell_at(self.motion.position))
    }

    /// Where the agent's next route starts.
    #[inline]
    pub(crate) fn path_start(&self) -> Vec2 {
        if self.is_tile_locked() { self.lattice.centre(self.cell()) } else { self.motion.position }
    }

    /// How far the agent's routes keep from walls.
    #[inline]
    pub(crate) fn margin(&self) -> Margin {
        if self.is_tile_locked() { Margin::FULL } else { self.lattice.margin(self.params.radius) }
    }

    /// The radius of the room that the agent takes in a crowd.
    #[inline]
    pub(crate) fn packing_radius(&self) -> f32 {
        self.lattice.core() + self.margin().get()
    }

    /// How much of a route that ends at the goal is left when the agent stops.
    #[inline]
    fn stops_short_by(&self) -> f32 {
        (self.order.stopping_distance - self.shortfall).max(0.0)
    }

    /// The distance along the route to where the agent stops.
    #[inline]
    pub(crate) fn remaining_distance(&self) -> f32 {
        let ends_at_goal =
            self.is_following() && !self.route.is_partial && self.link_ahead().is_none();
        let short = if ends_at_goal { self.stops_short_by() } else { 0.0 };
        self.route.length_from(self.motion.position) - short
    }
}
