//! What the project's file says of a level.

use bevy::prelude::*;
use bevy_ecs_ldtk::{
    assets::{LdtkExternalLevel, LdtkProjectData},
    ldtk::{Level, WorldLayout},
    prelude::*,
};

pub(super) struct LevelData<'a> {
    pub(super) project: &'a LdtkProject,
    /// Which of the project's worlds the level is in.
    pub(super) world: Option<usize>,
    pub(super) level: &'a Level,
    /// Topmost first.
    pub(super) layers: &'a [LayerInstance],
}

impl<'a> LevelData<'a> {
    pub(super) fn of(level: Entity, world: &'a World) -> Option<Self> {
        let handle = world.get::<LdtkProjectHandle>(world.get::<ChildOf>(level)?.parent())?;
        let project = world.get_resource::<Assets<LdtkProject>>()?.get(handle)?;
        let iid = world.get::<LevelIid>(level)?.get();
        let loaded = match project.data() {
            LdtkProjectData::Standalone(project) => project.get_loaded_level_by_iid(iid),
            LdtkProjectData::Parent(project) => {
                let levels = world.get_resource::<Assets<LdtkExternalLevel>>()?;
                project.get_external_level_by_iid(levels, iid)
            }
        }?;
        Some(Self {
            project,
            world: project.get_level_metadata_by_iid(iid)?.indices().world,
            level: project.get_raw_level_by_iid(iid)?,
            layers: loaded.layer_instances(),
        })
    }

    /// The bottom left corner of the level's world, in the space of the project's entity. A level that
    /// has no place in a world is a world by itself.
    pub(super) fn corner_of_world(&self, settings: &LdtkSettings) -> Vec2 {
        let corner = |level: &Level| {
            vec2(level.world_x as f32, -(level.world_y as f32 + level.px_hei as f32))
        };
        let json = self.project.json_data();
        let (layout, levels) = match self.world.and_then(|index| json.worlds.get(index)) {
            Some(world) => (&world.world_layout, &world.levels),
            None => (&json.world_layout, &json.levels),
        };
        match (settings.level_spawn_behavior, layout) {
            (LevelSpawnBehavior::UseZeroTranslation, _) => Vec2::ZERO,
            (_, Some(WorldLayout::LinearHorizontal | WorldLayout::LinearVertical)) => {
                corner(self.level)
            }
            _ => levels.iter().map(corner).fold(corner(self.level), Vec2::min),
        }
    }
}

/// The offset from a level's origin to its layer's origin.
pub(super) fn offset_of(layer: &LayerInstance) -> Vec2 {
    vec2(layer.px_total_offset_x as f32, -(layer.px_total_offset_y as f32))
}
