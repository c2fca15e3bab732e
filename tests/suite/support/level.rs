//! A test's own picture of a map, with geometry and a search that share nothing with the library.

use std::{cmp::Reverse, collections::BinaryHeap};

use bevy::math::DVec2;

use super::*;

#[derive(Clone)]
pub struct Level {
    pub size: UVec2,
    /// By rows: a cost, or `None` for a wall.
    costs: Vec<Option<f32>>,
    marks: Vec<(char, UVec2)>,
}

impl Level {
    pub fn from_fn(width: u32, height: u32, mut is_floor: impl FnMut(UVec2) -> bool) -> Self {
        let mut level = Self { size: uvec2(width, height), costs: Vec::new(), marks: Vec::new() };
        level.costs = level.tiles().map(|tile| is_floor(tile).then_some(1.0)).collect();
        level
    }

    pub fn of(scene: &scenes::Scene) -> Self {
        Self::from_fn(scene.size.x, scene.size.y, &scene.is_floor)
    }

    pub fn open(width: u32, height: u32) -> Self {
        Self::from_fn(width, height, |_| true)
    }

    /// `#` is wall, `~` a swamp of cost 8, `=` a road of cost 0.5, and a letter marks a floor tile.
    pub fn drawn(picture: &str) -> Self {
        let rows: Vec<_> = picture.split_whitespace().rev().map(str::as_bytes).collect();
        let mut level = Self::open(rows[0].len() as u32, rows.len() as u32);
        for tile in level.tiles() {
            match rows[tile.y as usize][tile.x as usize] {
                b'#' => level.set(tile, None),
                b'~' => level.set(tile, Some(8.0)),
                b'=' => level.set(tile, Some(0.5)),
                mark => level.marks.push((mark.into(), tile)),
            }
        }
        level
    }

    /// Scattered walls, some long ones, and patches of other costs if asked for.
    pub fn random(rng: &mut Rng, largest: u32, has_costs: bool) -> Self {
        let (clutter, width, height) =
            (0.4 * rng.f32().powi(2), rng.u32(1..=largest), rng.u32(1..=largest));
        let mut level = Self::from_fn(width, height, |_| rng.f32() >= clutter);
        for _ in 0..rng.u32(0..=width * height / 60) {
            let (first, cost) = (level.any_tile(rng), Self::any_ground(rng, has_costs));
            let long = uvec2(rng.u32(1..20), if cost.is_some() { rng.u32(1..8) } else { 1 });
            let patch = Self::open(long.x, long.y);
            let is_upright = rng.bool();
            for offset in patch.tiles() {
                level.set(
                    (first + if is_upright { offset.yx() } else { offset }).min(level.size - 1),
                    cost,
                );
            }
        }
        level
    }

    pub fn any_ground(rng: &mut Rng, has_costs: bool) -> Option<f32> {
        let costs: &[f32] = if has_costs { &[0.4, 1.0, 1.3, 2.0, 3.0, 10.0] } else { &[1.0] };
        rng.bool().then(|| costs[rng.usize(..costs.len())])
    }

    pub fn any_tile(&self, rng: &mut Rng) -> UVec2 {
        uvec2(rng.u32(..self.size.x), rng.u32(..self.size.y))
    }

    pub fn any_floor(&self, rng: &mut Rng) -> Option<UVec2> {
        (0..1000).map(|_| self.any_tile(rng)).find(|tile| self.cost(tile.as_ivec2()).is_some())
    }

    pub fn tiles(&self) -> impl Iterator<Item = UVec2> + use<> {
        let size = self.size;
        (0..size.y).flat_map(move |y| (0..size.x).map(move |x| uvec2(x, y)))
    }

    pub fn mark(&self, letter: char) -> Vec2 {
        self.marks.iter().find(|mark| mark.0 == letter).expect("the letter is drawn").1.as_vec2()
    }

    pub fn index(&self, tile: UVec2) -> usize {
        (tile.y * self.size.x + tile.x) as usize
    }

    pub fn cost(&self, tile: IVec2) -> Option<f32> {
        tile.as_uvec2().cmplt(self.size).all().then(|| self.costs[self.index(tile.as_uvec2())])?
    }

