//! Every test is in this one program, since each program links Bevy anew.

mod allocations;
mod any_body;
mod any_graph;
mod avoidance;
mod bad_input;
mod blockers;
mod budget;
mod chasing;
mod chunks;
mod crowd_scenes;
mod crowds;
mod direct_queries;
mod edits;
mod hex_crowds;
mod hostile_game;
mod layers;
mod layouts;
mod lifecycle;
#[cfg(any(feature = "tiled", feature = "ldtk"))]
mod loaders;
mod map_changes;
mod orders;
mod profiles;
mod properties;
mod run_time_changes;
mod several_grids;
mod stacks;
mod strategies;
mod support;
mod texture_rules;
mod tile_locked;
mod transforms;
mod walking;
mod wide_agents;
