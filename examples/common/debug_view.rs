//! With the `debug` feature, Tab shows the debug view in every example, and R adds its regions.

use bevy::prelude::*;
use bevy_gbfs_pathing::prelude::*;

pub fn plugin(app: &mut App) {
    let hidden = GizmoConfig { enabled: false, ..default() };
    app.add_plugins(PathingDebugPlugin)
        .insert_gizmo_config(PathingGizmos::default(), hidden)
        .add_systems(PreUpdate, switch.after(bevy::input::InputSystems));
}

fn switch(keys: Res<ButtonInput<KeyCode>>, mut store: ResMut<GizmoConfigStore>) {
    let (config, parts) = store.config_mut::<PathingGizmos>();
    config.enabled ^= keys.just_pressed(KeyCode::Tab);
    parts.regions ^= config.enabled && keys.just_pressed(KeyCode::KeyR);
}