    pub fn set(&mut self, tile: UVec2, cost: Option<f32>) {
        let index = self.index(tile);
        self.costs[index] = cost;
    }

    pub fn nav_map(&self) -> NavMap {
        NavMap::from_costs(self.size, |tile| self.cost(tile.as_ivec2())).unwrap()
    }

    /// The distance from `point` to the nearest wall, if that is less than `within`.
    pub fn clearance(&self, point: Vec2, within: f32) -> f32 {
        let (first, last) =
            ((point - within).round().as_ivec2(), (point + within).round().as_ivec2());
        let near = (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| ivec2(x, y)));
        near.filter(|&tile| self.cost(tile).is_none())
            .map(|wall| ((point - wall.as_vec2()).abs() - 0.5).max(Vec2::ZERO).length())
            .fold(within, f32::min)
    }

    /// The cost of a path, which must keep `radius` from every wall.
    #[track_caller]
    pub fn cost_of(&self, path: &[Vec2], radius: f32) -> f32 {
        let mut total = 0.0;
        for leg in path.windows(2) {
            let (a, b) = (leg[0].as_dvec2(), leg[1].as_dvec2());
            let (first, last) =
                ((a.min(b) - 1.0).round().as_ivec2(), (a.max(b) + 1.0).round().as_ivec2());
            for tile in
                (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| ivec2(x, y)))
            {
                let inside = |half| share_inside(a - tile.as_dvec2(), b - tile.as_dvec2(), half);
                match self.cost(tile) {
                    Some(cost) => total += f64::from(cost) * inside(0.5) * a.distance(b),
                    None => assert!(
                        inside(0.5 + f64::from(radius)) == 0.0,
                        "{leg:?} is too near the wall at {tile}"
                    ),
                }
            }
        }
        total as f32
    }

    /// The least cost from `start` to each tile, by eight neighbours with no corner cutting.
    pub fn dijkstra(&self, start: UVec2) -> Vec<Option<f32>> {
        let mut best = vec![None; self.costs.len()];
        let mut open = BinaryHeap::from([(Reverse(0), start.as_ivec2().to_array())]);
        while let Some((Reverse(bits), tile)) = open.pop() {
            let (tile, so_far) = (IVec2::from(tile), f32::from_bits(bits));
            let Some(here) =
                self.cost(tile).filter(|_| best[self.index(tile.as_uvec2())].is_none())
            else {
                continue;
            };
            best[self.index(tile.as_uvec2())] = Some(so_far);
            for step in (0..9).map(|index| ivec2(index % 3, index / 3) - 1) {
                let beside =
                    [step.with_x(0), step.with_y(0), step].map(|step| self.cost(tile + step));
                if let [Some(_), Some(_), Some(there)] = beside {
                    let cost = so_far + step.as_vec2().length() * (here + there) / 2.0;
                    open.push((Reverse(cost.to_bits()), (tile + step).to_array()));
                }
            }
        }
        best
    }

    /// Like `dijkstra`, with links, each from one tile to another at a cost.
    pub fn dijkstra_with(&self, start: UVec2, links: &[(UVec2, UVec2, f32)]) -> Vec<Option<f32>> {
        let mut best = self.dijkstra(start);
        let onward: Vec<_> = links.iter().map(|&(_, to, _)| self.dijkstra(to)).collect();
        for (&(from, _, cost), onward) in links.iter().zip(&onward).cycle().take(links.len().pow(2))
        {
            let Some(there) = best[self.index(from)] else { continue };
            for (best, onward) in best.iter_mut().zip(onward) {
                *best = [*best, onward.map(|onward| there + cost + onward)]
                    .into_iter()
                    .flatten()
                    .reduce(f32::min);
            }
        }
        best
    }
}

/// The share of a segment that lies in the square from `-half` to `half`, less its upper edges.
fn share_inside(a: DVec2, b: DVec2, half: f64) -> f64 {
    let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
    for axis in 0..2 {
        let span = b[axis] - a[axis];
        if span != 0.0 {
            let (low, high) = ((-half - a[axis]) / span, (half - a[axis]) / span);
            (enters, leaves) = (enters.max(low.min(high)), leaves.min(low.max(high)));
        } else if !(-half..half).contains(&a[axis]) {
            return 0.0;
        }
    }
    (leaves - enters).max(0.0)
}
