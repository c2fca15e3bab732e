//! Every test is in this one program, since each program links Bevy anew.

mod allocations;
mod any_body;
mod any_graph;
mod avoidance;
mod bad_input;
mod blockers;
mod budget;
mod chaos;
mod chasing;
mod chunks;
mod crowd_scenes;
mod crowds;
mod deadlocks;
#[cfg(feature = "debug")]
mod debug_view;
mod diagnostics;
mod direct_queries;
mod edits;
mod errands;
mod hex_crowds;
mod hordes;
mod interruptions;
mod layers;
mod layouts;
mod lifecycle;
mod limits;
mod link_questions;
mod links;
#[cfg(any(feature = "tiled", feature = "ldtk"))]
mod loaders;
mod lone_agents;
mod map_changes;
mod nav_query;
mod orders;
#[cfg(feature = "physics")]
mod physics;
mod profiles;
mod properties;
mod questions;
mod repeatable;
mod rivals;
mod run_time_changes;
mod saving;
mod several_grids;
mod stacks;
mod stalemates;
mod strategies;
mod support;
mod texture_rules;
mod throngs;
mod tile_locked;
mod transforms;
mod truthful_status;
mod walking;
mod wide_agents;
