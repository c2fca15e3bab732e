//! A tile-locked agent's step in progress, which goes on without a look at the rest of the agent.

use bevy::math::{IVec2, Vec2};

use crate::{
    agent::{Walker, step::Step},
    map::{Cells, Lattice},
};

/// An agent that follows another into its tile stays this share of a step behind.
const LAG: f32 = 0.01;
/// Seconds that a wide agent stays stuck before it lets others go first. Each waits a little longer.
const LONGEST_LEAD: f32 = 2.0;

/// A step from one tile to the next, in progress.
#[derive(Debug, Clone, Copy)]
pub(super) struct Glide {
    pub(super) start: Vec2,
    pub(super) end: Vec2,
    /// The tile that it is leaving, if it held one.
    pub(super) from: Option<IVec2>,
    pub(super) to: IVec2,
    /// The agent that was leaving the tile ahead when this step began.
    pub(super) leader: Option<u32>,
    /// It starts only once the tiles ahead are empty. Only small bodies can follow each other closely.
    pub(super) waits: bool,
    /// From 0 to 1.
    pub(super) progress: f32,
}

impl Glide {
    /// A step that leaves no tile and waits for nobody.
    pub(super) fn new(start: Vec2, to: IVec2, walker: &Walker) -> Self {
        let end = walker.lattice.centre(to);
        Self { start, end, from: None, to, leader: None, waits: false, progress: 0.0 }
    }
}

/// What is copied from the agent before each frame.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Gait {
    speed: f32,
    pub(super) lattice: Lattice,
    pub(super) layer: u8,
    pub(super) priority: i8,
    pub(super) is_turn_based: bool,
    pub(super) has_floor_ahead: bool,
    is_wedged: bool,
    /// It rests, or only goes back to its place.
    is_at_ease: bool,
}

/// What only a tile-locked agent has.
#[derive(Debug, Clone, Copy, Default)]
pub(in crate::agent) struct Stepper {
    pub(super) gait: Gait,
    pub(super) glide: Option<Glide>,
    /// Where it is shown to be at the end of this frame.
    pub(super) shown: Vec2,
    /// The seconds of this frame that it has not used yet.
    pub(super) spare: f32,
    /// The frames since it was last at rest. The higher goes first, so it wins until it arrives.
    pub(super) age: u32,
    /// Seconds that it has been stuck since its age was last zero, if it is wide.
    stuck_for: f32,
    /// The steps that it has taken, or made others take, since it has been stuck. It wraps.
    pub(super) vain_steps: u16,
    /// Seconds until it may go back to its place, since a wide agent that it made room for takes long to pass.
    pub(super) lingers: f32,
    /// The last round in which it chose a step.
    pub(super) round: u64,
    pub(super) glided_in: u64,
    /// It was asleep when it was pushed in this frame.
    pub(super) is_roused: bool,
    /// In this frame, a tile that it wanted was held by something that won't move.
    pub(super) is_walled_in: bool,
    /// That was an agent at rest by the same goal.
    pub(super) has_met_gathering: bool,
}

impl Stepper {
    #[inline]
    pub(in crate::agent) fn prepare(&mut self, walker: &Walker, cells: &Cells) {
        self.shown = walker.position;
        self.gait = Gait {
            speed: walker.traits.top_speed(),
            lattice: walker.lattice,
            layer: walker.layer() as u8,
            priority: walker.traits.priority,
            is_turn_based: walker.turns.is_some(),
            has_floor_ahead: walker.foothold.is_some_and(|tile| cells.is_floor(tile)),
            is_wedged: walker.lattice.is_wide() && walker.is_stuck(),
            is_at_ease: walker.is_at_ease(),
        };
    }

    /// Forgets its step and its standing. Returns the tile that it was leaving.
    pub(super) fn reset(&mut self) -> Option<IVec2> {
        std::mem::replace(self, Self { gait: self.gait, ..Self::default() }).glide?.from
    }

    #[inline]
    pub(super) fn begin_frame(&mut self, agent: usize, seconds: f32) {
        (self.is_roused, self.is_walled_in, self.has_met_gathering) = (false, false, false);
        self.spare = seconds;
        self.lingers -= seconds;
        self.age = self.age.saturating_add(1);
        // Wide bodies can wedge so that the first in rank can push nobody aside, though another could.
        self.stuck_for = if self.gait.is_wedged { self.stuck_for + seconds } else { 0.0 };
        let has_led_in_vain = self.gait.is_wedged
            && self.stuck_for > LONGEST_LEAD * (1.0 + 0.25 * (agent % 7) as f32);
        if has_led_in_vain || self.gait.is_at_ease {
            (self.age, self.stuck_for) = (0, 0.0);
        }
    }

    /// Spends its spare time on its step, behind a leader that has got so far with its own. Returns
    /// whether that ended the step.
    #[inline]
    pub(super) fn advance(&mut self, leader: Option<f32>) -> bool {
        let (Some(glide), speed) = (&mut self.glide, self.gait.speed) else { return false };
        (glide.waits, glide.leader) = (false, glide.leader.filter(|_| leader.is_some()));
        let limit = leader.map_or(1.0, |progress| progress - LAG).max(glide.progress);
        let length = glide.start.distance(glide.end);
        let distance = (speed * self.spare).min((limit - glide.progress) * length);
        glide.progress = if distance < speed * self.spare || length == 0.0 {
            limit
        } else {
            glide.progress + distance / length
        };
        self.spare -= if speed > 0.0 { distance / speed } else { 0.0 };

        // Exactly half-way, a diagonal step would round to a tile that it doesn't hold.
        let shown =
            if (glide.progress - 0.5).abs() < 0.2 * LAG { 0.5 - 0.2 * LAG } else { glide.progress };
        self.shown = glide.start.lerp(glide.end, shown);
        self.glide.take_if(|glide| glide.progress >= 1.0).is_some()
    }

    /// Moves the agent to where the frame's steps have brought it.
    #[inline]
    pub(super) fn show(&self, walker: &mut Walker, step: &Step) {
        let place = match walker.foothold {
            _ if self.glide.is_some() => self.shown,
            Some(tile) => walker.lattice.centre(tile),
            None => walker.position,
        };
        walker.move_to(place, step.seconds);
    }
}
