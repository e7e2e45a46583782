//! What a saved map notes down because Tiled has no way to say it, and how loading takes each note back.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use chasm_tilemap::{Cell, Content, Shape, Tilemap};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Outcome, Within};
use crate::paths;
use crate::tree::{Value, node};

/// A property of a layer that only shows Tiled how the hidden layer below it is autotiled.
pub const PREVIEW: &str = "chasm_preview";
/// A property of a map whose ids are all one higher in the file, since Tiled has no tileset that starts at 0.
pub const RAISED_IDS: &str = "chasm_raised_ids";
/// A property of an infinite map that is to be loaded as an endless one.
pub const ENDLESS: &str = "chasm_endless";
/// A property of a map or a layer, which holds a `MapNote` or a `LayerNote` as JSON.
const SETTINGS: &str = "chasm_settings";
/// A property of a map, for finding its classes wherever it is saved.
pub const PROJECT: &str = "chasm_project";
/// A field of an infinite map: its first and last cell, which may both be empty.
pub const EXTENT: &str = "chasmextent";

pub fn saved_extent(document: &Value) -> Outcome<Vec<[i64; 2]>> {
    let corners = document.numbers(EXTENT)?.map(|corners| corners.map(|place| i64::from(place as i32)));
    Ok(corners.map_or(Vec::new(), |[left, top, right, bottom]| vec![[left, top], [right, bottom]]))
}

pub fn flag(name: &str) -> Value {
    node! { "name": name, "type": "bool", "value": true }
}

/// Removes a note's property.
fn take_note(owner: &mut Value, name: &str) -> Option<Value> {
    let Some(Value::List(properties)) = owner.field_mut("properties") else { return None };
    properties.extract_if(.., |property| property.says("name", name)).last()
}

/// Notes the fields that differ from their defaults, if any do.
pub fn add_settings<Note: Serialize + Default>(owner: &mut Value, note: &Note) {
    let [mut fields, defaults] =
        [note, &Note::default()].map(|note| serde_json::to_value(note).expect("a note is JSON"));
    if fields != defaults {
        fields.as_object_mut().into_iter().for_each(|fields| fields.retain(|key, value| *value != defaults[key]));
        owner.push("properties", node! { "name": SETTINGS, "type": "string", "value": fields.to_string() });
    }
}

pub fn take_settings<Note: DeserializeOwned + Default>(owner: &mut Value) -> Outcome<Note> {
    let Some(note) = take_note(owner, SETTINGS) else { return Ok(Note::default()) };
    let read = |text| serde_json::from_str(text).map_err(|error| format!("{:.200}", error.to_string()));
    note.need("value").and_then(read).within(settings_place)
}

pub fn settings_place() -> String {
    format!("property {SETTINGS:?}")
}

pub fn take_project(document: &mut Value, path: &Path) -> Option<PathBuf> {
    Some(paths::beside(path, take_note(document, PROJECT)?.need("value").ok()?))
}

pub fn drop_previews(group: &mut Value) {
    let Some(Value::List(layers)) = group.field_mut("layers") else { return };
    for mut layer in std::mem::take(layers) {
        drop_previews(&mut layer);
        match (take_note(&mut layer, PREVIEW).is_some(), layers.last_mut()) {
            (true, Some(below)) => below.set("visible", layer.remove("visible").unwrap_or(true.into())),
            _ => layers.push(layer),
        }
    }
}

pub fn take_endless(document: &mut Value) -> Outcome<bool> {
    let is_marked = take_note(document, ENDLESS).map_or(Ok(false), |note| note.or("value", true));
    Ok(is_marked.within(|| format!("property {ENDLESS:?}"))? && document.or("infinite", false)?)
}

/// How much higher the file's ids are than the map's.
pub fn take_id_offset(document: &mut Value) -> u32 {
    take_note(document, RAISED_IDS).is_some().into()
}

pub fn lower_ids(map: &mut Tilemap, offset: u32) {
    if offset == 0 {
        return;
    }
    let lower = |cell: &mut u32| *cell = if Cell(*cell).id() > offset { *cell - offset } else { 0 };
    Arc::make_mut(&mut map.tilesets).iter_mut().for_each(|tileset| tileset.first_id -= offset);
    for layer in &mut map.layers {
        layer.grid.stored_mut().iter_mut().for_each(lower);
        if let Content::Objects { objects, .. } = &mut layer.content {
            for object in Arc::make_mut(objects) {
                if let Shape::Tile(Cell(cell)) = &mut object.shape {
                    lower(cell);
                }
            }
        }
    }
}
