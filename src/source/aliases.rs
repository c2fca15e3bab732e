//! Which grid an entity stands for, where an editor's levels overlap and each depth has a grid.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    Grids, NavGrid, OnGrid, QueryAll,
    hierarchy::upwards,
    hints::{FirstTile, GridAlias},
};

/// Every [`GridAlias`], as it was last read.
#[derive(Debug, Default)]
pub(super) struct Aliases {
    /// Each entity with its grid, and whether the entity is the `NavGrid` that is split into several.
    all: Vec<(Entity, GridAlias, bool)>,
    background: Vec<Entity>,
}

impl Aliases {
    pub(super) fn resolve(&self, entity: Entity) -> Entity {
        self.all.iter().find(|alias| alias.0 == entity).map_or(entity, |alias| alias.1.0)
    }

    /// Whether `grid` is used only when it is named, or where there is no other grid.
    pub(super) fn is_background(&self, grid: Entity) -> bool {
        self.background.contains(&grid)
    }
}

pub(super) fn read_aliases(
    aliases: QueryAll<(Entity, &GridAlias, Has<NavGrid>)>,
    mut grids: ResMut<Grids>,
) {
    let current = || aliases.iter().map(|(entity, &alias, is_split)| (entity, alias, is_split));
    if current().eq(grids.aliases.all.iter().copied()) {
        return;
    }
    let mut background = Vec::from_iter(current().map(|(_, GridAlias(grid), _)| grid));
    background.sort_unstable();
    background.dedup();
    background.retain(|&grid| !current().any(|(_, alias, is_split)| is_split && alias.0 == grid));
    grids.aliases = Aliases { all: current().collect(), background };
    grids.note_layout_change();
}

/// Finds the grid of an entity from its ancestors. It reads no component that a game can borrow mutably.
#[derive(SystemParam)]
pub(crate) struct GridFinder<'w, 's> {
    aliases: QueryAll<'w, 's, &'static GridAlias>,
    grids: QueryAll<'w, 's, (), With<NavGrid>>,
    levels: QueryAll<'w, 's, (), With<FirstTile>>,
    parents: QueryAll<'w, 's, &'static ChildOf>,
}

impl GridFinder<'_, '_> {
    /// The grid that the entity is, or is a descendant of.
    pub(super) fn above(&self, entity: Entity) -> Option<Entity> {
        upwards(entity, &self.parents).find_map(|member| {
            let alias = self.aliases.get(member).ok().map(|alias| alias.0);
            alias.or(self.grids.contains(member).then_some(member))
        })
    }

    /// Like [`above`](Self::above), but only for a level from an editor and its descendants.
    pub(crate) fn of_level(&self, entity: Entity) -> Option<Entity> {
        let is_in_level = upwards(entity, &self.parents).any(|member| self.levels.contains(member));
        self.above(entity).filter(|_| is_in_level)
    }

    /// The grid that the entity is bound to: by its own [`OnGrid`], or else by its level's depth.
    #[inline]
    pub(crate) fn given(&self, entity: Entity, own: Option<&OnGrid>) -> Option<OnGrid> {
        if own.is_some() || self.aliases.is_empty() {
            return own.copied();
        }
        let mut below_grid =
            upwards(entity, &self.parents).take_while(|&it| !self.grids.contains(it));
        below_grid.find_map(|member| Some(OnGrid(self.aliases.get(member).ok()?.0)))
    }
}
