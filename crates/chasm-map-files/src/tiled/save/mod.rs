//! Saving as Tiled JSON. A map that came from Tiled starts from its own document, and any other from a description of
//! the model. Then the cells, the tilesets and the layers' styles, which scripts can change, are written into that.

mod cells;
mod describe;
mod layers;
mod sheets;
mod tilesets;

use std::path::Path;

use chasm_tilemap::Tilemap;

use super::Document;
use super::notes::{EXTENT, RAISED_IDS};
use crate::embedded;
use crate::error::Outcome;
use crate::paths::{beside, relative_path};
use crate::tree::{Value, node};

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
            tree
        }
        None => writer.header(),
    };
    tree.extend(node! { "type": "map", "version": "1.10", "infinite": map.origin.is_some() });
    let tilesets = writer.tilesets(&tree, document)?;
    tree.set("tilesets", tilesets.into());
    writer.layers(&mut tree)?;
    if id_offset != 0 {
        tree.push("properties", note(RAISED_IDS));
    }
    if let Some([left, top]) = map.origin {
        let corners = [left, top, left + map.width as i32 - 1, top + map.height as i32 - 1];
        tree.set(EXTENT, Value::List(corners.map(Value::from).into()));
    }
    Ok(tree)
}

struct Writer<'a> {
    map: &'a Tilemap,
    /// Where the file will be.
    folder: &'a Path,
    /// How much higher the file's ids are than the map's.
    id_offset: u32,
}

fn note(name: &str) -> Value {
    node! { "name": name, "type": "bool", "value": true }
}

impl Writer<'_> {
    fn path_to(&self, file: &Path) -> Value {
        relative_path(self.folder, file).into()
    }

    /// Makes a loaded document's paths lead from the new file, and its objects' ids agree with the new tilesets.
    fn rebase(&self, value: &mut Value, document: &Document) {
        let (is_file, is_list) = (value.says("type", "file"), value.says("type", "list"));
        match value {
            Value::List(items) => items.iter_mut().for_each(|item| self.rebase(item, document)),
            Value::Node(fields) => {
                for (key, value) in fields {
                    let is_path =
                        matches!(&**key, "source" | "image" | "template" | "target") || is_file && key == "value";
                    match value {
                        Value::Text(path) if is_path && !path.is_empty() && !embedded::is_picture(path) => {
                            *value = self.path_to(&beside(&document.path, path))
                        }
                        Value::Int(id @ 1..) if key == "gid" => {
                            *id += i64::from(self.id_offset) - i64::from(document.id_offset)
                        }
                        _ if key != "value" || is_list => self.rebase(value, document),
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
}
