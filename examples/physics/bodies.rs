//! Everything that joins the pathing to avian2d.

use avian2d::prelude::*;
use bevy::prelude::*;
use bevy_gbfs_pathing::prelude::*;

/// How fast a body takes up its agent's velocity, per second. The lower, the farther a blow carries it.
const GRIP: f32 = 20.0;

/// Both run in fixed steps: pathing in `FixedUpdate`, and then avian2d in `FixedPostUpdate`.
pub fn plugin(tile: f32) -> impl Plugin {
    move |app: &mut App| {
        app.add_plugins(PhysicsPlugins::default().with_length_unit(tile))
            .add_plugins(GbfsPathingPlugin::in_schedule(FixedUpdate))
            .insert_resource(Gravity::ZERO)
            .add_systems(FixedUpdate, drive.after(PathingSystems::Apply));
    }
}

/// An agent's radius is in tiles, and its collider's in world units.
pub fn walker(agent: PathAgent, tile: f32) -> impl Bundle {
    (
        (RigidBody::Dynamic, Collider::circle(agent.radius * tile)),
        // avian2d would put a slow walker to sleep.
        (LockedAxes::ROTATION_LOCKED, Friction::ZERO, SleepingDisabled),
        PathAgent { mover: Mover::Game, ..agent },
    )
}

/// Agents plan by the `NavWall`s. This is what stops a body that is thrown at one.
pub fn wall(centre: Vec2, tile: f32) -> impl Bundle {
    (
        RigidBody::Static,
        Collider::rectangle(tile, tile),
        Transform::from_translation(centre.extend(0.0)),
    )
}

fn drive(mut bodies: Query<(&AgentVelocity, &mut LinearVelocity)>, time: Res<Time>) {
    let share = 1.0 - ops::exp(-GRIP * time.delta_secs());
    for (wanted, mut velocity) in &mut bodies {
        velocity.0 = velocity.lerp(**wanted, share);
    }
}
