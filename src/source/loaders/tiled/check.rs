//! Finds the names in a rule that match nothing.

use bevy_ecs_tiled::prelude::tiled::{Map, Tile};

use super::{
    layers::FlatLayer,
    properties::Properties,
    rule::{Meaning, Role, TiledNav},
    shapes::collision_shapes,
};
use crate::source::loaders::{edits::Mark, faults::Faults};

/// A name need only be in one of `maps`.
pub(super) fn check(rule: &TiledNav, maps: &[&Map], faults: &mut Faults) {
    let layers = || maps.iter().flat_map(|map| FlatLayer::all_of(map));
    let objects = || layers().flat_map(|layer| layer.objects());
    let tiles = || {
        let tilesets = maps.iter().flat_map(|map| map.tilesets());
        tilesets.flat_map(|tileset| tileset.tiles()).map(|(_, tile)| tile)
    };

    // The loader keeps one entity for each id, and gives 0 to all that have none.
    for layers in maps.iter().map(|map| FlatLayer::all_of(map)) {
        let objects = layers.iter().flat_map(|layer| layer.objects());
        for (kind, unnumbered) in [
            ("layers", layers.iter().filter(|it| it.data.id() == 0).count()),
            ("objects", objects.filter(|it| it.id() == 0).count()),
        ] {
            if unnumbered > 1 {
                faults.add(format!(
                    "{kind} with no id can't be told apart. Save the map again in Tiled"
                ));
            }
        }
    }

    for (name, role) in &rule.layers {
        let needs_tiles = !matches!(role, Role::Marked(Mark::Wall) | Role::Ignored);
        let fitting = layers().filter(|it| !needs_tiles || it.data.as_tile_layer().is_some());
        let names = fitting.flat_map(|layer| {
            let is_scenery = layer.has_parallax && *role != Role::Ignored;
            let note = if is_scenery { " (scenery, as it has parallax)" } else { "" };
            layer.names.into_iter().map(move |name| name + note)
        });
        faults.expect(if needs_tiles { "tile layer" } else { "layer" }, name, names);
    }

    for (path, meaning) in &rule.properties {
        let of_tiles = || tiles().map(|tile| Properties::of_tile(&tile));
        let paths = |it: Properties| it.0.into_iter().map(|(path, _)| path);
        if let Meaning::WallIf(value) = meaning {
            let all = || of_tiles().chain(objects().map(|it| Properties::of_object(&it)));
            if faults.expect("property", path, all().flat_map(paths)) {
                let values = all().filter_map(|it| it.get(path).map(str::to_owned));
                faults.expect(&format!("{path:?} value"), value, values);
            }
        } else {
            faults.expect("tile property", path, of_tiles().flat_map(paths));
        }
    }

    // A template may bring a tileset that the map does not list.
    let placed = || objects().filter_map(|object| object.get_tile()?.get_tile());
    for (name, grid_size) in &rule.isometric_tilesets {
        let names = tiles().chain(placed()).map(|tile| tile.tileset().name.clone());
        faults.expect("tileset", name, names);
        if grid_size.min_element() == 0 {
            faults.add(format!("the grid size of the tileset {name:?} is zero"));
        }
    }

    for wanted in rule.shapes.iter().chain(rule.are_shaped_tiles_walls.then_some(&None)) {
        let mut names = tiles().chain(placed()).flat_map(|tile| shape_names(&tile)).peekable();
        match wanted {
            Some(name) => {
                faults.expect("collision shape", name, names.filter(|name| !name.is_empty()));
            }
            None if names.peek().is_none() => faults.add("no tile has a collision shape".into()),
            None => {}
        }
    }
}

fn shape_names(tile: &Tile) -> Vec<String> {
    collision_shapes(tile).flat_map(|shape| [shape.name.clone(), shape.user_type.clone()]).collect()
}
