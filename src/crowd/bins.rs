use std::ops::Range;

use bevy::math::{IVec2, Vec2};

const CELL: f32 = 2.0;
/// A query covers at most this many cells each way. The table is at least that wide and high, so no
/// query meets the same bin twice.
const WIDEST_QUERY: u32 = 32;
/// Keeps the coordinates of anything on a map positive, so that a cast rounds them down.
const OFFSET: f32 = 32_768.0;

/// A counting sort of points by grid cell. Cells wrap round a table whose size follows the number of
/// points, so far-apart crowds cost no more than near ones.
#[derive(Debug, Default)]
pub(super) struct Bins {
    /// Where each bin starts in the sorted order, and then where the last ends.
    starts: Vec<u32>,
    bin_of: Vec<u32>,
    stride: u32,
    mask: u32,
}

impl Bins {
    pub(super) fn make_room(&mut self, points: usize) {
        self.starts.reserve((table_size(points) as usize + 2).saturating_sub(self.starts.len()));
        self.bin_of.reserve(points.saturating_sub(self.bin_of.len()));
    }

    /// Tells `place` where in the sorted order each of `points` goes.
    pub(super) fn sort(
        &mut self,
        points: impl ExactSizeIterator<Item = Vec2>,
        width: f32,
        mut place: impl FnMut(usize, usize),
    ) {
        let size = table_size(points.len());
        self.mask = size - 1;
        self.stride =
            ((width / CELL) as u32).saturating_add(3).clamp(WIDEST_QUERY, size / WIDEST_QUERY);
        self.starts.clear();
        self.starts.resize(size as usize + 2, 0);
        self.bin_of.clear();
        for point in points {
            let bin = self.bin(cell(point));
            self.bin_of.push(bin);
            self.starts[bin as usize + 2] += 1;
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        // Each bin's start is one place on, and counts up to the start of the next as it fills.
        for (index, &bin) in self.bin_of.iter().enumerate() {
            let next = &mut self.starts[bin as usize + 1];
            place(index, *next as usize);
            *next += 1;
        }
    }

    /// Calls `visit` with stretches of the sorted order that hold every point within `range`.
    #[inline(always)]
    pub(super) fn near(&self, point: Vec2, range: f32, mut visit: impl FnMut(Range<usize>)) {
        let range = range.min((WIDEST_QUERY / 2 - 1) as f32 * CELL);
        let (least, most) = (cell(point - range), cell(point + range));
        let start = |bin: u32| self.starts[bin as usize] as usize;
        for y in least.y..most.y + 1 {
            let first = self.bin(least.with_y(y));
            let end = first + (most.x - least.x) as u32 + 1;
            visit(start(first)..start(end.min(self.mask + 1)));
            if end > self.mask + 1 {
                visit(0..start(end & self.mask));
            }
        }
    }

    #[inline]
    fn bin(&self, cell: IVec2) -> u32 {
        (cell.y as u32).wrapping_mul(self.stride).wrapping_add(cell.x as u32) & self.mask
    }
}

#[inline]
fn cell(point: Vec2) -> IVec2 {
    (point / CELL + OFFSET).min(Vec2::splat(2.0 * OFFSET)).max(Vec2::ZERO).as_ivec2()
}

fn table_size(points: usize) -> u32 {
    (2 * points as u32).next_power_of_two().max(WIDEST_QUERY * WIDEST_QUERY)
}
