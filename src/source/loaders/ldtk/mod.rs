//! Levels that bevy_ecs_ldtk has spawned.

mod depths;
mod doors;
mod layers;
mod level;
mod project;
mod rule;

use bevy::prelude::*;
use bevy_ecs_ldtk::prelude::*;

use super::watch;
pub use depths::LdtkDepth;
pub(super) use depths::select_depths;
pub use rule::LdtkNav;

pub(super) fn add_observers(app: &mut App) {
    watch::add_observers::<LdtkNav>(app);
    app.register_type::<LdtkNav>().add_observer(read_new_level);
}

/// The loader removes `Respawn` as soon as it has filled a level, which is earlier than its messages.
fn read_new_level(
    filled: On<Remove, Respawn>,
    levels: Query<(), With<LevelIid>>,
    mut commands: Commands,
) {
    let level = filled.entity;
    if levels.contains(level) {
        commands.queue(move |world: &mut World| watch::read_spawned::<LdtkNav>(world, level));
    }
}
