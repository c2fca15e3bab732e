//! Every agent that can arrive does, also where others are in its way.

use bevy::platform::collections::HashSet;

use crate::support::*;

/// Two agents swap rooms through a corridor 20 long. Where they can't pass, one has to back out.
fn swap_rooms(variant: Variant, width: u32, radii: [f32; 2]) -> Result<(), String> {
    let rows = 7 - width / 2..7 - width / 2 + width;
    let mut stage =
        variant.stage(uvec2(48, 15), |tile| !(14..34).contains(&tile.x) || rows.contains(&tile.y));
    let (west, east) = (ivec2(7, 7), ivec2(40, 7));
    let agents = [stage.send(west, east, radii[0]), stage.send(east, west, radii[1])];
    let have_swapped = stage.run_until(40.0, |stage| {
        agents.into_iter().zip([east, west]).all(|(agent, goal)| {
            // A tile-locked body of even width stands on a corner of its goal's tile.
            let miss = stage.game.position(agent).distance(stage.centre(goal));
            stage.has_arrived(agent) && miss < 0.75
        })
    });
    require(have_swapped, || stage.describe(&agents))
}

fn sweep_corridors(variants: impl Iterator<Item = Variant>) {
    let radii = [1.3, 0.8, 0.5, 0.3];
    let mut cases = Vec::new();
    for variant in variants {
        for (index, &larger) in radii.iter().enumerate() {
            for width in (1..=4).filter(|&width| 2.0 * larger <= width as f32) {
                cases.extend(radii[index..].iter().map(|&other| (variant, width, [larger, other])));
            }
        }
    }
    sweep("corridor", cases, |&(variant, width, radii)| swap_rooms(variant, width, radii));
}

#[test]
fn free_agents_swap_rooms_through_a_corridor() {
    sweep_corridors(Variant::free());
}

#[test]
fn tile_locked_agents_swap_rooms_through_a_corridor() {
    sweep_corridors(Variant::tile_locked());
}

#[test]
fn agents_of_any_radii_swap_rooms_through_any_corridor_that_fits_each() {
    sweep("seed", seeded(Variant::all(), 6), |&(seed, variant)| {
        let mut rng = Rng::with_seed(seed);
        let width = rng.u32(1..=5);
        let radii = [(); 2].map(|()| width as f32 * (0.1 + 0.4 * rng.f32()));
        swap_rooms(variant, width, radii)
            .map_err(|fault| format!("{width} wide, radii {radii:.2?}: {fault}"))
    });
}

/// Three rooms of 50 agents, joined by arms one tile wide. Each agent goes to one of the other rooms.
fn cross_a_t_junction(seed: u64, variant: Variant) -> Result<(), String> {
    const ROOM: IVec2 = ivec2(15, 15);
    const LONGEST_WAIT: f32 = 10.0;
    /// The first agents need this long to walk to another room.
    const FIRST_WALK: f32 = 6.0;
    let rooms = [ivec2(0, 16), ivec2(32, 16), ivec2(16, 0)];
    let mut stage = variant.stage(uvec2(47, 31), |tile| {
        let is_in = |room: &IVec2| (tile.as_ivec2() - room).as_uvec2().cmplt(ROOM.as_uvec2()).all();
        rooms.iter().any(is_in) || tile.y == 23 || tile.x == 23 && tile.y < 23
    });
    // The places leave lanes between them, and the doors are at the ends of lanes.
    let mut places: Vec<_> = (0..64).map(|index| 2 * ivec2(index % 8, index / 8)).collect();
    Rng::with_seed(seed).shuffle(&mut places);
    let mut waiting = HashSet::new();
    for (index, &place) in places[..50].iter().enumerate() {
        for from in 0..3 {
            let to = (from + 1 + index % 2) % 3;
            waiting.insert(stage.send(rooms[from] + place, rooms[to] + place, 0.45));
        }
    }
    let mut limit = FIRST_WALK + LONGEST_WAIT;
    while !waiting.is_empty() {
        let before = waiting.len();
        let has_one_arrived = stage.run_until(limit, |stage| {
            let arrivals = stage.game.all_heard().iter().filter(|heard| heard.1 == Heard::Arrived);
            arrivals.for_each(|(agent, _)| _ = waiting.remove(agent));
            waiting.len() < before
        });
        require(has_one_arrived, || format!("no arrival for {limit} s, with {before} to come"))?;
        stage.game.forget_events();
        limit = LONGEST_WAIT;
    }
    Ok(())
}

#[test]
#[ignore = "known fault: in about a third of the games, no agent arrives for over 10 s"]
fn free_agents_keep_arriving_through_a_t_junction() {
    sweep("seed", seeded(Variant::free(), 1), |&(seed, variant)| cross_a_t_junction(seed, variant));
}

#[test]
fn tile_locked_agents_keep_arriving_through_a_t_junction() {
    let cases = seeded(Variant::tile_locked(), 1);
    sweep("seed", cases, |&(seed, variant)| cross_a_t_junction(seed, variant));
}

/// A wall has doors at y = 5 and y = 45. The player stands in the near one, and walks out of it
/// `delay` seconds after the agent has come within 1.4 tiles.
fn wait_for_a_door(variant: Variant, start: IVec2, delay: f32) -> Result<(), String> {
    let mut stage = variant.stage(uvec2(41, 50), |tile| tile.x != 20 || [5, 45].contains(&tile.y));
    let door = stage.centre(ivec2(20, 5));
    let player = stage.game.spawn(door, NavObstacle::default());
    let agent = stage.send(start, ivec2(25, 5), 0.3);
    // An agent that turns away early never comes so near, and the player leaves all the same.
    stage.run_until(2.0, |stage| stage.game.position(agent).distance(door) <= 1.4);
    stage.game.run(delay);
    let mut way_out = vec![stage.centre(ivec2(22, 1)), stage.centre(ivec2(22, 5))];
    let mut walked = 0.0;
    for _ in 0..40 * 60 {
        let at = stage.game.position(player);
        way_out.pop_if(|corner| corner.distance(at) < 0.01);
        let next = at.move_towards(*way_out.last().unwrap_or(&at), 4.0 * stage.game.frame_time);
        stage.game.teleport(player, next);
        let before = stage.game.position(agent);
        stage.game.step();
        walked += stage.game.position(agent).distance(before);
        if stage.has_arrived(agent) {
            break;
        }
    }
    require(stage.has_arrived(agent) && walked < 25.0, || {
        format!("{} after {walked:.0} tiles", stage.describe(&[agent]))
    })
}

#[test]
fn an_agent_takes_the_near_door_once_the_player_has_left_it() {
    let mut cases = Vec::new();
    for variant in Variant::all() {
        for start in [ivec2(15, 5), ivec2(16, 2), ivec2(17, 9)] {
            cases.extend([0.0, 0.25, 0.5, 1.0].map(|delay| (variant, start, delay)));
        }
    }
    sweep("case", cases, |&(variant, start, delay)| wait_for_a_door(variant, start, delay));
}
