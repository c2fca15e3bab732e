//! Translates levels from Tiled and LDtk into the components that any tilemap uses.

mod alignment;
mod cells;
mod edits;
mod faults;
#[cfg(feature = "ldtk")]
mod ldtk;
mod stand_ins;
#[cfg(feature = "tiled")]
mod tiled;
mod watch;

use bevy::{
    ecs::{schedule::ScheduleConfigs, system::ScheduleSystem},
    prelude::*,
};

#[cfg(feature = "ldtk")]
pub use ldtk::{LdtkDepth, LdtkNav};
#[cfg(feature = "tiled")]
pub use tiled::TiledNav;

pub(crate) fn add_observers(app: &mut App) {
    alignment::add_observers(app);
    #[cfg(feature = "ldtk")]
    ldtk::add_observers(app);
    #[cfg(feature = "tiled")]
    tiled::add_observers(app);
}

/// Systems that follow the game's changes that no observer sees.
pub(super) fn follow_game() -> ScheduleConfigs<ScheduleSystem> {
    (
        alignment::copy_placed_tiles,
        alignment::copy_textures,
        #[cfg(feature = "ldtk")]
        ldtk::select_depths,
    )
        .into_configs()
}
