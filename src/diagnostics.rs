//! The plugin's figures, as Bevy diagnostics.

use bevy::{
    diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic},
    ecs::entity::EntityHashMap,
    platform::time::Instant,
    prelude::*,
};

use crate::{
    agent::{PathStatus, WaitReason},
    planner::Planner,
    plugin::{PathBudget, PathingSchedule, PathingSystems},
    world::NavWorlds,
};

const STAGE_COUNT: usize = 5;
static STAGES: [(PathingSystems, DiagnosticPath); STAGE_COUNT] = [
    (PathingSystems::ReadMap, DiagnosticPath::const_new("pathing/time/read_map")),
    (PathingSystems::ReadAgents, DiagnosticPath::const_new("pathing/time/read_agents")),
    (PathingSystems::Plan, DiagnosticPath::const_new("pathing/time/plan")),
    (PathingSystems::Steer, DiagnosticPath::const_new("pathing/time/steer")),
    (PathingSystems::Apply, DiagnosticPath::const_new("pathing/time/apply")),
];

/// Measures [`GbfsPathingPlugin`](crate::GbfsPathingPlugin) in each frame, which here is a run of its
/// schedule. It needs no window, and changes no motion.
#[derive(Debug, Clone, Copy, Default)]
pub struct PathingDiagnosticsPlugin;

impl PathingDiagnosticsPlugin {
    /// The routes, checks and detours that are queued when the frame ends, on all grids.
    pub const QUEUE_LENGTH: DiagnosticPath = DiagnosticPath::const_new("pathing/queue_length");
    /// The units of [`PathBudget`] that the frame spent.
    pub const WORK_SPENT: DiagnosticPath = DiagnosticPath::const_new("pathing/work_spent");
    /// The most frames that any agent has now stood waiting for an index or a route.
    pub const PATH_WAIT: DiagnosticPath = DiagnosticPath::const_new("pathing/path_wait");
    /// The guarded greedy searches that found a route in the frame.
    pub const SEARCHES: DiagnosticPath = DiagnosticPath::const_new("pathing/searches");
    /// The percentage of those that the guard took over. A frame with none is not measured.
    pub const GUARD_RATE: DiagnosticPath = DiagnosticPath::const_new("pathing/guard_rate");

    /// The milliseconds from the start of a stage to its end, with any other system that ran between.
    pub fn time_of(stage: PathingSystems) -> DiagnosticPath {
        STAGES[stage as usize].1.clone()
    }
}

impl Plugin for PathingDiagnosticsPlugin {
    fn build(&self, app: &mut App) {
        for (path, unit) in [
            (Self::QUEUE_LENGTH, ""),
            (Self::WORK_SPENT, ""),
            (Self::PATH_WAIT, " frames"),
            (Self::SEARCHES, ""),
            (Self::GUARD_RATE, "%"),
        ] {
            app.register_diagnostic(Diagnostic::new(path).with_suffix(unit));
        }
        for (_, path) in &STAGES {
            app.register_diagnostic(Diagnostic::new(path.clone()).with_suffix("ms"));
        }
        install(app);
    }

    fn finish(&self, app: &mut App) {
        if !install(app) {
            warn!("`PathingDiagnosticsPlugin` has nothing to measure. Add `GbfsPathingPlugin`.");
        }
    }
}

/// When each stage began, and when the last ended.
#[derive(Resource)]
struct Laps([Instant; STAGE_COUNT + 1]);

/// Adds the systems, once. Returns false if their schedule is not known yet.
fn install(app: &mut App) -> bool {
    let Some(&PathingSchedule(schedule)) = app.world().get_resource() else { return false };
    if app.world().contains_resource::<Laps>() {
        return true;
    }
    app.insert_resource(Laps([Instant::now(); _]));
    let lap = |number: usize| move |mut laps: ResMut<Laps>| laps.0[number] = Instant::now();
    app.add_systems(schedule, lap(0).before(PathingSystems::ReadMap));
    for (number, [(ended, _), (next, _)]) in STAGES.array_windows().enumerate() {
        app.add_systems(schedule, lap(number + 1).after(*ended).before(*next));
    }
    let reports = (lap(STAGE_COUNT), (report_times, report_planning, report_wait));
    app.add_systems(schedule, reports.chain().after(PathingSystems::Apply));
    true
}

fn report_times(mut diagnostics: Diagnostics, laps: Res<Laps>) {
    for ((_, path), &[began, ended]) in STAGES.iter().zip(laps.0.array_windows()) {
        diagnostics.add_measurement(path, || (ended - began).as_secs_f64() * 1000.0);
    }
}

fn report_planning(
    mut diagnostics: Diagnostics,
    worlds: Res<NavWorlds>,
    budget: Option<Res<PathBudget>>,
    planner: Res<Planner>,
) {
    use PathingDiagnosticsPlugin as Paths;
    let queued = || worlds.values().map(|world| world.queue.total()).sum::<usize>() as f64;
    diagnostics.add_measurement(&Paths::QUEUE_LENGTH, queued);
    budget.inspect(|budget| {
        diagnostics.add_measurement(&Paths::WORK_SPENT, || budget.spent() as f64)
    });
    let record = planner.log();
    let (searches, takeovers) = (f64::from(record.searches), f64::from(record.takeovers));
    diagnostics.add_measurement(&Paths::SEARCHES, || searches);
    if searches > 0.0 {
        diagnostics.add_measurement(&Paths::GUARD_RATE, || 100.0 * takeovers / searches);
    }
}

fn report_wait(
    mut diagnostics: Diagnostics,
    changed: Query<(Entity, &PathStatus), Changed<PathStatus>>,
    statuses: Query<&PathStatus>,
    mut waits: Local<EntityHashMap<u32>>,
) {
    let is_waiting = |status: &PathStatus| {
        matches!(status, PathStatus::Waiting(WaitReason::Indexing | WaitReason::Planning))
    };
    for (agent, _) in changed.iter().filter(|(_, status)| is_waiting(status)) {
        waits.entry(agent).or_default();
    }
    waits.retain(|&agent, frames| {
        *frames = frames.saturating_add(1);
        statuses.get(agent).is_ok_and(is_waiting)
    });
    let longest = || waits.values().copied().max().unwrap_or(0).into();
    diagnostics.add_measurement(&PathingDiagnosticsPlugin::PATH_WAIT, longest);
}
