//! Random layers, chunks and blockers that come and go, checked against a model that recomputes each cell.

use crate::support::*;

/// Everything lies in a square of this side, whose middle is the world's origin.
const SIDE: u32 = 48;

#[derive(Clone)]
struct Sheet {
    entity: Entity,
    corner: IVec2,
    z: u8,
    role: Option<NavLayer>,
    /// The texture that its rule calls a wall.
    wall_texture: Option<u8>,
    /// From the bottom up, as [`Game::add_tilemap`] draws them.
    rows: Vec<Vec<u8>>,
}

struct Model {
    game: Game,
    grid: Entity,
    has_empty_floor: bool,
    /// In the order of the hierarchy.
    sheets: Vec<Sheet>,
    blockers: Vec<(Entity, Vec2, f32)>,
}

fn any_letter(rng: &mut Rng) -> u8 {
    *rng.choice(b"_____.........#~=w01").unwrap()
}

fn any_corner(rng: &mut Rng) -> IVec2 {
    ivec2(rng.i32(-24..4), rng.i32(-24..4))
}

impl Model {
    fn change(&mut self, rng: &mut Rng) {
        let sheet = rng.choice(0..self.sheets.len());
        let blocker = rng.choice(0..self.blockers.len());
        match (rng.u8(..12), sheet, blocker) {
            (0, Some(sheet), _) => self.game.entity(self.sheets.remove(sheet).entity).despawn(),
            (1 | 2, Some(sheet), _) => self.restyle(sheet, rng),
            (3..6, Some(sheet), _) => {
                let Sheet { entity, rows, .. } = &mut self.sheets[sheet];
                let (x, y) = (rng.usize(..rows[0].len()), rng.usize(..rows.len()));
                rows[y][x] = any_letter(rng);
                self.game.redraw(*entity, uvec2(x as u32, y as u32), rows[y][x]);
            }
            (6, _, Some(blocker)) => self.game.entity(self.blockers.remove(blocker).0).despawn(),
            (7, _, Some(blocker)) => {
                let (entity, place, _) = &mut self.blockers[blocker];
                *place += vec2(rng.i32(-2..=2) as f32, rng.i32(-2..=2) as f32);
                self.game.teleport(*entity, *place);
            }
            (8, ..) => {
                let place = (any_corner(rng) + 8).as_vec2();
                let radius = rng.choice([0.5, 1.2, 2.5, 3.5]).unwrap();
                let entity = self.game.spawn(place, NavBlocker::circle(radius * TILE));
                self.blockers.push((entity, place, radius));
            }
            (9, ..) => {
                self.has_empty_floor = rng.bool();
                let grid = NavGrid::default();
                let grid = if self.has_empty_floor { grid.with_empty_floor() } else { grid };
                self.game.entity(self.grid).insert(grid);
            }
            _ => self.add_sheet(rng),
        }
    }

    fn add_sheet(&mut self, rng: &mut Rng) {
        let (width, height) = (rng.usize(1..=20), rng.usize(1..=20));
        let rows: Vec<Vec<_>> =
            (0..height).map(|_| (0..width).map(|_| any_letter(rng)).collect()).collect();
        let picture: Vec<_> = rows.iter().rev().map(|row| str::from_utf8(row).unwrap()).collect();
        let entity = self.game.add_tilemap(self.grid, &picture.join(" "), ());
        let corner = any_corner(rng);
        self.sheets.push(Sheet { entity, corner, z: 0, role: None, wall_texture: None, rows });
        self.restyle(self.sheets.len() - 1, rng);
    }

    fn restyle(&mut self, sheet: usize, rng: &mut Rng) {
        use NavLayer::{Bridge, Ignored, Walls};
        let sheet = &mut self.sheets[sheet];
        let mut entity = self.game.entity(sheet.entity);
        match rng.u8(..4) {
            0 => sheet.corner = any_corner(rng),
            1 => sheet.z = rng.u8(..3),
            2 => {
                sheet.role =
                    rng.choice([Bridge, Bridge, Ignored, Walls]).filter(|_| rng.u8(..4) > 0);
                entity.remove::<NavLayer>();
                sheet.role.into_iter().for_each(|role| _ = entity.insert(role));
            }
            _ => {
                let texture = *sheet.wall_texture.insert(rng.u8(..2));
                entity.insert(NavTextures::default().walls(u32::from(texture)));
            }
        }
        entity.insert(at(sheet.corner.x as f32, sheet.corner.y as f32, sheet.z.into()));
    }

