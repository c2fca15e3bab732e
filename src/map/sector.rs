//! Sectors, the 8×8 squares that the index is cut into, and the paths across them.

use bevy::math::IVec2;

use super::{
    Cells, Neighbours, STEPS,
    pages::{PAGE_SIDE, PAGE_TILES},
};
use crate::search::{Budget, Frontier, Graph, Node, Priority, Search};

pub(super) const FIRST_COLUMN: u64 = u64::from_le_bytes([1; 8]);
pub(super) const LAST_COLUMN: u64 = FIRST_COLUMN << 7;
/// The middle of three by three sectors.
pub(super) const OWN: usize = 4;
/// What each of the [`STEPS`] adds to the number of a tile's bit, a byte each.
const STEP_BITS: u64 = u64::from_le_bytes([1, 8, 63, 56, 9, 7, 55, 57]);
const WAVE_WORK: usize = 6;

/// For each pair of columns, or of rows: the tiles between the two, inclusive.
static COLUMNS: [u64; 64] = spans(FIRST_COLUMN, 1);
static ROWS: [u64; 64] = spans(0xff, 8);

const fn spans(first_line: u64, shift: usize) -> [u64; 64] {
    let (mut spans, mut index) = ([0; 64], 0);
    while index < 64 * 8 {
        let (a, b, line) = (index / 64, index / 8 % 8, index % 8);
        if a <= line && line <= b || b <= line && line <= a {
            spans[index / 8] |= first_line << (line * shift);
        }
        index += 1;
    }
    spans
}

/// An 8×8 square of tiles. A set of its tiles is a `u64`, row by row.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Sector(pub(crate) IVec2);

impl Sector {
    pub(crate) const SIDE: i32 = 8;
    const PER_PAGE: usize = PAGE_TILES / 64;

    #[inline]
    pub(crate) fn of(tile: IVec2) -> Self {
        Self(tile >> 3)
    }

    #[inline]
    pub(crate) fn first_tile(self) -> IVec2 {
        self.0 << 3
    }

    /// Whether `set` holds `tile`, a tile of the set's sector.
    #[inline]
    pub(crate) fn has(set: u64, tile: IVec2) -> bool {
        set >> bit_of(tile) & 1 != 0
    }

    /// The tiles in `set`.
    pub(crate) fn tiles(self, set: u64) -> impl Iterator<Item = IVec2> {
        std::iter::successors(Some(set), |rest| Some(rest & rest.wrapping_sub(1)))
            .take_while(|&rest| rest != 0)
            .map(move |rest| self.first_tile() + offset_of(rest.trailing_zeros()))
    }

    #[inline]
    pub(crate) fn floor(self, cells: &Cells) -> u64 {
        cells.floor_of(self)
    }

    /// The lowest and the highest cost of the sector's floor.
    pub(crate) fn cost_range(self, cells: &Cells) -> (f32, f32) {
        if cells.costed_of(self) == 0 {
            return (1.0, 1.0);
        }
        let costs = self.tiles(self.floor(cells)).map(cells.cost_reader());
        costs.fold((f32::INFINITY, 0.0), |(least, most), cost| (least.min(cost), most.max(cost)))
    }

    /// Whether the box that two tiles of one sector span is all floor of cost 1, with no road beside it
    /// that could be cheaper.
    #[inline]
    pub(crate) fn is_open_between(a: IVec2, b: IVec2, cells: &Cells) -> bool {
        let costed = cells.costed_of(Self::of(a));
        let may_have_road = costed != 0 && cells.lowest_cost() < 1.0;
        let closed = if may_have_road { !0 } else { !Self::of(a).floor(cells) | costed };
        let span = |a: i32, b: i32| (a & 7) as usize * 8 + (b & 7) as usize;
        closed & COLUMNS[span(a.x, b.x)] & ROWS[span(a.y, b.y)] == 0
    }

    /// The sector's index in a table of [`slots`](Self::slots) entries. Empty pages share their slots.
    #[inline]
    pub(super) fn slot(self, cells: &Cells) -> usize {
        self.slot_in(cells.page_of(self.first_tile()))
    }

    #[inline]
    pub(super) fn slot_in(self, page: usize) -> usize {
        let across = PAGE_SIDE / Self::SIDE;
        let in_page = self.0 & (across - 1);
        page * Self::PER_PAGE + (in_page.y * across + in_page.x) as usize
    }

