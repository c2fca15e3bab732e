//! Finds the tiles nearest to a point that is blocked or unreachable.

use std::task::Poll;

use bevy::math::{IRect, IVec2};
use smallvec::SmallVec;

use crate::{
    map::{Component, Flood, ProfileMap, Sector, Shape, own_area},
    search::{Budget, Frontier, Graph, Node, Priority, Search},
};

const MOST_TIES: usize = 8;
/// If chunks lie so far apart that their bounding box has this many sectors for each one in use,
/// only the sectors within `REACH` of a known tile are searched.
const SPARSEST: i64 = 4;
const REACH: i32 = 256;

/// Which tiles are candidates.
#[derive(Debug, Clone, Copy, Default)]
pub(super) enum Among {
    #[default]
    AllFloor,
    /// A connected component, with one of its tiles.
    Component(Component, IVec2),
    /// A region with no portal.
    Pocket(Sector, u64),
    /// The tiles that the search's flood has filled, starting from this tile.
    Flooded(IVec2),
}

impl Among {
    pub(super) fn includes(self, tile: IVec2, profile_map: &ProfileMap, flood: &Flood) -> bool {
        Sector::has(self.tiles_of(Sector::of(tile), profile_map, flood), tile)
    }

    fn tiles_of(
        self,
        sector: Sector,
        ProfileMap { cells, index }: &ProfileMap,
        flood: &Flood,
    ) -> u64 {
        let reachable = match self {
            Self::AllFloor => u64::MAX,
            Self::Pocket(pocket, region) if pocket == sector => region,
            Self::Pocket(..) => 0,
            Self::Flooded(_) => flood.filled(sector, cells),
            Self::Component(component, _) => (index.portals.sides_in(sector, cells).iter())
                .filter(|side| index.components.of(side.portal()) == component)
                .fold(0, |all, &side| all | index.portals.tree(side).region()),
        };
        if reachable == 0 { 0 } else { reachable & sector.floor(cells) }
    }
}

#[derive(Debug, Clone, Default)]
struct Best {
    target: IVec2,
    among: Among,
    sectors: IRect,
    tiles: SmallVec<[IVec2; MOST_TIES]>,
    distance_squared: i64,
}

/// The sectors in order of their distance from the target, until none can hold a nearer tile.
struct SectorGraph<'a> {
    profile_map: &'a ProfileMap,
    flood: &'a Flood,
    shape: Shape,
    sectors: IRect,
    best: &'a mut Best,
}

impl Among {
    /// The sectors that can hold a candidate.
    fn sectors(self, target: IVec2, profile_map: &ProfileMap) -> IRect {
        let bounds = profile_map.cells.bounds();
        let IRect { min, max } = match self {
            Among::AllFloor | Among::Flooded(_) => bounds,
            Among::Pocket(sector, _) => own_area(sector.first_tile()),
            // A portal's other tile may be in the next sector.
            Among::Component(component, _) => profile_map
                .index
                .components
                .extent(component)
                .filter(|_| profile_map.index.is_current())
                .map_or(bounds, |extent| extent.inflate(1).intersect(bounds)),
        };
        let sectors = IRect { min: Sector::of(min).0, max: Sector::of(max).0 };
        let most =
            (SPARSEST * Sector::slots(&profile_map.cells) as i64).max(i64::from(2 * REACH).pow(2));
        if sectors.size().as_i64vec2().element_product() <= most {
            return sectors;
        }
        let known = match self {
            Among::Component(_, tile) | Among::Flooded(tile) => Some(tile),
            _ => profile_map
                .cells
                .pages()
                .min_by_key(|&page| page.as_i64vec2().distance_squared(target.as_i64vec2())),
        };
        own_area(Sector::of(known.unwrap_or(min)).0).inflate(REACH).intersect(sectors)
    }
}

impl<'a> SectorGraph<'a> {
    fn new(profile_map: &'a ProfileMap, flood: &'a Flood, best: &'a mut Best) -> Self {
        Self {
            profile_map,
            flood,
            shape: profile_map.cells.lattice.shape(),
            sectors: best.sectors,
            best,
        }
    }

    fn node(&self, sector: IVec2) -> Node {
        let offset = sector - self.sectors.min;
        (offset.y * (self.sectors.width() + 1) + offset.x) as Node
    }

    fn sector(&self, node: Node) -> Sector {
        let (node, width) = (node as i32, self.sectors.width() + 1);
        Sector(self.sectors.min + IVec2::new(node % width, node / width))
    }

    fn nearest_sector(&self) -> Sector {
        Sector(Sector::of(self.best.target).0.clamp(self.sectors.min, self.sectors.max))
    }

    fn distance_squared(&self, sectors: IRect) -> i64 {
        let [min, max] = [sectors.min, sectors.max].map(|sector| Sector(sector).first_tile());
        self.shape.distance_squared(self.best.target, IRect { min, max: max + Sector::SIDE - 1 })
    }
}

impl Graph for SectorGraph<'_> {
    const EDGE_WORK: usize = 15;

    fn slots(&self) -> usize {
        self.node(self.sectors.max) as usize + 1
    }

    fn edges(&self, node: Node, mut visit: impl FnMut(Node, f32)) {
        let around = self.shape.edges().iter().map(|&step| self.sector(node).0 + step);
        around
            .filter(|&next| self.sectors.contains(next))
            .for_each(|next| visit(self.node(next), 0.0));
    }

    /// Subtracts the distance that all sectors share, which for a far target would use up `f32` precision.
    fn estimate(&self, node: Node) -> f32 {
        (self.distance_squared(own_area(self.sector(node).0)) - self.distance_squared(self.sectors))
            as f32
    }

    fn is_goal(&mut self, node: Node) -> bool {
        let sector = self.sector(node);
        for tile in sector.tiles(self.best.among.tiles_of(sector, self.profile_map, self.flood)) {
            let best = &mut *self.best;
            let distance_squared = self.shape.distance_squared(best.target, own_area(tile));
            if distance_squared < best.distance_squared {
                best.distance_squared = distance_squared;
                best.tiles.clear();
            }
            if distance_squared == best.distance_squared && best.tiles.len() < MOST_TIES {
                best.tiles.push(tile);
            }
        }
        self.distance_squared(own_area(sector.0)) > self.best.distance_squared
    }
}

/// A search for the nearest tiles, in progress.
#[derive(Debug, Clone, Default)]
pub(super) struct Nearest {
    best: Best,
    search: Search,
    /// Gives reachability where the index can't.
    pub(super) flood: Flood,
}

impl Nearest {
    pub(super) fn begin(
        &mut self,
        target: IVec2,
        among: Among,
        profile_map: &ProfileMap,
        frontier: &mut Frontier,
    ) {
        self.best = Best {
            target,
            among,
            sectors: among.sectors(target, profile_map),
            tiles: SmallVec::new(),
            distance_squared: i64::MAX,
        };
        let graph = SectorGraph::new(profile_map, &self.flood, &mut self.best);
        let start = graph.node(graph.nearest_sector().0);
        self.search = Search::begin(&graph, frontier, Priority::GREEDY, [(start, 0.0)]);
    }

    /// Ready with the tiles that are equally near, or none if there is no candidate.
    pub(super) fn advance(
        &mut self,
        profile_map: &ProfileMap,
        frontier: &mut Frontier,
        budget: &mut Budget,
    ) -> Poll<&[IVec2]> {
        let outcome = self.search.advance(
            &mut SectorGraph::new(profile_map, &self.flood, &mut self.best),
            frontier,
            budget,
        );
        outcome.map(|_| self.best.tiles.as_slice())
    }
}