    /// A cell's cost and whether it is water, unless it is a wall.
    fn ground(&self, cell: IVec2) -> Option<(f32, bool)> {
        let mut sheets: Vec<_> =
            self.sheets.iter().filter(|sheet| sheet.role != Some(NavLayer::Ignored)).collect();
        sheets.sort_by_key(|sheet| sheet.z);
        let (mut is_there, mut is_wall, mut cost, mut is_water) = (false, false, 1.0, false);
        for sheet in sheets {
            let [x, y] = (cell - sheet.corner).to_array().map(|value| value as usize);
            let Some(&letter) = sheet.rows.get(y).and_then(|row| row.get(x)) else { continue };
            is_there |= letter != b'_' || self.has_empty_floor;
            if letter != b'_' && sheet.role == Some(NavLayer::Bridge) {
                (is_wall, cost, is_water) = (false, 1.0, false);
            }
            match letter {
                b'_' => {}
                _ if sheet.role == Some(NavLayer::Walls) => is_wall = true,
                b'#' => is_wall = true,
                b'~' => cost = 8.0,
                b'=' => cost = 0.5,
                b'w' => is_water = true,
                _ => is_wall |= sheet.wall_texture.is_some_and(|wall| letter == b'0' + wall),
            }
        }
        let is_blocked =
            self.blockers.iter().any(|&(_, at, radius)| at.distance(cell.as_vec2()) < radius);
        (is_there && !is_wall && !is_blocked).then_some((cost, is_water))
    }

    fn level(&self, swims: bool) -> Level {
        let mut level = Level::open(SIDE, SIDE);
        for tile in level.tiles() {
            let ground = self.ground(place(tile).as_ivec2());
            level.set(tile, ground.filter(|&(_, is_water)| swims || !is_water).map(|it| it.0));
        }
        level
    }

    fn check_floor(&mut self, seed: u64) {
        let level = self.level(false);
        let points = level.tiles().map(|tile| world(place(tile))).collect();
        for (tile, is_free) in level.tiles().zip(self.game.are_free(self.grid, points)) {
            assert_eq!(is_free, level.cost(tile.as_ivec2()).is_some(), "seed {seed}, {tile}");
        }
    }

    /// Checks costs and terrain through the route that a swimmer takes.
    fn check_route(&mut self, rng: &mut Rng, seed: u64) {
        let level = self.level(true);
        let Some((start, goal)) = level.any_floor(rng).zip(level.any_floor(rng)) else { return };
        let best = level.dijkstra(start)[level.index(goal)];
        let settings = PathAgent {
            profile: NavProfile::default().crossing("water", 1.0),
            movement: Movement::TileLocked(Neighbours::Eight),
            speed: 15.0,
            ..default()
        };
        let agent = self.game.send(place(start), place(goal), settings);
        let mut tiles = vec![start.as_vec2()];
        self.game.run_until(30.0, |game| {
            let at = game.position(agent) - place(UVec2::ZERO);
            tiles.extend((at.distance(at.round()) < 0.3).then(|| at.round()));
            !game.heard(agent).is_empty()
        });
        assert_eq!(self.game.heard(agent) == [Heard::Arrived], best.is_some(), "seed {seed}");
        tiles.dedup();
        let cost = |tile: Vec2| level.cost(tile.as_ivec2()).expect("it keeps to the floor");
        let steps = tiles.windows(2).map(|it| it[0].distance(it[1]) * (cost(it[0]) + cost(it[1])));
        let total = steps.sum::<f32>() / 2.0;
        assert!(best.is_none_or(|best| total <= 1.25 * best), "seed {seed}: {total}, {best:?}");
        self.game.entity(agent).despawn();
    }
}

fn place(tile: UVec2) -> Vec2 {
    tile.as_vec2() - (SIDE / 2) as f32
}

#[test]
fn the_map_is_what_its_layers_and_blockers_come_to() {
    for seed in seeds(20) {
        let rng = &mut Rng::with_seed(seed);
        let (game, grid) = Game::with_grid(default());
        let mut model =
            Model { game, grid, has_empty_floor: false, sheets: Vec::new(), blockers: Vec::new() };
        for round in 1..=40 {
            (0..rng.u8(1..4)).for_each(|_| model.change(rng));
            model.game.step();
            model.check_floor(seed);
            if round % 10 == 0 {
                model.check_route(rng, seed);
            }
        }
        assert_eq!(logs::take(), [""; 0], "seed {seed}");
    }
}
