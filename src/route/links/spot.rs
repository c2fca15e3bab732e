use bevy::math::{IVec2, Vec2};

use crate::map::{Chart, Link, Sector};

/// A cell of one of the floors.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Spot {
    pub(crate) floor: usize,
    pub(crate) cell: IVec2,
}

impl Spot {
    pub(crate) fn under(point: Vec2, floor: usize, charts: &[&Chart]) -> Self {
        Self { floor, cell: charts[floor].cells.footing_cell(point) }
    }

    pub(crate) fn is_floor(self, charts: &[&Chart]) -> bool {
        charts[self.floor].cells.is_floor(self.cell)
    }

    /// The links on both of whose ends the body can stand, and those ends.
    pub(crate) fn of_links(
        links: impl Iterator<Item = (Link, [usize; 2])>,
        charts: &[&Chart],
    ) -> impl Iterator<Item = (Link, [Self; 2])> {
        let ends = links.map(|(link, [from, to])| {
            (link, [Self::under(link.from, from, charts), Self::under(link.to, to, charts)])
        });
        ends.filter(|(_, ends)| ends.iter().all(|end| end.is_floor(charts)))
    }

    /// Orders spots by floor and sector.
    pub(crate) fn key(self) -> (usize, [i32; 2]) {
        (self.floor, Sector::of(self.cell).0.to_array())
    }
}
