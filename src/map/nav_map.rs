use std::task::Poll;

use bevy::math::{IRect, IVec2, UVec2, Vec2};

use super::{
    Cells, ClassId, Lattice, Link, MapError, Material, NavProfile, ProfileMap, Shape, Tile,
    classes::{AgentClass, AgentClasses},
    limits,
    tiles::TileStore,
};
use crate::search::Budget;

/// The work that each direct edit spends on tightening the landmark bounds again.
const REFRESH_PER_EDIT: u32 = 10_000;

/// A grid of tiles that paths can be found on, with no `App`.
///
/// Tiles are square unless it is made [`hexagonal`](Self::hexagonal). See
/// [`find_path`](Self::find_path) for an example.
#[derive(Debug, Clone)]
pub struct NavMap {
    tiles: TileStore,
    classes: AgentClasses,
    /// The off-mesh links that start on this map.
    pub(crate) links: Vec<Link>,
    /// The clock that tells new walls from old ones.
    step: u32,
}

impl NavMap {
    /// The most tiles along one side of a map.
    pub const MAX_SIDE: u32 = limits::MAX_SIDE;
    /// The most tiles in a map.
    pub const MAX_TILES: u64 = limits::MAX_TILES;
    /// The least that a tile can cost.
    pub const MIN_COST: f32 = limits::MIN_COST;
    /// The most that a tile can cost.
    pub const MAX_COST: f32 = limits::MAX_COST;
    /// The largest radius of a body, in tiles.
    pub const MAX_RADIUS: f32 = limits::MAX_RADIUS;
    /// The most kinds of agent on a map, besides the default. Agents are of one kind if they have the
    /// same [`NavProfile`] and the same [`Neighbours`](super::Neighbours), and fit the same gaps.
    pub const MAX_KINDS: usize = limits::MAX_KINDS;

    /// Builds a map of `size` tiles, asking `is_walkable` about each. Every tile costs 1.
    ///
    /// # Errors
    ///
    /// If the map would be empty or too large.
    pub fn from_walkable(
        size: UVec2,
        is_walkable: impl FnMut(UVec2) -> bool,
    ) -> Result<Self, MapError> {
        Ok(Self::of_floor(Shape::Square, size, is_walkable)?.indexed())
    }

    /// Builds a map of `size` tiles, asking `cost` what each costs to cross. `None` is a wall.
    ///
    /// # Errors
    ///
    /// If the map would be empty or too large, or a cost is out of range.
    pub fn from_costs(
        size: UVec2,
        cost: impl FnMut(UVec2) -> Option<f32>,
    ) -> Result<Self, MapError> {
        Self::of_costs(Shape::Square, size, cost)
    }

    /// As [`from_costs`](Self::from_costs), for hexagons by axial coordinates: those of
    /// `HexCoordSystem::Row`. [`centre`](Self::centre) and [`tile_at`](Self::tile_at) convert between
    /// them and the points of a path.
    ///
    /// # Errors
    ///
    /// If the map would be empty or too large, or a cost is out of range.
    pub fn hexagonal(
        size: UVec2,
        cost: impl FnMut(UVec2) -> Option<f32>,
    ) -> Result<Self, MapError> {
        Self::of_costs(Shape::Hexagon, size, cost)
    }

    /// The map's width and height in tiles.
    pub fn size(&self) -> UVec2 {
        (self.bounds().size() + 1).as_uvec2()
    }

    /// The centre of `tile`. Neighbouring centres are 1 apart, and a square's centre is its coordinates.
    pub fn centre(&self, tile: UVec2) -> Vec2 {
        self.shape().centre(signed(tile))
    }

    /// The tile under `point`, if that is on the map.
    pub fn tile_at(&self, point: Vec2) -> Option<UVec2> {
        let tile = point.is_finite().then(|| self.shape().tile_at(point))?;
        self.bounds().contains(tile).then(|| tile.as_uvec2())
    }

    /// Whether `tile` is floor with no terrain. Everything off the map is wall.
    pub fn is_walkable(&self, tile: UVec2) -> bool {
        self.plain().cells.is_floor(signed(tile))
    }

    /// What it costs to cross `tile`.
    pub fn cost(&self, tile: UVec2) -> f32 {
        self.plain().cells.cost(signed(tile))
    }

    /// Makes `tile` floor or wall. It loses its terrain and keeps its cost. The map can be queried at once.
    /// Tiles off the map stay walls.
    pub fn set_walkable(&mut self, tile: UVec2, walkable: bool) {
        let (cost, tile, plain) = (self.cost(tile), signed(tile), &mut self.tiles.plain);
        if plain.cells.set_terrain(tile, 0) | plain.edit(tile, walkable, cost) {
            self.catch_up(tile);
        }
    }

