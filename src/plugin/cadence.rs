//! Tells a request that the game inserts whenever its system runs from one that it gives anew.
//!
//! The game's system runs once a frame or once a fixed step, and so does the plugin, but not always by the
//! same clock. So a change is a repeat if no beat of the *game's* clock has passed without one.

use bevy::{
    ecs::{change_detection::Tick, system::SystemChangeTick},
    prelude::*,
};

#[derive(Resource, Debug, Default)]
pub(super) struct Cadence {
    frames: Clock,
    fixed_steps: Clock,
    /// When the last two fixed steps began and ended, latest first.
    step_bounds: [Tick; 4],
    is_in_step: bool,
}

#[derive(Debug, Default)]
struct Clock {
    /// Counts only the beats that the agents were read after.
    beats: u32,
    has_ticked: bool,
}

/// The beats of both clocks at one reading of the agents.
#[derive(Debug, Clone, Copy)]
pub(super) struct Beat([u32; 2]);

impl Cadence {
    pub(super) fn begin_reading(&mut self) {
        for clock in [&mut self.frames, &mut self.fixed_steps] {
            clock.beats = clock.beats.wrapping_add(std::mem::take(&mut clock.has_ticked).into());
        }
    }

    pub(super) fn beat(&self) -> Beat {
        Beat([self.frames.beats, self.fixed_steps.beats])
    }

    /// Whether a change that this reading finds follows with no gap on one that was found at `last`.
    pub(super) fn follows(&self, last: Beat, changed: Tick, now: Tick) -> bool {
        let bounds_since =
            self.step_bounds.iter().filter(|bound| bound.is_newer_than(changed, now));
        let clock = usize::from(self.is_in_step == bounds_since.count().is_multiple_of(2));
        self.beat().0[clock].wrapping_sub(last.0[clock]) <= 1
    }
}

pub(super) fn add_systems(app: &mut App) {
    app.init_resource::<Cadence>()
        .add_systems(First, |mut cadence: ResMut<Cadence>| cadence.frames.has_ticked = true)
        .add_systems(FixedFirst, note_step_bound::<true>)
        .add_systems(FixedLast, note_step_bound::<false>);
}

fn note_step_bound<const BEGINS: bool>(mut cadence: ResMut<Cadence>, ticks: SystemChangeTick) {
    cadence.step_bounds.rotate_right(1);
    (cadence.step_bounds[0], cadence.is_in_step) = (ticks.this_run(), BEGINS);
    cadence.fixed_steps.has_ticked |= BEGINS;
}
