//! Times `bevy_gbfs_pathing` beside its peers, and checks every path that it times.

mod check;
mod game;
mod generate;
mod measure;
mod moving_ai;
mod parts;
mod peers;
mod scenario;
#[path = "../../examples/crowd/scenes.rs"]
mod scenes;
#[path = "../../tests/suite/support/tally.rs"]
mod tally;

use std::path::PathBuf;

use bevy::tasks::{ComputeTaskPool, TaskPoolBuilder};
use clap::{Parser, ValueEnum};

#[derive(Parser)]
#[command(about)]
struct Args {
    /// A folder of Moving AI `.map` files, each with its `.map.scen`. Without it, maps are generated.
    maps: Option<PathBuf>,
    /// Only the maps whose name contains this.
    #[arg(long, default_value = "", hide_default_value = true)]
    map: String,
    /// Only these parts.
    #[arg(long, value_delimiter = ',')]
    part: Vec<Part>,
    /// A folder to draw each crowd scene's trails into.
    #[arg(long)]
    trails: Option<PathBuf>,
    /// The side of the largest map of the part `scale`.
    #[arg(long, default_value_t = 4096)]
    largest: u32,
    /// The size of Bevy's compute pool, in a build with `--features threads`.
    #[arg(long, default_value_t = 2)]
    threads: usize,
    /// One run of those that compare numbers of threads.
    #[arg(long, hide = true)]
    probe: Option<parts::threads::Probe>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    Paths,
    Variants,
    Strategies,
    AStar,
    Exact,
    Edits,
    Burst,
    Horde,
    #[cfg(feature = "memory")]
    Memory,
    Budget,
    Crowd,
    Interfaces,
    Scale,
    Scenes,
    TileLocked,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(args.threads).build());
    if let Some(probe) = args.probe {
        parts::threads::probe(probe);
        return Ok(());
    }
    let mut scenarios = match &args.maps {
        Some(folder) => moving_ai::read_folder(folder)?,
        None => generate::scenarios(),
    };
    scenarios.retain(|scenario| scenario.name.contains(&args.map));
    anyhow::ensure!(!scenarios.is_empty(), "there is no `.map` file to run");
    for part in if args.part.is_empty() { Part::value_variants() } else { &args.part } {
        match part {
            Part::Paths => parts::paths::run(&scenarios)?,
            Part::Variants => parts::variants::run(&scenarios)?,
            Part::Strategies => parts::strategies::run(&scenarios)?,
            Part::AStar => parts::strategies::race_all(&scenarios)?,
            Part::Exact => parts::strategies::check_all(&scenarios)?,
            Part::Edits => parts::edits::run(&scenarios)?,
            Part::Burst => parts::burst::run(&scenarios),
            Part::Horde => parts::horde::run(&scenarios),
            #[cfg(feature = "memory")]
            Part::Memory => parts::memory::run(&scenarios),
            Part::Budget => parts::budget::run(&scenarios),
            Part::Interfaces => parts::interfaces::run()?,
            Part::Scale => parts::scale::run(args.largest),
            Part::Crowd => {
                parts::crowd::run();
                if cfg!(feature = "threads") {
                    parts::threads::run()?;
                }
            }
            Part::Scenes => parts::scenes::run(args.trails.as_deref())?,
            Part::TileLocked => parts::tile_locked::run(&scenarios)?,
        }
    }
    Ok(())
}