    /// The sector in `slot`, unless the slot is shared or unused.
    pub(crate) fn in_slot(slot: usize, cells: &Cells) -> Option<Self> {
        let (across, in_page) = (PAGE_SIDE / Self::SIDE, (slot % Self::PER_PAGE) as i32);
        let first = Self::of(cells.first_tile_of_page(slot / Self::PER_PAGE)?);
        Some(Self(first.0 + IVec2::new(in_page % across, in_page / across)))
    }

    pub(crate) fn slots(cells: &Cells) -> usize {
        cells.page_count() * Self::PER_PAGE
    }
}

/// Where the tile of a bit lies in its sector. Only the lowest six bits of `bit` count.
#[inline(always)]
pub(super) fn offset_of(bit: u32) -> IVec2 {
    IVec2::new(bit as i32 & 7, bit as i32 >> 3 & 7)
}

#[inline]
pub(super) fn bit_of(tile: IVec2) -> u32 {
    ((tile.y & 7) * 8 + (tile.x & 7)) as u32
}

/// For each of the [`STEPS`]: the tiles it can be taken from, in the middle of the 3×3 sectors `floors`.
#[inline(always)]
pub(super) fn can_step(floors: [u64; 9], neighbours: Neighbours) -> [u64; 8] {
    let ahead = one_step_from(floors);
    std::array::from_fn(|index| match index.checked_sub(4) {
        None => ahead[index],
        Some(side) => {
            ahead[index]
                & neighbours.allows_diagonal(STEPS[index], [ahead[side], ahead[(side + 1) % 4]])
        }
    })
}

/// For each of the [`STEPS`], the tiles of the middle sector from which it ends in one of `sets`.
#[inline(always)]
pub(super) fn one_step_from(sets: [u64; 9]) -> [u64; 8] {
    let east = |at: usize| sets[at] >> 1 & !LAST_COLUMN | sets[at + 1] << 7 & LAST_COLUMN;
    let west = |at: usize| sets[at] << 1 & !FIRST_COLUMN | sets[at - 1] >> 7 & FIRST_COLUMN;
    let north = |own: u64, above: u64| own >> 8 | above << 56;
    let south = |own: u64, below: u64| own << 8 | below >> 56;
    [
        east(OWN),
        north(sets[OWN], sets[OWN + 3]),
        west(OWN),
        south(sets[OWN], sets[OWN - 3]),
        north(east(OWN), east(OWN + 3)),
        north(west(OWN), west(OWN + 3)),
        south(west(OWN), west(OWN - 3)),
        south(east(OWN), east(OWN - 3)),
    ]
}

/// Moves every tile of `set` by a step. No tile may leave the sector.
#[inline]
fn shifted(set: u64, step: IVec2) -> u64 {
    set.rotate_left((step.y * 8 + step.x) as u32)
}

/// A shortest-path tree: the cheapest path to one tile, the root, from every tile that can reach
/// the root without leaving their sector.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Tree {
    /// The tiles that can reach the root: its region.
    region: u64,
    /// The three bits of each tile's next step.
    steps: [u64; 3],
    root: u32,
}

impl Tree {
    pub(crate) fn region(&self) -> u64 {
        self.region
    }

    /// Whether the tree includes `tile`, a tile of its sector.
    #[inline]
    pub(crate) fn covers(&self, tile: IVec2) -> bool {
        Sector::has(self.region, tile)
    }

    /// Each step from `tile` to the root, and the tile that the step leads to. The tree must cover `tile`.
    #[inline]
    pub(crate) fn walk(&self, tile: IVec2) -> impl Iterator<Item = (usize, IVec2)> {
        let (first, mut bit) = (Sector::of(tile).first_tile(), bit_of(tile));
        std::iter::from_fn(move || {
            (bit != self.root).then(|| {
                let [low, middle, high] = &self.steps;
                let step =
                    (low >> bit & 1 | (middle >> bit & 1) << 1 | (high >> bit & 1) << 2) as usize;
                bit = (bit + (STEP_BITS >> (8 * step)) as u32 % 64) % 64;
                (step, first + offset_of(bit))
            })
        })
    }

    /// The cost of the walk from `tile` to the root. The tree must cover `tile`.
    #[inline]
    pub(crate) fn cost_from(&self, tile: IVec2, cells: &Cells) -> f32 {
        let diagonal = cells.lattice.neighbours.longest_step();
        let length = |step: usize| if step < 4 { 1.0 } else { diagonal };
        if !cells.has_costs() {
            return self.walk(tile).map(|(step, _)| length(step)).sum();
        }
        let mut cost = cells.cost_reader();
        let mut behind = cost(tile);
        let next_cost = |(step, tile)| {
            let ahead = cost(tile);
            length(step) * 0.5 * (std::mem::replace(&mut behind, ahead) + ahead)
        };
        self.walk(tile).map(next_cost).sum()
    }

