//! Routes and velocities, from the agents' own components.

use bevy::{color::palettes::css, prelude::*};

use super::{
    PathingGizmos,
    view::{Views, box_round},
};
use crate::plugin::{AgentRoute, AgentVelocity, PathAgent};

const ARROW_SECONDS: f32 = 0.5;

pub(super) fn draw_paths(
    mut gizmos: Gizmos<PathingGizmos>,
    agents: Query<(&GlobalTransform, &PathAgent, &AgentRoute)>,
    views: Views,
) {
    let seen = views.bounds();
    for (transform, agent, route) in agents.iter().filter(|(.., it)| !it.corners().is_empty()) {
        let points = [feet(transform, agent)].into_iter().chain(route.corners().iter().copied());
        let area = box_round(points.clone());
        if area.min.cmple(seen.max).all() && area.max.cmpge(seen.min).all() {
            gizmos.linestrip_2d(points, if route.is_partial() { css::HOT_PINK } else { css::GOLD });
        }
    }
}

pub(super) fn draw_velocities(
    mut gizmos: Gizmos<PathingGizmos>,
    agents: Query<(&GlobalTransform, &PathAgent, &AgentVelocity)>,
    views: Views,
) {
    let seen = views.bounds();
    for (transform, agent, velocity) in &agents {
        let (from, stride) = (feet(transform, agent), ARROW_SECONDS * velocity.0);
        let to = from + stride;
        if to != from && seen.contains(from) {
            gizmos.arrow_2d(from, to, css::WHITE).with_tip_length(0.25 * stride.length());
        }
    }
}

fn feet(transform: &GlobalTransform, agent: &PathAgent) -> Vec2 {
    transform.translation().xy() + agent.feet_offset
}
