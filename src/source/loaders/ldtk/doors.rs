//! Gives blockers to the entities that a rule calls walls.

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_ecs_ldtk::{prelude::*, utils::ldtk_pixel_coords_to_translation_pivoted};
use bevy_ecs_tilemap::prelude::*;

use super::{
    LdtkNav,
    layers::entities_of,
    project::{LevelData, offset_of},
};
use crate::source::{
    NavBlocker, OnGrid,
    loaders::{edits::Edits, watch::children},
};

impl LdtkNav {
    /// `own_grid` is the level's grid, unless that is the grid of the whole project.
    pub(super) fn block_entities(
        &self,
        data: &LevelData,
        level: Entity,
        own_grid: Option<Entity>,
        edits: &mut Edits,
    ) {
        let world = edits.world;
        // A `Worldly` entity has left its layer for the project.
        let project = world.get(level).map(ChildOf::parent);
        let homes = children(world, level).filter(|&it| world.get::<TileStorage>(it).is_none());
        let spawned: HashMap<&str, (Entity, &Transform)> = (homes.chain(project))
            .flat_map(|home| children(world, home))
            .filter_map(|it| Some((world.get::<EntityIid>(it)?.as_str(), (it, world.get(it)?))))
            .collect();
        for layer in data.layers {
            let is_excluded = entities_of(layer, level, world).next().is_none();
            for instance in &layer.entity_instances {
                let is_wall = self.wall_entities.contains(&instance.identifier);
                let size = ivec2(instance.width, instance.height);
                if let Some(&(entity, transform)) = spawned.get(instance.iid.as_str()) {
                    if is_wall {
                        let size = size.as_vec2() / transform.scale.xy().abs();
                        edits.insert(entity, NavBlocker::rectangle(size));
                    }
                    let blocks = is_wall || world.get::<NavBlocker>(entity).is_some();
                    if let Some(grid) = own_grid.filter(|_| blocks)
                        && world.get::<Worldly>(entity).is_some()
                    {
                        edits.insert(entity, OnGrid(grid));
                    }
                } else if is_wall && is_excluded {
                    let (corner, height) = (instance.px, data.level.px_hei);
                    let centre = offset_of(layer)
                        + ldtk_pixel_coords_to_translation_pivoted(
                            corner,
                            height,
                            size,
                            instance.pivot,
                        );
                    edits.spawn((
                        Name::new(instance.identifier.clone()),
                        NavBlocker::rectangle(size.as_vec2()),
                        Transform::from_translation(centre.extend(0.0)),
                        ChildOf(level),
                    ));
                }
            }
        }
    }
}
