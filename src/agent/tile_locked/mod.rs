//! Tile-locked movement: agents go from centre to centre, and hold the tiles that they use.

mod choice;
mod corridor;
mod footprint;
mod pibt;
mod reservations;
mod walker;

use bevy::math::{IVec2, Vec2};
use fixedbitset::FixedBitSet;

use pibt::Round;
use reservations::{LAYERS, Reservations};

use super::{Obstacle, Walker, step::Step, walkers::Walkers};

/// An agent takes at most this many steps in a frame.
const MOST_ROUNDS: usize = 64;
/// The longest chain of agents that push or follow each other within a round.
const LONGEST_CHAIN: usize = 200;
/// An agent that follows another into its tile stays this share of a step behind.
const LAG: f32 = 0.01;

/// Seconds that a wide agent stays stuck before it lets others go first. Each waits a little longer.
const LONGEST_LEAD: f32 = 2.0;

/// A step from one tile to the next, in progress.
#[derive(Debug, Clone, Copy)]
struct Glide {
    start: Vec2,
    /// The tile that it is leaving, if it held one.
    from: Option<IVec2>,
    /// The agent that was leaving the tile ahead when this step began.
    leader: Option<u32>,
    /// It starts only once the tiles ahead are empty. Only small bodies can follow each other closely.
    waits: bool,
    /// From 0 to 1.
    progress: f32,
}

/// What only a tile-locked agent has.
#[derive(Debug, Clone, Copy, Default)]
struct Stepper {
    glide: Option<Glide>,
    /// Where it is shown to be at the end of this frame.
    shown: Vec2,
    /// The seconds of this frame that it has not used yet.
    spare: f32,
    /// The frames since it was last at rest. The higher goes first, so it wins until it arrives.
    age: u32,
    /// Seconds that it has been stuck since its age was last zero, if it is wide.
    stuck_for: f32,
    /// Seconds until it may go back to its place, since a wide agent that it made room for takes long to pass.
    lingers: f32,
    /// The last round in which it chose a step.
    round: u64,
    glided_in: u64,
    /// It was asleep when it was pushed in this frame.
    is_roused: bool,
    /// In this frame, a tile that it wanted was held by something that won't move.
    is_walled_in: bool,
    /// That was an agent at rest by the same goal.
    has_met_gathering: bool,
}

impl Stepper {
    /// Wide bodies can wedge so that the first in rank can push nobody aside, though another could.
    fn grow_older(&mut self, agent: usize, walker: &Walker, seconds: f32) {
        let is_wedged = walker.lattice.is_wide() && walker.is_stuck();
        self.stuck_for = if is_wedged { self.stuck_for + seconds } else { 0.0 };
        self.age = self.age.saturating_add(1);
        let has_led_in_vain = self.stuck_for > LONGEST_LEAD * (1.0 + 0.25 * (agent % 7) as f32);
        if has_led_in_vain || walker.is_resting() || walker.is_going_back() {
            (self.age, self.stuck_for) = (0, 0.0);
        }
    }
}

/// The tile-locked agents of one scene.
#[derive(Debug, Default)]
pub(super) struct Traffic {
    /// Those that are awake. Listed anew for each frame.
    pub(super) agents: Vec<usize>,
    steppers: Vec<Stepper>,
    layers: [Reservations; LAYERS],
    /// Those that have time left in this frame, and those of them that are to choose a step.
    active: Vec<usize>,
    standing: Vec<usize>,
    round: u64,
}

impl Traffic {
    pub(super) fn make_room(&mut self, agents: usize) {
        self.steppers.resize(agents, Stepper::default());
        self.agents.reserve(agents);
        self.active.reserve(agents);
        self.standing.reserve(agents);
    }

    pub(super) fn is_free(&self, tile: IVec2) -> bool {
        self.layers.iter().all(|layer| layer.holder(tile).is_none() && layer.leaver(tile).is_none())
    }

    pub(super) fn is_gliding(&self, agent: usize) -> bool {
        self.steppers[agent].glide.is_some()
    }

    fn is_walled_in(&self, agent: usize) -> bool {
        self.steppers[agent].is_walled_in
    }

