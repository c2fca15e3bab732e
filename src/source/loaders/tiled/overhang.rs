//! Walls that a tile makes beyond the edge of its map, where another map may be.

use bevy::prelude::*;

use crate::source::{NavBlocker, hints::InLayer, loaders::edits::Edits};

/// On a blocker that is despawned with this tile. A tile has no `Transform`, so it can't be the parent.
#[derive(Component)]
#[relationship(relationship_target = Overhangs)]
struct OverhangOf(Entity);

#[derive(Component)]
#[relationship_target(relationship = OverhangOf, linked_spawn)]
struct Overhangs(Vec<Entity>);

/// Blocks the cell at `place`, in the space of `layer`. A stand-in tile would make the map larger.
pub(super) fn block(place: Vec2, layer: Entity, tile: Option<Entity>, edits: &mut Edits) {
    let transform = Transform::from_translation(place.extend(0.0));
    let blocker = edits.spawn((NavBlocker::default(), InLayer(layer), transform, ChildOf(layer)));
    if let Some(tile) = tile {
        edits.commands.entity(blocker).insert(OverhangOf(tile));
    }
}
