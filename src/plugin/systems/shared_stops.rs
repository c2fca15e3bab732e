//! Long lists of fixed goals, placed on a grid once for all the agents that have them.

use std::sync::Arc;

use bevy::{platform::collections::HashMap, prelude::*};

use super::goals::Requester;
use crate::{
    agent::WorldId,
    behavior::Stops,
    plugin::{PathRequest, saved_request::Destination},
};

/// Each agent places a shorter list for itself, since most of those belong to one agent alone.
const LONG_LIST: usize = 32;

/// The list's identity, the agent's world, and the grid that the agent set out from.
type Key = (usize, WorldId, Option<Entity>);

#[derive(Default)]
pub(in crate::plugin) struct SharedStops {
    /// The request keeps its list alive, and so its identity unique.
    lists: HashMap<Key, (PathRequest, Stops)>,
    layout: u32,
}

impl SharedStops {
    /// Forgets the lists that no agent has, and all of them if a grid has moved.
    pub(super) fn prune(&mut self, layout: u32) {
        let is_same_layout = std::mem::replace(&mut self.layout, layout) == layout;
        self.lists.retain(|_, (_, stops)| is_same_layout && Arc::strong_count(stops) > 1);
    }

    pub(super) fn get(&self, requester: Requester) -> Option<Stops> {
        let (request, stops) = self.lists.get(&key(requester)?)?;
        (request == requester.request).then(|| stops.clone())
    }

    pub(super) fn insert(&mut self, requester: Requester, stops: Stops) {
        self.lists.extend(key(requester).map(|key| (key, (requester.request.clone(), stops))));
    }
}

fn key(Requester { request, grid, set_out_from, .. }: Requester) -> Option<Key> {
    let Destination::Errand(goals, _) = &request.destination else { return None };
    (goals.is_fixed() && goals.len() >= LONG_LIST).then_some((
        goals.identity(),
        grid?.1,
        set_out_from,
    ))
}
