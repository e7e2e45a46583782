//! Tiled's maps, tilesets and templates. XML and old JSON are first given the shape of today's JSON.

mod cells;
mod classes;
mod data;
mod document;
mod layers;
mod notes;
mod objects;
mod project;
mod properties;
mod reader;
mod save;
mod style;
mod terrain_sets;
mod tileset;
mod upgrade;

use std::path::Path;
use std::sync::Arc;

use chasm_tilemap::{MAX_TILE_SIZE, MapNote, Orientation, Stagger, Tilemap};

use crate::error::{Outcome, Within, quoted};
use crate::files::Files;
use crate::ids::is_placeholder;
use crate::limits::check_count;
use crate::tree::Value;
use document::Document;
use reader::{Reader, check_type};
pub use save::write;
use upgrade::upgrade;

pub fn read(mut document: Value, path: &Path, files: &mut Files) -> Outcome<Tilemap> {
    check_type(&document, "map")?;
    upgrade(&mut document);
    notes::drop_previews(&mut document);
    let id_offset = notes::take_id_offset(&mut document);
    let note: MapNote = notes::take_settings(&mut document)?;
    let mut map = read_header(&document)?;
    if notes::take_endless(&mut document)? {
        map.make_endless();
    }
    check_count(document.list("tilesets")?.len(), "tilesets")?;
    let spent = files.budget.spent();
    let mut reader = Reader::new(path, notes::take_project(&mut document, path), files);
    reader.consult_project(&mut document)?;
    map.properties = reader.properties(&document, "map", path)?;
    for node in document.list("tilesets")? {
        let tileset = reader.tileset(node, path)?;
        reader.tilesets.push(tileset);
    }
    reader.tilesets.sort_by_key(|tileset| tileset.first_id);
    reader.layers(&mut document, path, &mut map)?;
    let Reader { mut tilesets, layer_notes, classes, .. } = reader;
    tilesets.retain(|tileset| !is_placeholder(tileset));
    map.tilesets = tilesets.into();
    notes::lower_ids(&mut map, id_offset);
    let classes = classes.unwrap_or_default();
    classes.fill_in(&mut map, &mut files.budget)?;
    map.read_rules();
    note.apply(layer_notes, &mut map).within(notes::settings_place)?;
    map.detail_bytes = files.budget.spent() - spent + document.memory();
    let (tilesets, project) = (map.tilesets.clone(), classes.project);
    map.document = Some(Arc::new(Document { tree: document, path: path.into(), project, tilesets, id_offset }));
    Ok(map)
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
    // The editor adds the origin to the middle of its view, though its manual says that it subtracts it.
    map.parallax_origin = node.pair(["parallaxoriginx", "parallaxoriginy"], [0.0; 2])?.map(|place| 0.0 - place);
    map.background = if node.says("backgroundcolor", "") { None } else { node.get("backgroundcolor")? };
    Ok(map)
}
