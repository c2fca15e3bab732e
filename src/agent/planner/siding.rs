//! Two agents face to face with no room. Each looks for the nearest tile off the other's route, and
//! the one with the nearer goes there and waits. One that is pinned in a corner or a dead end gets
//! right of way until it is there.

use std::task::{Poll, ready};

use super::obstruction::Obstruction;
use crate::{
    agent::{
        NavWorld,
        delay::{Siding, Squeeze},
        walker::Phase,
    },
    crowd::{Body, BodyId, Rank, Stance},
    path::{KeepOff, PathQuery, Purpose, SearchArena, corners_ahead},
    search::Budget,
};

/// The one with right of way steps aside only if its siding is this much nearer.
const WINNERS_EDGE: f32 = 1.0;

#[derive(Debug, Clone, Copy)]
enum Stage {
    Winner,
    /// With the cost of the way to the winner's siding, if it has one.
    Loser(Option<f32>),
    /// The winner's is the nearer, and its path is needed again.
    WinnerAgain,
    /// The loser is pinned, and looks for a way on ahead of the winner.
    Onward,
    /// It has none, and looks for one past the winner.
    BreakOut,
}

#[derive(Debug)]
pub(super) struct SidingSearch {
    loser: usize,
    winner: usize,
    winner_ticket: u32,
    stage: Stage,
    obstruction: Obstruction,
}

impl SidingSearch {
    pub(super) fn begin(
        loser: usize,
        Squeeze { winner, is_pinned }: Squeeze,
        scene: &NavWorld,
        arena: &mut SearchArena,
        budget: &mut Budget,
    ) -> Option<Self> {
        let (own, other) = (&scene.walkers[loser], scene.walkers.get(winner)?);
        let is_choice = own.is_under_way()
            && !own.is_going_back()
            && own.traits.priority >= other.traits.priority;
        let stage = if is_pinned {
            Stage::Onward
        } else if is_choice {
            Stage::Winner
        } else {
            Stage::Loser(None)
        };
        let mut search = Self {
            loser,
            winner,
            winner_ticket: other.ticket,
            stage,
            obstruction: Obstruction::default(),
        };
        (search.is_still_needed(scene) && !own.key.is_shared_with(other.key))
            .then(|| search.look(scene, arena, budget))?;
        Some(search)
    }

    fn is_still_needed(&self, scene: &NavWorld) -> bool {
        let is_waiting =
            |agent: usize| matches!(scene.walkers[agent].phase, Phase::Aside(_) | Phase::Escaping);
        self.loser != self.winner
            && !is_waiting(self.loser)
            && scene
                .walkers
                .get(self.winner)
                .is_some_and(|winner| winner.ticket == self.winner_ticket && winner.is_under_way())
    }

    /// Who looks for a siding in this stage, and for whom.
    fn roles(&self) -> (usize, usize) {
        if matches!(self.stage, Stage::Loser(_) | Stage::Onward | Stage::BreakOut) {
            (self.loser, self.winner)
        } else {
            (self.winner, self.loser)
        }
    }

    fn look(&mut self, scene: &NavWorld, arena: &mut SearchArena, budget: &mut Budget) {
        let (seeker, other) = self.roles();
        let (own, passer) = (&scene.walkers[seeker], &scene.walkers[other]);
        let is_breaking_out = matches!(self.stage, Stage::BreakOut);
        let blocks = |body: &Body| match body.stance {
            _ if body.id.agent() == Some(seeker) => false,
            Stance::Firm => true,
            // Those behind the loser give way with it. Those behind the winner don't.
            Stance::Walking => seeker == self.winner,
            Stance::Resting | Stance::Asleep => !is_breaking_out,
        };
        self.obstruction = Obstruction::round(own, &scene.crowd, budget, blocks);
        let towards = (passer.position - own.position).normalize_or_zero();
        self.obstruction.0.extend(
            (!is_breaking_out).then(|| own.lattice.cell_at(passer.position + 0.5 * towards)),
        );
        self.obstruction.free(own.lattice.cell_at(own.position));
        let keep_off = KeepOff::route(
            passer.position,
            &passer.route,
            own.traits.radius + passer.traits.radius,
            own.lattice.shape(),
        );
        let purpose =
            Purpose::Siding(if is_breaking_out { keep_off.and_behind() } else { keep_off });
        arena.begin(PathQuery { start: own.position, goal: own.position, ..own.ask(purpose) });
    }

    pub(super) fn advance(
        &mut self,
        scene: &mut NavWorld,
        arena: &mut SearchArena,
        budget: &mut Budget,
    ) -> Poll<()> {
        while self.is_still_needed(scene) {
            let profile_map = scene.map.profile_map_mut(scene.walkers[self.roles().0].profile_map);
            let cost = ready!(self.obstruction.advance(arena, profile_map, budget))
                .ok()
                .map(|found| found.cost);
            self.stage = match (self.stage, cost) {
                (Stage::Winner, _) => Stage::Loser(cost),
                (Stage::Loser(Some(other)), _)
                    if cost.is_none_or(|cost| other + WINNERS_EDGE < cost) =>
                {
                    Stage::WinnerAgain
                }
                (Stage::Onward, None) => Stage::BreakOut,
                (_, None) => break,
                (_, Some(_)) => {
                    self.step_aside(scene, arena);
                    break;
                }
            };
            self.look(scene, arena, budget);
        }
        Poll::Ready(())
    }

    fn step_aside(&self, scene: &mut NavWorld, arena: &SearchArena) {
        let (seeker, passer) = self.roles();
        let Some((own, other)) = scene.walkers.get2_mut(seeker, passer) else { return };
        own.note_setback();
        if own.is_at_ease() {
            own.spend_comeback();
        }
        own.get_up(&mut scene.gatherings);
        own.follow(
            usize::MAX,
            corners_ahead(
                arena.corners(),
                own.position,
                own.traits.radius,
                &scene.map.profile_map(own.profile_map).cells,
            ),
        );
        own.route.unplanned = 0.0;
        own.void_plan();
        own.is_off_line = true;
        let mut passed_at = other.way_left() - other.position.distance(own.position);
        // A real right of way among those that only go back to their places would never let them settle.
        let takes_right_of_way = matches!(self.stage, Stage::Onward | Stage::BreakOut)
            && other.is_active()
            && other.phase == Phase::Walking;
        if !(takes_right_of_way && matches!(self.stage, Stage::BreakOut)) {
            passed_at -= own.route.length_from(own.position);
        }
        let rank = if takes_right_of_way {
            Rank::new(other.traits.priority, f32::NEG_INFINITY, BodyId::of_agent(seeker))
        } else {
            Rank::lowest(BodyId::of_agent(seeker))
        };
        own.phase = Phase::Aside(Siding::new(passer, other.ticket, passed_at, rank));
        scene.attend_to(seeker);
    }
}
