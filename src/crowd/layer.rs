use std::ops::Range;

use bevy::math::{Vec2, Vec3A, Vec4};

use super::{Body, BodyId, spatial_hash::SpatialHash};
use crate::util::{in_parallel, prefetch};

/// The coordinate of a removed body, which no query finds.
const NOWHERE: f32 = f32::INFINITY;
/// Positions are tested in groups of this size.
const GROUP: usize = 8;
/// Hits are collected for this many groups, so that one loop visits them all.
const GROUPS: usize = 8;
/// A span of bins holds more bodies than this only in a pile. Each query then tests only part of
/// the span, so that the cost of a pile is linear in its size.
const MOST_IN_SPAN: usize = 160;
/// Copying a body is so quick that a task does this many.
const COPIES_PER_TASK: usize = 4096;
const COPIES_AHEAD: usize = 32;

/// The positions of some bodies, as input for the spatial hash.
#[derive(Debug, Default)]
pub(super) struct Positions {
    list: Vec<(Vec2, BodyId)>,
    /// The maxima of `-x`, `x` and the radius, over all the bodies.
    extent: Option<Vec3A>,
}

impl Positions {
    pub(super) fn reserve(&mut self, bodies: usize) {
        self.list.reserve(bodies.saturating_sub(self.list.len()));
    }

    pub(super) fn clear(&mut self) {
        self.list.clear();
        self.extent = None;
    }

    #[inline]
    pub(super) fn add(&mut self, id: BodyId, position: Vec2, radius: f32) {
        let own = Vec3A::new(-position.x, position.x, radius);
        self.extent = Some(self.extent.map_or(own, |extent| extent.max(own)));
        self.list.push((position, id));
    }
}

#[derive(Clone, Copy)]
struct Query {
    point: Vec2,
    range: f32,
    /// The index of the querying body, which is skipped.
    own: usize,
}

/// The bodies that a query has found in up to `GROUPS` groups.
#[derive(Default)]
struct Hits {
    firsts: [u32; GROUPS],
    bits: u64,
}

impl Hits {
    #[inline(always)]
    fn add(&mut self, group: usize, first: usize, bits: u32) {
        self.firsts[group] = first as u32;
        self.bits |= u64::from(bits) << (group * GROUP);
    }
}

/// Bodies that share one spatial hash, in flat arrays.
#[derive(Debug, Default)]
pub(super) struct BodyLayer {
    order: Vec<BodyId>,
    bodies: Vec<Body>,
    /// The coordinates of `bodies`, stored apart so that a neighbour query reads little memory.
    xs: Vec<f32>,
    ys: Vec<f32>,
    spatial_hash: SpatialHash,
    widest: f32,
}

impl BodyLayer {
    pub(super) fn reserve(&mut self, bodies: usize) {
        self.order.reserve(bodies.saturating_sub(self.order.len()));
        self.bodies.reserve(bodies.saturating_sub(self.bodies.len()));
        for coordinates in [&mut self.xs, &mut self.ys] {
            coordinates.reserve((bodies + GROUP).saturating_sub(coordinates.len()));
        }
        self.spatial_hash.reserve(bodies);
    }

    pub(super) fn remove(&mut self, index: usize) {
        self.xs[index] = NOWHERE;
    }

    /// The bodies that have not been removed.
    pub(super) fn remaining(&self) -> impl Iterator<Item = &Body> {
        self.bodies.iter().zip(&self.xs).filter(|&(_, &x)| x != NOWHERE).map(|(body, _)| body)
    }

