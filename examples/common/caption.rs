use bevy::{platform::time::Instant, prelude::*};
use bevy_gbfs_pathing::prelude::*;

/// Shows the keys, the number of agents, and the time that pathing takes.
pub struct Caption {
    pub keys: &'static str,
}

#[derive(Component)]
struct Figures;

#[derive(Resource)]
struct Stopwatch {
    began: Instant,
    milliseconds: f32,
}

impl Plugin for Caption {
    fn build(&self, app: &mut App) {
        let line = |top, colour| {
            let node = Node {
                position_type: PositionType::Absolute,
                left: px(12),
                top: px(top),
                ..default()
            };
            (node, TextFont::from_font_size(15.0), TextColor(colour))
        };
        app.world_mut().spawn((Text::new(self.keys), line(5, Color::srgb(0.75, 0.73, 0.82))));
        app.world_mut().spawn((Text::default(), Figures, line(25, Color::srgb(1.0, 0.83, 0.37))));
        app.insert_resource(Stopwatch { began: Instant::now(), milliseconds: 0.0 })
            .add_systems(
                Update,
                (start.before(PathingSystems::ReadMap), stop.after(PathingSystems::Apply)),
            )
            .add_systems(PostUpdate, show);
    }
}

fn start(mut stopwatch: ResMut<Stopwatch>) {
    stopwatch.began = Instant::now();
}

fn stop(mut stopwatch: ResMut<Stopwatch>) {
    let milliseconds = stopwatch.began.elapsed().as_secs_f32() * 1000.0;
    stopwatch.milliseconds = stopwatch.milliseconds.lerp(milliseconds, 0.1);
}

fn show(
    stopwatch: Res<Stopwatch>,
    agents: Query<(), With<PathAgent>>,
    mut text: Single<&mut Text, With<Figures>>,
) {
    text.0 =
        format!("{} agents   pathing {:.2} ms a frame", agents.count(), stopwatch.milliseconds);
}
