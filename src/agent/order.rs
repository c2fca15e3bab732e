use bevy::math::Vec2;

use crate::{crowd::GoalKey, map::Shape, path::Method};

/// Agents whose stopping distances differ by this many tiles gather apart.
const RING_WIDTH: f32 = 1.5;

slotmap::new_key_type! {
    /// Names one map and the agents on it.
    pub(crate) struct WorldId;
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Goal {
    /// Where an agent with no order stands, and goes back to.
    #[default]
    Home,
    Place,
    /// An entity, by its index.
    Target(u32),
    /// Anywhere at least `safe_distance` from `threat`. The order's point only gives the direction.
    Refuge {
        threat: Vec2,
        safe_distance: f32,
    },
}

impl Goal {
    pub(crate) fn key(self, point: Vec2, shape: Shape) -> GoalKey {
        match self {
            Self::Home => GoalKey::NONE,
            Self::Place | Self::Refuge { .. } => GoalKey::of_tile(shape.tile_at(point)),
            Self::Target(number) => GoalKey::of_target(number),
        }
    }

    /// Whether this is a refuge, and `point` is in it by at least `margin`.
    #[inline]
    pub(super) fn is_safe_at(self, point: Vec2, margin: f32) -> bool {
        let Self::Refuge { threat, safe_distance } = self else { return false };
        point.distance(threat) >= safe_distance + margin
    }

    /// Whether the two differ at most by where a threat is.
    pub(super) fn is_like(self, other: Self) -> bool {
        self == other || matches!((self, other), (Self::Refuge { .. }, Self::Refuge { .. }))
    }
}

/// One goal, and how to get there. A behavior gives its agent one after another.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Order {
    pub(crate) goal: Goal,
    /// Where the goal is now.
    pub(crate) point: Vec2,
    /// How far short of the point the agent stops, along the way.
    pub(crate) stopping_distance: f32,
    pub(crate) fails_if_unreachable: bool,
    /// The higher is planned first.
    pub(crate) priority: i8,
    /// The other world that the goal is in, and where. `point` is then the place over or under it.
    pub(crate) elsewhere: Option<(WorldId, Vec2)>,
    pub(crate) method: Method,
}

impl Order {
    #[inline]
    pub(crate) fn is_home(&self) -> bool {
        matches!(self.goal, Goal::Home)
    }

    #[inline]
    pub(crate) fn is_chase(&self) -> bool {
        matches!(self.goal, Goal::Target(_))
    }

    #[inline]
    pub(crate) fn is_flight(&self) -> bool {
        matches!(self.goal, Goal::Refuge { .. })
    }

    /// Archers and swordsmen with one goal stop in different places, and so form different clusters. So do
    /// agents that can reach the goal and agents that can't.
    pub(super) fn key(&self, shape: Shape, is_out_of_reach: bool) -> GoalKey {
        let ring = (self.stopping_distance / RING_WIDTH) as u32;
        self.goal.key(self.point, shape).in_ring(if is_out_of_reach { !ring } else { ring })
    }

    /// The world that the goal is in, for an agent in `own`, and where.
    pub(crate) fn destination(&self, own: WorldId) -> (WorldId, Vec2) {
        self.elsewhere.unwrap_or((own, self.point))
    }

    /// Whether a search that was begun for one of the orders can serve the other.
    pub(super) fn is_searched_like(&self, other: &Self) -> bool {
        let terms = |order: &Self| {
            (order.elsewhere.map(|(world, _)| world), order.fails_if_unreachable, order.method)
        };
        terms(self) == terms(other)
    }

    /// Whether the agent may follow a flow field that a horde shares.
    pub(crate) fn may_share(&self) -> bool {
        !self.is_home() && self.priority <= 0 && self.method == Method::default()
    }
}
