//! `polyanya`, on a constrained Delaunay mesh of the floor whose polygons are merged.

use std::collections::HashMap;

use bevy::math::{IVec2, UVec2, Vec2Swizzles};
use polyanya::{Mesh, Trimesh};
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use super::Peer;
use crate::scenario::Grid;

pub struct Polyanya(Mesh);

impl Polyanya {
    pub fn new(grid: &Grid) -> Self {
        let mut triangulation = ConstrainedDelaunayTriangulation::<Point2<f64>>::new();
        for [from, to] in outline(grid) {
            let [from, to] = [from, to]
                .map(|corner| Point2::new(f64::from(corner.x) - 0.5, f64::from(corner.y) - 0.5));
            triangulation.add_constraint_edge(from, to).expect("the corners are finite");
        }
        let (mut vertices, mut numbers) = (Vec::new(), HashMap::new());
        let floor = triangulation.inner_faces().filter(|face| {
            grid.is_floor(IVec2::new(
                face.center().x.round() as i32,
                face.center().y.round() as i32,
            ))
        });
        let triangles = floor.map(|face| {
            face.vertices().map(|vertex| {
                *numbers.entry(vertex.fix()).or_insert_with(|| {
                    vertices.push(glam::Vec2::new(
                        vertex.position().x as f32,
                        vertex.position().y as f32,
                    ));
                    vertices.len() - 1
                })
            })
        });
        let triangles = triangles.collect();
        let mut mesh = Mesh::try_from(Trimesh { vertices, triangles }).expect("the map has floor");
        while mesh.merge_polygons() {}
        mesh.bake();
        Self(mesh)
    }
}

impl Peer for Polyanya {
    fn corners(&self, start: UVec2, goal: UVec2) -> Option<usize> {
        let [start, goal] = [start, goal].map(|tile| glam::Vec2::new(tile.x as f32, tile.y as f32));
        Some(self.0.path(start, goal)?.path.len())
    }
}

/// The longest straight borders between floor and wall, by the tiles whose lower corners they join.
fn outline(grid: &Grid) -> Vec<[IVec2; 2]> {
    let mut borders = Vec::new();
    for along in [IVec2::X, IVec2::Y] {
        let (across, size) = (along.yx(), grid.size.as_ivec2());
        for line in 0..=size.dot(across) {
            let tiles: Vec<_> =
                (0..size.dot(along)).map(|step| line * across + step * along).collect();
            let sides = |&tile: &IVec2| [tile, tile - across].map(|side| grid.is_floor(side));
            let runs = tiles
                .chunk_by(|a, b| sides(a) == sides(b))
                .filter(|run| sides(&run[0])[0] != sides(&run[0])[1]);
            borders.extend(runs.map(|run| [run[0], run[run.len() - 1] + along]));
        }
    }
    borders
}