    #[inline]
    fn add(&mut self, tiles: u64, step: usize) {
        self.region |= tiles;
        for (bit, plane) in self.steps.iter_mut().enumerate() {
            if step >> bit & 1 != 0 {
                *plane |= tiles;
            }
        }
    }
}

/// A sector's floor, read once for growing any number of [`Tree`]s.
pub(crate) struct Ground {
    floor: u64,
    neighbours: Neighbours,
    /// For each step, the tiles that it can be taken from.
    can_step: [u64; 8],
    /// `None` if all the floor costs the same.
    costs: Option<[f32; 64]>,
}

impl Ground {
    pub(crate) fn read(sector: Sector, cells: &Cells) -> Self {
        let (floor, neighbours) = (sector.floor(cells), cells.lattice.neighbours);
        let can_step =
            can_step([0, 0, 0, 0, floor, 0, 0, 0, 0], neighbours).map(|from| from & floor);
        let (least, most) = sector.cost_range(cells);
        let cost = |bit| cells.cost(sector.first_tile() + offset_of(bit as u32));
        Self {
            floor,
            neighbours,
            can_step,
            costs: (least < most).then(|| std::array::from_fn(cost)),
        }
    }

    pub(crate) fn grow(&self, root: IVec2, frontier: &mut Frontier, budget: &mut Budget) -> Tree {
        let root = bit_of(root);
        let mut tree = Tree { region: self.floor & 1 << root, steps: [0; 3], root };
        match &self.costs {
            None => self.spread_waves(&mut tree, budget),
            Some(costs) if tree.region != 0 => {
                Uneven { ground: self, costs }.search(&mut tree, frontier, budget)
            }
            Some(_) => {}
        }
        tree
    }

    /// Where all tiles cost the same, a whole wave of them advances in a few word operations. A
    /// step over an edge takes two ticks, and one over a corner three.
    fn spread_waves(&self, tree: &mut Tree, budget: &mut Budget) {
        let mut waves = [tree.region, 0, 0];
        let is_longer = self.neighbours.longest_step() > 1.0;
        while waves != [0; 3] && tree.region != self.floor {
            let before = tree.region;
            for (index, step) in STEPS.into_iter().enumerate() {
                let wave = if index >= 4 && is_longer { waves[2] } else { waves[1] }
                    & self.can_step[index];
                tree.add(shifted(wave, step) & !tree.region, index ^ 2);
            }
            waves = [tree.region & !before, waves[0], waves[1]];
            budget.spend(WAVE_WORK);
        }
    }
}

/// A sector of several costs, as a graph.
struct Uneven<'a> {
    ground: &'a Ground,
    costs: &'a [f32; 64],
}

impl Uneven<'_> {
    fn search(mut self, tree: &mut Tree, frontier: &mut Frontier, budget: &mut Budget) {
        let mut search = Search::begin(&self, frontier, Priority::DIJKSTRA, [(tree.root, 0.0)]);
        budget.without_pause(|budget| search.advance(&mut self, frontier, budget));
        for reached in (0..64).filter_map(|slot| frontier.reached(slot)) {
            let leads_back =
                |&step: &IVec2| Some(neighbour(reached.node, step) as usize) == reached.parent;
            if let Some(step) = STEPS.iter().position(leads_back) {
                tree.add(1 << reached.node, step);
            }
        }
    }
}

impl Graph for Uneven<'_> {
    const EDGE_WORK: usize = 3;

    fn slots(&self) -> usize {
        64
    }

    #[inline]
    fn edges(&self, node: Node, mut visit: impl FnMut(Node, f32)) {
        for (index, step) in STEPS.into_iter().enumerate() {
            if self.ground.can_step[index] >> node & 1 != 0 {
                let next = neighbour(node, step);
                let costs = self.costs[node as usize] + self.costs[next as usize];
                visit(next, self.ground.neighbours.length(step) * 0.5 * costs);
            }
        }
    }

    fn estimate(&self, _: Node) -> f32 {
        0.0
    }

    fn is_goal(&mut self, _: Node) -> bool {
        false
    }
}

#[inline]
fn neighbour(bit: u32, step: IVec2) -> u32 {
    bit.wrapping_add_signed(step.y * 8 + step.x) % 64
}
