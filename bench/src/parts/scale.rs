//! Each kind of order through the whole plugin, from a room to a continent, on generated maps.

use bevy::prelude::*;
use bevy_gbfs_pathing::prelude::*;
use fastrand::Rng;

use crate::{
    game, generate,
    measure::{print_header, spread, timed},
    scenario::Grid,
};

const FRAMES: usize = 120;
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
        let mut near = || self.start + 30.0 * vec2(self.rng.f32() - 0.5, self.rng.f32() - 0.5);
        (0..100)
            .map(|_| near().round())
            .find(|at| self.grid.is_floor(at.as_ivec2()))
            .unwrap_or(self.start)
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

pub fn run() {
    let sizes = SIZES.map(|(side, agents)| format!("{side}², {agents} agents")).join(" | ");
    print_header(
        "Whole frames in ms as mean, 99th percentile and worst; the worst planning; and the share that set off in 2 s",
        &format!("Order | {sizes}"),
    );
    let columns = SIZES.map(|(side, agents)| {
        column(&generate::caves(UVec2::splat(side), &mut Rng::with_seed(2)), agents)
    });
    let names =
        ["Reading the tilemap", "Indexing, in all"].into_iter().chain(ORDERS.map(|(name, _)| name));
    for (row, name) in names.enumerate() {
        println!(
            "| {name} | {} |",
            columns.each_ref().map(|column| column[row].as_str()).join(" | ")
        );
    }
}

fn column(grid: &Grid, agents: usize) -> Vec<String> {
    let mut app = game::headless_app();
    game::time_set(app.add_plugins(GbfsPathingPlugin), PathingSystems::Plan);
    let tilemap = game::spawn_tilemap(app.world_mut(), grid);
    app.world_mut().entity_mut(tilemap).insert(NavGrid::default());
    let (read, mut worst) = (game::frame(&mut app), game::time_in_set(&app));
    let ((), indexed) = timed(|| {
        while app.world().resource::<PathBudget>().spent() > 0 {
            app.update();
            worst = worst.max(game::time_in_set(&app));
        }
    });
    let mut cells = vec![format!("{read:.1}"), format!("{indexed:.1}; {worst:.1}")];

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
        let (planning, served) =
            (planning.into_iter().fold(0.0, f64::max), 100 * served / agents.len());
        cells.push(format!("{}; {planning:.1}; {served}%", spread(frames)));
        agents.into_iter().for_each(|agent| _ = app.world_mut().despawn(agent));
    }
    cells
}
