//! A grid for each `worldDepth`. Levels must stay children of their project, so each has a `GridAlias`.

use std::collections::BTreeSet;

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use bevy_ecs_ldtk::prelude::*;

use super::project::LevelData;
use crate::source::{
    NavGrid,
    hints::GridAlias,
    loaders::{edits::Edits, watch::children},
};

/// Marks the grid of one `worldDepth` of an LDtk project that has several. Find the entity by this, for
/// an [`OnGrid`](crate::OnGrid) or a [`NavLink`](crate::NavLink).
///
/// The plugin spawns a grid for each depth, as a child of the entity with the project's
/// [`NavGrid`]. These grids stay while levels come and go.
#[derive(Component, Debug, Clone, Copy, PartialEq, Eq)]
#[component(immutable)]
pub struct LdtkDepth {
    /// The `worldDepth` of the grid's levels.
    pub depth: i32,
    /// The index of their world, if the project has LDtk's option for several worlds.
    pub world: Option<usize>,
}

/// The grid of a level's depth, among the children of `grid`. `None` if the project has only one depth.
pub(super) fn depth_grid(data: &LevelData, grid: Entity, edits: &mut Edits) -> Option<Entity> {
    let levels = data.project.iter_raw_levels_with_indices();
    let depths = BTreeSet::from_iter(levels.map(|(place, level)| (place.world, level.world_depth)));
    if depths.len() < 2 {
        return None;
    }
    let (ecs, mut own) = (edits.world, None);
    for (world, depth) in depths {
        let marker = LdtkDepth { depth, world };
        let known = children(ecs, grid).find(|&child| ecs.get(child) == Some(&marker));
        let entity = known.unwrap_or_else(|| {
            let (name, floor) =
                (Name::new(format!("Depth {depth}")), NavGrid::default().with_empty_floor());
            edits.commands.spawn((marker, name, floor, ChildOf(grid))).id()
        });
        own = own.or(((world, depth) == (data.world, data.level.world_depth)).then_some(entity));
    }
    own
}

/// Brings the depth of the selected level to the foreground, or else the loaded depth nearest to 0.
pub(in crate::source::loaders) fn select_depths(
    levels: Query<(&GridAlias, &LevelIid, &ChildOf)>,
    (depths, handles): (Query<(&LdtkDepth, &ChildOf)>, Query<&LdtkProjectHandle>),
    (projects, selection): (Option<Res<Assets<LdtkProject>>>, Option<Res<LevelSelection>>),
    split_grids: Query<(Entity, &GridAlias), Without<LevelIid>>,
    mut chosen: Local<EntityHashMap<((bool, u32, i32, Option<usize>), GridAlias)>>,
    mut commands: Commands,
) {
    let is_selected = |iid: &LevelIid, project: Entity| {
        let project = projects.as_ref()?.get(handles.get(project).ok()?)?;
        let place = project.get_level_metadata_by_iid(iid.get())?.indices();
        Some(selection.as_ref()?.is_match(place, project.get_raw_level_at_indices(place)?))
    };
    for (&alias, iid, &ChildOf(project)) in &levels {
        let Ok((&LdtkDepth { depth, world }, &ChildOf(grid))) = depths.get(alias.0) else {
            continue;
        };
        let rank = (is_selected(iid, project) != Some(true), depth.unsigned_abs(), depth, world);
        if chosen.get(&grid).is_none_or(|&(best, _)| rank < best) {
            chosen.insert(grid, (rank, alias));
        }
    }
    for (grid, _) in split_grids.iter().filter(|(grid, _)| !chosen.contains_key(grid)) {
        commands.entity(grid).try_remove::<GridAlias>();
    }
    for (grid, (_, alias)) in chosen.drain() {
        if split_grids.get(grid) != Ok((grid, &alias)) {
            commands.entity(grid).try_insert(alias);
        }
    }
}
