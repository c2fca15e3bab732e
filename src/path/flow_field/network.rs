//! The portals of several maps, and the links between them, as one graph that is searched backwards.
//!
//! Links are in no index, so they cost nothing on a map without links, and can change at once. Each
//! goal and each link's entry is a node of its own, a terminal, which is connected to the portals
//! of its region when the search reaches it.

use bevy::math::IVec2;

use super::Lead;
use crate::{
    map::{Ground, Link, PortalSide, ProfileMap, Sector, Tree},
    path::MapCell,
    search::{Budget, Frontier, Graph, Node},
};

#[derive(Debug, Clone, Copy)]
enum TerminalKind {
    Goal(usize),
    /// A link's entry, with the cell of its exit.
    Link(Link, MapCell),
}

#[derive(Debug, Clone, Copy)]
struct Terminal {
    at: MapCell,
    kind: TerminalKind,
    /// The shortest paths to the terminal within its sector. Empty until the search reaches the terminal.
    tree: Tree,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Network {
    /// The first slot of each map's portals, followed by the first slot of the terminals.
    first_slots: Vec<usize>,
    /// Sorted by map and sector.
    terminals: Vec<Terminal>,
    /// Each link's exit cell, cost and terminal, sorted by map and sector.
    exits: Vec<(MapCell, f32, usize)>,
    /// Scratch memory for growing the terminals' trees.
    frontier: Frontier,
}

impl Network {
    /// Leaves out the goals and links on which the body can't stand.
    pub(super) fn lay_out(
        &mut self,
        profile_maps: &[&ProfileMap],
        goals: impl Iterator<Item = (usize, MapCell)>,
        links: impl Iterator<Item = (Link, [usize; 2])>,
    ) {
        self.first_slots.clear();
        self.first_slots.push(0);
        for profile_map in profile_maps {
            self.first_slots.push(self.first_terminal() + profile_map.index.portals.len());
        }
        let goals = goals
            .filter(|(_, at)| at.is_floor(profile_maps))
            .map(|(number, at)| (at, TerminalKind::Goal(number)));
        let links = MapCell::of_links(links, profile_maps)
            .map(|(link, [entry, exit])| (entry, TerminalKind::Link(link, exit)));
        self.terminals.clear();
        self.terminals.extend(goals.chain(links).map(|(at, kind)| Terminal {
            at,
            kind,
            tree: Tree::default(),
        }));
        self.terminals.sort_unstable_by_key(|terminal| terminal.at.key());
        self.exits.clear();
        for (number, terminal) in self.terminals.iter().enumerate() {
            if let TerminalKind::Link(link, exit) = terminal.kind {
                self.exits.push((exit, link.cost, number));
            }
        }
        self.exits.sort_unstable_by_key(|&(exit, _, number)| (exit.key(), number));
    }

    /// Whether each map still has at least as many portals as when the network was laid out.
    pub(super) fn fits(&self, profile_maps: &[&ProfileMap]) -> bool {
        let portals = self.first_slots.windows(2).map(|slots| slots[1] - slots[0]);
        portals
            .zip(profile_maps)
            .all(|(portals, profile_map)| portals <= profile_map.index.portals.len())
    }

    pub(super) fn terminals(&self) -> usize {
        self.terminals.len()
    }

    pub(super) fn goal_nodes(&self) -> impl Iterator<Item = Node> {
        let terminals = self.terminals.iter().enumerate();
        terminals
            .filter(|(_, terminal)| matches!(terminal.kind, TerminalKind::Goal(_)))
            .map(|(number, _)| self.terminal_node(number))
    }

    /// The slot of `side`'s portal, unless that portal is newer than the search.
    #[inline]
    pub(super) fn slot_of(&self, side: PortalSide, floor: usize) -> Option<usize> {
        Some(self.first_slots[floor] + side.portal() as usize)
            .filter(|&slot| slot < self.first_slots[floor + 1])
    }

    /// The portal side that `node` stands for, if the side is on the map numbered `floor`.
    #[inline]
    pub(super) fn side(&self, node: Node, floor: usize) -> Option<PortalSide> {
        let slots = self.first_slots[floor]..self.first_slots[floor + 1];
        slots.contains(&(node as usize / 2)).then(|| PortalSide(node - 2 * slots.start as Node))
    }

    /// The slot and tree of each terminal that the search has reached in the region of `at`.
    #[inline]
    pub(super) fn terminals_around(&self, at: MapCell) -> impl Iterator<Item = (usize, &Tree)> {
        let first = self.terminals.partition_point(|terminal| terminal.at.key() < at.key());
        let near = self.terminals[first..]
            .iter()
            .take_while(move |terminal| terminal.at.key() == at.key());
        let slots = self.first_terminal() + first..;
        slots.zip(near.map(|terminal| &terminal.tree)).filter(move |(_, tree)| tree.covers(at.cell))
    }

