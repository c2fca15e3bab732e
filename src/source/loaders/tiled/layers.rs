//! A map's layers as a flat list, each with what it inherits from its groups.

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::tiled::{self, LayerType};

use super::rule::{Role, TiledNav};

#[derive(Clone)]
pub(super) struct FlatLayer<'a> {
    pub(super) data: tiled::Layer<'a>,
    /// The names of the layer's groups, and then its own name.
    pub(super) names: Vec<String>,
    /// In the map's space.
    pub(super) offset: Vec2,
    pub(super) has_parallax: bool,
}

impl<'a> FlatLayer<'a> {
    /// The tile and object layers, from the bottom.
    pub(super) fn all_of(map: &'a tiled::Map) -> Vec<Self> {
        let mut all = Vec::new();
        map.layers().for_each(|layer| Self::add(layer, None, &mut all));
        all
    }

    fn add(data: tiled::Layer<'a>, group: Option<&Self>, all: &mut Vec<Self>) {
        let fresh = || Self { data, names: Vec::new(), offset: Vec2::ZERO, has_parallax: false };
        let mut layer = Self { data, ..group.cloned().unwrap_or_else(fresh) };
        layer.names.push(data.name.clone());
        layer.offset += vec2(data.offset_x, -data.offset_y);
        layer.has_parallax |= vec2(data.parallax_x, data.parallax_y) != Vec2::ONE;
        match data.layer_type() {
            LayerType::Group(group) => {
                group.layers().for_each(|it| Self::add(it, Some(&layer), all))
            }
            LayerType::Tiles(_) | LayerType::Objects(_) => all.push(layer),
            LayerType::Image(_) => {}
        }
    }

    pub(super) fn roles<'r>(&self, rule: &'r TiledNav) -> impl Iterator<Item = &'r Role> {
        rule.layers.iter().filter(|(name, _)| self.names.contains(name)).map(|(_, role)| role)
    }

    pub(super) fn is(&self, role: &Role, rule: &TiledNav) -> bool {
        self.roles(rule).any(|it| it == role)
    }

    pub(super) fn is_scenery(&self, rule: &TiledNav) -> bool {
        self.has_parallax || self.is(&Role::Ignored, rule)
    }

    pub(super) fn objects(&self) -> impl Iterator<Item = tiled::Object<'a>> + use<'a> {
        self.data.as_object_layer().into_iter().flat_map(|layer| layer.objects())
    }
}
