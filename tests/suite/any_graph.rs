//! The search on graphs that are not tilemaps.

#[path = "../../examples/any_graph/graphs.rs"]
mod graphs;

use std::task::Poll;

use crate::support::*;
use graphs::*;

const STRATEGIES: [Strategy; 5] = [
    Strategy::GuardedGreedy,
    Strategy::Greedy,
    Strategy::WeightedAStar(2.0),
    Strategy::AStar,
    Strategy::Dijkstra,
];

type Outcome<N> = Result<GraphPath<N>, GraphError<N>>;

fn find<G: SearchGraph>(graph: &G, start: G::Node, strategy: Strategy) -> Outcome<G::Node> {
    GraphSearch::default().find_path(graph, start, strategy)
}

#[track_caller]
fn assert_route(outcome: Outcome<&str>, places: &str, cost: f32) {
    let path = outcome.unwrap();
    assert_eq!((path.nodes().join(" ").as_str(), path.cost()), (places, cost));
}

/// Runs a search one expansion at a time.
fn order_of_expansion<G: SearchGraph>(
    graph: &G,
    start: G::Node,
    strategy: Strategy,
) -> Vec<G::Node> {
    let (mut search, mut order) = (GraphSearch::default(), Vec::new());
    search.begin(graph, start, strategy);
    while search.advance(graph, 1).is_pending() {
        let new = search.expanded_nodes().find(|node| !order.contains(*node));
        order.extend(new.cloned());
    }
    order
}

/// One-way steps between numbered nodes, of which the last is the goal.
struct Arrows {
    steps: Vec<(usize, usize, f32)>,
    estimates: Vec<f32>,
}

impl SearchGraph for Arrows {
    type Node = usize;

    fn successors(&self, &node: &usize, mut visit: impl FnMut(usize, f32)) {
        self.steps.iter().filter(|step| step.0 == node).for_each(|&(_, to, cost)| visit(to, cost));
    }

    fn heuristic(&self, &node: &usize) -> f32 {
        self.estimates[node]
    }

    fn is_goal(&self, &node: &usize) -> bool {
        node + 1 == self.estimates.len()
    }
}

fn arrows(steps: &[(usize, usize, f32)], estimates: &[f32]) -> Arrows {
    Arrows { steps: steps.into(), estimates: estimates.into() }
}

/// Endless tiles with four neighbours, and Manhattan distance times `scale` as the heuristic.
#[derive(Clone, Copy)]
struct Tiles {
    is_wall: fn(IVec2) -> bool,
    goal: IVec2,
    scale: f32,
}

impl SearchGraph for Tiles {
    type Node = IVec2;

    fn successors(&self, &tile: &IVec2, mut visit: impl FnMut(IVec2, f32)) {
        let neighbours = [IVec2::X, IVec2::Y, -IVec2::X, -IVec2::Y].map(|step| tile + step);
        neighbours
            .into_iter()
            .filter(|&next| !(self.is_wall)(next))
            .for_each(|next| visit(next, 1.0));
    }

    fn heuristic(&self, tile: &IVec2) -> f32 {
        self.scale * tile.manhattan_distance(self.goal) as f32
    }

    fn is_goal(&self, &tile: &IVec2) -> bool {
        tile == self.goal
    }

    fn is_consistent(&self) -> bool {
        self.scale <= 1.0
    }
}

/// A wall shaped like a U, open towards the origin, with the goal behind it.
const CUP: Tiles = Tiles {
    is_wall: |IVec2 { x, y }| x == 8 && y.abs() <= 3 || y.abs() == 3 && (4..8).contains(&x),
    goal: ivec2(12, 0),
    scale: 1.0,
};

#[test]
fn across_romania_greedy_goes_by_fagaras_and_a_star_by_pitesti() {
    assert_route(find(&ROMANIA, "Arad", Strategy::Greedy), "Arad Sibiu Fagaras Bucharest", 450.0);
    for strategy in [Strategy::AStar, Strategy::Dijkstra, Strategy::default()] {
        assert_route(
            find(&ROMANIA, "Arad", strategy),
            "Arad Sibiu Rimnicu Pitesti Bucharest",
            418.0,
        );
    }
}

