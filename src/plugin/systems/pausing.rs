//! Keeps the stages in step while run conditions pause some or all of them.

use bevy::prelude::*;

use crate::plugin::AgentVelocity;

#[derive(Resource, Debug, Default)]
pub(in crate::plugin) struct Stages {
    /// Whether a step waits to be written. Another on top of it would make agents jump.
    pub(super) has_unwritten_step: bool,
    /// Whether each has run in this run of the schedule.
    pub(super) has_steered: bool,
    pub(super) has_written: bool,
    /// Whether either did not in the last.
    pub(super) is_paused: bool,
}

/// Runs whatever is paused, so that neither animations nor physics bodies go on with an old velocity.
pub(in crate::plugin) fn stop_if_paused(
    mut stages: ResMut<Stages>,
    mut velocities: Query<&mut AgentVelocity>,
) {
    let is_paused = !(stages.has_steered && stages.has_written);
    if is_paused && !stages.is_paused {
        velocities.iter_mut().for_each(|mut velocity| _ = velocity.set_if_neq(default()));
    }
    *stages = Stages { is_paused, has_steered: false, has_written: false, ..*stages };
}
