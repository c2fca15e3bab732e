//! Walking a siding, a detour or a way back counts as getting on, so an agent could circle for ever.

/// It has got somewhere once it has this many tiles less to go than at any earlier setback.
const CLEAR_GAIN: f32 = 1.5;
const TOO_MANY: u8 = 4;
/// In seconds. A crowd that pushes it back after each small gain holds it up as surely as one that stands.
const TOO_LONG: f32 = 6.0;

/// The times that an agent has turned aside since it last got anywhere.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Setbacks {
    count: u8,
    least_way_left: f32,
    /// Seconds that it has been held up since the first.
    lost: f32,
}

impl Setbacks {
    pub(super) fn add(&mut self, way_left: f32) {
        self.forget_if_past(way_left);
        self.least_way_left = if self.count == 0 { way_left } else { self.least_way_left };
        self.count = self.count.saturating_add(1);
    }

    #[inline]
    pub(super) fn lose(&mut self, seconds: f32) {
        self.lost += if self.count > 0 { seconds } else { 0.0 };
    }

    #[inline]
    pub(super) fn forget_if_past(&mut self, way_left: f32) {
        if way_left < self.least_way_left - CLEAR_GAIN {
            *self = Self::default();
        }
    }

    #[inline]
    pub(super) fn are_too_many(&self) -> bool {
        self.count >= TOO_MANY || self.lost > TOO_LONG
    }
}
