//! Reads the Moving AI Lab's benchmark format.

use std::{fs, path::Path};

use anyhow::{Context, Result, bail, ensure};
use bevy::math::UVec2;

use crate::scenario::{Grid, Scenario, Trip};

pub fn read_folder(folder: &Path) -> Result<Vec<Scenario>> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("can't list {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "map"));
    paths.sort();
    paths.iter().map(|path| read_scenario(path)).collect()
}

fn read_scenario(path: &Path) -> Result<Scenario> {
    let grid = parse_file(path, parse_map)?;
    let trips = parse_file(&path.with_extension("map.scen"), |text| parse_trips(text, &grid))?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Scenario { name, grid, trips })
}

fn parse_file<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let text = fs::read_to_string(path).map_err(anyhow::Error::from);
    text.and_then(|text| parse(&text)).with_context(|| format!("can't read {}", path.display()))
}

fn parse_map(text: &str) -> Result<Grid> {
    let words: Vec<_> = text.split_whitespace().collect();
    let [_, _, "height", height, "width", width, "map", rows @ ..] = words.as_slice() else {
        bail!("it must begin with the lines `type`, `height`, `width` and `map`");
    };
    let size =
        UVec2::new(width.parse().context("its width")?, height.parse().context("its height")?);
    ensure!(rows.len() == size.y as usize, "it has {} rows, but a height of {height}", rows.len());
    if let Some(y) = rows.iter().position(|row| row.len() != size.x as usize) {
        bail!("row {y} has {} tiles, but the width is {width}", rows[y].len());
    }
    Ok(Grid::from_fn(size, |tile| {
        b".GS".contains(&rows[tile.y as usize].as_bytes()[tile.x as usize])
    }))
}

/// Leaves out trips that go nowhere, and the few published ones that start or end on a wall.
fn parse_trips(text: &str, grid: &Grid) -> Result<Vec<Trip>> {
    let text = text.replace("\r\n", "\n");
    let lines = text.split(['\n', '\r']).zip(1..).filter(|(line, _)| !line.trim().is_empty());
    let mut trips = lines
        .filter(|(line, _)| !line.contains("version"))
        .map(|(line, number)| parse_trip(line).with_context(|| format!("line {number}: {line}")))
        .collect::<Result<Vec<_>>>()?;
    trips.retain(|trip| {
        trip.optimum > 0.0
            && [trip.start, trip.goal].iter().all(|end| grid.is_floor(end.as_ivec2()))
    });
    ensure!(!trips.is_empty(), "it has no trip from floor to floor");
    Ok(trips)
}

fn parse_trip(line: &str) -> Result<Trip> {
    let fields: Vec<_> = line.split_whitespace().collect();
    let [_, _, .., _, _, start_x, start_y, goal_x, goal_y, optimum] = fields.as_slice() else {
        bail!("a trip has nine fields, parted by tabs or spaces");
    };
    Ok(Trip {
        start: UVec2::new(start_x.parse()?, start_y.parse()?),
        goal: UVec2::new(goal_x.parse()?, goal_y.parse()?),
        optimum: optimum.parse()?,
    })
}
