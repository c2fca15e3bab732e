//! Cutting the borders between sectors into portals.
//!
//! The coarse search crosses each portal at one tile, so a portal must be narrow enough that a
//! detour to that tile costs little.

use bevy::math::IVec2;
use smallvec::SmallVec;

use crate::map::{
    Cells, STEPS, Sector, Shape,
    sector::{FIRST_COLUMN, LAST_COLUMN},
};

const SIDE: usize = Sector::SIDE as usize;
/// The tiles along each side of a sector, in the order of the straight [`STEPS`].
const SIDES: [u64; 4] = [LAST_COLUMN, 0xff << 56, FIRST_COLUMN, 0xff];
const RIM: u64 = SIDES[0] | SIDES[1] | SIDES[2] | SIDES[3];
/// Neighbouring crossings whose costs differ by more than this factor belong to different portals.
/// Otherwise the search would miss a dry path through a bog.
const COST_CONTRAST: f32 = 1.4;
/// The most that a portal's width may cost, in tiles of the cheapest ground in its two sectors.
const MAX_WIDTH_COST: f32 = 24.5;

/// The step by which each portal is crossed: a tile of the sector, and one outside it.
pub(super) type Crossings = SmallVec<[[IVec2; 2]; 4 * SIDE]>;

pub(super) fn crossings(sector: Sector, cells: &Cells) -> Crossings {
    let mut crossings = Crossings::new();
    for side in 0..SIDES.len() {
        add_straight(&mut crossings, sector, side, cells);
    }
    if cells.has_costs() || cells.lattice.shape() == Shape::Hexagon {
        add_diagonal(&mut crossings, sector, cells);
    }
    crossings
}

/// The floor along one side of a sector that has floor beyond it.
#[inline]
fn open_along(sector: Sector, side: usize, cells: &Cells) -> u64 {
    let outward = STEPS[side];
    // The far side of the next sector, laid over the near side of this one.
    let facing = Sector(sector.0 + outward)
        .floor(cells)
        .rotate_left((7 * (outward.x + 8 * outward.y)) as u32);
    sector.floor(cells) & facing & SIDES[side]
}

/// Adds the portals on one side. Each is crossed at its cheapest tile, nearest its middle in a tie.
fn add_straight(crossings: &mut Crossings, sector: Sector, side: usize, cells: &Cells) {
    let (outward, both) = (STEPS[side], open_along(sector, side, cells));
    if both == 0 {
        return;
    }
    let mut open = SmallVec::<[(IVec2, [f32; 2]); SIDE]>::new();
    for tile in sector.tiles(both) {
        open.push((tile, [cells.cost(tile), cells.cost(tile + outward)]));
    }
    let cheapest = sector.cost_range(cells).0.min(Sector(sector.0 + outward).cost_range(cells).0);
    let alike = |a: f32, b: f32| a <= b * COST_CONTRAST && b <= a * COST_CONTRAST;

    let openings = open.chunk_by(|(a, a_costs), (b, b_costs)| {
        a.manhattan_distance(*b) == 1
            && alike(a_costs[0], b_costs[0])
            && alike(a_costs[1], b_costs[1])
    });
    let portals = openings.flat_map(|opening| {
        let [near, far] = opening[0].1;
        let portals =
            (opening.len() as f32 * near.max(far) / (cheapest * MAX_WIDTH_COST)) as usize + 1;
        opening.chunks(opening.len().div_ceil(portals))
    });
    crossings.extend(portals.filter_map(|portal| {
        let rank = |&(offset, &(_, [near, far])): &(usize, &(IVec2, [f32; 2]))| {
            ((near + far).to_bits(), (2 * offset).abs_diff(portal.len() - 1))
        };
        portal.iter().enumerate().min_by_key(rank).map(|(_, &(tile, _))| [tile, tile + outward])
    }));
}

/// A diagonal step is a portal of its own if both ways around it are blocked or much more expensive.
fn add_diagonal(crossings: &mut Crossings, sector: Sector, cells: &Cells) {
    for tile in sector.tiles(sector.floor(cells) & RIM) {
        for beyond in STEPS[4..].iter().map(|step| tile + step) {
            if Sector::of(beyond) == sector {
                continue;
            }
            let cost_limit = COST_CONTRAST * cells.cost(tile).max(cells.cost(beyond));
            let will_do = |side| cells.is_floor(side) && cells.cost(side) <= cost_limit;
            if !will_do(tile.with_x(beyond.x))
                && !will_do(tile.with_y(beyond.y))
                && cells.can_step(tile, beyond)
            {
                crossings.push([tile, beyond]);
            }
        }
    }
}

/// How many portals lead east and north from a sector by straight steps, ignoring splits by cost.
pub(super) fn count_openings(sector: Sector, cells: &Cells) -> usize {
    let (east, north) = (open_along(sector, 0, cells), open_along(sector, 1, cells));
    ((east & !(east << 8)).count_ones() + (north & !(north << 1)).count_ones()) as usize
}
