use bevy::{
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};

use super::{
    AgentRoute, AgentVelocity, LinkEntered, PathAgent, PathArrived, PathBlocked, PathBudget,
    PathFailed, PathStatus, cadence, events::Outbox, handle, saving, systems,
};
use crate::{
    planner::Planner,
    source::{self, Grids},
    world::NavWorlds,
};

/// Moves every entity with a [`PathRequest`](super::PathRequest) over the tilemaps of a
/// [`NavGrid`](crate::NavGrid), in `Update`.
#[derive(Debug, Clone, Copy, Default)]
pub struct GbfsPathingPlugin;

impl GbfsPathingPlugin {
    /// The same plugin, running in another schedule, such as `FixedUpdate`.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_gbfs_pathing::prelude::*;
    /// App::new().add_plugins(GbfsPathingPlugin::in_schedule(FixedUpdate));
    /// ```
    pub fn in_schedule(schedule: impl ScheduleLabel) -> ScheduledPathingPlugin {
        ScheduledPathingPlugin(schedule.intern())
    }
}

impl Plugin for GbfsPathingPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(Self::in_schedule(Update));
    }
}

/// The plugin in a schedule of the game's choice: see [`GbfsPathingPlugin::in_schedule`].
#[derive(Debug, Clone)]
pub struct ScheduledPathingPlugin(InternedScheduleLabel);

/// The schedule that the plugin runs in.
#[derive(Resource, Debug)]
pub(crate) struct PathingSchedule(pub(crate) InternedScheduleLabel);

/// The set that holds all the [`PathingSystems`]. Give it a run condition to pause the plugin.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs_pathing::prelude::*;
/// # #[derive(States, Debug, Clone, PartialEq, Eq, Hash)]
/// # enum GameState { Playing }
/// App::new().configure_sets(Update, AllPathingSystems.run_if(in_state(GameState::Playing)));
/// ```
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct AllPathingSystems;

/// The plugin's stages, which run in this order.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum PathingSystems {
    /// Reads tilemaps, tiles, blockers and links. Edit the map before this for it to count in this frame.
    ReadMap,
    /// Reads orders and positions. Give orders and move targets before this.
    ReadAgents,
    /// Spends the [`PathBudget`] on the index, routes and detours.
    Plan,
    /// Works out each agent's step among the others.
    Steer,
    /// Writes transforms, velocities, routes and statuses, and sends events. Read them after this.
    Apply,
}

impl Plugin for ScheduledPathingPlugin {
    fn build(&self, app: &mut App) {
        use PathingSystems::{Apply, Plan, ReadAgents, ReadMap, Steer};
        #[cfg(any(feature = "tiled", feature = "ldtk"))]
        app.add_plugins(source::loaders::add_observers);
        app.register_type::<(PathStatus, AgentRoute, AgentVelocity)>()
            .init_resource::<Grids>()
            .insert_resource(PathingSchedule(self.0))
            .init_resource::<NavWorlds>()
            .init_resource::<Planner>()
            .init_resource::<systems::Stages>()
            .init_resource::<systems::Landings>()
            .init_resource::<Outbox>()
            .init_resource::<PathBudget>()
            .add_message::<PathArrived>()
            .add_message::<PathBlocked>()
            .add_message::<PathFailed>()
            .add_message::<LinkEntered>()
            .add_observer(systems::leave_link)
            .add_plugins((source::add_observers, handle::add_observers))
            .add_plugins((cadence::add_systems, saving::register_types));

        let read_map = (source::read_map::<PathAgent>(), systems::read_links);
        let read_agents = (
            // Events are left over only while `Apply` is paused.
            systems::send_events,
            systems::cross_links,
            systems::read_agents,
            systems::read_obstacles,
            systems::warn_of_missing_grid,
        );
        let apply = (systems::write_agents, systems::note_patrol_stops, systems::send_events);
        let stages = (ReadMap, ReadAgents, Plan, Steer, Apply).chain().in_set(AllPathingSystems);
        app.configure_sets(self.0, (stages, AllPathingSystems.before(TransformSystems::Propagate)))
            .add_systems(
                self.0,
                (
                    read_map.chain().in_set(ReadMap),
                    read_agents.chain().in_set(ReadAgents),
                    systems::plan.in_set(Plan),
                    systems::steer.in_set(Steer),
                    apply.chain().in_set(Apply),
                    systems::stop_if_paused.after(AllPathingSystems),
                ),
            );
    }

    fn finish(&self, app: &mut App) {
        handle::heed_disabling_components(app.world_mut());
    }
}
