//! Teleporters, drops, ladders and stairs.

use crate::support::*;

const MOVEMENTS: [Movement; 2] = [Movement::Free, Movement::TileLocked(Neighbours::Eight)];

#[derive(Resource, Default)]
struct Entered(Vec<(Entity, Entity)>);

fn listen(game: &mut Game) {
    game.app.init_resource::<Entered>().add_observer(
        |on: On<LinkEntered>, mut all: ResMut<Entered>| all.0.push((on.entity, on.link)),
    );
}

fn drawn(picture: &str) -> Game {
    let mut game = Game::drawn(picture);
    listen(&mut game);
    game
}

fn links_taken(game: &Game, agent: Entity) -> Vec<Entity> {
    game.app
        .world()
        .resource::<Entered>()
        .0
        .iter()
        .filter(|entered| entered.0 == agent)
        .map(|entered| entered.1)
        .collect()
}

fn add(game: &mut Game, link: NavLink) -> Entity {
    game.app.world_mut().spawn(link).id()
}

fn between(game: &Game, one: char, other: char) -> NavLink {
    NavLink::between(world(game.mark(one)), world(game.mark(other)))
}

#[test]
fn a_link_is_taken_where_it_is_cheaper_than_walking() {
    for movement in MOVEMENTS {
        for (cost, is_taken) in [(1.0, true), (30.0, false)] {
            let mut game = drawn("S.....................G .A...................B.");
            let link = between(&game, 'A', 'B').with_cost(cost);
            let link = add(&mut game, link);
            let agent =
                game.send(game.mark('S'), game.mark('G'), PathAgent { movement, ..default() });
            let trail = game.arrive(agent, game.mark('G'), 8.0);
            assert_eq!(links_taken(&game, agent), [link][..usize::from(is_taken)]);
            assert_eq!(trail.iter().any(|at| (at.x - 11.0).abs() < 5.0), !is_taken);
            assert_eq!(game.heard(agent), [Heard::Arrived]);
        }
    }
}

#[test]
fn a_drop_goes_one_way_and_links_come_and_go() {
    let mut game = drawn("S..A#B..G");
    let agent = game.send_one();
    game.trail_until(agent, PathStatus::Blocked(BlockReason::Unreachable), 3.0);
    game.run(2.0);
    let drop = NavLink::one_way(world(game.mark('A')), world(game.mark('B')));
    let drop = add(&mut game, drop);
    game.arrive(agent, game.mark('G'), 3.0);

    let back = PathRequest::to(world(game.mark('S')));
    game.entity(agent).insert(back);
    game.trail_until(agent, PathStatus::Blocked(BlockReason::Unreachable), 3.0);
    assert_near(game.position(agent), game.mark('B'), 0.01);

    let other = game.send_one();
    game.run(0.3);
    game.entity(drop).despawn();
    game.trail_until(other, PathStatus::Blocked(BlockReason::Unreachable), 3.0);
    assert_eq!(links_taken(&game, other), []);
}

#[test]
fn a_glide_takes_the_time_of_its_cost() {
    let mut game = drawn("S.A#B.G");
    game.watches_walls = false;
    let ladder = between(&game, 'A', 'B').with_cost(8.0).with_traversal(Traversal::Glide);
    add(&mut game, ladder);
    let agent = game.send_one();
    game.trail_until(agent, PathStatus::CrossingLink, 2.0);
    game.run(1.0);
    assert_near(game.position(agent), vec2(2.9, 0.0), 0.15);
    let seconds = game.run_until(2.0, |game| game.status(agent) != PathStatus::CrossingLink);
    assert!((seconds - 1.0).abs() < 0.05, "{seconds}");
    game.arrive(agent, game.mark('G'), 2.0);
}

#[test]
fn the_game_can_play_its_own_traversal() {
    let mut game = drawn("S.A#B.G");
    let link = between(&game, 'A', 'B').with_traversal(Traversal::Game);
    let link = add(&mut game, link);
    let agent = game.send_one();
    game.trail_until(agent, PathStatus::CrossingLink, 2.0);
    let crossing = game.get::<CrossingLink>(agent);
    assert_eq!((crossing.link, crossing.to), (link, world(game.mark('B'))));
    game.watches_walls = false;
    game.teleport(agent, vec2(3.0, 5.0));
    game.run(3.0);
    assert_eq!(
        (game.status(agent), game.position(agent)),
        (PathStatus::CrossingLink, vec2(3.0, 5.0))
    );

    game.entity(agent).remove::<CrossingLink>();
    game.arrive(agent, game.mark('G'), 2.0);
    assert_eq!(links_taken(&game, agent), [link]);
}

