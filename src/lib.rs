#![doc = include_str!("../README.md")]
#![doc = include_str!("../docs/rustdoc.html")]
#![cfg_attr(docsrs, feature(doc_cfg))]

// Each module imports only from those above it. Those above `source` run no system and read no entity.
mod util;

mod search;

mod map;

mod path;

mod crowd;

mod agent;

mod behavior;

mod locomotion;

mod world;

mod planner;

mod source;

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
    pub use crate::source::loaders::TiledNav;
    #[cfg(feature = "ldtk")]
    pub use crate::source::loaders::{LdtkDepth, LdtkNav};
    pub use crate::{
        agent::{BlockReason, FailReason, InvalidValue, PathStatus, WaitReason},
        diagnostics::PathingDiagnosticsPlugin,
        map::{CustomHeuristic, Heuristic, MapError, NavMap, NavProfile, Neighbours},
        path::{MovementRange, NavPath, PathError, PathOptions, SearchArena},
        plugin::*,
        search::{GraphError, GraphPath, GraphSearch, SearchGraph, Strategy},
        source::{
            NavBlocker, NavCost, NavGrid, NavLayer, NavTerrain, NavTextures, NavWall, OnGrid,
            TextureIndices,
        },
    };
}

#[cfg(doc)]
pub mod manual;
