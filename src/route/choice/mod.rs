//! Choosing where to go: the nearest of many goals, or a refuge.

mod contest;
mod refuge;

pub(crate) use contest::Contest;
pub(super) use refuge::Refuge;
