//! A knight who strolls, or goes where the player clicks, and slimes who follow. It needs only a grid.

use bevy::{input::common_conditions::*, prelude::*};
use bevy_gbfs_pathing::prelude::*;

use crate::common::{Art, Pointer, centre_of};

const SLIMES: usize = 24;

/// For a level that fills `view` tiles round the origin.
#[derive(Resource, Clone, Copy)]
pub struct Parade {
    pub view: UVec2,
}

#[derive(Component)]
struct Knight;

impl Plugin for Parade {
    fn build(&self, app: &mut App) {
        let send = send.run_if(input_just_pressed(MouseButton::Left));
        let gather = gather.run_if(not(any_with_component::<Knight>));
        app.insert_resource(*self).add_systems(
            Update,
            (gather, stroll, send, draw_routes).chain().after(PathingSystems::Apply),
        );
    }
}

impl Parade {
    /// `None` until the level has loaded.
    fn any_floor(&self, nav: &NavQuery) -> Option<Vec2> {
        let any_tile = |_| uvec2(fastrand::u32(..self.view.x), fastrand::u32(..self.view.y));
        let mut places = (0..100).map(any_tile).map(|tile| centre_of(tile.as_vec2(), self.view));
        places.find(|&place| nav.is_free(place))
    }
}

fn gather(mut commands: Commands, parade: Res<Parade>, art: Res<Art>, nav: NavQuery) {
    let Some(at) = parade.any_floor(&nav) else { return };
    let agent = PathAgent { speed: 6.0, priority: 1, ..default() };
    let knight = commands.spawn((Knight, art.knight(at), agent)).id();
    for at in (0..SLIMES).filter_map(|_| parade.any_floor(&nav)) {
        let agent = PathAgent { speed: 2.0 + 1.5 * fastrand::f32(), ..default() };
        let hue = 270.0 + 80.0 * fastrand::f32();
        commands.spawn((art.slime(hue, at), agent, PathRequest::chase(knight)));
    }
}

fn stroll(
    mut commands: Commands,
    knight: Single<(Entity, &PathStatus), With<Knight>>,
    parade: Res<Parade>,
    nav: NavQuery,
) {
    let (knight, status) = *knight;
    if matches!(status, PathStatus::Idle | PathStatus::Arrived | PathStatus::Blocked(_))
        && let Some(goal) = parade.any_floor(&nav)
    {
        commands.entity(knight).insert(PathRequest::to(goal));
    }
}

fn send(mut commands: Commands, knight: Single<Entity, With<Knight>>, pointer: Pointer) {
    if let Some(goal) = pointer.point() {
        commands.entity(*knight).insert(PathRequest::to(goal));
    }
}

fn draw_routes(mut gizmos: Gizmos, agents: Query<(&Transform, &AgentRoute)>) {
    for (transform, route) in &agents {
        let points =
            [transform.translation.xy()].into_iter().chain(route.corners().iter().copied());
        gizmos.linestrip_2d(points, Color::srgba(1.0, 0.95, 0.7, 0.35));
    }
}
