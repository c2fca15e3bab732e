//! An L-shaped walk, along one row and one column. It gets around most things that block a short line.

use bevy::math::IVec2;

use crate::map::{Cells, Sector};

/// Fills `tiles` with an L-shaped walk, if one is clear. The column is listed as one tile per sector.
pub(super) fn find(start: IVec2, goal: IVec2, cells: &Cells, tiles: &mut Vec<IVec2>) -> bool {
    let (least, most) = (start.min(goal), start.max(goal));
    let is_clear = |elbow: &IVec2| {
        cells.is_all_floor::<false>(elbow.y, least.x, most.x)
            && cells.is_all_floor::<true>(elbow.x, least.y, most.y)
    };
    let Some(elbow) = [goal.with_x(start.x), goal.with_y(start.y)].into_iter().find(is_clear)
    else {
        return false;
    };
    let (up, mut y) = ((goal.y - start.y).signum(), start.y);
    tiles.clear();
    tiles.extend([start, elbow.with_y(y)]);
    while y != goal.y {
        let first = (y + up) & -Sector::SIDE;
        y = goal.y.clamp(first, first + Sector::SIDE - 1);
        tiles.push(elbow.with_y(y));
    }
    tiles.push(goal);
    true
}
