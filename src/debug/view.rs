//! What the cameras see, so that nothing else is drawn.

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{
    map::{NavMap, own_area},
    source::{GridSpace, Grids},
    world::NavWorlds,
};

/// However far a camera zooms out, tiles are drawn only this far from the middle of what it sees.
const REACH: i32 = 128;

#[derive(SystemParam)]
pub(super) struct Views<'w, 's> {
    cameras: Query<'w, 's, (&'static Camera, &'static GlobalTransform)>,
    worlds: Res<'w, NavWorlds>,
}

impl Views<'_, '_> {
    /// The bounding box of all that the cameras see.
    pub(super) fn bounds(&self) -> Rect {
        box_round(self.corners().flatten())
    }

    /// Visits each tile of each grid, once for each camera that sees it.
    pub(super) fn for_each_tile(
        &self,
        grids: &Grids,
        mut visit: impl FnMut(IVec2, &NavMap, &GridSpace),
    ) {
        for (id, world) in self.worlds.iter() {
            let (space, bounds) = (&grids.spaces[id], world.map.bounds());
            for corners in self.corners() {
                let cells = corners.map(|at| space.shape.tile_at(space.finite_tile_point(at)));
                let seen =
                    cells.into_iter().fold(own_area(cells[0]), |area, at| area.union_point(at));
                let (min, max) = ((seen.min - 1).max(bounds.min), (seen.max + 1).min(bounds.max));
                let middle = (min + max) / 2;
                let (min, max) = (min.max(middle - REACH), max.min(middle + REACH));
                for y in min.y..=max.y {
                    (min.x..=max.x).for_each(|x| visit(ivec2(x, y), &world.map, space));
                }
            }
        }
    }

    /// Where the corners of each active camera's picture meet the plane z = 0.
    fn corners(&self) -> impl Iterator<Item = [Vec2; 4]> {
        self.cameras.iter().filter(|(camera, _)| camera.is_active).map(|(camera, transform)| {
            let to_world = transform.to_matrix() * camera.clip_from_view().inverse();
            [vec2(-1.0, -1.0), vec2(-1.0, 1.0), vec2(1.0, -1.0), vec2(1.0, 1.0)].map(|corner| {
                let [near, far] = [1.0, 0.5].map(|z| to_world.project_point3(corner.extend(z)));
                near.lerp(far, near.z / (near.z - far.z)).xy()
            })
        })
    }
}

pub(super) fn box_round(points: impl Iterator<Item = Vec2>) -> Rect {
    points.fold(Rect::EMPTY, |area, point| area.union_point(point))
}
