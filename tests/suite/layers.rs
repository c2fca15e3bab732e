//! Tilemaps that lie on top of each other.

use bevy::ecs::entity_disabling::Disabled;

use crate::support::*;

#[test]
fn a_wall_on_any_layer_blocks_and_a_cell_needs_a_tile_on_one() {
    let (mut game, grid) = Game::with_grid(default());
    game.add_tilemap(grid, ".#.__.", ());
    let upper = game.add_tilemap(grid, ".#._", at(1.0, 0.0, 1.0));
    game.assert_floor(grid, ".##.#.#");
    game.entity(upper).insert(Disabled);
    game.assert_floor(grid, ".#.##.#");
    game.entity(upper).remove::<Disabled>();
    game.entity(grid).insert(NavGrid::default().with_empty_floor());
    game.assert_floor(grid, ".##...#");
}

#[test]
fn the_nearest_role_counts_and_may_change() {
    let (mut game, grid) = Game::with_grid(default());
    game.add_tilemap(grid, "...#", ());
    let group = game.spawn(Vec2::ZERO, (ChildOf(grid), NavLayer::Walls));
    game.add_tilemap(group, "._", ());
    let inner = game.add_tilemap(group, "_._.", NavLayer::Ignored);
    game.assert_floor(grid, "#..#");
    game.entity(inner).remove::<NavLayer>();
    game.assert_floor(grid, "##.#");
    game.entity(group).insert(NavLayer::Bridge);
    game.assert_floor(grid, "....");
}

#[test]
fn a_bridge_replaces_what_is_lower_by_z_and_then_in_the_hierarchy() {
    let (mut game, grid) = Game::with_grid(default());
    let early_group = game.app.world_mut().spawn((Transform::default(), ChildOf(grid))).id();
    game.add_tilemap(grid, "ww#", ());
    game.add_tilemap(grid, "_..", NavLayer::Bridge);
    game.assert_floor(grid, "#..");
    game.add_tilemap(early_group, ".", NavLayer::Bridge);
    game.assert_floor(grid, "#..");
    game.entity(early_group).insert(at(0.0, 0.0, 0.5));
    game.assert_floor(grid, "...");
    game.add_tilemap(grid, "_#", at(0.0, 0.0, 2.0));
    game.assert_floor(grid, ".#.");
}

#[test]
fn the_topmost_stated_cost_counts() {
    for (top, goes_straight) in [("_..._", false), ("_===_", true)] {
        let (mut game, grid) = Game::with_grid(default());
        game.add_tilemap(grid, top, at(0.0, 0.0, 1.0));
        game.add_tilemap(grid, "..... .###. .~~~.", ());
        let agent = game.send(Vec2::ZERO, vec2(4.0, 0.0), default());
        let trail = game.arrive(agent, vec2(4.0, 0.0), 3.0);
        assert_eq!(trail.iter().all(|at| at.y < 1.0), goes_straight);
    }
}

#[test]
fn terrain_is_crossed_by_those_who_name_it_for_as_long_as_it_is_there() {
    let (mut game, grid) = Game::with_grid(default());
    let map = game.add_tilemap(grid, "..w.. ##### ..w..", ());
    let profile = NavProfile::default().crossing("water", 2.0);
    let swimmer = game.send(vec2(0.0, 2.0), vec2(4.0, 2.0), PathAgent { profile, ..default() });
    let walker = game.send(Vec2::ZERO, vec2(4.0, 0.0), default());
    game.arrive(swimmer, vec2(4.0, 2.0), 2.0);
    assert_eq!(game.status(walker), PathStatus::Blocked(BlockReason::Unreachable));
    game.tile_of(map, 2, 0).remove::<NavTerrain>();
    game.arrive(walker, vec2(4.0, 0.0), 2.0);
}

#[test]
fn a_layer_that_is_a_pixel_off_is_snapped_to_the_ground() {
    let (mut game, grid) = Game::with_grid(default());
    game.add_tilemap(grid, "_#", Transform::from_xyz(-1.0, 1.0, 1.0));
    game.add_tilemap(grid, "... ...", ());
    let agent = game.spawn(Vec2::ZERO, PathRequest::to_tile(uvec2(2, 0)));
    game.arrive(agent, vec2(2.0, 0.0), 2.0);
    game.assert_floor(grid, "... .#.");
    assert_eq!(logs::take(), [""; 0]);
}

#[test]
fn a_layer_that_does_not_line_up_is_named_and_left_out() {
    let faults: [(&str, fn(&mut EntityWorldMut)); 5] = [
        ("0.50 of a tile", |map| _ = map.insert(at(0.5, 0.0, -1.0))),
        ("grid size", |map| _ = map.insert(TilemapGridSize::new(8.0, 8.0))),
        ("type", |map| _ = map.insert(TilemapType::Hexagon(HexCoordSystem::Row))),
        ("type", |map| _ = map.insert(TilemapType::Isometric(IsoCoordSystem::Diamond))),
        ("rotation", |map| _ = map.insert(Transform::from_rotation(Quat::from_rotation_z(0.3)))),
    ];
    for ((words, spoil), frames_alone) in faults.into_iter().flat_map(|it| [(it, 0), (it, 2)]) {
        let (mut game, grid) = Game::with_grid(default());
        let clouds = game.add_tilemap(grid, "###", Name::new("Clouds"));
        spoil(&mut game.entity(clouds));
        (0..frames_alone).for_each(|_| game.step());
        game.add_tilemap(grid, "....", ());
        let agent = game.send(Vec2::ZERO, vec2(3.0, 0.0), default());
        game.arrive(agent, vec2(3.0, 0.0), 1.0);
        game.add_tilemap(grid, ".", at(4.0, 0.0, 0.0));
        game.assert_floor(grid, ".....");
        logs::assert_one_line_with(&["ERROR", &format!("{clouds} \"Clouds\""), words]);
    }
}

#[test]
fn two_layers_that_agree_outvote_a_larger_backdrop() {
    let (mut game, grid) = Game::with_grid(default());
    let backdrop = game.add_tilemap(grid, "..... .....", TilemapGridSize::new(50.0, 50.0));
    game.add_tilemap(grid, "...", at(0.0, 0.0, 1.0));
    game.add_tilemap(grid, "_#", at(0.0, 0.0, 2.0));
    game.assert_floor(grid, ".#.#");
    logs::assert_one_line_with(&["ERROR", &format!(": {backdrop} has")]);
}

#[test]
fn ignored_and_empty_layers_need_not_line_up() {
    let (mut game, grid) = Game::with_grid(default());
    game.add_tilemap(grid, "###", (at(0.5, 0.0, 0.0), NavLayer::Ignored));
    let empty = game.add_tilemap(grid, "___", at(0.5, 0.0, 0.0));
    game.add_tilemap(grid, "...", ());
    game.assert_floor(grid, "...");
    assert_eq!(logs::take(), [""; 0]);
    game.redraw(empty, UVec2::ZERO, b'#');
    game.assert_floor(grid, "...");
    logs::assert_one_line_with(&["ERROR", &empty.to_string()]);
}

#[test]
fn a_nested_grid_keeps_its_tilemaps_to_itself() {
    let (mut game, grid) = Game::with_grid(default());
    game.add_tilemap(grid, "...", ());
    let cellar = game.spawn(Vec2::ZERO, (ChildOf(grid), NavGrid::default()));
    game.add_tilemap(cellar, ".#", ());
    game.assert_floor(grid, "...");
    game.assert_floor(cellar, ".##");
    game.entity(cellar).remove::<NavGrid>();
    game.assert_floor(grid, ".#.");
    game.assert_floor(cellar, "###");
}
