//! `Arrived` means that the agent is there now, and `Moving` that it has a route for its order.

use crate::support::*;

const JAMMED: PathStatus = PathStatus::Blocked(BlockReason::Crowd);
/// Seconds between turns, which must change nothing.
const PAUSES: [f32; 3] = [0.0, 0.5, 4.0];

/// 500 agents go to one goal, 3 tiles past a door 2 wide, in a room with space for all.
fn gather_past_a_door(seed: u64, variant: Variant) -> Result<(), String> {
    const WALL: i32 = 25;
    let mut stage =
        variant.stage(uvec2(60, 50), |tile| tile.x != WALL as u32 || (24..26).contains(&tile.y));
    stage.game.watches_walls = false;
    let mut starts: Vec<_> = (0..20 * 36).map(|index| ivec2(index % 20, 7 + index / 20)).collect();
    Rng::with_seed(seed).shuffle(&mut starts);
    let send = |&start: &IVec2| stage.send(start, ivec2(WALL + 3, 25), 0.3);
    let agents: Vec<_> = starts[..500].iter().map(send).collect();
    stage.run_until(400.0, |stage| agents.iter().all(|&agent| stage.has_arrived(agent)));
    let (arrived, others): (Vec<_>, Vec<_>) =
        agents.into_iter().partition(|&agent| stage.has_arrived(agent));
    let outside = arrived.iter().filter(|&&agent| stage.tile_under(agent).x <= WALL).count();
    require(outside == 0 && others.is_empty(), || {
        format!("{outside} are `Arrived` outside the room, and {} have not arrived", others.len())
    })
}

#[test]
fn a_free_crowd_with_one_goal_past_a_door_ends_in_the_room() {
    sweep("seed", seeded(Variant::free(), 1), |&(seed, variant)| gather_past_a_door(seed, variant));
}

#[test]
fn a_tile_locked_crowd_with_one_goal_past_a_door_ends_in_the_room() {
    let cases = seeded(Variant::tile_locked(), 1);
    sweep("seed", cases, |&(seed, variant)| gather_past_a_door(seed, variant));
}

/// The tile and the status of each of two agents after a turn.
type Turn = [(IVec2, PathStatus); 2];

/// Plays 30 turns of two agents, each with a start and a goal. Neither may be `Arrived` off its goal
/// after a turn, or arrive twice.
fn play_turns(mut stage: Stage, trips: [[IVec2; 2]; 2], pause: f32) -> Result<Vec<Turn>, String> {
    let agents = trips.map(|[start, goal]| stage.send(start, goal, 0.3));
    agents.iter().for_each(|&agent| _ = stage.game.entity(agent).insert(TurnBased::default()));
    stage.game.run(0.1);
    let mut turns = Vec::new();
    for turn in 1..=30 {
        for agent in agents {
            stage.game.entity(agent).get_mut::<TurnBased>().unwrap().give_step();
        }
        let is_done = stage.run_until(2.0, |stage| {
            agents.iter().all(|&agent| stage.game.get::<TurnBased>(agent).is_done())
        });
        require(is_done, || format!("turn {turn} does not end"))?;
        turns.push(agents.map(|agent| (stage.tile_under(agent), stage.game.status(agent))));
        for (agent, [_, goal]) in agents.into_iter().zip(trips) {
            require(!stage.has_arrived(agent) || stage.tile_under(agent) == goal, || {
                format!("after turn {turn}, {} with the goal {goal}", stage.describe(&[agent]))
            })?;
            let heard = stage.game.heard(agent);
            let arrivals = heard.iter().filter(|&&heard| heard == Heard::Arrived).count();
            require(arrivals <= 1, || format!("after turn {turn}, one has heard {heard:?}"))?;
        }
        stage.game.run(pause);
    }
    Ok(turns)
}

/// Plays on open floor with each of the pauses, which must all give the same turns.
fn play_with_any_pause(
    variant: Variant,
    size: UVec2,
    trips: [[IVec2; 2]; 2],
) -> Result<Vec<Turn>, String> {
    let play = |pause| {
        play_turns(variant.stage(size, |_| true), trips, pause)
            .map_err(|fault| format!("with pauses of {pause} s, {fault}"))
    };
    let turns = play(PAUSES[0])?;
    for &pause in &PAUSES[1..] {
        if let Some(pair) = turns.iter().zip(play(pause)?).find(|(one, other)| *one != other) {
            return Err(format!("pauses of {pause} s change a turn: {pair:?}"));
        }
    }
    Ok(turns)
}

#[test]
fn a_turn_based_agent_goes_back_to_its_goal_whatever_the_pause_between_turns() {
    sweep("variant", Variant::tile_locked(), |&variant| {
        let trips = [[ivec2(4, 2); 2], [ivec2(0, 2), ivec2(8, 2)]];
        let last = *play_with_any_pause(variant, uvec2(9, 9), trips)?.last().unwrap();
        let expected = trips.map(|[_, goal]| (goal, PathStatus::Arrived));
        require(last == expected, || format!("they end as {last:?}"))
    });
}

