//! A whole map in a form that serde can write and read, for saved games, and the parts of it that Tiled's files lack.

mod check;
mod convert;
mod forms;
mod notes;
mod runs;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Content, Grid, Object, Place, Properties, Property, Tile, Tilemap};
use check::check;
use convert::SavedForm;
pub use notes::{LayerNote, MapNote};
use runs::Runs;

/// All of a map but its loader's document.
#[derive(Deserialize, Serialize)]
pub struct Packed {
    /// Without cells, so that their number is checked before any memory is taken for them.
    map: forms::Map,
    /// For each layer, and then for the tints.
    runs: Vec<Runs>,
    /// In an endless map, the chunks that each of those fills.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    chunks: Vec<Vec<Place>>,
}

/// Gives the path to keep in place of one that the map holds.
type Repath<'a> = &'a dyn Fn(&Path) -> PathBuf;

impl Packed {
    pub fn new(mut map: Tilemap, repath: Repath) -> Packed {
        // A texture's number means nothing to another run, which finds the atlas by its path if it has one.
        if map.tilesets.iter().flat_map(|tileset| &tileset.atlas).any(|atlas| atlas.path.as_os_str().is_empty()) {
            map.tilesets = Arc::default();
        }
        Details { repath, bytes: 0 }.map(&mut map);
        let chunks_of =
            |grid: &mut Grid| grid.chunks.as_ref().map_or(Vec::new(), |chunks| chunks.table.chunks().into());
        let chunks = if map.is_endless() { grids(&mut map).map(chunks_of).collect() } else { Vec::new() };
        Packed { runs: grids(&mut map).map(|grid| Runs::of(grid)).collect(), chunks, map: SavedForm::pack(&map) }
    }

    /// `cells` counts those of all the maps that one file has given, since a short run can stand for many.
    pub fn unpack(self, repath: Repath, cells: &mut u64) -> Result<Tilemap, String> {
        let (mut map, runs) = (self.map.unpack(), self.runs);
        check(&map)?;
        if runs.len() != map.layers.len() + 1 {
            return Err("a map needs runs of cells for each layer, and for its tints".into());
        }
        let is_known = |chunk| map.endless.as_ref().is_some_and(|states| states.contains_key(chunk));
        if !self.chunks.iter().take(map.layers.len()).flatten().all(is_known) {
            return Err("a map has cells in a chunk that it lacks".into());
        }
        let mut chunks = self.chunks.into_iter();
        grids(&mut map)
            .zip(runs)
            .try_for_each(|(grid, runs)| runs.fill(grid, &chunks.next().unwrap_or_default(), cells))?;
        let mut details = Details { repath, bytes: 0 };
        details.map(&mut map);
        map.detail_bytes = details.bytes;
        map.refresh();
        Ok(map)
    }
}

fn grids(map: &mut Tilemap) -> impl Iterator<Item = &mut Grid> {
    map.layers.iter_mut().map(|layer| &mut layer.grid).chain([&mut map.look.tints])
}

/// A walk over all that a map holds besides cells, which replaces each path and adds up the memory.
struct Details<'a> {
    repath: Repath<'a>,
    bytes: usize,
}

impl Details<'_> {
    fn map(&mut self, map: &mut Tilemap) {
        self.properties(&mut map.properties);
        for layer in &mut map.layers {
            self.properties(&mut layer.properties);
            self.bytes += layer.auto.as_ref().map_or(0, |auto| size_of_val(&*auto.owners) + size_of_val(&*auto.rules));
            match &mut layer.content {
                Content::Cells => {}
                Content::Objects { objects, .. } => self.objects(Arc::make_mut(objects)),
                Content::Image { image, .. } => self.path(&mut image.path),
                Content::Placed { tiles, .. } => self.bytes += size_of_val(&**tiles),
            }
        }
        for tileset in Arc::make_mut(&mut map.tilesets) {
            tileset.source.iter_mut().for_each(|path| self.path(path));
            tileset.atlas.iter_mut().for_each(|atlas| self.path(&mut atlas.path));
            self.properties(&mut tileset.properties);
            for tile in tileset.tiles.values_mut() {
                self.bytes += size_of::<Tile>();
                tile.image.iter_mut().for_each(|(image, _)| self.path(&mut image.path));
                self.objects(&mut tile.shapes);
                self.properties(&mut tile.properties);
            }
        }
    }

    fn objects(&mut self, objects: &mut [Object]) {
        self.bytes += size_of_val(objects);
        objects.iter_mut().for_each(|object| self.properties(&mut object.properties));
    }

    fn properties(&mut self, properties: &mut Properties) {
        properties.values_mut().for_each(|property| self.property(property));
    }

    fn property(&mut self, property: &mut Property) {
        self.bytes += size_of::<(String, Property)>();
        match property {
            Property::String(text) => self.bytes += text.len(),
            Property::File(path) => *path = (self.repath)(Path::new(path)).to_string_lossy().into(),
            Property::Class { members, .. } => self.properties(members),
            Property::List(items) => items.iter_mut().for_each(|item| self.property(item)),
            _ => {}
        }
    }

    fn path(&self, path: &mut PathBuf) {
        *path = (self.repath)(path);
    }
}
