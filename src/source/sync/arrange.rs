//! Gives each grid its tiling, and places the grid's tilemaps on that tiling.

use bevy::{ecs::entity::EntityHashSet, prelude::*};
use smallvec::SmallVec;

use super::Unsettled;
use crate::{
    agent::WorldId,
    source::{
        GridSpace, Grids, NavGrid, Numbering, WorldTransforms,
        layer::Layer,
        layout::{Extent, overlap},
        survey::Hierarchy,
        tiling::{Misfit, Tiling},
    },
};

/// The most tilemaps that one error names.
const MOST_NAMED: usize = 8;

pub(super) fn arrange_grids(
    roots: Query<Entity, With<NavGrid>>,
    (hierarchy, transforms): (Hierarchy, WorldTransforms),
    mut grids: ResMut<Grids>,
    mut unsettled: ResMut<Unsettled>,
    mut refused: Local<EntityHashSet>,
    mut tilemaps: Local<Vec<Entity>>,
) {
    while let Some(gone) = grids.grids.values().find(|grid| !roots.contains(grid.entity)) {
        let root = gone.entity;
        grids.remove(root);
    }
    refused.retain(|&root| roots.contains(root));
    for root in &roots {
        let to_world = transforms.get(root);
        let space = |tiling| GridSpace::new(tiling, to_world.as_ref());
        // A refused grid is arranged again only when its tilemaps change or its transform is valid.
        if unsettled.contains(&root) || refused.contains(&root) && space(default()).is_ok() {
            Arrangement::new(root, &mut grids, &mut tilemaps).settle(&hierarchy);
        }
        let Some(id) = grids.owned_by(root) else { continue };
        match space(grids.grids[id].tiling) {
            Ok(space) => {
                refused.remove(&root);
                if grids.spaces.insert(id, space) != Some(space) {
                    grids.note_layout_change();
                }
            }
            Err(error) => {
                grids.remove(root);
                if refused.insert(root) {
                    error!("The `NavGrid` on {} can't be used: {error}", hierarchy.describe(root));
                }
            }
        }
    }
    unsettled.clear();
}

struct Arrangement<'a> {
    root: Entity,
    grids: &'a mut Grids,
    /// The grid's tilemaps that are loaded, lowest first.
    tilemaps: &'a [Entity],
}

impl<'a> Arrangement<'a> {
    fn new(root: Entity, grids: &'a mut Grids, tilemaps: &'a mut Vec<Entity>) -> Self {
        tilemaps.clear();
        let own = grids.layers.iter().filter(|(_, layer)| layer.inherited.grid == root);
        tilemaps.extend(own.map(|(&tilemap, _)| tilemap));
        tilemaps.sort_unstable_by(|a, b| {
            let (a, b) = (&grids.layers[a], &grids.layers[b]);
            a.z().total_cmp(&b.z()).then(a.serial.cmp(&b.serial))
        });
        tilemaps.retain(|&tilemap| {
            let is_loaded = grids.layers[&tilemap].is_loaded();
            if !is_loaded {
                grids.lift(tilemap);
            }
            is_loaded
        });
        Self { root, grids, tilemaps }
    }

    fn settle(mut self, hierarchy: &Hierarchy) {
        if self.tilemaps.is_empty() {
            return self.grids.remove(self.root);
        }
        self.follow_common_move();
        let id = self.choose_tiling();
        let misfits = self.lay_tilemaps(id, hierarchy);
        if !misfits.is_empty() {
            self.report(&misfits, hierarchy);
        }
        self.follow_editor_numbers(id);
        // Cells that are almost flat don't even line up with themselves.
        if self.grids.grids[id].bounds == IRect::EMPTY {
            self.grids.remove(self.root);
        }
    }

    fn layers(&self) -> impl Iterator<Item = &Layer> + Clone {
        self.tilemaps.iter().map(|tilemap| &self.grids.layers[tilemap])
    }

    /// If all tilemaps move together, the tiling moves with them, and no cell changes.
    fn follow_common_move(&mut self) {
        let laid = || self.layers().filter_map(|layer| Some((layer, layer.place?)));
        let Some((first, (id, extent))) = laid().next() else { return };
        let moved = first.tiling.with_origin_as(extent.origin);
        if laid().all(|(layer, (_, extent))| layer.has_moved && layer.fit(&moved) == Ok(extent)) {
            let numbering = Numbering::new(&moved, first);
            self.tilemaps.iter().for_each(|&tilemap| self.grids.note_departure(tilemap));
            let grid = &mut self.grids.grids[id];
            (grid.tiling, grid.numbering) = (moved, numbering);
        }
    }

