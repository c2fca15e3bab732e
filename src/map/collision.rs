//! Keeping bodies out of walls.

use bevy::math::{BVec2, IVec2, Vec2};

use super::{Cells, Margin, Shape, shape::RING, sight::reach};

/// Smaller bodies collide as if they had this radius, which bounds the steps of a slide.
pub(crate) const LEAST_RADIUS: f32 = 0.05;

/// In tiles. The chunks of a map may lie much farther apart.
const LONGEST_SLIDE: i32 = 1 << 15;

/// The shape of a body's corner where it meets the corner of a wall.
#[derive(Clone, Copy)]
enum Corner {
    Round,
    Sharp,
}

impl Cells {
    /// Moves a round body by `motion`, sliding along the walls in its way. A body whose centre is
    /// in a wall can move within that tile and out of it, but into no other wall.
    #[inline(always)]
    pub(crate) fn slide(&self, from: Vec2, motion: Vec2, radius: f32) -> Vec2 {
        let to = from + motion;
        // A body that moves less than half a tile stays within the tiles around its end point.
        if motion.abs().max_element() < 0.5 && self.is_in_the_open(self.lattice.cell_at(to)) {
            return to;
        }
        self.slide_near_walls(from, motion, self.lattice.rim(radius).max(LEAST_RADIUS))
    }

    fn slide_near_walls(&self, from: Vec2, motion: Vec2, radius: f32) -> Vec2 {
        // A step shorter than the radius can't carry the centre into a wall.
        let longest_step = if self.lattice.shape() == Shape::Square { 0.7 } else { 0.4 } * radius;
        if motion.length_squared() <= longest_step * longest_step {
            return self.step(from, motion, radius);
        }
        let across_map = self.bounds().size().element_sum().min(LONGEST_SLIDE) as f32 + 2.0;
        let motion = motion.as_dvec2().clamp_length_max(across_map.into()).as_vec2();
        if self.sees(from, from + motion, Margin::for_radius(radius)) {
            return self.step(from + motion, Vec2::ZERO, radius);
        }
        let steps = (motion.length() / longest_step) as u32 + 1;
        (0..steps).fold(from, |at, _| self.step(at, motion / steps as f32, radius))
    }

    #[inline]
    fn step(&self, from: Vec2, motion: Vec2, radius: f32) -> Vec2 {
        let (is_wall, to) = (|cell| !self.is_floor(cell), from + motion);
        if self.is_floor_at(to) {
            self.push_out(to, radius, Corner::Round, is_wall)
        } else if self.is_floor_at(from) {
            // The body began too near a wall: the wall was built beside it, or the game put it there.
            self.push_out(from, radius, Corner::Round, is_wall)
        } else if self.lattice.cell_at(from) == self.lattice.cell_at(to) {
            to
        } else {
            from
        }
    }

    /// Where a body stands in order to be at `point`. A wide body that does not fit there stands on
    /// the nearest cell from which it covers that tile, if there is such a cell.
    pub(crate) fn footing_on(&self, point: Vec2) -> Vec2 {
        let near = |cell| self.lattice.inside(cell, point, Margin::for_radius(0.0));
        if self.is_floor_at(point) {
            return point;
        }
        let places = self.floor_covering(point).map(near);
        places.min_by(|a, b| a.distance(point).total_cmp(&b.distance(point))).unwrap_or(point)
    }

    /// The cell of [`footing_on`](Self::footing_on).
    pub(crate) fn footing_cell(&self, point: Vec2) -> IVec2 {
        self.lattice.cell_at(self.footing_on(point))
    }

    /// The cells that a body can stand on, and from which it covers the tile at `point`.
    pub(crate) fn floor_covering(&self, point: Vec2) -> impl Iterator<Item = IVec2> {
        let cells = self.lattice.covering(self.lattice.shape().tile_at(point));
        cells.filter(|&cell| self.is_floor(cell))
    }

    /// A point near `point`, in the same cell, that keeps `margin` from every wall.
    pub(crate) fn clear_of_walls(&self, point: Vec2, margin: Margin) -> Vec2 {
        self.push_out(point, margin.get(), Corner::Sharp, |cell| !self.is_floor(cell))
    }

