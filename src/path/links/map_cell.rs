use bevy::math::{IVec2, Vec2};

use crate::map::{Link, ProfileMap, Sector};

/// A cell on one of several linked maps. `floor` is the index of the map.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct MapCell {
    pub(crate) floor: usize,
    pub(crate) cell: IVec2,
}

impl MapCell {
    pub(crate) fn under(point: Vec2, floor: usize, profile_maps: &[&ProfileMap]) -> Self {
        Self { floor, cell: profile_maps[floor].cells.footing_cell(point) }
    }

    pub(crate) fn is_floor(self, profile_maps: &[&ProfileMap]) -> bool {
        profile_maps[self.floor].cells.is_floor(self.cell)
    }

    /// The links whose two ends the body can stand on, each with the cells of those ends.
    pub(crate) fn of_links(
        links: impl Iterator<Item = (Link, [usize; 2])>,
        profile_maps: &[&ProfileMap],
    ) -> impl Iterator<Item = (Link, [Self; 2])> {
        let ends = links.map(|(link, [from, to])| {
            (
                link,
                [
                    Self::under(link.from, from, profile_maps),
                    Self::under(link.to, to, profile_maps),
                ],
            )
        });
        ends.filter(|(_, ends)| ends.iter().all(|end| end.is_floor(profile_maps)))
    }

    /// A key that sorts cells by map and sector.
    pub(crate) fn key(self) -> (usize, [i32; 2]) {
        (self.floor, Sector::of(self.cell).0.to_array())
    }
}