    /// The lead at `slot`, if that is a terminal. `cost` is the cost from there to the goal.
    #[inline]
    pub(super) fn lead_at(&self, slot: usize, cost: f32) -> Option<Lead> {
        let terminal = self.terminals.get(slot.checked_sub(self.first_terminal())?)?;
        Some(match terminal.kind {
            TerminalKind::Goal(number) => Lead::Goal(number),
            TerminalKind::Link(link, _) => Lead::Link(terminal.at.cell, link, cost),
        })
    }

    #[inline]
    fn first_terminal(&self) -> usize {
        self.first_slots[self.first_slots.len() - 1]
    }

    fn terminal_node(&self, number: usize) -> Node {
        2 * (self.first_terminal() + number) as Node
    }

    /// The links that lead into the region that `tree` covers around `at`.
    #[inline]
    fn exits_around(&self, at: MapCell, tree: &Tree) -> impl Iterator<Item = (IVec2, f32, Node)> {
        let first = self.exits.partition_point(|(exit, ..)| exit.key() < at.key());
        let near = self.exits[first..].iter().take_while(move |(exit, ..)| exit.key() == at.key());
        near.filter(|(exit, ..)| tree.covers(exit.cell))
            .map(|&(exit, cost, number)| (exit.cell, cost, self.terminal_node(number)))
    }
}

pub(super) struct NetworkGraph<'a> {
    network: &'a mut Network,
    profile_maps: &'a [&'a ProfileMap],
    latest: Option<usize>,
    /// The work spent on growing trees.
    work: Budget,
}

impl<'a> NetworkGraph<'a> {
    pub(super) fn new(network: &'a mut Network, profile_maps: &'a [&'a ProfileMap]) -> Self {
        Self { network, profile_maps, latest: None, work: Budget::new(0) }
    }

    /// Charges `budget` for the trees, and returns the slot that was expanded last.
    pub(super) fn finish(self, budget: &mut Budget) -> Option<usize> {
        budget.spend(self.work.debt());
        self.latest
    }
}

impl Graph for NetworkGraph<'_> {
    const EDGE_WORK: usize = 10;

    fn slots(&self) -> usize {
        self.network.first_terminal() + self.network.terminals.len()
    }

    #[inline]
    fn slot(node: Node) -> usize {
        node as usize / 2
    }

    #[inline]
    fn edges(&self, node: Node, mut visit: impl FnMut(Node, f32)) {
        let network = &*self.network;
        let floor = network.first_slots.partition_point(|&first| first <= Self::slot(node)) - 1;
        let node_of = |side: PortalSide, floor| {
            Some(2 * network.slot_of(side, floor)? as Node + (side.0 & 1))
        };
        let Some(ProfileMap { cells, index }) = self.profile_maps.get(floor) else {
            let Terminal { at, tree, .. } =
                &network.terminals[Self::slot(node) - network.first_terminal()];
            let ProfileMap { cells, index } = self.profile_maps[at.floor];
            for side in index.portals.sides_around(at.cell, cells) {
                if let Some(next) = node_of(side.twin(), at.floor) {
                    visit(next, index.portals.cost_to_portal(at.cell, side, cells));
                }
            }
            let exits = network.exits_around(*at, tree);
            return exits
                .for_each(|(exit, cost, link)| visit(link, cost + tree.cost_from(exit, cells)));
        };
        let Some(side) = network.side(node, floor) else { return };
        for edge in index.portals.edges(side) {
            if let Some(next) = node_of(edge.to, floor) {
                visit(next, edge.cost);
            }
        }
        if !network.exits.is_empty() {
            let exits = network.exits_around(
                MapCell { floor, cell: index.portals.tile(side) },
                index.portals.tree(side),
            );
            exits.for_each(|(exit, cost, link)| {
                visit(link, cost + index.portals.cost_to_portal(exit, side, cells))
            });
        }
    }

    fn estimate(&self, _: Node) -> f32 {
        0.0
    }

    #[inline]
    fn is_goal(&mut self, node: Node) -> bool {
        self.latest = Some(Self::slot(node));
        let number = Self::slot(node).checked_sub(self.network.first_terminal());
        if let Some(Terminal { at, tree, .. }) =
            number.map(|number| &mut self.network.terminals[number])
        {
            let ground = Ground::read(Sector::of(at.cell), &self.profile_maps[at.floor].cells);
            *tree = ground.grow(at.cell, &mut self.network.frontier, &mut self.work);
        }
        false
    }
}
