use bevy::math::Vec2;

/// A side of a channel, as seen by someone walking it.
#[derive(Debug, Clone, Copy)]
pub(super) enum Side {
    Left,
    Right,
}

/// The corners that the shortest path to one side's latest corner would bend at.
#[derive(Debug, Clone, Default)]
struct Chain {
    points: Vec<Vec2>,
    /// Where the apex, which both chains begin with, is in `points`.
    apex: usize,
}

/// Pulls a string taut through a channel in linear time: the funnel method of Lee and Preparata.
#[derive(Debug, Clone, Default)]
pub(super) struct Funnel {
    chains: [Chain; 2],
    /// The path up to the apex, which no later corner can change.
    corners: Vec<Vec2>,
}

impl Funnel {
    pub(super) fn begin(&mut self, start: Vec2) {
        self.corners.clear();
        self.add_straight(start);
    }

    pub(super) fn corners(&self) -> &[Vec2] {
        &self.corners
    }

    /// Goes straight on to `point`, and opens a new funnel there.
    pub(super) fn add_straight(&mut self, point: Vec2) {
        if self.corners.last() != Some(&point) {
            self.corners.push(point);
        }
        for chain in &mut self.chains {
            chain.points.clear();
            chain.points.push(point);
            chain.apex = 0;
        }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, side: Side, corner: Vec2) {
        let [left, right] = &mut self.chains;
        let (own, other, outward) = match side {
            Side::Left => (left, right, 1.0),
            Side::Right => (right, left, -1.0),
        };
        let lies_outward =
            |from: Vec2, to: Vec2| outward * (to - from).perp_dot(corner - from) > 0.0;
        while let [.., from, to] = own.points[own.apex..] {
            if lies_outward(from, to) {
                own.points.push(corner);
                return;
            }
            own.points.pop();
        }
        // It is in sight of the apex, unless it lies behind the other side's first corners.
        while let [from, to, ..] = other.points[other.apex..]
            && outward * (to - from).perp_dot(corner - from) < 0.0
        {
            other.apex += 1;
            own.points[own.apex] = to;
            self.corners.push(to);
        }
        if own.points[own.apex] != corner {
            own.points.push(corner);
        }
    }

    /// Ends the path at `end`.
    pub(super) fn close(&mut self, end: Vec2) {
        self.add(Side::Right, end);
        let [_, right] = &self.chains;
        self.corners.extend_from_slice(&right.points[right.apex + 1..]);
    }
}
