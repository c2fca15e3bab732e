//! Planning the way out of a wall: straight to the nearest floor, or else round what is in the way.

use std::task::{Poll, ready};

use bevy::math::Vec2;

use crate::{
    agent::{BlockReason, NavWorld, News, Walker, replanning::Basis},
    path::{Obstacles, PathQuery, Purpose, SearchArena},
    search::Budget,
};

#[derive(Debug, Clone, Copy)]
pub(super) enum Escape {
    FindNearest,
    /// With the nearest floor, if the straight line there only pays tolls.
    Search(Option<Vec2>),
}

impl Escape {
    pub(super) fn begin(walker: &Walker, arena: &mut SearchArena) -> Self {
        arena.begin(PathQuery { start: walker.position, ..walker.ask(Purpose::Escape) });
        Self::FindNearest
    }

    pub(super) fn advance(
        &mut self,
        agent: usize,
        scene: &mut NavWorld,
        arena: &mut SearchArena,
        budget: &mut Budget,
    ) -> Poll<()> {
        let walker = &mut scene.walkers[agent];
        let (obstacles, start) =
            (Obstacles { map: &scene.map, profile_map: walker.profile_map }, walker.position);
        let margin = walker.lattice.margin(walker.traits.radius);
        let exit = loop {
            match *self {
                Self::FindNearest => {
                    let found =
                        ready!(arena.advance(scene.map.profile_map(walker.profile_map), budget));
                    let Some(&exit) = found.ok().and(arena.corners().last()) else { break None };
                    let exit =
                        if walker.is_tile_locked() { walker.lattice.snap(exit) } else { exit };
                    let passable = obstacles.toll_along(start, exit).map(|_| exit);
                    // A body that is only too wide for its place must not squeeze through a narrow gap.
                    if obstacles.is_open_ground(start)
                        || obstacles.is_clear([start, exit], margin, budget)
                    {
                        break passable;
                    }
                    arena.begin_escape(start, margin, obstacles);
                    *self = Self::Search(passable);
                }
                Self::Search(fallback) => {
                    let Some(corners) = ready!(arena.advance_escape(obstacles, budget)) else {
                        break fallback;
                    };
                    walker.route.splice(usize::MAX, corners.iter().copied());
                    return Poll::Ready(());
                }
            }
        };
        walker.route.splice(usize::MAX, exit.into_iter());
        let is_in_wall = !scene.map.profile_map(walker.profile_map).cells.is_floor_at(start);
        if exit.is_none() && is_in_wall && !walker.traits.is_paused {
            walker.basis =
                Some(Basis { goal: walker.order.point, revision: Some(scene.edits.revision) });
            walker.tell(News::Blocked(BlockReason::Unreachable));
        }
        Poll::Ready(())
    }
}
