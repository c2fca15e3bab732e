//! The same inputs give the same motion, routes, statuses and events, bit for bit.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    process::Command,
};

use crate::{
    chaos::{Cast, Chaos},
    support::*,
};

fn note_frame(hash: &mut DefaultHasher, game: &Game, agents: &[Entity]) {
    for &agent in agents {
        let (at, velocity) = (game.position(agent), game.get::<AgentVelocity>(agent));
        let route = game.get::<AgentRoute>(agent);
        let points = [at, velocity.0].into_iter().chain(route.goal());
        let numbers = points.chain(route.corners().iter().copied()).flat_map(<[f32; 2]>::from);
        numbers.chain([route.length_left()]).for_each(|number| hash.write_u32(number.to_bits()));
        (route.corners().len(), route.is_partial(), route.chosen()).hash(hash);
        hash.write(format!("{:?}", game.status(agent)).as_bytes());
    }
    for (agent, heard) in game.all_heard() {
        hash.write(format!("{:?} {heard:?}", agents.iter().position(|it| it == agent)).as_bytes());
    }
}

/// Hashes every frame of some hostile games, and of a crowd that is large enough to be split among
/// threads. Each game begins with `strangers` entities that have nothing to do with it.
pub fn fingerprint(strangers: usize) -> u64 {
    let mut hash = DefaultHasher::new();
    let new_game = || {
        let mut game = Game::without_map(GbfsPathingPlugin);
        (0..strangers).for_each(|_| _ = game.app.world_mut().spawn_empty());
        game
    };
    for seed in 0..4 {
        let cast = Cast { leads: 8, horde: 40, locked: 0.33 };
        let mut chaos = Chaos::new(new_game(), Rng::with_seed(seed), cast);
        for _ in 0..400 {
            chaos.rage(1).unwrap();
            let agents: Vec<_> = chaos.actors.iter().map(|actor| actor.entity).collect();
            note_frame(&mut hash, &chaos.house.game, &agents);
        }
    }

    let (mut game, rng) = (new_game(), &mut Rng::with_seed(0));
    game.load(Level::from_fn(128, 128, |_| rng.f32() > 0.1));
    game.watches_walls = false;
    game.set_frame_rate(20.0);
    let mut anywhere = |game: &Game| game.level.any_floor(rng).unwrap().as_vec2();
    let mut agents = Vec::new();
    for _ in 0..3500 {
        let start = anywhere(&game);
        agents.push(game.send(start, start.move_towards(anywhere(&game), 20.0), default()));
    }
    let mut blockers = Vec::new();
    for frame in 0..150 {
        if frame % 10 == 0 {
            blockers.drain(..).for_each(|blocker| game.entity(blocker).despawn());
            blockers.extend((0..20).map(|_| game.spawn(anywhere(&game), NavBlocker::circle(TILE))));
        }
        game.forget_events();
        game.step();
        note_frame(&mut hash, &game, &agents);
    }
    hash.finish()
}

/// Prints the fingerprint, so that builds and machines can be compared too.
#[test]
fn another_process_with_other_entity_numbers_plays_the_same_game() {
    let is_other = std::env::var("IS_OTHER_PROCESS").is_ok();
    let line = format!("fingerprint {:016x}", fingerprint(if is_other { 1237 } else { 0 }));
    println!("{line}");
    if !is_other {
        let mut other = Command::new(std::env::current_exe().unwrap());
        other.args(["repeatable::another_process", "--nocapture"]).env("IS_OTHER_PROCESS", "");
        let said = String::from_utf8(other.output().unwrap().stdout).unwrap();
        assert!(said.contains(&line), "{said}");
    }
}
