//! Keeping bodies out of walls.

use bevy::math::{BVec2, IVec2, Vec2};

use super::{Cells, Margin, tile_at};

/// Smaller bodies collide as if they had this radius, which bounds the steps of a slide.
pub(crate) const LEAST_RADIUS: f32 = 0.05;

/// What a body's corner is like where it meets the corner of a wall.
#[derive(Clone, Copy)]
enum Shape {
    Round,
    Square,
}

impl Cells {
    /// Moves a round body by `motion`, sliding along the walls in its way. One whose centre is in
    /// a wall can move in that tile and out of it, but into no other wall.
    #[inline(always)]
    pub(crate) fn slide(&self, from: Vec2, motion: Vec2, radius: f32) -> Vec2 {
        let to = from + motion;
        // One that moves less than half a tile stays within the tiles round where it ends.
        if motion.abs().max_element() < 0.5 && self.is_in_the_open(tile_at(to)) {
            return to;
        }
        self.slide_near_walls(from, motion, radius.clamp(LEAST_RADIUS, 0.5))
    }

    fn slide_near_walls(&self, from: Vec2, motion: Vec2, radius: f32) -> Vec2 {
        // A step shorter than the radius can't carry the centre into a wall.
        let longest_step = 0.7 * radius;
        if motion.length_squared() <= longest_step * longest_step {
            return self.step(from, motion, radius);
        }
        let across_map = self.bounds().size().element_sum() as f32 + 2.0;
        let motion = motion.as_dvec2().clamp_length_max(across_map.into()).as_vec2();
        if self.sees(from, from + motion, Margin::for_radius(radius)) {
            return self.step(from + motion, Vec2::ZERO, radius);
        }
        let steps = (motion.length() / longest_step) as u32 + 1;
        (0..steps).fold(from, |at, _| self.step(at, motion / steps as f32, radius))
    }

    #[inline]
    fn step(&self, from: Vec2, motion: Vec2, radius: f32) -> Vec2 {
        let is_wall = |tile| !self.is_floor(tile);
        if !is_wall(tile_at(from + motion)) {
            push_out(from + motion, radius, Shape::Round, is_wall)
        } else if !is_wall(tile_at(from)) {
            // It began too near: a wall was built beside it, or the game put it there.
            push_out(from, radius, Shape::Round, is_wall)
        } else if tile_at(from) == tile_at(from + motion) {
            from + motion
        } else {
            from
        }
    }

    /// The nearest point to `point`, in the same tile, that keeps `margin` from every wall.
    pub(crate) fn clear_of_walls(&self, point: Vec2, margin: Margin) -> Vec2 {
        push_out(point, margin.get(), Shape::Square, |tile| !self.is_floor(tile))
    }

    /// As [`clear_of_walls`](Self::clear_of_walls), and clear of tiles with another cost too.
    pub(crate) fn clear_of_other_ground(&self, point: Vec2, margin: Margin) -> Vec2 {
        let cost = self.cost(tile_at(point));
        push_out(point, margin.get(), Shape::Square, |tile| {
            !self.is_floor(tile) || self.cost(tile) != cost
        })
    }
}

/// A body no wider than a tile reaches only the three tiles round the corner that it is nearest to.
#[inline]
fn push_out(point: Vec2, radius: f32, shape: Shape, is_wall: impl Fn(IVec2) -> bool) -> Vec2 {
    let tile = tile_at(point);
    let offset = point - tile.as_vec2();
    let side = IVec2::select(offset.cmplt(Vec2::ZERO), IVec2::NEG_ONE, IVec2::ONE);
    let overhang = offset.abs() - (0.5 - radius);
    let mut pushed = BVec2::new(
        overhang.x > 0.0 && is_wall(tile + side * IVec2::X),
        overhang.y > 0.0 && is_wall(tile + side * IVec2::Y),
    );
    if !pushed.any() && overhang.x > 0.0 && overhang.y > 0.0 && is_wall(tile + side) {
        match shape {
            Shape::Square => pushed = BVec2::new(overhang.x < overhang.y, overhang.x >= overhang.y),
            Shape::Round => {
                let corner = tile.as_vec2() + 0.5 * side.as_vec2();
                if point.distance_squared(corner) < radius * radius {
                    let away = (point - corner).normalize_or(-side.as_vec2().normalize());
                    return corner + radius * away;
                }
            }
        }
    }
    Vec2::select(pushed, tile.as_vec2() + (0.5 - radius) * side.as_vec2(), point)
}
