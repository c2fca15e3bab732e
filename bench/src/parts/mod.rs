//! Each part prints one table.

pub mod budget;
pub mod burst;
pub mod paths;
