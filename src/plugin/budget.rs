use bevy::prelude::*;

const USUAL_WORK: u32 = 1_000_000;
/// What it costs to take in a new agent.
const NEWCOMER_WORK: u32 = 250;

/// How much planning the plugin does each time its schedule runs: index building and repair, search,
/// smoothing and detours. Whatever is left over goes on next time, from where it stopped.
///
/// It counts work, not time, so runs repeat exactly. A unit takes about a nanosecond on a current
/// desktop.
#[derive(Resource, Reflect, Debug, Clone, PartialEq, Eq)]
#[reflect(Resource, Debug, Clone, Default, PartialEq)]
#[type_path = "bevy_gbfs_pathing"]
pub struct PathBudget {
    /// The default is a million, about a millisecond. Raise it if agents wait too long for routes, and
    /// lower it for slow devices. At zero, nothing is planned.
    pub work_per_frame: u32,
    #[reflect(ignore)]
    pub(super) spent: u64,
}

impl PathBudget {
    /// A budget of so many units a frame.
    pub fn new(work_per_frame: u32) -> Self {
        Self { work_per_frame, spent: 0 }
    }

    /// What the last frame used. It can pass the budget by the one step that used it up.
    pub fn spent(&self) -> u64 {
        self.spent
    }

    /// How many new agents a frame takes in. It is no part of planning, so a low budget leaves it alone.
    pub(super) fn newcomers_per_frame(&self) -> u32 {
        self.work_per_frame.max(USUAL_WORK) / NEWCOMER_WORK
    }
}

impl Default for PathBudget {
    fn default() -> Self {
        Self::new(USUAL_WORK)
    }
}
