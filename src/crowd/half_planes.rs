use bevy::math::Vec2;

/// A body has more neighbours than this only in a pile of bodies, or if it is much larger than they are.
const MOST_PLANES: usize = 16;
const SLACK: f32 = 1e-5;

/// The steps that a body can take without running into its neighbours, wherever they step.
///
/// Each neighbour adds a half-plane that limits motion towards it. Standing still is inside every
/// half-plane, so no crowd can press bodies into each other.
#[derive(Debug, Default)]
pub(super) struct HalfPlanes {
    /// Each half-plane: a unit direction, and how far the body may move in that direction.
    planes: [(Vec2, f32); MOST_PLANES],
    len: usize,
}

impl HalfPlanes {
    #[inline]
    pub(super) fn clear(&mut self) {
        self.len = 0;
    }

    #[inline]
    pub(super) fn limit(&mut self, direction: Vec2, distance: f32) {
        if self.len < MOST_PLANES {
            self.planes[self.len] = (direction, distance);
            self.len += 1;
        } else if let Some(loosest) = self.planes.iter_mut().max_by(|a, b| a.1.total_cmp(&b.1))
            && distance < loosest.1
        {
            *loosest = (direction, distance);
        }
    }

    #[inline]
    pub(super) fn is_open(&self) -> bool {
        self.len == 0
    }

    /// The allowed step that is nearest to `wanted`.
    #[inline]
    pub(super) fn nearest(&self, wanted: Vec2) -> Vec2 {
        let planes = &self.planes[..self.len];
        let mut step = wanted;
        for (index, &(direction, distance)) in planes.iter().enumerate() {
            if step.dot(direction) <= distance + SLACK {
                continue;
            }
            // The best step now lies on this half-plane's boundary, in the interval that earlier ones allow.
            let (foot, along) = (direction * distance, direction.perp());
            let (mut least, mut most) = (f32::NEG_INFINITY, f32::INFINITY);
            for &(other, other_distance) in &planes[..index] {
                let (slope, spare) = (other.dot(along), other_distance - other.dot(foot));
                if slope > SLACK {
                    most = most.min(spare / slope);
                } else if slope < -SLACK {
                    least = least.max(spare / slope);
                }
            }
            step = foot + along * wanted.dot(along).max(least).min(most);
        }
        step
    }

    /// The share of `step` that is allowed.
    #[inline]
    pub(super) fn share_of(&self, step: Vec2) -> f32 {
        let over =
            self.planes[..self.len].iter().filter(|limit| step.dot(limit.0) > limit.1 + SLACK);
        over.fold(1.0, |share, &(direction, distance)| share.min(distance / step.dot(direction)))
    }
}
