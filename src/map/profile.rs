use std::borrow::Cow;

use bevy::prelude::*;

use super::{MapError, limits};

/// Which terrains an agent crosses, and at what cost.
///
/// A tile that names a terrain is a wall to every profile that does not name it too. The default
/// crosses plain floor and no terrain.
///
/// ```
/// # use bevy_gbfs_pathing::prelude::*;
/// let guard = NavProfile::default().crossing("locked door", 1.0);
/// let flyer = NavProfile::default().crossing("water", 1.0).crossing("chasm", 1.0);
/// let boat = NavProfile::only("water", 1.0).crossing("shallows", 3.0);
/// ```
#[derive(Reflect, Debug, Clone, Default, PartialEq)]
#[reflect(Debug, Clone, Default, PartialEq)]
pub struct NavProfile {
    /// In order of name, so that profiles that mean the same are equal.
    terrains: Vec<(Cow<'static, str>, f32)>,
    shuns_floor: bool,
}

impl NavProfile {
    pub(crate) const PLAIN: &Self = &Self { terrains: Vec::new(), shuns_floor: false };

    /// Crosses `terrain` at `cost`, and not plain floor.
    pub fn only(terrain: impl Into<Cow<'static, str>>, cost: f32) -> Self {
        Self { shuns_floor: true, ..default() }.crossing(terrain, cost)
    }

    /// Crosses `terrain` too. `cost` multiplies what its tiles cost, and is from
    /// [`NavMap::MIN_COST`](super::NavMap::MIN_COST) to [`NavMap::MAX_COST`](super::NavMap::MAX_COST).
    #[must_use]
    pub fn crossing(mut self, terrain: impl Into<Cow<'static, str>>, cost: f32) -> Self {
        let terrain = terrain.into();
        self.terrains.retain(|(known, _)| *known != terrain);
        let place = self.terrains.partition_point(|(known, _)| *known < terrain);
        self.terrains.insert(place, (terrain, cost));
        self
    }

    pub(crate) fn check(&self) -> Result<(), MapError> {
        self.terrains.iter().try_for_each(|&(_, cost)| limits::check_cost(cost))
    }

    pub(super) fn crosses_floor(&self) -> bool {
        !self.shuns_floor
    }

    pub(super) fn crosses_terrain(&self) -> bool {
        !self.terrains.is_empty()
    }

    /// The cost multiplier for `terrain`, or for plain floor. `None` if the profile does not cross it.
    pub(super) fn cost(&self, terrain: Option<&str>) -> Option<f32> {
        match terrain {
            None => self.crosses_floor().then_some(1.0),
            Some(name) => {
                self.terrains.iter().find(|(known, _)| known == name).map(|&(_, cost)| cost)
            }
        }
    }
}
