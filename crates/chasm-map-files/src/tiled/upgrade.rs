//! Rewrites the JSON of Tiled before 1.2 in today's shape, and keywords as Tiled spells them.

use std::collections::{BTreeMap, HashMap};

use crate::tree::{Field, Value};

const KEYWORD_FIELDS: [&str; 10] = [
    "orientation",
    "renderorder",
    "staggeraxis",
    "staggerindex",
    "encoding",
    "compression",
    "draworder",
    "objectalignment",
    "tilerendersize",
    "fillmode",
];

/// Upgrades a map, tileset or template, and all that it holds.
pub fn upgrade(node: &mut Value) {
    KEYWORD_FIELDS.into_iter().for_each(|key| tidy_keyword(node, key));
    node.list_mut("layers").iter_mut().for_each(|layer| tidy_keyword(layer, "type"));
    list_tiles(node);
    list_properties(node);
    for key in ["layers", "objects", "tilesets", "tiles", "terrains", "wangsets"] {
        node.list_mut(key).iter_mut().for_each(upgrade);
    }
    for key in ["objectgroup", "object"] {
        node.field_mut(key).into_iter().for_each(upgrade);
    }
}

/// Other programs and people write `Orthogonal` or `CSV`.
fn tidy_keyword(node: &mut Value, key: &str) {
    if let Some(Value::Text(word)) = node.field_mut(key) {
        *word = word.trim().to_ascii_lowercase().into();
    }
}

/// Takes out a field if it is an object, where today it would be a list.
fn take_object(node: &mut Value, key: &str) -> Vec<Field> {
    let is_object = matches!(node.field(key), Some(Value::Node(_)));
    if is_object && let Some(Value::Node(fields)) = node.remove(key) { fields } else { Vec::new() }
}

/// Properties were an object, with their types in another.
fn list_properties(node: &mut Value) {
    let mut types: HashMap<_, _> = take_object(node, "propertytypes").into_iter().collect();
    for (name, value) in take_object(node, "properties") {
        let kind = types.remove(&name).map(|kind| ("type".into(), kind));
        let fields = [("name".into(), Value::Text(name)), ("value".into(), value)];
        node.push("properties", Value::Node(fields.into_iter().chain(kind).collect()));
    }
}

/// Tiles were keyed by id, with their properties beside them.
fn list_tiles(tileset: &mut Value) {
    let mut tiles: BTreeMap<_, _> = take_object(tileset, "tiles").into_iter().collect();
    for (old_key, key) in [("tileproperties", "properties"), ("tilepropertytypes", "propertytypes")] {
        for (id, value) in take_object(tileset, old_key) {
            tiles.entry(id).or_insert(Value::Node(Vec::new())).set(key, value);
        }
    }
    for (id, mut tile) in tiles {
        tile.set("id", id.parse().map_or(Value::Text(id), Value::Int));
        tileset.push("tiles", tile);
    }
}
