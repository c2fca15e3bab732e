//! Keeps count of the blockers on each cell.

use bevy::{ecs::entity::EntityHashMap, math::Affine2, prelude::*};
use smallvec::SmallVec;

use crate::{
    agent::WorldId,
    source::{
        GridFinder, Grids, NavBlocker, OnGrid, QueryAll, WorldTransforms, blocker::BlockerError,
        flatten, hints::InLayer, layout::overlap, stack::Stack, survey::Hierarchy,
    },
};

/// A smaller move, in tiles, is rounding error from moving along with the grid.
const ROUNDING: f32 = 1e-4;

#[derive(Default)]
pub(super) struct BlockerState {
    reading: u64,
    /// The [`Grids::layout`] of the last reading.
    layout: u32,
    blockers: EntityHashMap<LastRead>,
    spare_cells: Vec<Vec<IVec2>>,
}

/// A blocker, as it was last read.
#[derive(Default)]
struct LastRead {
    seen: u64,
    to_world: Option<Affine2>,
    grid: Option<Entity>,
    layer: Option<Entity>,
    footprints: SmallVec<[Footprint; 1]>,
    is_refused: bool,
}

/// What a blocker covers on one grid.
struct Footprint {
    world: WorldId,
    layer: Option<Entity>,
    to_ground: Affine2,
    cells: Vec<IVec2>,
}

pub(super) fn read_blockers<Agent: Component>(
    blockers: Query<(Entity, Ref<NavBlocker>, Option<&OnGrid>, Option<&InLayer>)>,
    (hierarchy, transforms, finder): (Hierarchy, WorldTransforms, GridFinder),
    agents: QueryAll<(), With<Agent>>,
    mut grids: ResMut<Grids>,
    mut state: Local<BlockerState>,
) {
    let BlockerState { reading, layout, blockers: records, spare_cells } = &mut *state;
    *reading += 1;
    let has_layout_changed = std::mem::replace(layout, grids.layout) != grids.layout;
    let mut painter = Painter { grids: &mut grids, spare_cells };
    for (entity, blocker, given, layer) in &blockers {
        if hierarchy.upwards(entity).any(|carrier| agents.contains(carrier)) {
            continue;
        }
        let to_world = transforms.get(entity).as_ref().map(flatten).filter(Affine2::is_finite);
        let grid = finder.given(entity, given).map(|given| painter.grids.aliases.resolve(given.0));
        let (grid, layer) = (grid.or_else(|| finder.above(entity)), layer.map(|layer| layer.0));
        let record = records.entry(entity).or_default();
        let is_new = std::mem::replace(&mut record.seen, *reading) == 0
            || blocker.is_changed()
            || record.layer != layer;
        if !is_new && !has_layout_changed && (record.to_world, record.grid) == (to_world, grid) {
            continue;
        }
        (record.to_world, record.grid, record.layer) = (to_world, grid, layer);
        if is_new {
            painter.erase(record);
        }
        let result = painter.paint(&blocker, record);
        let was_refused = std::mem::replace(&mut record.is_refused, result.is_err());
        if let Err(error) = result {
            painter.erase(record);
            if !was_refused {
                error!("The `NavBlocker` on {} is ignored: {error}", hierarchy.describe(entity));
            }
        }
    }
    records.retain(|_, record| {
        if record.seen != *reading {
            painter.erase(record);
        }
        record.seen == *reading
    });
}

struct Painter<'a> {
    grids: &'a mut Grids,
    spare_cells: &'a mut Vec<Vec<IVec2>>,
}

impl Painter<'_> {
    /// Brings a blocker's footprints up to date with its position.
    fn paint(&mut self, blocker: &NavBlocker, record: &mut LastRead) -> Result<(), BlockerError> {
        blocker.check()?;
        let to_world = record.to_world.ok_or(BlockerError::Placement)?;
        let Grids { grids, spaces, .. } = &mut *self.grids;
        record.footprints.retain(|footprint| grids.contains_key(footprint.world));
        for (world, grid) in grids {
            let space = &spaces[world];
            let to_ground = Affine2::from_mat2_translation(
                space.to_tiles.matrix2 * to_world.matrix2,
                space.tile_point(to_world.translation),
            );
            let Rect { min, max } = blocker.bounds(to_ground);
            // Rows of hexagons lean, so these two corners reach the farthest along them.
            let within = IRect::from_corners(
                space.shape.tile_at(vec2(min.x, max.y)),
                space.shape.tile_at(vec2(max.x, min.y)),
            )
            .inflate(1);
            let is_on =
                record.grid.is_none_or(|own| own == grid.entity) && overlap(within, grid.bounds);
            if let Some(index) = record.footprints.iter().position(|it| it.world == world) {
                if is_on && record.footprints[index].to_ground.abs_diff_eq(to_ground, ROUNDING) {
                    continue;
                }
                self.spare_cells.push(record.footprints.swap_remove(index).lift(&mut grid.stack));
            }
            if is_on {
                let side = (max - min).max_element();
                if side.is_nan() || side.round() > NavBlocker::MAX_SIDE as f32 {
                    return Err(BlockerError::TooLarge(side));
                }
                let mut cells = self.spare_cells.pop().unwrap_or_default();
                cells.extend(blocker.cells(space.shape, to_ground, within));
                cells.iter().for_each(|&cell| grid.stack.block(cell, record.layer));
                record.footprints.push(Footprint { world, layer: record.layer, to_ground, cells });
            }
        }
        Ok(())
    }

    fn erase(&mut self, record: &mut LastRead) {
        for footprint in record.footprints.drain(..) {
            if let Some(grid) = self.grids.grids.get_mut(footprint.world) {
                self.spare_cells.push(footprint.lift(&mut grid.stack));
            }
        }
    }
}

impl Footprint {
    /// Unblocks the cells, and returns the emptied list for reuse.
    fn lift(mut self, stack: &mut Stack) -> Vec<IVec2> {
        self.cells.drain(..).for_each(|cell| stack.unblock(cell, self.layer));
        self.cells
    }
}
