use bevy::{diagnostic::DiagnosticsStore, prelude::*};
use bevy_gbfs_pathing::prelude::*;

#[derive(Component)]
struct Figures;

pub fn keys(text: &str) -> impl Bundle {
    (Text::new(text), line(5.0, Color::srgb(0.75, 0.73, 0.82)))
}

/// Shows the number of agents, and the time that pathing takes.
pub fn figures(app: &mut App) {
    app.add_plugins(PathingDiagnosticsPlugin).add_systems(PostUpdate, show);
    app.world_mut().spawn((Text::default(), Figures, line(25.0, Color::srgb(1.0, 0.83, 0.37))));
}

fn line(top: f32, colour: Color) -> impl Bundle {
    let node =
        Node { position_type: PositionType::Absolute, left: px(12), top: px(top), ..default() };
    (node, TextFont::from_font_size(15.0), TextColor(colour))
}

fn show(
    store: Res<DiagnosticsStore>,
    agents: Query<(), With<PathAgent>>,
    mut text: Single<&mut Text, With<Figures>>,
) {
    use PathingSystems::{Apply, Plan, ReadAgents, ReadMap, Steer};
    let time_of = |stage| store.get(&PathingDiagnosticsPlugin::time_of(stage))?.smoothed();
    let milliseconds =
        [ReadMap, ReadAgents, Plan, Steer, Apply].into_iter().filter_map(time_of).sum::<f64>();
    text.0 = format!("{} agents   pathing {:.2} ms a frame", agents.count(), milliseconds);
}