/// Two floors over each other. Downstairs is cut in two, and each half has its stairs.
fn house() -> (Game, [Entity; 2]) {
    let (mut game, down) = Game::with_grid(default());
    listen(&mut game);
    let up = game.app.world_mut().spawn(NavGrid::default()).id();
    game.add_tilemap(down, ".....#..... .....#..... .....#.....", ());
    game.add_tilemap(up, "........... ..#######.. ...........", ());
    for x in [0.0, 10.0] {
        add(&mut game, NavLink::between(world(vec2(x, 2.0)), world(vec2(x, 2.0))).across(down, up));
    }
    (game, [down, up])
}

#[test]
fn stairs_lead_to_a_goal_on_another_floor_and_through_one() {
    for movement in MOVEMENTS {
        let (mut game, [down, up]) = house();
        let settings = (PathAgent { movement, ..default() }, OnGrid(down));
        let upstairs = game.spawn(
            vec2(3.0, 0.0),
            (settings.clone(), PathRequest::to(world(vec2(3.0, 0.0))).on_grid(up)),
        );
        let across = game.spawn(
            vec2(4.0, 1.0),
            (settings, PathRequest::to(world(vec2(7.0, 0.0))).on_grid(down)),
        );
        game.arrive(across, vec2(7.0, 0.0), 10.0);
        assert_eq!((*game.get(across), links_taken(&game, across).len()), (OnGrid(down), 2));
        assert_eq!((*game.get(upstairs), game.heard(upstairs)), (OnGrid(up), vec![Heard::Arrived]));
        assert_near(game.position(upstairs), vec2(3.0, 0.0), 0.01);
    }
}

#[test]
fn a_chaser_follows_its_target_from_floor_to_floor_and_catches_nothing_through_the_ceiling() {
    let (mut game, [down, up]) = house();
    let target = game.spawn(vec2(3.0, 0.0), (NavObstacle::default(), OnGrid(up)));
    let agent = game.spawn(vec2(3.0, 0.0), (OnGrid(down), PathRequest::chase(target)));
    game.trail_until(agent, PathStatus::Arrived, 6.0);
    assert_eq!(*game.get::<OnGrid>(agent), OnGrid(up));

    game.entity(target).insert(OnGrid(down));
    game.run(0.2);
    game.trail_until(agent, PathStatus::Arrived, 6.0);
    assert_eq!((*game.get(agent), game.heard(agent)), (OnGrid(down), vec![Heard::Arrived; 2]));
}

#[test]
fn behaviors_go_on_over_links() {
    let mut game = drawn("P..A#B.Q....R");
    let link = between(&game, 'A', 'B');
    add(&mut game, link);
    let [p, q, r] = ['P', 'Q', 'R'].map(|letter| world(game.mark(letter)));
    let guard = game.spawn(
        game.mark('P'),
        (PathAgent { groups: AvoidanceGroups::NONE, ..default() }, PathRequest::patrol([p, q, r])),
    );
    let seeker = game.spawn(game.mark('B'), PathRequest::to_nearest([r, p]));
    game.run_until(15.0, |game| game.heard(guard).len() == 6);
    assert_near(game.position(guard), game.mark('R'), 0.01);
    assert_eq!(links_taken(&game, guard).len(), 3);
    assert_near(game.position(seeker), game.mark('P'), 0.01);
}

#[test]
fn a_horde_goes_through_one_teleporter() {
    let mut game = Game::new(Level::from_fn(100, 60, |tile| tile.x != 70));
    listen(&mut game);
    add(&mut game, NavLink::between(world(vec2(60.0, 30.0)), world(vec2(80.0, 30.0))));
    let place = |index: u32| vec2((index % 10 * 2) as f32, (index / 10 * 2) as f32);
    let agents: Vec<_> =
        (0..200).map(|index| game.send(place(index), vec2(92.0, 10.0), default())).collect();
    game.run_until(90.0, |game| {
        agents.iter().all(|&agent| game.status(agent) == PathStatus::Arrived)
    });
    assert!(agents.iter().all(|&agent| links_taken(&game, agent).len() == 1));
}

#[test]
fn a_bad_link_gets_one_error_and_the_others_work() {
    let mut game = drawn("S.A#B.G");
    let good = between(&game, 'A', 'B');
    let bad = [
        add(&mut game, good.clone().with_cost(-1.0)),
        add(&mut game, NavLink::between(Vec2::NAN, Vec2::ZERO)),
    ];
    let good = add(&mut game, good);
    let agent = game.send_one();
    game.arrive(agent, game.mark('G'), 3.0);
    assert_eq!(links_taken(&game, agent), [good]);
    let lines = logs::take();
    assert_eq!(lines.len(), 2);
    lines
        .iter()
        .zip(bad)
        .for_each(|(line, link)| assert!(line.contains(&link.to_string()), "{line}"));
}

