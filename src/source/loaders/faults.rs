//! Logs each mismatch between a game's rule and its level, once.

use std::collections::BTreeSet;

use bevy::prelude::*;

use super::edits::Mark;
use crate::map::{NavMap, check_cost};

/// Error messages. As a component on the entity with the rule, it holds those already logged.
#[derive(Component, Default)]
pub(super) struct Faults(BTreeSet<String>);

impl Faults {
    pub(super) fn add(&mut self, fault: String) {
        self.0.insert(fault);
    }

    /// Whether `wanted` is among `present`. If not, the fault lists them.
    pub(super) fn expect(
        &mut self,
        what: &str,
        wanted: &str,
        present: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> bool {
        let mut others = BTreeSet::new();
        for name in present {
            if name.as_ref() == wanted {
                return true;
            }
            others.insert(format!("{:?}", name.as_ref()));
        }
        let list = Vec::from_iter(others).join(", ");
        let list = if list.is_empty() { "none" } else { &list };
        self.add(format!("there is no {what} {wanted:?}. The level has: {list}"));
        false
    }

    /// Whether `mark` can be used. A bad cost would otherwise get an error for each tile.
    pub(super) fn allows(&mut self, mark: &Mark, source: &str) -> bool {
        let (min, max) = (NavMap::MIN_COST, NavMap::MAX_COST);
        match mark {
            Mark::Cost(cost) if check_cost(*cost).is_err() => {
                self.add(format!("the cost {cost} of {source:?} is not from {min} to {max}"));
                false
            }
            _ => true,
        }
    }

    pub(super) fn report<R>(self, world: &mut World, holder: Entity) {
        let Ok(mut entity) = world.get_entity_mut(holder) else { return };
        let mut logged = entity.entry::<Self>().or_default().into_mut();
        for fault in self.0 {
            if logged.0.insert(fault.clone()) {
                error!("In the `{}` on {holder}, {fault}", ShortName::of::<R>());
            }
        }
    }
}
