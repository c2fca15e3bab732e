//! A dungeon's plan and its looks.

use bevy::prelude::*;
use bevy_ecs_tilemap::{helpers::square_grid::neighbors::Neighbors, prelude::*};
use bevy_gbfs_pathing::prelude::NavWall;

use super::{Look, TILE, centre_of};

const PLAN: &str = include_str!("dungeon.txt");
pub const SIZE: UVec2 = uvec2(53, 28);

#[derive(Clone, Copy, PartialEq)]
pub enum Ground {
    Floor,
    Rug,
    Water,
    Wall,
}

#[derive(Component)]
struct Glow;

pub fn plugin(app: &mut App) {
    app.add_systems(PostUpdate, paint.run_if(walls_changed));
}

pub fn ground(at: UVec2) -> Ground {
    match PLAN.lines().nth_back(at.y as usize).map(|row| row.as_bytes()[at.x as usize]) {
        Some(b'.') => Ground::Floor,
        Some(b'=') => Ground::Rug,
        Some(b'~') => Ground::Water,
        _ => Ground::Wall,
    }
}

/// A random point of the plan's dry floor, in the world.
pub fn any_floor() -> Vec2 {
    loop {
        let at = uvec2(fastrand::u32(..SIZE.x), fastrand::u32(..SIZE.y));
        if matches!(ground(at), Ground::Floor | Ground::Rug) {
            return centre_of(at.as_vec2(), SIZE)
                + 0.4 * TILE * (vec2(fastrand::f32(), fastrand::f32()) - 0.5);
        }
    }
}

fn walls_changed(
    built: Query<(), Added<NavWall>>,
    mut knocked_down: RemovedComponents<NavWall>,
) -> bool {
    knocked_down.read().count() + built.count() > 0
}

fn paint(
    mut commands: Commands,
    mut tiles: Query<(Entity, &TilePos, &mut TileTextureIndex)>,
    (storage, walls): (Single<&TileStorage>, Query<(), With<NavWall>>),
    glows: Query<Entity, With<Glow>>,
    assets: Res<AssetServer>,
) {
    glows.iter().for_each(|glow| commands.entity(glow).despawn());
    for (tile, position, mut picture) in &mut tiles {
        let at = UVec2::from(position);
        let around = Neighbors::get_square_neighboring_positions(position, &storage.size, true)
            .entities(&storage);
        let is_floor = |tile: Option<Entity>| tile.is_some_and(|tile| !walls.contains(tile));
        let look = match ground(at) {
            _ if walls.contains(tile) && is_floor(around.south) => match (at.x + 3 * at.y) % 10 {
                0 | 5 => Look::Torch,
                7 => Look::Banner,
                _ => Look::Bricks,
            },
            _ if walls.contains(tile) && around.iter().any(|&tile| is_floor(Some(tile))) => {
                Look::WallTop
            }
            _ if walls.contains(tile) => Look::Rock,
            Ground::Water => Look::Water,
            Ground::Rug => Look::Rug,
            _ if !is_floor(around.north) => Look::Shaded,
            _ => {
                match fastrand::Rng::with_seed(position.to_index(&storage.size) as u64).u32(..20) {
                    0 => Look::Cracked,
                    1 => Look::Mossy,
                    2..10 => Look::DarkFlagstone,
                    _ => Look::Flagstone,
                }
            }
        };
        picture.set_if_neq(look.index());
        if look == Look::Torch {
            let sprite = Sprite {
                custom_size: Some(Vec2::splat(6.0 * TILE)),
                ..Sprite::from_image(assets.load("glow.png"))
            };
            commands.spawn((
                Glow,
                sprite,
                Transform::from_translation(centre_of(at.as_vec2(), SIZE).extend(1.0)),
            ));
        }
    }
}