#[test]
fn on_eight_nodes_greedy_pays_25_where_the_best_is_18() {
    let graph = RoadMap {
        roads: &[
            ("B", "A", 6.0),
            ("B", "C", 5.0),
            ("B", "E", 10.0),
            ("A", "D", 6.0),
            ("C", "D", 6.0),
            ("C", "F", 7.0),
            ("E", "F", 6.0),
            ("D", "H", 4.0),
            ("F", "H", 6.0),
            ("H", "G", 3.0),
        ],
        estimates: &[
            ("A", 12.0),
            ("B", 19.0),
            ("C", 13.0),
            ("D", 6.0),
            ("E", 6.0),
            ("F", 4.0),
            ("H", 3.0),
            ("G", 0.0),
        ],
        goal: "G",
    };
    assert_route(find(&graph, "B", Strategy::Greedy), "B E F H G", 25.0);
    assert_route(find(&graph, "B", Strategy::AStar), "B C D H G", 18.0);
    assert_route(find(&graph, "B", Strategy::Dijkstra), "B C D H G", 18.0);
}

#[test]
fn an_exact_heuristic_misleads_greedy_but_not_its_guard() {
    let graph =
        arrows(&[(0, 1, 100.0), (1, 3, 1.0), (0, 2, 1.0), (2, 3, 2.0)], &[3.0, 1.0, 2.0, 0.0]);
    let report = |strategy| {
        let path = find(&graph, 0, strategy).unwrap();
        (path.cost(), path.expanded(), path.guard_took_over())
    };
    assert_eq!(report(Strategy::Greedy), (101.0, 2, false));
    assert_eq!(report(Strategy::AStar), (3.0, 2, false));
    assert_eq!(report(Strategy::default()), (3.0, 3, true));
}

#[test]
fn the_guard_leaves_a_good_greedy_path_alone() {
    let by_greedy = find(&ROMANIA, "Rimnicu", Strategy::Greedy).unwrap();
    assert_eq!(find(&ROMANIA, "Rimnicu", Strategy::default()), Ok(by_greedy));
}

#[test]
fn two_nodes_that_lead_only_to_each_other_give_no_path() {
    for (strategy, cost) in STRATEGIES.into_iter().flat_map(|each| [(each, 1.0), (each, 0.0)]) {
        let graph = arrows(&[(0, 1, cost), (1, 0, cost)], &[1.0, 1.0, 0.0]);
        assert_eq!(find(&graph, 0, strategy), Err(GraphError::NoPath), "{strategy:?}");
    }
}

#[test]
fn scaling_the_heuristic_leaves_the_order_of_greedy_as_it_was() {
    let order = |scale| order_of_expansion(&Tiles { scale, ..CUP }, IVec2::ZERO, Strategy::Greedy);
    let unscaled = order(1.0);
    assert!(unscaled.len() > 30);
    for scale in [0.001, 0.3, 7.0, 1e6] {
        assert_eq!(order(scale), unscaled, "times {scale}");
    }
}

#[test]
fn ties_go_to_a_successor_and_then_to_the_node_met_first() {
    let steps = [(0, 3, 0.0), (0, 1, 0.0), (0, 2, 0.0), (1, 4, 0.0), (2, 5, 1.0)];
    let graph = arrows(&steps, &[1.0, 1.0, 1.0, 1.0, 1.0, 0.0]);
    for strategy in STRATEGIES {
        assert_eq!(order_of_expansion(&graph, 0, strategy), [0, 3, 1, 4, 2], "{strategy:?}");
    }
}

#[test]
fn in_the_open_a_star_expands_only_its_path() {
    let open = Tiles { is_wall: |_| false, goal: ivec2(40, -30), scale: 1.0 };
    assert_eq!(find(&open, IVec2::ZERO, Strategy::AStar).unwrap().expanded(), 70);
}

