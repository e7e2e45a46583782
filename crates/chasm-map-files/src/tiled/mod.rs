//! Tiled's maps, tilesets and templates. XML and old JSON are first given the shape of today's JSON.

mod cells;
mod data;
mod layers;
mod notes;
mod objects;
mod properties;
mod save;
mod style;
mod tileset;
mod upgrade;
pub mod world;
mod xml;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chasm_tilemap::{MAX_TILE_SIZE, Orientation, Stagger, Tilemap, Tileset};

use crate::error::{Outcome, Within, quoted};
use crate::files::Files;
use crate::ids::is_placeholder;
use crate::limits::check_count;
use crate::tree::Value;
pub use save::write;
use upgrade::upgrade;
pub use xml::parse_xml;

pub fn read(mut document: Value, path: &Path, files: &mut Files) -> Outcome<Tilemap> {
    check_type(&document, "map")?;
    upgrade(&mut document);
    notes::drop_previews(&mut document);
    let id_offset = notes::take_id_offset(&mut document);
    let mut map = read_header(&document)?;
    map.properties = properties::read_properties(&document, path)?;
    check_count(document.list("tilesets")?.len(), "tilesets")?;
    let spent = files.budget.spent();
    let mut reader = Reader { files, tilesets: Vec::new(), templates: HashMap::new(), open_files: Vec::new() };
    for node in document.list("tilesets")? {
        let tileset = reader.tileset(node, path)?;
        reader.tilesets.push(tileset);
    }
    reader.tilesets.sort_by_key(|tileset| tileset.first_id);
    reader.layers(&mut document, path, &mut map)?;
    reader.tilesets.retain(|tileset| !is_placeholder(tileset));
    map.tilesets = reader.tilesets.into();
    notes::lower_ids(&mut map, id_offset);
    map.detail_bytes = files.budget.spent() - spent + document.memory();
    let tilesets = map.tilesets.clone();
    map.document = Some(Arc::new(Document { tree: document, path: path.into(), tilesets, id_offset }));
    Ok(map)
}

/// What a map was loaded from. Saving starts from it, and so keeps all that the model has no place for.
struct Document {
    /// Without cells.
    tree: Value,
    path: PathBuf,
    tilesets: Arc<[Tileset]>,
    id_offset: u32,
}

struct Reader<'a, 'b> {
    files: &'a mut Files<'b>,
    tilesets: Vec<Tileset>,
    templates: HashMap<PathBuf, objects::Template>,
    /// The tilesets and templates that are being read.
    open_files: Vec<PathBuf>,
}

impl Reader<'_, '_> {
    /// Reads another file, which holds a `kind` of thing.
    fn in_file<T>(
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
            self.open_files.push(path.to_owned());
            let result = read(self, &node);
            self.open_files.pop();
            result
        };
        open_and_read().within(|| format!("{kind} {}", path.display()))
    }
}

/// Old JSON does not say what it holds.
fn check_type(node: &Value, expected: &str) -> Outcome<()> {
    match node.or("type", expected)? {
        found if found.trim().eq_ignore_ascii_case(expected) => Ok(()),
        found => Err(format!("it holds a {}, not a Tiled {expected}", quoted(found))),
    }
}

fn read_header(node: &Value) -> Outcome<Tilemap> {
    let tile_size = node.need_pair(["tilewidth", "tileheight"]).within(|| "not a Tiled map".into())?;
    let mut map;
    if node.or("infinite", false)? {
        map = Tilemap::new(0, 0, tile_size)?;
        [map.width, map.height] = node.pair(["width", "height"], [0; 2])?;
    } else {
        map = Tilemap::new(node.need("width")?, node.need("height")?, tile_size)?;
    }
    let stagger = Stagger { columns: node.says("staggeraxis", "x"), even: node.says("staggerindex", "even") };
    map.orientation = match node.or("orientation", "orthogonal")? {
        "orthogonal" => Orientation::Orthogonal,
        "isometric" => Orientation::Isometric,
        "staggered" => Orientation::Staggered(stagger),
        "hexagonal" => match node.or("hexsidelength", 0)? {
            side @ 0..=MAX_TILE_SIZE => Orientation::Hexagonal { stagger, side },
            side => return Err(format!("`hexsidelength` is {side}, and the limit is {MAX_TILE_SIZE}")),
        },
        other => {
            let known = "orthogonal, isometric, staggered or hexagonal";
            return Err(format!("the orientation {} is not {known}", quoted(other)));
        }
    };
    let order = node.string("renderorder")?;
    map.draws_backwards = [order.starts_with("left"), order.ends_with("up")];
    map.parallax_origin = node.pair(["parallaxoriginx", "parallaxoriginy"], [0.0; 2])?;
    map.background = if node.says("backgroundcolor", "") { None } else { node.get("backgroundcolor")? };
    Ok(map)
}
