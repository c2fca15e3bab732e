//! A patrol's place in its round, which its request keeps so that it is saved with it.

use bevy::prelude::*;

use super::{
    PathRequest,
    enrolment::Enrolment,
    events::{Notice, Outbox},
    request::Destination,
};
use crate::agent::{Errand, Manner};

#[derive(Reflect, Debug, Clone, Copy, Default)]
pub(super) struct PatrolProgress {
    last_stop: Option<usize>,
    is_heading_back: bool,
}

/// An order is the same order however far it has got.
impl PartialEq for PatrolProgress {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl PatrolProgress {
    pub(super) fn resume(self, mut errand: Errand) -> Box<Errand> {
        self.last_stop.inspect(|&stop| errand.go_on_from(stop, self.is_heading_back));
        Box::new(errand)
    }
}

pub(super) fn note_stops(outbox: Res<Outbox>, mut agents: Query<(&mut PathRequest, &Enrolment)>) {
    for &(agent, notice) in &outbox.0 {
        if let Notice::Arrived(stop @ Some(_)) = notice
            && let Ok((mut request, enrolment)) = agents.get_mut(agent)
            && matches!(request.destination, Destination::Errand(_, Manner::Patrol { .. }))
            && enrolment.has_read(request.last_changed())
        {
            // A change would count as a new order.
            let progress = &mut request.bypass_change_detection().progress;
            *progress =
                PatrolProgress { last_stop: stop, is_heading_back: stop < progress.last_stop };
        }
    }
}
