//! Each question, through each interface that answers it at once, on generated maps.

use std::hint::black_box;

use anyhow::Result;
use bevy::{ecs::system::SystemState, prelude::*};
use bevy_gbfs_pathing::prelude::*;
use fastrand::Rng;

use crate::{
    game, generate,
    measure::{each_quickest, print_header, print_rows, spread, timed},
    peers::astar,
    scenario::Grid,
};

const SIDES: [u32; 3] = [32, 512, 1619];
const CALLS: usize = 500;
/// Searches of single tiles take long.
const GRAPH_CALLS: usize = 40;
const LINKS: usize = 20;
const RANGE: f32 = 8.0;

/// A floor tile, and others to ask about from there.
#[derive(Clone, Copy)]
struct Case {
    start: UVec2,
    far: UVec2,
    near: UVec2,
    wall: UVec2,
}

pub fn run() -> Result<()> {
    let sides = SIDES.map(|side| format!("{side}²")).join(" | ");
    print_header("One call in µs, as mean, 99th percentile and worst", &format!("Call | {sides}"));
    print_rows(&SIDES.into_iter().map(column).collect::<Result<Vec<_>>>()?);
    Ok(())
}

fn column(side: u32) -> Result<Vec<(String, String)>> {
    let rng = &mut Rng::with_seed(3);
    let mut grid = generate::caves(UVec2::splat(side), rng);
    // An island in one corner, to ask for in vain.
    let island = UVec2::ZERO;
    grid = Grid::from_fn(grid.size, |tile| {
        tile == island || tile.max_element() > 1 && grid.is_floor(tile.as_ivec2())
    });
    let mut map = NavMap::from_walkable(grid.size, |tile| grid.is_floor(tile.as_ivec2()))?;
    let (arena, plain, nearest) =
        (&mut SearchArena::default(), PathOptions::default(), PathOptions::default().or_nearest());
    let case = || {
        let start = grid.any(true, rng);
        Case {
            start,
            far: grid.any(true, rng),
            near: grid.near(start, rng),
            wall: grid.any(false, rng),
        }
    };
    let is_joined = |case: &Case| {
        [case.far, case.near]
            .iter()
            .all(|&goal| map.is_reachable(case.start, goal, plain) == Ok(true))
    };
    let cases: Vec<_> = std::iter::repeat_with(case).filter(is_joined).take(CALLS).collect();

    let mut app = game::on(&grid);
    let mut state = SystemState::<NavQuery>::new(app.world_mut());
    let query = state.get(app.world())?;
    let mut rows = Vec::new();
    let mut both = |name: &str, on_map: String, in_system: String| {
        rows.extend([
            (format!("{name}: `NavMap`"), on_map),
            (format!("{name}: `NavQuery`"), in_system),
        ]);
    };
    let goals: [(&str, fn(Case) -> UVec2, _); 4] = [
        ("A path to anywhere", |case| case.far, plain),
        ("A short path", |case| case.near, plain),
        ("A goal out of reach", |_| UVec2::ZERO, plain),
        ("To the nearest place to a wall", |case| case.wall, nearest),
    ];
    for (name, goal, options) in goals {
        both(
            name,
            time(&cases, |it| map.find_path_with(arena, it.start, goal(it), options)),
            time(&cases, |it| query.find_path(it.start.as_vec2(), goal(it).as_vec2(), options)),
        );
    }
    both(
        "Reachability",
        time(&cases, |it| map.is_reachable(it.start, it.far, plain)),
        time(&cases, |it| query.is_reachable(it.start.as_vec2(), it.far.as_vec2(), plain)),
    );
    both(
        "A sight line",
        time(&cases, |it| map.has_line_of_sight(it.start, it.near, plain)),
        time(&cases, |it| query.has_line_of_sight(it.start.as_vec2(), it.near.as_vec2(), plain)),
    );
    both(
        "The nearest floor",
        time(&cases, |it| map.nearest_floor(arena, it.wall, plain)),
        time(&cases, |it| query.nearest_floor(it.wall.as_vec2(), plain)),
    );
    both(
        "A movement range of 8",
        time(&cases, |it| map.movement_range(it.start, RANGE, plain)),
        time(&cases, |it| query.movement_range(it.start.as_vec2(), RANGE, plain)),
    );
    both(
        "Whether a wall would cut a way",
        time(&cases, |it| map.would_cut_off(it.near, it.start, it.far, plain)),
        time(&cases, |it| {
            query.would_cut_off(it.near.as_vec2(), it.start.as_vec2(), it.far.as_vec2(), plain)
        }),
    );

    for _ in 0..LINKS {
        let [one, other] = [(); 2].map(|()| grid.any(true, rng));
        map.set_link(one, other, Some(1.0))?;
        map.set_link(other, one, Some(1.0))?;
    }
    rows.push((
        "A path with 20 links: `NavMap`".into(),
        time(&cases, |it| map.find_path(arena, it.start, it.far)),
    ));

    let (few, mut search) =
        (&cases[..GRAPH_CALLS], GraphSearch::default().with_max_expansions(u32::MAX));
    for (name, strategy) in [("guarded greedy", Strategy::GuardedGreedy), ("A*", Strategy::AStar)] {
        let find = |it: Case| {
            search.find_path(&astar::Tiles(&grid, it.far), astar::node(it.start), strategy)
        };
        rows.push((format!("Tiles as a `SearchGraph`, {name}"), time(few, find)));
    }
    rows.push((
        "The same graph, pathfinding's A*".into(),
        time(few, |it| astar::find(&grid, it.start, it.far)),
    ));
    Ok(rows)
}

fn time<T>(cases: &[Case], mut call: impl FnMut(Case) -> T) -> String {
    spread(each_quickest(3, || {
        cases.iter().map(|&case| 1e3 * timed(|| black_box(call(case))).1).collect()
    }))
}