    /// Keeps the grid's world if possible, and with it the index and all routes.
    fn choose_tiling(&mut self) -> WorldId {
        let known = self.grids.owned_by(self.root).map(|id| (id, &self.grids.grids[id]));
        let known = known.filter(|(_, grid)| !self.has_outgrown(&grid.tiling));
        let fit = |layer: &Layer| layer.fit(&known?.1.tiling).ok();
        let has_survivor = self.layers().any(|layer| layer.place.is_some() && fit(layer).is_some());
        if let Some((id, _)) = known.filter(|_| has_survivor)
            && (self.layers().all(|layer| fit(layer).is_some()) || fit(self.reference()).is_some())
        {
            return id;
        }
        let reference = self.reference();
        let kept = known
            .filter(|(_, grid)| {
                self.layers().filter_map(fit).any(|extent| overlap(extent.bounds(), grid.bounds))
            })
            .map(|(id, _)| id)
            .zip(fit(reference));
        let origin = kept.map_or(IVec2::ZERO, |(_, extent)| extent.origin);
        let tiling = reference.tiling.with_origin_as(origin);
        let numbering = Numbering::new(&tiling, reference);
        let id = kept.map_or_else(|| self.grids.create(self.root, tiling), |(id, _)| id);
        let grid = &mut self.grids.grids[id];
        (grid.tiling, grid.numbering) = (tiling, numbering);
        id
    }

    /// A level from an editor brings its own numbering, even if it reuses the world of an earlier level.
    fn follow_editor_numbers(&mut self, id: WorldId) {
        let lowest = self.layers().find(|layer| layer.place.is_some());
        if let Some(layer) = lowest.filter(|layer| layer.inherited.first_tile.is_some()) {
            self.grids.grids[id].numbering = Numbering::new(&self.grids.grids[id].tiling, layer);
        }
    }

    /// Whether streamed chunks have moved so far that the cells need a new origin.
    fn has_outgrown(&self, tiling: &Tiling) -> bool {
        let reaches_all =
            |tiling: &Tiling| self.layers().all(|layer| layer.fit(tiling) != Err(Misfit::TooFar));
        !reaches_all(tiling) && reaches_all(&self.reference().tiling)
    }

    /// The tilemap that the others must line up with: the one with the `NavGrid`, or else the one that most
    /// layers agree with. Ties go to the largest area, then the lowest. Chunks at one z are one layer.
    fn reference(&self) -> &Layer {
        if self.tilemaps.contains(&self.root) {
            return &self.grids.layers[&self.root];
        }
        let mut best = (&self.grids.layers[&self.tilemaps[0]], (0, 0.0));
        let mut tried = SmallVec::<[&Layer; 4]>::new();
        for candidate in self.layers().filter(|layer| layer.has_tiles()) {
            let agrees = |layer: &&Layer| layer.has_tiles() && layer.fit(&candidate.tiling).is_ok();
            if tried.iter().any(agrees) {
                continue;
            }
            tried.push(candidate);
            let (mut layers, mut tiles, mut last_z) = (0, 0, None);
            for layer in self.layers().filter(agrees) {
                layers += usize::from(last_z.replace(layer.z()) != Some(layer.z()));
                tiles += layer.statements.count();
            }
            let area = tiles as f32 * candidate.tiling.to_grid.matrix2.determinant().abs();
            if (layers, area) > best.1 {
                best = (candidate, (layers, area));
            }
        }
        best.0
    }

    /// Returns the tilemaps that don't line up, and have not been reported.
    fn lay_tilemaps(&mut self, id: WorldId, hierarchy: &Hierarchy) -> Vec<(Entity, Misfit)> {
        let (mut misfits, mut bounds) = (Vec::new(), IRect::EMPTY);
        for &tilemap in self.tilemaps {
            let layer = &self.grids.layers[&tilemap];
            let fit = layer.fit(&self.grids.grids[id].tiling);
            let place = fit.ok().map(|extent| (id, extent));
            if place != layer.place {
                self.grids.lift(tilemap);
                fit.into_iter().for_each(|extent| self.lay(tilemap, id, extent, hierarchy));
            }
            let Some(layer) = self.grids.layers.get_mut(&tilemap) else { continue };
            (layer.place, layer.has_moved) = (place, false);
            match fit {
                Ok(extent) => bounds = bounds.union(extent.bounds()),
                Err(misfit) if layer.has_tiles() && !layer.is_reported => {
                    layer.is_reported = true;
                    misfits.push((tilemap, misfit));
                }
                Err(_) => {}
            }
        }
        self.grids.grids[id].bounds = bounds;
        misfits
    }

    fn lay(&mut self, tilemap: Entity, id: WorldId, extent: Extent, hierarchy: &Hierarchy) {
        let Grids { grids, layers, .. } = &mut *self.grids;
        grids[id].stack.lay(tilemap, extent, |other| {
            hierarchy.is_over((tilemap, layers[&tilemap].z()), (other, layers[&other].z()))
        });
        self.grids.note_layout_change();
    }

    fn report(&self, misfits: &[(Entity, Misfit)], hierarchy: &Hierarchy) {
        let mut faults: Vec<_> = (misfits.iter().take(MOST_NAMED))
            .map(|&(tilemap, misfit)| format!("{} {misfit}", hierarchy.describe(tilemap)))
            .collect();
        let unnamed = misfits.len() - faults.len();
        faults.extend((unnamed > 0).then(|| format!("and {unnamed} more")));
        let laid = self.tilemaps.iter().find(|tilemap| self.grids.layers[*tilemap].place.is_some());
        error!(
            "The `NavGrid` on {} leaves out tilemaps that don't line up with {}: {}. Put \
             `NavLayer::Ignored` on those that are decoration.",
            hierarchy.describe(self.root),
            hierarchy.describe(*laid.unwrap_or(&self.root)),
            faults.join("; "),
        );
    }
}
