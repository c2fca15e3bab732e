//! The latest edits to a map, so that an agent can tell cheaply that none concerns its route.

use std::collections::VecDeque;

use bevy::math::{IRect, IVec2, Vec2};

use crate::{
    agent::Revisions,
    map::{Shape, own_area},
};

/// An agent that has missed more areas than this assumes that one of them concerns its route.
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
    /// The revision of the area's latest edit.
    revision: u64,
    is_opening: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Edits {
    pub(crate) revisions: Revisions,
    /// The latest revision that may have made another route better.
    last_improvement: u64,
    areas: VecDeque<Area>,
    /// The latest revision that is in none of the areas.
    forgotten: u64,
    /// How many revisions stand for edits to other maps, and how many such edits there have been.
    borrowed: u64,
    elsewhere: u64,
}

/// Lower bounds on the length of a way that passes any edit, and of one that passes any opening.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Nearness {
    pub(crate) by_edit: f32,
    pub(crate) by_opening: f32,
}

impl Edits {
    pub(super) fn note(&mut self, tile: IVec2, edit: Edit) {
        self.revisions.latest += 1;
        let is_opening = edit != Edit::Wall;
        if is_opening {
            self.last_improvement = self.revisions.latest;
        }
        if edit == Edit::Opening {
            self.revisions.last_opening = self.revisions.latest;
        }
        let mut area = Area { tiles: own_area(tile), revision: self.revisions.latest, is_opening };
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
        self.revisions.latest += 1;
        [self.last_improvement, self.revisions.last_opening, self.forgotten] =
            [self.revisions.latest; 3];
    }

    /// The revisions of this map itself.
    pub(crate) fn own(&self) -> u64 {
        self.revisions.latest - self.borrowed
    }

    /// Notes the sum of the other maps' own revisions. Routes that stay on this map are not concerned.
    pub(crate) fn note_others(&mut self, revisions: u64) {
        if std::mem::replace(&mut self.elsewhere, revisions) != revisions {
            (self.revisions.latest, self.borrowed) = (self.revisions.latest + 1, self.borrowed + 1);
            [self.last_improvement, self.revisions.last_opening] = [self.revisions.latest; 2];
        }
    }

    /// The bounds for ways between two `ends`, from the edits since `revision`, and how many areas were read.
    pub(crate) fn nearness(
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
