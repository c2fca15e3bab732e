//! x
mod map;
mod route;
mod search;
pub use map::{MapError, NavMap};
pub use route::{NavPath, PathError, PathOptions, SearchArena};
/// x
pub mod prelude {
    pub use crate::*;
}
