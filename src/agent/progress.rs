//! The one measure of whether an agent is getting on with its order.

use std::ops::Range;

use super::{Hindrance, StepReport};

/// A gain of this many tiles is headway. For a slow agent, so many seconds of free walking are.
const HEADWAY: f32 = 0.5;
const HEADWAY_SECONDS: f32 = 0.15;
/// A step that gains less than this share of a free step is lost time.
const SLOW: f32 = 0.25;
/// How far an agent can be pushed back and still have to make that up before it counts as getting on.
const MOST_SETBACK: f32 = 2.0;
/// After a gain of this many tiles, an agent has left a hold-up behind.
const CLEAR_GAIN: f32 = 1.5;
/// Seconds with no headway after which an agent is held up, and after which it is stuck.
const HELD_UP_AFTER: f32 = 0.5;
const STUCK_AFTER: f32 = 3.0;
const STUCK_IF_OCCUPIED: f32 = 0.9;
/// An agent that has lost so many seconds is stuck whenever it is held up. It goes in circles.
const CIRCLING_AFTER: f32 = 6.0;
/// Seconds that a yielding agent stands for one that is not getting on.
const LONGEST_WAIT: f32 = 1.5;
/// Seconds after making room before an agent goes back.
const LINGER: f32 = 0.4;
const PERTURB_SECONDS: f32 = 0.4;
/// Seconds of standing after which an agent is wedged in an arch of bodies.
const WEDGED_AFTER: f32 = 3.5;
/// Once an agent has been stuck, it ranks as if it came this many tiles nearer its goal in each second, until
/// its order ends. All such agents age alike, so none overtakes another, and each overtakes an endless stream.
const AGEING: f32 = 3.0;

#[derive(Debug, Clone, Copy)]
pub(crate) struct ProgressMonitor {
    /// The least remaining distance of the order so far. Detours, yielding and links don't reset it.
    best: f32,
    /// Seconds in which the agent did not advance, since `best` last fell. This drives the escalation.
    lost: f32,
    /// How far `best` has fallen since the agent was last stuck or settled.
    headway: f32,
    /// The remaining distance after the last step, and the gain along the route since the last headway.
    last: f32,
    gain: f32,
    /// Seconds since the last headway along the route, whichever route that was.
    held: f32,
    /// Seconds that the agent has hardly moved at all.
    stalled: f32,
    /// Seconds since the agent last had to make room.
    calm: f32,
    /// The tiles by which its rank is raised, so that an endless stream can't starve it.
    credit: f32,
    /// The latest hindrance since the last headway.
    hindrance: Option<Hindrance>,
    /// The value of `lost` when the agent was last told to try a random move, and whether it was wedged.
    perturbed_at: Option<(f32, bool)>,
}

impl Default for ProgressMonitor {
    fn default() -> Self {
        let [lost, headway, last, gain, held, stalled, credit] = [0.0; 7];
        Self {
            best: f32::MAX,
            lost,
            headway,
            last,
            gain,
            held,
            stalled,
            calm: f32::INFINITY,
            credit,
            hindrance: None,
            perturbed_at: None,
        }
    }
}

impl ProgressMonitor {
    /// For a new goal, or a new start.
    pub(super) fn restart(&mut self) {
        *self = Self { calm: self.calm, last: self.last, ..Self::default() };
    }

    /// Notes how anything but a step has changed the remaining distance, so that a new route is no gain.
    #[inline]
    pub(super) fn reroute(&mut self, change: f32) {
        self.last += change;
    }

    /// The way has become longer or shorter because the goal or the map has changed.
    pub(super) fn rebase(&mut self, change: f32) {
        self.best += change;
    }

    /// The agent waits with good reason.
    pub(super) fn excuse(&mut self) {
        self.held = 0.0;
    }

    pub(super) fn perturb(&mut self) {
        self.perturbed_at = Some((self.lost, self.stalled > WEDGED_AFTER));
    }

    /// Notes a step towards the goal. Returns the stretch of lost time that it added, if any.
    #[inline(always)]
    pub(super) fn follow(&mut self, remaining: f32, report: &StepReport) -> Option<Range<f32>> {
        let is_advancing = self.advance(remaining, report)?;
        let improvement = self.best - remaining;
        if improvement >= headway(report) {
            let improvement = if self.best == f32::MAX { 0.0 } else { improvement };

            (self.best, self.lost, self.perturbed_at) = (remaining, 0.0, None);
            self.headway += improvement;
        }
        (!is_advancing).then(|| self.lose(report))
    }

    /// Notes a step of an agent that yields. All of that time is lost.
    pub(super) fn wait(&mut self, remaining: f32, report: &StepReport) -> Range<f32> {
        self.advance(remaining, report);
        self.hindrance = Some(Hindrance::Traffic);
        self.lose(report)
    }

    /// Notes a step of an agent with no route. It loses time only while it can't make room.
    #[inline(always)]
    pub(super) fn stand(&mut self, report: &StepReport) -> Option<Range<f32>> {
        self.pass_time(report);
        let hindrance = report.hindrance.filter(|_| report.made_room.is_some())?;
        self.hindrance = Some(hindrance);
        matches!(hindrance, Hindrance::HeadOn | Hindrance::Pinned).then(|| self.lose(report))
    }

