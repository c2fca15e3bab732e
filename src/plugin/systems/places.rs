use bevy::prelude::*;

use crate::source::{WorldTransforms, flatten};

/// Finds world positions. Siblings come together, so the last parent's transform is kept.
pub(super) struct Places<'a, 'w, 's> {
    transforms: &'a WorldTransforms<'w, 's>,
    last_parent: Option<(Entity, Option<GlobalTransform>)>,
}

impl<'a, 'w, 's> Places<'a, 'w, 's> {
    pub(super) fn new(transforms: &'a WorldTransforms<'w, 's>) -> Self {
        Self { transforms, last_parent: None }
    }

    /// Where an entity is in the world. It is NaN if an ancestor has no `Transform`, or has one that
    /// flattens the plane.
    #[inline]
    pub(super) fn locate(&mut self, transform: &Transform, parent: Option<&ChildOf>) -> Vec2 {
        parent.map_or(transform.translation.xy(), |parent| {
            self.parent(parent)
                .map_or(Vec2::NAN, |parent| parent.transform_point(transform.translation).xy())
        })
    }

    /// What turns a motion in the world into one of a child's translation.
    pub(super) fn world_to_local(&mut self, parent: &ChildOf) -> Mat2 {
        self.parent(parent).map_or(Mat2::ZERO, |parent| flatten(&parent).matrix2.inverse())
    }

    #[inline]
    fn parent(&mut self, &ChildOf(parent): &ChildOf) -> Option<GlobalTransform> {
        if self.last_parent.is_none_or(|(known, _)| known != parent) {
            let transform = self.transforms.get(parent);
            let is_usable =
                |transform: &GlobalTransform| flatten(transform).matrix2.determinant().is_normal();
            self.last_parent = Some((parent, transform.filter(is_usable)));
        }
        self.last_parent?.1
    }
}
