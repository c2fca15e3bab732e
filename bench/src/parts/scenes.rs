//! How well the crowd scenes clear. Nothing here is timed, so every run gives the same figures.

use std::{fmt::Write, fs, path::Path};

use anyhow::{Context, Result};
use bevy::prelude::*;
use bevy_gbfs_pathing::prelude::*;

use crate::{
    game,
    measure::print_header,
    scenario::Grid,
    scenes::{self, Scene},
    tally::Tally,
};

const SEEDS: u64 = 100;
const SCENES: [(&str, fn(u64) -> Scene); 7] = [
    ("circle", scenes::circle),
    ("two-way door", scenes::two_way_door),
    ("bay", scenes::bay),
    ("narrow door", scenes::narrow_door),
    ("hall corner", scenes::hall_corner),
    ("crossroads", scenes::crossroads),
    ("clutter", scenes::clutter),
];

pub fn run(trails: Option<&Path>) -> Result<()> {
    print_header(
        "Crowd scenes, 100 seeds each",
        "Scene | Seeds in which all arrive | Last arrival in free walks: mean | worst | Worst overlap | Reversals a second",
    );
    for (name, scene) in SCENES {
        let (mut cleared, mut times, mut worst, mut overlap, mut reversals) =
            (0, 0.0, 0.0_f32, 0.0_f32, 0.0);
        for seed in 0..SEEDS {
            let tally = play(&scene(seed));
            cleared += u32::from(tally.late == 0);
            (times, reversals) = (times + tally.time, reversals + tally.reversals);
            (worst, overlap) = (worst.max(tally.time), overlap.max(tally.overlap));
            if let Some(path) =
                trails.filter(|_| seed == 0).map(|folder| folder.join(format!("{name}.svg")))
            {
                fs::write(&path, draw(&scene(seed), &tally)?)
                    .with_context(|| format!("can't write {}", path.display()))?;
            }
        }
        let (mean, reversals) = (times / SEEDS as f32, reversals / SEEDS as f32);
        println!("| {name} | {cleared} | {mean:.2} | {worst:.2} | {overlap:.3} | {reversals:.2} |");
    }
    Ok(())
}

fn play(scene: &Scene) -> Tally {
    let mut app = game::on(&Grid::from_fn(scene.size, &scene.is_floor));
    let settings = vec![PathAgent { radius: 0.4, ..default() }; scene.trips.len()];
    let orders = scene
        .trips
        .iter()
        .map(|&(start, goal)| (game::at(start), settings[0].clone(), PathRequest::to(goal)));
    let agents: Vec<_> = app.world_mut().spawn_batch(orders).collect();
    Tally::of(scene, &settings, game::FRAME, || {
        app.update();
        agents.iter().map(|&agent| game::position(&app, agent)).collect()
    })
}

fn draw(scene: &Scene, tally: &Tally) -> Result<String> {
    let (UVec2 { x: width, y: height }, scale) = (scene.size, 900 / scene.size.x);
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}">"#,
        width * scale,
        height * scale
    );
    write!(
        svg,
        r#"<rect width="100%" height="100%" fill="white"/><g transform="scale({scale} -{scale}) translate(0.5 {})">"#,
        0.5 - height as f32
    )?;
    for (wall, _) in
        Grid::from_fn(scene.size, &scene.is_floor).tiles().filter(|(_, is_floor)| !is_floor)
    {
        let Vec2 { x, y } = wall.as_vec2() - 0.5;
        write!(svg, r#"<rect x="{x}" y="{y}" width="1.02" height="1.02" fill="dimgray"/>"#)?;
    }
    for (trail, colour) in tally.trails.iter().zip(["firebrick", "steelblue"].iter().cycle()) {
        let points: Vec<_> =
            trail.iter().step_by(3).map(|at| format!("{:.2},{:.2}", at.x, at.y)).collect();
        write!(
            svg,
            r#"<polyline points="{}" fill="none" stroke="{colour}" stroke-width="0.04"/>"#,
            points.join(" ")
        )?;
    }
    Ok(svg + "</g></svg>")
}
