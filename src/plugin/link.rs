use bevy::prelude::*;

/// A way between two places that is not walked: a ladder, a teleporter, a drop, or stairs to another
/// grid. Spawn it on an entity of its own, and change or despawn it at any time.
///
/// Its ends are in the space of the entity's `Transform`, which by default is the world's. Each stands
/// for the tile that it is on. An agent uses a link if it can stand on both.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs_pathing::prelude::*;
/// fn build(mut commands: Commands, cellar: Entity, hall: Entity) {
///     commands.spawn(NavLink::between(vec2(16.0, 16.0), vec2(400.0, 320.0)));
///     commands.spawn(NavLink::one_way(vec2(64.0, 96.0), vec2(64.0, 16.0)).with_traversal(Traversal::Glide));
///     commands.spawn(NavLink::between(vec2(32.0, 32.0), vec2(32.0, 32.0)).across(cellar, hall).with_cost(3.0));
/// }
/// ```
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Debug, Clone, PartialEq)]
#[type_path = "bevy_gbfs_pathing"]
#[require(Transform)]
pub struct NavLink {
    pub(super) ends: [Vec2; 2],
    #[entities]
    pub(super) from_grid: Option<Entity>,
    #[entities]
    pub(super) to_grid: Option<Entity>,
    pub(super) cost: f32,
    pub(super) is_one_way: bool,
    pub(super) traversal: Traversal,
}

impl NavLink {
    /// A link that can be taken both ways.
    pub fn between(one: Vec2, other: Vec2) -> Self {
        Self { is_one_way: false, ..Self::one_way(one, other) }
    }

    /// A link that can't be taken back.
    pub fn one_way(from: Vec2, to: Vec2) -> Self {
        let traversal = Traversal::default();
        Self {
            ends: [from, to],
            from_grid: None,
            to_grid: None,
            cost: 1.0,
            is_one_way: true,
            traversal,
        }
    }

    /// What taking it counts for, in tiles of plain floor. The default is 1, and the limits are those of
    /// [`NavCost`](crate::NavCost).
    #[must_use]
    pub fn with_cost(self, cost: f32) -> Self {
        Self { cost, ..self }
    }

    /// Names the grid of each end, where grids overlap. Otherwise it is the one that the end is on.
    #[must_use]
    pub fn across(self, first: Entity, second: Entity) -> Self {
        Self { from_grid: Some(first), to_grid: Some(second), ..self }
    }

    /// How agents get from one end to the other.
    #[must_use]
    pub fn with_traversal(self, traversal: Traversal) -> Self {
        Self { traversal, ..self }
    }

    /// The first end and the second, in the space of the entity's `Transform`.
    pub fn ends(&self) -> [Vec2; 2] {
        self.ends
    }

    /// The grids of the two ends, if [`across`](Self::across) has named them.
    pub fn grids(&self) -> Option<[Entity; 2]> {
        Some([self.from_grid?, self.to_grid?])
    }

    /// See [`with_cost`](Self::with_cost).
    pub fn cost(&self) -> f32 {
        self.cost
    }

    /// Whether the link leads only from the first end to the second.
    pub fn is_one_way(&self) -> bool {
        self.is_one_way
    }

    /// See [`with_traversal`](Self::with_traversal).
    pub fn traversal(&self) -> Traversal {
        self.traversal
    }
}

/// How an agent gets over a [`NavLink`].
#[derive(Reflect, Debug, Clone, Copy, Default, PartialEq, Eq)]
#[reflect(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub enum Traversal {
    /// It is put at the far end at once.
    #[default]
    Jump,
    /// It moves there in a straight line, in the time that it would take to walk the link's cost.
    Glide,
    /// The game plays it, and removes [`CrossingLink`] from the agent when it is done.
    Game,
}

/// On an agent from when it enters a [`NavLink`] until it is over. Meanwhile it is no part of the crowd.
/// Removing this puts the agent at the far end, and it goes on from there.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Debug, Clone, PartialEq)]
#[type_path = "bevy_gbfs_pathing"]
#[non_exhaustive]
pub struct CrossingLink {
    /// The entity with the [`NavLink`].
    #[entities]
    pub link: Entity,
    /// Where the agent's feet were when it entered, in the world.
    pub from: Vec2,
    /// Where they will be.
    pub to: Vec2,
    /// The grid that it is going to, if that is another. It gets that as its [`OnGrid`](crate::OnGrid).
    #[entities]
    pub to_grid: Option<Entity>,
    pub(super) traversal: Traversal,
    pub(super) cost: f32,
    /// From 0 to 1.
    pub(super) progress: f32,
}
