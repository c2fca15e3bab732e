//! Each kind of order through the whole plugin, from a room to a continent, on generated maps.

use bevy::prelude::*;
use bevy_gbfs_pathing::prelude::*;
use fastrand::Rng;

use crate::{
    game, generate,
    measure::{median_and_worst, print_header, print_rows, quicker_of_each, spread},
    scenario::Grid,
};

const FRAMES: usize = 120;
const ROUNDS: usize = 3;
/// The side of each map, and its agents. The third has ten times the tiles and agents of the second.
const SIZES: [(u32, usize); 4] = [(32, 10), (512, 1500), (1619, 15_000), (4096, 100_000)];
const LINKS: usize = 20;

/// What an order is made from.
struct Setting<'a> {
    grid: &'a Grid,
    rng: Rng,
    start: Vec2,
    player: Entity,
}

impl Setting<'_> {
    fn anywhere(&mut self) -> Vec2 {
        self.grid.any(true, &mut self.rng).as_vec2()
    }

    fn near(&mut self) -> Vec2 {
        self.grid.near(self.start.as_uvec2(), &mut self.rng).as_vec2()
    }
}

const ORDERS: [(&str, fn(&mut Setting) -> PathRequest); 10] = [
    ("Anywhere", |it| PathRequest::to(it.anywhere())),
    ("Short trips", |it| PathRequest::to(it.near())),
    ("Into walls", |it| PathRequest::to(it.grid.any(false, &mut it.rng).as_vec2())),
    ("Chase", |it| PathRequest::chase(it.player)),
    ("Nearest of 10", |it| PathRequest::to_nearest([(); 10].map(|()| it.anywhere()))),
    ("Flee", |it| PathRequest::flee(it.player, 30.0)),
    ("Patrol", |it| PathRequest::patrol([(); 3].map(|()| it.near()))),
    ("Wander", |it| PathRequest::wander(it.start, 8.0, it.rng.u64(..))),
    ("Tile-locked", |it| PathRequest::to(it.anywhere())),
    ("With 20 links", |it| PathRequest::to(it.anywhere())),
];

/// Some frames: the whole of each and its planning, and the share of agents that had set off by the last.
struct Run {
    frames: Vec<f64>,
    planning: Vec<f64>,
    served: usize,
}

pub fn run(largest: u32) {
    let sizes: Vec<_> =
        SIZES.into_iter().filter(|&(side, _)| side <= largest.max(SIZES[0].0)).collect();
    let names: Vec<_> =
        sizes.iter().map(|(side, agents)| format!("{side}², {agents} agents")).collect();
    print_header(
        "Whole frames in ms as mean, 99th percentile and worst; planning as median and worst; and the share that set off in 2 s",
        &format!("Order | {}", names.join(" | ")),
    );
    print_rows(&sizes.into_iter().map(column).collect::<Vec<_>>());
}

fn column((side, agents): (u32, usize)) -> Vec<(String, String)> {
    let grid = generate::caves(UVec2::splat(side), &mut Rng::with_seed(2));
    let quicker = |(best, next): (Run, Run)| Run {
        frames: quicker_of_each(best.frames, next.frames),
        planning: quicker_of_each(best.planning, next.planning),
        ..best
    };
    let mut runs = (1..ROUNDS).fold(play(&grid, agents), |best, _| {
        best.into_iter().zip(play(&grid, agents)).map(quicker).collect()
    });
    let Run { frames, planning, .. } = runs.remove(0);
    let mut cells = vec![
        ("Reading the tilemap".into(), format!("{:.1}", frames[0] - planning[0])),
        (
            "Indexing, in all".into(),
            format!("{:.1}; {}", planning.iter().sum::<f64>(), median_and_worst(planning)),
        ),
    ];
    for ((name, _), Run { frames, planning, served }) in ORDERS.into_iter().zip(runs) {
        cells.push((
            name.into(),
            format!("{}; {}; {served}%", spread(frames), median_and_worst(planning)),
        ));
    }
    cells
}

/// The loading of the map, and then each order.
fn play(grid: &Grid, agents: usize) -> Vec<Run> {
    let mut app = game::headless_app();
    game::time_set(app.add_plugins(GbfsPathingPlugin), PathingSystems::Plan);
    let tilemap = game::spawn_tilemap(app.world_mut(), grid);
    app.world_mut().entity_mut(tilemap).insert(NavGrid::default());
    let mut loading = Run { frames: Vec::new(), planning: Vec::new(), served: 0 };
    while loading.frames.is_empty() || app.world().resource::<PathBudget>().spent() > 0 {
        loading.frames.push(game::frame(&mut app));
        loading.planning.push(game::time_in_set(&app));
    }
    let mut runs = vec![loading];

    let mut setting =
        Setting { grid, rng: Rng::with_seed(1), start: Vec2::ZERO, player: Entity::PLACEHOLDER };
    let home = setting.anywhere();
    setting.player = app.world_mut().spawn((game::at(home), NavObstacle::default())).id();
    for (name, order) in ORDERS {
        for _ in (0..LINKS).filter(|_| name.contains("links")) {
            app.world_mut().spawn(NavLink::between(setting.anywhere(), setting.anywhere()));
        }
        let movement = if name == "Tile-locked" {
            Movement::TileLocked(Neighbours::Eight)
        } else {
            Movement::Free
        };
        let mut spawn = |_| {
            setting.start = setting.anywhere();
            let agent =
                (game::at(setting.start), PathAgent { movement, ..default() }, order(&mut setting));
            app.world_mut().spawn(agent).id()
        };
        let agents: Vec<_> = (0..agents).map(&mut spawn).collect();
        let frames = (0..FRAMES).map(|frame| {
            let place = home + 3.0 * Vec2::from_angle(frame as f32 / 40.0);
            app.world_mut().entity_mut(setting.player).insert(game::at(place));
            (game::frame(&mut app), game::time_in_set(&app))
        });
        let (frames, planning): (Vec<_>, Vec<_>) = frames.unzip();
        let served = game::count(&mut app, |status| !matches!(status, PathStatus::Waiting(_)));
        runs.push(Run { frames, planning, served: 100 * served / agents.len() });
        agents.into_iter().for_each(|agent| _ = app.world_mut().despawn(agent));
    }
    runs
}