    /// Sets what it costs to cross `tile`, where plain floor costs 1. The map can be queried at once.
    ///
    /// # Errors
    ///
    /// If `cost` is not from [`MIN_COST`](Self::MIN_COST) to [`MAX_COST`](Self::MAX_COST).
    pub fn set_cost(&mut self, tile: UVec2, cost: f32) -> Result<(), MapError> {
        limits::check_cost(cost)?;
        let is_floor = self.is_walkable(tile);
        if self.tiles.plain.edit(signed(tile), is_floor, cost) {
            self.catch_up(signed(tile));
        }
        Ok(())
    }

    /// Makes `tile` one that only a [`NavProfile`] that names `terrain` crosses.
    ///
    /// # Errors
    ///
    /// If the map would have over 255 terrains.
    pub fn set_terrain(&mut self, tile: UVec2, terrain: &str) -> Result<(), MapError> {
        let floor = Tile::Floor { cost: self.cost(tile), terrain: Some(terrain) };
        if self.tiles.set(signed(tile), floor)? {
            self.catch_up(signed(tile));
        }
        Ok(())
    }

    /// Adds a one-way off-mesh link, such as a teleporter, and replaces any link from `from` to
    /// `to`. A `cost` of `None` removes the link.
    ///
    /// # Errors
    ///
    /// If `cost` is not from [`MIN_COST`](Self::MIN_COST) to [`MAX_COST`](Self::MAX_COST).
    pub fn set_link(&mut self, from: UVec2, to: UVec2, cost: Option<f32>) -> Result<(), MapError> {
        cost.map_or(Ok(()), limits::check_cost)?;
        let [from, to] = [from, to].map(|tile| self.centre(tile));
        self.links.retain(|link| [link.from, link.to] != [from, to]);
        self.links.extend(cost.map(|cost| Link { owner: 0, from, to, cost, other_map: None }));
        Ok(())
    }

    /// A map with no tiles, whose index is left for [`repair`](Self::repair) to build.
    pub(crate) fn empty(shape: Shape) -> Self {
        Self::of_cells(Cells::empty(Lattice::plain(shape), IRect::default()))
    }

    pub(crate) fn shape(&self) -> Shape {
        self.plain().cells.lattice.shape()
    }

    /// The lowest and the highest tile.
    pub(crate) fn bounds(&self) -> IRect {
        self.plain().cells.bounds()
    }

    /// Tiles that the new bounds leave out must be walls.
    pub(crate) fn set_bounds(&mut self, bounds: IRect) {
        self.tiles.plain.cells.set_bounds(bounds);
        self.classes.iter_mut().for_each(|class| class.profile_map.cells.set_bounds(bounds));
    }

    /// Whether `tile` is a wall to every profile.
    pub(crate) fn is_solid(&self, tile: IVec2) -> bool {
        self.tiles.get(tile) == Tile::Wall
    }

