use std::ops::Range;

use bevy::math::{IVec2, Vec2};

use crate::map::rounded;

/// Cells are narrow, so that the span of a row holds few points beyond the queried range.
const CELL: Vec2 = Vec2::new(1.0, 2.0);
/// A query covers at most this many cells each way. The table is at least that wide and high, so no
/// query meets the same bin twice.
const WIDEST_QUERY: u32 = 48;

/// A counting sort of points by grid cell. Cells wrap around a table whose size follows the number
/// of points, so crowds that are far apart cost no more than crowds that are close.
#[derive(Debug, Default)]
pub(super) struct SpatialHash {
    /// Where each bin starts in the sorted order, followed by where the last bin ends.
    starts: Vec<u32>,
    stride: u32,
    mask: u32,
}

impl SpatialHash {
    pub(super) fn reserve(&mut self, points: usize) {
        self.starts.reserve((table_size(points) as usize + 2).saturating_sub(self.starts.len()));
    }

    /// Sorts `count` points, and calls `place` with each point's label and its index in the sorted order.
    pub(super) fn sort<'a, T: Copy + 'a>(
        &mut self,
        lists: impl Iterator<Item = &'a [(Vec2, T)]> + Clone,
        count: usize,
        width: f32,
        mut place: impl FnMut(T, usize),
    ) {
        let size = table_size(count);
        self.mask = size - 1;
        self.stride =
            ((width / CELL.x) as u32).saturating_add(3).clamp(WIDEST_QUERY, size / WIDEST_QUERY);
        self.starts.clear();
        self.starts.resize(size as usize + 2, 0);
        for list in lists.clone() {
            for &(point, _) in list {
                let bin = self.bin(cell(point));
                self.starts[bin as usize + 2] += 1;
            }
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        // Each bin's start is stored one entry later, and counts up to the next bin's start as the bin fills.
        for list in lists {
            for &(point, label) in list {
                let bin = self.bin(cell(point));
                let next = &mut self.starts[bin as usize + 1];
                place(label, *next as usize);
                *next += 1;
            }
        }
    }

    /// Like [`near`](Self::near), without unpredictable branches, if three unwrapped rows cover the range.
    #[inline(always)]
    pub(super) fn in_three_rows(&self, point: Vec2, range: f32) -> Option<[Range<usize>; 3]> {
        let (least, most) = (cell(point - range), cell(point + range));
        let (first, width) =
            (self.bin(least) as usize, (most.x.wrapping_sub(least.x) as u8) as usize + 1);
        let stride = self.stride as usize;
        let starts =
            self.starts[..=self.mask as usize + 1].get(first..).filter(|_| range < CELL.y)?;
        let starts = starts.get(..=2 * stride + width)?;
        let row = |first: usize| starts[first] as usize..starts[first + width] as usize;
        Some([row(0), row(stride), row(2 * stride)])
    }

    /// Spans of the sorted order that hold every point within `range`.
    #[inline(always)]
    pub(super) fn near(&self, point: Vec2, range: f32) -> impl Iterator<Item = Range<usize>> {
        let range = range.min((WIDEST_QUERY / 2 - 1) as f32 * CELL.x);
        let (least, most) = (cell(point - range), cell(point + range));
        let (mut y, mut wrapped) = (least.y, 0);
        let start = |bin: u32| self.starts[bin as usize] as usize;
        std::iter::from_fn(move || {
            if wrapped > 0 {
                return Some(0..start(std::mem::take(&mut wrapped)));
            }
            (y <= most.y).then(|| {
                let first = self.bin(least.with_y(y));
                let end = first + (most.x - least.x) as u32 + 1;
                (y, wrapped) = (y + 1, end.saturating_sub(self.mask + 1));
                start(first)..start(end - wrapped)
            })
        })
    }

    #[inline]
    fn bin(&self, cell: IVec2) -> u32 {
        (cell.y as u32).wrapping_mul(self.stride).wrapping_add(cell.x as u32) & self.mask
    }
}

#[inline]
fn cell(point: Vec2) -> IVec2 {
    rounded(point * CELL.recip())
}

fn table_size(points: usize) -> u32 {
    (2 * points as u32).max(WIDEST_QUERY * WIDEST_QUERY).next_power_of_two()
}
