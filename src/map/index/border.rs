//! Cutting the borders between sectors into gates.
//!
//! The coarse search crosses each gate at one tile, so a gate must be narrow enough that going out of
//! the way to that tile costs little.

use bevy::math::{IVec2, Vec2Swizzles};
use smallvec::SmallVec;

use crate::map::{Cells, STEPS, Sector, Shape, sector::FIRST_COLUMN};

const SIDE: usize = Sector::SIDE as usize;
const RIM: u64 = 0xff81_8181_8181_81ff;
/// Neighbouring crossings whose costs differ by more than this belong to different gates, or a dry
/// lane through a bog would go unseen.
const COST_CONTRAST: f32 = 1.4;
/// The most that a gate's width may cost, in tiles of the cheapest ground in its two sectors.
const DEAREST_WIDTH: f32 = 24.5;

/// The step by which each gate is crossed: a tile of the sector, and one outside it.
pub(super) type Crossings = SmallVec<[[IVec2; 2]; 4 * SIDE]>;

pub(super) fn crossings(sector: Sector, cells: &Cells) -> Crossings {
    let mut crossings = Crossings::new();
    for &outward in &STEPS[..4] {
        add_straight(&mut crossings, sector, outward, cells);
    }
    if cells.has_costs() || cells.lattice.shape() == Shape::Hexagon {
        add_diagonal(&mut crossings, sector, cells);
    }
    crossings
}

/// A gate is crossed where that is cheapest, and then nearest its middle.
fn add_straight(crossings: &mut Crossings, sector: Sector, outward: IVec2, cells: &Cells) {
    let first = sector.first_tile() + outward.max(IVec2::ZERO) * (Sector::SIDE - 1);
    let floors = [sector, Sector(sector.0 + outward)].map(|sector| sector.floor(cells));
    let pairs = (0..Sector::SIDE)
        .map(|offset| first + outward.yx().abs() * offset)
        .map(|tile| [tile, tile + outward]);
    let open: SmallVec<[(IVec2, [f32; 2]); SIDE]> = pairs
        .filter(|&[near, far]| Sector::has(floors[0], near) & Sector::has(floors[1], far))
        .map(|pair| (pair[0], pair.map(|tile| cells.cost(tile))))
        .collect();
    if open.is_empty() {
        return;
    }
    let cheapest = sector.cost_range(cells).0.min(Sector(sector.0 + outward).cost_range(cells).0);
    let alike = |a: f32, b: f32| a <= b * COST_CONTRAST && b <= a * COST_CONTRAST;

    let openings = open.chunk_by(|(a, a_costs), (b, b_costs)| {
        a.manhattan_distance(*b) == 1
            && alike(a_costs[0], b_costs[0])
            && alike(a_costs[1], b_costs[1])
    });
    let gates = openings.flat_map(|opening| {
        let [near, far] = opening[0].1;
        let gates =
            (opening.len() as f32 * near.max(far) / (cheapest * DEAREST_WIDTH)) as usize + 1;
        opening.chunks(opening.len().div_ceil(gates))
    });
    crossings.extend(gates.filter_map(|gate| {
        let rank = |&(offset, &(_, [near, far])): &(usize, &(IVec2, [f32; 2]))| {
            ((near + far).to_bits(), (2 * offset).abs_diff(gate.len() - 1))
        };
        gate.iter().enumerate().min_by_key(rank).map(|(_, &(tile, _))| [tile, tile + outward])
    }));
}

/// A diagonal step is a gate of its own where neither way round it by two straight steps will do.
fn add_diagonal(crossings: &mut Crossings, sector: Sector, cells: &Cells) {
    for tile in sector.tiles(sector.floor(cells) & RIM) {
        for beyond in STEPS[4..].iter().map(|step| tile + step) {
            if Sector::of(beyond) == sector {
                continue;
            }
            let dear = COST_CONTRAST * cells.cost(tile).max(cells.cost(beyond));
            let will_do = |side| cells.is_floor(side) && cells.cost(side) <= dear;
            if !will_do(tile.with_x(beyond.x))
                && !will_do(tile.with_y(beyond.y))
                && cells.can_step(tile, beyond)
            {
                crossings.push([tile, beyond]);
            }
        }
    }
}

/// How many gates the map has by straight steps, where costs split none.
pub(super) fn count_openings(cells: &Cells) -> usize {
    let sectors = (0..Sector::slots(cells)).filter_map(|slot| Sector::in_slot(slot, cells));
    let openings = sectors.map(|sector| {
        let [own, east, north] =
            [IVec2::ZERO, IVec2::X, IVec2::Y].map(|step| Sector(sector.0 + step).floor(cells));
        let (east, north) = (own >> 7 & east & FIRST_COLUMN, own >> 56 & north & 0xff);
        ((east & !(east << 8)).count_ones() + (north & !(north << 1)).count_ones()) as usize
    });
    openings.sum()
}
