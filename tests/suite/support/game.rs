//! A real headless `App` with a real tilemap. Tests use tile units, which this converts to world units.

use std::time::Duration;

use bevy::time::TimeUpdateStrategy;

use super::*;

/// World units in a tile.
pub const TILE: f32 = 16.0;

pub fn world(tile: Vec2) -> Vec2 {
    tile * TILE
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Heard {
    Arrived,
    Blocked(BlockReason),
    Failed(FailReason),
}

#[derive(Resource, Default)]
struct EventLog(Vec<(Entity, Heard)>);

pub struct Game {
    pub app: App,
    pub level: Level,
    pub tilemap: Entity,
    pub frame_time: f32,
    /// Whether each frame checks that no agent overlaps a wall.
    pub watches_walls: bool,
}

impl Game {
    pub fn drawn(picture: &str) -> Self {
        Self::new(Level::drawn(picture))
    }

    pub fn new(level: Level) -> Self {
        let mut game = Self::without_map(GbfsPathingPlugin);
        game.load(level);
        game
    }

    pub fn without_map(plugin: impl Plugin) -> Self {
        logs::listen();
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin, plugin)).init_resource::<EventLog>();
        app.add_observer(|on: On<PathArrived>, mut all: ResMut<EventLog>| {
            all.0.push((on.entity, Heard::Arrived))
        });
        app.add_observer(|on: On<PathBlocked>, mut all: ResMut<EventLog>| {
            all.0.push((on.entity, Heard::Blocked(on.reason)))
        });
        app.add_observer(|on: On<PathFailed>, mut all: ResMut<EventLog>| {
            all.0.push((on.entity, Heard::Failed(on.reason)))
        });
        // The first update takes no time.
        app.update();
        let level = Level::open(0, 0);
        let mut game = Self {
            app,
            level,
            tilemap: Entity::PLACEHOLDER,
            frame_time: 0.0,
            watches_walls: false,
        };
        game.set_frame_rate(60.0);
        game
    }

    /// Spawns a tilemap in the usual order: its entity, its tiles, and then its components.
    pub fn load(&mut self, level: Level) {
        let world = self.app.world_mut();
        let (tilemap, size) = (world.spawn_empty().id(), TilemapSize::from(level.size));
        let mut storage = TileStorage::empty(size);
        for tile in level.tiles() {
            let mut entity =
                world.spawn((TilePos::from(tile), TilemapId(tilemap), ChildOf(tilemap)));
            match level.cost(tile.as_ivec2()) {
                None => _ = entity.insert(NavWall),
                Some(1.0) => {}
                Some(cost) => _ = entity.insert(NavCost(cost)),
            }
            storage.set(&tile.into(), entity.id());
        }
        let grid_size = TilemapGridSize::new(TILE, TILE);
        world.entity_mut(tilemap).insert((
            size,
            grid_size,
            TilemapType::Square,
            storage,
            Transform::default(),
            NavGrid::default(),
        ));
        (self.level, self.tilemap, self.watches_walls) = (level, tilemap, true);
    }

    pub fn set_frame_rate(&mut self, per_second: f32) {
        self.frame_time = 1.0 / per_second;
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(
            self.frame_time,
        )));
    }

    pub fn mark(&self, letter: char) -> Vec2 {
        self.level.mark(letter)
    }

    pub fn spawn(&mut self, at: Vec2, bundle: impl Bundle) -> Entity {
        self.app
            .world_mut()
            .spawn((Transform::from_translation(world(at).extend(1.0)), bundle))
            .id()
    }

    pub fn send(&mut self, from: Vec2, to: Vec2, agent: PathAgent) -> Entity {
        self.spawn(from, (agent, PathRequest::to(world(to))))
    }

    /// Sends a default agent from the mark `S` to the mark `G`.
    pub fn send_one(&mut self) -> Entity {
        self.send(self.mark('S'), self.mark('G'), default())
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(entity)
    }

    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.app.world().get(entity).expect("the entity has the component")
    }

    pub fn has<C: Component>(&self, entity: Entity) -> bool {
        self.app.world().entity(entity).contains::<C>()
    }

    pub fn exists(&self, entity: Entity) -> bool {
        self.app.world().get_entity(entity).is_ok()
    }

    pub fn change(&mut self, agent: Entity, change: impl FnOnce(&mut PathAgent)) {
        change(&mut self.entity(agent).get_mut::<PathAgent>().unwrap());
    }

    pub fn position(&self, entity: Entity) -> Vec2 {
        self.get::<Transform>(entity).translation.xy() / TILE
    }

    pub fn teleport(&mut self, entity: Entity, to: Vec2) {
        self.entity(entity).insert(Transform::from_translation(world(to).extend(1.0)));
    }

    pub fn status(&self, agent: Entity) -> PathStatus {
        *self.get(agent)
    }

    pub fn all_heard(&self) -> &[(Entity, Heard)] {
        &self.app.world().resource::<EventLog>().0
    }

    pub fn heard(&self, agent: Entity) -> Vec<Heard> {
        self.all_heard().iter().filter(|heard| heard.0 == agent).map(|heard| heard.1).collect()
    }

    pub fn forget_events(&mut self) {
        self.app.world_mut().resource_mut::<EventLog>().0.clear();
    }

    pub fn tile(&mut self, at: Vec2) -> EntityWorldMut<'_> {
        let tile = self.get::<TileStorage>(self.tilemap).get(&at.as_uvec2().into()).unwrap();
        self.entity(tile)
    }

    /// Makes a tile a wall, or floor of a cost.
    pub fn edit(&mut self, at: Vec2, cost: Option<f32>) {
        self.level.set(at.as_uvec2(), cost);
        match cost {
            None => self.tile(at).insert(NavWall),
            Some(1.0) => self.tile(at).remove::<(NavWall, NavCost)>(),
            Some(cost) => self.tile(at).remove::<NavWall>().insert(NavCost(cost)),
        };
    }

    #[track_caller]
    pub fn step(&mut self) {
        self.app.update();
        let world = self.app.world_mut();
        for (agent, transform) in
            world.query::<(&PathAgent, &Transform)>().iter(world).filter(|_| self.watches_walls)
        {
            let at = transform.translation.xy() / TILE;
            let clearance = self.level.clearance(at, agent.radius);
            assert!(clearance > agent.radius - 1e-3, "a body at {at} is {clearance} from a wall");
        }
    }

    #[track_caller]
    pub fn run(&mut self, seconds: f32) {
        for _ in 0..(seconds / self.frame_time).round() as u32 {
            self.step();
        }
    }

    /// Steps until `is_done`, and returns the seconds that took.
    #[track_caller]
    pub fn run_until(&mut self, limit: f32, mut is_done: impl FnMut(&mut Self) -> bool) -> f32 {
        for frame in 1..=(limit / self.frame_time).ceil() as u32 {
            self.step();
            if is_done(self) {
                return frame as f32 * self.frame_time;
            }
        }
        let world = self.app.world_mut();
        let mut agents = world.query::<(&Transform, &PathStatus)>();
        let agents =
            agents.iter(world).filter(|(_, status)| **status != PathStatus::Arrived).take(12);
        let agents: Vec<_> = agents
            .map(|(at, status)| format!("{status:?} at {:.2}", at.translation.xy() / TILE))
            .collect();
        panic!("not done after {limit} s: {agents:#?}");
    }

    /// Steps until `agent` has `status`, and returns where it was in each frame.
    #[track_caller]
    pub fn trail_until(&mut self, agent: Entity, status: PathStatus, limit: f32) -> Vec<Vec2> {
        let mut trail = vec![self.position(agent)];
        self.run_until(limit, |game| {
            trail.push(game.position(agent));
            game.status(agent) == status
        });
        trail
    }

    /// Steps until `agent` has arrived at `goal`, and returns where it was in each frame.
    #[track_caller]
    pub fn arrive(&mut self, agent: Entity, goal: Vec2, limit: f32) -> Vec<Vec2> {
        let trail = self.trail_until(agent, PathStatus::Arrived, limit);
        assert_near(self.position(agent), goal, 0.01);
        trail
    }

    /// The least distance between the edges of any two of `bodies`, whose radius is `radius`.
    pub fn least_gap(&self, bodies: &[Entity], radius: f32) -> f32 {
        let places: Vec<_> = bodies.iter().map(|&body| self.position(body)).collect();
        let pairs = places
            .iter()
            .enumerate()
            .flat_map(|(index, a)| places[..index].iter().map(|b| a.distance_squared(*b)));
        pairs.fold(f32::INFINITY, f32::min).sqrt() - 2.0 * radius
    }
}
