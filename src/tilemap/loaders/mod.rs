//! Translates levels from Tiled and LDtk into the components that any tilemap uses.

mod edits;
mod faults;
#[cfg(feature = "ldtk")]
mod ldtk;
mod stand_ins;
#[cfg(feature = "tiled")]
mod tiled;
mod watch;

use bevy::prelude::*;

#[cfg(feature = "ldtk")]
pub use ldtk::LdtkNav;
#[cfg(feature = "tiled")]
pub use tiled::TiledNav;

pub(crate) fn add_observers(app: &mut App) {
    #[cfg(feature = "ldtk")]
    ldtk::add_observers(app);
    #[cfg(feature = "tiled")]
    tiled::add_observers(app);
}
