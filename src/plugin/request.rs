use bevy::{ecs::entity::MapEntities, prelude::*};
use bevy_ecs_tilemap::tiles::TilePos;

use super::{
    PathAgent,
    goal_list::GoalList,
    saved_request::{Destination, PatrolProgress, SavedBehavior, SavedMethod},
};
use crate::{map::Heuristic, search::Strategy};

/// A standing order to go somewhere. Insert another to replace it, and remove it to stop the agent.
///
/// The agent plans again whenever its target or the map changes. Sent where it can't get, it goes to
/// the nearest place that it can reach, and goes on if a way opens. The component stays on the entity
/// when the order has arrived or failed: [`PathStatus`](crate::PathStatus) tells how it stands.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs_pathing::prelude::*;
/// fn give_orders(mut commands: Commands, [archer, guard, player]: [Entity; 3]) {
///     commands.entity(archer).insert(PathRequest::chase(player).with_stopping_distance(5.0));
///     let posts = [vec2(16.0, 16.0), vec2(320.0, 16.0)];
///     commands.entity(guard).insert(PathRequest::patrol(posts).with_pause(2.0));
/// }
/// ```
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Debug, Clone, PartialEq)]
#[type_path = "bevy_gbfs_pathing"]
#[require(PathAgent)]
pub struct PathRequest {
    #[entities]
    pub(super) destination: Destination,
    #[entities]
    pub(super) grid: Option<Entity>,
    pub(super) stopping_distance: f32,
    pub(super) pause: f32,
    pub(super) fails_if_unreachable: bool,
    pub(super) priority: i8,
    pub(super) method: SavedMethod,
    pub(super) progress: PatrolProgress,
}

/// What a [`PathRequest`] does with its goals.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the constructors of `PathRequest` explain the fields")]
pub enum RequestKind {
    /// Goes to its one goal, or chases it if that is an entity.
    GoTo,
    /// See [`PathRequest::to_nearest`].
    Nearest,
    /// See [`PathRequest::flee`]. The one goal is the threat.
    Flee { safe_distance: f32 },
    /// See [`PathRequest::patrol`] and [`PathRequest::patrol_back_and_forth`].
    Patrol { turns_back: bool },
    /// See [`PathRequest::wander`]. The one goal is the centre.
    Wander { radius: f32, seed: u64 },
}

