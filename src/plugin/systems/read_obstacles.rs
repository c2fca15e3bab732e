use bevy::prelude::*;
use slotmap::SecondaryMap;

use super::places::Places;
use crate::{
    agent::WorldId,
    crowd::Groups,
    locomotion::Obstacle,
    plugin::{NavObstacle, PathAgent, obstacle::ObstacleTrack},
    source::{GridFinder, GridSpace, Grids, OnGrid, WorldTransforms},
    world::NavWorlds,
};

/// An obstacle that moves farther than this many tiles in a frame has jumped, and has no velocity.
const JUMP: f32 = 4.0;
/// A move by a smaller share of its coordinates is rounding, from moving along with the grid.
const ROUNDING: f32 = 4.0 * f32::EPSILON;

type Obstacles<'w, 's> = Query<
    'w,
    's,
    (
        Entity,
        &'static NavObstacle,
        &'static Transform,
        Option<&'static ChildOf>,
        Option<&'static OnGrid>,
        &'static mut ObstacleTrack,
    ),
    Without<PathAgent>,
>;

pub(in crate::plugin) fn read_obstacles(
    mut obstacles: Obstacles,
    (transforms, finder): (WorldTransforms, GridFinder),
    time: Res<Time>,
    (grids, mut worlds): (Res<Grids>, ResMut<NavWorlds>),
    mut last_spaces: Local<SecondaryMap<WorldId, GridSpace>>,
) {
    worlds.values_mut().for_each(|world| world.obstacles.clear());
    let mut places = Places::new(&transforms);
    for (entity, obstacle, transform, parent, given, mut track) in &mut obstacles {
        let feet = places.locate(transform, parent) + obstacle.feet_offset;
        let was_refused = std::mem::replace(
            &mut track.is_refused,
            !feet.is_finite() || !obstacle.has_valid_radius(),
        );
        if track.is_refused {
            if !was_refused && obstacle.has_valid_radius() {
                error!(
                    "The `NavObstacle` on {entity} is ignored: its position and `feet_offset` must be finite"
                );
            } else if !was_refused {
                error!(
                    "The `NavObstacle` on {entity} is ignored: its `radius` must be from 0 to {} tiles",
                    NavObstacle::MAX_RADIUS
                );
            }
            continue;
        }
        let last_feet = track.feet.replace(feet);
        let given = finder.given(entity, given).map(|OnGrid(grid)| grids.of(grid));
        let spaces = &grids.spaces;
        for (id, world) in
            worlds.iter_mut().filter(|&(id, _)| given.is_none_or(|given| given == Some(id)))
        {
            let position = spaces[id].tile_point(feet);
            // The grid may have moved too.
            let last =
                last_feet.zip(last_spaces.get(id)).map(|(feet, space)| space.tile_point(feet));
            let motion = position - last.unwrap_or(position);
            // Rows of hexagons are less than a tile apart.
            let reach = (1.2 * obstacle.radius) as i32 + 2;
            if world.map.bounds().inflate(reach).contains(spaces[id].cell_at(feet)) {
                let coordinates =
                    spaces[id].to_tiles.transform_vector2(feet).length() + position.length();
                let has_velocity = time.delta_secs() > 0.0
                    && (ROUNDING * coordinates..JUMP).contains(&motion.length());
                world.obstacles.push(Obstacle {
                    position,
                    velocity: if has_velocity { motion / time.delta_secs() } else { Vec2::ZERO },
                    radius: obstacle.radius,
                    groups: Groups { member_of: obstacle.member_of, avoids: 0 },
                });
            }
        }
    }
    last_spaces.extend(&grids.spaces);
}
