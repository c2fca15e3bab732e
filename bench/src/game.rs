//! A headless game on a real tilemap, with one world unit to a tile.

use std::time::{Duration, Instant};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_ecs_tilemap::prelude::*;
use bevy_gbfs_pathing::prelude::*;

use crate::{measure::timed, scenario::Grid};

pub const FRAME: f32 = 1.0 / 60.0;

pub fn headless_app() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(FRAME)));
    app
}

/// An app on `grid`, run until the plugin has nothing left to do.
pub fn on(grid: &Grid) -> App {
    let mut app = headless_app();
    app.add_plugins(GbfsPathingPlugin);
    let tilemap = spawn_tilemap(app.world_mut(), grid);
    app.world_mut().entity_mut(tilemap).insert(NavGrid::default());
    settle(&mut app);
    app
}

pub fn spawn_tilemap(world: &mut World, grid: &Grid) -> Entity {
    let (tilemap, size) = (world.spawn_empty().id(), TilemapSize::from(grid.size));
    let mut storage = TileStorage::empty(size);
    for (at, is_floor) in grid.tiles() {
        let tile = (TilePos::from(at), TilemapId(tilemap));
        storage.set(
            &at.into(),
            if is_floor { world.spawn(tile) } else { world.spawn((tile, NavWall)) }.id(),
        );
    }
    let parts =
        (size, TilemapGridSize::new(1.0, 1.0), TilemapType::Square, storage, Transform::default());
    world.entity_mut(tilemap).insert(parts).id()
}

pub fn settle(app: &mut App) {
    app.update();
    while app.world().resource::<PathBudget>().spent() > 0 {
        app.update();
    }
}

/// The milliseconds of one whole frame.
pub fn frame(app: &mut App) -> f64 {
    timed(|| app.update()).1
}

#[derive(Resource)]
struct Stopwatch(Instant, f64);

/// Times one of the plugin's stages in each frame, for [`time_in_set`].
pub fn time_set(app: &mut App, set: PathingSystems) {
    use PathingSystems::{Apply, Plan, ReadAgents, ReadMap, Steer};
    let sets = [ReadMap, ReadAgents, Plan, Steer, Apply];
    let place = sets.iter().position(|&other| other == set).expect("those are all of them");
    let start = |mut stopwatch: ResMut<Stopwatch>| stopwatch.0 = Instant::now();
    let stop =
        |mut stopwatch: ResMut<Stopwatch>| stopwatch.1 = stopwatch.0.elapsed().as_secs_f64() * 1e3;
    let start =
        sets[..place].iter().fold(start.before(set), |start, &earlier| start.after(earlier));
    let stop = sets[place + 1..].iter().fold(stop.after(set), |stop, &later| stop.before(later));
    app.insert_resource(Stopwatch(Instant::now(), 0.0)).add_systems(Update, (start, stop));
}

/// In milliseconds, in the last frame.
pub fn time_in_set(app: &App) -> f64 {
    app.world().resource::<Stopwatch>().1
}

pub fn at(tile: Vec2) -> Transform {
    Transform::from_translation(tile.extend(0.0))
}

pub fn position(app: &App, entity: Entity) -> Vec2 {
    app.world().get::<Transform>(entity).map_or(Vec2::NAN, |at| at.translation.xy())
}

pub fn count<C: Component>(app: &mut App, counts: impl Fn(&C) -> bool) -> usize {
    let world = app.world_mut();
    world.query::<&C>().iter(world).filter(|component| counts(component)).count()
}
