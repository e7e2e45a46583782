//! Where a map is being saved, and its paths from there.

use std::collections::HashMap;
use std::path::Path;

use chasm_tilemap::Tilemap;

use crate::paths::{beside, relative_path};
use crate::pictures;
use crate::tiled::document::Document;
use crate::tree::{FILE_MEMBERS, Value};

pub struct Writer<'a> {
    pub map: &'a Tilemap,
    /// Where the file will be.
    pub folder: &'a Path,
    /// How much higher the file's ids are than the map's.
    pub id_offset: u32,
}

impl Writer<'_> {
    pub fn path_to(&self, file: &Path) -> Value {
        relative_path(self.folder, file).into()
    }

    /// Makes a loaded document's paths lead from the new file, and its objects' ids agree with the new tilesets.
    pub fn rebase(&self, value: &mut Value, document: &Document) {
        if value.says("type", "class") {
            let files = value.field(FILE_MEMBERS).cloned().unwrap_or_default();
            return value.field_mut("value").map_or((), |members| self.rebase_members(members, &files, document));
        }
        let (is_file, is_list) = (value.says("type", "file"), value.says("type", "list"));
        match value {
            Value::List(items) => items.iter_mut().for_each(|item| self.rebase(item, document)),
            Value::Node(fields) => {
                for (key, value) in fields {
                    let is_path =
                        matches!(&**key, "source" | "image" | "template" | "target") || is_file && key == "value";
                    match value {
                        Value::Text(path) if is_path && !path.is_empty() && !pictures::is_embedded(path) => {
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

    /// `files` says which members are files.
    fn rebase_members(&self, members: &mut Value, files: &Value, document: &Document) {
        let Value::Node(members) = members else { return };
        let marks: HashMap<_, _> = files.fields().iter().map(|(name, mark)| (name, mark)).collect();
        for (name, member) in members {
            match (&*member, marks.get(name).copied().unwrap_or(&Value::Null)) {
                (Value::Text(path), Value::Bool(true)) if !path.is_empty() => {
                    *member = self.path_to(&beside(&document.path, path))
                }
                (Value::Node(_), files) => self.rebase_members(member, files, document),
                _ => self.rebase(member, document),
            }
        }
    }
}
