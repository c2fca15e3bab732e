use std::ops::{Index, IndexMut};

use bevy::math::Vec4;

pub(super) const LANDMARKS: usize = 16;

/// One distance for each landmark, as four vectors in one cache line.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Distances([Vec4; LANDMARKS / 4]);

impl Distances {
    /// Not reached. The value is finite, so that `FAR - FAR` is zero and not NaN.
    pub(super) const FAR: f32 = 1e30;

    pub(super) const fn splat(distance: f32) -> Self {
        Self([Vec4::splat(distance); LANDMARKS / 4])
    }

    #[inline]
    pub(super) fn plus(self, cost: f32) -> Self {
        Self(self.0.map(|lanes| lanes + cost))
    }

    #[inline]
    pub(super) fn zip(self, other: Self, combine: impl Fn(Vec4, Vec4) -> Vec4) -> Self {
        Self(std::array::from_fn(|index| combine(self.0[index], other.0[index])))
    }

    #[inline]
    pub(super) fn greatest_by_lane(self) -> Vec4 {
        let [a, b, c, d] = self.0;
        a.max(b).max(c.max(d))
    }

    #[inline]
    pub(super) fn least(self) -> f32 {
        let [a, b, c, d] = self.0;
        a.min(b).min(c.min(d)).min_element()
    }
}

impl Index<usize> for Distances {
    type Output = f32;

    #[inline]
    fn index(&self, landmark: usize) -> &f32 {
        &self.0[landmark / 4].as_ref()[landmark % 4]
    }
}

impl IndexMut<usize> for Distances {
    #[inline]
    fn index_mut(&mut self, landmark: usize) -> &mut f32 {
        &mut self.0[landmark / 4].as_mut()[landmark % 4]
    }
}
