//! Whole crowds, with default settings.

use crate::support::{scenes::*, tally::Tally, *};

fn play(scene: &Scene, frame_rate: f32, settings: impl FnMut(usize) -> PathAgent) -> Tally {
    let mut game = Game::new(Level::of(scene));
    game.set_frame_rate(frame_rate);
    let settings: Vec<_> = (0..scene.trips.len()).map(settings).collect();
    let send = |(&(start, goal), agent): (&(Vec2, Vec2), &PathAgent)| {
        game.send(start, goal, agent.clone())
    };
    let agents: Vec<_> = scene.trips.iter().zip(&settings).map(send).collect();
    Tally::of(scene, &settings, game.frame_time, || {
        game.step();
        agents.iter().map(|&agent| game.position(agent)).collect()
    })
}

fn assert_clears(scene: fn(u64) -> Scene, usual_seeds: u64) {
    for seed in seeds(usual_seeds) {
        let Tally { late, overlap, reversals, .. } = play(&scene(seed), 60.0, |_| with_radius(0.4));
        assert_eq!(late, 0, "seed {seed}");
        assert!(overlap <= 0.08, "seed {seed}: an overlap of {overlap}");
        assert!(reversals < 0.3, "seed {seed}: {reversals} reversals a second");
    }
}

#[test]
fn the_circle_clears() {
    assert_clears(circle, 21);
}

#[test]
fn the_two_way_door_clears() {
    assert_clears(two_way_door, 21);
}

#[test]
fn the_bay_clears() {
    assert_clears(bay, 21);
}

#[test]
fn a_door_one_tile_wide_clears() {
    assert_clears(narrow_door, 8);
}

#[test]
fn two_groups_cross_at_the_corner_of_a_hall() {
    assert_clears(hall_corner, 8);
}

#[test]
fn four_groups_cross_at_a_crossroads() {
    assert_clears(crossroads, 4);
}

#[test]
fn agents_cross_a_cluttered_map() {
    for seed in seeds(6) {
        assert_eq!(play(&clutter(seed), 60.0, |_| default()).late, 0, "seed {seed}");
    }
}

#[test]
fn mixed_radii_and_speeds_get_through_the_door() {
    for seed in seeds(4) {
        let mut rng = Rng::with_seed(seed);
        let mixed =
            |_| PathAgent { speed: 3.0 + 4.0 * rng.f32(), ..with_radius(0.15 + 0.35 * rng.f32()) };
        let Tally { late, overlap, .. } = play(&two_way_door(seed), 60.0, mixed);
        assert!(late == 0 && overlap <= 0.08, "seed {seed}: {late} late, an overlap of {overlap}");
    }
}

#[test]
fn nobody_slides_through_another_at_fifteen_frames_a_second() {
    for scene in [circle, hall_corner, crossroads, bay] {
        let Tally { late, overlap, .. } = play(&scene(1), 15.0, |_| with_radius(0.4));
        assert!(late == 0 && overlap <= 0.08, "{late} late, an overlap of {overlap}");
    }
}
