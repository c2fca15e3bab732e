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

/// Prints each seed's time, so that `--nocapture` shows how a change moves it.
fn assert_clears(scene: impl Fn(u64) -> Scene, seeds: impl Iterator<Item = u64>) {
    sweep("seed", seeds, |&seed| {
        let Tally { time, late, overlap, reversals, .. } =
            play(&scene(seed), 60.0, |_| with_radius(0.4));
        println!("seed {seed} takes {time:.2} free walks");
        require(late == 0, || format!("{late} late"))?;
        require(overlap <= 0.08, || format!("an overlap of {overlap}"))?;
        require(reversals < 0.3, || format!("{reversals} reversals a second"))
    });
}

fn mirrored(Scene { size, is_floor, trips }: Scene) -> Scene {
    let flip = |place: Vec2| place.with_x((size.x - 1) as f32 - place.x);
    Scene {
        size,
        is_floor: Box::new(move |tile| is_floor(tile.with_x(size.x - 1 - tile.x))),
        trips: trips.into_iter().map(|(start, goal)| (flip(start), flip(goal))).collect(),
    }
}

#[test]
fn the_circle_clears() {
    assert_clears(circle, seeds(21));
}

#[test]
fn the_two_way_door_clears() {
    assert_clears(two_way_door, seeds(21));
}

#[test]
fn the_bay_clears() {
    assert_clears(bay, seeds(21));
}

#[test]
fn a_door_one_tile_wide_clears() {
    assert_clears(narrow_door, seeds(8));
}

#[test]
fn two_groups_cross_at_the_corner_of_a_hall() {
    assert_clears(hall_corner, seeds(8));
}

#[test]
fn four_groups_cross_at_a_crossroads() {
    assert_clears(crossroads, seeds(4));
}

#[test]
fn agents_cross_a_cluttered_map() {
    assert_clears(clutter, seeds_without(&[49], 50));
}

#[test]
fn agents_cross_the_mirror_image_of_a_cluttered_map() {
    assert_clears(|seed| mirrored(clutter(seed)), seeds(25));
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
