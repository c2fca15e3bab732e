use super::{Walker, gatherings::Gatherings};
use crate::map::{Cells, NavMap};

/// The most seconds between an agent's looks ahead, and between checks of its line.
const LOOK_EVERY: f32 = 0.07;
const CHECK_EVERY: f32 = 0.28;
/// A step is prepared for while it is at most this many times as long as the last.
pub(super) const FORESIGHT: f32 = 2.0;

/// What a step needs to know of the scene.
pub(super) struct Step<'a> {
    pub(super) map: &'a NavMap,
    pub(super) gatherings: &'a mut Gatherings,
    pub(super) seconds: f32,
    pub(super) per_second: f32,
    number: usize,
    /// One less than the steps between looks, and between checks. Both are powers of two.
    look: usize,
    check: usize,
}

impl<'a> Step<'a> {
    pub(super) fn new(
        map: &'a NavMap,
        gatherings: &'a mut Gatherings,
        seconds: f32,
        number: usize,
    ) -> Self {
        let [look, check] = [LOOK_EVERY, CHECK_EVERY]
            .map(|every| (1 << ((every / seconds) as u16 | 1).ilog2()) - 1);
        Self { map, gatherings, seconds, per_second: seconds.recip(), number, look, check }
    }

    /// The next step, at the longest that is prepared for.
    #[inline]
    pub(super) fn next(&mut self) -> Step<'_> {
        Step {
            gatherings: self.gatherings,
            seconds: FORESIGHT * self.seconds,
            per_second: self.per_second / FORESIGHT,
            number: self.number.wrapping_add(1),
            ..*self
        }
    }

    /// The map as `walker` sees it.
    #[inline]
    pub(super) fn cells(&self, walker: &Walker) -> &'a Cells {
        &self.map.profile_map(walker.profile_map).cells
    }

    /// What need not be done in every step is spread over several, by agent.
    #[inline]
    pub(super) fn is_look_due(&self, agent: usize) -> bool {
        self.number.wrapping_add(agent) & self.look == 0
    }

    #[inline]
    pub(super) fn is_check_due(&self, agent: usize) -> bool {
        self.number.wrapping_add(agent) & self.check == 0
    }
}
