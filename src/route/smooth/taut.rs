//! The shortest path through a channel of row runs.
//!
//! Between two turns back, a channel only goes up or only down. There, the corner that reaches
//! farthest over a straight line is a bend of the shortest path between that line's ends. So a line
//! is split at that corner until none reaches over it, and each look is a vector scan.

use std::{
    hint::select_unpredictable,
    task::{Poll, ready},
};

use bevy::math::{Vec2, Vec4};

use crate::{
    map::{Margin, Run},
    search::Budget,
};

const LINE_WORK: usize = 16;
const LANES: usize = 4;

/// A point of the path, and the threshold that it is on. Crossing `n` has two of those: `2n` where
/// the body first touches the next row, and `2n + 1` where it leaves the last.
#[derive(Debug, Clone, Copy, Default)]
struct Bend {
    point: Vec2,
    threshold: usize,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Taut {
    /// For each crossing at which the channel's width changes: the least and the greatest x that the
    /// body can cross at, and the y of the border. Spare entries fill the last vector.
    wests: Vec<f32>,
    easts: Vec<f32>,
    ys: Vec<f32>,
    margin: f32,
    /// The path so far ends here, short of this threshold.
    from: Bend,
    /// The bends that are known beyond that, nearest last.
    ahead: Vec<Bend>,
}

impl Taut {
    /// `origin` is the centre of cell zero. At an end that `straddles`, the body is in the middle of
    /// the first or the last crossing.
    pub(super) fn begin(
        &mut self,
        runs: &[Run],
        [start, end]: [Vec2; 2],
        straddles: [bool; 2],
        origin: Vec2,
        margin: Margin,
    ) {
        let slots = self.ys.len().max(runs.len() + LANES);
        let [wests, easts, ys] = [&mut self.wests, &mut self.easts, &mut self.ys].map(|values| {
            values.resize(slots, 0.0);
            &mut values[..slots]
        });
        let (room, mut count) = (0.5 - margin.get(), 0);
        let mut before = None::<Run>;
        self.ahead.clear();
        for (number, &[from, to]) in runs.array_windows().enumerate() {
            wests[count] = from.left.max(to.left) as f32 + (origin.x - room);
            easts[count] = from.right.min(to.right) as f32 + (origin.x + room);
            ys[count] = (from.y + to.y) as f32 * 0.5 + origin.y;
            // To turn back, the path goes round the end of a wall, by both its corners.
            if let Some(before) = before.replace(from).filter(|before| before.y == to.y) {
                let y = ys[count] + (from.y - to.y) as f32 * margin.get();
                let xs = if before.left < to.left {
                    [easts[count - 1], wests[count]]
                } else {
                    [wests[count - 1], easts[count]]
                };
                self.ahead.push(Bend { point: Vec2::new(xs[0], y), threshold: 2 * count - 1 });
                self.ahead.push(Bend { point: Vec2::new(xs[1], y), threshold: 2 * count });
            }
            let is_outermost = (number == 0) | (number + 2 == runs.len());
            count += usize::from(is_outermost | (from.left != to.left) | (from.right != to.right));
        }
        self.ahead.push(Bend { point: end, threshold: 2 * count - usize::from(straddles[1]) });
        self.ahead.reverse();
        self.from = Bend { point: start, threshold: usize::from(straddles[0]) };
        self.margin = margin.get();
    }

    /// Adds each bend after the start to `corners`, and then the end.
    pub(super) fn pull(&mut self, corners: &mut Vec<Vec2>, budget: &mut Budget) -> Poll<()> {
        while let Some(&to) = self.ahead.last() {
            ready!(budget.poll());
            budget.spend(LINE_WORK + to.threshold.saturating_sub(self.from.threshold) / 4);
            if let Some(corner) = self.corner_over(self.from, to) {
                self.ahead.push(corner);
            } else {
                self.ahead.pop();
                if to.point != self.from.point {
                    corners.push(to.point);
                }
                self.from = Bend { threshold: to.threshold + 1, ..to };
            }
        }
        Poll::Ready(())
    }

    /// The corner that reaches farthest over a line, if any does.
    #[inline]
    fn corner_over(&self, from: Bend, to: Bend) -> Option<Bend> {
        if from.threshold >= to.threshold {
            return None;
        }
        let span = to.point - from.point;
        let up = 1.0_f32.copysign(span.y);
        // A line that heads east is nearest the west side as it enters a crossing, and nearest the
        // east side as it leaves.
        let heads_west = usize::from(span.x < 0.0);
        let normal = up * Vec2::new(span.y, -span.x);
        let line = [from, to];
        let west = self.scan(&self.wests, line, normal, heads_west, up);
        let east = self.scan(&self.easts, line, -normal, 1 - heads_west, up);
        if west.reaches.max(east.reaches).cmpgt(Vec4::ZERO).bitmask() == 0 {
            return None;
        }
        let reach = Vec4::splat(west.reaches.max(east.reaches).max_element());
        let [at_west, at_east] = [west.reaches.cmpeq(reach), east.reaches.cmpeq(reach)];
        let (side, lanes, xs) = select_unpredictable(
            at_west.any(),
            (&west, at_west, &self.wests),
            (&east, at_east, &self.easts),
        );
        let crossing = side.first
            + side.places[lanes.bitmask().trailing_zeros() as usize % LANES] as i32 as usize;
        Some(Bend {
            point: Vec2::new(xs[crossing], self.ys[crossing] + side.lift),
            threshold: 2 * crossing + side.leaving,
        })
    }

    /// How far along `normal` one side's corners get from a line.
    #[inline(always)]
    fn scan(
        &self,
        xs: &[f32],
        [from, to]: [Bend; 2],
        normal: Vec2,
        leaving: usize,
        up: f32,
    ) -> Scan {
        let (first, end) = ((from.threshold + 1 - leaving) / 2, (to.threshold + 1 - leaving) / 2);
        let lift = up * self.margin * [-1.0, 1.0][leaving];
        let base = from.point - Vec2::new(0.0, lift);
        let vectors = first..first + (end - first).div_ceil(LANES).max(1) * LANES;
        let (xs, ys) =
            (xs[vectors.clone()].as_chunks::<LANES>().0, self.ys[vectors].as_chunks::<LANES>().0);
        let count = Vec4::splat((end - first) as i32 as f32);
        let (mut reaches, mut places, mut at) =
            (Vec4::ZERO, Vec4::ZERO, Vec4::new(0.0, 1.0, 2.0, 3.0));
        for (&x, &y) in xs.iter().zip(ys) {
            let reach = (Vec4::from(x) - base.x) * normal.x + (Vec4::from(y) - base.y) * normal.y;
            let reach = Vec4::select(at.cmplt(count), reach, Vec4::ZERO);
            places = places.max(Vec4::select(reach.cmpgt(reaches), at, Vec4::ZERO));
            (reaches, at) = (reaches.max(reach), at + LANES as f32);
        }
        Scan { reaches, places, first, leaving, lift }
    }
}

/// The corner of each lane that reaches farthest, on one side of a channel.
struct Scan {
    reaches: Vec4,
    /// Counted from the crossing `first`.
    places: Vec4,
    first: usize,
    /// Which of its crossing's thresholds each is on, and how far that is above the border.
    leaving: usize,
    lift: f32,
}
