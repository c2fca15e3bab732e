//! Scenery that the examples share: a window, a caption, tilemaps and sprites. No pathing is in here.

#![allow(dead_code, unused_imports, reason = "each example uses a part of it")]

mod actors;
mod caption;
#[cfg(feature = "debug")]
mod debug_view;
pub mod dungeon;
mod tiles;

use bevy::{asset::AssetMetaCheck, camera::ScalingMode, prelude::*};
use bevy_ecs_tilemap::prelude::*;

pub use actors::Art;
pub use tiles::{Look, Pointer, TILE, centre_of, spawn_layer, spawn_tilemap};

/// The strip at the top of the window that holds the caption, as a share of its height.
const CAPTION_SHARE: f32 = 1.0 / 15.0;

/// Opens a window with a caption that lists `keys`, and looks at `view` tiles round the origin.
pub struct Stage {
    pub title: &'static str,
    pub keys: &'static str,
    pub view: UVec2,
}

impl Stage {
    /// The stage alone, with no figures or debug view, for an example that has no pathing plugin.
    pub fn without_agents(self) -> impl Plugin {
        move |app: &mut App| self.open(app)
    }

    fn open(&self, app: &mut App) {
        let window = Window { title: self.title.into(), fit_canvas_to_parent: true, ..default() };
        let plugins = DefaultPlugins
            .set(WindowPlugin { primary_window: Some(window), ..default() })
            // A browser would ask the server for a `.meta` file beside each picture.
            .set(AssetPlugin { meta_check: AssetMetaCheck::Never, ..default() })
            .set(ImagePlugin::default_nearest());
        app.add_plugins((plugins, TilemapPlugin, actors::plugin))
            .insert_resource(ClearColor(Color::srgb_u8(0x15, 0x12, 0x1f)));
        app.world_mut().spawn((Camera2d, Msaa::Off, look_at(self.view)));
        app.world_mut().spawn(caption::keys(self.keys));
    }
}

impl Plugin for Stage {
    fn build(&self, app: &mut App) {
        self.open(app);
        app.add_plugins(caption::figures);
        #[cfg(feature = "debug")]
        app.add_plugins(debug_view::plugin);
    }
}

/// Makes a camera show `view` tiles round the origin, below the caption.
pub fn look_at(view: UVec2) -> impl Bundle {
    let size = view.as_vec2() * TILE / vec2(1.0, 1.0 - CAPTION_SHARE);
    let scaling_mode = ScalingMode::AutoMin { min_width: size.x, min_height: size.y };
    let projection =
        OrthographicProjection { scaling_mode, ..OrthographicProjection::default_2d() };
    (Projection::from(projection), Transform::from_xyz(0.0, size.y * CAPTION_SHARE / 2.0, 0.0))
}

/// Draws a line from an agent through the corners ahead of it.
pub fn draw_route(
    gizmos: &mut Gizmos,
    agent: &Transform,
    corners: &[Vec2],
    colour: impl Into<Color>,
) {
    let points = [agent.translation.xy()].into_iter().chain(corners.iter().copied());
    gizmos.linestrip_2d(points, colour.into().with_alpha(0.6));
}

/// The direction that WASD or the arrows point in, for the keys that `is_down` accepts.
pub fn steering(is_down: impl Fn(KeyCode) -> bool) -> IVec2 {
    use KeyCode::{ArrowDown, ArrowLeft, ArrowRight, ArrowUp, KeyA, KeyD, KeyS, KeyW};
    let either = |letter, arrow| i32::from(is_down(letter) || is_down(arrow));
    ivec2(
        either(KeyD, ArrowRight) - either(KeyA, ArrowLeft),
        either(KeyW, ArrowUp) - either(KeyS, ArrowDown),
    )
}
