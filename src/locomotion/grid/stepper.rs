//! A tile-locked agent's step in progress, which goes on without a look at the rest of the agent.

use bevy::math::{IVec2, Vec2};

use super::rules::{has_way_to_go, layer};
use crate::{
    agent::{Agent, AgentState, Hindrance, StepReport, WayAhead},
    locomotion::{Tick, move_to},
    map::{Cells, Lattice},
};

/// An agent that follows another into its tile stays this share of a step behind.
const LAG: f32 = 0.01;
/// The time that a turn counts for, in seconds.
const SECONDS_PER_TURN: f32 = 0.25;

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
    pub(super) fn new(start: Vec2, to: IVec2, agent: &Agent) -> Self {
        let end = agent.lattice().centre(to);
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
    /// For an agent that has settled in a crowd, the cell that it would step to if that were free.
    pub(super) wanted_cell: Option<IVec2>,
}

/// What only a tile-locked agent has.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Stepper {
    pub(super) gait: Gait,
    pub(super) glide: Option<Glide>,
    /// Where the agent is shown to be at the end of this tick.
    pub(super) shown: Vec2,
    /// The seconds of this tick that the agent has not used yet.
    pub(super) spare: f32,
    /// Seconds since the agent was last settled. The higher goes first, so it wins until it arrives.
    pub(super) age: f32,
    /// Seconds until the agent may go back to its place, since a wide agent takes long to pass.
    pub(super) lingers: f32,
    /// The last round in which the agent chose a step, and the last in which it moved.
    pub(super) round: u64,
    pub(super) glided_in: u64,
    /// Whether the agent was asleep when it was pushed in this tick.
    pub(super) is_roused: bool,
    /// What the choice of steps has found in this tick.
    pub(super) report: StepReport,
}

impl Stepper {
    #[inline]
    pub(crate) fn prepare(&mut self, agent: &Agent, cells: &Cells) {
        self.shown = agent.motion.position;
        // Wide bodies can wedge so that the first in rank can push nobody aside, though another could.
        if agent.is_settled()
            || agent.lattice().is_wide() && agent.monitor().perturbation().is_some()
        {
            self.age = 0.0;
        }
        let wanted_cell = match agent.state() {
            AgentState::Settled(rest) if rest.anchor == agent.path_start() => {
                rest.heading.map(|heading| cells.lattice.cell_at(rest.anchor + heading))
            }
            _ => None,
        };
        self.gait = Gait {
            speed: agent.params().top_speed(),
            lattice: agent.lattice(),
            layer: layer(agent) as u8,
            priority: agent.params().priority,
            is_turn_based: agent.motion.turns.is_some(),
            has_floor_ahead: agent.motion.reserved_cell.is_some_and(|cell| cells.is_floor(cell)),
            wanted_cell,
        };
    }

    /// Forgets the step in progress. Returns the cell that the agent was leaving.
    pub(super) fn reset(&mut self) -> Option<IVec2> {
        std::mem::replace(self, Self { gait: self.gait, ..Self::default() }).glide?.from
    }

    #[inline]
    pub(super) fn begin_tick(&mut self, seconds: f32) {
        // An agent that was pushed in its sleep has not been told yet.
        let made_room = self.report.made_room.filter(|_| self.is_roused);
        (self.is_roused, self.spare) = (false, seconds);
        self.report = StepReport { made_room, ..StepReport::default() };
    }

    /// Moves the agent as the tick's steps have it.
    #[inline]
    pub(crate) fn step(&mut self, agent: &mut Agent, tick: &Tick) -> StepReport {
        self.show(agent, tick);
        let (seconds, stride) = match agent.motion.turns {
            None => (tick.seconds, self.gait.speed * tick.seconds),
            Some(_) => (
                SECONDS_PER_TURN * agent.motion.turns_taken as f32,
                agent.motion.turns_taken as f32,
            ),
        };
        self.age += seconds;
        self.lingers -= seconds;

        let (cell, next) = (agent.cell(), agent.lattice().cell_at(agent.route.next()));
        let (is_mid_step, is_slow) = (self.glide.is_some(), agent.motion.velocity == Vec2::ZERO);
        let found = self.report.hindrance.filter(|_| !is_mid_step);
        StepReport {
            seconds,
            stride,
            is_slow,
            is_mid_step,
            has_lost_route: agent.is_following()
                && next != cell
                && !tick.cells(agent).can_step(cell, next),
            hindrance: has_way_to_go(agent).then(|| found.unwrap_or(Hindrance::Traffic)),
            way_ahead: if is_mid_step { WayAhead::Crossed } else { self.report.way_ahead },
            ..self.report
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
    pub(super) fn show(&self, agent: &mut Agent, tick: &Tick) {
        let place = match agent.motion.reserved_cell {
            _ if self.glide.is_some() => self.shown,
            Some(tile) => agent.lattice().centre(tile),
            None => agent.motion.position,
        };
        move_to(agent, place, tick.seconds);
    }
}