    fn has_met_gathering(&self, agent: usize) -> bool {
        self.steppers[agent].has_met_gathering
    }

    /// Frees the tiles of an agent that is gone, or no longer where it was.
    pub(super) fn release(&mut self, agent: usize, walker: &mut Walker) {
        let from = std::mem::take(&mut self.steppers[agent]).glide.and_then(|glide| glide.from);
        if let Some(to) = walker.foothold.take() {
            self.layers[walker.layer()].release_all(agent, from, to, walker.lattice);
        }
    }

    /// Moves the listed agents on. Those that others push are added to the list, and woken.
    pub(super) fn step(
        &mut self,
        walkers: &mut Walkers,
        obstacles: &[Obstacle],
        awake: &FixedBitSet,
        step: &Step,
    ) {
        let in_use =
            self.agents.iter().fold(0_u32, |in_use, &agent| in_use | 1 << walkers[agent].layer());
        for (number, layer) in
            self.layers.iter_mut().enumerate().filter(|(number, _)| in_use >> number & 1 == 1)
        {
            layer.make_room();
            layer.set_obstacles(obstacles, number, step.map.shape());
        }
        for &agent in &self.agents {
            let (stepper, walker) = (&mut self.steppers[agent], &mut walkers[agent]);
            (stepper.spare, stepper.is_walled_in, stepper.has_met_gathering) =
                (step.seconds, false, false);
            stepper.grow_older(agent, walker, step.seconds);
            stepper.lingers -= step.seconds;
            stepper.shown = walker.position;
            stepper.is_roused = false;
        }
        self.active.clone_from(&self.agents);
        for round in 0..MOST_ROUNDS {
            self.round += 1;
            // Only an agent that has just ended a step has anything new to choose.
            let mut is_news = round == 0;
            for index in 0..self.active.len() {
                is_news |= self.glide_behind_leaders(self.active[index], walkers, step, 0);
            }
            self.active.retain(|&agent| {
                self.steppers[agent].spare > 0.0 || self.steppers[agent].glide.is_none()
            });
            if !is_news || !self.choose_steps(walkers, awake, step) {
                break;
            }
        }
        for &agent in &self.agents {
            let (stepper, walker) = (&self.steppers[agent], &mut walkers[agent]);
            let place = if stepper.glide.is_some() {
                stepper.shown
            } else {
                walker.foothold.map_or(walker.position, |tile| walker.lattice.centre(tile))
            };
            walker.move_to(place, step.seconds);
        }
    }

    /// Returns whether any agent set off.
    fn choose_steps(&mut self, walkers: &mut Walkers, awake: &FixedBitSet, step: &Step) -> bool {
        let Self { agents, active, steppers, layers, standing, round } = self;
        layers.iter_mut().for_each(|layer| layer.wanted.clear());
        standing.clear();
        standing.extend(
            active.iter().filter(|&&agent| {
                steppers[agent].glide.is_none() && walkers[agent].wants_to_choose()
            }),
        );
        standing.sort_unstable_by_key(|&agent| {
            std::cmp::Reverse((
                walkers[agent].foothold.is_none(),
                walkers[agent].traits.priority,
                steppers[agent].age,
                agent,
            ))
        });
        let (listed, mut has_set_off) = (agents.len(), false);
        for &agent in &*standing {
            let reservations = &mut layers[walkers[agent].layer()];
            Round {
                has_real_way: !walkers[agent].is_going_back() || walkers[agent].foothold.is_none(),
                number: *round,
                walkers,
                steppers,
                reservations,
                step,
                awake,
                agents,
                has_set_off: &mut has_set_off,
            }
            .choose(agent);
        }
        active.extend(&agents[listed..]);
        has_set_off
    }

