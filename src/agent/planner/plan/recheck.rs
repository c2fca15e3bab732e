//! Whether edits concern a route.

use crate::{
    agent::{NavWorld, Walker, replanning::Basis},
    search::Budget,
};

const AREA_WORK: usize = 8;
/// An edit that touches a small body's route adds less than this to the way between its ends.
const TOUCHING: f32 = 5.0;

pub(in crate::agent::planner) enum Concern {
    /// The route stands.
    None,
    /// It needs planning if it is cut, or if the shortest way by an opening, whose length is given,
    /// could cost much less.
    Maybe(f32),
    /// It needs planning, for edits or for anything else.
    Sure,
}

pub(in crate::agent::planner) fn concern(
    walker: &Walker,
    scene: &NavWorld,
    budget: &mut Budget,
) -> Concern {
    let (Some(basis @ Basis { revision, .. }), Some(end)) = (walker.basis, walker.route.end())
    else {
        return Concern::Sure;
    };
    if walker.has_drifted(&basis) || walker.route.unplanned > 0.0 {
        return Concern::Sure;
    }
    let (mut by_edit, mut by_opening) = (0.0, 0.0);
    if let Some(revision) = revision {
        let (near, areas) =
            scene.edits.nearness(revision, [walker.footing(), end], walker.lattice.shape());
        let slack = TOUCHING + 3.0 * walker.lattice.core();
        budget.spend(AREA_WORK * areas);
        by_edit = near.by_edit - slack;
        // A link can make a far opening near.
        let is_linked = !scene.map.links.is_empty() && near.by_opening.is_finite();
        by_opening = if is_linked { 0.0 } else { near.by_opening - slack };
    }
    if walker.detour_ends_at.is_some() && revision.is_some() {
        by_opening = f32::INFINITY;
    } else if walker.route.is_partial
        && (revision < Some(scene.edits.last_opening) || scene.has_stairs)
    {
        // Any opening may lead to the goal, even one on another floor.
        return Concern::Sure;
    }
    let length = walker.route.length_from(walker.footing());
    let has_costs = scene.map.profile_map(walker.profile_map).cells.has_costs();
    let may_be_cheaper = by_opening < if has_costs { f32::INFINITY } else { length };
    if by_edit > length && !may_be_cheaper { Concern::None } else { Concern::Maybe(by_opening) }
}