#[test]
fn greedy_fills_a_cup_and_then_finds_its_way_out() {
    let order = order_of_expansion(&CUP, IVec2::ZERO, Strategy::Greedy);
    let before_leaving: Vec<_> = order.iter().take_while(|tile| tile.y.abs() <= 3).collect();
    for tile in (4..8).flat_map(|x| (-2..=2).map(move |y| ivec2(x, y))) {
        assert!(before_leaving.contains(&&tile), "{tile} was left out");
    }
    let path = find(&CUP, IVec2::ZERO, Strategy::Greedy).unwrap();
    assert_eq!(path.nodes().last(), Some(&CUP.goal));
    for step in path.nodes().windows(2) {
        assert!(step[0].manhattan_distance(step[1]) == 1 && !(CUP.is_wall)(step[1]));
    }
}

#[test]
fn manhattan_distances_solve_the_puzzle_in_fewer_expansions_than_misplaced_tiles() {
    let expanded = |puzzle: Puzzle| {
        let solve = |board| {
            let path = find(&puzzle, board, Strategy::Greedy).unwrap();
            let boards = path.nodes();
            assert_eq!((boards[0], boards[boards.len() - 1]), (board, SOLVED));
            assert!(boards.windows(2).all(|pair| slides(pair[0]).any(|next| next == pair[1])));
            path.expanded()
        };
        (0..20).map(shuffled).map(solve).sum::<u32>()
    };
    assert!(expanded(Puzzle::ManhattanDistances) < expanded(Puzzle::MisplacedTiles));
}

#[test]
fn a_star_is_exact_with_a_heuristic_that_is_admissible_but_inconsistent() {
    let steps = [(0, 1, 1.0), (0, 2, 1.0), (1, 3, 1.0), (2, 3, 2.0), (3, 4, 3.0)];
    let path = find(&arrows(&steps, &[2.0, 4.0, 1.0, 1.0, 0.0]), 0, Strategy::AStar).unwrap();
    assert_eq!((path.nodes(), path.cost()), (&[0, 1, 3, 4][..], 5.0));
}

/// The heuristic is a random share of the true cost, which Bellman-Ford gives.
#[test]
fn every_strategy_keeps_its_bound_on_random_graphs() {
    const NODES: usize = 30;
    let mut search = GraphSearch::default();
    for seed in seeds(1000) {
        let mut rng = Rng::with_seed(seed);
        let step = |_| (rng.usize(..NODES), rng.usize(..NODES), f32::from(rng.u8(..20)));
        let steps: Vec<_> = (0..100).map(step).collect();
        let mut best = [f32::INFINITY; NODES];
        best[NODES - 1] = 0.0;
        for &(from, to, cost) in steps.iter().cycle().take(NODES * steps.len()) {
            best[from] = best[from].min(cost + best[to]);
        }
        let graph = arrows(&steps, &best.map(|cost| cost.min(99.0) * rng.f32()));

        for (strategy, bound) in STRATEGIES.into_iter().zip([1.25, f32::INFINITY, 2.0, 1.0, 1.0]) {
            let outcome = search.find_path(&graph, 0, strategy);
            assert_eq!(outcome, find(&graph, 0, strategy), "seed {seed}: reuse changed it");
            assert_eq!(outcome.is_ok(), best[0].is_finite(), "seed {seed}, {strategy:?}");
            let Ok(path) = outcome else { continue };
            let cost_of = |pair: &[usize]| {
                let between = steps.iter().filter(|step| [step.0, step.1] == pair);
                between.map(|step| step.2).fold(f32::INFINITY, f32::min)
            };
            assert_eq!(
                path.cost(),
                path.nodes().windows(2).map(cost_of).sum::<f32>(),
                "seed {seed}"
            );
            assert!(path.cost() <= bound * best[0].max(0.1), "seed {seed}, {strategy:?}");
        }
    }
}

#[test]
fn a_paused_search_shows_its_expanded_and_open_nodes() {
    let mut search = GraphSearch::default();
    assert_eq!(search.advance(&ROMANIA, 1), Poll::Ready(Err(GraphError::NotBegun)));
    let view = |search: &GraphSearch<&str>| {
        let expanded: Vec<_> = search.expanded_nodes().copied().collect();
        let open: Vec<_> = search.open_nodes().copied().collect();
        format!("{} | {}", expanded.join(" "), open.join(" "))
    };
    search.begin(&ROMANIA, "Arad", Strategy::Greedy);
    assert_eq!(view(&search), " | Arad");
    assert!(search.advance(&ROMANIA, 2).is_pending());
    assert_eq!(view(&search), "Arad Sibiu | Zerind Timisoara Oradea Fagaras Rimnicu");
    assert!(search.advance(&ROMANIA, 2).is_ready());
    assert_eq!(view(&search), "Arad Sibiu Fagaras | Zerind Timisoara Oradea Rimnicu");
}

