use bevy::math::Vec2;

use crate::crowd::Blocker;

/// Seconds of being held up after which it no longer counts as getting on.
pub(super) const GETTING_ON: f32 = 0.5;
/// Getting this much nearer, in tiles or in seconds of free walking, counts as getting on.
const HEADWAY: f32 = 0.5;
const WELL_ON_ITS_WAY: f32 = 1.5;
const WAY_BACK: f32 = 2.0;
const HEADWAY_SECONDS: f32 = 0.15;
/// An agent that is held up for `t` seconds while others pass ranks as if this times `t²` tiles nearer
/// its goal: hardly at all in a queue that moves, and soon above anyone if it is starving.
const AGEING: f32 = 0.25;
/// In seconds: of being held up, of standing still, and of backing off.
const FIRST_FIDGET: f32 = 4.0;
const FIDGET_AFTER: f32 = 0.8;
const FIDGET_SECONDS: f32 = 0.4;
const TRAFFIC_REMEMBERED: f32 = 2.0;
const LEAST_BETWEEN_DETOURS: f32 = 0.3;
const LONGEST_BETWEEN_DETOURS: f32 = 4.0;

/// Whether an agent is getting on.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Progress {
    /// The way that was left when it last got on.
    milestone: f32,
    /// The tiles that it has gained since it was last held up for long.
    headway: f32,
    /// Seconds since it last got on.
    pub(super) held: f32,
    /// Seconds that it has hardly moved at all.
    pub(super) stalled: f32,
    /// Seconds that others have passed it by, less those that it has walked since.
    passed_for: f32,
    /// Seconds for which it still counts as being passed by.
    traffic: f32,
    /// What it is owed for giving way, in tiles, so that an endless stream can't starve it.
    pub(super) credit: f32,
    /// The value of `held` at its last try for a detour.
    last_try: f32,
    /// Seconds left of backing off, and how often it has.
    fidget: f32,
    fidgets: u8,
    /// It has lost sight of its next corner, and waits for a new route.
    pub(super) is_lost: bool,
    pub(super) blocker: Option<Blocker>,
    /// It has had to make room or been wedged since it last got on, perhaps with no body in its way.
    pub(super) has_yielded: bool,
    has_asked: bool,
}

impl Progress {
    /// Whether it has got on since it last asked.
    pub(super) fn has_moved_on(&mut self) -> bool {
        !std::mem::replace(&mut self.has_asked, true)
    }

    /// A new route changes the way left, but is no headway.
    pub(super) fn reroute(&mut self, change_of_length: f32) {
        // Walking back to a line that it was pushed off is no headway either.
        let way_back = if std::mem::take(&mut self.is_lost) {
            change_of_length.clamp(0.0, WAY_BACK)
        } else {
            0.0
        };
        self.milestone += change_of_length - way_back;
    }

    /// What it is owed stays.
    pub(super) fn restart(&mut self, way_left: f32) {
        *self = self.restarted(way_left);
    }

    fn restarted(&self, way_left: f32) -> Self {
        Self {
            milestone: way_left,
            credit: self.credit,
            passed_for: self.passed_for,
            traffic: self.traffic,
            ..Self::default()
        }
    }

    /// Returns whether it is well on its way.
    #[inline]
    pub(super) fn update(
        &mut self,
        way_left: f32,
        speed: f32,
        is_passed: bool,
        seconds: f32,
    ) -> bool {
        let gain = self.milestone - way_left;
        let got_on = gain >= HEADWAY.min(speed * HEADWAY_SECONDS);
        if got_on {
            // Credit is spent no faster than the way left shrinks, so a winner's rank never falls.
            self.credit = (self.credit - 0.9 * gain).max(0.0);
            self.passed_for = (self.passed_for - gain / speed.max(f32::MIN_POSITIVE)).max(0.0);
            *self = Self { headway: self.headway + gain, ..self.restarted(way_left) };
        } else {
            self.headway = if self.held > 1.0 { 0.0 } else { self.headway };
            self.held += seconds;
            self.fidget -= seconds;
            self.traffic = if is_passed { TRAFFIC_REMEMBERED } else { self.traffic - seconds };
            if self.traffic > 0.0 {
                self.age(seconds);
            }
        }
        self.headway > WELL_ON_ITS_WAY
    }

    pub(super) fn age(&mut self, seconds: f32) {
        self.passed_for += seconds;
        self.credit += 2.0 * AGEING * self.passed_for * seconds;
    }

    /// Round bodies can wedge each other so that no claim moves any. One that backs off frees them.
    pub(super) fn fidget_if_due(&mut self) {
        let tries = f32::from(self.fidgets);
        if self.stalled > FIDGET_AFTER && self.held > FIRST_FIDGET + 0.5 * tries * tries {
            (self.fidget, self.fidgets) = (FIDGET_SECONDS, self.fidgets.saturating_add(1));
            self.stalled = 0.0;
        }
    }

    /// While it backs off: a turn that differs by agent and by try, and is mostly backwards.
    #[inline]
    pub(super) fn fidget_turn(&self, agent: usize) -> Option<Vec2> {
        (self.fidget > 0.0).then(|| {
            let scattered =
                (agent as u32).wrapping_add(self.fidgets.into()).wrapping_mul(0x9e37_79b9) >> 24;
            Vec2::new(-0.5, scattered as f32 / 128.0 - 1.0).normalize()
        })
    }

    /// True once it has been held up for `patience` seconds, and then at growing intervals.
    #[inline]
    pub(super) fn is_detour_due(&mut self, patience: f32) -> bool {
        let is_due =
            self.held > patience.max(self.last_try + self.last_try.min(LONGEST_BETWEEN_DETOURS));
        if is_due {
            self.last_try = self.held.max(LEAST_BETWEEN_DETOURS);
        }
        is_due
    }
}
