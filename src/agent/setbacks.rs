//! Walking a siding, a detour or a way back counts as getting on, so an agent could circle for ever.

use super::{BlockReason, News, Walker};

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
    /// The least way that it has had left at the start of a link.
    least_at_link: Option<f32>,
}

/// What an agent keeps in mind while it crosses a link, when it is in no scene.
#[derive(Debug)]
pub(crate) struct HoldUp {
    setbacks: Setbacks,
    is_told: bool,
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
            *self = Self { least_at_link: self.least_at_link, ..Self::default() };
        }
    }

    #[inline]
    pub(super) fn are_too_many(&self) -> bool {
        self.count >= TOO_MANY || self.lost > TOO_LONG
    }
}

impl Walker {
    /// A link is headway, unless it has been as near its goal at an earlier one.
    pub(crate) fn hold_up_beyond_link(&self) -> HoldUp {
        let way_left = self.route.unplanned;
        let is_lap = self.setbacks.least_at_link.is_some_and(|least| way_left > least - CLEAR_GAIN);
        let fresh = Setbacks { least_at_link: Some(way_left), ..Setbacks::default() };
        let setbacks = if is_lap { self.setbacks } else { fresh };
        let is_told = self.told == Some(News::Blocked(BlockReason::Crowd));
        HoldUp { setbacks, is_told: is_told && setbacks.are_too_many() }
    }

    pub(crate) fn recall(&mut self, HoldUp { setbacks, is_told }: HoldUp) {
        self.setbacks = setbacks;
        self.told = is_told.then_some(News::Blocked(BlockReason::Crowd)).or(self.told);
    }
}
