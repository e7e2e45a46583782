//! What is known while one map and the files that it refers to are read.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use chasm_tilemap::{LayerNote, Object, Properties, Tileset};

use super::classes::{Classes, names_a_class};
use super::project::read_classes;
use super::properties::read_properties;
use super::upgrade::upgrade;
use crate::error::{Outcome, Within, quoted};
use crate::files::Files;
use crate::tree::Value;

pub struct Reader<'a, 'b> {
    pub files: &'a mut Files<'b>,
    pub tilesets: Vec<Tileset>,
    pub templates: HashMap<PathBuf, Template>,
    /// One for each layer.
    pub layer_notes: Vec<LayerNote>,
    /// Read when a file first names a class.
    pub classes: Option<Classes>,
    map: &'a Path,
    noted_project: Option<PathBuf>,
    /// The tilesets and templates that are being read.
    open_files: Vec<PathBuf>,
}

pub struct Template {
    /// Its tile has the id that the map knows it by.
    pub object: Object,
    /// Roughly what a copy costs.
    pub bytes: usize,
}

impl<'a, 'b> Reader<'a, 'b> {
    pub fn new(map: &'a Path, noted_project: Option<PathBuf>, files: &'a mut Files<'b>) -> Reader<'a, 'b> {
        let (tilesets, templates, layer_notes, open_files) = Default::default();
        Reader { files, tilesets, templates, layer_notes, classes: None, map, noted_project, open_files }
    }

    /// Reads another file, which holds a `kind` of thing.
    pub fn in_file<T>(
        &mut self,
        path: &Path,
        kind: &str,
        read: impl FnOnce(&mut Self, &Value) -> Outcome<T>,
    ) -> Outcome<T> {
        const MAX_CHAIN: usize = 8;
        let open_and_read = || {
            if self.open_files.iter().any(|open| open == path) {
                return Err("it refers to itself".into());
            }
            if self.open_files.len() == MAX_CHAIN {
                return Err(format!("files refer to each other deeper than the limit of {MAX_CHAIN}"));
            }
            let mut node = self.files.tree(path)?;
            check_type(&node, kind)?;
            upgrade(&mut node);
            self.consult_project(&mut node)?;
            self.open_files.push(path.to_owned());
            let result = read(self, &node);
            self.open_files.pop();
            result
        };
        open_and_read().within(|| format!("{kind} {}", path.display()))
    }

    /// Gives a file's class members the types that the project has for them.
    pub fn consult_project(&mut self, file: &mut Value) -> Outcome<()> {
        if names_a_class(file) {
            if self.classes.is_none() {
                self.classes = Some(read_classes(self.map, self.noted_project.take(), self.files)?);
            }
            self.classes.iter().for_each(|classes| classes.mark_files(file));
        }
        Ok(())
    }

    /// The properties of a map, layer or tileset, with its class's defaults.
    pub fn properties(&mut self, owner: &Value, usage: &str, holder: &Path) -> Outcome<Properties> {
        let mut properties = read_properties(owner, holder)?;
        if let Some(classes) = &self.classes {
            classes.inherit(&mut properties, None, [usage, owner.string("class")?], &mut self.files.budget)?;
        }
        Ok(properties)
    }
}

/// Old JSON does not say what it holds.
pub fn check_type(node: &Value, expected: &str) -> Outcome<()> {
    match node.or("type", expected)? {
        found if found.trim().eq_ignore_ascii_case(expected) => Ok(()),
        found => Err(format!("it holds a {}, not a Tiled {expected}", quoted(found))),
    }
}
