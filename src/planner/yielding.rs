//! Two agents that can't pass each other. Each looks for the nearest cell off the other's route, and the
//! agent with the nearer spot waits there. If neither has one, the loser may break out past the winner.

use std::task::{Poll, ready};

use super::{
    Tools,
    obstruction::{obstruction, walkers_near},
};
use crate::{
    agent::{Agent, AgentId, AgentState, PlanResult, Visit, Yield},
    crowd::{Body, BodyId, Rank, Stance},
    map::STEPS,
    path::{KeepOff, PathQuery, Purpose, length_of},
    search::Budget,
    world::NavWorld,
};

/// The agent with right of way steps aside only if its spot is this much nearer.
const WINNERS_EDGE: f32 = 1.0;
/// A body within this gap can be in an agent's way.
const BLOCKING_GAP: f32 = 0.35;

/// Seconds of standing after which two agents that touch are wedged.
const WEDGED_AFTER: f32 = 1.0;
/// Among so many walkers, an agent that waited at a spot would only hold up the file behind it.
const CROWD: usize = 8;

/// Who looks for a spot.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Stage {
    Winner,
    /// With the cost of the way to the winner's spot, if there is one.
    Loser(Option<f32>),
    /// The winner's spot is the nearer, and its path is needed again.
    WinnerAgain,
    /// The loser has no spot ahead of the winner, and looks for one behind it.
    BreakOut,
}

#[derive(Debug)]
pub(super) struct YieldSearch {
    winner: AgentId,
    loser: AgentId,
    /// The generations of both.
    generations: [u32; 2],
    is_forced: bool,
    stage: Stage,
}

