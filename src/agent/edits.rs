//! The latest edits to a map, so that an agent can tell cheaply that none concerns its route.

use std::collections::VecDeque;

use bevy::math::{IRect, IVec2, Vec2};

use crate::map::{Shape, own_area};

/// An agent that has missed more areas than this takes it that one of them concerns it.
const REMEMBERED: usize = 256;
/// Edits this near each other make one area, up to a side of `WIDEST`.
const NEAR: i32 = 2;
const WIDEST: i32 = 64;

/// What has become of a tile.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Edit {
    Wall,
    Cost,
    Opening,
}

#[derive(Debug, Clone, Copy)]
struct Area {
    tiles: IRect,
    /// That of its latest edit.
    revision: u64,
    is_opening: bool,
}

#[derive(Debug, Default)]
pub(super) struct Edits {
    /// Counts them.
    pub(super) revision: u64,
    /// The latest that may have made another route better.
    last_improvement: u64,
    /// The latest that may have brought a goal into reach, which a new cost does not.
    pub(super) last_opening: u64,
    areas: VecDeque<Area>,
    /// The latest that is in none of the areas.
    forgotten: u64,
    /// How many revisions stand for edits to other maps, and how many such edits there have been.
    borrowed: u64,
    elsewhere: u64,
}

/// The least that a way by any edit can be long, and that a way by any opening can.
#[derive(Debug, Clone, Copy)]
pub(super) struct Nearness {
    pub(super) by_edit: f32,
    pub(super) by_opening: f32,
}

impl Edits {
    pub(super) fn note(&mut self, tile: IVec2, edit: Edit) {
        self.revision += 1;
        let is_opening = edit != Edit::Wall;
        if is_opening {
            self.last_improvement = self.revision;
        }
        if edit == Edit::Opening {
            self.last_opening = self.revision;
        }
        let mut area = Area { tiles: own_area(tile), revision: self.revision, is_opening };
        if let Some(last) = self.areas.pop_back_if(|last| {
            last.tiles.inflate(NEAR).contains(tile)
                && last.tiles.union_point(tile).size().max_element() < WIDEST
        }) {
            area.tiles = last.tiles.union_point(tile);
            area.is_opening |= last.is_opening;
        }
        self.areas.reserve(REMEMBERED - self.areas.len());
        if self.areas.len() == REMEMBERED {
            self.forgotten = self.areas.pop_front().map_or(0, |area| area.revision);
        }
        self.areas.push_back(area);
    }

    /// Something has changed that may make any route better or worse.
    pub(super) fn note_anywhere(&mut self) {
        self.revision += 1;
        [self.last_improvement, self.last_opening, self.forgotten] = [self.revision; 3];
    }

    /// The revisions of this map itself.
    pub(super) fn own(&self) -> u64 {
        self.revision - self.borrowed
    }

    /// Notes the sum of the other maps' own revisions. Routes that stay on this map are not concerned.
    pub(super) fn note_others(&mut self, revisions: u64) {
        if std::mem::replace(&mut self.elsewhere, revisions) != revisions {
            (self.revision, self.borrowed) = (self.revision + 1, self.borrowed + 1);
            [self.last_improvement, self.last_opening] = [self.revision; 2];
        }
    }

    /// For ways between two `ends`, by the edits since `revision`. Also how many areas that took.
    pub(super) fn nearness(
        &self,
        revision: u64,
        ends: [Vec2; 2],
        shape: Shape,
    ) -> (Nearness, usize) {
        let unless = |is_known: bool| if is_known { f32::INFINITY } else { 0.0 };
        let mut nearness = Nearness {
            by_edit: unless(revision >= self.forgotten),
            by_opening: unless(revision >= self.forgotten.min(self.last_improvement)),
        };
        let [from, to] = ends.map(|end| shape.tile_at(end));
        let missed = self.areas.iter().rev().take_while(|area| area.revision > revision);
        let looked_at = missed.map(|area| {
            let [there, on] =
                [from, to].map(|end| (shape.distance_squared(end, area.tiles) as f32).sqrt());
            nearness.by_edit = nearness.by_edit.min(there + on);
            if area.is_opening {
                nearness.by_opening = nearness.by_opening.min(there + on);
            }
        });
        let looked_at = looked_at.count();
        (nearness, looked_at)
    }
}
