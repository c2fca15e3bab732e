//! Custom properties as text, by their dotted paths.

use bevy_ecs_tiled::prelude::tiled::{Color, Object, PropertyValue, Tile};

use super::rule::{Meaning, TiledNav};
use crate::source::loaders::{edits::Mark, faults::Faults};

/// Paths and values. If a path occurs twice, the first value counts.
pub(super) struct Properties(pub(super) Vec<(String, String)>);

impl Properties {
    pub(super) fn of_tile(tile: &Tile) -> Self {
        Self::new(&tile.properties, &tile.user_type)
    }

    /// A tile object inherits the properties of its tile.
    pub(super) fn of_object(object: &Object) -> Self {
        let mut all = Self::new(&object.properties, &object.user_type);
        if let Some(tile) = object.get_tile().and_then(|tile| tile.get_tile()) {
            all.0.extend(Self::of_tile(&tile).0);
        }
        all
    }

    fn new<'a>(
        own: impl IntoIterator<Item = (&'a String, &'a PropertyValue)>,
        class: &str,
    ) -> Self {
        let mut all = Self(Vec::new());
        own.into_iter().for_each(|(name, value)| all.add(name.clone(), value));
        all.0.extend((!class.is_empty()).then(|| ("class".into(), class.into())));
        all
    }

    fn add(&mut self, path: String, value: &PropertyValue) {
        let text = match value {
            PropertyValue::BoolValue(value) => value.to_string(),
            PropertyValue::IntValue(value) => value.to_string(),
            PropertyValue::FloatValue(value) => value.to_string(),
            PropertyValue::ObjectValue(id) => id.to_string(),
            PropertyValue::StringValue(value) | PropertyValue::FileValue(value) => value.clone(),
            PropertyValue::ColorValue(Color { alpha, red, green, blue }) => {
                format!("#{alpha:02x}{red:02x}{green:02x}{blue:02x}")
            }
            PropertyValue::ClassValue { properties, .. } => {
                return properties
                    .iter()
                    .for_each(|(name, it)| self.add(format!("{path}.{name}"), it));
            }
            _ => return,
        };
        self.0.push((path, text));
    }

    pub(super) fn get(&self, path: &str) -> Option<&str> {
        self.0.iter().find(|(it, _)| it == path).map(|(_, value)| value.as_str())
    }

    /// The marks that `rule` gives for these properties.
    pub(super) fn marks(&self, rule: &TiledNav, faults: &mut Faults) -> Vec<Mark> {
        let marks = rule.properties.iter().filter_map(|(path, meaning)| {
            let value = self.get(path)?;
            let mark = match (meaning, value.trim().parse()) {
                (Meaning::WallIf(wanted), _) => (value == wanted).then_some(Mark::Wall)?,
                // An empty cost or terrain was not filled in.
                _ if value.is_empty() => return None,
                (Meaning::Terrain, _) => Mark::Terrain(value.into()),
                (Meaning::Cost, Ok(cost)) => Mark::Cost(cost),
                (Meaning::Cost, Err(_)) => {
                    faults.add(format!("the cost {value:?} of {path:?} is not a number"));
                    return None;
                }
            };
            faults.allows(&mark, path).then_some(mark)
        });
        marks.collect()
    }
}
