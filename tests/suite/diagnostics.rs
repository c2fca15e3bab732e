use bevy::diagnostic::{DiagnosticPath, DiagnosticsStore};

use crate::support::*;
use PathingDiagnosticsPlugin as Paths;

/// A cup that opens to the west, which greedy search on tiles must fill before it gets out.
fn cup() -> Level {
    Level::from_fn(60, 60, |UVec2 { x, y }| {
        !(x == 50 && (5..=55).contains(&y) || (y == 5 || y == 55) && (10..=50).contains(&x))
    })
}

fn measured() -> Game {
    let mut game = Game::new(cup());
    game.app.add_plugins(PathingDiagnosticsPlugin);
    game.run(0.5);
    game
}

fn value(game: &Game, path: DiagnosticPath) -> Option<f64> {
    game.app.world().resource::<DiagnosticsStore>().get(&path).unwrap().value()
}

fn send_out(game: &mut Game, row: u8, change: fn(PathRequest) -> PathRequest) -> Entity {
    let y = 20.0 + f32::from(row);
    game.spawn(vec2(45.0, y), change(PathRequest::to(world(vec2(55.0, y)))))
}

#[test]
fn the_queue_and_the_wait_grow_without_a_budget_and_clear_with_one() {
    let mut game = measured();
    let figures = |game: &Game| {
        [Paths::QUEUE_LENGTH, Paths::PATH_WAIT, Paths::WORK_SPENT]
            .map(|it| value(game, it).unwrap())
    };
    assert_eq!(figures(&game)[..2], [0.0, 0.0]);
    game.app.insert_resource(PathBudget::new(0));
    let first = send_out(&mut game, 0, |it| it);
    (0..4).for_each(|_| game.step());
    (1..3).for_each(|row| _ = send_out(&mut game, row, |it| it));
    (0..3).for_each(|_| game.step());
    assert_eq!(figures(&game), [3.0, 7.0, 0.0]);

    game.entity(first).despawn();
    game.step();
    assert_eq!(value(&game, Paths::PATH_WAIT), Some(4.0));

    game.app.insert_resource(PathBudget::default());
    game.step();
    let spent = game.app.world().resource::<PathBudget>().spent() as f64;
    assert!(spent > 0.0);
    assert_eq!(figures(&game), [0.0, 0.0, spent]);
}

#[test]
fn the_guards_rate_is_its_share_of_the_guarded_searches() {
    let mut game = measured();
    assert_eq!(value(&game, Paths::GUARD_RATE), None);
    game.app.insert_resource(PathBudget::new(u32::MAX));
    (0..3).for_each(|row| _ = send_out(&mut game, row, |it| it));
    send_out(&mut game, 10, |it| it.with_heuristic(Heuristic::Octile));
    send_out(&mut game, 12, |it| it.with_strategy(Strategy::AStar));
    game.send(vec2(1.0, 1.0), vec2(9.0, 1.0), default());
    game.step();
    assert_eq!(value(&game, Paths::SEARCHES), Some(4.0));
    assert_eq!(value(&game, Paths::GUARD_RATE), Some(25.0));
    game.step();
    assert_eq!(value(&game, Paths::SEARCHES), Some(0.0));
}

#[test]
fn each_stage_is_timed_in_any_schedule_whichever_plugin_comes_first() {
    use PathingSystems::{Apply, Plan, ReadAgents, ReadMap, Steer};
    let mut game = Game::without_map(PathingDiagnosticsPlugin);
    game.app.add_plugins(GbfsPathingPlugin::in_schedule(FixedUpdate)).finish();
    game.run(0.2);
    let store = game.app.world().resource::<DiagnosticsStore>();
    let runs = store.get(&Paths::WORK_SPENT).unwrap().history_len();
    assert!(runs > 0);
    for stage in [ReadMap, ReadAgents, Plan, Steer, Apply] {
        assert_eq!(store.get(&Paths::time_of(stage)).unwrap().history_len(), runs);
    }
}

#[test]
fn measuring_changes_no_motion() {
    let mut plain = Game::new(cup());
    plain.run(0.5);
    let [plain, measured] = [plain, measured()].map(|mut game| {
        game.app.insert_resource(PathBudget::new(5000));
        let agents: Vec<_> = (0..20).map(|row| send_out(&mut game, row, |it| it)).collect();
        game.run(3.0);
        agents.iter().map(|&agent| game.position(agent)).collect::<Vec<_>>()
    });
    assert!(plain[0].x < 44.0);
    assert_eq!(plain, measured);
}
