//! Walking a siding, a detour or a way back counts as getting on, so an agent could circle for ever.

/// It has got somewhere once it has this many tiles less to go than at any earlier setback.
const CLEAR_GAIN: f32 = 1.5;
const TOO_MANY: u8 = 4;

/// The times that an agent has turned aside since it last got anywhere.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Setbacks {
    count: u8,
    least_way_left: f32,
}

impl Setbacks {
    pub(super) fn add(&mut self, way_left: f32) {
        self.forget_if_past(way_left);
        self.least_way_left = if self.count == 0 { way_left } else { self.least_way_left };
        self.count = self.count.saturating_add(1);
    }

    #[inline]
    pub(super) fn forget_if_past(&mut self, way_left: f32) {
        if way_left < self.least_way_left - CLEAR_GAIN {
            *self = Self::default();
        }
    }

    #[inline]
    pub(super) fn are_too_many(&self) -> bool {
        self.count >= TOO_MANY
    }
}
