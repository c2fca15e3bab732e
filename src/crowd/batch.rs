use bevy::math::Vec2;

use super::{BATCH, Body, BodyId, DesiredMotion, layer::Positions};

/// Larger bodies get a spatial hash of their own, so that queries for the usual bodies stay short.
const USUAL_RADIUS: f32 = 0.5;

/// The crowd's input for one batch of agents. An entry stays until it is overwritten.
#[derive(Debug, Default)]
pub(crate) struct BodyBatch {
    pub(super) bodies: Vec<Body>,
    pub(super) desired_motions: Vec<DesiredMotion>,
    /// The bodies that take part in this step: those of usual size, then the large ones.
    pub(super) present: [Positions; 2],
    /// The highest speed that any present body has, or may take.
    pub(super) fastest: f32,
}

/// What the spatial hash needs to know of a body, besides its position.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Presence {
    pub(crate) radius: f32,
    pub(crate) top_speed: f32,
}

impl Presence {
    /// For a body that the crowd does not move.
    #[inline]
    pub(crate) fn of_obstacle(body: &Body) -> Self {
        Self { radius: body.radius, top_speed: body.velocity.length() }
    }
}

impl BodyBatch {
    pub(crate) fn reserve(&mut self, agents: usize) {
        self.bodies.resize(agents, Body::default());
        self.desired_motions.resize(agents, DesiredMotion::default());
        self.present[0].reserve(agents);
    }

    #[inline]
    pub(crate) fn body(&mut self, agent: usize) -> &mut Body {
        &mut self.bodies[agent % BATCH]
    }

    #[inline]
    pub(crate) fn desired(&mut self, agent: usize) -> &mut DesiredMotion {
        &mut self.desired_motions[agent % BATCH]
    }

    /// No body is present until it is marked again.
    pub(crate) fn begin_step(&mut self) {
        self.present.iter_mut().for_each(Positions::clear);
        self.fastest = 0.0;
    }

    #[inline]
    pub(crate) fn mark_present(&mut self, id: BodyId, position: Vec2, presence: Presence) {
        if presence.top_speed > self.fastest {
            self.fastest = presence.top_speed;
        }
        self.present[usize::from(presence.radius > USUAL_RADIUS)].add(
            id,
            position,
            presence.radius,
        );
    }
}
