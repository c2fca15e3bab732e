use bevy::prelude::{Deref, DerefMut, Resource};
use slotmap::{Key, KeyData, SecondaryMap};

use super::{NavWorld, ParkedAgent};
use crate::agent::{AgentId, WorldId};

/// The world of each grid.
#[derive(Resource, Debug, Default, Deref, DerefMut)]
pub(crate) struct NavWorlds {
    #[deref]
    open: SecondaryMap<WorldId, NavWorld>,
    /// Worlds whose grid is gone, until their last agent has been taken out.
    closed: Vec<(WorldId, NavWorld)>,
}

impl NavWorlds {
    pub(crate) fn close(&mut self, id: WorldId) {
        self.closed.extend(
            self.open.remove(id).filter(|world| world.agents.len() > 0).map(|world| (id, world)),
        );
    }

    /// Takes an agent out of a world, which may be closed.
    pub(crate) fn dismiss(
        &mut self,
        (id, agent): (WorldId, AgentId),
        is_on_link: bool,
    ) -> Option<ParkedAgent> {
        let closed = self.closed.iter_mut().find(|closed| closed.0 == id).map(|(_, world)| world);
        let parked = self.open.get_mut(id).or(closed)?.dismiss(agent, is_on_link);
        self.closed.retain(|(_, world)| world.agents.len() > 0);
        Some(parked)
    }
}

/// What a [`Link`](crate::map::Link) calls the map of a world.
pub(crate) fn name_of(id: WorldId) -> u64 {
    id.data().as_ffi()
}

pub(crate) fn world_named(name: u64) -> WorldId {
    KeyData::from_ffi(name).into()
}