#[test]
fn with_random_links_an_agent_arrives_exactly_when_it_can_by_a_short_way() {
    for seed in seeds(80) {
        let rng = &mut Rng::with_seed(seed);
        let level = Level::random(rng, 60, false);
        let Some((start, goal)) = level.any_floor(rng).zip(level.any_floor(rng)) else { continue };
        let mut game = Game::new(level.clone());
        listen(&mut game);
        let mut ways = Vec::new();
        for _ in 0..rng.u32(1..10) {
            let ([from, to], cost, is_one_way) =
                ([(); 2].map(|()| level.any_tile(rng)), 0.5 + 10.0 * rng.f32(), rng.bool());
            let link = if is_one_way { NavLink::one_way } else { NavLink::between };
            let link =
                add(&mut game, link(world(from.as_vec2()), world(to.as_vec2())).with_cost(cost));
            ways.extend(
                [(link, from, to, cost), (link, to, from, cost)].into_iter().take(if is_one_way {
                    1
                } else {
                    2
                }),
            );
        }
        let links: Vec<_> = ways.iter().map(|&(_, from, to, cost)| (from, to, cost)).collect();
        let best = level.dijkstra_with(start, &links);

        let agent =
            game.send(start.as_vec2(), goal.as_vec2(), PathAgent { speed: 20.0, ..default() });
        let mut cost = 0.0;
        game.run_until(30.0, |game| {
            cost += game.get::<AgentVelocity>(agent).length() / TILE * game.frame_time;
            !game.heard(agent).is_empty()
        });
        cost += links_taken(&game, agent)
            .iter()
            .map(|&link| ways.iter().find(|way| way.0 == link).unwrap().3)
            .sum::<f32>();
        match best[level.index(goal)] {
            Some(least) => {
                assert_eq!(game.heard(agent), [Heard::Arrived], "seed {seed}");
                assert!(cost <= 1.25 * least + 0.01, "seed {seed}: {cost} against {least}");
            }
            None => assert_eq!(
                game.heard(agent),
                [Heard::Blocked(BlockReason::Unreachable)],
                "seed {seed}"
            ),
        }
    }
}

#[test]
fn one_that_a_link_keeps_leading_back_into_a_stream_says_once_that_it_is_blocked() {
    let orders: [fn(Vec2) -> PathRequest; 4] = [
        PathRequest::to,
        |goal| PathRequest::to_nearest([goal]),
        |goal| PathRequest::patrol([goal, Vec2::ZERO]),
        |goal| PathRequest::wander(goal, 2.0, 1),
    ];
    for order in orders {
        // The link begins in the only passing place.
        let mut game = drawn("###A########### W....B........G");
        let link = between(&game, 'A', 'B').with_cost(0.1);
        add(&mut game, link);
        let agent = game.spawn(game.mark('A'), (with_radius(0.4), order(world(game.mark('G')))));
        for _ in 0..12 {
            let boss = PathAgent { priority: 1, ..with_radius(0.4) };
            let boss = game.send(game.mark('G'), game.mark('W'), boss);
            game.entity(boss).observe(|on: On<PathArrived>, mut commands: Commands| {
                commands.entity(on.entity).despawn();
            });
            game.run(2.0);
        }
        assert!(links_taken(&game, agent).len() > 8);
        assert_eq!(game.heard(agent), [Heard::Blocked(BlockReason::Crowd)]);
        game.run_until(10.0, |game| game.heard(agent).ends_with(&[Heard::Arrived]));
    }
}

#[test]
fn an_agent_takes_another_link_when_a_body_stands_on_the_nearest() {
    for movement in [Movement::Free, Movement::TileLocked(Neighbours::Four)] {
        let mut game = drawn("C.......S.A#B.G....D");
        let far = between(&game, 'C', 'D');
        let near = between(&game, 'A', 'B');
        add(&mut game, far);
        add(&mut game, near);
        game.spawn(game.mark('A'), NavObstacle::default());
        let goal = game.mark('G');
        let agent = game.send(game.mark('S'), goal, PathAgent { movement, ..default() });
        game.run_until(10.0, |game| game.status(agent) == PathStatus::Arrived);
        assert!(game.position(agent).distance(goal) < 0.01);
    }
}
