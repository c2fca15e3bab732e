//! What an agent tries next when it makes no progress. Cure a deadlock here, or in a transition.

use std::ops::Range;

/// What keeps an agent from getting on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hindrance {
    /// A body that makes room for nobody.
    Immovable,
    /// A settled agent, which should be making room.
    Settled,
    /// A body that stands, and that an agent on its way back may not push.
    Occupied,
    /// Walking agents, in a jam or a deadlock.
    Traffic,

    /// An agent with the same goal, which will do whatever is needed.
    Fellow,
    /// An agent with right of way that comes head on, between walls that leave no room.
    HeadOn,
    /// An agent with right of way that presses this one against a wall.
    Pinned,
}

impl Hindrance {
    /// Whether the table's first remedy is due as soon as the hindrance begins, whatever was lost before.
    #[inline]
    pub(super) fn is_urgent(self) -> bool {
        matches!(self, Self::Immovable | Self::Occupied | Self::HeadOn)
    }
}

/// What the planner can do for an agent that is held up.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PlanRequest {
    /// A way round the bodies that adds only a few tiles.
    Sidestep,
    /// Any way round them, such as by another door.
    Detour,
    /// A way back on to a detour.
    Rejoin,
    /// A spot where this agent or the other can wait while the other passes.
    Yield,
    /// The same, with right of way on the walk there, and past the other if need be.
    ForceYield,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Remedy {
    Plan(PlanRequest),
    /// A random move, which breaks an arch of round bodies or a circle of steps.
    Perturb,
    Replan,
    /// Settling where the agent stands, until the way ahead opens.
    Queue,
}

impl Remedy {
    #[inline]
    pub(super) fn request(self) -> Option<PlanRequest> {
        if let Self::Plan(request) = self { Some(request) } else { None }
    }
}

type Cell = Option<Remedy>;
const WAIT: Cell = None;
const SIDESTEP: Cell = Some(Remedy::Plan(PlanRequest::Sidestep));
const DETOUR: Cell = Some(Remedy::Plan(PlanRequest::Detour));
const YIELD: Cell = Some(Remedy::Plan(PlanRequest::Yield));
const FORCE: Cell = Some(Remedy::Plan(PlanRequest::ForceYield));
const PERTURB: Cell = Some(Remedy::Perturb);
const REPLAN: Cell = Some(Remedy::Replan);
const QUEUE: Cell = Some(Remedy::Queue);

/// The seconds lost, and then a column for each [`Hindrance`], and one for no body in the way.
#[rustfmt::skip]
const TABLE: [(f32, [Cell; 8]); 11] = [
    //      Immovable Settled   Occupied  Traffic   Fellow    HeadOn    Pinned    None
    (0.0,  [SIDESTEP, WAIT,     SIDESTEP, WAIT,     WAIT,     YIELD,    WAIT,     WAIT]),
    (0.3,  [SIDESTEP, WAIT,     FORCE,    WAIT,     WAIT,     YIELD,    YIELD,    WAIT]),
    (1.0,  [SIDESTEP, SIDESTEP, DETOUR,   WAIT,     WAIT,     YIELD,    FORCE,    WAIT]),
    (2.0,  [DETOUR,   FORCE,    QUEUE,    DETOUR,   WAIT,     YIELD,    FORCE,    REPLAN]),
    (3.0,  [WAIT,     DETOUR,   QUEUE,    PERTURB,  WAIT,     FORCE,    PERTURB,  WAIT]),
    (4.0,  [DETOUR,   PERTURB,  QUEUE,    DETOUR,   PERTURB,  PERTURB,  DETOUR,   PERTURB]),
    (5.0,  [FORCE,    FORCE,    QUEUE,    PERTURB,  WAIT,     DETOUR,   PERTURB,  WAIT]),
    (6.0,  [WAIT,     DETOUR,   QUEUE,    DETOUR,   DETOUR,   PERTURB,  FORCE,    REPLAN]),
    (8.0,  [DETOUR,   FORCE,    QUEUE,    PERTURB,  PERTURB,  DETOUR,   DETOUR,   PERTURB]),
    (10.0, [WAIT,     PERTURB,  QUEUE,    DETOUR,   WAIT,     PERTURB,  PERTURB,  WAIT]),
    (12.0, [DETOUR,   DETOUR,   QUEUE,    PERTURB,  DETOUR,   FORCE,    FORCE,    REPLAN]),
];
/// The table's last seconds repeat for ever, from this many on. Every other round leaves the planner alone.
const REPEAT: Range<f32> = 7.0..15.0;

/// The remedy that falls due in a stretch of `lost` time.
#[inline]
pub(super) fn escalate(hindrance: Option<Hindrance>, lost: Range<f32>) -> Option<Remedy> {
    let period = REPEAT.end - REPEAT.start;
    let round = ((lost.start - REPEAT.start) / period) as u32;
    let lost = lost.start - round as f32 * period..lost.end - round as f32 * period;
    let may_plan = round.is_multiple_of(2);
    let (_, remedies) = TABLE.iter().find(|(due, _)| lost.contains(due))?;
    remedies[hindrance.map_or(remedies.len() - 1, |hindrance| hindrance as usize)]
        .filter(|remedy| may_plan || matches!(remedy, Remedy::Perturb | Remedy::Queue))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn remedies(hindrance: Hindrance, seconds: Range<u32>, steps_per_second: u32) -> Vec<Remedy> {
        let time = |step: u32| step as f32 / steps_per_second as f32;
        let steps = seconds.start * steps_per_second..seconds.end * steps_per_second;
        steps.filter_map(|step| escalate(Some(hindrance), time(step)..time(step + 1))).collect()
    }

    #[test]
    fn each_remedy_is_tried_once_at_any_frame_rate() {
        for rate in [15, 60, 144] {
            assert_eq!(
                remedies(Hindrance::Settled, 0..60, rate),
                remedies(Hindrance::Settled, 0..60, 4)
            );
        }
    }

    #[test]
    fn a_deadlock_is_never_given_up() {
        let late = remedies(Hindrance::Traffic, 600..620, 60);
        assert!([PERTURB, DETOUR].iter().all(|remedy| late.contains(&remedy.unwrap())));
    }

    #[test]
    fn a_long_way_round_is_not_taken_for_a_short_wait() {
        assert!(!remedies(Hindrance::Immovable, 0..2, 60).contains(&DETOUR.unwrap()));
    }
}
