//! Times `bevy_gbfs_pathing` beside its peers, and checks every path that it times.

mod check;
mod generate;
mod moving_ai;
mod paths;
mod peers;
mod scenario;

use std::path::PathBuf;

use clap::Parser;

/// Times bevy_gbfs_pathing beside its peers, and checks every path that it times.
#[derive(Parser)]
struct Args {
    /// A folder of Moving AI `.map` files, each with its `.map.scen`. Without it, maps are generated.
    maps: Option<PathBuf>,
    /// Only maps whose name contains this.
    #[arg(long, default_value = "")]
    only: String,
    /// Leave the peers out, for profiling.
    #[arg(long)]
    alone: bool,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let mut scenarios = match &args.maps {
        Some(folder) => moving_ai::read_folder(folder)?,
        None => generate::scenarios(),
    };
    scenarios.retain(|scenario| scenario.name.contains(&args.only));
    anyhow::ensure!(!scenarios.is_empty(), "there is no map to run");
    paths::run(&scenarios, args.alone)
}
