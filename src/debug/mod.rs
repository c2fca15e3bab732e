//! The debug view: gizmos that show what the plugin sees and does.

mod agents;
mod map;
mod search;
mod view;

use bevy::{camera::CameraUpdateSystems, prelude::*};

pub use search::ShowSearch;

use crate::plugin::{PathingSchedule, PathingSystems};

/// Draws what [`PathingGizmos`] has switched on. In an app without gizmos it warns, and does nothing.
#[derive(Debug, Clone, Copy, Default)]
pub struct PathingDebugPlugin;

/// The parts of the debug view. Switch them, or the whole group, in Bevy's `GizmoConfigStore`.
/// All but `regions` are on by default.
#[derive(GizmoConfigGroup, Reflect, Debug, Clone, PartialEq, Eq)]
#[reflect(Debug, Clone, Default, PartialEq)]
pub struct PathingGizmos {
    /// The edges of walls in red, and of terrains in blue.
    pub walls: bool,
    /// A mark on each tile that costs more than 1 in orange, or less in green. It grows with the ratio.
    pub costs: bool,
    /// The outlines of the index's regions, in one colour for all that connect on foot.
    pub regions: bool,
    /// A violet arrow for each direction in which a [`NavLink`](crate::NavLink) can be taken.
    pub links: bool,
    /// Each agent's route in yellow, or in pink if it ends short of the goal.
    pub paths: bool,
    /// A white arrow to where each agent would be in half a second.
    pub velocities: bool,
    /// A cyan cross on each node that one search expanded: see [`ShowSearch`].
    pub search: bool,
}

impl PathingGizmos {
    /// Every part off, to switch a few on: `PathingGizmos { paths: true, ..PathingGizmos::NONE }`.
    pub const NONE: Self = Self::all(false);
    /// Every part on.
    pub const ALL: Self = Self::all(true);

    const fn all(on: bool) -> Self {
        Self { walls: on, costs: on, regions: on, links: on, paths: on, velocities: on, search: on }
    }

    fn shows(store: &GizmoConfigStore, part: fn(&Self) -> bool) -> bool {
        store.get_config().is_some_and(|(config, parts)| config.enabled && part(parts))
    }
}

#[expect(clippy::derivable_impls, reason = "the lint overlooks the base, whose parts are on")]
impl Default for PathingGizmos {
    fn default() -> Self {
        Self { regions: false, ..Self::ALL }
    }
}

impl Plugin for PathingDebugPlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<(PathingGizmos, ShowSearch)>();
        install(app);
    }

    fn finish(&self, app: &mut App) {
        if !install(app) {
            warn!(
                "`PathingDebugPlugin` draws nothing without `GbfsPathingPlugin` and Bevy's `GizmoPlugin`."
            );
        }
    }
}

#[derive(Resource)]
struct Installed;

/// Adds the systems, once. Returns false if a plugin that they need is not there yet.
fn install(app: &mut App) -> bool {
    let world = app.world();
    let Some(&PathingSchedule(schedule)) = world.get_resource() else { return false };
    // Without these assets, a gizmo group's own system panics.
    let can_draw = world.contains_resource::<Assets<GizmoAsset>>();
    if can_draw && !world.contains_resource::<Installed>() {
        let shows = |part: fn(&PathingGizmos) -> bool| {
            move |store: Res<GizmoConfigStore>| PathingGizmos::shows(&store, part)
        };
        let drawing = (
            map::draw_regions.run_if(shows(|parts| parts.regions)),
            map::draw_costs.run_if(shows(|parts| parts.costs)),
            map::draw_walls.run_if(shows(|parts| parts.walls)),
            map::draw_links.run_if(shows(|parts| parts.links)),
            search::draw.run_if(shows(|parts| parts.search)),
            agents::draw_paths.run_if(shows(|parts| parts.paths)),
            agents::draw_velocities.run_if(shows(|parts| parts.velocities)),
        );
        app.insert_resource(Installed)
            .init_gizmo_group::<PathingGizmos>()
            .add_systems(
                schedule,
                search::watch.after(PathingSystems::ReadAgents).before(PathingSystems::Plan),
            )
            .add_systems(
                PostUpdate,
                drawing.chain().after(TransformSystems::Propagate).after(CameraUpdateSystems),
            );
    }
    can_draw
}
