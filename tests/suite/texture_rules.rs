//! Walls, costs and terrain that come from tiles' textures.

use crate::support::*;

#[test]
fn a_rule_takes_single_indices_lists_and_ranges() {
    let (mut game, grid) = Game::with_grid(default());
    let rule = NavTextures::default().walls(1).walls([3, 4]).walls(6..7).terrain(8..=9, "water");
    game.add_tilemap(grid, "0123456789.", rule.walls(0..0).walls(vec![u32::MAX]));
    game.assert_floor(grid, ".#.##.#.##.");
}

#[test]
fn it_follows_a_texture_however_that_changes() {
    #[derive(Component)]
    #[component(storage = "SparseSet")]
    struct Asleep;

    for has_sparse_filter in [false, true] {
        let mut game = Game::without_map(move |app: &mut App| {
            if has_sparse_filter {
                app.world_mut().register_disabling_component::<Asleep>();
            }
            app.add_plugins(GbfsPathingPlugin);
        });
        let grid = game.spawn(Vec2::ZERO, (NavGrid::default(), NavTextures::default().walls(1)));
        let map = game.add_tilemap(grid, &format!("{} ", "01".repeat(20)).repeat(20), ());
        game.assert_floor(grid, ".#.#");
        game.tile_of(map, 0, 0).get_mut::<TileTextureIndex>().unwrap().0 = 1;
        game.assert_floor(grid, "##.#");
        game.tile_of(map, 1, 0).insert(TileTextureIndex(0));
        game.tile_of(map, 3, 0).remove::<TileTextureIndex>();
        game.assert_floor(grid, "#...");
        game.tile_of(map, 39, 19).get_mut::<TileTextureIndex>().unwrap().0 = 0;
        game.step();
        assert_eq!(game.are_free(grid, vec![world(vec2(39.0, 19.0))]), [true]);
    }
}

#[test]
fn the_nearest_rule_counts_and_may_be_replaced_or_removed() {
    let (mut game, grid) = Game::with_grid(default());
    let map = game.add_tilemap(grid, "012", ());
    game.assert_floor(grid, "...");
    game.entity(grid).insert(NavTextures::default().walls(0));
    game.assert_floor(grid, "#..");
    game.entity(map).insert(NavTextures::default().walls(1));
    game.assert_floor(grid, ".#.");
    game.entity(map).insert(NavTextures::default().walls(2));
    game.assert_floor(grid, "..#");
    game.entity(map).remove::<NavTextures>();
    game.assert_floor(grid, "#..");
}

#[test]
fn a_tiles_own_components_win() {
    let (mut game, grid) = Game::with_grid(default());
    let rule = NavTextures::default().walls(1).cost(2, 0.5).cost(2, 20.0);
    let map = game.add_tilemap(grid, "00000 01110 02220", rule);
    let goes_straight = |game: &mut Game| {
        let agent = game.send(Vec2::ZERO, vec2(4.0, 0.0), default());
        let trail = game.arrive(agent, vec2(4.0, 0.0), 3.0);
        game.entity(agent).despawn();
        trail.iter().all(|at| at.y < 1.0)
    };
    assert!(!goes_straight(&mut game));
    (1..4).for_each(|x| _ = game.tile_of(map, x, 0).insert(NavCost(1.0)));
    assert!(goes_straight(&mut game));
    game.tile_of(map, 2, 1).insert(NavCost(1.0));
    game.tile_of(map, 0, 0).insert(NavWall);
    game.assert_floor(grid, "..... .#.#. #....");
}

#[test]
fn a_bad_cost_in_a_rule_gets_one_error() {
    let (mut game, grid) = Game::with_grid(default());
    let map = game.add_tilemap(grid, "1112", NavTextures::default().cost(1, f32::NAN).walls(2));
    game.assert_floor(grid, "...#");
    logs::assert_one_line_with(&["ERROR", &map.to_string(), "NavTextures"]);
}

#[test]
fn terrains_past_the_limit_are_walls_and_get_one_error() {
    let (mut game, grid) = Game::with_grid(default());
    let map = game.add_tilemap(grid, &".".repeat(300), ());
    (2..300).for_each(|x| _ = game.tile_of(map, x, 0).insert(NavTerrain::new(x.to_string())));
    game.assert_floor(grid, "..##");
    logs::assert_one_line_with(&["ERROR", &grid.to_string(), "terrains"]);
}
