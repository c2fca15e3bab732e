//! The search on graphs that are not tilemaps: a road map and a sliding puzzle. It has no window.

mod graphs;

use std::error::Error;

use bevy_gbfs_pathing::prelude::*;

use graphs::{Puzzle, ROMANIA, gap, shuffled};

const STRATEGIES: [(&str, Strategy); 3] = [
    ("greedy", Strategy::Greedy),
    ("guarded greedy", Strategy::GuardedGreedy),
    ("A*", Strategy::AStar),
];

fn main() -> Result<(), Box<dyn Error>> {
    cross_romania()?;
    solve_a_puzzle()
}

fn cross_romania() -> Result<(), Box<dyn Error>> {
    println!("From Arad to Bucharest");
    let mut search = GraphSearch::default();
    for (name, strategy) in STRATEGIES {
        let path = search.find_path(&ROMANIA, "Arad", strategy)?;
        println!(
            "  {name:14} {} km by {}; {}",
            path.cost(),
            path.nodes().join(", "),
            effort(&path)
        );
    }
    Ok(())
}

fn solve_a_puzzle() -> Result<(), Box<dyn Error>> {
    let board = shuffled(1);
    println!("\nAn 8-puzzle");
    for row in board.chunks(3) {
        println!("  {} {} {}", row[0], row[1], row[2]);
    }

    let mut search = GraphSearch::default();
    for puzzle in [Puzzle::MisplacedTiles, Puzzle::ManhattanDistances] {
        println!("\nWith the heuristic {puzzle:?}");
        for (name, strategy) in STRATEGIES {
            let path = search.find_path(&puzzle, board, strategy)?;
            println!("  {name:14} {:3} moves; {}", path.cost(), effort(&path));
        }
    }

    let best = search.find_path(&Puzzle::ManhattanDistances, board, Strategy::AStar)?;
    let slid = best.nodes().windows(2).map(|boards| boards[1][gap(boards[0])].to_string());
    println!("\nSlide these tiles into the gap, 0: {}", slid.collect::<Vec<_>>().join(" "));
    Ok(())
}

fn effort<N>(path: &GraphPath<N>) -> String {
    let guard = if path.guard_took_over() { ", and the guard took over" } else { "" };
    format!("{} expanded{guard}", path.expanded())
}