#[test]
fn pauses_do_not_change_the_result() {
    let (puzzle, board) = (Puzzle::ManhattanDistances, shuffled(3));
    let mut search = GraphSearch::default();
    for strategy in STRATEGIES {
        search.begin(&puzzle, board, strategy);
        let mut pauses = 0;
        while search.advance(&puzzle, 7).is_pending() {
            pauses += 1;
            assert_eq!(search.expanded(), 7 * pauses);
        }
        assert!(pauses > 0);
        assert_eq!(search.advance(&puzzle, 0), Poll::Ready(find(&puzzle, board, strategy)));
    }
}

#[test]
fn a_warmed_up_search_allocates_only_its_path() {
    let mut search = GraphSearch::default();
    let mut solve = || {
        assert!(search.find_path(&CUP, IVec2::ZERO, default()).unwrap().guard_took_over());
    };
    solve();
    assert_eq!(allocation_counter::measure(solve).count_total, 1);
}

#[test]
fn an_endless_search_ends_at_the_cap() {
    let walled_off = Tiles { is_wall: |tile| tile.x == 5, ..CUP };
    assert_eq!(
        find(&walled_off, IVec2::ZERO, default()),
        Err(GraphError::OutOfExpansions(500_000))
    );
    for strategy in STRATEGIES {
        let mut search = GraphSearch::default().with_max_expansions(100);
        let outcome = search.find_path(&walled_off, IVec2::ZERO, strategy);
        assert_eq!((outcome, search.expanded()), (Err(GraphError::OutOfExpansions(100)), 100));
    }
}

#[test]
fn a_cap_that_is_just_enough_finds_the_path() {
    let within = |cap, start| {
        GraphSearch::default().with_max_expansions(cap).find_path(&ROMANIA, start, Strategy::Greedy)
    };
    assert_eq!(within(2, "Arad"), Err(GraphError::OutOfExpansions(2)));
    assert_route(within(3, "Arad"), "Arad Sibiu Fagaras Bucharest", 450.0);
    assert_route(within(0, "Bucharest"), "Bucharest", 0.0);
}

#[test]
fn bad_numbers_give_errors_that_name_them() {
    let error = |cost, estimates: [f32; 3], strategy| {
        let graph = arrows(&[(0, 1, cost), (1, 2, 1.0)], &estimates);
        find(&graph, 0, strategy).unwrap_err().to_string()
    };
    for bad in [f32::NAN, -1.0, f32::NEG_INFINITY] {
        let cost = format!("a cost must not be negative or NaN, but from 0 to 1 it is {bad}");
        assert_eq!(error(bad, [0.0; 3], default()), cost);
        let at =
            |node| format!("a heuristic must not be negative or NaN, but at {node} it is {bad}");
        assert_eq!(error(1.0, [bad, 0.0, 0.0], default()), at(0));
        assert_eq!(error(1.0, [0.0, bad, 0.0], default()), at(1));
    }
    for bad in [f32::NAN, -1.0, f32::INFINITY] {
        let weight = format!("a weight must be finite and not negative, but is {bad}");
        assert_eq!(error(1.0, [0.0; 3], Strategy::WeightedAStar(bad)), weight);
    }
}

#[test]
fn an_infinite_cost_is_no_step_and_an_infinite_estimate_a_dead_end() {
    let line = |cost, estimates: [f32; 3]| arrows(&[(0, 1, cost), (1, 2, 1.0)], &estimates);
    let endless = f32::INFINITY;
    for graph in [line(endless, [0.0; 3]), line(1.0, [0.0, endless, 0.0]), line(1.0, [endless; 3])]
    {
        assert_eq!(find(&graph, 0, default()), Err(GraphError::NoPath));
    }
    assert!(find(&line(1.0, [endless; 3]), 0, Strategy::Dijkstra).is_ok());
}