    /// Refills the layer with the bodies at `positions`, and calls `note` with each agent and its index.
    pub(super) fn bin<'a>(
        &mut self,
        positions: impl Iterator<Item = &'a Positions> + Clone,
        body_of: impl Fn(BodyId) -> &'a Body + Sync,
        mut note: impl FnMut(usize, usize),
    ) {
        let count = positions.clone().map(|positions| positions.list.len()).sum();
        self.order.resize(count, BodyId::default());
        self.bodies.resize(count, Body::default());
        self.xs.resize(count + GROUP, NOWHERE);
        self.ys.resize(count + GROUP, NOWHERE);
        let extent = positions.clone().filter_map(|positions| positions.extent).reduce(Vec3A::max);
        let Some([west, east, widest]) = extent.map(|extent| extent.to_array()) else { return };
        self.widest = widest;
        self.spatial_hash.sort(
            positions.map(|positions| &positions.list[..]),
            count,
            west + east,
            |id, index| {
                self.order[index] = id;
                id.agent().inspect(|&agent| note(agent, index));
            },
        );
        let [xs, ys] = [&mut self.xs, &mut self.ys].map(|all| all.chunks_mut(COPIES_PER_TASK));
        let tasks = self.order.chunks(COPIES_PER_TASK).zip(self.bodies.chunks_mut(COPIES_PER_TASK));
        in_parallel(tasks.zip(xs.zip(ys)), |((order, bodies), (xs, ys))| {
            let mut ahead = order.iter().skip(COPIES_AHEAD);
            for ((&id, body), (x, y)) in order.iter().zip(bodies).zip(xs.iter_mut().zip(ys)) {
                ahead.next().inspect(|&&id| prefetch(body_of(id)));
                *body = *body_of(id);
                [*x, *y] = body.position.into();
            }
        });
    }

    #[inline]
    pub(super) fn bodies(&self) -> &[Body] {
        &self.bodies
    }

    /// Calls `visit` with each body but `own` whose edge may be within `range` of `point`.
    #[inline(always)]
    pub(super) fn near<'a>(
        &'a self,
        point: Vec2,
        range: f32,
        own: Option<&Body>,
        mut visit: impl FnMut(&'a Body),
    ) {
        if self.bodies.is_empty() {
            return;
        }
        let own = own.and_then(|own| self.bodies.element_offset(own)).unwrap_or(usize::MAX);
        let query = Query { point, range: range + self.widest, own };
        let (mut hits, mut rest) = (Hits::default(), None);
        match self.spatial_hash.in_three_rows(point, query.range) {
            Some(rows) if rows.iter().fold(0, |most, row| row.len().max(most)) <= GROUP => {
                for (group, row) in rows.iter().enumerate() {
                    hits.add(group, row.start, self.hits(row, query));
                }
            }
            _ => rest = Some((0..0, self.spatial_hash.near(point, query.range))),
        }
        loop {
            while hits.bits != 0 {
                let hit = hits.bits.trailing_zeros() as usize;
                hits.bits &= hits.bits - 1;
                visit(&self.bodies[hits.firsts[hit / GROUP] as usize + hit % GROUP]);
            }
            let Some((span, spans)) = &mut rest else { return };
            if !self.test_more(span, spans, query, &mut hits) {
                rest = None;
            }
        }
    }

    /// Tests the next groups of `span`, then of `spans`. Returns whether more may be left.
    #[inline(never)]
    fn test_more(
        &self,
        span: &mut Range<usize>,
        spans: &mut impl Iterator<Item = Range<usize>>,
        query: Query,
        hits: &mut Hits,
    ) -> bool {
        for group in 0..GROUPS {
            if span.start >= span.end {
                let Some(next) = spans.next() else { return false };
                *span = share_of(next, query.point);
            }
            hits.add(group, span.start, self.hits(span, query));
            span.start += GROUP;
        }
        true
    }

    /// The bodies in the first group of `span` that the query finds, as bits.
    #[inline(always)]
    fn hits(&self, span: &Range<usize>, Query { point, range, own }: Query) -> u32 {
        let [xs, ys] = [&self.xs, &self.ys].map(|all| &all[span.start..span.start + GROUP]);
        let four = |first: usize| {
            let (x, y) = (
                Vec4::from_slice(&xs[first..]) - point.x,
                Vec4::from_slice(&ys[first..]) - point.y,
            );
            (x * x + y * y).cmplt(Vec4::splat(range * range)).bitmask() << first
        };
        let own = 1 << own.wrapping_sub(span.start).min(GROUP);
        (four(0) | four(4)) & ((1 << span.len().min(GROUP)) - 1) & !own
    }
}

#[inline(always)]
fn share_of(span: Range<usize>, point: Vec2) -> Range<usize> {
    if span.len() <= MOST_IN_SPAN {
        return span;
    }
    let spread = (point.x.to_bits() ^ point.y.to_bits()) as usize;
    let start = span.start + spread % (span.len() - MOST_IN_SPAN);
    start..start + MOST_IN_SPAN
}
