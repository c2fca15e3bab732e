use bevy::prelude::*;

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
}

impl Default for PathBudget {
    fn default() -> Self {
        Self::new(1_000_000)
    }
}
