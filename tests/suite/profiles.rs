//! Agents that differ in the terrains that they cross.

use crate::support::*;

const MOVEMENTS: [Movement; 2] = [Movement::Free, Movement::TileLocked(Neighbours::Eight)];

/// A river down the middle, which ends short of the top.
fn river() -> (Game, Entity) {
    let (mut game, grid) = Game::with_grid(default());
    let picture = [".............. "; 2].concat() + &[".....wwww..... "; 12].concat();
    let tilemap = game.add_tilemap(grid, &picture, ());
    (game, tilemap)
}

fn is_wet(at: &Vec2) -> bool {
    (4.5..8.5).contains(&at.x) && at.y < 11.5
}

#[test]
fn each_crosses_what_its_profile_names_where_that_is_cheaper() {
    let wader = |cost| NavProfile::default().crossing("water", cost);
    let keyed = NavProfile::default().crossing("door", 1.0);
    for movement in MOVEMENTS {
        for (profile, wades) in
            [(default(), false), (keyed.clone(), false), (wader(2.0), true), (wader(20.0), false)]
        {
            for radius in [0.3, 0.9] {
                let (mut game, _) = river();
                let settings =
                    PathAgent { profile: profile.clone(), movement, radius, ..default() };
                let agent = game.send(vec2(2.0, 2.0), vec2(11.0, 2.0), settings);
                let trail = game.trail_until(agent, PathStatus::Arrived, 15.0);
                assert_eq!(trail.iter().any(is_wet), wades, "{profile:?} {movement:?} {radius}");
            }
        }
    }
}

#[test]
fn a_boat_keeps_to_the_water_and_follows_it_as_it_spreads() {
    for movement in MOVEMENTS {
        let (mut game, tilemap) = river();
        let boat = PathAgent { profile: NavProfile::only("water", 1.0), movement, ..default() };
        let boat = game.send(vec2(5.0, 10.0), vec2(11.0, 2.0), boat);
        let trail = game.trail_until(boat, PathStatus::Blocked(BlockReason::Unreachable), 5.0);
        assert!(trail.iter().all(is_wet));
        assert_near(game.position(boat), vec2(8.0, 2.0), 0.01);

        (9..12).for_each(|x| game.redraw(tilemap, uvec2(x, 2), b'w'));
        game.arrive(boat, vec2(11.0, 2.0), 3.0);
    }
}

#[test]
fn a_guard_that_is_given_the_key_goes_on() {
    let mut game = Game::drawn("S..D..G");
    game.tile(game.mark('D')).insert(NavTerrain::new("door"));
    let guard = game.send_one();
    game.trail_until(guard, PathStatus::Blocked(BlockReason::Unreachable), 3.0);
    game.change(guard, |guard| guard.profile = NavProfile::default().crossing("door", 1.0));
    game.arrive(guard, game.mark('G'), 3.0);
}

#[test]
fn a_profile_with_a_bad_cost_fails_its_order() {
    let mut game = Game::drawn("S.....G");
    let profile = NavProfile::only("water", f32::NAN);
    let agent = game.send(game.mark('S'), game.mark('G'), PathAgent { profile, ..default() });
    game.run(0.2);
    assert_eq!(game.heard(agent), [Heard::Failed(InvalidValue::Profile.into())]);
}

#[test]
fn agents_of_too_many_kinds_fail_once_and_are_then_left_alone() {
    let mut game = Game::new(Level::open(8, 8));
    for kind in 0..40 {
        let profile = NavProfile::default().crossing("water", 1.0 + kind as f32);
        game.send(
            Vec2::ONE,
            Vec2::ONE,
            PathAgent { profile, groups: AvoidanceGroups::NONE, ..default() },
        );
    }
    game.run(2.0);
    let failed = Heard::Failed(InvalidValue::Kind.into());
    let failures: Vec<_> = game.all_heard().iter().filter(|heard| heard.1 == failed).collect();
    assert_eq!(failures.len(), 8);

    // A failed agent must not be read again. Reading would mark the plugin's components on it as changed.
    let (agent, since) = (failures[0].0, game.app.world_mut().increment_change_tick());
    game.run(1.0);
    let (now, agent) = (game.app.world().read_change_tick(), game.app.world().entity(agent));
    let mut ticks =
        agent.archetype().iter_components().filter_map(|id| agent.get_change_ticks_by_id(id));
    assert!(!ticks.any(|ticks| ticks.is_changed(since, now)));
}
