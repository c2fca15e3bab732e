use std::num::NonZero;

use bevy::{math::IVec2, platform::collections::HashMap};

use crate::{agent::AgentId, util::prefetch};

const SIDE: i32 = 8;
/// Room for this many blocks is taken at once, so that a small crowd can spread out and need no more.
const USUAL_BLOCKS: usize = 256;

/// How an agent uses a tile.
#[derive(Debug, Clone, Copy)]
pub(super) enum Use {
    /// It stands there, or is stepping on to it.
    Holds,
    /// It is stepping off it.
    Leaves,
}

/// For each use, one more than the agent's number.
type Tile = [Option<NonZero<u32>>; 2];

/// Each of its rows fills one cache line.
#[derive(Debug, Clone, Default)]
#[repr(align(64))]
struct Block([[Tile; SIDE as usize]; SIDE as usize]);

/// The agents that use each tile, in square blocks, so that all that one step reads lies together.
#[derive(Debug, Default)]
pub(super) struct Users {
    /// Where each block that is in use is stored, and how many uses it holds.
    places: HashMap<IVec2, (u32, u32)>,
    blocks: Vec<Block>,
    unused: Vec<u32>,
}

impl Users {
    /// Twice as much as is needed, or the marks that removals leave would make the table grow.
    pub(super) fn reserve(&mut self) {
        let needed = self.places.len().max(USUAL_BLOCKS);
        self.places.reserve(if self.places.capacity() < 2 * needed { 3 * needed } else { 0 });
        self.blocks.reserve(needed.saturating_sub(self.blocks.len()));
        self.unused.reserve(self.blocks.capacity() - self.unused.len());
    }

    #[inline]
    pub(super) fn get(&self, tile: IVec2, how: Use) -> Option<usize> {
        let (block, x, y) = locate(tile);
        let &(place, _) = self.places.get(&block)?;
        Some(self.blocks[place as usize].0[y][x][how as usize]?.get() as usize - 1)
    }

    pub(super) fn set(&mut self, tile: IVec2, how: Use, id: AgentId) {
        let (block, x, y) = locate(tile);
        let (place, uses) = self.places.entry(block).or_insert_with(|| {
            let place = self.unused.pop().unwrap_or(self.blocks.len() as u32);
            self.blocks.resize(self.blocks.len().max(place as usize + 1), Block::default());
            (place, 0)
        });
        let user = &mut self.blocks[*place as usize].0[y][x][how as usize];
        *uses += u32::from(user.is_none());
        *user = NonZero::new(id as u32 + 1);
    }

    /// Ends whatever use `agent` makes of `tile`.
    pub(super) fn clear(&mut self, tile: IVec2, id: AgentId) {
        let (block, x, y) = locate(tile);
        let Some((place, uses)) = self.places.get_mut(&block) else { return };
        for user in &mut self.blocks[*place as usize].0[y][x] {
            *uses -= u32::from(user.take_if(|user| user.get() as usize == id + 1).is_some());
        }
        if *uses == 0 {
            self.unused.push(*place);
            self.places.remove(&block);
        }
    }

    /// Fetches most of the tiles round `tile`.
    #[inline]
    pub(super) fn prefetch(&self, tile: IVec2) {
        let (block, _, y) = locate(tile);
        if let Some(&(place, _)) = self.places.get(&block) {
            let rows = &self.blocks[place as usize].0[y.clamp(1, SIDE as usize - 2) - 1..][..3];
            rows.iter().for_each(|row| prefetch(&row[0][0]));
        }
    }
}

/// The block that `tile` is in, and its column and row there.
#[inline]
fn locate(tile: IVec2) -> (IVec2, usize, usize) {
    let within = tile & (SIDE - 1);
    (tile >> SIDE.ilog2(), within.x as usize, within.y as usize)
}
