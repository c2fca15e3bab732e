//! Keeping away from a threat.

use super::{Errand, Manner};
use crate::agent::{BlockReason, News, Walker, step::Step};

/// It flees this much farther than is safe, or it would stop and start in every step.
const CLEARLY_SAFE: f32 = 0.5;
/// It looks for another refuge when the threat has moved this far.
const THREAT_MOVED: f32 = 1.5;
/// Being pushed out of safety within so many seconds of getting there is a tussle.
const TUSSLE_WITHIN: f32 = 10.0;
/// Two that want one safe place would push each other off it without a break. So after this many
/// tussles in a row one says that it is blocked, and waits so many seconds before it tries again.
const MOST_TUSSLES: u8 = 2;
const LOSERS_WAIT: f32 = 8.0;

impl Errand {
    /// Its time runs only while its agent is awake.
    pub(super) fn may_tussle_again(&self) -> bool {
        self.tussles > 0 && self.timer < TUSSLE_WITHIN
    }
}

impl Walker {
    pub(in crate::agent) fn is_fleeing(&self) -> bool {
        self.errand.as_ref().is_some_and(|errand| matches!(errand.manner, Manner::Flee { .. }))
    }

    #[inline]
    pub(in crate::agent) fn is_in_tussle(&self) -> bool {
        self.errand.as_ref().is_some_and(|errand| errand.tussles > 0)
    }

    /// How far its threat may move before that can be anything to it.
    #[inline]
    pub(in crate::agent) fn threat_leeway(&self) -> f32 {
        match self.errand.as_deref() {
            Some(errand @ &Errand { manner: Manner::Flee { safe_distance }, .. })
                if self.told == Some(News::Arrived) =>
            {
                let distance = self.distance_from_threat(errand);
                // It may be pushed a little nearer before it is asked again.
                if distance.is_finite() { distance - safe_distance - THREAT_MOVED } else { 0.0 }
            }
            _ => 0.0,
        }
    }

    pub(super) fn distance_from_threat(&self, errand: &Errand) -> f32 {
        let threat = errand.stops[0].filter(|threat| threat.elsewhere.is_none());
        threat.map_or(f32::INFINITY, |threat| self.footing().distance(threat.point))
    }

    pub(super) fn keep_away(
        &mut self,
        errand: &mut Errand,
        safe_distance: f32,
        is_stale: bool,
        step: &mut Step,
    ) {
        let Some((_, threat)) = errand.stops().next() else { return };
        let distance = self.distance_from_threat(errand);
        let was_safe = self.told == Some(News::Arrived);
        let has_margin = !(was_safe || self.is_resting() || self.route.is_empty());
        if distance >= safe_distance + if has_margin { CLEARLY_SAFE } else { 0.0 } {
            errand.wants_choice = false;
            if !was_safe {
                errand.timer = 0.0;
                self.halt(errand, News::Arrived, step.gatherings);
            }
        } else if !was_safe {
            let has_moved = threat.point.distance(errand.chosen_for.1) > THREAT_MOVED;
            let may_be_freed = is_stale && self.told == Some(News::Blocked(BlockReason::Cornered));
            let has_waited =
                errand.tussles > MOST_TUSSLES && self.is_queueing() && errand.timer > LOSERS_WAIT;
            errand.tussles *= u8::from(!has_moved);
            errand.wants_choice |= has_moved || may_be_freed || has_waited;
        } else if !errand.wants_choice {
            let was_pushed = self.order.point.distance(threat.point) >= safe_distance;
            let is_tussle = was_pushed && errand.timer < TUSSLE_WITHIN;
            errand.tussles = if is_tussle { errand.tussles.saturating_add(1) } else { 0 };
            errand.wants_choice = errand.tussles <= MOST_TUSSLES;
            if !errand.wants_choice {
                errand.timer = 0.0;
                self.halt(errand, News::Blocked(BlockReason::Crowd), step.gatherings);
            }
        }
    }
}
