use bevy::prelude::*;

use super::places::Places;
use crate::{
    agent::Obstacle,
    crowd::Groups,
    plugin::{NavObstacle, PathAgent, obstacle::ObstacleTrack},
    tilemap::{Grids, OnGrid, WorldTransforms},
};

/// An obstacle that moves farther than this many tiles in a frame has jumped, and has no velocity.
const JUMP: f32 = 4.0;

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
    transforms: WorldTransforms,
    time: Res<Time>,
    mut grids: ResMut<Grids>,
) {
    grids.scenes.values_mut().for_each(|scene| scene.obstacles.clear());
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
        let motion = feet - track.feet.replace(feet).unwrap_or(feet);
        let given = given.map(|&OnGrid(grid)| grids.of(grid));
        let Grids { scenes, spaces, .. } = &mut *grids;
        for (id, scene) in
            scenes.iter_mut().filter(|&(id, _)| given.is_none_or(|given| given == Some(id)))
        {
            let (position, motion) =
                (spaces[id].tile_point(feet), spaces[id].to_tiles.transform_vector2(motion));
            // Rows of hexagons are less than a tile apart.
            let reach = (1.2 * obstacle.radius) as i32 + 2;
            if scene.map.bounds().inflate(reach).contains(spaces[id].cell_at(feet)) {
                let has_velocity = time.delta_secs() > 0.0 && motion.length() < JUMP;
                scene.obstacles.push(Obstacle {
                    position,
                    velocity: if has_velocity { motion / time.delta_secs() } else { Vec2::ZERO },
                    radius: obstacle.radius,
                    groups: Groups { member_of: obstacle.member_of, avoids: 0 },
                });
            }
        }
    }
}
