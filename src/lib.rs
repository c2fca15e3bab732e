#![doc = include_str!("../README.md")]
#![doc = include_str!("../docs/rustdoc.html")]
#![cfg_attr(docsrs, feature(doc_cfg))]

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
    #[cfg(feature = "tiled")]
    pub use crate::tilemap::loaders::TiledNav;
    #[cfg(feature = "ldtk")]
    pub use crate::tilemap::loaders::{LdtkDepth, LdtkNav};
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

#[cfg(doc)]
pub mod manual;
