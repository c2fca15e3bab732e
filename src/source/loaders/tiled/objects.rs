//! Reads object layers. A blocker goes on the object's entity, so that they move and despawn together.

use bevy::{math::Affine2, prelude::*};
use bevy_ecs_tiled::prelude::{
    tiled::{
        ChunkData, Object, ObjectAlignment, Orientation, StaggerAxis, StaggerIndex, TileLayer,
    },
    *,
};

use super::{
    layers::FlatLayer,
    picture::{Pose, image_to_screen},
    properties::Properties,
    rule::{Role, TiledNav},
    shapes::{self, Outline, Y_UP},
};
use crate::source::{
    NavBlocker,
    hints::InLayer,
    loaders::{
        cells::LevelCells,
        edits::{Edits, Mark},
    },
};

pub(super) struct Objects<'a> {
    pub(super) rule: &'a TiledNav,
    pub(super) asset: &'a TiledMapAsset,
    pub(super) storage: &'a TiledMapStorage,
    pub(super) anchor: &'a TilemapAnchor,
    pub(super) cells: LevelCells,
    /// The offset of the layer that the cells lie on.
    pub(super) ground_offset: Vec2,
}

impl Objects<'_> {
    pub(super) fn read(&self, layer_entity: Entity, layer: &FlatLayer, edits: &mut Edits) {
        let is_all_walls = layer.is(&Role::Marked(Mark::Wall), self.rule);
        let to_map = self.editor_to_map();
        for object in layer.objects() {
            let entity = self.storage.get_object_entity(object.id());
            let Some(entity) = entity.filter(|&it| edits.world.get_entity(it).is_ok()) else {
                continue;
            };
            let marks = Properties::of_object(&object).marks(self.rule, &mut default());
            let outlines = self.outlines(&object, is_all_walls || marks.contains(&Mark::Wall));

            let in_editor = layer.offset + self.project(vec2(object.x, object.y) * Y_UP);
            let spawned_at = layer.offset + self.spawned_at(&object);
            let turn = shapes::rotation(&object);
            let outlines = shapes::moved(outlines, |point| {
                turn.inverse() * (to_map.transform_point2(in_editor + turn * point) - spawned_at)
            });
            let is_whole = outlines.len() == 1;
            for blocker in outlines.into_iter().map(NavBlocker::polygon) {
                if !is_whole {
                    edits.spawn((blocker, InLayer(layer_entity), ChildOf(entity)));
                } else if edits.insert(entity, blocker) {
                    edits.insert(entity, InLayer(layer_entity));
                }
            }
        }
    }

    /// The outlines that an object blocks on the editor's screen, from its origin and before its rotation.
    fn outlines(&self, object: &Object, is_wall: bool) -> Vec<Outline> {
        let grid = Vec2::from(self.cells.grid_size);
        let line_width = if self.is_isometric() { grid.y } else { grid.max_element() };
        let (Some(placed), TiledObject::Tile { width, height }) =
            (object.get_tile(), TiledObject::from_object_data(object))
        else {
            let outlines = if is_wall { shapes::outlines(object, line_width) } else { Vec::new() };
            return shapes::moved(outlines, |point| self.project(point));
        };
        let Some(tile) = placed.get_tile() else { return Vec::new() };
        let flip = TileFlip { x: placed.flip_h, y: placed.flip_v, d: false };
        let counts = |shape: &_| is_wall || self.rule.counts_shape(shape);
        let mut outlines = self.rule.shapes_of(&tile, grid.max_element(), counts);
        if is_wall && outlines.is_empty() {
            let far = Vec2::from(tile_size(&tile)) * Y_UP;
            outlines.push(vec![Vec2::ZERO, far.with_y(0.0), far, far.with_x(0.0)]);
        }
        let size = vec2(width, height);
        let to_screen = image_to_screen(&tile, size, Pose { flip, sixths: 0 });
        let pivot = self.pivot(tile.tileset().object_alignment) * size;
        shapes::moved(outlines, |point| to_screen.transform_point2(point) - pivot)
    }

    /// Where a tile object's origin is in its picture.
    fn pivot(&self, alignment: ObjectAlignment) -> Vec2 {
        match alignment {
            ObjectAlignment::Unspecified if self.is_isometric() => vec2(0.5, 0.0),
            ObjectAlignment::Unspecified | ObjectAlignment::BottomLeft => vec2(0.0, 0.0),
            ObjectAlignment::Bottom => vec2(0.5, 0.0),
            ObjectAlignment::BottomRight => vec2(1.0, 0.0),
            ObjectAlignment::Left => vec2(0.0, 0.5),
            ObjectAlignment::Center => vec2(0.5, 0.5),
            ObjectAlignment::Right => vec2(1.0, 0.5),
            ObjectAlignment::TopLeft => vec2(0.0, 1.0),
            ObjectAlignment::Top => vec2(0.5, 1.0),
            ObjectAlignment::TopRight => vec2(1.0, 1.0),
        }
    }

    /// Where the loader puts the entity in its layer. The game may have moved it since.
    fn spawned_at(&self, object: &Object) -> Vec2 {
        let place = self.asset.object_relative_position(object, self.anchor);
        match TiledObject::from_object_data(object) {
            TiledObject::Tile { width, .. } if self.is_isometric() => place - Vec2::X * width / 2.0,
            _ => place,
        }
    }

    fn is_isometric(&self) -> bool {
        self.asset.map.orientation == Orientation::Isometric
    }

    /// From the space of objects to the editor's screen. On an isometric map objects lie on the ground.
    fn project(&self, point: Vec2) -> Vec2 {
        if self.is_isometric() {
            shapes::project(point, self.cells.grid_size.into())
        } else {
            point
        }
    }

    /// From the editor's screen, with y up, to the map's space. The two agree on the top left cell.
    fn editor_to_map(&self) -> Affine2 {
        let (map, grid) = (&self.asset.map, Vec2::from(self.cells.grid_size));
        let side = map.hex_side_length.unwrap_or(0) as f32;
        let indent = if map.stagger_index == StaggerIndex::Even { 1.0 } else { 0.5 };
        // The loader spaces hexagons by three quarters of their length, whatever their side.
        let (pitch, drawn_pitch, centre) = match (map.orientation, map.stagger_axis) {
            (Orientation::Hexagonal, StaggerAxis::X) => (
                grid.with_x((grid.x + side) / 2.0),
                grid * vec2(0.75, 1.0),
                grid * vec2(0.5, indent),
            ),
            (Orientation::Hexagonal, StaggerAxis::Y) => (
                grid.with_y((grid.y + side) / 2.0),
                grid * vec2(1.0, 0.75),
                grid * vec2(indent, 0.5),
            ),
            (Orientation::Isometric, _) => (grid.yy(), grid.yy(), grid.yy() / 2.0),
            _ => (grid, grid, grid / 2.0),
        };
        let in_editor = self.project((first_cell(map).as_vec2() * pitch + centre) * Y_UP);
        let top_left = ivec2(0, self.cells.size.y as i32 - 1);
        Affine2::from_translation(self.cells.origin + self.cells.centre(top_left))
            * Affine2::from_scale(drawn_pitch / pitch)
            * Affine2::from_translation(-in_editor - self.ground_offset)
    }
}

/// The editor's numbers for the top left cell of what the loader spawns.
fn first_cell(map: &tiled::Map) -> IVec2 {
    let chunks = map.layers().filter_map(|layer| match layer.as_tile_layer()? {
        TileLayer::Infinite(layer) => layer.chunks().map(|(at, _)| at.into()).reduce(IVec2::min),
        TileLayer::Finite(_) => None,
    });
    let size = uvec2(ChunkData::WIDTH, ChunkData::HEIGHT).as_ivec2();
    chunks.reduce(IVec2::min).unwrap_or_default() * size
}
