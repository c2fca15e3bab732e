use bevy::prelude::{Deref, DerefMut};

/// A list that starts with capacity for any usual search. A list that grew on demand would still
/// allocate after minutes of play, in the parts of an arena that are seldom used.
#[derive(Debug, Clone, Deref, DerefMut)]
pub(super) struct Buffer<T>(Vec<T>);

impl<T> Default for Buffer<T> {
    fn default() -> Self {
        Self(Vec::with_capacity(256))
    }
}
