//! Each part prints one table.

pub mod budget;
pub mod burst;
pub mod crowd;
pub mod edits;
pub mod horde;
pub mod interfaces;
#[cfg(feature = "memory")]
pub mod memory;
pub mod paths;
pub mod scale;
pub mod scenes;
pub mod strategies;
pub mod threads;
pub mod tile_locked;
pub mod variants;