    /// What `tile` is made of for the profile of class `id`, whether or not that class's bodies fit there.
    pub(crate) fn material(&self, id: ClassId, tile: IVec2) -> Material<'_> {
        self.tiles.material(tile, self.profile_of(id))
    }

    /// How many steps ago a wall or a terrain was built on `tile`. `None` if it came with the level.
    pub(crate) fn age(&self, tile: IVec2) -> Option<u32> {
        Some(self.step.wrapping_sub(self.plain().cells.build_step(tile)?))
    }

    /// Whether putting `tile` at `at` would let in some agent that can't go there now.
    #[inline]
    pub(crate) fn is_opened_by(&self, at: IVec2, tile: Tile) -> bool {
        tile != Tile::Wall && (self.is_solid(at) || self.tiles.is_built_on(at, tile))
    }

    pub(crate) fn count_step(&mut self) {
        self.step = self.step.wrapping_add(1);
    }

    /// Changes the cells now, and the indexes at the next [`repair`](Self::repair). Returns whether
    /// anything changed.
    #[inline]
    pub(crate) fn edit(&mut self, at: IVec2, tile: Tile) -> Result<bool, MapError> {
        if self.tiles.is_built_on(at, tile) {
            self.tiles.plain.cells.set_build_step(at, self.step);
        }
        let has_changed = self.tiles.set(at, tile)?;
        if has_changed {
            self.update_classes(at);
        }
        Ok(has_changed)
    }

    /// The profile map of small bodies with the default profile.
    #[inline]
    pub(crate) fn plain(&self) -> &ProfileMap {
        &self.tiles.plain
    }

    #[inline]
    pub(crate) fn profile_map(&self, id: ClassId) -> &ProfileMap {
        self.classes.get(id).map_or(&self.tiles.plain, |class| &class.profile_map)
    }

    pub(crate) fn profile_map_mut(&mut self, id: ClassId) -> &mut ProfileMap {
        self.classes.get_mut(id).map_or(&mut self.tiles.plain, |class| &mut class.profile_map)
    }

    pub(crate) fn profile_of(&self, id: ClassId) -> &NavProfile {
        self.classes.get(id).map_or(NavProfile::PLAIN, |class| &class.profile)
    }

    /// Whether a profile map's cells show the whole map yet.
    #[inline]
    pub(crate) fn is_read(&self, id: ClassId) -> bool {
        self.classes.get(id).is_none_or(AgentClass::is_read)
    }

    /// The profile map of a kind of agent. A new one is left for [`repair`](Self::repair) to build,
    /// unless it is needed `at_once`. `None` if there are too many kinds.
    #[inline]
    pub(crate) fn profile_map_for(
        &self,
        profile: &NavProfile,
        lattice: Lattice,
        at_once: bool,
    ) -> Option<ClassId> {
        if lattice == self.plain().cells.lattice && profile == NavProfile::PLAIN {
            return Some(ClassId::default());
        }
        self.classes.find(profile, lattice, || {
            let mut class = AgentClass::new(profile, lattice, &self.tiles);
            if at_once {
                Budget::finish(|budget| class.repair(&self.tiles, budget));
            }
            class
        })
    }

    /// The default profile map, and then the others.
    pub(crate) fn profile_maps(&self) -> impl Iterator<Item = ClassId> + use<> {
        [ClassId::default()].into_iter().chain(self.classes.ids())
    }

    pub(crate) fn drop_profile_map(&mut self, id: ClassId) {
        self.classes.remove(id);
    }

    /// Builds a profile map, or brings it up to date. No search may be paused on it.
    pub(crate) fn repair(&mut self, id: ClassId, budget: &mut Budget) -> Poll<()> {
        match self.classes.get_mut(id) {
            Some(class) => class.repair(&self.tiles, budget),
            None => self.tiles.plain.repair(budget),
        }
    }

    fn of_cells(cells: Cells) -> Self {
        Self {
            tiles: TileStore::new(ProfileMap::new(cells)),
            classes: AgentClasses::default(),
            links: Vec::new(),
            step: 1,
        }
    }

    fn of_floor(
        shape: Shape,
        size: UVec2,
        mut is_walkable: impl FnMut(UVec2) -> bool,
    ) -> Result<Self, MapError> {
        limits::check_size(size)?;
        let bounds = IRect::from_corners(IVec2::ZERO, size.as_ivec2() - 1);
        let cells = Cells::empty(Lattice::plain(shape), bounds);
        Ok(Self::of_cells(cells.filled(|tile| is_walkable(tile.as_uvec2()))))
    }

    fn of_costs(
        shape: Shape,
        size: UVec2,
        mut cost: impl FnMut(UVec2) -> Option<f32>,
    ) -> Result<Self, MapError> {
        let (mut uneven, mut checked) = (Vec::new(), Ok(()));
        let mut map = Self::of_floor(shape, size, |tile| {
            let Some(cost) = checked.ok().and_then(|()| cost(tile)) else { return false };
            checked = limits::check_cost(cost);
            uneven.extend((cost != 1.0).then_some((tile, cost)));
            true
        })?;
        checked?;
        for (tile, cost) in uneven {
            map.edit(signed(tile), Tile::Floor { cost, terrain: None })?;
        }
        Ok(map.indexed())
    }

    fn indexed(mut self) -> Self {
        Budget::finish(|budget| self.tiles.plain.repair(budget));
        self
    }

    #[inline]
    fn update_classes(&mut self, edited: IVec2) {
        self.classes.iter_mut().for_each(|class| class.note_edit(edited, &self.tiles));
    }

    fn catch_up(&mut self, edited: IVec2) {
        self.update_classes(edited);
        for id in self.profile_maps() {
            Budget::finish(|budget| self.repair(id, budget));
            self.profile_map_mut(id).index.refresh(&mut Budget::new(REFRESH_PER_EDIT));
        }
    }
}

/// A tile too far out for an `i32` is off the map either way.
fn signed(tile: UVec2) -> IVec2 {
    tile.min(UVec2::splat(limits::MAX_SIDE)).as_ivec2()
}
