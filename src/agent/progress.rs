use crate::crowd::Blocker;

/// Getting this much nearer, in tiles or in seconds of free walking, counts as getting on.
const HEADWAY: f32 = 0.5;
const HEADWAY_SECONDS: f32 = 0.15;
/// For each second that an agent is opposed, it ranks as if this many tiles nearer its goal.
const CREDIT_PER_SECOND: f32 = 4.0;
const FIRST_DETOUR: f32 = 0.3;
const LONGEST_BETWEEN_DETOURS: f32 = 4.0;

/// Whether an agent is getting on.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Progress {
    /// The way that was left when it last got on.
    milestone: f32,
    /// Seconds since then.
    pub(super) held: f32,
    /// What it is owed for giving way, in tiles, so that an endless stream can't starve it.
    pub(super) credit: f32,
    /// The value of `held` at its last try for a detour.
    last_try: f32,
    pub(super) blocker: Option<Blocker>,
}

impl Progress {
    /// A new route changes the way left, but is no headway.
    pub(super) fn reroute(&mut self, change_of_length: f32) {
        self.milestone += change_of_length;
    }

    pub(super) fn restart(&mut self, way_left: f32) {
        *self = Self { milestone: way_left, ..Self::default() };
    }

    /// Returns whether it has got on.
    #[inline]
    pub(super) fn update(
        &mut self,
        way_left: f32,
        speed: f32,
        is_opposed: bool,
        seconds: f32,
    ) -> bool {
        let gain = self.milestone - way_left;
        let got_on = gain >= HEADWAY.min(speed * HEADWAY_SECONDS);
        if got_on {
            // Credit is spent no faster than the way left shrinks, so a winner's rank never falls.
            self.credit = (self.credit - 0.9 * gain).max(0.0);
            (self.milestone, self.held, self.last_try) = (way_left, 0.0, 0.0);
        } else {
            self.held += seconds;
            self.credit += if is_opposed { CREDIT_PER_SECOND * seconds } else { 0.0 };
        }
        got_on
    }

    /// True at growing intervals for as long as it is held up.
    #[inline]
    pub(super) fn is_detour_due(&mut self) -> bool {
        let is_due =
            self.held > self.last_try + self.last_try.clamp(FIRST_DETOUR, LONGEST_BETWEEN_DETOURS);
        if is_due {
            self.last_try = self.held;
        }
        is_due
    }
}
