use std::ops::Range;

use bevy::math::{Vec2, Vec4};

use super::{Body, bins::Bins};

/// Of a body that was taken out: nothing is near it.
const NOWHERE: f32 = f32::INFINITY;
/// Positions are tested this many at a time.
const BATCH: usize = 8;
/// Those that pass are gathered for this many batches, so that one loop takes them all.
const BATCHES: usize = 8;
/// A stretch of bins holds more than this only where bodies are heaped on each other. Then each looks
/// at a share of them, so that a heap costs in proportion to its size.
const MOST_IN_STRETCH: usize = 160;

/// Bodies that are binned together, in flat arrays.
#[derive(Debug, Default)]
pub(super) struct Layer {
    added: Vec<Body>,
    bodies: Vec<Body>,
    /// Those of `bodies`, on their own so that a search for neighbours reads little.
    xs: Vec<f32>,
    ys: Vec<f32>,
    bins: Bins,
    widest: f32,
}

impl Layer {
    pub(super) fn make_room(&mut self, bodies: usize) {
        self.added.reserve(bodies.saturating_sub(self.added.len()));
        self.bodies.reserve(bodies.saturating_sub(self.bodies.len()));
        for coordinates in [&mut self.xs, &mut self.ys] {
            coordinates.reserve((bodies + BATCH).saturating_sub(coordinates.len()));
        }
        self.bins.make_room(bodies);
    }

    pub(super) fn clear(&mut self) {
        self.added.clear();
    }

    pub(super) fn add(&mut self, bodies: &mut Vec<Body>) {
        self.added.append(bodies);
    }

    /// Adds to the bodies that are binned already.
    pub(super) fn keep_and_add(
        &mut self,
        bodies: impl Iterator<Item = Body>,
        note: impl FnMut(usize, usize),
    ) {
        self.added.clear();
        self.added.extend(bodies);
        if self.added.is_empty() {
            return;
        }
        let kept = self.bodies.iter().zip(&self.xs).filter(|&(_, &at)| at != NOWHERE);
        self.added.extend(kept.map(|(&body, _)| body));
        self.bin(note);
    }

    pub(super) fn remove(&mut self, index: usize) {
        self.xs[index] = NOWHERE;
    }

    /// Makes the added bodies the ones that are found, and tells `note` where each agent's is.
    pub(super) fn bin(&mut self, mut note: impl FnMut(usize, usize)) {
        self.bodies.resize(self.added.len(), Body::default());
        self.xs.resize(self.added.len() + BATCH, NOWHERE);
        self.ys.resize(self.added.len() + BATCH, NOWHERE);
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
            [self.xs[to], self.ys[to]] = self.added[from].position.into();
            self.added[from].id.agent().inspect(|&agent| note(agent, to));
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
        let mut stretches = self.bins.near(point, range).map(|stretch| share_of(stretch, point));
        let mut stretch = stretches.next();
        while stretch.is_some() {
            let (mut firsts, mut hits) = ([0; BATCHES], 0_u64);
            for (batch, first) in firsts.iter_mut().enumerate() {
                let Some(rest) = &mut stretch else { break };
                *first = rest.start;
                hits |= u64::from(self.hits(rest, point, range)) << (batch * BATCH);
                rest.start += BATCH;
                if rest.start >= rest.end {
                    stretch = stretches.next();
                }
            }
            while hits != 0 {
                let hit = hits.trailing_zeros() as usize;
                hits &= hits - 1;
                visit(&self.bodies[firsts[hit / BATCH] + hit % BATCH]);
            }
        }
    }

    /// Which of the first batch of `stretch` are within `range` of `point`, as bits.
    #[inline(always)]
    fn hits(&self, stretch: &Range<usize>, point: Vec2, range: f32) -> u32 {
        let [xs, ys] = [&self.xs, &self.ys].map(|all| &all[stretch.start..stretch.start + BATCH]);
        let four = |first: usize| {
            let (x, y) = (
                Vec4::from_slice(&xs[first..]) - point.x,
                Vec4::from_slice(&ys[first..]) - point.y,
            );
            (x * x + y * y).cmplt(Vec4::splat(range * range)).bitmask() << first
        };
        (four(0) | four(4)) & ((1 << stretch.len().min(BATCH)) - 1)
    }
}

#[inline(always)]
fn share_of(stretch: Range<usize>, point: Vec2) -> Range<usize> {
    if stretch.len() <= MOST_IN_STRETCH {
        return stretch;
    }
    let spread = (point.x.to_bits() ^ point.y.to_bits()) as usize;
    let start = stretch.start + spread % (stretch.len() - MOST_IN_STRETCH);
    start..start + MOST_IN_STRETCH
}
