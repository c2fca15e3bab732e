use std::task::Poll;

use bevy::math::{IRect, IVec2};
use smallvec::SmallVec;

use crate::{
    agent::Walker,
    crowd::{Body, Crowd},
    map::ProfileMap,
    path::{PathError, PathResult, SearchArena},
    search::Budget,
};

/// Bodies within this many tiles are heeded.
pub(super) const RANGE: i32 = 8;
const SIDE: usize = 2 * RANGE as usize + 1;
const GATHER_WORK: usize = 500;
const TILE_WORK: usize = 30;

/// The tiles under some bodies. They are walls while one trip is worked on, so that the same searches
/// and the same smoothing heed them.
#[derive(Debug, Default)]
pub(super) struct Obstruction(pub(super) SmallVec<[IVec2; SIDE * SIDE]>);

impl Obstruction {
    pub(super) fn round(
        walker: &Walker,
        crowd: &Crowd,
        budget: &mut Budget,
        counts: impl Fn(&Body) -> bool,
    ) -> Self {
        let (point, lattice) = (walker.position, walker.lattice);
        let area = IRect::from_center_half_size(lattice.cell_at(point), IVec2::splat(RANGE));
        let mut is_taken = [[false; SIDE]; SIDE];
        let mut tiles = SmallVec::new();
        budget.spend(GATHER_WORK);
        crowd.bodies_near(point, RANGE as f32 + lattice.core(), |body| {
            budget.spend(TILE_WORK);
            if !counts(body) {
                return;
            }
            for tile in
                lattice.cells_under(body.position, body.radius).filter(|&tile| area.contains(tile))
            {
                let [x, y] = (tile - area.min).to_array().map(|offset| offset as usize);
                if !std::mem::replace(&mut is_taken[y][x], true) {
                    tiles.push(tile);
                }
            }
        });
        Self(tiles)
    }

    pub(super) fn bounds(&self) -> IRect {
        self.0.iter().fold(IRect::EMPTY, |bounds, &tile| bounds.union_point(tile))
    }

    pub(super) fn free(&mut self, tile: IVec2) {
        self.0.retain(|blocked| *blocked != tile);
    }

    /// Works on the arena's trip.
    pub(super) fn advance(
        &mut self,
        arena: &mut SearchArena,
        profile_map: &mut ProfileMap,
        budget: &mut Budget,
    ) -> Poll<Result<PathResult, PathError>> {
        self.0.retain(|tile| profile_map.cells.set_floor(*tile, false));
        let poll = arena.advance(profile_map, budget);
        self.0.iter().for_each(|&tile| _ = profile_map.cells.set_floor(tile, true));
        budget.spend(TILE_WORK * self.0.len());
        poll
    }
}
