//! Whether links can shorten a way, and which to take.

mod bounds;
mod spot;
mod tour;

pub(super) use bounds::SHORT_WAY;
pub(crate) use bounds::links_may_help;
pub(crate) use spot::Spot;
pub(crate) use tour::Tour;
