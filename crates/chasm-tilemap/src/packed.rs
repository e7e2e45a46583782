//! A whole map in a form that serde can write and read. Saved games hold it, so the model's serialised names are a
//! released format: a renamed field needs an alias, and a new one a default.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    Cell, Content, Grid, MAX_CELLS, MAX_TILE_SIZE, MAX_TOTAL_CELLS, Object, Orientation, Properties, Property, Tile,
    Tilemap, Tileset,
};

/// All of a map but its distance fields and its loader's document.
#[derive(Deserialize, Serialize)]
pub struct Packed {
    /// Without cells, so that their number is checked before any memory is taken for them.
    map: Tilemap,
    /// For each layer and then for the tints: how many cells are alike, and their value, in turn.
    runs: Vec<Vec<u32>>,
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
        let runs =
            |grid: &mut Grid| grid.cells().chunk_by(|a, b| a == b).flat_map(|run| [run.len() as u32, run[0]]).collect();
        Packed { runs: grids(&mut map).map(runs).collect(), map }
    }

    /// `cells` counts those of all the maps that one file has given, since a short run can stand for many.
    pub fn unpack(self, repath: Repath, cells: &mut u64) -> Result<Tilemap, String> {
        let Packed { mut map, runs } = self;
        check(&map)?;
        if runs.len() != map.layers.len() + 1 {
            return Err("a map needs runs of cells for each layer, and for its tints".into());
        }
        for (grid, runs) in grids(&mut map).zip(runs).filter(|(_, runs)| !runs.is_empty()) {
            let (runs, rest) = runs.as_chunks();
            let count: u64 = runs.iter().map(|&[length, _]| u64::from(length)).sum();
            if !rest.is_empty() || count != grid.cell_count() as u64 {
                return Err(format!("a layer of {} x {} has {count} cells", grid.width(), grid.height()));
            }
            *cells += count;
            if *cells > MAX_TOTAL_CELLS {
                return Err(format!("its maps have more than the limit of {MAX_TOTAL_CELLS} cells in all"));
            }
            let mut unfilled = grid.cells_mut();
            for &[length, cell] in runs {
                unfilled.split_off_mut(..length as usize).unwrap_or_default().fill(cell);
            }
        }
        let mut details = Details { repath, bytes: 0 };
        details.map(&mut map);
        map.detail_bytes = details.bytes;
        Ok(map)
    }
}

fn grids(map: &mut Tilemap) -> impl Iterator<Item = &mut Grid> {
    map.layers.iter_mut().map(|layer| &mut layer.grid).chain([&mut map.look.tints])
}

/// Refuses what no loader or script would have made.
fn check(map: &Tilemap) -> Result<(), String> {
    Tilemap::new(map.width.into(), map.height.into(), map.tile_size.map(i64::from))?;
    let is_tile_size = |size: [u32; 2]| size.iter().all(|side| (1..=MAX_TILE_SIZE).contains(side));
    let has_valid_layers = map.layers.iter().all(|layer| {
        let [width, height] = [layer.grid.width(), layer.grid.height()].map(u64::from);
        [width, height, width * height].iter().all(|&count| count <= MAX_CELLS) && is_tile_size(layer.cell_size)
    });
    let is_valid_tileset = |tileset: &Tileset| {
        tileset.first_id <= Cell::MAX_ID && (tileset.atlas.is_none() || is_tile_size(tileset.tile_size))
    };
    let parts = [
        ("layers", has_valid_layers),
        ("tilesets", map.tilesets.is_sorted_by_key(|one| one.first_id) && map.tilesets.iter().all(is_valid_tileset)),
        ("hexagons", !matches!(map.orientation, Orientation::Hexagonal { side, .. } if side > MAX_TILE_SIZE)),
        ("rules", map.rules.are_valid(map.layers.len())),
        ("tints or animations", map.look.is_valid(map)),
    ];
    parts.iter().find(|part| !part.1).map_or(Ok(()), |(name, _)| Err(format!("a map has impossible {name}")))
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

/// Properties as a list of pairs, since a JSON object need not keep its order.
pub(crate) mod pairs {
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::{Properties, Property};

    pub fn serialize<S: Serializer>(properties: &Properties, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(properties)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Properties, D::Error> {
        Vec::<(String, Property)>::deserialize(deserializer).map(Properties::from_iter)
    }
}

/// A shared slice as a list.
pub(crate) mod shared {
    use std::sync::Arc;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(items: &[impl Serialize], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(items)
    }

    pub fn deserialize<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Arc<[T]>, D::Error> {
        Vec::deserialize(deserializer).map(Arc::from)
    }
}

/// A picture's file, if there is one, as Base64.
pub(crate) mod bytes {
    use std::sync::Arc;

    use base64::Engine;
    use base64::engine::general_purpose::STANDARD;
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

    pub fn serialize<S: Serializer>(bytes: &Option<Arc<[u8]>>, serializer: S) -> Result<S::Ok, S::Error> {
        bytes.as_ref().map(|bytes| STANDARD.encode(bytes)).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Arc<[u8]>>, D::Error> {
        let decode = |text: String| STANDARD.decode(text).map(Arc::from).map_err(de::Error::custom);
        Option::deserialize(deserializer)?.map(decode).transpose()
    }
}