    /// Returns whether the step gained enough. `None` if no time has passed for the agent.
    #[inline(always)]
    fn advance(&mut self, remaining: f32, report: &StepReport) -> Option<bool> {
        self.pass_time(report);
        (report.stride > 0.0).then_some(())?;
        let gain = std::mem::replace(&mut self.last, remaining) - remaining;
        self.gain = (self.gain + gain).max(-MOST_SETBACK);
        self.held += report.seconds;
        self.stalled = if report.is_slow { self.stalled + report.seconds } else { 0.0 };
        if self.gain >= headway(report) {
            (self.gain, self.held, self.hindrance) = (0.0, 0.0, None);
        }
        // Being pushed about does not end a hindrance that has a remedy of its own.
        let is_kept =
            |old: &Hindrance| old.is_urgent() && report.hindrance == Some(Hindrance::Traffic);
        self.hindrance = self.hindrance.filter(is_kept).or(report.hindrance).or(self.hindrance);
        if self.credit > 0.0 || self.lost > STUCK_AFTER {
            self.credit += AGEING * report.seconds;
        }
        Some(gain >= SLOW * report.stride)
    }

    #[inline(always)]
    fn pass_time(&mut self, report: &StepReport) {
        self.calm = if report.made_room.is_some() { 0.0 } else { self.calm + report.seconds };
    }

    fn lose(&mut self, report: &StepReport) -> Range<f32> {
        let before = self.lost;
        self.lost += report.seconds;

        if self.is_stuck() || self.is_circling() {
            self.headway = 0.0;
        }
        before..self.lost
    }

    /// Whether a random move has right of way. Without that, a wedged agent can't move at all.
    #[inline]
    pub(crate) fn is_forceful(&self) -> bool {
        self.perturbed_at.is_some_and(|(_, is_forceful)| is_forceful)
    }

    /// The remaining distance after the last step.
    #[inline]
    pub(super) fn remaining(&self) -> f32 {
        self.last
    }

    #[inline]
    pub(crate) fn held(&self) -> f32 {
        self.held
    }

    #[inline]
    pub(crate) fn stalled(&self) -> f32 {
        self.stalled
    }

    #[inline]
    pub(crate) fn calm(&self) -> f32 {
        self.calm
    }

    #[inline]
    pub(crate) fn credit(&self) -> f32 {
        self.credit
    }

    #[inline]
    pub(crate) fn hindrance(&self) -> Option<Hindrance> {
        self.hindrance
    }

    #[inline]
    pub(crate) fn is_held_up(&self) -> bool {
        self.held > HELD_UP_AFTER
    }

    /// Whether bodies have kept the agent from getting on for long.
    #[inline]
    pub(crate) fn is_stuck(&self) -> bool {
        let patience = if self.hindrance == Some(Hindrance::Occupied) {
            STUCK_IF_OCCUPIED
        } else {
            STUCK_AFTER
        };
        self.is_held_up()
            && self.hindrance.is_some()
            && (self.held > patience || self.is_circling())
    }

    #[inline]
    pub(crate) fn is_circling(&self) -> bool {
        self.lost > CIRCLING_AFTER
    }

    #[inline]
    pub(super) fn is_well_on_its_way(&self) -> bool {
        self.headway > CLEAR_GAIN
    }

    pub(super) fn has_waited_in_vain(&self) -> bool {
        self.held > STUCK_AFTER || self.held.min(self.stalled) > LONGEST_WAIT
    }

    /// Whether the agent has made room so recently that the other may still be passing.
    #[inline]
    pub(crate) fn lingers(&self) -> bool {
        self.calm < LINGER
    }

    /// While the agent is to move at random: a seed that differs from try to try.
    #[inline]
    pub(crate) fn perturbation(&self) -> Option<u32> {
        self.perturbed_at
            .filter(|(start, _)| self.lost < start + PERTURB_SECONDS)
            .map(|(start, _)| start as u32)
    }
}

#[inline(always)]
fn headway(report: &StepReport) -> f32 {
    HEADWAY.min(HEADWAY_SECONDS * report.stride / report.seconds)
}

#[cfg(test)]
mod tests {
    use super::*;

    const STEP: f32 = 0.125;

    /// Walks from one remaining distance to another at 4 tiles a second, and then stands behind a body.
    fn walk(monitor: &mut ProgressMonitor, from: f32, to: f32, standing: f32) {
        let free = StepReport { seconds: STEP, stride: 0.5, ..StepReport::default() };
        let held = StepReport { hindrance: Some(Hindrance::Immovable), is_slow: true, ..free };
        monitor.reroute(from - monitor.last);
        for step in 1..=(2.0 * (from - to)) as u32 {
            monitor.follow(from - 0.5 * step as f32, &free);
        }
        (0..(standing / STEP) as u32).for_each(|_| _ = monitor.follow(to, &held));
    }

    #[test]
    fn a_long_detour_is_not_being_stuck() {
        let mut monitor = ProgressMonitor::default();
        walk(&mut monitor, 20.0, 10.0, 3.5);
        assert!(monitor.is_stuck());
        walk(&mut monitor, 90.0, 40.0, 0.0);
        assert!(!monitor.is_stuck());
    }

    #[test]
    fn time_that_is_lost_adds_up_across_detours_that_lead_in_a_circle() {
        let mut monitor = ProgressMonitor::default();
        (0..6).for_each(|_| walk(&mut monitor, 20.0, 10.0, 1.0));
        assert!(!monitor.is_stuck());
        walk(&mut monitor, 20.0, 10.0, 1.0);
        assert!(monitor.is_stuck());
        walk(&mut monitor, 10.0, 8.0, 1.0);
        assert!(!monitor.is_stuck());
    }

    #[test]
    fn a_goal_that_moves_away_is_no_setback() {
        let mut monitor = ProgressMonitor::default();
        for _ in 0..10 {
            walk(&mut monitor, 20.0, 10.0, 1.0);
            monitor.rebase(10.0);
        }
        assert_eq!(monitor.lost, 1.0);
    }
}
