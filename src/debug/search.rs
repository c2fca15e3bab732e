//! The nodes that one search expanded.

use bevy::{color::palettes::css, prelude::*};

use super::{PathingGizmos, view::Views};
use crate::{planner::Planner, source::Grids};

/// Put this on an agent to make the debug view show only that agent's searches, from its next
/// search on. While no entity has this component, the view shows the latest search of any agent.
#[derive(Component, Reflect, Debug, Clone, Copy, Default, PartialEq, Eq)]
#[reflect(Component, Debug, Clone, Default, PartialEq)]
#[type_path = "bevy_gbfs_pathing"]
pub struct ShowSearch;

/// Tells the planner whose searches to keep, if any.
pub(super) fn watch(
    mut planner: ResMut<Planner>,
    store: Res<GizmoConfigStore>,
    marked: Query<Entity, With<ShowSearch>>,
) {
    let watch = &mut planner.log_mut().watch;
    if PathingGizmos::shows(&store, |parts| parts.search) {
        let owners = &mut watch.get_or_insert_default().owners;
        owners.clear();
        owners.extend(marked.iter().map(Entity::to_bits));
        owners.sort_unstable();
    } else {
        *watch = None;
    }
}

pub(super) fn draw(
    mut gizmos: Gizmos<PathingGizmos>,
    planner: Res<Planner>,
    grids: Res<Grids>,
    views: Views,
) {
    if let Some(watch) = &planner.log().watch
        && let Some((world_id, _)) = watch.subject.filter(|&(_, owner)| watch.wants(owner))
        && let Some(space) = grids.spaces.get(world_id)
    {
        let (seen, colour) = (views.bounds(), LinearRgba::from(css::AQUA));
        let arms = [Vec2::X, Vec2::Y].map(|arm| space.to_world.transform_vector2(0.2 * arm));
        let nodes = watch.nodes.iter().map(|&node| space.world_point(node));
        for node in nodes.filter(|&node| seen.contains(node)) {
            arms.iter().for_each(|&arm| gizmos.line_2d(node - arm, node + arm, colour));
        }
    }
}