impl YieldSearch {
    pub(super) fn begin(
        id: AgentId,
        is_forced: bool,
        world: &NavWorld,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Option<Self> {
        let ids = winner_and_loser(id, world)?;
        let [winner, loser] = [world.agents().get(ids[0])?, world.agents().get(ids[1])?];
        let has_choice = loser.is_following()
            && loser.is_active()
            && loser.params().priority >= winner.params().priority;
        let stage = if has_choice { Stage::Winner } else { Stage::Loser(None) };
        let generations = [winner, loser].map(Agent::generation);
        let search = Self { winner: ids[0], loser: ids[1], generations, is_forced, stage };
        (ids[0] != ids[1]
            && walkers_near(ids[1], world) < CROWD
            && must_yield(loser, winner)
            && search.is_still_needed(world))
        .then(|| search.look(world, tools, budget))?;
        Some(search)
    }

    pub(super) fn advance(
        &mut self,
        world: &NavWorld,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Poll<Option<(AgentId, PlanResult)>> {
        while self.is_still_needed(world) {
            let cost =
                ready!(tools.arena.advance(&tools.overlay, budget)).ok().map(|found| found.cost);
            self.stage = match (self.stage, cost) {
                (Stage::Winner, _) => Stage::Loser(cost),
                (Stage::Loser(Some(other)), _)
                    if cost.is_none_or(|cost| other + self.winners_edge(world) < cost) =>
                {
                    Stage::WinnerAgain
                }
                (Stage::Loser(_), None) if self.is_forced => Stage::BreakOut,
                (_, None) => break,
                (_, Some(_)) => return Poll::Ready(Some(self.result(world, tools))),
            };
            self.look(world, tools, budget);
        }
        Poll::Ready(None)
    }

    /// A winner that has been stuck for longer than the loser would starve if it kept stepping aside.
    fn winners_edge(&self, world: &NavWorld) -> f32 {
        let [winner, loser] =
            [self.winner, self.loser].map(|id| world.agents()[id].monitor().credit());
        WINNERS_EDGE + (winner - loser).max(0.0)
    }

    fn is_still_needed(&self, world: &NavWorld) -> bool {
        let Some((winner, loser)) =
            world.agents().get(self.winner).zip(world.agents().get(self.loser))
        else {
            return false;
        };
        [winner, loser].map(Agent::generation) == self.generations
            && winner.is_following()
            && !matches!(loser.state(), AgentState::Yielding(_) | AgentState::Escaping { .. })
    }

    /// The agent that looks for a spot in this stage, and the one that is to pass.
    fn roles(&self) -> [AgentId; 2] {
        match self.stage {
            Stage::Loser(_) | Stage::BreakOut => [self.loser, self.winner],
            Stage::Winner | Stage::WinnerAgain => [self.winner, self.loser],
        }
    }

    fn look(&self, world: &NavWorld, tools: &mut Tools, budget: &mut Budget) {
        let ids @ [seeker_id, passer_id] = self.roles();
        let [seeker, passer] = ids.map(|id| &world.agents()[id]);
        let (start, lattice, breaks_out) =
            (seeker.motion.position, seeker.lattice(), self.stage == Stage::BreakOut);
        let blocks = |body: &Body| match body.stance {
            _ if body.id.agent() == Some(seeker_id) => false,
            _ if body.id.agent() == Some(passer_id) => !breaks_out,
            Stance::Firm => true,
            // Agents behind the loser give way with it. Agents behind the winner don't.
            Stance::Walking => seeker_id == self.winner,
            Stance::Resting | Stance::Asleep => !breaks_out,
        };
        let mut blocked = obstruction(seeker, world, budget, blocks);
        let berth = seeker.params().radius + passer.params().radius;
        if !breaks_out {
            let towards = (passer.motion.position - start).normalize_or_zero();
            // Bodies that are wedged shoulder to shoulder can only part backwards.
            if seeker.monitor().stalled() > WEDGED_AFTER
                && start.distance(passer.motion.position) < berth + BLOCKING_GAP
            {
                let neighbours = STEPS.iter().map(|step| lattice.cell_at(start) + step);
                let is_nearer = |&cell: &_| (lattice.centre(cell) - start).dot(towards) > 0.0;
                neighbours.filter(is_nearer).for_each(|cell| blocked.set(cell, true));
            }
            blocked.set(lattice.cell_at(passer.motion.position + 0.5 * towards), true);
        }
        blocked.set(lattice.cell_at(start), false);
        let keep_off =
            KeepOff::route(passer.motion.position, &passer.route, berth, lattice.shape());
        let purpose = Purpose::YieldSpot(if breaks_out { keep_off.and_behind() } else { keep_off });
        tools.begin_on_overlay(
            PathQuery { start, goal: start, ..seeker.query(purpose) },
            &blocked,
            (seeker, world),
            budget,
        );
    }

    fn result(&self, world: &NavWorld, tools: &Tools) -> (AgentId, PlanResult) {
        let ids @ [seeker_id, passer_id] = self.roles();
        let ([seeker, passer], body) =
            (ids.map(|id| &world.agents()[id]), BodyId::of_agent(seeker_id));
        let length = length_of(tools.arena.corners());
        let passed_at = passer.remaining_distance()
            - passer.motion.position.distance(seeker.motion.position)
            - if self.stage == Stage::BreakOut { 0.0 } else { length };
        // A real right of way among agents that only go back to their places would never let them settle.
        let rank = match (self.is_forced, passer.is_active()) {
            (true, true) => Rank::new(passer.params().priority, f32::NEG_INFINITY, body),
            (true, false) => Rank::second_lowest(body),
            (false, _) => Rank::lowest(body),
        };
        (
            seeker_id,
            PlanResult::Yield(Yield {
                passer: passer_id,
                generation: passer.generation(),
                passed_at,
                rank,
            }),
        )
    }
}

/// The agent and the one that it is in conflict with. The first has right of way.
fn winner_and_loser(id: AgentId, world: &NavWorld) -> Option<[AgentId; 2]> {
    let agent = &world.agents()[id];
    let (position, claim) = (agent.motion.position, agent.motion.claim);
    if let Some(claimant) = claim.rank.owner().filter(|_| claim.is_yielding) {
        return Some([claimant, id]);
    }
    let (heading, mut blocker) = ((agent.route.next() - position).normalize_or_zero(), None);
    world.crowd.bodies_near(position, agent.params().radius + BLOCKING_GAP, |body| {
        let offset = body.position - position;
        let squareness = heading.dot(offset.normalize_or_zero());
        let is_near = offset.length() < agent.params().radius + body.radius + BLOCKING_GAP;
        if is_near
            && body.stance != Stance::Firm
            && agent.params().groups.avoid(body.groups)
            && squareness > blocker.map_or(0.0, |(most, _)| most)
        {
            blocker = Some((squareness, *body));
        }
    });
    let (_, body) = blocker?;
    let other = body.id.agent()?;
    let is_outranked = body.claim.rank > claim.rank && world.agents().get(other)?.is_following();
    Some(if is_outranked { [other, id] } else { [id, other] })
}

/// An agent on its way back takes no place from another, and sends others aside only while it may push.
fn must_yield(loser: &Agent, winner: &Agent) -> bool {
    let berth = loser.params().radius + winner.params().radius;
    let has_its_place =
        winner.route.end().is_some_and(|end| end.distance(loser.motion.position) < berth);

    let keeps_place = loser.is_settled()
        && winner.visit() != Visit::First
        && (has_its_place || loser.guards_place() || !winner.visit().may_push());
    !(keeps_place
        || loser.is_tile_locked()
        || winner.is_tile_locked()
        || loser.key().is_shared_with(winner.key()))
        && loser.params().top_speed() > 0.0
        && loser.params().priority <= winner.params().priority.max(0)
}
