use crate::support::*;

/// Chasers, patrols of both kinds with their events, a moving obstacle, and a door that opens and shuts.
#[test]
fn a_warmed_up_frame_allocates_nothing() {
    let rng = &mut Rng::with_seed(1);
    let mut game = Game::without_map(GbfsPathingPlugin::in_schedule(Pathing));
    game.load(Level::from_fn(64, 64, |tile| {
        tile.x % 16 != 8 && tile.y % 16 != 8 || (tile % 16).min_element() < 3
    }));
    game.watches_walls = false;
    let player = game.spawn(Vec2::ONE, NavObstacle::default());
    let mut anywhere = |game: &Game| game.level.any_floor(rng).unwrap().as_vec2();
    for _ in 0..200 {
        game.spawn(anywhere(&game), PathRequest::chase(player));
    }
    let movements = [Movement::Free, Movement::TileLocked(Neighbours::Eight)].into_iter().cycle();
    let patrol = |movement| game.spawn(anywhere(&game), PathAgent { movement, ..default() });
    let patrols: Vec<_> = movements.take(50).map(patrol).collect();

    // An agent keeps the capacity that its longest route needed, so each starts with its longest route.
    for &patrol in &patrols {
        game.teleport(patrol, vec2(63.0, 63.0));
        game.entity(patrol).insert(PathRequest::to(Vec2::ZERO));
    }

    // Bevy's two buffers for each message grow to the largest frame, so send a burst of each message.
    let ghost = PathAgent { groups: AvoidanceGroups::NONE, ..default() };
    let mut ghosts = Vec::new();
    for _ in 0..20 {
        for goal in [Vec2::ZERO, Vec2::NEG_ONE].repeat(30) {
            ghosts.push(game.send(Vec2::ZERO, goal, ghost.clone()));
        }
        game.app.world_mut().run_schedule(Pathing);
        game.step();
    }
    ghosts.into_iter().for_each(|ghost| game.entity(ghost).despawn());

    let (mut allocations, mut work) = (0, 0);
    for frame in 0..4200_u32 {
        game.teleport(player, vec2(1.0 + (frame % 2400).abs_diff(1200) as f32 / 20.0, 1.0));
        game.edit(vec2(24.0, 17.0), (frame % 100 < 50).then_some(1.0));
        for (&patrol, _) in
            patrols.iter().zip(0..).filter(|(_, turn)| (frame + 17 * turn).is_multiple_of(400))
        {
            let goal = world(anywhere(&game));
            game.entity(patrol).insert(PathRequest::to(goal));
        }
        game.step();
        game.forget_events();
        let counted = allocation_counter::measure(|| game.app.world_mut().run_schedule(Pathing));
        if frame >= 3600 {
            allocations += counted.count_total;
            work += game.app.world().resource::<PathBudget>().spent();
        }
    }
    assert!(work > 1_000_000, "the measured frames did plan");
    assert_eq!(allocations, 0);
}

/// Layers on a drifting grid, a texture that flickers, and a blocker that goes to and fro.
#[test]
fn following_textures_and_blockers_allocates_nothing() {
    let mut game = Game::without_map(GbfsPathingPlugin::in_schedule(Pathing));
    let grid = game.spawn(Vec2::ZERO, (NavGrid::default(), NavTextures::default().walls(1)));
    let picture = format!("{} ", "0".repeat(20)).repeat(20);
    let layers = [0.0, 10.0].map(|x| game.add_tilemap(grid, &picture, at(x, 0.0, x)));
    let cart = game.spawn(Vec2::ZERO, (ChildOf(grid), NavBlocker::circle(1.5 * TILE)));
    let (mut allocations, mut closed) = (0, 0);
    for frame in 0..600_u32 {
        let drift = frame as f32 / 100.0;
        game.teleport(grid, Vec2::X * drift);
        game.teleport(cart, vec2((frame % 100).abs_diff(50) as f32 / 2.0, 9.0));
        game.tile_of(layers[0], 3, 3).get_mut::<TileTextureIndex>().unwrap().0 = frame % 2;
        let counted = allocation_counter::measure(|| game.app.world_mut().run_schedule(Pathing));
        allocations += if frame >= 400 { counted.count_total } else { 0 };
        closed += u32::from(!game.are_free(grid, vec![world(vec2(3.0 + drift, 3.0))])[0]);
    }
    assert_eq!((allocations, closed), (0, 300));
}

/// Holds the plugin's systems and nothing else.
#[derive(bevy::ecs::schedule::ScheduleLabel, Debug, Clone, PartialEq, Eq, Hash)]
struct Pathing;