#[test]
fn turn_based_agents_that_cannot_swap_in_a_corridor_say_so() {
    sweep("variant", Variant::tile_locked(), |&variant| {
        let (left, right) = (ivec2(4, 0), ivec2(5, 0));
        let turns = play_with_any_pause(variant, uvec2(10, 1), [[left, right], [right, left]])?;
        // One agent may push the other back and arrive, but they can't both arrive.
        let has_ended = |turn: &Turn| {
            let statuses = turn.map(|(_, status)| status);
            statuses.iter().all(|status| [JAMMED, PathStatus::Arrived].contains(status))
        };
        let late = turns[20..].iter().find(|turn| !has_ended(turn));
        require(late.is_none(), || format!("a late turn ends as {late:?}"))
    });
}

#[test]
fn each_chaser_that_touches_its_target_has_arrived() {
    const ROUNDING: f32 = 0.01;
    sweep("seed", seeded(Variant::all(), 12), |&(seed, variant)| {
        let mut rng = Rng::with_seed(seed);
        let (radius, spacing) = (pick(&mut rng, &[0.3, 0.3, 0.4, 0.5]), rng.i32(1..=2));
        // From a corridor one tile wide to open floor.
        let half_width = pick(&mut rng, &[0, 1, 5, 5]);
        let mut stage = variant.stage(uvec2(30, 11), |tile| tile.y.abs_diff(5) <= half_width);
        let place = stage.centre(ivec2(rng.i32(14..25), 5));
        let obstacle = NavObstacle::default();
        let reach = match variant.movement {
            Movement::Free => radius + obstacle.radius + 0.15 + ROUNDING,
            Movement::TileLocked(_) => 1.0 + ROUNDING,
        };
        let chaser = (variant.agent(radius), PathRequest::chase(stage.game.spawn(place, obstacle)));
        let starts = [0, 1, 2, 3, 4, 5].map(|rank| stage.centre(ivec2(rank * spacing, 5)));
        let mut touching = starts.map(|start| stage.game.spawn(start, chaser.clone())).to_vec();
        stage.game.run(15.0);
        touching.retain(|&chaser| stage.game.position(chaser).distance(place) <= reach);
        let has_caught = |&chaser: &Entity| {
            stage.has_arrived(chaser) && stage.game.heard(chaser).contains(&Heard::Arrived)
        };
        require(!touching.is_empty() && touching.iter().all(has_caught), || {
            format!("those of radius {radius} that touch are: {}", stage.describe(&touching))
        })
    });
}

#[test]
fn an_agent_with_a_new_order_waits_while_the_planner_is_behind() {
    sweep("variant", Variant::all(), |variant| {
        let mut stage = variant.stage(uvec2(30, 12), |tile| tile.y != 6 || tile.x == 0);
        let agent = stage.send(ivec2(2, 2), ivec2(27, 2), 0.3);
        stage.game.run(1.0);
        assert_eq!(stage.game.status(agent), PathStatus::Moving);

        let (ordered_at, goal) = (stage.game.position(agent), stage.centre(ivec2(10, 10)));
        stage.game.app.insert_resource(PathBudget::new(0));
        stage.game.entity(agent).insert(PathRequest::to(world(goal)));
        let waiting = PathStatus::Waiting(WaitReason::Planning);
        let stops_waiting = stage.run_until(8.0, |stage| stage.game.status(agent) != waiting);
        require(!stops_waiting, || format!("with no route, {}", stage.describe(&[agent])))?;
        // A tile-locked agent finishes its step.
        let drift = stage.game.position(agent).distance(ordered_at);
        require(drift <= 1.0, || format!("it walks {drift} tiles while it waits"))?;

        stage.game.app.insert_resource(PathBudget::default());
        stage.game.arrive(agent, goal, 10.0);
        require(stage.game.heard(agent) == [Heard::Arrived], || "it has other events".into())
    });
}

#[test]
fn a_wide_agent_arrives_on_a_goal_with_a_wall_on_any_side() {
    let goal = ivec2(10, 6);
    let sides = (0..9).filter(|&index| index != 4).map(|index| ivec2(index % 3, index / 3) - 1);
    let cases = Variant::all().flat_map(|variant| sides.clone().map(move |side| (variant, side)));
    sweep("wall", cases, |&(variant, side)| {
        let mut stage = variant.stage(uvec2(16, 13), |tile| tile.as_ivec2() != goal + side);
        let agent = stage.send(ivec2(3, 6), goal, 0.9);
        stage.game.run(6.0);
        // The farthest that a body two tiles wide can be, and still cover the goal's tile.
        let miss = stage.game.position(agent).distance(stage.centre(goal));
        require(stage.has_arrived(agent) && miss < 0.75, || {
            format!("{}, {miss:.2} from the goal", stage.describe(&[agent]))
        })
    });
}
