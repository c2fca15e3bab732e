//! Cutting the border between two sectors into gates.
//!
//! The coarse search crosses each gate at one tile, so a gate must be narrow enough that going out of
//! the way to that tile costs little.

use bevy::math::{IVec2, Vec2Swizzles};
use smallvec::SmallVec;

use crate::map::{Cells, Sector, sector::FIRST_COLUMN};

const SIDE: usize = Sector::SIDE as usize;
/// Neighbouring crossings whose costs differ by more than this belong to different gates, or a dry
/// lane through a bog would go unseen.
const COST_CONTRAST: f32 = 1.4;
/// The most that a gate's width may cost, in tiles of the cheapest ground in its two sectors.
const DEAREST_WIDTH: f32 = 24.5;

/// The tile of `sector` at which each gate is crossed: the cheapest, and then the nearest its middle.
pub(super) fn crossings(sector: Sector, outward: IVec2, cells: &Cells) -> SmallVec<[IVec2; SIDE]> {
    let first = sector.first_tile() + outward.max(IVec2::ZERO) * (Sector::SIDE - 1);
    let pairs = (0..Sector::SIDE)
        .map(|offset| first + outward.yx().abs() * offset)
        .map(|tile| [tile, tile + outward]);
    let open: SmallVec<[(IVec2, [f32; 2]); SIDE]> = pairs
        .filter(|pair| pair.iter().all(|&tile| cells.is_floor(tile)))
        .map(|pair| (pair[0], pair.map(|tile| cells.cost(tile))))
        .collect();
    if open.is_empty() {
        return SmallVec::new();
    }
    let cheapest = sector.cost_range(cells).0.min(Sector(sector.0 + outward).cost_range(cells).0);
    let alike = |a: f32, b: f32| a <= b * COST_CONTRAST && b <= a * COST_CONTRAST;

    open.chunk_by(|(a, a_costs), (b, b_costs)| {
        a.manhattan_distance(*b) == 1
            && alike(a_costs[0], b_costs[0])
            && alike(a_costs[1], b_costs[1])
    })
    .flat_map(|opening| {
        let [near, far] = opening[0].1;
        let gates =
            (opening.len() as f32 * near.max(far) / (cheapest * DEAREST_WIDTH)) as usize + 1;
        opening.chunks(opening.len().div_ceil(gates))
    })
    .filter_map(|gate| {
        let rank = |&(offset, &(_, [near, far])): &(usize, &(IVec2, [f32; 2]))| {
            ((near + far).to_bits(), (2 * offset).abs_diff(gate.len() - 1))
        };
        gate.iter().enumerate().min_by_key(rank).map(|(_, &(tile, _))| tile)
    })
    .collect()
}

/// How many gates the map has where costs split none.
pub(super) fn count_openings(cells: &Cells) -> usize {
    let (first, last) = (Sector::of(cells.bounds().min).0, Sector::of(cells.bounds().max).0);
    let sectors =
        (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y)));
    let openings = sectors.map(|sector| {
        let [own, east, north] =
            [IVec2::ZERO, IVec2::X, IVec2::Y].map(|step| Sector(sector + step).floor(cells));
        let (east, north) = (own >> 7 & east & FIRST_COLUMN, own >> 56 & north & 0xff);
        ((east & !(east << 8)).count_ones() + (north & !(north << 1)).count_ones()) as usize
    });
    openings.sum()
}
