use std::{
    borrow::Cow,
    ops::{Range, RangeInclusive},
};

use bevy::prelude::*;

use crate::map::{MapError, check_cost};

/// Says by their `TileTextureIndex` which tiles are walls, and what cost and terrain the others have.
/// Put it on a tilemap, or on an ancestor up to the [`NavGrid`](super::NavGrid): the nearest counts.
///
/// The rule follows every change to a tile's index. If it gives an index two costs or two terrains,
/// the later counts. A tile's own [`NavCost`](super::NavCost) or [`NavTerrain`](super::NavTerrain)
/// overrides the rule, and makes the tile floor even where the rule says wall.
///
/// ```
/// # use bevy_gbfs_pathing::prelude::*;
/// let rule = NavTextures::default().walls([1, 2]).cost(3, 4.0).terrain(8..12, "water");
/// ```
#[derive(Component, Reflect, Debug, Clone, Default, PartialEq)]
#[reflect(Component, Debug, Clone, Default, PartialEq)]
#[type_path = "bevy_gbfs_pathing"]
#[component(immutable)]
pub struct NavTextures {
    walls: Vec<Run>,
    costs: Vec<(Run, f32)>,
    terrains: Vec<(Run, Cow<'static, str>)>,
}

/// A `RangeInclusive`, which Bevy's reflection can't save.
#[derive(Reflect, Debug, Clone, Copy, PartialEq)]
struct Run {
    first: u32,
    last: u32,
}

impl Run {
    fn all(textures: impl TextureIndices) -> impl Iterator<Item = Self> {
        textures.ranges().map(|range| Self { first: *range.start(), last: *range.end() })
    }

    fn contains(self, texture: u32) -> bool {
        (self.first..=self.last).contains(&texture)
    }
}

impl NavTextures {
    /// Tiles with these textures are walls.
    #[must_use]
    pub fn walls(mut self, textures: impl TextureIndices) -> Self {
        self.walls.extend(Run::all(textures));
        self
    }

    /// Tiles with these textures have this [`NavCost`](super::NavCost).
    #[must_use]
    pub fn cost(mut self, textures: impl TextureIndices, cost: f32) -> Self {
        self.costs.extend(Run::all(textures).map(|run| (run, cost)));
        self
    }

    /// Tiles with these textures have the [`NavTerrain`](super::NavTerrain) of this name.
    #[must_use]
    pub fn terrain(
        mut self,
        textures: impl TextureIndices,
        name: impl Into<Cow<'static, str>>,
    ) -> Self {
        let name = name.into();
        self.terrains.extend(Run::all(textures).map(|run| (run, name.clone())));
        self
    }

    pub(super) fn is_wall(&self, texture: u32) -> bool {
        self.walls.iter().any(|run| run.contains(texture))
    }

    pub(super) fn cost_of(&self, texture: u32) -> Option<f32> {
        last_match(&self.costs, texture).copied().filter(|&cost| check_cost(cost).is_ok())
    }

    pub(super) fn terrain_of(&self, texture: u32) -> Option<&str> {
        last_match(&self.terrains, texture).map(Cow::as_ref)
    }

    pub(super) fn check_costs(&self) -> Result<(), MapError> {
        self.costs.iter().try_for_each(|&(_, cost)| check_cost(cost))
    }
}

fn last_match<T>(entries: &[(Run, T)], texture: u32) -> Option<&T> {
    entries.iter().rfind(|(run, _)| run.contains(texture)).map(|(_, value)| value)
}

/// Texture indices for [`NavTextures`]: one, a range, or an array, slice or `Vec` of them.
pub trait TextureIndices {
    /// The indices, as runs.
    fn ranges(self) -> impl Iterator<Item = RangeInclusive<u32>>;
}

impl TextureIndices for u32 {
    fn ranges(self) -> impl Iterator<Item = RangeInclusive<u32>> {
        (self..=self).ranges()
    }
}

impl TextureIndices for Range<u32> {
    fn ranges(self) -> impl Iterator<Item = RangeInclusive<u32>> {
        self.end.checked_sub(1).map(|last| self.start..=last).into_iter()
    }
}

impl TextureIndices for RangeInclusive<u32> {
    fn ranges(self) -> impl Iterator<Item = RangeInclusive<u32>> {
        std::iter::once(self)
    }
}

impl<const N: usize> TextureIndices for [u32; N] {
    fn ranges(self) -> impl Iterator<Item = RangeInclusive<u32>> {
        self.into_iter().flat_map(u32::ranges)
    }
}

impl TextureIndices for &[u32] {
    fn ranges(self) -> impl Iterator<Item = RangeInclusive<u32>> {
        self.iter().copied().flat_map(u32::ranges)
    }
}

impl TextureIndices for Vec<u32> {
    fn ranges(self) -> impl Iterator<Item = RangeInclusive<u32>> {
        self.into_iter().flat_map(u32::ranges)
    }
}
