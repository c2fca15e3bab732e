//! The oracle, held to scenes whose answers are plain.

use super::{
    actor::Actor,
    house::House,
    oracle::{JAMMED, Oracle},
    orders::Order,
    storm::{Cast, Chaos},
};
use crate::support::*;

/// `A` is sent to `G`. Each other letter that is given stands still, and so does `A`.
fn stage(picture: &str, agent: &PathAgent, others: &[(char, PathAgent)]) -> Chaos {
    let (level, game) = (Level::drawn(picture), Game::without_map(GbfsPathingPlugin));
    let mut chaos = Chaos::new(game, Rng::with_seed(0), Cast { leads: 0, horde: 0, locked: 0.0 });
    chaos.house = House::of(Game::without_map(GbfsPathingPlugin), &level);
    chaos.targets.clear();
    let spot = |letter| (0, level.mark(letter).as_ivec2());
    for (letter, agent) in [('A', agent.clone())].iter().chain(others) {
        let entity = chaos.house.game.spawn(Vec2::ZERO, agent.clone());
        chaos.house.put(entity, spot(*letter));
        chaos.actors.push(Actor::new(entity));
    }
    chaos.actors[0].order = Order::Places(vec![spot('G')]);
    chaos
}

/// The kind of fault that the oracle finds with `A`, if `A` has `status`.
fn fault(chaos: &mut Chaos, status: PathStatus) -> Option<&'static str> {
    chaos.house.game.entity(chaos.actors[0].entity).insert(status);
    Oracle::new(chaos, 0, &chaos.bodies()).unwrap().check().err().map(|fault| fault.kind)
}

fn both_movements() -> [PathAgent; 2] {
    [Movement::Free, Movement::TileLocked(Neighbours::Four)]
        .map(|movement| PathAgent { movement, ..with_radius(0.5) })
}

#[test]
fn a_jam_is_a_fault_only_where_the_other_can_step_aside_and_go_back() {
    let cases = [
        ("#######  .AB...G", None),
        ("####.##  .AB...G", Some("deadlock")),
        // The agent backs into the bay, or past it.
        ("#.#####  ..AB..G", Some("deadlock")),
        // The other could get out of the way, but never back.
        ("######.  .AB...G", None),
        // The other rests on the goal.
        (".......  ....AG.", None),
    ];
    for (agent, (picture, expected)) in
        both_movements().iter().flat_map(|it| cases.map(|case| (it, case)))
    {
        let other = if picture.contains('B') { 'B' } else { 'G' };
        let mut chaos = stage(picture, agent, &[(other, agent.clone())]);
        assert_eq!(fault(&mut chaos, JAMMED), expected, "{picture}");
    }
}

#[test]
fn a_jam_is_no_fault_behind_one_that_cannot_move() {
    for agent in both_movements() {
        let immovable = [
            PathAgent { paused: true, ..agent.clone() },
            PathAgent { holds_ground: true, ..agent.clone() },
            PathAgent { speed: 0.0, ..agent.clone() },
        ];
        for other in immovable {
            let mut chaos = stage("####.## .AB...G", &agent, &[('B', other.clone())]);
            assert_eq!(fault(&mut chaos, JAMMED), None);
            let mut chaos = stage("#...### #.#.### .AB...G", &agent, &[('B', other)]);
            assert_eq!(fault(&mut chaos, JAMMED), Some("deadlock"));
        }
    }
}

#[test]
fn an_agent_has_arrived_only_in_a_crowd_that_is_packed_round_its_goal() {
    let cases = [
        ("GBCDEA", None),
        ("GB.CDEA", Some("arrived away from the goal")),
        ("..GBCDEA", Some("arrived with room nearer the goal")),
        ("###DEA GBC###", Some("arrived behind a wall")),
    ];
    for (agent, (picture, expected)) in
        both_movements().iter().flat_map(|it| cases.map(|case| (it, case)))
    {
        let mut chaos =
            stage(picture, agent, &['G', 'B', 'C', 'D', 'E'].map(|it| (it, agent.clone())));
        let order = chaos.actors[0].order.clone();
        chaos.actors.iter_mut().for_each(|actor| actor.order = order.clone());
        assert_eq!(fault(&mut chaos, PathStatus::Arrived), expected, "{picture}");
    }
}

#[test]
fn a_goal_is_unreachable_for_a_wide_agent_only_where_the_door_is_too_narrow() {
    let unreachable = PathStatus::Blocked(BlockReason::Unreachable);
    for (radius, expected) in [(0.9, Some("unreachable, with a way")), (1.3, None)] {
        let mut chaos = stage("....#.... .A.....G. .........", &with_radius(radius), &[]);
        assert_eq!(fault(&mut chaos, unreachable), expected);
    }
}
