//! Finding a property by name.

use std::borrow::Cow;

use crate::{Object, Properties, Property, Shape, Tile, Tilemap};

/// Dots lead into classes and lists: `stats.speed`, `loot.0`, `loot.len`.
pub fn find_property<'a>(properties: &'a Properties, path: &str) -> Option<Cow<'a, Property>> {
    if let Some(property) = properties.get(path) {
        return Some(Cow::Borrowed(property));
    }
    let (first, rest) = path.split_once('.')?;
    find_member(properties.get(first)?, rest)
}

fn find_member<'a>(property: &'a Property, path: &str) -> Option<Cow<'a, Property>> {
    match (property, path.split_once('.')) {
        (Property::Class { members, .. }, _) => find_property(members, path),
        (Property::List(items), None) if path == "len" => Some(Cow::Owned(Property::Int(items.len() as i64))),
        (Property::List(items), None) => items.get(path.parse::<usize>().ok()?).map(Cow::Borrowed),
        (Property::List(items), Some((index, rest))) => find_member(items.get(index.parse::<usize>().ok()?)?, rest),
        _ => None,
    }
}

impl Tilemap {
    /// What its tileset says about a tile, if anything.
    pub fn tile(&self, id: u32) -> Option<&Tile> {
        let (index, local_id) = self.tileset_of(id)?;
        self.tilesets[index].tiles.get(&local_id)
    }

    /// The tile from which an object inherits its class and properties.
    pub fn tile_of(&self, object: &Object) -> Option<&Tile> {
        if let Shape::Tile(cell) = object.shape { self.tile(cell.id()) } else { None }
    }
}
