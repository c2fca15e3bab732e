use bevy::{prelude::*, sprite::Anchor};

use super::{Look, TILE};

/// The pictures in `assets/`.
#[derive(Resource)]
pub struct Art {
    pub tiles: Handle<Image>,
    actors: Handle<Image>,
    layout: Handle<TextureAtlasLayout>,
}

/// A sprite with two frames, which faces the way that it moves.
#[derive(Component)]
struct Actor {
    first_frame: usize,
    last_seen: Vec2,
    walked: f32,
}

pub fn plugin(app: &mut App) {
    let assets = app.world().resource::<AssetServer>();
    let layout =
        assets.add(TextureAtlasLayout::from_grid(UVec2::splat(TILE as u32), 10, 1, None, None));
    let art = Art { tiles: assets.load("tiles.png"), actors: assets.load("actors.png"), layout };
    app.insert_resource(art).add_systems(PostUpdate, animate.before(TransformSystems::Propagate));
}

impl Art {
    pub fn knight(&self, at: Vec2) -> impl Bundle {
        self.actor(0, Color::WHITE, 1.0, at)
    }

    pub fn slime(&self, hue: f32, at: Vec2) -> impl Bundle {
        self.actor(2, Color::hsl(hue, 0.75, 0.62), 1.0, at)
    }

    pub fn boat(&self, at: Vec2) -> impl Bundle {
        self.actor(4, Color::WHITE, 1.0, at)
    }

    pub fn bat(&self, at: Vec2) -> impl Bundle {
        self.actor(6, Color::WHITE, 1.0, at)
    }

    pub fn ogre(&self, at: Vec2) -> impl Bundle {
        self.actor(8, Color::WHITE, 2.0, at)
    }

    /// A tile's picture, for a thing that is not a tile.
    pub fn prop(&self, look: Look) -> Sprite {
        let corner = Vec2::X * TILE * look.index().0 as f32;
        let rect = Some(Rect::from_corners(corner, corner + TILE));
        Sprite { rect, ..Sprite::from_image(self.tiles.clone()) }
    }

    fn actor(&self, first_frame: usize, color: Color, scale: f32, at: Vec2) -> impl Bundle {
        let atlas = TextureAtlas { layout: self.layout.clone(), index: first_frame };
        (
            Sprite { color, ..Sprite::from_atlas_image(self.actors.clone(), atlas) },
            Anchor(vec2(0.0, -0.2)),
            Transform::from_translation(at.extend(0.0)).with_scale(Vec3::splat(scale)),
            Actor { first_frame, last_seen: at, walked: fastrand::f32() * TILE },
        )
    }
}

fn animate(mut actors: Query<(&mut Actor, &mut Sprite, &mut Transform)>) {
    for (mut actor, mut sprite, mut transform) in &mut actors {
        let at = transform.translation.xy();
        let step = at - std::mem::replace(&mut actor.last_seen, at);
        actor.walked += step.length();
        if step.x.abs() > 0.5 * step.length() {
            sprite.flip_x = step.x < 0.0;
        }
        if let Some(atlas) = &mut sprite.texture_atlas {
            atlas.index = actor.first_frame + (2.0 * actor.walked / TILE) as usize % 2;
        }
        // Whoever is lower on the screen is in front.
        transform.translation.z = 50.0 - 0.01 * at.y;
    }
}
