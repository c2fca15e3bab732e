use bevy::math::Vec2;

use super::{Body, BodyId, Stance, right_of_way::InheritedClaim};

/// Bodies this near count as touching.
pub(super) const TOUCH: f32 = 0.1;
/// How far walking bodies may press into each other. Crowds of rigid bodies deadlock.
pub(super) const OVERLAP_ALLOWED: f32 = 0.05;
/// A deeper overlap comes only from spawning, or from something that the game moves.
pub(super) const DEEP_OVERLAP: f32 = 1.2 * OVERLAP_ALLOWED;
/// Overlap below this is left alone, so that bodies at rest are still.
const OVERLAP_IGNORED: f32 = 0.01;

/// Two bodies that are close, as seen from `body`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Contact<'a> {
    pub(super) body: &'a Body,
    pub(super) other: &'a Body,
    /// The unit vector from `body` to `other`.
    pub(super) towards: Vec2,
    /// The distance between the bodies' edges.
    pub(super) gap: f32,
}

impl<'a> Contact<'a> {
    #[inline]
    pub(super) fn new(body: &'a Body, other: &'a Body) -> Self {
        let offset = other.position - body.position;
        let distance = offset.length();
        let towards = if distance > 1e-4 {
            offset / distance
        } else {
            (scatter(other.id) - scatter(body.id)).normalize_or(Vec2::X)
        };
        Self { body, other, towards, gap: distance - body.radius - other.radius }
    }

    #[inline]
    pub(super) fn overlaps(&self) -> bool {
        // A goal cluster stays as it was packed, or it would creep apart for a long time.
        let is_packed = self.body.placement.is_in_cluster() && self.other.placement.is_in_cluster();
        self.gap < if is_packed { -DEEP_OVERLAP } else { -OVERLAP_IGNORED }
    }

    /// Wakes `other` if it is asleep and has to move.
    pub(super) fn disturb(&self, wake: &mut impl FnMut(usize)) {
        let seen_by_other =
            Self { body: self.other, other: self.body, towards: -self.towards, gap: self.gap };
        if let Some(agent) = self.other.id.agent()
            && self.other.groups.avoid(self.body.groups)
            && self.other.stance == Stance::Asleep
            && (self.overlaps() || InheritedClaim::new(seen_by_other).is_some())
        {
            wake(agent);
        }
    }
}

/// A point that differs from body to body. It gives bodies at one position a direction to separate in.
fn scatter(id: BodyId) -> Vec2 {
    Vec2::from(
        [0xc13f_a9a9_u32, 0x91e1_0da5].map(|step| (id.bits().wrapping_mul(step) >> 8) as f32),
    )
}
