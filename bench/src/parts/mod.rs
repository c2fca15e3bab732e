//! Each part prints one table.

pub mod budget;
pub mod burst;
pub mod costs;
pub mod crowd;
pub mod paths;
pub mod scenes;
pub mod tile_locked;