    /// Sends an agent back to the tile that it is leaving, and first whoever is following it there.
    /// Returns whether it could.
    fn turn_back(&mut self, agent: usize, walkers: &mut Walkers, depth: usize) -> bool {
        let (layer, from) =
            (walkers[agent].layer(), self.steppers[agent].glide.and_then(|glide| glide.from));
        let Some((from, to)) = from.zip(walkers[agent].foothold) else {
            return false;
        };
        let follower = self.layers[layer].holder(from).filter(|&holder| holder != agent);
        if follower.is_some_and(|follower| {
            depth > LONGEST_CHAIN || !self.turn_back(follower, walkers, depth + 1)
        }) {
            return false;
        }
        let walker = &mut walkers[agent];
        self.layers[layer].release_all(agent, Some(from), to, walker.lattice);
        self.layers[layer].take(agent, None, from, walker.traits.groups, walker.lattice);
        (walker.foothold, walker.basis) = (Some(from), None);
        self.steppers[agent].glide = Some(Glide {
            start: self.steppers[agent].shown,
            from: None,
            leader: None,
            waits: false,
            progress: 0.0,
        });
        true
    }

    /// Those ahead go first, or each in a file would fall a frame behind the last.
    fn glide_behind_leaders(
        &mut self,
        agent: usize,
        walkers: &mut Walkers,
        step: &Step,
        depth: usize,
    ) -> bool {
        let stepper = &mut self.steppers[agent];
        if stepper.glide.is_none()
            || stepper.spare <= 0.0
            || std::mem::replace(&mut stepper.glided_in, self.round) == self.round
        {
            return false;
        }
        let Some(to) = walkers[agent].foothold else { return false };
        let cells = step.cells(&walkers[agent]);
        let is_short_of_wall = !cells.is_floor(to) && cells.lattice.cell_at(stepper.shown) != to;
        if is_short_of_wall && !self.turn_back(agent, walkers, 0) {
            // With no tile to go back to, it looks for any that is free.
            self.release(agent, &mut walkers[agent]);
            walkers[agent].basis = None;
            return false;
        }
        let leader =
            self.leader_of(agent, to).map(|(leader, _)| leader).filter(|_| depth < LONGEST_CHAIN);
        leader.is_some_and(|leader| self.glide_behind_leaders(leader, walkers, step, depth + 1))
            | self.glide(agent, &mut walkers[agent])
    }

    /// The agent that is still leaving `to`, which `agent` is stepping on to, and its step.
    fn leader_of(&self, agent: usize, to: IVec2) -> Option<(usize, Glide)> {
        let leader = self.steppers[agent].glide?.leader? as usize;
        Some((leader, self.steppers[leader].glide.filter(|glide| glide.from == Some(to))?))
    }

    /// Spends an agent's spare time on its step. Returns whether that ended the step.
    fn glide(&mut self, agent: usize, walker: &mut Walker) -> bool {
        let (Some(mut glide), Some(to)) = (self.steppers[agent].glide, walker.foothold) else {
            return false;
        };
        let is_in_use = |tile| self.layers[walker.layer()].leaver(tile).is_some();
        if glide.waits && walker.lattice.footprint(to).any(is_in_use) {
            return false;
        }
        glide.waits = false;
        let leader = self.leader_of(agent, to);
        let limit = leader.map_or(1.0, |(_, leader)| leader.progress - LAG).max(glide.progress);
        let end = walker.lattice.centre(to);
        let (stepper, length) = (&mut self.steppers[agent], glide.start.distance(end));
        let speed = walker.traits.top_speed();
        let distance = (speed * stepper.spare).min((limit - glide.progress) * length);
        glide.progress = if distance < speed * stepper.spare || length == 0.0 {
            limit
        } else {
            glide.progress + distance / length
        };
        stepper.spare -= if speed > 0.0 { distance / speed } else { 0.0 };

        // Exactly half-way, a diagonal step would round to a tile that it doesn't hold.
        let shown =
            if (glide.progress - 0.5).abs() < 0.2 * LAG { 0.5 - 0.2 * LAG } else { glide.progress };
        let is_done = glide.progress >= 1.0;
        stepper.shown = glide.start.lerp(end, shown);
        stepper.glide = (!is_done).then_some(glide);
        if let Some(from) = glide.from.filter(|_| is_done) {
            self.layers[walker.layer()].release(agent, footprint::left(walker.lattice, from, to));
            walker.end_turn();
        }
        is_done
    }
}
