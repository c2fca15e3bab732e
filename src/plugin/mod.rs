//! What a game touches: components, events, the budget, and the systems that join them to the rest.

mod agent;
mod budget;
mod cadence;
mod events;
mod goal_list;
mod handle;
mod link;
mod obstacle;
mod output;
mod query;
mod request;
mod saved_request;
mod saving;
mod schedule;
mod systems;

use crate::agent::{FailReason, InvalidValue, PathStatus, WaitReason};
pub use agent::{AvoidanceGroups, Movement, Mover, PathAgent, TurnBased};
pub use budget::PathBudget;
pub use events::{LinkEntered, PathArrived, PathBlocked, PathFailed};
pub use link::{CrossingLink, NavLink, Traversal};
pub use obstacle::NavObstacle;
pub use output::{AgentRoute, AgentVelocity};
pub use query::{GridQuery, GridRange, NavPlace, NavQuery};
pub use request::{PathGoal, PathRequest, RequestKind};
pub use saving::{detach_from_unsaved_parents, pathing_save_filter};
pub(crate) use schedule::PathingSchedule;
pub use schedule::{AllPathingSystems, GbfsPathingPlugin, PathingSystems, ScheduledPathingPlugin};
