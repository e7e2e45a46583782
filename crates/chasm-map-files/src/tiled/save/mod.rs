//! Saving as Tiled JSON. A map that came from Tiled starts from its own document, and any other from a description of
//! the model. Then the cells, the tilesets and the layers' styles, which scripts can change, are written into that.

mod cells;
mod describe;
mod layers;
mod rearrange;
mod sheets;
mod tilesets;
mod writer;

use std::path::Path;

use chasm_tilemap::{MapNote, Tilemap};

use super::document::Document;
use super::notes::{ENDLESS, EXTENT, PROJECT, RAISED_IDS, add_settings, flag};
use crate::error::Outcome;
use crate::tree::{Value, node};
use writer::Writer;

pub fn write(map: &Tilemap, path: &Path) -> Outcome<Value> {
    let document = map.document.as_ref().and_then(|document| document.downcast_ref::<Document>());
    if document.is_none() && map.origin.is_some() {
        // The model's positions count from its first cell, as a finite map's do.
        return write(&Tilemap { origin: None, pixel_origin: [0.0; 2], ..map.clone() }, path);
    }
    let id_offset = map.tilesets.first().is_some_and(|first| first.first_id == 0).into();
    let writer = Writer { map, folder: path.parent().unwrap_or(Path::new("")), id_offset };
    let mut tree = match document {
        Some(document) => {
            let mut tree = document.tree.clone();
            writer.rebase(&mut tree, document);
            rearrange::rearrange(&mut tree, map);
            tree
        }
        None => writer.header(),
    };
    tree.extend(node! { "type": "map", "version": "1.10", "infinite": map.origin.is_some() || map.is_endless() });
    if map.is_endless() {
        let is_near = |edge: &i64| i32::try_from(*edge).is_ok();
        if let Some((chunk, _)) = map.chunks().find(|(chunk, _)| !chunk.start.iter().all(is_near)) {
            return Err(format!("cell {}, {} is too far out for Tiled", chunk.start[0], chunk.start[1]));
        }
        tree.push("properties", flag(ENDLESS));
    }
    let tilesets = writer.tilesets(&tree, document)?;
    tree.set("tilesets", tilesets.into());
    writer.layers(&mut tree)?;
    if id_offset != 0 {
        tree.push("properties", flag(RAISED_IDS));
    }
    if let Some(project) = document.and_then(|document| document.project.as_ref()) {
        tree.push("properties", node! { "name": PROJECT, "type": "file", "value": writer.path_to(project) });
    }
    add_settings(&mut tree, &MapNote::of(map));
    if let Some([left, top]) = map.origin {
        let corners = [left, top, left + map.width as i32 - 1, top + map.height as i32 - 1];
        tree.set(EXTENT, Value::List(corners.map(Value::from).into()));
    }
    Ok(tree)
}
