//! Each part prints one table.

pub mod burst;
pub mod paths;
