//! Agents as plain data: their orders, their plans, and their steps through the crowd.

mod delay;
mod edits;
mod errand;
mod escape;
mod gatherings;
mod intent;
mod motion;
mod order;
mod planner;
mod progress;
mod queue;
mod replanning;
mod report;
mod resting;
mod scene;
mod setbacks;
mod step;
mod summary;
mod tile_locked;
mod walker;
mod walkers;

pub(crate) use errand::{Errand, Manner, Stops};
pub(crate) use order::{Goal, Order, Traits};
pub(crate) use planner::Planner;
pub use report::BlockReason;
pub(crate) use report::{Activity, News};
pub(crate) use scene::{NavWorld, NavWorlds, Obstacle, WorldId, name_of, world_named};
pub(crate) use setbacks::HoldUp;
pub(crate) use summary::Summary;
pub(crate) use walker::Walker;
