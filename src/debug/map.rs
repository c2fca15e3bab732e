//! Walls, costs, regions and links, from the map that agents walk on and not from its tile entities.

use bevy::{color::palettes::css, prelude::*};

use super::{PathingGizmos, view::Views};
use crate::{
    map::{Sector, Shape},
    source::{GridSpace, Grids},
    world::{NavWorlds, world_named},
};

/// The ratio of costs at which a mark is as large as it gets.
const LARGEST_RATIO: f32 = 16.0;

pub(super) fn draw_walls(mut gizmos: Gizmos<PathingGizmos>, grids: Res<Grids>, views: Views) {
    let (wall, terrain) = (LinearRgba::from(css::RED), LinearRgba::from(css::DODGER_BLUE));
    views.for_each_tile(&grids, |tile, map, space| {
        if map.is_solid(tile) {
            return;
        }
        let cells = &map.plain().cells;
        for &step in space.shape.edges() {
            let is_shore = !cells.is_floor(tile) && cells.is_floor(tile + step);
            if is_shore || map.is_solid(tile + step) {
                let [from, to] = edge(tile, step, 1.0, space);
                gizmos.line_2d(from, to, if is_shore { terrain } else { wall });
            }
        }
    });
}

pub(super) fn draw_costs(mut gizmos: Gizmos<PathingGizmos>, grids: Res<Grids>, views: Views) {
    let (dear, cheap) = (LinearRgba::from(css::ORANGE), LinearRgba::from(css::LIME));
    views.for_each_tile(&grids, |tile, map, space| {
        let cost = map.plain().cells.cost(tile);
        if cost != 1.0 && !map.is_solid(tile) {
            let size = 0.15 + 0.55 * cost.log(LARGEST_RATIO).abs().min(1.0);
            for &step in space.shape.edges() {
                let [from, to] = edge(tile, step, size, space);
                gizmos.line_2d(from, to, if cost > 1.0 { dear } else { cheap });
            }
        }
    });
}

pub(super) fn draw_regions(mut gizmos: Gizmos<PathingGizmos>, grids: Res<Grids>, views: Views) {
    views.for_each_tile(&grids, |tile, map, space| {
        let (cells, index) = (&map.plain().cells, &map.plain().index);
        if !(index.is_built() && cells.is_floor(tile)) {
            return;
        }
        let mut colour = None;
        for &step in space.shape.edges() {
            if !cells.is_floor(tile + step) || Sector::of(tile + step) != Sector::of(tile) {
                let colour = *colour.get_or_insert_with(|| match index.component_at(tile, cells) {
                    Some(part) => LinearRgba::from(Hsla::sequential_dispersed(part.number())),
                    None => css::SILVER.into(),
                });
                let [from, to] = edge(tile, step, 0.75, space);
                gizmos.line_2d(from, to, colour);
            }
        }
    });
}

pub(super) fn draw_links(
    mut gizmos: Gizmos<PathingGizmos>,
    grids: Res<Grids>,
    worlds: Res<NavWorlds>,
) {
    for (id, world) in worlds.iter() {
        let space = &grids.spaces[id];
        let tile = space.to_world.transform_vector2(Vec2::X).length();
        for link in &world.map.links {
            if let Some(beyond) = grids.spaces.get(link.other_map.map_or(id, world_named)) {
                let (from, to) = (space.world_point(link.from), beyond.world_point(link.to));
                gizmos.circle_2d(from, 0.3 * tile, css::VIOLET).resolution(12);
                // Stairs may end right above where they begin.
                if from.distance(to) > 0.3 * tile {
                    gizmos.arrow_2d(from, to, css::VIOLET).with_tip_length(0.8 * tile);
                }
            }
        }
    }
}

/// The ends, in the world, of the edge that `step` crosses, on a tile that is shrunk to `size`.
fn edge(tile: IVec2, step: IVec2, size: f32, space: &GridSpace) -> [Vec2; 2] {
    let length = if space.shape == Shape::Square { 1.0 } else { 3f32.sqrt().recip() };
    let outward = 0.5 * size * space.shape.centre(step);
    let (middle, along) = (space.shape.centre(tile) + outward, length * outward.perp());
    [middle - along, middle + along].map(|end| space.world_point(end))
}