/// Somewhere to go. A `Vec2`, a `TilePos` and an `Entity` each convert into one.
#[derive(Reflect, MapEntities, Debug, Clone, Copy, PartialEq)]
#[reflect(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum PathGoal {
    /// As for [`PathRequest::to`].
    Point(Vec2),
    /// As for [`PathRequest::to_tile`].
    Tile(UVec2),
    /// As for [`PathRequest::to_tile_of`].
    TileOf(#[entities] Entity, UVec2),
    /// As for [`PathRequest::chase`].
    Entity(#[entities] Entity),
}

impl Destination {
    /// Whether no goal is an entity that may move.
    pub(super) fn is_fixed(&self) -> bool {
        match self {
            Self::One(goal) => goal.is_fixed(),
            Self::Errand(goals, _) => goals.is_fixed(),
        }
    }
}

impl PathGoal {
    pub(super) fn is_fixed(&self) -> bool {
        !matches!(self, Self::Entity(_))
    }
}

impl From<Vec2> for PathGoal {
    fn from(point: Vec2) -> Self {
        Self::Point(point)
    }
}

impl From<TilePos> for PathGoal {
    fn from(tile: TilePos) -> Self {
        Self::Tile(tile.into())
    }
}

impl From<Entity> for PathGoal {
    fn from(entity: Entity) -> Self {
        Self::Entity(entity)
    }
}

impl PathRequest {
    /// Go to a point in the world.
    pub fn to(point: Vec2) -> Self {
        Self::new(Destination::One(point.into()))
    }

    /// Go to the centre of a tile, given as a `TilePos` or a `UVec2`.
    ///
    /// It is a tile of the tilemap with the [`NavGrid`](crate::NavGrid). If that is on an ancestor,
    /// tiles are numbered as in a tilemap that sits at the ancestor's origin, and on beyond its edges,
    /// whichever chunks are loaded. For any other tilemap, use [`to_tile_of`](Self::to_tile_of).
    ///
    /// On a Tiled map, a Tiled world or an LDtk world, tiles count from the bottom left of the whole map
    /// or world, with y up. For a chunk left of or below tile (0, 0), use
    /// [`NavQuery::tile_centre`](crate::NavQuery::tile_centre).
    pub fn to_tile(tile: impl Into<TilePos>) -> Self {
        Self::new(Destination::One(tile.into().into()))
    }

    /// Go to the centre of a tile of one tilemap, such as a chunk.
    ///
    /// The agent waits until the tilemap has its components. If it is despawned after that, the goal
    /// stays where it was.
    pub fn to_tile_of(tilemap: Entity, tile: impl Into<TilePos>) -> Self {
        Self::new(Destination::One(PathGoal::TileOf(tilemap, tile.into().into())))
    }

    /// Follow an entity with a `Transform` wherever it goes, and catch it by touching it.
    pub fn chase(target: Entity) -> Self {
        Self::new(Destination::One(target.into()))
    }

    /// Go to whichever of some points, tiles or entities is nearest by the way walked.
    ///
    /// [`AgentRoute::chosen`](super::AgentRoute::chosen) and [`PathArrived`](super::PathArrived) tell
    /// which that is. On its way the agent thinks again twice a second, if goals or walls have changed.
    /// It leaves out entities that are gone, and fails when all are. Clones of the request share the goals.
    pub fn to_nearest(goals: impl IntoIterator<Item = impl Into<PathGoal>>) -> Self {
        Self::with_behavior(goals, SavedBehavior::Nearest)
    }

    /// Keep `safe_distance` tiles from an entity, in a straight line.
    ///
    /// The agent runs only where it gets before the threat could, and into a dead end only if there is
    /// nothing else. It has arrived whenever it is safe, and is
    /// [`Cornered`](crate::BlockReason::Cornered) when it can get no farther.
    pub fn flee(threat: Entity, safe_distance: f32) -> Self {
        Self::with_behavior([threat], SavedBehavior::Flee { safe_distance })
    }

    /// Go to each stop in turn, and from the last to the first, for ever. It arrives at each.
    ///
    /// The request keeps its place, so one that is saved, or taken off the agent and given back later,
    /// goes on from the stop that it came to last.
    pub fn patrol(stops: impl IntoIterator<Item = impl Into<PathGoal>>) -> Self {
        Self::with_behavior(stops, SavedBehavior::Patrol { turns_back: false })
    }

    /// As [`patrol`](Self::patrol), but it goes back from the last stop the way it came.
    pub fn patrol_back_and_forth(stops: impl IntoIterator<Item = impl Into<PathGoal>>) -> Self {
        Self::with_behavior(stops, SavedBehavior::Patrol { turns_back: true })
    }

    /// Go from one random tile to the next, within `radius` tiles of a place or an entity. It arrives
    /// at each. The same seed gives the same tiles, so give each agent its own.
    pub fn wander(centre: impl Into<PathGoal>, radius: f32, seed: u64) -> Self {
        Self::with_behavior([centre], SavedBehavior::Wander { radius, seed })
    }

    /// Arrive this many tiles short of the goal, measured along the way and never through a wall.
    #[must_use]
    pub fn with_stopping_distance(self, tiles: f32) -> Self {
        Self { stopping_distance: tiles, ..self }
    }

    /// Rest this long at each stop of a patrol or a wander. For a turn-based agent, a turn is 0.25 seconds.
    #[must_use]
    pub fn with_pause(self, seconds: f32) -> Self {
        Self { pause: seconds, ..self }
    }

    /// Fail as soon as the goal can't be reached, and don't walk to the nearest place instead.
    #[must_use]
    pub fn fail_if_unreachable(self) -> Self {
        Self { fails_if_unreachable: true, ..self }
    }

    /// Be planned before requests of a lower priority, such as the player's click before a horde. The
    /// default is 0. For right of way in a crowd, see [`PathAgent::priority`].
    #[must_use]
    pub fn with_priority(self, priority: i8) -> Self {
        Self { priority, ..self }
    }

    /// Names the grid that the goals are on, where grids overlap. An entity's own
    /// [`OnGrid`](crate::OnGrid) counts first. The agent gets there by [`NavLink`](super::NavLink)s.
    #[must_use]
    pub fn on_grid(self, grid: Entity) -> Self {
        Self { grid: Some(grid), ..self }
    }

    /// Plan by another strategy than guarded greedy. The agent then joins no horde.
    #[must_use]
    pub fn with_strategy(self, strategy: Strategy) -> Self {
        Self { method: SavedMethod { strategy, ..self.method }, ..self }
    }

    /// Search on tiles with this heuristic. The agent then joins no horde.
    #[must_use]
    pub fn with_heuristic(self, heuristic: Heuristic) -> Self {
        Self { method: SavedMethod { heuristic: Some(heuristic), ..self.method }, ..self }
    }

    /// What the request does with its [`goals`](Self::goals).
    pub fn kind(&self) -> RequestKind {
        let Destination::Errand(_, behavior) = self.destination else { return RequestKind::GoTo };
        match behavior {
            SavedBehavior::Nearest => RequestKind::Nearest,
            SavedBehavior::Flee { safe_distance } => RequestKind::Flee { safe_distance },
            SavedBehavior::Patrol { turns_back } => RequestKind::Patrol { turns_back },
            SavedBehavior::Wander { radius, seed } => RequestKind::Wander { radius, seed },
        }
    }

    /// The places and entities that the request names, in the order that they were given.
    pub fn goals(&self) -> &[PathGoal] {
        match &self.destination {
            Destination::One(goal) => std::slice::from_ref(goal),
            Destination::Errand(goals, _) => goals,
        }
    }

    /// See [`with_stopping_distance`](Self::with_stopping_distance).
    pub fn stopping_distance(&self) -> f32 {
        self.stopping_distance
    }

    /// See [`with_pause`](Self::with_pause).
    pub fn pause(&self) -> f32 {
        self.pause
    }

    /// See [`fail_if_unreachable`](Self::fail_if_unreachable).
    pub fn fails_if_unreachable(&self) -> bool {
        self.fails_if_unreachable
    }

    /// See [`with_priority`](Self::with_priority).
    pub fn priority(&self) -> i8 {
        self.priority
    }

    /// See [`on_grid`](Self::on_grid).
    pub fn grid(&self) -> Option<Entity> {
        self.grid
    }

    /// See [`with_strategy`](Self::with_strategy).
    pub fn strategy(&self) -> Strategy {
        self.method.strategy
    }

    /// See [`with_heuristic`](Self::with_heuristic).
    pub fn heuristic(&self) -> Option<Heuristic> {
        self.method.heuristic
    }

    fn with_behavior(
        goals: impl IntoIterator<Item = impl Into<PathGoal>>,
        behavior: SavedBehavior,
    ) -> Self {
        Self::new(Destination::Errand(
            GoalList::new(goals.into_iter().map(Into::into).collect()),
            behavior,
        ))
    }

    fn new(destination: Destination) -> Self {
        Self {
            destination,
            grid: None,
            stopping_distance: 0.0,
            pause: 0.0,
            fails_if_unreachable: false,
            priority: 0,
            method: SavedMethod::default(),
            progress: PatrolProgress::default(),
        }
    }
}
