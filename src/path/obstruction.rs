use bevy::math::{IRect, IVec2};

const SIDE: usize = 2 * Obstruction::RANGE as usize + 1;

/// The cells near one place that bodies stand on, and that a search is to treat as walls.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Obstruction {
    first: IVec2,
    rows: [u32; SIDE],
}

impl Obstruction {
    /// How far from its centre it reaches.
    pub(crate) const RANGE: i32 = 8;

    pub(crate) fn round(centre: IVec2) -> Self {
        Self { first: centre - Self::RANGE, ..Self::default() }
    }

    pub(crate) fn area(&self) -> IRect {
        IRect { min: self.first, max: self.first + 2 * Self::RANGE }
    }

    pub(crate) fn set(&mut self, cell: IVec2, is_blocked: bool) {
        let IVec2 { x, y } = cell - self.first;
        if self.area().contains(cell) {
            self.rows[y as usize] = self.rows[y as usize] & !(1 << x) | u32::from(is_blocked) << x;
        }
    }

    pub(crate) fn contains(&self, cell: IVec2) -> bool {
        let IVec2 { x, y } = cell - self.first;
        self.area().contains(cell) && self.rows[y as usize] >> x & 1 == 1
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = IVec2> {
        let rows = self.rows.iter().zip(0..).filter(|(row, _)| **row != 0);
        rows.flat_map(move |(row, y)| {
            (0..SIDE as i32)
                .filter(move |x| row >> x & 1 == 1)
                .map(move |x| self.first + IVec2::new(x, y))
        })
    }
}
