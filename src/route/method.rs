use bevy::reflect::Reflect;

use super::Ask;
use crate::{map::Heuristic, search::Strategy};

/// How a request is searched for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Reflect)]
pub(crate) struct Method {
    pub(crate) strategy: Strategy,
    pub(crate) heuristic: Option<Heuristic>,
}

impl Ask {
    pub(crate) fn with(self, Method { strategy, heuristic }: Method) -> Self {
        Self { strategy, heuristic, ..self }
    }
}
