//! What a game touches: components, events, the budget, and the systems that join them to the rest.

mod agent;
mod budget;
mod cadence;
mod enrolment;
mod events;
mod goal_list;
mod link;
mod obstacle;
mod output;
mod patrol_progress;
mod query;
mod request;
mod saving;
mod schedule;
mod status;
mod systems;

pub use agent::{AvoidanceGroups, Movement, Mover, PathAgent, TurnBased};
pub use budget::PathBudget;
pub use events::{LinkEntered, PathArrived, PathBlocked, PathFailed};
pub use link::{CrossingLink, NavLink, Traversal};
pub use obstacle::NavObstacle;
pub use output::{AgentRoute, AgentVelocity};
pub use query::{GridQuery, GridRange, NavPlace, NavQuery};
pub use request::{PathGoal, PathRequest};
pub use saving::{detach_from_unsaved_parents, pathing_save_filter};
pub use schedule::{AllPathingSystems, GbfsPathingPlugin, PathingSystems, ScheduledPathingPlugin};
pub use status::{FailReason, InvalidValue, PathStatus, WaitReason};
pub(crate) use {schedule::PathingSchedule, systems::Planning};
