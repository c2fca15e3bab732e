//! Entities that make walls of the tiles under them.

use std::f32::consts::FRAC_PI_2;

use bevy::ecs::entity_disabling::Disabled;

use crate::support::*;

fn field() -> (Game, Entity) {
    let (mut game, grid) = Game::with_grid(default());
    game.add_tilemap(grid, "..... ..... .....", ());
    (game, grid)
}

#[test]
fn shapes_block_the_tiles_whose_centres_they_cover() {
    let notched = [(-2.4, -1.4), (2.4, -1.4), (2.4, 2.4), (0.0, -0.5), (-2.4, 2.4)];
    for (blocker, floor) in [
        (NavBlocker::default(), "..... ..#.. ....."),
        (NavBlocker::rectangle(world(vec2(3.0, 1.0))), "..... .###. ....."),
        (NavBlocker::rectangle(world(vec2(2.0, 2.0))), "..... .##.. .##.."),
        (NavBlocker::circle(TILE), "..#.. .###. ..#.."),
        (NavBlocker::polygon(notched.map(|at| world(at.into()))), "#...# ##.## #####"),
    ] {
        let (mut game, grid) = field();
        game.spawn(vec2(2.0, 1.0), blocker);
        game.assert_floor(grid, floor);
    }
}

#[test]
fn it_follows_its_transform_its_parent_and_its_shape() {
    let (mut game, grid) = field();
    let hinge = game.spawn(Vec2::ONE, ());
    let door = game.spawn(Vec2::ZERO, (ChildOf(hinge), NavBlocker::rectangle(vec2(40.0, 8.0))));
    game.assert_floor(grid, "..... ###.. .....");
    game.entity(hinge).insert(at(3.0, 1.0, 0.0).with_rotation(Quat::from_rotation_z(FRAC_PI_2)));
    game.assert_floor(grid, "...#. ...#. ...#.");
    game.entity(door).insert(Transform::from_scale(vec3(0.5, 5.0, 1.0)));
    game.assert_floor(grid, "..... ..### .....");
    game.entity(door).insert(NavBlocker::default());
    game.assert_floor(grid, "..... ...#. .....");
    game.entity(grid).insert(at(1.0, 0.0, 0.0));
    game.assert_floor(grid, "#.... #..#. #....");
}

#[test]
fn a_tile_is_free_once_the_last_blocker_has_gone() {
    let (mut game, grid) = field();
    let blockers = [1.0, 2.0, 3.0].map(|x| game.spawn(vec2(x, 0.0), NavBlocker::circle(TILE)));
    game.assert_floor(grid, "#####");
    game.entity(blockers[0]).despawn();
    game.assert_floor(grid, ".####");
    game.entity(blockers[1]).insert(Disabled);
    game.assert_floor(grid, "..###");
    game.entity(blockers[2]).remove::<NavBlocker>();
    game.assert_floor(grid, ".....");
    game.entity(blockers[1]).remove::<Disabled>();
    game.assert_floor(grid, ".###.");
}

#[test]
fn a_door_holds_an_agent_until_it_opens() {
    let mut game = Game::drawn("S.A.G");
    let door = game.spawn(game.mark('A'), NavBlocker::default());
    let agent = game.send_one();
    game.trail_until(agent, PathStatus::Blocked(BlockReason::Unreachable), 1.0);
    game.entity(door).despawn();
    game.arrive(agent, game.mark('G'), 1.0);
}

#[test]
fn it_blocks_the_grid_that_it_is_given_or_is_in_or_else_all() {
    let (mut game, lower) = field();
    let upper = game.spawn(Vec2::ZERO, NavGrid::default());
    game.spawn(vec2(0.0, 0.0), NavBlocker::default());
    game.spawn(vec2(1.0, 0.0), (NavBlocker::default(), ChildOf(lower)));
    game.spawn(vec2(2.0, 0.0), (NavBlocker::default(), ChildOf(lower), OnGrid(upper)));
    game.assert_floor(lower, "##...");
    game.add_tilemap(upper, ".....", ());
    game.assert_floor(upper, "#.#..");
}

#[test]
fn a_circle_covers_a_hexagon_and_its_six_neighbours() {
    for kind in LAYOUTS.into_iter().filter(|kind| matches!(kind, TilemapType::Hexagon(_))) {
        let (mut game, grid) = Game::with_grid(default());
        let map = game.add_tilemap(grid, &"....... ".repeat(7), kind);
        game.step();
        let (level, middle) = (Level::open(7, 7), uvec2(3, 3));
        game.spawn(game.drawn_centre(map, middle) / TILE, NavBlocker::circle(1.1 * TILE));
        game.step();
        let ring = edge_neighbours(kind, level.size, middle);
        let expected = level.tiles().map(|tile| tile != middle && !ring.contains(&tile));
        let centres = level.tiles().map(|tile| game.drawn_centre(map, tile)).collect();
        assert_eq!(game.are_free(grid, centres), expected.collect::<Vec<_>>(), "{kind:?}");
    }
}

#[test]
fn a_bad_blocker_gets_one_error_and_blocks_nothing() {
    for (blocker, x, words) in [
        (NavBlocker::circle(f32::NAN), 0.0, "finite"),
        (NavBlocker::rectangle(vec2(-20.0, 20.0)), 0.0, "negative"),
        (NavBlocker::polygon([Vec2::ZERO, Vec2::ONE]), 0.0, "three"),
        (NavBlocker::default(), f32::NAN, "Transform"),
        (NavBlocker::circle(129.0 * TILE), 0.0, "limit is 256"),
        (NavBlocker::rectangle(Vec2::MAX), 0.0, "limit is 256"),
    ] {
        let (mut game, grid) = field();
        let entity = game.spawn(vec2(x, 0.0), blocker);
        game.run(0.1);
        game.add_tilemap(grid, ".", at(5.0, 0.0, 0.0));
        game.assert_floor(grid, "......");
        logs::assert_one_line_with(&["ERROR", &entity.to_string(), words]);
    }
}
