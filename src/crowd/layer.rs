use bevy::math::Vec2;

use super::{Body, bins::Bins};

/// Of a body that was taken out: nothing is near it.
const NOWHERE: Vec2 = Vec2::INFINITY;
/// A stretch of bins holds more than this only where bodies are heaped on each other. Then each looks
/// at a share of them, so that a heap costs in proportion to its size.
const MOST_IN_STRETCH: usize = 160;

/// Bodies that are binned together, in flat arrays.
#[derive(Debug, Default)]
pub(super) struct Layer {
    added: Vec<Body>,
    bodies: Vec<Body>,
    /// Those of `bodies`, on their own so that a search for neighbours reads little.
    positions: Vec<Vec2>,
    bins: Bins,
    widest: f32,
}

impl Layer {
    pub(super) fn make_room(&mut self, bodies: usize) {
        self.added.reserve(bodies.saturating_sub(self.added.len()));
        self.bodies.reserve(bodies.saturating_sub(self.bodies.len()));
        self.positions.reserve(bodies.saturating_sub(self.positions.len()));
        self.bins.make_room(bodies);
    }

    pub(super) fn clear(&mut self) {
        self.added.clear();
    }

    #[inline]
    pub(super) fn add(&mut self, body: Body) {
        self.added.push(body);
    }

    /// Adds to the bodies that are binned already. Returns whether there were any to add.
    pub(super) fn keep_and_add(&mut self, bodies: impl Iterator<Item = Body>) -> bool {
        self.added.clear();
        self.added.extend(bodies);
        if self.added.is_empty() {
            return false;
        }
        let kept = self.bodies.iter().zip(&self.positions).filter(|&(_, &at)| at != NOWHERE);
        self.added.extend(kept.map(|(&body, _)| body));
        self.bin();
        true
    }

    pub(super) fn remove(&mut self, index: usize) {
        self.positions[index] = NOWHERE;
    }

    /// Makes the added bodies the ones that are found.
    pub(super) fn bin(&mut self) {
        self.bodies.resize(self.added.len(), Body::default());
        self.positions.resize(self.added.len(), NOWHERE);
        if self.added.is_empty() {
            return;
        }
        let (mut west, mut east) = (f32::INFINITY, f32::NEG_INFINITY);
        self.widest = 0.0;
        for body in &self.added {
            (west, east) = (west.min(body.position.x), east.max(body.position.x));
            self.widest = self.widest.max(body.radius);
        }
        self.bins.sort(self.added.iter().map(|body| body.position), east - west, |from, to| {
            self.bodies[to] = self.added[from];
            self.positions[to] = self.added[from].position;
        });
    }

    #[inline]
    pub(super) fn bodies(&self) -> &[Body] {
        &self.bodies
    }

    /// Calls `visit` with each body whose edge may be within `range` of `point`.
    #[inline(always)]
    pub(super) fn near<'a>(&'a self, point: Vec2, range: f32, mut visit: impl FnMut(&'a Body)) {
        if self.bodies.is_empty() {
            return;
        }
        let range = range + self.widest;
        self.bins.near(
            point,
            range,
            #[inline(always)]
            |mut stretch| {
                if stretch.len() > MOST_IN_STRETCH {
                    let spread = (point.x.to_bits() ^ point.y.to_bits()) as usize;
                    stretch.start += spread % (stretch.len() - MOST_IN_STRETCH);
                    stretch.end = stretch.start + MOST_IN_STRETCH;
                }
                for (at, body) in self.positions[stretch.clone()].iter().zip(&self.bodies[stretch])
                {
                    if at.distance_squared(point) < range * range {
                        visit(body);
                    }
                }
            },
        );
    }
}
