//! What a saved map notes down because Tiled has no way to say it, and how loading takes each note back.

use std::sync::Arc;

use chasm_tilemap::{Cell, Content, Shape, Tilemap};

use crate::error::Outcome;
use crate::tree::Value;

/// A property of a layer that only shows Tiled how the hidden layer below it is autotiled.
pub const PREVIEW: &str = "chasm_preview";
/// A property of a map whose ids are all one higher in the file, since Tiled has no tileset that starts at 0.
pub const RAISED_IDS: &str = "chasm_raised_ids";
/// A field of an infinite map: its first and last cell, which may both be empty.
pub const EXTENT: &str = "chasmextent";

pub fn saved_extent(document: &Value) -> Outcome<Vec<[i64; 2]>> {
    let corners = document.numbers(EXTENT)?.map(|corners| corners.map(|place| i64::from(place as i32)));
    Ok(corners.map_or(Vec::new(), |[left, top, right, bottom]| vec![[left, top], [right, bottom]]))
}

/// Removes a note's property, and says whether it was there.
fn take_note(owner: &mut Value, name: &str) -> bool {
    let Some(Value::List(properties)) = owner.field_mut("properties") else { return false };
    properties.extract_if(.., |property| property.says("name", name)).count() > 0
}

pub fn drop_previews(group: &mut Value) {
    let Some(Value::List(layers)) = group.field_mut("layers") else { return };
    for mut layer in std::mem::take(layers) {
        drop_previews(&mut layer);
        match (take_note(&mut layer, PREVIEW), layers.last_mut()) {
            (true, Some(below)) => below.set("visible", layer.remove("visible").unwrap_or(true.into())),
            _ => layers.push(layer),
        }
    }
}

/// How much higher the file's ids are than the map's.
pub fn take_id_offset(document: &mut Value) -> u32 {
    take_note(document, RAISED_IDS).into()
}

pub fn lower_ids(map: &mut Tilemap, offset: u32) {
    if offset == 0 {
        return;
    }
    let lower = |cell: &mut u32| *cell = if Cell(*cell).id() > offset { *cell - offset } else { 0 };
    Arc::make_mut(&mut map.tilesets).iter_mut().for_each(|tileset| tileset.first_id -= offset);
    for layer in &mut map.layers {
        if !layer.grid.cells().is_empty() {
            layer.grid.cells_mut().iter_mut().for_each(lower);
        }
        if let Content::Objects { objects, .. } = &mut layer.content {
            for object in Arc::make_mut(objects) {
                if let Shape::Tile(Cell(cell)) = &mut object.shape {
                    lower(cell);
                }
            }
        }
    }
}
