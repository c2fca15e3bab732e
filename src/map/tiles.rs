//! What the game has put on each tile.

use bevy::math::IVec2;

use super::{MapError, NavProfile, ProfileMap, Terrains, limits};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Tile<'a> {
    Wall,
    Floor { cost: f32, terrain: Option<&'a str> },
}

/// What a tile is made of, as one profile sees it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Material<'a> {
    Walkable,
    /// A terrain, or plain floor, that the profile does not cross.
    Forbidden(Option<&'a str>),
    Solid,
}

/// A map's tiles, stored as the profile map of the default kind of agent, to which a terrain is a wall.
#[derive(Debug, Clone)]
pub(super) struct TileStore {
    pub(super) plain: ProfileMap,
    /// A cell holds one more than its terrain's number, or zero.
    terrains: Terrains,
}

impl TileStore {
    pub(super) fn new(plain: ProfileMap) -> Self {
        Self { plain, terrains: Terrains::default() }
    }

    #[inline]
    pub(super) fn get(&self, at: IVec2) -> Tile<'_> {
        let cells = &self.plain.cells;
        let terrain = cells.terrain(at).checked_sub(1).map(|number| self.terrains.name_of(number));
        if terrain.is_some() || cells.is_floor(at) {
            Tile::Floor { cost: cells.cost(at), terrain }
        } else {
            Tile::Wall
        }
    }

    /// `None` where `profile` can't go.
    #[inline]
    pub(super) fn cost_for(&self, at: IVec2, profile: &NavProfile) -> Option<f32> {
        let Tile::Floor { cost, terrain } = self.get(at) else { return None };
        Some(cost * profile.cost(terrain)?)
    }

    pub(super) fn material(&self, at: IVec2, profile: &NavProfile) -> Material<'_> {
        match self.get(at) {
            Tile::Wall => Material::Solid,
            Tile::Floor { terrain, .. } if profile.cost(terrain).is_some() => Material::Walkable,
            Tile::Floor { terrain, .. } => Material::Forbidden(terrain),
        }
    }

    /// Whether `tile` puts a wall or another terrain on the floor at `at`.
    #[inline]
    pub(super) fn is_built_on(&self, at: IVec2, tile: Tile) -> bool {
        match (self.get(at), tile) {
            (Tile::Wall, _) => false,
            (Tile::Floor { terrain: old, .. }, Tile::Floor { terrain, .. }) => old != terrain,
            (Tile::Floor { .. }, Tile::Wall) => true,
        }
    }

    /// Returns whether anything changed.
    #[inline]
    pub(super) fn set(&mut self, at: IVec2, tile: Tile) -> Result<bool, MapError> {
        let (is_floor, cost, terrain) = match tile {
            Tile::Wall => (false, 1.0, 0),
            Tile::Floor { cost, terrain } => {
                limits::check_cost(cost)?;
                (terrain.is_none(), cost, terrain.map_or(Ok(0), |name| self.number_of(name))?)
            }
        };
        Ok(self.plain.cells.set_terrain(at, terrain) | self.plain.edit(at, is_floor, cost))
    }

    fn number_of(&mut self, terrain: &str) -> Result<u8, MapError> {
        let number = self.terrains.number_of(terrain).and_then(|number| number.checked_add(1));
        number.ok_or(MapError::TooManyTerrains)
    }
}