    /// As [`clear_of_walls`](Self::clear_of_walls), and clear of cells with another cost too.
    pub(crate) fn clear_of_other_ground(&self, point: Vec2, margin: Margin) -> Vec2 {
        let cost = self.cost(self.lattice.cell_at(point));
        self.push_out(point, margin.get(), Corner::Sharp, |cell| {
            !self.is_floor(cell) || self.cost(cell) != cost
        })
    }

    #[inline]
    fn push_out(
        &self,
        point: Vec2,
        radius: f32,
        corner: Corner,
        is_wall: impl Fn(IVec2) -> bool,
    ) -> Vec2 {
        let cell = self.lattice.cell_at(point);
        let (centre, is_wall) = (self.lattice.centre(cell), |step| is_wall(cell + step));
        let pushed = match self.lattice.shape() {
            Shape::Square => out_of_squares(point - centre, radius, corner, is_wall),
            Shape::Hexagon => out_of_hexagons(point - centre, radius, corner, is_wall),
        };
        pushed.map_or(point, |offset| centre + offset)
    }
}

/// Where a body at `offset` from the centre of its cell must go, if it is too near a wall.
///
/// A body no wider than a cell reaches only the three cells around its nearest corner.
#[inline]
fn out_of_squares(
    offset: Vec2,
    radius: f32,
    corner: Corner,
    is_wall: impl Fn(IVec2) -> bool,
) -> Option<Vec2> {
    let side = IVec2::select(offset.cmplt(Vec2::ZERO), IVec2::NEG_ONE, IVec2::ONE);
    let overhang = offset.abs() - (0.5 - radius);
    let mut pushed = BVec2::new(
        overhang.x > 0.0 && is_wall(side * IVec2::X),
        overhang.y > 0.0 && is_wall(side * IVec2::Y),
    );
    if !pushed.any() && overhang.x > 0.0 && overhang.y > 0.0 && is_wall(side) {
        match corner {
            Corner::Sharp => pushed = BVec2::new(overhang.x < overhang.y, overhang.x >= overhang.y),
            Corner::Round => {
                let corner = 0.5 * side.as_vec2();
                if offset.distance_squared(corner) < radius * radius {
                    let away = (offset - corner).normalize_or(-side.as_vec2().normalize());
                    return Some(corner + radius * away);
                }
            }
        }
    }
    pushed.any().then(|| Vec2::select(pushed, (0.5 - radius) * side.as_vec2(), offset))
}

/// Like [`out_of_squares`], for hexagons. Their jagged walls would catch a sliding body, so the body keeps
/// off straight lines past their corners: walls have a capped barycentric weight in its triangle of centres.
fn out_of_hexagons(
    offset: Vec2,
    radius: f32,
    corner: Corner,
    is_wall: impl Fn(IVec2) -> bool,
) -> Option<Vec2> {
    let room = 1.0 - reach(radius, Shape::Hexagon);
    // The walls' weight at a point, and the offset that raises the weight by 1.
    let weigh = |at: Vec2| {
        let sides = (0..6).map(|side| [RING[side], RING[(side + 1) % 6]]);
        let shares = |[a, b]: [IVec2; 2]| [at.perp_dot(b.as_vec2()), a.as_vec2().perp_dot(at)];
        let side @ [a, b] =
            sides.clone().find(|&side| shares(side).iter().all(|&share| share >= 0.0))?;
        let [of_a, of_b] = shares(side);
        match side.map(&is_wall) {
            [false, false] => None,
            [true, false] => Some((of_a, a.as_vec2() - 0.5 * b.as_vec2())),
            [false, true] => Some((of_b, b.as_vec2() - 0.5 * a.as_vec2())),
            [true, true] => Some((of_a + of_b, 0.5 * (a + b).as_vec2())),
        }
        .filter(|&(weight, _)| weight > room)
    };
    let mut at = Shape::Hexagon.to_cells(offset);
    let (weight, uphill) = weigh(at)?;
    if matches!(corner, Corner::Round) {
        at -= (weight - room) * uphill;
    }
    // In a corner, the push may end in another wall. Moving towards the cell's centre is always safe.
    Some(Shape::Hexagon.to_ground(weigh(at).map_or(at, |(weight, _)| at * (room / weight))))
}
