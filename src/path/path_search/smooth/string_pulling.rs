//! String pulling: the shortest path through rows that follow one another in one direction.
//!
//! The corner that reaches farthest over a straight line is a bend of the shortest path between that line's
//! ends. So a line is split at that corner until no corner reaches over it. Each test is a SIMD scan.

use std::task::{Poll, ready};

use bevy::math::{Vec2, Vec4};

use crate::{path::path_search::buffer::Buffer, search::Budget};

const LINE_WORK: usize = 20;
pub(super) const LANES: usize = 4;
const INDICES: Vec4 = Vec4::new(0.0, 1.0, 2.0, 3.0);

/// A point of the path. Its y counts rows from the first row.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Bend {
    pub(super) point: Vec2,
    /// At `2n` the body first touches row `n`, and at `2n + 1` it leaves the row before that.
    pub(super) threshold: usize,
}

/// The least and greatest x of each row's tiles. Both slices have one SIMD vector of padding.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    pub(super) wests: &'a [f32],
    pub(super) easts: &'a [f32],
    /// How far the body's centre may stray from a tile's.
    pub(super) room: f32,
}

#[derive(Debug, Clone, Default)]
pub(super) struct StringPuller {
    from: Bend,
    /// The known bends beyond `from`, nearest last.
    ahead: Buffer<Bend>,
}

impl StringPuller {
    pub(super) fn clear(&mut self) {
        self.ahead.clear();
    }

    #[inline]
    pub(super) fn is_idle(&self) -> bool {
        self.ahead.is_empty()
    }

    #[inline]
    pub(super) fn begin(&mut self, from: Bend, to: Bend) {
        self.from = from;
        self.ahead.push(to);
    }

    /// Calls `visit` with each bend between the two ends.
    #[inline]
    pub(super) fn pull(
        &mut self,
        rows: Rows,
        budget: &mut Budget,
        mut visit: impl FnMut(Vec2),
    ) -> Poll<()> {
        while let Some(&to) = self.ahead.last() {
            ready!(budget.poll());
            if to.threshold > self.from.threshold + 1 {
                budget.spend(LINE_WORK + (to.threshold - self.from.threshold) / 8);
                if let Some(corner) = rows.corner_over(self.from, to) {
                    self.ahead.push(corner);
                    continue;
                }
            }
            self.ahead.pop();
            self.from = to;
            if !self.ahead.is_empty() {
                visit(to.point);
            }
        }
        Poll::Ready(())
    }
}

impl Rows<'_> {
    /// The corner that reaches farthest over a line, if any does.
    #[inline(always)]
    fn corner_over(self, from: Bend, to: Bend) -> Option<Bend> {
        let span = to.point - from.point;
        // A line is nearest to the side behind it as it enters a row, and nearest to the side ahead
        // as it leaves. Behind and ahead follow the line's direction in x.
        let (behind, ahead, heading) = if span.x < 0.0 {
            (self.easts, self.wests, -1.0)
        } else {
            (self.wests, self.easts, 1.0)
        };
        let (slope, lift) = (span.x / span.y, 1.0 - self.room);
        let entering = RowCorners {
            xs: behind,
            rows: from.threshold / 2 + 1..to.threshold.div_ceil(2),
            corner: Vec2::new(-heading * self.room, -lift),
            inward: heading,
        };
        let leaving = RowCorners {
            xs: ahead,
            rows: (from.threshold - 1) / 2..to.threshold / 2 - 1,
            corner: Vec2::new(heading * self.room, lift),
            inward: -heading,
        };
        let reaches = [entering.farthest(from.point, slope), leaving.farthest(from.point, slope)];
        let reach = reaches[0].0.max(reaches[1].0).max_element();
        (reach > 0.0).then(|| {
            let is_leaving = reaches[1].0.cmpeq(Vec4::splat(reach)).any();
            let (side, (reaches, indices)) =
                if is_leaving { (leaving, reaches[1]) } else { (entering, reaches[0]) };
            let lane =
                reaches.cmpeq(Vec4::splat(reach)).bitmask().trailing_zeros() as usize % LANES;
            let row = side.rows.start + indices[lane] as i32 as usize;
            Bend {
                point: Vec2::new(side.xs[row], row as i32 as f32) + side.corner,
                threshold: 2 * row + 3 * usize::from(is_leaving),
            }
        })
    }
}

/// One corner of each of some rows.
struct RowCorners<'a> {
    xs: &'a [f32],
    rows: std::ops::Range<usize>,
    /// The corner's offset from the centre of a row's last tile.
    corner: Vec2,
    inward: f32,
}

impl RowCorners<'_> {
    /// For each SIMD lane: the farthest that a corner reaches over the line, and that corner's row.
    #[inline(always)]
    fn farthest(&self, start: Vec2, slope: f32) -> (Vec4, Vec4) {
        let count = self.rows.end - self.rows.start;
        let origin = start - self.corner - Vec2::new(0.0, self.rows.start as i32 as f32);
        let reaches = |xs: &[f32; LANES], indices: Vec4| {
            (Vec4::from(*xs) - origin.x - (indices - origin.y) * slope) * self.inward
        };
        let vectors = &self.xs[self.rows.start..].as_chunks().0[..count / LANES + 1];
        let (mut best, mut best_index, mut indices) = (Vec4::ZERO, Vec4::ZERO, INDICES);
        let mut keep = |reaches: Vec4, indices| {
            best_index = best_index.max(Vec4::select(reaches.cmpgt(best), indices, Vec4::ZERO));
            best = best.max(reaches);
        };
        for xs in &vectors[..count / LANES] {
            keep(reaches(xs, indices), indices);
            indices += LANES as f32;
        }
        let is_row = indices.cmplt(Vec4::splat(count as i32 as f32));
        keep(Vec4::select(is_row, reaches(&vectors[count / LANES], indices), Vec4::ZERO), indices);
        (best, best_index)
    }
}
