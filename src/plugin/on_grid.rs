use bevy::prelude::*;

/// Gives an agent or an obstacle its grid: the entity with the [`NavGrid`](crate::NavGrid).
///
/// It is for grids that overlap in the world, such as the floors of a house. Without it, an agent uses
/// the grid that it stands on, and an obstacle is on every grid under it.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq, Eq)]
#[reflect(Component, Debug, Clone, PartialEq)]
pub struct OnGrid(#[entities] pub Entity);
