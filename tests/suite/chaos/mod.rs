//! A seeded game that does everything to every kind of agent and order, on two floors with links.
//!
//! `SEED=n` with `--nocapture` plays one seed, and prints each agent in each frame.

mod actor;
mod arrival;
mod blocked;
mod body;
mod calm;
mod cells;
mod house;
mod known_answers;
mod oracle;
mod orders;
mod report;
mod solver;
mod storm;

use crate::support::*;
pub use storm::{Cast, Chaos};

const MIXED: f32 = 0.33;

fn play(seeds: impl Iterator<Item = u64>, cast: Cast) {
    sweep("seed", seeds, |&seed| {
        let mut chaos =
            Chaos::new(Game::without_map(GbfsPathingPlugin), Rng::with_seed(seed).fork(), cast);
        chaos.rage(400)?;
        chaos.calm_down()
    });
}

#[test]
fn one_agent_does_as_it_is_told() {
    play(seeds(150), Cast { leads: 1, horde: 0, locked: MIXED });
}

#[test]
fn so_do_eight_free_agents() {
    play(seeds(30), Cast { leads: 8, horde: 0, locked: 0.0 });
}

#[test]
fn so_do_eight_tile_locked_agents() {
    play(seeds_without(&[6, 9], 30), Cast { leads: 8, horde: 0, locked: 1.0 });
}

#[test]
fn so_do_eight_of_both_kinds() {
    play(seeds(30), Cast { leads: 8, horde: 0, locked: MIXED });
}

#[test]
fn so_do_eight_and_a_horde() {
    play(seeds_without(&[0, 3, 6], 10), Cast { leads: 8, horde: 60, locked: MIXED });
}

#[test]
fn so_do_they_in_a_worn_house() {
    sweep("seed", seeds_without(&[1, 3, 7], 10), |&seed| {
        let mut rng = Rng::with_seed(seed);
        let cast = Cast { leads: 8, horde: 30, locked: MIXED };
        let mut chaos = Chaos::new(Game::without_map(GbfsPathingPlugin), rng.fork(), cast);
        chaos.age();
        (0..3).try_for_each(|_| chaos.rage(400).and_then(|()| chaos.calm_down()))
    });
}

/// Storms and calms take turns in one `App`. Prints the heap's mean size in each tenth, since a single
/// reading varies by half a megabyte with the kinds of agent that happen to be about.
#[test]
#[ignore = "takes minutes"]
fn memory_stays_flat_for_a_million_frames() {
    hunt(1, |rng| {
        let cast = Cast { leads: 8, horde: 30, locked: MIXED };
        let mut chaos = Chaos::new(Game::without_map(GbfsPathingPlugin), rng.fork(), cast);
        let (mut heap, mut faults) = (0, Vec::new());
        let means = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10].map(|tenth| {
            let (mut sum, mut readings) = (0, 0);
            while chaos.frames < tenth * 100_000 {
                let counted = allocation_counter::measure(|| {
                    faults.extend(chaos.rage(5000).and_then(|()| chaos.calm_down()).err());
                });
                heap += counted.bytes_current;
                (sum, readings) = (sum + heap, readings + 1);
            }
            println!(
                "{} frames: {} kB more than at the start",
                chaos.frames,
                sum / readings / 1000
            );
            sum / readings
        });
        faults.extend((means[9] - means[4] > 250_000).then(|| "memory grows".into()));
        if faults.is_empty() { Ok(()) } else { Err(faults.join("\n")) }
    });
}
