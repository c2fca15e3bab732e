#![doc = include_str!("../README.md")]

// Each module imports only from those above it. The first six know nothing of the ECS.
mod machine;

mod search;

mod map;

mod route;

mod crowd;

mod agent;

mod tilemap;

mod plugin;

mod diagnostics;

#[cfg(feature = "debug")]
mod debug;

pub use prelude::*;

/// Everything that a game uses.
pub mod prelude {
    #[cfg(feature = "debug")]
    pub use crate::debug::{PathingDebugPlugin, PathingGizmos, ShowSearch};
    #[cfg(feature = "ldtk")]
    pub use crate::tilemap::loaders::LdtkNav;
    #[cfg(feature = "tiled")]
    pub use crate::tilemap::loaders::TiledNav;
    pub use crate::{
        agent::BlockReason,
        diagnostics::PathingDiagnosticsPlugin,
        map::{CustomHeuristic, Heuristic, MapError, NavMap, NavProfile, Neighbours},
        plugin::*,
        route::{MovementRange, NavPath, PathError, PathOptions, SearchArena},
        search::{GraphError, GraphPath, GraphSearch, SearchGraph, Strategy},
        tilemap::{
            NavBlocker, NavCost, NavGrid, NavLayer, NavTerrain, NavTextures, NavWall, OnGrid,
            TextureIndices,
        },
    };
}

/// Compiles the code in the manual.
#[cfg(doctest)]
#[doc = include_str!("../docs/maps.md")]
#[doc = include_str!("../docs/orders.md")]
#[doc = include_str!("../docs/bodies.md")]
#[doc = include_str!("../docs/links.md")]
#[doc = include_str!("../docs/crowds.md")]
#[doc = include_str!("../docs/questions.md")]
#[doc = include_str!("../docs/strategies.md")]
#[doc = include_str!("../docs/graphs.md")]
#[cfg_attr(all(feature = "tiled", feature = "ldtk"), doc = include_str!("../docs/loaders.md"))]
#[cfg_attr(feature = "debug", doc = include_str!("../docs/debugging.md"))]
struct Manual;
